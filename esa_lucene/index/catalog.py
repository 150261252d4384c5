"""Titles, redirects, anchors and short abstracts, stored once for all articles in SQLite."""

import json
import os
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from esa_lucene.base.errors import StoreError
from esa_lucene.base.texts import storable, straight
from esa_lucene.sources.page import Link

_SCHEMA = """
CREATE TABLE IF NOT EXISTS articles (
    ordinal INTEGER PRIMARY KEY, id TEXT, title TEXT, folded TEXT, disambiguation INTEGER,
    abstract TEXT
);
CREATE TABLE IF NOT EXISTS redirects (title TEXT, folded TEXT, target TEXT);
CREATE TABLE IF NOT EXISTS scratch.links (ordinal INTEGER, anchor TEXT, target TEXT);
"""
# An anchor is a name of an article if three pages link to it so, and a quarter of its links do.
_ANCHORS = """
DROP TABLE IF EXISTS anchors;
CREATE TABLE anchors AS SELECT title, target FROM (
    SELECT anchor AS title, coalesce(redirects.target, links.target) AS target,
        count(DISTINCT ordinal) AS pages,
        sum(count(DISTINCT ordinal)) OVER (PARTITION BY anchor) AS uses
    FROM scratch.links LEFT JOIN redirects ON redirects.title = links.target GROUP BY 1, 2
) WHERE pages >= 3 AND 4 * pages >= uses;
"""
_LONGEST_REDIRECT_CHAIN, _LONGEST_ANCHOR = 5, 60
_LONGEST_TITLE = 1000
_ROWS_A_BATCH = 10_000


class Listing(NamedTuple):
    id: str
    title: str
    abstract: str


def wikipedia_title(text: str) -> str:
    """A title as Wikipedia reads it: underscores are spaces, and the first letter is a capital."""
    title = " ".join(unicodedata.normalize("NFC", storable(text)).replace("_", " ").split())
    return title[:1].upper() + title[1:]


def database_uri(path: PurePath, option: str) -> str:
    """SQLite takes no host, so a network share's name has to stand in the path."""
    whole = path.as_posix()
    return f"file://{'' if whole[0] == '/' else '/'}{quote(os.fsencode(whole), '/:')}?{option}=1"


@contextmanager
def changing(path: Path) -> Iterator[sqlite3.Connection]:
    """A build holds its folder's lock, and so needs none of SQLite's, which shares may lack."""
    try:
        with closing(sqlite3.connect(database_uri(path, "nolock"), uri=True)) as connection:
            yield connection
            connection.commit()
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from error


def add_concepts(path: Path, concepts: Iterable[Listing], first: int | None = None) -> range:
    """List concepts that no title look-up finds, from the ordinal `first` or after the articles."""
    with changing(path) as connection:
        if first is None:
            articles = connection.execute("SELECT count(*) FROM articles WHERE folded NOT NULL")
            first = int(articles.fetchone()[0])
        # An interrupted build may have added them already.
        connection.execute("DELETE FROM articles WHERE ordinal >= ?", (first,))
        rows = [(ordinal, *entry) for ordinal, entry in enumerate(concepts, first)]
        connection.executemany("INSERT INTO articles VALUES (?, ?, ?, NULL, 0, ?)", rows)
    return range(first, first + len(rows))


class CatalogWriter:
    """It goes on after so many articles and redirects, and drops any later ones. The links wait in
    the file `scratch`, which is not needed once the catalog is finished."""

    def __init__(
        self, connection: sqlite3.Connection, scratch: Path, articles: int, redirects: int
    ) -> None:
        self._connection, self._articles, self._redirects = connection, articles, redirects
        connection.execute("ATTACH ? AS scratch", (database_uri(scratch, "nolock"),))
        connection.executescript(_SCHEMA)
        connection.execute("DELETE FROM articles WHERE ordinal >= ?", (articles,))
        connection.execute("DELETE FROM scratch.links WHERE ordinal >= ?", (articles,))
        connection.execute("DELETE FROM redirects WHERE rowid > ?", (redirects,))

    def commit(self) -> tuple[int, int]:
        """Returns the counts to go on from."""
        self._connection.commit()
        return self._articles, self._redirects

    def add_article(self, entry: Listing, disambiguation: bool) -> int:
        """Store an article, and return its ordinal: its place among the articles of the input."""
        names = storable(entry.id), storable(entry.title), wikipedia_title(entry.title).casefold()
        self._connection.execute(
            "INSERT INTO articles VALUES (?, ?, ?, ?, ?, ?)",
            (self._articles, *names, disambiguation, storable(entry.abstract)),
        )
        self._articles += 1
        return self._articles - 1

    def add_links(self, ordinal: int, links: Iterable[Link]) -> None:
        """Note an article's links that name a whole article by other words than its title."""
        self._connection.executemany(
            "INSERT INTO scratch.links VALUES (?, ?, ?)",
            [
                (ordinal, storable(anchor.strip()), wikipedia_title(target))
                for target, anchor, target_is_id in links
                if 0 < len(anchor) <= _LONGEST_ANCHOR and anchor[1:] != target[1:]
                if not target_is_id and "#" not in target
            ],
        )

    def add_redirect(self, title: str, target: str) -> None:
        title = wikipedia_title(title)
        self._redirects += 1
        self._connection.execute(
            "INSERT INTO redirects VALUES (?, ?, ?)", (title, title.casefold(), storable(target))
        )

    def finish(self) -> dict[str, int]:
        """Index the titles, and count the articles that repeat an earlier title or id."""
        self._connection.execute("CREATE INDEX IF NOT EXISTS article_titles ON articles (folded)")
        self._connection.execute("CREATE INDEX IF NOT EXISTS redirect_titles ON redirects (folded)")
        self._connection.executescript(_ANCHORS)
        titles, ids = self._connection.execute(
            "SELECT count(*) - count(DISTINCT title), count(*) - count(DISTINCT id) FROM articles"
        ).fetchone()
        return {"titles": titles, "ids": ids}


