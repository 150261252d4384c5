"""Scores the few pairs of many requests in one call, which costs little more than one pair does."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import anyio

Pairs = list[tuple[str, str]]
_FEW_PAIRS, _FEW_CHARACTERS, _REQUESTS_A_CALL = 8, 2000, 64


@dataclass(eq=False)
class _Request:
    pairs: Pairs
    options: dict[str, Any]
    scores: list[float] | None = None


class PairPool:
    """No request waits for company: those that arrive during one call share the next.

    `score` takes pairs and options, and gives each pair's score, whatever the other pairs are.
    """

    def __init__(self, score: Callable[[Pairs, dict[str, Any]], list[float]]) -> None:
        self._score, self._turn = score, anyio.Lock(fast_acquire=True)
        self._waiting: list[_Request] = []

    async def scores(self, pairs: Pairs, options: dict[str, Any]) -> list[float]:
        if len(pairs) > _FEW_PAIRS or sum(len(a) + len(b) for a, b in pairs) > _FEW_CHARACTERS:
            return await anyio.to_thread.run_sync(self._score, pairs, options)
        self._waiting.append(own := _Request(pairs, options))
        try:
            async with self._turn:
                while own.scores is None:
                    alike = [r for r in self._waiting if r.scores is None and r.options == options]
                    await anyio.to_thread.run_sync(self._score_all, alike[:_REQUESTS_A_CALL])
                return own.scores
        finally:
            self._waiting.remove(own)

    def _score_all(self, requests: list[_Request]) -> None:
        pairs = [pair for request in requests for pair in request.pairs]
        scores = iter(self._score(pairs, requests[0].options))
        for request in requests:
            request.scores = list(itertools.islice(scores, len(request.pairs)))
