"""The routes of a collection: search, more like this, a document, clusters and duplicates."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from esa_lucene.alignment.differences import TextDifference
from esa_lucene.classification import Tag, tag
from esa_lucene.collection.clustering import MAX_CLUSTERS, Cluster
from esa_lucene.collection.duplicates import THRESHOLD, duplicate_groups
from esa_lucene.collection.exports import Answer, clusters_export, duplicates_export, hits_export
from esa_lucene.collection.filters import MAX_CONDITIONS
from esa_lucene.collection.model import Collection
from esa_lucene.collection.overview import Overview
from esa_lucene.collection.reasons import Hit
from esa_lucene.collection.snapshot import Summary
from esa_lucene.files.documents import Document
from esa_lucene.server.app import PAGE, Part
from esa_lucene.server.schemas import CSV, Body, Refusal, Text, blaming, csv_file
from esa_lucene.server.scoring import DescribedConcept, Top, View, described
from esa_lucene.server.workload import Kept

Count = Annotated[int | None, Query(ge=1, le=MAX_CLUSTERS, description="Default: chosen.")]
_WHERE = 'Conditions such as "region=north" or "date>=2020", which must all hold.'
Where = Annotated[list[str] | None, Query(max_length=MAX_CONDITIONS, description=_WHERE)]
Threshold = Annotated[float | None, Query(gt=0, le=1, description="The least score of a pair.")]
_BY = 'A field, or one of dates with a unit, as in "date:decade".'
By = Annotated[str | None, Query(max_length=300, description=_BY)]
Offset = Annotated[int, Query(ge=0)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Result = TypeVar("Result")
_COPIES_SHOWN, _RESULTS_KEPT = 10, 12


class Wanted(Body):
    top: Top = 10
    where: list[str] = Field([], max_length=MAX_CONDITIONS, description=_WHERE)
    min_relatedness: float = Field(0, ge=0, le=1)

    def limits(self) -> dict[str, Any]:
        return {"where": self.where, "min_relatedness": self.min_relatedness}


class ToSearch(Wanted):
    query: Text


class Like(Wanted):
    id: Text


class Hits(BaseModel):
    hits: list[Hit]
    headings: list[str]
    """Each hit's title, or else its first line."""
    are_weak: bool
    """Whether most likely no hit answers the query."""
    why_empty: str | None = None


class Duplicates(BaseModel):
    """A text with all its copies, or a pair of texts."""

    documents: list[Summary]
    """Of copies, the first few."""
    size: int
    score: float
    is_copy: bool
    has_conflict: bool
    differences: list[TextDifference]
    difference_lines: list[str]


class SomeDuplicates(BaseModel):
    total: int
    duplicates: list[Duplicates]


class TaggedDocument(BaseModel):
    id: str
    title: str
    heading: str
    text: str
    fields: dict[str, Any]
    tags: list[Tag]
    """Their mentions are places in the title, a line break and the text."""
    concepts: list[DescribedConcept]


