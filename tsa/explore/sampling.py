"""Word pairs for people to rate. The authors only mention such a method: this design is ours."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError, stop_list, tokenize
from esa_lucene.base import text_batches
from tsa.series.dated import DatedDocuments

PASSAGE_WORDS = 40
VOCABULARY = 3000
BANDS = 5
_FEWEST_MEETINGS = 3


class SampledPair(NamedTuple):
    a: str
    b: str
    pmi: float
    band: int
    """From 1, the weakest association, to 5."""


def sample_pairs(
    corpus: DatedDocuments, count: int, seed: int = 0, language: str = "en"
) -> list[SampledPair]:
    """Pairs that share passages, drawn evenly from bands of their mutual information."""
    common = stop_list("smart" if language == "en" else "none")
    frequencies: Counter[str] = Counter()
    for passages in _passages(corpus, language):
        frequencies.update(word for passage in passages for word in dict.fromkeys(passage))
    words = [w for w, _ in frequencies.most_common() if w.isalpha() and w[1:] and w not in common]
    numbers = {word: number for number, word in enumerate(words[:VOCABULARY])}
    meetings, total = np.zeros((len(numbers), len(numbers)), np.int64), 0
    for passages in _passages(corpus, language):
        held = [[numbers[word] for word in set(text) if word in numbers] for text in passages]
        columns = [number for text in held for number in text]
        starts = np.cumsum([0, *map(len, held)])
        matrix = csr_matrix(
            (np.ones(len(columns), np.int32), columns, starts), (len(held), len(numbers))
        )
        together = (matrix.T @ matrix).tocoo()
        meetings[together.row, together.col] += together.data
        total += len(passages)
    a, b = np.nonzero(np.triu(meetings >= _FEWEST_MEETINGS, 1))
    if len(a) < count:
        raise InputError(
            f"Only {len(a):,} pairs of words meet {_FEWEST_MEETINGS} times in this text. Give more "
            "text, or a smaller --count."
        )
    alone = meetings.diagonal().astype(float)
    pmi = np.log2(meetings[a, b] * float(total) / (alone[a] * alone[b]))
    # Bands of equal width: by quantiles, nearly all pairs would be weak ones.
    bands = np.digitize(pmi, np.linspace(pmi.min(), pmi.max(), BANDS + 1)[1:-1])
    random = np.random.default_rng(seed)
    turns = np.empty(len(a))
    for band in range(BANDS):
        turns[bands == band] = random.permutation(np.count_nonzero(bands == band))
    chosen = random.permutation(np.argsort(turns, kind="stable")[:count])
    return [
        SampledPair(words[a[i]], words[b[i]], round(float(pmi[i]), 3), int(bands[i]) + 1)
        for i in chosen
    ]


def _passages(corpus: DatedDocuments, language: str) -> Iterator[list[list[str]]]:
    for batch in text_batches(corpus.texts()):
        yield [
            words[start : start + PASSAGE_WORDS]
            for words in tokenize(batch, language, stop_words=False)
            for start in range(0, len(words), PASSAGE_WORDS)
        ]
