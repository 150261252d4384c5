"""The one namer: from a word to the whole name or phrase in which some texts mostly have it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from esa_lucene.index.files import IndexFiles
from esa_lucene.naming.candidates import prose
from esa_lucene.naming.capitals import Capitals
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.text.english import stop_list
from esa_lucene.text.language import word_lists
from esa_lucene.text.tokens import CASELESS, Tokens

# Shares of a word's uses: from these it is shown in its commonest name, and with its neighbour.
_IN_ONE_NAME, _WITH_A_NEIGHBOUR, _FEWEST_USES = 0.35, 0.6, 3
_LONGEST_PHRASE, _LONGEST_CREDIT = 4, 60
# A noun so often follows an article or a preposition. The others are how often a noun, a new name
# and a familiar one end their phrases: "Ebola" seldom does, but "Syria" far more than "Syrian".
_AFTER_A_DETERMINER, _AT_AN_END = 0.08, (0.15, 0.03, 0.2)


class Name(NamedTuple):
    phrase: str
    """As the texts most often write it."""
    is_proper: bool = False
    stands_alone: bool = True
    """False for a verb, an adjective, a source, a person's title, or a part of various names."""
    uses: int = 0
    """How often the texts have the phrase that was asked for."""


class Namer:
    """For some texts. The `files` of an index tell it which words are usually in lower case, and
    which are first names. Without them it goes by the texts alone."""

    def __init__(
        self, texts: Sequence[str], language: str, files: IndexFiles | None = None
    ) -> None:
        self._words = words = Tokens(list(map(prose, texts)), for_names=True)
        gazetteer = open_gazetteer(files) if files else None
        self._capitals = capitals = Capitals(words, language, gazetteer)
        is_plain, is_in_a_name = capitals.is_among(), capitals.is_in_a_name
        self._is_content = ~is_plain & ((words.sizes > 1) | (words.cases == CASELESS))
        self._ends_a_phrase = np.roll(is_plain | ~capitals.is_joined, -1)
        self._is_a_title = is_in_a_name & np.roll(is_in_a_name & capitals.is_joined, -1)
        self._is_determined = capitals.follows("article", "preposition")
        self._is_determined |= "article" not in word_lists(language).classes
        self._is_link = capitals.is_among("preposition", "alternative")
        # The longer particles, such as "against", are mostly prepositions.
        self._is_bound = capitals.is_among("particle") & (words.sizes <= 3)
        self._is_bound |= words.links == ord("-")

    def name(self, phrase: str, texts: np.ndarray | None = None, whole: bool = True) -> Name | None:
        """By all texts or some numbered ones, and None if they lack the phrase. Without `whole`, it
        is only spelt."""
        capitals, (firsts, lasts) = self._capitals, self._uses(phrase, texts)
        if not (uses := len(firsts)):
            return None
        is_fragment = False
        if whole:
            firsts, lasts = self._commonest(capitals.firsts[firsts], capitals.lasts[lasts])
            is_fragment = len(firsts) < _IN_ONE_NAME * uses
            firsts, lasts = self._uses(phrase, texts) if is_fragment else self._grown(firsts, lasts)
            is_fragment |= self._is_a_title[lasts].mean() > 0.5
        # Headlines and the starts of sentences add capitals.
        is_free = ~capitals.is_forced[firsts] | capitals.is_forced[firsts].all()
        forms = Counter(
            " ".join(f.split()) for f in self._words.written(firsts[is_free], lasts[is_free])
        )
        usual = max(forms, key=lambda form: forms[form] * (1 + 2 * form.islower()))
        is_proper = not usual.islower() and capitals.is_in_a_name[lasts].mean() > 0.5
        at_an_end = _AT_AN_END[is_proper * (1 + capitals.is_familiar[lasts[0]])]
        is_noun = self._ends_a_phrase[lasts].mean() >= at_an_end
        is_noun &= not (is_proper and capitals.is_a_noun[lasts[0]])  # "President" is no one.
        is_noun &= is_proper or self._is_determined[firsts].mean() >= _AFTER_A_DETERMINER
        is_noun |= is_proper and firsts[0] < lasts[0]
        is_whole = is_noun and not self._are_credits(firsts)
        usual += "." * (usual[-2:-1] == "." and usual[-1].isupper())  # "U.S."
        return Name(usual, bool(is_proper), bool(is_whole and not is_fragment), uses)

    def words(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The distinct words that may name something; and the text and the word of each use."""
        at = np.flatnonzero(self._is_content)
        _, firsts, numbers = np.unique(self._words.hashes[at], True, return_inverse=True)
        return self._words.written(at[firsts], at[firsts]), self._words.texts[at], numbers

    def places(self, phrase: str) -> dict[int, tuple[int, int]]:
        """Where a phrase first stands in each text that has it."""
        words, (firsts, lasts) = self._words, self._uses(phrase, None)
        columns = words.texts[firsts], words.starts[firsts], words.ends[lasts]
        return {text: (start, end) for text, start, end in np.transpose(columns)[::-1].tolist()}

    def names(self, phrases: Iterable[str], texts: np.ndarray | None = None) -> list[str]:
        """Each phrase as its whole name, or as it is given if the texts lack it."""
        return [(self.name(phrase, texts) or Name(phrase)).phrase for phrase in phrases]

    def as_written(self, text: int) -> dict[str, str]:
        """For each word of one text, in lower case: the first name that has it, or else itself."""
        at = np.arange(*self._words.edges[text : text + 2])[::-1]
        names = self._words.written(self._capitals.firsts[at], self._capitals.lasts[at])
        return dict(zip(map(str.lower, self._words.written(at, at)), names, strict=True))

    def _are_credits(self, firsts: np.ndarray) -> bool:
        """Whether most of some words stand in brackets, as the names of sources do."""
        words = self._words
        places = zip(words.texts[firsts].tolist(), words.starts[firsts].tolist(), strict=True)
        before = [words.strings[text][max(at - _LONGEST_CREDIT, 0) : at] for text, at in places]
        return 2 * sum(text.rfind("(") > text.rfind(")") for text in before) > len(before)

    def _uses(self, phrase: str, texts: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        hashes, wanted = self._words.hashes, Tokens([phrase], for_names=True).hashes.tolist()
        if texts is None:
            firsts = np.flatnonzero(hashes == [*wanted, 0][0])
        else:
            firsts = np.concatenate([np.arange(*self._words.edges[at : at + 2]) for at in texts])
        firsts = firsts[firsts + len(wanted) <= len(hashes) * bool(wanted)]
        for step, key in enumerate(wanted):
            firsts = firsts[hashes[firsts + step] == key]
        lasts = firsts + len(wanted) - 1
        is_in_one = self._words.texts[firsts] == self._words.texts[lasts]
        return firsts[is_in_one], lasts[is_in_one]

    def _commonest(self, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of some phrases that have the commonest wording."""
        forms = [form.casefold().replace("-", " ") for form in self._words.written(firsts, lasts)]
        usual = dict(Counter(forms).most_common(1))
        is_usual = np.array([form in usual for form in forms], bool)
        return firsts[is_usual], lasts[is_usual]

    def _grown(self, firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With what nearly always goes with them: "oil spill", "top up", "Gulf of Mexico"."""
        capitals, size = self._capitals, len(self._words)
        is_name = bool(capitals.is_in_a_name[lasts].mean() > 0.5)
        is_alike = capitals.is_in_a_name if is_name else self._is_content & ~capitals.is_in_a_name
        for step in (1, 2, -2) if is_name else (1, -1, 1, -1):
            added = (lasts if step > 0 else firsts) + step
            kept = np.flatnonzero((added >= 0) & (added < size))
            added, between = added[kept], added[kept] - np.sign(step)
            is_bound = (step == 1) & self._is_bound[added]
            fits = is_alike[added] & (not is_name or step != 1) | is_bound
            fits &= capitals.is_joined[np.maximum(added, between)]
            if abs(step) > 1:  # "Gulf of Mexico" and "Rio Grande do Sul", but no "Osh in Asia".
                fits &= capitals.is_joined[between] & (self._words.sizes[between] == 2)
                fits &= capitals.is_a_noun[between - 1] | ~self._is_link[between]
            elif step > 0 and not is_name:  # A noun ends its phrase, and a verb goes on.
                is_noun = self._ends_a_phrase[added].sum() >= self._ends_a_phrase[lasts].sum()
                fits &= is_noun | is_bound
            longer = self._commonest(
                np.minimum(firsts[kept], capitals.firsts[added])[fits],
                np.maximum(lasts[kept], capitals.lasts[added])[fits],
            )
            is_usual = len(longer[0]) >= max(_WITH_A_NEIGHBOUR * len(firsts), _FEWEST_USES)
            if is_usual and (is_name or longer[1][0] - longer[0][0] < _LONGEST_PHRASE - 1):
                firsts, lasts = longer
        return firsts, lasts


def unlike(names: Iterable[str], said: Iterable[str] = (), wholly: bool = False) -> list[str]:
    """The names, without those that repeat an earlier one's word, as "Iraqi" does "Iraq". With
    `wholly`, one of the two must have all the other's words."""
    kept, known = [], list(map(_words, said))

    def repeats(ours: list[str], theirs: list[str]) -> bool:
        shared = sum(any(_are_alike(a, b) for b in theirs) for a in ours)
        return shared >= (min(len(ours), len(theirs)) if wholly else 1)

    for name in names:
        if not any(map(partial(repeats, words := _words(name)), known)):
            kept.append(name)
            known.append(words)
    return kept


@lru_cache(10_000)
def _words(name: str) -> list[str]:
    """Those of two letters are mostly links, as "of" is."""
    words = [word.casefold() for word in Tokens([name]).written()]
    words = [word for word in words if word[2:] and word not in stop_list("lucene")]
    return words or [name.casefold()]


def _are_alike(a: str, b: str) -> bool:
    size = min(max(min(len(a), len(b)), 4), 6)
    return a[:size].removesuffix("s") == b[:size].removesuffix("s")
