"""Compares the words of pairs of texts: which are the same, which may match, and which conflict.

The kernels share one file because their cache does not notice a change in another.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.matcher import OPPOSED, SIMILAR, SYNONYMOUS, Evidence
from esa_lucene.alignment.words import Uses, WordBatch, Words
from esa_lucene.kernels import Float32Matrix, Float64s, Int64s, allocating_inner, inner, kernel

PAIR_FEATURES = (
    "same stem", "trigrams", "contained", "both numbers", "number ratio", "function words",
    "lower idf", "higher idf", "distance", "one is taken", "neighbours agree", "opposite",
    "choices",
)  # fmt: skip
CONFLICTS = ("negation", "number", "opposite", "swap")
PENALTIES = (*CONFLICTS, "order")
"""Shared words in another order are no conflict, but lower a score a little."""
_NEGATION, _NUMBER, _OPPOSITE, _SWAP, _ORDER = range(len(PENALTIES))
_FIRST_EVIDENCE = len(PAIR_FEATURES)
# How close two words are. Opposites are cancelled in "not safe" and "unsafe".
_CONTRARY, _CANCELLED, _ALIKE, _SAME = -1, 1, 2, 3
_REACH = 3  # Of a negation: as far as in "not in the house".


class Comparison(NamedTuple):
    """A slot is a use of a word in one pair of texts. A candidate is two slots that may match."""

    uses: np.ndarray
    sides: np.ndarray  # Twice the pair's number, plus 1 in the right text
    equals: np.ndarray  # The pair's slot that says the same, or -1
    partners: np.ndarray  # The pair's slot that is closest, or -1
    conflicts: np.ndarray  # The kind that a slot is in, and the pair's slot against it; or -1
    candidates: np.ndarray
    features: np.ndarray  # Candidates by `PAIR_FEATURES`, and then by the matchers' own
    penalised: np.ndarray  # Pairs by `PENALTIES`, from 0 to 1


def compare(
    batch: WordBatch,
    evidence: Sequence[Evidence],
    left: np.ndarray,
    right: np.ndarray,
    idf: np.ndarray | None = None,
) -> Comparison:
    """The pairs of texts `left[i]` and `right[i]`. `idf` has a value for each word."""
    a, b = _open_pairs(batch.words, batch.uses, left, right)
    found = [known.of_pairs(a, b) for known in evidence]
    features = np.hstack([np.empty((len(a), 0), np.float32), *(values for values, _ in found)])
    verdicts = np.array([np.zeros(len(a), int), *(verdicts for _, verdicts in found)])
    verdicts = np.where(verdicts.min(axis=0) == OPPOSED, OPPOSED, verdicts.max(axis=0))
    idf = np.zeros(len(batch.spellings)) if idf is None else idf
    return _compare(batch.words, batch.uses, idf, left, right, features, verdicts)


class _Pair(NamedTuple):
    split: int  # The number of slots in the left text
    uses: np.ndarray
    words: np.ndarray
    classes: np.ndarray
    places: np.ndarray
    scopes: np.ndarray
    follows: np.ndarray
    are_listed: np.ndarray
    neighbours: np.ndarray  # The content words before and after each slot, or -1
    closeness: np.ndarray  # Slots by slots, with a last row and column of zeros for -1
    similar: np.ndarray  # The same, for whether they make like surroundings
    partners: np.ndarray
    equals: np.ndarray
    conflicts: np.ndarray
    rows: np.ndarray  # Left slots by slots: their row among `_open_pairs`, or -1
    supports: np.ndarray  # How alike the surroundings of each slot's conflict are
    is_shared: np.ndarray  # Whether the other text has a slot's word


@inner
def _sizes(starts: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple[int, int]:
    """The number of slots in some pairs of texts, and the number of pairs of slots."""
    slots = cells = 0
    for number in range(len(left)):
        n = starts[left[number] + 1] - starts[left[number]]
        m = starts[right[number] + 1] - starts[right[number]]
        slots, cells = slots + n + m, cells + n * m
    return slots, cells


@kernel
def _open_pairs(words: Words, uses: Uses, left: Int64s, right: Int64s) -> np.ndarray:
    """The pairs of content words that matchers are asked about: those of which the other text
    lacks at least one."""
    found, count = np.empty((2, _sizes(uses.starts, left, right)[1]), np.int64), 0
    last_pair = np.full((2, len(words.classes)), -1)
    for number in range(len(left)):
        ours = range(uses.starts[left[number]], uses.starts[left[number] + 1])
        theirs = range(uses.starts[right[number]], uses.starts[right[number] + 1])
        for side, text_uses in enumerate((ours, theirs)):
            for use in text_uses:
                last_pair[side, uses.words[use]] = number
        for i in ours:
            for j in theirs:
                a, b = uses.words[i], uses.words[j]
                are_shared = last_pair[1, a] == last_pair[0, b] == number
                if not (words.classes[a] or words.classes[b] or are_shared):
                    found[0, count], found[1, count], count = i, j, count + 1
    return found[:, :count]


@kernel
def _compare(
    words: Words,
    uses: Uses,
    idf: Float64s,
    left: Int64s,
    right: Int64s,
    evidence: Float32Matrix,
    verdicts: Int64s,
) -> Comparison:
    slots, cells = _sizes(uses.starts, left, right)
    use_of, sides, equals, partners = np.full((4, slots), -1)
    conflicts, candidates = np.full((slots, 2), -1), np.empty((cells, 2), np.int64)
    features = np.empty((cells, _FIRST_EVIDENCE + evidence.shape[1]), np.float32)
    penalised = np.zeros((len(left), _ORDER + 1))
    end = filled = asked = 0
    for number in range(len(left)):
        first = end
        for side in range(2):
            text, split = right[number] if side else left[number], end - first
            for use in range(uses.starts[text], uses.starts[text + 1]):
                use_of[end], sides[end] = use, 2 * number + side
                end += 1
        span = slice(first, end)
        pair = _pair(
            words, uses, use_of[span], split, partners[span], equals[span], conflicts[span]
        )
        asked = _find_evidence_rows(pair, asked)
        _find_partners(words, uses, pair, verdicts)
        room = candidates[filled:], features[filled:]
        added = _describe(words, uses, idf, pair, evidence, verdicts, *room)
        for row in range(filled, filled + added):
            candidates[row, 0], candidates[row, 1] = (
                first + candidates[row, 0],
                first + candidates[row, 1],
            )
        filled += added
        _find_contrasts(words, uses, pair, penalised[number])
        penalised[number, _NEGATION] = _find_negations(pair)
        penalised[number, _SWAP] = _find_swaps(pair)
        penalised[number, _ORDER] = _crossings(pair)
    return Comparison(
        use_of,
        sides,
        equals,
        partners,
        conflicts,
        candidates[:filled],
        features[:filled],
        penalised,
    )


@allocating_inner
def _pair(
    words: Words,
    uses: Uses,
    use_of: np.ndarray,
    split: int,
    partners: np.ndarray,
    equals: np.ndarray,
    conflicts: np.ndarray,
) -> _Pair:
    size = len(use_of)
    word_of, classes, places, scopes, follows, are_listed = np.empty((6, size), np.int64)
    neighbours = np.empty((size, 2), np.int64)
    closeness, similar = np.zeros((2, size + 1, size + 1), np.int8)
    for i, use in enumerate(use_of):
        word_of[i], classes[i] = uses.words[use], words.classes[uses.words[use]]
        places[i], scopes[i] = uses.places[use], uses.scopes[use]
        follows[i], are_listed[i] = uses.follows[use], uses.are_listed[use]
    for direction in range(2):
        last = -1
        for step in range(size):
            i = size - 1 - step if direction else step
            neighbours[i, direction] = last if (last < split) == (i < split) else -1
            last = last if classes[i] else i
    return _Pair(
        split, use_of, word_of, classes, places, scopes, follows, are_listed, neighbours, closeness,
        similar, partners, equals, conflicts, np.full((split, size), -1), np.zeros(size, np.int64),
        np.zeros(size, np.bool_),
    )  # fmt: skip


@inner
def _find_evidence_rows(pair: _Pair, row: int) -> int:
    """Fills in `rows`, from the pair's first. Returns the next pair's first row."""
    is_shared = pair.is_shared
    for i in range(pair.split):
        for j in range(pair.split, len(pair.words)):
            if pair.words[i] == pair.words[j]:
                is_shared[i] = is_shared[j] = True
    for i in range(pair.split):
        for j in range(pair.split, len(pair.words)):
            if not (pair.classes[i] or pair.classes[j] or (is_shared[i] and is_shared[j])):
                pair.rows[i, j], row = row, row + 1
    return row


@inner
def _find_partners(words: Words, uses: Uses, pair: _Pair, verdicts: np.ndarray) -> None:
    """Fills in how close the slots are, their partners, and those that say the same."""
    closeness, partners, listed = pair.closeness, pair.partners, words.opposites
    for i in range(pair.split):
        for j in range(pair.split, len(pair.words)):
            a, b, close = pair.words[i], pair.words[j], 0
            verdict = verdicts[pair.rows[i, j]] if pair.rows[i, j] >= 0 else 0
            are_opposed = listed[a, 0] & listed[b, 1] | listed[a, 1] & listed[b, 0]
            are_opposed |= words.denied[a] == words.keys[b] or words.denied[b] == words.keys[a]
            if a == b or pair.classes[i] == pair.classes[j] < 0:
                close = _SAME
            elif words.sizes[a] and words.sizes[b]:
                close = _SAME * _are_one_amount(words, uses, pair, i, j)
            elif words.units[a] == words.units[b] > 0 and (pair.classes[i] or pair.classes[j]):
                close = _SAME  # "$" and "dollars"
            elif are_opposed or verdict == OPPOSED or (words.symbols[a] and words.symbols[b]):
                close = _CANCELLED if _is_negated(pair, i) != _is_negated(pair, j) else _CONTRARY
                close *= not _have_other_subjects(words, pair.follows[i], pair.follows[j])
            elif verdict == SYNONYMOUS or words.keys[a] == words.keys[b]:
                close = _ALIKE
            closeness[i, j] = closeness[j, i] = close
            pair.similar[i, j] = pair.similar[j, i] = close > 0 or verdict == SIMILAR
            if close > closeness[i, partners[i]]:
                partners[i] = j
            if close > closeness[j, partners[j]]:
                partners[j] = i
    for i, j in enumerate(partners):
        if closeness[i, j] in (_SAME, _CANCELLED):
            pair.equals[i] = j
            is_scaled = pair.words[i] != pair.words[j] and uses.amounts[pair.uses[i]] > 0
            if is_scaled and i + 1 < len(partners) and pair.places[i + 1] == pair.places[i]:
                pair.equals[i + 1] = j  # The "m" of "1.4m"


@inner
def _are_one_amount(words: Words, uses: Uses, pair: _Pair, i: int, j: int) -> bool:
    """As "1.4m" and "1.4 million" are."""
    for scaled, plain in ((i, j), (j, i)):
        if abs(uses.amounts[pair.uses[scaled]] + 1 - words.sizes[pair.words[plain]]) < 0.5:
            return True
    return False


@inner
def _have_other_subjects(words: Words, before_one: int, before_other: int) -> bool:
    """Opposites that are said of two persons may be one deed from its two sides: "I won" and "you
    lost"."""
    are_pronouns = words.are_pronouns[before_one] and words.are_pronouns[before_other]
    differ = words.keys[before_one] != words.keys[before_other]
    return bool(min(before_one, before_other) >= 0 and are_pronouns and differ)


