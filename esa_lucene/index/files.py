"""The open files of an index, which an `ESA` shares with its variants and its threads."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.base.errors import ESAError, StoreError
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
        self._loading: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)
        self._state = threading.Condition()
        self._users: list[int] = []
        self._closed = False

    def block(self, k: int) -> Block:
        """The articles of one K."""
        paths = lucene_folder(self.data, k), self.data / ARTICLE_TABLE
        return self.shared(k, lambda: Block(*paths, k))

    def shared(self, name: Hashable, load: Callable[[], Part]) -> Part:
        """What is loaded once, whichever variant or thread asks first, and closed with the files.
        A slow load holds up only those who ask for the same name."""
        with self._state:
            loading = self._loading[name]
        with loading:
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
            raise self._unreadable(error) from error

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Keep `close` waiting until the block ends."""
        # In a forked child this raises, before a lock that may never be released.
        start_java(optimising=False)
        user = threading.get_ident()
        with self._state:
            # A call that is under way may come back in, even while `close` waits for it.
            if self._closed and user not in self._users:
                raise ESAError("This ESA is closed. Open it again with ESA.open.")
            self._users.append(user)
        try:
            yield
        finally:
            with self._state:
                self._users.remove(user)
                self._state.notify_all()

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._state.wait_for(lambda: not self._users)
            for part in self._parts.values():
                if hasattr(part, "close"):
                    part.close()
            self._parts.clear()
            self.catalog.close()

    def _unreadable(self, error: Exception) -> StoreError:
        folder = self.data.parent
        if not self.data.exists():
            return StoreError(f"The index in {folder} was rebuilt or moved. Open it again.")
        return INDEX_STORE.damaged(folder, str(error))
