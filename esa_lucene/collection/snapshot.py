"""A finished collection on the disk, and the index that it needs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.settings import UnknownSetting
from esa_lucene.base.store import Build, Store, digest
from esa_lucene.base.texts import shortened
from esa_lucene.building.default_index import made_starter, starter_folder
from esa_lucene.collection.encoding import COLLECTION_ANALYSIS, Encoding
from esa_lucene.collection.entries import whole_of
from esa_lucene.collection.fields import parsed_fields
from esa_lucene.collection.filters import Fields, Where
from esa_lucene.collection.ranking import Ranker
from esa_lucene.encoders.encoder import Encoder
from esa_lucene.encoders.opening import NO_ENCODER, encoder_for
from esa_lucene.files.documents import Document
from esa_lucene.index.layout import INDEX_STORE
from esa_lucene.index.manifest import Index
from esa_lucene.lucene.reader import LuceneReader, Stored
from esa_lucene.model import ESA
from esa_lucene.recipes.released import own_settings, released_kind

_LONGEST_HEADING, _LONGEST_OPENING = 120, 200
COLLECTION_STORE = Store(
    "collection",
    "esa-collection.json",
    version=2,
    checksum_since=2,
    command="esa collect",
    anew="with a new --out",
)
LUCENE = "lucene"
_READ_AT_ONCE = 200
GivenIndex = ESA | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    opening: str
    heading: str
    """The title or, if there is none but a file's name, the first line."""
    characters: int
    fields: Mapping[str, Any]

    @classmethod
    def of(cls, document: Document) -> "Summary":
        heading = document.heading or document.text.lstrip().partition("\n")[0]
        shown = shortened(document.text, _LONGEST_OPENING), shortened(heading, _LONGEST_HEADING)
        return cls(document.id, document.title, *shown, len(document.whole), document.fields)


