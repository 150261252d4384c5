"""Rows, and what their cells hold."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from esa_lucene.base.texts import storable
from esa_lucene.files.headings import WRAPPER
from esa_lucene.files.streams import DamagedFile

Item = TypeVar("Item")
COMMENT = re.compile(r"#(\s|#|$)")
_SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 2_000_000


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
    heading = WRAPPER.sub("", heading)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())


def cell_text(value: Any, depth: int = 100) -> str:
    """Any value as a text. A list has an item on each line, unless they are spans of rich text."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list) and depth:
        spans = [item for item in value if isinstance(item, dict) and "text" in item]
        gap = "" if spans and "type" in spans[0] and "id" not in spans[0] else "\n"
        return gap.join(filter(None, (cell_text(item, depth - 1) for item in value)))
    if isinstance(value, dict) and depth:  # A span with no text is a line break.
        inner = (value[key] for key in ("text", "content", "value") if key in value)
        return cell_text(next(inner, "\n" * (len(value) == 1 and "type" in value)), depth - 1)
    if isinstance(value, bytes | list | dict | None) or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return str(int(value) if whole else value)


def peek(items: Iterator[Item], size: Callable[[Item], int]) -> tuple[list[Item], Iterator[Item]]:
    """The first few items, and all of them. Damage is raised only when its place is reached."""
    first_runs = runs(itertools.islice(items, _SAMPLE_ROWS), size, _SAMPLE_CHARACTERS)
    sample = next(first_runs)
    # Once the items are used up, `first_runs` holds only the damage that ended the sample, if any.
    return sample, itertools.chain(list(sample), items, itertools.chain.from_iterable(first_runs))


def runs(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """The items in runs of about that size. Damage is raised after all that came before it."""
    run, total = [], 0
    try:
        for item in items:
            run.append(item)
            if (total := total + size(item)) > limit and len(run) > 2:
                yield run
                run, total = [], 0
    except DamagedFile:
        if run:
            yield run
        raise
    yield run
