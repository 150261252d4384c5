"""The authors' greedy matching, and the scores that are made from it."""

from typing import NamedTuple

import numpy as np

from esa_lucene.kernels import (
    Int64s,
    kernel,
)

_MISSING_MATCH = 0.25


class Support(NamedTuple):
    """The concepts that stand for a text, strongest first."""

    concepts: np.ndarray
    weights: np.ndarray
    faint: float = 0.0
    """For the score "excess": a concept of less weight counts in proportion."""

    def strengths(self, places: np.ndarray) -> np.ndarray:
        return (
            np.minimum(self.weights[places] / self.faint, 1) if self.faint else np.ones(len(places))
        )


class Matching(NamedTuple):
    """Matched concepts, best first, as places in the two supports."""

    a: np.ndarray
    b: np.ndarray
    q: np.ndarray
    chance: np.ndarray
    """The Q that a match must pass to count, for the score "excess"."""


def greedy_matching(q: np.ndarray) -> Matching:
    """Take the best pair of a row and a column, remove both, and go on while both sides last.

    Ties go to the earlier row, then the earlier column. As that follows the order within each row
    and each column, the transposed matrix gives the same pairs.
    """
    a, b = _take_in_order(np.argsort(-q, axis=None, kind="stable"), *q.shape)
    return Matching(a, b, q[a, b], np.zeros(len(a)))


def match_shares(matching: Matching, a: Support, b: Support, match: str, full: int) -> np.ndarray:
    """Each match's part of the score. `full` is the number of matches of well-known words."""
    if match == "excess":
        excess = np.maximum(matching.q - matching.chance, 0) / np.maximum(1 - matching.chance, 1e-6)
        # A mean over a few matches would be high by luck, so each missing one counts a little.
        return excess / (len(excess) + _MISSING_MATCH * max(full - len(excess), 0))
    if match == "sum" or not len(matching.q):
        return matching.q
    if match == "mean":
        return matching.q / len(matching.q)
    lengths = np.sqrt((a.weights**2).sum() * (b.weights**2).sum())
    return matching.q * (a.weights[matching.a] * b.weights[matching.b]) / lengths


@kernel
def _take_in_order(cells: Int64s, rows: int, columns: int) -> np.ndarray:
    row_taken, column_taken = np.zeros(rows, np.bool_), np.zeros(columns, np.bool_)
    taken = np.empty((2, min(rows, columns)), np.int64)
    count = 0
    for cell in cells:
        row, column = cell // columns, cell % columns
        if not row_taken[row] and not column_taken[column]:
            row_taken[row] = column_taken[column] = True
            taken[0, count], taken[1, count] = row, column
            count += 1
    return taken
