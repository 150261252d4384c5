"""Who may ask, and how much. Short requests and long ones wait in queues of their own."""

import asyncio
import ipaddress
import secrets
import traceback
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from esa_lucene.base.machine import thread_count
from esa_lucene.base.progress import log
from esa_lucene.server.schemas import MAX_BODY_BYTES, Refusal

HEALTH = "/api/health"
MOST_WAITING, MOST_WAITING_LONG = 512, 64
_SHORT_BYTES, _WAITING_BYTES = 8000, 8 * MAX_BODY_BYTES
_SECONDS_TO_SEND = 120
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _Lane:
    def __init__(self, at_once: int, most: int) -> None:
        self.turn, self.most, self.requests = asyncio.Semaphore(at_once), most, 0


class Guard:
    """`hosts` are the names allowed beside loopback's, or None for any."""

    def __init__(
        self,
        app: ASGIApp,
        token: str | None,
        hosts: Collection[str] | None,
        public: Collection[str],
        slow: Collection[str],
    ) -> None:
        self._app, self._token, self._hosts = app, token, hosts
        self._public, self._slow = public, slow
        self._short = _Lane(min(thread_count() + 1, 16), MOST_WAITING)
        self._long = _Lane(2, MOST_WAITING_LONG)
        self._bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        answered = False

        async def answer(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                added = ((name.encode(), value.encode()) for name, value in _HEADERS.items())
                message["headers"], answered = [*message.get("headers", ()), *added], True
            await send(message)

        try:
            self._check(scope, headers := Headers(scope=scope))
            if scope["path"] in self._public:
                await self._app(scope, receive, answer)
            else:
                await self._in_turn(scope, headers, receive, answer)
        except Refusal as refusal:
            await refused(refusal)(scope, receive, answer)
        except Exception as error:
            # Its message may quote a user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames)
            if not answered:
                fault = Refusal(500, "The server failed. Its log says where; please report that.")
                await refused(fault)(scope, receive, answer)

    def _check(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if self._hosts is not None and not (
            is_loopback(name := _name(host)) or name in self._hosts
        ):
            raise Refusal(
                403, "This Host is not the server's. Ask localhost, or pass --allow-host.", "Host"
            )
        origin, site = headers.get("origin"), headers.get("sec-fetch-site", "none")
        # A link from elsewhere may open the page, which holds no data.
        followed = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        foreign = origin is not None and origin.lower().partition("://")[2] != host
        if (foreign or site not in ("none", "same-origin")) and not followed:
            raise Refusal(403, "Other sites' pages may not ask. Use this server's own.", "Origin")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if (
            self._token
            and scope["path"] not in self._public
            and not (
                scheme.lower() == "bearer"
                and secrets.compare_digest(given.encode(), self._token.encode())
            )
        ):
            raise Refusal(
                401, "Send the server's token, as Authorization: Bearer TOKEN.", "Authorization"
            )

    async def _in_turn(self, scope: Scope, headers: Headers, receive: Receive, send: Send) -> None:
        stated = headers.get("content-length", "0")
        size = MAX_BODY_BYTES if "transfer-encoding" in headers else int(stated)
        if size > MAX_BODY_BYTES:
            raise _too_large()
        lane = self._long if size > _SHORT_BYTES or scope["path"] in self._slow else self._short
        if lane.requests >= lane.most or (
            size > _SHORT_BYTES and self._bytes + size > _WAITING_BYTES
        ):
            raise Refusal(429, "Too many requests are waiting. Try again in a moment.")
        lane.requests += 1
        self._bytes += size
        try:
            # First, so that a slow sender holds no turn.
            unread = [await _whole(receive)]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            async with lane.turn:
                await self._app(scope, replay, send)
        finally:
            lane.requests -= 1
            self._bytes -= size


def refused(refusal: Refusal) -> JSONResponse:
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(refusal.status)
    return JSONResponse(refusal.problem.model_dump(), refusal.status, headers)


async def _whole(receive: Receive) -> Message:
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > MAX_BODY_BYTES:
                    raise _too_large()
                if not message.get("more_body"):
                    return {"type": "http.request", "body": bytes(body)}
    except TimeoutError:
        pass
    raise Refusal(408, "The body did not arrive whole. Send it again.", "body")


def _too_large() -> Refusal:
    return Refusal(
        413, f"The body is past the limit of {MAX_BODY_BYTES:,} bytes. Split it.", "body"
    )


def _name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
