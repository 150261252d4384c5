"""A matcher is a source of evidence that two different words belong together."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from esa_lucene.alignment.words import WordBatch

# A matcher's verdict on two words. Those that nothing links are no candidates for a match, and
# similar ones make like surroundings for a conflict.
OPPOSED, UNLINKED, LINKED, SIMILAR, SYNONYMOUS = range(-1, 4)


class Reason(NamedTuple):
    """Why two words matched."""

    note: str
    effect: float
    """What its evidence added to the match. The reason with the most is shown."""
    concepts: tuple[int, ...] = ()
    """The columns of those that stand behind it."""


SAME_WORD = Reason("forms of one word", np.inf)
BOTH_RETRIEVE = "both retrieve"
"""The note of a reason that is a concept itself, and not what the concept means."""


class Evidence(Protocol):
    """What a matcher knows of one batch. `a` and `b` number the batch's uses of content words."""

    of_words: np.ndarray
    """The batch's words by the matcher's `word_features`."""

    def of_pairs(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pairs by the matcher's `pair_features`, and its verdict on each."""

    def reason(self, a: int, b: int, effects: Mapping[str, float]) -> Reason:
        """For a pair that matched, given what each feature added to that."""


class Matcher(NamedTuple):
    """The fitted networks know its features by their names, and ignore one until it is fitted."""

    word_features: tuple[str, ...]
    pair_features: tuple[str, ...]
    read: Callable[[WordBatch], Evidence]
    """Does all the work that depends on one text alone. Threads may share the result."""


def distinct_pairs(batch: WordBatch, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, ...]:
    """For a matcher that ignores context: the two words of each distinct pair of some uses, sorted
    by the first, and the number of each given pair among those."""
    words, count = batch.uses["word"], len(batch.spellings)
    pairs, numbers = np.unique(words[a] * count + words[b], return_inverse=True)
    return *np.divmod(pairs, max(count, 1)), numbers


def verdicts(
    are_linked: np.ndarray,
    are_similar: np.ndarray,
    are_synonyms: np.ndarray,
    are_opposed: np.ndarray | bool = False,
) -> np.ndarray:
    """For each pair, the last of these that holds."""
    closest = np.maximum(
        np.maximum(LINKED * are_linked, SIMILAR * are_similar), SYNONYMOUS * are_synonyms
    )
    return np.where(are_opposed, OPPOSED, closest)
