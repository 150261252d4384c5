"""Which of the given documents are new, changed, empty or repeated."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.base.texts import MAX_TEXT_CHARACTERS, batches, storable
from esa_lucene.collection.fields import field_texts
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.files.columns import is_prose
from esa_lucene.files.documents import Document
from esa_lucene.lucene.reader import LuceneReader, Stored

MAX_ID_CHARACTERS = 2000
_LOOKED_UP_AT_ONCE = 500
_MOST_WARNINGS, _DIGEST_BYTES = 5, 12


@dataclass
class Changes:
    """Counts of documents."""

    documents: int = 0
    """In the collection afterwards."""
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    empty: int = 0
    """Left out, as they have neither a title nor a text."""
    repeated: int = 0
    """Left out, as the sources had already given that id with that text."""
    copies: int = 0
    """Kept, though the sources have their title and text under another id too."""


@dataclass
class ChangeSet:
    """Compares the documents of a `collect` with those stored, and counts what changes. It has the
    options of that function."""

    before: Snapshot | None
    unwanted: Sequence[str] = ()
    prune: bool = False
    replace: bool = False
    reencode: bool = False

    def __post_init__(self) -> None:
        self.changes = Changes(documents=0 if self.before is None else len(self.before))
        self._seen: dict[str, str] = {}  # The digest of each id's document.
        self._digests: set[str] = set()

    def to_write(self, documents: Iterable[Document]) -> Iterator[Stored]:
        """Those that have to be written and, to `reencode`, the stored ones that they lack."""
        firsts = filter(None, map(self._first_sight, documents))
        for batch in batches(firsts, _LOOKED_UP_AT_ONCE, lambda pair: len(pair[1].text)):
            earlier = self._earlier([stored.id for _, stored in batch])
            for document, stored in batch:
                digest, origin = earlier.get(stored.id, ("", ""))
                if not digest:
                    self.changes.added += 1
                    self.changes.documents += 1
                elif digest == stored.digest:
                    self.changes.unchanged += 1
                else:
                    if text_digest(digest) != text_digest(stored.digest):
                        self._check_replacement(document, stored.origin == origin)
                    self.changes.replaced += 1
                if self.reencode or digest != stored.digest:
                    yield stored
        if self.reencode and self.before is not None:
            yield from (each for each in self.before.all_stored() if each.id not in self._seen)

    def leaving(self) -> list[str]:
        """Once all is written: the ids to remove."""
        if not self._seen and (self.before is None or self.prune):
            raise InputError("There is no document to collect. Give a source that holds some.")
        if both := self._seen.keys() & self.unwanted:
            raise InputError(f"{min(both)!r} is to be removed, but the sources have it too.")
        unwanted = self.before.ids() if self.prune and self.before is not None else self.unwanted
        gone = [id for id in dict.fromkeys(unwanted) if id not in self._seen]
        self.changes.removed = len(gone)
        self.changes.documents -= len(gone)
        return gone

    def disagreement(self, written: LuceneReader, gone: list[str], resumed: bool) -> str | None:
        """How the written documents differ from those that were counted, if they do."""
        if (count := len(written.numbers())) != self.changes.documents:
            return f"it left {count:,} documents where {self.changes.documents:,} were counted"
        if not resumed:
            return None
        expected = ({} if self.before is None else stored_digests(self.before.reader)) | self._seen
        for id in gone:
            expected.pop(id, None)
        is_same = stored_digests(written) == expected
        return None if is_same else "the interrupted run had read other documents"

    def _first_sight(self, document: Document) -> tuple[Document, Stored] | None:
        if not document.whole.strip():  # The guess at its main text must lose nothing.
            prose = (text for _, text in field_texts(document.fields) if is_prose(text))
            document = document._replace(text="\n".join(prose))
        id, whole = storable(document.id), document.whole
        if len(id) > MAX_ID_CHARACTERS or len(whole) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"The document {id!r:.60} is past the limits of {MAX_ID_CHARACTERS:,} characters "
                f"for an id and {MAX_TEXT_CHARACTERS:,} for a text. Shorten or split it."
            )
        if not whole.strip():
            self.changes.empty += 1
            if self.changes.empty <= _MOST_WARNINGS:
                log.warning("Left out %r, which is empty.", id)
            return None
        digest = _digest(f"{document.title}\0{document.text}")
        if id in self._seen:
            if text_digest(self._seen[id]) != digest:
                raise InputError(
                    f"The sources have two different documents with the id {id!r}, so nothing was "
                    "changed. Give each its own, name another column with --columns id=COLUMN, or "
                    "number them with --columns id=none."
                )
            self.changes.repeated += 1
            return None
        self.changes.copies += digest in self._digests
        self._digests.add(digest)
        fields = json.dumps(document.fields) if document.fields else ""
        self._seen[id] = digest + (fields and _digest(json.dumps(document.fields, sort_keys=True)))
        origin = document.file and _digest(document.file)
        return document, Stored(id, document.title, document.text, origin, self._seen[id], fields)

    def _earlier(self, ids: list[str]) -> dict[str, tuple[str, str]]:
        """The digest and origin of those that the collection has."""
        if self.before is None:
            return {}
        reader = self.before.reader
        numbers = (found := reader.find(ids))[found >= 0]
        marks = zip(
            reader.strings("digest", numbers), reader.strings("origin", numbers), strict=True
        )
        return dict(zip(reader.strings("id", numbers), marks, strict=True))

    def _check_replacement(self, document: Document, same_origin: bool) -> None:
        """An id that the user did not give may meet an earlier one by chance."""
        if self.replace or not (document.numbered or (document.file and not same_origin)):
            return
        cause, remedy = (
            ("its place in a source that has no ids", "give the source ids or another name")
            if document.numbered
            else ("the name of a file in another folder", "collect a folder that holds both")
        )
        raise InputError(
            f"The collection has another document with the id {document.id!r}, which is only "
            f"{cause}. Nothing was changed. Pass --replace to replace it, or {remedy}."
        )


def stored_digests(reader: LuceneReader) -> dict[str, str]:
    """The digest of each stored document, by its id."""
    numbers = reader.numbers()
    return dict(zip(reader.strings("id", numbers), reader.strings("digest", numbers), strict=True))


def text_digest(digest: str) -> str:
    """The part of a document's digest that its fields do not change."""
    return digest[: 2 * _DIGEST_BYTES]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest()
