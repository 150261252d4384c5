"""The cells of a record that play no role, which a collection keeps as its fields."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from esa_lucene.files.cells import cell_text
from esa_lucene.files.headings import NO_TEXT, WRAPPER

# JavaScript and spreadsheets would round a larger one.
_LARGEST_EXACT = 2**53


def as_fields(cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """The filled cells by their headings. Equal headings are one field with a list, and a nested
    value is named by its path, as in "author.name"."""
    fields: dict[str, list[Any]] = {}
    lists = set()
    for heading, cell in cells:
        for name, value, is_listed in _values(WRAPPER.sub("", cell_text(heading)), cell):
            if is_listed or name in fields:
                lists.add(name)
            fields.setdefault(name, []).append(value)
    return {name: values if name in lists else values[0] for name, values in fields.items()}


def items_of(value: Any) -> list[Any]:
    """The items of a field, which has one unless it is a list."""
    return value if isinstance(value, list) else [value]


def _values(heading: str, cell: Any) -> Iterator[tuple[str, Any, bool]]:
    """Each number, truth value and text in a cell, with its name and whether a list holds it."""
    waiting = [(heading, cell, False)]
    while waiting:
        name, value, is_listed = waiting.pop()
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, dict):
            for key, part in reversed(value.items()):
                waiting.append((f"{name}.{cell_text(key)}", part, is_listed))
        elif isinstance(value, list | tuple):
            waiting += [(name, item, True) for item in reversed(value)]
        elif isinstance(value, bool):
            yield name, value, is_listed
        elif (
            isinstance(value, int | float) and abs(value) < _LARGEST_EXACT and math.isfinite(value)
        ):
            yield name, int(value) if value == int(value) else value, is_listed
        elif (text := cell_text(value).strip()) and text[:30] not in NO_TEXT:
            yield name, text, is_listed
