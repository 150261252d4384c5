"""The `ESA` class: relatedness, concept vectors and explanations from one index."""

import itertools
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.texts import text_batches
from esa_lucene.base.version import __version__
from esa_lucene.index.layout import INDEX_STORE
from esa_lucene.index.manifest import Index
from esa_lucene.migration import up_to_date
from esa_lucene.projection.formula import Weighting
from esa_lucene.recipes.recipe import Recipe, load_recipe
from esa_lucene.scoring.batches import ScoredBatch, as_texts, check_top
from esa_lucene.scoring.engine import Engine
from esa_lucene.scoring.explanation import Concept, Explanation, Identity
from esa_lucene.sparse.rows import Rows
from esa_lucene.starter.default import chosen_index, default_index

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MAX_PAIRWISE_TEXTS = 50_000
_reopening = threading.Lock()


class ESA:
    """An open index, which scores and explains texts. It is thread-safe, and pickles as its path.

    >>> with ESA.open("indexes/demo") as esa:
    ...     esa.relatedness("car", "train") > esa.relatedness("car", "banana")
    True

    Where a method takes them, `enrichment` is "none", "wordnet", "wiki" or "wikidef", and `context`
    is "literal" (the default for "wordnet") or "balanced" (the default for the others).
    """

    def __init__(self, engine: Engine, is_kept_open: bool = False) -> None:
        self.index, self.k, self.scoring = engine.index, engine.k, engine.scoring
        self.engine = engine
        """For the project's other packages. It may change in any release."""
        self._is_kept_open = is_kept_open

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str] | None = None,
        k: int | None = None,
        *,
        recipe: str | os.PathLike[str] | Recipe | None = None,
        **scoring: Any,
    ) -> Self:
        """Open an index at `k`: by default 200, or the only K built. With no `folder`, it is the
        one that ESA_INDEX names, or else the starter.

        `recipe` replaces the stored scoring with that of a recipe that indexes alike, as from
        `esa tune`. Other keywords change the scoring, such as `concepts=500` or `coord=False`.
        A `tuned` index of an earlier release is first brought up to date, once.
        """
        index = Index.open(default_index() if folder is None else folder)
        k = index.choose_k(k)
        if recipe is not None:
            scoring = _scoring_of(load_recipe(recipe), index) | scoring
        index = up_to_date(index)
        return cls(Engine(index, index.open_files(), k, scoring))

    def variant(self, **scoring: Any) -> Self:
        """Return the same open index with other scoring settings. Closing either closes both."""
        return type(self)(self.engine.variant(scoring), self._is_kept_open)

    def with_weighting(self, weighting: Weighting) -> Self:
        """As `variant`, with a function in place of the recipe's tf, idf and norm.

        The function takes `Postings`, whose `tf`, `df` and `length` have a value for each posting,
        and gives the weight of each. It needs an index of `paper` or `gabrilovich`.
        """
        own = self.engine
        engine = Engine(own.index, own.files, own.k, own.chosen, weighting)
        return type(self)(engine, self._is_kept_open)

    @property
    def fingerprint(self) -> str:
        """A digest of the corpus and the settings. Vectors with the same one can be compared."""
        return self.engine.fingerprint

    @property
    def concept_count(self) -> int:
        """The number of columns that `transform` gives."""
        return self.engine.space.width

    def statement(self, enrichment: str | None = None, context: str | None = None) -> str:
        """A sentence for a paper, which tells its reader which ESA was run."""
        index, stored = self.index, asdict(self.index.recipe.scoring)
        choices = [
            f"our own {name} weights" if isinstance(value, dict) else f"{name}={value}"
            for name, value in asdict(self.scoring).items()
            if value != stored[name]
        ]
        choices += ["our own weighting of terms"] * bool(self.engine.weighting)
        if (chosen := self.engine.enrichment(enrichment, context)).find:
            choices.append(f"the {enrichment} enrichment ({chosen.context})")
        concepts = "Wikipedia articles" if index.wikipedia else "documents"
        return (
            f"We ran ESA as implemented in esa-lucene {__version__}, with the {index.recipe.name} "
            f"recipe{' and ' * bool(choices)}{', '.join(choices)}, on "
            f"{index.articles[self.k]:,} {concepts} "
            f"(K={self.k}, corpus fingerprint {index.fingerprint[:12]})."
        )

    def relatedness(
        self, a: str, b: str, enrichment: str | None = None, context: str | None = None
    ) -> float:
        """How related two texts are, from 0 to 1; 0 if either has no concepts.

        It is the cosine of their vectors, except that `tuned` aligns the words of two sentences.
        """
        return float(self.score_pairs([(a, b)], enrichment, context)[0])

    def score_pairs(
        self,
        pairs: Iterable[Sequence[str]],
        enrichment: str | None = None,
        context: str | None = None,
    ) -> np.ndarray:
        """The relatedness of each pair of texts, in order."""
        batches = self.score_batches(pairs, enrichment, context)
        return np.concatenate([np.empty(0), *(batch.scores for batch in batches)])

    def score_batches(
        self,
        pairs: Iterable[Sequence[str]],
        enrichment: str | None = None,
        context: str | None = None,
    ) -> Iterator[ScoredBatch]:
        """As `score_pairs`, a batch at a time: any number of pairs in bounded memory."""
        return self.engine.score_batches(pairs, self.engine.enrichment(enrichment, context))

    def transform(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> "csr_matrix":
        """The texts' concept vectors, as a sparse matrix of texts by concepts.

        The rows are not scaled to unit length. `titles` names the columns.
        """
        return self.engine.vectors(texts, enrichment, context).to_scipy(self.concept_count)

    def pairwise(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> np.ndarray:
        """The relatedness of every pair of texts, as a symmetric float32 matrix.

        `tuned` aligns every pair of short texts, which is far slower than the cosines of
        `transform`'s rows.
        """
        texts = list(itertools.chain.from_iterable(text_batches(as_texts(texts))))
        if len(texts) > MAX_PAIRWISE_TEXTS:
            raise InputError(
                f"pairwise takes at most {MAX_PAIRWISE_TEXTS:,} texts, not {len(texts):,}. "
                "Use transform, and search the vectors for neighbours."
            )
        return self.engine.all_scores(texts, enrichment, context)

    def concepts(
        self, text: str, top: int = 10, enrichment: str | None = None, context: str | None = None
    ) -> list[Concept]:
        """The `top` heaviest concepts of a text's vector, each a title with its weight."""
        check_top(top)
        return self.engine.heaviest(self.engine.vectors([text], enrichment, context), top)[0]

    def explain(
        self,
        a: str,
        b: str,
        enrichment: str | None = None,
        context: str | None = None,
        top: int | None = None,
    ) -> Explanation:
        """Score two texts, and return the score with its reasons, its verdict and what differs.

        The reasons' shares add up to the score. With `top`, only so many reasons are listed.
        """
        check_top(top)
        return self.engine.explain(a, b, self.engine.enrichment(enrichment, context), top)

    def explain_vectors(self, a: Any, b: Any, top: int | None = None) -> Explanation:
        """As `explain`, for two rows that `transform` gave under this `fingerprint`."""
        from scipy.sparse import csr_matrix, vstack

        check_top(top)
        rows = [csr_matrix(row.reshape(1, -1)) for row in (a, b)]
        if any(row.shape[1] != self.concept_count for row in rows):
            raise InputError(f"Give two single rows of {self.concept_count:,} weights each.")
        both = vstack(rows, "csr")
        both.sum_duplicates()
        both.eliminate_zeros()
        return self.engine.explain_vectors(Rows.from_scipy(both), top)

    def titles(self, columns: Iterable[int] | None = None) -> list[str]:
        """The titles of some columns of `transform`, or of all."""
        return self.engine.titles(columns)

    def identities(self, columns: Iterable[int] | None = None) -> list[Identity]:
        """As `titles`, with each concept's id, kind and address."""
        return self.engine.identities(columns)

    def term_matrix(
        self, words: Iterable[str] | None = None, weighted: bool = True
    ) -> tuple[list[str], "csr_matrix"]:
        """The terms of some words, or all terms of the index, and a matrix of those by articles.

        Its entries are the recipe's weights or, without `weighted`, Lucene's term frequencies.
        The whole matrix takes 8 bytes for each posting. `tuned` has no single weighting to give.
        """
        wanted = None
        if words is not None:
            wanted = list(dict.fromkeys(itertools.chain.from_iterable(self.engine.analyze(words))))
        terms, rows = self.engine.term_matrix(wanted, weighted)
        return terms, rows.to_scipy(self.index.articles[self.k])

    def close(self) -> None:
        """Release the index. An unpickled copy shares it with other copies, and leaves it open."""
        if not self._is_kept_open:
            self.engine.files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "ESA"], tuple[Any, ...]]:
        settings = self.k, self.engine.chosen, self.engine.weighting
        return reopen, ([self.index.folder], self.fingerprint, *settings)

    def __repr__(self) -> str:
        return f"<ESA {self.index.folder}, recipe {self.index.recipe.name}, K={self.k}>"


