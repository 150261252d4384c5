"""The one way to find what differs in two texts, at any length."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from esa_lucene.alignment.comparison import CONFLICTS, Comparison, compare
from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.alignment.matcher import Matcher
from esa_lucene.alignment.sentences import Run, find_changes
from esa_lucene.alignment.words import WordBatch
from esa_lucene.base.texts import GAP, shortened
from esa_lucene.text.tokens import Tokens

WORDS_ALIGNED = 40
"""Texts of fewer distinct words are compared whole, and longer ones sentence by sentence."""
_TITLES = {
    "negation": "A negation",
    "number": "Other numbers",
    "opposite": "Opposites",
    "symbol": "Other symbols",
    "order": "Another order",
}
_LONE_SYLLABLE = re.compile(rf"{GAP}[\u3400-\u9fff\uac00-\ud7a3](?!\w)")
_WORDS_OF_A_PASSAGE, _PASSAGE_SHOWN, _MOST_LINES, _MOST_WORDS = 12, 120, 20, 20
_PAIRS_A_STEP = 200
# These function words are no evidence of likeness, but another one is a difference.
_CLASSES_THAT_DIFFER = "day", "modal", "symbol"
# How much a word without a partner must weigh, beside its text's usual word, to be shown.
_WEIGHTY = 0.75


@dataclass(frozen=True)
class TextDifference:
    """Something that one text says and the other does not."""

    kind: str
    """"negation", "number", "opposite", "symbol" or "order", which are conflicts; or "unmatched"
    for words or a whole passage that only one text has."""
    a: str | None
    """The words of the first text; None where only the second has unmatched words."""
    b: str | None

    @property
    def is_conflict(self) -> bool:
        return self.kind != "unmatched"


def find_differences(
    pairs: Sequence[tuple[str, str]], lexicon: Lexicon, matchers: Sequence[Matcher] = ()
) -> list[list[TextDifference]]:
    """For texts that are much alike: the conflicts, and then all that only one of them has."""
    tokens = lexicon.split([text for pair in pairs for text in pair])
    lengths = tokens.distinct_words(WORDS_ALIGNED).reshape(-1, 2)
    segments: list[tuple[int, Run, Run]] = []
    passages: list[list[TextDifference]] = []
    changes = find_changes(tokens, range(0, lengths.size, 2), range(1, lengths.size, 2))
    for number, (changed, alone, unchanged) in enumerate(changes):
        if 0 < min(lengths[number]) <= max(lengths[number]) < WORDS_ALIGNED and not unchanged:
            first, middle, end = tokens.edges[2 * number : 2 * number + 3].tolist()
            changed, alone = [((first, middle - 1), (middle, end - 1))], ([], [])
        segments += [(number, *runs) for runs in changed]
        passages.append(
            [_unmatched(side, text) for side in (0, 1) for text in _texts(tokens, alone[side])]
        )
    found: list[list[TextDifference]] = [[] for _ in pairs]
    for first in range(0, len(segments), _PAIRS_A_STEP):
        some = segments[first : first + _PAIRS_A_STEP]
        runs = [run for _, *both in some for run in both]
        batch = WordBatch(Tokens(tokens.written(*np.transpose(runs))), lexicon)
        left = np.arange(0, len(runs), 2)
        comparison = compare(batch, [matcher.read(batch) for matcher in matchers], left, left + 1)
        for at, (number, _, _) in enumerate(some):
            found[number] += ComparedPair(batch, comparison, at).differences()
    return [
        sorted(dict.fromkeys(in_words + whole), key=lambda difference: not difference.is_conflict)
        for in_words, whole in zip(found, passages, strict=True)
    ]


class ComparedPair:
    """One pair of a comparison, with its slots numbered from 0."""

    def __init__(self, batch: WordBatch, comparison: Comparison, number: int) -> None:
        slots = slice(*np.searchsorted(comparison.sides, [2 * number, 2 * number + 2]))
        numbers, self._batch = comparison.uses[slots], batch
        self._uses = uses = batch.uses.take(numbers)
        self._words = batch.words.take(uses["word"])
        self._conflicts = comparison.conflicts[slots].tolist()
        self.sides, self.places = (comparison.sides[slots] % 2).tolist(), uses["place"].tolist()
        self._texts = [batch.strings[text] for text in batch.text_of[numbers].tolist()]
        self._equals, self._partners = comparison.equals[slots], comparison.partners[slots]

    def quoted(self, slot: int, other_place: int | None = None) -> str:
        """The slot's word, or the text from there to another place."""
        start, end = self._span(slot, other_place)
        return self._texts[slot][start:end].replace(GAP, "")

    def whole_words(self, i: int, j: int) -> tuple[str, str]:
        """The words of two slots. Lone syllables that both texts have together are one word."""
        for first in (i - 1, j - 1), (i, j):
            if min(first) >= 0 and self._equals[first[0]] == first[1]:
                a, b = self._with_syllables(list(first), [self.places[slot] for slot in first])
                if a != self.quoted(first[0]) and a[int(first[0] < i) :].startswith(self.quoted(i)):
                    return a, b
        return self.quoted(i), self.quoted(j)

    def are_opposites(self, i: int, j: int) -> bool:
        """For two slots that say the same: whether that is because one is denied."""
        (use_a, use_b), (a, b) = self._uses[[i, j]], self._words[[i, j]]
        is_one_negated = (use_a.scope < 0) != (use_b.scope < 0)
        are_amounts = a.magnitude or a.unit or b.unit
        return bool(is_one_negated and use_a.word != use_b.word and not are_amounts)

    def differences(
        self, is_matched: np.ndarray | None = None, weights: np.ndarray | None = None
    ) -> list[TextDifference]:
        """The conflicts, and the words that only one text has. Given which slots have a match and
        what each weighs, those are only the weighty ones without a match."""
        classes = self._batch.lexicon.language.classes
        slot_class, keys = self._words["word_class"], self._words["key"]
        has_form = (self._partners >= 0) & (keys == keys[self._partners])
        is_free = (self._equals < 0) & ~has_form
        is_shown = is_free & (slot_class != classes.get("article"))
        if is_matched is not None:
            is_marked = np.isin(slot_class, [classes.get(name, 0) for name in _CLASSES_THAT_DIFFER])
            is_free &= ~is_matched | (slot_class != 0)
            is_shown = is_free & ((slot_class == 0) | is_marked)
        found = []
        for difference, slots in self._conflicting():
            found.append(difference)
            is_free[slots] = False
        for run in self._runs(is_free):
            shown = [slot for slot in run if is_shown[slot]]
            if shown and self._is_weighty(shown, weights):
                text = self.quoted(shown[0], self.places[shown[-1]])
                found.append(_unmatched(self.sides[shown[0]], text))
        return list(dict.fromkeys(found))

    def _conflicting(self) -> Iterator[tuple[TextDifference, list[int]]]:
        """Each conflict, and the slots that it shows."""
        for slot, (number, other) in enumerate(self._conflicts):
            kind, ends = CONFLICTS[number], [self.places[slot], self.places[other]]
            if number < 0 or (kind == "swap" and self.sides[slot]):
                continue
            if kind == "swap":
                theirs = sorted(at for at in self._partners[slot : other + 1] if at >= 0)
                kind, other, ends = "order", theirs[0], [ends[1], self.places[theirs[-1]]]
            elif kind == "negation":  # From the negation to the word that it covers.
                ends[0] = self._uses[slot].scope
            elif self._conflicts[other] != [number, slot]:
                continue
            elif self._words[slot].is_symbol:
                kind = "symbol"
            elif 0 < self._uses[slot].unit != self._uses[other].unit > 0:
                ends = [self._place_of_unit(at) for at in (slot, other)]
            texts = self._with_syllables([slot, other], ends)
            spans = {
                self.sides[at]: sorted((self.places[at], end))
                for at, end in zip((slot, other), ends, strict=True)
            }
            shown = [
                at
                for at, (side, place) in enumerate(zip(self.sides, self.places, strict=True))
                if spans[side][0] <= place <= spans[side][1]
            ]
            yield TextDifference(kind, *texts[:: -1 if self.sides[slot] else 1]), shown

    def _place_of_unit(self, slot: int) -> int:
        """That of a number, if it has no unit or is written with it."""
        written = self.quoted(slot)
        is_apart = self._uses[slot].unit and len(self._batch.lexicon.read([written])[0]) == 1
        return self.places[slot] + bool(is_apart)

    def _span(self, slot: int, other_place: int | None) -> tuple[int, int]:
        places = self.places[slot], self.places[slot] if other_place is None else other_place
        return self._batch.run_starts[min(places)], self._batch.run_ends[max(places)]

    def _with_syllables(self, slots: list[int], ends: list[int]) -> list[str]:
        """A lone syllable and the one that follows it in both texts are one word to a reader."""
        texts = list(map(self.quoted, slots, ends))
        after = [
            (found := _LONE_SYLLABLE.match(self._texts[slot], self._span(slot, end)[1]))
            and found[0][1]
            for slot, end in zip(slots, ends, strict=True)
        ]
        is_one_word = after[0] and after[0] == after[1] and not texts[1][1:]
        return [f"{text}{after[0]}" for text in texts] if is_one_word else texts

    def _runs(self, is_chosen: np.ndarray) -> list[list[int]]:
        """The chosen slots that stand together, but for words that their text has used before."""
        runs: list[list[int]] = []
        for slot in np.flatnonzero(is_chosen).tolist():
            is_next = runs and runs[-1][-1] == slot - 1 and self._uses[slot].follows >= 0
            runs[-1].append(slot) if is_next else runs.append([slot])
        return runs

    def _is_weighty(self, slots: list[int], weights: np.ndarray | None) -> bool:
        classes = self._words["word_class"]
        if weights is None or classes[slots].any():
            return True
        usual = weights[(classes == 0) & (np.array(self.sides) == self.sides[slots[0]])].mean()
        return bool(weights[slots].sum() >= _WEIGHTY * usual)


