"""The `ESA` class: relatedness, concept vectors and explanations from one index."""

import itertools
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.texts import check_text, text_batches
from esa_lucene.base.threads import overlapped
from esa_lucene.base.version import __version__
from esa_lucene.building.default_index import chosen_index, default_index
from esa_lucene.building.migration import up_to_date
from esa_lucene.encoders.encoder import Encoder
from esa_lucene.encoders.opening import NO_ENCODER, encoder_for
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.language import LanguageCheck
from esa_lucene.index.layout import INDEX_STORE
from esa_lucene.index.manifest import Index
from esa_lucene.kernels import importing_numba
from esa_lucene.projection.formula import Weighting
from esa_lucene.projection.query import QuerySpace, weighting_digest
from esa_lucene.projection.space import Space
from esa_lucene.recipes.decisions import LinearModel, fitted_models
from esa_lucene.recipes.recipe import Recipe, load_recipe
from esa_lucene.recipes.settings import QueryScoring
from esa_lucene.scoring.batches import ScoredBatch, as_texts, check_top, pair_batches, score_batch
from esa_lucene.scoring.enrichment import Enricher, Enrichment, choose_enrichment
from esa_lucene.scoring.explanation import Concept, Explanation, Identity
from esa_lucene.scoring.reasons import explanation
from esa_lucene.scoring.scale import Scale
from esa_lucene.sparse.rows import Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

MAX_PAIRWISE_TEXTS = 50_000
# The vectors of one batch hold at most this many entries, at 8 bytes each.
_BATCH_ENTRIES, _SENSES_A_WORD = 4_000_000, 8
_reopening = threading.Lock()


