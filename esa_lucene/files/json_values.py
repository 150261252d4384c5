"""The records of JSON in its usual shapes, streamed."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from esa_lucene.files.cells import column_name
from esa_lucene.files.headings import role_of
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, DamagedFile, Entry, is_text
from esa_lucene.files.tally import Tally

_DECODER = json.JSONDecoder(strict=False)
_LINE_SUFFIXES = (".jsonl", ".ndjson")
_BETWEEN = re.compile(r"(?:[\s,:\ufeff]+|```\w*|(?:#|//).*\n)*+")
_TOO_DEEP = "it is nested too deeply"


def json_format(entry: Entry) -> str | None:
    opening = entry.opening[_BETWEEN.match(entry.opening).end() :]  # type: ignore[union-attr]
    try:
        end = _DECODER.raw_decode(opening)[1]
    except json.JSONDecodeError as error:
        # The opening may end inside the first value.
        unfinished = "Unterminated" in error.msg or error.pos > len(opening) - 10 > 1000
        end = len(opening) if unfinished else 0
    except (ValueError, RecursionError):
        end = len(opening)
    rest = opening[end:].lstrip(" \t\r,")
    whole = end and re.match(r'\[?\s*(\{\s*"|\[)|\[\s*"', opening) and rest[:1] in "\n{"
    if not whole and entry.suffix not in (".json", *_LINE_SUFFIXES):
        return None
    one_line = "\n" not in opening[:end].strip() and not re.match(r"\[\s*\{", opening)
    lines = entry.suffix in _LINE_SUFFIXES or rest.strip() or entry.suffix != ".json"
    return "JSON Lines" if one_line and lines and (opening[:1] != "[" or rest.strip()) else "JSON"


def json_values(entry: Entry, tally: Tally) -> Iterator[tuple[int, Any]]:
    """Numbered records. An object that stands alone may be a whole table."""
    by_line = json_format(entry) == "JSON Lines"
    values = _lines(entry, tally) if by_line else enumerate(_Scanner(entry).values(), 1)
    first = next(values, None)
    if first is None:
        return
    try:
        second = [next(values)]
    except StopIteration:
        yield from enumerate(_unwrapped(first[1]) or [first[1]], first[0])
        return
    except DamagedFile:
        yield first
        raise
    yield from itertools.chain([first], second, values)


def _lines(entry: Entry, tally: Tally) -> Iterator[tuple[int, Any]]:
    for number, line in entry.lines(tally):
        if line[:1] != "{" and _BETWEEN.fullmatch(line + "\n"):
            continue
        try:
            yield number, _DECODER.decode(line.rstrip().removesuffix(","))
        except (ValueError, RecursionError) as error:
            cause = _TOO_DEEP if isinstance(error, RecursionError) else getattr(error, "msg", error)
            tally.bad(f"{entry.place}, line {number:,}", f"it is not JSON ({cause})")


def _unwrapped(value: Any) -> list[Any]:
    """The records in an object: an API's answer, or any orientation that pandas writes."""
    if not isinstance(value, dict):
        return []
    roles = {role_of(column_name(key)) for key, part in value.items() if isinstance(part, str)}
    parts = list(value.values())
    if roles & {"text", "a", "b", "date", "id"}:
        return []
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if listed := _listed_objects(value):
        return listed
    if all(isinstance(part, list) for part in parts) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    known = any(role_of(column_name(key)) for key in value)
    if all(isinstance(part, dict) for part in parts):
        rows = dict.fromkeys(key for part in parts for key in part)
        if known or all(map(str.isdigit, rows)):
            return [{key: part.get(row) for key, part in value.items()} for row in rows]
        return [{"id": key} | part for key, part in value.items()]
    if not known and len(parts) > 2 and all(isinstance(part, str) for part in parts):
        return [{"id": key, "text": text} for key, text in value.items()]
    return []


def _listed_objects(value: dict[str, Any], depth: int = 2) -> list[Any]:
    parts = [part for key, part in value.items() if key not in ("schema", "features")]
    lists = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if depth and not lists:
        lists = [_listed_objects(part, depth - 1) for part in parts if isinstance(part, dict)]
    return list(itertools.chain.from_iterable(lists))


class _Scanner:
    """Reads one value at a time. Its buffer doubles, so a long value costs linear time."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._stream = entry, entry.text()
        self._text, self._at, self._count = "", 0, 0

    def values(self, closing: str = "") -> Iterator[Any]:
        """The items of each array, and each object. One that is too long is searched for arrays."""
        while (opening := self._next_character(closing)) != closing:
            if opening == "[":
                self._at += 1
                while self._next_character("]") != "]":
                    yield self._decode()
                self._at += 1
                continue
            try:
                value = self._decode()
            except _TooLong:
                if opening != "{":
                    raise
                self._at += 1
                yield from self.values("}")
            else:
                yield from _listed_objects({"": value}) if closing else [value]
        self._at += 1

    def _next_character(self, closing: str) -> str:
        while True:
            self._at = _BETWEEN.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text):
                return self._text[self._at]
            if not self._read():
                if closing:
                    raise self._damaged(f"it ends with no closing {closing}")
                return ""

    def _decode(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                if end < len(self._text) or not self._read():
                    break
                continue
            except RecursionError:
                raise self._damaged(_TOO_DEEP) from None
            except ValueError as error:
                cause = getattr(error, "msg", str(error))
                at_end = "Unterm" in cause or getattr(error, "pos", 0) > len(self._text) - 10
            if at_end and len(self._text) - self._at > MAX_RECORD_CHARACTERS:
                raise _TooLong(self._damaged(TOO_LONG))
            if not at_end or not self._read():
                raise self._damaged(cause)
        if not is_text(self._text[self._at : end]):
            raise self._damaged(self._entry.undecodable)
        self._at, self._count = end, self._count + 1
        return value

    def _read(self) -> bool:
        held = len(self._text) - self._at
        more = self._stream.read(max(1 << 16, min(held, MAX_RECORD_CHARACTERS + 1 - held)))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _damaged(self, cause: str) -> DamagedFile:
        return DamagedFile(f"{self._entry.place} is not JSON after item {self._count:,} ({cause})")


class _TooLong(DamagedFile):
    pass
