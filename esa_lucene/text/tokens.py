"""The one tokenizer: texts as tokens with their places, their letter case and what parts them."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from esa_lucene.base.texts import code_points, without_markup
from esa_lucene.kernels import Int32s, Int64s, inner, kernel
from esa_lucene.sparse.rows import offsets

# A token's letter case, or else that it starts with a digit or is a symbol.
LOWER, CAPITALISED, UPPER, CASELESS, NUMBER, SYMBOL = range(6)
# What stands before a token: only spaces or a hyphen, other punctuation, or what may be followed
# by a capital, such as a full stop, a colon or a quotation mark.
JOINED, PUNCTUATED, NEW_SENTENCE, NEW_TEXT = range(4)
# What has ended before a token.
NOTHING, CLAUSE, SENTENCE = range(3)
ADJACENT, APART = 0, -1
"""The link of a token that directly follows the one before, and of one that more parts from it."""
# The classes of characters.
_SMALL, _CAPITAL, _UNCASED, _DIGIT, _SYLLABLE, _ACCENT, _SYMBOL, _SPACE, _MARK, _STOP = range(10)
_MULTIPLIER = 0x100000001B3
_LAST_CHARACTER = 0x20000  # An ideograph, as nearly all later ones are.
_LINE_END, _BLANK, _HYPHEN, _POINT, _EQUALS, _S, _E, _I, _Y = map(ord, "\n -.=seiy")
_INSIDE_A_NUMBER, _MINUS_SIGNS = tuple(map(ord, ".,:")), tuple(map(ord, "-–−"))
_BEFORE_EQUALS, _AFTER_A_LETTER = tuple(map(ord, "<>!=")), tuple(map(ord, "#+"))
_BEFORE_ES = tuple(map(ord, "hox"))


class Tokens:
    """The tokens of some texts. Each array has a value for each token, in order.

    `for_names` leaves out the symbols, and makes a token of each syllable in a script that has no
    spaces, as a name may start at any.
    """

    def __init__(self, texts: Sequence[str], for_names: bool = False) -> None:
        self.strings = texts
        characters = code_points("".join(texts))
        edges = offsets(np.fromiter(map(len, texts), np.int64, len(texts)))
        hashes, places = _split(characters, edges, for_names, *_alphabet())
        self.hashes, self.singulars = hashes
        """Letter case does not change a hash. A singular is the hash without a plural's -s."""
        self.texts, self.starts, self.ends, self.cases, self.gaps, self.breaks, self.links = places
        """A link is the code of the one character between a token and the one before."""
        self.edges = np.searchsorted(self.texts, np.arange(len(self.strings) + 1))
        """Where each text's tokens start, and where the last one's end."""
        self.sizes = self.ends - self.starts
        self.is_lower, self.is_upper = self.cases == LOWER, self.cases == UPPER
        self.is_capital = (self.cases == CAPITALISED) | self.is_upper
        self.is_joined, self.opens_a_text = self.gaps == JOINED, self.gaps == NEW_TEXT
        self.opens_a_sentence = self.gaps >= NEW_SENTENCE

    def __len__(self) -> int:
        return len(self.hashes)

    def written(
        self, firsts: np.ndarray | None = None, lasts: np.ndarray | None = None
    ) -> list[str]:
        """Each token as it is written, or the text of some runs from a first token to a last."""
        spans = self.texts, self.starts, self.ends
        if firsts is not None:
            spans = self.texts[firsts], self.starts[firsts], self.ends[lasts]
        places = zip(*(values.tolist() for values in spans), strict=True)
        return [self.strings[text][start:end] for text, start, end in places]

    def distinct_words(self, enough: int) -> np.ndarray:
        """How many different tokens each text has, counted no further than `enough`."""
        return _distinct_words(self.hashes, self.edges, enough)

    def extended(self, keys: np.ndarray, at: np.ndarray, singular: bool = False) -> np.ndarray:
        """The keys of phrases, with the tokens `at` added to them."""
        hashes = self.singulars if singular else self.hashes
        return (keys + ~self.is_joined[at]) * -0x61C8864680B583EB + hashes[at]

    def phrase_keys(self) -> np.ndarray:
        """For each token, the key of its text up to and with it."""
        keys, at = self.hashes.copy(), self.edges[:-1][np.diff(self.edges) > 0]
        continues = np.append(~self.opens_a_text, False)
        while len(at := at[continues[at + 1]] + 1):
            keys[at] = self.extended(keys[at - 1], at)
        return keys

    def totals(self, values: np.ndarray) -> np.ndarray:
        """A sum for each text, from a value for each token."""
        return np.bincount(self.texts, values, len(self.edges) - 1)


def text_keys(texts: Sequence[str], for_names: bool = True) -> np.ndarray:
    """The key of each whole text, or 0 if it has no token."""
    tokens = Tokens(texts, for_names)
    return np.append(tokens.phrase_keys(), 0)[tokens.edges[1:] - 1] * (np.diff(tokens.edges) > 0)


