"""Options that several commands take, and the model that they open."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from esa_lucene.model import ESA

_SCORING = "Overrides the recipe: "

IndexFolder = Annotated[Path, typer.Option("--index", help="The folder that `esa build` made.")]
K = Annotated[
    int | None, typer.Option("--k", help="Which index to use. Default: 200, or the only K built.")
]
Enrichment = Annotated[
    str | None,
    typer.Option(metavar="none|wordnet|wiki|wikidef", help="Context to add. Default: none."),
]
Context = Annotated[
    str | None,
    typer.Option(
        metavar="literal|balanced",
        help="How context is added. Default: literal for wordnet, else balanced.",
    ),
]
ScoringFile = Annotated[
    Path | None, typer.Option("--scoring", help="Score by this recipe file, as `esa tune` writes.")
]
Concepts = Annotated[
    int | None, typer.Option(help=_SCORING + "how many concepts a vector keeps; 0 keeps all.")
]
Norm = Annotated[
    str | None,
    typer.Option(metavar="sqrt|length|none", help=_SCORING + "the article length norm."),
]
Coord = Annotated[
    bool | None,
    typer.Option("--coord/--no-coord", help=_SCORING + "favour articles that match more words."),
]
TextVector = Annotated[
    str | None,
    typer.Option(metavar="query|sum", help=_SCORING + "one query, or a sum of word vectors."),
]


def open_esa(index: Path, k: int | None, scoring: Path | None = None, **overrides: Any) -> "ESA":
    """Open an index with the scoring options that the user gave."""
    from esa_lucene.model import ESA

    given = {name: value for name, value in overrides.items() if value is not None}
    return ESA.open(index, k, recipe=scoring, **given)
