"""Who links to each article, and with what words: a first pass over the corpus, kept on disk."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from esa_lucene.catalog import storable, wikipedia_title
from esa_lucene.sources import Link, Page


class Inlinks(NamedTuple):
    pages: int
    anchors: str


def outlink_count(page: Page) -> int:
    return len({_name(link) for link in page.links or ()})


class LinkGraph:
    def __init__(self, connection: sqlite3.Connection, pages: Iterable[Page]) -> None:
        self._connection = connection
        self.has_links = False
        connection.executescript(
            "CREATE TABLE links (target TEXT, source INTEGER, anchor TEXT);"
            "CREATE TABLE redirects (name TEXT, target TEXT);"
        )
        for number, page in enumerate(pages):
            if page.redirect:
                names = _name(Link(page.title)), _name(Link(page.redirect))
                connection.execute("INSERT INTO redirects VALUES (?, ?)", names)
            elif page.links and not page.other_namespace:
                self.has_links = True
                connection.executemany(
                    "INSERT INTO links VALUES (?, ?, ?)",
                    [(_name(link), number, storable(link.anchor)) for link in page.links],
                )
        connection.execute("CREATE INDEX link_targets ON links (target)")
        connection.execute("CREATE INDEX redirect_targets ON redirects (target)")

    def inlinks(self, page: Page) -> Inlinks:
        """The pages that link here, directly or through a redirect, and all their anchor text."""
        pages, anchors = self._connection.execute(
            "SELECT count(DISTINCT source), group_concat(anchor, ' ') FROM links WHERE target IN "
            "(SELECT ?1 UNION SELECT ?2 UNION SELECT name FROM redirects WHERE target = ?1)",
            (_name(Link(page.title)), _name(Link(page.id, target_is_id=True))),
        ).fetchone()
        return Inlinks(pages, anchors or "")


def _name(link: Link) -> str:
    # No title holds a "#", so the two kinds of name cannot meet.
    if link.target_is_id:
        return "#" + storable(link.target)
    return wikipedia_title(link.target.partition("#")[0])
