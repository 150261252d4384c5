"""Pictures of time series: words side by side, and the matches of an explanation."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene import InputError
from esa_lucene.report import save_picture
from tsa.explanation import Explanation
from tsa.explore.periods import PeriodScore
from tsa.model import TSA
from tsa.series.span import BINS, can_merge, first_days
from tsa.series.timeline import Timeline

MOST_LINES = 12
_MOST_POINTS = 400
_MATCHES_DRAWN = 4


def drawn(tsa: TSA) -> Timeline:
    """Unless a bin was chosen, the finest that an eye can follow."""
    timeline = tsa.timeline
    for unit in () if tsa.scoring.bin else BINS[:-1]:
        if len(timeline.bins) > _MOST_POINTS and can_merge(tsa.stored.unit, unit):
            timeline = tsa.variant(bin=unit).timeline
    return timeline


def words_picture(tsa: TSA, words: Sequence[str], concept: bool = False) -> Callable[[Any], None]:
    if len(words) > MOST_LINES:
        raise InputError(f"A plot takes at most {MOST_LINES} words, not {len(words)}.")
    timeline = drawn(tsa)
    shares = np.array([timeline.counts(word, concept) for word in words]) / timeline.totals
    if not shares.any():
        raise InputError(f"No document has {' or '.join(words):.100}, so there is nothing to plot.")
    return lambda figure: _plot(figure.subplots(), timeline, words, shares)


def plot_periods(scores: Sequence[PeriodScore], title: str, path: Path) -> None:
    def column(name: str) -> np.ndarray:
        return np.array([getattr(each, name) for each in scores], float)

    def draw(figure: Any) -> None:
        days = np.array([each.date for each in scores], "datetime64[D]")
        upper, lower = figure.subplots(2, sharex=True)
        for axes, name, band, label in (
            (upper, "score", "chance", "Relatedness, by concepts"),
            (lower, "own", "own", "Correlation of own series"),
        ):
            edges = column(f"{band}_low"), column(f"{band}_high")
            axes.fill_between(
                days, *edges, color="#d4d4d4", linewidth=0, label="Chance, 19 times in 20"
            )
            axes.plot(days, column(name), "o-", markersize=4)
            axes.set_ylabel(label)
        upper.plot(days, column("shared"), ":", color="black", label="Shared concepts alone")
        upper.set_title(title, loc="left")
        upper.legend(fontsize=9)

    save_picture(draw, (9, 5.5), path)


def plot_matches(tsa: TSA, why: Explanation, path: Path) -> None:
    """The best matches of different names; equal names would draw one line twice."""
    shared = [match for match in why.matches if match.is_shared]
    matches = (why.by_time() + sorted(shared, key=lambda match: -match.share))[:_MATCHES_DRAWN]
    if not matches:
        raise InputError("No concepts were matched, so there is nothing to plot.")
    timeline = drawn(tsa)

    def draw(figure: Any) -> None:
        panels = figure.subplots(len(matches), sharex=True, squeeze=False)[:, 0]
        for axes, match in zip(panels, matches, strict=True):
            shares = timeline.shares(list(match.rows)).toarray()
            _plot(axes, timeline, (match.concept_a, match.concept_b), shares)
            title = f"Q = {match.q:.3f}, lag in {why.bin}s = {match.lag:g}"
            axes.set_title(title, loc="left", size=10)
        figure.suptitle(f"{why.a[:40]} ~ {why.b[:40]}: {why.score:.4f}")

    save_picture(draw, (9, 1.2 + 1.9 * len(matches)), path)


def _plot(axes: Any, timeline: Timeline, labels: Sequence[str], shares: np.ndarray) -> None:
    """A line for each label, whose `shares` are a row."""
    from matplotlib.ticker import PercentFormatter

    bins, unit = timeline.bins, timeline.unit
    calendar = np.arange(bins[0], bins[-1] + 1)
    # A missing bin is a gap in the line, not a zero; dots show the bins that stand alone.
    marker = "." if len(bins) < 0.95 * len(calendar) or len(calendar) < 40 else ""
    values = np.full((len(calendar), len(labels)), np.nan)
    values[bins - bins[0]] = shares.T
    days = first_days(calendar, unit)
    curves = axes.plot(days, values, marker=marker, markersize=3, linewidth=1.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(curves, [label[:60] for label in labels], ncols=2, fontsize=9)
    axes.figure.supylabel(f"Share of the {unit}'s {timeline.stored.counted_noun}", fontsize=10)
