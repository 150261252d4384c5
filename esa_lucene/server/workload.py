"""How much work runs at once, and that none runs for a client that has left.

Routes work on anyio's threads. Long requests may take only two of those, so the rest are always
there for short ones. No thread or turn is held while a body arrives or an answer is sent."""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from esa_lucene.base.machine import return_freed_memory, thread_count
from esa_lucene.base.progress import checkpoint, stop_check
from esa_lucene.server.schemas import MAX_BODY_BYTES, Refusal

Result = TypeVar("Result")
MOST_WAITING, MOST_WAITING_LONG, LONG_AT_ONCE = 512, 64, 2
SECONDS_TO_SEND = 120
_SHORT_BYTES, _WAITING_BYTES = 8000, 8 * MAX_BODY_BYTES
_is_short: ContextVar[bool] = ContextVar("is_short", default=False)
Pairs = list[tuple[str, str]]
_FEW_PAIRS, _FEW_CHARACTERS, _REQUESTS_A_CALL = 8, 2000, 64


class _LongAfterAll(Exception):
    """The request starts again, among the long ones."""


def take_long_turn() -> None:
    """A route calls this before work that is long however short the request."""
    if _is_short.get():
        raise _LongAfterAll


class Kept(Generic[Result]):
    """The last few results of long work. One that is kept is given at once, whatever else runs."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._results: OrderedDict[Hashable, Result] = OrderedDict()
        self._making: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    def get(self, key: Hashable, make: Callable[[], Result]) -> Result:
        """What `make` gave for this key. Of those who ask together, only one calls it."""
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key]
            making = self._making.setdefault(key, threading.Semaphore())
        take_long_turn()
        while not making.acquire(timeout=0.1):
            checkpoint()
        try:
            with self._lock:
                if key in self._results:
                    return self._results[key]
            result = make()
            with self._lock:
                self._results[key] = result
                if len(self._results) > self._most:
                    self._results.popitem(last=False)
            return result
        finally:
            making.release()


class Workload:
    """The `free` paths do no work, and never wait."""

    def __init__(self, app: ASGIApp, free: Collection[str]) -> None:
        self._app, self._free = app, free
        self._long_turns = anyio.CapacityLimiter(LONG_AT_ONCE)
        self._threads = min(thread_count(), 16) + LONG_AT_ONCE
        self._short_requests = self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in self._free:
            await self._app(scope, receive, send)
            return
        body = bytearray()
        try:
            await self._read(Request(scope, receive), body)
            answer = await self._unless_left(scope, bytes(body), receive)
        except ClientDisconnect:
            return
        finally:
            self._bytes -= len(body)
            body.clear()
        for message in answer:
            await send(message)

    async def _read(self, request: Request, body: bytearray) -> None:
        """Only the bytes that have arrived count against the limit of all bodies."""
        _check_size(int(request.headers.get("content-length", "0")))
        with anyio.move_on_after(SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                self._bytes += len(chunk)
                _check_size(len(body))
                if len(body) > _SHORT_BYTES and self._bytes > _WAITING_BYTES:
                    raise _too_busy()
            return
        raise Refusal(408, "The body did not arrive whole. Send it again.", "body")

    async def _unless_left(self, scope: Scope, body: bytes, receive: Receive) -> list[Message]:
        """The answer's messages. If the client leaves, a waiting request is dropped, and one at
        work ends at its next checkpoint."""

        async def watch() -> None:
            await receive()
            group.cancel_scope.cancel()

        failure: Exception = ClientDisconnect()
        async with anyio.create_task_group() as group:
            group.start_soon(watch)
            try:
                return await self._in_turn(scope, body)
            except Exception as error:  # The group would wrap it.
                failure = error
            finally:
                group.cancel_scope.cancel()
        raise failure

    async def _in_turn(self, scope: Scope, body: bytes) -> list[Message]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = self._threads
        if len(body) <= _SHORT_BYTES:
            if self._short_requests >= MOST_WAITING:
                raise _too_busy()
            self._short_requests += 1
            try:
                return await self._answer(scope, body, is_short=True)
            except _LongAfterAll:
                pass
            finally:
                self._short_requests -= 1
        if self._long_turns.statistics().tasks_waiting >= MOST_WAITING_LONG:
            raise _too_busy()
        async with self._long_turns:
            try:
                return await self._answer(scope, body, is_short=False)
            finally:
                return_freed_memory()

    async def _answer(self, scope: Scope, body: bytes, is_short: bool) -> list[Message]:
        messages, unread = list[Message](), [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            if not unread:
                await anyio.sleep_forever()
            return unread.pop()

        async def keep(message: Message) -> None:
            messages.append(message)

        _is_short.set(is_short)
        stop_check.set(anyio.from_thread.check_cancelled)
        await self._app(dict(scope), replay, keep)
        return messages


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Refusal(
            413, f"The body is past the limit of {MAX_BODY_BYTES:,} bytes. Split it.", "body"
        )


def _too_busy() -> Refusal:
    return Refusal(429, "Too many requests are waiting. Try again in a moment.")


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