class Catalog:
    """Read-only, and safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(
            database_uri(path, "immutable"), uri=True, check_same_thread=False
        )

    def titles(self, ordinals: Iterable[int]) -> list[str]:
        return self._column("title", ordinals)

    def abstracts(self, ordinals: Iterable[int]) -> list[str]:
        return self._column("abstract", ordinals)

    def ids(self, ordinals: Iterable[int]) -> list[str]:
        return self._column("id", ordinals)

    def listings(self, ordinals: Iterable[int]) -> dict[int, Listing]:
        rows = self._query(
            "SELECT ordinal, articles.id, title, abstract FROM json_each(?) "
            "CROSS JOIN articles ON ordinal = value",
            str(sorted(map(int, ordinals))),
        )
        return {row[0]: Listing(*row[1:]) for row in rows}

    def definitions(self, words: Iterable[str]) -> dict[str, str]:
        """The abstract of the article with each title. A disambiguation page defines nothing."""
        found: dict[str, str] = {}
        wanted = {word: wikipedia_title(word) for word in words if len(word) <= _LONGEST_TITLE}
        for _ in range(_LONGEST_REDIRECT_CHAIN):
            pages = self._pages_titled({straight(title).casefold() for title in wanted.values()})
            redirected = {}
            for word, title in wanted.items():
                if named := pages.get(straight(title).casefold()):
                    exact = (page for page in named if wikipedia_title(page[0]) == title)
                    _, abstract, target = next(exact, named[0]) if named[1:] else named[0]
                    if target:
                        redirected[word] = wikipedia_title(target.partition("#")[0])
                    elif abstract:
                        found[word] = abstract
            if not (wanted := redirected):
                break
        return found

    def article_count(self) -> int:
        """Their ordinals are the numbers below it. Other concepts come after them."""
        rows = self._query("SELECT count(*) FROM articles WHERE folded >= ?", "")
        return int(rows[0][0])

    def articles(self) -> Iterator[list[tuple[int, str, str, int]]]:
        """In batches: each one's ordinal, title and abstract, and 1 for a disambiguation page."""
        for first in range(0, self.article_count(), _ROWS_A_BATCH):
            yield self._query(
                "SELECT ordinal, title, abstract, disambiguation FROM articles WHERE ordinal >= ?1 "
                f"AND ordinal < ?1 + {_ROWS_A_BATCH} AND +folded NOT NULL ORDER BY ordinal",
                first,
            )

    def other_names(self, kind: Literal["redirects", "anchors"]) -> Iterator[list[tuple[str, int]]]:
        """In batches: each redirect or anchor that leads to a whole article, and its ordinal."""
        if not self._query("SELECT name FROM sqlite_master WHERE name = ?", kind):
            return  # A catalog of format 1 or 2 has no anchors.
        first = 0
        while rows := self._query(
            f"SELECT rowid, title, target FROM {kind} WHERE rowid > ? ORDER BY rowid "
            f"LIMIT {_ROWS_A_BATCH}",
            first,
        ):
            first = rows[-1][0]
            targets = [(title, wikipedia_title(target)) for _, title, target in rows]
            pages = self._query(
                "SELECT title, ordinal FROM json_each(?) CROSS JOIN articles ON folded = value "
                "WHERE NOT disambiguation",
                json.dumps(sorted({target.casefold() for _, target in targets})),
            )
            ordinals = {wikipedia_title(title): ordinal for title, ordinal in pages}
            yield [(title, ordinals[target]) for title, target in targets if target in ordinals]

    def one_word_titles(self) -> list[str]:
        """Of articles and redirects, in lower case and in order."""
        rows = self._query(
            "SELECT title FROM articles WHERE instr(folded, ?1) = 0 "
            "UNION SELECT title FROM redirects WHERE instr(folded, ?1) = 0",
            " ",
        )
        return sorted({title.lower() for (title,) in rows})

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _pages_titled(self, folded_titles: set[str]) -> dict[str, list[Any]]:
        pages: dict[str, list[Any]] = {}
        folded_titles |= {title.replace("'", "’") for title in folded_titles}
        for folded, *page in self._query(
            "SELECT folded, title, iif(disambiguation, '', abstract), NULL FROM json_each(?1) "
            "CROSS JOIN articles ON folded = value UNION ALL SELECT folded, title, '', target "
            "FROM json_each(?1) CROSS JOIN redirects ON folded = value",
            json.dumps(sorted(folded_titles)),
        ):
            pages.setdefault(straight(folded), []).append(page)
        return pages

    def _column(self, name: str, ordinals: Iterable[int]) -> list[str]:
        rows = self._query(
            f"SELECT articles.{name} FROM json_each(?) CROSS JOIN articles ON ordinal = value",
            str([int(ordinal) for ordinal in ordinals]),
        )
        return [value for (value,) in rows]

    def _query(self, statement: str, argument: str | int) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(statement, (argument,)).fetchall()
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"{self._path} cannot be read: {error}. Check the index with `esa info --check`, "
                "and run `esa build` again if it is damaged."
            ) from error
