"""Remembers what was worked out for many keys at once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """`compute` gives a value for each of some keys. Past `most` keys, all are forgotten. Threads
    may share it."""

    def __init__(self, compute: Callable[[list[Key]], Iterable[Value]], most: int = 100_000):
        self._compute, self._most, self._known = compute, most, dict[Key, Value]()

    def __call__(self, keys: Sequence[Key]) -> list[Value]:
        known = self._known = self._known if len(self._known) < self._most else {}
        if new := [key for key in keys if key not in known]:
            known.update(zip(new, self._compute(new), strict=True))
        return [known[key] for key in keys]
