"""How the tables of a `tuned` index are stored and read. They are mapped, so they open at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.arrays import loaded, mapped, mapped_folder
from esa_lucene.base.memo import Memo
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.index.files import Block, IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest

KEY_BYTES = 32
"""A word or term is stored only if it is shorter."""
VECTOR_STEPS = 400
"""A unit vector is stored in bytes, as so many times itself. Their products are exact in float32,
so no score depends on how BLAS splits a batch."""
_ALL = slice(None)


class Keys:
    """Sorted strings, as `save_parts` stores them, each known by its number."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys

    def __len__(self) -> int:
        return len(self._keys)

    def numbers(self, keys: Sequence[str]) -> np.ndarray:
        """Each key's number, or -1."""
        if not len(self._keys):
            return np.full(len(keys), -1)
        wanted = _encoded(keys, self._keys.itemsize)
        at = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        return np.where(self._keys[at] == wanted, at, -1)

    def at(self, numbers: np.ndarray | slice = _ALL) -> list[str]:
        return [key.decode() for key in self._keys[numbers].tolist()]


class Vocabulary:
    """The terms that have a dimension of their own, and their topics."""

    def __init__(self, data: Path) -> None:
        self._folder = folder = table_folder(data, "topics")
        self.terms = Keys(mapped(folder / "terms.npy"))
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


def is_storable(key: str) -> bool:
    return 0 < len(key.encode(errors="replace")) < KEY_BYTES


def synset_block(files: IndexFiles) -> Block:
    """The Lucene index of the synsets."""
    folder = table_folder(files.data, "synsets")
    return files.shared("synsets", lambda: Block(folder / "lucene", folder / "synsets.npy"))


def rows_in_parts(work: Callable[[Any], Rows], items: Any, most: int, fewest: int = 1) -> Rows:
    """A row for each item of a list or an array, made on all cores in the runs of `spans`."""
    jobs = [items[first:end] for first, end in spans(len(items), most, fewest)]
    return Rows.stacked(in_parallel(work, jobs))


def save_parts(folder: Path, parts: Mapping[str, Any]) -> None:
    """Store arrays, `Rows` and lists of sorted strings, each under its name."""
    for name, part in parts.items():
        if isinstance(part, Rows):
            part.save(folder, name)
        else:
            np.save(folder / f"{name}.npy", _encoded(part) if isinstance(part, list) else part)


def _encoded(keys: Sequence[str], width: int = KEY_BYTES) -> np.ndarray:
    """A longer key is cut to a length that no stored one has."""
    return np.array([key.encode(errors="replace") for key in keys], f"S{width}")


class Usage:
    """Counts, lists and vectors from the corpus's sample. Words are in lower case."""

    def __init__(self, folder: Path) -> None:
        self._arrays = arrays = mapped_folder(folder)
        self._words, self._families = Keys(arrays["words"]), Keys(arrays["families"])
        self.function_words = frozenset(Keys(arrays["function-words"]).at())
        """Those that the sample has."""
        self.common_words = frozenset(Keys(arrays["common-words"]).at())
        """Frequent words that are spread evenly over the articles, and so tell of no subject."""
        self.ordinals = self._arrays["ordinals"]
        """The catalog's number for each group of words."""
        self.groups = self._arrays["groups"].astype(np.float32)

    def word_counts(self, words: Sequence[str]) -> np.ndarray:
        """How often the sample has each word."""
        return self._arrays["word-counts"][self._words.numbers(words)]

    def commonest_words(self) -> list[str]:
        """All the words, from the commonest on."""
        return self._words.at(largest(self._arrays["word-counts"]))

    def family_counts(self, families: Sequence[str]) -> np.ndarray:
        """How often the sample has any word of each family."""
        return self._arrays["family-counts"][self._families.numbers(families)]

    def burstiness(self, families: Sequence[str]) -> np.ndarray:
        """From 0 for a family that is spread by chance to 1 for one that few articles repeat."""
        return self._arrays["burstiness"][self._families.numbers(families)]

    def accented(self, words: Sequence[str]) -> list[str]:
        """For a word typed without its accents, its usual spelling. Any other stays as it is."""
        found = Keys(self._arrays["plain"]).numbers(words)
        usual = iter(self._words.at(self._arrays["accented"][found[found >= 0]]))
        return [next(usual) if at >= 0 else word for word, at in zip(words, found, strict=True)]

    def vectors(self, words: Sequence[str], families: Sequence[str]) -> np.ndarray:
        """A frequent word's own vector, else its family's, else zeros."""
        of_word = self._arrays["word-rows"][self._words.numbers(words)]
        shared = self._arrays["family-rows"][self._families.numbers(families)]
        return self._arrays["vectors"][np.where(of_word >= 0, of_word, shared)]


def open_usage(files: IndexFiles) -> Usage:
    return files.shared(Usage, lambda: Usage(table_folder(files.data, "usage")))
