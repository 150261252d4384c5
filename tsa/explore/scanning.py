"""The run of bins in which a series is highest, by the scan statistic of Kulldorff (1997)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.kernels import Float64s, Int32s, Int64s, inner, kernel
from tsa.series.span import Period, bins_of_days, first_days, last_days
from tsa.series.timeline import Timeline

FALSE_ALARMS, FEWEST_DOCUMENTS = 0.05, 3


class Run(NamedTuple):
    first: int
    last: int
    """Columns of the scan's timeline. Both belong to it."""
    ratio: float
    """Of the log-likelihoods."""
    documents: int
    expected: float

    def meets(self, other: "Run", gap: int = 0) -> bool:
        return self.first <= other.last + gap and other.first <= self.last + gap


class Scan:
    """Finds runs in a period, against the time around it, so that the words of an era do not pass
    for bursts. On each side that is twice the period's length, or a tenth of the model's span, so
    that a burst is never its own background. With `alone`, it is the period itself."""

    def __init__(self, within: Timeline, alone: bool = False) -> None:
        stored, bins, unit = within.stored, within.bins, within.unit
        span = np.ptp(bins_of_days(first_days(stored.bins[[0, -1]], stored.unit), unit))
        reach = max(2 * (bins[-1] - bins[0] + 1), span // 10, 5)
        around = Period(
            first_days(bins[:1] - reach, unit)[0], last_days(bins[-1:] + reach, unit)[0]
        )
        self.timeline = within if alone else Timeline(stored, unit, around, within.shuffled)
        self.inside = np.flatnonzero(np.isin(self.timeline.bins, bins))
        names = int(np.count_nonzero(stored.documents >= FEWEST_DOCUMENTS))
        # Bonferroni's bar, with the runs that start in one bin taken as one test.
        self._bar = math.log(max(names, 1) * len(bins) / FALSE_ALARMS)

    def best_runs(self, counts: csr_matrix, lift: float) -> tuple[np.ndarray, np.ndarray]:
        """For each series its ratio, or 0 if that is within chance, and its first and last bin."""
        return self._scan(counts, self.timeline.totals, self.inside[0], self.inside[-1], lift)

    def runs(self, counts: np.ndarray, most: int, lift: float = 1) -> list[Run]:
        """Those of one series that have `lift` times its other rate, the strongest first. Each is
        measured without the stronger ones, whose slopes are left out."""
        counts, totals = counts.copy(), self.timeline.totals.copy()
        stretches, taken, found = [(self.inside[0], self.inside[-1])], list[Run](), list[Run]()
        while len(found) < most and stretches:
            series = csr_matrix(counts)
            best = [self._scan(series, totals, *stretch, lift) for stretch in stretches]
            at = int(np.argmax([ratios[0] for ratios, _ in best]))
            (ratio,), ((first, last),) = best[at]
            if not ratio:
                break
            run = _measured(counts, totals, *_core(counts, totals, first, last))
            if run.ratio <= self._bar:
                run = _measured(counts, totals, first, last)
            if not any(run.meets(other, 1 + (other.last - other.first) // 4) for other in taken):
                found.append(run)
            taken.append(run)
            counts[run.first : run.last + 1] = totals[run.first : run.last + 1] = 0
            start, end = stretches.pop(at)
            stretches += [s for s in ((start, run.first - 1), (run.last + 1, end)) if s[0] <= s[1]]
        return sorted(found, key=lambda run: -run.ratio)

    def _scan(
        self, counts: csr_matrix, totals: np.ndarray, first: int, last: int, lift: float
    ) -> tuple[np.ndarray, np.ndarray]:
        before = np.concatenate([[0], np.cumsum(totals)]).astype(float)
        arrays = counts.indptr, counts.indices, counts.data.astype(float), before
        return _scan(*arrays, first, last, max(len(totals) // 3, 1), self._bar, float(lift))


def _core(counts: np.ndarray, totals: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """A run without the ends that have under half its rate. For a rare word, even a trickle after
    the event is far above its usual rate."""
    counts, totals = counts[first : last + 1], totals[first : last + 1]
    excess = np.concatenate([[0], np.cumsum(counts - totals * (counts.sum() / totals.sum() / 2))])
    end = int(np.argmax(excess - np.minimum.accumulate(excess)))
    return first + int(np.argmin(excess[:end])), first + end - 1


def _measured(counts: np.ndarray, totals: np.ndarray, first: int, last: int) -> Run:
    count, size = float(counts[first : last + 1].sum()), float(totals[first : last + 1].sum())
    everywhere, total = float(counts.sum()), float(totals.sum())
    ratio = _fit(count, size) + _fit(everywhere - count, total - size) - _fit(everywhere, total)
    expected = size * (everywhere - count) / (total - size)
    return Run(int(first), int(last), ratio, int(count), expected)


@kernel
def _scan(
    starts: Int64s,
    times: Int32s,
    counts: Float64s,
    before: Float64s,
    first: int,
    last: int,
    longest: int,
    bar: float,
    lift: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each name's best run of bins between `first` and `last`, and its ratio if that passes `bar`.

    `before` has the documents before each bin. Runs of some lengths are tried, and then the best
    one's ends are moved in turn.
    """
    ratios, runs = np.zeros(len(starts) - 1), np.zeros((len(starts) - 1, 2), np.int64)
    for row in range(len(ratios)):
        own = times[starts[row] : starts[row + 1]]
        sums = np.zeros(len(own) + 1)
        sums[1:] = np.cumsum(counts[starts[row] : starts[row + 1]])
        low, high = np.searchsorted(own, first), np.searchsorted(own, last + 1)
        best, start, end = bar / 2, -1, -1
        for i in range(low, high):
            j = i
            while j < high and own[j] - own[i] < longest:
                ratio = _ratio(own, sums, before, i, j, best, lift)
                if ratio > best:
                    best, start, end = ratio, i, j
                j += 1 + (j - i) // 2
        for turn in range(4 * (start >= 0)):
            for at in range(low, high):
                i, j = (at, end) if turn % 2 else (start, at)
                if i > j or own[j] - own[i] >= longest:
                    continue
                ratio = _ratio(own, sums, before, i, j, best, lift)
                if ratio > best:
                    best, start, end = ratio, i, j
        if best > bar:
            ratios[row], runs[row, 0], runs[row, 1] = best, own[start], own[end]
    return ratios, runs


@inner
def _ratio(
    times: np.ndarray,
    sums: np.ndarray,
    before: np.ndarray,
    i: int,
    j: int,
    to_beat: float,
    lift: float,
) -> float:
    """The log-likelihood ratio of a higher rate in a run, or 0 if it cannot pass `to_beat`."""
    count, size = sums[j + 1] - sums[i], before[times[j] + 1] - before[times[i]]
    everywhere, total = sums[-1], before[-1]
    expected = size * everywhere / total
    variance = expected * (1 - size / total) * (1 - everywhere / total)
    # Pearson's chi-square is never below the ratio, and needs no logarithm.
    if (
        count < FEWEST_DOCUMENTS
        or count * (total - size) <= lift * size * (everywhere - count)
        or (count - expected) ** 2 <= to_beat * variance
    ):
        return 0.0
    rest = _fit(everywhere - count, total - size)
    return _fit(count, size) + rest - _fit(everywhere, total)


@inner
def _fit(count: float, size: float) -> float:
    if count <= 0 or count >= size:
        return 0.0
    return count * math.log(count / size) + (size - count) * math.log1p(-count / size)
