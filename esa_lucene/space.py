"""The concepts of one Lucene index, and the projection of queries onto them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.analysis import Analyzer
from esa_lucene.errors import InputError
from esa_lucene.index import ARTICLE_TABLE, Index, articles_at, cosine_lengths_file
from esa_lucene.jvm import JavaObject, thread_count
from esa_lucene.recipe import Scoring

_BLOCK_CELLS = 4_000_000


class Query(NamedTuple):
    text: str
    weight: float = 1.0
    coord: bool = True
    """False turns coord off even where the recipe uses it."""


Blend = Sequence[Query]
"""One query stands for its own scores; several for the weighted sum of their unit vectors."""


class Vectors(NamedTuple):
    """Sparse vectors end to end, each with its concepts in increasing order."""

    sizes: np.ndarray
    concepts: np.ndarray
    weights: np.ndarray


def lucene3_norm(values: np.ndarray) -> np.ndarray:
    """Round down to three significant bits, as Lucene 3 does to fit a norm into a byte."""
    return (values.astype(np.float32).view(np.uint32) & np.uint32(0xFFE00000)).view(np.float32)


def cosine_lengths(folder: Path, count: int, analyzer: Analyzer, scoring: Scoring) -> np.ndarray:
    """The Euclidean length of each article's tf-idf vector."""
    with closing(JavaObject("postings", str(folder))) as postings:
        return _projector(postings, analyzer, scoring, np.ones(count)).call("article_lengths")[0]


class Concepts:
    """One K's open Lucene index, with each article's row of the article table."""

    def __init__(self, index: Index, k: int) -> None:
        self.index = index
        self.k = k
        try:
            self.articles = articles_at(np.load(index.data / ARTICLE_TABLE), k)
            self.postings = JavaObject("postings", str(index.lucene_path(k)))
        except (OSError, ValueError) as error:
            raise index.unreadable(error) from error
        self.ordinals = self.articles["ordinal"]

    def article_factors(self, scoring: Scoring) -> np.ndarray:
        """What every weight of each article is multiplied by."""
        lengths = np.maximum(self.articles["length"], 1)
        if scoring.norm == "cosine":
            factors = 1 / np.maximum(self._cosine_lengths(), 1e-9)
        elif scoring.norm == "none":
            factors = np.ones(len(lengths))
        else:
            factors = lucene3_norm(1 / (np.sqrt(lengths) if scoring.norm == "sqrt" else lengths))
        if scoring.inlink_boost and self.index.has_links:
            factors = factors * np.log1p(np.log1p(np.maximum(self.articles["inlinks"], 1)))
        return factors

    def _cosine_lengths(self) -> np.ndarray:
        if not self.index.recipe.indexing.cosine_lengths:
            raise InputError(
                "The cosine norm needs an index built for it, as with --recipe gabrilovich."
            )
        return np.load(cosine_lengths_file(self.index.data, self.k))


class ConceptSpace:
    """`Concepts` under one scoring."""

    def __init__(self, concepts: Concepts, analyzer: Analyzer, scoring: Scoring) -> None:
        self._index = concepts.index
        self._coord = scoring.coord and scoring.text_vector == "query"
        factors = concepts.article_factors(scoring)
        self._projector = _projector(concepts.postings, analyzer, scoring, factors)

    def vectors(self, blends: Sequence[Blend]) -> Vectors:
        return Vectors(*self._call(self._projector, "vectors", *self._pack(blends)))

    def cosines(
        self, blends: Sequence[Blend], left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The size of each blend's vector, and the cosine of each numbered pair."""
        sizes, cosines = self._call(self._projector, "cosines", *self._pack(blends), left, right)
        return sizes, cosines

    def all_cosines(self, batches: Iterable[Sequence[Blend]]) -> np.ndarray:
        with closing(JavaObject("gram", self._projector)) as gram:
            count = 0
            for blends in batches:
                self._call(gram, "gram_add", self._projector, *self._pack(blends))
                count += len(blends)
            matrix = np.zeros((count, count), np.float32)
            step = max(1, _BLOCK_CELLS // max(count, 1))
            for first in range(0, count, step):
                end = min(first + step, count)
                rows = gram.call("gram_rows", first, end)[0].reshape(-1, end)
                matrix[:end, first:end] = rows.T
                np.maximum(matrix[first:end, :end], rows, out=matrix[first:end, :end])
            return matrix

    def term_weights(
        self, terms: Sequence[str], counts: np.ndarray, columns: np.ndarray
    ) -> Iterator[np.ndarray]:
        """For each of some concepts, the weight that each term of a query gives it."""
        step = max(1, _BLOCK_CELLS // len(terms))
        for first in range(0, len(columns), step):
            block = columns[first : first + step]
            (weights,) = self._call(self._projector, "term_weights", terms, counts, block)
            yield from weights.reshape(len(block), len(terms))

    def close(self) -> None:
        self._projector.close()

    def _pack(self, blends: Sequence[Blend]) -> tuple[Any, ...]:
        starts = np.cumsum([0, *map(len, blends)])
        texts, weights, coord = zip(*(query for blend in blends for query in blend), strict=True)
        return starts, texts, np.array(weights, float), np.array(coord) & self._coord

    def _call(self, target: JavaObject, operation: str, *arguments: Any) -> list[Any]:
        try:
            return target.call(operation, *arguments)
        except OSError as error:
            raise self._index.unreadable(error) from error


def _projector(
    postings: JavaObject, analyzer: Analyzer, scoring: Scoring, article_factors: np.ndarray
) -> JavaObject:
    cut_each_term = scoring.text_vector == "sum"
    return JavaObject(
        "projector",
        postings,
        analyzer.java,
        scoring.tf,
        scoring.idf,
        scoring.idf_power,
        scoring.minimum_df,
        scoring.concepts if cut_each_term else 0,
        scoring.window_threshold,
        article_factors,
        scoring.query_tf,
        0 if cut_each_term else scoring.concepts,
        thread_count(),
    )
