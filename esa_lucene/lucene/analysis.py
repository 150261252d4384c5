"""Lucene's analyzers, called for a batch of texts at a time."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.lucene import wire
from esa_lucene.lucene.bridge import JavaObject

WORD, VARIANT, NAME = range(3)
"""The kinds of tokens, as `Scanner.java` has them."""


class Analysis(JavaObject):
    """`analyzer` is the class of a Lucene analyzer; or "standard", "cjk", "hyphens", "plain",
    "japanese words", or "snowball" and the name of a stemmer."""

    def __init__(
        self, analyzer: str, *, stop_words: Iterable[str], stemmings: int, folding: bool
    ) -> None:
        super().__init__("analysis", analyzer, stop_words, stemmings, folding)

    def terms(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's terms, in order."""
        (lines,) = self._call("terms", texts)
        return [line.split("\t") if line else [] for line in lines.split("\n")[:-1]]

    def tokens(self, texts: Sequence[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The distinct terms; where each text's tokens start; and all tokens, as their numbers."""
        lines, starts, tokens = self._call("count", texts)
        return lines.split("\n")[:-1], starts, tokens


class Token(NamedTuple):
    term: str
    spelling: str
    kind: int
    hash: int


class SearchAnalysis(JavaObject):
    """A collection's terms: those of `base` without their accents, and second terms for codes,
    acronyms and names. With `stemming`, Porter's stemmer follows."""

    def __init__(
        self, base: Analysis, stemming: bool, stop_words: Iterable[str], common: Iterable[str]
    ) -> None:
        super().__init__("search_analysis", base, stemming, stop_words, common)

    def tokens(self, texts: Sequence[str]) -> list[list[Token]]:
        """Each text's. Its words are in their order."""
        starts, *strings, kinds, hashes = self._call("tokens", texts)
        terms, spellings = wire.strings(*strings[:2]), wire.strings(*strings[2:])
        tokens = list(map(Token, terms, spellings, kinds.tolist(), hashes.tolist()))
        return [tokens[first:end] for first, end in itertools.pairwise(starts.tolist())]


class AnalyzedTexts(JavaObject):
    """Documents' terms, which stay in Java until they are written. `common` ones tell nothing."""

    def __init__(self, analysis: SearchAnalysis, texts: Sequence[str], common: Iterable[str]):
        super().__init__("analyzed_texts", analysis, texts, common)

    def condensed(self, most: int) -> list[str]:
        """Each text's `most` commonest telling words, as often as it has them; or "" if it has no
        more than that."""
        return wire.strings(*self._call("condensed", most))
