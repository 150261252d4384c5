"""A user's documents, from any source, in order, and each with an id."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from esa_lucene.base.texts import MAX_TEXT_CHARACTERS
from esa_lucene.files.columns import Shape
from esa_lucene.files.containers import frame_table, table_of_values
from esa_lucene.files.documents import Document
from esa_lucene.files.listing import SourceFiles
from esa_lucene.files.reading import entry_records, not_empty
from esa_lucene.files.records import Reader, ReadOptions, Record
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import Tally
from esa_lucene.sources.formats import dump_format


def opened(source: Any, options: ReadOptions) -> Any:
    """Paths as their `SourceFiles`. A data frame, or dicts, stay as they are."""
    if isinstance(source, str | os.PathLike):
        return SourceFiles(source, options.encoding, language=options.language)
    if isinstance(source, SourceFiles) or hasattr(source, "columns"):
        return source
    items: Iterator[Any] = iter([source] if isinstance(source, Mapping) else source)
    first = list(itertools.islice(items, 1))
    if first and isinstance(first[0], str | os.PathLike):
        return SourceFiles([*first, *items], options.encoding, language=options.language)
    return itertools.chain(first, items)


def read_documents(
    source: Any, shape: Shape, options: ReadOptions, tally: Tally, by_line: bool | None = None
) -> Iterator[Document]:
    """Of a dump, the articles. See `entry_records` for `by_line`."""
    reader = Reader(shape._replace(longest=MAX_TEXT_CHARACTERS), options, tally)

    def read(entry: Entry) -> Iterable[Document]:
        if reader.has_given_columns or not (kind := dump_format(entry)):
            return _documents(entry_records(entry, reader, source, by_line), entry.name, entry)
        pages = kind.finished(kind.read(entry, reader), entry, links=False)
        return (Document(page.id, page.title, page.text) for page in pages if page.is_article)

    if isinstance(source := opened(source, options), SourceFiles):
        yield from not_empty(source.read(read, tally, "Reading"), source, reader)
    elif hasattr(source, "columns"):
        yield from _documents(reader.read_table(frame_table(source)), "row")
    else:
        table = table_of_values("The documents", "item", enumerate(source, 1), tally)
        yield from _documents(reader.read_table(table), "row")
    tally.report()


def _documents(
    records: Iterable[Record], name: str, entry: Entry | None = None
) -> Iterator[Document]:
    for number, record in enumerate(records, 1):
        title, label, id = (record.get(role, "").strip() for role in ("title", "label", "id"))
        fields = record.get("fields") or record.get("row", {})
        if entry and record.get("whole file"):
            path = str(Path(entry.place).absolute())
            yield Document(id, title or entry.title, record["text"], file=path, fields=fields)
        else:
            place = record.get("line") or f"{name}:{number}"
            yield Document(id or place, title, record["text"], label, not id, fields=fields)
