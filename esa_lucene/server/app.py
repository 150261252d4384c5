"""Puts parts together as one application, behind the guard, with the page."""

import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from esa_lucene.base.errors import ESAError, InputError
from esa_lucene.base.pages import stylesheet
from esa_lucene.base.texts import storable
from esa_lucene.base.version import __version__
from esa_lucene.server.guard import Guard, Site, refused
from esa_lucene.server.schemas import Problem, Refusal, invalid
from esa_lucene.server.workload import Workload

HEALTH = "/api/health"
PAGE = Path(__file__).with_name("page")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem} for status in (422, "4XX", 503)
}
Opened = TypeVar("Opened")


class Part(NamedTuple):
    """Some routes, and the views of the page that use them."""

    name: str
    routes: APIRouter
    describe: Callable[[], dict[str, Any]]
    """Its entry in /api/info. The views start from the `example` in it."""
    views: Sequence[Path]
    assets: Sequence[Path] = ()
    """Other files that its views load."""


def create_app(
    parts: Sequence[Part], token: str | None = None, sites: Collection[Site] | None = ()
) -> FastAPI:
    # The usual pages of documentation load their scripts from elsewhere.
    app = FastAPI(title="esa-lucene", version=__version__, docs_url=None, redoc_url=None)
    for part in parts:
        app.include_router(part.routes, prefix="/api", tags=[part.name], responses=_PROBLEMS)
    views = [view for part in parts for view in part.views]

    @app.get(HEALTH)
    async def health() -> dict[str, str]:
        """It answers at once, however busy the server is."""
        return {"status": "ok"}

    @app.get("/api/info", responses=_PROBLEMS)
    def info() -> dict[str, Any]:
        """What is served."""
        described = {part.name: part.describe() for part in parts}
        return {"version": __version__, "views": [view.stem for view in views], **described}

    paths = [*PAGE.glob("*.*"), *views, *(asset for part in parts for asset in part.assets)]
    files = {f"/{path.name}": path.read_bytes() for path in paths}
    files |= {"/style.css": stylesheet().encode(), "/": files.pop("/index.html")}
    for address, content in files.items():
        kind = _TYPES[Path(address).suffix or ".html"]
        app.get(address, include_in_schema=False)(_constant(content, kind))
    for kind_of_error in (Refusal, RequestValidationError, ESAError):
        app.add_exception_handler(kind_of_error, _explained)
    app.add_middleware(Workload, free={HEALTH, *files})
    app.add_middleware(Guard, token=token, sites=sites, public={HEALTH, *files})
    return app


def _constant(content: bytes, kind: str) -> Callable[[], Any]:
    async def send() -> Response:
        return Response(content, media_type=kind)

    return send


async def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = invalid(error.errors()[0])
    if not isinstance(error, Refusal):
        error = Refusal(422 if isinstance(error, InputError) else 503, storable(str(error)))
    return refused(error)


class Latest(Generic[Opened]):
    """Requests that are under way keep the earlier one, which is released after the last."""

    def __init__(self, open: Callable[[], Opened], is_current: Callable[[Opened], bool]) -> None:
        self._open, self._is_current, self._lock = open, is_current, threading.Lock()
        self._opened = open()

    def __call__(self) -> Opened:
        with self._lock:
            if not self._is_current(self._opened):
                self._opened = self._open()
            return self._opened
