"""The steps of a search: from queries to hits, each with its reasons and its relatedness."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.entries import LEADERS, Relatedness, reranked
from esa_lucene.collection.fields import stored_fields
from esa_lucene.collection.passage_vectors import PassageVectors
from esa_lucene.collection.queries import Query, QueryReader
from esa_lucene.collection.ranking import POOL, Ranked, Ranking
from esa_lucene.collection.reasons import Reason, explain_hits, word_passages
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.files.documents import Document
from esa_lucene.lucene.analysis import Passage
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.recipes.decisions import Features

LIKE = Ranking(concepts=128, position=0, feedback=0.3)
DEEPEST = 1000
"""So many hits are searched for those that have the least relatedness."""
_QUERIES_A_JOB, _HITS_JUDGED, _LONGEST_QUERY, _RIVALS, _LEAST_CHANCE = 50, 3, 12, 4, 0.5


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


class _Found(NamedTuple):
    """A query with the columns of its concepts, and its hits before they are explained."""

    query: Query
    concepts: np.ndarray
    ranked: Ranked
    hits: list[Hit]


class _Judged(NamedTuple):
    rank: int
    passage: Passage
    relatedness: float


class Searcher:
    """Searches one commit of a collection."""

    def __init__(self, snapshot: Snapshot, encoding: Encoding) -> None:
        self.snapshot, self.encoding = snapshot, encoding
        self._reader, self._ranker = snapshot.reader, snapshot.ranker
        self.passages = PassageVectors(snapshot, encoding.encoder) if encoding.encoder else None
        self._queries = QueryReader(snapshot.reader, snapshot.ranker, encoding)
        self._is_aligning = encoding.given.index.recipe.kind == "tuned" and not encoding.encoder

    def search(self, texts: Sequence[str], request: Request) -> list[list[Hit]]:
        """The hits of each query."""
        is_explained = request.reasons or request.min_relatedness > 0
        depth = max(request.top, DEEPEST * (request.min_relatedness > 0))

        def rank(span: tuple[int, int]) -> Iterable[tuple[Query, np.ndarray, Ranked]]:
            queries = self._queries.read(texts[slice(*span)], request.is_typed)
            concepts = self.encoding.concepts([q.text for q in queries], request.ranking.concepts)
            terms = [query.terms for query in queries]
            top = max(depth, LEADERS * self._is_aligning, POOL * bool(self.passages))
            found = self._ranker.rank(
                terms, concepts, top, request.ranking, request.allowed, is_explained
            )
            if self.passages:
                found = self.passages.fused([q.text for q in queries], found, request.allowed, top)
            columns = (concepts.row(at)[0] for at in range(len(queries)))
            return zip(queries, columns, found, strict=True)

        def words_in_fields(at: int, numbers: np.ndarray) -> list[str]:
            query = queries[at]
            terms = [term for term in query.terms.weights if term not in self.encoding.common]
            found = self._ranker.only_in_fields(terms, numbers)
            return [" ".join(query.spellings[term] for term in of_hit) for of_hit in found]

        self.encoding.esa.language_check.notice(texts)
        jobs, scorer = spans(len(texts), _QUERIES_A_JOB), Relatedness(self.encoding.given)
        if self.passages:
            self.passages.load()  # Once, and on all cores.
        with self.encoding.esa.files.in_use():
            queries, concepts, rankings = zip(
                *itertools.chain(*in_parallel(rank, jobs)), strict=True
            )
            if self._is_aligning:
                asked = [query.text for query in queries]
                rankings = reranked(scorer, self._reader, asked, rankings, depth, words_in_fields)
            rankings, hits = self._best(rankings, depth)
            if not is_explained:
                return hits
            found = list(map(_Found, queries, concepts, rankings, hits))
            return self._explained(found, self._related_enough(found, request, scorer))

    def are_weak(self, texts: Sequence[str], hits: Sequence[Sequence[Hit]]) -> np.ndarray:
        """For queries that have hits, by a model that was fitted with answers withheld."""
        model = self.encoding.given.decisions["answers"]
        return model.chances(self.answer_features(texts, hits))[1] < _LEAST_CHANCE

    def answer_features(self, texts: Sequence[str], hits: Sequence[Sequence[Hit]]) -> Features:
        """What tells whether the first few of each query's hits hold an answer."""
        everything = Request(_RIVALS + 1, Ranking(), False, 0, np.empty(0, np.float32))
        rows, pairs = [], []
        for query, found, unfiltered in zip(
            self._queries.read(texts), hits, self.search(texts, everything), strict=True
        ):
            rivals = [hit for hit in unfiltered if hit.id != found[0].id][:_RIVALS]
            heads = [entry.partition("\0")[0] for entry in self._entries([found[0], *rivals])]
            rest = sum(hit.score for hit in rivals) / _RIVALS
            lead = max(1 - rest / found[0].score, 0) ** 0.5
            rows.append(self._evidence(query, found[:_HITS_JUDGED]) | {"lead": lead})
            pairs += [(heads[0], head) for head in (*heads[1:], *[""] * _RIVALS)[:_RIVALS]]
        evidence = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        # Where entries are much alike, a question that none answers is like them too.
        evidence["crowding"] = self.encoding.given.score_pairs(pairs).reshape(-1, _RIVALS).mean(1)
        entries = evidence.pop("entries")
        return evidence | {f"{name} among entries": entries * v for name, v in evidence.items()}

    def _evidence(self, query: Query, hits: Sequence[Hit]) -> dict[str, float]:
        terms = list(itertools.islice(query.terms.weights, query.terms.words))
        terms = [term for term in terms if term not in self.encoding.common] or terms
        idf = self._ranker.idf(frequencies := self._ranker.frequencies(terms))
        found = [{reason.title for reason in hit.reasons} for hit in hits]
        has_words = [[query.spellings[term] in titles for term in terms] for titles in found]
        words = (has_words @ idf).max() / (idf.sum() or 1)
        relatedness = max(hit.relatedness or 0 for hit in hits) ** 0.5
        length = np.log(np.clip(len(terms), 1, _LONGEST_QUERY))
        return {
            "relatedness": relatedness,
            "relatedness by length": relatedness * length,
            "words": words,
            "all words": words > 0.99,
            "absent words": (frequencies == 0) @ idf / (idf.sum() or 1),
            "score": hits[0].score,
            "length": length,
            "bias": 1,
            "entries": sum(map(bool, self._entries(hits))) / len(hits),
        }

    def _entries(self, hits: Sequence[Hit]) -> list[str]:
        """A hit may have been removed since it was found."""
        numbers = self._reader.find([hit.id for hit in hits])
        return self._reader.strings("entry", numbers[numbers >= 0]) or [""]

    def _best(self, rankings: Sequence[Ranked], top: int) -> tuple[list[Ranked], list[list[Hit]]]:
        """The first `top` of each. Of equal scores, the smaller id goes first."""
        sizes = [int((r.scores >= r.scores[:top].min(initial=np.inf)).sum()) for r in rankings]
        numbers = np.concatenate([r.numbers[:n] for r, n in zip(rankings, sizes, strict=True)])
        names = zip(*(self._reader.strings(name, numbers) for name in ("id", "title")), strict=True)
        best, hits = [], []
        for ranked, size in zip(rankings, sizes, strict=True):
            named, scores = list(itertools.islice(names, size)), ranked.scores[:size].tolist()
            order = sorted(range(size), key=lambda at: (-scores[at], named[at]))[:top]
            best.append(ranked.take(order))
            hits.append([Hit(named[at][0], named[at][1], scores[at]) for at in order])
        return best, hits

    def _related_enough(
        self, found: list[_Found], request: Request, scorer: Relatedness
    ) -> list[list[_Judged]]:
        """For each query, its first `top` hits that have the least relatedness. They are judged in
        growing runs, as most queries have enough among their first few."""
        kept: list[list[_Judged]] = [[] for _ in found]
        first, end = 0, request.top
        while short := [
            at
            for at, query in enumerate(found)
            if len(kept[at]) < request.top and first < len(query.hits)
        ]:
            runs = self._judged([found[at] for at in short], first, end, scorer)
            for at, judged in zip(short, runs, strict=True):
                kept[at] += [hit for hit in judged if hit.relatedness >= request.min_relatedness]
            first, end = end, 4 * end
        return [hits[: request.top] for hits in kept]

    def _judged(
        self, found: list[_Found], first: int, end: int, scorer: Relatedness
    ) -> list[list[_Judged]]:
        """Each query's hits between two ranks."""

        def read(result: _Found) -> list[tuple[Passage, set[str]]]:
            ranked = result.ranked.take(slice(first, end))
            passages = word_passages(
                result.query, ranked, self._reader, self.encoding, self.passages
            )
            entries = self._reader.strings("entry", ranked.numbers)
            return [
                (passage, {hit.title, *entry.split("\0"), passage.text.strip("… ")} - {""} or {""})
                for hit, entry, passage in zip(
                    result.hits[first:end], entries, passages, strict=True
                )
            ]

        by_query = in_parallel(read, found)
        pairs = [
            (result.query.text, texts)
            for result, hits in zip(found, by_query, strict=True)
            for _, texts in hits
        ]
        scores = iter(scorer.best(pairs))
        return [
            [_Judged(rank, passage, next(scores)) for rank, (passage, _) in enumerate(hits, first)]
            for hits in by_query
        ]

    def _explained(self, found: list[_Found], judged: list[list[_Judged]]) -> list[list[Hit]]:
        def explain(at: int) -> list[Hit]:
            query, concepts, ranked, hits = found[at]
            ranked = ranked.take(ranks := [each.rank for each in judged[at]])
            hits = [hits[rank] for rank in ranks]
            origins = self._reader.strings("origin", ranked.numbers)
            headings = [
                Document(hit.id, hit.title, "", file=origin).heading
                for hit, origin in zip(hits, origins, strict=True)
            ]
            passages = [each.passage for each in judged[at]]
            whys = explain_hits(
                query, concepts, ranked, passages, headings, self._reader, self.encoding
            )
            fields = stored_fields(self._reader, ranked.numbers)
            return [
                Hit(hit.id, hit.title, hit.score, *why, each.relatedness, values, query.corrections)
                for hit, why, each, values in zip(hits, whys, judged[at], fields, strict=True)
            ]

        open_gazetteer(self.encoding.esa.files)  # Making it would hold up the pool's threads.
        return in_parallel(explain, range(len(found)))
