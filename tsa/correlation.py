"""Time-weighted Pearson cross-correlation of sparse series, best over shifts."""

import numpy as np
from scipy.sparse import csr_matrix

from tsa.compiled import compiled

# Over two bins, any two series that vary correlate perfectly.
_FEWEST_SHIFTED_BINS = 3


class CrossCorrelation:
    """A shift pairs bins that are that far apart in the calendar and both have documents.

    Such a pair weighs the geometric mean of its bins' weights, which keeps Q symmetric.
    """

    def __init__(self, bins: np.ndarray, weights: np.ndarray, largest_shift: int) -> None:
        self._shifts = []
        # Smaller shifts come first, and so win ties.
        for shift in sorted(range(-largest_shift, largest_shift + 1), key=abs):
            partners = np.minimum(np.searchsorted(bins, bins + shift), len(bins) - 1)
            paired = bins[partners] == bins + shift
            if shift == 0 or paired.sum() >= max(_FEWEST_SHIFTED_BINS, len(bins) / 4):
                left = np.sqrt(weights * weights[partners]) * paired
                left /= left.sum()
                right = np.bincount(partners, left, len(bins))
                self._shifts.append((shift, partners, left, right))

    def compare(self, a: csr_matrix, b: csr_matrix) -> np.ndarray:
        """Q for each series of `a` with each of `b`. A series that never varies gives 0."""
        return self._best(a, b)[0]

    def lag(self, a: csr_matrix, b: csr_matrix) -> float:
        """By how many bins the one series of `b` follows that of `a`."""
        return int(self._best(a, b)[1][0, 0])

    def _best(self, a: csr_matrix, b: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        best = np.full((a.shape[0], b.shape[0]), -np.inf)
        lags = np.zeros(best.shape, int)
        by_time = b.tocsc()
        for shift, partners, left, right in self._shifts:
            products = _products(
                (a.indptr, a.indices, a.data),
                (by_time.indptr, by_time.indices, by_time.data),
                partners,
                left,
                b.shape[0],
            )
            mean_a, scale_a = _moments(a.indptr, a.indices, a.data, left)
            mean_b, scale_b = _moments(b.indptr, b.indices, b.data, right)
            q = (products - np.outer(mean_a, mean_b)) * np.outer(scale_a, scale_b)
            better = q > best + 1e-12
            best[better], lags[better] = q[better], shift
        return np.clip(best, -1, 1), lags


@compiled()
def _products(
    by_series: tuple, by_time: tuple, partners: np.ndarray, weights: np.ndarray, others: int
) -> np.ndarray:
    starts, times, values = by_series
    other_starts, other_series, other_values = by_time
    sums = np.zeros((len(starts) - 1, others))
    for series in range(len(starts) - 1):
        row = sums[series]
        for at in range(starts[series], starts[series + 1]):
            value, partner = values[at] * weights[times[at]], partners[times[at]]
            for other in range(other_starts[partner], other_starts[partner + 1]):
                row[other_series[other]] += value * other_values[other]
    return sums


@compiled()
def _moments(
    starts: np.ndarray, times: np.ndarray, values: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each series' mean, and one over its deviation, or 0 where only rounding makes it vary."""
    means, scales = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    for series in range(len(means)):
        mean = square = 0.0
        for at in range(starts[series], starts[series + 1]):
            mean += weights[times[at]] * values[at]
            square += weights[times[at]] * values[at] ** 2
        means[series] = mean
        if square - mean**2 > 1e-11 * square:
            scales[series] = 1 / np.sqrt(square - mean**2)
    return means, scales
