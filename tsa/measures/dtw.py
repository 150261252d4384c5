"""Time-weighted dynamic time warping within a band, over the bins that have documents."""

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.kernels import (
    Float64Matrix,
    Float64s,
    fastmath_kernel,
    kernel,
)
from tsa.measures.correlation import trend_basis

# This many series are aligned at once, in the processor's vector lanes.
_LANES = 64


class Warping:
    """Q = 1 - cost / 2 between standardised series, so a band of 0 gives their correlation."""

    def __init__(
        self, bins: np.ndarray, weights: np.ndarray, band: int, trends: bool = False
    ) -> None:
        self._bins, self._weights, self._band = bins, weights, min(band, len(bins) - 1)
        self._curves = trend_basis(bins, weights, trends)

    def compare(self, a: csr_matrix, b: csr_matrix) -> np.ndarray:
        """Q for each series of `a` with each of `b`. A series that never varies gives 0."""
        x, y = self._standardised(a), self._standardised(b)
        q = 1 - warping_costs(x, y, self._weights, self._band) / 2
        return np.where(np.outer(x.any(axis=1), y.any(axis=1)), np.clip(q, -1, 1), 0)

    def lag(self, a: csr_matrix, b: csr_matrix) -> float:
        """By how many bins `b` follows `a` along the best path, most weight going to the peaks."""
        (x,), (y,) = self._standardised(a), self._standardised(b)
        i, j = _best_path(x, y, self._weights, self._band).T
        emphasis = np.maximum(x[i], 0) * np.maximum(y[j], 0) * (self._weights[i] + self._weights[j])
        offsets = self._bins[j] - self._bins[i]
        return round(float(np.average(offsets, weights=emphasis)), 1) if emphasis.any() else 0.0

    def _standardised(self, series: csr_matrix) -> np.ndarray:
        values = series.toarray()
        centred = values - series @ (self._curves * self._weights[:, None]) @ self._curves.T
        deviations = np.sqrt(np.einsum("ij,ij,j->i", centred, centred, self._weights))
        varies = deviations > 1e-7 * values.max(axis=1)
        return centred * np.divide(varies, deviations, np.zeros(len(values)), where=varies)[:, None]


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
def _best_path(x: Float64s, y: Float64s, weights: Float64s, band: int) -> np.ndarray:
    length = len(x)
    cells = np.full((length + 1, 2 * band + 3), np.inf)
    cells[0, band + 1] = 0
    for i in range(length):
        for j in range(max(0, i - band), min(length, i + band + 1)):
            d = j - i + band + 1
            cheapest = min(cells[i, d], cells[i, d + 1], cells[i + 1, d - 1])
            cells[i + 1, d] = cheapest + (weights[i] + weights[j]) / 2 * (x[i] - y[j]) ** 2
    path = np.empty((2 * length, 2), np.int64)
    i = j = length - 1
    steps = 0
    while i >= 0 and j >= 0:
        path[steps, 0], path[steps, 1] = i, j
        steps += 1
        d = j - i + band + 1
        diagonal, above, left = cells[i, d], cells[i, d + 1], cells[i + 1, d - 1]
        cheapest = min(diagonal, above, left)
        i, j = i - (cheapest in (diagonal, above)), j - (cheapest == diagonal or cheapest != above)
    return path[:steps]
