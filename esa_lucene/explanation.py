"""Why two texts are related: the score, split among the concepts that they share."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from esa_lucene.analysis import Analyzer, tokenize
from esa_lucene.space import Blend, ConceptSpace, Vectors

_WORDS_SHOWN = 3


@dataclass(frozen=True)
class SharedConcept:
    title: str
    share: float
    """Its part of the score. The shares of all shared concepts add up to the score."""
    words_a: list[str]
    """The words of the first text, or of its context, that give this concept the most weight."""
    words_b: list[str]
    abstract: str


@dataclass(frozen=True)
class Explanation:
    a: str
    b: str
    score: float
    concepts: list[SharedConcept]
    other_concepts: int
    """How many shared concepts `top` left out."""
    other_share: float
    context_a: str
    context_b: str
    sense_a: str | None
    """The WordNet synset that won."""
    sense_b: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def shares(two: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """The concepts of both vectors, and each one's part of the cosine, largest first."""
    concepts_a, concepts_b = np.split(two.concepts, two.sizes[:1])
    weights_a, weights_b = np.split(two.weights.astype(float), two.sizes[:1])
    columns, in_a, in_b = np.intersect1d(concepts_a, concepts_b, True, return_indices=True)
    lengths = np.linalg.norm(weights_a) * np.linalg.norm(weights_b)
    parts = weights_a[in_a] * weights_b[in_b] / lengths
    order = np.argsort(-parts, kind="stable")
    return columns[order], parts[order]


def leading_words(
    blend: Blend, columns: np.ndarray, space: ConceptSpace, analyzer: Analyzer, language: str
) -> list[list[str]]:
    """For each concept, the words of the blend that add most to its weight."""
    credit: list[dict[str, float]] = [{} for _ in columns]
    texts = [query.text for query in blend]
    for query, terms in zip(blend, analyzer.terms(texts), strict=True):
        _, concepts, weights = space.vectors([(query,)])
        if not len(weights):
            continue
        counts = Counter(terms)
        names = list(counts)
        occurrences = np.array(list(counts.values()))
        kept, in_vector, in_columns = np.intersect1d(concepts, columns, True, return_indices=True)
        totals = query.weight * weights[in_vector] / np.linalg.norm(weights)
        for place, total, parts in zip(
            in_columns, totals, space.term_weights(names, occurrences, kept), strict=True
        ):
            for term in np.argsort(-parts, kind="stable")[: min(np.count_nonzero(parts), 20)]:
                earlier = credit[place].get(names[term], 0)
                credit[place][names[term]] = earlier + total * parts[term] / parts.sum()
    spelling = _spellings(texts, analyzer, language)
    leaders = (sorted(own, key=own.__getitem__, reverse=True)[:_WORDS_SHOWN] for own in credit)
    return [[spelling.get(term, term) for term in terms] for terms in leaders]


def _spellings(texts: list[str], analyzer: Analyzer, language: str) -> dict[str, str]:
    """The first word of the texts that gives each term, as stems are hard to read."""
    words = list(dict.fromkeys(word for own in tokenize(texts, language) for word in own))
    spelling: dict[str, str] = {}
    for word, terms in zip(words, analyzer.terms(words), strict=True):
        for term in terms:
            spelling.setdefault(term, word)
    return spelling
