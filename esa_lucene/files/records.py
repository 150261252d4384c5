"""The one reader of records. Every command reads its tables, JSON and Parquet through it."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.files.cells import COMMENT, Row, cell_text, column_name, peek
from esa_lucene.files.columns import Column, Layout, Shape, choose_layout, parse_columns, two_texts
from esa_lucene.files.containers import RawTable, open_tables
from esa_lucene.files.fields import as_fields
from esa_lucene.files.header import NO_VALUE, find_header
from esa_lucene.files.headings import NO_TEXT, spelled_out
from esa_lucene.files.markup import cell_without_markup
from esa_lucene.files.replies import split_reply
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import EMPTY, Tally
from esa_lucene.text.numbers import number

PAIRS = Shape(("a", "b"))
RATED_PAIRS = Shape(("a", "b", "rating"))
DOCUMENTS = Shape(("text",), ("title", "id"), stored=True)
TEXTS = Shape(("text",), ("id", "label"), title_in_text=True)
_TOTALS = ("total", "totals", "sum", "mean", "average")
_PARTS_OF_RICH_TEXT = ".text", ".content", ".value", ".type"
_DECORATION = re.compile(r"-{3,}|={3,}|```\w*|")

Record = dict[str, Any]
"""A text for each role that the source has. In a list of tags, each ends in a NUL."""


@dataclass(frozen=True)
class ReadOptions:
    """What settles a file: `--columns`, `--encoding`, `--lines`, and the index's language."""

    columns: str | Mapping[str, str | int] | None = None
    encoding: str | None = None
    lines: bool = False
    """Whether each line of a text file is a document."""
    language: str = "en"


