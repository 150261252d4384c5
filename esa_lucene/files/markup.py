"""What HTML shows to its reader, in a page or in a table's cell."""

import html
import re

_UNSEEN = (
    "//title | //script | //style | //template | //noscript | //svg | //select | //del"
    " | //*[@hidden] | //nav | //body/footer | //*[@role='navigation' or @role='contentinfo']"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_INLINE = re.compile(
    "a|abbr|b|bd[io]|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|nobr|q|s|samp|small|span"
    "|strike|strong|sub|time|tt|u|var|wbr"
)
_FORMATTING = (
    rf"{_INLINE.pattern}|blockquote|body|center|d[dlt]|div|h[1-6]|li|[ou]l|p|pre|sup|t[dhr]"
)
_TAG_NAME = (
    rf"{_FORMATTING}|br|col|colgroup|figcaption|figure|head|hr|html|img|link|meta|script|section"
    "|style|table|tbody|tfoot|thead|title|[a-z]{1,3}:[a-z]+"
)
# A text that only mentions a tag, or has "x <a or b> y", closes none. People also type <b> and <i>
# by hand, and those add no word.
_SURE_TAG = re.compile(rf"</(?![biu]>)(?:{_FORMATTING})>|<br\s*/?>", re.IGNORECASE)
_NO_TAG = re.compile(rf"<(?![!?]|/?(?:{_TAG_NAME})(?:\s[^<>]*+|/)?>)", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")


def page_text(
    markup: str, marking_quotations: bool = False, also_unseen: str = ""
) -> tuple[str, str]:
    """A page's text, without its menus and its footer, and its title. Each block is on a line of
    its own. A quotation may be marked as in plain mail, by ">" before each line.
    `also_unseen` is an XPath of more to leave out."""
    from lxml import etree
    from lxml.html import HTMLParser

    parser = HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    if (root := etree.fromstring(markup.encode(errors="replace") or b" ", parser)) is None:
        return "", ""
    title = " ".join(root.findtext("head/title", "").split())
    hidden = [
        element
        for element in root.xpath("//*[@style]")
        if _HIDING_STYLE.search(element.get("style"))
    ]
    for element in root.xpath(f"{_UNSEEN} | {also_unseen}" if also_unseen else _UNSEEN) + hidden:
        element.clear(keep_tail=True)
    parts, depths = list[str](), {"pre": 0, "blockquote": 0}
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, starts = str(element.tag), event == "start"
        if tag in depths:
            depths[tag] += 1 if starts else -1
        gap = "" if _INLINE.fullmatch(tag) else " " if tag in ("td", "th", "sup", "img") else "\n"
        text = (element.text if starts else element.tail) or ""
        part = gap + (text if depths["pre"] else text.replace("\n", " "))
        is_marked = marking_quotations and depths["blockquote"]
        parts.append(part.replace("\n", "\n> ") if is_marked else part)
    lines = (" ".join(line.split()) for line in "".join(parts).replace("\xad", "").split("\n"))
    return "\n".join(line for line in lines if line not in ("", ">")), title


def cell_without_markup(cell: str) -> str:
    """The text of a cell that may hold HTML. An address in angle brackets is no tag."""
    if "<" in cell and _SURE_TAG.search(cell):
        return page_text(f"<pre>{_NO_TAG.sub('&lt;', cell)}</pre>")[0]
    return _ENTITY.sub(lambda found: html.unescape(found[0]), cell) if "&" in cell else cell
