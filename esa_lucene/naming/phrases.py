"""Finds the phrases of a text that are known names."""

from typing import NamedTuple

import numpy as np

from esa_lucene.text.english import stop_list
from esa_lucene.text.tokens import Tokens, places_in

COMPANY_FORMS = ("Inc", "Corp", "Corporation", "Co", "Company", "Ltd", "plc", "LLC", "AG", "Group")
_TIMES_AND_AMOUNTS = (
    "monday tuesday wednesday thursday friday saturday sunday january february march april may "
    "june july august september october november december today yesterday tomorrow day week month "
    "year hour minute percent million billion"
)


class Phrases(NamedTuple):
    """Each array has a value for each phrase."""

    firsts: np.ndarray
    lasts: np.ndarray
    """The numbers of its first and last words."""
    names: np.ndarray
    """Its key's place among the known ones."""
    is_plural: np.ndarray

    def take(self, which: np.ndarray) -> "Phrases":
        return Phrases(*(values[which] for values in self))

    def outermost(self, words: int) -> np.ndarray:
        """Whether each lies within no longer one. `words` is the number of words in the texts."""
        reach = np.full(words + 1, -1)
        np.maximum.at(reach, self.firsts + 1, self.lasts)
        earlier = np.maximum.accumulate(reach)[self.firsts]
        return (self.lasts == reach[self.firsts + 1]) & (self.lasts > earlier)


def find_phrases(words: Tokens, keys: np.ndarray) -> Phrases:
    """All phrases whose key, or whose singular's, is among `keys`. With a name, those must hold
    each of its beginnings."""
    firsts = lasts = np.arange(len(words))
    own, singular = words.hashes, words.singulars
    continues, found = np.append(~words.opens_a_text, False), []
    while True:
        names, plurals = places_in(keys, own), np.flatnonzero(own != singular)
        of_plurals = firsts[plurals], lasts[plurals], places_in(keys, singular[plurals])
        for phrases in (
            Phrases(firsts, lasts, names, np.zeros(len(names), bool)),
            Phrases(*of_plurals, np.ones(len(plurals), bool)),
        ):
            found.append(phrases.take(phrases.names >= 0))
        if not (longer := (names >= 0) & continues[lasts + 1]).any():
            return Phrases(*map(np.concatenate, zip(*found, strict=True)))
        firsts, lasts, own = firsts[longer], lasts[longer] + 1, own[longer]
        own, singular = words.extended(own, lasts), words.extended(own, lasts, singular=True)


def plain_words(language: str) -> list[str]:
    """The words that make no name by themselves, where a language has a list of them."""
    return [*sorted(stop_list("common")), *_TIMES_AND_AMOUNTS.split()] if language == "en" else []
