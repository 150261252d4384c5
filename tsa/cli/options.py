"""Options that several commands take, each declared once."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.cli import choice

if TYPE_CHECKING:
    from tsa.model import TSA

Model = Annotated[Path, typer.Option("--model", help="The folder that `tsa build` made.")]
Concepts = Annotated[int | None, typer.Option(help="Concepts for each text. Default: 75.")]
Bin = Annotated[str | None, choice("day|week|month|year", "Merge the model's bins into these.")]
DateOrder = Annotated[str | None, choice("dmy|mdy|ymd", "How to read dates such as 01/02/2024.")]


@dataclass(frozen=True)
class ModelOptions:
    model: Model
    index: Annotated[
        Path | None, typer.Option(help="The model's ESA index or tags, if they have moved.")
    ] = None

    def open(self, **scoring: object) -> "TSA":
        from tsa.model import TSA

        given = {name: value for name, value in scoring.items() if value is not None}
        return TSA.open(self.model, self.index, **given)


@dataclass(frozen=True)
class ScoringOptions:
    measure: Annotated[str | None, choice("correlation|dtw", "Default: correlation.")] = None
    weighting: Annotated[
        str | None, choice("constant|linear|quadratic|exponential", "w(t). Default: quadratic.")
    ] = None
    match: Annotated[
        str | None,
        choice("mean|sum|weighted|combined", "Default: mean. The last two are our variants."),
    ] = None
    concepts: Concepts = None
    enrichment: Annotated[
        str | None, choice("none|wiki|wikidef", "ESA's context. Default: none.")
    ] = None
    shift: Annotated[
        int | None, typer.Option(help="Correlation's largest shift, in bins. Default: 0.")
    ] = None
    band: Annotated[int | None, typer.Option(help="DTW's band, in bins. Default: 3.")] = None
    bin: Bin = None
    control: Annotated[str | None, choice("shuffled|shared", "Score with time taken away.")] = None
