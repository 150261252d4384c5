"""Operations on the rows of sparse matrices of positive weights."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix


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
    matrix.data *= np.repeat((sums ** (-1 / norm)).astype(matrix.dtype), np.diff(matrix.indptr))
    return matrix


def cut(matrix: csr_matrix, most: int) -> csr_matrix:
    """Keep each row's `most` largest weights and their equals, in place; 0 keeps all."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > most) if most else ():
        weights = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        weights *= weights >= np.partition(weights, -most)[-most]
    matrix.eliminate_zeros()
    return matrix


def widened(matrix: csr_matrix, width: int) -> csr_matrix:
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