def distinct_words(texts: Sequence[str], enough: int) -> np.ndarray:
    """As `Tokens.distinct_words`, outside the texts' markup."""
    return Tokens(list(map(without_markup, texts))).distinct_words(enough)


@cache
def _alphabet() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each character's class, its small letter, and what it ends."""
    characters = np.arange(_LAST_CHARACTER + 1, dtype=np.int32)
    letters, folded = characters.view("U1"), characters.copy()
    classes = np.where(np.char.isalnum(letters), _UNCASED, _MARK).astype(np.int32)
    classes[np.char.islower(letters)], classes[np.char.isupper(letters)] = _SMALL, _CAPITAL
    classes[np.char.isdecimal(letters)] = _DIGIT
    for code in np.flatnonzero(classes == _CAPITAL).tolist():
        folded[code] = ord(chr(code).lower()[0])
    for code in np.flatnonzero(classes[:0x3000] == _MARK).tolist():
        if (category := unicodedata.category(chr(code))) in ("Sc", "Sm", "So"):
            classes[code] = _SYMBOL
        elif category[0] == "M":  # The vowel signs of India's scripts are letters to their readers.
            classes[code] = _UNCASED if 0x900 <= code < 0xE00 else _ACCENT
    for first, end in ((0xE00, 0xF00), (0x3041, 0xA000), (_LAST_CHARACTER, None)):
        classes[first:end][classes[first:end] == _UNCASED] = _SYLLABLE
    classes[0x1F000:0x1FB00], classes[0x1F3FB:0x1F400] = _SYMBOL, _ACCENT  # Emoji and their skin.
    classes[np.char.isspace(letters)] = _SPACE
    for kind, listed in (
        (_UNCASED, "°"),
        (_SYMBOL, "%‰％￥＄"),
        (_ACCENT, "\xad\u200c\u200d\ufe0f"),
        (_SPACE, "-‐‑–_'’\\"),
        (_MARK, "|~©®™−"),
        (_STOP, '.!?:"“。！？'),
    ):
        classes[list(map(ord, listed))] = kind
    endings = np.zeros(len(classes), np.int32)
    endings[list(map(ord, ",;:()、，；：،؛"))] = CLAUSE
    endings[list(map(ord, ".!?。！？؟।"))] = SENTENCE
    return classes, folded, endings


@inner
def _scrambled(value: int) -> int:
    """Spread evenly over all 64 bits, which interpolation search relies on."""
    return (value ^ (value >> 29)) * -0x40A7B892E31B1A47


@inner
def _holds(values: np.ndarray, wanted: int) -> bool:
    """With numba's `in`, each process would first have to import SciPy."""
    for value in values:  # noqa: SIM110 (numba has no `any`)
        if value == wanted:
            return True
    return False


@inner
def _class_at(text: np.ndarray, at: int, classes: np.ndarray) -> int:
    return classes[min(text[at], _LAST_CHARACTER)] if 0 <= at < len(text) else _SPACE


@inner
def _symbol_length(text: np.ndarray, at: int, classes: np.ndarray) -> int:
    """2 for ">=" and the like, 1 for any other symbol and for what opens "-5" or ".5"; else 0."""
    if text[at] in _BEFORE_EQUALS and at + 1 < len(text) and text[at + 1] == _EQUALS:
        return 2
    if text[at] == _POINT:
        is_free = _class_at(text, at - 1, classes) in (_SPACE, _SYMBOL)
        return int(is_free and _class_at(text, at + 1, classes) == _DIGIT)
    if text[at] in _MINUS_SIGNS:
        is_free = _class_at(text, at - 1, classes) > _ACCENT and (not at or text[at - 1] != _HYPHEN)
        digit = at + 1 + (_class_at(text, at + 1, classes) == _SYMBOL)
        return int(is_free and _class_at(text, digit, classes) == _DIGIT)
    return int(_class_at(text, at, classes) == _SYMBOL)


@inner
def _word(
    text: np.ndarray, start: int, for_names: bool, classes: np.ndarray, folded: np.ndarray
) -> tuple[int, int, int, int]:
    """Where the word at `start` ends, its case, its hash, and the hash of its singular."""
    at, first = start, _class_at(text, start, classes)
    capitals = smalls = whole = less_one = less_two = less_three = 0
    while at < len(text):
        code, kind = text[at], _class_at(text, at, classes)
        if for_names and at > start and kind != _ACCENT and _SYLLABLE in (first, kind):
            break
        if kind > _ACCENT:
            is_name = code in _AFTER_A_LETTER and at - start < 3 and capitals == 1 > smalls  # C++
            is_between = _class_at(text, at - 1, classes) == _class_at(text, at + 1, classes)
            if not (is_name or (first == _DIGIT and code in _INSIDE_A_NUMBER and is_between)):
                break
        at += 1
        if kind != _ACCENT:
            capitals, smalls = capitals + (kind == _CAPITAL), smalls + (kind == _SMALL)
            less_three, less_two, less_one = less_two, less_one, whole
            whole = (whole + (folded[code] if code < _LAST_CHARACTER else code)) * _MULTIPLIER
    singular = whole
    if at - start > 3 and text[at - 1] == _S and text[at - 2] != _S:
        singular = less_one
        if text[at - 2] == _E and text[at - 3] == _I and at - start > 6:
            singular = (less_three + _Y) * _MULTIPLIER
        elif text[at - 2] == _E and text[at - 3] in _BEFORE_ES:
            singular = less_two
    case = (CAPITALISED if smalls else UPPER) if capitals else (LOWER if smalls else CASELESS)
    return at, NUMBER if first == _DIGIT and not for_names else case, whole, singular


