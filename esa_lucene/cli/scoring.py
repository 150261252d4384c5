"""The commands that compare texts: score, concepts and explain."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.cli import options
from esa_lucene.cli.pair_scores import (
    OptionalText,
    PairsFile,
    pairs_from_arguments,
    print_scores,
    warn_empty,
)
from esa_lucene.cli.shell import AsJson, print_json, print_table, printable, shortened

if TYPE_CHECKING:
    from esa_lucene.explanation import Explanation


def score(
    index: options.IndexFolder,
    a: OptionalText = None,
    b: OptionalText = None,
    pairs: PairsFile = None,
    k: options.K = None,
    enrichment: options.Enrichment = None,
    context: options.Context = None,
    concepts: options.Concepts = None,
    norm: options.Norm = None,
    coord: options.Coord = None,
    text_vector: options.TextVector = None,
    scoring: options.ScoringFile = None,
    as_json: AsJson = False,
) -> None:
    """Score two texts, or each row of a file, from 0 to 1."""
    from esa_lucene.jvm.runtime import expect_only_scoring

    expect_only_scoring()
    rows = pairs_from_arguments(a, b, pairs)
    esa = options.open_esa(
        index, k, scoring, concepts=concepts, norm=norm, coord=coord, text_vector=text_vector
    )
    batches = esa.score_batches(rows, enrichment, context)
    print_scores(batches, esa.why_empty, from_file=pairs is not None, as_json=as_json)


def concepts(
    text: str,
    index: options.IndexFolder,
    top: Annotated[int, typer.Option(min=1, help="How many concepts to show.")] = 10,
    k: options.K = None,
    enrichment: options.Enrichment = None,
    context: options.Context = None,
    as_json: AsJson = False,
) -> None:
    """List the heaviest concepts of a text."""
    esa = options.open_esa(index, k)
    found = esa.concepts(text, top, enrichment, context)
    if not found:
        warn_empty(text, esa.why_empty(text))
    if as_json:
        print_json([concept._asdict() for concept in found])
    elif found:
        print_table(["concept", "weight"], found)


def explain(
    a: str,
    b: str,
    index: options.IndexFolder,
    top: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many concepts to show. Default: 10; 50 on a page; all in JSON."
        ),
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Also write the explanation as a page.")] = None,
    k: options.K = None,
    enrichment: options.Enrichment = None,
    context: options.Context = None,
    concepts: options.Concepts = None,
    norm: options.Norm = None,
    coord: options.Coord = None,
    text_vector: options.TextVector = None,
    scoring: options.ScoringFile = None,
    as_json: AsJson = False,
) -> None:
    """Split a score among the concepts that two texts share."""
    esa = options.open_esa(
        index, k, scoring, concepts=concepts, norm=norm, coord=coord, text_vector=text_vector
    )
    explanation = esa.explain(a, b, enrichment, context, top or (None if as_json else 10))
    if explanation.score == 0:
        for text in next(esa.score_batches([(a, b)], enrichment, context)).empty_texts:
            warn_empty(text, esa.why_empty(text))
    if html:
        from esa_lucene.explanation_page import write_page

        write_page(esa.explain(a, b, enrichment, context, top or 50), html)
    if as_json:
        print_json(explanation.to_dict())
    else:
        print_explanation(explanation)


def print_explanation(why: "Explanation", abstracts: bool = True) -> None:
    print(f"{shortened(why.a, 40)} ~ {shortened(why.b, 40)}: {why.score:.4f}")
    for text, sense, context in (
        (why.a, why.sense_a, why.context_a),
        (why.b, why.sense_b, why.context_b),
    ):
        if context:
            label = f"sense {sense}" if sense else "context"
            print(f"{shortened(text, 40)}, {printable(label)}: {shortened(context, 200)}")
    if not why.concepts:
        print("The texts share no concept.")
        return
    rows = [
        [
            shortened(concept.title, 40),
            f"{concept.share:.4f}",
            f"{concept.share / why.score:6.1%}",
            f"{', '.join(concept.words_a)} ~ {', '.join(concept.words_b)}",
            shortened(concept.abstract, 60),
        ]
        for concept in why.concepts
    ]
    if why.other_concepts:
        rest = f"{why.other_share:.4f}", f"{why.other_share / why.score:6.1%}"
        rows.append([f"({why.other_concepts:,} more)", *rest, "", ""])
    header = ["concept", "share", "of all", "words", "abstract"][: 5 if abstracts else 4]
    print_table(header, [row[: len(header)] for row in rows])
