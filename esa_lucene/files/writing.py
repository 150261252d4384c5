"""Tables for spreadsheets, in which no text can become a formula."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write_rows(stream: IO[str], rows: Iterable[Sequence[Any]], delimiter: str = "\t") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        write_rows(file, [header, *rows], ",")


def _inert(cell: Any) -> Any:
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    # The csv module quotes only the line ends that it writes itself.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell
