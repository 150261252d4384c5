"""What a MediaWiki template adds to the prose around it. Most add nothing."""

import re
from collections.abc import Callable

_ARGUMENT = re.compile(r"(?:\[\[[^\[\]]*\]\]|[^|])*")
_NAMED = re.compile(r"\s*([\w -]{1,30})=")
_TEXT_ARGUMENTS = ("text", "quote", "content", "lt", "texte", "title")
_RANGE_WORDS = {"-", "–", "to", "and", "or", "by", "x", "×", "+/-"}

Wording = Callable[[str, list[str]], str]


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


_WORDINGS: dict[Wording, str] = {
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


def has_words(name: str) -> bool:
    return name in _BY_NAME or name.startswith("lang-")


def template_words(name: str, content: str) -> str:
    """For a template that `has_words`. `content` is all between its braces."""
    if name == "formatnum":
        content = content.replace(":", "|", 1)
    values = []
    for argument in list(filter(None, map(str.strip, _ARGUMENT.findall(content))))[1:]:
        if not (named := _NAMED.match(argument)):
            values.append(argument)
        elif (key := named[1].strip().lower()).isdigit() or key in _TEXT_ARGUMENTS:
            values.insert(0 if key == "lt" else len(values), argument[named.end() :].strip())
    return _BY_NAME.get(name, _each)(name, values[name == "langx" :])
