"""Statistics of weighted units, and the one seeded bootstrap that gives their intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from esa_lucene.base.errors import InputError
from esa_lucene.base.estimates import NEGLIGIBLE, Difference, Estimate

SEED = 2014
RESAMPLES = 2000
_BLOCK_CELLS = 250_000

Measure = str
CORRELATIONS = ("spearman", "pearson")
BINARY_MEASURES = ("auc", "accuracy", "f1")
_FOLDS = 5

Statistic = Callable[[np.ndarray], np.ndarray]
"""It takes rows that say how often each unit is drawn, and gives a value for each row."""


@dataclass(frozen=True, eq=False)
class Draws:
    """A statistic on the data and on each resample, NaN where undefined. Subtraction pairs them."""

    value: float
    resampled: np.ndarray

    @classmethod
    def undefined(cls) -> "Draws":
        return cls(np.nan, np.full(RESAMPLES, np.nan))

    def __sub__(self, other: "Draws") -> "Draws":
        return Draws(self.value - other.value, self.resampled - other.resampled)

    def estimate(self) -> Estimate:
        return Estimate(*self._summary())

    def difference(self) -> Difference:
        return Difference(*self._summary())

    def p_value(self) -> float | None:
        """Two-sided, for a difference of 0: a normal test with the resamples' deviation."""
        defined = self.resampled[~np.isnan(self.resampled)]
        if np.isnan(self.value) or len(defined) < 2:
            return None
        if abs(self.value) < NEGLIGIBLE:
            return 1.0
        return math.erfc(abs(self.value) / max(float(defined.std()), NEGLIGIBLE) / math.sqrt(2))

    def _summary(self) -> tuple[float | None, ...]:
        defined = self.resampled[~np.isnan(self.resampled)]
        if np.isnan(self.value):
            return (None,)
        if not len(defined):
            return (self.value,)
        return self.value, *np.percentile(defined, [2.5, 97.5]).tolist()


def mean_draws(draws: Sequence[Draws]) -> Draws:
    values, resampled = [each.value for each in draws], [each.resampled for each in draws]
    return Draws(float(np.mean(values)), np.mean(resampled, axis=0))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, by Holm's method."""
    order = np.argsort(p_values, kind="stable")
    raised = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()


def bootstrap(
    statistic: Statistic, size: int, resamples: int = RESAMPLES, documents: np.ndarray | None = None
) -> Draws:
    """A statistic of `size` units. Calls with one size draw the same resamples.

    Where the units are all pairs of a few documents, they are not independent: `documents` then
    numbers the two sides of each pair, and the documents are resampled.
    """
    if not size:
        return Draws.undefined()
    random, step = np.random.default_rng(SEED), max(1, _BLOCK_CELLS // size)
    units = size if documents is None else int(documents.max()) + 1
    blocks = [statistic(np.ones((1, size)))]
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        drawn = random.integers(units, size=(rows, units)) + units * np.arange(rows)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
        if documents is not None:
            counts = counts[:, documents[:, 0]] * counts[:, documents[:, 1]]
        blocks.append(statistic(counts))
    values = np.concatenate(blocks)
    return Draws(float(values[0]), values[1:])


def mean(values: np.ndarray) -> Statistic:
    # einsum uses no BLAS, whose sums may depend on the number of threads.
    return lambda counts: np.einsum("ij,j->i", counts, values) / len(values)


def correlation(scores: ArrayLike, ratings: ArrayLike, measure: Measure) -> Statistic:
    """Spearman's, in which ties share their mean rank, or Pearson's. NaN for a constant side."""
    x, y = np.asarray(scores, float), np.asarray(ratings, float)
    if x.ndim != 1 or x.shape != y.shape or not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise InputError("A correlation needs two equally long lists of finite numbers.")
    first, second = map(_centred_ranks if measure == "spearman" else _centred_values, (x, y))

    @np.errstate(invalid="ignore", divide="ignore")
    def statistic(counts: np.ndarray) -> np.ndarray:
        x, y = first(counts), second(counts)
        xy, xx, yy = (np.einsum("ij,ij,ij->i", a, b, counts) for a, b in ((x, y), (x, x), (y, y)))
        return np.clip(xy / np.sqrt(xx * yy), -1, 1)

    return statistic


def auc(scores: np.ndarray, is_true: np.ndarray) -> Statistic:
    """The chance that a true pair scores above a false one."""
    ranks = _centred_ranks(scores)

    @np.errstate(invalid="ignore", divide="ignore")
    def statistic(counts: np.ndarray) -> np.ndarray:
        true = counts[:, is_true].sum(axis=1)
        lead = (ranks(counts) * counts)[:, is_true].sum(axis=1)
        return 0.5 + lead / (2 * true * (len(scores) - true))

    return statistic


def thresholded(scores: np.ndarray, is_true: np.ndarray, measure: Measure) -> Statistic:
    """Accuracy or F1. Each of five folds is decided by the best threshold for the others."""
    is_chosen = np.zeros(len(scores), bool)
    folds = shuffled(len(scores)) % _FOLDS
    for is_tested in (folds == fold for fold in np.unique(folds)):
        threshold = _best_threshold(scores[~is_tested], is_true[~is_tested], measure)
        is_chosen[is_tested] = scores[is_tested] >= threshold

    def statistic(counts: np.ndarray) -> np.ndarray:
        hits, chosen, true = counts @ (is_true & is_chosen), counts @ is_chosen, counts @ is_true
        return _of_decisions(measure, hits, chosen, true, len(scores))

    return statistic


def shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(SEED).permutation(count)


def _best_threshold(scores: np.ndarray, is_true: np.ndarray, measure: Measure) -> float:
    tried = np.append(np.unique(scores), np.inf)
    hits, chosen = (len(s) - np.sort(s).searchsorted(tried) for s in (scores[is_true], scores))
    return tried[np.argmax(_of_decisions(measure, hits, chosen, is_true.sum(), len(scores)))]


def _of_decisions(measure: Measure, hits: Any, chosen: Any, true: Any, total: int) -> np.ndarray:
    errors = chosen + true - 2 * hits
    return 1 - errors / (np.maximum(chosen + true, 1) if measure == "f1" else total)


def _centred_ranks(values: np.ndarray) -> Statistic:
    """The values are sorted once: their ranks in any resample then follow from running totals."""
    order = np.argsort(values, kind="stable")
    tie_start, tie_end = (values[order].searchsorted(values, side) for side in ("left", "right"))

    def centred(counts: np.ndarray) -> np.ndarray:
        below = np.zeros((len(counts), counts.shape[1] + 1))
        np.cumsum(counts.take(order, axis=1), axis=1, out=below[:, 1:])
        return below.take(tie_start, axis=1) + below.take(tie_end, axis=1) - below[:, -1:]

    return centred


def _centred_values(values: np.ndarray) -> Statistic:
    scaled = values / (np.abs(values).max(initial=0) or 1)

    def centred(counts: np.ndarray) -> np.ndarray:
        # Measured from a drawn value, a constant resample comes out as exact zeros.
        shifted = scaled - scaled[counts.argmax(axis=1), None]
        means = np.einsum("ij,ij->i", shifted, counts) / np.maximum(counts.sum(axis=1), 1)
        return shifted - means[:, None]

    return centred
