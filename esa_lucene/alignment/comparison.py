"""Compares the words of pairs of texts: which are the same, which may match, and which conflict.

The kernels share one file because their cache does not notice a change in another.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.matcher import OPPOSED, SIMILAR, SYNONYMOUS, Evidence
from esa_lucene.alignment.words import Uses, WordBatch, Words
from esa_lucene.kernels import Float32Matrix, Float64s, Int64Matrix, Int64s, inner, kernel
from esa_lucene.sparse.rows import ragged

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
    starts, use_of = ragged(batch.starts, np.column_stack([left, right]).ravel())
    sizes, word_of = starts[1:] - starts[:-1], batch.uses["word"][use_of]
    slots = _Slots(starts, word_of, use_of, int(sizes[::2] @ sizes[1::2]))
    asked = _open_pairs(batch.words, slots)
    found = [each.of_pairs(*use_of[asked]) for each in evidence]
    count = asked.shape[1]
    features = np.hstack([np.empty((count, 0), np.float32), *(values for values, _ in found)])
    verdicts = np.array([np.zeros(count, int), *(verdicts for _, verdicts in found)])
    verdicts = np.where(verdicts.min(axis=0) == OPPOSED, OPPOSED, verdicts.max(axis=0))
    idf = np.zeros(len(batch.words)) if idf is None else idf
    known = batch.words, batch.uses, batch.trigrams, idf
    compared = _compare(*known, slots, asked, features, verdicts)
    return Comparison(use_of, np.repeat(np.arange(len(sizes)), sizes), *compared)


class _Slots(NamedTuple):
    """Each slot's word and use, by their numbers in the batch."""

    starts: Int64s  # Of each pair's left text, and then of its right one
    words: Int64s
    uses: Int64s
    cells: int  # The number of left and right slots that meet


class _Pair(NamedTuple):
    split: int  # The number of slots in the left text
    words: Words
    uses: Uses
    partners: np.ndarray
    equals: np.ndarray
    conflicts: np.ndarray
    neighbours: np.ndarray  # The content words before and after each slot, or -1
    closeness: np.ndarray  # Slots by slots, with a last row and column of zeros for -1
    similar: np.ndarray  # The same, for whether they make like surroundings
    rows: np.ndarray  # Left slots by slots: their place among `_open_pairs`, or -1


