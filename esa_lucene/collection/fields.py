"""The fields of a collection's documents, and the filters that choose documents by them."""

import difflib
import json
import operator
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import shortened, unaccented
from esa_lucene.files.cells import column_name, number, numbers
from esa_lucene.files.dates import DateColumn
from esa_lucene.files.headings import LIKE_A_DATE
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.sparse.rows import Rows

Where = str | Iterable[str] | Mapping[str, Any] | None
"""Conditions such as "date>=2020", or for each field its value or a list of possible ones."""
MAX_CONDITIONS = 100
_CONDITION = re.compile(r"([^<>=!]*)(<=|>=|!=|==?|<|>)(.*)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_UNITS = re.compile(r"^[$€£¥]\s*|\s*[%$€£¥]$")
_YEAR = re.compile(r"1[5-9]\d\d|2[01]\d\d")
_LUCENE_FIELD, _LONGEST_VALUE, _MOST_ITEMS = "values", 200, 200
_VALUES_LISTED, _VALUES_SAMPLED = 30, 200


class Condition(NamedTuple):
    name: str
    sign: str
    values: tuple[str, ...]
    """Only "=" may have several."""

    def __str__(self) -> str:
        return shortened(f"{self.name}{self.sign}{' or '.join(self.values)}", 80)


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    """"text", "number" or "date"."""
    values: list[str]
    """The commonest first. Empty if it has over 30."""


def conditions(where: Where) -> tuple[Condition, ...]:
    """What `where` asks for, or an error if it cannot be read."""
    if isinstance(where, Mapping):
        lists = (own if isinstance(own, list | tuple | set) else [own] for own in where.values())
        found = [
            Condition(str(name), "=", tuple(map(_written, own)))
            for name, own in zip(where, lists, strict=True)
        ]
    else:
        found = list(map(_condition, [where] if isinstance(where, str) else where or ()))
    if len(found) > MAX_CONDITIONS:
        raise InputError(f"A filter may have {MAX_CONDITIONS} conditions, not {len(found):,}.")
    return tuple(found)


def value_terms(fields: Mapping[str, Any]) -> str:
    """The terms by which filters find a document, one on each line."""
    lines = []
    for name, value in fields.items():
        lines.append(f"\t{json.dumps(name[:_LONGEST_VALUE])}")
        items = value[:_MOST_ITEMS] if isinstance(value, list) else [value]
        lines += [f"{_key(name)}\t{_written(item)}" for item in items]
    return "\n".join(lines)


def stored_fields(reader: LuceneReader, documents: np.ndarray) -> list[dict[str, Any]]:
    """The fields of each of some numbered documents."""
    return [json.loads(fields or "{}") for fields in reader.strings("fields", documents)]


def as_columns(fields: Mapping[str, Any], names: Iterable[str]) -> dict[str, str]:
    """A text for each name, so that all rows of an export have the same columns and types."""
    values = {name[:_LONGEST_VALUE]: value for name, value in fields.items()}
    lists = (own if isinstance(own := values.get(name, ""), list) else [own] for name in names)
    return {name: "; ".join(map(_text, own)) for name, own in zip(names, lists, strict=True)}


class Fields:
    """Those of one commit of a collection."""

    def __init__(self, reader: LuceneReader) -> None:
        self._reader = reader
        self._column = lru_cache(8)(lambda name: _read_column(reader, name, sys.maxsize))

    @cached_property
    def names(self) -> list[str]:
        return sorted(map(json.loads, _live_terms(self._reader, "\t", sys.maxsize)[0]), key=_folded)

    @cached_property
    def described(self) -> list[Field]:
        columns = (_read_column(self._reader, name, _VALUES_SAMPLED) for name in self.names)
        return [
            Field(own.name, own.kind, own.commonest * (len(own.values) <= _VALUES_LISTED))
            for own in columns
        ]

    def chosen(self, where: tuple[Condition, ...]) -> np.ndarray:
        """The numbers of the documents that meet all the conditions."""
        found = self._reader.numbers()
        for condition in where:
            column = self._column(self._known(condition.name))
            meets = np.zeros(self._reader.size, bool)
            meets[column.documents(condition)] = True
            found = found[meets[found] != (condition.sign == "!=")]
        return found

    def why_none(self, where: tuple[Condition, ...]) -> str:
        """A sentence on a filter that no document passes."""
        for condition in where:
            if not len(self.chosen((condition,))):
                some = self._column(self._known(condition.name)).commonest[:5]
                listed = ", ".join(shortened(value, 30) for value in some)
                return f"No document has {condition}. That field has values such as {listed}."
        return f"No document has all of {' and '.join(map(str, where))}."

    def _known(self, name: str) -> str:
        keys = {_key(own): own for own in self.names}
        if (key := _key(name)) in keys:
            return keys[key]
        if not keys:
            raise InputError(
                f"The collection has no field {name!r:.60}, nor any other. Fields are the further "
                "columns of a table. If your table has some, collect it again."
            )
        likeliest = [keys[close] for close in difflib.get_close_matches(key, keys)]
        listed = ", ".join(shortened(own, 60) for own in dict.fromkeys([*likeliest, *self.names]))
        raise InputError(
            f"The collection has no field {name!r:.60}. Its fields are: {shortened(listed, 2000)}."
        )


class _Column:
    """One field's distinct values, and the documents that have each."""

    def __init__(self, name: str, values: list[str], postings: Rows) -> None:
        self.name, self.values, self._postings = name, values, postings

    @property
    def commonest(self) -> list[str]:
        order = np.argsort(-self._postings.sizes, kind="stable")[:_VALUES_LISTED]
        return [self.values[at] for at in order]

    @cached_property
    def kind(self) -> str:
        """What half of its documents have. 20240131 is a date only under a date's heading."""
        has_numbers = self._is_usual([_number(value) is not None for value in self.values])
        if has_numbers and not LIKE_A_DATE.search(_key(self.name)):
            return "number"
        is_date = self._dates[0]
        if has_numbers:
            return "date" if is_date.all() and len(set(map(len, self.values))) == 1 else "number"
        return "date" if self._is_usual(is_date) else "text"

    def documents(self, condition: Condition) -> np.ndarray:
        """Those with a value that meets the condition; for "!=", those that have the value."""
        meets = np.zeros(len(self.values), bool)
        for value in condition.values:
            if compare := _COMPARISONS.get(condition.sign):
                meets |= self._compared(compare, value, condition)
                continue
            meets |= self._folded == _folded(value)
            # "007" is a code, and no number.
            if self.kind != "text" and self._bound(value) and not re.match(r"0\d+$", value):
                meets |= self._compared(operator.eq, value, condition)
        return self._postings.take(np.flatnonzero(meets)).columns

    def _compared(self, compare: Callable[..., Any], value: str, asked: Condition) -> np.ndarray:
        if self.kind == "text":
            raise InputError(
                f"{asked} cannot be checked, as {self.name} holds neither numbers nor dates, but "
                f"texts such as {self.commonest[0]!r:.40}. Use = or != with it."
            )
        if not (bounds := self._bound(value)):
            like = (
                "a number" if self.kind == "number" else "a date like 2024, 2024-03 or 2024-03-31"
            )
            raise InputError(f"{asked} cannot be checked. Compare {self.name} with {like}.")
        if bounds == "number":
            return compare(self._numbers, _number(value))
        is_date, readings = self._dates
        answers = [_by_period(compare, dates, bound) for dates in readings for bound in _day(value)]
        if not answers or any((answer != answers[0]).any() for answer in answers):
            raise InputError(
                f"{asked} depends on whether the day or the month comes first in dates such as "
                f"{value if _day(value)[1:] else self.commonest[0]!r:.40}. Write them as "
                "2024-03-31."
            )
        meets = np.zeros(len(self.values), bool)
        meets[is_date] = answers[0]
        return meets

    def _bound(self, value: str) -> str | None:
        """How a value compares with this field's, if it does."""
        is_number = _number(value) is not None
        if self.kind == "date" and _day(value) and (not is_number or _YEAR.match(value)):
            return "date"
        return "number" if is_number and not np.isnan(self._numbers).all() else None

    def _is_usual(self, flags: Any) -> bool:
        return bool(2 * self._postings.sizes[flags].sum() >= len(self._postings.columns))

    @cached_property
    def _folded(self) -> np.ndarray:
        return np.array(list(map(_folded, self.values)), object)

    @cached_property
    def _numbers(self) -> np.ndarray:
        places = [at for at, value in enumerate(self.values) if _number(value) is not None]
        found = np.full(len(self.values), np.nan)
        cells = [_UNITS.sub("", self.values[at]) for at in places]
        found[places] = numbers(cells, f"The field {self.name}")
        return found

    @cached_property
    def _dates(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """Whether each value is a date, and those dates in each order that is possible."""
        column = DateColumn(self.name, None)
        return np.array(list(map(column.add, self.values)), bool), column.readings()


def _read_column(reader: LuceneReader, name: str, most: int) -> _Column:
    return _Column(name, *_live_terms(reader, f"{_key(name)}\t", most))


def _live_terms(reader: LuceneReader, prefix: str, most: int) -> tuple[list[str], Rows]:
    """What follows the prefix in the terms that have it, and their postings."""
    terms = reader.matching(_LUCENE_FIELD, "start", prefix, min(most, 2**31 - 1))
    postings = Rows.stacked(reader.postings(terms, _LUCENE_FIELD))
    live = np.flatnonzero(postings.sizes)
    return [terms[at][len(prefix) :] for at in live], postings.take(live)


def _condition(text: Any) -> Condition:
    if not (isinstance(text, str) and (found := _CONDITION.fullmatch(text)) and found[1].strip()):
        raise InputError(
            f"{text!r:.60} is no condition. Write a field, one of = != < <= > >=, and a value, as "
            'in "region=north" or "date>=2020". A shell needs the quotes.'
        )
    name, value = (re.sub(r"""^(["'])(.*)\1$""", r"\2", found[at].strip()) for at in (1, 3))
    if value[:1] in ("", "<", ">") and found[2] == "=":
        raise InputError(f"{text!r:.60} has no value after its =. For a range, write >= or <=.")
    return Condition(name, found[2].replace("==", "="), (_written(value),))


def _day(value: str) -> list[int]:
    """The dates that a value may mean, as YYYYMMDD with 00 for a part that it does not give."""
    column = DateColumn("", None)
    return sorted({int(own[0]) for own in column.readings()}) if column.add(value) else []


def _by_period(compare: Callable[..., Any], dates: np.ndarray, bound: int) -> np.ndarray:
    """Only as precisely as both are given, so that "date<=2020" has all of that year."""
    steps = np.where(dates % 10_000 * (bound % 10_000), 100, 10_000)
    steps = np.where(dates % 100 * (bound % 100), 1, steps)
    return compare(dates // steps, bound // steps)


def _number(value: str) -> float | None:
    return number(_UNITS.sub("", value))


def _key(name: str) -> str:
    return column_name(name[:_LONGEST_VALUE]) or _written(name) or "_"


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _written(value: Any) -> str:
    """On one line, and short enough for a term."""
    return " ".join(_text(value)[: 2 * _LONGEST_VALUE].split())[:_LONGEST_VALUE]


def _folded(value: str) -> str:
    """Without letter case and accents."""
    return unaccented(unicodedata.normalize("NFKD", value).casefold())