def reopen(
    places: Sequence[Path],
    fingerprint: str,
    k: int,
    chosen: dict[str, Any],
    weighting: Weighting | None = None,
) -> ESA:
    """Open the first of the places, or else ESA_INDEX, that has an index with that fingerprint.

    It stays open, as a worker unpickles it anew for each task.
    """
    cause = "is gone"
    for place in (*places, chosen_index()):
        if place and (stamp := INDEX_STORE.stamp(place)):
            cause = "has been rebuilt, or replaced, with another corpus or recipe"
            with _reopening, suppress(InputError):
                esa = _kept_open(place, stamp, k, json.dumps(chosen, default=np.generic.item))
                esa = esa.with_weighting(weighting) if weighting else esa
                if esa.fingerprint == fingerprint:
                    return esa
    raise StoreError(
        f"The index in {places[0]} {cause} since this was pickled. If it has moved, set ESA_INDEX "
        "to its new place. Else open it again with ESA.open."
    )


@lru_cache(maxsize=8)
def _kept_open(folder: Path, stamp: object, k: int, chosen: str) -> ESA:
    return ESA(ESA.open(folder, k, **json.loads(chosen)).engine, is_kept_open=True)


def _scoring_of(given: Recipe, index: Index) -> dict[str, Any]:
    given = given if index.recipe.has_wordnet else given.without_wordnet()
    if not given.indexes_like(index.recipe):
        raise InputError(
            f"The recipe {given.name} indexes differently from the index in {index.folder}. "
            "Build an index with it: `esa build --recipe`."
        )
    # Under `tuned` the other settings go on following the index, in later releases too.
    stored = asdict(index.recipe.scoring) if given.tables else {}
    return {n: v for n, v in asdict(given.scoring).items() if n not in stored or v != stored[n]}
