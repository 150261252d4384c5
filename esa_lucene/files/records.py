"""Records with named fields, from JSON Lines, a JSON array, Parquet or a table."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from esa_lucene.errors import InputError
from esa_lucene.files.streams import BadRecords, DamagedFile, Entry
from esa_lucene.files.tables import SPREADSHEETS, cell_text, column_name, read_rows

TEXT_NAMES = ("text", "contents", "content", "body", "fulltext", "document", "article")
_MOST_TITLE_ROWS = 30
_field_name = lru_cache(maxsize=1000)(column_name)

Record = dict[str, Any]
"""Its keys are as `column_name` gives them."""
Records = Iterator[tuple[str, Record]]
"""Each with its place in the file."""


def record_format(entry: Entry) -> str | None:
    if entry.head.startswith(b"PAR1") and b"\0" in entry.head:
        return "Parquet"
    if entry.suffix in {".csv", ".tsv", ".tab", *SPREADSHEETS}:
        return "table"
    opening = re.sub(r"\A((#|//).*\n\s*)+", "", entry.opening)
    if re.match(r'\[\s*\{\s*"', opening):
        return "JSON"
    if re.match(r'\{[ \t]*"', opening) or entry.suffix in (".jsonl", ".ndjson"):
        return "JSON Lines"
    return "JSON" if entry.suffix == ".json" or re.match(r'\{\s*"', opening) else None


def read_records(entry: Entry, required: Sequence[Sequence[str]], bad: BadRecords) -> Records:
    """`required` lists the names that each needed field may have, to find a table's header."""
    kind = record_format(entry)
    if kind == "Parquet":
        return _parquet(entry)
    if kind == "JSON":
        return json_items(entry, "item" if entry.opening[:1] == "[" else "", bad)
    return _json_lines(entry, bad) if kind == "JSON Lines" else _table(entry, required, bad)


def field(record: Record, names: Sequence[str]) -> str | None:
    """The first of these fields that the record has, as text."""
    for name in names:
        if name in record:
            value = record[name]
            if isinstance(value, list) and all(isinstance(part, str) for part in value):
                return "\n".join(value)
            if not isinstance(value, dict | list | bytes):
                return cell_text(value)
    return None


def json_items(entry: Entry, prefix: str, bad: BadRecords) -> Records:
    """The objects at an ijson prefix, streamed."""
    import ijson

    count = 0
    try:
        items = ijson.items(_Utf8(entry), prefix, use_float=True, multiple_values=True)
        for count, item in enumerate(items, 1):
            if isinstance(item, dict):
                yield f"{entry.place}, item {count:,}", _record(item)
            else:
                bad.report(f"{entry.place}, item {count:,}", "it is not a JSON object")
    except (ijson.JSONError, UnicodeError) as error:
        cause = str(error).partition("\n")[0]
        message = f"{entry.place} is not valid UTF-8 JSON after item {count:,} ({cause})"
        raise DamagedFile(message) from error


class _Utf8:
    def __init__(self, entry: Entry) -> None:
        self._text = entry.text()

    def read(self, size: int) -> bytes:
        return self._text.read(size).removeprefix("\ufeff").encode()


def _record(values: Mapping[str, Any]) -> Record:
    # Reversed, so that the first of two keys with one name wins.
    return {_field_name(key): values[key] for key in reversed(list(values))}


def _json_lines(entry: Entry, bad: BadRecords) -> Records:
    decode = json.JSONDecoder(strict=False).decode
    for number, line in entry.lines(bad):
        if line[:1] != "{" and (not line.strip() or line.lstrip().startswith(("#", "//"))):
            continue
        place = f"{entry.place}, line {number:,}"
        try:
            values = decode(line.rstrip().removesuffix(","))
        except (ValueError, RecursionError) as error:
            bad.report(place, f"it is not JSON ({getattr(error, 'msg', error)})")
            continue
        if isinstance(values, dict):
            yield place, _record(values)
        else:
            bad.report(place, "it is not a JSON object")


def _table(entry: Entry, required: Sequence[Sequence[str]], bad: BadRecords) -> Records:
    rows = read_rows(entry, bad, comments=False)
    seen = 0
    for seen, header in enumerate(itertools.islice(rows, _MOST_TITLE_ROWS), 1):  # noqa: B007
        names = [column_name(cell[:100]) for cell in header.cells]
        if all(set(choices) & set(names) for choices in required):
            break
    else:
        if not seen:
            return
        wanted = " and ".join(f"a column headed {choices[0]}" for choices in required)
        raise InputError(f"{entry.place} needs {wanted}. Add a header row, or rename the column.")
    used = max(at + 1 for at, name in enumerate(names) if name)
    for row in rows:
        place = f"{entry.place}, line {row.line:,}"
        if used > 1 and row.filled == 1 and row.cells[0][:1] == "#":
            continue
        if len(row.cells) < used or any(row.cells[len(names) :]):
            bad.report(place, f"the row has {len(row.cells)} cells and the header {used}")
        else:
            yield place, dict(reversed(list(zip(names, row.cells, strict=False))))


def _parquet(entry: Entry) -> Records:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError(f"{entry.place} is Parquet, which needs: pip install pyarrow") from None
    count = 0
    with entry.seekable() as file:
        try:
            for batch in parquet.ParquetFile(file).iter_batches(batch_size=500):
                for values in batch.to_pylist():
                    count += 1
                    yield f"{entry.place}, row {count:,}", _record(values)
        except (pyarrow.ArrowException, OSError) as error:
            message = f"{entry.place} is cut short or damaged after row {count:,} ({error})"
            raise DamagedFile(message) from error
