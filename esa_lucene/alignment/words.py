"""A batch of texts as flat arrays of words, with all that depends on one text alone."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.texts import code_points, numbered
from esa_lucene.kernels import Float64s, Int32s, Int64Matrix, Int64s, inner, kernel
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.text.language import CONJUNCTION, SYMBOLS
from esa_lucene.text.tokens import SENTENCE, Tokens

_SHORTEST_DENIED = 4
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Words(NamedTuple):
    """The distinct words of a batch."""

    classes: Int64s  # 0 for a content word, -1 for a negation, else a function word's class
    keys: Int64s  # Equal for the forms of one word
    denied: Int64s  # The key of a word without its negating prefix, or -1
    sizes: Float64s  # One more than a number's size, infinite for a code with digits, and else 0
    values: Float64s  # A number's, and else NaN
    scales: Float64s  # What a word multiplies the number before it by
    are_coordinators: Int64s
    are_pronouns: Int64s
    units: Int64s  # Equal for the names of one unit, and 0 for a word that is none
    symbols: Int64s  # 1 for a symbol that is no unit
    opposites: Int64Matrix  # A bit for each listed pair that a word is first in; and second in
    trigram_starts: Int64s
    trigrams: Int64s


class Uses(NamedTuple):
    """A use is the first occurrence of a word in a text, so repeating a text changes nothing. A
    number has a use after each word that it follows."""

    starts: Int64s  # Where each text's uses start
    words: Int64s
    places: Int64s  # The number of the run of tokens that it was read from
    scopes: Int64s  # The place of the negation that covers it, or -1
    positions: Float64s  # From 0 to 1
    amounts: Float64s  # A number's value under its unit as a scale, as in "1.4m"; else NaN
    units: Int64s  # A number's unit, or 0
    follows: Int64s  # The word before it in its clause, or -1
    are_listed: Int64s  # 1 if it is a coordinator, or follows one or a comma


class _Rules(NamedTuple):
    conjunction: int
    question: int  # These two classes of words end a negation's scope
    negation_follows: bool
    negations_agree: bool


class WordBatch:
    """Some texts' words and their uses."""

    def __init__(self, tokens: Tokens, lexicon: Lexicon) -> None:
        self.tokens, self.lexicon, language = tokens, lexicon, lexicon.language
        firsts = np.flatnonzero(~language.continues(tokens))
        self.runs = firsts, np.append(firsts[1:], len(tokens))[: len(firsts)] - 1
        """The first and the last token of each run that is read as one."""
        self.spellings, read = _read(tokens.written(*self.runs), lexicon)
        self.words = _words(self.spellings, lexicon)
        rules = _Rules(
            conjunction=language.classes.get(CONJUNCTION, -2),
            question=language.classes.get("question", -2),
            negation_follows=language.negation_follows,
            negations_agree=language.negations_agree,
        )
        edges = np.searchsorted(firsts, tokens.edges)
        self.uses = _uses(self.words, read, tokens.breaks[firsts], edges, rules)
        self.text_of = np.repeat(
            np.arange(len(edges) - 1), self.uses.starts[1:] - self.uses.starts[:-1]
        )
        self.is_function = self.words.classes[self.uses.words] != 0
        is_later = np.arange(len(self.text_of)) > self.uses.starts[self.text_of]
        self.has_capital = tokens.is_capital[firsts][self.uses.places] & is_later
        """For each use. The first word of a text has none."""

    @property
    def content_words(self) -> list[str]:
        """The spellings, with "" in place of each function word."""
        classes = self.words.classes.tolist()
        return [word * (not kind) for word, kind in zip(self.spellings, classes, strict=True)]

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Where some runs start and end in their text."""
        return self.tokens.starts.item(self.runs[0][first]), self.tokens.ends.item(
            self.runs[1][last]
        )


def _read(written: list[str], lexicon: Lexicon) -> tuple[list[str], Rows]:
    """The distinct words of some runs of tokens, and a row for each run with its words."""
    distinct, runs = numbered(written)
    readings = lexicon.read(distinct)
    spellings, words = numbered(chain.from_iterable(readings))
    starts = offsets(np.fromiter(map(len, readings), int, len(readings)))
    return spellings, Rows.of(starts, words, np.ones(len(words))).take(runs)


def _words(spellings: list[str], lexicon: Lexicon) -> Words:
    language, names, keys = lexicon.language, lexicon.classes(spellings), lexicon.keys(spellings)
    numbers = dict(zip(keys, range(len(keys)), strict=True))
    units = np.array([language.units.get(word, 0) for word in spellings], int)
    has_digit = [not word.isalpha() and any(map(str.isdigit, word)) for word in spellings]
    values = np.array([float(w) if _NUMBER.fullmatch(w) else np.nan for w in spellings])
    letters = code_points(f" {'  '.join(spellings)} ").astype(np.int64)
    return Words(
        classes=np.array([language.classes.get(name, 0) for name in names], int),
        keys=np.array([numbers[key] for key in keys], int),
        denied=np.array([numbers.get(key, -1) for key in _denied(spellings, lexicon)], int),
        sizes=np.where(np.isnan(values), np.where(has_digit, np.inf, 0), abs(values) + 1),
        values=values,
        scales=np.array([language.scales.get(word, 1) for word in spellings], float),
        are_coordinators=np.array([word in language.coordinators for word in spellings], int),
        are_pronouns=np.array([name == "pronoun" for name in names], int),
        units=units,
        symbols=np.array([name == SYMBOLS for name in names], int) * (units == 0),
        opposites=np.array([lexicon.opposite_bits.get(k, (0, 0)) for k in keys], int).reshape(
            -1, 2
        ),
        trigram_starts=offsets(np.array([len(word) + 2 for word in spellings], int)),
        trigrams=letters[:-2] << 42 | letters[1:-1] << 21 | letters[2:],
    )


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
def _uses(words: Words, read: Rows, run_breaks: Int32s, run_edges: Int64s, rules: _Rules) -> Uses:
    """`read` has the words of each run of tokens, and `run_edges` where each text's runs start."""
    size, said = len(read.columns), read.columns
    places, breaks = np.zeros((2, size + 1), np.int64)
    for run in range(len(run_breaks)):
        for at in range(read.starts[run], read.starts[run + 1]):
            places[at], breaks[at] = run, run_breaks[run] * (at == read.starts[run])
    starts, breaks[size] = np.zeros(len(run_edges), np.int64), SENTENCE
    kept, scopes, follows, units, are_listed, use_words, use_places = np.zeros((7, size), np.int64)
    positions, amounts = np.zeros((2, size))
    for text in range(len(run_edges) - 1):
        first, end = read.starts[run_edges[text]], read.starts[run_edges[text + 1]]
        breaks[first] = breaks[end] = SENTENCE
        start = starts[text]
        count = _choose_uses(
            words, said, places, breaks, first, end, rules, kept[start:], scopes[start:]
        )
        starts[text + 1] = start + count
        for use in range(start, start + count):
            at = kept[use]
            word, before = said[at], -1 if breaks[at] else said[at - 1]
            use_words[use], use_places[use], follows[use] = word, places[at], before
            positions[use], amounts[use] = (use - start + 0.5) / count, np.nan
            is_after_one = before < 0 or words.are_coordinators[before] > 0
            are_listed[use] = is_after_one or words.are_coordinators[word] > 0
            if words.sizes[word] and not breaks[at + 1]:
                units[use], scale = words.units[said[at + 1]], words.scales[said[at + 1]]
                amounts[use] = words.values[word] * scale if scale > 1 else np.nan
    n = starts[-1]
    return Uses(
        starts, use_words[:n], use_places[:n], scopes[:n], positions[:n], amounts[:n], units[:n],
        follows[:n], are_listed[:n],
    )  # fmt: skip


