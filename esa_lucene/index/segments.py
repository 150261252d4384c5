"""The first stage of a build: read, filter and analyze the corpus once, into Lucene segments."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.base.arrays import loaded
from esa_lucene.base.errors import InputError
from esa_lucene.base.machine import thread_count
from esa_lucene.base.progress import log
from esa_lucene.base.store import Staging
from esa_lucene.base.texts import batches
from esa_lucene.base.writing import sync
from esa_lucene.files.tally import UNREADABLE
from esa_lucene.index.catalog import Catalog, CatalogWriter, Listing, changing
from esa_lucene.index.layout import ARTICLE_TABLE, CATALOG
from esa_lucene.index.links import Inlinks, LinkGraph, outlink_count
from esa_lucene.index.sample import write_sample
from esa_lucene.lucene.writers import Article, Indexer
from esa_lucene.recipes.settings import Indexing
from esa_lucene.sources.corpus import Corpus, Position
from esa_lucene.sources.page import Page

READING = "reading"
SEGMENT_CHARACTERS = 24_000_000
# Lucene refuses a term of over 32,766 bytes, and the id is one.
_LONGEST_ID = 8000
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_YEAR = "[12][0-9]{3}"
_TITLE_RULES = {
    # As the paper's programs have it: "Listeria" and "Windows 2000" go too.
    "paper": re.compile(
        rf"(?P<list>^list)|(?P<number>^[0-9]+\Z|{_YEAR})|(?P<disambiguation>\(disambiguation\))",
        re.IGNORECASE | re.ASCII,
    ),
    "none": re.compile(r"(?P<disambiguation>\(disambiguation\))"),
    "years": re.compile(
        r"(?P<disambiguation>\(disambiguation\))"
        rf"|(?P<number>^(?:[0-9]{{1,4}}(?: BCE?)?|{_YEAR} in .+)\Z)"
    ),
    "calendar and lists": re.compile(
        r"(?P<list>^Lists? of )|(?P<disambiguation>\(disambiguation\))"
        rf"|(?P<number>^(?:[0-9]{{1,4}}s?(?: BCE?)?|(?:{_MONTH}) [0-9]+|{_YEAR} in .+)\Z)"
    ),
    # In any language. `numbered_series` finds its years and days.
    "series and lists": re.compile(
        r"(?P<list>^(?:Lists? of|Liste (?:de[rs]?|von|du|over|af)|L?[Ll]ista (?:d[aeio]s?|över)"
        r"|Lijst van|Seznam|Daftar|Danh sách|Список|Спіс|قائمة|فهرست) "
        r"|(?:一覧|列表| 목록| listesi)\Z)"
        r"|(?P<disambiguation>\(disambiguation\))|(?P<number>^\d{1,4}\Z)"
    ),
}
NUMBERED = "number or date title"
_NUMBER, _LONGEST_PATTERN, _FEWEST_IN_A_SERIES = re.compile(r"(\d+)(?!.*\d)"), 30, 25
_REASONS = {
    "list": "list title",
    "number": NUMBERED,
    "disambiguation": "disambiguation page",
}


class _Entry(NamedTuple):
    ordinal: int
    inlinks: int
    document: Article


def segments_folder(data: Path) -> Path:
    return data / "segments"


class _Progress(NamedTuple):
    """All before this point is on the disk."""

    segments: int = 0
    position: Any = ()
    catalog: Any = (0, 0)
    dropped: Any = None


def analyze_corpus(
    corpus: Corpus, indexing: Indexing, staging: Staging, indexer: Indexer, pool: Executor
) -> dict[str, Any]:
    """Write the segments, the catalog and the article table, and return what was counted."""
    data, progress = staging.data, _Progress(*staging.stages.get(READING, ()))
    dropped, count = Counter[str](progress.dropped), progress.segments
    segments_folder(data).mkdir(exist_ok=True)
    with ExitStack() as stack:
        graph = _link_graph(corpus, indexing, staging, stack)
        linked = corpus.files.fingerprint_read
        connection = stack.enter_context(changing(data / CATALOG))
        catalog = CatalogWriter(connection, segments_folder(data) / "anchors", *progress.catalog)
        start = Position(*progress.position)
        pages = stack.enter_context(closing(corpus.pages(links=True, start=start)))
        articles = _articles(pages, corpus.is_wikipedia, indexing, catalog, graph, dropped)
        running: deque[tuple[Future[None], _Progress]] = deque()
        for run in batches(articles, np.inf, _characters, SEGMENT_CHARACTERS):
            job = pool.submit(_write_segment, indexer, segments_folder(data) / str(count), run)
            if count < indexing.sampled_segments:
                write_sample(data, count, [entry.document.body for entry in run])
            count += 1
            running.append(
                (job, _Progress(count, corpus.position(), catalog.commit(), {**dropped}))
            )
            while len(running) > thread_count() or (len(running) > 1 and running[0][0].done()):
                job, progress = running.popleft()
                job.result()
                staging.finish_stage(READING, progress)
        repeated = catalog.finish()
        for job, _ in running:
            job.result()
    tables = (loaded(segments_folder(data) / f"{number}.npy") for number in range(count))
    table = np.hstack([np.empty((4, 0), np.int32), *tables])
    if corpus.is_wikipedia and indexing.title_filter == "series and lists":
        with closing(Catalog(data / CATALOG)) as listed:
            in_series = numbered_series(listed.titles(table[0]))
        table[1, in_series] = -1  # No K admits an article with so few words.
        dropped += Counter({NUMBERED: len(in_series)})
    np.save(data / ARTICLE_TABLE, table)
    sync(data / ARTICLE_TABLE)
    fingerprint = corpus.files.fingerprint_read
    if linked not in ("", fingerprint):
        raise InputError("The sources changed between the two passes over them. Run this again.")
    corpus.tally.report()
    if unreadable := corpus.tally.left_out[UNREADABLE]:
        dropped[UNREADABLE] = unreadable
    kept = int(np.count_nonzero(table[1] >= 0))
    counts = {
        "read": kept + dropped.total(),
        "kept": kept,
        "dropped": dropped,
        "repeated": repeated,
    }
    results = {"has_links": graph is not None, "pages": counts, "fingerprint": fingerprint}
    return {"segments": count, "results": results}


def _link_graph(
    corpus: Corpus, indexing: Indexing, staging: Staging, stack: ExitStack
) -> LinkGraph | None:
    if not corpus.may_have_links or not (indexing.anchors or indexing.minimum_links):
        return None
    path = segments_folder(staging.data) / "links.sqlite"
    if "links" not in staging.stages:
        path.unlink(missing_ok=True)
    graph = LinkGraph(stack.enter_context(changing(path)))
    if "links" not in staging.stages:
        graph.read(corpus)
        sync(path)
        staging.finish_stage("links", graph.has_links)
        if indexing.anchors and graph.has_links and not graph.has_anchors:
            log.warning("These links have no text. Add Wikiprep's .anchor_text file as a source.")
    return graph if staging.stages["links"] else None


def _articles(
    pages: Iterable[Page],
    wikipedia: bool,
    indexing: Indexing,
    catalog: CatalogWriter,
    graph: LinkGraph | None,
    dropped: Counter[str],
) -> Iterator[_Entry]:
    """The articles to index. One that is no concept still enters the catalog, for `wikidef`."""
    for page in pages:
        if page.other_namespace:
            dropped["other namespace"] += 1
            continue
        if page.redirect is not None:
            catalog.add_redirect(page.title, page.redirect)
            dropped["redirect"] += 1
            continue
        ordinal = catalog.add_article(
            Listing(page.id, page.title, page.abstract), page.disambiguation
        )
        if page.links:
            catalog.add_links(ordinal, page.links)
        if wikipedia and (reason := reason_to_drop(page, indexing.title_filter)):
            dropped[reason] += 1
            continue
        inlinks = graph.inlinks(page) if graph else Inlinks(0, "")
        if graph and min(inlinks.pages, outlink_count(page)) < indexing.minimum_links:
            dropped["too few links"] += 1
            continue
        ending = " ".join([page.title] * indexing.title_repeats) if page.titled else ""
        if indexing.anchors:
            ending += " " + inlinks.anchors
        document = Article(page.id[:_LONGEST_ID], page.text, ending, page.apostrophe_joins)
        yield _Entry(ordinal, inlinks.pages, document)


def _characters(entry: _Entry) -> int:
    """Even an empty article takes memory."""
    return len(entry.document.body) + len(entry.document.ending) + 200


def _write_segment(indexer: Indexer, folder: Path, run: list[_Entry]) -> None:
    ordinals, inlinks, documents = zip(*run, strict=True)
    words, lengths = indexer.write(folder, documents)
    np.save(
        table := folder.with_suffix(".npy"), np.array([ordinals, words, lengths, inlinks], np.int32)
    )
    sync(table)


def reason_to_drop(page: Page, title_filter: str) -> str | None:
    if match := _TITLE_RULES[title_filter].search(page.title):
        return _REASONS[str(match.lastgroup)]
    if page.disambiguation and title_filter != "paper":
        return _REASONS["disambiguation"]
    return None


def numbered_series(titles: Sequence[str]) -> list[int]:
    """The places of the titles that differ from many others only in a running number, as days,
    years and decades do in any language: "3 de mayo", "1984年", "Années 1920"."""
    series: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for place, title in enumerate(titles):
        if len(title) <= _LONGEST_PATTERN and len(parts := _NUMBER.split(title)) == 3:
            series[parts[0], parts[2]][place] = int(parts[1])
    found = []
    for members in series.values():
        numbers = set(members.values())
        if sum(n + 1 in numbers or n + 10 in numbers for n in numbers) >= _FEWEST_IN_A_SERIES:
            found += list(members)
    return sorted(found)
