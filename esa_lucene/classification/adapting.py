"""Labels fitted to the texts that they will sort, which need no labels of their own."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import softmax

from esa_lucene.sparse.matrices import nearest, unit_rows

SAMPLE_TEXTS = 8000
_ROUNDS, _NEIGHBOURS, _NEIGHBOUR_POWER = 3, 10, 3
# At full strength: the neighbours' part in a text's log-odds; and what those gain from its cosine
# with a label's centroid, and from the logarithm of the label's number of texts.
_NEIGHBOUR_SHARE, _CENTROID_WEIGHT, _SIZE_WEIGHT = 0.4, 25, 0.3
_HALF_STRENGTH_TEXTS_A_LABEL, _PRIOR_SQUARE, _NEAR = 15, 5, 0.4
# Adapting spreads the odds by more than it is right, so this much is taken back for a confidence.
_SHARPENING = 0.25


class Adapted:
    """Self-training on a sample: its unit rows, and their log-odds from descriptions and examples.
    The rows' first columns are so many `concepts`.

    No step assumes that the labels are equally common, and each fades out as the sample shrinks.
    """

    def __init__(self, sample: csr_matrix, plain: np.ndarray, concepts: int) -> None:
        count, labels = plain.shape
        self._strength = 1 / (1 + (_HALF_STRENGTH_TEXTS_A_LABEL * labels / count) ** 2)
        self.sharpening = 1 + self._strength * _SHARPENING
        usual = np.asarray(sample.mean(axis=0)).ravel()
        usual[concepts:] = 0
        self._rarities = (1 + usual * usual.sum() / (usual @ usual or 1)) ** -0.5
        self._sample = self._weighted(sample)
        neighbours, self._sample_odds = self._neighbours(self._sample), plain
        for _ in range(_ROUNDS):
            members = softmax(2 * self._smoothed(self._sample_odds, neighbours), axis=1).astype("f")
            sums = self._sample.T @ members
            factors = self._strength * _CENTROID_WEIGHT / np.sqrt((sums**2).sum(0) + _PRIOR_SQUARE)
            self._centroids = sums * factors
            self._sizes = self._strength * _SIZE_WEIGHT * np.log1p(members.sum(axis=0))
            # A text must not vote for itself.
            self._sample_odds = self._alone(self._sample, plain) - members * factors

    def log_odds(self, rows: csr_matrix, plain: np.ndarray, with_neighbours: bool) -> np.ndarray:
        """Texts by labels, from the texts' unit rows and their log-odds before adapting."""
        alone = self._alone(rows := self._weighted(rows), plain)
        return self._smoothed(alone, self._neighbours(rows)) if with_neighbours else alone

    def reaches(self, rows: csr_matrix) -> np.ndarray:
        """Whether each text is so like one of the sample that a label fits it too."""
        closest = nearest(self._weighted(rows), self._sample, 1).max(axis=1).toarray().ravel()
        return self._strength * closest > _NEAR

    def _weighted(self, rows: csr_matrix) -> csr_matrix:
        """As with idf, a concept that most of the file's texts have counts for less."""
        weighted = rows.copy()
        weighted.data *= self._rarities[weighted.indices]
        return unit_rows(weighted)

    def _alone(self, rows: csr_matrix, plain: np.ndarray) -> np.ndarray:
        return plain + self._sizes + rows @ self._centroids

    def _neighbours(self, rows: csr_matrix) -> csr_matrix:
        return unit_rows(
            nearest(rows, self._sample, _NEIGHBOURS).maximum(0).power(_NEIGHBOUR_POWER), 1
        )

    def _smoothed(self, alone: np.ndarray, neighbours: csr_matrix) -> np.ndarray:
        share = self._strength * _NEIGHBOUR_SHARE * (neighbours.getnnz(axis=1) > 0)[:, None]
        return alone + share * (neighbours @ self._sample_odds - alone)
