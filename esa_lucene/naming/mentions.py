"""Where texts name articles, as far as spelling and capitals can tell."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from esa_lucene.naming.gazetteer import (
    ACRONYM,
    COMMON_NOUN,
    FIRST_CAPITAL,
    LAST_CAPITAL,
    PERSON,
    QUALIFIED,
    Gazetteer,
)
from esa_lucene.naming.phrases import COMPANY_FORMS, Phrases, find_phrases
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.tokens import JOINED, LOWER, NEW_SENTENCE, UPPER, Tokens, places_in, text_keys

_HEADLINE_CAPITALS = 4
# "A python can swallow a deer" names no bird.
_BEFORE_VERBS = (
    "can", "cannot", "could", "will", "would", "should", "must", "might", "we", "they", "he", "she",
)  # fmt: skip


class Mentions(NamedTuple):
    """Each array has a value for each pair of a phrase and an article that it may mean."""

    phrases: Phrases
    articles: np.ndarray
    bits: np.ndarray
    """As in `Gazetteer.senses`."""
    is_clear: np.ndarray
    """Whether the letter case shows that it is the article's kind of word: a name, or no name."""


def find_mentions(words: Tokens, gazetteer: Gazetteer) -> Mentions:
    """The longest names in the texts whose letter case suits their articles."""
    found = find_phrases(words, gazetteer.keys)
    capitals = _Capitals(words, found.take(found.firsts == found.lasts), gazetteer)
    senses = gazetteer.senses.take(found.names)
    found, bits = found.take(senses.spread(np.arange(senses.height))), senses.weights.astype(int)
    kept = np.flatnonzero(capitals.suit(found, bits))
    kept = kept[found.take(kept).outermost(len(words))]
    kept = kept[~capitals.show_a_longer_name(found.take(kept), bits[kept])]
    found, bits = found.take(kept), bits[kept]
    return Mentions(found, senses.columns[kept], bits, capitals.are_clear(found, bits))


def named_subjects(texts: Sequence[str], gazetteer: Gazetteer) -> Rows:
    """The general articles that each text names, taking each name in its plain sense."""
    words, size = Tokens(texts, for_names=True), len(gazetteer.is_general)
    phrases, articles, bits, _ = find_mentions(words, gazetteer)
    is_plain = gazetteer.is_general[articles] & (bits & QUALIFIED == 0)
    pairs = np.unique((words.texts[phrases.firsts].astype(np.int64) * size + articles)[is_plain])
    starts = np.searchsorted(pairs, np.arange(len(texts) + 1) * size)
    return Rows.of(starts, pairs % size, np.ones(len(pairs)))


