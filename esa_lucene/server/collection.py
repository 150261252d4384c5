"""The routes of a collection: search, more like this, a document, and clusters."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from esa_lucene.base.exports import records_csv
from esa_lucene.classification import Tag, tag
from esa_lucene.collection.clustering import MAX_CLUSTERS, MEMBER, Cluster, member_records
from esa_lucene.collection.model import Collection
from esa_lucene.collection.searching import HIT_RECORD, Hit, hit_records
from esa_lucene.collection.summaries import Summary
from esa_lucene.server.app import PAGE, Part
from esa_lucene.server.schemas import Body, Refusal, Text, blaming
from esa_lucene.server.scoring import DescribedConcept, Top, described
from esa_lucene.server.workload import Kept

Count = Annotated[int | None, Query(ge=1, le=MAX_CLUSTERS, description="Default: chosen.")]
_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}


class ToSearch(Body):
    query: Text
    top: Top = 10


class Like(Body):
    id: Text
    top: Top = 10


class Hits(BaseModel):
    hits: list[Hit]
    why_empty: str | None = None


class TaggedDocument(BaseModel):
    id: str
    title: str
    text: str
    tags: list[Tag]
    """Their mentions are places in the title, a line break and the text."""
    concepts: list[DescribedConcept]


class Overview(BaseModel):
    number: int
    name: str
    size: int
    concepts: list[str]
    typical: list[Summary]


class Members(BaseModel):
    name: str
    size: int
    documents: list[Summary]


def collection_part(collection: Callable[[], Collection]) -> Part:
    routes, kept = APIRouter(), Kept[list[Cluster]](4)

    def clusters_of(count: int | None) -> list[Cluster]:
        with blaming("clusters"):
            return kept.get((collection().version, count), lambda: collection().cluster(count))

    @routes.post("/search")
    def search(body: ToSearch) -> Hits:
        """The best documents, each with a passage and its reasons."""
        with blaming("query"):
            hits = (own := collection()).search(body.query, body.top)
        return Hits(
            hits=hits, why_empty=None if hits else f"The query {own.why_no_hits(body.query)}."
        )

    @routes.post("/search/csv", response_class=Response, responses=_CSV)
    def search_csv(body: ToSearch) -> Response:
        return _csv(
            "hits", records_csv(HIT_RECORD, hit_records(body.query[:1000], search(body).hits))
        )

    @routes.post("/like")
    def like(body: Like) -> Hits:
        """The documents that are most like one."""
        with blaming("id", 404):
            hits = collection().like(body.id, body.top)
        return Hits(hits=hits, why_empty=None if hits else "No other document is like this one.")

    @routes.get("/document")
    def document(id: str, top: Annotated[int, Query(ge=1, le=1000)] = 10) -> TaggedDocument:
        """A document, with its tags and its heaviest concepts."""
        with blaming("id", 404):
            found = (own := collection()).document(id)
        (tags,) = tag(own.esa, [f"{found.title}\n{found.text}"], top)
        concepts = described(own.esa, found.whole, top).concepts
        return TaggedDocument(
            id=found.id, title=found.title, text=found.text, tags=tags, concepts=concepts
        )

    @routes.get("/clusters")
    def overview(clusters: Count = None) -> list[Overview]:
        """The largest first. The first call after a change works them out."""
        return [
            Overview(number=at, **vars(each)) for at, each in enumerate(clusters_of(clusters), 1)
        ]

    @routes.get("/clusters/documents")
    def members(
        number: Annotated[int, Query(ge=1)],
        clusters: Count = None,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    ) -> Members:
        """One cluster's, the most typical first."""
        if number > len(found := clusters_of(clusters)):
            raise Refusal(
                404, f"number: There are {len(found)} clusters. Ask for one of those.", "number"
            )
        own = found[number - 1]
        return Members(
            name=own.name,
            size=own.size,
            documents=collection().summaries(own.ids[offset : offset + limit]),
        )

    @routes.get("/clusters/csv", response_class=Response, responses=_CSV)
    def clusters_csv(clusters: Count = None) -> Response:
        """Each document's cluster."""
        return _csv(
            "clusters",
            records_csv(MEMBER, member_records(clusters_of(clusters), collection().titles)),
        )

    @lru_cache(maxsize=1)
    def describe(version: str) -> dict[str, Any]:
        own = collection()
        some = own.summaries(own.ids()[:1])
        words = (
            f"{first.title if ' ' in first.title else ''} {first.opening}".split() for first in some
        )
        return {
            "name": own.folder.name,
            "documents": len(own),
            "example": " ".join(next(words, [])[:5]),
        }

    return Part(
        "collection", routes, lambda: describe(collection().version), [PAGE / "collection.js"]
    )


def _csv(name: str, content: bytes) -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}.csv"'}
    return Response(content, headers=headers, media_type="text/csv")
