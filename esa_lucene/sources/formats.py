"""The formats of Wikipedia's dumps and exports, recognised by their content."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from esa_lucene.files.containers import container_of
from esa_lucene.files.streams import Entry
from esa_lucene.sources import documents, wikiprep
from esa_lucene.sources.mediawiki import read_mediawiki
from esa_lucene.sources.page import Page, Pass


class Format(NamedTuple):
    name: str
    read: Callable[[Entry, Pass], Iterable[Page]]
    wikipedia: bool = False


WIKIPREP = Format("Wikiprep", wikiprep.read_wikiprep, True)
ANCHORS = Format("Wikiprep anchors", wikiprep.read_anchors, True)
MEDIAWIKI = Format("MediaWiki", read_mediawiki, True)
EXTRACTED = Format("WikiExtractor", documents.read_extractor_docs, True)


def dump_format(entry: Entry) -> Format | None:
    """None for records and plain text, which need no reader of their own."""
    opening = entry.opening
    if entry.root_tag in ("gum", "mediawiki"):
        numbered = re.search(r"\sid=.{0,20}\sorglength|<page\s+\w", opening)
        return WIKIPREP if numbered or entry.root_tag == "gum" else MEDIAWIKI
    if entry.suffix == ".anchor_text":
        return ANCHORS
    # The first tag may be damaged.
    if documents.DOC_TAG.match(opening) or (
        not opening.startswith("{") and re.search(r'\n</doc>\s+<doc id="', opening)
    ):
        return EXTRACTED
    if re.search(r'"url": ?"[^"]*\?curid=', opening[:1000]) and container_of(entry) == "JSON Lines":
        return EXTRACTED._replace(read=documents.read_extractor_json)
    return None
