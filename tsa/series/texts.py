"""A model's documents: their texts, their dates, and the names that appear in each."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import PhraseIndex
from esa_lucene.base import loaded, text_batches
from tsa.series.names import NameFinder

_TEXTS, _NAMES, _STARTS = "lucene", "names.int32", "starts.npy"
_DATES, _COLUMNS = "dates.npy", "columns.npy"
_BATCH_TEXTS, _ENTRIES_AT_ONCE = 20_000, 8_000_000


class Documents:
    """They are numbered in the order of the sources."""

    def __init__(self, folder: Path, names: int) -> None:
        self._width = names
        self._starts = loaded(folder / _STARTS)
        self._names = np.memmap(folder / _NAMES, "<i4", "r")
        self.dates = loaded(folder / _DATES)
        """As YYYYMMDD."""
        self.columns = loaded(folder / _COLUMNS)
        """Each one's column in the model's series, or -1; and the same with shuffled dates."""
        self.phrases = PhraseIndex(folder / _TEXTS)

    def counts(
        self, numbers: np.ndarray, columns: np.ndarray, width: int, rows: np.ndarray | None = None
    ) -> csr_matrix:
        """Names by columns: in how many of these documents each appears, or each of some `rows`."""
        counts = csr_matrix((self._width, width), dtype=np.int32)
        is_wanted = None if rows is None else np.isin(np.arange(self._width), rows)
        for documents, names in self._appearances(numbers):
            kept = slice(None) if is_wanted is None else is_wanted[names]
            cells = names[kept], columns[documents[kept]]
            counts += csr_matrix((np.ones(len(cells[0]), np.int32), cells), counts.shape)
        return counts

    def frequencies(self, numbers: np.ndarray) -> np.ndarray:
        """For each name: in how many of these documents it appears."""
        counts = np.zeros(self._width, int)
        for _, names in self._appearances(numbers):
            counts += np.bincount(names, minlength=self._width)
        return counts

    def postings(self, rows: np.ndarray, numbers: np.ndarray) -> list[np.ndarray]:
        """For each of some names: which of these documents have it."""
        held = self.counts(numbers, np.arange(len(self.dates)), len(self.dates), rows)
        return [held[row].indices for row in rows]

    def _appearances(self, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        total = int((self._starts[numbers + 1] - self._starts[numbers]).sum())
        for some in np.array_split(numbers, total // _ENTRIES_AT_ONCE + 1):
            sizes = self._starts[some + 1] - self._starts[some]
            entries = np.repeat(self._starts[some] - np.cumsum(sizes) + sizes, sizes)
            yield np.repeat(some, sizes), self._names[entries + np.arange(len(entries))]


def store_texts(folder: Path, texts: Iterable[str], finder: NameFinder) -> None:
    """Write the texts, and the names that appear in each."""
    folder.mkdir(exist_ok=True)
    sizes = [np.zeros(1, int)]
    with (
        PhraseIndex.writing(folder / _TEXTS) as writer,
        ThreadPoolExecutor(1) as pool,
        (folder / _NAMES).open("wb") as names,
    ):
        added = pool.submit(writer.add, [])
        for batch in text_batches(texts, _BATCH_TEXTS):
            added.result()
            added, found = pool.submit(writer.add, batch), finder.find(batch)
            names.write(found[:, 1].astype("<i4").tobytes())
            sizes.append(np.bincount(found[:, 0], minlength=len(batch)))
        added.result()
        names.write(bytes(4))  # An empty file cannot be mapped.
    np.save(folder / _STARTS, np.cumsum(np.concatenate(sizes)))


def store_dates(folder: Path, dates: np.ndarray, columns: np.ndarray, names: int) -> Documents:
    np.save(folder / _DATES, dates)
    np.save(folder / _COLUMNS, columns)
    return Documents(folder, names)
