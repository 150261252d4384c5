"""The commands that compare texts: score and explain."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from esa_lucene.base.progress import log
from esa_lucene.cli.options import AsJson, IndexFolder, OutFile, ScoringOptions
from esa_lucene.cli.printing import deliver_scores, print_explanation, print_json
from esa_lucene.cli.texts import PairArguments, Text, TextArguments


def score(
    given: PairArguments,
    options: ScoringOptions,
    index: IndexFolder = None,
    out: OutFile = None,
    as_json: AsJson = False,
) -> None:
    """Say how related two texts are, from 0 to 1, or score each row of a file.

    Example: esa score "a cup of tea" "hot coffee"
    """
    esa = options.open(index)
    batches = partial(esa.score_batches, **options.enriched)
    deliver_scores(given, esa.index.language, batches, esa.why_empty, out, as_json)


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
    from esa_lucene.base.pages import MOST_REASONS
    from esa_lucene.base.writing import Outputs
    from esa_lucene.scoring.page import explanation_page

    esa = options.open(index)
    a, b = given.texts(a, b, language=esa.index.language)
    most = top or (None if as_json else MOST_REASONS if html else 10)
    why = esa.explain(a, b, top=most, **options.enriched)
    for cause in [] if why.warnings else why.why_empty:
        log.warning("%s So the score is 0.", cause)
    if html:
        page = explanation_page(why.first(MOST_REASONS)).encode()
        Outputs(html.parent, "esa-explain").write({html.name: page})
    if as_json:
        print_json(why.to_dict())
    else:
        print_explanation(why.first(top or 10))
