"""The reasons that words give: those that two texts share, and those that met in the alignment."""

from collections import defaultdict

import numpy as np

from esa_lucene.projection.space import ScorePart
from esa_lucene.tuned.alignment.reading import WordPair
from esa_lucene.tuned.layers import Layers

_WEAKEST_MATCH_NAMED, _LEAST_PART_NAMED, _WORDS_NAMED = 0.2, 0.04, 8
_NONE = np.empty(0, int), np.empty(0)
_SIBLINGS, _OPPOSITES = "things of one kind", "opposites, which share their subject"
_RELATIONS = {
    "synonym": "both can mean",
    "hypernym": "one is a kind of the other",
    "ancestor": "one is a kind of the other",
    "derivation": "words of one family",
    "shared relative": "closely related",
    "similar": "close in meaning",
    "holonym": "one is a part of the other",
    "sibling": _SIBLINGS,
    "cousin": _SIBLINGS,
    "antonym": _OPPOSITES,
    "indirect antonym": _OPPOSITES,
    "negated opposite": "one denies the opposite of the other",
    "numbers": "both are numbers or codes",
    "spelling": "spelt alike",
    "meaning": "their definitions are about the same things",
    "usage": "the corpus uses them among the same words",
}


def word_reasons(
    columns: np.ndarray,
    parts: np.ndarray,
    written: list[dict[int, str]],
    pairs: list[WordPair],
    layers: Layers,
) -> list[ScorePart]:
    """A reason for the words that both texts have, one for each good match, and two for the rest.

    `columns` are the shared dimensions of words. `written` has each text's spelling of them,
    unless the vectors came without texts.
    """
    same: dict[tuple[str, str], float] = defaultdict(float)
    weak: dict[tuple[str, str], float] = defaultdict(float)
    small: dict[tuple[str, str], float] = defaultdict(float)
    for column, part in zip(columns.tolist(), parts, strict=True):
        a, b = (side.get(column, "") for side in written or ({}, {}))
        same[a, b] += part
    reasons, least = [], _LEAST_PART_NAMED * sum(pair.share for pair in pairs)
    for pair in pairs:
        a, b = pair.a.text, pair.b.text
        if pair.relation in ("same", "form"):
            same[a, b] += pair.share
        elif pair.relation == "function words":
            small[a, b] += pair.share
        elif pair.match < _WEAKEST_MATCH_NAMED or pair.share < least:
            weak[a, b] += pair.share
        else:
            senses = layers.first_synset + np.array([*dict.fromkeys(pair.synsets)], int)
            halves = np.full(len(senses), pair.share / max(len(senses), 1))
            told = f"{a} ~ {b}", "match", ([a], [b]), _RELATIONS[pair.relation]
            reasons.append(ScorePart(pair.share, senses, halves, *told))
    if total := sum(same.values()):
        split = columns, parts * total / (parts.sum() or 1)
        note = "both texts have them, in some form"
        reasons.append(
            ScorePart(total, *split, "Shared words", "words", _named(same, _WORDS_NAMED), note)
        )
    for title, shares, note in (
        ("Slight likenesses", weak, "words that are a little alike"),
        ("Function words", small, "they count only as far as the other words match"),
    ):
        if total := sum(shares.values()):
            reasons.append(ScorePart(total, *_NONE, title, "words", _named(shares, 3), note))
    return reasons


def _named(shares: dict[tuple[str, str], float], most: int) -> tuple[list[str], list[str]]:
    """The heaviest words of each side."""
    best = sorted((words for words in shares if all(words)), key=lambda words: -shares[words])
    a, b = ([*dict.fromkeys(words[side] for words in best[:most])] for side in (0, 1))
    return a, b
