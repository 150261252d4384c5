"""MediaWiki's XML export, schemas 0.3 to 0.11. Its markup is removed on all cores."""

import re
import signal
from collections import deque
from collections.abc import Iterator
from typing import Any

from esa_lucene.base.threads import thread_count
from esa_lucene.files.streams import DamagedFile, Entry
from esa_lucene.files.tally import Tally
from esa_lucene.sources.namespaces import Namespaces
from esa_lucene.sources.page import Page, Pass, Site, redirect_target, wikipedia_site
from esa_lucene.sources.wikitext import cleaned
from esa_lucene.sources.xml_pages import page_elements, site_namespaces

_BATCH_CHARACTERS = 500_000
# Starting the workers takes longer than this many batches.
_BATCHES_WITHOUT_WORKERS = 20
# After which the workers of a build that was killed go too.
_IDLE_SECONDS = 30


def dump_site(entry: Entry) -> Site | None:
    base = re.search(r"<base>(https?://[^<]*/)", entry.opening)
    stated = re.search(r"""<mediawiki[^>]*\bxml:lang=["']([\w-]+)""", entry.opening)
    site = wikipedia_site(base[1]) if base else None
    return site or (Site(stated[1], base[1] if base else None) if stated else None)


def read_mediawiki(entry: Entry, current: Pass) -> Iterator[Page]:
    # Unlike multiprocessing, loky neither forks the JVM nor runs the user's script again.
    from loky import ProcessPoolExecutor

    namespaces, links = site_namespaces(entry), current.links
    pool = None
    running: deque[Any] = deque()
    damage = None
    try:
        try:
            for number, batch in enumerate(_batches(entry, namespaces, current.reader.tally)):
                if number < _BATCHES_WITHOUT_WORKERS or thread_count() == 1:
                    yield from cleaned(batch, namespaces, links)
                    continue
                pool = pool or ProcessPoolExecutor(
                    thread_count(), timeout=_IDLE_SECONDS, initializer=_leave_ctrl_c_to_parent
                )
                running.append(pool.submit(cleaned, batch, namespaces, links))
                if len(running) > 2 * thread_count():
                    yield from running.popleft().result()
        except DamagedFile as error:
            damage = error
        while running:
            yield from running.popleft().result()
        if damage:
            raise damage
    finally:
        if pool:
            pool.shutdown(kill_workers=bool(running))


def _leave_ctrl_c_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _batches(entry: Entry, namespaces: Namespaces, tally: Tally) -> Iterator[list[Page]]:
    batch: list[Page] = []
    size = 0
    try:
        for place, element in page_elements(entry, tally):
            if not (element.findtext("title") or "").strip():
                tally.bad(place, "the page has no title")
                continue
            batch.append(_page(element, namespaces))
            size += len(batch[-1].text) + 100
            if size >= _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except DamagedFile:
        yield batch
        raise
    yield batch


def _page(element: Any, namespaces: Namespaces) -> Page:
    title, stated = element.findtext("title").strip(), element.findtext("ns")
    text = element.findtext("revision[last()]/text") or ""
    redirect = redirect_target(text)
    if (mark := element.find("redirect")) is not None:
        link = re.search(r"\[\[([^\]|]+)", text[:1000])
        redirect = mark.get("title") or (link[1] if link else "")
    other = namespaces.of(title) != 0 if stated is None else stated.strip() != "0"
    text = "" if other or redirect is not None else text
    page_id = (element.findtext("id") or title).strip()
    return Page(page_id, title, text, redirect=redirect, other_namespace=other)
