"""What every encoder does alike: passages, compact vectors, and cosines on one scale."""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from esa_lucene.base.progress import checkpoint
from esa_lucene.base.texts import GAP, batches, storable, without_markup
from esa_lucene.kernels import Int8Matrix, Int64s, kernel
from esa_lucene.sparse.rows import offsets
from esa_lucene.text.english import everyday_sentences

# A passage is cut back to a space, so the next one may have a few more pieces than its share.
_SPARE_PIECES, _LONGEST_WORD = 16, 12
_PASSAGES_A_STEP, _TEXTS_REMEMBERED, _LONGEST_WITH_PIECES = 256, 2000, 600
_UNRELATED_SENTENCES, _LEAST_OF_A_TRANSLATION = 16, 0.6
_TRANSLATIONS = (
    "My neighbour walks his dog every morning.",
    "Mein Nachbar geht jeden Morgen mit seinem Hund spazieren.",
    "Mi vecino pasea a su perro todas las mañanas.",
)


@dataclass(frozen=True)
class Reading:
    """What a model makes of one passage."""

    vector: np.ndarray
    pieces: np.ndarray
    """A vector for each piece of a word. It has no rows if the model gives none."""
    starts: np.ndarray
    """Where each piece starts in the passage, or -1 for the model's own marks."""

    def of_spans(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """For each span of the passage, the sum of its pieces."""
        return ((self.starts >= starts[:, None]) & (self.starts < ends[:, None])) @ self.pieces


class Encoder(ABC):
    """Threads may share it."""

    name: str
    fingerprint: str
    """Vectors with the same one can be compared."""
    window: int
    """The most pieces that the model reads at once."""

    def __init__(self) -> None:
        self._in_use = WeakValueDictionary[str, Reading]()
        self._recent = deque[Reading](maxlen=_TEXTS_REMEMBERED)

    @abstractmethod
    def piece_starts(self, text: str) -> np.ndarray:
        """As `Reading.starts`, for a text of any length."""

    @abstractmethod
    def run(self, passages: list[str]) -> list[Reading]:
        """The model's output for each passage, which the other passages do not change."""

    def passages(self, text: str) -> list[str]:
        """The text in equal parts that fit the window, without its markup."""
        text, room = storable(without_markup(text)).replace(GAP, " "), self.window - _SPARE_PIECES
        starts = self.piece_starts(text) if len(text) > room else np.empty(0, int)
        if len(starts := starts[starts >= 0]) <= room:
            return [text]
        count = -(-len(starts) // room)
        cuts = starts[np.arange(1, count) * len(starts) // count].tolist()
        cuts = [text.rfind(" ", max(cut - _LONGEST_WORD, 0), cut) + 1 or cut for cut in cuts]
        return [text[start:end] for start, end in itertools.pairwise([0, *cuts, len(text)])]

    def passage_vectors(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, a compact vector for each of its passages."""
        by_text, vectors = list(map(self.passages, texts)), []
        for some in batches(itertools.chain(*by_text), _PASSAGES_A_STEP, len):
            vectors += [compact(reading.vector) for reading in self._run(some)]
        edges = offsets(np.array(list(map(len, by_text)), int))
        return [np.array(vectors[first:end]) for first, end in itertools.pairwise(edges)]

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """A compact vector for each text: the mean of its passages."""
        means = [compact(unit(rows).sum(axis=0)) for rows in self.passage_vectors(texts)]
        return np.array(means, np.int8).reshape(len(texts), self.width)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """As `vectors`, with the pieces of the short texts. A text is not read again while its
        reading is in use."""
        known = {text: reading for text in texts if (reading := self._in_use.get(text))}
        new = {text: self.passages(text) for text in texts if text not in known}
        short = [t for t, parts in new.items() if len(t) <= _LONGEST_WITH_PIECES and not parts[1:]]
        for text, reading in zip(short, self._run([new.pop(t)[0] for t in short]), strict=True):
            known[text] = Reading(compact(reading.vector), reading.pieces, reading.starts)
        known |= zip(new, map(without_pieces, self.vectors(list(new))), strict=True)
        self._in_use.update(known)
        self._recent.extend(known.values())
        return [known[text] for text in texts]

    def likeness(self, cosines: np.ndarray) -> np.ndarray:
        """From 0 to 1. Some models give even unrelated texts a high cosine, which is taken off."""
        return np.maximum((cosines - self._floor) / (1 - self._floor), 0)

    @property
    def width(self) -> int:
        """The number of dimensions."""
        return self._probe.shape[1]

    @cached_property
    def is_multilingual(self) -> bool:
        """Whether it takes translations for the same text."""
        english, *others = unit(self.vectors(_TRANSLATIONS))
        return bool(self.likeness(np.dot(others, english)).min() > _LEAST_OF_A_TRANSLATION)

    @cached_property
    def _probe(self) -> np.ndarray:
        """The unit vectors of some unrelated sentences."""
        return unit(np.vstack(self.passage_vectors(everyday_sentences()[:_UNRELATED_SENTENCES])))

    @cached_property
    def _floor(self) -> float:
        return float(np.clip(np.percentile(self._probe @ self._probe.T, 5), 0, 0.99).round(2))

    def _run(self, passages: list[str]) -> list[Reading]:
        """A blank text is like no other."""
        checkpoint()
        readings = zip(passages, self.run(passages) if passages else [], strict=True)
        return [r if text.strip() else without_pieces(0 * r.vector) for text, r in readings]


def without_pieces(vector: np.ndarray) -> Reading:
    return Reading(vector, np.empty((0, len(vector)), np.float32), np.empty(0, int))


def compact(vectors: np.ndarray) -> np.ndarray:
    """The same directions, in one byte for each dimension."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.rint(vectors * (127 / np.maximum(largest, 1e-30))).astype(np.int8)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1, unless it is all zeros."""
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


@kernel
def compact_cosines(left: Int8Matrix, a: Int64s, right: Int8Matrix, b: Int64s) -> np.ndarray:
    """Of the rows `a` of one matrix with the rows `b` of another. Whole numbers add up exactly, so
    no batch or thread changes a result."""
    cosines = np.zeros(len(a))
    for pair in range(len(a)):
        ours, theirs = left[a[pair]], right[b[pair]]
        product = our_square = their_square = np.int32(0)
        for at in range(len(ours)):
            x, y = np.int32(ours[at]), np.int32(theirs[at])
            product = np.int32(product + x * y)
            our_square, their_square = np.int32(our_square + x * x), np.int32(their_square + y * y)
        if product:
            cosines[pair] = product / np.sqrt(float(our_square) * float(their_square))
    return cosines
