"""Weighted sums of sparse rows, cut to their largest entries: the inner loop of ESA.

There are two kernels, for sums that touch few columns and for sums that touch most. They add in
the same order, so a result is the same to the bit whichever runs, and in whatever batch.
"""

from typing import NamedTuple

import numpy as np

from esa_lucene.kernels import (
    Float32Matrix,
    Float32s,
    Int32s,
    Int64s,
    allocating_inner,
    inner,
    kernel,
)
from esa_lucene.sparse.rows import RowBuffer, Rows, offsets

# The sums of a tile of columns stay in the processor's first cache.
_TILE = 2048
# A row that fills this part of the columns is added faster as a dense array.
_FREQUENT = 1 / 9
_FEWEST_TILED = 12
_BUCKET_BITS = 10
_TINIEST = np.finfo(np.float32).tiny
# Multiplying by the first packs eight flags into a byte. The second finds a single bit's place.
_BYTES_TO_BITS, _DE_BRUIJN = np.uint64(0x0102040810204080), np.uint64(0x03F79D71B4CB0A89)
_BIT_PLACES = np.argsort([(int(_DE_BRUIJN) << bit) % 2**64 >> 58 for bit in range(64)])
_NO_ROWS, _NO_COUNTS = Rows.empty(), np.empty(0, np.float32)


