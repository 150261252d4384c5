"""What clusters and duplicates compare stored documents by, and which are copies of each other."""

import itertools
from collections.abc import Iterable
from contextlib import closing
from typing import Literal

import numpy as np

from esa_lucene.base.store import digest
from esa_lucene.base.texts import copy_key
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.collection.boilerplate import find_boilerplate, own_text
from esa_lucene.collection.searching import Searcher
from esa_lucene.collection.snapshot import chunks
from esa_lucene.encoders.encoder import unit
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.naming.candidates import prose
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.naming.groups import Group
from esa_lucene.naming.tags import Choice, choose_tags, listings, nearest_articles
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows

_WORD_SHARE, _CHUNK, _ENCODED_A_JOB = 0.7, 2000, 500
_ENCODER_WEIGHT, _CENTRED_ON, _PRIOR_DOCUMENTS = 1.5, 6000, 20


class OwnWords:
    """Some stored documents as they would be without their boilerplate."""

    def __init__(self, searcher: Searcher, numbers: np.ndarray) -> None:
        snapshot, encoding, self._passages = searcher.snapshot, searcher.encoding, searcher.passages
        self.encoder, self._esa = encoding.encoder, encoding.esa
        self._snapshot, self.concept_count = snapshot, encoding.esa.space.first_word
        self.boilerplate = find_boilerplate(snapshot.reader)
        changed = numbers[np.isin(numbers, list(self.boilerplate))]
        self._places = np.full(snapshot.reader.size, -1)
        self._places[changed] = np.arange(len(changed))

        def encode(span: tuple[int, int]) -> tuple[Rows, Rows]:
            words, concepts = encoding.documents(self.texts(changed[slice(*span)]))
            with closing(words):
                return concepts, words.main_words()

        with encoding.esa.files.kept_open():
            parts = in_parallel(encode, spans(len(changed), _ENCODED_A_JOB) if len(changed) else [])
        self._rows = {
            field: Rows.stacked(part[at] for part in parts)
            for at, field in enumerate(("vector", "main words"))
        }
        self._encoded = unit(self.encoder.vectors(self.texts(changed)) if self.encoder else changed)

    def encoded(self, numbers: np.ndarray) -> np.ndarray:
        """The encoder's unit row for each numbered document. Without one, they have no columns."""
        if not self._passages:
            return np.empty((len(numbers), 0), np.float32)
        rows, places = self._passages.of_documents(numbers), self._places[numbers]
        rows[places >= 0] = self._encoded[places[places >= 0]]
        return rows

    def texts(self, numbers: np.ndarray) -> list[str]:
        """Each numbered document's heading and text."""
        documents = zip(numbers.tolist(), self._snapshot.documents(numbers), strict=True)
        return [own_text(document, self.boilerplate.get(at, ())) for at, document in documents]

    def tagged(self, numbers: np.ndarray, longest: int, top: int) -> Group:
        """So many characters of each numbered document's text, and its first tags."""

        def of_some(span: tuple[int, int]) -> list[dict[str, Choice]]:
            vectors, some = self.vectors("vector", numbers[slice(*span)]), texts[slice(*span)]
            chosen = choose_tags(some, nearest_articles(vectors, space), files, top)
            both = zip(listings(some, chosen, files), chosen, strict=True)
            return [{each.title: c for each, c in zip(*of_text, strict=True)} for of_text in both]

        texts = [prose(text[:longest]) for text in self.texts(numbers)]
        space, files = self._esa.space, self._esa.files
        with files.in_use():
            open_gazetteer(files)  # Making it would hold up the pool's threads.
            return Group(texts, [*itertools.chain(*in_parallel(of_some, space.jobs(texts)))])

    def vectors(self, field: Literal["vector", "main words"], numbers: np.ndarray) -> Rows:
        """As `LuceneReader.vectors`."""
        stored, places = self._snapshot.reader.vectors(field, numbers), self._places[numbers]
        if places.max(initial=-1) < 0:
            return stored
        return Rows.side_by_side(
            [stored.scaled(places < 0), self._rows[field].take(places)], (0, 0)
        )


class Features:
    """Unit rows of a document's concepts, then of the main words that a sample has, and then of
    how any encoder's vector departs from the sample's mean."""

    def __init__(self, own: OwnWords, sample: np.ndarray) -> None:
        self._own = own
        hashes, df = np.unique(own.vectors("main words", sample).columns, return_counts=True)
        # The last column takes the words that the sample lacks.
        self._hashes = np.append(hashes, np.iinfo(np.int32).max)
        self._idf = np.log1p(len(sample) / np.append(df, 1)).astype(np.float32)
        self._mean = own.encoded(sample[:_CENTRED_ON]).sum(axis=0) / (
            min(len(sample), _CENTRED_ON) + _PRIOR_DOCUMENTS
        )
        self._firsts = 0, own.concept_count, own.concept_count + len(self._hashes)
        self.width = self._firsts[-1] + len(self._mean)

    def rows(
        self, numbers: np.ndarray, most_concepts: int = 0, whole: LuceneReader | None = None
    ) -> Rows:
        """A row for each numbered document, with all of its concepts or its heaviest. From the
        reader of the `whole` documents, they have their boilerplate too."""
        source = whole or self._own
        return Rows.stacked(self._rows(source, c, most_concepts) for c in chunks(numbers, _CHUNK))

    def _rows(self, source: OwnWords | LuceneReader, numbers: np.ndarray, most: int) -> Rows:
        concepts = strongest(source.vectors("vector", numbers), most)
        starts, hashes, weights = source.vectors("main words", numbers)
        columns = np.searchsorted(self._hashes, hashes)
        words = Rows.of(starts, columns, weights * self._idf[columns])
        words = words.where(self._hashes[columns] == hashes)
        both = concepts.unit(1 - _WORD_SHARE), words.unit(_WORD_SHARE)
        encoded = Rows.from_dense(self._own.encoded(numbers) - self._mean).unit(_ENCODER_WEIGHT)
        return Rows.side_by_side([*both, encoded], self._firsts).unit()


def originals(texts: Iterable[str]) -> np.ndarray:
    """For each text, the place of the first of which it is a copy, or else its own."""
    firsts: dict[str, int] = {}
    keys = (digest(copy_key(text)) for text in texts)
    return np.array([firsts.setdefault(key, at) for at, key in enumerate(keys)], int)
