"""Tables of pairs of texts, with or without ratings: which rows and columns hold them."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from esa_lucene.errors import InputError
from esa_lucene.files.streams import open_entry
from esa_lucene.files.tables import SAMPLE_ROWS, Row, column_name, number, read_rows
from esa_lucene.progress import log

_NOUN = "word|text|sentence|sent|term|phrase|item|string|doc|document|question|concept|col|column"
_SIDES = [
    re.compile(rf"(?:{_NOUN})?{letter}|(?:{_NOUN}|[wst])(?:{digit})|(?:{place})(?:{_NOUN})")
    for letter, digit, place in (
        ("a", "1|one", "first|left|source"),
        ("b", "2|two", "second|right|target"),
    )
]
# These may as well be a pair of words, so alone they make no header.
_EVERYDAY_SIDES = (
    re.compile("first|left|source|query|premise|cue|.+[1a]"),
    re.compile("second|right|target|document|hypothesis|response|.+[2b]"),
)
_RATING = re.compile(r"(human|gold|mean|avg|sim|related|score|rating|label).*|.*(score|rating)")
_NO_VALUE = {"", "na", "nan", "null", "none", "inf", "infinity", "div0", "value"}
_MOST_TITLE_ROWS = 20


class _Layout(NamedTuple):
    first_line: int
    width: int
    a: int
    b: int
    rating: int | None


def read_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """The two texts of each row. "-" is standard input."""
    return ((a, b) for _, _, a, b, _ in _read(path, rated=False))


def read_rated_pairs(path: Path) -> list[tuple[str, str, float]]:
    rows = []
    for place, line, a, b, cell in _read(path, rated=True):
        if (rating := number(cell)) is None:
            raise InputError(
                f"{place}, line {line:,}: the rating {cell!r:.40} is not a number. Mend the row, "
                "or remove it."
            )
        rows.append((a, b, rating))
    return rows


def _read(path: Path, rated: bool) -> Iterator[tuple[str, int, str, str, str]]:
    with open_entry(path) as entry:
        # "#tag" is a text, but only in a row that has a second one.
        rows = (row for row in read_rows(entry) if row.filled > 1 or row.cells[0][:1] != "#")
        sample = list(itertools.islice(rows, SAMPLE_ROWS))
        if not sample:
            log.warning("%s holds no pairs.", entry.place)
            return
        first_line, width, a, b, rating = _layout(sample, rated, entry.place)
        for line, cells in itertools.chain(sample, rows):
            if line < first_line:
                continue
            if len(cells) <= max(a, b) or any(cells[width:]):
                raise InputError(
                    f"{entry.place}, line {line:,}: the row has {len(cells)} cells where the "
                    f"table has {width}. Give it two texts, and quote any that holds the separator."
                )
            if not (cells[a] and cells[b]) and _is_summary(cells, a, b):
                log.warning("%s: line %d sums up the table, so it is left out.", entry.place, line)
                continue
            rating_cell = "" if rating is None or rating >= len(cells) else cells[rating]
            yield entry.place, line, cells[a], cells[b], rating_cell


def _is_summary(cells: list[str], a: int, b: int) -> bool:
    words = [column_name(cell[:100]) for cell in cells if cell and number(cell) is None]
    has_figure = any(number(cell) is not None for at, cell in enumerate(cells) if at not in (a, b))
    return has_figure and len(words) == 1 and words[0] in ("total", "sum", "mean", "average")


def _layout(sample: list[Row], rated: bool, place: str) -> _Layout:
    header, body = _split_header(sample, place)
    widths = Counter(_width(row) for row in body if row.filled > 1)
    width = max(_width(header) if header else 0, *(w for w, _ in widths.most_common(1)), 2)
    names = _names(header, width) if header else [""] * width
    columns = [[row.cells[i] for row in body if any(row.cells[i : i + 1])] for i in range(width)]
    numeric = [i for i, cells in enumerate(columns) if _is_numeric(cells)]
    texts = _named_sides(names) or _named_sides(names, _EVERYDAY_SIDES)
    if not texts:
        used = [i for i, cells in enumerate(columns) if cells] if width > 2 else [0, 1]
        texts = [i for i in used if i not in numeric and names[i] != "id"]
        if len(texts) < 2 and len(used) == 2 + rated:
            texts = used[:2]
    if len(texts) != 2:
        raise InputError(
            f"{place}: cannot tell which two of its {width} columns are the texts. Head them "
            "text1 and text2, and quote any text that holds the separator."
        )
    rating = None
    if rated:
        others = [i for i in numeric if i not in texts]
        named = [i for i, name in enumerate(names) if i not in texts and _RATING.fullmatch(name)]
        if len(others) > 1:
            others = [i for i in others if i > texts[0] and names[i] != "id"]
        candidates = named if len(named) == 1 else others
        if len(candidates) != 1:
            raise InputError(
                f"{place} has {'several columns' if candidates else 'no column'} of numbers. Each "
                "row needs two texts and one rating; head the rating's column score."
            )
        rating = candidates[0]
    first_line = body[0].line if body else sample[-1].line + 1
    return _Layout(first_line, width, texts[0], texts[1], rating)


def _split_header(sample: list[Row], place: str) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of pairs."""
    if all(len(row.cells) < 2 for row in sample):
        raise InputError(
            f"{place} has one column. Separate the two texts by a tab, a comma or a semicolon."
        )
    top = sample[:_MOST_TITLE_ROWS]
    named = {at: _named_sides(_names(row)) for at, row in enumerate(top)}
    # Below other rows of full width, "a" and "b" may be a pair of texts, but "word1" is a heading.
    headers = [at for at, sides in named.items() if sides and len(_names(top[at])[sides[0]]) > 3]
    headers += [
        at
        for at, row in enumerate(top)
        if all(earlier.filled < row.filled for earlier in top[:at])
        and (named[at] or _heads_numbers(row, sample[at + 1 :]))
    ]
    if headers:
        _note_titles(top[: headers[0]], place)
        return top[headers[0]], sample[headers[0] + 1 :]
    start = next(at for at, row in enumerate(sample) if len(row.cells) > 1)
    # A spreadsheet pads its title with separators; the empty row below sets it off.
    for at, (row, below) in enumerate(itertools.pairwise(top), 1):
        if row.filled > 1:
            break
        if below.line > row.line + 1 and below.filled > 1:
            start = at
    _note_titles(sample[:start], place)
    if _named_sides(_names(sample[start]), _EVERYDAY_SIDES) == [0, 1] and sample[start].filled == 2:
        message = "%s: line %d is read as a pair. If it is a header, write text1 and text2."
        log.warning(message, place, sample[start].line)
    return None, sample[start:]


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether the row has a word above a column of numbers, and no number itself."""
    if row.filled < 3 or any(number(cell) is not None for cell in row.cells):
        return False
    return any(
        column_name(cell) not in _NO_VALUE
        and not cell[0].isdigit()
        and _is_numeric([other.cells[i] for other in below if any(other.cells[i : i + 1])])
        for i, cell in enumerate(row.cells)
    )


def _note_titles(rows: list[Row], place: str) -> None:
    if rows:
        log.warning("%s: all up to line %d is taken for a title.", place, rows[-1].line)


def _named_sides(names: list[str], patterns: "list | tuple" = _SIDES) -> list[int]:
    found = [[i for i, name in enumerate(names) if side.fullmatch(name)] for side in patterns]
    return [found[0][0], found[1][0]] if all(len(own) == 1 for own in found) else []


def _names(row: Row, width: int = 0) -> list[str]:
    return [column_name(cell[:100]) for cell in row.cells] + [""] * (width - len(row.cells))


def _width(row: Row) -> int:
    return max(i + 1 for i, cell in enumerate(row.cells) if cell)


def _is_numeric(cells: list[str]) -> bool:
    """Mostly: one bad rating is an error on its own line, not a column of texts."""
    return sum(number(cell) is not None for cell in cells) > len(cells) / 2
