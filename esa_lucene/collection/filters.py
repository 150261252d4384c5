"""Chooses a collection's documents by their fields."""

import csv
import difflib
import json
import operator
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import shortened
from esa_lucene.collection.field_values import FieldValues
from esa_lucene.collection.fields import as_term, field_key
from esa_lucene.files.cells import column_name
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.sparse.rows import Rows

Where = str | Iterable[str] | Mapping[str, Any] | None
"""Conditions such as "date>=2020", or for each field its value or a list of possible ones."""
MAX_CONDITIONS = 100
HOW_TO_WRITE = (
    'Write a field, one of = != < <= > >=, and a value, as in "region=north", "region=north,west" '
    'or "date>=2020". Give each condition on its own. A shell needs the quotes.'
)
_CONDITION = re.compile(r"""\s*("[^"]+"|'[^']+'|[^<>=!]+?)\s*(<=|>=|!=|==?|<|>)(.*)""", re.DOTALL)
_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*)\1""", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# What other query languages write for a choice, a range, a pattern or a second condition.
_SYNTAX = re.compile(r"[=<>|*;]|\.\.|&&|^[(\[{~].|^%|\s(?i:or)\s")
_EXAMPLES = {
    "number": "a number",
    "date": "a date like 2024, 2024-03, 2024-03-31 or 2024-03-31 14:30",
    "version": "a version like 1.10",
}
_LUCENE_FIELD, _VALUES_LISTED, _VALUES_SAMPLED = "values", 30, 200


class Condition(NamedTuple):
    name: str
    sign: str
    values: tuple[str, ...]
    typed: str = ""
    """The value as it was typed without quotes, in which commas may part the items of a list."""

    def __str__(self) -> str:
        return shortened(f"{self.name}{self.sign}{','.join(self.values)}", 80)

    @property
    def items(self) -> list[str]:
        """The typed value, read as a list."""
        cells = next(csv.reader([" ".join(self.typed.split())], skipinitialspace=True))
        return [as_term(_unquoted(cell)) for cell in cells if cell]


def conditions(where: Where) -> tuple[Condition, ...]:
    """What `where` asks for, or an error if it cannot be read."""
    if isinstance(where, Mapping):
        lists = (
            value if isinstance(value, list | tuple | set) else [value] for value in where.values()
        )
        found = [
            Condition(str(name), "=", tuple(map(as_term, values)))
            for name, values in zip(where, lists, strict=True)
        ]
    else:
        found = list(map(_condition, [where] if isinstance(where, str) else where or ()))
    if len(found) > MAX_CONDITIONS:
        raise InputError(f"A filter may have {MAX_CONDITIONS} conditions, not {len(found):,}.")
    return tuple(found)


def _condition(text: Any) -> Condition:
    if not (isinstance(text, str) and (found := _CONDITION.fullmatch(text)) and found[1].strip()):
        raise InputError(f"{text!r:.60} is no condition. {HOW_TO_WRITE}")
    name, sign, typed = _unquoted(found[1]), found[2].replace("==", "="), found[3].strip()
    if not (value := _unquoted(typed)):
        raise InputError(f"{text!r:.60} has no value after its {sign}. {HOW_TO_WRITE}")
    return Condition(name, sign, (as_term(value),), typed if value == typed else "")


def _unquoted(text: str) -> str:
    return found[2] if (found := _QUOTED.fullmatch(text.strip())) else text.strip()


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    """"text", "number", "date" or "version"."""
    values: list[str]
    """The commonest first. Empty if it has over 30."""


class Fields:
    """Those of one commit of a collection."""

    def __init__(self, reader: LuceneReader) -> None:
        self._reader = reader
        self._values = lru_cache(8)(lambda name: _read_values(reader, name, sys.maxsize))
        self._passing = lru_cache(8)(self._documents_passing)

    @cached_property
    def names(self) -> list[str]:
        names = map(json.loads, _live_terms(self._reader, "\t", sys.maxsize)[0])
        return sorted(names, key=lambda name: (column_name(name), name))

    @cached_property
    def described(self) -> list[Field]:
        fields = (_read_values(self._reader, name, _VALUES_SAMPLED) for name in self.names)
        return [
            Field(
                field.name,
                field.kind,
                field.commonest(_VALUES_LISTED) * (not field.values[_VALUES_LISTED:]),
            )
            for field in fields
        ]

    def chosen(self, where: Where, may_be_none: bool = False) -> np.ndarray:
        """The numbers of the documents that meet all the conditions. Unless `may_be_none`, a filter
        that none passes is refused."""
        found, asked = self._reader.numbers(), conditions(where)
        for condition in asked:
            found = found[self._passing(condition)[found]]
        if asked and not len(found) and not may_be_none:
            raise InputError(self._why_none(asked))
        return found

    def values(self, name: str) -> FieldValues:
        """Those of a field, however its name is spelt."""
        return self._values(self._known(name))

    def _why_none(self, where: tuple[Condition, ...]) -> str:
        """A sentence on a filter that no document passes."""
        for condition in where:
            if not self._passing(condition)[self._reader.numbers()].any():
                some = self.values(condition.name).commonest(5)
                listed = ", ".join(shortened(value, 30) for value in some)
                return f"No document has {condition}. That field has values such as {listed}."
        return f"No document has all of {' and '.join(map(str, where))}."

    def _documents_passing(self, condition: Condition) -> np.ndarray:
        field = self.values(condition.name)
        has_value = np.zeros(self._reader.size, bool)
        has_value[field.postings.take(np.flatnonzero(_meeting(field, condition))).columns] = True
        return has_value != (condition.sign == "!=")

    def _known(self, name: str) -> str:
        keys = {field_key(known): known for known in self.names}
        if (key := field_key(name)) in keys:
            return keys[key]
        if len(alike := [own for own in keys.values() if column_name(own) == key]) == 1:
            return alike[0]
        if not keys:
            raise InputError(
                f"The collection has no field {name!r:.60}, nor any other. Fields are the further "
                "columns of a table. If your table has some, collect it again."
            )
        likeliest = [keys[close] for close in difflib.get_close_matches(key, keys)]
        listed = ", ".join(
            shortened(known, 60) for known in dict.fromkeys([*likeliest, *self.names])
        )
        raise InputError(
            f"The collection has no field {name!r:.60}. Its fields are: {shortened(listed, 2000)}."
        )


def _meeting(field: FieldValues, condition: Condition) -> np.ndarray:
    """Whether each value meets the condition; for "!=", whether it is among the condition's."""
    if compare := _COMPARISONS.get(condition.sign):
        if field.kind == "text":
            raise InputError(
                f"{condition} cannot be checked, as {field.name} holds neither numbers nor dates, "
                f"but texts such as {field.commonest(1)[0]!r:.40}. Use = or != with it."
            )
        return _agreed(field.compared(compare, condition.values[0]), field, condition)
    is_list = "," in condition.typed and not _is_one_value(field, condition)
    meets = np.zeros(len(field.values), bool)
    for value in condition.items if is_list else condition.values:
        answers = field.equal(value) or [field.spelled(value)] * (not field.is_of_one_kind)
        if condition.typed and _SYNTAX.search(value) and not np.any(answers):
            raise InputError(
                f"{condition} cannot be read. {HOW_TO_WRITE} Put a value in quotes to mean it as "
                "it stands."
            )
        meets |= _agreed(answers, field, condition)
    return meets


