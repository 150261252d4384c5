"""What every format's reader yields, and the wiki that it comes from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

_REDIRECT = re.compile(r"\s*#REDIRECT\b[\s:]*(?:\[\[)?([^\]|\n]*)", re.IGNORECASE)
FILE, CATEGORY = 6, 14
# Every wiki understands these English names beside its own.
_CANONICAL = {
    **{"media": -2, "special": -1, "talk": 1, "user": 2, "wikipedia": 4, "project": 4},
    **{"file": FILE, "image": FILE, "mediawiki": 8, "template": 10, "help": 12},
    **{"category": CATEGORY, "portal": 100, "draft": 118, "module": 828},
}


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
    """None when the source has no links. It may be None when they were not asked for."""
    has_markup: bool = False
    """Until that is removed, the page has no abstract either."""

    @property
    def is_article(self) -> bool:
        return self.redirect is None and not self.other_namespace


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


class Namespaces:
    def __init__(self, local: Mapping[str, int] | None = None, language: str = "en") -> None:
        self.language = language
        talk = {f"{name} talk": key + 1 for name, key in _CANONICAL.items() if key > 1}
        self._keys = (
            _CANONICAL | talk | {name.casefold(): key for name, key in (local or {}).items()}
        )

    def of(self, title: str) -> int:
        """0 for an article."""
        prefix, colon, _ = title.partition(":")
        return self._keys.get(prefix.replace("_", " ").strip().casefold(), 0) if colon else 0
