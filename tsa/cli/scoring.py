"""The commands that use a model: score, explain and plot."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.cli.pair_scores import (
    OptionalText,
    PairsFile,
    pairs_from_arguments,
    print_scores,
    warn_empty,
)
from esa_lucene.cli.shell import AsJson, print_json, print_table, shortened
from esa_lucene.progress import log
from tsa.cli import options

if TYPE_CHECKING:
    from tsa.model import Explanation


def score(
    context: typer.Context,
    model: options.Model,
    a: OptionalText = None,
    b: OptionalText = None,
    pairs: PairsFile = None,
    measure: options.Measure = None,
    weighting: options.Weighting = None,
    match: options.Match = None,
    concepts: options.Concepts = None,
    enrichment: options.Enrichment = None,
    shift: options.Shift = None,
    band: options.Band = None,
    bin: options.Bin = None,
    control: options.Control = None,
    index: options.MovedIndex = None,
    as_json: AsJson = False,
) -> None:
    """Score two texts, or each row of a file."""
    rows = pairs_from_arguments(a, b, pairs)
    tsa = options.open_scored(context)
    print_scores(tsa.score_batches(rows), tsa.why_empty, from_file=bool(pairs), as_json=as_json)


def explain(
    context: typer.Context,
    a: str,
    b: str,
    model: options.Model,
    top: Annotated[int, typer.Option(min=1, help="Matches to list; JSON has all.")] = 20,
    plot: Annotated[Path | None, typer.Option(help="Draw the best matches: PNG, PDF, SVG.")] = None,
    measure: options.Measure = None,
    weighting: options.Weighting = None,
    match: options.Match = None,
    concepts: options.Concepts = None,
    enrichment: options.Enrichment = None,
    shift: options.Shift = None,
    band: options.Band = None,
    bin: options.Bin = None,
    control: options.Control = None,
    index: options.MovedIndex = None,
    as_json: AsJson = False,
) -> None:
    """List the matched concepts, with their Q and lag."""
    tsa = options.open_scored(context)
    why = tsa.explain(a, b)
    if not why.matches:
        for text in next(tsa.score_batches([(a, b)])).empty_texts:
            warn_empty(text, tsa.why_empty(text))
    if as_json:
        print_json(asdict(why))
    else:
        print_explanation(why, top)
    if plot:
        from tsa.plots import plot_matches

        plot_matches(tsa, why, plot)


def plot(
    context: typer.Context,
    words: list[str],
    model: options.Model,
    out: Annotated[Path, typer.Option(help="A PNG, PDF or SVG file.")] = Path("tsa-plot.png"),
    bin: options.Bin = None,
    index: options.MovedIndex = None,
) -> None:
    """Draw how often words appear over time, as the slides do for war and peace."""
    from tsa.plots import plot_words

    plot_words(options.open_scored(context), words, out)
    log.info("The plot is %s", out)


def print_explanation(why: "Explanation", top: int) -> None:
    print(f"{shortened(why.a, 40)} ~ {shortened(why.b, 40)}: {why.score:.4f}")
    if why.static_share:
        print(f"Of that, {why.static_share:.4f} is ESA's.")
    if not why.matches:
        return
    equal = [match.share for match in why.matches if match.rows[0] == match.rows[1]]
    print(
        f"{len(equal)} of {len(why.matches)} matches are of equal names, and give {sum(equal):.4f}."
    )
    rows = [
        [shortened(m.concept_a, 36), shortened(m.concept_b, 36), m.q, m.lag, f"{m.share:.4f}"]
        for m in why.matches[:top]
    ]
    print_table(
        [shortened(why.a, 36), shortened(why.b, 36), "Q", f"lag ({why.bin}s)", "share"], rows
    )
