"""Downloads the paper's dump, the benchmarks and WordNet into a cache folder.

A file gets its name only once it is whole: by its checksum or, where none is known, by the
archive's own.
"""

import bz2
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError
from esa_lucene.base.machine import cache_folder, make_writable
from esa_lucene.base.progress import log
from esa_lucene.base.writing import sha256_of
from esa_lucene.resources.download import DownloadError, download
from esa_lucene.resources.wikipedia import edition_named, fetch_edition

MANIFEST = Path(__file__).with_name("downloads.json")
PAPER_DUMP = "wikipedia-2005"


def downloads() -> dict[str, Any]:
    return json.loads(MANIFEST.read_bytes())


def fetch(name: str) -> Path:
    """A folder, or the file of the 2005 dump or WordNet; downloaded unless cached."""
    if edition := edition_named(Path(name)):
        return fetch_edition(edition)
    known = downloads()
    if name.lower() not in known:
        choices = ", ".join([*known, "wikipedia:simple", "wikipedia:en"])
        raise InputError(f"There is nothing called {name!r} to fetch. Choose: {choices}.")
    entry = known[name.lower()]
    title, files, by_hand = entry["title"], entry["files"], entry["by_hand"]
    if not files:
        raise DownloadError(f"{title} has no known download address; {by_hand}.")
    folder = cache_folder() / entry["folder"]
    try:
        paths = [_retrieve(file, folder) for file in files]
    except (OSError, DownloadError) as error:
        addresses = " and ".join(f"{file['name']} from {file['url']}" for file in files)
        raise DownloadError(
            f"Cannot fetch {title}: {error}. Get {addresses} , then {by_hand}."
        ) from error
    return folder if entry["folder"].startswith("gold/") else paths[0]


def _retrieve(file: dict[str, Any], folder: Path) -> Path:
    target, sha256 = folder / file["name"], file.get("sha256")

    def check(draft: Path) -> None:
        if file.get("added_header"):
            draft.write_bytes(draft.read_bytes().partition(b"\n")[2])
        if not sha256:
            _check_archive(draft, target.suffix)
        elif sha256_of(draft) != sha256:
            raise DownloadError("what arrived does not match its checksum")

    if target.exists() and sha256 and sha256_of(target) != sha256:
        target.unlink()
    if not target.exists():
        make_writable(folder)
        download([file["url"], *file.get("mirrors", ())], target, check)
    return target


def _check_archive(path: Path, suffix: str) -> None:
    """Unpack to the end, which finds a file that was cut short, or an error page in its place."""
    log.info("Checking that the archive is whole.")
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                whole = archive.testzip() is None
        else:
            with bz2.open(path) as stream:
                whole = stream.seek(0, os.SEEK_END) > 0
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error):
        whole = False
    if not whole:
        raise DownloadError(f"what arrived is not a whole {suffix} archive")
