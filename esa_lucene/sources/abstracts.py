"""An article's lead, and its short abstract: two sentences, at most 500 characters."""

import re
from collections.abc import Iterator

from esa_lucene.sources.disambiguation import WORDING

_LONGEST = 500
_SEARCHED_CHARACTERS = 6000
_LONG_PARAGRAPH = 400
_HATNOTE = re.compile(
    r"""[:;*#|!{\[]|\(?["']*(?:For (?:other|more|the|an?|[a-z]+)\b.{0,200}\bsee\b|See also\b"""
    r"|This (?:article|page) (?:is about|is on|deals|discusses|covers|refers|concerns|describes)"
    r"|Not to be confused|Main articles?:|Alternat\w+ (?:meanings?|uses?):|Note:"
    r"|.{1,80} redirects? here)"
)
_STOP = re.compile(r"""[.!?]["'”’)]*(?=\s+["'“‘(]?[^\W_a-z]|\s*$)|[。！？।]""")
_ABBREVIATION = re.compile(
    r"(?:\b[^\W\d_]|\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Gen|Col|Lt|Capt|Sgt|Rev|Hon|Gov|Sen|Inc|Ltd"
    r"|Co|Corp|Bros|No|Op|Vol|vs|ca|fl|cf|lit|abt|pl|approx|pop|est|Jan|Feb|Aug|Sept?|Oct|Nov|Dec))$"
)
# A template that Wikiprep expanded may end in a line break, in the middle of a sentence.
_TEMPLATE_BREAK = re.compile(r" \n(?=[);,])")
_VERB = re.compile(r"\b(?:is|are|was|were|refers?|means?|has|have|may|can)\b")


def lead(text: str, title: str = "", captions: bool = False) -> str:
    """The first paragraph of prose. With `captions`, the source may put those before it."""
    start = text[:_SEARCHED_CHARACTERS]
    if captions:
        start = _TEMPLATE_BREAK.sub("", start)
    lines = (line.strip() for line in start.split("\n"))
    candidates = (line for line in lines if line and line != title and not _HATNOTE.match(line))
    first = prose = ""
    for number, line in enumerate(candidates):
        first = first or line
        if WORDING.search(line, 0, 200) or _is_prose(line):
            if not captions or _VERB.search(line) or len(line) > 200:
                return _without_caption(line, title) if captions else line
            prose = prose or line
        if prose and number > 10:
            break
    return prose or first or start.strip()


def short_abstract(paragraph: str, sentences: int = 2) -> str:
    text = " ".join(paragraph[: 3 * _LONGEST].split())
    ends = _sentence_ends(text)
    for _ in range(sentences):
        end = next(ends, len(text))
    if end <= _LONGEST:
        return text[:end]
    return text[: _LONGEST + 1].rpartition(" ")[0] or text[:_LONGEST]


def reads_as_disambiguation(abstract: str, text: str) -> bool:
    """A real article may open with "can refer to" too, but then it goes on in long paragraphs."""
    found = WORDING.search(abstract)
    if not found:
        return False
    first_end = next(_sentence_ends(abstract), len(abstract))
    if found.start() < first_end and ":" in abstract[found.end() - 1 : found.end() + 2]:
        return True
    opens_a_list = found.start() < first_end or abstract.endswith(":")
    plain = "may refer to" in abstract[:40] and first_end < 80
    return plain or (opens_a_list and max(map(len, text.split("\n"))) < _LONG_PARAGRAPH)


def _is_prose(line: str) -> bool:
    return (
        len(line) > 300
        or line.rstrip("\"'”’) ").endswith(tuple(".!?:。！？।"))
        or (len(line) > 80 and next(_sentence_ends(line), None) is not None)
    )


def _sentence_ends(text: str) -> Iterator[int]:
    for stop in _STOP.finditer(text):
        at = stop.start()
        bracket = text.rfind("(", 0, at)
        in_brackets = bracket > text.rfind(")", 0, stop.end()) and ")" in text[at : at + 200]
        shortened = text[at] == "." and _ABBREVIATION.search(text, max(0, at - 7), at)
        if not in_brackets and not shortened:
            yield stop.end()


def _without_caption(line: str, title: str) -> str:
    """Wikiprep runs a picture's caption into the lead. The lead starts over, with a capital."""
    verb = _VERB.search(line)
    subject = line[: verb.start() if verb else 0].partition("(")[0]
    name = re.escape(title.partition(" (")[0])
    restarts = re.finditer(rf"(?<=[\w.)]) +(?=(?:In|The|An?) )|(?<=\w\w\.) *(?={name})", subject)
    for restart in restarts:
        before, after = line[: restart.start()], line[restart.end() :]
        named_again = re.search(name, after[:200], re.IGNORECASE)
        if named_again and (len(before.split()) >= 4 or re.search(name, before)):
            return after
    return line
