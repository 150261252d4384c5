"""Something stored, which is opened again once it has been rebuilt."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Opened = TypeVar("Opened")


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
