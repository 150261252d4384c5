"""Operations on the rows of sparse matrices of positive weights."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse, vstack

from esa_lucene.base.machine import row_blocks
from esa_lucene.sparse.products import Matrix, dense_product
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import least_of_largest

_MOST_DENSE_CELLS = 100_000_000
_SAME = 0.9999


def count_matrix(rows: Sequence[Sequence[int]], width: int) -> csr_matrix:
    """How often each row lists each column."""
    columns = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))
    matrix.sum_duplicates()
    return matrix


def unit_rows(matrix: csr_matrix, norm: int = 2) -> csr_matrix:
    """Give each row length 1, in place."""
    matrix.eliminate_zeros()
    filled = np.diff(matrix.indptr) > 0
    sums = np.ones(len(filled))
    sums[filled] = np.add.reduceat(matrix.data**norm, matrix.indptr[:-1][filled], dtype=float)
    return scaled(matrix, sums ** (-1 / norm))


def scaled(matrix: csr_matrix, factors: np.ndarray) -> csr_matrix:
    """Multiply each row by its factor, in place."""
    matrix.data *= np.repeat(factors.astype(matrix.dtype), np.diff(matrix.indptr))
    return matrix


def cut(matrix: csr_matrix, most: int) -> csr_matrix:
    """Keep each row's `most` largest weights and their equals, in place; 0 keeps all."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > most) if most else ():
        weights = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        weights *= weights >= least_of_largest(weights, most)
    matrix.eliminate_zeros()
    return matrix


def widened(matrix: csr_matrix, width: int) -> csr_matrix:
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))


def products(left: Any, right: Any) -> Iterator[np.ndarray]:
    """Blocks of rows of `left @ right.T`, for dense or sparse matrices."""
    if not issparse(right):
        yield from (left[a:b] @ right.T for a, b in row_blocks(left.shape[0], right.shape[0]))
        return
    # Columns that many rows fill, as topics are, multiply far sooner as a dense matrix.
    columns = right.T.tocsr()
    crowded = np.flatnonzero(np.diff(columns.indptr) > right.shape[0] / 10)
    crowded = crowded[: _MOST_DENSE_CELLS // right.shape[0]]
    dense = columns[crowded].toarray()
    scaled(columns, ~np.isin(np.arange(columns.shape[0]), crowded)).eliminate_zeros()
    others = Matrix(Rows.from_scipy(columns), right.shape[0])
    for first, end in row_blocks(left.shape[0], max(dense.shape)):
        block = left[first:end]
        yield block[:, crowded].toarray() @ dense + dense_product(Rows.from_scipy(block), others)


def nearest(left: csr_matrix, right: csr_matrix, most: int) -> csr_matrix:
    """Left by right: each unit row's largest cosines, but not with itself or a copy of it."""
    blocks, most = [], min(most, right.shape[0])
    for cosines in products(left, right):
        cosines[cosines > _SAME] = 0
        columns = np.argpartition(-cosines, most - 1, axis=1)[:, :most]
        kept = np.take_along_axis(cosines, columns, 1).ravel(), columns.ravel()
        blocks.append(csr_matrix((*kept, np.arange(len(columns) + 1) * most), cosines.shape))
    return vstack(blocks, "csr")


def spherical_k_means(
    points: np.ndarray, count: int, rounds: int, seed: int
) -> tuple[csr_matrix, np.ndarray]:
    """At most `count` clusters of dense unit rows: clusters by points, and the unit centres."""
    from sklearn.preprocessing import normalize

    centres = points[np.random.default_rng(seed).choice(len(points), count, replace=False)]
    for _ in range(rounds):
        blocks = row_blocks(len(points), len(centres))
        closest = np.concatenate([(points[a:b] @ centres.T).argmax(axis=1) for a, b in blocks])
        _, closest = np.unique(closest, return_inverse=True)
        members = csr_matrix((np.ones(len(points), np.float32), (closest, np.arange(len(points)))))
        centres = normalize(members @ points)
    return members, centres


def group_sums(rows: csr_matrix, groups: np.ndarray, count: int) -> csr_matrix:
    """The sum of each numbered group's rows. Those of group -1 are in none."""
    members = np.flatnonzero(groups >= 0)
    entries = np.ones(len(members), rows.dtype), (groups[members], members)
    return csr_matrix(entries, (count, rows.shape[0])) @ rows
