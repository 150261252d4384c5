"""Google Books Ngram files, versions 2 and 3, and their file of yearly totals."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError, tokenize
from esa_lucene.base import log
from esa_lucene.files import Entry, SourceFiles, Tally
from tsa.series.names import unqualified
from tsa.series.stored import SHUFFLE_SEED, Counted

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


def ngrams_of(titles: Sequence[str], language: str) -> tuple[list[str], list[str]]:
    """Each title as a whole, and without its stop words."""
    whole = [" ".join(unqualified(title).lower().split()) for title in titles]
    return whole, [" ".join(words) for words in tokenize(whole, language)]


def count_ngrams(
    files: SourceFiles, titles: Sequence[str], language: str, unit: str | None, tally: Tally
) -> Counted:
    """The series of the titles and of their words."""
    if unit not in (None, "year"):
        raise InputError("Ngram files count by year. Pass --bin year, or leave it out.")
    whole, bare = ngrams_of(titles, language)
    wanted = {*whole, *bare, *(word for name in bare for word in name.split(" "))} - {""}
    totals: dict[int, int] = {}
    matches: dict[str, Counter[int]] = defaultdict(Counter)
    volumes: Counter[str] = Counter()
    read = 0
    for count in files.read(lambda entry: _read(entry, wanted, tally), tally, "Reading"):
        if count.ngram is not None:
            read += 1
            matches[count.ngram][count.year] += count.matches
            volumes[count.ngram] += count.volumes
        elif totals.setdefault(count.year, count.matches) != count.matches:
            raise InputError(f"The sources give two totals for {count.year}. Give one totals file.")
    years = sorted(year for year, total in totals.items() if total)
    if not years:
        raise InputError(
            "Ngram counts need each year's total. Add the totalcounts file as a source."
        )
    counts = np.zeros((len(matches), len(years)), np.int64)
    for row, by_year in enumerate(matches.values()):
        counts[row] = [by_year[year] for year in years]
    if without := sum(not totals.get(year) for by_year in matches.values() for year in by_year):
        log.warning("Left out %d counts from years that have no total.", without)
    bins, sizes = np.array(years) - 1970, np.array([totals[year] for year in years])
    # There are no documents to give other dates, so each name's shares are shuffled alone.
    shuffled = np.random.default_rng(SHUFFLE_SEED).permuted(counts / sizes, axis=1) * sizes
    numbers = {name: row for row, name in enumerate(matches)}
    rows = np.array([numbers.get(a, numbers.get(b, -1)) for a, b in zip(whole, bare, strict=True)])
    held, series = np.fromiter(volumes.values(), np.int64), [*map(csr_matrix, (counts, shuffled))]
    return Counted(list(matches), rows, held, "year", bins, sizes, series, read, read - without)


def _read(entry: Entry, wanted: Container[str], tally: Tally) -> Iterator[YearCount]:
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
