"""Time series of names: sparse counts, over the bins that have any documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError
from tsa.bins import bins_of_days, can_merge, first_days

_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True, eq=False)
class Series:
    unit: str
    bins: np.ndarray
    """The bin of each column, rising. A bin without documents has no column."""
    totals: np.ndarray
    counts: csr_matrix

    def shares(self, rows: np.ndarray) -> csr_matrix:
        chosen = self.counts[rows].astype(float)
        chosen.data /= self.totals[chosen.indices]
        return chosen

    def merged(self, unit: str) -> Self:
        if unit == self.unit:
            return self
        if not can_merge(self.unit, unit):
            raise InputError(
                f"This model's {self.unit}s do not add up to {unit}s. Build one with --bin {unit}."
            )
        days = first_days(self.bins, self.unit)
        bins, columns = np.unique(bins_of_days(days, unit), return_inverse=True)
        merger = csr_matrix((np.ones(len(days), np.int64), (np.arange(len(days)), columns)))
        return type(self)(unit, bins, self.totals @ merger, (self.counts @ merger).sorted_indices())

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        arrays = {part: getattr(self.counts, part) for part in _PARTS}
        for name, values in (arrays | {"bins": self.bins, "totals": self.totals}).items():
            np.save(folder / f"{name}.npy", values)

    @classmethod
    def load(cls, folder: Path, unit: str) -> Self:
        data, indices, starts, bins, totals = (
            np.load(folder / f"{name}.npy") for name in (*_PARTS, "bins", "totals")
        )
        counts = csr_matrix((data, indices, starts), shape=(len(starts) - 1, len(bins)))
        counts.check_format()
        return cls(unit, bins, totals, counts)
