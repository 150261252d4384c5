"""Matches words that the corpus uses among the same other words."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from esa_lucene.alignment.matcher import SAME_WORD, Matcher, Reason, distinct_pairs, verdicts
from esa_lucene.alignment.words import WordBatch
from esa_lucene.base.texts import numbered
from esa_lucene.sparse.cosines import pair_cosines
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.stored import open_usage


def open_matcher(layers: Layers) -> Matcher | None:
    matcher = Matcher(("burstiness",), ("same lemma", "usage"), partial(_Evidence, layers))
    return matcher if layers.tables.usage else None


class _Evidence:
    def __init__(self, layers: Layers, batch: WordBatch) -> None:
        self._batch, self._settings, words = batch, layers.scoring.alignment, batch.spellings
        usage, families = open_usage(layers.files), batch.lexicon.families(words)
        self.of_words = (usage.burstiness(families) * (batch.words["word_class"] == 0))[:, None]
        self._terms = numbered(batch.lexicon.stems(words))[1]
        self._vectors = Rows.from_dense(usage.vectors(words, families))

    def of_pairs(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        left, right, numbers = distinct_pairs(self._batch, a, b)
        is_one_term = self._terms[left] == self._terms[right]
        likeness = np.sqrt(pair_cosines(self._vectors, left, right))
        found = verdicts(likeness > 0, likeness > self._settings.least_likeness, is_one_term)
        return np.array([is_one_term, likeness], np.float32).T[numbers], found[numbers]

    def reason(self, a: int, b: int, effects: Mapping[str, float]) -> Reason:
        left, right = self._terms[self._batch.uses["word"][[a, b]]]
        usual = Reason("the corpus uses them among the same words", effects["usage"])
        return SAME_WORD if left == right else usual
