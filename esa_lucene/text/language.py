"""A language's word lists, from `languages.toml`, and how they read tokens as words."""

import hashlib
import re
import tomllib
import unicodedata
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.texts import is_word
from esa_lucene.text.numbers import plain_digits
from esa_lucene.text.tokens import ADJACENT, CASELESS, NUMBER, SYMBOL, Tokens, places_in, text_keys

NEGATION, CONJUNCTION, FUNCTION, SYMBOLS = "negation", "conjunction", "function", "symbol"
"""The classes that every language has. Function words are those that no list has a class for."""
LONGEST_WORD = 48
_AMOUNT = re.compile(r"([-–−+]?)([$€£¥₹]?)([-–−]?)(\.?\d[\d.,:/ ]*(?<! )|\w+)(.*)")
_BETWEEN_PARTS = re.compile(r"\s+|(?<=\d)[-–/](?=\d)")
_SIGNS, _CURRENCIES, _BLANK = "-–−+.", "$€£¥₹", ord(" ")
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")


class Language:
    """Word lists, in lower case. Any of them may be empty. `languages.toml` describes them."""

    def __init__(self, code: str, few_classes: bool) -> None:
        file = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
        lists: dict[str, Any] = file.get(code, {})

        def words(name: str) -> list[str]:
            return f"{file['all'].get(name, '')} {lists.get(name, '')}".split()

        def values(name: str) -> dict[str, Decimal]:
            pairs = (entry.split("=") for entry in words(name))
            return {word: Decimal(value) for forms, value in pairs for word in forms.split(",")}

        usual = {name: lists.get(name, "") for name in (FUNCTION, CONJUNCTION, NEGATION)}
        self.function_words: dict[str, str] = {
            word: FUNCTION if few_classes and name not in usual else name
            for name, listed in (usual | lists.get("classes", {})).items()
            for word in listed.split()
        }
        """Each word's class."""
        names = enumerate(sorted({*self.function_words.values(), FUNCTION, SYMBOLS}), 1)
        self.classes = {name: -1 if name == NEGATION else number for number, name in names}
        """A number for each class of function words: -1 for negations, and else above 0."""
        self.content_words = frozenset(words("content"))
        self.coordinators = frozenset(words("coordinators"))
        self.opposites = [[s.split(",") for s in pair.split("/")] for pair in words("opposites")]
        pronouns = [entry.split(",") for entry in words("forms")]
        self.forms = {form: cases[0] for cases in pronouns for form in cases}
        """For each form of a pronoun, the first."""
        self.units: dict[str, int] = {}
        """The names of one unit have one number, from 1."""
        for number, unit in enumerate((entry.split(",") for entry in words("units")), 1):
            self.units |= dict.fromkeys(unit, self.units.get(unit[0], number))
        self.numerals, self.scales = values("numerals"), values("scales")
        self.replacements = file["all"]["replacements"] | lists.get("replacements", {})
        self.clitics: dict[str, str] = lists.get("clitics", {})
        self.negating_prefixes = tuple(words("negating_prefixes"))
        self.ordinal_endings = words("ordinal_endings")
        self.compound_links = ["", *words("compound_links")] if "compound_links" in lists else []
        self.decimal_mark = "." if code in words("decimal_point") else ","
        self.negations_agree: bool = lists.get("negations_agree", True)
        self.negation_follows: bool = lists.get("negation_follows", False)
        self.capitalises_nouns: bool = lists.get("capitalises_nouns", False)
        self.drops_suffixes: bool = lists.get("drops_suffixes", False)

    @property
    def unseen(self) -> list[str]:
        """The kinds of difference that cannot be found for want of a list."""
        lists = {"negation": NEGATION in self.classes, "opposite": self.opposites}
        return [kind for kind, listed in lists.items() if not listed]

    def class_of(self, word: str) -> str:
        """A function word's or a symbol's class, or "" for a content word."""
        is_symbol = not word[-1:].isalnum() and not word[:1].isalnum()
        return SYMBOLS if is_symbol else self.function_words.get(word, "")

    def continues(self, tokens: Tokens) -> np.ndarray:
        """Whether each token is read together with the one before, as those of "isn't", "U.S.",
        "X-300", "e-mail", "-$5", "1/2", "twenty-five", "2 million" and "no longer" are."""
        before, is_plain = np.arange(len(tokens)) - 1, (tokens.links == _BLANK) | (tokens.links < 0)

        def linked_by(characters: str) -> np.ndarray:
            return np.logical_or.reduce([tokens.links == ord(mark) for mark in characters])

        def among(name: str, keys: np.ndarray = tokens.hashes) -> np.ndarray:
            return places_in(self._keys[name], keys) >= 0

        is_idiom = among("idioms", tokens.extended(tokens.hashes[before], before + 1))
        if is_plain.all() and not is_idiom.any() and not among("numerals").any():
            return ~is_plain
        sizes, is_number = tokens.sizes, tokens.cases == NUMBER
        is_word, is_amount = tokens.cases < NUMBER, is_number | among("numerals")
        is_letter = is_word & (sizes == 1)
        is_prefix = among("currencies") | among("signs") & (tokens.links != ADJACENT)
        joins = (
            linked_by("'’") & is_word & (tokens.cases[before] != SYMBOL),
            linked_by(".") & is_letter & is_letter[before],
            linked_by("-") & is_number & (is_word & (sizes <= 2))[before],
            linked_by("-") & is_word & (is_letter & (tokens.cases != CASELESS))[before],
            linked_by("-–/") & is_number & is_number[before],
            linked_by("\xa0\u202f") & is_number & (sizes >= 3) & is_number[before],
            (tokens.links == ADJACENT) & is_prefix[before] & (is_number | among("currencies")),
            linked_by("- ") & among("digits") & among("tens")[before],
            tokens.is_joined & among("multipliers") & is_amount[before],
            is_idiom & ~is_idiom[before],
        )
        return np.logical_or.reduce(joins) & ~tokens.opens_a_text

    def read(self, written: str) -> list[str]:
        """The words that some tokens stand for: "is" and "not" for "Isn't", and "2" for "two"."""
        written = written if written.isascii() else unicodedata.normalize("NFKC", written)
        word = written.lower().replace("’", "'").replace("\xad", "")
        if len(word) > LONGEST_WORD:  # Its digest keeps it apart from others that start alike.
            digest = hashlib.sha256(word.encode(errors="replace")).hexdigest()[:12]
            return [word[: LONGEST_WORD - 12] + digest.translate(_DIGITS_AS_LETTERS)]
        idiom = word if word.isalpha() else " ".join(word.replace("-", " ").split())
        if (replaced := self.replacements.get(written) or self.replacements.get(idiom)) is not None:
            return replaced.split()
        if is_word(word) and word not in self.numerals:
            return [word]
        if "'" in word:
            ending = next(filter(word.endswith, self.clitics), "")
            parts = word.removesuffix(ending).split("'")[: 1 if self.drops_suffixes else None]
            read = [piece for part in parts if part for piece in self.read(part)]
            return read + self.clitics.get(ending, "").split()
        if amount := self._amount(written):
            return amount
        if len(parts := _BETWEEN_PARTS.split(word)) > 1:
            return [piece for part in parts for piece in self.read(part)]
        return [word.replace("-", "").replace(".", "") if word[:1].isalpha() else word or written]

    def _amount(self, written: str) -> list[str]:
        """A number in one standard form, and then its unit. Empty if it is no number."""
        if not (found := _AMOUNT.fullmatch(written)):
            return []
        sign, currency, inner_sign, head, rest = found.groups()
        unit, *others = re.split(r"[-\s]+", rest.lower())
        if (value := self._value(head.lower())) is None or not (
            is_word(unit.lstrip("°")) or not unit
        ):
            return []
        for numeral in map(self.numerals.get, others):
            if numeral is None:
                return []
            value = value * numeral if numeral >= 100 else value + numeral
        # "m" is a unit too, so only a currency makes it a million here.
        if unit in self.scales and (currency or unit not in self.units):
            value, unit = value * self.scales[unit], ""
        elif unit and not rest.islower() and unit not in self.units:  # A code, such as "3D".
            return []
        is_negative = value and (sign + inner_sign).strip("+")
        # The last zeros after a point stay, as version 3.10 is not version 3.1.
        if value == int(value) or head.rfind(",") >= head.rfind("."):
            value = value.normalize()
        words = f"{'-' * bool(is_negative)}{value:f}", unit, currency
        return [word for word in words if word and word not in self.ordinal_endings]

    def _value(self, number: str) -> Decimal | None:
        top, _, bottom = number.partition("/")
        if len(top) == len(bottom) == 1 and "0" < top < bottom <= "9":
            return Decimal(top) / Decimal(bottom)
        digits = plain_digits(number, self.decimal_mark) if len(number) <= 20 else None
        return Decimal(digits) if digits and "e" not in digits else self.numerals.get(number)

    @cached_property
    def _keys(self) -> dict[str, np.ndarray]:
        def numerals(least: int, end: float) -> list[str]:
            return [word for word, value in self.numerals.items() if least <= value < end]

        lists = {
            "signs": [f"{sign}1" for sign in _SIGNS],
            "currencies": list(_CURRENCIES),
            "numerals": list(self.numerals),
            "digits": numerals(1, 10),
            "tens": numerals(20, 100),
            "multipliers": numerals(100, float("inf")),
        }
        keys = {name: Tokens(words) for name, words in lists.items()}
        firsts = {name: np.unique(split.hashes[split.edges[:-1]]) for name, split in keys.items()}
        idioms = [idiom for idiom in self.replacements if " " in idiom]
        return firsts | {"idioms": np.unique(text_keys(idioms, for_names=False))}


@cache
def word_lists(code: str, few_classes: bool = False) -> Language:
    """Those of a language. One that the file does not have still knows symbols and their units.
    With `few_classes`, function words have only the classes that every language has."""
    return Language(code, few_classes)
