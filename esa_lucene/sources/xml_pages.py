"""The <page> elements of a dump. Each is parsed alone, so a broken one spoils no other.

A page parsed alone has no document type, so no entity of the file's own is expanded or fetched.
"""

import html
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, DamagedFile, Entry
from esa_lucene.files.tally import Tally
from esa_lucene.sources.page import Namespaces

_PAGE = re.compile(r"<page[\s>]")
_ROOT_END = re.compile(r"</(mediawiki|gum)\s*>")
_CHUNK = 1 << 16


def site_namespaces(entry: Entry, language: str = "en") -> Namespaces:
    found = re.findall(r"""<namespace\b[^>]*key=["'](-?\d+)["'][^>/]*>([^<]+)<""", entry.opening)
    return Namespaces({html.unescape(name): int(key) for key, name in found}, language)


def page_elements(entry: Entry, tally: Tally) -> Iterator[tuple[str, Any]]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    last = ""
    for line, last in _pieces(entry):
        opened = _PAGE.match(last)
        if opened and len(last) > MAX_RECORD_CHARACTERS:
            tally.bad(f"{entry.place}, line {line:,}", TOO_LONG)
            continue
        page, closed, rest = last.partition("</page>") if opened else ("", "", last)
        if opened:
            try:
                element = etree.fromstring((page + closed).encode(), parser)
            except UnicodeEncodeError:
                tally.bad(f"{entry.place}, line {line:,}", entry.undecodable)
            except etree.XMLSyntaxError as error:
                cause = error.msg.partition(", line")[0] if closed else "it is cut short"
                tally.bad(
                    f"{entry.place}, line {line + (error.lineno or 1) - 1:,}",
                    f"the page {_title(page)}is not well-formed XML ({cause})",
                )
                if not closed:
                    last += "</mediawiki>"  # Reported once is enough.
            else:
                yield f"{entry.place}, line {line:,}", element
        for lost in rest.split("</page>")[:-1]:
            line += page.count("\n")
            page = lost
            place = f"{entry.place}, after line {line:,}"
            tally.bad(place, f"the page {_title(lost)}has a damaged opening tag")
    if not _ROOT_END.search(last):
        raise DamagedFile(f"{entry.place} is cut short: it ends near line {line:,}, unclosed")


def _title(page: str) -> str:
    found = re.search(r"<title>([^<]{1,200})<", page)
    return found[1] + " " if found else ""


def _pieces(entry: Entry) -> Iterator[tuple[int, str]]:
    """The text, split before each <page>, with line numbers. Overlong pieces lose their middle."""
    text, line, carried = entry.text(), 1, ""
    parts: list[str] = []
    size = lines = 0
    try:
        while chunk := text.read(_CHUNK):
            chunk, start = carried + chunk, 0
            for found in _PAGE.finditer(chunk):
                parts.append(chunk[start : found.start()])
                yield line, "".join(parts)
                line += lines + parts[-1].count("\n")
                parts, size, lines, start = [], 0, 0, found.start()
            # A tag may straddle two chunks.
            end = max(start + 1, len(chunk) - 5)
            rest, carried = chunk[start:end], chunk[end:]
            lines += rest.count("\n")
            if size <= MAX_RECORD_CHARACTERS:
                parts.append(rest)
                size += len(rest)
    except (DamagedFile, UnicodeError) as error:
        raise entry.damaged(error, line + lines) from error
    yield line, "".join(parts) + carried
