"""A Lucene index, read in bulk: postings, and the fields of documents by their numbers."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from esa_lucene.lucene import wire
from esa_lucene.lucene.analysis import (
    WEIGHT_STEPS,
    Analysis,
    Passage,
    SearchAnalysis,
    as_passages,
    flat_terms,
)
from esa_lucene.lucene.bridge import JavaObject
from esa_lucene.sparse.rows import Rows

CONTENTS = "contents"
"""The field of an article's terms."""
# A reply of this size stays in the processor's cache while it is copied and weighted.
_POSTINGS_A_CALL, _TERMS_A_CALL = 100_000, 400
_VECTOR_ENTRY = np.dtype([("column", ">i4"), ("steps", ">u2")])
StoredField = Literal["id", "title", "text", "origin", "digest", "fields", "entry"]


class Stored(NamedTuple):
    """A collection's document."""

    id: str
    title: str
    text: str
    origin: str
    digest: str
    fields: str
    """As JSON, or empty."""


class LuceneReader(JavaObject):
    def __init__(self, folder: Path) -> None:
        # Lucene would make a folder that is not there.
        super().__init__("reader", folder.resolve(strict=True))

    @cached_property
    def size(self) -> int:
        """One more than the highest number of a document, removed ones included."""
        return int(self._read("size")[0][0])

    def total_postings(self, field: str = CONTENTS) -> int:
        return int(self._read("total", field)[0][0])

    def frequencies(self, terms: Sequence[str], field: str = CONTENTS) -> np.ndarray:
        """Each term's document frequency, in which removed documents may still count."""
        return self._read("frequencies", field, terms)[0]

    def vocabulary(self, least: int = 1) -> tuple[list[str], np.ndarray]:
        """The terms of at least so many documents, and their document frequencies."""
        lines, frequencies = self._read("vocabulary", CONTENTS, least)
        return lines.split("\n")[:-1], frequencies

    def matching(
        self,
        field: str,
        how: Literal["start", "end", "one edit", "two edits"],
        word: str,
        most: int,
    ) -> list[str]:
        """The first terms that start with a word, end with it, or are within so many edits of it.
        Only removed documents may have some of them."""
        return wire.strings(*self._read("matching", field, how, word, most))

    def postings(self, terms: Sequence[str], field: str = CONTENTS) -> Iterator[Rows]:
        """A row of term frequencies for each term, over the documents, a few terms at a time."""
        done = 0
        while done < len(terms):
            some = terms[done : done + _TERMS_A_CALL]
            starts, documents, counts = self._read("postings", field, some, _POSTINGS_A_CALL)
            done += len(starts) - 1
            yield Rows(starts.astype(np.int64), documents, counts.astype(np.float32))

    def numbers(self) -> np.ndarray:
        """Of all documents that have not been removed."""
        return self._read("all")[0]

    def find(self, ids: Sequence[str]) -> np.ndarray:
        """The number of the document with each id, or -1."""
        found = Rows.stacked(self.postings(ids, "id"))
        return np.where(found.sizes > 0, np.append(found.columns, -1)[found.starts[:-1]], -1)

    def with_phrase(self, terms: Sequence[str]) -> np.ndarray:
        """The documents that have these terms one after the other, where positions are stored."""
        return self._read("phrase", terms)[0]

    def lengths(self) -> np.ndarray:
        """The number of terms in each of a collection's documents."""
        return self._read("numbers", "length")[0]

    def strings(self, field: StoredField, numbers: np.ndarray) -> list[str]:
        """One field of some documents."""
        if field == "text":
            return wire.strings(*self._read("texts", numbers))
        starts, joined = self.values(field, numbers)
        whole = joined.tobytes()
        return [whole[start:end].decode() for start, end in itertools.pairwise(starts.tolist())]

    def values(self, field: str, numbers: np.ndarray) -> list[np.ndarray]:
        """The bytes of one field of some documents: where each starts, and all of them."""
        return self._read("values", field, numbers)

    def stored(self, numbers: np.ndarray) -> list[Stored]:
        """Some of a collection's documents, whole."""
        fields: Any = Stored._fields
        return list(map(Stored, *(self.strings(field, numbers) for field in fields)))

    def vectors(self, field: Literal["vector", "main words", "lines"], numbers: np.ndarray) -> Rows:
        """A collection's stored rows. Main words and lines come as their hashes, in no order."""
        starts, joined = self.values(field, numbers)
        entries = joined.view(_VECTOR_ENTRY)
        return Rows.of(
            starts // entries.itemsize, entries["column"], entries["steps"] / WEIGHT_STEPS
        )

    def sequences(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each document starts, and the low 16 bits of the hashes of its words, in order."""
        starts, joined = self.values("sequence", numbers)
        return starts // 2, joined.view(">u2").astype(np.int32)

    def passages(
        self,
        numbers: np.ndarray,
        analysis: Analysis | SearchAnalysis,
        terms: Sequence[Mapping[str, float]],
    ) -> list[Passage]:
        """Each document's best passage for its weighted terms."""
        return as_passages(self._read("passages", numbers, analysis, *flat_terms(terms)))

    def _read(self, question: str, *arguments: Any) -> list[Any]:
        return self._call("read", question, *arguments)
