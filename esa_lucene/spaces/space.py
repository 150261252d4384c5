"""What every kind of recipe scores in: a space whose dimensions are named concepts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from esa_lucene.index.files import Block
from esa_lucene.jvm.objects import Bags, Gram, JavaSpace, Projector, Queries, Vectors

WORDS_SHOWN = 3
_BLOCK_CELLS = 4_000_000


class Query(NamedTuple):
    text: str
    weight: float = 1.0
    coord: bool = True
    """False turns coord off even where the recipe uses it."""


Blend = Sequence[Query]
"""One query stands for its own scores; several for the weighted sum of their unit vectors."""


class Space(ABC):
    """Turns blends into vectors. A subclass says what Java is given for them."""

    def __init__(self, blocks: Sequence[Block], java: JavaSpace, most_entries: int) -> None:
        self.blocks, self._java = blocks, java
        self.ordinals = np.concatenate([block.ordinals for block in blocks])
        """The catalog's number for each concept."""
        self.most_entries = most_entries or len(self.ordinals)
        """In the vector of one query."""

    def kinds(self, columns: np.ndarray) -> list[str]:
        ends = np.cumsum([len(block.ordinals) for block in self.blocks])
        return [self.blocks[at].kind for at in np.searchsorted(ends, columns, "right")]

    def vectors(self, blends: Sequence[Blend]) -> Vectors:
        return self._java.vectors(self._batch(blends))

    def cosines(
        self, blends: Sequence[Blend], left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The size of each blend's vector, and the cosine of each numbered pair."""
        return self._java.cosines(self._batch(blends), left, right)

    def all_cosines(self, batches: Iterable[Sequence[Blend]]) -> np.ndarray:
        with closing(Gram(self._java)) as gram:
            count = 0
            for blends in batches:
                gram.add(self._batch(blends))
                count += len(blends)
            matrix = np.zeros((count, count), np.float32)
            step = max(1, _BLOCK_CELLS // max(count, 1))
            for first in range(0, count, step):
                end = min(first + step, count)
                rows = gram.lower_rows(first, end)
                matrix[:end, first:end] = rows.T
                np.maximum(matrix[first:end, :end], rows, out=matrix[first:end, :end])
            return matrix

    @abstractmethod
    def leading_words(self, blend: Blend, columns: np.ndarray) -> list[list[str]]:
        """For each of some concepts, the words that add most to its weight."""

    def added_words(self, blend: Blend) -> str:
        """The context that the recipe itself gives the blend."""
        return ""

    def close(self) -> None:
        self._java.close()

    @abstractmethod
    def _batch(self, blends: Sequence[Blend]) -> Queries | Bags: ...


def term_weights(
    projector: Projector, terms: Sequence[str], counts: np.ndarray, columns: np.ndarray
) -> Iterator[np.ndarray]:
    """For each of some concepts, the weight that each term of a query gives it."""
    step = max(1, _BLOCK_CELLS // max(len(terms), 1))
    for first in range(0, len(columns), step):
        yield from projector.term_weights(terms, counts, columns[first : first + step])


def heaviest(weights: np.ndarray, most: int) -> np.ndarray:
    """The places of the largest weights that are not zero."""
    return np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), most)]
