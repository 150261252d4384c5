"""Puts `esa serve` under load on loopback. The clients share the machine with it.

Run it on a quiet Linux machine, with the `benchmark` dependency group.
"""

import argparse
import http.client
import json
import random
import re
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import measuring
import numpy as np
import psutil
from measuring import Row, hardware, write_table

from esa_lucene import ESA
from esa_lucene.evaluation import load_dataset

_CLIENTS, _BATCH, _TURNS = 32, 1000, 4


class Client:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def ask(self, route: str, **body: Any) -> Any:
        """Any error ends the benchmark."""
        headers = {"Content-Type": "application/json"}
        self._connection.request("POST", f"/api/{route}", json.dumps(body).encode(), headers)
        if (answer := self._connection.getresponse()).status != 200:
            raise RuntimeError(f"/api/{route} answered {answer.status}: {answer.read()!r}")
        return json.load(answer)


def seconds(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def latency_row(work: str, times: list[float]) -> Row:
    median, high = 1000 * np.percentile(times, [50, 99])
    return [
        work,
        f"{len(times):,} requests; median {median:,.0f} ms, 99th percentile {high:,.0f} ms",
    ]


def requests_of(a: str, b: str) -> dict[str, dict[str, Any]]:
    labels = {"sport": "sport", "politics": "politics", "food": "food"}
    return {
        "score": {"pairs": [[a, b]]},
        "explain": {"a": a, "b": b},
        "concepts": {"text": a},
        "classify": {"texts": [a], "labels": labels},
        "search": {"query": a},
    }


def asking(
    port: int, pairs: list[Any], seed: int, going: Callable[[], bool], routes: Any = None
) -> dict[str, list[float]]:
    client, choose, times = Client(port), random.Random(seed), defaultdict(list)
    while going():
        route, body = choose.choice(
            [
                each
                for each in requests_of(*choose.choice(pairs)).items()
                if each[0] in (routes or each[:1])
            ]
        )
        times[route].append(seconds(partial(client.ask, route, **body)))
    return times


def until(duration: float) -> Callable[[], bool]:
    end = time.monotonic() + duration
    return lambda: time.monotonic() < end


def load(port: int, server: psutil.Process, pairs: list[Any], minutes: int) -> Iterator[Row]:
    for route, times in sorted(asking(port, pairs, 0, until(20)).items()):
        yield latency_row(f"`{route}`, one client", times)
    going, memory = until(60 * minutes), []
    with ThreadPoolExecutor(_CLIENTS) as pool:
        jobs = [pool.submit(asking, port, pairs, seed, going) for seed in range(1, _CLIENTS + 1)]
        while going():
            time.sleep(60)
            memory.append(f"{server.memory_info().rss / 1e9:.2f}")
    times = [took for job in jobs for of_route in job.result().values() for took in of_route]
    yield latency_row(f"All five, {_CLIENTS} clients for {minutes} minutes, no error", times)
    yield ["Its memory after each minute", f"{', '.join(memory)} GB"]
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(Client(port).ask, "score", pairs=pairs * 3)
        beside = asking(port, pairs, 0, lambda: not long.done(), ["score"])
    yield latency_row(
        f"`score`, beside one request of {len(long.result()['scores']):,} pairs", beside["score"]
    )


def batches(port: int, esa: ESA, work: str, pairs: list[Any]) -> Row:
    client, ours, theirs = Client(port), 0.0, 0.0
    if (
        client.ask("score", pairs=pairs[:_BATCH])["scores"]
        != esa.score_pairs(pairs[:_BATCH]).tolist()
    ):
        raise RuntimeError("The API's scores are not the library's.")
    for turn in range(2 * _TURNS):
        batch = random.Random(turn).sample(pairs, _BATCH)
        times = (
            seconds(partial(client.ask, "score", pairs=batch)),
            seconds(partial(esa.score_pairs, batch)),
        )
        if turn >= _TURNS:  # Both are warm.
            ours, theirs = ours + times[0], theirs + times[1]
    speed = f"{_BATCH * _TURNS / ours:,.0f} pairs a second; {theirs / ours:.0%} of the library's"
    return [f"Batches of {_BATCH:,} {work}", speed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collection", type=Path, required=True)
    parser.add_argument("--index", type=Path, default=Path("indexes/accuracy/tuned"))
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--minutes", type=int, default=5)
    parser.add_argument("--out", type=Path, default=Path("eval/results/speed.md"))
    options = parser.parse_args()
    sentences, words = (load_dataset(name, options.gold).pairs for name in ("stsb:train", "men"))
    served = ["--collection", options.collection, "--index", options.index, "--port", "0"]
    with subprocess.Popen([*measuring.ESA, "serve", *served], stderr=subprocess.PIPE) as server:
        try:
            port = int(
                re.findall(rb":(\d+)/", server.stderr.readline() if server.stderr else b"")[0]
            )
            with ESA.open(options.index) as esa:
                rows = [
                    batches(port, esa, "pairs of sentences", sentences),
                    batches(port, esa, "pairs of words", words),
                ]
            rows += load(port, psutil.Process(server.pid), sentences, options.minutes)
        finally:
            server.terminate()
    note = (
        f"Written by `eval/server_benchmark.py` in one run, with `tuned`. {hardware()}. The texts "
        "are sentences of STS-B. Each client asks again at once, and shares the cores."
    )
    write_table(options.out, "The server", note, ["Work", "Result"], rows)


if __name__ == "__main__":
    main()