@inner
def _is_negated(pair: _Pair, i: int) -> bool:
    """Whether a slot is the first content word of a negation's scope, or that word's particle."""
    before = pair.neighbours[i, 0]
    if pair.classes[i] and before >= 0 and pair.scopes[before] == pair.scopes[i]:
        before = pair.neighbours[before, 0]
    return pair.scopes[i] >= 0 and (before < 0 or pair.scopes[before] != pair.scopes[i])


@inner
def _agreement(close: np.ndarray, neighbours: np.ndarray, i: int, j: int, crossed: int) -> int:
    """On how many sides the content words around two slots are close."""
    before = close[neighbours[i, 0], neighbours[j, crossed]] > 0
    return before + (close[neighbours[i, 1], neighbours[j, 1 - crossed]] > 0)


@inner
def _find_contrasts(words: Words, uses: Uses, pair: _Pair, penalised: np.ndarray) -> None:
    """Marks other numbers, one number in two units, and opposites, in like surroundings."""
    closeness = pair.closeness
    similar = pair.similar
    near = pair.neighbours
    partners = pair.partners
    supports = pair.supports
    for i in range(pair.split):
        for j in range(pair.split, len(partners)):
            are_numbers = words.sizes[pair.words[i]] > 0 and words.sizes[pair.words[j]] > 0
            if not are_numbers and closeness[i, j] != _CONTRARY:
                continue
            support = 2 * _agreement(similar, near, i, j, 0) + _agreement(similar, near, i, j, 1)
            support += max(near[i, 0], near[i, 1], near[j, 0], near[j, 1]) < 0
            if pair.classes[i] and pair.classes[j] and not similar[near[i, 0], near[j, 0]]:
                # Particles need the same verb, unless one comes last: "turn the light off".
                support *= min(near[i, 1], near[j, 1]) < 0
            # A word with a partner may still stand in the other's place, as "on" has one use in
            # "Turn on the light on the desk", and 2 has two in "Room 2 has 2 beds".
            is_in_place = _agreement(closeness, near, i, j, 0) == 2 and are_numbers
            if min(pair.classes[i], pair.classes[j]) > 0 and i > 0 and j > pair.split:
                is_in_place = (
                    closeness[i - 1, j - 1] > 0 == pair.classes[i - 1] == pair.classes[j - 1]
                )
            is_contrast = (partners[i] < 0) + (partners[j] < 0) + is_in_place > 1
            if pair.words[i] == pair.words[j]:
                is_contrast = _has_a_unit_of_its_own(uses, pair, i) and _has_a_unit_of_its_own(
                    uses, pair, j
                )
                support += 1
            if support and is_contrast:
                kind = _NUMBER if are_numbers else _OPPOSITE
                penalised[kind] = 1
                for slot, other in ((i, j), (j, i)):
                    if support > supports[slot]:
                        supports[slot] = support
                        pair.conflicts[slot, 0], pair.conflicts[slot, 1] = kind, other
    for i in range(len(partners)):
        if pair.conflicts[i, 0] == _NUMBER:  # "Order 1 came" and "Order 2 never came"
            similar[i, pair.conflicts[i, 1]] = True


