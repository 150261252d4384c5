"""Correlations and means, and their seeded bootstrap intervals.

A correlation is None where it is undefined: when either side is constant.
"""

import math
from collections.abc import Iterator, Sequence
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


@dataclass(frozen=True, eq=False)
class Draws:
    """A statistic on the data and on each resample, NaN where undefined. Subtraction pairs them."""

    value: float
    resampled: np.ndarray

    @classmethod
    def undefined(cls, resamples: int = RESAMPLES) -> "Draws":
        return cls(np.nan, np.full(resamples, np.nan))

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
        if np.isnan(self.value) or not len(defined):
            return (_defined(self.value),)
        return self.value, *np.percentile(defined, [2.5, 97.5]).tolist()


def mean_draws(draws: Sequence[Draws]) -> Draws:
    values, resampled = [each.value for each in draws], [each.resampled for each in draws]
    return Draws(float(np.mean(values)), np.mean(resampled, axis=0))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, by Holm's method."""
    order = np.argsort(p_values, kind="stable")
    raised = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()


def bootstrap_mean(values: np.ndarray, resamples: int = RESAMPLES) -> Draws:
    """The mean of a value for each document or query, on each resample."""
    blocks = _counts(len(values), None, resamples, SEED)
    means = np.concatenate([np.einsum("ij,j->i", counts, values) for counts in blocks]) / len(
        values
    )
    return Draws(float(means[0]), means[1:])


def correlation(
    scores: ArrayLike, ratings: ArrayLike, measure: Measure = "spearman"
) -> float | None:
    """For Spearman, ties share their mean rank."""
    return _defined(bootstrap(scores, ratings, measure, resamples=0).value)


def bootstrap(
    scores: ArrayLike,
    ratings: ArrayLike,
    measure: Measure = "spearman",
    *,
    documents: np.ndarray | None = None,
    resamples: int = RESAMPLES,
    seed: int = SEED,
) -> Draws:
    """A correlation on each resample. Calls with one seed and length draw the same resamples.

    Where the pairs are all pairs of a few documents, they are not independent: `documents` then
    numbers the two sides of each pair, and the documents are resampled.
    """
    x, y = np.asarray(scores, float), np.asarray(ratings, float)
    if measure not in CORRELATIONS:
        raise InputError(f"There is no measure {measure!r}. Choose spearman or pearson.")
    if x.ndim != 1 or x.shape != y.shape or not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise InputError("A correlation needs two equally long lists of finite numbers.")
    if len(x) < 2:
        return Draws.undefined(resamples)
    first, second = _SortedList(x, measure), _SortedList(y, measure)
    blocks = [
        _correlations(first.centred(counts), second.centred(counts), counts)
        for counts in _counts(len(x), documents, resamples, seed)
    ]
    values = np.concatenate(blocks)
    return Draws(float(values[0]), values[1:])


def bootstrap_binary(
    scores: np.ndarray, is_true: np.ndarray, measure: Measure, resamples: int = RESAMPLES
) -> Draws:
    """The AUC, accuracy or F1 on each resample. For the last two, each of five folds is decided
    by the threshold that does best on the others."""
    ranks, is_chosen = _SortedList(scores, "spearman"), np.zeros(len(scores), bool)
    folds = np.random.default_rng(SEED).permutation(len(scores)) % _FOLDS
    for is_tested in (folds == fold for fold in np.unique(folds)):
        threshold = _best_threshold(scores[~is_tested], is_true[~is_tested], measure)
        is_chosen[is_tested] = scores[is_tested] >= threshold
    blocks = []
    for counts in _counts(len(scores), None, resamples, SEED):
        true, total = counts[:, is_true].sum(axis=1), len(scores)
        with np.errstate(invalid="ignore", divide="ignore"):
            if measure == "auc":
                lead = (ranks.centred(counts) * counts)[:, is_true].sum(axis=1)
                blocks.append(0.5 + lead / (2 * true * (total - true)))
            else:
                hits, chosen = (
                    counts[:, at].sum(axis=1) for at in (is_true & is_chosen, is_chosen)
                )
                blocks.append(_of_decisions(measure, hits, chosen, true, total))
    values = np.concatenate(blocks)
    return Draws(float(values[0]), values[1:])


def _best_threshold(scores: np.ndarray, is_true: np.ndarray, measure: Measure) -> float:
    tried = np.append(np.unique(scores), np.inf)
    hits, chosen = (len(s) - np.sort(s).searchsorted(tried) for s in (scores[is_true], scores))
    return tried[np.argmax(_of_decisions(measure, hits, chosen, is_true.sum(), len(scores)))]


def _of_decisions(measure: Measure, hits: Any, chosen: Any, true: Any, total: int) -> np.ndarray:
    errors = chosen + true - 2 * hits
    return 1 - errors / (np.maximum(chosen + true, 1) if measure == "f1" else total)


def _counts(size: int, documents: np.ndarray | None, total: int, seed: int) -> Iterator[np.ndarray]:
    """Blocks of rows that say how often each pair is drawn. The first row is the data itself."""
    yield np.ones((1, size))
    random = np.random.default_rng(seed)
    units = size if documents is None else int(documents.max()) + 1
    step = max(1, _BLOCK_CELLS // size)
    for start in range(0, total, step):
        rows = min(step, total - start)
        drawn = random.integers(units, size=(rows, units)) + units * np.arange(rows)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
        if documents is not None:
            counts = counts[:, documents[:, 0]] * counts[:, documents[:, 1]]
        yield counts


class _SortedList:
    """One list, sorted once: its ranks in any resample then follow from running totals."""

    def __init__(self, values: np.ndarray, measure: Measure) -> None:
        self._ranked = measure == "spearman"
        self._values = values / (np.abs(values).max() or 1)
        self._order = np.argsort(values, kind="stable")
        ordered = values[self._order]
        self._tie_start = np.searchsorted(ordered, values, "left")
        self._tie_end = np.searchsorted(ordered, values, "right")

    def centred(self, counts: np.ndarray) -> np.ndarray:
        if self._ranked:
            below = np.zeros((len(counts), counts.shape[1] + 1))
            np.cumsum(counts.take(self._order, axis=1), axis=1, out=below[:, 1:])
            twice_rank = below.take(self._tie_start, axis=1) + below.take(self._tie_end, axis=1)
            return twice_rank - below[:, -1:]
        # Measured from a drawn value, a constant resample comes out as exact zeros.
        values = self._values - self._values[counts.argmax(axis=1), None]
        mean = np.einsum("ij,ij->i", values, counts) / np.maximum(counts.sum(axis=1), 1)
        return values - mean[:, None]


def _correlations(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    # einsum uses no BLAS, whose sums may depend on the number of threads.
    xy, xx, yy = (np.einsum("ij,ij,ij->i", a, b, counts) for a, b in ((x, y), (x, x), (y, y)))
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.clip(xy / np.sqrt(xx * yy), -1, 1)


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else value
