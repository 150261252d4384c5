"""Where a table's header stands among its first rows, and where its data start."""

import itertools
import re
from collections.abc import Mapping

from esa_lucene.files.cells import COMMENT, Row, column_name
from esa_lucene.files.columns import CODE, Column, Shape, is_prose
from esa_lucene.files.headings import LIKE_A_TEXT, role_of, spelled_out
from esa_lucene.text.numbers import number

NO_VALUE = {"", "na", "nan", "null", "none"}
_MOST_TITLE_ROWS, _KEYS = 30, {"id", "date"}
_SURVEY_HEADING = re.compile(r'\{"ImportId":.*|Open-Ended Response')


def find_header(rows: list[Row], shape: Shape, given: Mapping[str, str]) -> tuple[list[str], int]:
    """The header, which may be empty, and the place of the first row of data."""
    asked = {column_name(part) for column in given.values() for part in column.split("+")}
    asked = {name for name in asked if not name.isdigit()} - {"none"}
    found = None
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        first = all(r.filled < row.filled for r in rows[:at] if not COMMENT.match(r.cells[0]))
        names = [column_name(cell[:100]) for cell in row.cells]
        roles = set(map(role_of, spelled_out(names))) - {None}
        if "a" in shape.required:
            set_off = at and rows[at - 1].number + 1 < row.number and "a" not in names
            sides = len(roles & {"a", "b", "text", "rating"}) > 1
            named = sides and bool(first or set_off or _heads(row, rows[at + 1 :], shape))
        else:
            plain = not any((is_prose(c) and c[-1] != "?") or c[:1].isdigit() for c in row.cells)
            sure = len(roles) > 2 or (plain and (len(roles) > 1 or row.filled > 2 or first))
            wanted = bool(roles & {*shape.required, "title"}) or {"question", "answer"} <= set(
                names
            )
            named = (wanted and (sure or not at)) or (sure and at < 3 and bool(roles & _KEYS))
        if named or (asked and asked <= set(names)):
            found = at
            break
        if found is None and first and not COMMENT.match(row.cells[0]):
            found = at if _heads(row, rows[at + 1 :], shape) else None
    if found is None:
        return [], _below_titles(rows)
    header = rows[found].cells
    more = [at for at, row in enumerate(rows[found + 1 : found + 3], 1) if _goes_on(header, row)]
    return header, found + 1 + max(more, default=0)


def _heads(row: Row, below: list[Row], shape: Shape) -> bool:
    """Whether the row's cells are names, above numbers, dates, codes or prose."""
    cells = [cell for cell in row.cells if cell]
    if cells[1:] and cells == list(map(str, range(len(cells)))):  # As pandas numbers columns.
        return True
    title = len(cells) == 1 and any(other.filled > 1 for other in below) and row.cells[0]
    if title or any(number(c) is not None or (len(c.split()) > 3 and c[-1] != "?") for c in cells):
        return False
    wide = len(row.cells) > 2 or "a" not in shape.required
    for at, cell in enumerate(row.cells):
        column = Column(at, "", "", [other.cells[at] for other in below[:50] if other.cells[at:]])
        value = re.search(r"^\d|\d\d$|\d[.,]\d|^#.+[!?A]$|^-?inf", cell)
        coded = column.ids and not CODE.fullmatch(cell)
        short = " " not in cell or bool(LIKE_A_TEXT.search(cell.lower()))
        long = short and len(column.cells) > 1 and column.share(is_prose) == 1
        unlike = (column.numeric and wide) or column.days or coded or long
        counted = not cell and wide and column.cells[:2] == ["0", "1"]
        if counted or (unlike and not value and column_name(cell) not in NO_VALUE):
            return True
    return False


def _goes_on(header: list[str], row: Row) -> bool:
    """Qualtrics and SurveyMonkey add rows of questions and of settings to their header."""
    names = [[column_name(cell[:100]) for cell in cells] for cells in (header, row.cells)]
    again = sum(a == b != "" for a, b in zip(*names, strict=False))
    return again > 2 or any(map(_SURVEY_HEADING.fullmatch, row.cells))


def _below_titles(rows: list[Row]) -> int:
    wide = sum(row.filled > 1 for row in rows) >= len(rows) / 2 or rows[-1].filled > 1
    start = 0
    for at, (row, below) in enumerate(itertools.pairwise(rows), 1):
        comment = COMMENT.match(row.cells[0]) and row.filled != below.filled
        if not wide or (row.filled > 1 and not comment):
            break
        # A spreadsheet pads its title with separators; the empty row below sets it off.
        if comment or len(row.cells) == 1 or below.number > row.number + 1:
            start = at
    return start
