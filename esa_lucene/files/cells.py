"""Rows, and what their cells hold."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import storable
from esa_lucene.files.headings import WRAPPER
from esa_lucene.files.streams import DamagedFile

Item = TypeVar("Item")
COMMENT = re.compile(r"#(\s|#|$)")
SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 2_000_000
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_DECIMAL_MARK = re.compile(r"(?!.*,.*,\d*$|.*\..*\.\d*$).*([.,])\d+")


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


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. See `numbers` for one such as 1,000."""
    value = float(digits) if (digits := plain_digits(cell)) else math.nan
    return value if math.isfinite(value) else None


def plain_digits(cell: str, decimal_mark: str = "") -> str | None:
    """A number as Python writes it. The `decimal_mark` settles one such as 1,000."""
    cell = unicodedata.normalize("NFKC", cell[:100]).replace("−", "-")
    if grouped := _GROUPED.fullmatch(cell):
        is_grouped = not _NUMBER.fullmatch(cell) or decimal_mark not in ("", grouped[1])
        cell = cell.replace(grouped[1], "") if is_grouped else cell
    return cell.replace(",", ".") if _NUMBER.fullmatch(cell) else None


def decimal_marks(cells: list[str]) -> str:
    """The marks that a column of numbers may have before its decimals: one, or else both."""
    clear = [cell for cell in cells if not _ONE_GROUP.fullmatch(cell)]
    marks = {found[1] for cell in clear if (found := _DECIMAL_MARK.fullmatch(cell))}
    if not marks and any(re.fullmatch(r"-?[1-9]\d\d+|.*,.*,.*", cell) for cell in clear):
        marks = {"."}  # Among hundreds or millions, a comma marks thousands.
    if len(marks) == 1:
        return marks.pop()
    return ".," if any("," in cell for cell in cells if _ONE_GROUP.fullmatch(cell)) else "."


def numbers(cells: list[str], place: str) -> list[float]:
    """A column of numbers. Whether 1,000 is one or a thousand is settled by the others."""
    if len(mark := decimal_marks(cells)) > 1:
        unsure = next(cell for cell in cells if "," in cell and _ONE_GROUP.fullmatch(cell))
        raise InputError(
            f"{place}: the comma in {unsure!r} may mark thousands or decimals. Write the "
            "numbers with a decimal point, and with no mark for thousands."
        )
    return [float(plain_digits(cell, mark) or 0) for cell in cells]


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
