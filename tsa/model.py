"""The `TSA` class: relatedness and explanations from a model."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from esa_lucene import ScoredBatch, StoreError, pair_batches
from esa_lucene.base import thread_count
from esa_lucene.files import PathName
from tsa.correlation import CrossCorrelation
from tsa.dtw import Warping
from tsa.matching import Matching, Support, greedy_matching, match_shares
from tsa.repositories import ConceptRepository, Repository
from tsa.settings import TemporalScoring
from tsa.stored import StoredModel
from tsa.weights import time_weights

_BATCH_TEXTS = 500
# A repository may give each text an entry for every concept.
_TEXTS_A_TRANSFORM = 50


@dataclass(frozen=True)
class Match:
    concept_a: str
    concept_b: str
    q: float
    lag: float
    """In bins; positive when the second concept follows the first."""
    share: float
    rows: tuple[int, int]
    """The rows of their series. Equal rows mean one name, which matches whatever the dates."""


@dataclass(frozen=True)
class Explanation:
    a: str
    b: str
    score: float
    static_share: float
    """With match="combined", ESA's part. It and the matches' shares add up to the score."""
    bin: str
    matches: list[Match]


class Aligned(NamedTuple):
    a: Support
    b: Support
    matching: Matching


class TSA:
    """A model under one scoring. It is thread-safe, and pickles as the model's path.

    Its methods take the fields of `TemporalScoring` as keywords, such as `measure="dtw"`.
    """

    def __init__(
        self, stored: StoredModel, repository: Repository, scoring: TemporalScoring
    ) -> None:
        self.stored, self.repository, self.scoring = stored, repository, scoring
        self.series = stored.series(scoring.bin, shuffled=scoring.control == "shuffled")
        appearances = np.append(stored.documents, 0)[stored.rows]
        self._usable = appearances >= max(scoring.minimum_documents, 1)
        bins = self.series.bins
        weights = time_weights(bins, scoring.weighting)
        self._measure = (
            Warping(bins, weights, scoring.band)
            if scoring.measure == "dtw"
            else CrossCorrelation(bins, weights, scoring.shift)
        )

    @classmethod
    def open(
        cls,
        folder: PathName,
        repository: ConceptRepository | PathName | None = None,
        **scoring: Any,
    ) -> Self:
        """`repository` is needed only for concepts that have moved, or were made in Python."""
        settings, stored = TemporalScoring().changed(scoring), StoredModel(folder)
        return cls(stored, stored.open_repository(repository), settings)

    def variant(self, **scoring: Any) -> Self:
        if not scoring:
            return self
        return type(self)(self.stored, self.repository, self.scoring.changed(scoring))

    def relatedness(self, a: str, b: str, **scoring: Any) -> float:
        """At most 1, except for match="sum"; 0 if either text has no concept that appears."""
        return float(self.score_pairs([(a, b)], **scoring)[0])

    def score_pairs(self, pairs: Iterable[Sequence[str]], **scoring: Any) -> np.ndarray:
        batches = self.variant(**scoring).score_batches(pairs)
        return np.concatenate([np.empty(0), *(batch.scores for batch in batches)])

    def score_batches(self, pairs: Iterable[Sequence[str]]) -> Iterator[ScoredBatch]:
        for batch in pair_batches(pairs, _BATCH_TEXTS):
            aligned = self.align(batch)
            empty = [
                text
                for pair, sides in zip(batch, aligned, strict=True)
                for text, support in zip(pair, (sides.a, sides.b), strict=True)
                if not len(support.concepts)
            ]
            yield ScoredBatch(batch, self.scores(batch, aligned), empty)

    def align(self, pairs: Sequence[tuple[str, str]]) -> list[Aligned]:
        """The greedy matching of each pair's concepts."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        supports = dict(zip(texts, self.supports(texts), strict=True))
        pool = ThreadPoolExecutor(thread_count())
        try:
            return list(pool.map(lambda pair: self._align(*map(supports.get, pair)), pairs))
        finally:
            pool.shutdown(cancel_futures=True)

    def scores(self, pairs: Sequence[tuple[str, str]], aligned: Sequence[Aligned]) -> np.ndarray:
        temporal = np.array([math.fsum(self._shares(pair)) for pair in aligned])
        return temporal + self._static_shares(pairs)

    def explain(self, a: str, b: str, **scoring: Any) -> Explanation:
        """The matched concepts, best first, with their Q, lag and share of the score."""
        if scoring:
            return self.variant(**scoring).explain(a, b)
        (pairs,) = pair_batches([(a, b)], _BATCH_TEXTS)
        (aligned,) = self.align(pairs)
        first, second = (
            aligned.a.concepts[aligned.matching.a],
            aligned.b.concepts[aligned.matching.b],
        )
        rows = zip(self.stored.rows[first].tolist(), self.stored.rows[second].tolist(), strict=True)
        matches = [
            Match(title_a, title_b, q, self._lag(*series), share, series)
            for title_a, title_b, q, share, series in zip(
                self.repository.titles_of(first),
                self.repository.titles_of(second),
                aligned.matching.q.tolist(),
                self._shares(aligned).tolist(),
                rows,
                strict=True,
            )
        ]
        static = float(self._static_shares(pairs)[0])
        score = math.fsum(match.share for match in matches) + static
        return Explanation(a, b, score, static, self.series.unit, matches)

    def supports(self, texts: Sequence[str]) -> list[Support]:
        """Each text's top concepts, among those that appear in enough documents."""
        supports = []
        for first in range(0, len(texts), _TEXTS_A_TRANSFORM):
            some = texts[first : first + _TEXTS_A_TRANSFORM]
            vectors = self.repository.vectors(some, self.scoring.enrichment)
            for start, end in zip(vectors.indptr, vectors.indptr[1:], strict=False):
                concepts, weights = vectors.indices[start:end], vectors.data[start:end]
                kept = np.flatnonzero(self._usable[concepts] & (weights > 0))
                best = kept[np.lexsort((concepts[kept], -weights[kept]))[: self.scoring.concepts]]
                supports.append(Support(concepts[best], weights[best].astype(float)))
        return supports

    def why_empty(self, text: str) -> str:
        if (esa := self.repository.esa) and not esa.is_known([text])[0]:
            return esa.why_empty(text)
        return f"has no concept that appears in {self.scoring.minimum_documents} dated documents"

    def close(self) -> None:
        if self.repository.esa:
            self.repository.esa.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "TSA"], tuple[Any, ...]]:
        repository = self.repository.path or self.repository
        return _reopen, (self.stored.folder, self.stored.key, repository, asdict(self.scoring))

    def _align(self, a: Any, b: Any) -> Aligned:
        # One order for both directions, so that not even a rounding tells them apart.
        if a.concepts.tobytes() > b.concepts.tobytes():
            theirs, ours, q = self._align(b, a).matching
            return Aligned(a, b, Matching(ours, theirs, q))
        rows_a, rows_b = self.stored.rows[a.concepts], self.stored.rows[b.concepts]
        q = np.zeros((len(rows_a), len(rows_b)))
        if q.size and self.scoring.control != "shared":
            q = self._measure.compare(self.series.shares(rows_a), self.series.shares(rows_b))
        q[rows_a[:, None] == rows_b] = 1
        return Aligned(a, b, greedy_matching(q))

    def _lag(self, row_a: int, row_b: int) -> float:
        if row_a == row_b or self.scoring.control == "shared":
            return 0
        return self._measure.lag(*(self.series.shares(np.array([row])) for row in (row_a, row_b)))

    def _shares(self, aligned: Aligned) -> np.ndarray:
        match, weight = self.scoring.match, self.scoring.temporal_weight
        if match != "combined":
            return match_shares(aligned.matching, aligned.a, aligned.b, match)
        return match_shares(aligned.matching, aligned.a, aligned.b, "mean") * weight / (1 + weight)

    def _static_shares(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        if self.scoring.match != "combined":
            return np.zeros(len(pairs))
        static = self.repository.relatedness(pairs, self.scoring.enrichment)
        return np.sqrt(static) / (1 + self.scoring.temporal_weight)


def _reopen(folder: Path, key: str, repository: Any, scoring: dict[str, Any]) -> TSA:
    tsa = TSA.open(folder, repository, **scoring)
    if tsa.stored.key != key:
        raise StoreError(f"The model in {folder} was rebuilt since it was pickled. Open it again.")
    return tsa
