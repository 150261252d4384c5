"""The documents of a collection that say the same thing, and what differs between them."""

import difflib
import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import shortened
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.features import Features, originals
from esa_lucene.collection.near_pairs import near_pairs
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.model import ESA
from esa_lucene.projection.space import Queries, TextDifference
from esa_lucene.scoring.explanation import difference_lines

# The best F1 on the pairs of STS-B train and dev that are rated 4.5 or more.
THRESHOLD = 0.88
_CONCEPTS, _PARTNERS, _PAIRS_A_BATCH = 32, 5, 2000
# How far below the threshold the cosine of a pair that reaches it may be: in sentences, which are
# scored by their alignment, and in documents.
_MARGIN_OF_SENTENCES, _MARGIN_OF_DOCUMENTS, _TERMS_OF_A_SENTENCE = 0.55, 0.3, 40
_WORDS_ALIGNED, _WORDS_COMPARED, _CONTEXT, _MOST_CHANGES, _LONGEST_SHOWN = 25, 20_000, 4, 10, 200


@dataclass(frozen=True)
class Duplicate:
    a: str
    b: str
    """The documents' ids."""
    score: float
    """As `score_pairs` gives it, or 1 for a copy."""
    differences: list[TextDifference]
    is_copy: bool = False
    """Whether they have one text. All copies of a text are paired with the same `a`."""

    def difference_lines(self) -> list[str]:
        """The differences in plain words."""
        return difference_lines(self.differences)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def find_duplicates(
    snapshot: Snapshot, numbers: np.ndarray, encoding: Encoding, threshold: float | None
) -> list[Duplicate]:
    """Among some numbered documents: the copies, and then the others, the most alike first."""
    esa, reader = encoding.given, snapshot.reader
    threshold = THRESHOLD if threshold is None else threshold
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    ids = reader.strings("id", numbers)
    order = sorted(range(len(ids)), key=lambda at: (len(ids[at]), ids[at]))
    numbers, ids = numbers[order], [ids[at] for at in order]
    firsts = originals(snapshot, numbers)
    counts, is_first = np.bincount(firsts), firsts == np.arange(len(ids))
    copied = sorted(np.flatnonzero(~is_first), key=lambda at: (-counts[firsts[at]], firsts[at]))
    copies = [Duplicate(ids[firsts[at]], ids[at], 1.0, [], is_copy=True) for at in copied]
    distinct, found = np.flatnonzero(is_first), []
    pairs = distinct[_candidates(snapshot, numbers[distinct], encoding, threshold)]
    for some in np.split(pairs, range(_PAIRS_A_BATCH, len(pairs), _PAIRS_A_BATCH)):
        used, places = np.unique(some, return_inverse=True)
        texts = list(snapshot.texts(numbers[used]))
        both = [(texts[a], texts[b]) for a, b in places.reshape(-1, 2).tolist()]
        for (a, b), two, score in zip(some, both, esa.score_pairs(both).tolist(), strict=True):
            if score >= threshold - 1e-6:
                found.append(Duplicate(ids[a], ids[b], score, differences(esa, *two)))
    return copies + sorted(found, key=lambda pair: -pair.score)


def duplicate_groups(pairs: Sequence[Duplicate]) -> list[tuple[Duplicate, list[str]]]:
    """Each pair with its two ids, but the copies of a text as one pair with all of theirs."""
    runs = itertools.groupby(pairs, lambda pair: (pair.a, pair.is_copy or pair.b))
    groups = (list(own) for _, own in runs)
    return [(own[0], [own[0].a, *(pair.b for pair in own)]) for own in groups]


def differences(esa: ESA, a: str, b: str) -> list[TextDifference]:
    """Those that the scorer finds in two sentences. Of longer texts, the first changed passages,
    which the scorer reads for a negation, a number or an opposite."""
    words = [text.split(None, _WORDS_COMPARED)[:_WORDS_COMPARED] for text in (a, b)]
    if max(map(len, words)) <= _WORDS_ALIGNED and esa.index.recipe.kind == "tuned":
        return _aligned(esa, a, b)
    old, new = ([word.strip('.,;:!?"“”()').casefold() for word in side] for side in words)
    changes = (
        own[1:]
        for own in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if own[0] != "equal"
    )
    found: list[TextDifference] = []
    for change in itertools.islice(changes, _MOST_CHANGES):
        spans = list(zip(words, (change[:2], change[2:]), strict=True))
        around = [" ".join(side[max(i - _CONTEXT, 0) : j + _CONTEXT]) for side, (i, j) in spans]
        conflicts = [own for own in _aligned(esa, *around) if own.kind != "unmatched"]
        own = [shortened(" ".join(side[i:j]), _LONGEST_SHOWN) for side, (i, j) in spans]
        alone = TextDifference("unmatched", own[0], None), TextDifference("unmatched", None, own[1])
        found += conflicts or itertools.compress(alone, own)
    return list(dict.fromkeys(found))


def _aligned(esa: ESA, a: str, b: str) -> list[TextDifference]:
    with esa.engine.files.in_use():
        return esa.engine.space.split(Queries([a, b])).differences


def _candidates(
    snapshot: Snapshot, numbers: np.ndarray, encoding: Encoding, threshold: float
) -> np.ndarray:
    """The pairs that are worth scoring, as places among `numbers`."""
    features = Features(snapshot.reader, numbers, encoding.engine.space.first_word)
    is_short = snapshot.reader.lengths()[numbers] <= _TERMS_OF_A_SENTENCE
    margins = np.where(is_short, _MARGIN_OF_SENTENCES, _MARGIN_OF_DOCUMENTS)
    least = np.maximum(threshold - margins, 0.05)
    return near_pairs(features.rows(numbers, _CONCEPTS), features.width, least, _PARTNERS)
