"""Finds the sentences in which two texts of any length differ, and pairs those that changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from esa_lucene.base.texts import copy_key
from esa_lucene.text.tokens import CLAUSE, SENTENCE, Tokens

# In tokens. A shorter line, such as an answer in a form, belongs to the sentence before it.
_SHORTEST_SENTENCE, _LONGEST_SENTENCE = 3, 60
_ONE_CUT_IN, _SHORTEST_BEFORE_A_CUT = 8, 6
_LEAST_LIKENESS, _MOSTLY = 0.5, 0.7
# A word that more of the changed sentences have does not lead to a sentence's partner.
_MOST_SENTENCES_A_WORD, _PARTNERS_TRIED = 50, 3

Run = tuple[int, int]
"""A first and a last token."""


class Changes(NamedTuple):
    pairs: list[tuple[Run, Run]]
    """A changed sentence of each text, in the order of the first."""
    passages: tuple[list[Run], list[Run]]
    """What only one text has."""
    unchanged: int
    """The number of sentences that both have."""


class _Sentence(NamedTuple):
    number: int
    run: Run
    key: str
    words: frozenset[int]
    surroundings: tuple[str, str]


def find_changes(tokens: Tokens, left: Sequence[int], right: Sequence[int]) -> Iterator[Changes]:
    """For numbered pairs of texts. A sentence that has only moved has not changed."""
    sentences = cache(partial(_sentences, tokens))
    for a, b in zip(left, right, strict=True):
        if tokens.strings[a] <= tokens.strings[b]:
            yield _changes(sentences(a), sentences(b))
        else:  # So that ties fall alike in either order.
            pairs, passages, unchanged = _changes(sentences(b), sentences(a))
            yield Changes(sorted(pair[::-1] for pair in pairs), passages[::-1], unchanged)


def _changes(a: list[_Sentence], b: list[_Sentence]) -> Changes:
    ours, theirs = _changed(a, b), _changed(b, a)
    unchanged, paired = len(a) - len(ours), _paired(ours, theirs)
    for one, other in paired:
        del ours[one.number], theirs[other.number]
    pairs = sorted(
        (_with_split_parts(one, other, ours), _with_split_parts(other, one, theirs))
        for one, other in paired
    )
    return Changes(pairs, (_passages(ours), _passages(theirs)), unchanged)


def _sentences(tokens: Tokens, text: int) -> list[_Sentence]:
    firsts, lasts = _cuts(tokens, text)
    keys = ["", *map(copy_key, tokens.written(firsts, lasts)), ""]
    return [
        _Sentence(
            number,
            (first, last),
            keys[number + 1],
            frozenset(tokens.singulars[first : last + 1].tolist()),
            (keys[number], keys[number + 2]),
        )
        for number, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True))
    ]


def _cuts(tokens: Tokens, text: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last token of each sentence. A long one is cut at its clauses, or else
    after some of its words, where another version of it is cut too."""
    first, end = tokens.edges[text : text + 2]
    span = slice(first, end)
    is_cut_after = tokens.hashes[span] % _ONE_CUT_IN == 0
    is_cut_after &= tokens.sizes[span] >= _SHORTEST_BEFORE_A_CUT
    starts = tokens.breaks[span] == SENTENCE
    every = np.arange(end - first) % _LONGEST_SENTENCE == 0
    for cuts in (tokens.breaks[span] == CLAUSE, np.roll(is_cut_after, 1), every):
        numbers = np.cumsum(starts)
        starts |= cuts & (np.bincount(numbers)[numbers] > _LONGEST_SENTENCE)
    firsts = first + np.flatnonzero(starts)
    firsts = firsts[(np.diff(firsts, append=end) >= _SHORTEST_SENTENCE) | (firsts == first)]
    return firsts, np.append(firsts[1:], end)[: len(firsts)] - 1


def _changed(sentences: list[_Sentence], others: list[_Sentence]) -> dict[int, _Sentence]:
    """Those that are left once the others are used up, by their numbers."""
    changed, unused = {}, Counter(other.key for other in others)
    for sentence in sentences:
        unused[sentence.key] -= 1
        if unused[sentence.key] < 0:
            changed[sentence.number] = sentence
    return changed


def _paired(
    ours: dict[int, _Sentence], theirs: dict[int, _Sentence]
) -> list[tuple[_Sentence, _Sentence]]:
    """The most alike first. Two that stand between the same sentences need no word in common."""
    having, at_place, scored = defaultdict(list), {}, []
    for number, sentence in theirs.items():
        at_place[sentence.surroundings] = [number]
        for word in sentence.words:
            having[word].append(number)
    for changed in ours.values():
        lists = (
            having[word] for word in changed.words if len(having[word]) <= _MOST_SENTENCES_A_WORD
        )
        counts = Counter(number for numbers in lists for number in numbers)
        in_place = at_place.get(changed.surroundings, []) * any(changed.surroundings)
        for number in {*dict(counts.most_common(_PARTNERS_TRIED)), *in_place}:
            sizes = len(changed.words), len(words := theirs[number].words)
            shared = len(changed.words & words)
            likeness = shared / sum(sizes) + shared / min(sizes) / 2
            scored.append(
                (-likeness - _LEAST_LIKENESS * (number in in_place), changed.number, number)
            )
    pairs, taken = [], (set[int](), set[int]())
    for negative, one, other in sorted(scored):
        if -negative >= _LEAST_LIKENESS and one not in taken[0] and other not in taken[1]:
            pairs.append((ours[one], theirs[other]))
            taken[0].add(one)
            taken[1].add(other)
    return pairs


def _with_split_parts(sentence: _Sentence, other: _Sentence, left: dict[int, _Sentence]) -> Run:
    """A sentence with those neighbours among the `left` ones that the `other` has in it."""
    ends = list(sentence.run)
    for number in (sentence.number - 1, sentence.number + 1):
        new = left[number].words - sentence.words if number in left else frozenset()
        if new and len(new & other.words) >= _MOSTLY * len(new):
            ends += left.pop(number).run
    return min(ends), max(ends)


def _passages(sentences: dict[int, _Sentence]) -> list[Run]:
    """Sentences that follow each other are one passage."""
    passages: list[Run] = []
    for number, sentence in sentences.items():
        first = passages.pop()[0] if number - 1 in sentences else sentence.run[0]
        passages.append((first, sentence.run[1]))
    return passages
