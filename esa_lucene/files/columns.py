"""Which row of a table is its header, and which of its columns plays each role."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import shortened
from esa_lucene.files import headings
from esa_lucene.files.cells import COMMENT, Row, column_name, number
from esa_lucene.files.headings import HEADINGS, role_of
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS

NO_VALUE = {"", "na", "nan", "null", "none"}
_MOST_TITLE_ROWS = 30
_DATE = re.compile(r"\d{4}|\d[-/.]\d\d?[-/.]\d|\d[- ][A-Za-z]{3,9}[- ]\d")
_DAY = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d,? [A-Za-z]{3,9} \d|^(19|20)\d{6}$|\d, \d{4}")
_ID = re.compile(r"(?=\S*\d|https?:)[!-~]+")
_PARTS_OF_A_CELL = re.compile(r"\s*(?:[\n\t]|\\n)\s*")


class Shape(NamedTuple):
    """The roles that a command reads."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    title_in_text: bool = False
    longest: int = MAX_RECORD_CHARACTERS


Layout = dict[str, list[list[str]]]
"""For each role, the parts that it joins. A part is the first of some columns that is filled."""


class Column:
    """A column, as the first rows show it."""

    def __init__(self, place: int, heading: str, key: str, cells: Sequence[str]) -> None:
        self.place, self.heading, self.key = place, heading, key
        self.cells = [cell[:5000] for cell in cells if cell]
        self.complete = len(self.cells) == len(cells)
        self.numeric = self.mostly(lambda cell: number(cell) is not None)
        self.prose = self.mostly(_is_prose)
        self.distinct = len(set(self.cells)) == len(self.cells)
        coded = len(self.cells) > 1 and all(map(_ID.fullmatch, self.cells)) and not self.numeric
        self.ids = coded or (bool(headings.LIKE_AN_ID.fullmatch(heading)) and not self.prose)
        self.words = bool(self.cells) and not self.numeric and not self.ids

    def mostly(self, test: Callable[[str], object]) -> bool:
        return sum(bool(test(cell)) for cell in self.cells) > len(self.cells) / 2

    @property
    def categories(self) -> bool:
        """Such as parts of speech, or the names of genres."""
        few = len(set(self.cells)) <= min(20, len(self.cells) / 2)
        marks = all(re.fullmatch(r"\w|[A-Z/]+|\S*[-\d]\S*", cell) for cell in self.cells)
        return not self.prose and (few or marks)

    def __str__(self) -> str:
        return self.heading if re.fullmatch(r"[^,+=\n]{1,40}", self.heading) else str(self.place)


def two_texts(cell: str) -> list[str]:
    return _PARTS_OF_A_CELL.split(cell.strip())


