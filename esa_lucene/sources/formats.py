"""The formats of Wikipedia's dumps and exports, recognised by their content."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from esa_lucene.files.containers import parquet_rows
from esa_lucene.files.formats import container_of
from esa_lucene.files.records import Reader
from esa_lucene.files.streams import DamagedFile, Entry
from esa_lucene.sources import dumps, exports
from esa_lucene.sources.abstracts import lead, short_abstract
from esa_lucene.sources.markup import without_markup
from esa_lucene.sources.page import Page, Site, wikipedia_site


class Format(NamedTuple):
    name: str
    read: Callable[[Entry, Reader], Iterable[Page]]
    """It does as little as it can, since a resumed build passes over what it yields."""
    wikipedia: bool = False
    markup: bool = False

    def finished(self, pages: Iterable[Page], entry: Entry, links: bool) -> Iterator[Page]:
        """What `read` gave, as plain text with an abstract."""
        if self.markup:
            site = site_of(entry, self)
            namespaces = dumps.site_namespaces(entry, site.language if site else "en")
            pages = without_markup(pages, namespaces, links)
        for page in pages:
            if page.text and not page.abstract:
                page.abstract = short_abstract(lead(page.text, page.title, self == WIKIPREP))
            yield page


WIKIPREP = Format("Wikiprep", dumps.read_wikiprep, True)
ANCHORS = Format("Wikiprep anchors", lambda entry, reader: (), True)
MEDIAWIKI = Format("MediaWiki", dumps.read_mediawiki, True, markup=True)
_EXTRACTED = Format("WikiExtractor", exports.read_extractor_docs, True)
_ENTERPRISE = Format("Wikimedia Enterprise", exports.read_enterprise, True, markup=True)
_CIRRUS = Format("CirrusSearch", exports.read_cirrus, True)
_FINEWIKI = Format("FineWiki", exports.read_finewiki, True)
_WIKIMEDIA_PARQUET = Format("Parquet", exports.read_documents, True)
_WIKIMEDIA_FIELDS = {"id", "url", "title", "text"}
_WIKIPEDIA_URL = re.compile(r'url(?:=|": ?)"(https?:[^"]*wikipedia\.org[^"]*)')


def dump_format(entry: Entry) -> Format | None:
    """None for a user's own records and plain text."""
    opening = entry.opening
    if entry.root_tag in ("gum", "mediawiki"):
        numbered = re.search(r"\sid=.{0,20}\sorglength|<page\s+\w", opening)
        return WIKIPREP if numbered or entry.root_tag == "gum" else MEDIAWIKI
    if entry.suffix == ".anchor_text":
        return ANCHORS
    # The first tag may be damaged.
    if exports.DOC_TAG.match(opening) or (
        not opening.startswith("{") and re.search(r'\n</doc>\s+<doc id="', opening)
    ):
        return _EXTRACTED
    container = container_of(entry)
    if container == "Parquet":
        fields = _first_row(entry)
        if not wikipedia_site(str(fields.get("url"))):
            return None
        if {"wikiname", "title", "text"} <= fields.keys():
            return _FINEWIKI
        return _WIKIMEDIA_PARQUET if fields.keys() == _WIKIMEDIA_FIELDS else None
    return _json_format(entry) if container in ("JSON", "JSON Lines") else None


def site_of(entry: Entry, kind: Format) -> Site | None:
    """The wiki that an entry says it comes from."""
    if kind == MEDIAWIKI:
        base = re.search(r"<base>(https?://[^<]*/)", entry.opening)
        stated = re.search(r"""<mediawiki[^>]*\bxml:lang=["']([\w-]+)""", entry.opening)
        site = wikipedia_site(base[1]) if base else None
        return site or (Site(stated[1], base[1] if base else None) if stated else None)
    if kind == _CIRRUS:
        named = re.search(r'"wiki": ?"(\w+)wiki"', _head(entry))
        named = named or re.search(r"(?:^|/)([a-z]{2,3}|simple)wiki[-_]", entry.name)
        return named and wikipedia_site(f"https://{named[1].replace('_', '-')}.wikipedia.org/")
    if kind.wikipedia and container_of(entry) == "Parquet":
        return wikipedia_site(str(_first_row(entry).get("url")))
    # Wikimedia's Parquet may have been saved as JSON.
    saved = kind.name.startswith("JSON") and set(re.findall(r'[{,] ?"(\w+)": ?', entry.opening))
    has_urls = kind.name in (_EXTRACTED.name, _ENTERPRISE.name, _FINEWIKI.name)
    if has_urls or saved == _WIKIMEDIA_FIELDS:
        url = _WIKIPEDIA_URL.search(_head(entry))
        return url and wikipedia_site(url[1].replace("\\/", "/"))
    return None


def _json_format(entry: Entry) -> Format | None:
    """By the names of fields, as a single page may be longer than all that can be looked at."""
    if re.search(r'"url": ?"[^"]*\?curid=', entry.opening[:1000]):
        return _EXTRACTED._replace(read=exports.read_extractor_json)
    head = _head(entry)
    if re.match(r'\{ ?"index" ?: ?\{[^\n]*\n\s*\{', entry.opening) and '"namespace"' in head:
        return _CIRRUS
    if "wikipedia.org" not in head:
        return None
    if '"name"' in head and re.search(
        r'"(?:article_body": ?\{|has_parts": ?\[|is_part_of": ?\{)', head
    ):
        return _ENTERPRISE
    return _FINEWIKI if '"wikiname"' in head else None


def _head(entry: Entry) -> str:
    return entry.head.decode(entry.encoding, "replace")


def _first_row(entry: Entry) -> dict[str, Any]:
    with suppress(DamagedFile):  # Reading will report it.
        return next(parquet_rows(entry, 1), {})
    return {}
