"""Downloads the paper's dump, the benchmarks and WordNet into a cache folder.

A file gets its name only once it is whole: by its checksum or, where none is known, by the
archive's own.
"""

import bz2
import json
import logging
import os
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from esa_lucene.base.cache import cache_folder, make_writable
from esa_lucene.base.errors import ESAError, InputError
from esa_lucene.base.progress import log, progress_bar

MANIFEST = Path(__file__).with_name("downloads.json")
PAPER_DUMP = "wikipedia-2005"
_CHUNK = 1 << 16


class DownloadError(ESAError):
    """Data that could not be fetched. The message says how to get it by hand."""


def downloads() -> dict[str, Any]:
    return json.loads(MANIFEST.read_bytes())


def fetch(name: str) -> Path:
    """A benchmark's folder, or the file of the dump or WordNet; downloaded unless cached."""
    known = downloads()
    if name.lower() not in known:
        raise InputError(f"There is nothing called {name!r} to fetch. Choose: {', '.join(known)}.")
    entry = known[name.lower()]
    title, files, by_hand = entry["title"], entry["files"], entry["by_hand"]
    if not files:
        raise DownloadError(f"{title} has no known download address; {by_hand}.")
    folder = cache_folder() / entry["folder"]
    if not all((folder / file["name"]).exists() for file in files):
        make_writable(folder)
    try:
        paths = [_retrieve(file, folder) for file in files]
    except (OSError, ValueError) as error:
        addresses = " and ".join(f"{file['name']} from {file['url']}" for file in files)
        raise DownloadError(
            f"Cannot fetch {title}: {_cause(error)}. Get {addresses} , then {by_hand}."
        ) from error
    return folder if entry["folder"].startswith("gold/") else paths[0]


def _retrieve(file: dict[str, Any], folder: Path) -> Path:
    import pooch

    def download(url: str, draft: str, _: object) -> None:
        log.info("Fetching %s into %s", url, folder)
        with closing(progress_bar(file["name"], unit="B")) as bar:
            http = pooch.HTTPDownloader(progressbar=_Progress(bar), chunk_size=_CHUNK)
            http(url, draft, None)
        if file.get("added_header"):
            Path(draft).write_bytes(Path(draft).read_bytes().partition(b"\n")[2])
        if "sha256" not in file:
            _check_archive(Path(draft), Path(file["name"]).suffix)

    pooch.get_logger().setLevel(logging.WARNING)
    return Path(
        pooch.retrieve(file["url"], file.get("sha256"), file["name"], folder, downloader=download)
    )


class _Progress:
    """What pooch drives. It tests a bar's truth, which tqdm refuses while the total is unknown."""

    def __init__(self, bar: Any) -> None:
        self._bar = bar
        self.total = 0

    def update(self, size: int) -> None:
        self._bar.total = self.total or None
        self._bar.update(min(size, self.total - self._bar.n) if self.total else size)

    def reset(self) -> None:
        """pooch resets a bar only to fill it again."""

    def close(self) -> None:
        self._bar.close()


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
        raise ValueError(f"what arrived is not a whole {suffix} archive")


def _cause(error: Exception) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the connection broke before the end"
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        return "the server cannot be reached"
    return str(error).partition(". ")[0].rstrip(".")
