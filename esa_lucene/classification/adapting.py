"""Labels fitted to the texts that they will sort, which need no labels of their own."""

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.classification.confidence import probabilities
from esa_lucene.sparse.matrices import cut, group_sums, nearest, scaled, unit_rows

SAMPLE_TEXTS = 8000
_ROUNDS = 2
_NEIGHBOURS, _NEIGHBOUR_POWER = 10, 3
# Neighbours are found by so many of a text's heaviest concepts.
_CONCEPTS_COMPARED = 100
# At full strength: the neighbours' part in a text's scores, a centroid's weight beside the
# description's 1, and the power of a label's number of texts by which its scores grow.
_NEIGHBOUR_SHARE, _CENTROID_WEIGHT, _SIZE_POWER = 0.5, 0.35, 0.12
_HALF_STRENGTH_TEXTS_A_LABEL = 110
_PRIOR_TEXTS = 4
# The strength also grows with the share of neighbours that have the same label, between these.
_AGREEMENT = 0.48, 0.6
# About this share of the errors goes at full strength, and the confidence rises by as much.
_ERRORS_REMOVED = 0.2
_ODDS_POWERS = np.geomspace(1, 30, 100)


class Adapted:
    """Self-training on a sample: its unit rows, and their scores from descriptions and examples.

    No step assumes that the labels are equally common, and each fades out as the sample shrinks.
    """

    def __init__(self, sample: csr_matrix, plain: np.ndarray, odds_power: float) -> None:
        count, labels = plain.shape
        usual = np.asarray(sample.mean(axis=0)).ravel()
        self._rarities = (1 + usual * usual.sum() / (usual @ usual)) ** -0.5
        sample_rows = self._weighted(sample)
        self._sample = _pruned(sample_rows)
        neighbours, winners = self._neighbours(self._sample), plain.argmax(axis=1)
        agreement = (neighbours @ np.eye(labels)[winners])[np.arange(count), winners].mean()
        by_size = 1 / (1 + (_HALF_STRENGTH_TEXTS_A_LABEL * labels / count) ** 2)
        self.strength = by_size * float(np.interp(agreement, _AGREEMENT, (0, 1)))
        """From 0 to 1. It is low for few texts, and where like texts have unlike labels."""
        scores = self._smoothed(plain, neighbours, plain)
        scores *= self._size_factors(scores.argmax(axis=1), labels) ** 0.5
        for _ in range(_ROUNDS):
            # Some descriptions score higher than others on their own texts, so each is scaled.
            winners = (scores / _winning_scores(scores) ** self.strength).argmax(axis=1)
            sizes = np.maximum(np.bincount(winners, minlength=labels), 1)
            self.means = scaled(group_sums(sample, winners, labels), 1 / sizes)
            self._centroids = unit_rows(group_sums(sample_rows, winners, labels))
            self._factors = self._size_factors(winners, labels)
            self._sample_scores = self._own_scores(sample_rows, plain)
            scores = self._smoothed(self._sample_scores, neighbours, self._sample_scores)
            scores *= self._factors
        self.odds_power = self._calibrated(scores, probabilities(plain, odds_power))
        """What `probabilities` takes for the adapted scores."""

    def scores(self, vectors: csr_matrix, plain: np.ndarray) -> np.ndarray:
        """Texts by labels, from the texts' unit rows and their scores before adapting."""
        alone = self._own_scores(vectors := self._weighted(vectors), plain)
        return (
            self._smoothed(alone, self._neighbours(_pruned(vectors)), self._sample_scores)
            * self._factors
        )

    def directions(self) -> csr_matrix:
        """Labels by concepts: what adapting adds to each description's unit row."""
        return self.strength * _CENTROID_WEIGHT * self._centroids

    def _weighted(self, vectors: csr_matrix) -> csr_matrix:
        """As with idf, what most of the file's texts have counts for less."""
        weighted = vectors.copy()
        weighted.data *= self._rarities[weighted.indices]
        return unit_rows(weighted)

    def _own_scores(self, vectors: csr_matrix, plain: np.ndarray) -> np.ndarray:
        return plain + (vectors @ self.directions().T).toarray()

    def _neighbours(self, pruned: csr_matrix) -> csr_matrix:
        cosines = nearest(pruned, self._sample, _NEIGHBOURS)
        return unit_rows(cosines.power(_NEIGHBOUR_POWER), 1)

    def _smoothed(
        self, alone: np.ndarray, neighbours: csr_matrix, theirs: np.ndarray
    ) -> np.ndarray:
        share = self.strength * _NEIGHBOUR_SHARE * (neighbours.getnnz(axis=1) > 0)[:, None]
        return alone + share * (neighbours @ theirs - alone)

    def _size_factors(self, winners: np.ndarray, labels: int) -> np.ndarray:
        sizes = np.bincount(winners, minlength=labels) + 1
        return (sizes / sizes.max()) ** (self.strength * _SIZE_POWER)

    def _calibrated(self, scores: np.ndarray, before: np.ndarray) -> float:
        errors = (1 - before.max(axis=1).mean()) * (1 - self.strength * _ERRORS_REMOVED)
        left = [1 - probabilities(scores, power).max(axis=1).mean() for power in _ODDS_POWERS]
        return float(_ODDS_POWERS[np.abs(np.array(left) - errors).argmin()])


def _pruned(vectors: csr_matrix) -> csr_matrix:
    return unit_rows(cut(vectors.copy(), _CONCEPTS_COMPARED))


def _winning_scores(scores: np.ndarray) -> np.ndarray:
    """Each label's mean score on the texts that it wins, shrunk towards the mean of all."""
    winners, best, labels = scores.argmax(axis=1), scores.max(axis=1), scores.shape[1]
    totals = np.bincount(winners, best, labels) + _PRIOR_TEXTS * best.mean()
    return totals / (np.bincount(winners, minlength=labels) + _PRIOR_TEXTS)