@kernel
def _open_pairs(words: Words, slots: _Slots) -> np.ndarray:
    """The left and the right slots that matchers are asked about: content words of which the other
    text lacks at least one."""
    starts, word_of, _, cells = slots
    found, count = np.empty((2, cells), np.int64), 0
    last_pair = np.full((2, len(words)), -1)
    for number in range(len(starts) // 2):
        first, split, end = starts[2 * number], starts[2 * number + 1], starts[2 * number + 2]
        for i in range(first, end):
            last_pair[int(i >= split), word_of[i]] = number
        for i in range(first, split):
            for j in range(split, end):
                a, b = word_of[i], word_of[j]
                are_shared = last_pair[1, a] == last_pair[0, b] == number
                if not (words[a].word_class or words[b].word_class or are_shared):
                    found[0, count], found[1, count], count = i, j, count + 1
    return found[:, :count]


@kernel
def _compare(
    words: Words,
    uses: Uses,
    trigrams: Int64s,
    idf: Float64s,
    slots: _Slots,
    asked: Int64Matrix,
    evidence: Float32Matrix,
    verdicts: Int64s,
) -> tuple[np.ndarray, ...]:
    """The fields of a `Comparison`, from `equals` on."""
    starts, word_of, use_of, cells = slots
    equals, partners = np.full((2, len(use_of)), -1)
    conflicts, candidates = np.full((len(use_of), 2), -1), np.empty((cells, 2), np.int64)
    features = np.empty((cells, _FIRST_EVIDENCE + evidence.shape[1]), np.float32)
    penalised = np.zeros((len(starts) // 2, _ORDER + 1))
    filled = row = 0
    for number in range(len(penalised)):
        first, end = starts[2 * number], starts[2 * number + 2]
        span, split, size = slice(first, end), starts[2 * number + 1] - first, end - first
        given = words[word_of[span]], uses[use_of[span]]
        found = partners[span], equals[span], conflicts[span]
        closeness, similar = np.zeros((2, size + 1, size + 1), np.int8)
        neighbours, rows = np.empty((size, 2), np.int64), np.full((split, size), -1)
        while row < asked.shape[1] and asked[0, row] < end:
            rows[asked[0, row] - first, asked[1, row] - first], row = row, row + 1
        pair = _Pair(split, *given, *found, neighbours, closeness, similar, rows)
        _find_neighbours(pair)
        _find_partners(pair, verdicts)
        room = candidates[filled:], features[filled:]
        filled += _describe(pair, first, trigrams, idf, evidence, verdicts, *room)
        _find_contrasts(pair, np.zeros(size, np.int64), penalised[number])
        penalised[number, _NEGATION] = _find_negations(pair)
        penalised[number, _SWAP] = _find_swaps(pair)
        penalised[number, _ORDER] = _crossings(pair)
    return equals, partners, conflicts, candidates[:filled], features[:filled], penalised


@inner
def _find_neighbours(pair: _Pair) -> None:
    size, split = len(pair.words), pair.split
    for direction in range(2):
        last = -1
        for step in range(size):
            i = size - 1 - step if direction else step
            pair.neighbours[i, direction] = last if (last < split) == (i < split) else -1
            last = last if pair.words[i].word_class else i


@inner
def _find_partners(pair: _Pair, verdicts: np.ndarray) -> None:
    """Fills in how close the slots are, their partners, and those that say the same."""
    closeness, partners, uses = pair.closeness, pair.partners, pair.uses
    for i in range(pair.split):
        for j in range(pair.split, len(uses)):
            verdict = verdicts[pair.rows[i, j]] if pair.rows[i, j] >= 0 else 0
            closeness[i, j] = closeness[j, i] = close = _closeness(pair, i, j, verdict)
            pair.similar[i, j] = pair.similar[j, i] = close > 0 or verdict == SIMILAR
            if close > closeness[i, partners[i]]:
                partners[i] = j
            if close > closeness[j, partners[j]]:
                partners[j] = i
    for i, j in enumerate(partners):
        if closeness[i, j] in (_SAME, _CANCELLED):
            pair.equals[i] = j
            is_scaled = uses[i].word != uses[j].word and uses[i].amount > 0
            if is_scaled and i + 1 < len(uses) and uses[i + 1].place == uses[i].place:
                pair.equals[i + 1] = j  # The "m" of "1.4m"


@inner
def _closeness(pair: _Pair, i: int, j: int, verdict: int) -> int:
    a, b, use_a, use_b = pair.words[i], pair.words[j], pair.uses[i], pair.uses[j]
    if use_a.word == use_b.word or a.word_class == b.word_class < 0:
        return _SAME
    if a.value == b.value and use_a.unit and use_b.unit:
        return _SAME  # "2.50 kg" and "2.5 kg"
    if a.magnitude and b.magnitude:  # "1.4m" and "1.4 million" are one amount.
        gaps = abs(use_a.amount + 1 - b.magnitude), abs(use_b.amount + 1 - a.magnitude)
        return _SAME * (gaps[0] < 0.5 or gaps[1] < 0.5)
    if a.unit == b.unit > 0 and (a.word_class or b.word_class):
        return _SAME  # "$" and "dollars"
    are_opposed = a.first_in & b.second_in | a.second_in & b.first_in
    are_opposed |= a.denied == b.key or b.denied == a.key
    if are_opposed or verdict == OPPOSED or (a.is_symbol and b.is_symbol):
        # Said of two persons, they may be one deed from its two sides: "I won" and "you lost".
        if 0 <= use_a.subject != use_b.subject >= 0:
            return 0
        return _CANCELLED if _is_negated(pair, i) != _is_negated(pair, j) else _CONTRARY
    return _ALIKE * (verdict == SYNONYMOUS or a.key == b.key)


@inner
def _is_negated(pair: _Pair, i: int) -> bool:
    """Whether a slot is the first content word of a negation's scope, or that word's particle."""
    before, uses, scope = pair.neighbours[i, 0], pair.uses, pair.uses[i].scope
    if pair.words[i].word_class and before >= 0 and uses[before].scope == scope:
        before = pair.neighbours[before, 0]
    return scope >= 0 and (before < 0 or uses[before].scope != scope)


@inner
def _agreement(close: np.ndarray, neighbours: np.ndarray, i: int, j: int, crossed: int) -> int:
    """On how many sides the content words around two slots are close."""
    before = close[neighbours[i, 0], neighbours[j, crossed]] > 0
    return before + (close[neighbours[i, 1], neighbours[j, 1 - crossed]] > 0)


@inner
def _find_contrasts(pair: _Pair, supports: np.ndarray, penalised: np.ndarray) -> None:
    """Marks other numbers, one number in two units, and opposites, in like surroundings.
    `supports` is room for how alike those of each slot's conflict are."""
    words, partners, near = pair.words, pair.partners, pair.neighbours
    closeness, similar = pair.closeness, pair.similar
    for i in range(pair.split):
        for j in range(pair.split, len(partners)):
            a, b = words[i], words[j]
            are_numbers = a.magnitude > 0 and b.magnitude > 0
            if not are_numbers and closeness[i, j] != _CONTRARY:
                continue
            support = 2 * _agreement(similar, near, i, j, 0) + _agreement(similar, near, i, j, 1)
            support += max(near[i, 0], near[i, 1], near[j, 0], near[j, 1]) < 0
            if a.word_class and b.word_class and not similar[near[i, 0], near[j, 0]]:
                # Particles need the same verb, unless one comes last: "turn the light off".
                support *= min(near[i, 1], near[j, 1]) < 0
            # A word with a partner may still stand in the other's place, as "on" has one use in
            # "Turn on the light on the desk", and 2 has two in "Room 2 has 2 beds".
            is_in_place = _agreement(closeness, near, i, j, 0) == 2 and are_numbers
            if min(a.word_class, b.word_class) > 0 and i > 0 and j > pair.split:
                follow_content = words[i - 1].word_class == words[j - 1].word_class == 0
                is_in_place = follow_content and closeness[i - 1, j - 1] > 0
            is_contrast = (partners[i] < 0) + (partners[j] < 0) + is_in_place > 1
            if pair.uses[i].word == pair.uses[j].word or (a.value == b.value and closeness[i, j]):
                is_contrast = _has_a_unit_of_its_own(pair, i) and _has_a_unit_of_its_own(pair, j)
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
def _has_a_unit_of_its_own(pair: _Pair, i: int) -> bool:
    """Whether a number has a unit that the other text nowhere gives to that number."""
    unit = pair.uses[i].unit
    for j in range(len(pair.words)):
        if pair.closeness[i, j] == _SAME and pair.uses[j].unit == unit:
            return False
    return unit > 0


@inner
def _find_negations(pair: _Pair) -> bool:
    """Marks each scope whose first content word the other text affirms, or else its subject and
    all the rest, as "The drug is safe" does for "The drug does not seem safe"."""
    size, words, uses, partners = len(pair.words), pair.words, pair.uses, pair.partners
    # A negation of words that the other text lacks may be its way to say the same.
    loose_left = loose_right = found = False
    end = 0
    while end < size:
        start, end, scope = end, end + 1, uses[end].scope
        while end < size and end != pair.split and uses[end].scope == scope:
            end += 1
        if scope < 0:
            continue
        is_alone = words[start].word_class < 0 and pair.equals[start] < 0
        agrees, content, affirmed, slot, other = False, 0, 0, -1, -1
        for i in range(start, end):
            j = partners[i]
            content += words[i].word_class == 0
            if pair.closeness[i, j] == _CANCELLED:
                agrees = True
                if is_alone:
                    pair.equals[start] = j
            elif words[i].word_class == 0 <= j:
                agrees |= uses[j].scope >= 0
                affirmed += 1
                if slot < 0:
                    slot, other = i, j
        subject = pair.neighbours[start, 0]
        has_subject = subject >= 0 and partners[subject] >= 0
        follows = start != 0 and start != pair.split and uses[start - 1].place >= scope - 1
        if is_alone and not content and follows and (has_subject or subject < 0):
            slot, other = start, partners[start - 1]  # As in "The shop is not."
        elif other >= 0:
            distance = uses[slot].place - scope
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
    theirs, uses = pair.partners, pair.uses
    before = _counterpart(pair, theirs[first] - 1, False)
    last = _counterpart(pair, _counterpart(pair, end + 1, True) - 1, False)
    if end < before < last and _phrase_end(pair, last, -1) == before + 1:
        return (before + 1, last) if theirs[end + 1] <= theirs[before] else (-1, -1)
    # Words that a text has used before have no slot, as "to" in "I want to fly from Rome to Oslo".
    # The parts of "3-1" have one place.
    between = uses[end + 1].place - uses[end].place
    if before > end and _phrase_end(pair, before, -1) == end + 1:  # noqa: SIM102
        if 1 != between == uses[theirs[first]].place - uses[theirs[before]].place:
            return end + 1, before
    return -1, -1


@inner
def _find_swaps(pair: _Pair) -> bool:
    """Marks two phrases that have changed places around the same words, as in "from London to
    Paris". The first word of the span is marked against its last, in each text."""
    found, theirs, uses = False, pair.partners, pair.uses
    for end in range(pair.split - 1):
        if _counterpart(pair, end, True) < 0:
            continue
        first = _phrase_end(pair, end, -1)
        later, last = _phrase_swapped_with(pair, first, end)
        if later < 0:
            continue
        # The items of a list have no roles, and nor have those of "in Paris in May".
        is_list = uses[end + 1].is_listed and uses[later].is_listed
        is_list |= uses[theirs[last] + 1].is_listed and uses[theirs[first]].is_listed
        is_bridged = later == end + 1 and uses[later].place > uses[end].place
        is_list |= is_bridged and uses[first].follows == uses[later].follows
        has_moved = is_bridged and uses[later].follows != uses[theirs[first]].follows
        if not (is_list or has_moved):
            found = True
            for slot, other in ((first, last), (theirs[later], theirs[end])):
                pair.conflicts[slot, 0], pair.conflicts[slot, 1] = _SWAP, other
    return found


@inner
def _is_shared_content(pair: _Pair, i: int) -> bool:
    j = _counterpart(pair, i, True)
    return j >= 0 and pair.uses[i].word == pair.uses[j].word and not pair.words[i].word_class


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
    pair: _Pair,
    first: int,
    trigrams: np.ndarray,
    idf: np.ndarray,
    evidence: np.ndarray,
    verdicts: np.ndarray,
    candidates: np.ndarray,
    features: np.ndarray,
) -> int:
    """Lists the slots that may match, numbered from the pair's `first`, with their features. Says
    how many there are."""
    uses, closeness, count = pair.uses, pair.closeness, 0
    # Among many words, the best match is more often one by chance.
    choices = np.log(max(pair.split * (len(uses) - pair.split), 25) / 100) / 2
    for i in range(pair.split):
        for j in range(pair.split, len(uses)):
            a, b, shared, row = pair.words[i], pair.words[j], 0, pair.rows[i, j]
            may_match = a.word_class == b.word_class or closeness[i, j] > 0
            if not may_match or min(pair.equals[i], pair.equals[j]) >= 0:
                continue
            low, high = min(a.magnitude, b.magnitude), max(a.magnitude, b.magnitude)
            for p in range(a.first_trigram, a.first_trigram + a.letters):
                for q in range(b.first_trigram, b.first_trigram + b.letters):
                    shared += trigrams[p] == trigrams[q]
            shared = 0 if low else min(shared, a.letters, b.letters)
            if row >= 0 and not (verdicts[row] or closeness[i, j] or shared > 1 or low):
                continue
            closest = max(closeness[i, pair.partners[i]], closeness[j, pair.partners[j]])
            described = (
                1.0 * (a.key == b.key and not low),
                shared / np.sqrt(a.letters * b.letters),
                shared / min(a.letters, b.letters) * (shared > 1),
                1.0 * (low > 0),
                low / high if 0 < high < np.inf else 0.0,
                1.0 * (a.word_class != 0 or b.word_class != 0),
                min(idf[uses[i].word], idf[uses[j].word]),
                max(idf[uses[i].word], idf[uses[j].word]),
                abs(uses[i].position - uses[j].position),
                1.0 * (closest > max(closeness[i, j], 0)),
                _agreement(closeness, pair.neighbours, i, j, 0) / 2,
                1.0 * (closeness[i, j] == _CONTRARY),
                choices,
            )
            for k, value in enumerate(described):
                features[count, k] = value
            for k in range(evidence.shape[1]):
                features[count, _FIRST_EVIDENCE + k] = evidence[row, k] if row >= 0 else 0
            candidates[count, 0], candidates[count, 1] = first + i, first + j
            count += 1
    return count
