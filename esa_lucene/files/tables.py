"""Rows of cells from delimited text or a spreadsheet."""

import csv
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from esa_lucene.errors import InputError
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, BadRecords, Entry
from esa_lucene.progress import log

SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 2_000_000
_COMMENT = re.compile(r"#(\s|#|$)")
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)

Lines = Iterable[tuple[int, str]]


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_rows(entry: Entry, bad: BadRecords | None = None, comments: bool = True) -> Iterator[Row]:
    """The rows that hold anything. With `comments`, lines that start with "# " are left out."""
    if entry.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheet = _spreadsheet_rows(entry)
        rows: Iterable[Row] = (r for r in sheet if not (comments and _COMMENT.match(r.cells[0])))
    else:
        rows = _text_rows(entry, bad, comments)
    return (row for row in rows if row.cells[0].isalnum() or not _is_blank_or_rule(row))


def column_name(cell: str) -> str:
    """A heading without its case, spaces, accents and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", cell).casefold())


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    return value if math.isfinite(value) else None


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _is_blank_or_rule(row: Row) -> bool:
    return row.cells[0][:3] in ("---", "===", "") and all(
        re.fullmatch("(-{3,}|={3,})?", cell) for cell in row.cells
    )


def _spreadsheet_rows(entry: Entry) -> list[Row]:
    from python_calamine import CalamineError, load_workbook

    try:
        with entry.seekable() as file:
            book = load_workbook(file)
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
            tables = {
                name: [
                    Row(line, [cell_text(cell).strip() for cell in cells])
                    for line, cells in enumerate(sheet.to_python(), sheet.start[0] + 1)
                ]
                for name, sheet in sheets.items()
                if sheet.start
            }
    except CalamineError as error:
        raise InputError(f"{entry.place} is no spreadsheet that can be read ({error}).") from error
    if not tables:
        return []
    largest = max(tables, key=lambda name: sum(row.filled > 1 for row in tables[name]))
    if len(tables) > 1:
        log.warning("%s has several sheets; only the largest, %r, is read.", entry.place, largest)
    return tables[largest]


def _text_rows(entry: Entry, bad: BadRecords | None, comments: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = entry.lines(bad)
    sample, size = [], 0
    for numbered in itertools.islice(lines, SAMPLE_ROWS):
        sample.append(numbered)
        if (size := size + len(numbered[1])) > _SAMPLE_CHARACTERS:
            break
    if sample and (stated := re.fullmatch(r'"?sep=(.)"?[ ,;\t]*\n?', sample[0][1], re.IGNORECASE)):
        delimiter, sample = stated[1], sample[1:]
    else:
        delimiter = _delimiter(sample, entry)
    everything = itertools.chain(sample, lines)
    if delimiter == "\t" and not _has_quoted_line_breaks(sample):
        rows = _tabbed(everything, comments)
    else:
        rows = _quoted(everything, delimiter, comments)
    for row in rows:
        if isinstance(row, Row):
            yield row
            continue
        place, cause = f"{entry.place}, line {row:,}", "a quoted cell is not properly closed"
        if bad is None:
            raise InputError(f'{place}: {cause}. Inside quotes, write a quotation mark twice ("").')
        bad.report(place, cause)


def _quoted(lines: Lines, delimiter: str, comments: bool = True) -> Iterator[Row | int]:
    """Each row, or the number of the line on which a broken one starts."""
    start = 0

    def feed() -> Iterator[str]:
        nonlocal start
        for line, text in lines:
            if start or not (comments and _COMMENT.match(text)):
                start = start or line
                yield text.rstrip(" \t\n") + "\n" if delimiter != "\t" else text

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        start = 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield start
        else:
            yield Row(start, [cell.strip() for cell in cells] or [""])


def _tabbed(lines: Lines, comments: bool = True) -> Iterator[Row | int]:
    """Many tools write tabs with no quoting, so a quotation mark may be plain text."""
    for line, text in lines:
        if comments and _COMMENT.match(text):
            continue
        cells = text.rstrip("\n").split("\t")
        if '"' in text:
            (row,) = _quoted([(line, text)], "\t", comments=False)
            if isinstance(row, Row) and len(row.cells) > 1:
                cells = row.cells
        yield Row(line, [cell.strip() for cell in cells])


def _has_quoted_line_breaks(sample: Lines) -> bool:
    rows = [row for row in _quoted(sample, "\t") if isinstance(row, Row)]
    broken = [cell for row in rows for cell in row.cells if "\n" in cell]
    return bool(broken) and not any("\t" in cell for cell in broken)


def _delimiter(sample: Lines, entry: Entry) -> str:
    """The one that splits the most rows into equally many cells."""
    splits = {mark: list(_quoted(sample, mark)) for mark in "\t;,| "}
    if not _has_quoted_line_breaks(sample):
        splits["\t"] = list(_tabbed(sample))
    fit = {mark: _evenness(rows) for mark, rows in splits.items()}
    best = max("\t;,|", key=fit.__getitem__)
    if fit["\t"] > 0.8 or (fit["\t"] and entry.suffix in (".tsv", ".tab")):
        return "\t"
    # Words between spaces, as in MEN; a decimal comma in such a row is no delimiter.
    spaced = [row.cells for row in splits[" "] if isinstance(row, Row) and any(row.cells)]
    plain = all(number(c) is not None or not re.search("[,;|]", c) for r in spaced for c in r)
    if plain and fit[" "] > 0.5 and entry.suffix != ".csv" and max(map(len, spaced)) < 12:
        return " "
    if not fit[best]:
        return "\t"
    if not fit[best] == fit[";"] == fit[","]:
        return best
    text = "".join(line for _, line in sample)
    # In prose a mark is followed by a space, and in a number it stands between digits.
    bare = [mark for mark in ";," if re.search(rf"\D{mark}\S|{mark}[^\s\d]", text)]
    if len(bare) != 1:
        raise InputError(
            f"{entry.place} could be separated by commas or by semicolons. Add a first line that "
            "says which, `sep=,` or `sep=;`, or use tabs."
        )
    return bare[0]


def _evenness(rows: list[Row | int]) -> float:
    widths = Counter(
        len(row.cells) if isinstance(row, Row) else 0
        for row in rows
        if not isinstance(row, Row) or any(row.cells)
    )
    return max((n for width, n in widths.items() if width > 1), default=0) / max(widths.total(), 1)
