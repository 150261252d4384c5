"""The steps of a search: from queries to hits, each with its reasons and its relatedness."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from esa_lucene.base.memo import Memo
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.entries import LEADERS, Pair, Scorer, reranked, scored_pairs
from esa_lucene.collection.passage_vectors import PassageVectors
from esa_lucene.collection.queries import QueryReader
from esa_lucene.collection.ranking import POOL, Query, Ranked, Ranking, strings_of
from esa_lucene.collection.reasons import Hit, explained_hits, word_passages
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.lucene.analysis import Passage
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.recipes.decisions import Features

LIKE = Ranking(concepts=128, position=0, feedback=0.3)
DEEPEST = 1000
"""So many hits are searched for those that have the least relatedness."""
_QUERIES_A_JOB, _HITS_JUDGED, _LONGEST_QUERY, _RIVALS, _LEAST_CHANCE = 50, 3, 12, 4, 0.5


class Request(NamedTuple):
    """What all the queries of a search have in common."""

    top: int
    ranking: Ranking = Ranking()
    reasons: bool = False
    min_relatedness: float = 0
    among: np.ndarray | None = None
    """The numbers of the documents that may be hits, unless all may."""
    is_typed: bool = True
    """Whether the queries may have typos, which a stored document is not taken to have."""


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
        explains = request.reasons or request.min_relatedness > 0
        depth = max(request.top, DEEPEST * (request.min_relatedness > 0))
        top = max(depth, LEADERS * self._is_aligning, POOL * bool(self.passages))
        allowed = np.empty(0, np.float32)
        if request.among is not None:
            allowed = np.bincount(request.among, minlength=self._reader.size).astype(np.float32)

        def rank(span: tuple[int, int]) -> list[Ranked]:
            queries = self._queries.read(texts[slice(*span)], request.is_typed)
            concepts = self.encoding.concepts([q.text for q in queries], request.ranking.concepts)
            found = self._ranker.rank(queries, concepts, top, request.ranking, allowed, explains)
            return self.passages.fused(found, allowed, top) if self.passages else found

        self.encoding.esa.language_check.notice(texts)
        scorer = Memo[Pair, float](lambda pairs: self.encoding.given.score_pairs(pairs).tolist())
        if self.passages:
            self.passages.load()  # Once, and on all cores.
        with self.encoding.esa.files.in_use():
            rankings = [*itertools.chain(*in_parallel(rank, spans(len(texts), _QUERIES_A_JOB)))]
            if self._is_aligning:
                rankings = reranked(rankings, depth, scorer, self._reader, self._ranker)
            rankings, hits = self._best(rankings, depth)
            if not explains:
                return hits
            kept = self._related_enough(rankings, hits, request, scorer)
            open_gazetteer(self.encoding.esa.files)  # Making it would hold up the pool's threads.
            return in_parallel(lambda own: explained_hits(*own, self._reader, self.encoding), kept)

    def lack_answers(self, texts: Sequence[str], hits: Sequence[Sequence[Hit]]) -> list[bool]:
        """For each query, whether it has no hits or weak ones, by a model that was fitted with
        answers withheld."""
        chances, have_hits = np.zeros(len(texts)), list(map(bool, hits))
        if any(have_hits):
            asked = [*itertools.compress(texts, hits)], [*filter(None, hits)]
            model = self.encoding.given.decisions["answers"]
            chances[have_hits] = model.chances(self.answer_features(*asked))[1]
        return (chances < _LEAST_CHANCE).tolist()

    def answer_features(self, texts: Sequence[str], hits: Sequence[Sequence[Hit]]) -> Features:
        """What tells whether the first few of each query's hits hold an answer."""
        everything = Request(_RIVALS + 1)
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
        terms = list(itertools.islice(query.weights, query.words))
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

    def _best(self, rankings: list[Ranked], top: int) -> tuple[list[Ranked], list[list[Hit]]]:
        """The first `top` of each. Of equal scores, the smaller id goes first."""
        tied = [r.take(r.scores >= r.scores[:top].min(initial=np.inf)) for r in rankings]
        names = strings_of(tied, "id", self._reader), strings_of(tied, "title", self._reader)
        best, hits = [], []
        for ranked, ids, titles in zip(tied, *names, strict=True):
            scores = ranked.scores.tolist()
            order = sorted(range(len(ids)), key=lambda at: (-scores[at], ids[at]))[:top]
            best.append(ranked.take(order))
            hits.append([Hit(ids[at], titles[at], scores[at]) for at in order])
        return best, hits

    def _related_enough(
        self, rankings: list[Ranked], hits: list[list[Hit]], request: Request, scorer: Scorer
    ) -> list[tuple[Ranked, list[Hit]]]:
        """For each query, its first `top` hits that have the least relatedness. They are judged in
        growing runs, as most queries have enough among their first few."""
        kept: list[dict[int, Hit]] = [{} for _ in rankings]  # By their ranks.
        first, end = 0, request.top
        while short := [
            at for at, own in enumerate(hits) if len(kept[at]) < request.top and first < len(own)
        ]:
            runs = in_parallel(self._read, [rankings[at].take(slice(first, end)) for at in short])
            scores = scored_pairs(scorer, (p for run in runs for _, pairs in run for p in pairs))
            for at, run in zip(short, runs, strict=True):
                for rank, (passage, pairs) in enumerate(run, first):
                    relatedness = max(scores[pair] for pair in pairs)
                    if relatedness >= request.min_relatedness and len(kept[at]) < request.top:
                        hit = replace(hits[at][rank], passage=passage.text, marks=passage.marks)
                        kept[at][rank] = replace(hit, relatedness=relatedness)
            first, end = end, 4 * end
        return [(r.take([*own]), [*own.values()]) for r, own in zip(rankings, kept, strict=True)]

    def _read(self, ranked: Ranked) -> list[tuple[Passage, list[Pair]]]:
        """Each hit's passage, and the pairs whose best score is its relatedness."""
        passages = word_passages(ranked, self._reader, self.encoding, self.passages)
        titles, entries = (self._reader.strings(n, ranked.numbers) for n in ("title", "entry"))
        found = []
        for passage, title, entry in zip(passages, titles, entries, strict=True):
            texts = {title, *entry.split("\0"), passage.text.strip("… ")} - {""} or {""}
            found.append((passage, [(ranked.query.text, text) for text in texts]))
        return found
