"""MediaWiki's XML export, schemas 0.3 to 0.11."""

import re
from collections.abc import Iterator
from typing import Any

from esa_lucene.files.streams import Entry
from esa_lucene.sources.page import Namespaces, Page, Pass, Site, redirect_target, wikipedia_site
from esa_lucene.sources.xml_pages import page_elements, site_namespaces


def dump_site(entry: Entry) -> Site | None:
    base = re.search(r"<base>(https?://[^<]*/)", entry.opening)
    stated = re.search(r"""<mediawiki[^>]*\bxml:lang=["']([\w-]+)""", entry.opening)
    site = wikipedia_site(base[1]) if base else None
    return site or (Site(stated[1], base[1] if base else None) if stated else None)


def read_mediawiki(entry: Entry, current: Pass) -> Iterator[Page]:
    namespaces, tally = site_namespaces(entry), current.reader.tally
    for place, element in page_elements(entry, tally):
        if (element.findtext("title") or "").strip():
            yield _page(element, namespaces)
        else:
            tally.bad(place, "the page has no title")


def _page(element: Any, namespaces: Namespaces) -> Page:
    title, stated = element.findtext("title").strip(), element.findtext("ns")
    text = element.findtext("revision[last()]/text") or ""
    redirect = redirect_target(text)
    if (mark := element.find("redirect")) is not None:
        link = re.search(r"\[\[([^\]|]+)", text[:1000])
        redirect = mark.get("title") or (link[1] if link else "")
    other = namespaces.of(title) != 0 if stated is None else stated.strip() != "0"
    text = "" if other or redirect is not None else text
    page_id = (element.findtext("id") or title).strip()
    return Page(
        page_id, title, text, redirect=redirect, other_namespace=other, has_markup=bool(text)
    )
