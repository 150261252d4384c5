"""Every name of every article, with what an index tells of how each is used.

It is worked out from the catalog and the postings alone, so any index can have one. It is kept in
the cache, as an index may be read-only.
"""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.base.cache import cache_folder
from esa_lucene.base.progress import log
from esa_lucene.base.writing import replacing
from esa_lucene.index.files import IndexFiles
from esa_lucene.sparse.rows import Rows, mapped

_REVISION = 3
_FEWEST_ARTICLES_CACHED = 2000
# The bits of a sense, which is one name of one article.
QUALIFIED, ALIAS, INITIALS, ACRONYM = 1, 2, 4, 8
FIRST_CAPITAL, LAST_CAPITAL, COMMON_NOUN, PERSON = 16, 32, 64, 128


class Gazetteer(NamedTuple):
    """Articles are numbered by their ordinals, and names by their places in `keys`."""

    keys: np.ndarray
    """Of the names, their words and their beginnings, sorted."""
    uses: np.ndarray
    """For each name, how often abstracts have it in lower case, and capitalised in a sentence."""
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
    """The share of abstracts that name each article."""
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


def open_gazetteer(files: IndexFiles) -> Gazetteer:
    """That of an open index. The first call for an index makes it."""
    return files.shared(Gazetteer, lambda: _cached(files))


def _cached(files: IndexFiles) -> Gazetteer:
    folder = cache_folder() / "names" / f"{files.data.name}-{_REVISION}"
    with suppress(OSError, ValueError, EOFError):
        return _load(folder)
    from esa_lucene.naming.building import build_gazetteer

    if (articles := files.catalog.article_count()) < _FEWEST_ARTICLES_CACHED:
        return build_gazetteer(files)
    log.info(f"Reading the names of {articles:,} articles, which happens once for an index.")
    gazetteer = build_gazetteer(files)
    try:
        _save(gazetteer, folder, files.data)
    except OSError as error:
        if not folder.exists():  # Else another process was sooner.
            log.warning(
                "The names cannot be kept in %s (%s). Set ESA_CACHE to a folder that takes them.",
                folder.parent,
                error.strerror,
            )
    return gazetteer


def _load(folder: Path) -> Gazetteer:
    parts = (
        Rows.load(folder, name) if kind is Rows else mapped(folder / f"{name}.npy")
        for name, kind in Gazetteer.__annotations__.items()
    )
    return Gazetteer._make(parts)


def _save(gazetteer: Gazetteer, folder: Path, source: Path) -> None:
    """Also removes those of indices that are gone or rebuilt, and a damaged one of this."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for note in folder.parent.glob("data-*/source"):
        if (
            place := Path(note.read_text("utf-8", "surrogateescape"))
        ) == source or not place.exists():
            shutil.rmtree(note.parent, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
    with replacing(folder) as draft:
        draft.mkdir()
        (draft / "source").write_text(str(source.absolute()), "utf-8", "surrogateescape")
        for name, part in gazetteer._asdict().items():
            if isinstance(part, Rows):
                part.save(draft, name)
            else:
                np.save(draft / f"{name}.npy", part)
