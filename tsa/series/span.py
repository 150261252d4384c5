"""Spans of time: bins from days to decades, numbered from the one that holds 1 January 1970, and
the span that `--from` and `--to` name."""

import re
from typing import Literal, NamedTuple, Self

import numpy as np

from esa_lucene import InputError
from esa_lucene.files import DateColumn

Bin = Literal["day", "week", "month", "year", "decade"]
BINS: tuple[Bin, ...] = ("day", "week", "month", "year", "decade")
_UNITS = {"day": "M8[D]", "week": "M8[W]", "month": "M8[M]", "year": "M8[Y]", "decade": "M8[10Y]"}
# NumPy's weeks start on a Thursday, as 1970 did, and ours on the Monday before.
_DAYS_EARLIER = {"week": 3}


def is_precise_enough(dates: np.ndarray, unit: str) -> np.ndarray:
    """Whether each YYYYMMDD names one bin: a year alone names no day."""
    return dates % {"decade": 10**9, "year": 10**9, "month": 10_000}.get(unit, 100) != 0


def bins_of_dates(dates: np.ndarray, unit: str) -> np.ndarray:
    months = (dates // 10_000 - 1970) * 12 + np.maximum(dates // 100 % 100, 1) - 1
    days = first_days(months, "month") + (np.maximum(dates % 100, 1) - 1)
    return bins_of_days(days, unit)


def bins_of_days(days: np.ndarray, unit: str) -> np.ndarray:
    return (days + _DAYS_EARLIER.get(unit, 0)).astype(_UNITS[unit]).astype(np.int64)


def first_days(bins: np.ndarray, unit: str) -> np.ndarray:
    return bins.astype(_UNITS[unit]).astype(_UNITS["day"]) - _DAYS_EARLIER.get(unit, 0)


def can_merge(unit: str, coarser: str) -> bool:
    """A week may lie in two months, and in two years."""
    return unit == coarser or (unit != "week" and BINS.index(unit) < BINS.index(coarser))


def last_days(bins: np.ndarray, unit: str) -> np.ndarray:
    return first_days(bins + 1, unit) - 1


def bin_name(first_day: str, unit: str) -> str:
    """As `--from` takes it: "2020-03" for a month, "1990s" for a decade."""
    return first_day[: {"month": 7, "year": 4, "decade": 4}.get(unit)] + "s" * (unit == "decade")


class Period(NamedTuple):
    """Both days belong to it."""

    first: np.datetime64 = np.datetime64("0001-01-01")
    last: np.datetime64 = np.datetime64("9999-12-31")

    @classmethod
    def of(cls, start: object, end: object, names: tuple[str, str] = ("--from", "--to")) -> Self:
        """From the first day that `start` may mean to the last that `end` may. An error calls the
        two by their `names`."""
        first = cls().first if start is None else _span(str(start), names[0])[0]
        last = cls().last if end is None else _span(str(end), names[1])[1]
        if first > last:
            raise InputError(f"The period ends ({last}) before it starts ({first}). Swap the two.")
        return cls(first, last)

    def holds(self, dates: np.ndarray) -> np.ndarray:
        """Whether each YYYYMMDD may lie in it. A month or a day of 0 may be any."""
        first, last = (int(str(day).replace("-", "")) for day in self)
        latest = dates + np.where(dates % 10_000, np.where(dates % 100, 0, 99), 9999)
        return (latest >= first) & (dates <= last)


def _span(text: str, option: str) -> tuple[np.datetime64, np.datetime64]:
    decade, column = re.fullmatch(r"(\d{3}0)['’]?s", text.strip().lower()), DateColumn(option, None)
    try:
        dates = column.finish() if column.add(decade[1] if decade else text) else None
    except InputError:
        raise InputError(f"{option} {text} can be read in two orders. Write 2024-02-01.") from None
    if dates is None:
        raise InputError(
            f"{option} takes a date such as 2020-03-15, 2020-03, 2020 or 1990s, not {text!r:.40}."
        )
    unit = "day" if dates[0] % 100 else "month" if dates[0] % 10_000 else "year"
    bins = bins_of_dates(dates, unit := "decade" if decade else unit)
    return first_days(bins, unit)[0], last_days(bins, unit)[0]
