"""The routes that give texts labels and tags."""

from collections.abc import Callable
from itertools import starmap
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Base64Bytes, BaseModel, Field

from esa_lucene.base.errors import InputError
from esa_lucene.classification import Classification, Tag, tag
from esa_lucene.classification.classifying import Classifier, labelled_row
from esa_lucene.classification.examples import MAX_EXAMPLES, read_examples
from esa_lucene.files import ReadOptions, SourceFiles, Tally
from esa_lucene.files.documents import Document
from esa_lucene.files.records import TEXTS
from esa_lucene.model import ESA
from esa_lucene.server import schemas
from esa_lucene.server.schemas import MAX_BATCH, Body, Enriched, Text, Texts, blaming, check_answer
from esa_lucene.server.workload import take_long_turn
from esa_lucene.sources.reading import read_documents

_MOST_LABELS = 1000


class LabelledText(Body):
    text: Text
    label: Text


class Labelling(Enriched):
    labels: Annotated[
        dict[Text, Text], Field(max_length=_MOST_LABELS, description="Names and descriptions.")
    ] = Field(default_factory=dict)
    examples: Annotated[
        list[LabelledText],
        Field(max_length=MAX_EXAMPLES, description="They correct the labels, or stand for them."),
    ] = Field(default_factory=list)
    adapt: bool = False
    min_confidence: float = Field(0, ge=0, le=1)

    def results(self, esa: ESA, items: list[Any]) -> tuple[Classifier, list[Any]]:
        """As `Classifier.classify` gives them."""
        labels = {name: about or name for name, about in self.labels.items()}
        examples = [(example.text, example.label) for example in self.examples]
        names = {*labels, *(label for _, label in examples)}
        check_answer(len(items) * sum(1 + len(name) // 30 for name in names))
        field = "examples" if examples and not labels else "labels"
        with blaming("enrichment" if self.enrichment == "wordnet" else field):
            classifier = Classifier(esa, labels, read_examples(examples), **self.chosen())
            return classifier, [*classifier.classify(items, 3, self.adapt, self.min_confidence)]


class ToClassify(Labelling):
    texts: Texts


class FileToClassify(Labelling):
    name: Annotated[str, Field(max_length=255, description="Its suffix may tell the format.")]
    content: Base64Bytes
    columns: Annotated[str | None, Field(max_length=1000, description="As --columns.")] = None

    def documents(self, language: str) -> list[Document]:
        """Unpacked, they are held to the limits of any request."""
        found, size = list[Document](), 0
        with blaming("content"):
            files = SourceFiles.of_bytes(self.content, self.name, language)
            shape, options = TEXTS._replace(with_row=True), ReadOptions(self.columns)
            for document in read_documents(files, shape, options, Tally()):
                found.append(document)
                size += len(document.text) + sum(map(len, document.fields.values()))
                if len(found) > MAX_BATCH or size > 4 * schemas.MAX_BODY_BYTES:
                    raise InputError("The file holds too much. Split it, or use `esa classify`.")
        return found


class Classified(BaseModel):
    results: list[Classification]
    added_labels: list[str]
    """Those that only the examples have, where `labels` are given. Each may be a typo."""


class ToTag(Enriched):
    texts: Texts
    top: Annotated[int, Field(ge=1, le=1000, description="The most tags that a text gets.")] = 5


def classifying_routes(esa: Callable[[], ESA]) -> APIRouter:
    """On whichever index `esa` gives at the time."""
    routes = APIRouter()

    @routes.post("/classify")
    def classify_all(body: ToClassify) -> Classified:
        """Each text's label, or null if none fits, with its confidence, reasons and scores."""
        classifier, found = body.results(esa(), body.texts)
        added = classifier.names[len(body.labels) :] * bool(body.labels)
        return Classified(results=[result for _, result in found], added_labels=added)

    @routes.post("/classify/csv", response_class=Response, responses=schemas.CSV)
    def classify_file(body: FileToClassify) -> Response:
        """Every row and column of a file, with its label, as `esa classify --out` writes them."""
        take_long_turn()
        classifier, found = body.results(opened := esa(), body.documents(opened.index.language))
        return schemas.csv_file("labels", classifier.columns(), starmap(labelled_row, found))

    @routes.post("/tag")
    def tag_all(body: ToTag) -> list[list[Tag]]:
        """For each text, the articles that it names, with their places, or that it is about."""
        check_answer(len(body.texts) * body.top * 10)
        with blaming("enrichment"):
            return list(tag(esa(), body.texts, body.top, **body.chosen()))

    return routes