@inner
def _next_start(text: np.ndarray, at: int, for_names: bool, classes: np.ndarray) -> int:
    for start in range(at, len(text)):
        if _class_at(text, start, classes) <= _SYLLABLE:
            return start
        if text[start] != _BLANK and not for_names and _symbol_length(text, start, classes):
            return start
    return len(text)


@inner
def _parting(
    between: np.ndarray, after_initial: bool, is_lower: bool, classes: np.ndarray, ends: np.ndarray
) -> tuple[int, int]:
    """The gap and the break that stand between two tokens. One line end may only wrap a line."""
    gap, ended, lines, hyphens = JOINED, NOTHING, 0, 0
    for at in range(len(between)):
        code, kind = between[at], _class_at(between, at, classes)
        lines, hyphens = lines + (code == _LINE_END), hyphens + (code == _HYPHEN)
        if after_initial and code == _POINT:
            continue
        is_dash = lines + hyphens > 1 or (code == _HYPHEN and at > 0 and between[at - 1] == _BLANK)
        gap = max(gap, NEW_SENTENCE * (kind == _STOP or is_dash))
        gap = max(gap, PUNCTUATED * (kind in (_MARK, _SYMBOL)))
        ended = max(ended, ends[min(code, _LAST_CHARACTER)])
    return gap, SENTENCE if lines > is_lower else ended


@kernel
def _split(
    characters: Int32s,
    edges: Int64s,
    for_names: bool,
    classes: Int32s,
    folded: Int32s,
    endings: Int32s,
) -> tuple[np.ndarray, np.ndarray]:
    hashes = np.empty((2, len(characters)), np.int64)
    places, count = np.empty((7, len(characters)), np.int32), 0
    for number in range(len(edges) - 1):
        text = characters[edges[number] : edges[number + 1]]
        first, end, is_first_line = count, 0, True
        start = _next_start(text, 0, for_names, classes)
        while start < len(text):
            last_end = end
            if _class_at(text, start, classes) <= _SYLLABLE:
                end, case, whole, singular = _word(text, start, for_names, classes, folded)
            else:
                end, case = start + _symbol_length(text, start, classes), SYMBOL
                whole = singular = (text[start] + (end - start) * _LAST_CHARACTER) * _MULTIPLIER
            gap, ended, link = NEW_TEXT, SENTENCE, APART
            if count > first:
                is_initial = places[3, count - 1] == UPPER and last_end - places[1, count - 1] == 1
                between = text[last_end:start]
                gap, ended = _parting(between, is_initial, case == LOWER, classes, endings)
                if is_first_line and _holds(between, _LINE_END):  # It is often a headline.
                    gap, is_first_line = NEW_SENTENCE, False
                link = APART if len(between) > 1 else between[0] if len(between) else ADJACENT
            hashes[0, count], hashes[1, count] = _scrambled(whole), _scrambled(singular)
            places[0, count], places[1, count], places[2, count] = number, start, end
            places[3, count], places[4, count], places[5, count] = case, gap, ended
            places[6, count], count = link, count + 1
            start = _next_start(text, end, for_names, classes)
    return hashes[:, :count].copy(), places[:, :count].copy()


@kernel
def _distinct_words(hashes: Int64s, edges: Int64s, enough: int) -> np.ndarray:
    counts, seen = np.zeros(len(edges) - 1, np.int64), np.empty(enough, np.int64)
    for text in range(len(counts)):
        for at in range(edges[text], edges[text + 1]):
            if counts[text] == enough:
                break
            if not _holds(seen[: counts[text]], hashes[at]):
                seen[counts[text]] = hashes[at]
                counts[text] += 1
    return counts


@kernel
def places_in(keys: Int64s, wanted: Int64s) -> np.ndarray:
    """Where each wanted key stands among sorted hashes, or -1, by interpolation search."""
    places = np.full(len(wanted), -1)
    last, density = len(keys) - 1, len(keys) / 2.0**64
    for number in range(len(wanted) if len(keys) else 0):
        key, at = wanted[number], last // 2
        for _ in range(4):
            at = min(max(at + int((float(key) - float(keys[at])) * density), 0), last)
        while at < last and keys[at] < key:
            at += 1
        while at > 0 and keys[at] > key:
            at -= 1
        if keys[at] == key:
            places[number] = at
    return places
