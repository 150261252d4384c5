"""Ranks a collection for a query: by BM25, concepts, word positions and the hits' likeness."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from esa_lucene.base.settings import Settings, Share, Weight
from esa_lucene.base.texts import numbered
from esa_lucene.collection.rescoring import position_gains, rescored
from esa_lucene.lucene.analysis import WEIGHT_STEPS
from esa_lucene.lucene.reader import LuceneReader, StoredField
from esa_lucene.projection.postings import TermVectors
from esa_lucene.sparse.products import Matrix, best_of_two_sums
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.sparse.selection import least_of_largest

_K1, _B = 2.0, 0.75
# Above 1, so that the many middling words of a long query do not drown its few informative ones.
_IDF_POWER = 1.25
# A poor best match must not count as a full one. The first is a share of what the query's words
# could score, and the second a cosine.
_WEAKEST_WORD_MATCH, _WEAKEST_CONCEPT_MATCH = 0.15, 0.1
POOL, _READ_FOR_POSITION = 200, 30


@dataclass(frozen=True)
class Ranking(Settings):
    concept_share: Share = 0.3
    """The concepts' part in the first score. The rest is BM25's."""
    concepts: Annotated[int, Meta(ge=1, le=1000)] = 16
    """How many of the query's are looked up."""
    position: Weight = 0.8
    """What the query's words gain by standing together, or at the start of a document."""
    feedback: Weight = 1.1
    """What a hit gains by being like the best ones."""
    smoothing: Share = 0.7
    """How far a hit's score moves towards the mean of its nearest."""


class Query(NamedTuple):
    text: str
    """With its typos corrected."""
    weights: dict[str, float]
    """Of its terms."""
    words: int
    """So many of the first terms are the query's words. The others are further forms of those."""
    informative: list[str]
    """The terms that are not common."""
    sequence: list[tuple[int, int]]
    """The words in their order: each one's place in `weights`, and its hash."""
    spellings: dict[str, str]
    """The query's words for each term."""
    corrections: dict[str, str]


class Ranked(NamedTuple):
    """A query's documents, the best first, with all those that tie with the last."""

    query: Query
    concepts: np.ndarray
    """The columns of the query's."""
    numbers: np.ndarray
    scores: np.ndarray
    parts: np.ndarray
    """Hits by the query's terms, its concepts, position, and relatedness or encoder: the part of
    the score that each gives. It has no columns if they were not asked for."""

    def take(self, places: list[int] | slice | np.ndarray) -> "Ranked":
        hits = self.numbers[places], self.scores[places], self.parts[places]
        return Ranked(self.query, self.concepts, *hits)

    def shared_terms(self) -> list[dict[str, float]]:
        """For each hit, each shared term's part of its score."""
        terms = list(self.query.weights)
        rows = self.parts[:, : len(terms)].tolist()
        return [{t: part for t, part in zip(terms, row, strict=True) if part} for row in rows]


def strings_of(
    rankings: Sequence[Ranked], field: StoredField, reader: LuceneReader
) -> list[list[str]]:
    """One field of each ranking's documents. A call to Java for each would slow a search."""
    strings = iter(reader.strings(field, np.concatenate([each.numbers for each in rankings])))
    return [list(itertools.islice(strings, len(each.numbers))) for each in rankings]


class _Bags(NamedTuple):
    """Queries by the rows of a matrix of terms, or concepts, by documents."""

    weights: Rows
    matrix: Matrix

    @classmethod
    def of(cls, vectors: TermVectors, terms: Iterable[str], weights: Rows) -> "_Bags":
        """There is a term for each entry of `weights`."""
        distinct, places = numbered(terms)
        matrix, rows = vectors.matrix(distinct)
        return cls(weights.with_columns(rows[places]), matrix)

    def parts(self, query: int, documents: np.ndarray) -> np.ndarray:
        rows, weights = self.weights.row(query)
        return self.matrix.weights_at(rows, documents).T * weights


