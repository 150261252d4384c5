"""The routes about time, which `tsa serve` adds to the application of `esa serve`."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter
from pydantic import Field

from esa_lucene.server import Body, Kept, Part, blaming
from tsa.explore.bursts import Burst
from tsa.explore.naming import informative
from tsa.explore.related import Related
from tsa.model import MOST_ROWS, TSA
from tsa.plots import MOST_LINES, drawn
from tsa.series.span import BINS, Bin, Period, can_merge
from tsa.series.timeline import Passage, Point

Phrase = Annotated[str, Field(max_length=1000)]
Date = Annotated[str | None, Field(max_length=80, examples=["2020-03-15", "2020", "1990s"])]
Top = Annotated[int, Field(ge=1, le=200)]
Passages = Annotated[int, Field(ge=0, le=20)]
_ANSWERS_KEPT, _PAGE = 64, Path(__file__).with_name("page")
_ENDS = "The start", "The end"


class InPeriod(Body):
    start: Date = None
    end: Date = None
    bin: Bin | None = None

    def of(self, tsa: TSA) -> TSA:
        with blaming("end"):
            Period.of(None, self.end, _ENDS)
        with blaming("start"):
            Period.of(self.start, self.end, _ENDS)
            within = tsa.variant(**self.model_dump(include={"start", "end"}, exclude_none=True))
        with blaming("bin"):
            return within.variant(bin=self.bin)


class SeriesOf(InPeriod):
    texts: Annotated[list[Phrase], Field(min_length=1, max_length=MOST_LINES)]
    concept: bool = False


class Lines(Body):
    bin: str
    first: str
    last: str
    """The days that `start` and `end` name, which may lie inside a bin."""
    lines: list[list[Point]]


class AboutText(InPeriod):
    text: Phrase
    concept: bool = False
    top: Top = 10


class PassagesOf(AboutText):
    offset: Annotated[int, Field(ge=0, le=MOST_ROWS)] = 0


class RelatedTo(AboutText):
    shift: Annotated[int | None, Field(ge=0, le=60)] = None
    passages: Passages = 0


class BurstsIn(InPeriod):
    text: Annotated[Phrase | None, Field(description="For its own bursts.")] = None
    concept: bool = False
    top: Top = 10
    passages: Annotated[Passages | None, Field(description="Default: 2 with a text.")] = None


def time_part(tsa: Callable[[], TSA]) -> Part:
    routes, answers = APIRouter(), Kept[Any](_ANSWERS_KEPT)

    def kept(body: InPeriod, answer: Callable[[TSA], Any]) -> Any:
        chosen = body.of(model := tsa())
        with blaming("text"):
            key = model.stored.key, type(body), body.model_dump_json()
            return answers.get(key, lambda: answer(chosen))

    @routes.post("/series")
    def series(body: SeriesOf) -> Lines:
        """Each text's counts and shares. The default bin is the finest that a plot can show."""
        timeline = drawn(body.of(tsa()))
        with blaming("texts"):
            lines = [timeline.points(text, body.concept) for text in body.texts]
        first, last = map(str, timeline.period)
        return Lines(bin=timeline.unit, first=first, last=last, lines=lines)

    @routes.post("/related")
    def related(body: RelatedTo) -> list[Related]:
        """What rises with a text, and shares its documents or its concepts."""
        shift: dict[str, Any] = {} if body.shift is None else {"shift": body.shift}
        asked = body.text, body.top, body.concept, body.passages
        return kept(body, lambda chosen: chosen.related(*asked, **shift))

    @routes.post("/bursts")
    def bursts(body: BurstsIn) -> list[Burst]:
        """What stood out in a period, or when a text did."""
        return kept(
            body, lambda chosen: chosen.bursts(body.text, body.top, body.passages, body.concept)
        )

    @routes.post("/passages")
    def passages(body: PassagesOf) -> list[Passage]:
        """From the bins of the period in which a text peaks."""
        chosen = body.of(tsa())
        with blaming("text"):
            return chosen.passages(body.text, body.top, body.concept, body.offset)

    assets = [*_PAGE.glob("chart.*"), *_PAGE.glob("uplot/uPlot.*")]
    return Part("model", routes, lambda: _describe(tsa()), [_PAGE / "time.js"], assets)


@lru_cache(maxsize=1)
def _describe(tsa: TSA) -> dict[str, Any]:
    stored = tsa.stored
    example = [
        word
        for word in ("war", "peace")
        if word in stored.numbers and stored.documents[stored.numbers[word]]
    ]
    commonest = (
        stored.names[row] for row in informative(stored, np.argsort(-stored.documents)[:500])
    )
    return {
        "name": stored.folder.name,
        **{key: stored.details[key] for key in ("first", "last", "bin", "ngrams")},
        "documents": stored.details["records"]["used"],
        "bins": [unit for unit in BINS if can_merge(stored.unit, unit)],
        "example": example or [name for name in commonest if " " not in name][:2],
    }
