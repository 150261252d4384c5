"""Pages from records: a user's own, and those of WikiExtractor, Wikimedia Enterprise, CirrusSearch
and FineWiki."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from esa_lucene.files.cells import cell_text
from esa_lucene.files.containers import open_table
from esa_lucene.files.markup import page_text
from esa_lucene.files.records import Reader
from esa_lucene.files.streams import Entry
from esa_lucene.sources import disambiguation
from esa_lucene.sources.abstracts import short_abstract
from esa_lucene.sources.elements import elements
from esa_lucene.sources.page import Page

Fields = dict[str, Any]
_UNREAD_HTML = (
    "//table | //figure | //math | //sup[contains(@class, 'ref')]"
    " | //*[@role='note' or contains(@class, 'references')]"
)
DOC_TAG = re.compile(r'<doc id="([^"]*)"[^>]*? title="(.*)">\s*$', re.MULTILINE)
_TAG = re.compile(r"</?(a|poem|ref|templatestyles|br|nowiki|onlyinclude|section)\b[^<>]*>")
_MARKDOWN_LINE = re.compile(r"\n(?:\|[^\n]*|#{1,6} |[ \t]*+(?:[-*]|\d{1,3}\.) |> )")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]*+)\]\((?:https?:|\.?/)[^\s()]*+\)")


def read_documents(entry: Entry, reader: Reader) -> Iterator[Page]:
    for number, record in enumerate(reader.read(entry), 1):
        title = record.get("title", "").strip()
        page_id = record.get("id", "").strip() or title or f"{entry.name}:{number}"
        yield Page(page_id, title or page_id, record["text"], titled=bool(title))


def read_extractor_json(entry: Entry, reader: Reader) -> Iterator[Page]:
    # The form that has revision ids escapes its text, and empties its redirects.
    escaped = '"revid"' in entry.opening[:1000]
    return (_extracted(page, escaped) for page in read_documents(entry, reader))


def read_extractor_docs(entry: Entry, reader: Reader) -> Iterator[Page]:
    for line, markup in elements(entry, reader.tally, '<doc id="', "\n</doc>"):
        if tag := DOC_TAG.match(markup):
            text = markup.partition("\n")[2].removesuffix("</doc>")
            yield _extracted(Page(tag[1], html.unescape(tag[2]), text), escaped=True)
        else:
            reader.tally.bad(f"{entry.place}, line {line:,}", "the page has a damaged opening tag")


def _extracted(page: Page, escaped: bool) -> Page:
    text = html.unescape(page.text) if escaped else page.text
    first, _, rest = text.partition("\n")
    page.text = _TAG.sub("", rest if first.strip() == page.title else text).strip()
    if not page.text:
        page.redirect = ""
    return page


def _reader(
    pages_of: Callable[[Fields], Iterable[Page]],
) -> Callable[[Entry, Reader], Iterator[Page]]:
    def read(entry: Entry, reader: Reader) -> Iterator[Page]:
        table = open_table(entry, reader.tally)
        for row in table.rows:
            try:
                yield from list(pages_of(row.cells))
            except (KeyError, TypeError, AttributeError, RecursionError) as error:
                cause = f"it has no {error.args[0]}" if type(error) is KeyError else "it is no page"
                reader.tally.bad(f"{table.place}, {table.unit} {row.number:,}", cause)

    return read


@_reader
def read_enterprise(fields: Fields) -> Iterator[Page]:
    title = fields["name"].strip()
    page = Page(cell_text(fields.get("identifier")) or title, title, "")
    page.other_namespace = bool(fields.get("namespace.identifier"))
    if markup := fields.get("article_body.wikitext"):
        page.text, page.has_markup = markup.strip(), True
    elif markup := fields.get("article_body.html"):
        page.text, _ = page_text(markup, also_unseen=_UNREAD_HTML)
    else:
        sections = fields.get("sections") or fields.get("article_sections") or []
        page.text = "\n".join(_parts(sections)) or fields.get("abstract") or ""
    yield page
    yield from _redirects((other["name"] for other in fields.get("redirects") or ()), title)


@_reader
def read_cirrus(fields: Fields) -> Iterator[Page]:
    """A page follows a line that only says where to index it."""
    if all(name.startswith("index") for name in fields):
        return
    title = fields["title"].strip()
    page = Page(cell_text(fields.get("page_id")) or title, title, "")
    page.other_namespace = bool(fields.get("namespace"))
    if fields.get("page_type") == "redirect":
        elsewhere = fields.get("redirect_target.namespace")
        page.redirect = "" if elsewhere else cell_text(fields.get("redirect_target.title"))
        yield page
        return
    page.text = cell_text(fields["text"])
    page.abstract = short_abstract(fields.get("opening_text") or page.text)
    templates = (name.partition(":")[2].lower() for name in fields.get("template") or ())
    language = fields.get("language", "")
    page.disambiguation = any(disambiguation.is_template(name, language) for name in templates)
    yield page
    others = (other for other in fields.get("redirect") or () if not other.get("namespace"))
    yield from _redirects((other["title"] for other in others), title)


@_reader
def read_finewiki(fields: Fields) -> Iterator[Page]:
    title = fields["title"].strip()
    markdown = "\n" + cell_text(fields["text"]).removeprefix(f"# {title}")
    text = _MARKDOWN_LINK.sub(r"\1", _MARKDOWN_LINE.sub("\n", markdown)).replace("**", "")
    yield Page(cell_text(fields.get("page_id")) or title, title, text.strip())


def _redirects(titles: Iterable[str], target: str) -> Iterator[Page]:
    return (Page(title, title.strip(), "", redirect=target) for title in titles)


def _parts(parts: list[Fields]) -> Iterator[str]:
    for part in parts:
        heading = part.get("name") if part.get("type") == "section" else None
        yield from filter(None, [heading != "Abstract" and heading, part.get("value")])
        yield from filter(None, part.get("values") or ())
        yield from _parts(part.get("has_parts") or [])
