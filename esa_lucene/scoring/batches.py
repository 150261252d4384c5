"""Scores pairs in batches: each distinct text once, and the best over its interpretations."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any, NamedTuple, TypeVar

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import BATCH_CHARACTERS, check_text
from esa_lucene.projection.space import Space
from esa_lucene.scoring.enrichment import Interpretations

_MOST_PAIRS = 100_000
Result = TypeVar("Result")


class ScoredBatch(NamedTuple):
    pairs: list[tuple[str, str]]
    scores: np.ndarray
    empty_texts: list[str]
    """The texts that have no concepts, and so score 0."""


def pair_batches(pairs: Iterable[Any], most_texts: int) -> Iterator[list[tuple[str, str]]]:
    """Checked pairs, in runs with a bounded number of distinct texts."""
    if hasattr(pairs, "columns"):
        from esa_lucene.files.reading import frame_pairs

        pairs = frame_pairs(pairs)
    batch: list[tuple[str, str]] = []
    texts: set[str] = set()
    characters = 0
    for pair in pairs:
        try:
            a, b = [] if isinstance(pair, str | dict) else list(pair)
        except (TypeError, ValueError):
            raise InputError(f"Each pair must be two texts, not {pair!r:.60}.") from None
        characters += len(check_text(a)) + len(check_text(b))
        batch.append((a, b))
        texts.update(batch[-1])
        if len(texts) >= most_texts or characters >= BATCH_CHARACTERS or len(batch) >= _MOST_PAIRS:
            yield batch
            batch, texts, characters = [], set(), 0
    if batch:
        yield batch


def as_texts(texts: Any) -> Iterable[str]:
    """Iterating over a table would give its columns' names, or its rows."""
    if isinstance(texts, list):
        return texts
    from esa_lucene.files.cells import cell_text

    if hasattr(texts, "columns"):
        from esa_lucene.files.reading import frame_texts

        return frame_texts(texts)
    if getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    if hasattr(texts, "to_pylist"):
        return list(map(cell_text, texts.to_pylist()))
    # In a column, as in a whole frame, None and NaN are empty cells.
    return list(map(cell_text, texts)) if hasattr(texts, "dtype") else texts


class _Counted(Iterator[Result]):
    """An iterator that knows its length, as pandas wants of a new column."""

    def __init__(self, results: Iterator[Result], length: int) -> None:
        self._results, self._length = results, length

    def __next__(self) -> Result:
        return next(self._results)

    def __len__(self) -> int:
        return self._length


def one_for_each(texts: Any, results: Iterator[Result]) -> Iterator[Result]:
    """The results, with the length of the texts if those have one."""
    return _Counted(results, len(texts)) if isinstance(texts, Sized) else results


def check_top(top: int | None) -> None:
    if top is not None and top < 0:
        raise InputError(f"top must be 0 or more, not {top}.")


def score_batch(
    pairs: list[tuple[str, str]], interpret: Callable[[list[str]], Interpretations], space: Space
) -> ScoredBatch:
    both = list(itertools.chain.from_iterable(pairs))
    # In this order, words are read from Lucene's files front to back.
    texts = sorted(set(both))
    numbers = dict(zip(texts, range(len(texts)), strict=True))
    sides = np.fromiter(map(numbers.__getitem__, both), int, len(both))
    meanings = interpret(texts)
    left, right, starts = meanings.meetings(sides[::2], sides[1::2])
    known, scores = space.scores(meanings.queries, left, right)
    scores = np.maximum.reduceat(scores, starts)
    # A word that has no concept may still match itself.
    failed = np.unique(sides.reshape(-1, 2)[scores == 0])
    empty = failed[~np.maximum.reduceat(known, meanings.starts[:-1])[failed]]
    return ScoredBatch(pairs, scores, [texts[i] for i in empty])
