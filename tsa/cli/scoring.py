"""The commands that relate two texts: score, explain and periods."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from esa_lucene.base import shortened
from esa_lucene.cli import (
    AsJson,
    OutFile,
    PairArguments,
    Text,
    TextArguments,
    choice,
    deliver,
    deliver_scores,
    print_json,
    print_table,
    warn_empty,
)
from tsa.cli.exploring import print_passages
from tsa.cli.options import ModelOptions, ScoringOptions

if TYPE_CHECKING:
    from tsa.model import TSA

_MATCHES_WITH_PASSAGES = 5


def score(
    given: PairArguments,
    model: ModelOptions,
    options: ScoringOptions,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Say how far the concepts of two texts rise and fall together, or score a file of pairs.

    Example: tsa score war peace --model indexes/news
    """
    tsa = model.open(**vars(options))
    deliver_scores(given, tsa.stored.language, tsa.score_batches, tsa.why_empty, out, as_json)


def explain(
    a: Text,
    b: Text,
    given: TextArguments,
    model: ModelOptions,
    options: ScoringOptions,
    top: Annotated[int, typer.Option(min=1, help="How many matches to list. JSON has all.")] = 20,
    plot: Annotated[
        Path | None, typer.Option(help="Also draw the best matches in this PNG, PDF or SVG file.")
    ] = None,
    passages: Annotated[
        int,
        typer.Option(min=0, help="How many passages to show for each of the best five matches."),
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Score two texts, and list the pairs of concepts whose series match.

    Example: tsa explain war peace --model indexes/news
    """
    (a, b), tsa = given.texts(a, b), model.open(**vars(options))
    why = tsa.explain(a, b)
    if not why.matches:
        _warn_if_empty(tsa, a, b)
    shown = [
        m for m in why.by_time()[: min(top, _MATCHES_WITH_PASSAGES)] if passages and m.share > 0
    ]
    behind = {match: tsa.match_passages(match, passages) for match in shown}
    if as_json:
        document = asdict(why)
        for match, fields in zip(why.matches, document["matches"], strict=True):
            for side, found in zip("ab", behind.get(match, ()), strict=False):
                fields[f"passages_{side}"] = list(map(asdict, found))
        print_json(document)
    else:
        print(why.to_text(top))
        for match, (of_a, of_b) in behind.items():
            print_passages(
                f"{match.concept_a} ~ {match.concept_b}",
                of_a + [p for p in of_b if p.text not in {q.text for q in of_a}],
            )
    if plot:
        from tsa.plots import plot_matches

        plot_matches(tsa, why, plot)


def periods(
    a: Text,
    b: Text,
    given: TextArguments,
    model: ModelOptions,
    options: ScoringOptions,
    by: Annotated[
        str | None,
        choice(
            "month|year|decade",
            "The length of a period. Default: year, or decade for 40 years or more.",
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Also draw the result in this PNG, PDF or SVG file.")
    ] = None,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Score two texts period by period, beside what chance would give.

    Example: tsa periods war peace --by decade --model indexes/news
    """
    (a, b), tsa = given.texts(a, b), model.open(**vars(options))
    scores = tsa.periods(a, b, by)
    _warn_if_empty(tsa, a, b)
    if out or as_json:
        deliver(
            map(asdict, scores),
            {name: 0.0 if value is None else value for name, value in vars(scores[0]).items()},
            out,
            as_json,
            print,
        )
    else:
        rows = [
            {
                "period": each.period,
                f"{tsa.timeline.unit}s": each.bins,
                "score": each.score,
                "shared": each.shared,
                "score by chance": _band(each.score, each.chance_low, each.chance_high),
                "own series": each.own,
                "own series by chance": _band(each.own, each.own_low, each.own_high),
            }
            for each in scores
        ]
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    if plot:
        from tsa.plots import plot_periods

        plot_periods(scores, f"{shortened(a, 40)} ~ {shortened(b, 40)}", plot)


def _band(value: Any, low: Any, high: Any) -> str:
    if value is None:
        return ""
    verdict = " (above)" if value > high + 1e-9 else " (below)" if value < low - 1e-9 else ""
    return f"{low:.3f} to {high:.3f}{verdict}"


def _warn_if_empty(tsa: "TSA", *texts: str) -> None:
    for text, support in zip(texts, tsa.supports(texts), strict=True):
        if not len(support.concepts):
            warn_empty(text, tsa.why_empty(text))
