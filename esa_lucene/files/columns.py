"""Which column of a table plays each role: one with a known heading, or the only one that could."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from esa_lucene.base.errors import InputError
from esa_lucene.base.texts import shortened
from esa_lucene.files import headings
from esa_lucene.files.cells import column_name
from esa_lucene.files.headings import BODIES, HEADINGS, SUMMARIES, TITLES
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS
from esa_lucene.files.tally import TableWithoutText, UnclearColumns
from esa_lucene.text.numbers import number

CODE = re.compile(r"(?=\S*\d|https?:)[!-~]+")
_DAY = re.compile(r"\d[-/.]\d\d?[-/.]\d|\d,?[-/ ][A-Za-z]{3,9}[-/ ]\d|^(19|20)\d{6}$|\d, \d{4}")
_WITH_A_YEAR = re.compile(rf"\d{{4}}|{_DAY.pattern}")
two_texts = re.compile(r"\s*(?:[\n\t]|\\n)\s*").split

Layout = dict[str, list[list[str]]]
"""For each role, the parts that it joins. A part is the first of some columns that is filled."""


class Shape(NamedTuple):
    """The roles that a command reads."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    title_in_text: bool = False
    longest: int = MAX_RECORD_CHARACTERS
    stored: bool = False
    """Whether the records join a store, where one replaces any other with its id."""
    with_fields: bool = False
    """Whether a record has its other columns too, under "fields"."""
    with_row: bool = False
    """Whether a record has all its cells as texts, by their headings, under "row"."""
    own_words: bool = False
    """Whether a text is taken without its markup, and without the messages that it quotes."""


class Column:
    """A column, as the first rows show it."""

    def __init__(self, place: int, heading: str, key: str, cells: Sequence[str]) -> None:
        self.place, self.heading, self.key = place, heading, key
        self.cells = [cell[:5000] for cell in cells if cell]
        self.values, self.length = len(set(self.cells)), sum(map(len, self.cells))
        self.numeric = self.share(lambda cell: number(cell) is not None) > 0.5
        self.prose = self.share(is_prose) > 0.5
        coded = len(self.cells) > 1 and all(map(CODE.fullmatch, self.cells)) and not self.numeric
        self.ids = coded or (bool(headings.LIKE_AN_ID.fullmatch(heading)) and not self.prose)
        self.days = self.share(_DAY.search) > 0.5 and not self.prose
        self.words = bool(self.cells) and not (self.numeric or self.ids or self.days)
        self.like_a_text = bool(headings.LIKE_A_TEXT.search(key)) and self.share(is_prose) > 0

    def share(self, test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, self.cells))) / max(len(self.cells), 1)

    def has_at_most(self, values: int) -> bool:
        """Whether it repeats a few values, as the answers to a closed question do."""
        return self.values <= min(values, len(self.cells) / 2)

    @property
    def categories(self) -> bool:
        """Such as parts of speech, or the names of genres."""
        marks = all(re.fullmatch(r"\w|[A-Z/]+|\S*[-\d]\S*", cell) for cell in self.cells)
        return not self.prose and (self.has_at_most(20) or marks)

    def __str__(self) -> str:
        named = self.key[:1] != "#" and re.fullmatch(r"[^,+=\n]{1,40}", self.heading)
        return self.heading if named else str(self.place)


def is_prose(cell: str) -> bool:
    words = len(cell.split(None, 2)) > 2 or (len(cell) > 7 and max(cell[:50]) > "\u2e80")
    return words and not (len(cell) < 35 and cell[-1].isdigit() and _DAY.search(cell))


