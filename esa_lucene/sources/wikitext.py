"""MediaWiki markup as plain text. Tables, references, pictures and most templates are left out.

Each step is one pass with a stack, so no page costs more than linear time, however it is broken.
"""

import html
import re
from collections.abc import Callable
from functools import lru_cache

from esa_lucene.sources import disambiguation
from esa_lucene.sources.abstracts import lead, short_abstract
from esa_lucene.sources.page import CATEGORY, FILE, Link, Namespaces, Page

# Stands where something was left out, so that the words on its two sides stay apart.
_GAP = "\x01"
_DEEPEST = 20
_UNREAD = (
    "ref|references|gallery|math|chem|ce|timeline|imagemap|score|syntaxhighlight|source|hiero"
    "|templatedata|graph|mapframe|maplink|includeonly|inputbox|categorytree"
)
_RAW_SPAN = re.compile(rf"<(?:!--|({_UNREAD}|nowiki|pre)(?=[\s/>])[^<>]*>)", re.IGNORECASE)
_BRACES = re.compile(r"(\{\{+|\}\}+)")
_TEMPLATE_NAME = re.compile(r"[^|:]{0,100}")
_BRACKETS = re.compile(r"(\[\[(?!\[)|\]\])")
_TABLE_EDGE = re.compile(
    r"\n[ \t:\x01]*(?:(\{\|)|\|\})|<(?:(table)\b[^<>]*|/table\s*)>", re.IGNORECASE
)
_TABLE_ROW = re.compile(r"\n[ \t:]*(?:\{?\||!)[^\n]*")
_WEB_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]|https?://[^\s<>\x01]+")
_INLINE_TAGS = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|q|s|small|span|strong|sub|sup|tt|u|var"
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE_TAGS})(?:\s[^<>]*+)?>", re.IGNORECASE)
_OTHER_TAG = re.compile(r"</?[a-zA-Z]\w*+(?:\s*/|\s++[\w-]++\s*+=[^<>]*+|\s*)>")
_LINE_MARKS = re.compile(r"\n(?:={1,6}([^\n]*=)[ \t\x01]*(?=\n)|[*#;][*#;:]*|-{4,})")
_ELIDED = re.compile(r"'''(?<=[^\W\d]''')(?=\w[^'\n]*+''(?!'))")
_QUOTES = re.compile(r"''+")
_GAPS = re.compile(r"\x01(?<![\s(\x01]\x01)\x01*+(?=\w)")
_ENTITY = re.compile(r"&#?\w{1,30};")
_SWITCH = re.compile(r"__[A-Z]{3,20}__")
# What is left of a bracket that held only templates, such as a pronunciation.
_EMPTY_BRACKETS = re.compile(r" \([ ,;]*+\)|(\()[ ,;]+|[,;] ?(?=\))")
_OTHER_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
# A wiki has more names for its pictures than its dump lists.
_PICTURE = re.compile(r"[^:]+:.+\.(jpe?g|png|svg|gif|tiff?|webp|webm|og[gva]|pdf|djvu|midi?)", re.I)
_ARGUMENT = re.compile(r"(?:\[\[[^\[\]]*\]\]|[^|])*")
_NAMED = re.compile(r"\s*([\w -]{1,30})=")
_TEXT_ARGUMENTS = ("text", "quote", "content", "lt", "texte", "title")
_RANGE_WORDS = {"-", "–", "to", "and", "or", "by", "x", "×", "+/-"}
_ESCAPES = {ord(mark): f"&#{ord(mark)};" for mark in "{}[]<>|'=*#;:_"}


def cleaned(pages: list[Page], namespaces: Namespaces, links: bool) -> list[Page]:
    """The pages, with the markup of each article removed."""
    for page in pages:
        if page.has_markup:
            cleaner = _Cleaner(namespaces)
            page.text, page.has_markup = cleaner.plain(page.text), False
            page.abstract = short_abstract(lead(page.text, page.title))
            page.disambiguation = cleaner.disambiguation
            page.links = tuple(cleaner.links) if links else None
    return pages


