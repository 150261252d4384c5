"""How high a name's Q comes out by chance: its best with names drawn at random."""

import numpy as np

from tsa.measures.correlation import CrossCorrelation
from tsa.measures.dtw import Warping
from tsa.series.counts import Series

_DRAWN, _AT_ONCE = 500, 500


class ChanceLevels:
    """Rare names, and those that share a quirk of the corpus, meet the highest bars."""

    def __init__(
        self,
        series: Series,
        shuffled: Series | None,
        names: np.ndarray,
        measure: CrossCorrelation | Warping,
    ) -> None:
        """Where there are few `names`, any of them may be related: `shuffled` stands in."""
        self._series, self._measure = series, measure
        self._drawn = np.random.default_rng(0).permutation(names)[:_DRAWN]
        self._others = (shuffled or series).shares(self._drawn)
        # For each name: the best Q, whom it is with, and the next best.
        self._known = np.full((series.counts.shape[0], 3), np.nan)

    @staticmethod
    def are_few(names: np.ndarray) -> bool:
        return len(names) < 2 * _DRAWN

    def of_matches(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The higher of each match's two bars. Neither name sets the other's."""
        self._learn(np.union1d(a, b))
        bars = (
            np.where(self._known[one, 1] == other, self._known[one, 2], self._known[one, 0])
            for one, other in ((a, b), (b, a))
        )
        return np.maximum(*bars)

    def _learn(self, rows: np.ndarray) -> None:
        """Threads may race to store the same values."""
        new = rows[np.isnan(self._known[rows]).any(axis=1)]
        for some in (new[at : at + _AT_ONCE] for at in range(0, len(new), _AT_ONCE)):
            q = self._measure.compare(self._series.shares(some), self._others)
            q = np.maximum(q, 0) * (some[:, None] != self._drawn)
            # Rounded, so that no score depends on which names were learnt together.
            second, best = np.partition(np.pad(q, ((0, 0), (1, 0))), -2)[:, -2:].round(9).T
            self._known[some] = np.transpose([best, self._drawn[q.argmax(axis=1)], second])


def like_names(sizes: np.ndarray, names: np.ndarray, counts: np.ndarray, seed: int) -> np.ndarray:
    """For each size one of `names`, drawn from those that appear about so often."""
    ranked = names[np.argsort(counts[names], kind="stable")]
    reach = min(max(len(names) // 50, 25), len(names))
    lowest = np.clip(np.searchsorted(counts[ranked], sizes) - reach // 2, 0, len(names) - reach)
    return ranked[lowest + np.random.default_rng(seed).integers(reach, size=len(sizes))]
