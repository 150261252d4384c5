"""The commands that compare texts: score and explain."""

from pathlib import Path
from typing import Annotated

import typer

from esa_lucene.cli.options import AsJson, IndexFolder, ScoringOptions, index_folder
from esa_lucene.cli.printing import print_explanation, print_json, print_scores, warn_empty
from esa_lucene.cli.texts import PairArguments, Text, TextArguments


def score(
    given: PairArguments,
    options: ScoringOptions,
    index: IndexFolder = None,
    as_json: AsJson = False,
) -> None:
    """Say how related two texts are, from 0 to 1, or score each row of a file.

    Example: esa score "a cup of tea" "hot coffee"
    """
    esa = options.open(index_folder(index))
    batches = esa.score_batches(given.read(esa.index.language), **options.enriched)
    print_scores(batches, esa.why_empty, from_file=bool(given.pairs), as_json=as_json)


def explain(
    a: Text,
    b: Text,
    given: TextArguments,
    options: ScoringOptions,
    index: IndexFolder = None,
    top: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How many reasons to show. Default: 10 in the table, 50 in HTML and all in JSON.",
        ),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(help="Also write the explanation to this HTML file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score two texts, and give the reasons and what differs.

    Example: esa explain "The drug is safe." "The medicine is not safe."
    """
    esa = options.open(index)
    a, b = given.texts(a, b, language=esa.index.language)
    explanation = esa.explain(a, b, top=top or (None if as_json else 10), **options.enriched)
    if explanation.score == 0 and not explanation.warnings:
        for text in next(esa.score_batches([(a, b)], **options.enriched)).empty_texts:
            warn_empty(text, esa.why_empty(text))
    if html:
        from esa_lucene.report.explanation_page import MOST_REASONS, write_page

        why = esa.explain(a, b, top=top or MOST_REASONS, **options.enriched)
        write_page(esa, why, html)
    if as_json:
        print_json(explanation.to_dict())
    else:
        print_explanation(explanation)
