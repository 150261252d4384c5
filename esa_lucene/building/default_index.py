"""The index to use when none is named: that of ESA_INDEX, or else the starter."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from esa_lucene.base.errors import StoreError
from esa_lucene.base.machine import cache_folder, make_writable
from esa_lucene.base.progress import log
from esa_lucene.index.layout import INDEX_STORE


def default_index() -> Path:
    if chosen := chosen_index():
        if not INDEX_STORE.stamp(chosen):
            raise StoreError(
                f"ESA_INDEX names {chosen}, where there is no finished index. Point it at a folder "
                "that `esa build` made, or unset it."
            )
        return chosen
    _announce(folder := starter_folder())
    return made_starter(folder)


def chosen_index() -> Path | None:
    return Path(name).expanduser().absolute() if (name := os.environ.get("ESA_INDEX")) else None


def starter_folder() -> Path:
    """Its number rises when the starter changes. Collections may still need an earlier one."""
    return cache_folder() / "starter-1"


def made_starter(folder: Path) -> Path:
    """Built unless it is whole. Of several processes, one builds and the others wait."""
    if not _is_whole(folder):
        from filelock import FileLock

        from esa_lucene.building.starter import build_starter_index

        make_writable(folder.parent)
        log.warning("Building the starter index. That takes under a minute, only this once.")
        with FileLock(folder.with_suffix(".lock")):
            if not _is_whole(folder):
                build_starter_index(folder)
    return folder


@cache
def _announce(folder: Path) -> None:
    log.warning(
        "Using the starter index in %s, which knows only WordNet. For Wikipedia, run `esa build "
        "wikipedia:simple --recipe tuned`, and name that with --index or ESA_INDEX.",
        folder,
    )


def _is_whole(folder: Path) -> bool:
    with suppress(StoreError):
        return bool(INDEX_STORE.open(folder))
    return False