@inner
def _has_a_unit_of_its_own(uses: Uses, pair: _Pair, i: int) -> bool:
    """Whether a number has a unit that the other text nowhere gives to that number."""
    unit = uses.units[pair.uses[i]]
    for j in range(len(pair.words)):
        if pair.closeness[i, j] == _SAME and uses.units[pair.uses[j]] == unit:
            return False
    return unit > 0


@inner
def _find_negations(pair: _Pair) -> bool:
    """Marks each scope whose first content word the other text affirms, or else its subject and
    all the rest, as "The drug is safe" does for "The drug does not seem safe"."""
    size, scopes, partners = len(pair.words), pair.scopes, pair.partners
    # A negation of words that the other text lacks may be its way to say the same.
    loose_left = loose_right = found = False
    end = 0
    while end < size:
        start, end = end, end + 1
        while end < size and end != pair.split and scopes[end] == scopes[start]:
            end += 1
        if scopes[start] < 0:
            continue
        is_alone = pair.classes[start] < 0 and pair.equals[start] < 0
        agrees, content, affirmed, slot, other = False, 0, 0, -1, -1
        for i in range(start, end):
            j = partners[i]
            content += pair.classes[i] == 0
            if pair.closeness[i, j] == _CANCELLED:
                agrees = True
                if is_alone:
                    pair.equals[start] = j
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
            if not is_whole and not (is_head and _has_company(pair, slot, other)):
                other = -1
        if not agrees and other >= 0:
            pair.conflicts[slot, 0], pair.conflicts[slot, 1] = _NEGATION, other
        elif not agrees and (content or follows):
            loose_left |= start < pair.split
            loose_right |= start >= pair.split
    for i in range(size):
        if pair.conflicts[i, 0] == _NEGATION and (loose_right if i < pair.split else loose_left):
            pair.conflicts[i, 0] = pair.conflicts[i, 1] = -1
        found |= pair.conflicts[i, 0] == _NEGATION
    return found


