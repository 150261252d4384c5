"""A corpus: files of any supported format, recognised by their content, as one run of pages."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.files.containers import container_of, open_table
from esa_lucene.files.listing import SourceFile, SourceFiles, Sources
from esa_lucene.files.records import DOCUMENTS, Reader, ReadOptions
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import Tally
from esa_lucene.sources import documents
from esa_lucene.sources.abstracts import reads_as_disambiguation
from esa_lucene.sources.formats import ANCHORS, EXTRACTED, MEDIAWIKI, WIKIPREP, Format, dump_format
from esa_lucene.sources.mediawiki import dump_site
from esa_lucene.sources.namespaces import Namespaces
from esa_lucene.sources.page import Page, Pass, Site, redirect_target, wikipedia_site

_TEXT = Format("text", documents.read_text_file)
_FORMATS = (
    "Wikiprep or MediaWiki XML, WikiExtractor's output, JSON, Parquet, CSV, xlsx, or plain text "
    "with a document in each file or, with --lines, on each line"
)
_MOST_NAMED = 5


class Corpus:
    def __init__(
        self,
        sources: Sources,
        wikipedia: bool = False,
        skip_bad: bool = False,
        options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    ) -> None:
        self.files = SourceFiles(sources, options.encoding, again=True)
        self._skip_bad, self._options = skip_bad, options
        self.sites: set[Site] = set()
        """The wikis that the sources say they come from."""
        self.tally = Tally()
        """Of the last pass."""
        self._titles: Counter[str] = Counter()
        self._formats = list(map(self._survey, self.files.files))
        found = set().union(*self._formats) - {ANCHORS}
        if not found:
            first = self.files.files[0].place
            raise InputError(f"{first} is in no format that can be read. Give {_FORMATS}.")
        self.is_wikipedia = wikipedia or any(kind.wikipedia for kind in found)
        self.may_have_links = bool(found & {WIKIPREP, MEDIAWIKI})
        # A dump comes with notes, logs and side files, which are no articles.
        self._without_text_files = self.is_wikipedia and found != {_TEXT}
        others = {kind.name for kind in found if not kind.wikipedia and kind != _TEXT}
        if self.is_wikipedia and others and not wikipedia:
            raise InputError(
                f"The sources mix Wikipedia with other documents ({', '.join(sorted(others))}). "
                "Build them apart, or pass --wikipedia to put all through its page filter."
            )

    def describe(self) -> list[dict[str, Any]]:
        return [
            {
                "name": source.name,
                "bytes": source.size(),
                "format": ", ".join(sorted(kind.name for kind in formats)) or "unknown",
            }
            for source, formats in zip(self.files.files, self._formats, strict=True)
        ]

    def pages(
        self, links: bool = False, anchor: Callable[[str, str], None] | None = None
    ) -> Generator[Page, None, None]:
        """`anchor` is given each target's id and anchor text from Wikiprep's side file."""
        self.tally, namespaces = Tally(self._skip_bad), Namespaces()
        reader = Reader(DOCUMENTS, self._options, self.tally, quiet=bool(anchor))
        shared = {title for title, count in self._titles.items() if count > 1}
        current = Pass(reader, links, anchor, self._options.lines, shared)
        left_out: list[str] = []

        def read(entry: Entry) -> Iterable[Page]:
            kind = self._recognise(entry)
            if kind is None or (kind == _TEXT and self._without_text_files):
                left_out.append(entry.name)
                return
            for page in kind.read(entry, current):
                if self.is_wikipedia and kind not in (WIKIPREP, MEDIAWIKI):
                    page.other_namespace = namespaces.of(page.title) != 0
                    if page.redirect is None:
                        page.redirect = redirect_target(page.text)
                if self.is_wikipedia and not page.disambiguation:
                    named = page.title.endswith("(disambiguation)")
                    page.disambiguation = named or reads_as_disambiguation(page.abstract, page.text)
                yield page

        yield from self.files.read(read, self.tally, "Links" if anchor else "Reading")
        if left_out and not anchor:
            names = ", ".join(left_out[:_MOST_NAMED]) + (" …" if left_out[_MOST_NAMED:] else "")
            log.warning("Left out %d files that hold no articles: %s", len(left_out), names)

    def _survey(self, source: SourceFile) -> set[Format]:
        """The formats in a file. An archive is searched only as far as its first dump."""
        found: set[Format] = set()
        seen = False
        for entry in self.files.glance(source):
            seen, kind = True, self._recognise(entry)
            if kind == _TEXT:
                self._titles[documents.file_title(entry)] += 1
            elif kind and (site := _site(entry, kind)):
                self.sites.add(site)
                kind = kind._replace(wikipedia=kind.wikipedia or kind.name == "Parquet")
            found |= {kind} if kind else set()
            if kind and kind.wikipedia and kind != ANCHORS:
                break
        return found if seen else {_TEXT}  # It is damaged, and reading will say where.

    def _recognise(self, entry: Entry) -> Format | None:
        if kind := dump_format(entry):
            return kind
        alone = self.files.is_one_file and not entry.is_member and not self._options.lines
        if Reader(DOCUMENTS, self._options, self.tally).is_table(entry, alone):
            return Format(container_of(entry) or "table", documents.read_documents)
        return _TEXT if entry.is_plain_text else None


def _site(entry: Entry, kind: Format) -> Site | None:
    if kind == MEDIAWIKI:
        return dump_site(entry)
    if kind.name == EXTRACTED.name:
        url = re.search(r'url(?:=|": ?)"([^"]*)', entry.opening)
        return wikipedia_site(url[1]) if url else None
    if kind.name in ("Parquet", "JSON", "JSON Lines"):
        with suppress(InputError):
            for _, fields in open_table(entry, Tally()).rows:
                # As Hugging Face has Wikipedia.
                whole = isinstance(fields, dict) and {"id", "url", "title", "text"} == set(fields)
                return wikipedia_site(str(fields["url"])) if whole else None
    return None
