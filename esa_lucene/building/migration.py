"""Brings an index's tables up to date with today's recipe, from what the index stores."""

import re
import shutil
from typing import Any

from esa_lucene.base.arrays import mapped
from esa_lucene.base.progress import log
from esa_lucene.base.store import Build, Staging, digest
from esa_lucene.index.layout import ARTICLE_TABLE, CATALOG, INDEX_STORE, SAMPLE, TABLES
from esa_lucene.index.manifest import Index
from esa_lucene.recipes.released import released_kind
from esa_lucene.tuned.tables.steps import make_tables, prepare_tables, table_keys

_FROM_THE_CORPUS = re.compile(rf"{ARTICLE_TABLE}|{CATALOG}|{SAMPLE}/.+|k[0-9]+[/-].+")
_LISTED_IN_THE_CATALOG = {"synsets", "usage", "topics"}


def up_to_date(index: Index) -> Index:
    """The index itself, or the same with those tables made again that its recipe has changed.

    The change appears whole or not at all, and an interrupted one is taken up where it stopped.
    """
    if index.table_keys == (wanted := table_keys(index.recipe)):
        return index
    prepare_tables(index.recipe)
    with INDEX_STORE.updating(index.build, digest(wanted), "esa score a b --index") as staging:
        if staging:
            log.warning(
                "Updating the index in %s to this release's tuned recipe. It happens once, needs "
                "no corpus, and takes up to a few minutes.",
                index.folder,
            )
            if "kept" not in staging.stages:
                _take_over(staging, index, wanted)
            staging.known = {name: index.build.files[name] for name in staging.stages["kept"]}
            make_tables(staging, index.analyzer(), index.recipe, list(index.articles))
            staging.key = index.key
            staging.details = index.build.details | {"tables": wanted}
            staging.details["first_built"] = index.first_built or _first_built(index.build)
    return up_to_date(Index.open(index.folder))


def _take_over(staging: Staging, index: Index, wanted: dict[str, str]) -> None:
    """Start from the files that the corpus gave, and from the tables that are still right."""
    right = {name: key for name, key in index.table_keys.items() if wanted.get(name) == key}
    tables = tuple(f"{TABLES}/{name}/" for name in right)
    kept = [n for n in index.build.files if _FROM_THE_CORPUS.fullmatch(n) or n.startswith(tables)]
    staging.start_over()
    # If it will be written to, a link will not do.
    if _LISTED_IN_THE_CATALOG & wanted.keys() - right.keys():
        kept.remove(CATALOG)
        shutil.copyfile(index.data / CATALOG, staging.data / CATALOG)
    staging.link(index.build, kept)
    staging.stages |= right
    staging.finish_stage("kept", kept)


def _first_built(build: Build) -> dict[str, Any]:
    """What the keys of the build, and of collections and TSA models on it, were made from."""
    record: dict[str, Any] = {"format_version": build.format_version}
    if released_kind(build.details["recipe"]) == "layered":
        tables = (mapped(build.data / f"topics/{n}.npy") for n in ("usual", "terms"))
        record["topics_and_words"] = sum(map(len, tables))
    return record
