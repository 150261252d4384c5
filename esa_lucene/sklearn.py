"""ESA as a scikit-learn transformer. It needs the `sklearn` extra."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from esa_lucene.errors import InputError
from esa_lucene.model import ESA


class ESAVectorizer(TransformerMixin, BaseEstimator):
    """Turns texts into concept vectors. `fit` learns nothing: it opens the index.

    With `unit_length`, the dot product of two rows is the relatedness of their texts.
    """

    def __init__(
        self,
        index: str | os.PathLike[str],
        k: int | None = None,
        enrichment: str | None = None,
        context: str | None = None,
        unit_length: bool = True,
    ) -> None:
        self.index = index
        self.k = k
        self.enrichment = enrichment
        self.context = context
        self.unit_length = unit_length

    def fit(self, X: Any = None, y: Any = None) -> Self:
        self.esa_ = ESA.open(self.index, self.k)
        return self

    def transform(self, X: Iterable[str]) -> csr_matrix:
        check_is_fitted(self)
        # Iterating over a data frame would give its column names.
        if getattr(X, "ndim", 1) != 1:
            raise InputError("Pass one column of texts, such as frame['text'], not a table.")
        vectors = self.esa_.transform(X, self.enrichment, self.context)
        return normalize(vectors, copy=False) if self.unit_length and vectors.nnz else vectors

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The concepts' titles."""
        check_is_fitted(self)
        return np.array(self.esa_.titles(), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