class NumberedCluster(BaseModel):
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
    routes = APIRouter()
    results = Kept[Any](_RESULTS_KEPT)

    def check(where: list[str] | None, may_be_none: bool = False) -> None:
        if where:
            with blaming("where"):
                collection().snapshot.fields.chosen(where, may_be_none)

    def kept(work: Callable[..., Result], where: list[str] | None, *arguments: Any) -> Result:
        """What a method of the collection gives, which is worked out once after each change."""
        check(where)
        key = collection().snapshot.build.data, work, arguments, tuple(where or ())
        return results.get(key, lambda: work(collection(), *arguments, where=where))

    def clusters_of(count: int | None, where: list[str] | None) -> list[Cluster]:
        with blaming("clusters"):
            return kept(Collection.cluster, where, count)

    def answer(hits: list[Hit], query: str | None, body: Wanted) -> Hits:
        opened = collection()
        headings = [each.heading for each in opened.snapshot.summaries(hit.id for hit in hits)]
        why_empty = None if hits else opened.why_no_hits(query, **body.limits())
        are_weak = query is not None and opened.are_weak(query, hits)
        return Hits(hits=hits, headings=headings, are_weak=are_weak, why_empty=why_empty)

    @routes.post("/search")
    def search(body: ToSearch) -> Hits:
        """The best documents, each with a passage, its reasons and its relatedness."""
        check(body.where, may_be_none=True)
        with blaming("query"):
            hits = collection().search(body.query, body.top, **body.limits())
        return answer(hits, body.query, body)

    @routes.post("/search/csv", response_class=Response, responses=CSV)
    def search_csv(body: ToSearch) -> Response:
        found = search(body)
        asked = Answer(Document(body.query[:1000]), found.hits, found.are_weak or not found.hits)
        return csv_file("hits", *hits_export(collection(), [asked]))

    @routes.post("/like")
    def like(body: Like) -> Hits:
        """The documents that are most like one."""
        check(body.where, may_be_none=True)
        with blaming("id", 404):
            hits = collection().like(body.id, body.top, **body.limits())
        return answer(hits, None, body)

    @routes.get("/duplicates")
    def duplicates(
        threshold: Threshold = None, where: Where = None, offset: Offset = 0, limit: Limit = 20
    ) -> SomeDuplicates:
        """The groups of copies, and then the pairs that say the same, the most alike first."""
        groups = duplicate_groups(kept(Collection.duplicates, where, threshold))
        shown = [
            Duplicates(
                documents=collection().snapshot.summaries(ids[:_COPIES_SHOWN]),
                size=len(ids),
                difference_lines=pair.difference_lines(),
                **vars(pair),
            )
            for pair, ids in groups[offset : offset + limit]
        ]
        return SomeDuplicates(total=len(groups), duplicates=shown)

    @routes.get("/duplicates/csv", response_class=Response, responses=CSV)
    def duplicates_csv(threshold: Threshold = None, where: Where = None) -> Response:
        """A row for each pair."""
        pairs = kept(Collection.duplicates, where, threshold)
        return csv_file("duplicates", *duplicates_export(collection(), pairs))

    @routes.get("/document")
    def document(id: str, top: Annotated[int, Query(ge=1, le=1000)] = 10) -> TaggedDocument:
        """A document, with its tags and its heaviest concepts."""
        with blaming("id", 404):
            found = (opened := collection()).document(id)
        (tags,) = tag(opened.esa, [f"{found.title}\n{found.text}"], top)
        concepts = described(opened.esa, found.whole, top).concepts
        heading = Summary.of(found).heading
        return TaggedDocument(**found._asdict(), heading=heading, tags=tags, concepts=concepts)

    @routes.get("/clusters")
    def all_clusters(clusters: Count = None, where: Where = None) -> list[NumberedCluster]:
        """The largest first. The first call after a change works them out."""
        return [
            NumberedCluster(number=at, **vars(each))
            for at, each in enumerate(clusters_of(clusters, where), 1)
        ]

    @routes.get("/clusters/documents")
    def members(
        number: Annotated[int, Query(ge=1)],
        clusters: Count = None,
        where: Where = None,
        offset: Offset = 0,
        limit: Limit = 20,
    ) -> Members:
        """One cluster's, the most typical first."""
        if number > len(found := clusters_of(clusters, where)):
            raise Refusal(
                404, f"number: There are {len(found)} clusters. Ask for one of those.", "number"
            )
        cluster = found[number - 1]
        documents = collection().snapshot.summaries(cluster.ids[offset : offset + limit])
        return Members(name=cluster.name, size=cluster.size, documents=documents)

    @routes.get("/clusters/csv", response_class=Response, responses=CSV)
    def clusters_csv(clusters: Count = None, where: Where = None) -> Response:
        """Each document's cluster."""
        return csv_file("clusters", *clusters_export(collection(), clusters_of(clusters, where)))

    @routes.get("/overview")
    def overview(by: By = None, clusters: Count = None, where: Where = None) -> Overview:
        """The themes, the most named, and what sets apart the groups that a field makes."""
        with blaming("by" if by else "clusters"):
            return kept(Collection.overview, where, by, clusters)

    @routes.get("/overview/view")
    def overview_view(by: By = None, clusters: Count = None, where: Where = None) -> View:
        """The same as HTML, for /style.css."""
        return View(html=overview(by, clusters, where).view())

    @routes.get("/overview/html", response_class=HTMLResponse)
    def overview_page(by: By = None, clusters: Count = None, where: Where = None) -> Response:
        """The same as a file that needs no other."""
        headers = {"content-disposition": 'attachment; filename="overview.html"'}
        return HTMLResponse(overview(by, clusters, where).to_html(), headers=headers)

    @lru_cache(maxsize=1)
    def describe(data: Path) -> dict[str, Any]:
        snapshot, words = collection().snapshot, []
        for first in snapshot.summaries(sorted(snapshot.ids())[:1]):
            words = f"{first.title if ' ' in first.title else ''} {first.opening}".split()
        return {
            "name": snapshot.build.folder.name,
            "documents": len(snapshot),
            "fields": list(map(asdict, collection().describe_fields())),
            "threshold": THRESHOLD,
            "example": " ".join(words[:5]),
        }

    scripts = [PAGE / "collection.js"]
    return Part("collection", routes, lambda: describe(collection().snapshot.build.data), scripts)
