"""A pair's relatedness period by period, beside what chance would give."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import ESAError, InputError
from tsa.explore.scanning import FEWEST_DOCUMENTS
from tsa.matching import like_names
from tsa.measures import CrossCorrelation
from tsa.series.span import BINS, bin_name, bins_of_days, first_days, last_days
from tsa.series.timeline import Timeline

FEWEST_BINS, MOST_PERIODS = 6, 400
_DRAWS, _OWN_DRAWS, _MOST_YEARS = 39, 200, 40


@dataclass(frozen=True)
class PeriodScore:
    period: str
    date: str
    """Its first day."""
    bins: int
    score: float
    shared: float
    """The part that equal names give, whatever the dates."""
    chance_low: float
    chance_high: float
    """The score lies between these 19 times in 20, if the texts' other concepts are unrelated."""
    own: float | None = None
    """The correlation of the two texts' own series, where both vary."""
    own_low: float | None = None
    own_high: float | None = None
    """The same band: of each with other names that appear as often as the other text."""


def period_scores(tsa: Any, a: str, b: str, by: str | None) -> Iterator[PeriodScore]:
    """The score that a `TSA` gives two texts in each year, or other bin that `by` names."""
    days, unit = tsa.timeline.days, tsa.timeline.unit
    yearly = unit not in ("year", "decade") and np.ptp(bins_of_days(days, "year")) < _MOST_YEARS
    if (by := by or ("year" if yearly else "decade")) not in BINS[1:]:
        raise InputError(f"--by takes {', '.join(BINS[1:])}, not {by!r}.")
    periods, sizes = np.unique(bins_of_days(days, by), return_counts=True)
    periods, sizes = periods[sizes >= FEWEST_BINS], sizes[sizes >= FEWEST_BINS]
    if not 0 < len(periods) <= MOST_PERIODS:
        raise InputError(
            f"{len(periods):,} {by}s have {FEWEST_BINS} {unit}s with documents or more; "
            f"1 to {MOST_PERIODS} must. Choose another --by or --bin, or another period."
        )
    whole = tsa.timeline.period
    for first, last, size in zip(
        first_days(periods, by), last_days(periods, by), sizes, strict=True
    ):
        own = tsa.variant(start=str(max(first, whole.first)), end=str(min(last, whole.last)))
        why, chance = own.explain(a, b), own.chance_scores(a, b, _DRAWS)
        shared = math.fsum(match.share for match in why.matches if match.is_shared)
        name = bin_name(str(first), by)
        scores = why.score, shared, min(chance), max(chance)
        yield PeriodScore(name, str(first), int(size), *scores, *_own_series(own.timeline, a, b))


def _own_series(timeline: Timeline, *texts: str) -> tuple[float, ...]:
    try:
        counts = np.array([timeline.counts(text) for text in texts])
    except ESAError:  # The model has no series for one of them.
        return ()
    themselves = [timeline.stored.numbers.get(text.strip().lower(), -1) for text in texts]
    names, sizes = np.setdiff1d(np.flatnonzero(timeline.appearances), themselves), counts.sum(1)
    if sizes.min() < FEWEST_DOCUMENTS or not len(names):
        return ()
    totals = timeline.totals
    measure = CrossCorrelation(timeline.bins, totals / totals.sum(), 0, trends=True)
    own, chance = csr_matrix(counts / totals), []
    for side, size in enumerate(sizes[::-1]):
        strangers = like_names(np.full(_OWN_DRAWS, size), names, timeline.appearances, side)
        chance.append(measure.compare(own[side], timeline.shares(strangers)))
    low, high = np.percentile(chance, [2.5, 97.5]).tolist()
    return float(measure.compare(own[0], own[1])[0, 0]), low, high
