"""Methods by name, which are the baselines, and from an index, a function or a model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import check_names
from esa_lucene.evaluation.methods import (
    Encoder,
    Function,
    IndexMethod,
    Method,
    Model,
    Pairs,
    Texts,
    numbered_pairs,
)
from esa_lucene.index.analysis import Analyzer, language_code
from esa_lucene.model import ESA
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


def baseline(name: str, language: str = "en") -> Method:
    check_names("built-in method", [name], BASELINES)
    return BASELINES[name](language)


def as_method(given: Any, **options: Any) -> Method:
    """Make a method to evaluate from an `ESA`, a baseline's name, a function or an encoder.

    `options` go to the `ESA`'s methods, or to each call of the function or of `encode`.
    """
    if isinstance(given, Method):
        return given
    if isinstance(given, str):
        return baseline(given, **options)
    if isinstance(given, ESA):
        return IndexMethod(given, **options)
    if hasattr(given, "score_pairs"):
        return Model(given, **options)
    if hasattr(given, "encode"):
        return Encoder(given.encode, type(given).__name__, **options)
    if callable(given):
        return Function(given, **options)
    raise InputError(
        "A method is an ESA, 'tfidf', 'bm25', a function of two texts or of a list of pairs, or "
        f"anything with `encode`; not {given!r:.60}."
    )
