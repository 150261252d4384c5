"""The open files of an index, which an `ESA` shares with its variants and its threads."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.base.errors import StoreError
from esa_lucene.base.threads import Users
from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.catalog import Catalog
from esa_lucene.index.layout import ARTICLE_TABLE, CATALOG, INDEX_STORE, articles_at, lucene_folder
from esa_lucene.lucene.bridge import start_java
from esa_lucene.lucene.reader import LuceneReader

Part = TypeVar("Part")


class Block:
    """An open Lucene index of concepts, with each one's row of a table like the article table."""

    def __init__(self, lucene: Path, table: Path, k: int = 0) -> None:
        self.k = k
        self.articles = articles_at(mapped(table), k)
        self.ordinals = self.articles["ordinal"]
        self.lengths = np.maximum(self.articles["length"], 1)
        self.reader = LuceneReader(lucene)

    def close(self) -> None:
        self.reader.close()


class IndexFiles:
    def __init__(self, data: Path, analyzer: Analyzer, has_links: bool) -> None:
        self.data, self.analyzer, self.has_links = data, analyzer, has_links
        self.catalog = Catalog(data / CATALOG)
        self._parts: dict[Hashable, Any] = {}
        self._loading: dict[Hashable, threading.Lock] = {}
        self._users = Users("This ESA is closed. Open it again with ESA.open.")

    def block(self, k: int) -> Block:
        """The articles of one K."""
        paths = lucene_folder(self.data, k), self.data / ARTICLE_TABLE
        return self.shared(k, lambda: Block(*paths, k))

    def shared(self, name: Hashable, load: Callable[[], Part]) -> Part:
        """What is loaded once, whichever variant or thread asks first, and closed with the files.
        A slow load holds up only those who ask for the same name."""
        with self._loading.setdefault(name, threading.Lock()):
            if name not in self._parts:
                self._parts[name] = load()
            return self._parts[name]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Both `kept_open` and `reading`, for a block that runs no code of the caller's."""
        with self.kept_open(), self.reading():
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report an `OSError` in the block as a fault of the index."""
        try:
            yield
        except OSError as error:
            folder = self.data.parent
            if self.data.exists():
                raise INDEX_STORE.damaged(folder, str(error)) from error
            message = f"The index in {folder} was rebuilt or moved. Open it again."
            raise StoreError(message) from error

    def kept_open(self) -> AbstractContextManager[None]:
        """Keep `close` waiting until the block ends."""
        # In a forked child this raises, before a lock that may never be released.
        start_java(optimising=False)
        return self._users.reading()

    def close(self) -> None:
        self._users.close(self._release)

    def _release(self) -> None:
        for part in self._parts.values():
            if hasattr(part, "close"):
                part.close()
        self._parts.clear()
        self.catalog.close()
