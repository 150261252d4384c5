"""Google Books Ngram files, versions 2 and 3, and their file of yearly totals."""

import itertools
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from esa_lucene.files import Entry, SourceFiles, Tally

_COUNTS = re.compile(r"[^\t\n]+\t\d{3,4}(\t\d+\t\d+(\t\d+)?|,\d+,\d+(\t[^\n]*)?)\s*$", re.MULTILINE)
_TOTALS = re.compile(r"\d{3,4},\d+,\d+,\d+(\s|$)")
# Shares are held as 64-bit floats.
_LARGEST_COUNT = 2**53


class YearCount(NamedTuple):
    ngram: str | None
    """None for the year's total."""
    year: int
    matches: int
    volumes: int


def holds_ngrams(files: SourceFiles) -> bool:
    """By the first file or member that holds counts or totals, among the first few."""
    for source in files.files[:5]:
        for entry in itertools.islice(files.glance(source), 1):
            if _COUNTS.match(entry.opening) or _TOTALS.match(entry.opening):
                return True
    return False


def read_ngrams(entry: Entry, wanted: Container[str], tally: Tally) -> Iterator[YearCount]:
    """The totals, and the counts of the ngrams whose lower case is wanted."""
    totals = bool(_TOTALS.match(entry.opening))
    if not totals and not _COUNTS.match(entry.opening):
        tally.bad(entry.place, "it is among Ngram files, but holds neither counts nor totals")
        return
    for number, line in entry.lines(tally):
        ngram, _, rest = line.partition("\t")
        ngram = ngram.lower()
        if totals:
            years = [cell.split(",") for cell in line.split()]
        elif ngram not in wanted:
            continue
        else:
            years = [cell.split(",") for cell in rest.split()] if "," in rest else [rest.split()]
        try:
            counts = [
                YearCount(None if totals else ngram, int(cells[0]), int(cells[1]), int(cells[2]))
                for cells in years
            ]
            if not all(0 < c.year < 10_000 and 0 <= c.matches < _LARGEST_COUNT for c in counts):
                raise ValueError
        except (ValueError, IndexError):
            tally.bad(f"{entry.place}, line {number:,}", "it is not a year and its counts")
            continue
        yield from counts
