"""Compares the words of pairs of texts. Nothing here depends on a fitted weight.

The kernels share one file because numba's cache does not notice a change in another.
"""

from typing import Annotated, NamedTuple

import numpy as np

from esa_lucene.kernels import (
    Float32Matrix,
    Float32s,
    Float64s,
    Int32s,
    Int64Matrix,
    Int64s,
    inner,
    kernel,
)

MATCH_FEATURES = (
    "same stem", "same lemma", "trigrams", "contained", "both numbers", "number ratio",
    "function words", "lower idf", "higher idf", "same category", "distance", "one is taken",
    "neighbours agree", "opposite", "choices",
)  # fmt: skip
CONFLICTS = ("negation", "number", "opposite", "order")
VECTOR_SCALE = 2**15 - 1
_NEGATION, _NUMBER, _OPPOSITE, _ORDER = range(len(CONFLICTS))
_SYNONYM, _ANTONYM, _HYPERNYM, _FIRST_RELATION = 0, 1, 2, len(MATCH_FEATURES)
# How two words stand to each other. Opposites are cancelled in "not safe" and "unsafe".
_CONTRARY, _CANCELLED, _ALIKE, _SAME = -1, 1, 2, 3
_REACH = 3  # As far as in "not in the house".
_BUCKETS = 1024


class Words(NamedTuple):
    """The distinct words of a batch."""

    classes: Int64s  # 0 for a content word, -1 for a negation, else a function word's class
    stems: Int64s
    lemmas: Int32s
    denied: Int64s  # The stem of a word without its negating prefix, or one that no word has
    idf: Float64s
    values: Float64s  # Positive for a number or a code
    categories: Float32Matrix
    opposites: Int64Matrix  # A bit for each listed pair that a word is first in; and second in
    trigram_starts: Int64s
    trigrams: Int64s
    link_starts: Int64s
    link_targets: Int32s
    link_kinds: Annotated[np.ndarray, np.int8, 1]
    link_weights: Float32s
    relation_of_links: Annotated[np.ndarray, np.int8, 2]
    relation_count: int
    vector_starts: Annotated[np.ndarray, np.uint64, 1]
    vector_columns: Annotated[np.ndarray, np.uint32, 1]
    vector_values: Annotated[
        np.ndarray, np.int16, 1
    ]  # Integers, whose sums do not depend on their order
    vector_width: int


class Tokens(NamedTuple):
    """The tokens of all texts, end to end."""

    starts: Int64s
    words: Int64s
    places: Int64s  # Its number among the matches of the language's pattern in its text
    scopes: Int64s  # The place of the negation that covers it, or -1
    positions: Float64s  # From 0 to 1


class ComparedWords(NamedTuple):
    """A slot is a token in one pair of texts. A candidate is two slots that may match."""

    tokens: np.ndarray
    sides: np.ndarray  # Twice the pair's number, plus 1 in the right text
    twins: np.ndarray  # The pair's slot that has the same word, or -1
    rivals: np.ndarray  # The conflict that a slot is in, and the pair's slot against it; or -1
    candidates: np.ndarray
    features: np.ndarray  # Candidates by `MATCH_FEATURES`, relations, and the cosine
    conflicts: np.ndarray  # Pairs by `CONFLICTS`


class _Pair(NamedTuple):
    split: int  # The number of slots in the left text
    words: np.ndarray
    classes: np.ndarray
    places: np.ndarray
    scopes: np.ndarray
    positions: np.ndarray
    neighbours: np.ndarray  # The content words before and after each slot, or -1
    kinship: np.ndarray  # Slots by slots, with a last row and column of zeros for -1
    partners: np.ndarray  # The slot that is most akin to each, or -1
    twins: np.ndarray
    rivals: np.ndarray


