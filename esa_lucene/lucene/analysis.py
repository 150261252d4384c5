"""Lucene's analyzers, called for a batch of texts at a time."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.lucene import wire
from esa_lucene.lucene.bridge import JavaObject
from esa_lucene.sparse.rows import Rows

WEIGHT_STEPS = 1000
"""A collection stores weights in thousandths."""
WORD, VARIANT, NAME = range(3)
"""The kinds of tokens, as `Scanner.java` has them."""


class Analysis(JavaObject):
    """`analyzer` is the class of a Lucene analyzer; or "standard", "cjk", "hyphens", "plain",
    "japanese words", or "snowball" and the name of a stemmer. `folding` makes the ways of typing
    a word alike, and then also reads each of the `variants` as its standard character."""

    def __init__(
        self,
        analyzer: str,
        *,
        stop_words: Iterable[str],
        stemmings: int,
        folding: bool,
        variants: Mapping[str, str] | None = None,
    ) -> None:
        characters = "".join(variants or ""), "".join((variants or {}).values())
        super().__init__("analysis", analyzer, stop_words, stemmings, folding, *characters)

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


class Passage(NamedTuple):
    text: str
    marks: list[tuple[int, int]]
    """Where the words that were sought start and end."""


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

    def passages(self, texts: Sequence[str], terms: Sequence[Mapping[str, float]]) -> list[Passage]:
        """Each text's best passage for its weighted terms."""
        return as_passages(self._call("passages", texts, *flat_terms(terms)))


class AnalyzedTexts(JavaObject):
    """Documents' terms, which stay in Java until they are written. `fields` has the other
    words that find each document, and `common` terms tell nothing."""

    def __init__(
        self,
        analysis: SearchAnalysis,
        texts: Sequence[str],
        fields: Sequence[str],
        common: Iterable[str],
    ) -> None:
        super().__init__("analyzed_texts", analysis, texts, fields, common)

    def main_words(self) -> Rows:
        """Each text's commonest terms, by their hashes, as a collection stores them."""
        starts, pairs = self._call("main_words")
        return Rows.of(starts, pairs[::2], pairs[1::2] / WEIGHT_STEPS)

    def condensed(self, most: int) -> list[str]:
        """Each text's `most` commonest content words, as often as it has them; or "" if it has no
        more than that."""
        return wire.strings(*self._call("condensed", most))


def flat_terms(terms: Sequence[Mapping[str, float]]) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Weighted terms for each of some texts, as `Passages.java` takes them."""
    weights = np.array([weight for of_one in terms for weight in of_one.values()], float)
    return np.cumsum([0, *map(len, terms)]), list(itertools.chain(*terms)), weights


def as_passages(reply: list[Any]) -> list[Passage]:
    """The reply of `Passages.java`, which has a mark around each word that was sought."""
    passages = []
    for marked in wire.strings(*reply):
        pieces = marked.split("\x01")
        edges = list(itertools.accumulate(map(len, pieces[:-1])))
        passages.append(Passage("".join(pieces), list(zip(edges[::2], edges[1::2], strict=True))))
    return passages
