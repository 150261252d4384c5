"""What the capitals of some texts mean, and so where whole proper names start and end."""

from functools import cache

import numpy as np

from esa_lucene.naming.gazetteer import Gazetteer
from esa_lucene.naming.phrases import plain_words
from esa_lucene.text.language import word_lists
from esa_lucene.text.tokens import Tokens, places_in, text_keys

_HEADLINE_CAPITALS, _LONGEST_NAME, _LONGEST_PARTICLE = 4, 6, 3
_HYPHEN, _DASH, _IN_A_WORD = ord("-"), ord("–"), list(map(ord, "-'’"))
_TIMES_OTHERWISE, _LOWER_CASE_OF_A_TITLE, _FAMILIAR = 10, 0.1, 30
_NO_NAMES = (
    "article", "pronoun", "gendered", "auxiliary", "preposition", "conjunction", "question", "day",
    "negation", "function",
)  # fmt: skip


class Capitals:
    """Each array has a value for each word. Without a gazetteer, the texts themselves tell which
    words are usually in lower case."""

    def __init__(self, words: Tokens, language: str, gazetteer: Gazetteer | None) -> None:
        self.words, self.language = words, language
        is_after_a_sign = self._after_a_sign()
        self.is_joined = words.is_joined | is_after_a_sign
        self.is_function_word = self.is_among()
        if gazetteer:
            known = places_in(gazetteer.keys, words.hashes)
            lower, capital, *self.in_persons = (gazetteer.uses[known] * (known >= 0)[:, None]).T
            self.is_function_word |= gazetteer.is_function_word[known] & (known >= 0)
        else:
            known = np.unique(words.hashes, return_inverse=True)[1]
            is_inside = words.is_capital & ~words.opens_a_sentence
            lower, capital = (np.bincount(known, w)[known] for w in (words.is_lower, is_inside))
            self.in_persons = [0 * known] * 3
        self._is_first_name = _TIMES_OTHERWISE * self.in_persons[0] > lower + capital
        self.lower_share = lower / (lower + capital + 1)
        self.is_ordinary = (lower > capital) | self.is_function_word
        self.is_a_noun = self.lower_share > _LOWER_CASE_OF_A_TITLE
        """Whether it is a common word too, as "President" and "Gulf" are."""
        self.is_familiar = (capital > _FAMILIAR) & bool(gazetteer)
        """Whether many abstracts have it with a capital, as they have "Syria" and "Syrian"."""
        self.in_headline = self._headlines()
        self.is_forced = words.opens_a_sentence & ~is_after_a_sign | self.in_headline
        self.is_chosen = words.is_capital & ~self.is_forced & (words.sizes > 1)
        """Whether it has a capital that its place does not explain."""
        self.is_in_a_name, self.firsts, self.lasts = self._names(gazetteer)
        """The first and the last word of the proper name that it stands in, or else itself."""

    def is_among(self, *classes: str) -> np.ndarray:
        """Whether each word is of some classes of function words or, by default, names nothing."""
        return places_in(_keys(self.language, classes), self.words.hashes) >= 0

    def follows(self, *classes: str) -> np.ndarray:
        """Whether each word directly follows one of some classes."""
        return np.roll(self.is_among(*classes), 1) & self.is_joined

    def _headlines(self) -> np.ndarray:
        """Whether each word is in a sentence's opening run of capitals, too long to be one name."""
        words = self.words
        opens = words.opens_a_sentence
        ends_run = words.is_lower & (words.sizes > 3)
        runs = np.cumsum(opens | ends_run)
        is_opening = np.zeros(len(words) + 1, bool)
        is_opening[runs[opens & ~ends_run]] = True
        capitals = np.bincount(runs, words.is_capital, len(is_opening))
        ordinary = np.bincount(runs, words.is_capital & self.is_ordinary, len(is_opening))
        return (is_opening & (capitals >= _HEADLINE_CAPITALS) & (ordinary >= 2))[runs]

    def _names(self, gazetteer: Gazetteer | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words, places = self.words, np.arange(len(self.words))
        is_first_name, particles = self._is_first_name, self.in_persons[1]
        is_joined, is_hyphenated = self.is_joined & (words.links != _DASH), words.links == _HYPHEN
        may_be_part = words.is_capital & ~self.is_among(*_NO_NAMES)
        is_part = may_be_part & ~(self.is_ordinary & self.is_forced)
        is_part &= not word_lists(self.language).capitalises_nouns or ~self.is_ordinary
        # "World" opens "World War II" and "New" "New York", but "Perhaps" opens no name.
        opens = np.flatnonzero(may_be_part & ~is_part & np.roll(is_part & is_joined, -1))
        is_part[opens] = ~(self.in_headline | self.is_among())[opens]
        is_part[opens] |= self._open_a_title(opens, gazetteer)
        # "de Gaulle", "Port-au-Prince", "Henry I Street", "Jong-un" and "COVID-19".
        is_short = np.roll(is_part, 1) & is_joined & (words.sizes <= _LONGEST_PARTICLE)
        is_particle = np.roll(np.isin(words.links, _IN_A_WORD), -1) | (particles > 1)
        is_initial = words.is_capital & (words.sizes == 1)
        is_inside = is_short & np.roll(is_part & is_joined, -1)
        is_part |= is_inside & (is_particle & ~self.is_among(*_NO_NAMES) | is_initial)
        is_part |= is_short & is_hyphenated & ~self.is_ordinary
        goes_on = is_part & np.roll(is_part, 1) & is_joined
        # A person's name starts at its first name, after any titles, nation or place.
        is_title = self.is_a_noun & ~is_first_name | words.is_upper & (words.sizes > 3)
        is_foreign = ~self.is_a_noun & ~np.roll(self.is_a_noun, -1)
        starts = np.roll(is_title, 1) & (is_first_name | is_foreign)
        starts |= np.roll(self.is_familiar & ~is_first_name, 1) & is_first_name
        cuts = np.flatnonzero(goes_on & starts & ~is_hyphenated & np.roll(goes_on, -1))
        goes_on[cuts] = self._open_a_title(cuts - 1, gazetteer)
        firsts = np.maximum.accumulate(places * ~goes_on)
        lasts = np.flatnonzero(~np.roll(goes_on, -1))[np.cumsum(~goes_on) - 1]
        is_part &= lasts - firsts < _LONGEST_NAME
        return is_part, np.where(is_part, firsts, places), np.where(is_part, lasts, places)

    def _open_a_title(self, at: np.ndarray, gazetteer: Gazetteer | None) -> np.ndarray:
        """Whether some words and those after them are how an article's name starts."""
        keys = gazetteer.keys if gazetteer else np.empty(0, int)
        return places_in(keys, self.words.extended(self.words.hashes[at], at + 1)) >= 0

    def _after_a_sign(self) -> np.ndarray:
        """Whether each word goes on with a name, as in "Tate & Lyle" and "St. Louis"."""
        words = self.words
        found = words.is_capital & ~words.is_joined & (words.starts - np.roll(words.ends, 1) <= 3)
        found &= np.roll(words.is_capital, 1) & ~words.opens_a_text
        for at in np.flatnonzero(found).tolist():
            before = words.strings[words.texts[at]][words.starts[at - 1] : words.starts[at]]
            found[at] = "&" in before or (before[2:] == ". " and before[1].islower())
        return found


@cache
def _keys(language: str, classes: tuple[str, ...]) -> np.ndarray:
    listed = word_lists(language).function_words
    words = [word for word, name in listed.items() if not classes or name in classes]
    return np.unique(text_keys(words if classes else [*words, *plain_words(language)]))