class _Cleaner:
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces
        self.links: list[Link] = []
        self.disambiguation = False

    def plain(self, markup: str) -> str:
        self.disambiguation = "__DISAMBIG__" in markup
        text = _without_tables(self._templates(_without_raw_spans(f"\n{markup}\n")))
        text = _WEB_LINK.sub(r"\1", self._links(text))
        text = _OTHER_TAG.sub(_GAP, _INLINE_TAG.sub("", text))
        # An indented line keeps its colon, by which a hatnote is known.
        text = _LINE_MARKS.sub(lambda line: "\n" + (line[1] or "").strip("= "), text)
        text = _QUOTES.sub(_apostrophe, _ELIDED.sub("&#39;''", _SWITCH.sub("", text)))
        text = _GAPS.sub(" ", text).replace(_GAP, "")
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        return _EMPTY_BRACKETS.sub(r"\1", text).strip()

    def _templates(self, text: str) -> str:
        first, *pieces = _BRACES.split(text)
        kept, opened = [first], list[list[int]]()
        for braces, after in zip(pieces[::2], pieces[1::2], strict=True):
            count = len(braces)
            if braces[0] == "{":
                opened.append([len(kept), count])
                count = 0
            while count > 1 and opened:
                start, waiting = opened[-1]
                # Three braces enclose a parameter, which only a template's own page fills.
                used = min(count, waiting, 3)
                opening = _TEMPLATE_NAME.match(kept[start])[0] if used == 2 else ""  # type: ignore[index]
                name, readable, disambiguates = _template(opening, self._namespaces.language)
                self.disambiguation |= disambiguates
                readable = readable and len(opened) + waiting < _DEEPEST
                words = _template_words(name, "".join(kept[start:])) if readable else _GAP
                kept[start:] = [words]
                count -= used
                opened[-1][1] -= used
                if opened[-1][1] < 2:
                    opened.pop()
            # The last brace of "|}}}" may close a table.
            kept.append("}" * (count % 2) + after)
        return "".join(kept)

    def _links(self, text: str) -> str:
        first, *pieces = _BRACKETS.split(text)
        kept, opened = [first], []
        for brackets, after in zip(pieces[::2], pieces[1::2], strict=True):
            if brackets == "[[":
                opened.append(len(kept))
            elif opened and (start := opened.pop()) and len(opened) < _DEEPEST:
                kept[start:] = [self._link("".join(kept[start:]))]
            kept.append(after)
        return "".join(kept)

    def _link(self, content: str) -> str:
        target, _, anchor = content.partition("|")
        target = target.strip()
        namespace = self._namespaces.of(target)
        if ":" in target[1:]:
            if namespace == CATEGORY:
                self.disambiguation |= bool(
                    re.search(r": ?disambiguation( pages)?$", target.lower())
                )
            unread = namespace in (FILE, CATEGORY) or _PICTURE.fullmatch(target[:500])
            if unread or (_OTHER_LANGUAGE.match(target) and not anchor):
                return _GAP
        anchor = anchor or target.lstrip(":")
        if namespace == 0 and not target.startswith(("#", ":")):
            self.links.append(Link(html.unescape(target), html.unescape(anchor)))
        return anchor


@lru_cache(maxsize=20_000)
def _template(opening: str, language: str) -> tuple[str, bool, bool]:
    """Its name, whether it has words, and whether it marks a disambiguation page."""
    name = opening.replace("_", " ").strip().lower()
    has_words = name in _BY_NAME or name.startswith("lang-")
    return name, has_words, disambiguation.is_template(name, language)


def _without_raw_spans(text: str) -> str:
    """Comments, and the tags inside which no markup is read."""
    kept, at, never_closed = [], 0, set()
    while opening := _RAW_SPAN.search(text, at):
        name = (opening[1] or "").lower()
        kept += [text[at : opening.start()], _GAP if name not in ("", "nowiki") else ""]
        at = opening.end()
        if opening[0].endswith("/>") or name in never_closed:
            continue
        closing = re.compile(rf"</{name}\s*>" if name else "-->", re.IGNORECASE).search(text, at)
        if not closing:
            never_closed.add(name)
            continue
        if name in ("nowiki", "pre"):
            kept.append(html.unescape(text[at : closing.start()]).translate(_ESCAPES))
        at = closing.end()
    return "".join(kept) + text[at:]