@kernel
def compare(
    words: Words,
    tokens: Tokens,
    left: Int64s,
    right: Int64s,
    synonym: float,
    antonym: float,
    likeness: float,
) -> ComparedWords:
    """All that a score needs of the pairs of texts `left[i]` and `right[i]`.

    From the strengths `synonym` and `antonym`, words count as such. From `likeness`, the root of
    their cosine, they make like surroundings for a conflict.
    """
    starts, slots, cells = tokens.starts, 0, 0
    for number in range(len(left)):
        n = starts[left[number] + 1] - starts[left[number]]
        m = starts[right[number] + 1] - starts[right[number]]
        slots, cells = slots + n + m, cells + n * m
    token_of, sides = np.empty(slots, np.int64), np.empty(slots, np.int64)
    twins, rivals = np.empty(slots, np.int64), np.empty((slots, 2), np.int64)
    candidates = np.empty((cells, 2), np.int64)
    width = _FIRST_RELATION + words.relation_count + 1
    features = np.empty((cells, width), np.float32)
    conflicts = np.zeros((len(left), _ORDER + 1), np.float64)
    dense = np.zeros(words.vector_width, np.int16)
    end = filled = 0
    for number in range(len(left)):
        first = end
        for side in range(2):
            text, split = right[number] if side else left[number], end - first
            for token in range(starts[text], starts[text + 1]):
                token_of[end], sides[end] = token, 2 * number + side
                end += 1
        pair = _pair(words, tokens, token_of[first:end], split, twins[first:], rivals[first:])
        relations = _relations(words, pair)
        _find_partners(words, pair, relations, (synonym, antonym))
        added = _describe(words, pair, relations, candidates[filled:], features[filled:])
        _cosines(words, pair, candidates[filled : filled + added], features[filled:], dense)
        alike = pair.kinship > 0
        for row in range(filled, filled + added):
            i, j = candidates[row, 0], candidates[row, 1]
            if features[row, -1] > likeness or relations[i, j, _HYPERNYM] > synonym:
                alike[i, j] = alike[j, i] = True
            candidates[row, 0], candidates[row, 1] = first + i, first + j
        filled += added
        _find_rivals(words.values, pair, alike, conflicts[number])
        for i in range(len(pair.words)):
            if pair.rivals[i, 0] == _NUMBER:  # "Order 1 came" and "Order 2 never came"
                alike[i, pair.rivals[i, 1]] = True
        conflicts[number, _NEGATION] = _find_negations(pair, alike)
        conflicts[number, _ORDER] = _crossings(pair)
    return ComparedWords(
        token_of, sides, twins, rivals, candidates[:filled], features[:filled], conflicts
    )


@inner
def _pair(
    words: Words,
    tokens: Tokens,
    token_of: np.ndarray,
    split: int,
    twins: np.ndarray,
    rivals: np.ndarray,
) -> _Pair:
    size = len(token_of)
    word_of, classes = np.empty(size, np.int64), np.empty(size, np.int64)
    places, scopes = np.empty(size, np.int64), np.empty(size, np.int64)
    partners, positions = np.empty(size, np.int64), np.empty(size, np.float64)
    neighbours, kinship = np.empty((size, 2), np.int64), np.zeros((size + 1, size + 1), np.int8)
    for i, token in enumerate(token_of):
        word_of[i], classes[i] = tokens.words[token], words.classes[tokens.words[token]]
        places[i], scopes[i] = tokens.places[token], tokens.scopes[token]
        positions[i] = tokens.positions[token]
        partners[i] = twins[i] = rivals[i, 0] = rivals[i, 1] = -1
    for direction in range(2):
        last = -1
        for step in range(size):
            i = size - 1 - step if direction else step
            neighbours[i, direction] = last if (last < split) == (i < split) else -1
            last = last if classes[i] else i
    return _Pair(
        split, word_of, classes, places, scopes, positions, neighbours, kinship, partners, twins,
        rivals,
    )  # fmt: skip


