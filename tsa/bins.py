"""Days, weeks, months and years, numbered from the one that holds 1 January 1970."""

from typing import Literal

import numpy as np

Bin = Literal["day", "week", "month", "year"]
BINS: tuple[Bin, ...] = ("day", "week", "month", "year")
_UNITS = {"day": "datetime64[D]", "month": "datetime64[M]", "year": "datetime64[Y]"}
# 1 January 1970 was a Thursday, and a week starts on Monday.
_DAYS_SINCE_MONDAY = 3


def is_precise_enough(dates: np.ndarray, unit: str) -> np.ndarray:
    """Whether each YYYYMMDD names one bin: a year alone names no day."""
    return dates % {"year": 10**9, "month": 10_000}.get(unit, 100) != 0


def bins_of_dates(dates: np.ndarray, unit: str) -> np.ndarray:
    months = (dates // 10_000 - 1970) * 12 + np.maximum(dates // 100 % 100, 1) - 1
    days = first_days(months, "month") + (np.maximum(dates % 100, 1) - 1)
    return bins_of_days(days, unit)


def bins_of_days(days: np.ndarray, unit: str) -> np.ndarray:
    if unit == "week":
        return (days.astype(np.int64) + _DAYS_SINCE_MONDAY) // 7
    return days.astype(_UNITS[unit]).astype(np.int64)


def first_days(bins: np.ndarray, unit: str) -> np.ndarray:
    if unit == "week":
        return (bins * 7 - _DAYS_SINCE_MONDAY).astype(_UNITS["day"])
    return bins.astype(_UNITS[unit]).astype(_UNITS["day"])


def can_merge(unit: str, coarser: str) -> bool:
    """A week may lie in two months, and in two years."""
    return unit in (coarser, "day") or (unit, coarser) == ("month", "year")
