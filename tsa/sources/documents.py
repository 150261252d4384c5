"""Dated documents: records with a date and a text."""

import itertools
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from esa_lucene import InputError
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

_DATED = Shape(("date", "text"), title_in_text=True, longest=10_000_000, own_words=True)


class DatedDocuments:
    """Once `texts` has been read to its end, `dates` gives the date of each."""

    def __init__(
        self, files: SourceFiles, options: ReadOptions, date_order: str | None, skip_bad: bool
    ) -> None:
        if date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order takes {', '.join(DATE_ORDERS)}, not {date_order!r}.")
        self._files, self._options, self._order = files, options, date_order
        self.tally = Tally(skip_bad)
        self._dates: list[np.ndarray] = []
        self.undated = 0
        self.first_undated = ""

    def texts(self) -> Iterator[str]:
        again = bool(self._dates)
        self._dates, self.undated, self.tally = [], 0, Tally(self.tally.skip_bad)
        records = read_records(self._files, _DATED, self._options, self.tally, again, "Reading")
        for file, of_file in itertools.groupby(records, itemgetter("file")):
            column = DateColumn(file, self._order)
            for record in of_file:
                if column.add(record["date"]):
                    yield record["text"]
                else:
                    self.undated += 1
                    example = f"{record['date']!r:.40} in {file}, {record['place']}"
                    self.first_undated = self.first_undated or example
            self._dates.append(column.finish())

    def dates(self) -> np.ndarray:
        """0 for one that only holds a date's place."""
        return without_placeholders(np.concatenate([np.empty(0, np.int32), *self._dates]))
