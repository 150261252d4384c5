"""What an index tells the alignment of single words: their stems, idf and vectors."""

import numpy as np

from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.lexicon import CorpusLexicon

_LEAST_TOP_IDF = 9.5
_WORDS_REMEMBERED, _WORDS_A_JOB, _FEWEST_WORDS_A_JOB = 20_000, 1000, 200


class WordSource:
    """Its methods take distinct words in lower case."""

    def __init__(self, layers: Layers) -> None:
        self._layers, self.lexicon = layers, layers.lexicon
        self.width = layers.first_topic - layers.first_synset
        if isinstance(self.lexicon, CorpusLexicon):
            self.width = self.lexicon.usage.groups.shape[1]
        self._vectors: dict[tuple[str, int], tuple[np.ndarray, np.ndarray]] = {}

    def stems_and_idf(self, words: list[str]) -> tuple[list[str], np.ndarray]:
        """The idf is NaN for a word that the index lacks."""
        stems, numbers = self._layers.vocabulary.look_up(words, self.lexicon.stems)
        idf = self._layers.vocabulary.idf
        # In a small corpus no word is rare, where the weights were fitted on a large one.
        stretch = max(1, _LEAST_TOP_IDF / idf[-1])
        return stems, np.where(numbers < 0, np.nan, stretch * idf[numbers])

    def burstiness(self, words: list[str]) -> np.ndarray:
        """As `Usage.burstiness`, or zeros where the index has WordNet."""
        if not isinstance(self.lexicon, CorpusLexicon):
            return np.zeros(len(words))
        return self.lexicon.usage.burstiness(self.lexicon.families(words))

    def vectors(self, words: list[str], size: int) -> Rows:
        """A row of length 1 for each word, or an empty one: its `size` heaviest synsets, or its
        vector from the corpus."""
        if isinstance(self.lexicon, CorpusLexicon):
            vectors = self.lexicon.vectors(words)
            known = vectors.any(axis=1)
            axes = np.tile(np.arange(self.width, dtype=np.int32), known.sum())
            return Rows.of(offsets(known * self.width), axes, vectors[known].ravel()).unit()
        met = self._vectors = self._vectors if len(self._vectors) < _WORDS_REMEMBERED else {}

        def project(span: tuple[int, int]) -> None:
            rows = self._layers.synsets(some := new[slice(*span)], size)
            met.update(((word, size), rows.row(at)) for at, word in enumerate(some))

        if new := [word for word in words if (word, size) not in met]:
            in_parallel(project, spans(len(new), _WORDS_A_JOB, _FEWEST_WORDS_A_JOB))
        columns, weights = zip(
            Rows.empty(1).row(0), *(met[word, size] for word in words), strict=True
        )
        starts = np.cumsum(list(map(len, columns)))
        return Rows.of(starts, np.concatenate(columns), np.concatenate(weights))
