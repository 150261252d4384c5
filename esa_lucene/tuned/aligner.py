"""Scores pairs of texts by aligning their words, with fitted weights."""

import numpy as np

from esa_lucene.alignment.comparison import PAIR_FEATURES, Comparison, compare
from esa_lucene.alignment.words import WordBatch
from esa_lucene.base.threads import in_parallel
from esa_lucene.text.tokens import Tokens
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.network import Alignment, Networks

_WORD_FEATURES = "idf", "idf squared", "unknown", "number", "letters", "function word"
_USE_FEATURES = "capital", "position", "text length"
# In a small corpus no word is rare, but the weights were fitted on a large one.
_LEAST_TOP_IDF = 9.5
# Pairs are compared about this many pairs of words at a time, which bounds the memory.
_CHUNK_CELLS = 150_000


class Aligner(Networks):
    """The networks of an index, for the features that its words and its matchers give."""

    def __init__(self, layers: Layers) -> None:
        self.layers, classes = layers, layers.lexicon.language.classes
        of_pairs = [name for matcher in layers.matchers for name in matcher.pair_features]
        of_words = [name for matcher in layers.matchers for name in matcher.word_features]
        of_words = [*_WORD_FEATURES, *classes, *of_words, *_USE_FEATURES]
        super().__init__(layers.scoring.alignment, [*PAIR_FEATURES, *of_pairs], of_words)


class PreparedTexts:
    """Texts that are ready to be scored in any pairs. Threads may share it."""

    def __init__(self, aligner: Aligner, tokens: Tokens) -> None:
        self.aligner, self.batch = aligner, WordBatch(tokens, aligner.layers.lexicon)
        self.evidence = [matcher.read(self.batch) for matcher in aligner.layers.matchers]
        by_word, self._idf = self._word_features()
        self.features = np.hstack([by_word[self.batch.uses["word"]], self._use_features()])
        """Uses by the aligner's `weight_features`."""
        self.weights = aligner.word_weights(self.features, self.batch.is_function)

    def scores(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each numbered pair of texts: its coverage, which is 0 if either has no word, and the
        part of its score that its conflicts leave."""
        if len(left) == 1:
            return self.align(left, right)[1][:2]
        pairs = np.array([left, right], np.int64)
        cells = np.diff(self.batch.starts)[pairs].prod(0).cumsum()
        chunks = np.split(pairs, np.flatnonzero(np.diff(cells // _CHUNK_CELLS)) + 1, axis=1)
        found = np.hstack(in_parallel(lambda chunk: self.align(*chunk)[1][:2], chunks))
        return found[0], found[1]

    def align(self, left: np.ndarray, right: np.ndarray) -> tuple[Comparison, Alignment]:
        """The steps of `scores`."""
        found = compare(self.batch, self.evidence, left, right, self._idf)
        by_slot = self.weights[found.uses], self.batch.is_function[found.uses]
        return found, self.aligner.align(found, *by_slot)

    def _word_features(self) -> tuple[np.ndarray, np.ndarray]:
        """Words by their features, and each one's idf, which is 1 if the index lacks it."""
        layers, words, settings = self.aligner.layers, self.batch.words, self.aligner.settings
        terms = layers.vocabulary.numbers(layers.lexicon.stems(self.batch.spellings))
        is_function, known_idf = words["word_class"] != 0, layers.vocabulary.idf
        is_unknown = (terms < 0) & ~is_function
        idf = known_idf[terms] * max(1, _LEAST_TOP_IDF / known_idf[-1])
        idf = np.minimum(idf, settings.most_idf) / settings.idf_unit * ~(is_unknown | is_function)
        padded = np.minimum(words["letters"], settings.most_letters) + 2
        letters = np.log(padded / (settings.usual_letters + 2))
        plain = idf, idf**2, is_unknown, words["magnitude"] > 0, letters, is_function
        classes = words["word_class"][:, None] == list(layers.lexicon.language.classes.values())
        columns = np.transpose(plain), classes, *(known.of_words for known in self.evidence)
        return np.hstack(columns, dtype=np.float32), idf + is_unknown

    def _use_features(self) -> np.ndarray:
        batch, settings = self.batch, self.aligner.settings
        sizes, texts = np.diff(batch.starts), batch.text_of
        capitals = batch.has_capital * (not batch.lexicon.language.capitalises_nouns)
        # In a headline, capitals mean little.
        capitals = capitals * (1 - np.bincount(texts, capitals)[texts] / sizes[texts])
        lengths = np.bincount(texts[~batch.is_function], minlength=len(sizes))
        lengths = np.log((lengths.clip(*settings.length_range) + 1) / (settings.usual_length + 1))
        return np.array([capitals, batch.uses["position"], lengths[texts]], np.float32).T
