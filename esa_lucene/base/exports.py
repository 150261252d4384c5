"""Records as a file of CSV, JSON Lines or Parquet, written as they come."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.tables import csv_bytes, write_rows
from esa_lucene.base.writing import Outputs

Record = Mapping[str, Any]
_PARQUET_GROUP = 2000


def write_records(path: Path, example: Record, records: Iterable[Record]) -> None:
    """The suffix gives the format, and `example` the columns and their types.

    What cannot be written is refused before the first record is asked for.
    """
    with _outputs(path).writing(path.name) as draft:
        _WRITERS[path.suffix.lower()](draft, example, _picked(example, records))


def check_place(path: Path) -> None:
    """Refuse now what `write_records` would refuse."""
    _outputs(path).check([path.name])


def _outputs(path: Path) -> Outputs:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"The suffix of {path} names no format. Use {', '.join(_WRITERS)}.")
    return Outputs(path.expanduser().parent, "esa-out")


def records_csv(example: Record, records: Iterable[Record]) -> bytes:
    header, *rows = _flat_rows(example, _picked(example, records))
    return csv_bytes(header, rows)


def _picked(example: Record, records: Iterable[Record]) -> Iterator[Record]:
    return ({name: record[name] for name in example} for record in records)


def _flat_rows(example: Record, records: Iterable[Record]) -> Iterator[list[Any]]:
    """A header, then the rows. A list fills one cell, and a dict a column for each key."""
    yield list(_flat(example))
    yield from (list(_flat(record).values()) for record in records)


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
