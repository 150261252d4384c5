"""Tables for spreadsheets, in which no text can become a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import IO, Any

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_rows(stream: IO[str], rows: Iterable[Sequence[Any]], delimiter: str = "\t") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    write_rows(text := io.StringIO(), [header, *rows], ",")
    return text.getvalue().encode(errors="backslashreplace")


def _inert(cell: Any) -> Any:
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    # The csv module quotes only the line ends that it writes itself.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell
