"""The files of a literature search: RIS, and those of PubMed, Web of Science and EndNote."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from esa_lucene.files.cells import Row
from esa_lucene.files.streams import MAX_RECORD_CHARACTERS, TOO_LONG, DamagedFile, Entry
from esa_lucene.files.tally import Tally


class _Dialect(NamedTuple):
    line: str
    """A pattern for a line's tag and its content. Any other line continues the one before."""
    first_tag: str
    has_end_tag: bool
    tags: dict[str, str]
    """For each column, the tags that may fill it, the best first."""


_END_TAG = "ER"
_DIALECTS = {
    "RIS": _Dialect(
        r"([A-Z][A-Z\d])  ?-(.*)",
        "TY",
        True,
        {"title": "TI T1 CT BT", "abstract": "AB N2", "doi": "DO", "date": "PY Y1 DA"}
        | {"keywords": "KW", "authors": "AU A1", "accession": "AN", "notes": "N1"},
    ),
    "PubMed": _Dialect(
        r"(?=.{4}-)([A-Z]+) *-(.*)",
        "PMID",
        False,
        {"title": "TI BTI", "abstract": "AB OAB", "pmid": "PMID", "date": "DP"}
        | {"keywords": "OT MH", "authors": "FAU AU"},
    ),
    "Web of Science": _Dialect(
        r"([A-Z][A-Z\d])( .*|$)",
        "PT",
        True,
        {"title": "TI", "abstract": "AB", "UT (Unique WOS ID)": "UT", "doi": "DI", "date": "PY"}
        | {"keywords": "DE ID", "authors": "AU"},
    ),
    "EndNote": _Dialect(
        r"(%\S)( .*|$)",
        "%0",
        False,
        {"title": "%T", "abstract": "%X", "doi": "%R", "date": "%D"}
        | {"keywords": "%K", "authors": "%A"},
    ),
}


def reference_rows(entry: Entry, kind: str, tally: Tally) -> Iterator[Row]:
    """A row for each reference of a file in that format. Its date is its year."""
    if kind == "PubMed XML":
        yield from _pubmed_articles(entry)
        return
    dialect = _DIALECTS[kind]
    for number, by_tag in _references(entry, dialect, tally):
        texts = {tag: " ".join(lines).strip() for tag, lines in by_tag.items()}
        fields = {
            name: next(filter(None, map(texts.get, some.split())), "")
            for name, some in dialect.tags.items()
        }
        yield Row(number, _with_year(fields))


def _pubmed_articles(entry: Entry) -> Iterator[Row]:
    from lxml import etree

    paths = {
        "title": "(.//ArticleTitle)[1] | */Book[not(../ArticleTitle)]/BookTitle",
        "abstract": ".//Abstract/AbstractText",
        "pmid": "*/PMID",
        "date": "(.//PubDate)[1]",
    }
    tags = "PubmedArticle", "PubmedBookArticle"
    try:
        for _, article in etree.iterparse(entry.stream, tag=tags, resolve_entities=False):
            fields = {
                name: "\n".join(part.xpath("normalize-space()") for part in article.xpath(path))
                for name, path in paths.items()
            }
            yield Row(article.sourceline, _with_year(fields))
            article.clear()
    except etree.XMLSyntaxError as error:
        raise DamagedFile(f"{entry.place} is cut short or damaged ({error.msg})") from error


def _with_year(fields: dict[str, str]) -> dict[str, str]:
    return fields | {"date": "".join(re.findall(r"\d{4}", fields["date"])[:1])}


def _references(
    entry: Entry, dialect: _Dialect, tally: Tally
) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """The line at which each one starts, and its lines by their tags."""
    start, by_tag, size, tag = 0, defaultdict[str, list[str]](list), 0, _END_TAG
    tagged = re.compile(dialect.line).match
    for number, line in entry.lines(tally):
        new_tag, content = found.groups() if (found := tagged(line)) else (tag, line)
        if found and new_tag == dialect.first_tag:
            yield from [(start, by_tag)] * bool(start)
            start, by_tag, size = number, defaultdict(list), 0
        elif tag == _END_TAG:
            if new_tag in dialect.tags["title"].split():
                place = f"{entry.place}, line {number:,}"
                tally.bad(place, f"no {dialect.first_tag} line comes first")
            continue
        tag = new_tag
        by_tag[tag].append(content.strip())
        if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
            raise DamagedFile(f"{entry.place}, line {start:,} ({TOO_LONG})")
    if dialect.has_end_tag and tag != _END_TAG:
        raise DamagedFile(f"{entry.place} ends inside the reference of line {start:,}")
    yield from [(start, by_tag)] * bool(start)
