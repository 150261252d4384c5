"""What clusters and duplicates compare stored documents by, and which are copies of each other."""

import re

import numpy as np

from esa_lucene.collection.changes import text_digest
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.lucene.reader import LuceneReader
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows

_WORD_SHARE, _CHUNK = 0.7, 2000
_TERMS_OF_A_STOCK_ANSWER = 10
# Punctuation counts only within a number, or as a sign.
_WORD = re.compile(r"[-+$€£]?\d[\d.,:/]*\d%?|[-+$€£]\d|[\w+#%]+")


class Features:
    """Unit rows of a document's concepts, then of the main words that a sample has."""

    def __init__(self, reader: LuceneReader, sample: np.ndarray, concepts: int) -> None:
        self._reader, self._concepts = reader, concepts
        hashes, df = np.unique(reader.vectors("main words", sample).columns, return_counts=True)
        # The last column takes the words that the sample lacks.
        self._hashes = np.append(hashes, np.iinfo(np.int32).max)
        self._idf = np.log1p(len(sample) / np.append(df, 1)).astype(np.float32)
        self.width = concepts + len(self._hashes)

    def rows(self, numbers: np.ndarray, most_concepts: int = 0) -> Rows:
        """A row for each numbered document, with all of its concepts or its heaviest."""
        chunks = np.split(numbers, range(_CHUNK, len(numbers), _CHUNK))
        return Rows.stacked(self._rows(chunk, most_concepts) for chunk in chunks)

    def _rows(self, numbers: np.ndarray, most_concepts: int) -> Rows:
        concepts = strongest(self._reader.vectors("vector", numbers), most_concepts)
        starts, hashes, weights = self._reader.vectors("main words", numbers)
        columns = np.searchsorted(self._hashes, hashes)
        words = Rows.of(starts, columns, weights * self._idf[columns])
        words = words.where(self._hashes[columns] == hashes)
        both = concepts.unit(1 - _WORD_SHARE), words.unit(_WORD_SHARE)
        return Rows.side_by_side(both, (0, self._concepts)).unit()


def originals(snapshot: Snapshot, numbers: np.ndarray) -> np.ndarray:
    """For each document, the place of the first with its text. In a short text, letter case and
    punctuation do not count."""
    keys = list(map(text_digest, snapshot.reader.strings("digest", numbers)))
    short = np.flatnonzero(snapshot.reader.lengths()[numbers] <= _TERMS_OF_A_STOCK_ANSWER)
    for at, text in zip(short.tolist(), snapshot.texts(numbers[short]), strict=True):
        keys[at] = " ".join(_WORD.findall(text.casefold())) or text
    firsts: dict[str, int] = {}
    return np.array([firsts.setdefault(key, at) for at, key in enumerate(keys)], int)
