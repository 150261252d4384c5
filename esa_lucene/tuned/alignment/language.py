"""What the alignment knows of a language, and how it splits that language into words."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from esa_lucene.base.texts import MARKS, is_word

BREAK = "."
"""Stands for any punctuation that ends a clause."""
FUNCTION = "function"
"""The class of all function words that no list has a class for."""
_DIGITS = r"\d+(?:[.,:]\d+)*"
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_THOUSANDS = re.compile(r"(?<=\d)(?<!\b0)[.,](?=\d{3}(?!\d))")
_WITH_UNIT = re.compile(rf"({_DIGITS})([a-z]+)")
_DECIMAL = re.compile(r"\d{1,12}(?:\.\d{1,3})?")


@dataclass(frozen=True)
class Language:
    """Word lists, in lower case. Any of them may be empty."""

    function_words: Mapping[str, str] = field(default_factory=dict)
    """Each word's class. A "negation" opens a scope, and a "conjunction" closes it."""
    content_words: frozenset[str] = frozenset()
    """Those that could be taken for function words, or be split at a negation."""
    opposites: tuple[tuple[str, str], ...] = ()
    """At most 63 pairs. A side may list several words, with commas between."""
    negating_prefixes: tuple[str, ...] = ()
    """They make a word its opposite."""
    numerals: Mapping[str, int] = field(default_factory=dict)
    replacements: Mapping[str, str] = field(default_factory=dict)
    """Words or idioms, and the words to read in their place. A key in capitals needs them."""
    clitics: Mapping[str, str] = field(default_factory=dict)
    """Endings, and the words that they stand for."""
    ordinal_endings: tuple[str, ...] = ()
    compound_links: tuple[str, ...] = ()
    """What may stand between the parts of a compound, if the language writes those as one word."""
    has_decimal_comma: bool = False
    """If so, a comma or a point groups thousands before three digits, and is decimal elsewhere."""
    negations_agree: bool = False
    """Two in one clause are one, as in "no tengo nada" and "ne ... pas"."""
    negation_follows: bool = False
    """It stands after the word that it denies."""
    capitalises_nouns: bool = False

    @cached_property
    def classes(self) -> dict[str, int]:
        """A number for each class of function words: -1 for negations, and else above 0."""
        names = enumerate(sorted({*self.function_words.values(), FUNCTION}), 1)
        return {name: -1 if name == "negation" else number for number, name in names}

    @cached_property
    def opposite_bits(self) -> dict[str, list[int]]:
        """For each word, a bit for each pair of opposites that it is first in; and second in."""
        bits: dict[str, list[int]] = {}
        for bit, pair in enumerate(self.opposites):
            for side, words in enumerate(pair):
                for word in words.split(","):
                    bits.setdefault(word, [0, 0])[side] |= 1 << bit
        return bits

    @property
    def unseen(self) -> list[str]:
        """The kinds of difference that cannot be found for want of a list."""
        lists = {"negation": "negation" in self.classes, "opposite": self.opposites}
        return [kind for kind, listed in lists.items() if not listed]

    def is_negation(self, word: str) -> bool:
        return self.class_of(word) == "negation"

    def class_of(self, word: str) -> str:
        """A function word's class, or "" for a content word."""
        return self.function_words.get(word, "")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds each token as it is written."""
        idioms = "|".join(re.escape(key) for key in self.replacements if " " in key) or "(?!)"
        tens, units, scales = (
            "|".join(word for word, value in self.numerals.items() if value in values) or "(?!)"
            for values in (range(20, 100), range(1, 10), range(100, 10**15))
        )
        return re.compile(
            rf"""(?=\w)(?:(?-x:{idioms})\b
              |(?:(?:{tens})[- ](?:{units})|(?:{_DIGITS}|{tens}|{units})(?=[ ](?:{scales})\b))
                (?:[ ](?:{scales}))*\b                        # twenty-five, 2 million
              |{_DIGITS}\w*                                   # 3,000 and 2nd
              |[a-z](?:\.[a-z]\b)+\.?                         # U.S.
              |[a-z]{{1,2}}-\d\w*|[a-z](?:\+\+|\#)            # X-300, C++
              |\w[\w{MARKS}]*(?:['’]\w+)*)
            |[.,;:!?()\n。、，；：！？،؛؟।]""",
            re.IGNORECASE | re.VERBOSE,
        )

    def read(self, token: str) -> list[str]:
        """The words that a token stands for: "is" and "not" for "Isn't", and "2" for "two"."""
        token = token if token.isascii() else unicodedata.normalize("NFKC", token)
        word = token.lower().replace("’", "'")
        if (replaced := self.replacements.get(token) or self.replacements.get(word)) is not None:
            return replaced.split()
        if is_word(word) and word not in self.numerals:
            return [word]
        if len(word) == 1 and not word.isalnum():
            return [BREAK]
        if "'" in word:
            ending = next(filter(word.endswith, self.clitics), "")
            parts = filter(None, word.removesuffix(ending).split("'"))
            return [w for p in parts for w in self.read(p)] + self.clitics.get(ending, "").split()
        if joined := _WITH_UNIT.fullmatch(token):
            digits, unit = joined.groups()
            return self.read(digits) + [unit] * (unit not in self.ordinal_endings)
        if number := self._number(word):
            return [number]
        return [word if word[0].isdigit() else word.replace("-", "").replace(".", "")]

    def _number(self, word: str) -> str:
        """Its digits in one standard form, or "" if it is no plain number."""
        total = 0.0
        if self.has_decimal_comma:
            word = _THOUSANDS.sub("", word).replace(",", ".")
        for part in re.split("[- ]", word.replace(",", "") if _GROUPED.match(word) else word):
            if part in self.numerals:
                value = self.numerals[part]
                total = (total or 1) * value if value >= 100 else total + value
            elif _DECIMAL.fullmatch(part):
                total += float(part)
            else:
                return ""
        return f"{total:.15g}"
