"""The documents of a collection that say the same thing, and what differs between them."""

import difflib
import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import reverse_cuthill_mckee

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import progress_bar
from esa_lucene.base.texts import distinct_words, shortened
from esa_lucene.collection.boilerplate import own_text, without_lines
from esa_lucene.collection.encoding import Encoding
from esa_lucene.collection.features import Features, OwnWords, originals
from esa_lucene.collection.near_pairs import near_pairs
from esa_lucene.collection.ranking import Ranking
from esa_lucene.collection.searching import Request, Searcher
from esa_lucene.collection.snapshot import Snapshot
from esa_lucene.lucene.analysis import WORD
from esa_lucene.model import ESA
from esa_lucene.projection.space import TextDifference
from esa_lucene.scoring.explanation import difference_lines
from esa_lucene.sources.reading import Document
from esa_lucene.sparse.rows import Rows

# The best F1 on the pairs of STS-B train and dev that are rated 4.5 or more.
THRESHOLD = 0.88
_WORDS_OF_A_TELLING_TITLE = 4
_CONCEPTS, _PARTNERS, _PAIRS_A_BATCH = 32, 5, 10_000
# How far below the threshold the cosine of a pair that reaches it may be: in sentences, which are
# scored by their alignment, and in documents.
_MARGIN_OF_SENTENCES, _MARGIN_OF_DOCUMENTS, _TERMS_OF_A_SENTENCE = 0.4, 0.3, 40
# Any conflict takes a sentence's score below this.
_HIGHEST_WITH_A_CONFLICT = 0.87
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
    distinct, found = numbers[is_first], []
    own, id_of = (
        OwnWords(snapshot, distinct, encoding),
        dict(zip(numbers.tolist(), ids, strict=True)),
    )
    by_title = _same_titles(snapshot, distinct, encoding)
    pairs = distinct[_candidates(snapshot, own, distinct, threshold, by_title)]
    with progress_bar("Comparing", len(pairs), " pairs") as bar:
        for some in np.split(pairs, range(_PAIRS_A_BATCH, len(pairs), _PAIRS_A_BATCH)):
            documents = dict(
                zip((used := np.unique(some)).tolist(), snapshot.documents(used), strict=True)
            )
            readings = [
                _readings(
                    documents[a],
                    documents[b],
                    *(own.boilerplate.get(n, frozenset()) for n in (a, b)),
                )
                for a, b in some.tolist()
            ]
            scores = iter(esa.score_pairs(itertools.chain(*readings)).tolist())
            for (a, b), texts in zip(some.tolist(), readings, strict=True):
                if (score := max(itertools.islice(scores, len(texts)))) >= threshold - 1e-6:
                    different = differences(encoding, *texts[0], score)
                    found.append(Duplicate(id_of[a], id_of[b], score, different))
            bar.update(len(some))
    return copies + sorted(found, key=lambda pair: (-pair.score, pair.a, pair.b))


def _readings(
    a: Document, b: Document, in_a: frozenset[int], in_b: frozenset[int]
) -> list[tuple[str, str]]:
    """The texts by which two documents may be the same, given the boilerplate in each. The first
    two are those whose differences count."""
    bare = [document for document in (a, b) if document.whole.strip() == document.heading]
    if len(bare) == 1 and a.heading and b.heading and _is_telling(bare[0].heading):
        return [(a.heading, b.heading)]
    rests = [without_lines(document, in_a & in_b) for document in (a, b)]
    if not any(rest.text for rest in rests):
        return [(a.whole, b.whole)]
    own = own_text(a, in_a), own_text(b, in_b)
    return list(dict.fromkeys([(rests[0].whole, rests[1].whole), own]))


def duplicate_groups(pairs: Sequence[Duplicate]) -> list[tuple[Duplicate, list[str]]]:
    """Each pair with its two ids, but the copies of a text as one pair with all of theirs."""
    runs = itertools.groupby(pairs, lambda pair: (pair.a, pair.is_copy or pair.b))
    groups = (list(own) for _, own in runs)
    return [(own[0], [own[0].a, *(pair.b for pair in own)]) for own in groups]


def differences(encoding: Encoding, a: str, b: str, score: float) -> list[TextDifference]:
    """A negation, a number or an opposite that the scorer finds, and what only one text has: its
    words in a sentence, and the first changed passages in a longer text."""
    words = [text.split(None, _WORDS_COMPARED)[:_WORDS_COMPARED] for text in (a, b)]
    if max(map(len, words)) <= _WORDS_ALIGNED:
        conflicts = _conflicts(encoding.given, a, b) if score < _HIGHEST_WITH_A_CONFLICT else []
        return conflicts + _own_words(encoding, a, b, conflicts)
    old, new = ([word.strip('.,;:!?"“”()').casefold() for word in side] for side in words)
    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    found: list[TextDifference] = []
    for change in itertools.islice(
        (own[1:] for own in opcodes if own[0] != "equal"), _MOST_CHANGES
    ):
        spans = list(zip(words, (change[:2], change[2:]), strict=True))
        around = [" ".join(side[max(i - _CONTEXT, 0) : j + _CONTEXT]) for side, (i, j) in spans]
        own = [shortened(" ".join(side[i:j]), _LONGEST_SHOWN) for side, (i, j) in spans]
        alone = TextDifference("unmatched", own[0], None), TextDifference("unmatched", None, own[1])
        found += _conflicts(encoding.given, *around) or itertools.compress(alone, own)
    return list(dict.fromkeys(found))


