"""Makes a collection, or changes one. A change appears whole or not at all."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.progress import log
from esa_lucene.base.store import Staging, digest
from esa_lucene.base.texts import batches
from esa_lucene.base.threads import in_parallel, overlapped, spans
from esa_lucene.collection.boilerplate import line_rows
from esa_lucene.collection.changes import Changes, ChangeSet, stored_digests
from esa_lucene.collection.encoding import POSTED_CONCEPTS, Encoding
from esa_lucene.collection.entries import entry_of
from esa_lucene.collection.fields import searched_fields, value_terms
from esa_lucene.collection.passage_vectors import document_vectors
from esa_lucene.collection.snapshot import (
    COLLECTION_STORE,
    LUCENE,
    GivenIndex,
    Snapshot,
    as_document,
)
from esa_lucene.files.documents import Document
from esa_lucene.files.listing import SourceFiles
from esa_lucene.files.records import DOCUMENTS, ReadOptions
from esa_lucene.files.streams import PathName
from esa_lucene.files.tally import Tally
from esa_lucene.lucene.bridge import start_java
from esa_lucene.lucene.reader import LuceneReader, Stored
from esa_lucene.lucene.writers import CollectionWriter
from esa_lucene.model import ESA
from esa_lucene.sources.reading import opened, read_documents
from esa_lucene.sparse.products import strongest

_SHAPE = DOCUMENTS._replace(with_fields=True, own_words=True)
_BATCH_DOCUMENTS, _FEWEST_A_JOB = 1000, 100
_DOCUMENTS_A_COMMIT = 20_000


def collect(
    sources: Any,
    out: PathName,
    index: GivenIndex = None,
    *,
    encoder: Any = None,
    remove: Iterable[str] = (),
    prune: bool = False,
    replace: bool = False,
    reencode: bool = False,
    columns: str | Mapping[str, str | int] | None = None,
    encoding: str | None = None,
    lines: bool = False,
    skip_bad: bool = False,
) -> Changes:
    """Add documents to the collection in the folder `out`, and return what changed.

    `sources` are paths, a data frame, or dicts with an `id` and a `text`. A document replaces the
    stored one with its id, and the collection is made if there is none. `index` is an open `ESA` or
    an index's folder. The keywords are the options of `esa collect`.
    """
    out, options = Path(out).expanduser().absolute(), ReadOptions(columns, encoding, lines)
    unwanted = [remove] if isinstance(remove, str) else list(map(str, remove))
    if isinstance(sources := opened(sources, options), SourceFiles):
        sources.check_outside(out)
    documents = read_documents(sources, _SHAPE, options, tally := Tally(skip_bad), lines)
    if prune:
        documents = _all_or_none(documents, tally)
    # `replace` and `skip_bad` only turn refusals off, so a run that they stopped can be resumed.
    key = digest([_source_state(sources), repr(options), reencode, prune, sorted(unwanted)])
    start_java()
    with COLLECTION_STORE.staging(out, key) as staging, ExitStack() as stack:
        before = Snapshot(out) if COLLECTION_STORE.stamp(out) else None
        if before is not None:
            stack.callback(before.close)
            before.numbers(unwanted)
        esa = _open_index(before, index, encoder)
        if not isinstance(index, ESA):
            stack.enter_context(esa)
        if isinstance(sources, SourceFiles):
            sources.language = esa.index.language
        if before is not None and not reencode and (reencode := before.is_outdated(esa)):
            _announce_update(out)
        if before is not None and not reencode and not before.has_vectors_of(esa.encoder):
            before.encoding(esa)  # Another index still needs `reencode`.
            reencode = True
        change_set = ChangeSet(before, unwanted, prune, replace, reencode)
        return _change(staging, esa, change_set, documents)


def _all_or_none(documents: Iterable[Document], tally: Tally) -> Iterator[Document]:
    """A document that could not be read is not one that its owner has removed."""
    yield from documents
    if tally.failures:
        raise InputError(
            f"{tally.failures:,} files or records could not be read, and --prune would remove what "
            "the collection has of them. Nothing was changed. Repair them or take them out of the "
            "sources, or leave out --prune."
        )


def update_collection(outdated: Snapshot, esa: ESA) -> None:
    """Encode the stored documents again as this release does, and close the earlier state."""
    command = "esa search a --collection"
    with closing(outdated), COLLECTION_STORE.updating(outdated.build, "", command) as staging:
        if staging:
            _announce_update(outdated.build.folder)
            _change(staging, outdated.with_own_encoder(esa), ChangeSet(outdated, reencode=True), ())


def _announce_update(folder: Path) -> None:
    log.warning(
        "Updating the collection in %s to this release, from its stored documents. "
        "It happens once.",
        folder,
    )


def _change(
    staging: Staging, esa: ESA, change_set: ChangeSet, documents: Iterable[Document]
) -> Changes:
    before, reencode = change_set.before, change_set.reencode
    out, lucene = staging.data.parent, staging.data / LUCENE
    space = Encoding(esa) if before is None or reencode else before.encoding(esa)
    staging.details = space.details(out)
    # These are known only under the lock, so they cannot be in the key.
    basis = [space.esa.fingerprint, None if before is None else before.build.data.name]
    basis.append(staging.details["encoder_fingerprint"])
    if not (resumed := staging.stages.get("documents") == basis):
        staging.start_over()
    if before is not None and not reencode:
        staging.take_over(before.build)
    with closing(CollectionWriter(lucene)) as writer:
        fresh = change_set.to_write(documents)
        if resumed:
            fresh = _not_yet_written(fresh, lucene)
        _write(fresh, writer, space, partial(staging.finish_stage, "documents", basis))
        if gone := change_set.leaving():
            writer.remove(gone)
        writer.commit()
    with closing(LuceneReader(lucene)) as written:
        fault = change_set.disagreement(written, gone, resumed)
    if fault:
        staging.start_over()
        raise StoreError(
            f"The change to the collection in {out} went wrong: {fault}. Nothing was changed. "
            "Run the same command again, which will start from the beginning."
        )
    staging.details["documents"] = change_set.changes.documents
    return change_set.changes


def _source_state(sources: Any) -> Any:
    """Equal only for the same files under the same names, of which ids may be made."""
    if not isinstance(sources, SourceFiles):
        return os.urandom(8).hex()
    return [sources.states(), [file.name for file in sources.files], sources.is_one_file]


def _open_index(before: Snapshot | None, index: GivenIndex, encoder: Any) -> ESA:
    if before is not None:
        return before.open_index(index, encoder)
    if isinstance(index, ESA):
        return index if encoder is None else index.variant(encoder=encoder)
    return ESA.open(index, encoder=encoder)


def _write(
    documents: Iterable[Stored],
    writer: CollectionWriter,
    space: Encoding,
    after_commit: Callable[[], None],
) -> None:
    def put(some: list[Stored]) -> None:
        documents = list(map(as_document, some))
        words, kept = space.documents(
            [document.whole for document in documents], list(map(searched_fields, documents))
        )
        values = [value_terms(document.fields) for document in documents]
        posted = strongest(kept, POSTED_CONCEPTS).unit()
        passages = [b""] * len(some)
        if space.encoder:
            passages = [rows.tobytes() for rows in document_vectors(space.encoder, documents)]
        with closing(words):
            entries = list(map(entry_of, documents))
            lines = line_rows([stored.text for stored in some])
            writer.put(some, words, values, entries, passages, kept, posted, lines)

    def put_batch(batch: list[Stored]) -> int:
        space.esa.language_check.notice([document.text for document in batch])
        jobs = spans(len(batch), _BATCH_DOCUMENTS, _FEWEST_A_JOB)
        with space.esa.files.kept_open():
            in_parallel(lambda span: put(batch[slice(*span)]), jobs)
        return len(batch)

    waiting = 0
    runs = batches(
        documents, _BATCH_DOCUMENTS, lambda stored: len(stored.text) + len(stored.fields)
    )
    for count in overlapped(put_batch, runs):
        if (waiting := waiting + count) >= _DOCUMENTS_A_COMMIT:
            writer.commit()
            after_commit()
            waiting = 0


def _not_yet_written(documents: Iterable[Stored], folder: Path) -> Iterator[Stored]:
    with closing(LuceneReader(folder)) as reader:
        written = stored_digests(reader)
    log.info("Resuming an interrupted run, which had reached %s documents.", f"{len(written):,}")
    return (document for document in documents if written.get(document.id) != document.digest)
