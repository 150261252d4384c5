"""Where a text's concepts come from: an ESA index, co-occurring tags, or a user's own class."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

from esa_lucene.errors import InputError
from esa_lucene.files.collection import Collection
from esa_lucene.files.records import read_records, record_format
from esa_lucene.files.streams import BadRecords, Entry
from esa_lucene.files.tables import cell_text
from esa_lucene.model import ESA

_MOST_TAGS = 1000


class ConceptRepository(Protocol):
    def titles(self) -> Sequence[str]:
        """Every concept's title, by which it is found in dated text."""

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        """Texts by concepts: how strongly each text evokes each concept."""


class ESAConcepts:
    """The articles of an ESA index."""

    def __init__(self, index: str | os.PathLike[str], k: int | None = None) -> None:
        self.esa = ESA.open(index, k)
        self.path = self.esa.index.folder

    def titles(self) -> list[str]:
        return self.esa.titles()

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        return self.esa.transform(texts)

    def fingerprint(self) -> str:
        index = self.esa.index
        made_from = [index.fingerprint, index.info()["recipe"], index.wikipedia, index.language]
        return _digest([*made_from, self.esa.k, self.esa.concept_count])


class TagConcepts:
    """The slides' Flickr example: a word's concepts are the tags that stand beside it.

    A tag's weight is the cosine of the two tags' sets of items.
    """

    def __init__(self, items: Iterable[Iterable[str]]) -> None:
        self.path: Path | None = None
        self._numbers: dict[str, int] = {}
        starts, columns = [0], []
        for tags in items:
            own = dict.fromkeys(filter(None, map(_tag, tags)))
            if len(own) > _MOST_TAGS or isinstance(tags, str):
                raise InputError(f"Each item must be a list of at most {_MOST_TAGS:,} tags.")
            columns += [self._numbers.setdefault(tag, len(self._numbers)) for tag in own]
            starts.append(len(columns))
        if not columns:
            raise InputError("There are no tags. Give each item a tags field, or a line of tags.")
        self._items = csr_matrix((np.ones(len(columns)), columns, starts))
        self._items.data /= np.sqrt(np.bincount(columns))[self._items.indices]
        self._tags = self._items.T.tocsr()

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """From records with a `tags` field, or from text with an item's tags on each line."""
        source, bad = Path(path).expanduser().absolute(), BadRecords(can_skip=False)
        tags = cls(Collection([source]).read(lambda entry: _tag_lists(entry, bad), bad, "Tags"))
        tags.path = source
        return tags

    def titles(self) -> list[str]:
        return list(self._numbers)

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        rows = []
        for text in map(_tag, texts):
            words = [text] if text in self._numbers else re.findall(r"\w+", text)
            known = self._tags[[self._numbers[word] for word in words if word in self._numbers]]
            rows.append(csr_matrix(np.ones((1, known.shape[0]))) @ known @ self._items)
        return vstack(rows, "csr")

    def fingerprint(self) -> str:
        return _digest([self.titles(), self._items.indices.tolist(), self._items.indptr.tolist()])


def fingerprint(repository: ConceptRepository) -> str:
    if isinstance(repository, ESAConcepts | TagConcepts):
        return repository.fingerprint()
    return _digest(list(repository.titles()))


def static_relatedness(
    repository: ConceptRepository, pairs: Sequence[tuple[str, str]]
) -> np.ndarray:
    """The repository's own score, with no time in it: the cosine of two concept vectors."""
    if isinstance(repository, ESAConcepts):
        return repository.esa.score_pairs(pairs)
    scores = np.zeros(len(pairs))
    for number, pair in enumerate(pairs):
        vectors = csr_matrix(repository.transform(sorted(pair)), dtype=float)
        (aa, ab), (_, bb) = (vectors @ vectors.T).toarray()
        scores[number] = min(1, ab / np.sqrt(aa * bb)) if ab > 0 else 0
    return scores


def _tag(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("_", " ").split()).lstrip(
        "#"
    )


def _tag_lists(entry: Entry, bad: BadRecords) -> Iterator[list[str]]:
    headed = re.search(r"\btags\b", entry.opening[:2000], re.IGNORECASE)
    if record_format(entry) and (headed or entry.suffix not in (".csv", ".tsv")):
        for place, record in read_records(entry, [["tags"]], bad):
            if "tags" not in record:
                bad.report(place, "the record has no tags field")
            tags = record["tags"]
            yield list(map(cell_text, tags)) if isinstance(tags, list) else _split(cell_text(tags))
    else:
        yield from (_split(line) for _, line in entry.lines())


def _split(tags: str) -> list[str]:
    listed = re.split(r"[,;|\t]", tags)
    return [tag.strip('"\n ') for tag in (listed if len(listed) > 1 else tags.split())]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
