"""The open files of an index, which an `ESA` shares with its variants and its threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from esa_lucene.analysis import Analyzer
from esa_lucene.catalog import Catalog
from esa_lucene.errors import ESAError
from esa_lucene.index import CATALOG, LEXICON, SYNSETS, Index
from esa_lucene.jvm import start_java
from esa_lucene.recipe import Scoring, TunedScoring
from esa_lucene.space import Concepts, ConceptSpace, Space


class OpenIndex:
    def __init__(self, index: Index) -> None:
        self.index = index
        indexing = index.recipe.indexing
        self.analyzer = Analyzer(index.language, indexing.stop_words, indexing.stemming)
        self.catalog = Catalog(index.data / CATALOG)
        self._concepts: dict[int, Concepts] = {}
        self._state = threading.Condition()
        self._lexicon: Any = None
        self._users = 0
        self._closed = False

    def concepts(self, k: int) -> Concepts:
        with self._state:
            if k not in self._concepts:
                self._concepts[k] = Concepts(self.index, k)
            return self._concepts[k]

    def space(self, k: int, scoring: Scoring | TunedScoring) -> Space:
        if isinstance(scoring, Scoring):
            return ConceptSpace(self.concepts(k), self.analyzer, scoring)
        from esa_lucene.tuned.expansion import Expander
        from esa_lucene.tuned.lexicon import Lexicon
        from esa_lucene.tuned.space import TunedSpace

        blocks = [self.concepts(k), self.concepts(SYNSETS)]
        with self._state:
            self._lexicon = self._lexicon or Lexicon(self.index.data / LEXICON)
        expander = Expander(self._lexicon, self.catalog, self.analyzer, blocks, scoring)
        return TunedSpace(blocks, expander, self.analyzer, scoring)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep `close` waiting until the block ends."""
        start_java()  # In a forked child this raises, before a lock that may never be released.
        with self._state:
            if self._closed:
                raise ESAError("This ESA is closed. Open it again with ESA.open.")
            self._users += 1
        try:
            yield
        finally:
            with self._state:
                self._users -= 1
                self._state.notify_all()

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._state.wait_for(lambda: self._users == 0)
            for concepts in self._concepts.values():
                concepts.postings.close()
            self.catalog.close()
