"""The search for good settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

Choices = dict[str, Any]


def climb(
    start: Choices,
    grid: Mapping[str, Sequence[Any]],
    merit: Callable[[Choices], float],
    least_gain: float = 0.0,
    reach: int = 1,
) -> Choices:
    """Move one setting at a time, up to `reach` places in its list, while that gains enough."""
    best, before = start, None
    while best != before:
        before = best
        for name, values in grid.items():
            while True:
                at = values.index(best[name]) if best[name] in values else None
                near = values if at is None else values[max(at - reach, 0) : at + reach + 1]
                rival = max(({**best, name: value} for value in near), key=merit)
                if merit(rival) <= merit(best) + least_gain:
                    break
                best = rival
    return best