@inner
def _has_company(pair: _Pair, i: int, j: int) -> bool:
    """Whether two slots have like neighbours, a neighbour with a partner, or one has none."""
    near = pair.neighbours
    if _agreement(pair.similar, near, i, j, 0) or _agreement(pair.similar, near, i, j, 1):
        return True
    for slot in (i, j):
        for other in (near[slot, 0], near[slot, 1]):
            if max(near[slot, 0], near[slot, 1]) < 0 or (other >= 0 and pair.partners[other] >= 0):
                return True
    return False


@inner
def _counterpart(pair: _Pair, i: int, is_left: bool) -> int:
    """The partner of a slot on that side, if each is the other's. Else -2, which borders none."""
    if not (0 <= i < pair.split if is_left else pair.split <= i < len(pair.words)):
        return -2
    j = pair.partners[i]
    return j if j >= 0 and pair.partners[j] == i else -2


@inner
def _phrase_end(pair: _Pair, i: int, step: int) -> int:
    """How far the left slots from `i` on, in one direction, stand together on the right too."""
    while _counterpart(pair, i + step, True) == pair.partners[i] + step >= 0:
        i += step
    return i


@inner
def _phrase_swapped_with(pair: _Pair, first: int, end: int) -> tuple[int, int]:
    """The first and last slot of the later phrase that has changed places with one, or -1."""
    theirs = pair.partners
    before = _counterpart(pair, theirs[first] - 1, False)
    last = _counterpart(pair, _counterpart(pair, end + 1, True) - 1, False)
    if end < before < last and _phrase_end(pair, last, -1) == before + 1:
        return (before + 1, last) if theirs[end + 1] <= theirs[before] else (-1, -1)
    # Words that a text has used before have no slot, as "to" in "I want to fly from Rome to Oslo".
    # The parts of "3-1" have one place.
    between = pair.places[end + 1] - pair.places[end]
    if before > end and _phrase_end(pair, before, -1) == end + 1:  # noqa: SIM102
        if 1 != between == pair.places[theirs[first]] - pair.places[theirs[before]]:
            return end + 1, before
    return -1, -1


