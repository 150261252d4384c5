"""The documents of a collection that say the same thing, and what differs between them."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import reverse_cuthill_mckee

from esa_lucene.alignment.differences import TextDifference, difference_lines
from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import checkpoint, progress_bar
from esa_lucene.base.texts import copy_key
from esa_lucene.collection.boilerplate import own_text, without_lines
from esa_lucene.collection.features import Features, OwnWords, originals
from esa_lucene.collection.ranking import Ranking
from esa_lucene.collection.searching import Request, Searcher
from esa_lucene.collection.snapshot import Snapshot, chunks
from esa_lucene.files.documents import Document
from esa_lucene.kernels import Float32s, kernel
from esa_lucene.sparse.cosines import pair_cosines
from esa_lucene.sparse.products import merged, strongest
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.tokens import distinct_words

# The best F1 on the pairs of STS-B train and dev that are rated 4.5 or more.
THRESHOLD = 0.88
_WORDS_OF_A_UNIQUE_TITLE = 4
_CONCEPTS, _PARTNERS, _PAIRS_A_BATCH = 32, 5, 10_000
# How far below the threshold the cosine of a pair that reaches it may be: in sentences, which are
# scored by their alignment, and in documents.
_MARGIN_OF_SENTENCES, _MARGIN_OF_DOCUMENTS, _TERMS_OF_A_SENTENCE = 0.4, 0.3, 40
_ROUNDS, _WINDOW = 24, 3
_COLUMN_BITS = 21


@dataclass(frozen=True)
class Duplicate:
    a: str
    b: str
    """The documents' ids."""
    score: float
    """As `score_pairs` gives it, or 1 for a copy."""
    differences: list[TextDifference]
    is_copy: bool = False
    """Whether they differ at most in spacing and letter case. All copies have the same `a`."""
    has_conflict: bool = False
    """Such texts are no duplicates. They are listed only under a lower threshold than the usual."""

    def difference_lines(self) -> list[str]:
        """The differences in plain words."""
        return difference_lines(self.differences)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def find_duplicates(
    searcher: Searcher, numbers: np.ndarray, threshold: float | None
) -> list[Duplicate]:
    """Among some numbered documents: the copies, and then the others, the most alike first."""
    snapshot, reader = searcher.snapshot, searcher.snapshot.reader
    threshold = THRESHOLD if threshold is None else threshold
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    ids = reader.strings("id", numbers)
    firsts = originals(snapshot.texts(numbers))
    counts, is_first = np.bincount(firsts), firsts == np.arange(len(ids))
    copied = sorted(np.flatnonzero(~is_first), key=lambda at: (-counts[firsts[at]], firsts[at]))
    copies = [Duplicate(ids[firsts[at]], ids[at], 1.0, [], is_copy=True) for at in copied]
    distinct, found = numbers[is_first], []
    own = OwnWords(searcher, distinct)
    by_title = _same_titles(searcher, distinct)
    pairs = distinct[_candidates(snapshot, own, distinct, threshold, by_title)]
    with progress_bar("Comparing", len(pairs), " pairs") as bar:
        for some in chunks(pairs, _PAIRS_A_BATCH):
            found += _alike(some, own.boilerplate, threshold, searcher)
            bar.update(len(some))
    found = [pair for pair in found if threshold < THRESHOLD or not pair.has_conflict]
    return copies + sorted(found, key=lambda pair: (-pair.score, pair.a, pair.b))


def _alike(
    pairs: np.ndarray, boilerplate: dict[int, set[int]], threshold: float, searcher: Searcher
) -> list[Duplicate]:
    """Those pairs of numbered documents whose score reaches the threshold."""
    esa, used = searcher.encoding.given, np.unique(pairs)
    documents = dict(zip(used.tolist(), searcher.snapshot.documents(used), strict=True))
    readings = [
        _readings(documents[a], documents[b], boilerplate.get(a, set()), boilerplate.get(b, set()))
        for a, b in pairs.tolist()
    ]
    scores = iter(esa.score_pairs(itertools.chain(*readings)).tolist())
    best = [max(itertools.islice(scores, len(texts))) for texts in readings]
    alike, found = [at for at, score in enumerate(best) if score >= threshold - 1e-6], []
    with esa.files.in_use():
        differences = esa.space.differences([readings[at][0] for at in alike])
    for at, different in zip(alike, differences, strict=True):
        has_conflict = any(difference.is_conflict for difference in different)
        a, b = (documents[number].id for number in pairs[at])
        found.append(Duplicate(a, b, best[at], different, has_conflict=has_conflict))
    return found


