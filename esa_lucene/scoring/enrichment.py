"""Context enrichment (Aggarwal et al. 2014, section 4): the queries that stand for a text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import check_names
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import ALL_ARTICLES
from esa_lucene.projection.query import QuerySpace
from esa_lucene.projection.space import Queries
from esa_lucene.recipes.settings import QueryScoring, Scoring
from esa_lucene.sources.abstracts import short_abstract
from esa_lucene.sparse.rows import offsets
from esa_lucene.text.english import stop_list

CONTEXTS = ("literal", "balanced")
Contexts = dict[str, dict[str | None, str]]
"""For each text, the context of each sense; None where the enrichment knows no senses."""


class Enrichment(NamedTuple):
    find: Callable[["Enricher", list[str]], Contexts] | None
    context: str = "balanced"
    """Read literally, an abstract drowns the word; a few synonyms do not."""
    has_senses: bool = False
    uses_wordnet: bool = False


class Interpretations(NamedTuple):
    """The ways to understand some texts. Only an enrichment with senses gives a text several."""

    queries: Queries
    starts: np.ndarray
    """Where each text's start among the queries, and where the last one's end."""
    contexts: Sequence[tuple[str | None, str]] = ()
    """Under an enrichment, the sense and the context of each query."""

    def sense(self, query: int) -> str | None:
        return self.contexts[query][0] if self.contexts else None

    def context(self, query: int) -> str:
        return self.contexts[query][1] if self.contexts else ""

    def meetings(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For numbered pairs of texts, every query of one side with every query of the other; and
        where each pair's meetings start."""
        counts = np.diff(self.starts)
        starts = offsets(counts[a] * counts[b])
        pair = np.repeat(np.arange(len(a)), np.diff(starts))
        row, column = np.divmod(np.arange(len(pair)) - starts[pair], counts[b][pair])
        return self.starts[a][pair] + row, self.starts[b][pair] + column, starts[:-1]


class Enricher:
    def __init__(self, files: IndexFiles, scoring: Scoring, built_with: Scoring) -> None:
        self._files, self._scoring, self._built_with = files, scoring, built_with

    def interpret(self, texts: Sequence[str], enrichment: Enrichment) -> Interpretations:
        if enrichment.find is None:
            return Interpretations(Queries(texts), np.arange(len(texts) + 1))
        # "It" and "a" are in WordNet and Wikipedia, but a text of stop words must stay empty.
        terms = self._files.analyzer.terms(texts)
        found = enrichment.find(
            self, [t for t, analyzed in zip(texts, terms, strict=True) if analyzed]
        )
        by_text = [found.get(text) or {None: ""} for text in texts]
        plain = [text for text, senses in zip(texts, by_text, strict=True) for _ in senses]
        contexts = [context for senses in by_text for context in senses.items()]
        repeats = self._scoring.word_repeats if enrichment.context == "literal" else 1
        enriched = [
            context and " ".join([*[text] * repeats, context])
            for text, (_, context) in zip(plain, contexts, strict=True)
        ]
        queries = Queries(plain, enriched)
        if enrichment.context == "literal":
            queries = Queries([both or text for text, both in zip(plain, enriched, strict=True)])
        return Interpretations(queries, offsets(np.fromiter(map(len, by_text), int)), contexts)

    def synonyms(self, texts: list[str]) -> Contexts:
        from esa_lucene.resources.wordnet import synonyms

        return {t: {name: " ".join(lemmas) for name, lemmas in synonyms(t).items()} for t in texts}

    def top_abstracts(self, texts: list[str]) -> Contexts:
        if not texts or self._scoring.wiki_articles == 0:
            return {}
        space = self._retriever
        hits = space.vectors(Queries(texts))
        by_rank = np.lexsort((-hits.weights, hits.spread(np.arange(len(texts)))))
        abstracts = iter(self._files.catalog.abstracts(space.ordinals[hits.columns[by_rank]]))
        best = ([next(abstracts) for _ in range(size)] for size in hits.sizes)
        return self._joined(dict(zip(texts, best, strict=True)))

    def definitions(self, texts: list[str]) -> Contexts:
        defined = self._files.catalog.definitions(texts)
        others = self.top_abstracts([text for text in texts if text not in defined])
        return self._joined({text: [abstract] for text, abstract in defined.items()}) | others

    def _joined(self, abstracts: dict[str, list[str]]) -> Contexts:
        whole = self._scoring.context_sentences == 2
        contexts = [
            " ".join(
                abstract if whole else short_abstract(abstract, 1) for abstract in found
            ).strip()
            for found in abstracts.values()
        ]
        if self._scoring.context_stop_words:
            common = stop_list("smart")
            contexts = [
                " ".join(word for word in words if word not in common)
                for words in self._files.analyzer.words(contexts)
            ]
        return {text: {None: context} for text, context in zip(abstracts, contexts, strict=True)}

    @cached_property
    def _retriever(self) -> QuerySpace:
        scoring = self._scoring if isinstance(self._scoring, QueryScoring) else QueryScoring()
        top = scoring.changed({"concepts": self._scoring.wiki_articles, "text_vector": "query"})
        return QuerySpace(self._files, self._scoring.wiki_k or ALL_ARTICLES, top, self._built_with)


ENRICHMENTS = {
    "none": Enrichment(None),
    "wordnet": Enrichment(Enricher.synonyms, "literal", has_senses=True, uses_wordnet=True),
    "wiki": Enrichment(Enricher.top_abstracts),
    "wikidef": Enrichment(Enricher.definitions),
}


def choose_enrichment(name: str | None, context: str | None, language: str) -> Enrichment:
    check_names("enrichment", [name or "none"], ENRICHMENTS)
    enrichment = ENRICHMENTS[name or "none"]
    check_names("context", [context or enrichment.context], CONTEXTS)
    if enrichment.uses_wordnet and language != "en":
        raise InputError(f"The {name} enrichment is for English only. Try wiki or wikidef.")
    return enrichment._replace(context=context or enrichment.context)