def difference_lines(differences: Sequence[TextDifference]) -> list[str]:
    """Differences in plain words: a line for each conflict and each passage, and one for each
    text's own words. A long list says how much it leaves out."""
    lines = [
        f"{_TITLES[each.kind]}: “{shortened(each.a, _PASSAGE_SHOWN)}” against "
        f"“{shortened(each.b, _PASSAGE_SHOWN)}”."
        for each in differences
        if each.a and each.b
    ]
    unmatched = [(each.a, each.b) for each in differences if not each.is_conflict]
    for at, side in enumerate(("first", "second")):
        alone = [text for both in unmatched if (text := both[at])]
        sizes = dict(zip(alone, np.diff(Tokens(alone, for_names=True).edges).tolist(), strict=True))
        words = [shortened(t, _PASSAGE_SHOWN) for t in alone if sizes[t] < _WORDS_OF_A_PASSAGE]
        if words:
            more = f", and {len(words) - _MOST_WORDS:,} more" * (len(words) > _MOST_WORDS)
            lines.append(f"Only in the {side}: {', '.join(words[:_MOST_WORDS])}{more}.")
        lines += [
            f"Only in the {side}, a passage of {size:,} words: “{shortened(text, _PASSAGE_SHOWN)}”"
            for text, size in sizes.items()
            if size >= _WORDS_OF_A_PASSAGE
        ]
    if (more_lines := len(lines) - _MOST_LINES) > 1:
        return [*lines[:_MOST_LINES], f"There are {more_lines:,} more, which JSON lists."]
    return lines


def _texts(tokens: Tokens, runs: list[Run]) -> list[str]:
    return [text.replace(GAP, "") for text in tokens.written(*np.transpose(runs))] if runs else []


def _unmatched(side: int, text: str) -> TextDifference:
    a, b = (None, text) if side else (text, None)
    return TextDifference("unmatched", a, b)