@inner
def _find_swaps(pair: _Pair) -> bool:
    """Marks two phrases that have changed places around the same words, as in "from London to
    Paris". The first word of the span is marked against its last, in each text."""
    found, theirs = False, pair.partners
    listed, follows = pair.are_listed, pair.follows
    for end in range(pair.split - 1):
        if _counterpart(pair, end, True) < 0:
            continue
        first = _phrase_end(pair, end, -1)
        later, last = _phrase_swapped_with(pair, first, end)
        if later < 0:
            continue
        # The items of a list have no roles, and nor have those of "in Paris in May".
        is_list = listed[end + 1] and listed[later]
        is_list |= listed[theirs[last] + 1] and listed[theirs[first]]
        is_bridged = later == end + 1 and pair.places[later] > pair.places[end]
        is_list |= is_bridged and follows[first] == follows[later]
        has_moved = is_bridged and follows[later] != follows[theirs[first]]
        if not (is_list or has_moved):
            found = True
            for slot, other in ((first, last), (theirs[later], theirs[end])):
                pair.conflicts[slot, 0], pair.conflicts[slot, 1] = _SWAP, other
    return found


@inner
def _is_shared_content(pair: _Pair, i: int) -> bool:
    j = _counterpart(pair, i, True)
    return j >= 0 and pair.words[i] == pair.words[j] and not pair.classes[i]


