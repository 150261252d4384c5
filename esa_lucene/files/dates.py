"""Dates as people write them, as the number YYYYMMDD with 00 for a part that is not given."""

import re
import unicodedata
from array import array
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np

from esa_lucene.base.errors import InputError

NO_DATE = 0
DATE_ORDERS = ("dmy", "mdy", "ymd")
_TIME = r"(?:(?:T|,? +)\d{1,2}[:.]?\d\d.*|Z)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/. 年] ?(\d\d?)(?:[-/. 月] ?(\d\d?)[.日]?{_TIME})?)?")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(\d{{4}}|\d\d){_TIME}")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/. ] ?(\d{4})")
_COMPACT = re.compile(rf"(\d{{4}})(\d\d)(\d\d)(?:(?:[01]\d|2[0-3])(?:[0-5]\d){{0,2}}|{_TIME})")
_EPOCH = re.compile(r"(-?\d{9,10})(?:\.\d+|\d{3})?")
# Spreadsheets count days from the end of 1899. One of four digits would be a year.
_DAY_NUMBER = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_CLOCK = re.compile(
    r"(?i)(?:^|[T ])([01]?\d|2[0-3])(?::([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?|(?= ?[ap]\.?m))"
    r" ?(?:([ap])\.?m\.?)? ?(?:(Z|UTC|GMT)?([-+]\d\d):?(\d\d)?|(Z|UTC|GMT))?"
)
_LONGEST = 80
# What databases and spreadsheets write where a date is missing.
_PLACEHOLDERS = (10101, 17530101, 18991230, 18991231, 19000101, 19040101, 19691231, 19700101)


class DateColumn:
    """One file's dates. Whether 01/02/2024 is in January is settled by the whole column."""

    def __init__(self, place: str, order: str | None) -> None:
        self._place = place
        self._order = order
        self._dates = {name: array("i") for name in ([order] if order else DATE_ORDERS)}
        self._against: dict[str, str] = {}
        """A date that rules each order out."""
        self._doubtful = ""

    def add(self, text: str) -> bool:
        """Keep the date, if it is one."""
        by_order = _parse(text, self._order == "ymd") if len(text) <= _LONGEST else {}
        numbers = [by_order.get(order, NO_DATE) for order in self._dates]
        if not any(numbers):
            return False
        for (order, dates), number in zip(self._dates.items(), numbers, strict=True):
            dates.append(number)
            if number == NO_DATE:
                self._against.setdefault(order, text)
        if not self._doubtful and len(set(numbers) - {NO_DATE}) > 1:
            self._doubtful = text
        return True

    def readings(self) -> dict[str, np.ndarray]:
        """The dates in each order that none of them rules out."""
        orders = (order for order in self._dates if order not in self._against)
        return {order: np.array(self._dates[order], np.int32) for order in orders}

    def finish(self) -> np.ndarray:
        """The dates, or an error if their order is in doubt."""
        possible = list(self.readings().values())
        if possible and all(np.array_equal(dates, possible[0]) for dates in possible):
            return possible[0]
        cause = (
            f"has dates such as {self._doubtful!r}, which can be read in more than one order"
            if possible
            else f"mixes day-first and month-first dates ({self._against['mdy']!r} and "
            f"{self._against['dmy']!r})"
        )
        raise InputError(
            f"{self._place} {cause}. Pass --date-order dmy, mdy or ymd, or write 2024-02-01."
        )