class ESA:
    """An open index, which scores and explains texts. It is thread-safe, and pickles as its path.

    >>> with ESA.open("indexes/demo") as esa:
    ...     esa.relatedness("car", "train") > esa.relatedness("car", "banana")
    True

    Where a method takes them, `enrichment` is "none", "wordnet", "wiki" or "wikidef", and `context`
    is "literal" (the default for "wordnet") or "balanced" (the default for the others).
    """

    def __init__(
        self,
        index: Index,
        files: IndexFiles,
        k: int,
        chosen: dict[str, Any],
        weighting: Weighting | None = None,
        encoder: Any = NO_ENCODER,
    ) -> None:
        """`chosen` are the settings that were given in place of the recipe's."""
        self.index, self.files, self.k = index, files, k
        self.chosen, self.weighting, self._is_kept_open = chosen, weighting, False
        self.scoring = index.recipe.scoring.changed(chosen)
        if self.scoring.wiki_k:
            index.choose_k(self.scoring.wiki_k, "wiki_k")
        with files.in_use(), importing_numba():
            self.encoder = encoder_for(index.recipe, index.language, encoder)
            self.space = self._open_space()
        self._enricher = Enricher(files, self.scoring, index.recipe.scoring)
        language = None if self.encoder and self.encoder.is_multilingual else index.language
        self.language_check = files.shared(
            (LanguageCheck, language), lambda: LanguageCheck(language)
        )
        self._scales: dict[Enrichment, Scale] = {}

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str] | None = None,
        k: int | None = None,
        *,
        recipe: str | os.PathLike[str] | Recipe | None = None,
        encoder: Any = None,
        **scoring: Any,
    ) -> Self:
        """Open an index at `k`: by default 200, or the only K built. With no `folder`, it is the
        one that ESA_INDEX names, or else the starter.

        `recipe` replaces the stored scoring with that of a recipe that indexes alike, as from
        `esa tune`. Other keywords change the scoring, such as `concepts=500` or `coord=False`.
        `encoder` is "minilm", "none", a model's name or folder, or an object with `encode`; by
        default it is the one that the index was built with.
        A `tuned` index of an earlier release is first brought up to date, once.
        """
        index = Index.open(default_index() if folder is None else folder)
        k = index.choose_k(k)
        if recipe is not None:
            scoring = _scoring_of(load_recipe(recipe), index) | scoring
        index = up_to_date(index)
        return cls(
            index,
            index.open_files(),
            k,
            scoring,
            None,
            index.encoder if encoder is None else encoder,
        )

    def variant(self, *, encoder: Any = None, **scoring: Any) -> Self:
        """Return the same open index with other scoring settings, or another encoder. Closing
        either closes both."""
        return self._sharing_files(self.chosen | scoring, self.weighting, encoder)

    def with_weighting(self, weighting: Weighting) -> Self:
        """As `variant`, with a function in place of the recipe's tf, idf and norm.

        The function takes `Postings`, whose `tf`, `df` and `length` have a value for each posting,
        and gives the weight of each. It needs an index of `paper` or `gabrilovich`.
        """
        return self._sharing_files(self.chosen, weighting)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the corpus and the settings. Vectors with the same one can be compared."""
        settings = asdict(self.scoring)
        if tables := self.index.recipe.tables:  # The alignment and the encoder change no vector.
            settings = {
                n: v for n, v in settings.items() if not n.startswith(("alignment", "encoder"))
            }
            settings |= asdict(tables)
        else:  # Only what differs from `paper`, so that a new setting changes no fingerprint.
            settings = {n: v for n, v in settings.items() if v != getattr(QueryScoring, n)}
        if self.weighting:
            settings["weighting"] = weighting_digest(self.weighting, self.files.block(self.k))
        return self.index.vectors_key(self.k, self.space.width, settings)

    @property
    def concept_count(self) -> int:
        """The number of columns that `transform` gives."""
        return self.space.width

    def statement(self, enrichment: str | None = None, context: str | None = None) -> str:
        """Two sentences for a paper, which tell its reader which ESA was run."""
        index, stored = self.index, asdict(self.index.recipe.scoring)
        choices = [
            f"our own {name} weights" if isinstance(value, dict) else f"{name}={value}"
            for name, value in asdict(self.scoring).items()
            if value != stored[name]
        ]
        choices += ["our own weighting of terms"] * bool(self.weighting)
        if self.encoder:
            choices.append(f"the encoder {self.encoder.name} ({self.encoder.fingerprint[:12]})")
        if (chosen := self.enrichment(enrichment, context)).find:
            choices.append(f"the {enrichment} enrichment in its {chosen.context} reading")
        concepts = "Wikipedia articles" if index.wikipedia else "documents"
        most = asdict(self.scoring)["concepts"]
        cut = f"cut at {most:,} concepts" + " of each kind" * bool(index.table_keys)
        return (
            f"We ran ESA as implemented in esa-lucene {__version__}, with the {index.recipe.name} "
            f"recipe{' and ' * bool(choices)}{', '.join(choices)}, on "
            f"{index.articles[self.k]:,} {concepts} from {index.corpus} (K={self.k}, corpus "
            f"fingerprint {index.fingerprint[:12]}). "
            f"Vectors were {cut if most else 'not cut'}."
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
        chosen = self.enrichment(enrichment, context)

        def score(batch: list[tuple[str, str]]) -> ScoredBatch:
            self.language_check.notice([text for pair in batch for text in pair])
            with self.files.in_use():
                return self._score(batch, chosen)

        return overlapped(score, pair_batches(pairs, self._batch_size(chosen)))

    def transform(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> "csr_matrix":
        """The texts' concept vectors, as a sparse matrix of texts by concepts.

        The rows are not scaled to unit length. `titles` names the columns.
        """
        return self.vectors(texts, enrichment, context).to_scipy(self.concept_count)

    def pairwise(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> np.ndarray:
        """The relatedness of every pair of texts, as a symmetric float32 matrix.

        `tuned` aligns every pair of short texts, which is far slower than the cosines of
        `transform`'s rows. So it takes 10,000 sentences, and 50,000 texts in all.
        """
        texts = list(itertools.chain.from_iterable(text_batches(as_texts(texts))))
        if len(texts) > MAX_PAIRWISE_TEXTS:
            raise InputError(
                f"pairwise takes at most {MAX_PAIRWISE_TEXTS:,} texts, not {len(texts):,}. "
                "Use transform, and search the vectors for neighbours."
            )
        chosen = self._one_sense(enrichment, context)
        with self.files.in_use():
            return self.space.all_scores(self._enricher.interpret(texts, chosen).queries)

    def concepts(
        self, text: str, top: int = 10, enrichment: str | None = None, context: str | None = None
    ) -> list[Concept]:
        """The `top` heaviest concepts of a text's vector, each a title with its weight."""
        check_top(top)
        return self.heaviest(self.vectors([text], enrichment, context), top)[0]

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
        chosen = self.enrichment(enrichment, context)
        with self.files.in_use():
            meanings = self._enricher.interpret([check_text(a), check_text(b)], chosen)
            left, right, _ = meanings.meetings(np.array([0]), np.array([1]))
            known, scores = self.space.scores(meanings.queries, left, right)
            best = np.argmax(scores)
            score, sides = float(scores[best]), [int(left[best]), int(right[best])]
            two = meanings.queries.take(sides)
            why = explanation(self.space, self.files, self.identities, two, top, (a, b))
            faults = zip(("first", "second"), map(self.language_check.fault, (a, b)), strict=True)
            warnings = [f"The {side} text {fault}." for side, fault in faults if fault]
            texts = zip(("first", "second"), (a, b), ~known[sides] & (score == 0), strict=True)
            causes = [f"The {side} text {self.why_empty(t)}." for side, t, empty in texts if empty]
            why = replace(why, score=score, warnings=warnings, why_empty=causes)
            if not warnings and not causes:
                why = self._scale(chosen).placed(why)
        why = replace(why, context_a=meanings.context(sides[0]), sense_a=meanings.sense(sides[0]))
        return replace(why, context_b=meanings.context(sides[1]), sense_b=meanings.sense(sides[1]))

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
        with self.files.in_use():
            return explanation(self.space, self.files, self.identities, Rows.from_scipy(both), top)

    def titles(self, columns: Iterable[int] | None = None) -> list[str]:
        """The titles of some columns of `transform`, or of all."""
        ordinals = self.space.ordinals[self._columns(columns)]
        with self.files.in_use():
            return self.files.catalog.titles(ordinals)

    def identities(self, columns: Iterable[int] | None = None) -> list[Identity]:
        """As `titles`, with each concept's id, kind and address."""
        chosen = self._columns(columns)
        with self.files.in_use():
            ids = self.files.catalog.ids(self.space.ordinals[chosen])
        return [
            Identity(id, title, kind, self.index.article_url(title) if kind == "article" else None)
            for id, title, kind in zip(
                ids, self.titles(chosen), self.space.kinds(chosen).tolist(), strict=True
            )
        ]

    def term_matrix(
        self, words: Iterable[str] | None = None, weighted: bool = True
    ) -> tuple[list[str], "csr_matrix"]:
        """The terms of some words, or all terms of the index, and a matrix of those by articles.

        Its entries are the recipe's weights or, without `weighted`, Lucene's term frequencies.
        The whole matrix takes 8 bytes for each posting. `tuned` has no single weighting to give.
        """
        if weighted and not isinstance(self.space, QuerySpace):
            raise InputError("Weighted terms need an index of the recipe paper or gabrilovich.")
        with self.files.in_use():
            reader = self.files.block(self.k).reader
            analyzed = [reader.vocabulary()[0]] if words is None else self.analyze(words)
            terms = list(dict.fromkeys(itertools.chain.from_iterable(analyzed)))
            read = cast(QuerySpace, self.space).terms.read if weighted else reader.postings
            return terms, Rows.stacked(read(terms)).to_scipy(self.index.articles[self.k])

    def close(self) -> None:
        """Release the index. An unpickled copy shares it with other copies, and leaves it open."""
        if not self._is_kept_open:
            self.files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "ESA"], tuple[Any, ...]]:
        settings = self.k, self.chosen, self.weighting, self.encoder
        return reopen, ([self.index.folder], self.fingerprint, *settings)

    def __repr__(self) -> str:
        return f"<ESA {self.index.folder}, recipe {self.index.recipe.name}, K={self.k}>"

    # What follows serves the project's other packages, and may change in any release.

    def for_classifying(self) -> Self:
        """The variant that suits classification. Settings that the user chose stay."""
        return self.variant(**self.scoring.for_classifying | self.chosen)

    @property
    def decisions(self) -> dict[str, LinearModel]:
        """The fitted models that suit its scores."""
        return fitted_models("encoder" if self.encoder else self.index.recipe.kind)

    @property
    def lasting_concepts(self) -> int:
        """The articles and synsets, which keep their columns when the tables are made again."""
        return self.space.count("article") + self.space.count("synset")

    @property
    def concepts_key(self) -> str:
        """Equal keys mean that the lasting concepts are the same."""
        return self.index.concepts_key(self.k, self.lasting_concepts)

    @property
    def common_words(self) -> frozenset[str]:
        """Those that tell of no subject. Outside English, only `tuned` knows any."""
        is_known = self.index.language == "en" or self.index.recipe.tables
        return self.space.lexicon.common_words if is_known else frozenset()

    def enrichment(self, enrichment: str | None, context: str | None) -> Enrichment:
        return choose_enrichment(enrichment, context, self.index.language)

    def vectors(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> Rows:
        """A row for each text."""
        chosen = self._one_sense(enrichment, context)

        def project(batch: list[str]) -> list[Rows]:
            self.language_check.notice(batch)
            with self.files.reading():
                return self.space.vector_parts(self._enricher.interpret(batch, chosen).queries)

        batches = text_batches(as_texts(texts), self._batch_size(chosen))
        parts = itertools.chain.from_iterable(overlapped(project, batches))
        with self.files.kept_open():
            return Rows.stacked(parts, on_all_cores=True)

    def heaviest(self, vectors: Rows, top: int) -> list[list[Concept]]:
        """For each vector, the concepts that describe it best."""
        best = self.space.describing(vectors, min(top, self.space.width))
        columns, weights = best.columns.tolist(), best.weights.tolist()
        used = sorted(set(columns))
        named = dict(zip(used, self.identities(used), strict=True))
        concepts = map(Concept.of, map(named.__getitem__, columns), weights, columns)
        return [list(itertools.islice(concepts, size)) for size in best.sizes]

    def abstracts(self, columns: Iterable[int]) -> list[str]:
        ordinals = self.space.ordinals[self._columns(columns)]
        with self.files.in_use():
            return self.files.catalog.abstracts(ordinals)

    def definition(self, word: str) -> str | None:
        """The short abstract of the article with this title, as `wikidef` finds it."""
        with self.files.in_use():
            return self.files.catalog.definitions([check_text(word)]).get(word)

    def analyze(self, texts: Iterable[str]) -> list[list[str]]:
        """The terms that each text is searched by."""
        return self.files.analyzer.terms(as_texts(texts))

    def is_known(self, texts: Iterable[str]) -> list[bool]:
        """Whether each text has any concept, before enrichment."""
        batches = text_batches(as_texts(texts), self._batch_size(self.enrichment(None, None)))
        return [bool(size) for batch in batches for size in self.vectors(batch).sizes]

    def document_frequencies(self, words: Iterable[str]) -> np.ndarray:
        """For each word or phrase, the number of this K's articles that hold its rarest term."""
        analyzed = self.analyze(words)
        terms = list(set(itertools.chain.from_iterable(analyzed)))
        with self.files.in_use():
            found = self.files.block(self.k).reader.frequencies(terms).tolist()
        counts = dict(zip(terms, found, strict=True))
        return np.array(
            [min(map(counts.__getitem__, in_word), default=0) for in_word in analyzed], int
        )

    def why_empty(self, text: str) -> str:
        """What keeps a text that has no concepts from having any."""
        if not text.strip():
            return "is empty"
        if not self.analyze([text])[0]:
            return "has only stop words and punctuation"
        return "has no word that the index knows"

    def _sharing_files(
        self, chosen: dict[str, Any], weighting: Weighting | None, encoder: Any = None
    ) -> Self:
        encoder = self.encoder or NO_ENCODER if encoder is None else encoder
        other = type(self)(self.index, self.files, self.k, chosen, weighting, encoder)
        other._is_kept_open = self._is_kept_open
        return other

    def _score(self, pairs: list[tuple[str, str]], enrichment: Enrichment) -> ScoredBatch:
        return score_batch(
            pairs, partial(self._enricher.interpret, enrichment=enrichment), self.space
        )

    def _scale(self, enrichment: Enrichment) -> Scale:
        def score(pairs: list[tuple[str, str]]) -> np.ndarray:
            return self._score(pairs, enrichment).scores

        new = Scale(self.space, self.files, self.scoring, score)
        return self._scales.setdefault(enrichment, new)

    def _open_space(self) -> Space:
        recipe = self.index.recipe
        if isinstance(self.scoring, QueryScoring):
            return QuerySpace(self.files, self.k, self.scoring, recipe.scoring, self.weighting)
        if self.weighting:
            raise InputError("A weighting of your own needs an index of paper or gabrilovich.")
        from esa_lucene.tuned.space import TunedSpace

        return TunedSpace(self.files, self.k, recipe.tuned_tables, self.scoring, self.encoder)

    def _columns(self, columns: Iterable[int] | None) -> np.ndarray:
        return np.arange(self.space.width) if columns is None else np.fromiter(columns, int)

    def _batch_size(self, enrichment: Enrichment) -> int:
        entries = min(self.space.width, self.space.most_entries * (2 if enrichment.find else 1))
        senses = _SENSES_A_WORD if enrichment.has_senses else 1
        return max(16, _BATCH_ENTRIES // (max(entries, 1000) * senses))

    def _one_sense(self, enrichment: str | None, context: str | None) -> Enrichment:
        if (chosen := self.enrichment(enrichment, context)).has_senses:
            raise InputError(
                f"The {enrichment} enrichment picks senses for each pair, so a text has no single "
                "vector. Score or explain pairs, or choose another enrichment."
            )
        return chosen


def reopen(
    places: Sequence[Path],
    fingerprint: str,
    k: int,
    chosen: dict[str, Any],
    weighting: Weighting | None = None,
    encoder: Encoder | None = None,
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
                    return esa.variant(encoder=encoder) if encoder else esa
    raise StoreError(
        f"The index in {places[0]} {cause} since this was pickled. If it has moved, set ESA_INDEX "
        "to its new place. Else open it again with ESA.open."
    )


@lru_cache(maxsize=8)
def _kept_open(folder: Path, stamp: object, k: int, chosen: str) -> ESA:
    esa = ESA.open(folder, k, encoder=NO_ENCODER, **json.loads(chosen))
    esa._is_kept_open = True
    return esa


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
