"""Concepts with their identities, and a score split among those that two texts share."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from esa_lucene.jvm.objects import Vectors


class Identity(NamedTuple):
    """What a column of `transform` stands for."""

    id: str
    """The source's id for an article, and WordNet's name for a synset."""
    title: str
    kind: str
    url: str | None


class _Weighted(NamedTuple):
    title: str
    weight: float


class Concept(_Weighted):
    """A pair of a title and a weight, which also has the other fields of `Identity`."""

    id: str
    kind: str
    url: str | None

    @classmethod
    def of(cls, identity: Identity, weight: float) -> Self:
        concept = cls(identity.title, weight)
        concept.id, concept.kind, concept.url = identity.id, identity.kind, identity.url
        return concept

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | vars(self)


@dataclass(frozen=True)
class SharedConcept:
    title: str
    share: float
    """Its part of the score. The shares of all shared concepts add up to the score."""
    words_a: list[str]
    """The words of the first text, or of its context, that give this concept the most weight."""
    words_b: list[str]
    abstract: str
    id: str
    kind: str
    url: str | None


@dataclass(frozen=True)
class Explanation:
    a: str
    b: str
    score: float
    concepts: list[SharedConcept]
    other_concepts: int
    """How many shared concepts `top` left out."""
    other_share: float
    context_a: str = ""
    context_b: str = ""
    sense_a: str | None = None
    """The WordNet synset that won."""
    sense_b: str | None = None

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
