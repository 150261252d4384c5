"""A batch of texts as flat arrays of words, with all that depends on one text alone."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.kernels import Float64s, Int64Matrix, Int64s
from esa_lucene.sparse.rows import Rows, offsets
from esa_lucene.text.language import CONJUNCTION, NEGATION, SYMBOLS, Language
from esa_lucene.text.tokens import CLAUSE, Tokens

_SHORTEST_DENIED = 4
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Words(NamedTuple):
    """The distinct words of a batch."""

    classes: Int64s  # 0 for a content word, -1 for a negation, else a function word's class
    keys: Int64s  # Equal for the forms of one word
    denied: Int64s  # The key of a word without its negating prefix, or -1
    sizes: Float64s  # One more than a number's size, infinite for a code with digits, and else 0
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


class WordBatch:
    """Some texts' words and their uses."""

    def __init__(self, tokens: Tokens, lexicon: Lexicon) -> None:
        self.tokens, self.lexicon, language = tokens, lexicon, lexicon.language
        firsts = np.flatnonzero(~language.continues(tokens))
        self.runs = firsts, np.append(firsts[1:], len(tokens))[: len(firsts)] - 1
        """The first and the last token of each run that is read as one."""
        self.spellings, read = _read(tokens.written(*self.runs), lexicon)
        self.words = _words(self.spellings, lexicon)
        words, places = read.columns, read.spread(np.arange(read.height))
        breaks = np.where(
            read.starts[places] == np.arange(len(words)), tokens.breaks[firsts][places], 0
        )
        edges = read.starts[np.searchsorted(firsts, tokens.edges)]
        is_number = self.words.sizes[words] > 0
        previous = np.where(breaks == 0, np.append(-1, words)[:-1], -1)
        keys = words + len(self.spellings) * (previous + 1) * is_number
        starts, kept, scopes = _uses(
            edges, keys, self.words.classes[words], breaks, places, language
        )

        following = np.append(np.where(breaks == 0, words, -1), -1)[kept + 1]
        amounts = np.array([float(w) if _NUMBER.fullmatch(w) else np.nan for w in self.spellings])
        scales = np.array([*(language.scales.get(word, 1) for word in self.spellings), 1], float)
        is_coordinator = np.array([w in language.coordinators for w in (*self.spellings, "")])
        is_listed = is_coordinator[words] | is_coordinator[previous] | (breaks >= CLAUSE)
        self.text_of = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        ranks = np.arange(len(kept)) - starts[self.text_of]
        self.uses = Uses(
            starts=starts,
            words=words[kept].astype(np.int64),
            places=places[kept],
            scopes=scopes,
            positions=(ranks + 0.5) / np.diff(starts)[self.text_of],
            amounts=np.where(
                scales[following] > 1, amounts[words[kept]] * scales[following], np.nan
            ),
            units=np.append(self.words.units, 0)[following] * is_number[kept],
            follows=previous[kept],
            are_listed=is_listed[kept].astype(np.int64),
        )
        self.is_function = self.words.classes[self.uses.words] != 0
        self.has_capital = tokens.is_capital[firsts][self.uses.places] & (ranks > 0)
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


def numbered(items: Iterable[str]) -> tuple[list[str], list[int]]:
    """The distinct items, and the number of each item among them."""
    numbers: dict[str, int] = {}
    places = [numbers.setdefault(item, len(numbers)) for item in items]
    return list(numbers), places


def _read(written: list[str], lexicon: Lexicon) -> tuple[list[str], Rows]:
    """The distinct words of some runs of tokens, and a row for each run with its words."""
    distinct, runs = numbered(written)
    readings = lexicon.read(distinct)
    spellings, words = numbered(chain.from_iterable(readings))
    starts = offsets(np.fromiter(map(len, readings), int, len(readings)))
    return spellings, Rows.of(starts, words, np.ones(len(words))).take(np.array(runs, int))


def _words(spellings: list[str], lexicon: Lexicon) -> Words:
    language, names, keys = lexicon.language, lexicon.classes(spellings), lexicon.keys(spellings)
    numbers = dict(zip(keys, range(len(keys)), strict=True))
    units = np.array([language.units.get(word, 0) for word in spellings], int)
    padded = f" {'  '.join(spellings)} ".encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(padded, np.int32).astype(np.int64)
    return Words(
        classes=np.array([language.classes.get(name, 0) for name in names], int),
        keys=np.array([numbers[key] for key in keys], int),
        denied=np.array([numbers.get(key, -1) for key in _denied(spellings, lexicon)], int),
        sizes=np.array([0.0 if word.isalpha() else _size(word) for word in spellings]),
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


def _size(word: str) -> float:
    if _NUMBER.fullmatch(word):
        return abs(float(word)) + 1
    return np.inf if any(map(str.isdigit, word)) else 0.0


def _uses(
    edges: np.ndarray,
    keys: np.ndarray,
    classes: np.ndarray,
    breaks: np.ndarray,
    places: np.ndarray,
    language: Language,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each text's uses start, the occurrence that each use is, and its scope. Occurrences
    with one key are one use."""
    closing = [language.classes.get(name, -2) for name in (CONJUNCTION, "question")]
    is_closing = (breaks >= CLAUSE) | (classes == closing[0]) | (classes == closing[1])
    columns = keys.tolist(), classes.tolist(), is_closing.tolist(), places.tolist()
    occurrences, negation = (
        list(enumerate(zip(*columns, strict=True))),
        language.classes.get(NEGATION),
    )
    starts, kept, scopes = [0], list[int](), list[int]()
    for first, end in pairwise(edges.tolist()):
        seen, scope, last_content = set(), -1, -1
        for at, (key, word_class, closes, place) in occurrences[first:end]:
            if closes:
                scope = last_content = -1
            if not word_class:
                last_content = len(kept)
            elif word_class == negation and language.negation_follows and last_content >= 0:
                # It goes before the word that it denies, and covers what stands between them.
                scopes[last_content:] = [place] * (len(kept) - last_content)
                if key not in seen:
                    kept.insert(last_content, at)
                    scopes.insert(last_content, place)
                last_content = -1
                seen.add(key)
            elif word_class == negation:
                if scope >= 0 and language.negations_agree:
                    continue
                scope = place
            if key not in seen:
                seen.add(key)
                kept.append(at)
                scopes.append(scope)
        starts.append(len(kept))
    return np.array(starts), np.array(kept, int), np.array(scopes, int)
