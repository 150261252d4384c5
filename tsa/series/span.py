"""The span of time that `--from` and `--to` name."""

import re
from typing import NamedTuple, Self

import numpy as np

from esa_lucene import InputError
from esa_lucene.files import DateColumn
from tsa.series.bins import bins_of_dates, first_days, last_days


class Period(NamedTuple):
    """Both days belong to it."""

    first: np.datetime64 = np.datetime64("0001-01-01")
    last: np.datetime64 = np.datetime64("9999-12-31")

    @classmethod
    def of(cls, start: object, end: object, names: tuple[str, str] = ("--from", "--to")) -> Self:
        """From the first day that `start` may mean to the last that `end` may. An error calls the
        two by their `names`."""
        first = cls().first if start is None else _span(str(start), names[0])[0]
        last = cls().last if end is None else _span(str(end), names[1])[1]
        if first > last:
            raise InputError(f"The period ends ({last}) before it starts ({first}). Swap the two.")
        return cls(first, last)

    def touches(self, bins: np.ndarray, unit: str) -> np.ndarray:
        return (first_days(bins, unit) <= self.last) & (last_days(bins, unit) >= self.first)

    def holds(self, dates: np.ndarray) -> np.ndarray:
        """Whether each YYYYMMDD may lie in it. A month or a day of 0 may be any."""
        first, last = (int(str(day).replace("-", "")) for day in self)
        latest = dates + np.where(dates % 10_000, np.where(dates % 100, 0, 99), 9999)
        return (latest >= first) & (dates <= last)


def _span(text: str, option: str) -> tuple[np.datetime64, np.datetime64]:
    decade, column = re.fullmatch(r"(\d{3}0)['’]?s", text.strip().lower()), DateColumn(option, None)
    try:
        dates = column.finish() if column.add(decade[1] if decade else text) else None
    except InputError:
        raise InputError(f"{option} {text} can be read in two orders. Write 2024-02-01.") from None
    if dates is None:
        raise InputError(
            f"{option} takes a date such as 2020-03-15, 2020-03, 2020 or 1990s, not {text!r:.40}."
        )
    unit = "day" if dates[0] % 100 else "month" if dates[0] % 10_000 else "year"
    bins = bins_of_dates(dates, unit := "decade" if decade else unit)
    return first_days(bins, unit)[0], last_days(bins, unit)[0]
