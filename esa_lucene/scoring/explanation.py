"""Concepts with their identities, and a score split among those that two texts share."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

from esa_lucene.alignment.differences import TextDifference, difference_lines
from esa_lucene.base.pages import MOST_REASONS, framed
from esa_lucene.scoring.page import explanation_lines, explanation_page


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
    """A reason. Under `tuned` it may be a group of related concepts, named by what the texts
    support; the words that both texts have (kind "words"); or two words that met (kind "match")."""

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
    note: str = ""
    """What a reason that is no concept stands for, such as how two words are related."""

    @property
    def is_group(self) -> bool:
        return bool(self.members) and not self.note

    @property
    def about(self) -> str:
        """A line that says what stands behind it."""
        if self.note:
            return ": ".join(filter(None, [self.note, self.abstract]))
        # A sense is known by its gloss, and a group of words by those.
        if self.is_group and self.kind not in ("synset", "usage"):
            return "with " + "; ".join(member.title for member in self.members[1:5])
        return self.abstract


@dataclass(frozen=True, repr=False)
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
    verdict: str | None = None
    """"Not related", "Related", "Strongly related" or "Nearly the same"."""
    verdicts: dict[str, float] = field(default_factory=dict)
    """For texts of these lengths, the score above which each verdict but the first is given."""
    differences: list[TextDifference] = field(default_factory=list)
    """For texts that are much alike and, under `tuned`, for any two sentences."""
    unseen: list[str] = field(default_factory=list)
    """The kinds that `differences` cannot hold, as the index's language has no list for them."""
    warnings: list[str] = field(default_factory=list)
    """A sentence for each text that is not in the index's language. There is then no verdict."""
    why_empty: list[str] = field(default_factory=list)
    """A sentence for each text that has no concept, if that leaves the score at 0."""

    def scale_line(self) -> str:
        """What the verdict rests on."""
        related = next(iter(self.verdicts.values()))
        return f"95% of unrelated texts of like length score under {related:.2f}."

    def difference_lines(self) -> list[str]:
        """The differences in plain words: a line for each conflict, and each text's own words."""
        if self.warnings or self.score <= next(iter(self.verdicts.values()), 0):
            return []  # In unrelated texts everything differs.
        kinds = " or ".join(f"{kind}s" for kind in self.unseen)
        unseen = f"There is no list of {kinds} for this language, so those go unseen."
        return difference_lines(self.differences) + [unseen] * bool(kinds)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def first(self, top: int) -> Self:
        """With only so many reasons listed."""
        rest = [concept.share for concept in self.concepts[top:]]
        count, share = self.other_concepts + len(rest), self.other_share + sum(rest)
        return replace(self, concepts=self.concepts[:top], other_concepts=count, other_share=share)

    def __repr__(self) -> str:
        return "\n".join(explanation_lines(self.first(10)))

    def _repr_html_(self) -> str:
        return framed(explanation_page(self.first(MOST_REASONS)), 480)
