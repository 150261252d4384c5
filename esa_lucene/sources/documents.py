"""Sources whose text is already plain: records, WikiExtractor's output and text files."""

import html
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from esa_lucene.abstracts import lead, short_abstract
from esa_lucene.files.records import TEXT_NAMES, Record, field, read_records
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, BadRecords, Entry
from esa_lucene.sources.page import Page

DOC_TAG = re.compile(r'<doc id="([^"]*)"[^>]*? title="(.*)">\s*$', re.MULTILINE)
_TEXT_NAMES = (*TEXT_NAMES, "abstract", "description", "summary")
_TITLE_NAMES = ("title", "name", "headline", "label")
_ID_NAMES = ("id", "docid", "documentid", "pageid", "key")
_TAG = re.compile(r"</?(a|poem|ref|templatestyles|br|nowiki|onlyinclude|section)\b[^<>]*>")


def read_documents(entry: Entry, bad: BadRecords, links: bool) -> Iterator[Page]:
    for _, page in _records(entry, bad):
        yield _with_abstract(page)


def read_extractor_json(entry: Entry, bad: BadRecords, links: bool) -> Iterator[Page]:
    for record, page in _records(entry, bad):
        # The form that has revision ids escapes its text, and empties its redirects.
        yield _extracted(page, escaped="revid" in record)


def read_extractor_docs(entry: Entry, bad: BadRecords, links: bool) -> Iterator[Page]:
    opening, place, size = None, "", 0
    lines: list[str] = []
    for number, line in entry.lines(bad):
        if line.startswith("<doc ") and (found := DOC_TAG.match(line)):
            if opening:
                bad.report(place, "the <doc> is never closed")
            opening, place, lines, size = found, f"{entry.place}, line {number:,}", [], 0
        elif opening and line.strip() == "</doc>":
            page = Page(opening[1], html.unescape(opening[2]), "".join(lines))
            yield _extracted(page, escaped=True)
            opening = None
        elif opening:
            lines.append(line)
            if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
                bad.report(place, TOO_LONG)
                opening = None
    if opening:
        bad.report(place, "the file ends inside this <doc>")


def read_text_file(entry: Entry, bad: BadRecords, links: bool) -> Iterator[Page]:
    lines, size = [], 0
    for _, line in entry.lines(bad):
        lines.append(line)
        if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
            bad.report(entry.place, TOO_LONG)
            return
    path = PurePosixPath(entry.name)
    title = path.stem if re.fullmatch(r"\.[a-z]{1,8}", entry.suffix) else path.name
    yield _with_abstract(Page(entry.name, title, "".join(lines)))


def _records(entry: Entry, bad: BadRecords) -> Iterator[tuple[Record, Page]]:
    for number, (place, record) in enumerate(read_records(entry, [_TEXT_NAMES], bad), 1):
        text = field(record, _TEXT_NAMES)
        if text is None:
            fields = ", ".join(reversed(record))[:200]
            bad.report(place, f"the record has no text or contents field (it has: {fields})")
        elif len(text) > MAX_RECORD_CHARACTERS:
            bad.report(place, TOO_LONG)
        else:
            title = (field(record, _TITLE_NAMES) or "").strip()
            page_id = (field(record, _ID_NAMES) or "").strip() or title or f"{entry.name}:{number}"
            yield record, Page(page_id, title or page_id, text, titled=bool(title))


def _extracted(page: Page, escaped: bool) -> Page:
    text = html.unescape(page.text) if escaped else page.text
    first, _, rest = text.partition("\n")
    page.text = _TAG.sub("", rest if first.strip() == page.title else text).strip()
    if not page.text:
        page.redirect = ""
    return _with_abstract(page)


def _with_abstract(page: Page) -> Page:
    page.abstract = short_abstract(lead(page.text, page.title))
    return page
