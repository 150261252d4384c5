"""MediaWiki markup as plain text. Templates, tables, references and pictures are left out."""

import re
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes

from esa_lucene.abstracts import lead, short_abstract
from esa_lucene.sources.namespaces import CATEGORY, FILE, Namespaces
from esa_lucene.sources.page import Link, Page

_UNREAD_TAGS = {
    *("ref", "references", "table", "gallery", "math", "chem", "timeline", "imagemap", "score"),
    *("syntaxhighlight", "source", "templatedata", "graph", "mapframe", "hiero", "includeonly"),
}
_DISAMBIGUATION_TEMPLATE = re.compile(
    r"disambig|dab|disamb|(.+ )?disambiguation( cleanup)?|geodis|hndis|numberdis|[2-5]cc|tla"
    r"|begriffsklärung|homonymie|desambiguación|disambigua|desambiguação|неоднозначность|aimai"
)
_OTHER_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
_LEFTOVERS = re.compile(r"'{2,}|__[A-Z]+__")
# What is left of a bracket that held only templates, such as a pronunciation.
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*\)|(?<=\()[ ,;]+")


def cleaned(pages: list[Page], namespaces: Namespaces, links: bool) -> list[Page]:
    """The pages, with the markup of each article removed."""
    for page in pages:
        if page.text:
            reader = _Reader(namespaces)
            # An unclosed italic would make the parser give up on what encloses it.
            text = reader.text(mwparserfromhell.parse(page.text, skip_style_tags=True))
            page.text = _EMPTY_BRACKETS.sub("", _LEFTOVERS.sub("", text)).strip()
            page.abstract = short_abstract(lead(page.text, page.title))
            page.disambiguation = reader.disambiguation
            page.links = tuple(reader.links) if links else None
    return pages


class _Reader:
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces
        self.links: list[Link] = []
        self.disambiguation = False

    def text(self, code: Any) -> str:
        return "".join(map(self._node, code.nodes)) if code is not None else ""

    def _node(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return node.value
        if isinstance(node, nodes.Wikilink):
            return self._link(node)
        if isinstance(node, nodes.Tag):
            name = str(node.tag).lower()
            if name in _UNREAD_TAGS:
                return ""
            # An indented line keeps its colon, by which a hatnote is known.
            return {"br": " ", "dd": ":"}.get(name, "") + self.text(node.contents)
        if isinstance(node, nodes.Template):
            name = str(node.name).strip().lower()
            self.disambiguation |= bool(_DISAMBIGUATION_TEMPLATE.fullmatch(name))
        elif isinstance(node, nodes.Heading):
            return self.text(node.title).strip()
        elif isinstance(node, nodes.ExternalLink):
            return self.text(node.title)
        elif isinstance(node, nodes.HTMLEntity):
            return node.normalize()
        return ""

    def _link(self, link: Any) -> str:
        target = self.text(link.title).strip()
        namespace = self._namespaces.of(target)
        if namespace == CATEGORY:
            self.disambiguation |= bool(re.search(r":\s*disambiguation( pages)?$", target.lower()))
        if namespace in (FILE, CATEGORY) or (_OTHER_LANGUAGE.match(target) and not link.text):
            return ""
        anchor = self.text(link.text) or target.lstrip(":")
        if namespace == 0 and not target.startswith(("#", ":")):
            self.links.append(Link(target, anchor))
        return anchor
