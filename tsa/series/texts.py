"""A model's documents: their texts, their dates, and the names that appear in each."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import PhraseIndex
from esa_lucene.base import loaded

_TEXTS, _NAMES, _STARTS = "lucene", "names.int32", "starts.npy"
_DATES, _COLUMNS = "dates.npy", "columns.npy"
_ENTRIES_AT_ONCE = 8_000_000


class Documents:
    """They are numbered in the order of the sources."""

    def __init__(self, folder: Path, names: int) -> None:
        self._folder, self._width = folder, names
        self._starts = loaded(folder / _STARTS)
        self._names = np.memmap(folder / _NAMES, "<i4", "r")
        self.dates = loaded(folder / _DATES)
        """As YYYYMMDD."""
        self.columns = loaded(folder / _COLUMNS)
        """Each one's column in the model's series, or -1; and the same with shuffled dates."""
        self._phrases: PhraseIndex | None = None
        self._lock = threading.Lock()

    @property
    def texts(self) -> PhraseIndex:
        with self._lock:
            if self._phrases is None:
                self._phrases = PhraseIndex(self._folder / _TEXTS)
            return self._phrases

    def close(self) -> None:
        """Release the phrase index, if it was opened."""
        with self._lock:
            if self._phrases is not None:
                self._phrases.close()

    def counts(self, numbers: np.ndarray, columns: np.ndarray, width: int) -> csr_matrix:
        """Names by columns: in how many of these documents each appears."""
        counts = csr_matrix((self._width, width), dtype=np.int32)
        for documents, names in self._appearances(numbers):
            ones = np.ones(len(names), np.int32)
            counts += csr_matrix((ones, (names, columns[documents])), counts.shape)
        return counts

    def frequencies(self, numbers: np.ndarray) -> np.ndarray:
        """For each name: in how many of these documents it appears."""
        counts = np.zeros(self._width, int)
        for _, names in self._appearances(numbers):
            counts += np.bincount(names, minlength=self._width)
        return counts

    def postings(self, rows: np.ndarray, numbers: np.ndarray) -> csr_matrix:
        """Names by documents: which of these documents have those names."""
        wanted, found = np.zeros(self._width, bool), [np.empty((2, 0), int)]
        wanted[rows] = True
        for documents, names in self._appearances(numbers):
            found.append(np.array([names[kept := wanted[names]], documents[kept]]))
        entries = np.hstack(found)
        return csr_matrix(
            (np.ones(entries.shape[1], bool), entries), (self._width, len(self.dates))
        )

    def _appearances(self, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        total = int((self._starts[numbers + 1] - self._starts[numbers]).sum())
        for some in np.array_split(numbers, total // _ENTRIES_AT_ONCE + 1):
            sizes = self._starts[some + 1] - self._starts[some]
            entries = np.repeat(self._starts[some] - np.cumsum(sizes) + sizes, sizes)
            yield np.repeat(some, sizes), self._names[entries + np.arange(len(entries))]


def store_texts(
    folder: Path, batches: Iterable[list[str]], find: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """`find` gives a row (text, name) for each appearance. Returns where each text's start."""
    folder.mkdir(exist_ok=True)
    sizes = [np.zeros(1, int)]
    with (
        PhraseIndex.writing(folder / _TEXTS) as writer,
        ThreadPoolExecutor(1) as pool,
        (folder / _NAMES).open("wb") as names,
    ):
        added = pool.submit(writer.add, [])
        for batch in batches:
            added.result()
            added, found = pool.submit(writer.add, batch), find(batch)
            names.write(found[:, 1].astype("<i4").tobytes())
            sizes.append(np.bincount(found[:, 0], minlength=len(batch)))
        added.result()
        names.write(bytes(4))  # An empty file cannot be mapped.
    np.save(folder / _STARTS, starts := np.cumsum(np.concatenate(sizes)))
    return starts


def store_dates(folder: Path, dates: np.ndarray, columns: np.ndarray, names: int) -> Documents:
    np.save(folder / _DATES, dates)
    np.save(folder / _COLUMNS, columns)
    return Documents(folder, names)
