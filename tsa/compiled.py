"""Inner loops as machine code."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(fastmath: bool = False) -> Callable[[Any], Any]:
    def compile_later(function: Any) -> Any:
        try:
            return numba.njit(function, cache=True, nogil=True, fastmath=fastmath)
        except RuntimeError:  # Neither the install nor the home can be written.
            return numba.njit(function, nogil=True, fastmath=fastmath)

    return compile_later
