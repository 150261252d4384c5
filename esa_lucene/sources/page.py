"""What every format's reader is given, and what it yields."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from esa_lucene.files.records import Reader

_REDIRECT = re.compile(r"\s*#REDIRECT\b[\s:]*(?:\[\[)?([^\]|\n]*)", re.IGNORECASE)


class Link(NamedTuple):
    """A link to another page, named by title or, where the source does so, by id."""

    target: str
    anchor: str = ""
    target_is_id: bool = False


@dataclass(slots=True)
class Page:
    """One page of a source."""

    id: str
    title: str
    text: str
    abstract: str = ""
    titled: bool = True
    """False when the id stands in for a title, which then is not indexed."""
    redirect: str | None = None
    """The target's title, or "" for a redirect whose target the source does not give."""
    other_namespace: bool = False
    disambiguation: bool = False
    apostrophe_joins: bool = False
    """True for Wikiprep, where an apostrophe does not split a word in the count for K."""
    links: tuple[Link, ...] | None = None
    """None when the source has no links, or when they were not asked for."""
    has_markup: bool = False
    """Until that is removed, the page has no abstract either."""


class Pass(NamedTuple):
    """One pass over a corpus."""

    reader: Reader
    links: bool
    anchor: Callable[[str, str], None] | None
    lines: bool
    shared_titles: set[str]
    """The names of several text files, which need their folder's name beside them."""


class Site(NamedTuple):
    language: str
    article_url: str | None
    """What stands before a title in an article's address."""


def wikipedia_site(url: str) -> Site | None:
    found = re.match(r"https?://([\w-]+)\.(?:m\.)?wikipedia\.org/", url)
    if not found:
        return None
    return Site(
        "en" if found[1] == "simple" else found[1], f"https://{found[1]}.wikipedia.org/wiki/"
    )


def redirect_target(text: str) -> str | None:
    found = _REDIRECT.match(text)
    return found[1].strip() if found else None