@inner
def _relations(words: Words, pair: _Pair) -> np.ndarray:
    """Left slots by slots by relations: the strongest meeting of their links in WordNet."""
    starts, targets = words.link_starts, words.link_targets
    kinds, weights = words.link_kinds, words.link_weights
    size, links = len(pair.words), 0
    relations = np.zeros((pair.split, size, words.relation_count), np.float32)
    for word in pair.words[: pair.split]:
        links += starts[word + 1] - starts[word]
    # The left text's links in a chained hash table, which those of the right text probe.
    heads, chain, count = np.zeros(_BUCKETS, np.int32), np.empty((links + 1, 3), np.int64), 0
    for j, word in enumerate(pair.words):
        for link in range(starts[word], starts[word + 1]):
            bucket = targets[link] & (_BUCKETS - 1)
            at = heads[bucket]
            if j < pair.split:
                heads[bucket] = count = count + 1
                chain[count, 0], chain[count, 1], chain[count, 2] = at, link, j
                continue
            while at:
                at, other, i = chain[at, 0], chain[at, 1], chain[at, 2]
                kind = words.relation_of_links[kinds[other], kinds[link]]
                if targets[other] == targets[link] and kind >= 0:
                    relations[i, j, kind] = max(
                        relations[i, j, kind], weights[other] * weights[link]
                    )
    return relations


@inner
def _find_partners(
    words: Words, pair: _Pair, relations: np.ndarray, least: tuple[float, float]
) -> None:
    """Fills in the kinship of the slots, their partners and their twins."""
    kinship, partners, listed = pair.kinship, pair.partners, words.opposites
    for i in range(pair.split):
        for j in range(pair.split, len(pair.words)):
            a, b, kin = pair.words[i], pair.words[j], 0
            synonym, antonym = relations[i, j, _SYNONYM], relations[i, j, _ANTONYM]
            are_listed = listed[a, 0] & listed[b, 1] | listed[a, 1] & listed[b, 0]
            are_listed |= words.denied[a] == words.stems[b] or words.denied[b] == words.stems[a]
            if a == b or pair.classes[i] == pair.classes[j] < 0:
                kin, pair.twins[i], pair.twins[j] = _SAME, j, i
            elif words.values[a] and words.values[b]:
                continue
            elif are_listed or antonym > max(least[_ANTONYM], synonym):
                kin = _CONTRARY
                if _is_negated(pair, i) != _is_negated(pair, j):
                    kin = _CANCELLED
                    relations[i, j, _SYNONYM], relations[i, j, _ANTONYM] = 1, 0
            elif synonym > least[_SYNONYM] or words.stems[a] == words.stems[b]:
                kin = _ALIKE
            kinship[i, j] = kinship[j, i] = kin
            if kin > kinship[i, partners[i]]:
                partners[i] = j
            if kin > kinship[j, partners[j]]:
                partners[j] = i


@inner
def _is_negated(pair: _Pair, i: int) -> bool:
    """Whether a slot is the first content word of a negation's scope, or that word's particle."""
    before = pair.neighbours[i, 0]
    if pair.classes[i] and before >= 0 and pair.scopes[before] == pair.scopes[i]:
        before = pair.neighbours[before, 0]
    return pair.scopes[i] >= 0 and (before < 0 or pair.scopes[before] != pair.scopes[i])


@inner
def _agreement(kinship: np.ndarray, neighbours: np.ndarray, i: int, j: int, crossed: int) -> int:
    """On how many sides the content words around two slots are akin."""
    before = kinship[neighbours[i, 0], neighbours[j, crossed]] > 0
    return before + (kinship[neighbours[i, 1], neighbours[j, 1 - crossed]] > 0)


