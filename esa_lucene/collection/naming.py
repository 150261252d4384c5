"""A few concepts that do not repeat each other. Many topics have nearly the same title."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_TOPIC = "Topic: "


def varied(titles: Sequence[str], places: Iterable[int], most: int) -> list[int]:
    """The first of `places` whose titles have mostly words that no earlier one has."""
    chosen, said = list[int](), set[str]()
    for place in places:
        words = _words(titles[place])
        if not chosen or 3 * len(words & said) < len(words):
            chosen.append(place)
            said |= words
            if len(chosen) == most:
                break
    return chosen


def cluster_name(titles: Sequence[str]) -> str:
    return "; ".join(
        titles[at].removeprefix(_TOPIC) for at in varied(titles, range(len(titles)), 3)
    )


@lru_cache(maxsize=10_000)
def _words(title: str) -> frozenset[str]:
    return frozenset(word[:5] for word in re.findall(r"\w+", title.removeprefix(_TOPIC).lower()))