def _without_tables(text: str) -> str:
    """A template may open or close a table, so rows outside a whole one go line by line."""
    kept, opened, at = [], [], 0
    for edge in _TABLE_EDGE.finditer(text):
        kept.append(text[at : edge.start()])
        if edge[1] or edge[2]:
            opened.append(len(kept))
            kept.append(edge[0])
        else:
            kept[opened.pop() if opened else len(kept) :] = ["\n" if "|" in edge[0] else _GAP]
        at = edge.end()
    return _TABLE_ROW.sub("", "".join(kept) + text[at:])


def _apostrophe(quotes: re.Match[str]) -> str:
    """Two make italics, three bold and five both; one more is an apostrophe."""
    return "'" if len(quotes[0]) in (4, 6) else ""


def _quantity(name: str, values: list[str]) -> str:
    """Up to its first unit: the rest says what to convert it to."""
    units = (
        at for at, v in enumerate(values) if v not in _RANGE_WORDS and not re.match(r".?\d", v)
    )
    return " ".join(values[: next(units, len(values)) + 1])


def _first(name: str, values: list[str]) -> str:
    return "".join(values[:1])


def _last(name: str, values: list[str]) -> str:
    return "".join(values[-1:])


def _each(name: str, values: list[str]) -> str:
    return ", ".join(values)


def _passage(name: str, values: list[str]) -> str:
    return f" {' '.join(values)} "


def _named(name: str, values: list[str]) -> str:
    return " ".join([name, *values[:1]])


# The templates that have words. Most have none.
_WORDINGS: dict[Callable[[str, list[str]], str], str] = {
    _quantity: "convert|cvt|val|unité|nombre|formatnum",
    _first: "nowrap|nobr|nobreak|small|smaller|big|larger|em|strong|underline|u|sc|smallcaps|abbr"
    "|small caps|nobold|noitalic|tooltip|math|mvar|var|code|sup|sub|flag|flagcountry|ill|anchored"
    "|interlanguage link|interlanguage link multi|visible anchor|vanchor|linktext"
    "|citation needed span|nts|date|us$|lien|仮リンク|iw|нп5|link-en",
    _last: "lang|langue|transl|transliteration|script|w|wikt|color|colour|font color|resize|typo",
    _each: "nihongo|nihongo2|nihongo3|lang-|langx|hlist|ubl|unbulleted list|bibleverse",
    _passage: "quote|quotation|blockquote|cquote|bquote|quote box|poem quote|zitat|cita|plainlist"
    "|flatlist|columns-list|bulleted list|ordered list|center",
    _named: "as of|circa|c.|uss|hms|hmas|sms|rms|ss",
    lambda name, values: "".join(v for v in values if v != "?"): "sic|not a typo|chem|chem2",
    lambda name, values: "/".join(values): "frac|sfrac|fraction",
    lambda name, values: "-".join(values[:3]): "birth date|birth date and age|death date"
    "|death date and age|start date|end date",
    lambda name, values: " – ": "snd|spnd|spaced ndash|ndash|mdash|dash|–|—|·|dot|•",
    lambda name, values: "&#39;" + name[1:]: "'|'s|`",
}
_BY_NAME = {name: wording for wording, names in _WORDINGS.items() for name in names.split("|")}


def _template_words(name: str, content: str) -> str:
    """What a template adds to the prose around it. `content` is all between its braces."""
    if name == "formatnum":
        content = content.replace(":", "|", 1)
    values = []
    for argument in list(filter(None, map(str.strip, _ARGUMENT.findall(content))))[1:]:
        if not (named := _NAMED.match(argument)):
            values.append(argument)
        elif (key := named[1].strip().lower()).isdigit() or key in _TEXT_ARGUMENTS:
            values.insert(0 if key == "lt" else len(values), argument[named.end() :].strip())
    return _BY_NAME.get(name, _each)(name, values[name == "langx" :])
