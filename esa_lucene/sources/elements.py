"""The elements of a file with a page in each. A broken one spoils no other."""

import re
from collections.abc import Iterator

from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, DamagedFile, Entry, is_text
from esa_lucene.files.tally import Tally

_TITLE = re.compile(r'(?:<title>| title=")([^<\n]{1,200}?)(?:<|">)')
_CHUNK, _LONGEST_OPENING = 1 << 13, 10


def elements(
    entry: Entry, tally: Tally, opening: str, closing: str, file_end: str = ""
) -> Iterator[tuple[int, str]]:
    """The line and the markup of each whole element. `opening` and `file_end` are patterns."""
    for line, piece in _pieces(entry, re.compile(opening)):
        place, is_opened = f"{entry.place}, line {line:,}", re.match(opening, piece)
        element, closed, rest = piece.partition(closing) if is_opened else ("", "", piece)
        if len(element) > MAX_RECORD_CHARACTERS:
            tally.bad(place, TOO_LONG)
        elif not is_text(element):
            tally.bad(place, entry.undecodable)
        elif closed:
            yield line, element + closed
        elif element:
            tally.bad(place, f"{page_name(element)} is cut short, or is never closed")
        last_line = line + element.count("\n")
        for lost in rest.split(closing)[:-1]:
            cause = f"{page_name(lost)} has a damaged opening tag"
            tally.bad(f"{entry.place}, after line {last_line:,}", cause)
    is_reported = element and not closed
    if not is_reported and not re.search(file_end, rest):
        raise DamagedFile(f"{entry.place} is cut short: it ends near line {last_line:,}, unclosed")


def page_name(markup: str) -> str:
    """How a message names the page."""
    found = _TITLE.search(markup)
    return f"the page {found[1]}" if found else "the page"


def _pieces(entry: Entry, opening: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The text, split before each opening, with line numbers. Overlong pieces lose their middle."""
    text, line, carried = entry.text(), 1, ""
    parts: list[str] = []
    size = lines = 0
    try:
        while chunk := text.read(_CHUNK):
            chunk, start = carried + chunk, 0
            for found in opening.finditer(chunk):
                parts.append(chunk[start : found.start()])
                yield line, "".join(parts)
                line += lines + parts[-1].count("\n")
                parts, size, lines, start = [], 0, 0, found.start()
            # A tag may straddle two chunks.
            end = max(start + 1, len(chunk) - _LONGEST_OPENING)
            rest, carried = chunk[start:end], chunk[end:]
            lines += rest.count("\n")
            if size <= MAX_RECORD_CHARACTERS:
                parts.append(rest)
                size += len(rest)
    except (DamagedFile, UnicodeError) as error:
        raise entry.damaged(error, line + lines) from error
    yield line, "".join(parts) + carried
