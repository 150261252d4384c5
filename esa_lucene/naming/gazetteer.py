"""Every name of every article, with what an index tells of how each is used.

It is worked out from the catalog and the postings alone, so any index can have one. It is kept in
the cache, as an index may be read-only.
"""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.base.machine import cache_folder
from esa_lucene.base.progress import log
from esa_lucene.base.store import Store
from esa_lucene.index.files import IndexFiles
from esa_lucene.sparse.rows import Rows

_REVISION = 8
_NAMES = Store("table of names", "names.json")
_FEWEST_ARTICLES_CACHED = 2000
# The bits of a sense, which is one name of one article.
QUALIFIED, ALIAS, INITIALS, ACRONYM = 1, 2, 4, 8
FIRST_CAPITAL, LAST_CAPITAL, COMMON_NOUN, PERSON = 16, 32, 64, 128


class Gazetteer(NamedTuple):
    """Articles are numbered by their ordinals, and names by their places in `keys`."""

    keys: np.ndarray
    """Of the names, their words and their beginnings, and of the words in lower case; sorted."""
    uses: np.ndarray
    """For each name, how often abstracts have it in lower case, and capitalised in a sentence; and
    how many persons have it as their first word, as a particle, and as their last word."""
    is_function_word: np.ndarray
    is_ambiguous: np.ndarray
    """Whether a name has a disambiguation page."""
    senses: Rows
    """Names by articles, with the bits above as weights."""
    subjects: Rows
    """For each article, the general articles that it is or that its abstract names."""
    is_general: np.ndarray
    """Whether an article is about a kind of thing: no person, place, organisation or work."""
    popularity: np.ndarray
    """The share of abstracts that name each article. Each redirect and anchor counts as one."""
    coherence: np.ndarray
    """An article's mean cosine with those that name it: high for "Baseball", low for "Member"."""
    lengths: np.ndarray
    """Each article's number of distinct words, divided by the median."""
    terms: np.ndarray
    """The sorted keys of the terms that profiles are made of."""
    idf: np.ndarray
    burstiness: np.ndarray
    """The logarithm of a term's mean count in the articles that have it. Subjects are repeated."""
    profiles: np.ndarray
    title_terms: Rows
    """The terms of each article's title and initials."""
    qualifiers: Rows
    """The terms that tell each article from its namesakes, with the number of articles that have
    each there. The commonest are those of works: "film", "album"."""


def open_gazetteer(files: IndexFiles) -> Gazetteer:
    """That of an open index. The first call for an index makes it."""
    return files.shared(Gazetteer, lambda: _cached(files))


def _cached(files: IndexFiles) -> Gazetteer:
    def made() -> Gazetteer:
        from esa_lucene.naming.building import build_gazetteer

        return build_gazetteer(files)

    def save(data: Path) -> None:
        articles = files.catalog.article_count()
        log.info(f"Reading the names of {articles:,} articles, which happens once for an index.")
        _remove_outdated(folder)
        (data / "source").write_bytes(os.fsencode(files.data.absolute()))
        for name, part in made()._asdict().items():
            part.save(data, name) if isinstance(part, Rows) else np.save(data / name, part)

    folder = cache_folder() / "names" / f"{files.data.name}-{_REVISION}"
    if not folder.exists() and files.catalog.article_count() < _FEWEST_ARTICLES_CACHED:
        return made()
    data = _NAMES.kept(folder, save)
    return Gazetteer._make(
        Rows.load(data, name) if kind is Rows else mapped(data / f"{name}.npy")
        for name, kind in Gazetteer.__annotations__.items()
    )


def _remove_outdated(folder: Path) -> None:
    """Those of indices that are gone or rebuilt, and earlier revisions of this one."""
    index = folder.name.rpartition("-")[0]
    for other in set(folder.parent.glob("data-*")) - {folder}:
        is_gone = any(not Path(os.fsdecode(n.read_bytes())).exists() for n in other.rglob("source"))
        if is_gone or other.name.startswith(index):
            shutil.rmtree(other, ignore_errors=True)
