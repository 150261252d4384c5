"""Lucene's writers: of articles, of a collection's documents, and of texts with positions."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.lucene.analysis import WEIGHT_STEPS, Analysis, AnalyzedTexts
from esa_lucene.lucene.bridge import JavaObject
from esa_lucene.lucene.reader import Stored
from esa_lucene.sparse.rows import Rows


class Article(NamedTuple):
    id: str
    body: str
    ending: str
    """Indexed, but not counted for K."""
    apostrophe_joins: bool = False


class Indexer(JavaObject):
    """Closing it stops the jobs that are under way."""

    def __init__(self, analysis: Analysis, *, count_terms: bool, largest_k: int) -> None:
        super().__init__("indexer", analysis, count_terms, largest_k)

    def write(self, folder: Path, articles: Sequence[Article]) -> tuple[np.ndarray, np.ndarray]:
        """Write an index, and return each article's count for K and its length."""
        ids, bodies, endings, joins = zip(*articles, strict=True)
        words, lengths = self._call("analyze", folder, ids, bodies, endings, np.array(joins))
        return words, lengths

    def derive(self, folder: Path, sources: Sequence[Path], chosen: np.ndarray) -> None:
        """Write an index of some articles of others, which are numbered end to end."""
        self._call("derive", folder, len(sources), *sources, chosen)


class CollectionWriter(JavaObject):
    """Closing it drops what has not been committed. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        super().__init__("collection_writer", folder)

    def put(
        self,
        documents: Sequence[Stored],
        words: AnalyzedTexts,
        values: Sequence[str],
        entries: Sequence[str],
        passages: Sequence[bytes],
        kept: Rows,
        posted: Rows,
        lines: Rows,
    ) -> None:
        """Add or replace documents. Each has its terms for filters, one on a line; the texts that
        a short query is aligned with; any encoder's vectors; the concepts to keep and to search by;
        and its lines."""
        columns = *zip(*documents, strict=True), values, entries, passages
        self._call("put", words, *columns, *_pairs(kept), *_pairs(posted), *_pairs(lines))

    def remove(self, ids: Sequence[str]) -> None:
        self._call("remove", ids)

    def commit(self) -> None:
        self._call("commit")


class TextWriter(JavaObject):
    """Numbered texts with the places of their words, which a `LuceneReader` reads too."""

    def __init__(self, folder: Path, analysis: Analysis) -> None:
        super().__init__("text_writer", analysis, folder)

    def add(self, texts: Sequence[str]) -> None:
        self._call("add_texts", texts)

    def commit(self) -> None:
        self._call("commit")


def _pairs(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    steps = np.floor(rows.weights * np.float32(WEIGHT_STEPS) + 0.5).astype(np.int32)
    return 2 * rows.starts, np.column_stack([rows.columns, steps]).ravel()