@inner
def _choose_uses(
    words: Words,
    said: np.ndarray,
    places: np.ndarray,
    breaks: np.ndarray,
    first: int,
    end: int,
    rules: _Rules,
    kept: np.ndarray,
    scopes: np.ndarray,
) -> int:
    """Lists the occurrences in one text that are uses, with their scopes, and counts them."""
    count, scope, last_content = 0, -1, -1
    for at in range(first, end):
        word_class, goes_to = words.classes[said[at]], count
        if breaks[at] or word_class == rules.conjunction or word_class == rules.question:
            scope = last_content = -1
        covering = scope
        if not word_class:
            last_content = count
        elif word_class < 0 and rules.negation_follows and last_content >= 0:
            # It goes before the word that it denies, and covers what stands between them.
            for use in range(last_content, count):
                scopes[use] = places[at]
            goes_to, covering, last_content = last_content, places[at], -1
        elif word_class < 0:
            if scope >= 0 and rules.negations_agree:
                continue
            scope = covering = places[at]
        if not _is_repeated(words, said, breaks, kept[:count], at):
            for use in range(count, goes_to, -1):
                kept[use], scopes[use] = kept[use - 1], scopes[use - 1]
            kept[goes_to], scopes[goes_to], count = at, covering, count + 1
    return count


@inner
def _is_repeated(
    words: Words, said: np.ndarray, breaks: np.ndarray, earlier: np.ndarray, at: int
) -> bool:
    before = -1 if breaks[at] else said[at - 1]
    for other in earlier:
        is_after_the_same = before == (-1 if breaks[other] else said[other - 1])
        if said[other] == said[at] and (is_after_the_same or not words.sizes[said[at]]):
            return True
    return False
