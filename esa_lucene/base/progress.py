"""Long work: its progress on standard error, and its early end. The library is silent unless its
logger is set to INFO."""

import logging
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

log = logging.getLogger("esa_lucene")
stop_check: ContextVar[Callable[[], None] | None] = ContextVar("stop_check", default=None)
"""A function that raises once the work of this context is no longer wanted."""


def progress_bar(description: str, total: float | None = None, unit: str = "it") -> Any:
    """A tqdm bar. Work that ends within a second shows none; a log file gets a slow one."""
    from tqdm import tqdm

    return tqdm(
        desc=description,
        # The command line's standard error lets no carriage return through.
        file=getattr(sys.stderr, "unfiltered", sys.stderr),
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        maxinterval=30,
        disable=not log.isEnabledFor(logging.INFO),
    )


def checkpoint() -> None:
    """A place between two steps at which work may end. Outside a server it does nothing."""
    if check := stop_check.get():
        check()
