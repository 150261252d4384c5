"""Lets whoever started long work end it early, as the server does when a client has left."""

from collections.abc import Callable
from contextvars import ContextVar

stop_check: ContextVar[Callable[[], None] | None] = ContextVar("stop_check", default=None)
"""A function that raises once the work of this context is no longer wanted."""


def checkpoint() -> None:
    """A place between two steps at which work may end. Outside a server it does nothing."""
    if check := stop_check.get():
        check()
