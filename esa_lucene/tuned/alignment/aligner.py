"""Scores and explains pairs of texts by aligning their words."""

from collections.abc import Sequence

import numpy as np

from esa_lucene.base.threads import in_parallel
from esa_lucene.recipes.alignment_settings import AlignmentSettings
from esa_lucene.tuned.alignment.batch import TextArrays, prepare, weight_features
from esa_lucene.tuned.alignment.comparison import CONFLICTS, MATCH_FEATURES, ComparedWords, compare
from esa_lucene.tuned.alignment.network import (
    Alignment,
    FittedArrays,
    NetworkArrays,
    align,
    word_weights,
)
from esa_lucene.tuned.alignment.relations import RELATIONS, Relations
from esa_lucene.tuned.words import WordSource

# Pairs are compared about this many pairs of words at a time, which bounds the memory.
_CHUNK_CELLS = 50_000


class Aligner:
    """An index's words, fitted settings and, for English, WordNet."""

    def __init__(
        self,
        source: WordSource,
        settings: AlignmentSettings,
        wordnet: Relations | None = None,
    ) -> None:
        self.source, self.settings = source, settings
        self.language, self.wordnet = source.lexicon.language, wordnet
        self.match_features = (*MATCH_FEATURES, *RELATIONS, "synsets" if wordnet else "usage")
        self.weight_features = weight_features(self.language)
        self.model = FittedArrays(
            NetworkArrays.of(settings.match, self.match_features),
            NetworkArrays.of(settings.weight, self.weight_features),
            np.array([settings.penalties.get(name, 0) for name in CONFLICTS]),
        )

    def prepare(self, texts: Sequence[str]) -> "PreparedTexts":
        """Does all the work that depends on one text alone."""
        batch = prepare(texts, self.source, self.settings, self.wordnet)
        return PreparedTexts(self, batch)


class PreparedTexts:
    """Texts that are ready to be scored in any pairs. Threads may share it.

    `lengths` has each text's number of distinct words, function words too.
    """

    def __init__(self, aligner: Aligner, batch: TextArrays) -> None:
        self.aligner, self.batch = aligner, batch
        self.lengths = np.diff(batch.tokens.starts)
        self.weights = word_weights(
            aligner.model, aligner.settings, batch.features, batch.is_function
        )

    def scores(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each numbered pair of texts: its coverage, which is 0 if either has no word, and the
        part of its score that its conflicts leave."""
        pairs = np.array([left, right], np.int64)
        cells = self.lengths[pairs].prod(0).cumsum()
        chunks = np.split(pairs, np.flatnonzero(np.diff(cells // _CHUNK_CELLS)) + 1, axis=1)
        found = np.hstack(in_parallel(lambda chunk: self.align(*chunk)[1][:2], chunks))
        return found[0], found[1]

    def align(self, left: np.ndarray, right: np.ndarray) -> tuple[ComparedWords, Alignment]:
        """The steps of `scores`, for arrays of valid text numbers."""
        batch, settings = self.batch, self.aligner.settings
        least = settings.least_synonym, settings.least_antonym, settings.least_likeness
        found = compare(batch.words, batch.tokens, left, right, *least)
        weights, is_function = self.weights[found.tokens], batch.is_function[found.tokens]
        return found, align(self.aligner.model, settings, found, weights, is_function)