def _is_one_value(field: FieldValues, condition: Condition) -> bool:
    """Its comma is its own if the field has that value, or writes such numbers or dates so."""
    answers = field.equal(value := condition.values[0])
    if field.spelled(value).any() or np.any(answers):
        return True
    if field.kind == "date":
        return bool(answers and re.search(r"[A-Za-z:]", value))
    if field.kind != "number" or not answers:
        return False
    has_commas = any("," in value for value in field.values)
    if has_commas and all(np.any(field.equal(item)) for item in condition.items):
        raise InputError(
            f"{condition} may be one number or a list. Write a number without a mark for "
            "thousands, and a list with a space after each comma."
        )
    return has_commas or ",000" in value


def _agreed(answers: list[np.ndarray], field: FieldValues, condition: Condition) -> np.ndarray:
    """The answer that every way of reading the field and the condition gives."""
    if not answers:
        like = _EXAMPLES[field.kind]
        raise InputError(f"{condition} cannot be checked. Compare {field.name} with {like}.")
    if all(np.array_equal(answer, answers[0]) for answer in answers):
        return answers[0]
    doubt = (
        "the day or the month comes first. Write dates as 2024-03-31"
        if field.kind == "date"
        else "a comma marks thousands or decimals. Write numbers as 1200.50"
    )
    raise InputError(
        f"{condition} depends, among values such as {field.commonest(1)[0]!r:.40}, on whether "
        f"{doubt}."
    )


def _read_values(reader: LuceneReader, name: str, most: int) -> FieldValues:
    return FieldValues(name, *_live_terms(reader, f"{field_key(name)}\t", most))


def _live_terms(reader: LuceneReader, prefix: str, most: int) -> tuple[list[str], Rows]:
    """What follows the prefix in the terms that have it, and their postings."""
    terms = reader.matching(_LUCENE_FIELD, "start", prefix, min(most, 2**31 - 1))
    postings = Rows.stacked(reader.postings(terms, _LUCENE_FIELD))
    live = np.flatnonzero(postings.sizes)
    return [terms[at][len(prefix) :] for at in live], postings.take(live)