def _readings(a: Document, b: Document, in_a: set[int], in_b: set[int]) -> list[tuple[str, str]]:
    """The texts by which two documents may be the same, given the boilerplate in each. The first
    two are those whose differences count."""
    bare = [document for document in (a, b) if document.whole.strip() == document.heading]
    if len(bare) == 1 and a.heading and b.heading and _is_informative(bare[0].heading):
        return [(a.heading, b.heading)]
    rests = [without_lines(document, in_a & in_b) for document in (a, b)]
    if not any(rest.text for rest in rests):
        return [(a.whole, b.whole)]
    bodies = own_text(a, in_a), own_text(b, in_b)
    return list(dict.fromkeys([(rests[0].whole, rests[1].whole), bodies]))


def duplicate_groups(pairs: Sequence[Duplicate]) -> list[tuple[Duplicate, list[str]]]:
    """Each pair with its two ids, but the copies of a text as one pair with all of theirs."""
    runs = itertools.groupby(pairs, lambda pair: (pair.a, pair.is_copy or pair.b))
    groups = (list(run) for _, run in runs)
    return [(group[0], [group[0].a, *(pair.b for pair in group)]) for group in groups]


def unique_documents(
    searcher: Searcher, numbers: np.ndarray, threshold: float | None
) -> dict[str, list[str]]:
    """As `Collection.unique`. A document joins only a kept one that it is itself paired with."""
    esa, snapshot = searcher.encoding.given, searcher.snapshot
    pairs = find_duplicates(searcher, numbers, threshold)
    original = {pair.b: pair.a for pair in pairs if pair.is_copy}
    partners = defaultdict[str, list[str]](list)
    for pair in (pair for pair in pairs if not pair.is_copy and not pair.has_conflict):
        partners[pair.a].append(pair.b)
        partners[pair.b].append(pair.a)
    paired = list(dict.fromkeys(id for pair in pairs for id in (pair.a, pair.b)))
    documents = dict(zip(paired, snapshot.find(paired), strict=True))
    kept = {id: list[str]() for id in snapshot.reader.strings("id", numbers)}
    keepers: dict[str, str] = {}  # By the first copy of each text.
    texts_of: dict[str, list[str]] = {}  # The first copies that each kept one stands for.

    def may_join(text: str, keeper: str) -> bool:
        others = [(documents[text].whole, documents[other].whole) for other in texts_of[keeper][1:]]
        with esa.files.in_use():
            differences = esa.space.differences(others) if others else []
        return not any(each.is_conflict for found in differences for each in found)

    def fullness(id: str) -> tuple[int, int]:
        return len(copy_key(documents[id].whole)), len(documents[id].fields)

    for id in sorted(paired, key=fullness, reverse=True):
        if (text := original.get(id, id)) not in keepers:
            near = (
                keepers[p] for p in partners[text] if p in keepers and texts_of[keepers[p]][0] == p
            )
            keepers[text] = next((keeper for keeper in near if may_join(text, keeper)), id)
            texts_of.setdefault(keepers[text], []).append(text)
        if keepers[text] != id:
            kept[keepers[text]].append(id)
            del kept[id]
    return kept


def _is_informative(title: str) -> bool:
    """Whether it is too long to be that of two works, as "Editorial" is."""
    return distinct_words([title], _WORDS_OF_A_UNIQUE_TITLE).item() >= _WORDS_OF_A_UNIQUE_TITLE


