"""Pearson cross-correlation of sparse series, best over shifts, with the weights w(t) by which
recent bins count more, and the trends that are left out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.kernels import (
    Float64Matrix,
    Float64s,
    Int32s,
    Int64s,
    kernel,
)

_CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "constant": np.ones_like,
    "linear": lambda elapsed: elapsed,
    "quadratic": np.square,
    "exponential": lambda elapsed: np.exp(5 * elapsed),
}
WEIGHTINGS = tuple(_CURVES)
_MOST_KNOTS, _BINS_A_KNOT, _FEWEST_FOR_A_SLOPE = 16, 12, 5


class Shift(NamedTuple):
    lag: int
    partners: np.ndarray
    """For each bin, the one that lies so much later."""
    weights: np.ndarray
    """0 where that bin has no documents."""
    left: np.ndarray
    right: np.ndarray
    """For each side's bins, the weighted curves at the other side's."""
    crossed: np.ndarray
    """The products of the curves with `left`."""


class _Compressed(NamedTuple):
    """The arrays of a SciPy matrix, by rows or by columns."""

    starts: Int64s
    places: Int32s
    values: Float64s


class CrossCorrelation:
    """A shift pairs bins that are that far apart in the calendar and both have documents.

    Such a pair weighs the geometric mean of its bins' weights, which keeps Q symmetric. Means and
    deviations are those of the whole series, so a peak that has no partner lowers Q.
    """

    def __init__(
        self, bins: np.ndarray, weights: np.ndarray, largest_shift: int, trends: bool = False
    ) -> None:
        self._weights, self._curves = weights, trend_basis(bins, weights, trends)
        self.shifts = []
        # Smaller shifts come first, and so win ties.
        for lag in sorted(range(-largest_shift, largest_shift + 1), key=abs):
            partners = np.minimum(np.searchsorted(bins, bins + lag), len(bins) - 1)
            if (paired := bins[partners] == bins + lag).any():
                both = np.sqrt(weights * weights[partners]) * paired
                right = np.zeros_like(self._curves)
                right[partners[paired]] = (both[:, None] * self._curves)[paired]
                left = both[:, None] * self._curves[partners]
                self.shifts.append(Shift(lag, partners, both, left, right, self._curves.T @ left))

    def compare(self, a: csr_matrix, b: csr_matrix) -> np.ndarray:
        """Q for each series of `a` with each of `b`. A series that never varies gives 0."""
        return self.best(a, b)[0]

    def lag(self, a: csr_matrix, b: csr_matrix) -> float:
        """By how many bins the one series of `b` follows that of `a`."""
        return int(self.best(a, b)[1][0, 0])

    def residuals(self, series: csr_matrix) -> np.ndarray:
        return series.toarray() - self._fits(series)[0] @ self._curves.T

    def best(self, a: csr_matrix, b: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """Q and its lag. The series stay sparse: their trends are taken from the sums."""
        best = np.full((a.shape[0], b.shape[0]), -np.inf)
        lags = np.zeros(best.shape, int)
        (fit_a, scale_a), (fit_b, scale_b), by_time = self._fits(a), self._fits(b), b.tocsc()
        for lag, partners, weights, left, right, crossed in self.shifts:
            q = _products(
                _Compressed(a.indptr, a.indices, a.data),
                _Compressed(by_time.indptr, by_time.indices, by_time.data),
                partners,
                weights,
                b.shape[0],
            )
            if lag:
                q -= (a @ left - fit_a @ crossed) @ fit_b.T + fit_a @ (b @ right).T
            else:
                q -= fit_a @ fit_b.T
            q *= np.outer(scale_a, scale_b)
            better = q > best + 1e-12
            best[better], lags[better] = q[better], lag
        return np.clip(best, -1, 1), lags

    def _fits(self, series: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """Each one's trend, and one over its deviation, or 0 where only rounding makes it vary."""
        fits, squares = _sums(
            series.indptr, series.indices, series.data, self._weights, self._curves
        )
        rest = squares - (fits**2).sum(axis=1)
        varies = rest > 1e-9 * squares
        return fits, varies / np.sqrt(np.where(varies, rest, 1))


@kernel
def _products(
    by_series: _Compressed, by_time: _Compressed, partners: Int64s, weights: Float64s, others: int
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


@kernel
def _sums(
    starts: Int64s,
    times: Int32s,
    values: Float64s,
    weights: Float64s,
    curves: Float64Matrix,
) -> tuple[np.ndarray, np.ndarray]:
    """Each series' weighted product with each curve, and with itself."""
    fits, squares = np.zeros((len(starts) - 1, curves.shape[1])), np.zeros(len(starts) - 1)
    for series in range(len(squares)):
        for at in range(starts[series], starts[series + 1]):
            weighted = weights[times[at]] * values[at]
            squares[series] += weighted * values[at]
            for curve in range(curves.shape[1]):
                fits[series, curve] += weighted * curves[times[at], curve]
    return fits, squares


def time_weights(bins: np.ndarray, weighting: str) -> np.ndarray:
    """Positive weights that add up to 1, by the share of the whole span that has elapsed."""
    weights = _CURVES[weighting]((bins - bins[0] + 1) / (bins[-1] - bins[0] + 1))
    return weights / weights.sum()


def trend_basis(bins: np.ndarray, weights: np.ndarray, trends: bool) -> np.ndarray:
    """Bins by curves that are orthonormal under the weights: a constant or, with `trends`, all
    lines that bend only at a few evenly spaced places."""
    knots = min(_MOST_KNOTS, len(bins) // _BINS_A_KNOT + 1) if trends else 1
    knots = max(knots, 2) if trends and len(bins) >= _FEWEST_FOR_A_SLOPE else knots
    elapsed = (bins - bins[0]) / max(bins[-1] - bins[0], 1)
    tents = np.maximum(1 - abs(elapsed[:, None] * (knots - 1) - np.arange(knots)), 0)
    values, vectors = np.linalg.eigh(tents.T @ (tents * weights[:, None]))
    kept = values > 1e-10 * values.max()
    return tents @ (vectors[:, kept] / np.sqrt(values[kept]))
