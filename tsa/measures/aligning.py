"""Matches the concepts of two texts by their series, under one scoring."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tsa.measures.chance import ChanceLevels, like_names
from tsa.measures.correlation import CrossCorrelation, time_weights
from tsa.measures.dtw import Warping
from tsa.measures.matching import Matching, Support, greedy_matching
from tsa.series.span import Period
from tsa.series.timeline import Timeline
from tsa.settings import TemporalScoring

_CONCEPTS_A_MATCH = 50


class Aligned(NamedTuple):
    a: Support
    b: Support
    matching: Matching


class SeriesAligner:
    def __init__(self, timeline: Timeline, scoring: TemporalScoring) -> None:
        self._timeline, self._scoring = timeline, scoring
        self._series, stored = timeline.series, timeline.stored
        self._rows, self._appearances = stored.rows, stored.documents
        if timeline.period != Period():
            self._appearances = np.minimum(stored.documents, self._series.appearances)
        self.usable = np.append(self._appearances, 0)[stored.rows] >= max(
            scoring.minimum_documents, 1
        )
        """For each concept, whether it appears often enough."""
        self._names = np.unique(stored.rows[self.usable])
        of_all_time = stored.details["concepts"]["usable"]
        self.most_matches = min(scoring.concepts, of_all_time // _CONCEPTS_A_MATCH)
        """What two well-known words have. In a small model, every word has few concepts."""
        bins, trends = self._series.bins, scoring.match == "excess"
        weights = time_weights(bins, scoring.weighting)
        self._measure = (
            Warping(bins, weights, scoring.band, trends)
            if scoring.measure == "dtw"
            else CrossCorrelation(bins, weights, scoring.shift, trends)
        )

    def align(self, a: Support, b: Support) -> Aligned:
        # One order for both directions, so that not even a rounding tells them apart.
        if a.concepts.tobytes() > b.concepts.tobytes():
            theirs, ours, *values = self.align(b, a).matching
            return Aligned(a, b, Matching(ours, theirs, *values))
        return Aligned(a, b, self._match(self._rows[a.concepts], self._rows[b.concepts]))

    def with_strangers(self, a: Support, b: Support, seed: int) -> Aligned:
        """Each side in turn loses the names that the other lacks, for others like them."""
        sides = [self._rows[a.concepts], self._rows[b.concepts]]
        changed, kept = sides[seed % 2], sides[1 - seed % 2]
        if len(others := np.setdiff1d(self._names, np.concatenate(sides))):
            strangers = like_names(self._appearances[changed], others, self._appearances, seed)
            sides[seed % 2] = np.where(np.isin(changed, kept), changed, strangers)
        return Aligned(a, b, self._match(*sides))

    def lag(self, row_a: int, row_b: int) -> float:
        if row_a == row_b or self._scoring.control == "shared":
            return 0
        return self._measure.lag(*(self._series.shares(np.array([row])) for row in (row_a, row_b)))

    def _match(self, rows_a: np.ndarray, rows_b: np.ndarray) -> Matching:
        q, timed = np.zeros((len(rows_a), len(rows_b))), self._scoring.control != "shared"
        if q.size and timed:
            q = self._measure.compare(self._series.shares(rows_a), self._series.shares(rows_b))
        q[rows_a[:, None] == rows_b] = 1
        matching = greedy_matching(q)
        if q.size and timed and self._scoring.match == "excess":
            a, b = rows_a[matching.a], rows_b[matching.b]
            matching.chance[a != b] = self._chance_levels.of_matches(a[a != b], b[a != b])
        return matching

    @cached_property
    def _chance_levels(self) -> ChanceLevels:
        timeline, shuffled = self._timeline, None
        if ChanceLevels.are_few(self._names):
            shuffled = timeline.stored.series(shuffled=True).viewed(timeline.unit, timeline.period)
        return ChanceLevels(self._series, shuffled, self._names, self._measure)
