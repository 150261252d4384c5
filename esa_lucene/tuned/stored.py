"""The tables of a `tuned` index, as scoring reads them. They are mapped, so they open at once."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from esa_lucene.base.arrays import loaded, mapped
from esa_lucene.base.memo import Memo
from esa_lucene.index.layout import table_folder
from esa_lucene.sparse.rows import Rows

KEY_BYTES = 32
"""A word or term is stored only if it is shorter."""


class Keys:
    """Sorted strings in a file, each known by its number."""

    def __init__(self, path: Path) -> None:
        self._keys = mapped(path)

    @staticmethod
    def save(path: Path, keys: Sequence[str]) -> None:
        np.save(path, _encoded(keys))

    def __len__(self) -> int:
        return len(self._keys)

    def numbers(self, keys: Sequence[str]) -> np.ndarray:
        """Each key's number, or -1."""
        if not len(self._keys):
            return np.full(len(keys), -1)
        wanted = _encoded(keys)
        at = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        return np.where(self._keys[at] == wanted, at, -1)

    def at(self, numbers: np.ndarray | slice) -> list[str]:
        return [key.decode() for key in self._keys[numbers].tolist()]


class Vocabulary:
    """The terms that have a dimension of their own, and their topics."""

    def __init__(self, data: Path) -> None:
        self._folder = folder = table_folder(data, "topics")
        self.terms = Keys(folder / "terms.npy")
        self._numbers = Memo[str, int](lambda terms: self.terms.numbers(terms).tolist())
        self.idf = mapped(folder / "idf.npy")
        """The last value is for a term that is not among them."""
        self.topics = Rows.load(folder, "by-word")
        self.usual = mapped(folder / "usual.npy")
        """Each topic's part in the average text."""
        first_synset, first_topic, first_word = loaded(folder / "ordinals.npy").tolist()
        self.synset_ordinals = np.arange(first_synset, first_topic, dtype=np.int32)
        self.topic_ordinals = np.arange(first_topic, first_word, dtype=np.int32)
        self.word_ordinals = np.arange(first_word, first_word + len(self.terms), dtype=np.int32)

    def numbers(self, terms: list[str]) -> np.ndarray:
        """Each term's number, or -1."""
        return np.array(self._numbers(terms), np.int64)

    @cached_property
    def places(self) -> np.ndarray:
        """A unit vector for each topic. Related topics lie near each other."""
        return loaded(self._folder / "places.npy").astype(np.float32)


class Contexts:
    """The weighted terms that stand for a word beside its own."""

    def __init__(self, data: Path) -> None:
        folder = table_folder(data, "contexts")
        self._words, self._rows = Keys(folder / "words.npy"), Rows.load(folder, "contexts")

    def of(self, words: Sequence[str]) -> Rows:
        """Words by the vocabulary's terms. A row has length 1, or is empty."""
        return self._rows.take(self._words.numbers(words))


def is_storable(key: str) -> bool:
    return 0 < len(key.encode(errors="replace")) < KEY_BYTES


def _encoded(keys: Sequence[str]) -> np.ndarray:
    """A longer key is cut to a length that no stored one has."""
    return np.array([key.encode(errors="replace") for key in keys], f"S{KEY_BYTES}")
