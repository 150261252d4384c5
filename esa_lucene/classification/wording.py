"""A short text's wording as a sparse row. A request turns on words that have no concept, such as
"how", "not" and "my", and on words that are misspelt."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.base.texts import code_points, copy_key
from esa_lucene.sparse.matrices import unit_rows
from esa_lucene.text.tokens import JOINED, Tokens

_LETTERS, _MULTIPLIER, _COLUMNS = (3, 4, 5), -0x61C8864680B583EB, 1 << 18
_WORD_WEIGHT = 2.0
_LONGEST = 400
"""In characters. A longer text has no wording: its subject says more."""


class Wording:
    """Weighs runs of letters, words and pairs of words by their rarity among some texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        frequencies = _counts(texts).getnnz(axis=0)
        self._idf = 1 + np.log((1 + len(texts)) / (1 + frequencies), dtype=np.float32)

    def rows(self, texts: Sequence[str]) -> csr_matrix:
        """A unit row for each text, which is empty for a long one."""
        rows = _counts(texts)
        rows.data = (1 + np.log(rows.data)) * self._idf[rows.indices]
        rows.data[rows.indices >= _COLUMNS] *= _WORD_WEIGHT
        return unit_rows(rows)


def letters_alone(rows: csr_matrix) -> csr_matrix:
    """Unit rows without the whole words, whose rarity a few labels' names cannot tell."""
    return unit_rows(rows[:, :_COLUMNS])


def _counts(texts: Sequence[str]) -> csr_matrix:
    """Hashed: the runs of letters inside words, and then the words and their pairs."""
    tokens = Tokens([text * (len(text) <= _LONGEST) for text in texts])
    words = [f" {copy_key(word)} " for word in tokens.written()]
    letters = code_points("".join(words)).astype(np.int64)
    word_of = np.repeat(np.arange(len(words)), list(map(len, words)))
    keys, owners, runs = [], [], letters
    for size in range(2, _LETTERS[-1] + 1):
        runs = runs[:-1] * _MULTIPLIER + letters[size - 1 :]
        is_inside = (word_of[: len(runs)] == word_of[size - 1 :]) & (size in _LETTERS)
        keys.append(runs[is_inside] * _MULTIPLIER >> 40 & _COLUMNS - 1)
        owners.append(tokens.texts[word_of[: len(runs)][is_inside]])
    seconds = np.flatnonzero(tokens.gaps == JOINED)
    phrases = np.append(tokens.hashes, tokens.extended(tokens.hashes[seconds - 1], seconds))
    keys.append(_COLUMNS + (phrases >> 40 & _COLUMNS - 1))
    owners += [tokens.texts, tokens.texts[seconds]]
    places = np.concatenate(owners), np.concatenate(keys)
    return csr_matrix((np.ones(len(places[0]), np.float32), places), (len(texts), 2 * _COLUMNS))