@inner
def _crossings(pair: _Pair) -> float:
    """How often two shared content words stand in the opposite order, from 0 to below 1."""
    crossings, comparisons = 0, 1
    for i in range(pair.split):
        for earlier in range(i if _is_shared_content(pair, i) else 0):
            if _is_shared_content(pair, earlier):
                crossings += pair.partners[i] < pair.partners[earlier]
                comparisons += 1
    return crossings / comparisons


@inner
def _describe(
    words: Words,
    uses: Uses,
    idf: np.ndarray,
    pair: _Pair,
    evidence: np.ndarray,
    verdicts: np.ndarray,
    candidates: np.ndarray,
    features: np.ndarray,
) -> int:
    """Lists the slots that may match, with their features, and says how many there are."""
    trigrams, starts, closeness, count = words.trigrams, words.trigram_starts, pair.closeness, 0
    # Among many words, the best match is more often one by chance.
    choices = np.log(max(pair.split * (len(pair.words) - pair.split), 25) / 100) / 2
    for i in range(pair.split):
        for j in range(pair.split, len(pair.words)):
            may_match = pair.classes[i] == pair.classes[j] or closeness[i, j] > 0
            if not may_match or min(pair.equals[i], pair.equals[j]) >= 0:
                continue
            a, b, shared, row = pair.words[i], pair.words[j], 0, pair.rows[i, j]
            in_a, in_b = starts[a + 1] - starts[a] - 2, starts[b + 1] - starts[b] - 2
            low, high = min(words.sizes[a], words.sizes[b]), max(words.sizes[a], words.sizes[b])
            for p in range(starts[a], starts[a] + in_a):
                for q in range(starts[b], starts[b] + in_b):
                    shared += trigrams[p] == trigrams[q]
            shared = 0 if low else min(shared, in_a, in_b)
            if row >= 0 and not (verdicts[row] or closeness[i, j] or shared > 1 or low):
                continue
            closest = max(closeness[i, pair.partners[i]], closeness[j, pair.partners[j]])
            described = (
                1.0 * (words.keys[a] == words.keys[b] and not low),
                shared / np.sqrt(in_a * in_b),
                shared / min(in_a, in_b) * (shared > 1),
                1.0 * (low > 0),
                low / high if 0 < high < np.inf else 0.0,
                1.0 * (pair.classes[i] != 0 or pair.classes[j] != 0),
                min(idf[a], idf[b]),
                max(idf[a], idf[b]),
                abs(uses.positions[pair.uses[i]] - uses.positions[pair.uses[j]]),
                1.0 * (closest > max(closeness[i, j], 0)),
                _agreement(closeness, pair.neighbours, i, j, 0) / 2,
                1.0 * (closeness[i, j] == _CONTRARY),
                choices,
            )
            for k, value in enumerate(described):
                features[count, k] = value
            for k in range(evidence.shape[1]):
                features[count, _FIRST_EVIDENCE + k] = evidence[row, k] if row >= 0 else 0
            candidates[count, 0], candidates[count, 1] = i, j
            count += 1
    return count
