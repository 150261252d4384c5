"""The choices of a TSA score. None needs a rebuild."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from esa_lucene.base import Settings

Bins = Annotated[int, Meta(ge=0, le=400)]


@dataclass(frozen=True)
class TemporalScoring(Settings):
    measure: Literal["correlation", "dtw"] = "correlation"
    weighting: Literal["constant", "linear", "quadratic", "exponential"] = "quadratic"
    match: Literal["excess", "mean", "sum", "weighted", "combined"] = "excess"
    concepts: Annotated[int, Meta(ge=1, le=2000)] = 75
    """How many concepts stand for a text."""
    enrichment: Literal["none", "wiki", "wikidef"] = "none"
    """Take a text's concepts from ESA with this balanced context. The authors use none."""
    minimum_documents: Annotated[int, Meta(ge=0)] = 3
    shift: Bins = 0
    """For correlation: the largest shift, in bins."""
    band: Bins = 3
    """For DTW: how far a path may leave the diagonal, in bins that have documents."""
    bin: Literal[None, "day", "week", "month", "year", "decade"] = None
    """Merge the model's bins into these."""
    start: str | int | None = None
    end: str | int | None = None
    """The period, as `--from` and `--to` take it."""
    control: Literal[None, "shuffled", "shared"] = None
    """Take time away: give the documents each other's dates, or match equal names alone."""
    temporal_weight: Annotated[float, Meta(ge=0, le=10)] = 0.3
    """For `combined`: the weight of TSA's score, where the root of ESA's has 1."""

    def __post_init__(self) -> None:
        for name in ("start", "end"):
            if isinstance(day := getattr(self, name), date):
                object.__setattr__(self, name, str(day)[:10])
        super().__post_init__()
