"""Concepts' names, and the documents in which they appear."""

import itertools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from esa_lucene import InputError, stop_list, tokenize
from esa_lucene.kernels import Int64s, allocating_inner, kernel

WINDOW = 20
"""The first and the last word of a name may be this many places apart."""
_QUALIFIER = re.compile(r"(?<=\S)\s+\([^()]*\)\s*$")


def unqualified(title: str) -> str:
    return _QUALIFIER.sub("", title[:1000])


def names_of(titles: Iterable[str], language: str) -> list[str]:
    """Each title's distinct words in sorted order, without stop words or a bracketed qualifier."""
    return [" ".join(sorted(set(words))) for words in tokenize(map(unqualified, titles), language)]


class NameFinder:
    """Finds the given names, and every word but numbers and stop words, which is a name too."""

    def __init__(self, names: Sequence[str], language: str) -> None:
        names = sorted({*names, *(word for name in names for word in name.split(" "))} - {""})
        if not names:
            raise InputError("No concept has a name to look for. Give the documents titles.")
        self.rows = {name: row for row, name in enumerate(names)}
        """It grows by the other words, as the texts bring them."""
        self._language = language
        spelled = [[self.rows[word] for word in name.split(" ")] for name in names]
        self._starts = np.cumsum([0, *map(len, spelled)])
        self._words = np.fromiter(itertools.chain.from_iterable(spelled), np.int64)
        # A name is tried only where its least common word stands.
        uses = np.bincount(self._words).tolist()
        self._keys = np.array([min(words, key=uses.__getitem__) for words in spelled], np.int64)
        self._by_key = np.argsort(self._keys, kind="stable")

    def find(self, texts: list[str]) -> np.ndarray:
        """A row (text, name) for each name that appears in each text."""
        documents = tokenize(texts, self._language, stop_words=False)
        everything = list(itertools.chain.from_iterable(documents))
        stop_words = stop_list("lucene" if self._language == "en" else "none")
        for word in dict.fromkeys(everything):
            if word not in stop_words and word[0].isalpha():
                self.rows.setdefault(word, len(self.rows))
        tokens = np.fromiter(map(self.rows.get, everything, itertools.repeat(-1)), np.int64)
        ends = np.cumsum([len(words) for words in documents])
        key_starts = np.cumsum(np.bincount(self._keys + 1, minlength=len(self.rows) + 1))
        return _find(tokens, ends, self._starts, self._words, key_starts, self._by_key)


@kernel
def _find(
    tokens: Int64s,
    ends: Int64s,
    starts: Int64s,
    words: Int64s,
    key_starts: Int64s,
    by_key: Int64s,
) -> np.ndarray:
    found, first = [0 for _ in range(0)], 0  # numba must know the type of what it will hold.
    seen_in = np.full(len(key_starts), -1)
    for document, end in enumerate(ends):
        for token in tokens[first:end]:
            if token >= 0 and seen_in[token] != document:
                seen_in[token] = document
                found.extend((document, token))
        for at in range(first, end):
            if tokens[at] < 0:
                continue
            for name in by_key[key_starts[tokens[at]] : key_starts[tokens[at] + 1]]:
                possible = seen_in[name] != document
                for place in range(starts[name], starts[name + 1]):
                    possible = possible and seen_in[words[place]] == document
                if possible and _fits_a_window(
                    words[starts[name] : starts[name + 1]],
                    tokens[max(first, at - WINDOW) : min(end, at + WINDOW + 1)],
                ):
                    seen_in[name] = document
                    found.extend((document, name))
        first = end
    return np.array(found, np.int32).reshape(-1, 2)


@allocating_inner
def _fits_a_window(name: np.ndarray, tokens: np.ndarray) -> bool:
    last_seen = np.full(len(name), -WINDOW - 1)
    for at, token in enumerate(tokens):
        for place, word in enumerate(name):
            if word == token:
                last_seen[place] = at
                if at - last_seen.min() <= WINDOW:
                    return True
    return False
