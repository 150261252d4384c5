"""Removes the markup of a run of pages, on all cores, and keeps their order."""

import signal
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from esa_lucene.base.machine import thread_count
from esa_lucene.files.streams import DamagedFile
from esa_lucene.sources.page import Namespaces, Page
from esa_lucene.sources.wikitext import cleaned

_BATCH_CHARACTERS = 500_000
# Starting the workers takes longer than this many batches.
_BATCHES_WITHOUT_WORKERS = 20
# After which the workers of a build that was killed go too.
_IDLE_SECONDS = 30


def without_markup(pages: Iterable[Page], namespaces: Namespaces, links: bool) -> Iterator[Page]:
    # Unlike multiprocessing, loky neither forks the JVM nor runs the user's script again.
    from loky import ProcessPoolExecutor

    pool = None
    running: deque[Any] = deque()
    damage: list[DamagedFile] = []
    try:
        for number, batch in enumerate(_batches(pages, damage)):
            if number < _BATCHES_WITHOUT_WORKERS or thread_count() == 1:
                yield from cleaned(batch, namespaces, links)
                continue
            pool = pool or ProcessPoolExecutor(
                thread_count(), timeout=_IDLE_SECONDS, initializer=_leave_ctrl_c_to_parent
            )
            running.append(pool.submit(cleaned, batch, namespaces, links))
            if len(running) > 2 * thread_count():
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        if pool:
            pool.shutdown(kill_workers=bool(running))
    if damage:
        raise damage[0]


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _batches(pages: Iterable[Page], damage: list[DamagedFile]) -> Iterator[list[Page]]:
    """Damage waits in its list until the pages before it have been passed on."""
    batch: list[Page] = []
    size = 0
    try:
        for page in pages:
            batch.append(page)
            size += len(page.text) + 100
            if size >= _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except DamagedFile as error:
        damage.append(error)
    yield batch
