"""Why a text got its label: the text's own words that speak most for it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.base.texts import batches
from esa_lucene.classification.encoding import LabelSpace

_WORD = re.compile(r"\w+(?:['’.]\w+)*")
_LEAST_OF_THE_LEADER = 0.15
_COMMON_WORD_WEIGHT = 0.01
_BATCH_WORDS, _CACHED_SCORES = 5000, 2_000_000


class WordReasons:
    """Each word is scored as a text of its own against `directions`, a row for each label."""

    def __init__(self, space: LabelSpace, directions: csr_matrix) -> None:
        self._space, self._directions = space, directions.T.tocsr()
        self._analyzer = space.esa.files.analyzer
        self._cache: dict[str, tuple[str, np.ndarray]] = {}

    def of(self, texts: Sequence[str], labels: Sequence[int], most: int) -> Iterator[list[str]]:
        """For each text, at most `most` words, as it writes them, for the label of that number."""
        if not most:
            yield from ([] for _ in texts)
            return
        words, counts = self._analyzer.word_counts(texts)
        stems, support = self._support(words)
        for number, (text, label) in enumerate(zip(texts, labels, strict=True)):
            own, times = counts.row(number)
            weights = support[own, label] * np.sqrt(times)
            strong = np.flatnonzero(weights > _LEAST_OF_THE_LEADER * weights.max(initial=0))
            by_stem: dict[str, str] = {}
            for at in own[strong[np.argsort(-weights[strong], kind="stable")]].tolist():
                by_stem.setdefault(stems[at], words[at])
            written = {word.lower(): word for word in reversed(_WORD.findall(text))}
            yield [written.get(word, word) for word in list(by_stem.values())[:most]]

    def _support(self, words: list[str]) -> tuple[list[str], np.ndarray]:
        """Each word's stem, and words by labels: how much more it adds to one than to the rest."""
        labels = self._directions.shape[1]
        if len(self._cache) * (labels + 20) > _CACHED_SCORES:
            self._cache.clear()
        for new in batches((w for w in words if w not in self._cache), _BATCH_WORDS, len):
            scores = (self._space.words(new) @ self._directions).toarray()
            scores = (scores - scores.mean(axis=1, keepdims=True)) * self._weights(new)[:, None]
            self._cache |= zip(
                new, zip(self._analyzer.stems(new), scores, strict=True), strict=True
            )
        known = [self._cache[word] for word in words]
        return [stem for stem, _ in known], np.reshape([row for _, row in known], (-1, labels))

    def _weights(self, words: list[str]) -> np.ndarray:
        """The inverse document frequency, and next to nothing for a stop word or a number."""
        esa = self._space.esa
        articles = esa.space.count("article")
        idf = np.log1p(articles / np.maximum(esa.document_frequencies(words), articles / 1000))
        common = esa.common_words
        is_dull = [word in common or not any(map(str.isalpha, word)) for word in words]
        return idf * np.where(is_dull, _COMMON_WORD_WEIGHT, 1)