def _own_words(
    encoding: Encoding, a: str, b: str, conflicts: list[TextDifference]
) -> list[TextDifference]:
    """Also those that the scorer takes as alike, since "America" for "Carolina" may matter."""
    sides = encoding.search_analysis.tokens([a, b, " ".join(f"{c.a} {c.b}" for c in conflicts)])
    first, second, said = ({token.term for token in side} for side in sides)
    left_out = (first & second) | said | encoding.common
    # "X-300" is also read as "X300", and its parts then differ from nothing.
    joined = [
        t.spelling for t in sides[0] + sides[1] if t.kind != WORD and t.term in first & second
    ]
    left_out |= {t.term for t in sides[0] + sides[1] if any(t.spelling in own for own in joined)}
    in_a, in_b = (
        dict.fromkeys(t.spelling for t in side if t.kind == WORD and t.term not in left_out)
        for side in sides[:2]
    )
    pairs = [*((word, None) for word in in_a), *((None, word) for word in in_b)]
    return [TextDifference("unmatched", *pair) for pair in pairs]


def _conflicts(esa: ESA, a: str, b: str) -> list[TextDifference]:
    with esa.engine.files.in_use():
        found = esa.engine.space.differences(a, b)
    return [own for own in found if own.kind != "unmatched"]


def _is_telling(title: str) -> bool:
    """Whether it is too long to be that of two works, as "Editorial" is."""
    return distinct_words(title, _WORDS_OF_A_TELLING_TITLE) >= _WORDS_OF_A_TELLING_TITLE


def _same_titles(snapshot: Snapshot, numbers: np.ndarray, encoding: Encoding) -> np.ndarray:
    """Each record that is only a title, with the fuller ones that this finds, as places among
    `numbers`. Their vectors are too unlike to bring them together."""
    titles = snapshot.reader.strings("title", numbers)
    is_titled = np.array(list(map(bool, titles)), bool)
    entries = snapshot.reader.strings("entry", numbers)
    is_bare = is_titled & [own == title for own, title in zip(entries, titles, strict=True)]
    bare = [at for at in np.flatnonzero(is_bare).tolist() if _is_telling(titles[at])]
    if not bare or not (is_fuller := is_titled & ~is_bare).any():
        return np.empty((0, 2), int)
    allowed = np.zeros(snapshot.reader.size, np.float32)
    allowed[numbers[is_fuller]] = 1
    request = Request(_PARTNERS, Ranking(feedback=0, smoothing=0), False, 0, allowed, False)
    places = {id: at for at, id in enumerate(snapshot.reader.strings("id", numbers))}
    found = Searcher(snapshot, encoding).search([titles[at] for at in bare], request)
    pairs = [(at, places[hit.id]) for at, hits in zip(bare, found, strict=True) for hit in hits]
    return np.array(pairs, int).reshape(-1, 2)


def _candidates(
    snapshot: Snapshot, own: OwnWords, numbers: np.ndarray, threshold: float, known: np.ndarray
) -> np.ndarray:
    """The pairs that are worth scoring, with the `known` ones, as places among `numbers`."""
    features = Features(own, numbers)
    # What seems boilerplate may be all that the versions of one text have in common.
    twice = np.flatnonzero(np.isin(numbers, list(own.boilerplate)))
    whole = features.rows(numbers[twice], _CONCEPTS, snapshot.reader)
    rows, places = (
        Rows.stacked([features.rows(numbers, _CONCEPTS), whole]),
        np.r_[: len(numbers), twice],
    )
    is_short = snapshot.reader.lengths()[numbers[places]] <= _TERMS_OF_A_SENTENCE
    margins = np.where(is_short, _MARGIN_OF_SENTENCES, _MARGIN_OF_DOCUMENTS)
    near = near_pairs(rows, features.width, np.maximum(threshold - margins, 0.05), _PARTNERS)
    pairs = np.unique(np.sort(np.vstack([places[near], known])), axis=0)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    # The pairs of one neighbourhood go together, so that a batch prepares each text once.
    graph = csr_matrix((np.ones(len(pairs)), pairs.T), (max(len(numbers), 1),) * 2)
    return pairs[np.argsort(np.argsort(reverse_cuthill_mckee(graph))[pairs].min(axis=1))]
