"""Dumps in XML: MediaWiki's export in schemas 0.3 to 0.11, Wikiprep's hgw.xml, which is the paper's
input, and Zemanta's hgw.xml and gum.xml."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from esa_lucene.files.records import Reader
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import Tally
from esa_lucene.sources.elements import elements, page_name
from esa_lucene.sources.page import Link, Namespaces, Page, redirect_target

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_DEBRIS = re.compile(r"</?[a-zA-Z][^<>]{0,200}>|\{\{[^{}]*\}\}")


def site_namespaces(entry: Entry, language: str = "en") -> Namespaces:
    found = re.findall(r"""<namespace\b[^>]*key=["'](-?\d+)["'][^>/]*>([^<]+)<""", entry.opening)
    return Namespaces({html.unescape(name): int(key) for key, name in found}, language)


def read_mediawiki(entry: Entry, reader: Reader) -> Iterator[Page]:
    namespaces = site_namespaces(entry)
    for title, element in _pages(entry, reader.tally):
        text, stated = element.findtext("revision[last()]/text") or "", element.findtext("ns")
        page = Page((element.findtext("id") or title).strip(), title, "")
        page.other_namespace = (
            namespaces.of(title) != 0 if stated is None else stated.strip() != "0"
        )
        page.redirect = redirect_target(text)
        if (mark := element.find("redirect")) is not None:
            link = re.search(r"\[\[([^\]|]+)", text[:1000])
            page.redirect = mark.get("title") or (link[1] if link else "")
        if text and page.is_article:
            page.text, page.has_markup = text, True
        yield page


def read_wikiprep(entry: Entry, reader: Reader) -> Iterator[Page]:
    namespaces = site_namespaces(entry)
    for title, element in _pages(entry, reader.tally):
        body = element.find("text")
        marked = "1" in (element.get("category"), element.get("image"))
        yield Page(
            id=element.get("id") or title,
            title=title,
            text="" if body is None else _text(body),
            other_namespace=marked or namespaces.of(title) != 0,
            disambiguation=element.get("disambig") == "1",
            apostrophe_joins=True,
            links=_links(element),
        )


def read_anchors(entry: Entry, tally: Tally, anchor: Callable[[str, str], None]) -> None:
    """The side file `.anchor_text`: a target's id, a source's id and the text, between tabs.

    Zemanta's fork puts the anchor's offset before the text, and says so in its first line.
    """
    columns = 4 if _has_offsets(entry.opening) else 3
    for number, line in entry.lines(tally):
        cells = line.rstrip("\n").split("\t", columns - 1)
        if len(cells) == columns and cells[0].isdigit():
            anchor(cells[0], cells[-1])
        elif line.strip() and not line.startswith("#"):
            place = f"{entry.place}, line {number:,}"
            fields = "two ids, an offset" if columns == 4 else "two ids"
            tally.bad(place, f"it is not {fields} and an anchor, between tabs")


def _pages(entry: Entry, tally: Tally) -> Iterator[tuple[str, Any]]:
    """Each page's title and element. It is parsed alone, with no document type, so no entity of
    the file's own is expanded or fetched."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    for line, markup in elements(entry, tally, r"<page[\s>]", "</page>", r"</(mediawiki|gum)\s*>"):
        try:
            element = etree.fromstring(markup.encode(), parser)
        except etree.XMLSyntaxError as error:
            place = f"{entry.place}, line {line + (error.lineno or 1) - 1:,}"
            cause = error.msg.partition(", line")[0]
            tally.bad(place, f"{page_name(markup)} is not well-formed XML ({cause})")
            continue
        if title := (element.findtext("title") or "").strip():
            yield title, element
        else:
            tally.bad(f"{entry.place}, line {line:,}", "the page has no title")


def _has_offsets(opening: str) -> bool:
    if opening.startswith("# Line format: <"):
        return "<Anchor location" in opening.partition("\n")[0]
    lines = [line for line in opening.split("\n")[:-1] if line[:1].isdigit()]
    return bool(lines) and all(re.match(r"\d+\t\d+\t\d+\t", line) for line in lines)


def _text(body: Any) -> str:
    for heading in body.iter(*_HEADINGS):
        heading.text = " " + (heading.text or "")
        heading.tail = " " + (heading.tail or "")
    text = "".join(body.itertext())
    return _DEBRIS.sub(" ", text) if "<" in text or "{{" in text else text


def _links(page: Any) -> tuple[Link, ...]:
    """Only Zemanta's fork keeps anchor text in the page."""
    anchored = [
        Link(a.get("id"), "".join(a.itertext()), True) for a in page.iter("a") if a.get("id")
    ]
    listed = [Link(target, "", True) for target in (page.findtext("links") or "").split()]
    return (*anchored, *listed)
