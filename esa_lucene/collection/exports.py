"""Hits, clusters and duplicates as the rows of a table, with their documents' fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from esa_lucene.base.texts import shortened
from esa_lucene.collection.fields import as_columns, stored_fields
from esa_lucene.collection.model import Collection
from esa_lucene.collection.reasons import Hit
from esa_lucene.files.documents import Document

if TYPE_CHECKING:
    from esa_lucene.collection.clustering import Cluster
    from esa_lucene.collection.duplicates import Duplicate

Record = Mapping[str, Any]
Export = tuple[Record, Iterator[Record]]
"""A row with every column, in a value of its type; and the rows."""
_CHARACTERS_OF_A_DUPLICATE = 1000


class Answer(NamedTuple):
    query: Document
    """Its fields are the row that it was read from."""
    hits: Sequence[Hit]
    are_weak: bool
    """True too if there are no hits."""


def hits_export(collection: Collection, answers: Iterable[Answer]) -> Export:
    """A row for each hit, and one without a rank for a query that has none."""
    names = collection.field_names
    of_hits = {"rank": 0, "id": "", "title": "", "score": 0.0, "passage": ""}
    of_hits |= {"words": [""], "concepts": [""], "relatedness": 0.0}
    example = {"query": ""} | of_hits | _field_columns(names, "fields")

    def records() -> Iterator[Record]:
        for query, hits, are_weak in answers:
            asked = {"query": query.id, "are_weak": are_weak, "row": query.fields}
            for rank, hit in enumerate(hits, 1):
                yield asked | vars(hit) | {"rank": rank, "fields": as_columns(hit.fields, names)}
            if not hits:
                yield asked | dict.fromkeys(of_hits) | {"fields": as_columns({}, names)}

    return example | {"are_weak": False, "row": {}}, records()


def clusters_export(collection: Collection, clusters: Sequence["Cluster"]) -> Export:
    """A row for each document. Rank 1 is a cluster's most typical."""
    names, snapshot = collection.field_names, collection.snapshot
    example = {"id": "", "title": "", "cluster": 0, "name": "", "rank": 0}

    def records() -> Iterator[Record]:
        for number, cluster in enumerate(clusters, 1):
            numbers = snapshot.numbers(cluster.ids)
            titles = snapshot.reader.strings("title", numbers)
            members = zip(cluster.ids, titles, stored_fields(snapshot.reader, numbers), strict=True)
            for rank, (id, title, fields) in enumerate(members, 1):
                record = dict(zip(example, (id, title, number, cluster.name, rank), strict=True))
                yield record | {"fields": as_columns(fields, names)}

    return example | _field_columns(names, "fields"), records()


def duplicates_export(collection: Collection, pairs: Sequence["Duplicate"]) -> Export:
    """A row for each pair, with the opening of both texts."""
    names = collection.field_names
    example = {"a": "", "b": "", "score": 0.0, "is_copy": False, "differences": ""}
    example |= {"a_text": "", "b_text": "", "has_conflict": False}
    example |= _field_columns(names, "a_fields", "b_fields")

    def record(pair: "Duplicate") -> Record:
        found = vars(pair) | {"differences": " ".join(pair.difference_lines())}
        for side, document in zip("ab", map(collection.document, (pair.a, pair.b)), strict=True):
            found[f"{side}_text"] = shortened(document.whole, _CHARACTERS_OF_A_DUPLICATE)
            found[f"{side}_fields"] = as_columns(document.fields, names)
        return found

    return example, map(record, pairs)


def unique_export(collection: Collection, kept: Mapping[str, list[str]]) -> Export:
    """A row for each document to keep, with a column for each field."""
    names = collection.field_names

    def record(document: Document) -> Record:
        own = {"id": document.id, "title": document.title, "text": document.text}
        return own | {"row": as_columns(document.fields, names), "stands_for": kept[document.id]}

    example = {"id": "", "title": "", "text": "", "row": {}, "stands_for": [""]}
    return example, map(record, map(collection.document, kept))


def _field_columns(names: Sequence[str], *columns: str) -> dict[str, Any]:
    return {column: dict.fromkeys(names, "") for column in columns if names}
