"""Pictures of time series: words side by side, and the matches of an explanation."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene import InputError
from esa_lucene.report import save_picture
from tsa.bins import BINS, can_merge, first_days
from tsa.model import TSA, Explanation
from tsa.names import names_of
from tsa.series import Series

MOST_LINES = 12
_MOST_POINTS = 400
_MATCHES_DRAWN = 4


class Line(NamedTuple):
    label: str
    shares: np.ndarray


def drawn_series(tsa: TSA) -> Series:
    """Unless a bin was chosen, the finest that an eye can follow."""
    series = tsa.series
    for unit in BINS:
        if not tsa.scoring.bin and len(series.bins) > _MOST_POINTS and can_merge(series.unit, unit):
            coarser = tsa.series.merged(unit)
            if len(coarser.bins) <= _MOST_POINTS or unit == "year":
                return coarser
    return series


def word_lines(tsa: TSA, words: Sequence[str], series: Series) -> list[Line]:
    """A word's own series where some title holds it; else the weighted mean of its concepts'."""
    if len(words) > MOST_LINES:
        raise InputError(f"A plot takes at most {MOST_LINES} words, not {len(words)}.")
    stored = tsa.stored
    rows = {name: row for row, name in enumerate(stored.names) if stored.documents[row]}
    ngrams = stored.details["ngrams"]
    names = [word.lower() for word in words] if ngrams else names_of(words, stored.language)
    lines = []
    for word, name, support in zip(words, names, tsa.supports(words), strict=True):
        if name in rows:
            lines.append(Line(word, _shares(series, rows[name])))
        elif len(support.concepts):
            mean = support.weights @ series.shares(stored.rows[support.concepts])
            lines.append(Line(f"{word} (mean of its concepts)", mean / support.weights.sum()))
        else:
            raise InputError(f"{word!r:.60} {tsa.why_empty(word)}, so there is nothing to plot.")
    return lines


def words_picture(tsa: TSA, words: Sequence[str]) -> Callable[[Any], None]:
    series = drawn_series(tsa)
    lines = word_lines(tsa, words, series)

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        _plot(axes, series, lines)
        figure.supylabel(_axis_label(tsa, series), fontsize=10)

    return draw


def plot_words(tsa: TSA, words: Sequence[str], path: Path) -> None:
    save_picture(words_picture(tsa, words), (9, 4), path)


def plot_matches(tsa: TSA, why: Explanation, path: Path) -> None:
    """The best matches of different names; equal names would draw one line twice."""
    matches = sorted(why.matches, key=lambda match: match.rows[0] == match.rows[1])[:_MATCHES_DRAWN]
    if not matches:
        raise InputError("No concepts were matched, so there is nothing to plot.")
    series = drawn_series(tsa)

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
    drawn = []
    for line in lines:
        values = np.full(len(calendar), np.nan)
        values[series.bins - series.bins[0]] = line.shares
        days = first_days(calendar, series.unit)
        drawn += axes.plot(days, values, marker=marker, markersize=3, linewidth=1.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(drawn, [line.label[:60] for line in lines], ncols=2, fontsize=9)
