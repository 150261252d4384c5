"""ESA as a scikit-learn transformer."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from esa_lucene.model import ESA, reopen
from esa_lucene.sparse.matrices import unit_rows

_SETTINGS = ("concepts", "norm", "coord", "text_vector")


class ESAVectorizer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from texts to concept vectors. `fit` only opens the index.

    With `unit_length`, the dot product of two rows is their cosine. That is the texts' relatedness,
    except where `tuned` aligns the words of short texts. The other parameters are the commands'
    scoring options.
    """

    def __init__(
        self,
        index: str | os.PathLike[str] | None = None,
        k: int | None = None,
        enrichment: str | None = None,
        context: str | None = None,
        unit_length: bool = True,
        *,
        scoring: str | os.PathLike[str] | None = None,
        concepts: int | None = None,
        norm: str | None = None,
        coord: bool | None = None,
        text_vector: str | None = None,
    ) -> None:
        self.index = index
        self.k = k
        self.enrichment = enrichment
        self.context = context
        self.unit_length = unit_length
        self.scoring = scoring
        self.concepts = concepts
        self.norm = norm
        self.coord = coord
        self.text_vector = text_vector

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Open the index. Nothing is learned from `X` or `y`."""
        settings = {name: getattr(self, name) for name in _SETTINGS}
        chosen = {name: value for name, value in settings.items() if value is not None}
        esa = ESA.open(self.index, self.k, recipe=self.scoring, encoder="none", **chosen)
        self._esa: ESA | None = esa
        self.fitted_ = esa.index.folder, esa.fingerprint, esa.k, esa.chosen
        return self

    @property
    def esa_(self) -> ESA:
        """After unpickling: from `index`, else from where it lay, else from ESA_INDEX."""
        check_is_fitted(self)
        if self._esa is None:
            folder, fingerprint, k, chosen = self.fitted_
            named = [Path(self.index).expanduser().absolute()] if self.index else []
            self._esa = reopen([*named, folder], fingerprint, k, chosen)
        return self._esa

    def __getstate__(self) -> dict[str, Any]:
        """Unpickling opens nothing, so that `index` can still be set to a new place."""
        return super().__getstate__() | {"_esa": None}

    def transform(self, X: Iterable[str]) -> csr_matrix:
        """A sparse row of concepts for each text."""
        vectors = self.esa_.transform(X, self.enrichment, self.context)
        return unit_rows(vectors) if self.unit_length else vectors

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The concepts' titles. One that repeats gets a number, as in "Bank #2"."""
        return np.array(distinct_names(self.esa_.titles()), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def distinct_names(titles: Sequence[str]) -> list[str]:
    """The titles, with each repeat numbered so that it differs from all the others."""
    taken, uses, names = set(titles), Counter[str](), []
    for title in titles:
        uses[title] += 1
        name = title
        if uses[title] > 1:
            while (name := f"{title} #{uses[title]}") in taken:
                uses[title] += 1
            taken.add(name)
        names.append(name)
    return names
