"""One pass over a dated corpus: each name's series, and the same with the dates shuffled."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError, tokenize
from esa_lucene.base import log, text_batches
from esa_lucene.files import SourceFiles, Tally
from tsa.bins import BINS, bins_of_dates, is_precise_enough
from tsa.names import NameFinder, names_of, unqualified
from tsa.series import Series
from tsa.sources.documents import DatedDocuments
from tsa.sources.ngrams import read_ngrams

SHUFFLE_SEED = 2011
_BLOCK_BYTES = 1 << 26


@dataclass(frozen=True)
class Counted:
    names: list[str]
    """One for each row of the series."""
    rows: np.ndarray
    """Each concept's row; -1 for one that has no name."""
    documents: np.ndarray
    """In how many documents, or Ngram volumes, each row's name appears."""
    series: Series
    shuffled: Series
    records: dict[str, int]


def count_documents(
    corpus: DatedDocuments, titles: Sequence[str], language: str, unit: str | None, scratch: Path
) -> Counted:
    of_concepts = names_of(titles, language)
    # Single words get a series too, for `tsa plot`.
    names = sorted(
        {*of_concepts, *(word for name in of_concepts for word in name.split(" "))} - {""}
    )
    if not names:
        raise InputError("No concept has a name to look for. Give the documents titles.")
    finder, read = NameFinder(names, language), 0
    with tempfile.TemporaryFile(dir=scratch) as appearances:
        for batch in text_batches(corpus.texts()):
            appearances.write((finder.find(batch) + np.array([read, 0], np.int32)).tobytes())
            read += len(batch)
        dates = corpus.dates()
        unit = unit or _finest_unit(dates[dates > 0])
        usable = is_precise_enough(dates, unit)
        _report_dates(corpus, dates, usable, unit)
        bins, places, totals = np.unique(
            bins_of_dates(dates[usable], unit), return_inverse=True, return_counts=True
        )
        both = []
        for order in (places, np.random.default_rng(SHUFFLE_SEED).permutation(places)):
            columns = np.full(read, -1)
            columns[usable] = order
            counts = _count_by_bin(appearances, columns, (len(names), len(bins)))
            both.append(Series(unit, bins, totals, counts))
    numbers = {name: number for number, name in enumerate(names)}
    records = {"read": read + corpus.undated, "used": len(places)}
    records["without a usable date"] = records["read"] - records["used"]
    documents = np.asarray(both[0].counts.sum(axis=1)).ravel()
    rows = np.array([numbers.get(name, -1) for name in of_concepts])
    return Counted(names, rows, documents, both[0], both[1], records)


def count_ngrams(
    files: SourceFiles, titles: Sequence[str], language: str, unit: str | None, tally: Tally
) -> Counted:
    if unit not in (None, "year"):
        raise InputError("Ngram files count by year. Pass --bin year, or leave it out.")
    whole = [" ".join(unqualified(title).lower().split()) for title in titles]
    bare = [" ".join(words) for words in tokenize(whole, language)]
    wanted = {*whole, *bare, *(word for name in bare for word in name.split(" "))} - {""}
    numbers: dict[str, int] = {}
    totals: dict[int, int] = {}
    matches: dict[int, Counter[int]] = {}
    volumes: Counter[int] = Counter()
    read = 0
    for count in files.read(lambda entry: read_ngrams(entry, wanted, tally), tally, "Reading"):
        if count.ngram is not None:
            read += 1
            row = numbers.setdefault(count.ngram, len(numbers))
            matches.setdefault(row, Counter())[count.year] += count.matches
            volumes[row] += count.volumes
        elif totals.setdefault(count.year, count.matches) != count.matches:
            raise InputError(f"The sources give two totals for {count.year}. Give one totals file.")
    years = sorted(year for year, total in totals.items() if total)
    if not years:
        raise InputError(
            "Ngram counts need each year's total. Add the totalcounts file as a source."
        )
    counts = np.zeros((len(numbers), len(years)), np.int64)
    for row, by_year in matches.items():
        counts[row] = [by_year[year] for year in years]
    if without := sum(not totals.get(year) for by_year in matches.values() for year in by_year):
        log.warning("Left out %d counts from years that have no total.", without)
    bins, sizes = np.array(years) - 1970, np.array([totals[year] for year in years])
    # There are no documents to give other dates, so each name's shares are shuffled alone.
    shuffled = np.random.default_rng(SHUFFLE_SEED).permuted(counts / sizes, axis=1) * sizes
    return Counted(
        names=list(numbers),
        rows=np.array(
            [numbers.get(a, numbers.get(b, -1)) for a, b in zip(whole, bare, strict=True)]
        ),
        documents=np.array([volumes[row] for row in range(len(numbers))], np.int64),
        series=Series("year", bins, sizes, csr_matrix(counts)),
        shuffled=Series("year", bins, sizes, csr_matrix(shuffled)),
        records={"read": read, "used": read - without, "without a usable date": without},
    )


def _finest_unit(dates: np.ndarray) -> str:
    """The finest bin that nine dates in ten name."""
    return next(unit for unit in BINS if is_precise_enough(dates, unit).sum() >= 0.9 * len(dates))


def _report_dates(corpus: DatedDocuments, dates: np.ndarray, usable: np.ndarray, unit: str) -> None:
    if not dates.any():
        example = f" The first is {corpus.first_undated}." if corpus.undated else ""
        raise InputError(
            f"No record has a usable date.{example} Give each a date field such as 2024-02-01."
        )
    if not usable.any():
        raise InputError(f"The dates are too coarse to name a {unit}. Pass a larger --bin.")
    if corpus.undated:
        message = "Left out %d records without a usable date. The first is %s."
        log.warning(message, corpus.undated, corpus.first_undated)
    if placeholders := np.count_nonzero(dates == 0):
        message = "Left out %d records whose date only holds a place, as 9999-12-31 does."
        log.warning(message, placeholders)
    if coarse := np.count_nonzero(~usable) - placeholders:
        log.warning("Left out %d records whose date is too coarse to name a %s.", coarse, unit)


def _count_by_bin(
    appearances: IO[bytes], columns: np.ndarray, shape: tuple[int, int]
) -> csr_matrix:
    counts = csr_matrix(shape, dtype=np.int32)
    appearances.seek(0)
    while block := appearances.read(_BLOCK_BYTES):
        documents, names = np.frombuffer(block, np.int32).reshape(-1, 2).T
        kept = columns[documents] >= 0
        ones = np.ones(np.count_nonzero(kept), np.int32)
        counts += csr_matrix((ones, (names[kept], columns[documents[kept]])), shape=shape)
    return counts
