"""The `Collection` class: search, clusters and changes, on a folder that `collect` made."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from esa_lucene.base.errors import ESAError, InputError
from esa_lucene.base.texts import check_text, text_batches
from esa_lucene.base.threads import overlapped
from esa_lucene.collection.changes import Changes
from esa_lucene.collection.collecting import collect, update_collection
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.fields import stored_fields
from esa_lucene.collection.filters import Field, Where, conditions
from esa_lucene.collection.ranking import Ranking
from esa_lucene.collection.searching import DEEPEST, LIKE, Hit, Request, Searcher
from esa_lucene.collection.snapshot import GivenIndex, Snapshot, Summary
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
_SEARCH = Ranking()


class _State(NamedTuple):
    snapshot: Snapshot
    encoding: Encoding
    searcher: Searcher


class Collection:
    """Documents that can be searched and clustered. It is thread-safe, and always answers from
    the last finished change to its folder, whoever made that.

    Where a method takes `**ranking`, the keywords change the fields of `Ranking`.
    """

    def __init__(self, folder: Path, index: GivenIndex, encoder: Any = None) -> None:
        self.folder, self._index, self._encoder = folder, index, encoder
        self._lock = threading.Lock()
        self._state: _State | None = self._load(None)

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
        return self._current().encoding.given

    @property
    def version(self) -> str:
        """A name for the collection's present state, which each change replaces."""
        return self._current().snapshot.build.data.name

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
        state = self._current()
        request = _request(
            state.snapshot, top, _SEARCH.changed(ranking), reasons, min_relatedness, where
        )
        size = min(_MOST_QUERIES_A_BATCH, _HITS_A_BATCH // max(request.top, 1) + 1)
        batches = text_batches(as_texts(queries), size)
        for answers in overlapped(lambda batch: state.searcher.search(batch, request), batches):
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
        snapshot, _, searcher = self._current()
        request = _request(snapshot, top, LIKE.changed(ranking), reasons, min_relatedness, where)
        allowed = (
            request.allowed if len(request.allowed) else np.ones(snapshot.reader.size, np.float32)
        )
        allowed[number := snapshot.numbers([str(id)])] = 0
        query = snapshot.documents(number)[0].whole
        return searcher.search([query], request._replace(allowed=allowed, is_typed=False))[0]

    def cluster(self, clusters: int | None = None, *, where: Where = None) -> list["Cluster"]:
        """Sort the documents that meet `where` into named clusters, the largest first. By default
        the number of clusters is chosen from the documents."""
        from esa_lucene.collection.clustering import find_clusters

        searcher = self._current().searcher
        return find_clusters(searcher, _chosen(searcher.snapshot, where), clusters)

    def duplicates(
        self, threshold: float | None = None, *, where: Where = None
    ) -> list["Duplicate"]:
        """The pairs of documents that meet `where` and say the same thing, the most alike first.

        Their score is at least `threshold`. Each copy of a text is paired only with its first.
        """
        from esa_lucene.collection.duplicates import find_duplicates

        searcher = self._current().searcher
        return find_duplicates(searcher, _chosen(searcher.snapshot, where), threshold)

    def unique(
        self, threshold: float | None = None, *, where: Where = None
    ) -> dict[str, list[str]]:
        """The ids of the documents to keep, each with those of its `duplicates` that it stands for.

        The fullest of a group is kept, and no two documents of a group have a conflict.
        """
        from esa_lucene.collection.duplicates import find_duplicates, unique_documents

        searcher = self._current().searcher
        numbers = _chosen(searcher.snapshot, where)
        return unique_documents(searcher, numbers, find_duplicates(searcher, numbers, threshold))

    def overview(
        self, by: str | None = None, clusters: int | None = None, *, where: Where = None
    ) -> "Overview":
        """The themes and the names of the documents that meet `where`, and what sets apart the
        groups that a field makes. `by` names that field, or for dates is as "date:decade"."""
        from esa_lucene.collection.overview import make_overview

        searcher = self._current().searcher
        numbers = _chosen(searcher.snapshot, where)
        return make_overview(searcher, numbers, by, clusters, list(map(str, conditions(where))))

    @property
    def field_names(self) -> list[str]:
        """The names of all fields that any document has."""
        return list(self._current().snapshot.fields.names)

    def describe_fields(self) -> list[Field]:
        """Each field's name, its kind and, if it has few, its values."""
        return self._current().snapshot.fields.described

    def document(self, id: str) -> Document:
        """A stored document, with its `id`, `title`, `text` and `fields`."""
        snapshot = self._current().snapshot
        return snapshot.documents(snapshot.numbers([str(id)]))[0]

    def concepts(self, id: str, top: int = 10) -> list[Concept]:
        """The heaviest concepts of a document."""
        return self.esa.concepts(self.document(id).whole, top)

    def ids(self) -> list[str]:
        """The ids of all documents, sorted."""
        reader = self._current().snapshot.reader
        return sorted(reader.strings("id", reader.numbers()))

    def summaries(self, ids: Iterable[str]) -> list[Summary]:
        """The id, title, heading and opening of each of some documents."""
        snapshot = self._current().snapshot
        return list(map(Summary.of, snapshot.documents(snapshot.numbers(list(map(str, ids))))))

    def titles(self, ids: Iterable[str]) -> list[str]:
        """The title of each of some documents."""
        snapshot = self._current().snapshot
        return snapshot.reader.strings("title", snapshot.numbers(list(map(str, ids))))

    def fields(self, ids: Iterable[str]) -> list[dict[str, Any]]:
        """The fields of each of some documents."""
        snapshot = self._current().snapshot
        return stored_fields(snapshot.reader, snapshot.numbers(list(map(str, ids))))

    def add(self, sources: Any, **options: Any) -> Changes:
        """As `collect`: paths, a data frame, or dicts with an id, a text and perhaps a title."""
        esa = self._current().snapshot.with_own_encoder(self.esa)
        return collect(sources, self.folder, esa, **options)

    def remove(self, ids: Iterable[str]) -> Changes:
        """Remove the documents with these ids, and say what changed."""
        return self.add([], remove=ids)

    def check_filter(self, where: Where, may_be_none: bool = False) -> None:
        """Refuse a `where` that cannot be checked or, unless `may_be_none`, that nothing meets."""
        snapshot = self._current().snapshot
        if asked := conditions(where):
            snapshot.fields.chosen(asked) if may_be_none else _chosen(snapshot, where)

    def are_weak(self, query: str, hits: Sequence[Hit]) -> bool:
        """Whether a query has hits, but most likely none that answers it."""
        return bool(hits) and self.lack_answers([query], [hits])[0]

    def lack_answers(self, queries: Sequence[str], hits: Sequence[Sequence[Hit]]) -> list[bool]:
        """For each of some queries and its hits, whether those are weak or there are none."""
        lacking, have_hits = np.ones(len(queries), bool), np.flatnonzero(list(map(len, hits)))
        if len(have_hits):
            asked = [queries[at] for at in have_hits], [hits[at] for at in have_hits]
            lacking[have_hits] = self._current().searcher.are_weak(*asked)
        return lacking.tolist()

    def why_no_hits(
        self, query: str | None, where: Where = None, min_relatedness: float = 0
    ) -> str:
        """A sentence on a search that found nothing or, without a query, on such a `like`."""
        fields, asked, engine = self._current().snapshot.fields, conditions(where), self.esa
        if asked and not len(fields.chosen(asked)):
            return fields.why_none(asked)
        among = " that passes the filter" * bool(asked)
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
            state, self._state = self._state, None
        if state:
            state.snapshot.close()
            if not isinstance(self._index, ESA):
                state.encoding.given.close()

    def __len__(self) -> int:
        return len(self._current().snapshot)

    def __contains__(self, id: object) -> bool:
        return bool(self._current().snapshot.reader.find([str(id)])[0] >= 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Collection {self.folder}>"

    def _current(self) -> _State:
        """What an earlier state holds is released once no call uses it any more."""
        with self._lock:
            if self._state is None:
                raise ESAError("This collection is closed. Open it again with Collection.open.")
            if not self._state.snapshot.build.is_current:
                self._state = self._load(self._state.encoding)
            return self._state

    def _load(self, encoding: Encoding | None) -> _State:
        snapshot = Snapshot(self.folder)
        if not (encoding and snapshot.is_encoded_by(encoding)):
            esa = snapshot.open_index(self._index, self._encoder)
            if snapshot.is_outdated(esa):
                update_collection(snapshot, esa)
                snapshot = Snapshot(self.folder)
            encoding = snapshot.encoding(esa)
        return _State(snapshot, encoding, Searcher(snapshot, encoding))


def _request(
    snapshot: Snapshot, top: int, ranking: Ranking, reasons: bool, least: float, where: Where
) -> Request:
    check_top(top)
    if not 0 <= least <= 1:
        raise InputError(f"A relatedness is from 0 to 1, so the least cannot be {least}.")
    allowed = np.zeros(snapshot.reader.size if (asked := conditions(where)) else 0, np.float32)
    if asked:
        allowed[snapshot.fields.chosen(asked)] = 1
    return Request(min(top, len(snapshot)), ranking, reasons, least, allowed)


def _chosen(snapshot: Snapshot, where: Where) -> np.ndarray:
    """The numbers of the documents that meet some conditions, which some must."""
    if not len(numbers := snapshot.fields.chosen(asked := conditions(where))) and asked:
        raise InputError(snapshot.fields.why_none(asked))
    return numbers
