"""The short word lists of the languages that have no WordNet, from `languages.toml`."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from esa_lucene.tuned.alignment.english import ENGLISH
from esa_lucene.tuned.alignment.language import FUNCTION, Language

_CLASSES = ("conjunction", "negation")


@cache
def word_lists(code: str) -> Language:
    """Those of a language. They are empty for one that the file does not have."""
    if code == "en":  # The weights are fitted on English, which must look like any other.
        classes = {w: c if c in _CLASSES else FUNCTION for w, c in ENGLISH.function_words.items()}
        return replace(ENGLISH, function_words=classes, negating_prefixes=("un", "in", "dis"))
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).get(code, {})

    def words(name: str) -> list[str]:
        return str(lists.get(name, "")).split()

    opposites = [pair.split("/") for pair in words("opposites")]
    numerals = (numeral.split("=") for numeral in words("numerals"))
    return Language(
        function_words={word: name for name in (FUNCTION, *_CLASSES) for word in words(name)},
        content_words=frozenset(words("content")),
        opposites=tuple((a, b) for a, b in opposites),
        negating_prefixes=tuple(words("negating_prefixes")),
        numerals={word: int(value) for forms, value in numerals for word in forms.split(",")},
        replacements=lists.get("replacements", {}),
        ordinal_endings=tuple(words("ordinal_endings")),
        compound_links=("", *words("compound_links")) if "compound_links" in lists else (),
        has_decimal_comma=True,
        negations_agree=True,
        negation_follows=lists.get("negation_follows", False),
        capitalises_nouns=lists.get("capitalises_nouns", False),
    )
