"""The concepts of one Lucene index, and the projection of queries onto them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.analysis import Analyzer
from esa_lucene.errors import InputError
from esa_lucene.index import (
    ARTICLE_TABLE,
    SYNSET_TABLE,
    SYNSETS,
    Index,
    articles_at,
    cosine_lengths_file,
    lucene_folder,
)
from esa_lucene.jvm import JavaObject, thread_count
from esa_lucene.recipe import Scoring

WORDS_SHOWN = 3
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
        return new_projector(postings, analyzer, scoring, np.ones(count)).call("article_lengths")[0]


class Concepts:
    """An open Lucene index, with each of its documents' rows of the article table."""

    def __init__(self, index: Index, k: int) -> None:
        self.index = index
        self.k = k
        try:
            table = index.data / (SYNSET_TABLE if k == SYNSETS else ARTICLE_TABLE)
            self.articles = articles_at(np.load(table, mmap_mode="r"), k)
            self.postings = JavaObject("postings", str(lucene_folder(index.data, k)))
        except (OSError, ValueError) as error:
            raise index.unreadable(error) from error
        self.ordinals = self.articles["ordinal"]

    def frequencies(self, terms: Sequence[str]) -> np.ndarray:
        return self.postings.call("frequencies", terms)[0]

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


class Space(ABC):
    """Turns blends into vectors. A subclass says what Java is given for them."""

    ordinals: np.ndarray
    """The catalog's number for each concept."""
    most_entries: int
    """In the vector of one query."""
    _index: Index
    _java: JavaObject

    def vectors(self, blends: Sequence[Blend]) -> Vectors:
        return Vectors(*self._call(self._java, "vectors", *self._pack(blends)))

    def cosines(
        self, blends: Sequence[Blend], left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The size of each blend's vector, and the cosine of each numbered pair."""
        sizes, cosines = self._call(self._java, "cosines", *self._pack(blends), left, right)
        return sizes, cosines

    def all_cosines(self, batches: Iterable[Sequence[Blend]]) -> np.ndarray:
        with closing(JavaObject("gram", self._java)) as gram:
            count = 0
            for blends in batches:
                self._call(gram, "gram_add", self._java, *self._pack(blends))
                count += len(blends)
            matrix = np.zeros((count, count), np.float32)
            step = max(1, _BLOCK_CELLS // max(count, 1))
            for first in range(0, count, step):
                end = min(first + step, count)
                rows = gram.call("gram_rows", first, end)[0].reshape(-1, end)
                matrix[:end, first:end] = rows.T
                np.maximum(matrix[first:end, :end], rows, out=matrix[first:end, :end])
            return matrix

    @abstractmethod
    def leading_words(self, blend: Blend, columns: np.ndarray) -> list[list[str]]:
        """For each of some concepts, the words that add most to its weight."""

    def added_words(self, blend: Blend) -> str:
        """The context that the recipe itself gives the blend."""
        return ""

    def close(self) -> None:
        self._java.close()

    @abstractmethod
    def _pack(self, blends: Sequence[Blend]) -> tuple[Any, ...]: ...

    def _term_weights(
        self, projector: JavaObject, terms: Sequence[str], counts: np.ndarray, columns: np.ndarray
    ) -> Iterator[np.ndarray]:
        """For each of some concepts, the weight that each term of a query gives it."""
        step = max(1, _BLOCK_CELLS // max(len(terms), 1))
        for first in range(0, len(columns), step):
            block = columns[first : first + step]
            (weights,) = self._call(projector, "term_weights", terms, counts, block)
            yield from weights.reshape(len(block), len(terms))

    def _call(self, target: JavaObject, operation: str, *arguments: Any) -> list[Any]:
        try:
            return target.call(operation, *arguments)
        except OSError as error:
            raise self._index.unreadable(error) from error


class ConceptSpace(Space):
    """`Concepts` under one scoring: a text is a query, as in the papers."""

    def __init__(self, concepts: Concepts, analyzer: Analyzer, scoring: Scoring) -> None:
        self._index, self.ordinals, self._analyzer = concepts.index, concepts.ordinals, analyzer
        one_query = scoring.text_vector == "query"
        self._coord = scoring.coord and one_query
        self.most_entries = (scoring.concepts if one_query else 0) or len(self.ordinals)
        factors = concepts.article_factors(scoring)
        self._java = new_projector(concepts.postings, analyzer, scoring, factors)

    def leading_words(self, blend: Blend, columns: np.ndarray) -> list[list[str]]:
        credit: list[Counter[str]] = [Counter() for _ in columns]
        texts = [query.text for query in blend]
        for query, terms in zip(blend, self._analyzer.terms(texts), strict=True):
            _, concepts, weights = self.vectors([(query,)])
            if not len(weights):
                continue
            names, counts = np.unique(np.array(terms, object), return_counts=True)
            kept, in_vector, places = np.intersect1d(concepts, columns, True, return_indices=True)
            totals = query.weight * weights[in_vector] / np.linalg.norm(weights)
            by_term = self._term_weights(self._java, list(names), counts, kept)
            for place, total, parts in zip(places, totals, by_term, strict=True):
                for term in heaviest(parts, 20):
                    credit[place][names[term]] += total * parts[term] / parts.sum()
        spelling = self._analyzer.spellings(texts)
        return [[spelling.get(t, t) for t, _ in own.most_common(WORDS_SHOWN)] for own in credit]

    def _pack(self, blends: Sequence[Blend]) -> tuple[Any, ...]:
        starts = np.cumsum([0, *map(len, blends)])
        texts, weights, coord = zip(*(query for blend in blends for query in blend), strict=True)
        return starts, texts, np.array(weights, float), np.array(coord) & self._coord


def heaviest(weights: np.ndarray, most: int) -> np.ndarray:
    """The places of the largest weights that are not zero."""
    return np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), most)]


def new_projector(
    postings: JavaObject,
    analyzer: Analyzer,
    scoring: Scoring,
    article_factors: np.ndarray,
    unit_term_concepts: int | None = None,
) -> JavaObject:
    """With `unit_term_concepts`, each term's vector is cut to that many and has length 1."""
    cut_each_term = scoring.text_vector == "sum"
    return JavaObject(
        "projector",
        postings,
        analyzer.java,
        thread_count(),
        scoring.tf,
        scoring.idf,
        scoring.idf_power,
        scoring.minimum_df,
        scoring.concepts if cut_each_term else unit_term_concepts or 0,
        scoring.window_threshold,
        unit_term_concepts is not None,
        article_factors,
        scoring.query_tf,
        0 if cut_each_term else scoring.concepts,
    )