class Snapshot:
    """A collection as it was when this was opened."""

    def __init__(self, folder: Path) -> None:
        while True:
            stamp = COLLECTION_STORE.stamp(folder)
            try:
                self.build = _checked(COLLECTION_STORE.open(folder))
                self.reader = LuceneReader(self.build.data / LUCENE)
                self.ranker = Ranker(self.reader, len(self))
                self.fields = Fields(self.reader)
                return
            except (StoreError, OSError):
                # A change that was finished meanwhile has removed the files.
                if COLLECTION_STORE.stamp(folder) == stamp:
                    raise

    def __len__(self) -> int:
        return self.build.details["documents"]

    def close(self) -> None:
        self.ranker.close()
        self.reader.close()

    def numbers(self, ids: Iterable[str]) -> np.ndarray:
        numbers = self.reader.find(ids := list(map(str, ids)))
        if unknown := [id for id, number in zip(ids, numbers, strict=True) if number < 0]:
            some = self.reader.strings("id", self.reader.numbers()[:2])
            raise InputError(
                f"The collection in {self.build.folder} has no document with the id "
                f"{unknown[0]!r:.100}. "
                + (f"Its ids are like {' and '.join(map(repr, some))}." if some else "It is empty.")
            )
        return numbers

    def in_order(self, where: Where) -> np.ndarray:
        """The numbers of the documents that meet `where`, by their ids, as in 9, 10, 11. Their own
        order depends on which thread wrote first."""
        ids = self.reader.strings("id", numbers := self.fields.chosen(where))
        return numbers[sorted(range(len(ids)), key=lambda at: (len(ids[at]), ids[at]))]

    def documents(self, numbers: np.ndarray) -> list[Document]:
        return list(map(as_document, self.reader.stored(numbers)))

    def ids(self) -> list[str]:
        return self.reader.strings("id", self.reader.numbers())

    def all_stored(self) -> Iterator[Stored]:
        for some in chunks(self.reader.numbers(), _READ_AT_ONCE):
            yield from self.reader.stored(some)

    def find(self, ids: Iterable[str]) -> list[Document]:
        return self.documents(self.numbers(ids))

    def summaries(self, ids: Iterable[str]) -> list[Summary]:
        return list(map(Summary.of, self.find(ids)))

    def texts(self, numbers: np.ndarray) -> Iterator[str]:
        """Each document's heading and text."""
        for some in chunks(numbers, _READ_AT_ONCE):
            # An entry is read far sooner than a stored text, which Lucene must decompress.
            short = list(map(whole_of, self.reader.strings("entry", some)))
            others = iter(self.documents(some[[not text for text in short]]))
            yield from (text or next(others).whole for text in short)

    @property
    def encoder(self) -> str:
        """The name of the one that it was made with."""
        return self.build.details.get("encoder", NO_ENCODER)

    def has_vectors_of(self, encoder: Encoder | None) -> bool:
        """For None, whether it has no encoder's."""
        return self.build.details.get("encoder_fingerprint") == (encoder and encoder.fingerprint)

    def with_own_encoder(self, esa: ESA) -> ESA:
        """For a change, which an encoder that was chosen only for searching must not affect."""
        return esa if self.has_vectors_of(esa.encoder) else esa.variant(encoder=self.encoder)

    def open_index(self, given: GivenIndex = None, encoder: Any = None) -> ESA:
        """The given index, or its own, with its settings where they apply. The encoder is the given
        one, else that of an open index that has one, else its own."""
        if encoder is None:
            encoder = (given.encoder if isinstance(given, ESA) else None) or self.encoder
        if isinstance(given, ESA):
            is_its_own = encoder == (given.encoder or NO_ENCODER)
            return given if is_its_own else given.variant(encoder=encoder)
        folder, details = self.build.folder, self.build.details
        places = [Path(given)] if given else [folder / place for place in details["index"]]
        if places[0] == starter_folder():  # It lies in a cache, which may have been emptied.
            made_starter(places[0])
        place = next((place for place in places if INDEX_STORE.stamp(place)), given)
        if not place:
            raise StoreError(
                f"The collection in {folder} needs the index that was in {places[0]}, which is "
                "gone. Give its new place with --index."
            )
        index = Index.open(place)
        if encoder != self.encoder:  # One that was asked for must not be dropped below.
            encoder = encoder_for(index.recipe, index.language, encoder) or NO_ENCODER
        try:
            return ESA.open(
                place, index.choose_k(details["k"]), encoder=encoder, **self._chosen(index)
            )
        except InputError:  # It is another index, as its fingerprint will say.
            return ESA.open(place, encoder=encoder if index.recipe.tables else NO_ENCODER)

    def is_encoded_by(self, encoding: Encoding) -> bool:
        stored = self.build.details["fingerprint"], self.build.details["analysis"]
        is_same = stored == (encoding.esa.fingerprint, COLLECTION_ANALYSIS)
        return is_same and self.has_vectors_of(encoding.encoder)

    def is_outdated(self, esa: ESA) -> bool:
        """Whether this is its own index and settings, under a later analysis or a later `tuned`."""
        details = self.build.details
        if details["fingerprint"] == esa.for_classifying().fingerprint:
            return details["analysis"] < COLLECTION_ANALYSIS
        if esa.index.recipe.kind != "tuned" or digest(esa.chosen) != digest(
            self._chosen(esa.index)
        ):
            return False
        if "concepts" not in details:  # Format 1, whose texts are all that is kept of it.
            return bool(released_kind(esa.index.build.details["recipe"]))
        return details["concepts"] == esa.concepts_key

    def _chosen(self, index: Index) -> dict[str, Any]:
        """The settings that it was made with, as far as they still exist."""
        details, kind = self.build.details, released_kind(index.build.details["recipe"])
        is_released = kind and "concepts" not in details
        return own_settings(str(kind), details["scoring"]) if is_released else details["scoring"]

    def encoding(self, esa: ESA) -> Encoding:
        """Refuses an index whose vectors do not compare with the stored ones."""
        folder, details = self.build.folder, self.build.details
        encoding = Encoding(esa)
        if encoding.esa.fingerprint != details["fingerprint"]:
            raise StoreError(
                f"The index in {esa.index.folder} is not the one that the collection in {folder} "
                "was made with: its corpus, recipe or K differs. Give the earlier one with "
                "--index, or encode the stored documents for this one: "
                f"`esa collect --reencode --index {esa.index.folder} --out {folder}`."
            )
        return encoding


def chunks(numbers: np.ndarray, size: int) -> list[np.ndarray]:
    """Runs of at most `size` rows. There is always one."""
    return np.split(numbers, range(size, len(numbers), size))


def as_document(stored: Stored) -> Document:
    fields = parsed_fields(stored.fields)
    return Document(stored.id, stored.title, stored.text, file=stored.origin, fields=fields)


def _checked(build: Build) -> Build:
    wanted = {"index", "k", "scoring", "fingerprint", "analysis", "documents"}
    if not isinstance(build.details, dict) or wanted - build.details.keys():
        raise COLLECTION_STORE.damaged(build.folder, "its manifest is wrong")
    if build.details["analysis"] > COLLECTION_ANALYSIS:
        raise COLLECTION_STORE.too_new(build, UnknownSetting("It analyzes words otherwise."))
    return build
