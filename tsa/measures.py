"""Q, or how alike two sparse series are: by Pearson cross-correlation or by dynamic time warping,
with the weights w(t) by which recent bins count more, and without the series' trends."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.kernels import Float64Matrix, Float64s, Int32s, Int64s, fastmath_kernel, kernel

_CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "constant": np.ones_like,
    "linear": lambda elapsed: elapsed,
    "quadratic": np.square,
    "exponential": lambda elapsed: np.exp(5 * elapsed),
}
WEIGHTINGS = tuple(_CURVES)
_MOST_KNOTS, _BINS_A_KNOT, _FEWEST_FOR_A_SLOPE = 16, 12, 5
# This many series are aligned at once, in the processor's vector lanes.
_LANES = 64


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


class Measure:
    """What the measures share: series lose their means or, with `trends`, their trends. One may
    lead the other by `reach` bins."""

    def __init__(
        self, bins: np.ndarray, weights: np.ndarray, reach: int, trends: bool = False
    ) -> None:
        self._bins, self._weights, self._reach = bins, weights, reach
        self._curves = trend_basis(bins, weights, trends)
        self._weighted_curves = self._curves * weights[:, None]

    def residuals(self, series: csr_matrix) -> np.ndarray:
        return series.toarray() - series @ self._weighted_curves @ self._curves.T

    def _fits(self, series: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """Each one's trend, and one over its deviation, or 0 where only rounding makes it vary."""
        fits, squares = series @ self._weighted_curves, series.power(2) @ self._weights
        rest = squares - (fits**2).sum(axis=1)
        varies = rest > 1e-9 * squares
        return fits, varies / np.sqrt(np.where(varies, rest, 1))


