"""A sparse matrix as three plain arrays, which kernels take and which needs no import of SciPy."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.base.threads import in_parallel
from esa_lucene.kernels import (
    Float32s,
    Int32s,
    Int64s,
    OutFloat32s,
    OutInt32s,
    OutInt64s,
    kernel,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Rows(NamedTuple):
    """Compressed sparse rows: row `i` has the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Int64s
    columns: Int32s
    weights: Float32s

    @classmethod
    def of(cls, starts: Any, columns: Any, weights: Any) -> "Rows":
        """From sequences of any number types."""
        return cls(
            np.asarray(starts, np.int64),
            np.asarray(columns, np.int32),
            np.asarray(weights, np.float32),
        )

    @classmethod
    def from_scipy(cls, matrix: "csr_matrix") -> "Rows":
        return cls.of(matrix.indptr, matrix.indices, matrix.data)

    @classmethod
    def from_dense(cls, matrix: np.ndarray) -> "Rows":
        """Without its zeros."""
        is_kept = matrix != 0
        return cls.of(offsets(is_kept.sum(axis=1)), is_kept.nonzero()[1], matrix[is_kept])

    @classmethod
    def empty(cls, height: int = 0) -> "Rows":
        return cls.of(np.zeros(height + 1), (), ())

    @classmethod
    def picking(cls, columns: np.ndarray) -> "Rows":
        """A row with a single 1 for each column, or an empty row for -1."""
        found = columns >= 0
        return cls.of(offsets(found), columns[found], np.ones(np.count_nonzero(found)))

    @classmethod
    def stacked(cls, parts: Iterable["Rows"], on_all_cores: bool = False) -> "Rows":
        """One below the other."""
        parts = list(parts) or [cls.empty()]
        if len(parts) == 1:
            return parts[0]
        starts = offsets(np.concatenate([part.sizes for part in parts]))
        whole = cls(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
        firsts = offsets(np.array([len(part.columns) for part in parts])).tolist()

        def copy(at: int) -> None:
            entries = slice(firsts[at], firsts[at + 1])
            whole.columns[entries], whole.weights[entries] = parts[at][1:]

        in_parallel(copy, range(len(parts))) if on_all_cores else list(map(copy, range(len(parts))))
        return whole

    @classmethod
    def side_by_side(cls, parts: Sequence["Rows"], first_columns: Sequence[int]) -> "Rows":
        """Parts of equal height, each moved to its first column."""
        starts = np.sum([part.starts for part in parts], axis=0)
        joined = cls(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
        places = starts[:-1].copy()
        for part, first in zip(parts, first_columns, strict=True):
            _copy_rows(part, part.starts[:-1], part.sizes, first, places, *joined[1:])
            places += part.sizes
        return joined

    @classmethod
    def load(cls, folder: Path, name: str) -> "Rows":
        """Mapped, so that opening costs nothing however large they are."""
        return cls(*(mapped(folder / f"{name}-{part}.npy") for part in cls._fields))

    def save(self, folder: Path, name: str) -> None:
        for part, values in zip(self._fields, self, strict=True):
            np.save(folder / f"{name}-{part}.npy", values)

    def to_scipy(self, width: int) -> "csr_matrix":
        from scipy.sparse import csr_matrix

        return csr_matrix((self.weights, self.columns, self.starts), (self.height, width))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> np.ndarray:
        """The number of entries in each row."""
        return self.starts[1:] - self.starts[:-1]

    def row(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """One row's columns and weights."""
        entries = slice(self.starts[number], self.starts[number + 1])
        return self.columns[entries], self.weights[entries]

    def between(self, first: int, end: int) -> "Rows":
        starts = self.starts[first : end + 1]
        entries = slice(starts[0], starts[-1])
        return Rows(starts - starts[0], self.columns[entries], self.weights[entries])

    def take(self, numbers: np.ndarray) -> "Rows":
        """Some rows, in the given order. The number -1 gives an empty row."""
        firsts = self.starts[numbers]
        sizes = np.where(numbers < 0, 0, self.starts[numbers + 1] - firsts)
        starts = offsets(sizes)
        taken = Rows(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32))
        _copy_rows(self, firsts, sizes, 0, starts, *taken[1:])
        return taken

    def where(self, kept: np.ndarray) -> "Rows":
        """Only the entries for which `kept` is true."""
        return Rows(offsets(kept)[self.starts], self.columns[kept], self.weights[kept])

    def with_columns(self, columns: np.ndarray) -> "Rows":
        return Rows.of(self.starts, columns, self.weights)

    def with_weights(self, weights: np.ndarray) -> "Rows":
        return Rows.of(self.starts, self.columns, weights)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A value for each entry, from a value for each row."""
        return np.repeat(values, self.sizes)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """A sum for each row, from a value for each entry."""
        return _sums(self.starts, values)

    def scaled(self, factors: np.ndarray) -> "Rows":
        """Each row times its factor. A factor of 0 empties the row."""
        if not factors.all():
            kept = self.take(np.where(factors == 0, -1, np.arange(self.height)))
            return kept.scaled(np.where(factors == 0, 1, factors))
        return self.with_weights(self.weights * self.spread(factors.astype(np.float32)))

    def unit(self, squares: np.ndarray | float = 1.0) -> "Rows":
        """Each row at length 1, or at the given squared length."""
        present = self.sums(np.square(self.weights))
        return self.scaled(np.sqrt(squares / np.where(present > 0, present, np.inf)))


class RowBuffer(NamedTuple):
    """Space for rows that a kernel writes. NumPy's arrays get huge pages; numba's do not."""

    starts: OutInt64s
    columns: OutInt32s
    weights: OutFloat32s

    @classmethod
    def of(cls, height: int, entries: int) -> "RowBuffer":
        starts = np.zeros(height + 1, np.int64)
        return cls(starts, np.empty(entries, np.int32), np.empty(entries, np.float32))

    def rows(self) -> Rows:
        return Rows(self.starts, self.columns[: self.starts[-1]], self.weights[: self.starts[-1]])


def offsets(sizes: np.ndarray) -> np.ndarray:
    """Where runs of these sizes start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ragged(
    starts: np.ndarray, rows: np.ndarray, most: int = 2**31 - 1
) -> tuple[np.ndarray, np.ndarray]:
    """Some rows of a ragged array, cut to `most` items: their starts, and the items' places."""
    sizes = np.minimum(starts[rows + 1] - starts[rows], most) * (rows >= 0)
    new = offsets(sizes)
    return new, np.repeat(starts[rows] - new[:-1], sizes) + np.arange(new[-1])


@kernel
def _sums(starts: Int64s, values: Float32s) -> np.ndarray:
    sums = np.zeros(len(starts) - 1)
    for row in range(len(sums)):
        # Four running sums keep the processor busy, and their order is the same in any batch.
        a = b = c = d = 0.0
        entries = values[starts[row] : starts[row + 1]]
        for at in range(len(entries) // 4):
            a = a + entries[4 * at]
            b = b + entries[4 * at + 1]
            c = c + entries[4 * at + 2]
            d = d + entries[4 * at + 3]
        for at in range(len(entries) // 4 * 4, len(entries)):
            a += entries[at]
        sums[row] = (a + b) + (c + d)
    return sums


@kernel
def _copy_rows(
    source: Rows,
    firsts: Int64s,
    sizes: Int64s,
    shift: int,
    places: Int64s,
    columns: OutInt32s,
    weights: OutFloat32s,
) -> None:
    for row in range(len(sizes)):
        first, place = np.uint64(firsts[row]), np.uint64(places[row])
        for at in range(np.uint64(sizes[row])):
            columns[place + at] = source.columns[first + at] + shift
        for at in range(np.uint64(sizes[row])):
            weights[place + at] = source.weights[first + at]
