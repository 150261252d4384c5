"""The routes of an index: scores, explanations and concepts, with those of tags and labels."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from esa_lucene.base.pages import MOST_REASONS
from esa_lucene.model import ESA
from esa_lucene.scoring.explanation import Explanation
from esa_lucene.scoring.page import explanation_view
from esa_lucene.server.app import PAGE, Part
from esa_lucene.server.classifying import classifying_routes
from esa_lucene.server.schemas import MAX_BATCH, Body, Enriched, Text, Texts, blaming
from esa_lucene.server.workload import PairPool

Top = Annotated[int, Field(ge=1, le=1000)]
_EXAMPLE = {
    "a": "A storm flooded the coast and destroyed many houses.",
    "b": "The hurricane left thousands of people homeless.",
    "c": "The goalkeeper saved a penalty in the last minute.",
    "labels": [
        "weather = storm, rain, wind",
        "money = bank, loan, price",
        "sport = football, team",
    ],
}


class Pairs(Enriched):
    pairs: Annotated[list[tuple[Text, Text]], Field(max_length=MAX_BATCH)]


class Scores(BaseModel):
    scores: list[float]


class Pair(Enriched):
    a: Text
    b: Text
    top: Top = 10


class View(BaseModel):
    html: str


class OneText(Enriched):
    text: Text
    top: Top = 10


class DescribedConcept(BaseModel):
    title: str
    weight: float
    id: str
    kind: str
    url: str | None
    abstract: str = ""


class Concepts(BaseModel):
    concepts: list[DescribedConcept]
    why_empty: str | None = None


class ToCheck(Body):
    texts: Texts


class LanguageWarnings(BaseModel):
    warnings: list[str]


def described(esa: ESA, text: str, top: int, **enrichment: Any) -> Concepts:
    """A text's concepts, with their abstracts."""
    found = esa.concepts(text, top, **enrichment)
    abstracts = esa.abstracts(concept.column for concept in found)
    concepts = [
        DescribedConcept(**concept.to_dict(), abstract=about)
        for concept, about in zip(found, abstracts, strict=True)
    ]
    return Concepts(
        concepts=concepts, why_empty=None if found else f"The text {esa.why_empty(text)}."
    )


def scoring_part(esa: Callable[[], ESA]) -> Part:
    routes = APIRouter()
    pool = PairPool(lambda pairs, options: esa().score_pairs(pairs, **options).tolist())

    @routes.post("/score")
    async def score(body: Pairs) -> Scores:
        """Each pair's relatedness, from 0 to 1, in order."""
        with blaming("enrichment"):
            return Scores(scores=await pool.scores(body.pairs, body.chosen()))

    @routes.post("/explain")
    def explain(body: Pair) -> Explanation:
        """A score, split among its reasons."""
        with blaming("enrichment"):
            return esa().explain(body.a, body.b, top=body.top, **body.chosen())

    @routes.post("/explain/view")
    def view(body: Pair) -> View:
        """The same as HTML, for /style.css."""
        with blaming("enrichment"):
            why = esa().explain(body.a, body.b, top=min(body.top, MOST_REASONS), **body.chosen())
        return View(html=explanation_view(why))

    @routes.post("/concepts")
    def concepts(body: OneText) -> Concepts:
        """The heaviest concepts of a text, with their abstracts."""
        with blaming("enrichment"):
            return described(esa(), body.text, body.top, **body.chosen())

    @routes.post("/language")
    def language(body: ToCheck) -> LanguageWarnings:
        """A sentence for each text that seems not to be in the index's language."""
        check = esa().language_check
        return LanguageWarnings(warnings=[*filter(None, map(check.warning, body.texts))])

    routes.include_router(classifying_routes(esa))
    views = [PAGE / f"{name}.js" for name in ("compare", "tags", "concepts", "classify")]
    return Part("index", routes, lambda: _describe(esa()), views)


@lru_cache(maxsize=1)
def _describe(esa: ESA) -> dict[str, Any]:
    index = esa.index
    return {
        "name": index.folder.name,
        "recipe": index.recipe.name,
        "language": index.language,
        "wikipedia": index.wikipedia,
        "k": esa.k,
        "articles": index.articles[esa.k],
        "fingerprint": esa.fingerprint,
        "statement": esa.statement(),
        "example": _example(esa),
    }


def _example(esa: ESA) -> dict[str, Any]:
    """Ours, if this index knows its words; else some of the index's own."""
    a, b, _, labels = _EXAMPLE.values()
    descriptions = (label.partition("=")[2] for label in labels)
    if (
        esa.index.language == "en"
        and all(esa.is_known(descriptions))
        and esa.relatedness(str(a), str(b))
    ):
        return _EXAMPLE
    columns = range(min(esa.index.articles[esa.k], 20))
    articles = zip(esa.titles(columns), esa.abstracts(columns), strict=True)
    known = {
        title.replace("=", " "): about for title, about in articles if esa.is_known([about])[0]
    } or {"": ""}
    first, *others = known.values()
    second = max(others or [first], key=lambda text: esa.relatedness(first, text))
    return {
        "a": first,
        "b": second,
        "c": second,
        "labels": [f"{t} = {about[:150]}" for t, about in known.items()][:3],
    }
