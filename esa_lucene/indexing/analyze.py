"""The first stage of a build: read, filter and analyze the corpus once, into Lucene segments."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from esa_lucene.analysis import Analyzer
from esa_lucene.catalog import CatalogWriter, new_database
from esa_lucene.index import ARTICLE_TABLE, CATALOG
from esa_lucene.indexing.links import Inlinks, LinkGraph, outlink_count
from esa_lucene.indexing.page_filter import reason_to_drop
from esa_lucene.jvm import JavaObject, thread_count
from esa_lucene.recipe import Indexing
from esa_lucene.sources import Corpus, Page
from esa_lucene.store import sync

SEGMENT_CHARACTERS = 24_000_000
# Lucene refuses a term of over 32,766 bytes, and the id is one.
_LONGEST_ID = 8000


class _Article(NamedTuple):
    ordinal: int
    inlinks: int
    id: str
    body: str
    ending: str
    apostrophe_joins: bool


def segments_folder(data: Path) -> Path:
    return data / "segments"


def analyze_corpus(
    corpus: Corpus,
    indexing: Indexing,
    data: Path,
    analyzer: Analyzer,
    indexer: JavaObject,
    pool: Executor,
) -> dict[str, Any]:
    """Write the segments, the catalog and the article table, and return what was counted."""
    dropped: Counter[str] = Counter()
    segments_folder(data).mkdir()
    with ExitStack() as stack:
        graph = None
        if corpus.is_wikipedia and (indexing.anchors or indexing.minimum_links):
            links = stack.enter_context(new_database(segments_folder(data) / "links.sqlite"))
            graph = LinkGraph(links, stack.enter_context(closing(corpus.pages(True, "Links"))))
        graph = graph if graph and graph.has_links else None
        catalog = CatalogWriter(stack.enter_context(new_database(data / CATALOG)))
        pages = stack.enter_context(closing(corpus.pages(links=graph is not None)))
        articles = _articles(pages, corpus.is_wikipedia, indexing, catalog, graph, dropped)
        jobs: list[Future[np.ndarray]] = []
        running: deque[Future[np.ndarray]] = deque()
        for number, run in enumerate(_runs(articles)):
            folder = segments_folder(data) / str(number)
            jobs.append(pool.submit(_write_segment, indexer, folder, run))
            running.append(jobs[-1])
            if len(running) > thread_count():
                running.popleft().result()
        repeated = catalog.finish()
        if indexing.wordnet:
            from esa_lucene.tuned.synsets import store_synsets

            store_synsets(data, catalog, analyzer, indexer)
        table = np.hstack([np.empty((4, 0), np.int32), *(job.result() for job in jobs)])
    np.save(data / ARTICLE_TABLE, table)
    sync(data / ARTICLE_TABLE)
    sync(data / CATALOG)
    if corpus.skipped:
        dropped["unreadable"] = corpus.skipped
    kept = table.shape[1]
    counts = {
        "read": kept + dropped.total(),
        "kept": kept,
        "dropped": dropped,
        "repeated": repeated,
    }
    return {"segments": len(jobs), "has_links": graph is not None, "pages": counts}


def _articles(
    pages: Iterable[Page],
    wikipedia: bool,
    indexing: Indexing,
    catalog: CatalogWriter,
    graph: LinkGraph | None,
    dropped: Counter[str],
) -> Iterator[_Article]:
    """The articles to index. One that is no concept still enters the catalog, for `wikidef`."""
    for page in pages:
        if page.other_namespace:
            dropped["other namespace"] += 1
            continue
        if page.redirect is not None:
            catalog.add_redirect(page.title, page.redirect)
            dropped["redirect"] += 1
            continue
        ordinal = catalog.add_article(page)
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
        short_id = page.id[:_LONGEST_ID]
        yield _Article(ordinal, inlinks.pages, short_id, page.text, ending, page.apostrophe_joins)


def _runs(articles: Iterable[_Article]) -> Iterator[list[_Article]]:
    run: list[_Article] = []
    size = 0
    for article in articles:
        run.append(article)
        # Even an empty article takes memory.
        size += len(article.body) + len(article.ending) + 200
        if size >= SEGMENT_CHARACTERS:
            yield run
            run, size = [], 0
    if run:
        yield run


def _write_segment(indexer: JavaObject, folder: Path, run: list[_Article]) -> np.ndarray:
    ordinals, inlinks, ids, bodies, endings, joins = zip(*run, strict=True)
    words, lengths = indexer.call("analyze", str(folder), ids, bodies, endings, np.array(joins))
    return np.array([ordinals, words, lengths, inlinks], np.int32)
