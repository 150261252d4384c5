"""Concepts with their identities, and a score split among those that two texts share."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self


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
    """A pair of a title and a weight, which also has its column and `Identity`'s fields."""

    id: str
    kind: str
    url: str | None
    column: int

    @classmethod
    def of(cls, identity: Identity, weight: float, column: int) -> Self:
        concept = cls(identity.title, weight)
        concept.column = column
        concept.id, concept.kind, concept.url = identity.id, identity.kind, identity.url
        return concept

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"id": self.id, "kind": self.kind, "url": self.url}


@dataclass(frozen=True)
class Member:
    title: str
    share: float
    id: str
    kind: str
    url: str | None


@dataclass(frozen=True)
class SharedConcept:
    """A reason. Under `tuned` it may be a group of related concepts, named by the heaviest; the
    words that both texts have (kind "words"); or two words that met (kind "match")."""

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
    added_a: list[str] = field(default_factory=list)
    """Those of `words_a` that the text itself does not have."""
    added_b: list[str] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    """The concepts among which its share splits, unless it is a single one."""

    @property
    def is_group(self) -> bool:
        return bool(self.members) and self.kind not in ("words", "match")

    @property
    def about(self) -> str:
        """A line that says what stands behind it."""
        if self.kind == "match":
            return f"through {self.abstract}" if self.members else "spelt alike"
        if self.members and self.members[0].kind != "word" and self.kind == "words":
            return "; ".join(member.title for member in self.members[:5])
        if self.is_group:
            return "with " + "; ".join(member.title for member in self.members[1:5])
        return self.abstract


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
    percentile: float | None = None
    """How many in a hundred pairs of unrelated texts of like length score less."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
