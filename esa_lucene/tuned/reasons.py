"""The reasons of a score: shared words, words that met in the alignment, and groups of concepts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.differences import ComparedPair, TextDifference
from esa_lucene.alignment.matcher import SAME_WORD, Reason
from esa_lucene.projection.space import ScorePart
from esa_lucene.tuned.aligner import PreparedTexts
from esa_lucene.tuned.network import run

# These choose what is shown, and change no score.
_LEAST_MATCH, _WEAKEST_MATCH_NAMED, _LEAST_PART_NAMED, _WORDS_NAMED = 0.1, 0.2, 0.04, 8
_NO_CONCEPTS = np.empty(0, int), np.empty(0)
_FUNCTION_WORDS = Reason("they count only as far as the other words match", 0)
_UNLINKED = Reason("words that are a little alike", 0)
# The least cosines to try, among the topics' places, of a concept with the one that leads it.
_CLOSENESS = (0.8, 0.7, 0.6, 0.5, 0.4, 0.3)
_LEADING_GROUPS, _THEIR_SHARE = 4, 0.7
# Groups below this part of the whole are too slight to be named.
_SLIGHT = 0.01


class Link(NamedTuple):
    """A part of a score that a slot earns with a slot of the other text."""

    slot: int
    partner: int
    share: float
    is_close: bool


class WordPair(NamedTuple):
    a: str
    b: str
    share: float
    is_close: bool
    reason: Reason


class AlignedPair:
    """The alignment of a batch of two texts, in which each slot is its use."""

    def __init__(self, two: PreparedTexts) -> None:
        self._two, (self._found, self._aligned) = two, two.align(np.array([0]), np.array([1]))
        self._pair = ComparedPair(two.batch, self._found, 0)

    def differences(self) -> list[TextDifference]:
        """The conflicts, and the weighty words that have no match."""
        return self._pair.differences(
            self._aligned.matches >= _LEAST_MATCH, self._two.weights[:, 1]
        )

    def links(self, factor: float) -> list[Link]:
        """Their shares add up to the coverage times a factor."""
        found, aligned = self._found, self._aligned
        values = self._two.aligner.mass_values(aligned.masses).ravel()
        parts = values[aligned.groups] * self._two.weights[:, 0] * aligned.matches
        parts *= factor * aligned.coverages[0] / (parts.sum() or 1)
        links = []
        for slot in np.flatnonzero(aligned.matches).tolist():
            row = aligned.best[slot]
            partner = found.candidates[row].sum() - slot if row >= 0 else found.equals[slot]
            is_close = aligned.matches[slot] >= _WEAKEST_MATCH_NAMED
            links.append(Link(slot, int(partner), parts.item(slot), is_close))
        return links

    def word_pairs(self, links: Sequence[Link]) -> list[WordPair]:
        """The links of the same two words are one pair. A word that both texts have stays so."""
        pairs: dict[tuple[str, str], WordPair] = {}
        for slot, partner, share, is_close in links:
            equal = self._found.equals[slot]
            i, j = sorted((slot, partner if equal < 0 else equal))
            if (words := self._pair.whole_words(i, j)) not in pairs:
                pairs[words] = WordPair(*words, 0, False, self._reason(i, j))
            known = pairs[words]
            is_close = bool(is_close or known.is_close or equal >= 0) and known.reason != _UNLINKED
            pairs[words] = known._replace(share=known.share + share, is_close=is_close)
        return list(pairs.values())

    def _reason(self, i: int, j: int) -> Reason:
        """Why two slots matched: by what their candidate would lose without each feature."""
        aligner, is_function = self._two.aligner, self._two.batch.is_function[[i, j]]
        are_equal = self._found.equals[i] == j or self._found.equals[j] == i
        if are_equal and self._pair.are_opposites(i, j):
            return Reason("one denies the opposite of the other", 0)
        if are_equal or is_function.all():
            return _FUNCTION_WORDS if is_function.all() else SAME_WORD
        rows = np.flatnonzero((self._found.candidates == (i, j)).all(axis=1))
        if not len(rows) or is_function.any():
            return SAME_WORD if len(rows) else _UNLINKED
        names, features = aligner.match_features, self._found.features[rows[0]]
        if features[names.index("same stem")]:
            return SAME_WORD
        if features[names.index("both numbers")]:
            return Reason("both are numbers or codes", 0)
        without = features * (1 - np.eye(len(names) + 1, len(names), dtype=np.float32))
        logits = run(*aligner.match, without)[1].ravel()
        effects = dict(zip(names, (logits[-1] - logits[:-1]).tolist(), strict=True))
        reasons = [evidence.reason(i, j, effects) for evidence in self._two.evidence]
        if (by_spelling := effects["trigrams"] + effects["contained"]) > 0:
            reasons.append(Reason("spelt alike", by_spelling))
        # A concept that stands behind them says more than any note.
        with_concepts = [reason for reason in reasons if reason.concepts or reason == SAME_WORD]
        return (with_concepts or [max(reasons, key=lambda reason: reason.effect)])[0]


def word_reasons(
    columns: np.ndarray,
    parts: np.ndarray,
    written: list[dict[int, str]],
    pairs: Sequence[WordPair],
    by_encoder: float,
) -> list[ScorePart]:
    """A reason for the words that both texts have, one for each good match, and two for the rest.

    `columns` are the shared dimensions of words. `written` has each text's spelling of them,
    unless the vectors came without texts. `by_encoder` is an encoder's part where that does not
    split into words, which is one more reason.
    """
    same, weak, small = (defaultdict[tuple[str, str], float](float) for _ in range(3))
    for column, part in zip(columns.tolist(), parts, strict=True):
        a, b = (side.get(column, "") for side in written or ({}, {}))
        same[a, b] += part
    reasons, least = [], _LEAST_PART_NAMED * sum(pair.share for pair in pairs)
    for a, b, share, is_close, reason in pairs:
        if reason in (SAME_WORD, _FUNCTION_WORDS):
            (same if reason == SAME_WORD else small)[a, b] += share
        elif not is_close or share < least:
            weak[a, b] += share
        else:
            senses = np.array(reason.concepts, int)
            halves = np.full(len(senses), share / max(len(senses), 1))
            told = f"{a} ~ {b}", "match", ([a], [b]), reason.note
            reasons.append(ScorePart(share, senses, halves, *told))
    if total := sum(same.values()):
        split = columns, parts * total / (parts.sum() or 1)
        note = "both texts have them, in some form"
        reasons.append(
            ScorePart(total, *split, "Shared words", "words", _named(same, _WORDS_NAMED), note)
        )
    for title, shares, note in (
        ("Slight likenesses", weak, _UNLINKED.note),
        ("Function words", small, _FUNCTION_WORDS.note),
    ):
        if total := sum(shares.values()):
            reasons.append(ScorePart(total, *_NO_CONCEPTS, title, "words", _named(shares, 3), note))
    if by_encoder > 0:
        note = "it finds the whole texts alike, and does not say by which words"
        reasons.append(
            ScorePart(by_encoder, *_NO_CONCEPTS, "The encoder", "encoder", ([], []), note)
        )
    return reasons


def _named(shares: dict[tuple[str, str], float], most: int) -> tuple[list[str], list[str]]:
    """The heaviest words of each side."""
    best = sorted((words for words in shares if all(words)), key=lambda words: -shares[words])
    a, b = ([*dict.fromkeys(words[side] for words in best[:most])] for side in (0, 1))
    return a, b


def concept_groups(columns: np.ndarray, parts: np.ndarray, places: np.ndarray) -> list[ScorePart]:
    """The tightest groups of which a few still hold most of the weight."""
    for closeness in _CLOSENESS:
        reasons = _groups(columns, parts, places, closeness)
        shares = sorted((reason.share for reason in reasons), reverse=True)
        if sum(shares[:_LEADING_GROUPS]) >= _THEIR_SHARE * sum(shares):
            break
    named = [reason for reason in reasons if reason.share >= _SLIGHT * parts.sum()]
    others = ~np.isin(columns, np.concatenate([columns[:0], *(r.columns for r in named)]))
    if not others.any():
        return named
    rest = parts[others].sum(), columns[others], parts[others]
    return [*named, ScorePart(*rest, "Other concepts", "concepts", ([], []), "each adds little")]


def _groups(
    columns: np.ndarray, parts: np.ndarray, places: np.ndarray, closeness: float
) -> list[ScorePart]:
    """The heaviest concept takes those near it; then the heaviest that is left, and so on."""
    reasons, left = [], np.arange(len(columns))
    while len(left):
        near = (places @ places[left[0]])[left] >= closeness
        near[0] = True
        members, left = left[near], left[~near]
        reasons.append(ScorePart(parts[members].sum(), columns[members], parts[members]))
    return reasons
