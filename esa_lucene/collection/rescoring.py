"""What only the leading hits are read for: where the words stand, and their likeness."""

import numpy as np

from esa_lucene.kernels import Float32s, Float64s, Int32s, Int64s, allocating_inner, kernel
from esa_lucene.sparse.rows import Rows

_LEADERS, _LEADER_POWER, _NEIGHBOURS = 30, 6.0, 10
# Neighbours whose squared cosines add up to this get half their say.
_DOUBT = 0.05
# Two words count as near within so many others, but for only a part of what adjacent ones do.
_WINDOW, _NEAR = 4, 0.5
# A word gains this part of its weight by standing among the first, which are often a title.
_OPENING, _EARLY = 15, 0.2


def rescored(
    first: np.ndarray, main_words: Rows, most: int, feedback: float, smoothing: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each hit gains by its likeness to the leaders, and then moves towards the mean of its
    nearest. Gives the new scores, and the part of its first score that each keeps.

    The best `most` are compared, and any others tie with the last of those. The order of the hits
    changes nothing, and those that cannot be told apart get one score.
    """
    keys = main_words.sums(main_words.weights * (main_words.columns >> 8))
    order = np.lexsort((keys, -first))
    found = _rescored(first, keys, main_words, order, most, feedback, smoothing)
    return found[0], found[1]


@kernel
def position_gains(
    queries: Rows,
    firsts: Int64s,
    starts: Int64s,
    hashes: Int32s,
    dampings: Float32s,
) -> np.ndarray:
    """For each document: BM25 of the pairs of words that follow each other in its query, and a
    gain for each of the query's words in its opening.

    `queries` has the hashes and weights of their words, in order, and a pair weighs as much as its
    lighter word. Each query has the documents from its `firsts`, and each of those the `hashes`
    from its `starts`.
    """
    gains, slots = np.zeros(len(dampings), np.float32), np.zeros(1 << 16, np.int16)
    for query in range(len(firsts) - 1):
        words = range(queries.starts[query], queries.starts[query + 1])
        for slot, at in enumerate(words):
            slots[queries.columns[at]] = slot + 1
        counts = np.zeros((len(words) + 1, len(words) + 1), np.float32)
        for document in range(firsts[query], firsts[query + 1]):
            counts[:] = 0
            sequence = hashes[starts[document] : starts[document + 1]]
            for at in range(1, len(sequence)):
                later = slots[np.uint16(sequence[at])]
                for back in range(1, min(_WINDOW, at) + 1 if later else 0):
                    earlier = slots[np.uint16(sequence[at - back])]
                    counts[earlier, later] += 1 if back == 1 else _NEAR
                    counts[later, earlier] += _NEAR
            for at in words:
                for word in sequence[:_OPENING]:
                    if word == queries.columns[at]:
                        gains[document] += _EARLY * queries.weights[at]
                        break
            for at in range(words.start + 1, words.stop):
                earlier, later = slots[queries.columns[at - 1]], slots[queries.columns[at]]
                count = counts[earlier, later] * (earlier != later)
                weight = min(queries.weights[at - 1], queries.weights[at])
                gains[document] += weight * count / (count + dampings[document])
        for at in words:
            slots[queries.columns[at]] = 0
    return gains


@allocating_inner
def _likeness(words: Rows, order: np.ndarray) -> np.ndarray:
    """The cosines of some rows, with idf among these alone. So no neighbours are stored, and none
    go stale when a collection changes. The diagonal is 0."""
    count, entries, size = len(order), 0, 16
    for row in order:
        entries += words.starts[row + 1] - words.starts[row]
    while size < 2 * entries:
        size *= 2
    hashes, df = np.full(size, -1, np.int32), np.zeros(size, np.int32)
    slots, entry = np.empty(entries, np.int32), 0
    for row in order:
        for at in range(words.starts[row], words.starts[row + 1]):
            slot = words.columns[at] & size - 1
            while hashes[slot] >= 0 and hashes[slot] != words.columns[at]:
                slot = slot + 1 & size - 1
            hashes[slot], slots[entry], entry = words.columns[at], slot, entry + 1
            df[slot] += 1
    idf = np.log((count + 1) / np.arange(1, 2 * count + 1)).astype(np.float32)
    # Each word's rows and weights lie together, from its `firsts` to its `ends`.
    firsts, total = hashes, 0
    for slot in range(size):
        firsts[slot], total = total, total + df[slot]
    ends, rows, weights = firsts.copy(), np.empty(entries, np.uint32), np.empty(entries, np.float32)
    cosines, entry = np.zeros((count, count), np.float32), 0
    for place, row in enumerate(order):
        row_weights = words.weights[words.starts[row] : words.starts[row + 1]]
        square = 1e-12
        sums = cosines[place]
        for at in range(len(row_weights)):
            square += (row_weights[at] * idf[min(df[slots[entry + at]], count) - 1]) ** 2
        factor = np.float32(square**-0.5)
        for at in range(len(row_weights)):
            slot = slots[entry + at]
            weight = row_weights[at] * idf[min(df[slot], count) - 1] * factor
            for other in range(np.uint32(firsts[slot]), np.uint32(ends[slot])):
                sums[rows[other]] += weight * weights[other]
            rows[ends[slot]], weights[ends[slot]] = place, weight
            ends[slot] += 1
        entry, sums[place] = entry + len(row_weights), 0
        for other in range(place):
            cosines[other, place] = sums[other]
    return cosines


@kernel
def _rescored(
    first: Float32s,
    keys: Float64s,
    words: Rows,
    order: Int64s,
    most: int,
    feedback: float,
    smoothing: float,
) -> np.ndarray:
    count, best = min(len(order), most), first[order[0]]
    cosines, fed = _likeness(words, order[:count]), np.zeros(count, np.float32)
    for leader in range(min(_LEADERS, count)):
        say = np.float32((first[order[leader]] / best) ** _LEADER_POWER)
        fed[leader] += say
        for place in range(count):
            fed[place] += say * cosines[leader, place]
    factor = feedback * best / fed.max()
    for place in range(count):
        fed[place] = first[order[place]] + factor * fed[place]
    found = np.zeros((2, len(order)), np.float32)
    nearest, places = np.empty(_NEIGHBOURS, np.float32), np.zeros(_NEIGHBOURS, np.int64)
    start, score, kept = 0, 0.0, 0.0
    for place in range(count):
        nearest[:], bar = 0, np.float32(0)
        for other, cosine in enumerate(cosines[place]):
            if cosine > bar:
                at = _NEIGHBOURS - 1
                while at and nearest[at - 1] < cosine:
                    nearest[at], places[at], at = nearest[at - 1], places[at - 1], at - 1
                nearest[at], places[at] = cosine, other
                bar = nearest[-1]
        total, said = 0.0, 0.0
        for at in range(_NEIGHBOURS):
            total, said = total + nearest[at] ** 2, said + nearest[at] ** 2 * fed[places[at]]
        # A hit counts as much as its nearest, or two that are alike would change places.
        factor = smoothing / (total + nearest[0] ** 2 + _DOUBT)
        retained = 1 - factor * total
        score, kept = score + retained * fed[place] + factor * said, kept + retained
        if place + 1 < count:
            this, following = order[place], order[place + 1]
            is_cut = len(order) > count and first[this] == first[order[-1]]
            if first[this] == first[following] and (is_cut or keys[this] == keys[following]):
                continue
        for row in order[start : place + 1 if place + 1 < count else len(order)]:
            found[0, row], found[1, row] = score / (place + 1 - start), kept / (place + 1 - start)
        start, score, kept = place + 1, 0.0, 0.0
    return found
