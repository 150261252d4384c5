"""The commands that use a model: score, explain and plot."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.base import log, shortened
from esa_lucene.cli import (
    AsJson,
    PairArguments,
    TextArguments,
    print_json,
    print_scores,
    print_table,
    warn_empty,
)
from tsa.cli.options import Bin, ModelOptions, ScoringOptions

if TYPE_CHECKING:
    from tsa.model import Explanation


def score(
    given: PairArguments, model: ModelOptions, options: ScoringOptions, as_json: AsJson = False
) -> None:
    """Score two texts, or each row of a file."""
    pairs, tsa = given.read(), model.open(**vars(options))
    batches = tsa.score_batches(pairs)
    print_scores(batches, tsa.why_empty, from_file=bool(given.pairs), as_json=as_json)


def explain(
    a: str,
    b: str,
    given: TextArguments,
    model: ModelOptions,
    options: ScoringOptions,
    top: Annotated[int, typer.Option(min=1, help="Matches to list; JSON has all.")] = 20,
    plot: Annotated[Path | None, typer.Option(help="Draw the best matches: PNG, PDF, SVG.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the matched concepts, with their Q and lag."""
    (a, b), tsa = given.texts(a, b), model.open(**vars(options))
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
    words: list[str],
    model: ModelOptions,
    out: Annotated[Path, typer.Option(help="A PNG, PDF or SVG file.")] = Path("tsa-plot.png"),
    bin: Bin = None,
) -> None:
    """Draw how often words appear over time, as the authors do for war and peace."""
    from tsa.plots import plot_words

    plot_words(model.open(bin=bin), words, out)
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
