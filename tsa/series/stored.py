"""A TSA model on disk, and its tie to the concepts that it was built for."""

import itertools
import json
import os
import threading
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import ESAError, Index, InputError, PhraseIndex, StoreError
from esa_lucene.base import Store, loaded, unaccented
from esa_lucene.files import PathName
from tsa.series.repositories import (
    ConceptRepository,
    ESAConcepts,
    Repository,
    TagConcepts,
    as_repository,
)
from tsa.series.texts import Documents

MODEL_STORE = Store(
    noun="TSA model", manifest="tsa-model.json", version=3, checksum_since=3, command="tsa build"
)
TEXTS, _DATED, _SHUFFLED = "texts", "series", "shuffled"
_NAMES, _ROWS, _DOCUMENTS = "names.json", "rows.npy", "documents.npy"
_PARTS = ("data", "indices", "indptr")
_MOST_SPELLINGS = 32
SHUFFLE_SEED = 2011


class Counted(NamedTuple):
    """What one pass over a dated corpus gives."""

    names: list[str]
    """One for each row of the series."""
    rows: np.ndarray
    """Each concept's row; -1 for one that has no name."""
    documents: np.ndarray
    """In how many documents, or Ngram volumes, each row's name appears."""
    unit: str
    bins: np.ndarray
    """The bin of each column, rising. A bin without documents has no column."""
    totals: np.ndarray
    series: list[csr_matrix]
    """Names by columns: the counts, and the same with the dates shuffled."""
    read: int
    used: int
    """How many records there were, and how many of them had a usable date."""

    def save(self, data: Path) -> None:
        """Write the files that `StoredModel` reads."""
        for folder, counts in zip((data / _DATED, data / _SHUFFLED), self.series, strict=True):
            folder.mkdir(exist_ok=True)
            arrays = {part: getattr(counts, part) for part in _PARTS}
            for name, values in (arrays | {"bins": self.bins, "totals": self.totals}).items():
                np.save(folder / f"{name}.npy", values)
        np.save(data / _ROWS, self.rows)
        np.save(data / _DOCUMENTS, self.documents)
        (data / _NAMES).write_text(json.dumps(self.names), encoding="ascii")


def describe_repository(repository: Repository, model: Path) -> dict[str, Any]:
    """What a model records in order to open its concepts again."""
    k = {"k": repository.esa.k} if repository.esa else {}
    record = {"kind": repository.kind, **k, "fingerprint": repository.fingerprint()}
    if path := repository.path:
        nearby = os.path.relpath(path, model) if path.anchor == model.anchor else str(path)
        record |= {"path": str(path), "relative_path": nearby}
    return record


