"""The Python calls that benchmark.py times. Each runs in a process of its own."""

import itertools
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene import ESA, Collection
from esa_lucene.base import thread_count

_WARM_UP, _QUERIES, _A_TURN, _WORDS_A_QUERY = 1000, 1000, 100, 8


def timed(job: str, side: str, count: str, items: str, collection: str, model: str) -> None:
    """Print the seconds of a first call, without those for importing and opening."""
    size = int(count)
    texts = _texts(items, 10 * size)
    pairs = list(zip(texts[:size], texts[size : 2 * size], strict=True))
    given = {"documents": [" ".join(texts[at::size]) for at in range(size)]}
    given |= dict.fromkeys(("score_pairs", "relatedness", "explain"), pairs)  # type: ignore[arg-type]
    is_ours = side in ("none", "minilm")  # Our encoder.
    call = _ours(job, collection, model, side) if is_ours else _theirs(job, side)
    start = time.perf_counter()
    call(given.get(job, texts[:size]))
    print(time.perf_counter() - start)


def _ours(job: str, collection: str, model: str, encoder: str) -> Callable[[list[Any]], Any]:
    from esa_lucene.classification import classify, tag

    if job in ("search", "like"):
        opened = Collection.open(collection, encoder=encoder)
        if job == "like":
            return lambda texts: [opened.like(str(at)) for at in range(len(texts))]
        return lambda texts: [opened.search(_query(text)) for text in texts]
    if job == "in_time":
        from tsa import TSA

        tsa = TSA.open(model)
        return lambda texts: [tsa.relatedness(max(t.split(), key=len), "war") for t in texts]
    if job == "vectorizer":
        from esa_lucene.sklearn import ESAVectorizer

        return ESAVectorizer().fit([""]).transform
    esa = ESA.open(encoder=encoder)
    labels = {name: name for name in ("war", "politics", "sport", "business")}
    calls: dict[str, Callable[[list[Any]], Any]] = {
        "documents": esa.transform,
        "relatedness": lambda pairs: list(itertools.starmap(esa.relatedness, pairs)),
        "explain": lambda pairs: list(itertools.starmap(esa.explain, pairs)),
        "concepts": lambda texts: list(map(esa.concepts, texts)),
        "tags": lambda texts: list(tag(esa, texts)),
        "labels": lambda texts: list(classify(esa, texts, labels)),
    }
    return calls.get(job) or getattr(esa, job)


def _theirs(job: str, side: str) -> Callable[[list[Any]], Any]:
    import encoders

    encode = getattr(encoders, side)().encode

    def unit(texts: Any) -> np.ndarray:
        return (vectors := encode(list(texts))) / np.linalg.norm(vectors, axis=1, keepdims=True)

    if job == "score_pairs":
        return lambda pairs: np.einsum("ij,ij->i", *map(unit, zip(*pairs, strict=True)))
    if job == "pairwise":
        return lambda texts: (vectors := unit(texts)) @ vectors.T
    return encode


def beside_bm25s(folder: str, corpus: str, items: str) -> None:
    """Print the milliseconds of a warm query for ten hits: ours, and those of bm25s."""
    import bm25s

    from esa_lucene.sources.corpus import Corpus

    peer, collection, found = bm25s.BM25(), Collection.open(folder), {}
    texts = [f"{page.title}\n{page.text}" for page in Corpus([Path(corpus)]).pages()]
    peer.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    queries = iter(dict.fromkeys(map(_query, _texts(items, 5000))))

    def theirs(batch: list[str], reasons: bool) -> None:
        tokens = bm25s.tokenize(batch, show_progress=False, return_ids=False)
        threads = thread_count() * (len(batch) > 1)
        peer.retrieve(tokens, k=10, show_progress=False, n_threads=threads)

    def ours(batch: list[str], reasons: bool) -> None:
        list(collection.search_all(batch, reasons=reasons))

    for side in (ours, theirs):
        side(list(itertools.islice(queries, _WARM_UP)), True)
    for work, reasons, size in (
        ("A warm query, with passages and reasons", True, 1),
        (f"A query among {_QUERIES:,}, without them", False, _QUERIES),
    ):
        seconds = [0.0, 0.0]
        # The two take turns, so that a drift in the machine's speed falls on both.
        for _ in range(_QUERIES // max(size, _A_TURN)):
            turn = list(itertools.islice(queries, max(size, _A_TURN)))
            for at, side in enumerate((ours, theirs)):
                start = time.perf_counter()
                for first in range(0, len(turn), size):
                    side(turn[first : first + size], reasons)
                seconds[at] += time.perf_counter() - start
        found[work] = [1000 * own / _QUERIES for own in seconds]
    print(json.dumps(found))


def _texts(items: str, most: int) -> list[str]:
    with Path(items).open(encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in itertools.islice(file, most)]


def _query(text: str) -> str:
    return " ".join(text.split()[:_WORDS_A_QUERY])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
