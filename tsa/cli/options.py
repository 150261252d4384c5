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
Bin = Annotated[
    str | None, choice("day|week|month|year|decade", "Merge the model's bins into these.")
]
AsConcept = Annotated[
    bool, typer.Option("--concept", help="The text is a concept's title, found as in scoring.")
]
Passages = Annotated[int, typer.Option(min=0, help="How many passages to show for each row.")]
DateOrder = Annotated[str | None, choice("dmy|mdy|ymd", "How to read dates such as 01/02/2024.")]


@dataclass(frozen=True)
class ModelOptions:
    model: Model
    index: Annotated[
        Path | None, typer.Option(help="The model's ESA index or tags, if they have moved.")
    ] = None
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="DATE", help="Such as 2020-03-15, 2020 or 1990s."),
    ] = None
    end: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="The last day, month or year to use.")
    ] = None

    def open(self, **scoring: object) -> "TSA":
        from tsa.model import TSA

        given = {name: value for name, value in scoring.items() if value is not None}
        return TSA.open(self.model, self.index, start=self.start, end=self.end, **given)


@dataclass(frozen=True)
class ScoringOptions:
    measure: Annotated[str | None, choice("correlation|dtw", "Default: correlation.")] = None
    weighting: Annotated[
        str | None, choice("constant|linear|quadratic|exponential", "w(t). Default: quadratic.")
    ] = None
    match: Annotated[
        str | None,
        choice("excess|mean|sum|weighted|combined", "Default: excess, over chance and trends."),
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
