"""Context enrichment (Aggarwal et al. 2014, section 4): the queries that stand for a text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from esa_lucene.analysis import Analyzer, stop_list, tokenize
from esa_lucene.catalog import Catalog
from esa_lucene.errors import InputError
from esa_lucene.index import ALL_ARTICLES
from esa_lucene.recipe import Contexts, Scoring
from esa_lucene.space import Blend, Concepts, ConceptSpace, Query

ENRICHMENTS = ("none", "wordnet", "wiki", "wikidef")
CONTEXTS = ("literal", "balanced")


class Method(NamedTuple):
    enrichment: str
    context: str


class Reading(NamedTuple):
    """One way to understand a text. Only `wordnet` gives a text several."""

    blend: Blend
    context: str = ""
    sense: str | None = None


def choose_method(enrichment: str | None, context: str | None, language: str) -> Method:
    enrichment = enrichment or "none"
    # Read literally, an abstract drowns the word; a few synonyms do not.
    context = context or ("literal" if enrichment == "wordnet" else "balanced")
    for name, value, choices in (
        ("enrichment", enrichment, ENRICHMENTS),
        ("context", context, CONTEXTS),
    ):
        if value not in choices:
            raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(choices)}.")
    if enrichment == "wordnet" and language != "en":
        raise InputError("The wordnet enrichment is for English only. Try wiki or wikidef.")
    return Method(enrichment, context)


class Enricher:
    def __init__(
        self,
        scoring: Contexts,
        analyzer: Analyzer,
        catalog: Catalog,
        open_concepts: Callable[[int], Concepts],
    ) -> None:
        self._scoring = scoring
        self._analyzer = analyzer
        self._catalog = catalog
        self._open_concepts = open_concepts

    def readings(self, texts: Sequence[str], method: Method) -> list[list[Reading]]:
        if method.enrichment == "none":
            return [[Reading((Query(text),))] for text in texts]
        # "It" and "a" are in WordNet and Wikipedia, but a text of stop words must stay empty.
        terms = self._analyzer.terms(texts)
        wanted = [text for text, found in zip(texts, terms, strict=True) if found]
        if method.enrichment == "wordnet":
            contexts = {text: self._synonyms(text) for text in wanted}
        else:
            found = self._abstracts(wanted, definitions=method.enrichment == "wikidef")
            contexts = {text: {None: context} for text, context in found.items() if context}
        return [
            [
                Reading(self._blend(text, context, method), context, sense)
                for sense, context in (contexts.get(text) or {None: ""}).items()
            ]
            for text in texts
        ]

    def _blend(self, text: str, context: str, method: Method) -> Blend:
        if not context:
            return (Query(text),)
        if method.context == "literal":
            return (Query(" ".join([*[text] * self._scoring.word_repeats, context])),)
        return Query(text), Query(f"{text} {context}", self._scoring.context_weight, coord=False)

    def _synonyms(self, text: str) -> dict[str | None, str]:
        from esa_lucene.wordnet import senses

        return {sense.name: " ".join(sense.lemmas) for sense in senses(text)}

    def _abstracts(self, texts: list[str], definitions: bool) -> dict[str, str]:
        abstracts = {}
        if definitions:
            abstracts = {text: [own] for text, own in self._catalog.definitions(texts).items()}
        if undefined := [text for text in texts if text not in abstracts]:
            abstracts.update(zip(undefined, self._retrieve(undefined), strict=True))
        if self._scoring.context_sentences == 1:
            from esa_lucene.abstracts import short_abstract

            abstracts = {
                text: [short_abstract(abstract, 1) for abstract in own]
                for text, own in abstracts.items()
            }
        contexts = [" ".join(own).strip() for own in abstracts.values()]
        if self._scoring.context_stop_words:
            common = stop_list("smart")
            contexts = [
                " ".join(word for word in words if word not in common)
                for words in tokenize(contexts)
            ]
        return dict(zip(abstracts, contexts, strict=True))

    def _retrieve(self, texts: list[str]) -> list[list[str]]:
        """The abstracts of each text's top articles, best first."""
        if self._scoring.wiki_articles == 0:
            return [[] for _ in texts]
        concepts, space = self._retriever
        sizes, columns, weights = space.vectors([(Query(text),) for text in texts])
        by_rank = np.lexsort((-weights, np.repeat(np.arange(len(texts)), sizes)))
        abstracts = iter(self._catalog.abstracts(concepts.ordinals[columns[by_rank]]))
        return [[next(abstracts) for _ in range(size)] for size in sizes]

    @cached_property
    def _retriever(self) -> tuple[Concepts, ConceptSpace]:
        concepts = self._open_concepts(self._scoring.wiki_k or ALL_ARTICLES)
        top = {"concepts": self._scoring.wiki_articles, "text_vector": "query"}
        scoring = self._scoring if isinstance(self._scoring, Scoring) else Scoring()
        return concepts, ConceptSpace(concepts, self._analyzer, scoring.changed(top))
