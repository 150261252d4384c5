"""Times a collection of a whole corpus: making it, changing it, search and clusters.

Run it on a quiet Linux machine, with the `benchmark` dependency group.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import measuring
from measuring import RATIO_HEADER, Row, disk_bytes, hardware, measure, within, write_table

from esa_lucene import Collection
from esa_lucene.base import thread_count
from esa_lucene.evaluation.loading import SetOptions, load_tasks
from esa_lucene.sources.corpus import Corpus

_WARM_UP, _QUERIES, _A_TURN = 2000, 1000, 100


def commands(corpus: Path, index: Path, folder: Path, news: list[str]) -> Iterator[Row]:
    def collect(source: Path, out: Path) -> tuple[measuring.Cost, int]:
        cost = measure(
            [*measuring.ESA, "collect", source, "--index", index, "--out", out, "--json"]
        )
        return cost, json.loads(cost.output)["documents"]

    part, few = collect(min(corpus.glob("*.xz")), small := folder.with_name("part"))
    whole, count = collect(corpus, folder)
    peer = f"The same of {few:,}"
    yield within(f"`esa collect` of {count:,} articles", whole.seconds, peer, part.seconds)
    yield within("Its peak memory", whole.peak_bytes / 1e9, peer, part.peak_bytes / 1e9, "GB")
    yield within("Its disk", disk_bytes(folder) / 1e9, peer, disk_bytes(small) / 1e9, "GB")
    more = folder.with_name("more.jsonl")
    records = (json.dumps({"id": f"new-{at}", "text": text}) for at, text in enumerate(news[:100]))
    more.write_text("\n".join(records), encoding="utf-8")
    added, to_part = (collect(more, out)[0] for out in (folder, small))
    yield within("Adding 100 documents to it", added.seconds, peer, to_part.seconds)
    of_all, of_part = (
        measure([*measuring.ESA, "cluster", "--collection", c]) for c in (folder, small)
    )
    yield within("`esa cluster`", of_all.seconds, peer, of_part.seconds)
    yield within("Its peak memory", of_all.peak_bytes / 1e9, peer, of_part.peak_bytes / 1e9, "GB")


def queries(corpus: Path, folder: Path, news: list[str]) -> Iterator[Row]:
    import bm25s

    peer = bm25s.BM25()
    texts = (f"{page.title}\n{page.text}" for page in Corpus([corpus]).pages())
    peer.index(bm25s.tokenize(list(texts), show_progress=False), show_progress=False)
    collection = Collection.open(folder)
    headlines = iter(dict.fromkeys(text.partition("\n")[0] for text in news))

    def theirs(batch: list[str]) -> None:
        tokens = bm25s.tokenize(batch, show_progress=False, return_ids=False)
        threads = thread_count() * (len(batch) > 1)
        peer.retrieve(tokens, k=10, show_progress=False, n_threads=threads)

    def take(count: int) -> list[str]:
        return [next(headlines) for _ in range(count)]

    for query in take(_WARM_UP):
        collection.search(query)
        theirs([query])
    for alone in (True, False):
        for reasons in (True, False):

            def ours(batch: list[str], reasons: bool = reasons) -> None:
                list(collection.search_all(batch, reasons=reasons))

            # The two take turns, so that a drift in the machine's speed falls on both.
            turns = [
                take(_A_TURN if alone else _QUERIES)
                for _ in range(_QUERIES // _A_TURN if alone else 1)
            ]
            times = [[_seconds(side, turn, alone) for side in (ours, theirs)] for turn in turns]
            a, b = (1000 * sum(of_side) / _QUERIES for of_side in zip(*times, strict=True))
            work = "A warm query" if alone else f"A query among {_QUERIES:,}"
            yield within(
                f"{work}, {'with' if reasons else 'no'} passages and reasons", a, "bm25s", b, "ms"
            )


def _seconds(answer: Callable[[list[str]], None], texts: list[str], alone: bool) -> float:
    start = time.perf_counter()
    for batch in [[text] for text in texts] if alone else [texts]:
        answer(batch)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a folder of .jsonl.xz files")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--index", type=Path, default=Path("indexes/accuracy/tuned"))
    parser.add_argument("--out", type=Path, default=Path("eval/results/speed.md"))
    options = parser.parse_args()
    halves: list[Any] = [
        load_tasks(name, SetOptions(options.gold))[0] for name in ("agnews:tune", "agnews")
    ]
    news = [text for half in halves for text in half.texts]
    random.Random(0).shuffle(news)
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work, "whole")
        rows = [
            *commands(options.corpus, options.index, folder, news),
            *queries(options.corpus, folder, news),
        ]
    note = (
        f"Written by `eval/collection_benchmark.py` in one run, with `tuned`. {hardware()}. The "
        "queries are distinct headlines of AG News, for ten hits. bm25s has its defaults, and "
        "gives only documents' numbers."
    )
    write_table(options.out, "Collections", note, RATIO_HEADER, rows)


if __name__ == "__main__":
    main()
