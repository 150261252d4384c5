"""One field's values, read as numbers, dates, versions or texts, and a filter's value with them."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import check_names
from esa_lucene.base.texts import unaccented
from esa_lucene.files.cells import column_name
from esa_lucene.files.dates import DateColumn, time_of_day
from esa_lucene.files.headings import LIKE_A_DATE
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest
from esa_lucene.text.numbers import decimal_marks, plain_digits

Comparison = Callable[[Any, Any], Any]
_UNITS = re.compile(r"[$€£¥]\s*|\s*[%$€£¥]$")
_YEAR = re.compile(r"1[5-9]\d\d|2[01]\d\d")
_VERSION = re.compile(r"[vV]?([0-9]{1,9}(?:\.[0-9]{1,9})*)")
_LIKE_A_VERSION = re.compile("version|release|firmware")
_MOST_PERIODS = 30
_PERIODS: dict[str, Callable[[int], str]] = {
    "day": lambda day: f"{day // 10_000:04}-{day // 100 % 100:02}-{day % 100:02}".replace(
        "-00", ""
    ),
    "month": lambda day: f"{day // 10_000:04}-{day // 100 % 100:02}".replace("-00", ""),
    "year": lambda day: f"{day // 10_000:04}",
    "decade": lambda day: f"{day // 100_000:03}0s",
    "century": lambda day: f"{day // 1_000_000:02}00–{day // 1_000_000:02}99",
}
_WITH_A_LEADING_ZERO = re.compile(r"0\d+")


class FieldValues:
    """A field's distinct values, and the documents that have each."""

    def __init__(self, name: str, values: list[str], postings: Rows) -> None:
        self.name, self.values, self.postings = name, values, postings

    def commonest(self, most: int) -> list[str]:
        return [self.values[at] for at in largest(self.postings.sizes, most)]

    @cached_property
    def kind(self) -> str:
        """What half of its documents have. 20240131 is a date only under a date's heading."""
        heading = column_name(self.name)
        is_dotted = [value.count(".") > 1 and not _digits(value) for value in self.values]
        if _LIKE_A_VERSION.search(heading) or any(is_dotted):
            are_dates = self._is_usual(self._dates[0] & np.array(list(map(_is_day, self.values))))
            if self._is_usual(list(map(bool, self._versions))) and not are_dates:
                return "version"
        if not self._is_usual([_digits(value) is not None for value in self.values]):
            return "date" if self._is_usual(self._dates[0]) else "text"
        is_dated = (
            LIKE_A_DATE.search(heading)
            and len({len(value.partition(".")[0]) for value in self.values}) == 1
        )
        return "date" if is_dated and self._dates[0].all() else "number"

    @cached_property
    def is_of_one_kind(self) -> bool:
        """Whether all its values are numbers, or all are dates."""
        if self.kind == "date":
            return bool(self._dates[0].all())
        return self.kind == "number" and all(map(_digits, self.values))

    def groups(self, unit: str = "") -> list[str]:
        """The name of each value's group: its commonest spelling or, for dates, their period. By
        default that is the shortest unit of which they fill few."""
        if self.kind != "date":
            if unit:
                raise InputError(
                    f"{self.name} holds no dates, so it has no {unit}. Leave that out."
                )
            by_use = np.argsort(self.postings.sizes, kind="stable").tolist()
            spellings = {self._folded[at]: self.values[at] for at in by_use}
            return [spellings[key] for key in self._folded]
        check_names("unit", filter(None, [unit]), _PERIODS)
        (is_date, readings), names = self._dates, np.full(len(self.values), "", object)
        for name in [unit] if unit else _PERIODS:
            ways = {tuple(map(_PERIODS[name], days.tolist())) for days in readings.values()}
            if all(len(set(periods)) <= _MOST_PERIODS for periods in ways):
                break
        if len(ways) != 1:
            raise InputError(
                f"The dates of {self.name} do not show whether the day or the month comes first. "
                f"Group them by {self.name}:year, or write them as 2024-03-31."
            )
        names[is_date] = ways.pop()
        return names.tolist()

    def spelled(self, value: str) -> np.ndarray:
        """Whether each value is this one, but for letter case and accents."""
        return self._folded == _folded(value)

    def equal(self, value: str) -> list[np.ndarray]:
        """As `compared`. In a code, such as 02134, the spelling counts and not the amount."""
        is_code = self.kind == "number" and _WITH_A_LEADING_ZERO.fullmatch(value)
        if self.kind == "text" or is_code:
            return [self.spelled(value)]
        by_amount = ~self._are_codes if self.kind == "number" else True
        answers = self.compared(lambda a, b: a == b, value)
        return [answer & by_amount | self.spelled(value) for answer in answers]

    def compared(self, compare: Comparison, value: str) -> list[np.ndarray]:
        """For each way in which the field and the value can be read, whether each of its values
        compares so with that one. There is none if the value is not of the field's kind."""
        answers: list[Any]
        if self.kind == "version":
            bound = _version(value)
            answers = [
                [bool(version) and compare(version, bound) for version in self._versions]
            ] * bool(bound)
        elif self.kind == "date" and (_digits(value) is None or _YEAR.match(value)):
            answers = list(self._by_date(compare, value))
        else:
            answers = list(self._by_number(compare, value)) if self.kind != "text" else []
        return [np.array(answer, bool) for answer in answers]

    def _by_number(self, compare: Comparison, value: str) -> Iterator[list[bool]]:
        cells = [_UNITS.sub("", value) for value in self.values if _digits(value)]
        if cells and _digits(value):
            # The field settles what 1,000 is, and the value has a say only where that cannot.
            marks = decimal_marks(cells)
            if not any("." in cell or "," in cell for cell in cells) or marks[1:]:
                marks = decimal_marks([*cells, _UNITS.sub("", value)])
            for mark in marks:
                bound = Decimal(_digits(value, mark) or 0)
                amounts = (_digits(value, mark) for value in self.values)
                yield [amount is not None and compare(Decimal(amount), bound) for amount in amounts]

    def _by_date(self, compare: Comparison, value: str) -> Iterator[np.ndarray]:
        """Only as precisely as both are given, so that "date<=2020" has all of that year."""
        is_date, readings = self._dates
        if not (asked := DateColumn("", None)).add(value):
            return
        dated, (time, zone) = np.array(self.values, object)[is_date], time_of_day(value)
        bounds = {order: int(days[0]) for order, days in asked.readings().items()}
        # The value is read in the field's order, unless that cannot read it.
        orders = [(order, order) for order in readings if order in bounds]
        ways = {
            (bounds[of_value], readings[of_field].tobytes()): readings[of_field]
            for of_field, of_value in orders or itertools.product(readings, bounds)
        }
        for (day, _), days in ways.items():
            bound, answer = _moment(day, time), np.zeros(len(self.values), bool)
            moments = (
                _moment(day, *time_of_day(text), zone) if time else _moment(day)
                for day, text in zip(days.tolist(), dated, strict=True)
            )
            answer[is_date] = [
                compare(moment[: len(bound)], bound[: len(moment)]) for moment in moments
            ]
            yield answer

    def _is_usual(self, flags: Any) -> bool:
        return bool(2 * self.postings.sizes[flags].sum() >= len(self.postings.columns))

    @cached_property
    def _are_codes(self) -> np.ndarray:
        """No program writes one amount as both 1.1 and 1.10, so those are two codes too."""
        written = set(self.values)
        is_padded = any(
            value + "0" in written for value in written if re.fullmatch(r"\d+\.[1-9]", value)
        )
        codes = re.compile(r"0\d+|\d+\.\d+") if is_padded else _WITH_A_LEADING_ZERO
        return np.array([bool(codes.fullmatch(value)) for value in self.values])

    @cached_property
    def _folded(self) -> np.ndarray:
        return np.array(list(map(_folded, self.values)), object)

    @cached_property
    def _versions(self) -> list[tuple[int, ...]]:
        return list(map(_version, self.values))

    @cached_property
    def _dates(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Whether each value is a date, and those dates in each order that is possible."""
        column = DateColumn(self.name, None)
        return np.array(list(map(column.add, self.values)), bool), column.readings()


def _digits(value: str, decimal_mark: str = "") -> str | None:
    digits = plain_digits(_UNITS.sub("", value), decimal_mark)
    return None if digits is None or re.search(r"[eE][-+]?\d{3}", digits) else digits


def _is_day(value: str) -> bool:
    """1.2.10 could be read as a date too, but is not written like one."""
    return bool(re.search(r"\d{4}|^\d\d\.\d\d\.\d\d", value))


def _version(value: str) -> tuple[int, ...]:
    """Its numbers, without the zeros at its end. Empty if it is no version."""
    found = _VERSION.fullmatch(value)
    return tuple(map(int, re.sub(r"(\.0+)+$", "", found[1]).split("."))) if found else ()


def _moment(
    day: int,
    time: tuple[int, ...] = (),
    zone: timedelta | None = None,
    wanted_zone: timedelta | None = None,
) -> tuple[int, ...]:
    """The parts that are given, from the year on. If both zones are known, in the wanted one."""
    parts = (*filter(None, (day // 10_000, day // 100 % 100, day % 100)), *time)
    if zone is None or wanted_zone is None or len(parts) < 5:
        return parts
    return (datetime(*parts) - zone + wanted_zone).timetuple()[: len(parts)]  # type: ignore[arg-type]


def _folded(value: str) -> str:
    return unaccented(unicodedata.normalize("NFKD", value).casefold())
