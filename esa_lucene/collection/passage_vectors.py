"""The encoder's part in a collection: a vector for each heading and passage, and search by them."""

import itertools
import threading
from collections.abc import Sequence

import numpy as np

from esa_lucene.base.progress import log, progress_bar
from esa_lucene.collection.entries import head_of, scorer_share
from esa_lucene.collection.ranking import Ranked
from esa_lucene.collection.snapshot import Snapshot, chunks
from esa_lucene.encoders.encoder import Encoder, compact_cosines, unit
from esa_lucene.files.documents import Document
from esa_lucene.sparse.rows import offsets
from esa_lucene.sparse.selection import largest, least_of_largest
from esa_lucene.text.tokens import SENTENCE, Tokens

# The encoder's part in a score: among documents, and where a sentence asks among short entries.
# The latter holds as far as the share of entries among its nearest lies between these two.
_SHARE_AMONG_DOCUMENTS, _SHARE_AMONG_ENTRIES, _ENTRIES, _NEAREST = 0.45, 0.95, (0.2, 0.6), 10
_LEAST_LIKENESS = 0.2
"""A document that shares no word and no concept with a query needs this to be a hit."""
_DOCUMENTS_A_STEP = 1000


def document_vectors(encoder: Encoder, documents: Sequence[Document]) -> list[np.ndarray]:
    """For each document: the vectors of its heading or opening question, and of its passages."""
    texts = [[*dict.fromkeys([head_of(each) or each.whole, each.whole])] for each in documents]
    vectors = iter(encoder.passage_vectors(list(itertools.chain(*texts))))
    return [np.vstack([next(vectors) for _ in parts]) for parts in texts]


class PassageVectors:
    """Those of one commit. They are made from the stored texts if it has another encoder's."""

    def __init__(self, snapshot: Snapshot, encoder: Encoder) -> None:
        self._snapshot, self._reader, self._encoder = snapshot, snapshot.reader, encoder
        self._loading = threading.Lock()
        self._loaded: tuple[np.ndarray, np.ndarray] | None = None

    def of_documents(self, numbers: np.ndarray) -> np.ndarray:
        """A unit row for each numbered document: the mean of its vectors."""
        means = [unit(self._rows(number)).sum(axis=0) for number in numbers.tolist()]
        return unit(np.reshape(means, (len(numbers), self._encoder.width)))

    def fused(self, rankings: list[Ranked], allowed: np.ndarray, top: int) -> list[Ranked]:
        """Rankings by words and concepts, with each document's closest passage to each query."""
        readings = self._encoder.read([ranked.query.text for ranked in rankings])
        asked = zip(rankings, readings, strict=True)
        return [self._fused(ranked, reading.vector, allowed, top) for ranked, reading in asked]

    def _fused(self, ranked: Ranked, vector: np.ndarray, allowed: np.ndarray, top: int) -> Ranked:
        likeness = self._likeness(vector) * (allowed if len(allowed) else 1)
        is_near = likeness >= max(least_of_largest(likeness, top), _LEAST_LIKENESS)
        entries = self._reader.strings("entry", largest(likeness, _NEAREST))
        among_entries = np.interp(sum(map(bool, entries)) / max(len(entries), 1), _ENTRIES, (0, 1))
        gain = (_SHARE_AMONG_ENTRIES - _SHARE_AMONG_DOCUMENTS) * among_entries
        share = _SHARE_AMONG_DOCUMENTS + gain * scorer_share(ranked.query.text)
        numbers = np.union1d(ranked.numbers, np.flatnonzero(is_near))
        scores, parts = share * likeness[numbers], np.zeros((len(numbers), ranked.parts.shape[1]))
        parts[:, -1:] = scores[:, None]
        places = numbers.searchsorted(ranked.numbers)
        scores[places] += (1 - share) * ranked.scores
        parts[places] += (1 - share) * ranked.parts
        fused = ranked._replace(numbers=numbers, scores=scores, parts=parts)
        return fused.take(np.argsort(-scores))

    def closest_passage(self, query: str, number: int) -> str:
        """That passage of a numbered document's text which is closest to a query."""
        (document,) = self._snapshot.documents(np.array([number]))
        (reading,) = self._encoder.read([query])
        passages = self._encoder.passages(document.whole)
        at = int(np.argmax(unit(self._rows(number)[-len(passages) :]) @ reading.vector))
        start = sum(map(len, passages[:at])) - len(document.whole) + len(document.text)
        return "… " * (start > 0) + document.text[max(start, 0) : start + len(passages[at])]

    def closest_sentence(self, query: str, passage: str) -> int:
        """Where that sentence of a passage starts which is closest to a query."""
        tokens = Tokens([passage])
        starts = [0, *tokens.starts[tokens.breaks == SENTENCE].tolist()[1:]]
        sentences = [passage[start:end] for start, end in itertools.pairwise([*starts, None])]
        asked, *others = (each.vector for each in self._encoder.read([query, *sentences]))
        return starts[np.argmax(unit(np.array(others)) @ asked)]

    def _rows(self, number: int) -> np.ndarray:
        starts, vectors = self.load()
        return vectors[starts[number] : starts[number + 1]]

    def _likeness(self, vector: np.ndarray) -> np.ndarray:
        """For each document, that of its closest vector; 0 for one that has been removed."""
        starts, vectors = self.load()
        rows, live = np.arange(len(vectors)), np.flatnonzero(np.diff(starts))
        cosines = compact_cosines(vectors, rows, vector[None], 0 * rows)
        likeness = np.zeros(len(starts) - 1)
        likeness[live] = self._encoder.likeness(np.maximum.reduceat(cosines, starts[live]))
        return likeness

    def load(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each document's vectors start, and all of them."""
        with self._loading:
            self._loaded = self._loaded or self._read_or_made()
        return self._loaded

    def _read_or_made(self) -> tuple[np.ndarray, np.ndarray]:
        snapshot, encoder, numbers = self._snapshot, self._encoder, self._reader.numbers()
        if not (are_stored := snapshot.has_vectors_of(encoder)):
            log.warning(
                "The collection does not hold this encoder's vectors, so they are made now. To "
                f"keep them: esa collect --encoder {encoder.name} --out {snapshot.build.folder}"
            )
        sizes, parts = np.zeros(self._reader.size, int), [np.empty((0, encoder.width), np.int8)]
        with progress_bar("Encoding", len(numbers), " documents") as bar:
            for some in chunks(numbers, _DOCUMENTS_A_STEP):
                if are_stored:
                    starts, joined = self._reader.values("passages", some)
                    sizes[some] = np.diff(starts) // encoder.width
                    parts.append(joined.view(np.int8).reshape(-1, encoder.width))
                else:
                    parts += (made := document_vectors(encoder, snapshot.documents(some)))
                    sizes[some] = list(map(len, made))
                bar.update(len(some))
        return offsets(sizes), np.vstack(parts)
