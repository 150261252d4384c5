"""The rows of any container: text, a spreadsheet, JSON, Parquet, mail or a data frame."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.files.cells import Row, cell_text, column_name, peek
from esa_lucene.files.delimited import delimited_rows
from esa_lucene.files.formats import OLD_OFFICE, ZIP, container_of
from esa_lucene.files.json_values import json_items, json_lines, parallel_rows, unwrapped
from esa_lucene.files.streams import DamagedFile, Entry
from esa_lucene.files.tally import Tally

_MOST_TITLE_ROWS = 30


class RawTable(NamedTuple):
    place: str
    unit: str
    """What its rows' numbers count."""
    rows: Iterator[Row]
    separator: str = ""


def open_tables(entry: Entry, tally: Tally) -> list[RawTable]:
    """An entry's table or, of a workbook, the sheets that have the largest one's header."""
    if entry.head.startswith((ZIP, OLD_OFFICE)):
        return _like_sheets(entry)
    return [open_table(entry, tally)]


def open_table(entry: Entry, tally: Tally) -> RawTable:
    """The rows of an entry that is no workbook. Any other text is read as delimited."""
    container, place = container_of(entry), entry.place
    if container == "Parquet":
        return table_of_values(place, "row", enumerate(parquet_rows(entry), 1), tally)
    if container in ("JSON", "JSON Lines"):
        whole = container == "JSON"
        values = enumerate(json_items(entry), 1) if whole else json_lines(entry, tally)
        first, values = peek(values, lambda _: 1_000_000)
        if len(first) == 1:  # An object that stands alone may be a whole table.
            values = chain(enumerate(unwrapped(next(values)[1]), first[0][0]), values)
        return table_of_values(place, "item" if whole else "line", values, tally)
    if container in ("mail", "mbox"):
        from esa_lucene.files.mail import mail_rows

        return RawTable(place, "message", mail_rows(entry, container == "mbox", tally))
    if container not in (None, "table"):
        from esa_lucene.files.references import reference_rows

        return RawTable(place, "line", reference_rows(entry, container, tally))
    separator, rows = delimited_rows(entry, tally)
    return RawTable(place, "line", rows, separator)


def frame_table(frame: Any) -> RawTable:
    """From pandas, Polars or Arrow."""
    if hasattr(frame, "to_pydict"):
        columns = frame.to_pydict()
    elif len(set(frame.columns)) < len(frame.columns):
        raise InputError("The data frame has two columns of one name. Rename one.")
    else:
        columns = {name: frame[name] for name in frame.columns}
    names, rows = list(map(str, columns)), zip(*columns.values(), strict=True)
    records = (Row(at, dict(zip(names, row, strict=True))) for at, row in enumerate(rows, 1))
    return RawTable("The data frame", "row", records)


def table_of_values(
    place: str, unit: str, values: Iterator[tuple[int, Any]], tally: Tally
) -> RawTable:
    def rows() -> Iterator[Row]:
        first, everything = peek(values, lambda _: 1_000_000)
        kind = next((type(v) for _, v in first if isinstance(v, dict | list | str)), dict)
        for number, value in everything:
            if type(value) is not kind:
                tally.bad(f"{place}, {unit} {number:,}", "it is not a record like the others")
            elif isinstance(value, dict):  # MTEB has many texts in a record, and their labels.
                records = parallel_rows(value) if "labels" in value else [value]
                yield from (Row(number, _flattened(record)) for record in records)
            else:
                cells = [*map(cell_text, value or [""])] if kind is list else {"text": value}
                yield Row(number, cells)

    return RawTable(place, unit, rows())


def _flattened(record: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    if not depth or dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        inner = _flattened(value, depth - 1) if isinstance(value, dict) else None
        flat |= {f"{key}.{name}": part for name, part in inner.items()} if inner else {key: value}
    return flat


def parquet_rows(entry: Entry, at_once: int = 500) -> Iterator[dict[str, Any]]:
    import pyarrow
    from pyarrow import parquet

    try:
        # Without a buffer of its own, it would hold a whole group of rows, however large.
        file = parquet.ParquetFile(entry.seekable(), buffer_size=1 << 20, pre_buffer=False)
        for batch in file.iter_batches(at_once, use_threads=False):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise DamagedFile(f"{entry.place} is cut short or damaged ({error})") from error


def _like_sheets(entry: Entry) -> list[RawTable]:
    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            for name, rows in _sheets(entry.seekable(), entry.head):
                texts = ([cell_text(cell).strip() for cell in cells] for cells in rows)
                sheets[name] = [Row(at, cells) for at, cells in enumerate(texts, 1) if cells]
    except Exception as error:  # The libraries pass on whatever their parsers raise.
        raise DamagedFile(f"{entry.place} is no spreadsheet that can be read ({error})") from error
    sizes = {name: sum(row.filled for row in rows) for name, rows in sheets.items()}
    headers = {name: _header(rows) for name, rows in sheets.items() if sizes[name]}
    wanted = headers.get(max(sizes, key=sizes.__getitem__, default=""))
    read = [name for name, header in headers.items() if header == wanted]
    if others := ", ".join(repr(name) for name in headers if name not in read):
        message = "%s has several sheets. Only %s is read, and not %s, whose header differs."
        log.warning(message, entry.place, " with ".join(map(repr, read)), others)
    places = [f"{entry.place}, sheet {name!r}" if read[1:] else entry.place for name in read]
    return [RawTable(at, "row", iter(sheets[name])) for at, name in zip(places, read, strict=True)]


def _header(rows: list[Row]) -> set[str]:
    """The names in a sheet's first row that is no title, in any order."""
    widest = max(row.filled for row in rows[:_MOST_TITLE_ROWS])
    first = next(row for row in rows if 2 * row.filled > widest)
    return {column_name(cell[:100]) for cell in first.cells if cell}


def _sheets(file: IO[bytes], head: bytes) -> Iterator[tuple[str, Iterable[Any]]]:
    if head.startswith(ZIP) and b"opendocument" not in head[:100]:
        # calamine would fill in every cell up to the farthest stray one.
        from openpyxl import load_workbook
        from openpyxl.utils.escape import unescape

        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = sheet.iter_rows(values_only=True) if sheet.sheet_state == "visible" else ()
            yield sheet.title, (row and [unescape(cell_text(c)) for c in row] for row in rows)
        return
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(file)
    for name in book.sheet_names:
        if (grid := book.get_sheet_by_name(name, load_merged_cells=False)).start:
            yield name, (row * (row.count("") < len(row)) for row in grid.iter_rows())