class Reader:
    """Turns tables into records of one shape, and keeps the account of their rows in `tally`."""

    def __init__(
        self, shape: Shape, options: ReadOptions, tally: Tally, quiet: bool = False
    ) -> None:
        self.shape, self.tally, self._given = shape, tally, parse_columns(options.columns, shape)
        self.options, self.has_given_columns = options, bool(self._given)
        self._quiet, self._said = quiet, set[str]()

    def read(self, entry: Entry) -> Iterator[Record]:
        for table in open_tables(entry, self.tally):
            usual = table.unit in ("row", "message") or entry.encoding.startswith("utf")
            yield from self.read_table(table, "" if usual else f", as {entry.encoding}")

    def read_table(self, table: RawTable, note: str = "") -> Iterator[Record]:
        sample, rows = peek(filter(self._holds_anything, table.rows), _size)
        if not sample:
            return
        if keyed := isinstance(sample[0].cells, dict):
            header, columns = list[str](), _named_columns(sample)
        else:
            header, start = find_header(sample, self.shape, self._given)
            if above := start - bool(header):
                self.tally.left_out["above the table"] += above
            columns, rows = _grid(header, sample[start:]), itertools.islice(rows, start, None)
            if not sample[start:] and not next(rows, None):
                return
        layout = choose_layout(columns, self.shape, self._given, table.place)
        self._say(table.place, layout, columns, note)
        keys, width, tally = [column.key for column in columns], len(columns), self.tally
        plain = not keyed and self.shape == PAIRS and layout["a"] != layout["b"]
        plain = plain and len(layout["a"] + layout["b"]) == 2
        a, b = (keys.index(layout[side][0][0]) if plain else 0 for side in "ab")
        for at, cells in rows:
            # Most rows of pairs need no closer look, and there may be millions of them.
            if plain and len(cells) == width and all(cells) and cells[0] > "$" and cells != header:
                tally.used += 1
                yield {"a": cells[a], "b": cells[b]}
                continue
            place = f"{table.unit} {at:,}"
            try:
                fields = _by_name(cells) if keyed else self._fitted(cells, keys, header, table)
                record = self._record(fields, layout, keyed)
                quoted = _to_own_words(record) if self.shape.own_words else ""
                if self.shape.with_fields:
                    named = _headed(cells, keys, header)
                    record["fields"] = as_fields([*_unused(named, layout), ("quoted", quoted)])
                if self.shape.with_row:
                    record["row"] = _whole_row(_headed(cells, keys, header))
            except _LeftOut as reason:
                tally.left_out[str(reason)] += 1
            except InputError as fault:
                tally.bad(f"{table.place}, {place}", str(fault))
            else:  # Dates are judged later, a whole file's at once.
                tally.used += 1
                yield record | {"file": table.place, "place": place} if "date" in record else record

    def _holds_anything(self, row: Row) -> bool:
        cells = row[1]
        if (
            type(cells) is dict
            or cells[0][:1].isalnum()
            or not all(map(_DECORATION.fullmatch, cells))
        ):
            return True
        self.tally.left_out[EMPTY] += 1
        return False

    def _fitted(
        self, cells: list[str], keys: list[str], header: list[str], table: RawTable
    ) -> dict[str, Any]:
        width, pairs = len(keys), "a" in self.shape.required
        # A cell too many is a separator inside a text, but published pairs add notes and ratings.
        ragged = not table.separator or (pairs and table.separator in "\t " and width > 3)
        fits = not table.separator or len(cells) >= (2 if pairs else width)
        fits = fits and (ragged or not any(cells[max(width, len(header)) :]))
        if cells[0][:1] == "#" and (not fits or (pairs and sum(map(bool, cells)) < min(width, 3))):
            raise _LeftOut("comment")
        if cells == header and width > 1:
            raise _LeftOut("repeating the header")
        if not fits:
            raise InputError(
                f"the row has {len(cells)} cells where the table has {width}. Quote any text that "
                "holds the separator or a line break"
            )
        if not any(cells[:width]):
            raise _LeftOut("beside the table")
        return dict(zip(keys, cells + [""] * width * (not table.separator), strict=False))

    def _record(self, fields: dict[str, Any], layout: Layout, keyed: bool) -> Record:
        record = {role: _value(fields, parts, role) for role, parts in layout.items()}
        for role in self.shape.required:
            if len(record[role]) > (longest := self.shape.longest):
                raise InputError(f"the {role} is past the limit of {longest:,} characters")
            if record[role] or record.get("title"):
                continue
            filled = [] if keyed else [cell for cell in fields.values() if cell]
            words = [cell for cell in filled if number(cell) is None]
            if len(words) == 1 < len(filled) and column_name(words[0]) in _TOTALS:
                raise _LeftOut("of totals")
            absent = fields.keys().isdisjoint(itertools.chain(*layout[role]))
            if absent and role not in ("date", "rating"):
                raise InputError(f"the record has no {role} (it has: {', '.join(fields)[:200]})")
        if "rating" in record and number(record["rating"]) is None:
            if column_name(record["rating"][:100]) in NO_VALUE:
                raise _LeftOut("without a rating")
            raise InputError(f"the rating {record['rating']!r:.40} is not a number. Fix the row")
        if "a" in layout and layout["a"] == layout["b"]:
            if len(texts := two_texts(record["a"].strip())) != 2:
                raise InputError(f"the cell holds {len(texts)} lines, not two texts")
            record["a"], record["b"] = texts
        return record

    def _say(self, place: str, layout: Layout, columns: list[Column], note: str) -> None:
        shown = {column.key: str(column) for column in columns}
        said = []
        for role in filter(layout.get, (*self.shape.required, *self.shape.optional)):
            parts = ("|".join(shown[key] for key in part if key in shown) for part in layout[role])
            said.append(f"{role}={'+'.join(filter(None, parts))}")
        # Nothing was chosen where each column is headed by its role.
        is_plain = not note and set(said) == {f"{name}={name}" for name in shown.values()}
        if (line := ", ".join(said) + note) not in self._said and not (self._quiet or is_plain):
            log.info("%s: reading %s", place, line)
        self._said.add(line)


class _LeftOut(Exception):
    """A row that is no record, with the reason under which it is counted."""


