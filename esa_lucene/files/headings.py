"""The headings that every command knows, as `column_name` spells them, the likeliest first."""

import re

BODIES = ("text", "contents", "content", "body", "fulltext", "document", "article")
SUMMARIES = ("abstract", "description", "shortdescription", "summary", "snippet", "leadparagraph")
TITLES = ("title", "headline", "headlinemain", "headlinetext")
HEADINGS = {
    "text": (*BODIES, *SUMMARIES),
    "title": (*TITLES, "name"),
    "id": ("id", "docid", "documentid", "docno", "pageid", "queryid", "qid", "key"),
    "label": ("labeltext", "label", "topic", "category", "class"),
    "date": (
        *("date", "pubdate", "publishdate", "publisheddate", "publicationdate", "published"),
        *("publishedat", "datetime", "timestamp", "created", "createdat"),
    ),
    "rating": ("score", "rating", "similarity", "relatedness", "simlex999", "quality"),
    "tags": ("tags",),
}
_NOUN = "word|text|sentence|sent|string|term|phrase|item|doc|document|question|concept|col|column"
SIDES = {
    role: re.compile(rf"({_NOUN})?{role}|({_NOUN}|[wst])({digit})|({place})({_NOUN})")
    for role, digit, place in (
        ("a", "1|one", "1|first|left|source"),
        ("b", "2|two", "2|second|right|target"),
    )
}
# These may as well be a pair of words, so alone they make no header.
EVERYDAY_SIDES = {
    "a": re.compile("first|left|source|query|premise|cue|.+[1a]"),
    "b": re.compile("second|right|target|document|hypothesis|response|.+[2b]"),
}
LIKE_A_RATING = re.compile(r"(human|gold|mean|avg|sim|related|score|rating).*|.*(score|rating)")
LIKE_A_DATE = re.compile("date|time|created|publish|posted|year|day|when")
LIKE_AN_ID = re.compile(
    r"(?i:(.*[\W_\d]|pair|doc|[qs])?(id|idx|index|no|nr|url|link|key)[\W_]*\d?)|.*[a-z](ID|Id)\d?"
)
_ROLES = {name: role for role, names in HEADINGS.items() for name in names}


def role_of(name: str) -> str | None:
    return _ROLES.get(name) or next((r for r, side in SIDES.items() if side.fullmatch(name)), None)
