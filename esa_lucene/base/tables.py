"""Tables as text: aligned for a terminal, or delimited so that no text can become a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import IO, Any

from esa_lucene.base.texts import harmless

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_rows(stream: IO[str], rows: Iterable[Sequence[Any]], delimiter: str = "\t") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(inert, row) for row in rows)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    write_rows(text := io.StringIO(), [header, *rows], ",")
    return text.getvalue().encode(errors="backslashreplace")


def inert(cell: Any) -> Any:
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    # The csv module quotes only the line ends that it writes itself.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def aligned(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Numbers stand to the right, floats to three places, None as a dash."""
    rows = list(rows)
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    columns = range(len(header))
    widths = [max(len(line[column]) for line in lines) for column in columns]
    numeric = [any(isinstance(row[column], int | float) for row in rows) for column in columns]
    text = []
    for line in lines:
        cells = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(line, widths, numeric, strict=True)
        )
        text.append("  ".join(cells).rstrip())
    return "\n".join(text)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return harmless(str(value).replace("\n", " ").replace("\t", " "))