def time_of_day(text: str) -> tuple[tuple[int, ...], timedelta | None]:
    """A date's hour, minute and perhaps second, or nothing; and its zone, if it names one."""
    if moment := _unix_time(text):
        return (moment.hour, moment.minute, moment.second), timedelta()
    if _DAY_NUMBER.fullmatch(text) and text[5:]:  # Its decimals are the part of the day.
        seconds = min(round(float(f"0.{text[6:]}") * 86_400), 86_399)
        return (seconds // 3600, seconds // 60 % 60, seconds % 60), None
    if not (found := _CLOCK.search(text)):
        return (), None
    hour, minute, second, half, _, zone_hours, zone_minutes, universal = found.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    zone = timedelta() if universal else None
    if zone_hours:
        zone = timedelta(hours=int(zone_hours), minutes=int(zone_hours[0] + (zone_minutes or "0")))
    return (hours, int(minute or 0), *([int(second)] if second else [])), zone


def without_placeholders(dates: np.ndarray) -> np.ndarray:
    """Dates far from all others are 0 if they lie in the future, or are a usual stand-in."""
    suspect = np.isin(dates, _PLACEHOLDERS) | (dates // 10_000 > date.today().year)
    years = dates // 10_000
    if suspect.all():
        return np.where(years == 9999, NO_DATE, dates)
    first, last = years[~suspect].min(), years[~suspect].max()
    reach = max(last - first, 2)
    far = (years < first - reach) | (years > last + min(reach, 10))
    return np.where(suspect & far, NO_DATE, dates)


@lru_cache(maxsize=100_000)
def _parse(text: str, year_first: bool) -> dict[str, int]:
    """The date under each order in which it is one."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).removesuffix(".0")
    if found := _YEAR_LAST.fullmatch(text):
        first, second, last = map(int, found.group(1, 3, 4))
        short = len(found[4]) == 2
        year = _full_year(last) if short else last
        by_order = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if short and len(found[1]) == 2 and (year_first or found[2] == "-"):
            by_order["ymd"] = _full_year(first), second, last
        return {order: _number(*parts) for order, parts in by_order.items() if all(parts)}
    return dict.fromkeys(DATE_ORDERS, _unambiguous(text))


def _unambiguous(text: str) -> int:
    found = _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text)
    # Ten digits or twelve may be a date with its hour, or a Unix time.
    plausible = len(text) < 10 or not text.isdigit() or text.startswith(("19", "20"))
    if found and plausible and (number := _number(*(int(p or 0) for p in found.groups()))):
        return number
    if found := _DAY_NUMBER.fullmatch(text):
        day = date(1899, 12, 30) + timedelta(int(found[1]))
        return _number(day.year, day.month, day.day)
    if found := _MONTH_AND_YEAR.fullmatch(text):
        return _number(int(found[2]), int(found[1]), 0)
    if moment := _unix_time(text):
        return _number(moment.year, moment.month, moment.day)
    if re.fullmatch(r"\d{3}", text):
        return _number(int(text), 0, 0)
    return _spelled(text) if _MONTH_NAME.search(text) else NO_DATE


def _unix_time(text: str) -> datetime | None:
    if not (found := _EPOCH.fullmatch(text)):
        return None
    # Twelve digits are milliseconds too, of a time before September 2001.
    is_in_milliseconds = "." not in text and text.lstrip("-")[10:]
    seconds = int(text) // 1000 if is_in_milliseconds else int(found[1])
    return datetime(1970, 1, 1) + timedelta(seconds=seconds)


def _spelled(text: str) -> int:
    from dateutil import parser

    # A part that the text does not give comes from the default, so it differs between two.
    try:
        one, other = (
            parser.parse(text, default=default, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, OverflowError):
        return NO_DATE
    short, daily = str(one.year) not in text, one.day == other.day
    if one.year != other.year or one.month != other.month or (short and not daily):
        return NO_DATE
    return _number(_full_year(one.year % 100) if short else one.year, one.month, one.day * daily)


def _full_year(two_digits: int) -> int:
    """The latest such year that is not past next year."""
    latest = date.today().year + 1
    return latest - (latest - two_digits) % 100


def _number(year: int, month: int, day: int) -> int:
    try:
        date(year, month or 1, day or 1)
    except ValueError:
        return NO_DATE
    return year * 10_000 + month * 100 + (day if month else 0)