class StoredModel:
    """Its arrays are those of `Counted`."""

    def __init__(self, folder: PathName) -> None:
        build = MODEL_STORE.open(folder)
        self.folder, self.key, self.details = build.folder, build.key, build.details
        self._data, self.format_version, self.build = build.data, build.format_version, build
        self._texts: Documents | None = None
        self._lock, self._closed = threading.Lock(), False
        try:
            self.unit: str = self.details["bin"]
            self.language: str = self.details["language"]
            self.is_ngrams: bool = self.details["ngrams"]
            self._concepts = self.details["concepts"]
            self.rows = loaded(build.data / _ROWS)
            self.documents = loaded(build.data / _DOCUMENTS)
            self.bins = loaded(build.data / _DATED / "bins.npy")
            self.totals = loaded(build.data / _DATED / "totals.npy")
            self.dated = self._series(_DATED)
        except (KeyError, TypeError, ValueError) as error:
            raise MODEL_STORE.damaged(self.folder, f"its manifest is wrong ({error})") from error
        self.counted_noun = "words" if self.is_ngrams else "documents"
        self.has_texts = self.format_version > 1 and not self.is_ngrams

    @cached_property
    def shuffled(self) -> csr_matrix:
        return self._series(_SHUFFLED)

    def _series(self, folder: str) -> csr_matrix:
        parts = tuple(loaded(self._data / folder / f"{part}.npy") for part in _PARTS)
        counts = csr_matrix(parts, shape=(len(self.documents), len(self.bins)))
        counts.check_format()
        return counts

    @property
    def texts(self) -> Documents:
        if not self.has_texts:
            raise self.without_texts()
        with self._lock:
            if self._closed:
                raise ESAError("This TSA is closed. Open it again with TSA.open.")
            if self._texts is None:
                self._texts = Documents(self._data / TEXTS, len(self.documents))
            return self._texts

    def close(self) -> None:
        """Release the files of the documents."""
        with self._lock:
            texts, self._texts, self._closed = self._texts, None, True
        if texts is not None:
            texts.phrases.close()

    def without_texts(self) -> ESAError:
        if self.is_ngrams:
            return InputError(
                "This model was built from Ngram counts. It has no documents, and counts only its "
                "concepts' titles and their words."
            )
        return StoreError(
            f"The model in {self.folder} was built by an earlier release, and holds no documents. "
            "Rebuild it with `tsa build` for this."
        )

    def spellings(self, text: str) -> list[str]:
        """The phrases that a text stands for: each that a "|" parts, with and without the accents
        that the documents give its words."""
        phrases: list[str] = []
        for words in filter(None, map(PhraseIndex.words, text.split("|"))):
            forms = ({w, unaccented(w), *self._accented.get(unaccented(w), ())} for w in words)
            others = itertools.islice(itertools.product(*map(sorted, forms)), _MOST_SPELLINGS)
            phrases += map(" ".join, [words, *others])
        return list(dict.fromkeys(phrases))

    @cached_property
    def _accented(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in itertools.filterfalse(str.isascii, self.names):
            found.setdefault(unaccented(name), []).append(name)
        return found

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each name's row."""
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def names(self) -> list[str]:
        return json.loads((self._data / _NAMES).read_bytes())

    def open_repository(self, given: ConceptRepository | PathName | None) -> Repository:
        """The model's concepts: those given, else those at the place that it recorded."""
        if given is not None and not isinstance(given, str | os.PathLike):
            return self._checked(as_repository(given, self._concepts["kind"] == "esa"), "given")
        if self._concepts["kind"] == "custom":
            raise StoreError(
                f"The model in {self.folder} was built with a repository made in Python. Pass the "
                "same one to TSA.open as `repository`."
            )
        # The two may have been moved together, or the model alone.
        nearby = Path(os.path.normpath(self.folder / self._concepts["relative_path"]))
        places = [Path(given)] if given else dict.fromkeys([nearby, Path(self._concepts["path"])])
        failure = StoreError(
            f"The concepts of the model in {self.folder} are no longer in "
            f"{given or self._concepts['path']}. Give their place with --index, or run `tsa build`."
        )
        for place in (place for place in places if place.expanduser().exists()):
            try:
                return self._checked(self._read_repository(place), f"in {place}")
            except StoreError as error:
                failure = error
        raise failure

    def _read_repository(self, place: Path) -> Repository:
        if self._concepts["kind"] == "tags":
            return TagConcepts.read(place)
        if self._concepts["k"] not in Index.open(place).articles:
            raise self._changed(f"in {place}")
        return ESAConcepts(place, self._concepts["k"])

    def _checked(self, repository: Repository, where: str) -> Repository:
        if repository.fingerprint() != self._concepts["fingerprint"]:
            raise self._changed(where)
        if repository.esa:
            # Topics and words have no series, and their number may change with the recipe.
            lasting = self.rows[: repository.esa.lasting_concepts]
            others = repository.esa.concept_count - len(lasting)
            self.rows = np.pad(lasting, (0, others), constant_values=-1)
        return repository

    def _changed(self, where: str) -> StoreError:
        noun = "ESA index" if self._concepts["kind"] == "esa" else "concept repository"
        return StoreError(
            f"The {noun} {where} has changed since the model in {self.folder} was built. "
            "Run `tsa build` again."
        )