def parse_columns(given: str | Mapping[str, str | int] | None) -> dict[str, str]:
    if isinstance(given, str):
        pairs = (part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", given))
        given = {role.strip().lower(): column.strip() for role, _, column in pairs}
    for role, column in (given or {}).items():
        if role not in (roles := ["a", "b", *HEADINGS]) or column == "":
            raise InputError(
                f"--columns takes ROLE=COLUMN, such as a=2,b=word2, not {role!r}. "
                f"The roles are {', '.join(roles)}."
            )
    return {role: str(column) for role, column in (given or {}).items()}


def find_header(rows: list[Row], shape: Shape, given: Mapping[str, str]) -> int | None:
    """The header's place among the first rows. Rows of data above it would be lost."""
    asked = {column_name(part) for column in given.values() for part in column.split("+")}
    asked = {name for name in asked if not name.isdigit()}
    guessed = None
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        above = [other for other in rows[:at] if not COMMENT.match(other.cells[0])]
        first = all(other.filled < row.filled for other in above)
        names = [column_name(cell[:100]) for cell in row.cells]
        roles = set(map(role_of, names))
        if asked and asked <= set(names):
            return at
        if "a" in shape.required:
            set_off = at and rows[at - 1].number + 1 < row.number and "a" not in names
            sides = {"a", "b"} <= roles or {"text", "rating"} <= roles
            named = sides and (first or set_off or _heads(row, rows[at + 1 :], shape))
        else:
            wanted = roles & {*shape.required, "title"}
            plain = not at or not any(map(_is_prose, row.cells))
            named = bool(wanted) and plain and (first or len(roles - {None}) > 1 or row.filled > 2)
        if named:
            return at
        if guessed is None and first and _heads(row, rows[at + 1 :], shape):
            guessed = None if COMMENT.match(row.cells[0]) else at
    return guessed


def _heads(row: Row, below: list[Row], shape: Shape) -> bool:
    """Whether the row's cells are names, unlike the cells below them."""
    cells = [cell for cell in row.cells if cell]
    if cells[1:] and cells == list(map(str, range(len(cells)))):  # As pandas numbers columns.
        return True
    title = len(cells) == 1 and any(other.filled > 1 for other in below) and row.cells[0]
    if title or any(number(cell) is not None or len(cell.split()) > 3 for cell in cells):
        return False
    wide = len(row.cells) > 2 or "a" not in shape.required
    for at, cell in enumerate(row.cells):
        column = Column(at, "", "", [other.cells[at] for other in below if other.cells[at:]])
        name = column_name(cell) not in NO_VALUE and not re.search(
            r"^\d|\d\d$|\d[.,]\d|^#.+[!?A]$|^-?inf", cell
        )
        coded = column.ids and not _ID.fullmatch(cell)
        dated = "date" in shape.required and column.mostly(_is_like_a_date)
        dated = dated and not _DATE.search(cell)
        long = column.cells[1:] and " " not in cell and all(map(_is_prose, column.cells))
        counted = not cell and wide and column.cells[:2] == ["0", "1"]
        if counted or (name and ((column.numeric and wide) or coded or dated or long)):
            return True
    return False


def choose_layout(
    columns: list[Column], shape: Shape, given: Mapping[str, str], place: str
) -> Layout:
    """The columns that the user gave, else those of a known heading, else the only plausible."""
    roles = (*shape.required, *shape.optional)
    chosen = {role: _find(given[role], columns, place) for role in roles if role in given}
    taken = [column for found in chosen.values() for column in found]
    choice = _Choice([column for column in columns if column not in taken], shape)
    choice.layout |= {role: [[column.key] for column in found] for role, found in chosen.items()}
    for role in sorted(roles, key=lambda role: role == "text"):
        if role not in choice.layout:
            getattr(choice, role, choice.by_heading)(role)
    if missing := [role for role in shape.required if role not in choice.layout]:
        if missing == ["rating"] and "rating" not in choice.doubts:
            raise InputError(
                f"{place} has no column of numbers. Give each pair a rating.\n{_listed(columns)}"
            )
        if len(columns) < len(shape.required):
            raise InputError(
                f"{place} has too few columns for {', '.join(shape.required)}. Separate them by a "
                f"tab, a comma or a semicolon.\n{_listed(columns)}"
            )
        example = dict(given) | {role: str(choice.doubts.get(role, "COLUMN")) for role in missing}
        paste = shlex.quote(",".join(f"{role}={column}" for role, column in example.items()))
        raise InputError(
            f"{place}: cannot tell which column is {' and which is '.join(missing)}. Say so, as in "
            f"--columns {paste}\n{_listed(columns)}"
        )
    return choice.layout


class _Choice:
    """Has a method for each role that can be told by more than a heading."""

    def __init__(self, free: list[Column], shape: Shape) -> None:
        self._free, self._shape = free, shape
        self._keys = {column.key for column in free}
        self._headed = any(column.heading for column in free)
        self.layout: Layout = {}
        self.doubts: dict[str, Column] = {}

    def by_heading(self, role: str, names: Sequence[str] = ()) -> bool:
        names = names or HEADINGS[role]
        if self._keys.intersection(names):
            self.layout[role] = [list(names)]
            self._free = [column for column in self._free if column.key not in names]
        return role in self.layout

    def a(self, role: str) -> None:
        sides = [side for side in "ab" if side not in self.layout]
        for patterns in (headings.SIDES, headings.EVERYDAY_SIDES):
            texts = [c for c in self._free if not headings.LIKE_AN_ID.fullmatch(c.heading)]
            named = [[c for c in texts if patterns[side].fullmatch(c.key)] for side in sides]
            if all(len(found) == 1 for found in named):
                self._take(sides, [found[0] for found in named])
                return
        texts = [column for column in self._free if column.words]
        doubled = [c for c in texts if c.mostly(lambda cell: len(two_texts(cell)) == 2)]
        both_in_one = len(doubled) == 1 < len(sides) and sum(c.prose for c in texts) < 2
        if len(texts) > len(sides) or both_in_one:
            texts = [column for column in texts if not column.categories] or texts
        # Years may be texts, but numbers beside sentences are ids.
        plain = not any(column.ids or column.prose for column in self._free)
        if both_in_one:
            texts = doubled + texts
        elif plain and len(texts) < len(sides) and len(self._free) <= len(self._shape.required):
            texts = self._free[:2]
        self._take(sides, texts)

    b = a

    def rating(self, role: str) -> None:
        numbers = [column for column in self._free if column.numeric and not column.ids]
        tests: list[Callable[[Column], object]] = [
            lambda column: column.key in HEADINGS[role],
            lambda column: headings.LIKE_A_RATING.fullmatch(column.key),
            lambda column: column.key == "label",
            lambda column: not _counts_rows(column),
            # A mean stands among its raters' whole numbers.
            lambda column: not self._headed and any(not cell.isdigit() for cell in column.cells),
        ]
        for test in tests:
            numbers = list(filter(test, numbers)) or numbers
        named = [column for column in self._free if column.key in HEADINGS[role]]
        self._take([role], named if len(named) == 1 else numbers)

    def date(self, role: str) -> None:
        if "date" not in self._keys and {"year", "month"} <= self._keys:
            self.layout[role] = [["year"], ["month"], ["day"]]
        elif not self.by_heading(role):
            named = [c for c in self._free if headings.LIKE_A_DATE.search(c.key)]
            others = [c for c in self._free if c.mostly(_DAY.search)]
            dates = [c for c in named or others if c.mostly(_is_like_a_date)]
            self._take([role], [c for c in dates if c.key != "year"] or dates or named[:1])

    def title(self, role: str) -> None:
        if not self.by_heading(role):
            labels = [c for c in self._free if c.key == "label" and c.words]
            self._take([role], [c for c in labels if c.distinct and c.complete])

    def id(self, role: str) -> None:
        if not self.by_heading(role):
            found = [c for c in self._free if c.ids or (c.numeric and not self._headed)]
            self._take([role], [column for column in found if column.distinct][:1])

    def label(self, role: str) -> None:
        if not self.by_heading(role) and (role in self._shape.required or not self._headed):
            self._take([role], [column for column in self._free if column.categories])

    def text(self, role: str) -> None:
        prose = [
            column for column in self._free if column.prose and column.key not in headings.TITLES
        ]
        titles = [[*headings.TITLES]] if self._keys.intersection(headings.TITLES) else []
        if self._keys.intersection(headings.BODIES):
            parts = [[*HEADINGS[role]]]
        elif self._keys.intersection(headings.SUMMARIES):
            parts = [[*headings.BODIES], *([name] for name in headings.SUMMARIES)]
        elif len(prose) == 2 and not self._headed and _length(prose[0]) < _length(prose[1]):
            titles, parts = [[prose[0].key]], [[prose[1].key]]
            self.layout |= {"title": titles} if "title" in self._shape.optional else {}
        elif titles and not prose:
            titles, parts = [], titles
        else:
            self._take([role], prose or [column for column in self._free if column.words])
            parts = self.layout.get(role, [])
        if parts:
            self.layout[role] = titles * self._shape.title_in_text + parts

    def _take(self, roles: list[str], candidates: list[Column]) -> None:
        if len(candidates) == len(roles):
            self.layout |= {role: [[c.key]] for role, c in zip(roles, candidates, strict=True)}
            self._free = [column for column in self._free if column not in candidates]
        else:
            self.doubts |= zip(roles, candidates, strict=False)


def _find(given: str, columns: list[Column], place: str) -> list[Column]:
    for parts in ([given], given.split("+")):
        named = {str(column.place): column for column in columns} | {c.key: c for c in columns}
        exact = {column.heading: column for column in columns}
        found = [exact.get(part) or named.get(column_name(part)) for part in parts]
        if all(found) and (len(parts) > 1 or "+" not in given or given in exact):
            return [column for column in found if column]
    raise InputError(f"{place} has no column {given!r}.\n{_listed(columns)}")


def _listed(columns: list[Column]) -> str:
    lines = (
        f"  {c.place}. {shortened(c.heading, 30)}{': ' * bool(c.heading)}"
        + shortened(" | ".join(shortened(cell, 30) for cell in c.cells[:3]), 70)
        for c in columns[:40]
    )
    return "Its columns:\n" + "\n".join(lines)


def _is_prose(cell: str) -> bool:
    return len(cell.split(None, 2)) > 2 or (len(cell) > 7 and max(cell[:50]) > "\u2e80")


def _is_like_a_date(cell: str) -> bool:
    return len(cell) < 40 and bool(_DATE.search(cell))


def _length(column: Column) -> int:
    return sum(map(len, column.cells))


def _counts_rows(column: Column) -> bool:
    first = int(number(column.cells[0]) or 0)
    return list(map(number, column.cells)) == list(range(first, first + len(column.cells)))
