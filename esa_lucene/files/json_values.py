"""The records of JSON in its usual shapes."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from types import SimpleNamespace
from typing import IO, Any

from esa_lucene.files.cells import column_name
from esa_lucene.files.columns import is_prose
from esa_lucene.files.headings import BODIES, LIKE_A_TEXT, role_of
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, DamagedFile, Entry, is_text
from esa_lucene.files.tally import Tally

_DECODER = json.JSONDecoder(strict=False)
_DEEPEST, _TOO_DEEP = 500, "it is nested too deeply"
_LIST_OF_RECORDS = re.compile("data|(doc|document|item|result|record|row|hit|message|article)s")
_BETWEEN = re.compile(r"(?:[\s,]+|```\w*|(?:#|//).*)*+")


def json_lines(entry: Entry, tally: Tally) -> Iterator[tuple[int, Any]]:
    """Each line's number and value."""
    for number, line in entry.lines(tally):
        try:
            if not _BETWEEN.fullmatch(line):
                yield number, _DECODER.decode(line.rstrip().removesuffix(","))
        except (ValueError, RecursionError) as error:
            cause = _TOO_DEEP if isinstance(error, RecursionError) else getattr(error, "msg", error)
            tally.bad(f"{entry.place}, line {number:,}", f"it is not JSON ({cause})")


def json_items(entry: Entry) -> Iterator[Any]:
    """The items of an array, or a file's objects. Only a file past a record's limit is streamed."""
    stream, at = entry.text(), 0
    try:
        parts = (stream.read(MAX_RECORD_CHARACTERS // 50 + 1) for _ in range(50))
        if not is_text(text := "".join(parts).removeprefix("\ufeff")):
            raise UnicodeError
        if len(text) >= MAX_RECORD_CHARACTERS:
            yield from _streamed(text, stream)
            return
        while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
            value, at = _DECODER.raw_decode(text, gap.end())
            yield from value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        cause = entry.undecodable if isinstance(error, UnicodeError) else error
        cause = _TOO_DEEP if isinstance(error, RecursionError) else cause
        raise DamagedFile(f"{entry.place} is not JSON ({cause})") from error


def _streamed(start: str, rest: IO[str]) -> Iterator[Any]:
    """The objects that follow one another or, in one large value, those of its outermost arrays."""
    import ijson

    unread, held = io.StringIO(start), 0

    def read(size: int) -> bytes:
        nonlocal held
        if (held := held + size) > MAX_RECORD_CHARACTERS + 2 * size > MAX_RECORD_CHARACTERS:
            raise ValueError(TOO_LONG)
        return (unread.read(size) or rest.read(size)).encode()

    arrays = [bool(re.search(r"\}\s*\n\{", start)) and start.lstrip()[0] == "{"]
    item, depth = None, 0
    try:
        for event, value in ijson.basic_parse(SimpleNamespace(read=read), multiple_values=True):
            if item is None and arrays[-1] and event != "end_array":
                item, depth = ijson.ObjectBuilder(), len(arrays)
            if event in ("start_map", "start_array"):
                arrays.append(event == "start_array")
            elif event in ("end_map", "end_array"):
                arrays.pop()
            if len(arrays) > _DEEPEST:
                raise RecursionError
            if item is not None:
                item.event(event, value)
                if len(arrays) == depth:
                    yield from [item.value] * (depth < 3 or isinstance(item.value, dict))
                    item, held = None, 0
    except ijson.JSONError as error:
        raise ValueError(str(error).partition("\n")[0]) from error


def unwrapped(value: Any) -> list[Any]:
    """The records in an object that stands alone: an API's answer, or a table of pandas."""
    if not isinstance(value, dict):
        return [value]
    names = [column_name(key) for key, part in value.items() if isinstance(part, str)]
    lists, parts = _lists(value), list(value.values())
    if len(names) == len(parts) > 2 and not any(role_of(n) or LIKE_A_TEXT.search(n) for n in names):
        return [{"id": key, "text": text} for key, text in value.items()]
    if _is_one_record(value, lists):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if lists:
        with_texts = [records for _, records in lists if any(map(_has_text, records))]
        return list(chain.from_iterable(with_texts or (records for _, records in lists)))
    if all(isinstance(part, dict) for part in parts):
        rows = dict.fromkeys(key for part in parts for key in part)
        if _has_text(value) or all(map(str.isdigit, rows)):
            return [{key: part.get(row) for key, part in value.items()} for row in rows]
        return [{"id": key} | part for key, part in value.items()]
    return parallel_rows(value)


def _is_one_record(value: dict[str, Any], lists: list[tuple[str, list[Any]]]) -> bool:
    """Whether it says something of its own. An envelope only describes the records in it."""
    texts = {column_name(key): part for key, part in value.items() if isinstance(part, str)}
    roles = set(map(role_of, map(column_name, value)))
    if set(BODIES) & set(value if "title" in texts else texts):
        return True
    prose = [name for name, text in texts.items() if is_prose(text) and role_of(name) != "title"]
    items = [item for _, records in lists for item in records[:1]]
    if not any(map(_has_text, items)) and (_has_text(texts) or {"id", "title"} <= texts.keys()):
        return True
    if any(_LIST_OF_RECORDS.fullmatch(key) for key, _ in lists):
        is_described = any(role_of(name) == "text" or LIKE_A_TEXT.search(name) for name in prose)
        return is_described and bool(roles & {"id", "title", "date"})
    # The items of a checklist are not named or dated.
    item_roles = {role_of(column_name(key)) for item in items for key in item}
    return bool(prose) or ("title" in roles and item_roles - {None} == {"text"})


def parallel_rows(value: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each item, if all its fields are lists of one length. Otherwise the object."""
    parts = value.values()
    if all(isinstance(part, list) for part in parts) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


def _has_text(names: Any) -> bool:
    return any(role_of(column_name(name)) in ("text", "a", "b") for name in names)


def _lists(value: dict[str, Any], depth: int = 2) -> list[tuple[str, list[Any]]]:
    """Its lists of objects, with their keys. One may be empty, as a month without news is."""
    lists, inner = [], []
    for key, part in value.items():
        if key in ("schema", "features") or not (part or _LIST_OF_RECORDS.fullmatch(key)):
            continue
        if isinstance(part, list) and all(type(item) is dict for item in part):
            lists.append((key, part))
        elif depth and isinstance(part, dict):
            inner += _lists(part, depth - 1)
    return lists if any(records for _, records in lists) else lists + inner
