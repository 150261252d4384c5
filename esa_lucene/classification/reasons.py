"""Why a text got its label: the text's own words that speak most for it."""

from collections.abc import Iterator, Sequence

import numpy as np

from esa_lucene.base.memo import Memo
from esa_lucene.base.texts import batches
from esa_lucene.classification.scoring import LabelScorer
from esa_lucene.naming import Namer
from esa_lucene.sparse.selection import largest

_LEAST_OF_THE_LEADER = 0.15
_COMMON_WORD_WEIGHT = 0.01
_POWER, _POWER_WITH_AN_ENCODER = 3, 10
"""At this root, odds grow about as cosines do."""
_BATCH_WORDS, _CACHED_SCORES = 5000, 2_000_000


class WordReasons:
    """Each word is scored as a text of its own."""

    def __init__(self, scorer: LabelScorer) -> None:
        self._space, self._scorer, self._labels = scorer.space, scorer, len(scorer.has_concepts)
        self._analyzer = scorer.space.esa.files.analyzer
        self._known = Memo(self._supports, _CACHED_SCORES // (self._labels + 20))

    def of(self, texts: Sequence[str], labels: Sequence[int], most: int) -> Iterator[list[str]]:
        """For each text, at most `most` words, as it writes them, for the label of that number."""
        if not most:
            yield from ([] for _ in texts)
            return
        words, counts = self._analyzer.word_counts(texts)
        known = self._known(words)
        namer = Namer(texts, self._analyzer.language, self._space.esa.files)
        support = np.reshape([row for _, row in known], (-1, self._labels))
        for number, label in enumerate(labels):
            columns, times = counts.row(number)
            weights = support[columns, label] * np.sqrt(times)
            strong = largest(weights, above=_LEAST_OF_THE_LEADER * weights.max(initial=0))
            by_stem: dict[str, str] = {}
            for at in columns[strong].tolist():
                by_stem.setdefault(known[at][0], words[at])
            written = namer.as_written(number)
            yield list(dict.fromkeys(written.get(word, word) for word in by_stem.values()))[:most]

    def _supports(self, words: list[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Each word's stem, and how much more the word adds to each label than to the rest."""
        power = _POWER_WITH_AN_ENCODER if self._space.esa.encoder else _POWER
        for some in batches(words, _BATCH_WORDS, len):
            odds = self._scorer.log_odds(self._space.words(some), with_neighbours=False)
            scores = np.exp((odds - self._scorer.log_odds(self._space.words([""]), False)) / power)
            scores = (scores - scores.mean(axis=1, keepdims=True)) * self._weights(some)[:, None]
            yield from zip(self._analyzer.stems(some), scores, strict=True)

    def _weights(self, words: list[str]) -> np.ndarray:
        """The inverse document frequency, and next to nothing for a stop word or a number."""
        esa = self._space.esa
        articles = esa.space.count("article")
        idf = np.log1p(articles / np.maximum(esa.document_frequencies(words), articles / 1000))
        common = esa.common_words
        is_dull = [word in common or not any(map(str.isalpha, word)) for word in words]
        is_dull |= esa.space.lexicon.are_stop_words(words)
        return idf * np.where(is_dull, _COMMON_WORD_WEIGHT, 1)
