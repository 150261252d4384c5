"""A batch of texts as flat arrays of words, with all that depends on one text alone."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Annotated

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.texts import code_points, numbered
from esa_lucene.kernels import Int32s, Int64s, inner, kernel
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.text.language import CONJUNCTION, SYMBOLS
from esa_lucene.text.tokens import Tokens

_SHORTEST_DENIED = 4
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_WORD = [
    ("word_class", int),  # 0 for a content word, -1 for a negation, else a function word's class
    ("key", int),  # Equal for the forms of one word
    ("denied", int),  # The key of the word without its negating prefix, or -1
    ("magnitude", float),  # One more than a number's size, infinite for a code with digits, or 0
    ("value", float),  # A number's, and else NaN
    ("scale", float),  # What it multiplies the number before it by
    ("unit", int),  # Equal for the names of one unit, and 0 for a word that is none
    ("first_in", int),  # A bit for each listed pair of opposites that it is first in
    ("second_in", int),
    ("letters", int),
    ("first_trigram", int),  # Among the batch's. It has one for each letter
    ("is_symbol", bool),  # One that is no unit
    ("is_pronoun", bool),
    ("is_coordinator", bool),
    ("ends_a_scope", bool),
]
# A use is the first occurrence of a word in a text, so repeating a text changes nothing. A number
# has a use after each word that it follows.
_USE = [
    ("word", int),
    ("place", int),  # The number of the run of tokens that it was read from
    ("scope", int),  # The place of the negation that covers it, or -1
    ("position", float),  # From 0 to 1
    ("amount", float),  # A number's value under its unit as a scale, as in "1.4m"; else NaN
    ("unit", int),  # A number's unit, or 0
    ("follows", int),  # The word before it in its clause, or -1
    ("subject", int),  # The key of that word if it is a pronoun, or -1
    ("is_listed", bool),  # Whether it is a coordinator, or follows one or a comma
]
WORD, USE = (np.dtype((np.record, np.dtype(fields, align=True))) for fields in (_WORD, _USE))
Words = Annotated[np.ndarray, WORD, 1]
Uses = Annotated[np.ndarray, USE, 1]


class WordBatch:
    """Some texts' distinct `words`, and their `uses`. Each text has those from its `starts`."""

    def __init__(self, tokens: Tokens, lexicon: Lexicon) -> None:
        self.strings, self.lexicon = tokens.strings, lexicon
        firsts = np.flatnonzero(~lexicon.language.continues(tokens))
        lasts = np.append(firsts[1:], len(tokens))[: len(firsts)] - 1
        self.run_starts, self.run_ends = tokens.starts[firsts], tokens.ends[lasts]
        """For each run of tokens that is read as one, its place in its text."""
        self.spellings, read = _read(tokens.written(firsts, lasts), lexicon)
        self.words = _words(self.spellings, lexicon)
        letters = code_points(f" {'  '.join(self.spellings)} ").astype(np.int64)
        self.trigrams = letters[:-2] << 42 | letters[1:-1] << 21 | letters[2:]
        edges = read.starts[np.searchsorted(firsts, tokens.edges)]
        self.starts, self.uses = self._uses(read, tokens.breaks[firsts] > 0, edges)
        sizes = self.starts[1:] - self.starts[:-1]
        self.text_of = np.repeat(np.arange(len(sizes)), sizes)
        ranks = np.arange(len(self.uses)) - self.starts[self.text_of]
        self.uses["position"] = (ranks + 0.5) / sizes[self.text_of]
        self.is_function = self.words["word_class"][self.uses["word"]] != 0
        self.has_capital = tokens.is_capital[firsts][self.uses["place"]] & (ranks > 0)
        """For each use. The first word of a text has none."""

    def _uses(self, read: Rows, has_break: np.ndarray, edges: np.ndarray) -> tuple[Int64s, Uses]:
        """`read` has the words of each run, and `edges` where each text's words start."""
        words, said, language = self.words, read.columns, self.lexicon.language
        places, follows = read.spread(np.arange(read.height)), np.append(-1, said)
        follows[read.starts[:-1][has_break & (read.sizes > 0)]] = follows[edges] = -1
        rules = language.negation_follows, language.negations_agree
        starts, kept, scopes = _choose_uses(words, said, places, follows, edges, *rules)
        uses = np.zeros(len(kept), USE)
        uses["word"], uses["place"] = said[kept], places[kept]
        uses["scope"], uses["follows"] = scopes, follows[kept]
        word, before = words.take(said[kept]), words.take(follows[kept])
        after, is_first = words.take(said.take(kept + 1, mode="clip")), follows[kept] < 0
        uses["subject"] = np.where(before["is_pronoun"] & ~is_first, before["key"], -1)
        uses["is_listed"] = is_first | before["is_coordinator"] | word["is_coordinator"]
        is_measured = (word["magnitude"] > 0) & (follows[kept + 1] >= 0)
        uses["unit"] = after["unit"] * is_measured
        is_scaled = is_measured & (after["scale"] > 1)
        uses["amount"] = np.where(is_scaled, word["value"] * after["scale"], np.nan)
        return starts, uses


