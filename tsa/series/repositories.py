"""Where a text's concepts come from: an ESA index, co-occurring tags, or a user's own class."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

from esa_lucene import ESA, InputError
from esa_lucene.base import digest, straight
from esa_lucene.files import PathName, read_tags

_MOST_TAGS = 1000
_FAINT = 0.04
SYNSET_LABEL = "WordNet: "


class ConceptRepository(Protocol):
    def titles(self) -> Sequence[str]:
        """Every concept's title, by which it is found in dated text."""

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        """Texts by concepts: how strongly each text evokes each concept."""


class Repository:
    """A user's concepts, with all else that a model asks of them. Ours are its subclasses."""

    kind, language = "custom", "en"
    path: Path | None = None
    esa: ESA | None = None

    def __init__(self, given: ConceptRepository) -> None:
        self._given = given

    def titles(self) -> Sequence[str]:
        return self._given.titles()

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        return self._given.transform(texts)

    def fingerprint(self) -> str:
        return digest(list(self.titles()))

    def titles_of(self, concepts: np.ndarray) -> list[str]:
        titles = self.titles()
        return [titles[concept] for concept in concepts]

    def faint_weight(self, concepts: np.ndarray, weights: np.ndarray) -> float:
        """The weight below which a concept of this vector says little of its text."""
        return 0.0

    def vectors(self, texts: Sequence[str], enrichment: str) -> csr_matrix:
        if enrichment != "none":
            raise InputError("An enrichment needs a model whose concepts come from an ESA index.")
        return csr_matrix(self.transform(texts))

    def relatedness(self, pairs: Sequence[tuple[str, str]], enrichment: str) -> np.ndarray:
        """With no time in it: the cosine of two concept vectors."""
        scores = np.zeros(len(pairs))
        for number, pair in enumerate(pairs):
            vectors = self.vectors(sorted(pair), enrichment).astype(float)
            (aa, ab), (_, bb) = (vectors @ vectors.T).toarray()
            scores[number] = min(1, ab / np.sqrt(aa * bb)) if ab > 0 else 0
        return scores


def as_repository(given: ConceptRepository, by_place: bool = True) -> Repository:
    """With `by_place`, an `ESA` without settings of its own stands for its index."""
    if by_place and isinstance(given, ESA) and not (given.chosen or given.weighting):
        return ESAConcepts(given.index.folder, given.k)
    return given if isinstance(given, Repository) else Repository(given)


class ESAConcepts(Repository):
    """The articles of an ESA index."""

    kind = "esa"
    esa: ESA

    def __init__(self, index: PathName, k: int | None = None) -> None:
        self.esa = ESA.open(index, k, encoder="none")
        super().__init__(self.esa)
        self.path, self.language = self.esa.index.folder, self.esa.index.language

    def titles(self) -> list[str]:
        return list(map(_plain_title, self.esa.identities()))

    def fingerprint(self) -> str:
        return self.esa.concepts_key

    def titles_of(self, concepts: np.ndarray) -> list[str]:
        return self.esa.titles(concepts)

    def faint_weight(self, concepts: np.ndarray, weights: np.ndarray) -> float:
        # A vector of `tuned` ends in long, general articles, which any two rare words may share.
        lasting = weights[concepts < self.esa.lasting_concepts]
        return _FAINT * float(np.linalg.norm(lasting)) if self.esa.index.recipe.tables else 0.0

    def vectors(self, texts: Sequence[str], enrichment: str) -> csr_matrix:
        return self.esa.transform(texts, enrichment)

    def relatedness(self, pairs: Sequence[tuple[str, str]], enrichment: str) -> np.ndarray:
        return self.esa.score_pairs(pairs, enrichment)


def _plain_title(concept: Any) -> str:
    """A label such as "WordNet:" or "Topic: war" is nothing to search dated text for."""
    if concept.kind == "synset":
        return concept.title.removeprefix(SYNSET_LABEL)
    return concept.title if concept.kind == "article" else ""


class TagConcepts(Repository):
    """The authors' Flickr example: a word's concepts are the tags that stand beside it.

    A tag's weight is the cosine of the two tags' sets of items.
    """

    def __init__(self, items: Iterable[Iterable[str]]) -> None:
        self._numbers: dict[str, int] = {}
        starts, columns = [0], []
        for tags in items:
            distinct = dict.fromkeys(filter(None, map(_tag, tags)))
            if len(distinct) > _MOST_TAGS or isinstance(tags, str):
                raise InputError(f"Each item must be a list of at most {_MOST_TAGS:,} tags.")
            columns += [self._numbers.setdefault(tag, len(self._numbers)) for tag in distinct]
            starts.append(len(columns))
        if not columns:
            raise InputError("There are no tags. Give each item a tags field, or a line of tags.")
        self._items = csr_matrix((np.ones(len(columns)), columns, starts))
        self._items.data /= np.sqrt(np.bincount(columns))[self._items.indices]
        self._tags = self._items.T.tocsr()
        self._straight_numbers = {straight(tag): number for tag, number in self._numbers.items()}

    @classmethod
    def read(cls, path: PathName) -> Self:
        """From records with a `tags` field, or from text with an item's tags on each line."""
        source = Path(path).expanduser().absolute()
        tags = cls(read_tags(source))
        tags.kind, tags.path = "tags", source
        return tags

    def titles(self) -> list[str]:
        return list(self._numbers)

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        rows, numbers = [], self._straight_numbers
        for text in map(straight, map(_tag, texts)):
            words = [text] if text in numbers else re.findall(r"\w+", text)
            known = self._tags[[numbers[word] for word in words if word in numbers]]
            rows.append(csr_matrix(np.ones((1, known.shape[0]))) @ known @ self._items)
        return vstack(rows, "csr")

    def fingerprint(self) -> str:
        return digest([self.titles(), self._items.indices.tolist(), self._items.indptr.tolist()])


def _tag(text: str) -> str:
    words = unicodedata.normalize("NFC", text).casefold().replace("_", " ").split()
    return " ".join(words).lstrip("#")
