"""The one reader of records. Every command reads its tables, JSON and Parquet through it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.files.cells import COMMENT, Row, cell_text, column_name, number, peek
from esa_lucene.files.columns import (
    NO_VALUE,
    Column,
    Layout,
    Shape,
    choose_layout,
    find_header,
    parse_columns,
    two_texts,
)
from esa_lucene.files.containers import Table, container_of, open_table
from esa_lucene.files.headings import role_of
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import EMPTY, Tally

PAIRS = Shape(("a", "b"))
RATED_PAIRS = Shape(("a", "b", "rating"))
DOCUMENTS = Shape(("text",), ("title", "id"))
TEXTS = Shape(("text",), ("id", "label"), title_in_text=True)
_PART_OF_SPEECH = re.compile(r"(?<=\w)[-_./#]([nvjar]|adj|adv|noun|verb)$", re.IGNORECASE)
_RULE = re.compile(r"-{3,}|={3,}|```\w*|")
_TOTALS = ("total", "totals", "sum", "mean", "average")

Record = dict[str, str]
"""A text for each role that the source has. In a list of tags, each ends in a NUL."""


@dataclass(frozen=True)
class ReadOptions:
    """What settles a file: `--columns`, `--encoding` and `--lines`."""

    columns: str | Mapping[str, str | int] | None = None
    encoding: str | None = None
    lines: bool = False
    """Whether each line of a text file is a document."""


class Reader:
    def __init__(
        self, shape: Shape, options: ReadOptions, tally: Tally, quiet: bool = False
    ) -> None:
        self.tally = tally
        self.shape, self._given = shape, parse_columns(options.columns)
        self._quiet, self._said = quiet, set[str]()
        roles = {*shape.required, *shape.optional, "title", "id", "label", "rating", "date"}
        if unread := set(self._given) - roles:
            wanted = ", ".join(shape.required)
            raise InputError(f"--columns names {min(unread)}, but this command reads {wanted}.")

    @property
    def has_given_columns(self) -> bool:
        return bool(self._given)

    def is_table(self, entry: Entry, alone: bool) -> bool:
        """A file given `alone` is also a table by its header, or by `--columns`."""
        cells = re.split("[\t,;|]", entry.opening.partition("\n")[0][:2000])
        roles = {role_of(column_name(cell)) for cell in cells}
        headed = cells[1:] and roles & {"text", "title"} and not any(c[:1] == " " for c in cells)
        return bool(
            container_of(entry) or (alone and entry.is_plain_text and (headed or self._given))
        )

    def read(self, entry: Entry) -> Iterator[Record]:
        table = open_table(entry, self.tally)
        usual = table.unit == "row" or entry.encoding.startswith("utf")
        return self.read_table(table, "" if usual else f", as {entry.encoding}")

    def read_table(self, table: Table, note: str = "") -> Iterator[Record]:
        sample, rows = peek(filter(self._holds_anything, table.rows), _size)
        if not sample:
            return
        if keyed := isinstance(sample[0].cells, dict):
            columns, rows = _named_columns(sample), map(_by_name, rows)
        else:
            columns, rows = self._grid(table, sample, rows)
        if columns and not any(column.cells or column.heading for column in columns):
            return
        layout = choose_layout(columns, self.shape, self._given, table.place)
        sides = [column for column in columns if [[column.key]] in map(layout.get, "ab")]
        tagged = all(map(_PART_OF_SPEECH.search, (cell for c in sides for cell in c.cells)))
        self._say(table.place, layout, columns, note)
        # Unless its cells need a closer look, a row with a fitting text in each role is sound.
        plain = "rating" not in layout and ("a" not in layout or layout["a"] != layout["b"])
        longest = self.shape.longest
        for row in rows:
            record = {role: _value(row.cells, parts, role) for role, parts in layout.items()}
            if not plain or not all(texts := record.values()) or max(map(len, texts)) > longest:
                if reason := self._reason_to_leave_out(record, row, keyed):
                    self.tally.left_out[reason] += 1
                    continue
                if cause := self._fault(record, row, layout):
                    self.tally.bad(f"{table.place}, {table.unit} {row.number:,}", cause)
                    continue
            if tagged and sides:
                record |= {side: _PART_OF_SPEECH.sub("", record[side]) for side in "ab"}
            if "date" in record:  # Dates are judged later, a whole file's at once.
                record |= {"file": table.place, "place": f"{table.unit} {row.number:,}"}
            self.tally.used += 1
            yield record

    def _holds_anything(self, row: Row) -> bool:
        cells = row.cells
        if (
            isinstance(cells, dict)
            or cells[0][:1].isalnum()
            or not all(map(_RULE.fullmatch, cells))
        ):
            return True
        self.tally.left_out[EMPTY] += 1
        return False

    def _grid(
        self, table: Table, sample: list[Row], rows: Iterator[Row]
    ) -> tuple[list[Column], Iterator[Row]]:
        """The columns of rows that are lists, and the rows of data as dicts."""
        at = find_header(sample, self.shape, self._given)
        header = [] if at is None else sample[at].cells
        start = _first_of_data(sample, table.separator) if at is None else at + 1
        if above := start - bool(header):
            self.tally.left_out["above the table"] += above
        body = [row for row in sample[start:] if not COMMENT.match(row.cells[0])] or sample[start:]
        usual = Counter(_width(row.cells) for row in body if row.filled > 1).most_common(1)
        width = _width(header) or max([w for w, _ in usual] + [min(len(body[0].cells), 2)])
        names = [*header[:width], *[""] * (width - len(header))]
        keys = _keys(names)
        cells = ([row.cells[i] for row in body if row.cells[i:]] for i in range(width))
        columns = list(map(Column, itertools.count(1), names, keys, cells))
        # A cell too many is a separator inside a text, but published pairs add notes and ratings.
        pairs = "a" in self.shape.required
        ragged = not table.separator or (pairs and table.separator in "\t " and width > 3)
        fewest = len(self.shape.required) - ("rating" in self.shape.required) if pairs else width

        def data() -> Iterator[Row]:
            for row in itertools.islice(rows, start, None):
                cells = row.cells
                if not table.separator:
                    cells += [""] * (width - len(cells))
                fits = len(cells) >= fewest and (
                    ragged or not any(cells[max(width, len(header)) :])
                )
                if cells[0][:1] == "#" and (not fits or (pairs and row.filled < min(width, 3))):
                    self.tally.left_out["comment"] += 1
                elif not fits:
                    cause = f"the row has {len(cells)} cells where the table has {width}"
                    remedy = "Quote any text that holds the separator or a line break"
                    self.tally.bad(f"{table.place}, line {row.number:,}", f"{cause}. {remedy}")
                elif not any(cells[:width]):
                    self.tally.left_out["beside the table"] += 1
                else:
                    yield Row(row.number, dict(zip(keys, cells, strict=False)))

        return columns, data()

    def _reason_to_leave_out(self, record: Record, row: Row, keyed: bool) -> str | None:
        if not keyed and not all(record[role] for role in self.shape.required if role != "rating"):
            cells = list(filter(None, map(cell_text, row.cells.values())))
            words = [column_name(cell[:100]) for cell in cells if number(cell) is None]
            if len(words) == 1 < len(cells) and words[0] in _TOTALS:
                return "of totals"
        if "rating" in record and column_name(record["rating"][:100]) in NO_VALUE:
            return "without a rating"
        return None

    def _fault(self, record: Record, row: Row, layout: Layout) -> str | None:
        for role in self.shape.required:
            keys = itertools.chain.from_iterable(layout[role])
            if not record[role] and role != "date" and row.cells.keys().isdisjoint(keys):
                return f"the record has no {role} (it has: {', '.join(row.cells)[:200]})"
            if len(record[role]) > self.shape.longest:
                return f"the {role} is past the limit of {self.shape.longest:,} characters"
        if "rating" in record and number(record["rating"]) is None:
            return f"the rating {record['rating']!r:.40} is not a number. Mend the row"
        if "a" in layout and layout["a"] == layout["b"]:
            if len(texts := two_texts(record["a"])) != 2:
                return f"the cell should hold two texts, each on a line, and holds {len(texts)}"
            record["a"], record["b"] = texts
        return None

    def _say(self, place: str, layout: Layout, columns: list[Column], note: str) -> None:
        shown = {column.key: str(column) for column in columns}
        roles = (
            (role, ["|".join(shown[key] for key in part if key in shown) for part in layout[role]])
            for role in (*self.shape.required, *self.shape.optional)
            if role in layout
        )
        line = ", ".join(f"{role}={'+'.join(filter(None, parts))}" for role, parts in roles) + note
        if not self._quiet and line not in self._said:
            log.info("%s: reading %s", place, line)
        self._said.add(line)


def _first_of_data(sample: list[Row], separator: str) -> int:
    """In a table with no header: the first row below any comments and titles."""
    wide = sum(row.filled > 1 for row in sample) >= len(sample) / 2 or sample[-1].filled > 1
    start = 0
    for at, (row, below) in enumerate(itertools.pairwise(sample), 1):
        comment = COMMENT.match(row.cells[0]) and (separator != "\t" or row.filled < below.filled)
        if not wide or (row.filled > 1 and not comment):
            break
        # A spreadsheet pads its title with separators; the empty row below sets it off.
        if comment or len(row.cells) == 1 or below.number > row.number + 1:
            start = at
    return start


def _named_columns(sample: list[Row]) -> list[Column]:
    names = list(itertools.islice(dict.fromkeys(k for row in sample for k in row.cells), 1000))
    rows = list(map(_by_name, sample))
    keys = {column_name(name): name for name in reversed(names)}
    ordered = [(name, key) for name in names if keys[key := column_name(name)] == name]
    return [
        Column(at, name, key, [cell_text(row.cells.get(key)) for row in rows])
        for at, (name, key) in enumerate(ordered, 1)
    ]


def _by_name(row: Row) -> Row:
    # Reversed, so that the first of two fields with one name wins.
    return Row(row.number, {column_name(key): row.cells[key] for key in reversed(row.cells)})


def _keys(headings: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for at, heading in enumerate(headings):
        name = column_name(heading[:100])
        keys[name if name and name not in keys else f"#{at}#"] = None
    return list(keys)


def _value(cells: dict[str, object], parts: list[list[str]], role: str) -> str:
    if len(parts) == 1 and type(text := cells.get(parts[0][0])) is str and text:
        return text
    texts = []
    for keys in parts:
        for key in keys:
            if role == "tags" and isinstance(listed := cells.get(key), list):
                return "".join(f"{cell_text(tag)}\0" for tag in listed)
            if key in cells and (text := cell_text(cells[key])):
                texts.append(text)
                break
    return "\n".join(dict.fromkeys(texts) if role == "text" else texts)


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def _size(row: Row) -> int:
    cells = row.cells.values() if isinstance(row.cells, dict) else row.cells
    return sum(len(cell) if isinstance(cell, str | list) else 1 for cell in cells)
