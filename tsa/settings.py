"""The choices of a TSA score. None needs a rebuild."""

from dataclasses import dataclass
from typing import Literal

from esa_lucene.errors import InputError
from esa_lucene.recipe import Settings

MOST_CONCEPTS = 2000
LARGEST_SHIFT = 400


@dataclass(frozen=True)
class TemporalScoring(Settings):
    measure: Literal["correlation", "dtw"] = "correlation"
    weighting: Literal["constant", "linear", "quadratic", "exponential"] = "quadratic"
    match: Literal["mean", "sum", "weighted", "combined"] = "mean"
    concepts: int = 75
    """How many concepts stand for a text."""
    enrichment: Literal["none", "wiki", "wikidef"] = "none"
    """Take a text's concepts from ESA with this balanced context. The slides use none."""
    minimum_documents: int = 3
    shift: int = 0
    """For correlation: the largest shift, in bins."""
    band: int = 3
    """For DTW: how far a path may leave the diagonal, in bins that have documents."""
    bin: Literal[None, "day", "week", "month", "year"] = None
    """Merge the model's bins into these."""
    control: Literal[None, "shuffled", "shared"] = None
    """Take time away: give the documents each other's dates, or match equal names alone."""
    temporal_weight: float = 0.3
    """For `combined`: the weight of TSA's score, where the root of ESA's has 1."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.concepts <= MOST_CONCEPTS:
            raise InputError(f"concepts must be from 1 to {MOST_CONCEPTS:,}, not {self.concepts}.")
        if max(self.shift, self.band) > LARGEST_SHIFT:
            raise InputError(f"A shift or band is at most {LARGEST_SHIFT} bins. Use larger bins.")
