"""Finds the rows that are near each other, in time that grows with their number, not its square.

In each round a row is known by three of its columns, drawn by their weights, as in weighted
MinHash. Rows are sorted by those, and each is compared with the next few.
"""

import numpy as np

from esa_lucene.base.stopping import checkpoint
from esa_lucene.kernels import Float32s, kernel
from esa_lucene.sparse.cosines import pair_cosines
from esa_lucene.sparse.products import merged, strongest
from esa_lucene.sparse.rows import Rows

_ROUNDS, _WINDOW = 24, 3
_COLUMN_BITS = 21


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
def _signatures(rows: Rows, clocks: Float32s) -> np.ndarray:
    """Each row's three columns whose clocks ring first, if each runs at its squared weight."""
    keys, mask = np.zeros(len(rows.starts) - 1, np.int64), (1 << _COLUMN_BITS) - 1
    for row in range(len(keys)):
        first = second = third = (np.inf, 0)
        for at in range(rows.starts[row], rows.starts[row + 1]):
            column = np.int64(rows.columns[at])
            own = np.float64(clocks[column] / rows.weights[at] ** 2), int(column & mask)
            if own[0] < first[0]:
                first, second, third = own, first, second
            elif own[0] < second[0]:
                second, third = own, second
            elif own[0] < third[0]:
                third = own
        keys[row] = (first[1] << _COLUMN_BITS | second[1]) << _COLUMN_BITS | third[1]
    return keys
