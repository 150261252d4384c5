"""English lists: stop words, and the everyday sentences that an encyclopedia lacks."""

from functools import cache
from pathlib import Path

_LUCENE = (
    "a an and are as at be but by for if in into is it no not of on or such that the their then "
    "there these they this to was will with"
)


@cache
def stop_list(name: str) -> frozenset[str]:
    """The list "lucene", "smart" or "none"; or "common", which adds to SMART's what is left of its
    contractions once an apostrophe has split them."""
    if name == "common":
        return frozenset(part for word in stop_list("smart") for part in word.split("'")) - {"won"}
    if name == "smart":
        text = Path(__file__).with_name("smart-stop-words.txt").read_text("ascii")
        _credit, words = text.split("\n", 1)
        return frozenset(words.split())
    return frozenset(_LUCENE.split() if name == "lucene" else ())


def everyday_sentences() -> list[str]:
    """Model-written English sentences, each on a subject of its own."""
    lines = Path(__file__).with_name("everyday.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
