"""Unit vectors for labels, texts and words, and for the chance matches that a label must beat."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.model import ESA
from esa_lucene.projection.space import Queries
from esa_lucene.sparse.matrices import group_sums, scaled, unit_rows

_BACKGROUND_ARTICLES = 500


class LabelSpace:
    """An index, under the settings that its recipe has for each side of a classification."""

    def __init__(self, esa: ESA, enrichment: str | None, context: str | None) -> None:
        self.esa, self._enrichment = esa, (enrichment, context)
        self._labels = _variant(esa, esa.scoring.for_labels)
        self._texts = _variant(esa, esa.scoring.for_texts_to_label)
        self._words = esa.for_classifying()

    def labels(self, descriptions: Iterable[str]) -> csr_matrix:
        """A unit row for each description."""
        return _unit_vectors(self._labels, descriptions, *self._enrichment)

    def texts(self, texts: Iterable[str]) -> csr_matrix:
        """A unit row for each text."""
        return _unit_vectors(self._texts, texts, *self._enrichment)

    def words(self, words: list[str]) -> csr_matrix:
        """A unit row for each word, which is what it adds to a longer text."""
        return _unchecked_vectors(self._words, words)

    def random_label(self) -> csr_matrix:
        """One row, whose product with a text is the mean score of random titles as labels."""
        return self._background(self._labels, self.esa.titles)

    def random_text(self) -> csr_matrix:
        """One row, whose product with a text is its mean cosine with random abstracts."""
        return self._background(self._texts, self.esa.abstracts)

    def _background(self, esa: ESA, read: Callable[[np.ndarray], list[str]]) -> csr_matrix:
        def mean() -> csr_matrix:
            columns = np.random.default_rng(0).permutation(esa.space.count("article"))
            vectors = _unchecked_vectors(esa, read(np.sort(columns[:_BACKGROUND_ARTICLES])))
            total = group_sums(vectors, np.zeros(vectors.shape[0], int), 1)
            # In a tiny index a text's own articles are much of the sample, so it counts for less.
            return scaled(total, np.array([1 / _BACKGROUND_ARTICLES]))

        return esa.files.shared(("background", read.__name__, esa.fingerprint), mean)


def _variant(esa: ESA, suited: dict[str, Any]) -> ESA:
    """Settings that the user chose stay."""
    return esa.variant(**suited | esa.chosen)


def _unit_vectors(esa: ESA, texts: Iterable[str], *enrichment: str | None) -> csr_matrix:
    return unit_rows(esa.vectors(texts, *enrichment).to_scipy(esa.space.width))


def _unchecked_vectors(esa: ESA, texts: list[str]) -> csr_matrix:
    """For what the user did not give as texts, whose language is therefore not worth a notice."""
    with esa.files.in_use():
        return unit_rows(esa.space.vectors(Queries(texts)).to_scipy(esa.space.width))
