"""Rows, and what their cells hold."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from esa_lucene.files.streams import DamagedFile

Item = TypeVar("Item")
COMMENT = re.compile(r"#(\s|#|$)")
SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 2_000_000
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    """The line, row or item at which it starts."""
    cells: Any
    """A list of texts or, where each row names its own fields, a dict."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@lru_cache(maxsize=10_000)
def column_name(heading: str) -> str:
    """A heading without its case, spaces, accents and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    cell = unicodedata.normalize("NFKC", cell[:100]).replace("−", "-")
    value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    return value if math.isfinite(value) else None


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, map(cell_text, (v for v in value if type(v) is not list))))
    if value is None or isinstance(value, dict | bytes) or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return str(int(value) if whole else value)


def peek(items: Iterator[Item], size: Callable[[Item], int]) -> tuple[list[Item], Iterator[Item]]:
    """The first few items, and all of them. Damage is raised only when its place is reached."""
    sample, total = [], 0
    try:
        for item in itertools.islice(items, SAMPLE_ROWS):
            sample.append(item)
            if (total := total + size(item)) > _SAMPLE_CHARACTERS and len(sample) > 2:
                break
    except DamagedFile as error:
        if not sample:
            raise
        items = _failing(error)
    return sample, itertools.chain(list(sample), items)


def _failing(error: Exception) -> Iterator[Any]:
    yield from ()
    raise error
