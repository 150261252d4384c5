"""The table `usage`, as scoring reads it: how the corpus itself uses each word."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from esa_lucene.base.arrays import mapped_folder
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.tuned.stored import Keys

VECTOR_STEPS = 400
"""A unit vector is stored in bytes, as so many times itself. Their products are exact in float32,
so no score depends on how BLAS splits a batch."""


class Usage:
    """Counts, lists and vectors from the corpus's sample. Words are in lower case."""

    def __init__(self, folder: Path) -> None:
        def keys(name: str) -> Keys:
            return Keys(folder / f"{name}.npy")

        self._words, self._families, self._plain = map(keys, ("words", "families", "plain"))
        self._arrays = mapped_folder(folder)
        self.function_words = frozenset(keys("function-words").at(slice(None)))
        """Those that the sample has."""
        self.common_words = frozenset(keys("common-words").at(slice(None)))
        """Frequent words that are spread evenly over the articles, and so tell of no subject."""
        self.ordinals = self._arrays["ordinals"]
        """The catalog's number for each group of words."""
        self.groups = self._arrays["groups"].astype(np.float32)

    def word_counts(self, words: Sequence[str]) -> np.ndarray:
        """How often the sample has each word."""
        return self._arrays["word-counts"][self._words.numbers(words)]

    def commonest_words(self) -> list[str]:
        """All the words, from the commonest on."""
        return self._words.at(np.argsort(-self._arrays["word-counts"][:-1], kind="stable"))

    def family_counts(self, families: Sequence[str]) -> np.ndarray:
        """How often the sample has any word of each family."""
        return self._arrays["family-counts"][self._families.numbers(families)]

    def burstiness(self, families: Sequence[str]) -> np.ndarray:
        """From 0 for a family that is spread by chance to 1 for one that few articles repeat."""
        return self._arrays["burstiness"][self._families.numbers(families)]

    def accented(self, words: Sequence[str]) -> list[str]:
        """For a word typed without its accents, its usual spelling. Any other stays as it is."""
        found = self._plain.numbers(words)
        usual = iter(self._words.at(self._arrays["accented"][found[found >= 0]]))
        return [next(usual) if at >= 0 else word for word, at in zip(words, found, strict=True)]

    def vectors(self, words: Sequence[str], families: Sequence[str]) -> np.ndarray:
        """A frequent word's own vector, else its family's, else zeros."""
        own = self._arrays["word-rows"][self._words.numbers(words)]
        shared = self._arrays["family-rows"][self._families.numbers(families)]
        return self._arrays["vectors"][np.where(own >= 0, own, shared)]


def open_usage(files: IndexFiles) -> Usage:
    return files.shared(Usage, lambda: Usage(table_folder(files.data, "usage")))
