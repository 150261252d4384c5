"""What this process may use, in a container too: threads, memory and a folder as its cache."""

import ctypes
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.progress import checkpoint

_MEMBERSHIPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_BYTES_A_THREAD = 1 << 30
_BLOCK_CELLS = 4_000_000


def thread_count() -> int:
    """ESA_THREADS, or else the cores that this process may use and has the memory for."""
    setting = os.environ.get("ESA_THREADS")
    if not setting:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return max(1, math.ceil(min(cores, _core_quota(), memory_bytes() / _BYTES_A_THREAD)))
    if not re.fullmatch(r"[1-9][0-9]{0,2}", setting):
        raise InputError(f"ESA_THREADS must be a whole number from 1 to 999, not {setting!r}.")
    return int(setting)


def postings_cache_bytes() -> int:
    """ESA_POSTINGS_CACHE, or else 2 GB, but no more than a tenth of the memory."""
    return (megabytes("ESA_POSTINGS_CACHE", 1) or int(min(2048, memory_bytes() / 10 / 2**20))) << 20


def megabytes(variable: str, least: int) -> int | None:
    """A size such as 512m or 8g from the environment, if it is set."""
    if not (setting := os.environ.get(variable)):
        return None
    match = re.fullmatch(r"([0-9]{1,7}) ?([mg])b?", setting.lower())
    size = int(match[1]) * (1024 if match[2] == "g" else 1) if match else 0
    if not least <= size <= 1024**2:
        raise InputError(f"{variable} must be a size from {least}m to 1024g, not {setting!r}.")
    return size


def return_freed_memory() -> None:
    """After a large job. glibc would keep what was freed; other allocators need no telling."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def row_blocks(rows: int, width: int) -> Iterator[tuple[int, int]]:
    """Runs of a matrix's rows that fit in memory."""
    step = max(1, _BLOCK_CELLS // max(width, 1))
    for first in range(0, rows, step):
        checkpoint()
        yield first, min(first + step, rows)


@cache
def memory_bytes() -> float:
    """On Linux the machine's memory, or a smaller limit. Elsewhere infinite."""
    if sys.platform != "linux":
        return math.inf
    limits = (limit for limit, *_ in _limits("memory", ["memory.max"], ["memory.limit_in_bytes"]))
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *limits])


@cache
def _core_quota() -> float:
    quotas = _limits("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min((time / period for time, period in quotas), default=math.inf)


def _limits(controller: str, version_2: list[str], version_1: list[str]) -> Iterator[list[int]]:
    """The numbers in some files of this process's control group, and of each group above it."""
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text(errors="replace").splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and controller not in controllers.split(","):
                continue
            root, names = (_GROUPS / controller, version_1) if controllers else (_GROUPS, version_2)
            below = Path(group.lstrip("/"))
            for folder in (below, *below.parents):
                with suppress(OSError):
                    values = " ".join((root / folder / name).read_text() for name in names).split()
                    if all(map(str.isdigit, values)):  # No limit is "max", or -1.
                        yield list(map(int, values))


def cache_folder() -> Path:
    """`ESA_CACHE`, else the user's cache folder."""
    chosen = os.environ.get("ESA_CACHE") or platformdirs.user_cache_dir("esa-lucene")
    return Path(chosen).expanduser().absolute()


def make_writable(folder: Path) -> None:
    """Make a folder of the cache, and prove that it takes files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StoreError(
            f"The cache in {cache_folder()} cannot be written ({error.strerror}). "
            "Set ESA_CACHE to a folder that can."
        ) from error


def require_extra(extra: str, subject: str, *packages: str) -> None:
    """Refuse what needs some packages of an extra that is not installed."""
    from importlib.util import find_spec

    if not all(map(find_spec, packages)):
        raise InputError(
            f"{subject} comes with the `{extra}` extra. Install esa-lucene again with [{extra}] "
            f'after its path, as in: pip install ".[{extra}]"'
        )