class Matrix(NamedTuple):
    """Rows that lie in two places, such as on the disk and in memory. Those of `more` are numbered
    after the others. Each row's columns rise, and its weights are positive."""

    rows: Rows
    width: int
    more: Rows = _NO_ROWS

    def sizes(self, numbers: np.ndarray) -> np.ndarray:
        """The number of entries in some rows."""
        return _sizes(self, numbers)

    def weights_at(self, numbers: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The dense block of some rows by some columns."""
        return _weights_at(self, numbers, columns)


def product(bags: Rows, matrix: Matrix, most: int = 0, counts: np.ndarray | None = None) -> Rows:
    """`bags @ matrix`, with the `most` largest entries of each row, or all for 0. Of equal entries
    the earlier columns stay.

    `counts` has a number for each entry of `bags`. Where a bag's are not all 0, each column's sum
    is multiplied by the total of the counts whose rows have that column.
    """
    sizes = matrix.sizes(bags.columns)
    entries = np.diff(offsets(sizes)[bags.starts])
    limits = np.minimum(entries, min(most or matrix.width, matrix.width))
    counts = _NO_COUNTS if counts is None or not counts.any() else counts
    frequent = sizes > _FREQUENT * matrix.width
    if frequent.any():
        order = np.argsort(bags.spread(2 * np.arange(bags.height)) + frequent, kind="stable")
        bags = Rows(bags.starts, bags.columns[order], bags.weights[order])
        counts = counts[order] if len(counts) else counts
    longest = int(limits.max(initial=0))
    is_crowded = entries.sum() > bags.height * matrix.width / 2 and longest < matrix.width / 8
    if bags.height < _FEWEST_TILED or not is_crowded:
        results = RowBuffer.of(bags.height, int(limits.sum()))
        largest = int(min(entries.max(initial=0), matrix.width))
        _scattered_product(bags, counts, matrix, limits, largest, results)
        return results.rows()
    used, places = np.unique(bags.columns, return_inverse=True)
    is_dense = (sizes := matrix.sizes(used)) > _FREQUENT * matrix.width
    slots = np.where(is_dense, np.cumsum(is_dense), 0)
    by_tile = RowBuffer.of(-(-matrix.width // _TILE) * len(used), int(sizes[~is_dense].sum()))
    _sort_by_tile(matrix, used, slots, by_tile)
    best = RowBuffer.of(0, bags.height * 2 * longest)
    results = RowBuffer.of(bags.height, bags.height * longest)
    tiling = used[is_dense], slots, by_tile.rows()
    _tiled_product(bags.with_columns(places), counts, matrix, *tiling, longest, best, results)
    return results.rows()


def best_of_two_sums(
    a: Rows,
    of_a: Matrix,
    b: Rows,
    of_b: Matrix,
    shares: tuple[float, float],
    least: np.ndarray,
    mask: np.ndarray,
    most: int,
) -> tuple[Rows, np.ndarray]:
    """The `most` largest entries of each row of `x * a @ of_a + y * b @ of_b`, and their equals.

    Also gives each row's x and y. They bring the largest entry of each product to its share, unless
    it is below that row's `least` for the product. A `mask` that is not empty has a 0 for each
    column to leave out, and else a 1.
    """
    *rows, factors = _best_of_two_sums(a, of_a, b, of_b, np.array(shares), least, mask, most)
    return Rows(*rows), factors


def strongest(rows: Rows, most: int | np.ndarray) -> Rows:
    """Each row's `most` largest entries, or all for 0, in their order. Zeros are dropped."""
    sizes = rows.sizes
    limits = np.where(most, np.minimum(most, sizes), sizes)
    results = RowBuffer.of(rows.height, int(limits.sum()))
    _strongest(rows, limits, int(sizes.max(initial=0)), results)
    return results.rows()


def merged(rows: Rows, width: int | None = None) -> Rows:
    """With each row's columns rising, and the weights of a repeated column added up. A `width`
    saves time where most columns are in use."""
    if width is not None:
        return product(rows, Matrix(Rows.picking(np.arange(width)), width))
    used, places = np.unique(rows.columns, return_inverse=True)
    summed = merged(rows.with_columns(places), len(used))
    return summed.with_columns(used[summed.columns])


@allocating_inner
def _row(matrix: Matrix, number: int) -> tuple[np.ndarray, np.ndarray]:
    rows, height = matrix.rows, len(matrix.rows.starts) - 1
    if number >= height:
        rows, number = matrix.more, number - height
    first, end = rows.starts[number], rows.starts[number + 1]
    return rows.columns[first:end], rows.weights[first:end]


@kernel
def _sizes(matrix: Matrix, numbers: Int32s) -> np.ndarray:
    sizes, height = np.empty(len(numbers), np.int64), len(matrix.rows.starts) - 1
    for at, number in enumerate(numbers):
        if number < height:
            sizes[at] = matrix.rows.starts[number + 1] - matrix.rows.starts[number]
        else:
            sizes[at] = (
                matrix.more.starts[number - height + 1] - matrix.more.starts[number - height]
            )
    return sizes


@inner
def _first_from(columns: np.ndarray, column: int, low: int) -> int:
    """The place of the first of some rising columns that is not below `column`."""
    high = len(columns)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if columns[middle] < column else (low, middle)
    return low


@kernel
def _weights_at(matrix: Matrix, numbers: Int32s, wanted: Int32s) -> np.ndarray:
    block = np.zeros((len(numbers), len(wanted)), np.float32)
    for row, number in enumerate(numbers):
        columns, weights = _row(matrix, number)
        for place, column in enumerate(wanted):
            at = _first_from(columns, column, 0)
            if at < len(columns) and columns[at] == column:
                block[row, place] = weights[at]
    return block


class _Candidates(NamedTuple):
    """Room for one row's entries, and for picking among them."""

    columns: np.ndarray
    weights: np.ndarray
    flags: np.ndarray
    spare: np.ndarray


@allocating_inner
def _candidates(largest: int, digit: int) -> _Candidates:
    return _Candidates(
        np.empty(largest + 1, np.int32),
        np.empty(largest + 1, np.float32),
        np.empty(largest // 64 * 64 + 64, np.uint8),
        np.empty((1 << max(digit, _BUCKET_BITS)) + 2 * largest, np.int32),
    )


@inner
def _places_from(
    weights: np.ndarray, bar: np.float32, flags: np.ndarray, places: np.ndarray
) -> int:
    """List the places of the weights that reach `bar`, and count them.

    The comparisons are vectorised and packed into masks of 64, so that no branch depends on one.
    """
    blocks, found = -(-len(weights) // 64), np.uint64(0)
    for at in range(len(weights)):
        flags[at] = weights[at] >= bar
    for at in range(len(weights), 64 * blocks):
        flags[at] = 0
    eights = flags.view(np.uint64)
    for block in range(blocks):
        mask = np.uint64(0)
        for eight in range(8):
            byte = eights[np.uint64(8 * block + eight)] * _BYTES_TO_BITS >> np.uint64(56)
            mask |= byte << np.uint64(8 * eight)
        while mask:
            lowest = mask & (~mask + np.uint64(1))
            places[found] = 64 * block + _BIT_PLACES[lowest * _DE_BRUIJN >> np.uint64(58)]
            mask, found = mask ^ lowest, found + np.uint64(1)
    return int(np.int64(found))


@inner
def _keep_from(
    columns: np.ndarray, weights: np.ndarray, count: int, bar: np.float32, room: _Candidates
) -> int:
    """Move the entries that reach `bar` to the front, in their order, and count them."""
    places = room.spare
    kept = _places_from(weights[:count], bar, room.flags, places)
    for at in range(kept):
        columns[at], weights[at] = columns[np.uint32(places[at])], weights[np.uint32(places[at])]
    return kept


@inner
def _bar(weights: np.ndarray, rank: int, exact: bool, spare: np.ndarray) -> np.float32:
    """The `rank`th largest weight or, unless `exact`, a weight a little below it.

    It is a radix selection: the bits of floats that are not negative sort as the floats do.
    """
    buckets, bits = spare[: 1 << _BUCKET_BITS], weights.view(np.int32)
    low = high = bits[0]
    for at in range(len(bits)):
        low, high = min(low, bits[at]), max(high, bits[at])
    while low < high:
        shift, bucket = 0, high - low
        while bucket >= min(len(buckets), len(bits)):
            shift, bucket = shift + 1, bucket >> 1
        for at in range(bucket + 1):
            buckets[at] = 0
        for at in range(len(bits)):
            if low <= bits[at] <= high:
                buckets[np.uint32((bits[at] - low) >> shift)] += 1
        while buckets[bucket] < rank:
            rank, bucket = rank - buckets[bucket], bucket - 1
        low += bucket << shift
        high = min(high, low + (1 << shift) - 1) if exact else low
    spare[0] = low
    return max(spare[:1].view(np.float32)[0], _TINIEST)


@inner
def _keep_best(
    columns: np.ndarray, weights: np.ndarray, count: int, most: int, room: _Candidates
) -> int:
    """Move the `most` largest positive entries to the front, in their order, and count them."""
    if count > 2 * most:
        bar = _bar(weights[:count], most, False, room.spare)
        count = _keep_from(columns, weights, count, bar, room)
    bar = _bar(weights[:count], most, True, room.spare) if count > most else _TINIEST
    equals, kept = most, np.uint64(0)
    for at in range(count):
        equals -= weights[at] > bar
    for at in range(count):
        column, weight = columns[at], weights[at]
        columns[kept], weights[kept] = column, weight
        equals -= weight == bar
        kept += np.uint64((weight > bar) | ((weight == bar) & (equals >= 0)))
    return int(np.int64(kept))


@inner
def _append(
    results: RowBuffer, row: int, columns: np.ndarray, weights: np.ndarray, count: int
) -> None:
    first = results.starts[row]
    _copy(columns, weights, count, np.float32(1), results.columns[first:], results.weights[first:])
    results.starts[row + 1] = first + count


@inner
def _copy(
    columns: np.ndarray,
    weights: np.ndarray,
    count: int,
    factor: np.float32,
    to_columns: np.ndarray,
    to_weights: np.ndarray,
) -> None:
    for at in range(count):
        to_columns[at] = columns[at]
    for at in range(count):
        to_weights[at] = factor * weights[at]


@kernel
def _strongest(rows: Rows, limits: Int64s, largest: int, results: RowBuffer) -> None:
    room = _candidates(largest, 0)
    found, values = room.columns, room.weights
    for row in range(len(limits)):
        first, count = rows.starts[row], rows.starts[row + 1] - rows.starts[row]
        _copy(rows.columns[first:], rows.weights[first:], count, np.float32(1), found, values)
        _append(results, row, found, values, _keep_best(found, values, count, limits[row], room))


@allocating_inner
def _add_row(bags: Rows, bag: int, matrix: Matrix, mask: np.ndarray, sums: np.ndarray) -> float:
    """Add a row of `bags @ matrix` to some zeros, and give its largest entry."""
    for entry in range(bags.starts[bag], bags.starts[bag + 1]):
        columns, weights = _row(matrix, bags.columns[entry])
        factor = bags.weights[entry]
        for at in range(len(columns)):
            sums[np.uint32(columns[at])] += factor * weights[at]
    for column in range(len(mask)):
        sums[column] *= mask[column]
    # As integers, which LLVM vectorises.
    bits, largest = sums.view(np.int32), np.zeros(1, np.int32)
    high = largest[0]
    for column in range(len(bits)):
        high = max(high, bits[column])
    largest[0] = high
    return largest.view(np.float32)[0]


@kernel
def dense_product(bags: Rows, matrix: Matrix) -> np.ndarray:
    """`bags @ matrix` as a dense array, for weights of either sign. SciPy would first list each
    row's columns, which takes longer than the sums."""
    sums = np.zeros((len(bags.starts) - 1, matrix.width), np.float32)
    no_mask = np.empty(0, np.float32)
    for bag in range(len(sums)):
        _add_row(bags, bag, matrix, no_mask, sums[bag])
    return sums


@kernel
def _best_of_two_sums(
    a: Rows,
    of_a: Matrix,
    b: Rows,
    of_b: Matrix,
    shares: Float32s,
    least: Float32Matrix,
    mask: Float32s,
    most: int,
) -> tuple[np.ndarray, ...]:
    height, width = len(least), of_a.width
    starts, factors = np.zeros(height + 1, np.int64), np.zeros((height, 2), np.float32)
    columns, weights = np.empty(height * most, np.int32), np.empty(height * most, np.float32)
    first, second = np.zeros(width, np.float32), np.zeros(width, np.float32)
    room, tile = _candidates(width + _TILE, 0), np.empty(_TILE, np.float32)
    found, values, places = room.columns, room.weights, room.spare
    for bag in range(height):
        x = shares[0] / max(_add_row(a, bag, of_a, mask, first), least[bag, 0], _TINIEST)
        y = shares[1] / max(_add_row(b, bag, of_b, mask, second), least[bag, 1], _TINIEST)
        factors[bag, 0], factors[bag, 1] = x, y
        count, bar, limit = 0, _TINIEST, 4 * most
        for left in range(0, width, _TILE):
            one, other = first[left : left + _TILE], second[left : left + _TILE]
            for at in range(len(one)):
                tile[at], one[at], other[at] = x * one[at] + y * other[at], 0, 0
            for at in range(_places_from(tile[: len(one)], bar, room.flags, places)):
                found[count], values[count] = left + places[at], tile[np.uint32(places[at])]
                count += 1
            if count > limit or (count > most and left + _TILE >= width):
                bar = _bar(values[:count], most, left + _TILE >= width, room.spare)
                count = _keep_from(found, values, count, bar, room)
                limit = max(limit, 2 * count)
        starts[bag + 1] = starts[bag] + count
        if starts[bag + 1] > len(columns):
            columns = np.concatenate((columns, np.empty(starts[bag + 1], np.int32)))
            weights = np.concatenate((weights, np.empty(starts[bag + 1], np.float32)))
        _copy(found, values, count, np.float32(1), columns[starts[bag] :], weights[starts[bag] :])
    return starts, columns[: starts[-1]], weights[: starts[-1]], factors


@inner
def _sort_by_column(
    columns: np.ndarray, weights: np.ndarray, count: int, digit: int, spare: np.ndarray
) -> None:
    """A radix sort by two digits of so many bits, or for a few entries an insertion sort."""
    bits = weights.view(np.int32)
    if count < 32:
        for at in range(1, count):
            column, weight, place = columns[at], bits[at], at
            while place and columns[place - 1] > column:
                columns[place], bits[place] = columns[place - 1], bits[place - 1]
                place -= 1
            columns[place], bits[place] = column, weight
        return
    places, mask = spare[: 1 << digit], (1 << digit) - 1
    other_columns, other_bits = spare[1 << digit :], spare[(1 << digit) + count :]
    for shift in (0, digit):
        places[:] = 0
        for at in range(count):
            places[np.uint32(columns[at] >> shift & mask)] += 1
        total = 0
        for at in range(len(places)):
            places[at], total = total, total + places[at]
        for at in range(count):
            key = np.uint32(columns[at] >> shift & mask)
            to = np.uint32(places[key])
            places[key] += 1
            other_columns[to], other_bits[to] = columns[at], bits[at]
        columns, bits, other_columns, other_bits = other_columns, other_bits, columns, bits


@inner
def _is_counted(counts: np.ndarray, first: int, end: int) -> bool:
    total = np.float32(0)
    for entry in range(first, min(end, len(counts))):
        total += counts[entry]
    return bool(total > 0)


@kernel
def _scattered_product(
    bags: Rows, counts: Float32s, matrix: Matrix, limits: Int64s, largest: int, results: RowBuffer
) -> None:
    digit = 1
    while 1 << 2 * digit < matrix.width:
        digit += 1
    room = _candidates(largest, digit)
    found, values = room.columns, room.weights
    sums = np.zeros(matrix.width, np.float32)
    matches = np.zeros(matrix.width if len(counts) else 0, np.float32)
    for bag in range(len(limits)):
        first, last = bags.starts[bag], bags.starts[bag + 1]
        is_counted, most = _is_counted(counts, first, last), limits[bag]
        if last - first == 1:
            columns, weights = _row(matrix, bags.columns[first])
            count = len(columns)
            _copy(columns, weights, count, bags.weights[first], found, values)
            for at in range(count if is_counted else 0):
                values[at] *= counts[first]
        else:
            touched = np.uint64(0)
            for entry in range(first, last):
                columns, weights = _row(matrix, bags.columns[entry])
                factor = bags.weights[entry]
                for at in range(len(columns)):
                    column = np.uint32(columns[at])
                    before = sums[column]
                    sums[column] = before + max(factor * weights[at], _TINIEST)
                    found[touched] = column
                    touched += np.uint64(before == 0)
                for at in range(len(columns) if is_counted else 0):
                    matches[np.uint32(columns[at])] += counts[entry]
            count = int(np.int64(touched))
            for at in range(count):
                column = np.uint32(found[at])
                values[at], sums[column] = sums[column], 0
            for at in range(count if is_counted else 0):
                column = np.uint32(found[at])
                values[at], matches[column] = values[at] * matches[column], 0
            if count > most:
                bar = _bar(values[:count], most, False, room.spare)
                count = _keep_from(found, values, count, bar, room)
            _sort_by_column(found, values, count, digit, room.spare)
        _append(results, bag, found, values, _keep_best(found, values, count, most, room))


@kernel
def _sort_by_tile(matrix: Matrix, used: Int32s, slots: Int32s, by_tile: RowBuffer) -> None:
    """Copy the rows that have no slot, so that a tile's entries lie together: a row's part of a
    tile becomes the row `tile * len(used) + row`."""
    rows, (starts, near_columns, near_weights) = len(used), by_tile
    ends = np.zeros((len(starts) - 1) // rows, np.int64)
    for row in range(rows):
        columns, _ = _row(matrix, used[row])
        # Where the last entry of each tile ends, and from that how many the tile has.
        for at in range(0 if slots[row] else len(columns)):
            ends[np.uint32(columns[at]) // _TILE] = at + 1
        done = 0
        for tile in range(len(ends) if len(columns) else 0):
            end = max(ends[tile], done)
            starts[tile * rows + row + 1], ends[tile], done = end - done, 0, end
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
    for row in range(rows):
        columns, weights = _row(matrix, used[row])
        source = np.uint64(0)
        for place in range(row, len(starts) - 1, rows):
            for to in range(np.uint64(starts[place]), np.uint64(starts[place + 1])):
                near_columns[to] = np.uint32(columns[source]) % _TILE
                near_weights[to] = weights[source]
                source += np.uint64(1)


@kernel
def _tiled_product(
    bags: Rows,
    counts: Float32s,
    matrix: Matrix,
    frequent: Int32s,
    slots: Int32s,
    by_tile: Rows,
    most: int,
    so_far: RowBuffer,
    results: RowBuffer,
) -> None:
    """A tile of columns at a time, for all bags, whose columns number `slots`. Each `frequent` row
    is made dense once for each tile, in a slot from 1; slot 0 stays empty."""
    height = len(bags.starts) - 1
    dense = np.zeros((len(frequent) + 1, _TILE), np.float32)
    cursors = np.zeros(len(frequent), np.int64)
    near_starts, near_columns, near_weights = by_tile
    sums, matches = np.empty(_TILE, np.float32), np.empty(_TILE, np.float32)
    # A scattered entry adds to its sum and its matches in one step, as a complex number.
    pairs = np.zeros(_TILE, np.complex64)
    halves = pairs.view(np.float32)
    # Each bag's best so far. When they are twice too many, its bar rises.
    largest = 2 * most + _TILE
    best_columns, best = so_far.columns.reshape(height, -1), so_far.weights.reshape(height, -1)
    filled, bars = np.zeros(height, np.int64), np.full(height, _TINIEST)
    room = _candidates(largest, 0)
    places = room.spare
    group, factors, times = np.zeros(4, np.int32), np.zeros(4, np.float32), np.zeros(4, np.float32)
    for left in range(0, matrix.width, _TILE):
        for slot, number in enumerate(frequent):
            columns, weights = _row(matrix, number)
            first, spread = cursors[slot], dense[slot + 1]
            cursors[slot] = _first_from(columns, left + _TILE, first)
            for column in range(_TILE):
                spread[column] = 0
            for at in range(np.uint64(first), np.uint64(cursors[slot])):
                spread[np.uint32(columns[at] - left)] = weights[at]
        firsts = near_starts[left // _TILE * len(slots) :]
        # Reading the tile's entries once, in order, brings them into the cache far sooner than the
        # bags would, each waiting for a few.
        for ahead in range(firsts[0], firsts[len(slots)], 16):
            sums[0] = max(sums[0], near_columns[ahead] + near_weights[ahead])
        for bag in range(height):
            entry, last = bags.starts[bag], bags.starts[bag + 1]
            is_counted = _is_counted(counts, entry, last)
            while entry < last and not slots[bags.columns[entry]]:
                row, factor = bags.columns[entry], bags.weights[entry]
                count = counts[entry] if is_counted else np.float32(0)
                for near in range(np.uint64(firsts[row]), np.uint64(firsts[row + 1])):
                    pairs[np.uint32(near_columns[near])] += complex(
                        factor * near_weights[near], count
                    )
                entry += 1
            base = np.float32(not is_counted)
            for column in range(_TILE):
                sums[column], matches[column] = halves[2 * column], halves[2 * column + 1] + base
            for column in range(2 * _TILE):
                halves[column] = 0
            for first in range(entry, last, 4):
                for place in range(4):
                    group[place], factors[place], times[place] = 0, 0, 0
                    if first + place < last:
                        group[place] = slots[bags.columns[first + place]]
                        factors[place] = bags.weights[first + place]
                        times[place] = counts[first + place] if is_counted else 0
                _add_four(dense, group, factors, times, sums, matches)
            bar, kept = bars[bag], filled[bag]
            for column in range(_TILE):
                sums[column] *= matches[column]
            found = _places_from(sums, bar, room.flags, places)
            columns, weights = best_columns[bag], best[bag]
            overflows = kept + found > 2 * most
            if overflows:
                _copy(columns, weights, kept, np.float32(1), room.columns, room.weights)
                columns, weights = room.columns, room.weights
            for at in range(found):
                columns[np.uint64(kept + at)] = left + places[at]
                weights[np.uint64(kept + at)] = sums[np.uint32(places[at])]
            kept += found
            if overflows:
                bars[bag] = _bar(weights[:kept], most, False, room.spare)
                kept = _keep_from(columns, weights, kept, bars[bag], room)
                if 2 * kept > 3 * most:  # Many are equal.
                    kept = _keep_best(columns, weights, kept, most, room)
                _copy(columns, weights, kept, np.float32(1), best_columns[bag], best[bag])
            filled[bag] = kept
    for bag in range(height):
        kept = _keep_best(best_columns[bag], best[bag], filled[bag], most, room)
        _append(results, bag, best_columns[bag], best[bag], kept)


@inner
def _add_four(
    dense: np.ndarray,
    group: np.ndarray,
    factors: np.ndarray,
    times: np.ndarray,
    sums: np.ndarray,
    matches: np.ndarray,
) -> None:
    """Four dense rows in one pass, which LLVM vectorises."""
    a, b, c, d = dense[group[0]], dense[group[1]], dense[group[2]], dense[group[3]]
    of_a, of_b, of_c, of_d = factors[0], factors[1], factors[2], factors[3]
    for_a, for_b, for_c, for_d, none = times[0], times[1], times[2], times[3], np.float32(0)
    for at in range(_TILE):
        sums[at] = sums[at] + of_a * a[at] + of_b * b[at] + of_c * c[at] + of_d * d[at]
        first = (for_a if a[at] > 0 else none) + (for_b if b[at] > 0 else none)
        matches[at] += first + (for_c if c[at] > 0 else none) + (for_d if d[at] > 0 else none)
