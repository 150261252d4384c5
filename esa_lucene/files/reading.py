"""Pairs and texts, from any source or from a data frame."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from esa_lucene.base.errors import InputError
from esa_lucene.files.cells import cell_text
from esa_lucene.files.columns import Shape
from esa_lucene.files.containers import frame_table
from esa_lucene.files.documents import Document, read_document
from esa_lucene.files.fields import as_fields
from esa_lucene.files.formats import container_of, document_format, is_table, unknown_format
from esa_lucene.files.listing import SourceFiles, Sources
from esa_lucene.files.records import PAIRS, RATED_PAIRS, TEXTS, Reader, ReadOptions, Record
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, Entry, PathName
from esa_lucene.files.tally import EMPTY, UNKNOWN_FORMAT, Tally, UnreadFile
from esa_lucene.text.numbers import numbers

Item = TypeVar("Item")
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
    """The records of files or of a data frame, each with the roles of `shape`.

    Where a text is all that is needed, a text file has one on each line or, in a folder, one.
    """
    reader = Reader(shape, options, tally or Tally(), quiet)
    if hasattr(source, "columns"):
        yield from reader.read_table(frame_table(source))
    else:
        if not isinstance(source, SourceFiles):
            source = SourceFiles(source, options.encoding, language=options.language)
        read = partial(entry_records, reader=reader, files=source, by_line=options.lines or None)
        yield from not_empty(source.read(read, reader.tally, progress), source, reader)
    if not quiet:
        reader.tally.report()


def not_empty(items: Iterator[Item], files: SourceFiles, reader: Reader) -> Iterator[Item]:
    """What `reader` finds in the files, or an error. Only a store may be given an empty batch."""
    first, reasons = list(itertools.islice(items, 1)), reader.tally.left_out.keys()
    if not (first or reader.shape.stored or "without a rating" in reasons):
        place = files.files[0].place if files.is_one_file else ", ".join(map(str, files.paths))
        state = "is empty: it holds" if reasons <= {EMPTY} else "holds"
        what = "pairs" if "a" in reader.shape.required else "texts"
        raise InputError(f"{place} {state} no {what}. Give a source that has some.")
    return itertools.chain(first, items)


def entry_records(
    entry: Entry, reader: Reader, files: SourceFiles, by_line: bool | None
) -> Iterable[Record]:
    """Where `by_line` is None, only a text file that is given alone is read by line."""
    alone, shape = files.is_one_file and not entry.is_member, reader.shape
    if container_of(entry) == "mail":
        return (record | {"whole file": "yes"} for record in reader.read(entry))
    if is_table(entry, alone, reader.has_given_columns, reader.options.lines):
        return reader.read(entry)
    _check_format(entry)
    if shape.required == ("text",):
        by_line = alone and not document_format(entry) if by_line is None else by_line
        return text_records(entry, reader, by_line)
    # Pairs often come in .txt files, but dated text that is no table has no dates.
    notes = not alone and ("date" in shape.required or _NOTES.match(entry.name))
    if notes or document_format(entry):
        needed = " and ".join(shape.required)
        raise UnreadFile("without columns", f"it is a document, not a table with {needed}")
    return reader.read(entry)


def _check_format(entry: Entry) -> None:
    if kind := unknown_format(entry):
        raise UnreadFile(UNKNOWN_FORMAT, f"it is in an unknown or unsupported format: {kind}")


def read_rated_pairs(
    source: Sources | Any,
    options: ReadOptions = _DEFAULTS,
    tally: Tally | None = None,
    quiet: bool = False,
) -> list[tuple[str, str, float]]:
    """The two texts and the rating of each row that has one."""
    records = list(read_records(source, RATED_PAIRS, options, tally, quiet))
    place = str(source) if isinstance(source, str | os.PathLike) else "The ratings"
    ratings = numbers([record["rating"] for record in records], place)
    return [(row["a"], row["b"], rating) for row, rating in zip(records, ratings, strict=True)]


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


def read_text(path: PathName, encoding: str | None = None, language: str = "en") -> str:
    """All the text of one file: plain text, a document or a mail."""
    reader = Reader(TEXTS, _DEFAULTS, Tally(), quiet=True)

    def read(entry: Entry) -> Iterable[Record]:
        if container_of(entry) == "mail":
            return reader.read(entry)
        _check_format(entry)
        return text_records(entry, reader, by_line=False)

    files = SourceFiles(path, encoding, language=language)
    records = list(itertools.islice(files.read(read, reader.tally), 2))
    if len(records) != 1:
        raise InputError(f"{path} does not hold one text. Give a single file.")
    return records[0]["text"]


def frame_pairs(frame: Any) -> Iterator[tuple[str, str]]:
    """One for every row, since the caller sets the results beside the frame."""
    return ((record["a"], record["b"]) for record in read_records(frame, PAIRS, quiet=True))


def frame_texts(frame: Any) -> Iterator[str]:
    """One for every row. A frame's only column is its text, whatever it holds."""
    if len(frame.columns) == 1:
        return (cell_text(*row.cells.values()) for row in frame_table(frame).rows)
    return (record["text"] for record in read_records(frame, TEXTS, quiet=True))


def text_records(entry: Entry, reader: Reader, by_line: bool) -> Iterator[Record]:
    """A document or a file of plain text as one record, or as one for each line."""
    tally, kind = reader.tally, document_format(entry)
    document = read_document(entry, kind) if kind and entry.head else None
    if by_line:
        for at, line in enumerate(document.text.split("\n"), 1) if document else entry.lines(tally):
            if line := line.strip():
                tally.used += 1
                yield {"text": line, "line": f"{entry.name}:{at}"}
            else:
                tally.left_out[EMPTY] += 1
        return
    if document is None and (whole := entry.whole_text()) is not None:
        document = Document(text=whole)
    if document is None or len(document.text) > MAX_RECORD_CHARACTERS:
        tally.bad(entry.place, TOO_LONG if document else entry.undecodable)
        return
    text, title, fields = document.text, document.title, document.fields
    if reader.shape.title_in_text and not text.startswith(title):
        text = f"{title}\n{text}"
    tally.used += 1
    record: Record = {"text": text, "title": title, "id": entry.name, "whole file": "yes"}
    yield record | {"fields": as_fields(fields.items())} if reader.shape.with_fields else record
