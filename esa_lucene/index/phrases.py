"""Numbered texts in Lucene, to be searched for exact words and phrases."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from esa_lucene.base.texts import check_text
from esa_lucene.base.threads import Users
from esa_lucene.lucene.analysis import Analysis
from esa_lucene.lucene.reader import LuceneReader, Passage
from esa_lucene.lucene.writers import TextWriter


class PhraseIndex:
    """A word is a run of letters and digits, in any letter case. None is stemmed or left out."""

    def __init__(self, folder: Path) -> None:
        self._reader = LuceneReader(folder)
        self._users = Users("This phrase index is closed. Open it again.")

    @staticmethod
    @contextmanager
    def writing(folder: Path) -> Iterator[TextWriter]:
        with closing(TextWriter(folder, _plain())) as writer:
            yield writer
            writer.commit()

    @staticmethod
    def words(text: str) -> list[str]:
        return _plain().terms([check_text(text)])[0]

    def close(self) -> None:
        """Release the index's files, once the calls that are under way have ended."""
        self._users.close(self._reader.close)

    def holding(self, phrase: str) -> np.ndarray:
        """The numbers of the texts that have its words, one after the other."""
        with self._users.reading():
            return self._reader.with_phrase(self.words(phrase))

    def whole(self, numbers: np.ndarray) -> list[str]:
        with self._users.reading():
            return self._reader.strings("text", numbers)

    def passages(self, numbers: np.ndarray, words: Sequence[str]) -> list[Passage]:
        sought = [dict.fromkeys(words, 1.0)] * len(numbers)
        with self._users.reading():
            return self._reader.passages(numbers, _plain(), sought)


@cache
def _plain() -> Analysis:
    return Analysis("plain", stop_words=(), stemmings=0, folding=True)
