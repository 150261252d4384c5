"""How many threads to use."""

import os
import re
import sys

from esa_lucene.base.errors import InputError


def thread_count() -> int:
    """ESA_THREADS, or else the cores that this process may use."""
    setting = os.environ.get("ESA_THREADS")
    if not setting:
        if sys.platform == "linux":
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not re.fullmatch(r"[1-9][0-9]{0,2}", setting):
        raise InputError(f"ESA_THREADS must be a whole number from 1 to 999, not {setting!r}.")
    return int(setting)
