"""Concepts' names, and the documents in which they appear."""

import itertools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from esa_lucene import stop_list, tokenize
from esa_lucene.kernels import (
    Int64s,
    allocating_inner,
    kernel,
)

WINDOW = 20
"""The first and the last word of a name may be this many places apart."""
_QUALIFIER = re.compile(r"(?<=\S)\s+\([^()]*\)\s*$")


def unqualified(title: str) -> str:
    return _QUALIFIER.sub("", title[:1000])


def names_of(titles: Iterable[str], language: str) -> list[str]:
    """Each title's distinct words in sorted order, without stop words or a bracketed qualifier."""
    return [" ".join(sorted(set(words))) for words in tokenize(map(unqualified, titles), language)]


class NameFinder:
    """With `all_words`, each other word of the texts becomes a name too, after the given ones."""

    def __init__(self, names: Sequence[str], language: str, all_words: bool = False) -> None:
        self.names, self._language, self._all_words = list(names), language, all_words
        self._numbers: dict[str, int] = {}
        spelled = [
            [self._numbers.setdefault(word, len(self._numbers)) for word in name.split(" ")]
            for name in names
        ]
        self._starts = np.cumsum([0, *map(len, spelled)])
        self._words = np.fromiter(itertools.chain.from_iterable(spelled), np.int64)
        # A name is tried only where its least common word stands.
        uses = np.bincount(self._words).tolist()
        keys = np.array([min(words, key=uses.__getitem__) for words in spelled], np.int64)
        self._by_key = np.argsort(keys, kind="stable")
        self._key_starts = np.searchsorted(keys[self._by_key], np.arange(len(uses) + 1))

    def find(self, texts: list[str]) -> np.ndarray:
        """A row (text, name) for each name that appears in each text."""
        documents = tokenize(texts, self._language, stop_words=False)
        everything = list(itertools.chain.from_iterable(documents))
        if self._all_words:
            self._learn(word for word in dict.fromkeys(everything) if word not in self._numbers)
        tokens = np.fromiter(map(self._numbers.get, everything, itertools.repeat(-1)), np.int64)
        ends = np.cumsum([len(words) for words in documents])
        found = _find(tokens, ends, self._starts, self._words, self._key_starts, self._by_key)
        return found.reshape(-1, 2)

    def _learn(self, words: Iterable[str]) -> None:
        stop_words = stop_list("lucene" if self._language == "en" else "none")
        new = [word for word in words if word not in stop_words and word[0].isalpha()]
        numbers, steps = len(self._numbers) + np.arange(len(new)), np.arange(1, len(new) + 1)
        self._numbers.update(zip(new, numbers.tolist(), strict=True))
        self._starts = np.append(self._starts, self._starts[-1] + steps)
        self._words = np.append(self._words, numbers)
        self._key_starts = np.append(self._key_starts, self._key_starts[-1] + steps)
        self._by_key = np.append(self._by_key, len(self.names) + steps - 1)
        self.names += new


@kernel
def _find(
    tokens: Int64s,
    ends: Int64s,
    starts: Int64s,
    words: Int64s,
    key_starts: Int64s,
    by_key: Int64s,
) -> np.ndarray:
    found = [np.int32(0) for _ in range(0)]
    word_seen_in = np.full(len(key_starts), -1)
    name_seen_in = np.full(len(by_key), -1)
    first = 0
    for document, end in enumerate(ends):
        for at in range(first, end):
            word_seen_in[tokens[at]] = document  # An unknown word, -1, marks the spare last cell.
        for at in range(first, end):
            if tokens[at] < 0:
                continue
            for name in by_key[key_starts[tokens[at]] : key_starts[tokens[at] + 1]]:
                possible = name_seen_in[name] != document
                for place in range(starts[name], starts[name + 1]):
                    possible = possible and word_seen_in[words[place]] == document
                if possible and _fits_a_window(
                    words[starts[name] : starts[name + 1]],
                    tokens[max(first, at - WINDOW) : min(end, at + WINDOW + 1)],
                ):
                    name_seen_in[name] = document
                    found.append(np.int32(document))
                    found.append(np.int32(name))
        first = end
    return np.array(found, np.int32)


@allocating_inner
def _fits_a_window(name: np.ndarray, tokens: np.ndarray) -> bool:
    if len(name) == 1:
        return True
    last_seen = np.full(len(name), -WINDOW - 1)
    for at, token in enumerate(tokens):
        for place, word in enumerate(name):
            if word == token:
                last_seen[place] = at
                if at - last_seen.min() <= WINDOW:
                    return True
    return False
