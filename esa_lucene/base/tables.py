"""Rows for a terminal, and records as a file of CSV, JSON or Parquet in which no text can become
a formula."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import IO, Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.spool import Spool
from esa_lucene.base.texts import harmless
from esa_lucene.base.writing import Outputs

_FORMULA = re.compile(r"\s*(?![-+]\d[\d.,]*(?:[eE][-+]?\d+|%)?\Z)[-=+@＝＋－＠]")
"""How a cell starts that a spreadsheet would run. A number with a sign is none."""
Record = Mapping[str, Any]
_PARQUET_GROUP = 2000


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
    return "'" + cell if _FORMULA.match(cell) else cell


def aligned(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A table as lines of text, in which numbers stand to the right."""
    rows = list(rows)
    lines = [list(header), *([*map(cell_shown, row, header)] for row in rows)]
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


def cell_shown(cell: Any, heading: str = "") -> str:
    """On one line: floats to three places, and None as a dash."""
    if cell is None or cell != cell:
        return "-"
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, Integral):
        return str(cell) if heading == "K" else f"{cell:,}"
    if isinstance(cell, Real):
        return f"{cell:.3f}"
    return harmless(str(cell).replace("\n", " ").replace("\t", " "))


def with_input_columns(
    example: Record, records: Iterable[Record]
) -> tuple[Record, Iterator[Record]]:
    """Each record's "row" holds the cells that it was read from. They become columns, where that
    key stands in the `example`. One whose heading is taken is left out if it always has the same
    value, and is else named as in "input.label"."""
    if "row" not in example:
        return example, iter(records)
    kept, differs = Spool(records), dict[str, bool]()
    for record in kept:
        for heading, cell in record["row"].items():
            is_shown = heading != "row" and heading in example and record[heading] == cell
            differs[heading] = differs.get(heading) or not is_shown
    taken, names = {*example, *_flat(example)} - {"row"}, {}
    for heading in filter(differs.get, differs):
        name = heading
        while name in taken or (name != heading and name in differs):
            name = f"input.{name}"
        names[heading] = name

    def spread(record: Record) -> Record:
        cells = {name: record["row"].get(heading, "") for heading, name in names.items()}
        parts = (cells if key == "row" else {key: record[key]} for key in example)
        return {name: cell for part in parts for name, cell in part.items()}

    return spread(example), map(spread, kept)


def write_records(path: Path, example: Record, records: Iterable[Record]) -> None:
    """The suffix gives the format, and `example` the columns and their types.

    What cannot be written is refused before the first record is asked for.
    """
    with _outputs(path).writing(path.name) as draft:
        example, records = with_input_columns(example, records)
        _WRITERS[path.suffix.lower()](draft, example, _picked(example, records))


def check_place(path: Path) -> None:
    """Refuse now what `write_records` would refuse."""
    _outputs(path).check([path.name])


def _outputs(path: Path) -> Outputs:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"The suffix of {path} names no format. Use {', '.join(_WRITERS)}.")
    return Outputs(path.expanduser().parent, "esa-out")


def records_csv(example: Record, records: Iterable[Record]) -> bytes:
    header, *rows = _flat_rows(*with_input_columns(example, records))
    return csv_bytes(header, rows)


def _picked(example: Record, records: Iterable[Record]) -> Iterator[Record]:
    return ({name: record[name] for name in example} for record in records)


def _flat_rows(example: Record, records: Iterable[Record]) -> Iterator[list[Any]]:
    """A header, then the rows. A list fills one cell, and a dict a column for each key."""
    yield list(_flat(example))
    yield from (list(_flat(record).values()) for record in _picked(example, records))


def json_pieces(records: Iterable[Record]) -> Iterator[str]:
    """One JSON list, with a record on each line."""
    opening = "["
    for record in records:
        yield f"{opening}\n{json.dumps(record, allow_nan=False)}"
        opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"


def _flat(record: Record) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            cells |= {f"{name}.{key}": _cell(part) for key, part in value.items()}
        else:
            cells[name] = _cell(value)
    return cells


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return "; ".join(str(_cell(part)) for part in value)
    return round(value, 6) if isinstance(value, float) else value


def _delimited(delimiter: str) -> Callable[[Path, Record, Iterable[Record]], None]:
    def write(path: Path, example: Record, records: Iterable[Record]) -> None:
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            write_rows(file, _flat_rows(example, records), delimiter)

    return write


def _json(path: Path, example: Record, records: Iterable[Record]) -> None:
    with path.open("w", encoding="ascii") as file:
        file.writelines(json_pieces(records))


def _json_lines(path: Path, example: Record, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _parquet(path: Path, example: Record, records: Iterable[Record]) -> None:
    from pyarrow import Table, parquet

    schema, waiting = Table.from_pylist([example]).schema, iter(records)
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        while group := list(itertools.islice(waiting, _PARQUET_GROUP)):
            writer.write_table(Table.from_pylist(group, schema))


_WRITERS = {
    ".csv": _delimited(","),
    ".tsv": _delimited("\t"),
    ".jsonl": _json_lines,
    ".json": _json,
    ".parquet": _parquet,
}
