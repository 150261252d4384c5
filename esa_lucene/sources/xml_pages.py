"""The <page> elements of a dump. Each is parsed alone, so a broken one spoils no other.

A page parsed alone has no document type, so no entity of the file's own is expanded or fetched.
"""

import html
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from esa_lucene.files.streams import (
    MAX_RECORD_CHARACTERS,
    NOT_UTF8,
    TOO_LONG,
    BadRecords,
    DamagedFile,
    Entry,
)
from esa_lucene.sources.namespaces import Namespaces

_PAGE = re.compile(r"<page[\s>]")
_ROOT_END = re.compile(r"</(mediawiki|gum)\s*>")
_CHUNK = 1 << 16


def site_namespaces(entry: Entry) -> Namespaces:
    found = re.findall(r"""<namespace\b[^>]*key=["'](-?\d+)["'][^>/]*>([^<]+)<""", entry.opening)
    return Namespaces({html.unescape(name): int(key) for key, name in found})


def page_elements(entry: Entry, bad: BadRecords) -> Iterator[tuple[str, Any]]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    last = ""
    for line, last in _pieces(entry):
        if not _PAGE.match(last):
            continue
        place = f"{entry.place}, line {line:,}"
        if len(last) > MAX_RECORD_CHARACTERS:
            bad.report(place, TOO_LONG)
            continue
        end = last.rfind("</page>")
        try:
            page = etree.fromstring((last[: end + 7] if end > 0 else last).encode(), parser)
        except UnicodeEncodeError:
            bad.report(place, NOT_UTF8)
        except etree.XMLSyntaxError as error:
            title = re.search(r"<title>([^<]{1,200})<", last)
            cause = error.msg.partition(", line")[0] if end > 0 else "it is cut short"
            bad.report(
                f"{entry.place}, line {line + (error.lineno or 1) - 1:,}",
                f"the page {title[1] + ' ' if title else ''}is not well-formed XML ({cause})",
            )
            if end < 0:
                last += "</mediawiki>"  # Reported once is enough.
        else:
            yield place, page
    if not _ROOT_END.search(last):
        raise DamagedFile(f"{entry.place} is cut short: it ends near line {line:,}, unclosed")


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
    except (DamagedFile, UnicodeDecodeError) as error:
        raise entry.damaged(error, line + lines) from error
    yield line, "".join(parts) + carried