def _grid(header: list[str], rows: list[Row]) -> list[Column]:
    body = [row.cells for row in rows if not COMMENT.match(row.cells[0])] or [r.cells for r in rows]
    usual = Counter(_width(cells) for cells in body if sum(map(bool, cells)) > 1).most_common(1)
    width = _width(header) or max([w for w, _ in usual] + [min(len(body[0]), 2)])
    header = [*header, *[""] * width][:width]
    columns: dict[str, Column] = {}
    for at, name in enumerate(spelled_out([column_name(heading[:100]) for heading in header])):
        key = name if name and name not in columns else f"#{at}#"
        columns[key] = Column(at + 1, header[at], key, [cells[at] for cells in body if cells[at:]])
    return list(columns.values())


def _named_columns(sample: list[Row]) -> list[Column]:
    names: dict[str, str] = {}
    for name in itertools.islice(dict.fromkeys(k for row in sample for k in row.cells), 1000):
        names.setdefault(column_name(name), name)
    rows = [_by_name(row.cells) for row in sample]
    cells = ([cell_text(row.get(key)) for row in rows] for key in names)
    return list(map(Column, itertools.count(1), names.values(), names, cells))


def _by_name(fields: dict[str, Any]) -> dict[str, Any]:
    # Reversed, so that the first of two fields with one name wins.
    return {column_name(name): fields[name] for name in reversed(fields)}


def _to_own_words(record: Record) -> str:
    """Take the markup and the quoted messages out of a record's text, and give the latter."""
    for role in record.keys() & {"title", "text"}:
        record[role] = cell_without_markup(record[role])
    record["text"], quoted = split_reply(record["text"], record.get("title", ""))
    return quoted


def _headed(cells: Any, keys: list[str], header: list[str]) -> Iterator[tuple[str, str, Any]]:
    """Each cell's key, its heading or else its number, and its value."""
    if isinstance(cells, dict):
        return ((column_name(name), name, cell) for name, cell in cells.items())
    columns = itertools.zip_longest(keys, header, cells, fillvalue="")
    return ((key, name or str(at), cell) for at, (key, name, cell) in enumerate(columns, 1))


def _whole_row(cells: Iterator[tuple[str, str, Any]]) -> dict[str, str]:
    """A heading that repeats is numbered, and a nested value is JSON."""
    row: dict[str, str] = {}
    for _, heading, cell in cells:
        names = (heading + f" ({count})" * (count > 1) for count in itertools.count(1))
        if isinstance(cell, list | dict | bool):
            cell = json.dumps(cell, ensure_ascii=False, default=str)
        row[next(name for name in names if name not in row)] = cell_text(cell)
    return row


def _unused(cells: Iterator[tuple[str, str, Any]], layout: Layout) -> Iterator[tuple[str, Any]]:
    """The headings and values of what no role has taken."""
    named = list(cells)
    by_key = {key: cell for key, _, cell in reversed(named)}
    parts = itertools.chain.from_iterable(layout.values())
    taken = {next((key for key in keys if _is_text(by_key.get(key))), None) for keys in parts}
    for key, heading, cell in named:
        if key not in taken:
            yield heading, cell
        elif isinstance(cell, list | dict):  # Such as the authors of a list of comments.
            for name, value in as_fields([(heading, cell)]).items():
                if name != heading and not name.endswith(_PARTS_OF_RICH_TEXT):
                    yield name, value
        taken.discard(key)


def _is_text(cell: Any) -> bool:
    return bool(text := cell_text(cell)) and text[:30] not in NO_TEXT


def _value(fields: dict[str, Any], parts: list[list[str]], role: str) -> str:
    texts = []
    for keys in parts:
        for key in filter(fields.__contains__, keys):
            if role == "tags" and isinstance(fields[key], list):
                return "".join(f"{cell_text(tag)}\0" for tag in fields[key])
            if (text := cell_text(fields[key])) and (role != "text" or text[:30] not in NO_TEXT):
                texts.append(text)
                break
    return "\n".join(dict.fromkeys(texts) if role == "text" else texts)


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)


def _size(row: Row) -> int:
    cells = row.cells.values() if isinstance(row.cells, dict) else row.cells
    return sum(len(cell) if isinstance(cell, str | list) else 1 for cell in cells)
