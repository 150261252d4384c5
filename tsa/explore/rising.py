"""Whether series rise with a word's, beyond chance and in more than one bin, and at what lag."""

import math

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import logsumexp

from tsa.explore.scanning import FALSE_ALARMS, Scan
from tsa.measures import CrossCorrelation
from tsa.series.timeline import Timeline

_TILTS = np.geomspace(0.01, 300, 30)
_BINS_A_STRETCH, _MOST_STRETCHES = 20, 24
_DRAWS, _CLEAR_DEVIATIONS, _CLEAR_LAG = 100, 5, 3


class Rising:
    """`own` has the word's count in each bin. `names` is how many series may be tested."""

    def __init__(self, timeline: Timeline, own: np.ndarray, shift: int, names: int) -> None:
        self._totals = totals = timeline.totals
        # A share of few documents says little.
        weights = totals / totals.sum()
        self._shifted = CrossCorrelation(timeline.bins, weights, shift, trends=True)
        self._unshifted = CrossCorrelation(timeline.bins, weights, 0, trends=True)
        # Roots, so that what merely happened beside its one greatest peak does not come first.
        self._word = csr_matrix(np.sqrt(own / totals))
        (residual,) = self._shifted.residuals(self._word)
        self.signals = {
            each.lag: np.bincount(each.partners, residual * (each.weights > 0), len(residual))
            for each in self._shifted.shifts
        }
        """For each lag: how far above its trend the word stood that long before each bin."""
        self._bar = math.log(max(names, 1) * len(self.signals) / FALSE_ALARMS)
        self._has_peaks = _is_uneven(own, weights) or bool(Scan(timeline, alone=True).runs(own, 1))
        self._tests = {lag: _Test(signal, totals - own) for lag, signal in self.signals.items()}

    def measure(
        self, counts: csr_matrix, together: csr_matrix, is_shared: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each series' correlation with the word's, or 0 if chance explains it, and its lag.

        `together` counts its documents that have the word. Those agree whatever their dates, so
        they are no evidence of a lag, and of rising only if the word has real peaks and the name
        `is_shared`: is in its documents beyond chance.
        """
        apart = counts - together
        rises = {lag: test.is_passed(apart, self._bar) for lag, test in self._tests.items()}
        rises[0] |= is_shared & self._has_peaks
        rows = np.flatnonzero(np.any(list(rises.values()), axis=0))
        roots = counts[rows].astype(float).sqrt()
        shares = roots.multiply(self._totals**-0.5).tocsr()
        (at_once,) = self._unshifted.compare(self._word, shares)
        (best,), (best_lags,) = self._shifted.best(self._word, shares)
        scores, lags = np.zeros(counts.shape[0]), np.zeros(counts.shape[0], int)
        scores[rows] = at_once * rises[0][rows]
        for lag in set(best_lags.tolist()) - {0}:
            # In a broad peak any lag fits, so it must gain much, or in bin after bin.
            gains = roots.multiply(self.signals[lag] - self.signals[0]).tocsr()
            is_clear = _CLEAR_LAG * np.sqrt(gains.power(2).sum(axis=1).A1) < gains.sum(axis=1).A1
            is_clear |= at_once < best / 2
            is_late = (best_lags == lag) & rises[lag][rows] & is_clear
            scores[rows[is_late]], lags[rows[is_late]] = best[is_late], lag
        return np.maximum(scores, 0), lags

    def score(self, counts: csr_matrix, lag: int) -> float:
        """One series' mean correlation in stretches of time, each counting as much as the word
        varies in it. What meets the word again and again then beats what met it once, and a name
        loses nothing by its other years."""
        shares = counts.multiply(1 / self._totals).tocsr().sqrt()
        signal, (residual,) = self.signals[lag], self._shifted.residuals(shares)
        count = int(np.clip(len(signal) // _BINS_A_STRETCH, 1, _MOST_STRETCHES))
        starts = np.arange(count) * len(signal) // count
        pairs = (signal, signal), (signal, residual), (residual, residual)
        own, both, other = (np.add.reduceat(self._totals * a * b, starts) for a, b in pairs)
        # Where a name never appears, its residual is only the dust of its trend.
        other = np.maximum(other, 0.01 * other.mean())
        return float((np.sqrt(own / other) * both).sum() / own.sum())


class _Test:
    """Whether documents meet more of a signal than they would at dates drawn at random, even
    without their best bin. By Chernoff's bound, which unlike a normal test holds for rare names."""

    def __init__(self, signal: np.ndarray, totals: np.ndarray) -> None:
        chances = (totals + 1e-9) / (totals + 1e-9).sum()
        centred = signal - np.average(signal, weights=chances)
        self._scaled = centred / (np.sqrt(np.average(centred**2, weights=chances)) or 1)
        self._cumulants = logsumexp(np.outer(_TILTS, self._scaled), axis=1, b=chances)

    def is_passed(self, counts: csr_matrix, bar: float) -> np.ndarray:
        """For each series. `bar` is minus the logarithm of the chance that is allowed."""
        needed = (bar + np.outer(counts.sum(axis=1).A1, self._cumulants)) / _TILTS
        margins = counts @ self._scaled - needed.min(axis=1)
        if len(rows := np.flatnonzero(margins > 0)):
            margins[rows] -= counts[rows].multiply(self._scaled).max(axis=1).toarray().ravel()
        return margins > 0


def _is_uneven(own: np.ndarray, chances: np.ndarray) -> bool:
    """Whether a word's documents crowd into bins far more than those of random dates do."""

    def deviance(counts: np.ndarray) -> np.ndarray:
        return (counts * np.log(np.maximum(counts, 1) / (own.sum() * chances))).sum(axis=-1)

    drawn = deviance(np.random.default_rng(0).multinomial(own.sum(), chances, _DRAWS))
    return bool(deviance(own) > drawn.mean() + _CLEAR_DEVIATIONS * drawn.std())
