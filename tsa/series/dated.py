"""Records with a date and a text, and the pass over them that counts each name in each bin."""

import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path

import numpy as np

from esa_lucene import InputError
from esa_lucene.base import log
from esa_lucene.files import (
    DATE_ORDERS,
    DateColumn,
    ReadOptions,
    Shape,
    SourceFiles,
    Tally,
    read_records,
    without_placeholders,
)
from tsa.series.names import NameFinder, names_of
from tsa.series.span import BINS, bins_of_dates, is_precise_enough
from tsa.series.stored import SHUFFLE_SEED, Counted
from tsa.series.texts import store_dates, store_texts

_DATED = Shape(("date", "text"), title_in_text=True, longest=10_000_000, own_words=True)


class DatedDocuments:
    """The documents of some files. `texts` reads them, and notes the date of each."""

    def __init__(
        self, files: SourceFiles, options: ReadOptions, date_order: str | None, skip_bad: bool
    ) -> None:
        if date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order takes {', '.join(DATE_ORDERS)}, not {date_order!r}.")
        self._files, self._options, self._order = files, options, date_order
        self.tally = Tally(skip_bad)
        self._dates: list[np.ndarray] = []
        self._undated, self._first_undated = 0, ""

    def texts(self) -> Iterator[str]:
        again = bool(self._dates)
        self._dates, self._undated, self.tally = [], 0, Tally(self.tally.skip_bad)
        records = read_records(self._files, _DATED, self._options, self.tally, again, "Reading")
        for file, of_file in itertools.groupby(records, itemgetter("file")):
            column = DateColumn(file, self._order)
            for record in of_file:
                if column.add(record["date"]):
                    yield record["text"]
                else:
                    self._undated += 1
                    example = f"{record['date']!r:.40} in {file}, {record['place']}"
                    self._first_undated = self._first_undated or example
            self._dates.append(column.finish())

    def count(
        self, titles: Sequence[str], language: str, unit: str | None, folder: Path
    ) -> Counted:
        """The series of the titles and of every word. The documents are stored in `folder`."""
        names = names_of(titles, language)
        store_texts(folder, self.texts(), finder := NameFinder(names, language))
        dates = without_placeholders(np.concatenate([np.empty(0, np.int32), *self._dates]))
        unit = unit or _finest_unit(dates[dates > 0])
        usable = self._usable(dates, unit)
        bins, places, totals = np.unique(
            bins_of_dates(dates[usable], unit), return_inverse=True, return_counts=True
        )
        columns = np.full((2, len(dates)), -1, np.int32)
        columns[:, usable] = places, np.random.default_rng(SHUFFLE_SEED).permutation(places)
        documents = store_dates(folder, dates, columns, len(finder.rows))
        documents.phrases.close()
        series = [documents.counts(usable, each, len(bins)) for each in columns]
        rows, used = np.array([finder.rows.get(name, -1) for name in names]), len(usable)
        sizes, read = series[0].sum(axis=1).A1, len(dates) + self._undated
        return Counted(list(finder.rows), rows, sizes, unit, bins, totals, series, read, used)

    def _usable(self, dates: np.ndarray, unit: str) -> np.ndarray:
        """The documents whose date names a bin. A date of 0 only holds a place."""
        usable = is_precise_enough(dates, unit)
        if not dates.any():
            example = f" The first is {self._first_undated}." if self._undated else ""
            raise InputError(
                f"No record has a usable date.{example} Give each a date field such as 2024-02-01."
            )
        if not usable.any():
            raise InputError(f"The dates are too coarse to name a {unit}. Pass a larger --bin.")
        if self._undated:
            message = "Left out %d records without a usable date. The first is %s."
            log.warning(message, self._undated, self._first_undated)
        if placeholders := np.count_nonzero(dates == 0):
            message = "Left out %d records whose date only holds a place, as 9999-12-31 does."
            log.warning(message, placeholders)
        if coarse := np.count_nonzero(~usable) - placeholders:
            log.warning("Left out %d records whose date is too coarse to name a %s.", coarse, unit)
        return np.flatnonzero(usable)


def _finest_unit(dates: np.ndarray) -> str:
    """The finest bin that nine dates in ten name."""
    return next(unit for unit in BINS if is_precise_enough(dates, unit).sum() >= 0.9 * len(dates))
