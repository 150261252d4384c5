"""The `Collection` class: search, clusters and changes, on a folder that `collect` made."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from esa_lucene.base.errors import ESAError, InputError
from esa_lucene.base.texts import check_text, text_batches
from esa_lucene.base.threads import overlapped
from esa_lucene.collection.changes import Changes
from esa_lucene.collection.collecting import collect, update_collection
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.filters import Field, Where, conditions
from esa_lucene.collection.ranking import Ranking
from esa_lucene.collection.reasons import Hit
from esa_lucene.collection.searching import DEEPEST, LIKE, Request, Searcher
from esa_lucene.collection.snapshot import GivenIndex, Snapshot
from esa_lucene.files.documents import Document
from esa_lucene.files.streams import PathName
from esa_lucene.model import ESA
from esa_lucene.scoring.batches import as_texts, check_top
from esa_lucene.scoring.explanation import Concept

if TYPE_CHECKING:
    from esa_lucene.collection.clustering import Cluster
    from esa_lucene.collection.duplicates import Duplicate
    from esa_lucene.collection.overview import Overview

_MOST_QUERIES_A_BATCH, _HITS_A_BATCH = 200, 200_000


class Collection:
    """Documents that can be searched and clustered. It is thread-safe, and always answers from
    the last finished change to its folder, whoever made that.

    Where a method takes `**ranking`, the keywords change the fields of `Ranking`.
    """

    def __init__(self, folder: Path, index: GivenIndex, encoder: Any = None) -> None:
        self.folder, self._index, self._encoder = folder, index, encoder
        self._lock = threading.Lock()
        self._searcher: Searcher | None = self._load(None)

    @classmethod
    def open(cls, folder: PathName, index: GivenIndex = None, *, encoder: Any = None) -> Self:
        """Open the collection in a folder.

        `index` is needed only if that has moved. An open `ESA` is shared, and stays open.
        `encoder` replaces the one that the collection was made with, as for `ESA.open`.
        """
        return cls(Path(folder).expanduser().absolute(), index, encoder)

    @property
    def esa(self) -> ESA:
        """The open index that the collection uses."""
        return self.searcher().encoding.given

    def search(
        self,
        query: str,
        top: int = 10,
        *,
        where: Where = None,
        min_relatedness: float = 0,
        reasons: bool = True,
        **ranking: Any,
    ) -> list[Hit]:
        """The best documents among those that meet `where`, and whose relatedness is at least
        `min_relatedness`. Without `reasons`, a hit has only its id, title and score."""
        if not check_text(query).strip():
            raise InputError("The query is empty. Give some words to search for.")
        ranking |= {"where": where, "min_relatedness": min_relatedness, "reasons": reasons}
        return next(self.search_all([query], top, **ranking))

    def search_all(
        self,
        queries: Iterable[str],
        top: int = 10,
        *,
        where: Where = None,
        min_relatedness: float = 0,
        reasons: bool = True,
        **ranking: Any,
    ) -> Iterator[list[Hit]]:
        """As `search`, for any number of queries, in order. An empty one has no hits."""
        snapshot = (searcher := self.searcher()).snapshot
        request = _request(len(snapshot), top, Ranking().changed(ranking), reasons, min_relatedness)
        if where:
            request = request._replace(among=snapshot.fields.chosen(where, may_be_none=True))
        size = min(_MOST_QUERIES_A_BATCH, _HITS_A_BATCH // max(request.top, 1) + 1)
        batches = text_batches(as_texts(queries), size)
        for answers in overlapped(lambda batch: searcher.search(batch, request), batches):
            yield from answers

    def like(
        self,
        id: str,
        top: int = 10,
        *,
        where: Where = None,
        min_relatedness: float = 0,
        reasons: bool = True,
        **ranking: Any,
    ) -> list[Hit]:
        """As `search`: the documents that are most like one of the collection's own."""
        snapshot = (searcher := self.searcher()).snapshot
        request = _request(len(snapshot), top, LIKE.changed(ranking), reasons, min_relatedness)
        chosen, own = snapshot.fields.chosen(where, may_be_none=True), snapshot.numbers([id])
        request = request._replace(among=chosen[chosen != own], is_typed=False)
        return searcher.search([snapshot.documents(own)[0].whole], request)[0]

    def cluster(self, clusters: int | None = None, *, where: Where = None) -> list["Cluster"]:
        """Sort the documents that meet `where` into named clusters, the largest first. By default
        the number of clusters is chosen from the documents."""
        from esa_lucene.collection.clustering import find_clusters

        searcher = self.searcher()
        return find_clusters(searcher, searcher.snapshot.fields.chosen(where), clusters)

    def duplicates(
        self, threshold: float | None = None, *, where: Where = None
    ) -> list["Duplicate"]:
        """The pairs of documents that meet `where` and say the same thing, the most alike first.

        Their score is at least `threshold`. Each copy of a text is paired only with its first.
        """
        from esa_lucene.collection.duplicates import find_duplicates

        searcher = self.searcher()
        return find_duplicates(searcher, searcher.snapshot.in_order(where), threshold)

    def unique(
        self, threshold: float | None = None, *, where: Where = None
    ) -> dict[str, list[str]]:
        """The ids of the documents to keep, each with those of its `duplicates` that it stands for.

        The fullest of a group is kept, and no two documents of a group have a conflict.
        """
        from esa_lucene.collection.duplicates import unique_documents

        searcher = self.searcher()
        return unique_documents(searcher, searcher.snapshot.in_order(where), threshold)

    def overview(
        self, by: str | None = None, clusters: int | None = None, *, where: Where = None
    ) -> "Overview":
        """The themes and the names of the documents that meet `where`, and what sets apart the
        groups that a field makes. `by` names that field, or for dates is as "date:decade"."""
        from esa_lucene.collection.overview import make_overview

        searcher = self.searcher()
        numbers = searcher.snapshot.in_order(where)
        return make_overview(searcher, numbers, by, clusters, list(map(str, conditions(where))))

    @property
    def field_names(self) -> list[str]:
        """The names of all fields that any document has."""
        return list(self.snapshot.fields.names)

    def describe_fields(self) -> list[Field]:
        """Each field's name, its kind and, if it has few, its values."""
        return self.snapshot.fields.described

    def document(self, id: str) -> Document:
        """A stored document, with its `id`, `title`, `text` and `fields`."""
        return self.snapshot.find([id])[0]

    def concepts(self, id: str, top: int = 10) -> list[Concept]:
        """The heaviest concepts of a document."""
        return self.esa.concepts(self.document(id).whole, top)

    def ids(self) -> list[str]:
        """The ids of all documents, sorted."""
        return sorted(self.snapshot.ids())

    def add(self, sources: Any, **options: Any) -> Changes:
        """As `collect`: paths, a data frame, or dicts with an id, a text and perhaps a title."""
        esa = self.snapshot.with_own_encoder(self.esa)
        return collect(sources, self.folder, esa, **options)

    def remove(self, ids: Iterable[str]) -> Changes:
        """Remove the documents with these ids, and say what changed."""
        return self.add([], remove=ids)

    def are_weak(self, query: str, hits: Sequence[Hit]) -> bool:
        """Whether a query has hits, but most likely none that answers it."""
        return bool(hits) and self.searcher().lack_answers([query], [hits])[0]

    def why_no_hits(
        self, query: str | None, where: Where = None, min_relatedness: float = 0
    ) -> str:
        """A sentence on a search that found nothing or, without a query, on such a `like`."""
        try:
            self.snapshot.fields.chosen(where)
        except InputError as error:  # No document passes the filter.
            return str(error)
        engine, among = self.esa, " that passes the filter" * bool(where)
        if query is not None and (fault := engine.language_check.fault(query)):
            return f"The query {fault}."
        if query is not None and not engine.analyze([query])[0]:
            return f"The query {engine.why_empty(query)}."
        if min_relatedness:
            among += f", of the first {DEEPEST:,}," * (len(self) > DEEPEST)
            return f"No hit{among} has a relatedness of {min_relatedness:g} or more."
        if query is None:
            return f"No other document{among} is like this one."
        return f"The query shares no word and no concept with any document{among}."

    def close(self) -> None:
        """Release the collection's files, and its index unless that was given open."""
        with self._lock:
            searcher, self._searcher = self._searcher, None
        if searcher:
            searcher.snapshot.close()
            if not isinstance(self._index, ESA):
                searcher.encoding.given.close()

    def __len__(self) -> int:
        return len(self.snapshot)

    def __contains__(self, id: object) -> bool:
        return bool(self.snapshot.reader.find([str(id)])[0] >= 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Collection {self.folder}>"

    # What follows serves the project's other packages, and may change in any release.

    @property
    def snapshot(self) -> Snapshot:
        return self.searcher().snapshot

    def searcher(self) -> Searcher:
        """That of the last finished change. What an earlier one holds is released once no call
        uses it any more."""
        with self._lock:
            if self._searcher is None:
                raise ESAError("This collection is closed. Open it again with Collection.open.")
            if not self._searcher.snapshot.build.is_current:
                self._searcher = self._load(self._searcher.encoding)
            return self._searcher

    def _load(self, encoding: Encoding | None) -> Searcher:
        snapshot = Snapshot(self.folder)
        if not (encoding and snapshot.is_encoded_by(encoding)):
            esa = snapshot.open_index(self._index, self._encoder)
            if snapshot.is_outdated(esa):
                update_collection(snapshot, esa)
                snapshot = Snapshot(self.folder)
            encoding = snapshot.encoding(esa)
        return Searcher(snapshot, encoding)


def _request(documents: int, top: int, ranking: Ranking, reasons: bool, least: float) -> Request:
    check_top(top)
    if not 0 <= least <= 1:
        raise InputError(f"A relatedness is from 0 to 1, so the least cannot be {least}.")
    return Request(min(top, documents), ranking, reasons, least)
