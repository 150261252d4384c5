"""The `ESA` class: relatedness, concept vectors and explanations from one index."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from esa_lucene.analysis import check_text, text_batches
from esa_lucene.enrichment import Enricher, Method, Reading, choose_method
from esa_lucene.errors import InputError, StoreError
from esa_lucene.explanation import Explanation, SharedConcept, shares
from esa_lucene.index import Index
from esa_lucene.open_index import OpenIndex
from esa_lucene.pairs import ScoredBatch, overlapped, pair_batches, score_batch
from esa_lucene.recipe import Recipe, Scoring, TunedScoring, load_recipe
from esa_lucene.space import Blend

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MAX_PAIRWISE_TEXTS = 50_000
# The vectors of one batch hold at most this many entries, at 8 bytes each.
_BATCH_ENTRIES = 8_000_000
_SENSES_A_WORD = 8


class Concept(NamedTuple):
    title: str
    weight: float


class ESA:
    """One K of an index. It is thread-safe, and pickles as the index's path.

    >>> with ESA.open("indexes/demo") as esa:
    ...     esa.relatedness("car", "train") > esa.relatedness("car", "banana")
    True

    Where a method takes them, `enrichment` is "none", "wordnet", "wiki" or "wikidef", and `context`
    is "literal" (the default for "wordnet") or "balanced" (the default for the others).
    """

    def __init__(self, files: OpenIndex, k: int, scoring: Scoring | TunedScoring) -> None:
        self.index = files.index
        self.k = k
        self.scoring = scoring
        self._files = files
        with files.in_use():
            self._concepts = files.concepts(k)
            self._space = files.space(k, scoring)
        self._enricher = Enricher(scoring, files.analyzer, files.catalog, files.concepts)

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str],
        k: int | None = None,
        *,
        recipe: str | os.PathLike[str] | Recipe | None = None,
        **scoring: Any,
    ) -> Self:
        """Open an index at `k`: by default 200, or the only K built.

        `recipe` replaces the stored scoring with that of a recipe that indexes alike, as from
        `esa tune`. Other keywords change the scoring, such as `concepts=500` or `coord=False`.
        """
        index = Index.open(folder)
        k = index.choose_k(k)
        chosen = index.recipe if recipe is None else load_recipe(recipe)
        if chosen.indexing.changed({"default_k": None}) != index.recipe.indexing.changed(
            {"default_k": None}
        ):
            raise InputError(
                f"The recipe {chosen.name} indexes differently from the index in {index.folder}. "
                "Build an index with it: `esa build --recipe`."
            )
        settings = chosen.scoring.changed(scoring)
        return cls(OpenIndex(index), k, settings)

    def variant(self, **scoring: Any) -> Self:
        """The same open index under other scoring. Closing either closes both."""
        return type(self)(self._files, self.k, self.scoring.changed(scoring))

    @property
    def concept_count(self) -> int:
        return len(self._space.ordinals)

    @property
    def uses_wordnet(self) -> bool:
        """Whether the recipe itself, with no enrichment, draws on WordNet."""
        return self.index.recipe.indexing.wordnet

    def relatedness(
        self, a: str, b: str, enrichment: str | None = None, context: str | None = None
    ) -> float:
        """The cosine of two texts' concept vectors, in [0, 1]; 0 if either has no concepts."""
        return float(self.score_pairs([(a, b)], enrichment, context)[0])

    def score_pairs(
        self,
        pairs: Iterable[Sequence[str]],
        enrichment: str | None = None,
        context: str | None = None,
    ) -> np.ndarray:
        """The relatedness of each pair, in order."""
        batches = self.score_batches(pairs, enrichment, context)
        return np.concatenate([np.empty(0), *(batch.scores for batch in batches)])

    def score_batches(
        self,
        pairs: Iterable[Sequence[str]],
        enrichment: str | None = None,
        context: str | None = None,
    ) -> Iterator[ScoredBatch]:
        """As `score_pairs`, a batch at a time: any number of pairs in bounded memory."""
        method = self._method(enrichment, context)
        read = partial(self._enricher.readings, method=method)

        def score(batch: list[tuple[str, str]]) -> ScoredBatch:
            with self._files.in_use():
                return score_batch(batch, read, self._space)

        return overlapped(score, pair_batches(pairs, self._batch_size(method)))

    def transform(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> "csr_matrix":
        """The concept vectors, texts by concepts, not scaled to unit length."""
        from scipy.sparse import csr_matrix

        with self._files.in_use():
            parts = list(map(self._space.vectors, self._blends(texts, enrichment, context)))
        if not parts:
            return csr_matrix((0, self.concept_count), dtype=np.float32)
        sizes, columns, weights = map(np.concatenate, zip(*parts, strict=True))
        starts = np.concatenate([[0], np.cumsum(sizes)])
        return csr_matrix((weights, columns, starts), shape=(len(sizes), self.concept_count))

    def pairwise(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> np.ndarray:
        """The relatedness of every pair of texts, as a symmetric float32 matrix."""
        texts = list(itertools.chain.from_iterable(text_batches(texts)))
        if len(texts) > MAX_PAIRWISE_TEXTS:
            raise InputError(
                f"pairwise takes at most {MAX_PAIRWISE_TEXTS:,} texts, not {len(texts):,}. "
                "Use transform, and search the vectors for neighbours."
            )
        with self._files.in_use():
            return self._space.all_cosines(self._blends(texts, enrichment, context))

    def concepts(
        self, text: str, top: int = 10, enrichment: str | None = None, context: str | None = None
    ) -> list[Concept]:
        """The heaviest concepts of a text."""
        _check_top(top)
        with self._files.in_use():
            (blends,) = self._blends([text], enrichment, context)
            _, columns, weights = self._space.vectors(blends)
        best = np.argsort(-weights, kind="stable")[:top]
        return list(map(Concept, self.titles(columns[best]), weights[best].tolist()))

    def explain(
        self,
        a: str,
        b: str,
        enrichment: str | None = None,
        context: str | None = None,
        top: int | None = None,
    ) -> Explanation:
        """The score of two texts, split among all the concepts they share, or the `top` ones."""
        _check_top(top)
        method = self._method(enrichment, context)
        with self._files.in_use():
            readings = self._enricher.readings([check_text(a), check_text(b)], method)
            score, first, second = self._best_readings(*readings)
            columns, parts = shares(self._space.vectors([first.blend, second.blend]))
            shown = columns[:top]
            ordinals = self._space.ordinals[shown]
            words = [self._space.leading_words(own.blend, shown) for own in (first, second)]
            contexts = [
                own.context or self._space.added_words(own.blend) for own in (first, second)
            ]
            catalog = self._files.catalog
            titles, abstracts = catalog.titles(ordinals), catalog.abstracts(ordinals)
        return Explanation(
            a=a,
            b=b,
            score=score,
            concepts=list(map(SharedConcept, titles, parts.tolist(), *words, abstracts)),
            other_concepts=len(columns) - len(shown),
            other_share=float(parts[len(shown) :].sum()),
            context_a=contexts[0],
            context_b=contexts[1],
            sense_a=first.sense,
            sense_b=second.sense,
        )

    def titles(self, columns: Iterable[int] | None = None) -> list[str]:
        """The titles of some columns of `transform`, or of all."""
        ordinals = self._space.ordinals
        with self._files.in_use():
            return self._files.catalog.titles(
                ordinals if columns is None else ordinals[np.fromiter(columns, int)]
            )

    def definition(self, word: str) -> str | None:
        """The short abstract of the article with this title, as `wikidef` finds it."""
        with self._files.in_use():
            return self._files.catalog.definition(check_text(word))

    def analyze(self, texts: Iterable[str]) -> list[list[str]]:
        """The terms that each text is searched by."""
        return self._files.analyzer.terms(texts)

    def is_known(self, texts: Iterable[str]) -> list[bool]:
        """Whether each text has any concept, before enrichment."""
        nothing = np.empty(0, int)
        with self._files.in_use():
            batches = self._blends(texts, None, None)
            sizes = (self._space.cosines(blends, nothing, nothing)[0] for blends in batches)
            return [bool(size) for batch in sizes for size in batch]

    def document_frequencies(self, words: Iterable[str]) -> np.ndarray:
        """For each word or phrase, the number of this K's articles that hold its rarest term."""
        with self._files.in_use():
            counts = [self._concepts.frequencies(terms) for terms in self.analyze(words)]
        return np.array([own.min() if len(own) else 0 for own in counts], int)

    def why_empty(self, text: str) -> str:
        """What keeps a text that has no concepts from having any."""
        if not text.strip():
            return "is empty"
        if not self.analyze([text])[0]:
            return "has only stop words and punctuation"
        return f"has no word that the index knows at K={self.k}"

    def close(self) -> None:
        self._files.close()
        self._space.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "ESA"], tuple[Any, ...]]:
        return _reopen, (self.index.folder, self.index.key, self.k, asdict(self.scoring))

    def __repr__(self) -> str:
        return f"<ESA {self.index.folder}, recipe {self.index.recipe.name}, K={self.k}>"

    def _method(self, enrichment: str | None, context: str | None) -> Method:
        return choose_method(enrichment, context, self.index.language)

    def _batch_size(self, method: Method) -> int:
        queries = 1 if method.enrichment == "none" else 2
        entries = min(self.concept_count, self._space.most_entries * queries)
        senses = _SENSES_A_WORD if method.enrichment == "wordnet" else 1
        return max(16, _BATCH_ENTRIES // (max(entries, 1000) * senses))

    def _blends(
        self, texts: Iterable[str], enrichment: str | None, context: str | None
    ) -> Iterator[list[Blend]]:
        """Batches of the one blend that stands for each text."""
        method = self._method(enrichment, context)
        if method.enrichment == "wordnet":
            raise InputError(
                "The wordnet enrichment picks senses for each pair, so a text has no single "
                "vector. Score or explain pairs, or choose another enrichment."
            )
        for batch in text_batches(texts, self._batch_size(method)):
            yield [only.blend for (only,) in self._enricher.readings(batch, method)]

    def _best_readings(self, a: list[Reading], b: list[Reading]) -> tuple[float, Reading, Reading]:
        rows, columns = np.divmod(np.arange(len(a) * len(b)), len(b))
        _, cosines = self._space.cosines([own.blend for own in a + b], rows, len(a) + columns)
        best = np.argmax(cosines)
        return float(cosines[best]), a[rows[best]], b[columns[best]]


def _check_top(top: int | None) -> None:
    if top is not None and top < 0:
        raise InputError(f"top must be 0 or more, not {top}.")


def _reopen(folder: Path, key: str, k: int, scoring: dict[str, Any]) -> ESA:
    if Index.open(folder).key != key:
        raise StoreError(
            f"The index in {folder} has been rebuilt with another corpus or recipe since this ESA "
            "was pickled. Open it again with ESA.open."
        )
    return ESA.open(folder, k, **scoring)
