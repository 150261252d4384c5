"""The conditions of a filter, as users write them."""

import csv
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import shortened
from esa_lucene.collection.fields import as_term

Where = str | Iterable[str] | Mapping[str, Any] | None
"""Conditions such as "date>=2020", or for each field its value or a list of possible ones."""
MAX_CONDITIONS = 100
HOW_TO_WRITE = (
    'Write a field, one of = != < <= > >=, and a value, as in "region=north", "region=north,west" '
    'or "date>=2020". Give each condition on its own. A shell needs the quotes.'
)
_CONDITION = re.compile(r"""\s*("[^"]+"|'[^']+'|[^<>=!]+?)\s*(<=|>=|!=|==?|<|>)(.*)""", re.DOTALL)
_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*)\1""", re.DOTALL)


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
        lists = (own if isinstance(own, list | tuple | set) else [own] for own in where.values())
        found = [
            Condition(str(name), "=", tuple(map(as_term, own)))
            for name, own in zip(where, lists, strict=True)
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
