"""The authors' greedy matching of two texts' concepts by their series, and the score of it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.kernels import Float64Matrix, kernel
from tsa.measures import CrossCorrelation, Warping, time_weights
from tsa.series.span import Period
from tsa.series.timeline import Timeline
from tsa.settings import TemporalScoring

_CONCEPTS_A_MATCH, _MISSING_MATCH, _DRAWN = 50, 0.25, 500


class Support(NamedTuple):
    """The concepts that stand for a text, strongest first."""

    concepts: np.ndarray
    rows: np.ndarray
    """Of their series."""
    weights: np.ndarray
    strengths: np.ndarray
    """For the score "excess": 1, or less in proportion for a faint concept."""


class Matching(NamedTuple):
    """Matched concepts, best first, as places in the two supports."""

    a: np.ndarray
    b: np.ndarray
    q: np.ndarray
    chance: np.ndarray
    """The Q that a match must pass to count, for the score "excess"."""
    shares: np.ndarray
    """Each match's part of the score."""


class Matcher:
    """For one timeline and one scoring."""

    def __init__(self, timeline: Timeline, scoring: TemporalScoring) -> None:
        self._timeline, self._scoring, stored = timeline, scoring, timeline.stored
        self._appearances = stored.documents
        if timeline.period != Period():
            self._appearances = np.minimum(stored.documents, timeline.appearances)
        fewest = max(scoring.minimum_documents, 1)
        self._usable = np.append(self._appearances, 0)[stored.rows] >= fewest
        self._names = np.unique(stored.rows[self._usable])
        # What two well-known words have. In a small model, every word has few concepts.
        of_all_time = stored.details["concepts"]["usable"]
        self._most_matches = min(scoring.concepts, of_all_time // _CONCEPTS_A_MATCH)
        bins, trends = timeline.bins, scoring.match == "excess"
        weights = time_weights(bins, scoring.weighting)
        self._measure = (
            Warping(bins, weights, min(scoring.band, len(bins) - 1), trends)
            if scoring.measure == "dtw"
            else CrossCorrelation(bins, weights, scoring.shift, trends)
        )
        # For each name, of those drawn at random: the best Q, whom it is with, and the next best.
        self._drawn = np.random.default_rng(0).permutation(self._names)[:_DRAWN]
        self._known = np.full((len(stored.documents), 3), np.nan)

    def support(self, concepts: np.ndarray, weights: np.ndarray, faint: float) -> Support:
        """The top concepts of a vector, among those that appear in enough documents."""
        kept = np.flatnonzero(self._usable[concepts] & (weights > 0))
        best = kept[np.lexsort((concepts[kept], -weights[kept]))[: self._scoring.concepts]]
        concepts, weights = concepts[best], weights[best].astype(float)
        strengths = np.minimum(weights / faint, 1) if faint else np.ones(len(best))
        return Support(concepts, self._timeline.stored.rows[concepts], weights, strengths)

    def match(self, a: Support, b: Support) -> Matching:
        # One order for both directions, so that not even a rounding tells them apart.
        if a.concepts.tobytes() > b.concepts.tobytes():
            theirs, ours, *values = self.match(b, a)
            return Matching(ours, theirs, *values)
        scoring, all_q = self._scoring, np.zeros((len(a.rows), len(b.rows)))
        if is_timed := all_q.size and scoring.control != "shared":
            all_q = self._measure.compare(*map(self._timeline.shares, (a.rows, b.rows)))
        all_q[a.rows[:, None] == b.rows] = 1
        ours, theirs = greedy_matching(all_q)
        q, chance = all_q[ours, theirs], np.zeros(len(ours))
        if scoring.match == "excess":
            chance = self._chance(a.rows[ours], b.rows[theirs]) if is_timed else chance
            strengths = np.minimum(a.strengths[ours], b.strengths[theirs])
            shares = excess_shares(q, chance, self._most_matches) * strengths
        elif scoring.match == "weighted":
            lengths = np.sqrt((a.weights**2).sum() * (b.weights**2).sum())
            shares = q * (a.weights[ours] * b.weights[theirs]) / lengths
        elif scoring.match == "combined":
            shares = q / len(q) * scoring.temporal_weight / (1 + scoring.temporal_weight)
        else:
            shares = q / len(q) if scoring.match == "mean" else q
        return Matching(ours, theirs, q, chance, shares)

    def with_strangers(self, a: Support, b: Support, seed: int) -> Matching:
        """Each side in turn loses the names that the other lacks, for others like them."""
        changed, kept = (b, a) if seed % 2 else (a, b)
        if len(others := np.setdiff1d(self._names, np.append(a.rows, b.rows))):
            strangers = like_names(self._appearances[changed.rows], others, self._appearances, seed)
            rows = np.where(np.isin(changed.rows, kept.rows), changed.rows, strangers)
            changed = changed._replace(rows=rows)
        return self.match(changed, kept)

    def lags(self, rows_a: np.ndarray, rows_b: np.ndarray) -> list[float]:
        """By how many bins the second of each pair of series follows the first."""
        if self._scoring.control == "shared":
            return [0] * len(rows_a)
        lags = self._measure.lags(*map(self._timeline.shares, (rows_a, rows_b)))
        return [0 if same else lag for lag, same in zip(lags, rows_a == rows_b, strict=True)]

    def _chance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For each match, the best Q of either name with one drawn at random, other than its
        partner. Rare names, and those that share a quirk of the corpus, meet the highest bars."""
        rows = np.union1d(a[a != b], b[a != b])
        # Threads may race to store the same values.
        if len(new := rows[np.isnan(self._known[rows]).any(axis=1)]):
            q = self._measure.compare(self._timeline.shares(new), self._drawn_shares)
            q = np.maximum(q, 0) * (new[:, None] != self._drawn)
            # Rounded, so that no score depends on which names were learnt together.
            second, best = np.partition(np.pad(q, ((0, 0), (1, 0))), -2)[:, -2:].round(9).T
            self._known[new] = np.transpose([best, self._drawn[q.argmax(axis=1)], second])
        bars = (
            np.where(self._known[one, 1] == other, self._known[one, 2], self._known[one, 0])
            for one, other in ((a, b), (b, a))
        )
        return np.where(a == b, 0, np.maximum(*bars))

    @cached_property
    def _drawn_shares(self) -> csr_matrix:
        """Where there are few names, any of them may be related, so their dates are shuffled."""
        timeline = self._timeline
        if len(self._names) < 2 * _DRAWN:
            timeline = Timeline(timeline.stored, timeline.unit, timeline.period, shuffled=True)
        return timeline.shares(self._drawn)


def excess_shares(q: np.ndarray, chance: np.ndarray, full: int) -> np.ndarray:
    """What each match has beyond chance, as its part of the mean. Well-known words have `full`."""
    excess = np.maximum(q - chance, 0) / np.maximum(1 - chance, 1e-6)
    # A mean over a few matches would be high by luck, so each missing one counts a little.
    return excess / (len(excess) + _MISSING_MATCH * max(full - len(excess), 0))


def like_names(sizes: np.ndarray, names: np.ndarray, counts: np.ndarray, seed: int) -> np.ndarray:
    """For each size one of `names`, drawn from those that appear about so often."""
    ranked = names[np.argsort(counts[names], kind="stable")]
    reach = min(max(len(names) // 50, 25), len(names))
    lowest = np.clip(np.searchsorted(counts[ranked], sizes) - reach // 2, 0, len(names) - reach)
    return ranked[lowest + np.random.default_rng(seed).integers(reach, size=len(sizes))]


@kernel
def greedy_matching(q: Float64Matrix) -> np.ndarray:
    """Take the best pair of a row and a column, remove both, and go on while both sides last.

    Ties go to the earlier row, then the earlier column. As that follows the order within each row
    and each column, the transposed matrix gives the same pairs. Returns rows and columns.
    """
    left, taken, count = q.copy(), np.empty((2, min(q.shape)), np.int64), 0
    bounds = np.full(len(q), np.inf)  # Each row's best Q, when it was last looked at.
    while count < taken.shape[1]:
        row = bounds.argmax()
        column = left[row].argmax()
        if left[row, column] < bounds[row]:
            bounds[row] = left[row, column]
        else:
            taken[0, count], taken[1, count] = row, column
            bounds[row] = left[:, column] = -np.inf
            count += 1
    return taken