def parse_columns(given: str | Mapping[str, str | int] | None, shape: Shape) -> dict[str, str]:
    """The value of `--columns`, as the column for each role."""
    if isinstance(given, str):
        pairs = (part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", given))
        given = {role.strip().lower(): column.strip() for role, _, column in pairs}
    given = given or {}
    roles = dict.fromkeys([*shape.required, "title", "id", "label", "rating", "date"])
    if wrong := [role for role in given if role not in roles or given[role] == ""]:
        known = ", ".join(roles)
        raise InputError(f"--columns takes ROLE=COLUMN, not {wrong[0]!r}. The roles are {known}.")
    return {role: str(column) for role, column in given.items()}


def choose_layout(
    columns: list[Column], shape: Shape, given: Mapping[str, str], place: str
) -> Layout:
    """The columns that the user gave, else those of a known heading, else the only possible."""
    roles = [*shape.required, *(role for role in shape.optional if given.get(role) != "none")]
    roles += ["title"] * (shape.title_in_text and given.get("title") != "none")
    chosen = {role: _find(given[role], columns, place) for role in roles if role in given}
    choice = _Choice([c for c in columns if not any(c in f for f in chosen.values())], shape)
    layout = choice.layout
    layout |= {role: [[column.key] for column in found] for role, found in chosen.items()}
    for role in sorted(roles, key=lambda role: role == "text"):
        if role not in layout:
            getattr(choice, role, choice.by_heading)(role)
    if missing := [role for role in shape.required if role not in layout]:
        example = dict(given) | {role: choice.likeliest.get(role, "COLUMN") for role in missing}
        paste = shlex.quote(",".join(f"{role}={column}" for role, column in example.items()))
        cause = f"cannot tell which column is {' and which is '.join(missing)}. Say so, as in "
        cause += f"--columns {paste}"
        if missing == ["rating"] and "rating" not in choice.likeliest:
            cause = "it has no column of numbers. Give each pair a rating."
        elif len(columns) < len(shape.required):
            cause = f"it has too few columns for {', '.join(shape.required)}. Separate them by a "
            cause += "tab, a comma or a semicolon."
        has_text = "text" not in missing or any(column.share(is_prose) for column in columns)
        error = UnclearColumns if has_text else TableWithoutText
        raise error(f"{place}: {cause}\n{_listed(columns)}")
    if shape.title_in_text and (title := layout.pop("title", None)):
        layout["text"] = title * ("title" in given or "text" not in given) + layout["text"]
    return layout


class _Choice:
    """Has a method for each role that takes more than a look at the headings."""

    def __init__(self, free: list[Column], shape: Shape) -> None:
        self._free, self._shape = free, shape
        self._titles = [column for column in free if column.key in TITLES and column.prose]
        self._headed = any(column.heading for column in free)
        self.layout: Layout = {}
        self.likeliest: dict[str, str] = {}

    def by_heading(self, role: str, names: Sequence[str] = (), but: Sequence[Column] = ()) -> bool:
        names = [name for name in names or HEADINGS[role] if all(c.key != name for c in but)]
        if found := self._named(names):
            self.layout[role] = [names]
            self._free = [column for column in self._free if column not in found]
        return bool(found)

    def a(self, role: str) -> None:
        sides = [side for side in "ab" if side not in self.layout]
        for patterns in (headings.SIDES, headings.EVERYDAY_SIDES):
            texts = [c for c in self._free if not headings.LIKE_AN_ID.fullmatch(c.heading)]
            named = [[c for c in texts if patterns[side].fullmatch(c.key)] for side in sides]
            if all(len(found) == 1 for found in named):
                return self._take(sides, [found[0] for found in named])
        texts = [column for column in self._free if column.words]
        prose = [column for column in texts if column.prose]
        if len(prose) == 1 < len(sides) and prose[0].share(lambda c: len(two_texts(c)) == 2) > 0.5:
            texts = prose * 2
        elif len(texts) > len(sides):
            texts = [column for column in texts if not column.categories] or texts
        elif len(texts) < len(sides) and len(self._free) <= len(self._shape.required):
            # Years may be texts, but numbers beside sentences are ids.
            texts = texts if prose or self._headed else self._free[:2]
        return self._take(sides, texts)

    b = a

    def rating(self, role: str) -> None:
        numbers = [column for column in self._free if column.numeric and not column.ids]
        rated = [column for column in numbers if headings.LIKE_A_RATING.fullmatch(column.key)]
        labels = [column for column in numbers if column.key == "label"]
        # A mean stands among row numbers and its raters' whole numbers.
        means = [c for c in numbers if c.heading or not all(map(str.isdigit, c.cells))]
        self._take([role], self._named(HEADINGS[role]) or rated or labels or means or numbers)

    def date(self, role: str) -> None:
        others = [column for column in self._free if column.share(_WITH_A_YEAR.search) < 0.5]
        if not self._named(["date"]) and len(self._named(["year", "month"])) == 2:
            self.layout[role] = [["year"], ["month"], ["day"]]
        elif not self.by_heading(role, but=others):
            named = [c for c in self._free if headings.LIKE_A_DATE.search(c.key) and not c.prose]
            dates = [c for c in named if c not in others] or [c for c in self._free if c.days]
            self._take([role], [c for c in dates if c.key != "year"] or dates or named[:1])

    def title(self, role: str) -> None:
        topics = [column for column in self._named(["subject"]) if column.has_at_most(20)]
        names = TITLES if self._shape.title_in_text else HEADINGS[role]
        prose = [column for column in self._free if column.prose]
        if self.by_heading(role, names, but=topics):
            return
        if not self._shape.title_in_text and len(self._named(["question", "answer"])) == 2:
            # An FAQ has each question once, where a survey repeats it.
            asked = [column for column in self._named(["question"]) if column.has_at_most(1000)]
            self.by_heading(role, ["question"], but=asked)
        elif len(self._named(HEADINGS["text"])) > 1 or "text" in self.layout:
            self.by_heading(role, ["summary"])  # As in Jira, and in reviews.
        elif not self._headed and len(prose) == 2 and prose[0].length < prose[1].length:
            self._take([role], prose[:1])

    def id(self, role: str) -> None:
        repeating = [c for c in self._free if c.values < len(c.cells)]
        parents = [column for column in repeating if column.key in headings.IDS_OF_A_KIND]
        if not self.by_heading(role, but=parents) and not self._headed and not self._shape.stored:
            first = [c for c in self._free if c.place == 1 and not c.words and c not in repeating]
            self._take([role], first if self._free[1:] else [])

    def label(self, role: str) -> None:
        if not self.by_heading(role) and (role in self._shape.required or not self._headed):
            self._take([role], [column for column in self._free if column.categories])

    def text(self, role: str) -> None:
        # A longer heading is a survey's question, which may have any word.
        short = [c for c in self._free if len(c.heading.split()) < 5 and not c.like_a_text]
        about = [column for column in short if headings.ABOUT_A_TEXT.search(column.key)]
        words = [column for column in self._free if column.words and column not in about]
        prose = [column for column in words if column.share(is_prose) > 0.2]
        answers = [column for column in prose if not column.has_at_most(7)]
        names = [c for c in self._named(["document", "article"]) if prose and c not in prose]
        if set(self._named(BODIES)) - set(names):
            self.by_heading(role, but=names)
        elif self._named(SUMMARIES):
            bodies = [name for name in BODIES if all(c.key != name for c in names)]
            summaries = ([name] for name in SUMMARIES if [[name]] != self.layout.get("title"))
            self.layout[role] = [bodies, *summaries]
        elif "title" in self.layout and not answers and not any(c.like_a_text for c in words):
            self.layout[role] = self.layout["title"]
        else:
            found = answers or prose or words or [c for c in about if c.words]
            found += [c for c in words if c.like_a_text and c not in found]
            if not any(c.like_a_text for c in found):  # What is shorter than a title is no body.
                found += [t for t in self._titles if all(t.length > c.length for c in found)]
            found = sorted(found, key=lambda c: (c.like_a_text, c.length))[::-1]
            # Nobody could name a column for each note in a folder, and its fields are searched too.
            is_note = self._shape.with_fields and all(len(c.cells) < 2 for c in self._free)
            self._take([role], found[:1] if is_note else found)

    def _named(self, names: Sequence[str]) -> list[Column]:
        return [column for column in self._free if column.key in names]

    def _take(self, roles: list[str], candidates: list[Column]) -> None:
        if len(candidates) == len(roles):
            self.layout |= {role: [[c.key]] for role, c in zip(roles, candidates, strict=True)}
            self._free = [column for column in self._free if column not in candidates]
        else:
            self.likeliest |= zip(roles, map(str, candidates), strict=False)


def _find(given: str, columns: list[Column], place: str) -> list[Column]:
    named = {str(c.place): c for c in columns} | {column_name(c.heading): c for c in columns[::-1]}
    exact = {column.heading: column for column in columns[::-1]}
    parts = [given] if given in exact else given.split("+")
    found = [exact.get(part) or named.get(column_name(part) or "#") for part in parts]
    if not all(found):
        raise UnclearColumns(f"{place} has no column {given!r}.\n{_listed(columns)}")
    return [column for column in found if column]


def _listed(columns: list[Column]) -> str:
    lines = (
        f"  {c.place}. {shortened(c.heading, 40)}{': ' * bool(c.heading)}"
        + shortened(" | ".join(shortened(cell, 30) for cell in c.cells[:3]), 70)
        for c in [c for c in columns if c.cells or len(columns) < 40][:80]
    )
    return "Its columns:\n" + "\n".join(lines)