@inner
def _find_rivals(values: np.ndarray, pair: _Pair, alike: np.ndarray, conflicts: np.ndarray) -> None:
    """Marks other numbers, and opposites, that stand in like surroundings."""
    kinship, near, partners = pair.kinship, pair.neighbours, pair.partners
    supports = np.zeros(len(partners), np.int32)
    for i in range(pair.split):
        for j in range(pair.split, len(partners)):
            are_numbers = values[pair.words[i]] > 0 and values[pair.words[j]] > 0
            if not are_numbers and kinship[i, j] != _CONTRARY:
                continue
            support = 2 * _agreement(alike, near, i, j, 0) + _agreement(alike, near, i, j, 1)
            support += max(near[i, 0], near[i, 1], near[j, 0], near[j, 1]) < 0
            if pair.classes[i] and pair.classes[j] and not alike[near[i, 0], near[j, 0]]:
                # Particles need the same verb, unless one comes last: "turn the light off".
                support *= min(near[i, 1], near[j, 1]) < 0
            free = (partners[i] < 0) + (partners[j] < 0)
            # "Turn on the light on the desk" has only one token for "on".
            is_particle = (
                min(pair.classes[i], pair.classes[j]) > 0
                and kinship[i - 1, j - 1] > 0 == pair.classes[i - 1]
            )
            if support and free + is_particle > 1:
                kind = _NUMBER if are_numbers else _OPPOSITE
                conflicts[kind] = 1
                for slot, other in ((i, j), (j, i)):
                    if support > supports[slot]:
                        supports[slot] = support
                        pair.rivals[slot, 0], pair.rivals[slot, 1] = kind, other


@inner
def _find_negations(pair: _Pair, alike: np.ndarray) -> bool:
    """Marks each scope whose first content word the other text affirms, or else its subject and
    all the rest, as "The drug is safe" does for "The drug does not seem safe"."""
    size, scopes, partners, kinship = len(pair.words), pair.scopes, pair.partners, pair.kinship
    # A negation of words that the other text lacks may be its way to say the same.
    loose_left = loose_right = found = False
    end = 0
    while end < size:
        start, end = end, end + 1
        while end < size and end != pair.split and scopes[end] == scopes[start]:
            end += 1
        if scopes[start] < 0:
            continue
        is_alone = pair.classes[start] < 0 and pair.twins[start] < 0
        agrees, content, affirmed, slot, other = False, 0, 0, -1, -1
        for i in range(start, end):
            j = partners[i]
            content += pair.classes[i] == 0
            if kinship[i, j] == _CANCELLED:
                agrees = True
                if is_alone:
                    pair.twins[start] = j
            elif pair.classes[i] == 0 <= j:
                agrees |= scopes[j] >= 0
                affirmed += 1
                if slot < 0:
                    slot, other = i, j
        subject = pair.neighbours[start, 0]
        has_subject = subject >= 0 and partners[subject] >= 0
        follows = start != 0 and start != pair.split and pair.places[start - 1] >= scopes[start] - 1
        if is_alone and not content and follows and (has_subject or subject < 0):
            slot, other = start, partners[start - 1]  # As in "The shop is not."
        elif other >= 0:
            distance = pair.places[slot] - scopes[start]
            is_head = _is_negated(pair, slot) and distance <= _REACH
            is_whole = has_subject and affirmed + 1 == content and distance <= _REACH + 1
            if not is_whole and not (is_head and _has_company(pair, alike, slot, other)):
                other = -1
        if not agrees and other >= 0:
            pair.rivals[slot, 0], pair.rivals[slot, 1] = _NEGATION, other
        elif not agrees and (content or follows):
            loose_left |= start < pair.split
            loose_right |= start >= pair.split
    for i in range(size):
        if pair.rivals[i, 0] == _NEGATION and (loose_right if i < pair.split else loose_left):
            pair.rivals[i, 0] = pair.rivals[i, 1] = -1
        found |= pair.rivals[i, 0] == _NEGATION
    return found


@inner
def _has_company(pair: _Pair, alike: np.ndarray, i: int, j: int) -> bool:
    """Whether two slots have like neighbours, a neighbour with a partner, or one has none."""
    if _agreement(alike, pair.neighbours, i, j, 0) or _agreement(alike, pair.neighbours, i, j, 1):
        return True
    for slot in (i, j):
        before, after = pair.neighbours[slot, 0], pair.neighbours[slot, 1]
        for near in (before, after):
            if max(before, after) < 0 or (near >= 0 and pair.partners[near] >= 0):
                return True
    return False


