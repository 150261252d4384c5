"""Rows of cells from delimited text."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator

from esa_lucene.base.errors import InputError
from esa_lucene.files.cells import COMMENT, Row, peek
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, Entry
from esa_lucene.files.tally import Tally, UnreadFile
from esa_lucene.text.numbers import number

Line = tuple[int, str]
_UNCLOSED = 'a quoted cell is not properly closed. Inside quotes, write a quotation mark twice ("")'
_SPACE_AFTER_QUOTES = re.compile(r'(?<!")("(?:"")*) +$')
_BARE_COMMA = re.compile(r"\D,\S|,[^\s\d]")
_SMALLEST_SHARE_OF_TABS, _LINES_OF_AN_OPENING = 0.8, 3


def delimited_rows(entry: Entry, tally: Tally) -> tuple[str, Iterator[Row]]:
    """The separator, and the rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    sample, lines = peek(entry.lines(tally), lambda line: len(line[1]))
    stated = sample and re.fullmatch(r'"?sep=(.)"?[ ,;\t]*\n?', sample[0][1], re.IGNORECASE)
    if stated:
        del sample[0]
        next(lines)
    sample = [line for line in sample if not COMMENT.match(line[1])] or sample
    mark = stated[1] if stated else _separator(sample, entry)
    if mark == "," and not stated and entry.suffix != ".csv":
        _check_is_no_prose(sample)

    def rows() -> Iterator[Row]:
        for row in _split(lines, mark, *(_tab_rules(sample) if mark == "\t" else ())):
            if row.cells:
                yield row
            else:
                tally.bad(f"{entry.place}, line {row.number:,}", _UNCLOSED)

    return mark, rows()


def _check_is_no_prose(sample: list[Line]) -> None:
    """In a chat or a diary, skipping the rows that do not fit would drop each with a comma."""
    if any(_BARE_COMMA.search(text) for _, text in sample[:_LINES_OF_AN_OPENING]):
        return
    filled = (row for row in _split(sample, ",") if not row.cells or any(row.cells))
    rows = list(itertools.dropwhile(lambda row: len(row.cells) == 1, filled))
    widths = Counter(len(row.cells) for row in rows if row.cells)
    usual = min((width for width, n in widths.items() if n > max(1, len(rows) / 10)), default=0)
    if usual and (uneven := [row.number for row in rows if not 0 < len(row.cells) <= usual]):
        raise UnreadFile(
            "without columns",
            f"it is no table, but lines of text whose commas are punctuation, as in line "
            f"{uneven[0]:,}. Save it as a table, with a tab between its columns",
        )


def _split(
    source: Iterable[Line], mark: str, width: int = 0, unquoted: bool = False
) -> Iterator[Row]:
    """A row whose quoting is broken has no cells, and the lines after its first are read again.

    Many tools write tabs with no quoting. Given the table's `width`, a quotation mark is plain text
    where it would break a row or, if the file seems `unquoted`, join rows that fit.
    """
    lines, again, taken, reread_until = iter(source), deque[Line](), list[Line](), 0

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            text = line[1]
            yield _SPACE_AFTER_QUOTES.sub(r"\1", text) if text.endswith((" ", " \n")) else text

    while line := (again.popleft() if again else next(lines, None)):
        start, text = line
        cells = plain = text.split(None if mark == " " else mark) or [""]
        if '"' in text and not (text[0] == "#" and text.count('"') % 2):
            again.appendleft(line)
            taken.clear()
            # Each line is read again at most once, so that broken rows cost no more than that.
            cells = _quoted(itertools.islice(feed(), None if start >= reread_until else 1), mark)
            fits = all(part.count(mark) + 1 == width for _, part in taken)
            keep_plain = (len(cells) != width and len(plain) >= width) or not cells
            if width and (keep_plain or (unquoted and fits and taken[1:])):
                cells = plain
            if cells is plain or not cells:
                again.extendleft(reversed(taken[1:]))
                reread_until = max(reread_until, taken[-1][0])
        yield Row(start, [*map(str.strip, cells)])


def _quoted(lines: Iterable[str], mark: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True))
    except csv.Error:
        return []


def _tab_rules(sample: list[Line]) -> tuple[int, bool]:
    plain = _evenness(Row(at, text.split("\t")) for at, text in sample if text.strip())
    quoted = _evenness(_split(sample, "\t"))
    unquoted = plain[0] >= quoted[0] and plain[1] > 1
    return (plain if unquoted else quoted)[1], unquoted


def _separator(sample: list[Line], entry: Entry) -> str:
    """The one that splits the most rows into equally many cells."""
    splits = {mark: list(_split(sample, mark)) for mark in ";,| "}
    splits["\t"] = list(_split(sample, "\t", *_tab_rules(sample)))
    fit = {mark: _evenness(rows)[0] for mark, rows in splits.items()}
    filled = [row.cells for row in splits["\t"] if any(row.cells)] or [[""]]
    # A tsv file of one column has no separator, whatever its texts hold.
    tabbed = entry.suffix in (".tsv", ".tab") and (fit["\t"] or filled[0][0].isidentifier())
    if tabbed or sum(len(cells) > 1 for cells in filled) > _SMALLEST_SHARE_OF_TABS * len(filled):
        return "\t"
    # Words between spaces, as in MEN; a decimal comma in such a row is no separator.
    spaced = [row.cells for row in splits[" "] if any(row.cells)]
    plain = all(number(c) is not None or not re.search("[,;|]", c) for r in spaced for c in r)
    prose = any(len(row) > 3 and number(row[-1]) is None for row in spaced[1:])
    if plain and not prose and fit[" "] > 0.5 and entry.suffix != ".csv":
        return " "
    best = max(",;\t|", key=fit.__getitem__)
    if not 0 < fit[best] == fit[";"] == fit[","]:
        return best if fit[best] or entry.suffix not in (".tsv", ".tab") else "\t"
    text = "".join(line for _, line in sample)
    # In prose a mark is followed by a space, and in a number it stands between digits.
    bare = [mark for mark in ";," if re.search(rf"\D{mark}\S|{mark}[^\s\d]", text)]
    if len(bare) != 1:
        raise InputError(
            f"{entry.place} could be separated by commas or by semicolons. Add a first line that "
            "says which, `sep=,` or `sep=;`, or use tabs."
        )
    return bare[0]


def _evenness(rows: Iterable[Row]) -> tuple[float, int]:
    """The share of rows that have the commonest width above 1, and that width."""
    widths = Counter(len(row.cells) for row in rows if not row.cells or any(row.cells))
    count, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 1))
    return count / max(widths.total(), 1), width
