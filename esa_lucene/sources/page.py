"""The record that every reader yields."""

import re
from dataclasses import dataclass
from typing import NamedTuple

_REDIRECT = re.compile(r"\s*#REDIRECT\b[\s:]*(?:\[\[)?([^\]|\n]*)", re.IGNORECASE)


class Link(NamedTuple):
    """A link to another page, named by title or, where the source does so, by id."""

    target: str
    anchor: str = ""
    target_is_id: bool = False


@dataclass(slots=True)
class Page:
    """One page of a source, with its markup removed."""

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


def redirect_target(text: str) -> str | None:
    found = _REDIRECT.match(text)
    return found[1].strip() if found else None
