"""Time series of names: sparse counts, over the bins that have any documents."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError
from esa_lucene.base import loaded
from tsa.series.span import Period, bins_of_days, can_merge, first_days, last_days

_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True, eq=False)
class Series:
    unit: str
    bins: np.ndarray
    """The bin of each column, rising. A bin without documents has no column."""
    totals: np.ndarray
    counts: csr_matrix

    @cached_property
    def appearances(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1)).ravel()

    def shares(self, rows: np.ndarray) -> csr_matrix:
        chosen = self.counts[rows].astype(float)
        chosen.data /= self.totals[chosen.indices]
        return chosen

    def only(self, rows: list[int]) -> Self:
        return replace(self, counts=self.counts[rows])

    def viewed(self, unit: str, period: Period) -> Self:
        """The bins that touch a period, merged into larger ones."""
        places = self.places_in(unit, period)
        if unit == self.unit and places.min() >= 0:
            return self
        kept = np.flatnonzero(places >= 0)
        bins = np.unique(bins_of_days(first_days(self.bins[kept], self.unit), unit))
        entries = np.ones(len(kept), self.counts.dtype), (kept, places[kept])
        merger = csr_matrix(entries, (len(places), len(bins)))
        return type(self)(unit, bins, self.totals @ merger, (self.counts @ merger).sorted_indices())

    def places_in(self, unit: str, period: Period) -> np.ndarray:
        """Each column's number in that view, or -1."""
        if not can_merge(self.unit, unit):
            raise InputError(
                f"This model's {self.unit}s do not add up to {unit}s. Build one with --bin {unit}."
            )
        days, kept = first_days(self.bins, self.unit), period.touches(self.bins, self.unit)
        if not kept.any():
            last = last_days(self.bins[-1:], self.unit)[0]
            raise InputError(
                f"The period has no documents. The model runs from {days[0]} to {last}."
            )
        places = np.full(len(days), -1)
        places[kept] = np.unique(bins_of_days(days[kept], unit), return_inverse=True)[1]
        return places

    def day(self, column: int, last: bool = False) -> str:
        return str((last_days if last else first_days)(self.bins[[column]], self.unit)[0])

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        arrays = {part: getattr(self.counts, part) for part in _PARTS}
        for name, values in (arrays | {"bins": self.bins, "totals": self.totals}).items():
            np.save(folder / f"{name}.npy", values)

    @classmethod
    def load(cls, folder: Path, unit: str) -> Self:
        data, indices, starts, bins, totals = (
            loaded(folder / f"{name}.npy") for name in (*_PARTS, "bins", "totals")
        )
        counts = csr_matrix((data, indices, starts), shape=(len(starts) - 1, len(bins)))
        counts.check_format()
        return cls(unit, bins, totals, counts)
