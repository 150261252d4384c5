"""What stands behind an `ESA`: the open index, its space and its enrichments.

Collections, classification, the server and TSA work through it. It is no part of the public API.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.store import digest
from esa_lucene.base.texts import check_text, text_batches
from esa_lucene.base.threads import overlapped
from esa_lucene.enrichment import Enricher, Enrichment, choose_enrichment
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import ALL_ARTICLES
from esa_lucene.index.manifest import Index
from esa_lucene.kernels import importing_numba
from esa_lucene.projection.formula import Postings, Weighting
from esa_lucene.projection.query import QuerySpace
from esa_lucene.projection.space import Queries, Space
from esa_lucene.recipes.settings import QueryScoring
from esa_lucene.scoring.batches import ScoredBatch, as_texts, pair_batches, score_batch
from esa_lucene.scoring.explanation import Concept, Explanation, Identity
from esa_lucene.scoring.language import LanguageCheck
from esa_lucene.scoring.reasons import explanation
from esa_lucene.scoring.scale import Scale
from esa_lucene.sparse.rows import Rows

# The vectors of one batch hold at most this many entries, at 8 bytes each.
_BATCH_ENTRIES = 4_000_000
_SENSES_A_WORD = 8


class Engine:
    """`chosen` are the settings that were given in place of the recipe's."""

    def __init__(
        self,
        index: Index,
        files: IndexFiles,
        k: int,
        chosen: dict[str, Any],
        weighting: Weighting | None = None,
    ) -> None:
        self.index, self.files, self.k = index, files, k
        self.chosen, self.weighting = chosen, weighting
        self.scoring = index.recipe.scoring.changed(chosen)
        if self.scoring.wiki_k:
            index.choose_k(self.scoring.wiki_k, "wiki_k")
        with files.in_use(), importing_numba():
            self.space = self._open_space()
        self._enricher = Enricher(files, self.scoring, index.recipe.scoring)
        self.language = files.shared(
            LanguageCheck, lambda: LanguageCheck(index.language, partial(_are_usual, files))
        )
        self._scales: dict[Enrichment, Scale] = {}

    def variant(self, changes: dict[str, Any]) -> "Engine":
        return Engine(self.index, self.files, self.k, self.chosen | changes, self.weighting)

    def for_classifying(self) -> "Engine":
        """The variant that suits classification. Settings that the user chose stay."""
        suited = self.scoring.for_classifying
        changes = {name: value for name, value in suited.items() if name not in self.chosen}
        return self.variant(changes) if changes else self

    @cached_property
    def fingerprint(self) -> str:
        settings = asdict(self.scoring)
        if tables := self.index.recipe.tables:
            settings |= asdict(tables)
        else:  # Only what differs from `paper`, so that a new setting changes no fingerprint.
            settings = {n: v for n, v in settings.items() if v != getattr(QueryScoring, n)}
        if self.weighting:
            settings["weighting"] = self._weights_of_a_sample(self.weighting)
        return self.index.vectors_key(self.k, self.space.width, settings)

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
        return self.space.common_words if is_known else frozenset()

    def enrichment(self, enrichment: str | None, context: str | None) -> Enrichment:
        return choose_enrichment(enrichment, context, self.index.language)

    def score_batches(self, pairs: Iterable[Any], enrichment: Enrichment) -> Iterator[ScoredBatch]:
        def score(batch: list[tuple[str, str]]) -> ScoredBatch:
            self.language.notice([text for pair in batch for text in pair])
            with self.files.in_use():
                return self._score(batch, enrichment)

        return overlapped(score, pair_batches(pairs, self._batch_size(enrichment)))

    def vectors(
        self, texts: Iterable[str], enrichment: str | None = None, context: str | None = None
    ) -> Rows:
        """A row for each text."""
        chosen = self._one_sense(enrichment, context)

        def project(batch: list[str]) -> list[Rows]:
            self.language.notice(batch)
            with self.files.reading():
                return self.space.vector_parts(self._enricher.interpret(batch, chosen).queries)

        batches = text_batches(as_texts(texts), self._batch_size(chosen))
        parts = itertools.chain.from_iterable(overlapped(project, batches))
        with self.files.kept_open():
            return Rows.stacked(parts, on_all_cores=True)

    def all_scores(
        self, texts: list[str], enrichment: str | None, context: str | None
    ) -> np.ndarray:
        chosen = self._one_sense(enrichment, context)
        with self.files.in_use():
            return self.space.all_scores(self._enricher.interpret(texts, chosen).queries)

    def explain(self, a: str, b: str, enrichment: Enrichment, top: int | None) -> Explanation:
        with self.files.in_use():
            meanings = self._enricher.interpret([check_text(a), check_text(b)], enrichment)
            left, right, _ = meanings.meetings(np.array([0]), np.array([1]))
            known, scores = self.space.scores(meanings.queries, left, right)
            best = np.argmax(scores)
            sides = int(left[best]), int(right[best])
            two = meanings.queries.take(sides)
            split = self.space.split(two)
            why = explanation(self.space, self.files, self.identities, two, split, top, (a, b))
            score = float(scores[best])
            faults = zip(("first", "second"), map(self.language.fault, (a, b)), strict=True)
            warnings = [f"The {side} text {fault}." for side, fault in faults if fault]
            is_judged = not warnings and (score > 0 or known[[*sides]].all())
            placing = self._scale(enrichment).place(score, a, b, split) if is_judged else None
        why = replace(why, unseen=list(split.unseen))
        why = replace(why, score=score, warnings=warnings, **placing._asdict() if placing else {})
        why = replace(why, context_a=meanings.context(sides[0]), sense_a=meanings.sense(sides[0]))
        return replace(why, context_b=meanings.context(sides[1]), sense_b=meanings.sense(sides[1]))

    def explain_vectors(self, two: Rows, top: int | None) -> Explanation:
        with self.files.in_use():
            split = self.space.split(two)
            return explanation(self.space, self.files, self.identities, two, split, top)

    def heaviest(self, vectors: Rows, top: int) -> list[list[Concept]]:
        """For each vector, the concepts that describe it best."""
        best = self.space.describing(vectors, min(top, self.space.width))
        columns, weights = best.columns.tolist(), best.weights.tolist()
        used = sorted(set(columns))
        named = dict(zip(used, self.identities(used), strict=True))
        concepts = map(Concept.of, map(named.__getitem__, columns), weights, columns)
        return [list(itertools.islice(concepts, size)) for size in best.sizes]

    def words_behind(self, text: str, columns: Iterable[int]) -> list[list[str]]:
        """For each of some columns, the words of a text that give it the most weight."""
        groups = self._columns(columns)[:, None]
        with self.files.in_use():
            return self.space.leading_words(Queries([check_text(text)]), groups)

    def titles(self, columns: Iterable[int] | None = None) -> list[str]:
        ordinals = self.space.ordinals[self._columns(columns)]
        with self.files.in_use():
            return self.files.catalog.titles(ordinals)

    def abstracts(self, columns: Iterable[int]) -> list[str]:
        ordinals = self.space.ordinals[self._columns(columns)]
        with self.files.in_use():
            return self.files.catalog.abstracts(ordinals)

    def identities(self, columns: Iterable[int] | None = None) -> list[Identity]:
        chosen = self._columns(columns)
        with self.files.in_use():
            ids = self.files.catalog.ids(self.space.ordinals[chosen])
        return [
            Identity(id, title, kind, self.index.article_url(title) if kind == "article" else None)
            for id, title, kind in zip(
                ids, self.titles(chosen), self.space.kinds(chosen).tolist(), strict=True
            )
        ]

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
        return np.array([min(map(counts.__getitem__, own), default=0) for own in analyzed], int)

    def why_empty(self, text: str) -> str:
        """What keeps a text that has no concepts from having any."""
        if not text.strip():
            return "is empty"
        if not self.analyze([text])[0]:
            return "has only stop words and punctuation"
        return f"has no word that the index knows at K={self.k}"

    def term_matrix(self, terms: Sequence[str] | None, weighted: bool) -> tuple[list[str], Rows]:
        with self.files.in_use():
            reader = self.files.block(self.k).reader
            terms = reader.vocabulary()[0] if terms is None else terms
            read = self._query_space("Weighted terms").terms.read if weighted else reader.postings
            return list(terms), Rows.stacked(read(terms))

    def _score(self, pairs: list[tuple[str, str]], enrichment: Enrichment) -> ScoredBatch:
        return score_batch(
            pairs, partial(self._enricher.interpret, enrichment=enrichment), self.space
        )

    def _scale(self, enrichment: Enrichment) -> Scale:
        def score(pairs: list[tuple[str, str]]) -> np.ndarray:
            return self._score(pairs, enrichment).scores

        new = Scale(self.space, self.files, self.scoring, score)
        return self._scales.setdefault(enrichment, new)

    def _query_space(self, subject: str) -> QuerySpace:
        if not isinstance(self.space, QuerySpace):
            raise InputError(f"{subject} need an index of the recipe paper or gabrilovich.")
        return self.space

    def _open_space(self) -> Space:
        recipe = self.index.recipe
        if isinstance(self.scoring, QueryScoring):
            return QuerySpace(self.files, self.k, self.scoring, recipe.scoring, self.weighting)
        if self.weighting:
            raise InputError("A weighting of your own needs an index of paper or gabrilovich.")
        from esa_lucene.tuned.space import TunedSpace

        return TunedSpace(self.files, self.k, recipe, self.scoring)

    def _weights_of_a_sample(self, weighting: Weighting) -> str:
        """A function is known by what it gives."""
        lengths = self.files.block(self.k).lengths
        articles = np.arange(min(len(lengths), 100))
        sample = Rows.of([0, 1, 1 + len(articles)], [0, *articles], [1, *(1 + articles)])
        return digest(np.asarray(weighting(Postings(sample, lengths)), np.float16).tolist())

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


def _are_usual(files: IndexFiles, words: list[str]) -> list[bool]:
    """Whether so many articles have each word that it is hardly a foreign one."""
    with files.in_use():
        block = files.block(ALL_ARTICLES)
        frequencies = block.reader.frequencies(files.analyzer.stems(words))
    return (frequencies >= max(len(block.ordinals) / 1000, 20)).tolist()
