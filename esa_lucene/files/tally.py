"""The account of a reading: every row is used, or left out for a reason."""

from collections import Counter

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log

UNREADABLE, EMPTY = "unreadable", "empty"
UNKNOWN_FORMAT = "in an unknown format"
_MOST_WARNINGS = 10


class UnreadFile(Exception):
    """A file or a message that gives no text. It is counted under `reason`, such as "scanned"."""

    def __init__(self, reason: str, cause: str) -> None:
        super().__init__(cause)
        self.reason = reason


def past_the_limit(limit: str) -> UnreadFile:
    return UnreadFile("too large", f"it is past the limit of {limit}. Split it")


class UnclearColumns(InputError):
    """A table whose columns cannot be matched to the roles that a command reads."""


class TableWithoutText(UnclearColumns):
    """One that has no column of prose, such as a list of amounts."""


class Tally:
    """`skip_bad` is None where the command has no such option."""

    def __init__(self, skip_bad: bool | None = None) -> None:
        self.skip_bad = skip_bad
        self.used = 0
        self.left_out: Counter[str] = Counter()
        self.failures = 0
        """Of those left out, the ones in a format that we read, whose reading failed."""

    def bad(self, place: str, cause: str) -> None:
        """Stop at a record that cannot be read or, with `skip_bad`, count it."""
        if not self.skip_bad:
            skip = "" if self.skip_bad is None else " Pass --skip-bad to go on without it."
            raise InputError(f"{place}: {cause}.{skip}")
        self.left_out[UNREADABLE] += 1
        self.failures += 1
        if self.left_out[UNREADABLE] <= _MOST_WARNINGS:
            log.warning("Skipped %s: %s.", place, cause)

    def unread(self, place: str, error: UnreadFile) -> None:
        """Name and count a file that gives no text. A folder may hold thousands of pictures."""
        self.left_out[error.reason] += 1
        self.failures += error.reason not in (UNKNOWN_FORMAT, EMPTY)
        if error.reason != UNKNOWN_FORMAT or self.left_out[error.reason] <= 5 * _MOST_WARNINGS:
            log.warning("Left out %s: %s.", place, error)

    def report(self) -> None:
        if self.left_out and self.used:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
            say = log.info if set(self.left_out) == {EMPTY} else log.warning
            rows = self.used + self.left_out.total()
            say(f"Of {rows:,} records, {self.used:,} were used. Left out: {reasons}.")
