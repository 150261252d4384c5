"""Dates as people write them, as the number YYYYMMDD with 00 for a part that is not given."""

import re
import unicodedata
from array import array
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np
from dateutil import parser

from esa_lucene.errors import InputError

NO_DATE = 0
DATE_ORDERS = ("dmy", "mdy")
_TIME = r"(?:(?:T|,? +)\d{1,2}[:.]?\d\d.*|Z)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/. 年] ?(\d\d?)(?:[-/. 月] ?(\d\d?)[.日]?{_TIME})?)?")
_YEAR_LAST = re.compile(rf"(?:(\d\d?)[-/. ] ?)?(\d\d?)[-/. ] ?(\d{{4}}){_TIME}")
_COMPACT = re.compile(rf"(\d{{4}})(\d\d)(\d\d)(?:\d{{6}}|{_TIME})")
_EPOCH = re.compile(r"(-?\d{9,10})(?:\.\d+|\d{3})?")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_LONGEST = 80


class DateColumn:
    """One file's dates. Whether 01/02/2024 is in January is settled by the whole column."""

    def __init__(self, place: str, order: str | None) -> None:
        self._place = place
        self._order = order
        self._dates = array("i")
        self._examples: dict[str, str] = {}

    def add(self, text: str) -> bool:
        """Keep the date, if it is one."""
        number = _parse(text) if len(text) <= _LONGEST else NO_DATE
        if number < 0:
            first, second = divmod(-number % 10_000, 100)
            reading = "dmy" if first > 12 else "mdy" if second > 12 else "either"
            if self._order and reading not in (self._order, "either"):
                return False
            self._examples.setdefault(reading, text)
        if number != NO_DATE:
            self._dates.append(number)
        return number != NO_DATE

    def finish(self) -> np.ndarray:
        dates = np.array(self._dates, np.int32)
        shown = [order for order in DATE_ORDERS if order in self._examples]
        if self._examples and not self._order and len(shown) != 1:
            cause = (
                f"mixes day-first and month-first dates ({self._examples['dmy']!r} and "
                f"{self._examples['mdy']!r})"
                if shown
                else f"has dates such as {self._examples['either']!r}, in which the day or the "
                "month may come first"
            )
            raise InputError(
                f"{self._place} {cause}. Pass --date-order dmy or mdy, or write 2024-02-01."
            )
        written = np.abs(dates)
        if "dmy" not in (self._order, *shown):
            return written
        swapped = written // 10_000 * 10_000 + written % 100 * 100 + written // 100 % 100
        return np.where(dates < 0, swapped, written)


@lru_cache(maxsize=100_000)
def _parse(text: str) -> int:
    """Negative, with the two numbers as written, when they do not say which is the month."""
    text = unicodedata.normalize("NFKC", text).strip().removesuffix(".0")
    try:
        if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return _number(*(int(part or 0) for part in found.groups()))
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = (int(part or 0) for part in found.groups())
            if not first or first == second:
                return _number(year, second, first)
            _number(year, min(first, second), max(first, second))
            return -(year * 10_000 + first * 100 + second)
        if found := _EPOCH.fullmatch(text):
            # Twelve digits are milliseconds too, of a time before September 2001.
            seconds = int(text) // 1000 if text.lstrip("-")[10:].isdigit() else int(found[1])
            moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
            return _number(moment.year, moment.month, moment.day)
        if re.fullmatch(r"\d{3}", text):
            return _number(int(text), 0, 0)
        return _spelled(text) if _MONTH_NAME.search(text) else NO_DATE
    except (ValueError, OverflowError):
        return NO_DATE


def _spelled(text: str) -> int:
    # A part that the text does not give comes from the default, so it differs between two.
    one, other = (
        parser.parse(text, default=default, ignoretz=True)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    # dateutil would guess the century of a two-digit year.
    if one.year != other.year or one.month != other.month or str(one.year) not in text:
        return NO_DATE
    return _number(one.year, one.month, one.day if one.day == other.day else 0)


def _number(year: int, month: int, day: int) -> int:
    date(year, month or 1, day or 1)
    return year * 10_000 + month * 100 + (day if month else 0)
