"""The baselines, which match words: TF-IDF and BM25."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from esa_lucene.evaluation.methods import Method, Pairs, Texts, numbered_pairs
from esa_lucene.index.analysis import Analyzer, language_code
from esa_lucene.recipes.settings import Indexing
from esa_lucene.sparse.matrices import products

_K1, _B = 1.5, 0.75


class _WordMatching(Method):
    """On Lucene's stems, with the statistics of the texts that it scores."""

    name: str

    def __init__(self, language: str = "en") -> None:
        self._analyzer = Analyzer(language_code(language), Indexing(stemming=True))

    def counts(self, texts: Texts) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        # The last row keeps the vocabulary from being empty.
        terms = [*self._analyzer.terms(texts), [""]]
        return CountVectorizer(analyzer=list, dtype=float).fit_transform(terms)[:-1]

    def provenance(self) -> dict[str, Any]:
        return {"kind": self.name, "options": {"language": self._analyzer.language}}


class TfIdf(_WordMatching):
    """scikit-learn's, with log tf."""

    name = "tfidf"

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        texts, a, b = numbered_pairs(pairs)
        vectors = self.vectors(texts)
        return np.asarray(vectors[a].multiply(vectors[b]).sum(axis=1)).ravel()

    def score_all(self, queries: Texts, documents: Texts) -> Iterator[np.ndarray]:
        vectors = self.vectors(documents if queries is documents else [*queries, *documents])
        return products(vectors[: len(queries)], vectors[-len(documents) :])

    def vectors(self, texts: Texts) -> Any:
        from sklearn.feature_extraction.text import TfidfTransformer

        return TfidfTransformer(sublinear_tf=True).fit_transform(self.counts(texts))


class BM25(_WordMatching):
    """Lucene's formula. A pair scores the mean of its two directions."""

    name = "bm25"

    def score_pairs(self, pairs: Pairs) -> np.ndarray:
        texts, a, b = numbered_pairs(pairs)
        weights = _bm25_weights(counts := self.counts(texts))
        both = counts[a].multiply(weights[b]) + counts[b].multiply(weights[a])
        return np.asarray(both.sum(axis=1)).ravel() / 2

    def score_all(self, queries: Texts, documents: Texts) -> Iterator[np.ndarray]:
        counts = self.counts([*queries, *documents])
        return products(counts[: len(queries)], _bm25_weights(counts[len(queries) :]))


def _bm25_weights(counts: Any) -> Any:
    frequencies, lengths = counts.getnnz(axis=0), np.asarray(counts.sum(axis=1)).ravel()
    idf = np.log1p((counts.shape[0] - frequencies + 0.5) / (frequencies + 0.5))
    damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))
    weights = counts.copy()
    weights.data *= idf[counts.indices] / (counts.data + damping.repeat(counts.getnnz(axis=1)))
    return weights


BASELINES = {kind.name: kind for kind in (TfIdf, BM25)}
