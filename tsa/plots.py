"""Pictures of time series: words side by side, and the matches of an explanation."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene import InputError
from esa_lucene.report import save_picture
from tsa.explanation import Explanation
from tsa.explore.periods import PeriodScore
from tsa.model import TSA
from tsa.series.counts import Series
from tsa.series.span import BINS, can_merge, first_days
from tsa.series.timeline import Timeline

MOST_LINES = 12
_MOST_POINTS = 400
_MATCHES_DRAWN = 4


class Line(NamedTuple):
    label: str
    shares: np.ndarray


def drawn(tsa: TSA) -> Timeline:
    """Unless a bin was chosen, the finest that an eye can follow."""
    timeline = tsa.timeline
    for unit in () if tsa.scoring.bin else BINS[:-1]:
        if timeline.places.max() >= _MOST_POINTS and can_merge(tsa.stored.unit, unit):
            timeline = tsa.variant(bin=unit).timeline
    return timeline


def words_picture(tsa: TSA, words: Sequence[str], concept: bool = False) -> Callable[[Any], None]:
    if len(words) > MOST_LINES:
        raise InputError(f"A plot takes at most {MOST_LINES} words, not {len(words)}.")
    timeline = drawn(tsa)
    series = timeline.frame
    lines = [Line(word, timeline.counts(word, concept) / series.totals) for word in words]
    if not any(line.shares.any() for line in lines):
        raise InputError(f"No document has {' or '.join(words):.100}, so there is nothing to plot.")

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        _plot(axes, series, lines)
        figure.supylabel(_axis_label(tsa, series), fontsize=10)

    return draw


def plot_words(tsa: TSA, words: Sequence[str], path: Path, concept: bool = False) -> None:
    save_picture(words_picture(tsa, words, concept), (9, 4), path)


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
    matches = sorted(why.matches, key=lambda match: (match.is_shared, -match.share))[
        :_MATCHES_DRAWN
    ]
    if not matches:
        raise InputError("No concepts were matched, so there is nothing to plot.")
    series = drawn(tsa).series

    def draw(figure: Any) -> None:
        panels = figure.subplots(len(matches), sharex=True, squeeze=False)[:, 0]
        for axes, match in zip(panels, matches, strict=True):
            sides = zip((match.concept_a, match.concept_b), match.rows, strict=True)
            _plot(axes, series, [Line(title, _shares(series, row)) for title, row in sides])
            axes.set_title(
                f"Q = {match.q:.3f}, lag in {why.bin}s = {match.lag:g}", loc="left", size=10
            )
        figure.suptitle(f"{why.a[:40]} ~ {why.b[:40]}: {why.score:.4f}")
        figure.supylabel(_axis_label(tsa, series), fontsize=10)

    save_picture(draw, (9, 1.2 + 1.9 * len(matches)), path)


def _shares(series: Series, row: int) -> np.ndarray:
    return series.shares(np.array([row])).toarray()[0]


def _axis_label(tsa: TSA, series: Series) -> str:
    return (
        f"Share of the {series.unit}'s {'words' if tsa.stored.details['ngrams'] else 'documents'}"
    )


def _plot(axes: Any, series: Series, lines: list[Line]) -> None:
    from matplotlib.ticker import PercentFormatter

    calendar = np.arange(series.bins[0], series.bins[-1] + 1)
    # A missing bin is a gap in the line, not a zero; dots show the bins that stand alone.
    marker = "." if len(series.bins) < 0.95 * len(calendar) or len(calendar) < 40 else ""
    curves = []
    for line in lines:
        values = np.full(len(calendar), np.nan)
        values[series.bins - series.bins[0]] = line.shares
        days = first_days(calendar, series.unit)
        curves += axes.plot(days, values, marker=marker, markersize=3, linewidth=1.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(curves, [line.label[:60] for line in lines], ncols=2, fontsize=9)
