"""Work on several cores. Lucene and the kernels release the GIL, so threads are enough."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from esa_lucene.base.errors import ESAError
from esa_lucene.base.machine import thread_count
from esa_lucene.base.progress import checkpoint

Job = TypeVar("Job")
Batch = TypeVar("Batch", bound=list[Any])
Result = TypeVar("Result")
_FEWEST_WORTH_A_THREAD = 100
_WORKER = "esa-worker"


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Do the jobs on the process's one pool. One of its own threads does them itself.

    A single job runs in the caller's thread, so that a small call never waits behind a large one.
    """
    checkpoint()
    if len(jobs) < 2 or thread_count() == 1 or threading.current_thread().name.startswith(_WORKER):
        return list(map(work, jobs))
    from concurrent.futures import wait

    futures = [_pool(thread_count()).submit(work, job) for job in jobs]
    try:
        return [future.result() for future in futures]
    finally:  # No job may outlive the call, after which its index may be closed.
        wait([future for future in futures if not future.cancel()])


def spans(count: int, most: int, fewest: int = 1) -> list[tuple[int, int]]:
    """Equal runs of at most `most` items, and as many for each thread if they keep `fewest`."""
    threads = thread_count()
    needed = -(-count // most)
    runs = max(needed, min(-(-needed // threads) * threads, count // fewest), 1)
    return list(itertools.pairwise(count * run // runs for run in range(runs + 1)))


def overlapped(work: Callable[[Batch], Result], batches: Iterator[Batch]) -> Iterator[Result]:
    """The result of each batch, in order. The next batch is read and begun while one is at work."""
    first = next(batches, None)
    if first is None or len(first) < _FEWEST_WORTH_A_THREAD or thread_count() == 1:
        for batch in itertools.chain([first] if first else [], batches):
            checkpoint()
            yield work(batch)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:
        running = pool.submit(work, first)
        for batch in batches:
            checkpoint()
            earlier, running = running, pool.submit(work, batch)
            yield earlier.result()
        yield running.result()


class Users:
    """The threads that are reading some open files. Closing unmaps those, which would crash them.

    `refusal` is what a thread is told that comes after the closing."""

    def __init__(self, refusal: str) -> None:
        self._refusal, self._state = refusal, threading.Condition()
        self._threads, self._closed = list[int](), False

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keep `close` waiting until the block ends."""
        user = threading.get_ident()
        with self._state:
            # A call that is under way may come back in, even while `close` waits for it.
            if self._closed and user not in self._threads:
                raise ESAError(self._refusal)
            self._threads.append(user)
        try:
            yield
        finally:
            with self._state:
                self._threads.remove(user)
                self._state.notify_all()

    def close(self, release: Callable[[], None]) -> None:
        """Admit no more threads, and call `release` once the last has left."""
        with self._state:
            self._closed = True
            self._state.wait_for(lambda: not self._threads)
            release()


@cache
def _pool(threads: int) -> Any:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, _WORKER)