@inner
def _crossings(pair: _Pair) -> float:
    """How often two shared content words stand in the opposite order, from 0 to below 1."""
    crossings, comparisons = 0, 1
    for i in range(pair.split):
        for k in range(i):
            if pair.classes[i] == pair.classes[k] == 0 <= min(pair.twins[i], pair.twins[k]):
                crossings += pair.twins[i] < pair.twins[k]
                comparisons += 1
    return crossings / comparisons


@inner
def _describe(
    words: Words, pair: _Pair, relations: np.ndarray, candidates: np.ndarray, features: np.ndarray
) -> int:
    """Lists the slots that may match, with their features, and says how many there are."""
    trigrams, starts, kinship, count = words.trigrams, words.trigram_starts, pair.kinship, 0
    # Among many words, the best match is more often one by chance.
    choices = np.log(max(pair.split * (len(pair.words) - pair.split), 25) / 100) / 2
    for i in range(pair.split):
        for j in range(pair.split, len(pair.words)):
            may_match = pair.classes[i] == pair.classes[j] or kinship[i, j] > 0
            if not may_match or min(pair.twins[i], pair.twins[j]) >= 0:
                continue
            a, b, shared, category = pair.words[i], pair.words[j], 0, 0.0
            in_a, in_b = starts[a + 1] - starts[a] - 2, starts[b + 1] - starts[b] - 2
            low, high = min(words.values[a], words.values[b]), max(words.values[a], words.values[b])
            for p in range(starts[a], starts[a] + in_a):
                for q in range(starts[b], starts[b] + in_b):
                    shared += trigrams[p] == trigrams[q]
            shared = 0 if low else min(shared, in_a, in_b)
            for k in range(words.categories.shape[1]):
                category += words.categories[a, k] * words.categories[b, k]
            closest = max(kinship[i, pair.partners[i]], kinship[j, pair.partners[j]])
            described = (
                1.0 * (words.stems[a] == words.stems[b] and not low),
                1.0 * (words.lemmas[a] == words.lemmas[b] > 0),
                shared / np.sqrt(in_a * in_b),
                shared / min(in_a, in_b) * (shared > 1),
                1.0 * (low > 0),
                low / high if 0 < high < np.inf else 0.0,
                1.0 * (pair.classes[i] != 0 or pair.classes[j] != 0),
                min(words.idf[a], words.idf[b]),
                max(words.idf[a], words.idf[b]),
                category,
                abs(pair.positions[i] - pair.positions[j]),
                1.0 * (closest > max(kinship[i, j], 0)),
                _agreement(kinship, pair.neighbours, i, j, 0) / 2,
                1.0 * (kinship[i, j] == _CONTRARY),
                choices,
            )
            for k, value in enumerate(described):
                features[count, k] = value
            for k in range(words.relation_count):
                features[count, _FIRST_RELATION + k] = relations[i, j, k]
            candidates[count, 0], candidates[count, 1] = i, j
            count += 1
    return count


@inner
def _cosines(
    words: Words, pair: _Pair, candidates: np.ndarray, features: np.ndarray, dense: np.ndarray
) -> None:
    """The roots of the cosines. Each left word is spread out in `dense`, and then wiped."""
    columns, values, starts = words.vector_columns, words.vector_values, words.vector_starts
    for row in range(len(candidates)):
        i, b, product = candidates[row, 0], pair.words[candidates[row, 1]], 0
        first, end = starts[pair.words[i]], starts[pair.words[i] + 1]
        if row == 0 or candidates[row - 1, 0] != i:
            for at in range(first, end):
                dense[columns[at]] = values[at]
        for at in range(starts[b], starts[b + 1]):
            product += dense[columns[at]] * values[at]
        features[row, -1] = np.sqrt(max(product, 0)) / VECTOR_SCALE
        if row == len(candidates) - 1 or candidates[row + 1, 0] != i:
            for at in range(first, end):
                dense[columns[at]] = 0
