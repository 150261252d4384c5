"""The routes that give texts labels and tags."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from esa_lucene.classification import Classification, Tag, classify, tag
from esa_lucene.classification.examples import MAX_EXAMPLES
from esa_lucene.model import ESA
from esa_lucene.server.schemas import Body, Enriched, Text, Texts, blaming, check_answer

_MOST_LABELS = 1000


class LabelledText(Body):
    text: Text
    label: Text


class ToClassify(Enriched):
    texts: Texts
    labels: Annotated[
        dict[Text, Text], Field(max_length=_MOST_LABELS, description="Names and descriptions.")
    ] = Field(default_factory=dict)
    examples: Annotated[
        list[LabelledText],
        Field(max_length=MAX_EXAMPLES, description="They correct the labels, or stand for them."),
    ] = Field(default_factory=list)
    adapt: bool = False


class Classified(BaseModel):
    results: list[Classification]


def classifying_routes(esa: Callable[[], ESA]) -> APIRouter:
    """`POST /classify`, on whichever index `esa` gives at the time."""
    routes = APIRouter()

    @routes.post("/classify")
    def classify_all(body: ToClassify) -> Classified:
        """Each text's label, or null if none fits, with its confidence, reasons and scores."""
        labels = {name: about or name for name, about in body.labels.items()}
        examples = [(example.text, example.label) for example in body.examples]
        names = {*labels, *(label for _, label in examples)}
        check_answer(len(body.texts) * sum(1 + len(name) // 30 for name in names))
        field = "examples" if examples and not labels else "labels"
        with blaming("enrichment" if body.enrichment == "wordnet" else field):
            options: dict[str, Any] = body.chosen() | {"adapt": body.adapt, "examples": examples}
            return Classified(results=list(classify(esa(), body.texts, labels, **options)))

    return routes


class ToTag(Enriched):
    texts: Texts
    top: Annotated[int, Field(ge=1, le=1000, description="The most tags that a text gets.")] = 5


def tagging_routes(esa: Callable[[], ESA]) -> APIRouter:
    """`POST /tag`, on whichever index `esa` gives at the time."""
    routes = APIRouter()

    @routes.post("/tag")
    def tag_all(body: ToTag) -> list[list[Tag]]:
        """For each text, the articles that it names, with their places, or that it is about."""
        check_answer(len(body.texts) * body.top * 10)
        with blaming("enrichment"):
            return list(tag(esa(), body.texts, body.top, **body.chosen()))

    return routes
