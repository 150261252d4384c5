"""Pairs and texts, from any source or from a data frame."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.files.cells import cell_text, number
from esa_lucene.files.columns import Shape
from esa_lucene.files.containers import container_of, frame_table
from esa_lucene.files.listing import SourceFiles, Sources
from esa_lucene.files.records import PAIRS, RATED_PAIRS, TEXTS, Reader, ReadOptions, Record
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, Entry, PathName
from esa_lucene.files.tally import EMPTY, Tally

_NOTES = re.compile(r"(.*/)?(readme|licen[cs]e|copying)\b.*", re.IGNORECASE)
_DEFAULTS = ReadOptions()


def read_records(
    source: Sources | Any,
    shape: Shape,
    options: ReadOptions = _DEFAULTS,
    tally: Tally | None = None,
    quiet: bool = False,
    progress: str = "",
) -> Iterator[Record]:
    """Where a text is all that is needed, a text file has one on each line or, in a folder, one."""
    reader = Reader(shape, options, tally or Tally(), quiet)
    if hasattr(source, "columns"):
        yield from reader.read_table(frame_table(source))
    else:
        files = source if isinstance(source, SourceFiles) else SourceFiles(source, options.encoding)
        read = partial(entry_records, reader=reader, files=files, by_line=options.lines or None)
        yield from files.read(read, reader.tally, progress)
    if not quiet:
        reader.tally.report()


def entry_records(
    entry: Entry, reader: Reader, files: SourceFiles, by_line: bool | None
) -> Iterable[Record]:
    """Where `by_line` is None, only a text file that is given alone is read by line."""
    alone, shape = files.is_one_file and not entry.is_member, reader.shape
    if reader.is_table(entry, alone):
        return reader.read(entry)
    # Pairs often come in .txt files, but dated text that is no table has no dates.
    are_texts = shape.required == ("text",)
    notes = "date" in shape.required or (_NOTES.match(entry.name) and not are_texts)
    if not alone and (notes or not entry.is_plain_text):
        log.warning("Left out %s, which holds no records.", entry.place)
        return ()
    if entry.head and not entry.is_plain_text and entry.opening[1:2] != "\0":
        raise InputError(f"{entry.place} is neither plain text, a table, JSON nor Parquet.")
    if not are_texts:
        return reader.read(entry)
    return text_records(entry, reader.tally, alone if by_line is None else by_line)


def read_pairs(
    source: Sources | Any, options: ReadOptions = _DEFAULTS
) -> Iterator[tuple[str, str]]:
    return ((record["a"], record["b"]) for record in read_records(source, PAIRS, options))


def read_rated_pairs(
    source: Sources | Any,
    options: ReadOptions = _DEFAULTS,
    tally: Tally | None = None,
    quiet: bool = False,
) -> list[tuple[str, str, float]]:
    records = read_records(source, RATED_PAIRS, options, tally, quiet)
    return [(record["a"], record["b"], number(record["rating"]) or 0.0) for record in records]


def read_tags(source: Sources, options: ReadOptions = _DEFAULTS) -> Iterator[list[str]]:
    """Each item's tags: from a `tags` field, or from text with an item on each line."""
    reader = Reader(Shape(("tags",)), options, Tally())

    def read(entry: Entry) -> Iterable[str]:
        headed = re.search(r"\btags\b", entry.opening[:2000], re.IGNORECASE)
        if container_of(entry) and (headed or entry.suffix not in (".csv", ".tsv")):
            return (record["tags"] for record in reader.read(entry))
        return (line for _, line in entry.lines(reader.tally))

    for tags in SourceFiles(source, options.encoding).read(read, reader.tally, "Tags"):
        listed = tags.split("\0") if tags.endswith("\0") else re.split(r"[,;|\t]", tags)
        yield [tag.strip('"\n ') for tag in (listed if len(listed) > 1 else tags.split())]


def read_text(path: PathName, encoding: str | None = None) -> str:
    """All of one file of plain text."""

    def read(entry: Entry) -> Iterable[Record]:
        if entry.head and not entry.is_plain_text:
            raise InputError(f"{entry.place} is not plain text. Save its text in a .txt file.")
        return text_records(entry, tally, by_line=False)

    tally = Tally()
    records = list(itertools.islice(SourceFiles(path, encoding).read(read, tally), 2))
    if len(records) != 1:
        raise InputError(f"{path} does not hold one text. Give a single file.")
    return records[0]["text"]


def frame_pairs(frame: Any) -> Iterator[tuple[str, str]]:
    return ((record["a"], record["b"]) for record in _frame_rows(frame, PAIRS))


def frame_texts(frame: Any) -> Iterator[str]:
    return (record["text"] for record in _frame_rows(frame, TEXTS))


def _frame_rows(frame: Any, shape: Shape) -> Iterator[Record]:
    """Every row, since the caller sets the results beside the frame."""
    table = frame_table(frame)
    if len(frame.columns) == len(shape.required) == 1:
        return ({"text": cell_text(*row.cells.values())} for row in table.rows)
    return Reader(shape, _DEFAULTS, Tally(), quiet=True).read_table(table)


def text_records(entry: Entry, tally: Tally, by_line: bool) -> Iterator[Record]:
    """A file of plain text as one record, or as one for each line."""
    if by_line:
        for at, line in entry.lines(tally):
            if line := line.strip():
                tally.used += 1
                yield {"text": line, "line": f"{entry.name}:{at}"}
            else:
                tally.left_out[EMPTY] += 1
    elif (text := entry.whole_text()) is None:
        tally.bad(entry.place, entry.undecodable)
    elif len(text) > MAX_RECORD_CHARACTERS:
        tally.bad(entry.place, TOO_LONG)
    else:
        tally.used += 1
        yield {"text": text, "id": entry.name, "whole file": "yes"}
