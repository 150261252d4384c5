"""Who may ask: the hosts, the sites and the token. It also answers for whatever fails behind it."""

import ipaddress
import secrets
import traceback
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.server.schemas import Refusal

_USUAL_PORTS = {"http": 80, "https": 443}
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Site(NamedTuple):
    name: str
    """Empty if the address cannot be read."""
    port: int | None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def allowed_site(given: str) -> Site:
    """What `--allow-host` names: a host, perhaps with a port, or a whole address."""
    site = _site(given if "://" in given else f"//{given}")
    if not site.name or not site.name.isascii() or set(site.name) & set("*, "):
        raise InputError(
            f"--allow-host takes one name, such as esa.example or esa.example:8443, not "
            f"{given!r:.60}. Repeat the option for several."
        )
    return site


class Guard:
    """`sites` are those allowed beside loopback, or None for any `Host`. The `public` paths need
    no token."""

    def __init__(
        self,
        app: ASGIApp,
        token: str | None,
        sites: Collection[Site] | None,
        public: Collection[str],
    ) -> None:
        self._app, self._token, self._sites, self._public = app, token, sites, public
        self._names = {site.name for site in sites or ()}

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
            self._check_host(scope, headers := Headers(scope=scope))
            self._check_site(scope, headers)
            self._check_token(scope, headers)
            await self._app(scope, receive, answer)
        except Refusal as refusal:
            await refused(refusal)(scope, receive, answer)
        except Exception as error:
            # Its message may quote a user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames)
            if not answered:
                fault = Refusal(500, "The server failed. Its log says where; please report that.")
                await refused(fault)(scope, receive, answer)

    def _check_host(self, scope: Scope, headers: Headers) -> None:
        """Another site can point its own name at this server, but cannot take its address."""
        name = _site(f"//{headers.get('host', '')}").name
        is_own = is_loopback(name) or name == scope["server"][0]
        if not (self._sites is None or is_own or name in self._names):
            raise Refusal(
                403, "This Host is not the server's. Ask localhost, or pass --allow-host.", "Host"
            )

    def _check_site(self, scope: Scope, headers: Headers) -> None:
        # A link from elsewhere may open the page, which holds no data.
        if scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate":
            return
        relation = headers.get("sec-fetch-site", "none")
        if relation not in ("none", "same-origin") or not self._is_own_origin(headers, relation):
            raise Refusal(
                403,
                "Other sites' pages may not ask. Use this server's own. Behind a proxy, pass the "
                "name and port that the browser shows to --allow-host.",
                "Origin",
            )

    def _is_own_origin(self, headers: Headers, relation: str) -> bool:
        """A proxy may have rewritten `Host`, so an allowed site counts whatever that says."""
        if (origin := headers.get("origin")) is None:
            return True
        site, sites, host = _site(origin), self._sites or (), headers.get("host", "").lower()
        is_as_host = origin.lower().partition("://")[2] == host
        if site in sites or (is_as_host and is_loopback(site.name)):
            return True
        if site.name not in self._names:
            return is_as_host
        # Another port is another site. A Host that still has the name also tells the port.
        is_usual = site.port in _USUAL_PORTS.values() and _site(f"//{host}").name != site.name
        is_this_port = is_as_host or is_usual or relation == "same-origin"
        return is_this_port and Site(site.name, None) in sites

    def _check_token(self, scope: Scope, headers: Headers) -> None:
        if not self._token or scope["path"] in self._public:
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.encode(), self._token.encode())
        if scheme.lower() != "bearer" or not is_right:
            raise Refusal(
                401, "Send the server's token, as Authorization: Bearer TOKEN.", "Authorization"
            )


def refused(refusal: Refusal) -> JSONResponse:
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(refusal.status)
    return JSONResponse(refusal.problem.model_dump(), refusal.status, headers)


def _site(address: str) -> Site:
    try:
        parts = urlsplit(address)
        port = parts.port or _USUAL_PORTS.get(parts.scheme)
    except ValueError:
        return Site("", None)
    return Site("" if "@" in address else parts.hostname or "", port)
