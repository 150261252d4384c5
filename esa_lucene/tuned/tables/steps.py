"""The tables in their order, and the keys that say whether a stored one follows the recipe."""

import importlib
import shutil
from contextlib import closing
from dataclasses import asdict

from esa_lucene.base.machine import return_freed_memory, thread_count
from esa_lucene.base.store import Staging, digest
from esa_lucene.base.writing import sync
from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.recipes.recipe import Recipe


def table_keys(recipe: Recipe) -> dict[str, str]:
    """For each table in order, a digest of its settings and of those of all before it."""
    keys, key = {}, ""
    for name, settings in asdict(recipe.tables).items() if recipe.tables else ():
        if settings:
            keys[name] = key = digest([key, settings])[:16]
    return keys


def prepare_tables(recipe: Recipe) -> None:
    """Before the long part of a build: fail now if the tables could not be made."""
    if recipe.has_wordnet:
        from esa_lucene.resources.wordnet import wordnet_path

        wordnet_path()


def make_tables(staging: Staging, analyzer: Analyzer, recipe: Recipe, ks: list[int]) -> None:
    """Make each table that is not yet a finished stage under its key.

    A table is made by the function `store` of the module that has its name.
    """
    from threadpoolctl import threadpool_limits

    for name, key in table_keys(recipe).items():
        if staging.stages.get(name) == key:
            continue
        return_freed_memory()
        step = importlib.import_module(f"{__package__}.{name}")
        shutil.rmtree(folder := table_folder(staging.data, name), ignore_errors=True)
        folder.mkdir(parents=True)
        files = IndexFiles(staging.data, analyzer, has_links=False)
        # BLAS would count the machine's cores, not a container's.
        with closing(files), threadpool_limits(thread_count()):
            step.store(folder, files, recipe, ks)
        sync(folder)
        staging.finish_stage(name, key)
