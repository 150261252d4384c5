"""Dated documents: records with a date and a text, and the New York Times Archive API's files."""

import re
from collections.abc import Iterator

import numpy as np

from esa_lucene.analysis import MAX_TEXT_CHARACTERS
from esa_lucene.errors import InputError
from esa_lucene.files.collection import Collection
from esa_lucene.files.records import (
    TEXT_NAMES,
    Record,
    Records,
    field,
    json_items,
    read_records,
    record_format,
)
from esa_lucene.files.streams import BadRecords, DamagedFile, Entry
from esa_lucene.progress import log
from tsa.sources.dates import DATE_ORDERS, DateColumn

_DATE_NAMES = (
    *("date", "pubdate", "publishdate", "publisheddate", "publicationdate", "published"),
    *("publishedat", "datetime", "timestamp", "created", "createdat", "year", "time"),
)
_TEXT_NAMES = (*TEXT_NAMES, "headline", "headlinetext", "title", "abstract", "description")
_ARCHIVE_TEXTS = ("abstract", "snippet", "leadparagraph")


class DatedDocuments:
    """Once `texts` has been read to its end, `dates` gives the date of each."""

    def __init__(self, files: Collection, date_order: str | None, bad: BadRecords) -> None:
        if date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order takes dmy or mdy, not {date_order!r}.")
        self._files, self._order, self._bad = files, date_order, bad
        self._dates: list[np.ndarray] = []
        self.undated = 0
        self.first_undated = ""

    def texts(self) -> Iterator[str]:
        self._dates, self.undated = [], 0
        return self._files.read(self._read, self._bad, "Reading")

    def dates(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.int32), *self._dates])

    def _read(self, entry: Entry) -> Iterator[str]:
        column = DateColumn(entry.place, self._order)
        try:
            for place, record in self._records(entry):
                text = _text(record)
                if text is None:
                    self._bad.report(place, "the record has no text field")
                elif len(text) > MAX_TEXT_CHARACTERS:
                    self._bad.report(place, f"the text is past {MAX_TEXT_CHARACTERS:,} characters")
                elif column.add(written := _date(record)):
                    yield text
                else:
                    self.undated += 1
                    self.first_undated = self.first_undated or f"{written!r:.40} in {place}"
        except DamagedFile:
            if self._bad.skip:
                self._dates.append(column.finish())
            raise
        self._dates.append(column.finish())

    def _records(self, entry: Entry) -> Records:
        if re.match(r'\{.{0,2000}?"response"\s*:\s*\{.{0,2000}?"docs"', entry.opening, re.DOTALL):
            return json_items(entry, "response.docs.item", self._bad)
        if re.match(r'\{\s*"docs"\s*:\s*\[', entry.opening):
            return json_items(entry, "docs.item", self._bad)
        if len(self._files.files) > 1 and not record_format(entry):
            log.warning("Left out %s, which is neither JSON nor a table.", entry.place)
            return iter(())
        return read_records(entry, [_DATE_NAMES, _TEXT_NAMES], self._bad)


def _text(record: Record) -> str | None:
    headline = record.get("headline")
    if isinstance(headline, dict | list) or ("pubdate" in record and "text" not in record):
        main = headline.get("main") if isinstance(headline, dict) else headline
        parts = [main, *(record.get(name) for name in _ARCHIVE_TEXTS), field(record, TEXT_NAMES)]
        return "\n".join(dict.fromkeys(part for part in parts if isinstance(part, str)))
    return field(record, _TEXT_NAMES)


def _date(record: Record) -> str:
    if "year" in record and "month" in record and "date" not in record:
        year, month, day = (field(record, [name]) or "" for name in ("year", "month", "day"))
        parts = (year, month, day) if month.isdigit() else (day, month, year)
        return " ".join(parts)
    return field(record, _DATE_NAMES) or ""
