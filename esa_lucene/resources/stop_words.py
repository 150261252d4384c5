"""English stop lists."""

from functools import cache
from pathlib import Path

_LUCENE = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then "
    "there these they this to was will with"
)


@cache
def stop_list(name: str) -> frozenset[str]:
    """The list "lucene", "smart" or "none"."""
    if name == "smart":
        text = Path(__file__).with_name("smart-stop-words.txt").read_text("ascii")
        _credit, words = text.split("\n", 1)
        return frozenset(words.split())
    return frozenset(_LUCENE.split() if name == "lucene" else ())