class CrossCorrelation(Measure):
    """A shift pairs bins that are that far apart in the calendar and both have documents.

    Such a pair weighs the geometric mean of its bins' weights, which keeps Q symmetric. Means and
    deviations are those of the whole series, so a peak that has no partner lowers Q.
    """

    @cached_property
    def shifts(self) -> list[Shift]:
        """The smaller ones come first, and so win ties."""
        shifts, bins, curves = [], self._bins, self._curves
        for lag in sorted(range(-self._reach, self._reach + 1), key=abs):
            partners = np.minimum(np.searchsorted(bins, bins + lag), len(bins) - 1)
            if (paired := bins[partners] == bins + lag).any():
                both = np.sqrt(self._weights * self._weights[partners]) * paired
                left, right = both[:, None] * curves[partners], np.zeros_like(curves)
                right[partners[paired]] = (both[:, None] * curves)[paired]
                shifts.append(Shift(lag, partners, both, left, right, curves.T @ left))
        return shifts

    def compare(self, a: csr_matrix, b: csr_matrix) -> np.ndarray:
        """Q for each series of `a` with each of `b`. A series that never varies gives 0."""
        return self.best(a, b)[0]

    def lags(self, a: csr_matrix, b: csr_matrix) -> list[float]:
        """By how many bins each series of `b` follows that in the same row of `a`."""
        return self.best(a, b)[1].diagonal().tolist()

    def best(self, a: csr_matrix, b: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
        """Q and its lag. The series stay sparse: their trends are taken from the sums."""
        best = np.full((a.shape[0], b.shape[0]), -np.inf)
        lags = np.zeros(best.shape, int)
        (fit_a, scale_a), (fit_b, scale_b) = self._fits(a), self._fits(b)
        both = [_Compressed(side.indptr, side.indices, side.data) for side in (a, b.tocsc())]
        for lag, partners, weights, left, right, crossed in self.shifts:
            q = _products(both[0], both[1], partners, weights, b.shape[0])
            if lag:
                q -= (a @ left - fit_a @ crossed) @ fit_b.T + fit_a @ (b @ right).T
            else:
                q -= fit_a @ fit_b.T
            q *= np.outer(scale_a, scale_b)
            better = q > best + 1e-12
            best[better], lags[better] = q[better], lag
        return np.clip(best, -1, 1), lags


class Warping(Measure):
    """Within a band, over the bins that have documents. Q = 1 - cost / 2 between standardised
    series, so a band of 0 gives their correlation."""

    def compare(self, a: csr_matrix, b: csr_matrix) -> np.ndarray:
        """Q for each series of `a` with each of `b`. A series that never varies gives 0."""
        x, y = self._standardised(a), self._standardised(b)
        q = 1 - warping_costs(x, y, self._weights, self._reach) / 2
        return np.where(np.outer(x.any(axis=1), y.any(axis=1)), np.clip(q, -1, 1), 0)

    def lags(self, a: csr_matrix, b: csr_matrix) -> list[float]:
        """By how many bins each series of `b` follows that in the same row of `a`."""
        pairs = zip(self._standardised(a), self._standardised(b), strict=True)
        return [round(_lag(x, y, self._bins, self._weights, self._reach), 1) for x, y in pairs]

    def _standardised(self, series: csr_matrix) -> np.ndarray:
        return self.residuals(series) * self._fits(series)[1][:, None]


@kernel
def _products(
    by_series: _Compressed, by_time: _Compressed, partners: Int64s, weights: Float64s, others: int
) -> np.ndarray:
    """Each series' weighted product with each shifted other. SciPy takes twice as long."""
    starts, times, values = by_series
    other_starts, other_series, other_values = by_time
    sums = np.zeros((len(starts) - 1, others))
    for series, row in enumerate(sums):
        for at in range(starts[series], starts[series + 1]):
            value, partner = values[at] * weights[times[at]], partners[times[at]]
            for other in range(other_starts[partner], other_starts[partner + 1]):
                row[np.uint32(other_series[other])] += value * other_values[other]
    return sums


@fastmath_kernel
def warping_costs(x: Float64Matrix, y: Float64Matrix, weights: Float64s, band: int) -> np.ndarray:
    """For each row of `x` and of `y`, the least sum of (x_i - y_j)² (w_i + w_j) / 2 on a path."""
    length = x.shape[1]
    costs = np.empty((len(x), len(y)))
    # Finite, as fastmath assumes that there is no infinity.
    unreachable = 1e300
    # Row d holds the cell (i, i + d - band - 1). The first and the last lie outside the band.
    cells = np.empty((2 * band + 3, _LANES))
    block = np.zeros((length, _LANES))
    for first in range(0, len(y), _LANES):
        count = min(_LANES, len(y) - first)
        block[:, :count] = y[first : first + count].T
        for row in range(len(x)):
            cells[:] = unreachable
            cells[band + 1] = 0
            for i in range(length):
                value = x[row, i]
                for j in range(max(0, i - band), min(length, i + band + 1)):
                    d, weight = j - i + band + 1, (weights[i] + weights[j]) / 2
                    left, here, above, other = cells[d - 1], cells[d], cells[d + 1], block[j]
                    for lane in range(_LANES):
                        cheapest = min(here[lane], min(left[lane], above[lane]))
                        here[lane] = cheapest + weight * (value - other[lane]) ** 2
            costs[row, first : first + count] = cells[band + 1, :count]
    return costs


@kernel
def _lag(x: Float64s, y: Float64s, bins: Int64s, weights: Float64s, band: int) -> float:
    """The mean offset along the best path, most weight going to the peaks."""
    # For the best path to each cell: its cost, its sum of emphases, and of those times the offsets.
    cells = np.full((2 * band + 3, 3), np.inf)
    cells[band + 1] = 0
    for i in range(len(x)):
        for j in range(max(0, i - band), min(len(x), i + band + 1)):
            d, weight = j - i + band + 1, (weights[i] + weights[j]) / 2
            before = d
            for other in (d + 1, d - 1):
                if cells[other, 0] < cells[before, 0]:
                    before = other
            emphasis = weight * max(x[i], 0) * max(y[j], 0)
            step = weight * (x[i] - y[j]) ** 2, emphasis, emphasis * (bins[j] - bins[i])
            for part in range(3):
                cells[d, part] = cells[before, part] + step[part]
    _, emphases, offsets = cells[band + 1]
    return offsets / emphases if emphases else 0.0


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
