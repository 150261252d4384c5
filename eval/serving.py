"""The requests that benchmark.py times, on loopback. The clients share the machine's cores."""

import http.client
import itertools
import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from measuring import Cost

_STORES = "16,000 and 160,000 stored items"
SIZES = {
    "score": "500 and 5,000 pairs",
    "explain": "Texts of 1 and of 10 items",
    "concepts": "Texts of 1 and of 10 items",
    "tag": "500 and 5,000 items",
    "classify": "500 and 5,000 items",
    **dict.fromkeys(("search", "like", "document", "clusters", "duplicates"), _STORES),
    **dict.fromkeys(("series", "related", "bursts", "passages"), _STORES),
}
_CLIENTS, _SECONDS = 32, 15


class Server(NamedTuple):
    pid: int
    port: int

    @property
    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


class Client:
    def __init__(self, server: Server) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port)

    def ask(self, route: str, body: Any) -> None:
        """A text as the `body` is the query of a GET. Any error ends the benchmark."""
        if isinstance(body, str):
            self._connection.request("GET", f"/api/{route}?{body}")
        else:
            headers = {"Content-Type": "application/json"}
            self._connection.request("POST", f"/api/{route}", json.dumps(body).encode(), headers)
        content = (answer := self._connection.getresponse()).read()
        if answer.status != 200:
            raise RuntimeError(f"/api/{route} answered {answer.status}: {content!r}")


@contextmanager
def started(command: Sequence[Any]) -> Iterator[Server]:
    with subprocess.Popen([*command, "--port", "0"], stderr=subprocess.PIPE) as process:
        try:
            line = process.stderr.readline() if process.stderr else b""
            yield Server(process.pid, int(re.findall(rb":(\d+)/", line)[0]))
        finally:
            process.terminate()


def each_route(
    server: Server, texts: list[str], labels: Sequence[str], scale: int
) -> dict[str, Cost]:
    """The time of each route's first request, and the server's peak memory up to its end."""
    client, some, costs = Client(server), texts[: 500 * scale], {}
    a, b = " ".join(texts[-scale:]), " ".join(texts[-2 * scale : -scale])
    bodies = {
        "score": {"pairs": list(zip(some, texts[len(some) :], strict=False))},
        "explain": {"a": a, "b": b},
        "concepts": {"text": a},
        "tag": {"texts": some},
        "classify": {"texts": some, "labels": dict(zip(labels, labels, strict=True))},
        "search": {"query": "flood damage"},
        "like": {"id": "7"},
        "document": "id=7",
        "series": {"texts": ["covid"]},
        **{route: {"text": "earthquake"} for route in ("related", "bursts", "passages")},
    }
    for route in SIZES:
        start = time.perf_counter()
        client.ask(route, bodies.get(route, ""))
        costs[route] = Cost(time.perf_counter() - start, server.peak_bytes, "")
    return costs


def crowd(server: Server, texts: list[str]) -> dict[str, tuple[str, int]]:
    """The answers a second, and the peak memory, when each client asks again at once."""
    sentences = [text for text in texts if len(text.split()) <= 20]
    pairs = itertools.cycle(zip(sentences[::2], sentences[1::2], strict=False))

    def asking(end: float) -> int:
        client, answers = Client(server), 0
        while time.monotonic() < end:
            client.ask("score", {"pairs": [next(pairs)]})
            answers += 1
        return answers

    found = {}
    for clients in (1, _CLIENTS):
        with ThreadPoolExecutor(clients) as pool:
            answers = sum(pool.map(asking, [time.monotonic() + _SECONDS] * clients))
        work = f"`score` of one pair of sentences, from {clients} client{'s' * (clients > 1)}"
        found[work] = f"{answers / _SECONDS:,.0f} answers a second", server.peak_bytes
    return found
