"""What an index knows of single words, from its analyzer and its language's word lists."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from esa_lucene.base.memo import Memo
from esa_lucene.base.texts import GAP, is_word, without_markup
from esa_lucene.index.analysis import WRITTEN_WITHOUT_SPACES, Analyzer
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.english import stop_list
from esa_lucene.text.language import word_lists
from esa_lucene.text.tokens import Tokens

_BESIDE_A_SYLLABLE = re.compile("(?=[\u3041-\u9fff])|(?<=[\u3041-\u9fff])")


class Lexicon:
    """Its methods take words in lower case."""

    has_spaces = True

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer, self.language = analyzer, word_lists(analyzer.language)
        self.stems = Memo(analyzer.stems)
        """The term that the index has for each word."""
        self.read = Memo(self._read)
        """The words that each run of tokens stands for."""

    @property
    def common_words(self) -> frozenset[str]:
        """Those that tell of no subject."""
        return stop_list("common")

    def split(self, texts: Sequence[str]) -> Tokens:
        """The tokens of some texts, without their markup."""
        return Tokens(self.spaced(list(map(without_markup, texts))))

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts with a `GAP` between words that no space parts. With no corpus to tell those,
        each character is one."""
        if self.analyzer.language not in WRITTEN_WITHOUT_SPACES:
            return texts
        return [_BESIDE_A_SYLLABLE.sub(GAP, text) for text in texts]

    def word_counts(self, texts: Sequence[str]) -> tuple[list[str], Rows]:
        """The distinct words that give some texts' terms, sorted, and how often each has each."""
        return self.analyzer.word_counts(texts)

    def families(self, words: Sequence[str]) -> list[str]:
        """A stem that all forms of a word share."""
        return self.stems(words)

    def classes(self, words: Sequence[str]) -> list[str]:
        """Each function word's class, and "" for a content word."""
        return list(map(self.language.class_of, words))

    def are_stop_words(self, words: Sequence[str]) -> np.ndarray:
        """Whether each word is left out of a text's vector."""
        return np.fromiter(map(self._stop_words.__contains__, words), bool, len(words))

    def are_informative(self, terms: Sequence[str]) -> list[bool]:
        """Whether each term may tell of a subject: no number, single letter or common word."""
        common = set(self.stems(sorted(self.common_words)))
        shortest = 2 if self.has_spaces else 1
        return [is_word(term) and len(term) >= shortest and term not in common for term in terms]

    def spellings(self, texts: Sequence[str]) -> dict[str, str]:
        """The commonest word that gives each term, in these texts or in the corpus's sample."""
        return self.analyzer.spellings(texts)

    def keys(self, words: Sequence[str]) -> list[str]:
        """What the forms of a word share: a content word's family, or a pronoun's first case."""
        described = zip(words, self.classes(words), self.families(words), strict=True)
        forms = self.language.forms
        return [
            family if not name and word[-1:].isalnum() else f" {forms.get(word, word)}"
            for word, name, family in described
        ]

    @cached_property
    def opposite_bits(self) -> dict[str, list[int]]:
        """By a word's key, a bit for each pair of opposites that it is first in; and second in."""
        bits: dict[str, list[int]] = {}
        for bit, pair in enumerate(self.language.opposites):
            for side, words in enumerate(pair):
                for key in self.keys(words):
                    bits.setdefault(key, [0, 0])[side] |= 1 << bit
        return bits

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        """Lucene's, and the contractions of function words, as `word_counts` gives them."""
        return stop_list("lucene") | {
            written.replace("'", "")
            for written, words in self.language.replacements.items()
            if all(self.classes(words.split()))
        }

    def _read(self, runs: list[str]) -> list[list[str]]:
        return list(map(self.language.read, runs))