class _Capitals:
    """What the capitals of some texts mean. Each array has a value for each word."""

    def __init__(self, words: Tokens, single: Phrases, gazetteer: Gazetteer) -> None:
        self._words = words
        lower, capital = gazetteer.uses[single.names].T
        is_function_word = gazetteer.is_function_word[single.names] & ~single.is_plural
        self._is_ordinary, self._is_function_word = np.zeros((2, len(words)), bool)
        self._is_ordinary[single.firsts[(lower > capital) | is_function_word]] = True
        self._is_function_word[single.firsts[is_function_word]] = True
        self._in_headline = self._headlines()
        self._is_forced = (words.gaps >= NEW_SENTENCE) | self._in_headline
        self._is_chosen = words.is_capital & ~self._is_forced & (words.ends - words.starts > 1)

    def suit(self, found: Phrases, bits: np.ndarray) -> np.ndarray:
        """Whether each phrase is written as its sense would be. A text that has no capitals of its
        own choice may have a name in lower case."""
        words, is_capital, (firsts, lasts, *_) = self._words, self._words.is_capital, found
        as_a_name = is_capital[firsts] >= (bits & FIRST_CAPITAL > 0)
        as_a_name &= is_capital[lasts] >= (bits & LAST_CAPITAL > 0)
        is_careless = (words.totals(self._is_chosen) == 0)[words.texts[firsts]]
        as_a_name |= is_careless & ~(self._is_ordinary[firsts] & self._is_ordinary[lasts])
        as_a_name = np.where(bits & ACRONYM, words.cases[lasts] == UPPER, as_a_name)
        is_verb = (places_in(_keys(_BEFORE_VERBS), words.hashes[firsts - 1]) >= 0) & (
            words.gaps[firsts] == JOINED
        )
        as_a_noun = ~(self._is_chosen[lasts] | is_verb) | (firsts < lasts)
        return np.where(bits & COMMON_NOUN, as_a_noun, as_a_name & ~found.is_plural)

    def show_a_longer_name(self, found: Phrases, bits: np.ndarray) -> np.ndarray:
        """Whether each phrase is only a part of a name: "Georgia Tech" is no state."""
        words, (firsts, lasts, *_) = self._words, found
        is_joined = words.gaps == JOINED
        is_company_form = words.is_capital & (places_in(_keys(COMPANY_FORMS), words.hashes) >= 0)
        is_part = words.is_capital & (words.ends - words.starts > 1) & ~is_company_form
        is_part &= ~(self._is_ordinary & self._in_headline)
        follows = np.roll(is_part & ~(self._is_function_word & self._is_forced), 1) & is_joined
        continues = np.roll(is_part & ~self._is_function_word & is_joined, -1)
        # The rest of the text tells what a lone word is: a surname, or a firm and no caterpillar.
        is_surname = follows & ~self._is_ordinary & ~np.roll(self._is_ordinary, 1)
        is_fragment = follows | self._anywhere(is_surname & ~self._in_headline)
        in_a_name = self._anywhere(self._is_chosen & (follows | continues)) & self._in_headline
        is_company = np.roll(is_company_form & is_joined, -1)
        as_a_name = self._anywhere(self._is_chosen | is_company)
        alone = is_fragment[lasts] | np.where(
            bits & COMMON_NOUN, as_a_name[lasts], in_a_name[lasts]
        )
        goes_on = continues[lasts] | is_company[lasts] & (bits & PERSON > 0)
        return words.is_capital[lasts] & (goes_on | alone & (firsts == lasts))

    def are_clear(self, found: Phrases, bits: np.ndarray) -> np.ndarray:
        """As `Mentions.is_clear`."""
        is_ordinary = self._is_ordinary[found.firsts] & self._is_ordinary[found.lasts]
        is_name = self._is_chosen[found.lasts] | ~is_ordinary
        return np.where(bits & COMMON_NOUN, ~self._words.is_capital[found.lasts], is_name)

    def _anywhere(self, chosen: np.ndarray) -> np.ndarray:
        """Whether each word has a capital, and its text has it so among the chosen."""
        words, found = self._words, np.zeros(len(self._words), bool)
        capitals = np.flatnonzero(words.is_capital)
        in_text = words.hashes[capitals] + words.texts[capitals]
        found[capitals] = np.isin(in_text, in_text[chosen[capitals]])
        return found

    def _headlines(self) -> np.ndarray:
        """Whether each word is in a sentence's opening run of capitals, too long to be one name."""
        words = self._words
        opens = words.gaps >= NEW_SENTENCE
        ends_run = (words.cases == LOWER) & (words.ends - words.starts > 3)
        runs = np.cumsum(opens | ends_run)
        is_opening = np.zeros(len(words) + 1, bool)
        is_opening[runs[opens & ~ends_run]] = True
        capitals = np.bincount(runs, words.is_capital, len(is_opening))
        ordinary = np.bincount(runs, words.is_capital & self._is_ordinary, len(is_opening))
        return (is_opening & (capitals >= _HEADLINE_CAPITALS) & (ordinary >= 2))[runs]


@cache
def _keys(words: tuple[str, ...]) -> np.ndarray:
    return np.unique(text_keys(words))