def _read(written: list[str], lexicon: Lexicon) -> tuple[list[str], Rows]:
    """The distinct words of some runs of tokens, and a row for each run with its words."""
    distinct, runs = numbered(written)
    readings = lexicon.read(distinct)
    spellings, words = numbered(chain.from_iterable(readings))
    starts = offsets(np.fromiter(map(len, readings), int, len(readings)))
    return spellings, Rows.of(starts, words, np.ones(len(words))).take(runs)


def _words(spellings: list[str], lexicon: Lexicon) -> Words:
    language, names, keys = lexicon.language, lexicon.classes(spellings), lexicon.keys(spellings)
    numbers, words = dict(zip(keys, range(len(keys)), strict=True)), np.zeros(len(keys), WORD)
    has_digit = [not word.isalpha() and any(map(str.isdigit, word)) for word in spellings]
    values = np.array([float(w) if _NUMBER.fullmatch(w) else np.nan for w in spellings])
    opposites = np.array([lexicon.opposite_bits.get(key, (0, 0)) for key in keys], int)
    words["word_class"] = [language.classes.get(name, 0) for name in names]
    words["key"] = [numbers[key] for key in keys]
    words["denied"] = [numbers.get(key, -1) for key in _denied(spellings, lexicon)]
    words["magnitude"] = np.where(np.isnan(values), np.where(has_digit, np.inf, 0), abs(values) + 1)
    words["value"] = values
    words["scale"] = [language.scales.get(word, 1) for word in spellings]
    words["unit"] = [language.units.get(word, 0) for word in spellings]
    words["first_in"], words["second_in"] = opposites.reshape(-1, 2).T
    words["letters"] = list(map(len, spellings))
    words["first_trigram"] = offsets(words["letters"] + 2)[:-1]
    words["is_symbol"] = np.array([name == SYMBOLS for name in names], bool) & (words["unit"] == 0)
    words["is_pronoun"] = [name == "pronoun" for name in names]
    words["is_coordinator"] = [word in language.coordinators for word in spellings]
    words["ends_a_scope"] = [name in (CONJUNCTION, "question") for name in names]
    return words


def _denied(words: Sequence[str], lexicon: Lexicon) -> list[str]:
    """The family of each word without its negating prefix, or "" if it has none."""
    prefixes = lexicon.language.negating_prefixes
    rests = {
        word: word.removeprefix(next(filter(word.startswith, prefixes)))
        for word in words
        if word.startswith(prefixes)
    }
    rests = {word: rest for word, rest in rests.items() if len(rest) >= _SHORTEST_DENIED}
    families = dict(zip(rests, lexicon.families(list(rests.values())), strict=True))
    return [families.get(word, "") for word in words]


@kernel
def _choose_uses(
    words: Words,
    said: Int32s,
    places: Int64s,
    follows: Int64s,
    edges: Int64s,
    negation_follows: bool,
    negations_agree: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each text's uses start, the occurrence that each use is, and its scope."""
    starts, (kept, scopes) = np.zeros(len(edges), np.int64), np.empty((2, len(said)), np.int64)
    count, scope, last_content = 0, -1, -1
    for text in range(len(edges) - 1):
        for at in range(edges[text], edges[text + 1]):
            word, goes_to = words[said[at]], count
            if follows[at] < 0 or word.ends_a_scope:
                scope = last_content = -1
            covering = scope
            if not word.word_class:
                last_content = count
            elif word.word_class < 0 and negation_follows and last_content >= 0:
                # It goes before the word that it denies, and covers what stands between them.
                for use in range(last_content, count):
                    scopes[use] = places[at]
                goes_to, covering, last_content = last_content, places[at], -1
            elif word.word_class < 0:
                if scope >= 0 and negations_agree:
                    continue
                scope = covering = places[at]
            if not _is_repeated(said, follows, kept[starts[text] : count], at, word.magnitude > 0):
                for use in range(count, goes_to, -1):
                    kept[use], scopes[use] = kept[use - 1], scopes[use - 1]
                kept[goes_to], scopes[goes_to], count = at, covering, count + 1
        starts[text + 1] = count
    return starts, kept[:count], scopes[:count]


@inner
def _is_repeated(
    said: np.ndarray, follows: np.ndarray, earlier: np.ndarray, at: int, is_number: bool
) -> bool:
    for other in earlier:
        if said[other] == said[at] and (follows[other] == follows[at] or not is_number):
            return True
    return False
