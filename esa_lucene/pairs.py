"""Scores pairs in batches: each distinct text once, and the best over its readings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.analysis import BATCH_CHARACTERS, check_text
from esa_lucene.enrichment import Reading
from esa_lucene.errors import InputError
from esa_lucene.space import Space

_MOST_PAIRS = 100_000


class ScoredBatch(NamedTuple):
    pairs: list[tuple[str, str]]
    scores: np.ndarray
    empty_texts: list[str]
    """The texts that have no concepts, and so score 0."""


def pair_batches(pairs: Iterable[Any], most_texts: int) -> Iterator[list[tuple[str, str]]]:
    """Checked pairs, in runs with a bounded number of distinct texts."""
    batch: list[tuple[str, str]] = []
    texts: set[str] = set()
    characters = 0
    for pair in pairs:
        try:
            a, b = () if isinstance(pair, str | dict) else pair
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


def score_batch(
    pairs: list[tuple[str, str]],
    read: Callable[[Sequence[str]], list[list[Reading]]],
    space: Space,
) -> ScoredBatch:
    numbers: dict[str, int] = {}
    sides = np.array([numbers.setdefault(text, len(numbers)) for pair in pairs for text in pair])
    texts = list(numbers)
    readings = read(texts)
    counts = np.fromiter(map(len, readings), int, len(readings))
    firsts = np.cumsum(counts) - counts
    a, b = sides[::2], sides[1::2]
    # Every reading of one side meets every reading of the other.
    meetings = counts[a] * counts[b]
    starts = np.cumsum(meetings) - meetings
    pair = np.repeat(np.arange(len(pairs)), meetings)
    row, column = np.divmod(np.arange(len(pair)) - starts[pair], counts[b][pair])
    blends = [reading.blend for own in readings for reading in own]
    sizes, cosines = space.cosines(blends, firsts[a][pair] + row, firsts[b][pair] + column)
    empty = np.flatnonzero(np.maximum.reduceat(sizes, firsts) == 0)
    return ScoredBatch(pairs, np.maximum.reduceat(cosines, starts), [texts[i] for i in empty])
