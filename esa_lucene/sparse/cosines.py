"""Cosines of sparse rows: of numbered pairs, and of all pairs."""

import numpy as np

from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.kernels import Int64s, OutFloat32s, inner, kernel
from esa_lucene.sparse.rows import Rows

_PAIRS_A_JOB, _FEWEST_PAIRS_A_JOB = 50_000, 500
_ROWS_A_JOB = 250


def pair_cosines(rows: Rows, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For rows whose columns rise. Exactly symmetric, exactly 1 for equal rows, and 0 where a row
    is empty."""
    width = rows.columns[rows.starts[1:][rows.sizes > 0] - 1].max(initial=0) + 1

    def score(span: tuple[int, int]) -> np.ndarray:
        some = slice(*span)
        return _pair_cosines(rows, left[some], right[some], np.zeros(width, np.float32))

    if len(left) < 2 * _FEWEST_PAIRS_A_JOB:
        return score((0, len(left)))
    return np.concatenate(in_parallel(score, spans(len(left), _PAIRS_A_JOB, _FEWEST_PAIRS_A_JOB)))


def all_cosines(rows: Rows, width: int) -> np.ndarray:
    """A symmetric float32 matrix, found through the list of rows that each column has."""
    rows, matrix = rows.unit(), np.zeros((rows.height, rows.height), np.float32)
    by_column = Rows.from_scipy(rows.to_scipy(width).T.tocsr())
    jobs = spans(rows.height, _ROWS_A_JOB, _ROWS_A_JOB // 2)[::-1]
    in_parallel(lambda span: _fill(rows, by_column, *span, matrix.ravel()), jobs)
    return matrix


@inner
def _square(rows: Rows, row: int, known: np.ndarray) -> float:
    if known[row] == 0:
        total = 0.0
        for weight in rows.weights[rows.starts[row] : rows.starts[row + 1]]:
            total += np.float64(weight) * weight
        known[row] = total
    return known[row]


@kernel
def _pair_cosines(rows: Rows, left: Int64s, right: Int64s, dense: OutFloat32s) -> np.ndarray:
    """Each left row is spread out in `dense`, once for all the pairs in a run that have it."""
    cosines, squares = np.zeros(len(left)), np.zeros(len(rows.starts) - 1)
    starts, columns, weights = rows
    for pair in range(len(left)):
        a, b, dot = left[pair], right[pair], 0.0
        ours = range(np.uint64(starts[a]), np.uint64(starts[a + 1]))
        if pair == 0 or left[pair - 1] != a:
            for at in ours:
                dense[np.uint32(columns[at])] = weights[at]
        for at in range(np.uint64(starts[b]), np.uint64(starts[b + 1])):
            weight = dense[np.uint32(columns[at])]
            if weight != 0:
                dot += np.float64(weight) * weights[at]
        if pair == len(left) - 1 or left[pair + 1] != a:
            for at in ours:
                dense[np.uint32(columns[at])] = 0
        if dot > 0:
            lengths = (_square(rows, a, squares) * _square(rows, b, squares)) ** 0.5
            cosines[pair] = min(1.0, dot / lengths)
    return cosines


@kernel
def _fill(rows: Rows, by_column: Rows, first: int, end: int, flat: OutFloat32s) -> None:
    """Some rows of the lower triangle, and their mirror images."""
    height = len(rows.starts) - 1
    for row in range(first, end):
        sums = flat[row * height :]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            weight, at = rows.weights[entry], np.uint64(by_column.starts[rows.columns[entry]])
            # The row itself is in the list of each of its columns, so it ends the walk.
            while by_column.columns[at] < row:
                sums[np.uint32(by_column.columns[at])] += weight * by_column.weights[at]
                at += np.uint64(1)
        sums[row] = rows.starts[row + 1] > rows.starts[row]
    for other in range(end):
        for row in range(max(first, other + 1), end):
            cosine = min(flat[row * height + other], np.float32(1))
            flat[row * height + other] = flat[other * height + row] = cosine
