"""The record that every reader yields."""

from dataclasses import dataclass
from typing import NamedTuple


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
    redirect: str | None = None
    """The target's title, or "" for a redirect whose target the source does not give."""
    other_namespace: bool = False
    disambiguation: bool = False
    apostrophe_joins: bool = False
    """True for Wikiprep, where an apostrophe does not split a word in the count for K."""
    links: tuple[Link, ...] | None = None
    """None when the source has no links, or when they were not asked for."""
