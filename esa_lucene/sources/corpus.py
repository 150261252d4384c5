"""A corpus: files of any supported format, recognised by their content, as one run of pages."""

import re
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from esa_lucene.abstracts import reads_as_disambiguation
from esa_lucene.errors import InputError
from esa_lucene.files.collection import Collection
from esa_lucene.files.records import field, read_records, record_format
from esa_lucene.files.streams import BadRecords, DamagedFile, Entry, entries
from esa_lucene.progress import log
from esa_lucene.sources import documents
from esa_lucene.sources.mediawiki import dump_language, read_mediawiki
from esa_lucene.sources.namespaces import Namespaces
from esa_lucene.sources.page import Page, redirect_target
from esa_lucene.sources.wikiprep import read_wikiprep


class Format(NamedTuple):
    name: str
    read: Callable[[Entry, BadRecords, bool], Iterable[Page]]
    wikipedia: bool = False


_WIKIPREP = Format("Wikiprep", read_wikiprep, True)
_MEDIAWIKI = Format("MediaWiki", read_mediawiki, True)
_TEXT = Format("text", documents.read_text_file)
_FORMATS = (
    "Wikiprep or MediaWiki XML, WikiExtractor's output, JSON Lines, Parquet, CSV, xlsx or text"
)
_XML_ROOT = re.compile(
    r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!(?i:doctype)[^\[>]*(?:\[.*?\])?\s*>\s*)*+<(\w+)", re.S
)
_MOST_NAMED = 5


class Corpus:
    def __init__(
        self, sources: Iterable[Path], wikipedia: bool = False, skip_bad: bool = False
    ) -> None:
        self._collection = Collection(sources)
        self._skip_bad = skip_bad
        self.language: str | None = None
        """The language that a dump states."""
        self._formats = [self._survey(path, name) for path, name in self._collection.files]
        found = {kind for own in self._formats for kind in own}
        if not found:
            first = self._collection.files[0][0]
            raise InputError(f"{first} is in no format that can be read. Give {_FORMATS}.")
        self.is_wikipedia = wikipedia or any(kind.wikipedia for kind in found)
        # A dump comes with notes, logs and side files, which are no articles.
        self._without_text_files = self.is_wikipedia and found != {_TEXT}
        own = {kind.name for kind in found if not kind.wikipedia and kind != _TEXT}
        if self.is_wikipedia and own and not wikipedia:
            raise InputError(
                f"The sources mix Wikipedia with other documents ({', '.join(sorted(own))}). "
                "Build them apart, or pass --wikipedia to put all through its page filter."
            )
        self.skipped = 0
        """The unreadable records that the last pass went without."""

    def fingerprint(self) -> str:
        return self._collection.fingerprint()

    def describe(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "bytes": path.stat().st_size,
                "format": ", ".join(sorted(kind.name for kind in formats)) or "unknown",
            }
            for (path, name), formats in zip(self._collection.files, self._formats, strict=True)
        ]

    def pages(
        self, links: bool = False, description: str = "Reading"
    ) -> Generator[Page, None, None]:
        bad, namespaces = BadRecords(self._skip_bad), Namespaces()
        left_out: list[str] = []

        def read(entry: Entry) -> Iterable[Page]:
            kind = _recognise(entry)
            if kind is None or (kind == _TEXT and self._without_text_files):
                left_out.append(entry.name)
                return
            for page in kind.read(entry, bad, links):
                if self.is_wikipedia and kind not in (_WIKIPREP, _MEDIAWIKI):
                    page.other_namespace = namespaces.of(page.title) != 0
                    if page.redirect is None:
                        page.redirect = redirect_target(page.text)
                if self.is_wikipedia and not page.disambiguation:
                    named = page.title.endswith("(disambiguation)")
                    page.disambiguation = named or reads_as_disambiguation(page.abstract, page.text)
                yield page

        yield from self._collection.read(read, bad, description)
        self.skipped = bad.count
        if left_out:
            names = ", ".join(left_out[:_MOST_NAMED]) + (" …" if left_out[_MOST_NAMED:] else "")
            log.warning("Left out %d files that hold no articles: %s", len(left_out), names)

    def _survey(self, path: Path, name: str) -> set[Format]:
        """The formats in a file. An archive is searched only as far as its first dump."""
        found: set[Format] = set()
        with path.open("rb") as file, closing(entries(file, str(path), name)) as members:
            try:
                for entry in members:
                    kind = _recognise(entry)
                    if kind and kind.name == "Parquet" and _links_to_wikipedia(entry):
                        kind = kind._replace(wikipedia=True)
                    if kind == _MEDIAWIKI:
                        self.language = self.language or dump_language(entry)
                    found |= {kind} if kind else set()
                    if kind and kind.wikipedia:
                        break
            except DamagedFile:  # Reading will say where.
                return found or {_TEXT}
        return found


def _recognise(entry: Entry) -> Format | None:
    opening = entry.opening
    if root := _XML_ROOT.match(opening):
        if root[1] == "gum" or (root[1] == "mediawiki" and re.search(r"<page\s+\w", opening)):
            return _WIKIPREP
        if root[1] == "mediawiki":
            return _MEDIAWIKI
        if documents.DOC_TAG.match(opening):
            return Format("WikiExtractor", documents.read_extractor_docs, True)
        if entry.suffix == ".xml" or root[1].lower() in ("html", "svg"):
            return None
    if kind := record_format(entry):
        if kind == "JSON Lines" and re.search(
            r'"url": ?"[^"]*\?curid=', opening.partition("\n")[0]
        ):
            return Format("WikiExtractor", documents.read_extractor_json, True)
        return Format(kind, documents.read_documents)
    is_no_text = not entry.head or "\0" in opening or opening.startswith(("%PDF", "{\\rtf"))
    return None if is_no_text and entry.suffix != ".txt" else _TEXT


def _links_to_wikipedia(entry: Entry) -> bool:
    """Whether the first record has just the four fields of Hugging Face's Wikipedia."""
    with suppress(DamagedFile):
        for _, record in read_records(entry, [], BadRecords()):
            from_wikipedia = ".wikipedia.org/wiki/" in (field(record, ["url"]) or "")
            return from_wikipedia and set(record) == {"id", "url", "title", "text"}
    return False