class Ranker:
    """For one commit of a collection. Its statistics leave out removed documents."""

    def __init__(self, reader: LuceneReader, documents: int) -> None:
        self._reader, self._documents = reader, documents
        self._words = TermVectors(reader, self._saturated, "words")
        self._concepts = TermVectors(
            reader, lambda steps: steps.with_weights(steps.weights / WEIGHT_STEPS), "concepts"
        )

    def rank(
        self,
        queries: Sequence[Query],
        concepts: Rows,
        top: int,
        ranking: Ranking,
        allowed: np.ndarray,
        with_parts: bool,
    ) -> list[Ranked]:
        """The `top` documents for each query's terms and row of concepts. `allowed` has a 1 for
        each document that may be a hit and a 0 for each other, or is empty if all may."""
        by_words = self._word_bags(queries)
        by_concepts = _Bags.of(self._concepts, map(str, concepts.columns.tolist()), concepts)
        possible = [
            by_words.weights.row(at)[1][: query.words].sum() for at, query in enumerate(queries)
        ]
        weakest = [(_WEAKEST_WORD_MATCH * most, _WEAKEST_CONCEPT_MATCH) for most in possible]
        shares = 1 - ranking.concept_share, ranking.concept_share
        found, factors = best_of_two_sums(
            *by_words, *by_concepts, shares, np.array(weakest), allowed, max(top, POOL)
        )
        gains = self._position_gains(queries, by_words.weights, found)
        gains *= found.spread(ranking.position * factors[:, 0])
        found = found.with_weights(found.weights + gains)
        pools = found.where(_among_the_best(found, POOL))
        main_words, answers = self._reader.vectors("main words", pools.columns), []
        for at, (first, end) in enumerate(itertools.pairwise(found.starts.tolist())):
            numbers, scores = found.row(at)
            scale = np.float32(1 / (1 + ranking.feedback) / max(scores.max(initial=0), 1))
            kept = np.ones(len(scores), np.float32)
            if len(scores):
                pool, words = pools.row(at), main_words.between(*pools.starts[at : at + 2])
                places = np.searchsorted(numbers, pool[0])
                scores[places], kept[places] = rescored(
                    pool[1], words, POOL, ranking.feedback, ranking.smoothing
                )
            order = np.argsort(-scores)
            order = order[scores[order] >= scores[order[:top]].min(initial=np.inf)]
            parts = np.empty((len(order), 0))
            if with_parts:
                sides = zip((by_words, by_concepts), factors[at], strict=True)
                shown = [side.parts(at, numbers[order]) * factor for side, factor in sides]
                parts = np.column_stack([*shown, gains[first:end][order], 0 * order])
                parts *= kept[order, None] * scale
            hits = numbers[order], scores[order] * scale, parts
            answers.append(Ranked(queries[at], concepts.row(at)[0], *hits))
        return answers

    def frequencies(self, terms: Sequence[str]) -> np.ndarray:
        """The number of documents that have each term."""
        matrix, rows = self._words.matrix(terms)
        return matrix.sizes(rows)

    def only_in_fields(self, query: Query, numbers: np.ndarray) -> list[str]:
        """For each numbered document, the query's words that only its name or its fields have."""
        matrix, rows = self._words.matrix(query.informative)
        weights, of_one_word = matrix.weights_at(rows, numbers), 1 / (1 + self._dampings[numbers])
        found = (weights > 0) & (weights < 0.99 * of_one_word)
        words = [query.spellings[term] for term in query.informative]
        return [" ".join(itertools.compress(words, column)) for column in found.T.tolist()]

    def idf(self, frequencies: np.ndarray) -> np.ndarray:
        df = np.maximum(frequencies, 1)
        return np.log1p((np.maximum(self._documents, df) - df + 0.5) / (df + 0.5)) ** _IDF_POWER

    def close(self) -> None:
        self._words.close()
        self._concepts.close()

    def _word_bags(self, queries: Sequence[Query]) -> _Bags:
        terms = [term for query in queries for term in query.weights]
        weights = [weight for query in queries for weight in query.weights.values()]
        starts = offsets(np.array([len(query.weights) for query in queries]))
        rows, matrix = _Bags.of(self._words, terms, Rows.of(starts, (), weights))
        return _Bags(rows.with_weights(rows.weights * self.idf(matrix.sizes(rows.columns))), matrix)

    def _position_gains(self, queries: Sequence[Query], weights: Rows, found: Rows) -> np.ndarray:
        """For each entry of `found`, in the units of the words' weights."""
        is_read = _among_the_best(found, _READ_FOR_POSITION)
        read, gains = found.where(is_read), np.zeros(len(is_read), np.float32)
        pairs = [pair for query in queries for pair in query.sequence]
        places, hashes = np.array(pairs, int).reshape(-1, 2).T
        sizes = np.array([len(query.sequence) for query in queries])
        places = places + np.repeat(weights.starts[:-1], sizes)
        asked = Rows.of(offsets(sizes), hashes & 0xFFFF, weights.weights[places])
        sequences = self._reader.sequences(read.columns)
        gains[is_read] = position_gains(
            asked, read.starts, *sequences, self._dampings[read.columns]
        )
        return gains

    def _saturated(self, tf: Rows) -> Rows:
        """BM25's weight of a term in a document, without its idf. Frequencies are in halves."""
        return tf.with_weights(tf.weights / (tf.weights + 2 * self._dampings[tf.columns]))

    @cached_property
    def _dampings(self) -> np.ndarray:
        lengths = self._reader.lengths()
        mean = max(lengths[self._reader.numbers()].sum(), 1) / max(self._documents, 1)
        return (_K1 * (1 - _B + _B * lengths / mean)).astype(np.float32)


def _among_the_best(rows: Rows, most: int) -> np.ndarray:
    """Whether each entry is one of its row's `most` largest, or ties with the last of those."""
    bars = [least_of_largest(rows.row(at)[1], most) for at in range(rows.height)]
    return rows.weights >= rows.spread(np.array(bars, np.float32))
