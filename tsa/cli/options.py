"""Options that several commands take, each declared once."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from esa_lucene.cli import choice

if TYPE_CHECKING:
    from tsa.model import TSA

Model = Annotated[Path, typer.Option("--model", help="The folder that `tsa build` made.")]
Concepts = Annotated[
    int | None, typer.Option(help="How many of a text's concepts to use. Default: 75.")
]
Bin = Annotated[
    str | None,
    choice(
        "day|week|month|year|decade",
        "Count in this unit of time, in place of the model's finer one.",
    ),
]
AsConcept = Annotated[
    bool,
    typer.Option(
        "--concept",
        help="Count the text as a concept's title, whose words may stand apart and in any order.",
    ),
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
        typer.Option(
            "--from",
            metavar="DATE",
            help="The first day, month, year or decade to use, such as 2020-03-15 or 1990s.",
        ),
    ] = None
    end: Annotated[
        str | None,
        typer.Option("--to", metavar="DATE", help="The last day, month, year or decade to use."),
    ] = None

    def open(self, **scoring: object) -> "TSA":
        from tsa.model import TSA

        given = {name: value for name, value in scoring.items() if value is not None}
        return TSA.open(self.model, self.index, start=self.start, end=self.end, **given)


@dataclass(frozen=True)
class ScoringOptions:
    measure: Annotated[
        str | None,
        choice(
            "correlation|dtw",
            "Compare two series by correlation (the default) or by dynamic time warping.",
        ),
    ] = None
    weighting: Annotated[
        str | None,
        choice(
            "constant|linear|quadratic|exponential",
            "How much more recent times count. Default: quadratic.",
        ),
    ] = None
    match: Annotated[
        str | None,
        choice(
            "excess|mean|sum|weighted|combined",
            "How the matches make a score. The default, excess, counts only what is beyond "
            "chance and trends.",
        ),
    ] = None
    concepts: Concepts = None
    enrichment: Annotated[
        str | None,
        choice(
            "none|wiki|wikidef", "Add context to each text, as `esa score` does. Default: none."
        ),
    ] = None
    shift: Annotated[
        int | None,
        typer.Option(
            help="By how many bins one series may lead the other in a correlation. Default: 0."
        ),
    ] = None
    band: Annotated[
        int | None,
        typer.Option(help="By how many bins dynamic time warping may move a point. Default: 3."),
    ] = None
    bin: Bin = None
    control: Annotated[
        str | None,
        choice(
            "shuffled|shared",
            "Score without time, as a control: with the dates shuffled, or by shared concepts "
            "alone.",
        ),
    ] = None
