"""Options that several commands take, and the model that they open."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from tsa.model import TSA


def _choice(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Model = Annotated[Path, typer.Option("--model", help="The folder that `tsa build` made.")]
MovedIndex = Annotated[
    Path | None, typer.Option("--index", help="The model's ESA index or tags, if they have moved.")
]
Measure = Annotated[str | None, _choice("correlation|dtw", "Default: correlation.")]
Weighting = Annotated[
    str | None, _choice("constant|linear|quadratic|exponential", "w(t). Default: quadratic.")
]
Match = Annotated[
    str | None,
    _choice("mean|sum|weighted|combined", "Default: mean. The last two are our variants."),
]
Concepts = Annotated[int | None, typer.Option(help="Concepts for each text. Default: 75.")]
Enrichment = Annotated[str | None, _choice("none|wiki|wikidef", "ESA's context. Default: none.")]
Shift = Annotated[
    int | None, typer.Option(help="Correlation's largest shift, in bins. Default: 0.")
]
Band = Annotated[int | None, typer.Option(help="DTW's band, in bins. Default: 3.")]
Bin = Annotated[str | None, _choice("day|week|month|year", "Merge the model's bins into these.")]
Control = Annotated[str | None, _choice("shuffled|shared", "Score with time taken away.")]
DateOrder = Annotated[str | None, _choice("dmy|mdy", "How to read dates such as 01/02/2024.")]


def open_scored(context: typer.Context) -> "TSA":
    """Open the model with whichever scoring options the command has."""
    from dataclasses import fields

    from tsa.model import TSA
    from tsa.settings import TemporalScoring

    given = context.params
    names = (setting.name for setting in fields(TemporalScoring))
    scoring = {name: given[name] for name in names if given.get(name) is not None}
    return TSA.open(given["model"], given["index"], **scoring)