def _same_titles(searcher: Searcher, numbers: np.ndarray) -> np.ndarray:
    """Each record that is only a title, with the fuller ones that this finds, as places among
    `numbers`. Their vectors are too unlike to bring them together."""
    snapshot = searcher.snapshot
    titles = snapshot.reader.strings("title", numbers)
    is_titled = np.array(list(map(bool, titles)), bool)
    entries = snapshot.reader.strings("entry", numbers)
    is_bare = is_titled & [entry == title for entry, title in zip(entries, titles, strict=True)]
    bare = [at for at in np.flatnonzero(is_bare).tolist() if _is_informative(titles[at])]
    if not bare or not (is_fuller := is_titled & ~is_bare).any():
        return np.empty((0, 2), int)
    plain = Ranking(feedback=0, smoothing=0)
    request = Request(_PARTNERS, plain, among=numbers[is_fuller], is_typed=False)
    places = {id: at for at, id in enumerate(snapshot.reader.strings("id", numbers))}
    found = searcher.search([titles[at] for at in bare], request)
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
    rows = Rows.stacked([features.rows(numbers, _CONCEPTS), whole])
    places = np.r_[: len(numbers), twice]
    is_short = snapshot.reader.lengths()[numbers[places]] <= _TERMS_OF_A_SENTENCE
    margins = np.where(is_short, _MARGIN_OF_SENTENCES, _MARGIN_OF_DOCUMENTS)
    near = near_pairs(rows, features.width, np.maximum(threshold - margins, 0.05), _PARTNERS)
    pairs = np.unique(np.sort(np.vstack([places[near], known])), axis=0)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    # The pairs of one neighbourhood go together, so that a batch prepares each text once.
    graph = csr_matrix((np.ones(len(pairs)), pairs.T), (max(len(numbers), 1),) * 2)
    return pairs[np.argsort(np.argsort(reverse_cuthill_mckee(graph))[pairs].min(axis=1))]


def near_pairs(rows: Rows, width: int, least_cosines: np.ndarray, most: int) -> np.ndarray:
    """Pairs of unit rows, as two rising numbers each: about the `most` nearest for each row,
    among those that reach the least cosine of either."""
    rows, count, draw = merged(rows, width), rows.height, np.random.default_rng(0)
    pairs, cosines = np.empty(0, int), np.empty(0)
    for _ in range(_ROUNDS):
        checkpoint()
        order = np.argsort(_signatures(rows, draw.standard_exponential(width, "f")), kind="stable")
        sides = [(order[:-step], order[step:]) for step in range(1, _WINDOW + 1)]
        left, right = np.sort(np.hstack(sides), axis=0)
        found = pair_cosines(rows, left, right)
        is_near = found >= np.minimum(least_cosines[left], least_cosines[right])
        pairs = np.concatenate([pairs, (left * count + right)[is_near]])
        pairs, firsts = np.unique(pairs, return_index=True)
        cosines = np.concatenate([cosines, found[is_near]])[firsts]
        kept = _among_the_nearest(*np.divmod(pairs, count), cosines, count, most)
        pairs, cosines = pairs[kept], cosines[kept]
    return np.column_stack(np.divmod(pairs, count))


def _among_the_nearest(
    left: np.ndarray, right: np.ndarray, cosines: np.ndarray, count: int, most: int
) -> np.ndarray:
    """The places of the pairs that are among the `most` nearest of either of their rows."""
    owners = np.concatenate([left, right])
    order = np.argsort(owners, kind="stable")
    starts, places = np.searchsorted(owners[order], np.arange(count + 1)), order % max(len(left), 1)
    return np.unique(strongest(Rows.of(starts, places, cosines[places]), most).columns)


@kernel
def _signatures(rows: Rows, draws: Float32s) -> np.ndarray:
    """Weighted MinHash: three columns of each row, sampled by their squared weights. All rows use
    the same exponential `draws`, so like rows get like columns."""
    keys, mask = np.zeros(len(rows.starts) - 1, np.int64), (1 << _COLUMN_BITS) - 1
    for row in range(len(keys)):
        first = second = third = (np.inf, 0)
        for at in range(rows.starts[row], rows.starts[row + 1]):
            column = np.int64(rows.columns[at])
            drawn = np.float64(draws[column] / rows.weights[at] ** 2), int(column & mask)
            if drawn[0] < first[0]:
                first, second, third = drawn, first, second
            elif drawn[0] < second[0]:
                second, third = drawn, second
            elif drawn[0] < third[0]:
                third = drawn
        keys[row] = (first[1] << _COLUMN_BITS | second[1]) << _COLUMN_BITS | third[1]
    return keys
