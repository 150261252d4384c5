"""Removes the markup of a run of pages, on all cores, and keeps their order."""

import signal
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from esa_lucene.base.machine import thread_count
from esa_lucene.files.cells import runs
from esa_lucene.files.streams import DamagedFile
from esa_lucene.sources.page import Namespaces, Page
from esa_lucene.sources.wikitext import cleaned

_BATCH_CHARACTERS = 500_000
# Starting the workers takes longer than this many batches.
_BATCHES_WITHOUT_WORKERS = 20
# After which the workers of a build that was killed go too.
_IDLE_SECONDS = 30
_LEAVE_CTRL_C_TO_PARENT = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)


def without_markup(pages: Iterable[Page], namespaces: Namespaces, links: bool) -> Iterator[Page]:
    # Unlike multiprocessing, loky neither forks the JVM nor runs the user's script again.
    from loky import ProcessPoolExecutor

    pool = None
    running: deque[Any] = deque()
    batches = runs(pages, lambda page: len(page.text) + 100, _BATCH_CHARACTERS)
    try:
        for number, batch in enumerate(batches):
            if number < _BATCHES_WITHOUT_WORKERS or thread_count() == 1:
                yield from cleaned(batch, namespaces, links)
                continue
            pool = pool or ProcessPoolExecutor(
                thread_count(), timeout=_IDLE_SECONDS, initializer=_LEAVE_CTRL_C_TO_PARENT
            )
            running.append(pool.submit(cleaned, batch, namespaces, links))
            yield from _results(running, leaving=2 * thread_count())
        yield from _results(running)
    except DamagedFile:
        yield from _results(running)
        raise
    finally:
        if pool:
            pool.shutdown(kill_workers=bool(running))


def _results(running: deque[Any], leaving: int = 0) -> Iterator[Page]:
    while len(running) > leaving:
        yield from running.popleft().result()
