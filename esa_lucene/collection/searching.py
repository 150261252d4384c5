"""The steps of a search: from queries to hits, each with its reasons and its relatedness."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.entries import LEADERS, best_relatedness, reranked
from esa_lucene.collection.fields import stored_fields
from esa_lucene.collection.queries import Query, QueryReader
from esa_lucene.collection.ranking import Ranked, Ranking
from esa_lucene.collection.reasons import Reason, explain_hits
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.sources.reading import Document

LIKE = Ranking(concepts=128, position=0, feedback=0.3)
_QUERIES_A_JOB = 50


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    score: float
    """From 0 to 1. It compares the hits of one query, not those of two."""
    passage: str = ""
    marks: list[tuple[int, int]] = field(default_factory=list)
    """Where the passage has the query's words or, if the document has none, its concepts' own."""
    words: list[str] = field(default_factory=list)
    """The query's words that the document has, heaviest first; common ones only if alone."""
    concepts: list[str] = field(default_factory=list)
    """The heaviest that the two share and that the passage supports, without near repeats."""
    reasons: list[Reason] = field(default_factory=list)
    """Their shares add up to the score."""
    relatedness: float | None = None
    """The query's score with the title or with the text, whichever is higher, as `score_pairs`
    gives it. Of a long text, the passage is taken. It compares the hits of any queries."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The other columns of the document's row."""
    corrections: dict[str, str] = field(default_factory=dict)
    """Each typo in the query, with the word that was searched for in its place."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Request(NamedTuple):
    """What all the queries of a search have in common."""

    top: int
    ranking: Ranking
    reasons: bool
    min_relatedness: float
    allowed: np.ndarray
    """As for `Ranker.rank`."""
    is_typed: bool = True
    """Whether the queries may have typos, which a stored document is not taken to have."""


class Searcher:
    """Searches one commit of a collection."""

    def __init__(self, snapshot: Snapshot, encoding: Encoding) -> None:
        self._reader, self._ranker, self._encoding = snapshot.reader, snapshot.ranker, encoding
        self._queries = QueryReader(snapshot.reader, snapshot.ranker, encoding)
        self._is_aligning = encoding.given.index.recipe.kind == "tuned"

    def search(self, texts: Sequence[str], request: Request) -> list[list[Hit]]:
        """The hits of each query."""
        is_explained = request.reasons or request.min_relatedness > 0
        top = max(request.top, LEADERS * self._is_aligning)

        def rank(span: tuple[int, int]) -> Iterable[tuple[Query, np.ndarray, Ranked]]:
            queries = self._queries.read(texts[slice(*span)], request.is_typed)
            concepts = self._encoding.concepts([q.text for q in queries], request.ranking.concepts)
            terms = [query.terms for query in queries]
            settings = top, request.ranking, request.allowed, is_explained
            found = self._ranker.rank(terms, concepts, *settings)
            columns = (concepts.row(at)[0] for at in range(len(queries)))
            return zip(queries, columns, found, strict=True)

        self._encoding.engine.language.notice(texts)
        jobs = spans(len(texts), _QUERIES_A_JOB)
        with self._encoding.engine.files.in_use():
            queries, concepts, rankings = zip(
                *itertools.chain(*in_parallel(rank, jobs)), strict=True
            )
            if self._is_aligning:
                asked, given = [query.text for query in queries], self._encoding.given
                rankings = reranked(given, self._reader, asked, rankings, request.top)
            rankings, hits = self._best(rankings, request.top)
            if not is_explained:
                return hits
            hits = self._explained(queries, concepts, rankings, hits)
        least = request.min_relatedness
        return [[hit for hit in own if (hit.relatedness or 0) >= least] for own in hits]

    def are_weak(self, text: str, hits: Sequence[Hit]) -> bool:
        """The bar is half of what makes texts of the query's length "Strongly related"."""
        (query,), strong = (
            self._queries.read([text]),
            self._encoding.given.scoring.strongly_related_from,
        )
        bar = np.interp(query.terms.words, (1, 3), strong) / 2
        words = itertools.islice(query.terms.weights, query.terms.words)
        telling = {query.spellings[term] for term in words if term not in self._encoding.common}
        return bool(hits) and not any(
            (hit.relatedness or 0) >= bar or (telling and telling <= {r.title for r in hit.reasons})
            for hit in hits
        )

    def _best(self, rankings: Sequence[Ranked], top: int) -> tuple[list[Ranked], list[list[Hit]]]:
        """The first `top` of each. Of equal scores, the smaller id goes first."""
        sizes = [int((r.scores >= r.scores[:top].min(initial=np.inf)).sum()) for r in rankings]
        numbers = np.concatenate([r.numbers[:n] for r, n in zip(rankings, sizes, strict=True)])
        names = zip(*(self._reader.strings(name, numbers) for name in ("id", "title")), strict=True)
        best, hits = [], []
        for ranked, size in zip(rankings, sizes, strict=True):
            own, scores = list(itertools.islice(names, size)), ranked.scores[:size].tolist()
            order = sorted(range(size), key=lambda at: (-scores[at], own[at]))[:top]
            best.append(Ranked(*(values[order] for values in ranked)))
            hits.append([Hit(own[at][0], own[at][1], scores[at]) for at in order])
        return best, hits

    def _explained(
        self,
        queries: Sequence[Query],
        concepts: Sequence[np.ndarray],
        rankings: list[Ranked],
        hits: list[list[Hit]],
    ) -> list[list[Hit]]:
        reader, encoding, flat = self._reader, self._encoding, list(itertools.chain(*hits))
        numbers = np.concatenate([ranked.numbers for ranked in rankings])
        headings = [
            Document(hit.id, hit.title, "", file=origin).heading
            for hit, origin in zip(flat, reader.strings("origin", numbers), strict=True)
        ]
        edges = itertools.pairwise(itertools.accumulate(map(len, hits), initial=0))
        jobs = zip(queries, concepts, rankings, (headings[a:b] for a, b in edges), strict=True)
        open_gazetteer(encoding.engine.files)  # Making it would hold up the pool's threads.
        by_query = in_parallel(lambda job: explain_hits(*job, reader, encoding), list(jobs))
        asked = [query for query, own in zip(queries, hits, strict=True) for _ in own]
        whys, entries = list(itertools.chain(*by_query)), reader.strings("entry", numbers)
        pairs = [
            (query.text, {heading, *entry.split("\0"), why.passage.strip("… ")} - {""} or {""})
            for query, heading, entry, why in zip(asked, headings, entries, whys, strict=True)
        ]
        scores = best_relatedness(encoding.given, pairs).tolist()
        found = (
            Hit(hit.id, hit.title, hit.score, *why, score, fields, query.corrections)
            for hit, why, score, fields, query in zip(
                flat, whys, scores, stored_fields(reader, numbers), asked, strict=True
            )
        )
        return [list(itertools.islice(found, len(own))) for own in hits]
