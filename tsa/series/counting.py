"""One pass over a dated corpus: each name's series, and the same with the dates shuffled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene import InputError, tokenize
from esa_lucene.base import log, text_batches
from esa_lucene.files import SourceFiles, Tally
from tsa.series.counts import Series
from tsa.series.names import NameFinder, names_of, unqualified
from tsa.series.span import BINS, bins_of_dates, is_precise_enough
from tsa.series.texts import store_dates, store_texts
from tsa.sources.documents import DatedDocuments
from tsa.sources.ngrams import read_ngrams

SHUFFLE_SEED = 2011
_BATCH_TEXTS = 20_000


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
    corpus: DatedDocuments, titles: Sequence[str], language: str, unit: str | None, folder: Path
) -> Counted:
    """The documents themselves are stored in `folder`."""
    of_concepts = names_of(titles, language)
    names = sorted(
        {*of_concepts, *(word for name in of_concepts for word in name.split(" "))} - {""}
    )
    if not names:
        raise InputError("No concept has a name to look for. Give the documents titles.")
    finder = NameFinder(names, language, all_words=True)
    starts = store_texts(folder, text_batches(corpus.texts(), _BATCH_TEXTS), finder.find)
    dates, read = corpus.dates(), len(starts) - 1
    unit = unit or _finest_unit(dates[dates > 0])
    usable = is_precise_enough(dates, unit)
    _report_dates(corpus, dates, usable, unit)
    bins, places, totals = np.unique(
        bins_of_dates(dates[usable], unit), return_inverse=True, return_counts=True
    )
    columns = np.full((2, read), -1, np.int32)
    columns[:, usable] = places, np.random.default_rng(SHUFFLE_SEED).permutation(places)
    documents = store_dates(folder, dates, columns, len(finder.names))
    dated, shuffled = (
        Series(unit, bins, totals, documents.counts(np.flatnonzero(usable), row, len(bins)))
        for row in columns
    )
    numbers = {name: number for number, name in enumerate(names)}
    records = {"read": read + corpus.undated, "used": len(places)}
    records["without a usable date"] = records["read"] - records["used"]
    rows = np.array([numbers.get(name, -1) for name in of_concepts])
    return Counted(finder.names, rows, dated.appearances, dated, shuffled, records)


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
