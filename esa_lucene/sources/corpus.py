"""A corpus: files of any supported format, recognised by their content, as one run of pages."""

import itertools
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from esa_lucene.base.errors import InputError
from esa_lucene.files.formats import container_of, document_format, is_table, unknown_format
from esa_lucene.files.listing import SourceFile, SourceFiles, Sources
from esa_lucene.files.reading import text_records
from esa_lucene.files.records import DOCUMENTS, Reader, ReadOptions
from esa_lucene.files.streams import Entry
from esa_lucene.files.tally import UNKNOWN_FORMAT, UNREADABLE, Tally, UnreadFile
from esa_lucene.sources import disambiguation, dumps, exports
from esa_lucene.sources.abstracts import reads_as_disambiguation
from esa_lucene.sources.formats import ANCHORS, MEDIAWIKI, WIKIPREP, Format, dump_format, site_of
from esa_lucene.sources.page import Namespaces, Page, Site, redirect_target

_FORMATS = (
    "a dump or an export of Wikipedia, JSON, Parquet, CSV, xlsx, RIS, mail, PDF, docx, HTML, "
    "or plain text "
    "with a document in each file or, with --lines, on each line"
)


class Position(NamedTuple):
    """A place to go on from."""

    file: int = 0
    pages: int = 0
    """Of that file."""
    unreadable: int = 0
    """The records that were skipped in earlier files."""


class Corpus:
    def __init__(
        self,
        sources: Sources,
        wikipedia: bool = False,
        skip_bad: bool = False,
        options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    ) -> None:
        self.files = SourceFiles(sources, options.encoding, again=True, language=options.language)
        self._skip_bad, self._options = skip_bad, options
        self.sites: set[Site] = set()
        """The wikis that the sources say they come from."""
        self.tally = Tally()
        """Of the last pass."""
        self._titles: Counter[str] = Counter()
        self._text = Format("text", self._read_text_file)
        self._formats = list(map(self._survey, self.files.files))
        found = set().union(*self._formats) - {ANCHORS}
        if not found:
            first = self.files.files[0].place
            raise InputError(f"{first} is in no format that can be read. Give {_FORMATS}.")
        self.is_wikipedia = wikipedia or any(kind.wikipedia for kind in found)
        self.may_have_links = bool(found & {WIKIPREP, MEDIAWIKI})
        # A dump comes with notes, logs and side files, which are no articles.
        self._without_text_files = self.is_wikipedia and found != {self._text}
        others = {kind.name for kind in found if not kind.wikipedia and kind != self._text}
        if self.is_wikipedia and others and not wikipedia:
            raise InputError(
                f"The sources mix Wikipedia with other documents ({', '.join(sorted(others))}). "
                "Build them apart, or pass --wikipedia to put all through its page filter."
            )

    def position(self) -> Position:
        """After the page that `pages` gave last."""
        return Position(self._file, self._pages, self._unreadable)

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
        self,
        links: bool = False,
        anchor: Callable[[str, str], None] | None = None,
        start: Position = Position(),  # noqa: B008 (it is a tuple)
    ) -> Generator[Page, None, None]:
        """`anchor` is given each target's id and anchor text from Wikiprep's side file."""
        self.tally, namespaces = Tally(self._skip_bad), Namespaces()
        self.tally.left_out += Counter({UNREADABLE: start.unreadable})
        reader = Reader(DOCUMENTS, self._options, self.tally, quiet=bool(anchor))
        self._file, self._pages, self._unreadable = start
        done = itertools.repeat(True, start.pages)

        def read(entry: Entry) -> Iterable[Page]:
            if self.files.reading != self._file:
                self._file, self._pages = self.files.reading, 0
                self._unreadable = self.tally.left_out[UNREADABLE]
            kind = self._recognise(entry)
            if kind is None or (kind == self._text and self._without_text_files):
                raise UnreadFile(UNKNOWN_FORMAT, "it is in an unknown format, or has no articles")
            if kind == ANCHORS and anchor:
                dumps.read_anchors(entry, self.tally, anchor)
            unread = itertools.dropwhile(lambda _: next(done, False), kind.read(entry, reader))
            for page in kind.finished(unread, entry, links):
                if self.is_wikipedia and kind not in (WIKIPREP, MEDIAWIKI):
                    page.other_namespace |= namespaces.of(page.title) != 0
                    if page.redirect is None:
                        page.redirect = redirect_target(page.text)
                if self.is_wikipedia and not page.disambiguation:
                    page.disambiguation = _is_disambiguation(page)
                self._pages += 1
                yield page

        yield from self.files.read(read, self.tally, "Links" if anchor else "Reading", start.file)

    def _read_text_file(self, entry: Entry, reader: Reader) -> Iterator[Page]:
        title = entry.title
        if self._titles[title] > 1:  # Its folder tells it from the others of that name.
            title = str(PurePosixPath(entry.name).with_name(title))
        for record in text_records(entry, reader, self._options.lines):
            if line := record.get("line"):
                yield Page(line, line, record["text"], titled=False)
            else:
                yield Page(entry.name, record["title"] or title, record["text"])

    def _survey(self, source: SourceFile) -> set[Format]:
        """The formats in a file. An archive is searched only as far as its first dump."""
        found: set[Format] = set()
        seen = False
        for entry in self.files.glance(source):
            seen, kind = True, self._recognise(entry)
            if kind == self._text:
                self._titles[entry.title] += 1
            elif kind and (site := site_of(entry, kind)):
                self.sites.add(site)
            found |= {kind} if kind else set()
            if kind and kind.wikipedia and kind != ANCHORS:
                break
        return found if seen else {self._text}  # It is damaged, and reading will say where.

    def _recognise(self, entry: Entry) -> Format | None:
        # Columns that the user names are read, even from an export.
        if (kind := dump_format(entry)) and not (self._options.columns and container_of(entry)):
            return kind
        alone = self.files.is_one_file and not entry.is_member and not self._options.lines
        if is_table(entry, alone, bool(self._options.columns), self._options.lines):
            return Format(container_of(entry) or "table", exports.read_documents, bool(kind))
        readable = entry.is_plain_text or document_format(entry)
        return self._text if readable and not unknown_format(entry) else None


def _is_disambiguation(page: Page) -> bool:
    return (
        bool(disambiguation.TITLE.search(page.title))
        or reads_as_disambiguation(page.abstract, page.text)
        or disambiguation.opens_a_list(page.text)
    )
