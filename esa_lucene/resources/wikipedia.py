"""Fetches one language of Wikimedia's Parquet edition of Wikipedia, from Hugging Face."""

import json
import os
import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from esa_lucene.base.cache import cache_folder, make_writable
from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.progress import log
from esa_lucene.base.texts import shortened
from esa_lucene.base.writing import sha256_of, write_whole
from esa_lucene.resources.download import DownloadError, download, draft_of, size_of

REPOSITORY, DATE = "wikimedia/wikipedia", "20231101"
REVISION = "b04c8d1ceb2f5cd4588862100d08de323dccfbaa"
# At its height a build holds about the bytes of its Parquet files, and this share more for each K.
_ROOM_FOR_A_K = 0.05


class _File(NamedTuple):
    name: str
    size: int
    sha256: str | None


def edition_named(source: Path) -> str | None:
    """The "de" of "wikipedia:de", unless a file has that name."""
    kind, colon, code = str(source).lower().partition(":")
    if kind != "wikipedia" or not colon or os.path.lexists(source):
        return None
    if not re.fullmatch(r"[a-z]+(-[a-z]+)*", code):
        raise InputError(f"{source} names no Wikipedia. Give one such as wikipedia:simple or :en.")
    return code


def fetch_edition(code: str, index: Path | None = None, ks: int = 1) -> Path:
    """The folder of its files, downloaded unless cached. `index` will need room for `ks` Ks."""
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers

    folder = cache_folder() / "corpora" / f"wikipedia-{DATE}.{code}"
    files = _listing(code, folder)
    urls = {
        file: hf_hub_url(
            REPOSITORY, f"{DATE}.{code}/{file.name}", repo_type="dataset", revision=REVISION
        )
        for file in files
        if size_of(folder / file.name) != file.size
    }
    total = sum(file.size for file in files)
    missing = sum(
        file.size - size_of(draft_of(folder / file.name, url)) for file, url in urls.items()
    )
    message = "wikipedia:%s of %s has %s in %d files, of which %s remain to be fetched into %s."
    log.info(message, code, DATE, _size(total), len(files), _size(missing), folder)
    # An interrupted build has its room already.
    room = int(total * (1 + _ROOM_FOR_A_K * ks))
    building = {index: room} if index and not any(index.glob("data-*")) else {}
    _check_room({folder: missing} | building)
    for file, url in urls.items():
        make_writable(folder)
        if size_of(folder / file.name) != file.size:  # Else another process was quicker.
            (folder / file.name).unlink(missing_ok=True)
        try:
            download([url], folder / file.name, partial(_check, file), build_hf_headers())
        except (DownloadError, OSError) as error:
            raise _failure(code, error) from error
    return folder


def _listing(code: str, folder: Path) -> list[_File]:
    """The revision never changes, so it is asked for once."""
    from huggingface_hub import HfApi
    from huggingface_hub.errors import EntryNotFoundError

    if (kept := folder / ".files.json").exists():
        return [_File(*file) for file in json.loads(kept.read_bytes())]
    try:
        tree = HfApi().list_repo_tree(
            REPOSITORY, f"{DATE}.{code}", repo_type="dataset", revision=REVISION
        )
        entries: list[Any] = list(tree)
    except EntryNotFoundError:
        entries = []
    except Exception as error:  # Each release of the library has another client's errors.
        raise _failure(code, error) from error
    files = sorted(
        _File(name, entry.size, entry.lfs.sha256 if entry.lfs else None)
        for entry in entries
        if re.fullmatch(r"[\w-]+\.parquet", name := entry.path.rpartition("/")[2])
    )
    if not files:
        raise InputError(
            f"{REPOSITORY} has no Wikipedia {code!r}. Give the code that starts its address, such "
            "as simple, en or de."
        )
    make_writable(folder)
    write_whole(kept, json.dumps(files).encode())
    return files


def _check(file: _File, draft: Path) -> None:
    if size_of(draft) != file.size or (file.sha256 and sha256_of(draft) != file.sha256):
        raise DownloadError(f"{file.name} does not match its checksum")


def _check_room(needs: dict[Path, int]) -> None:
    by_disk: dict[int, int] = {}
    for place, size in needs.items():
        nearest = next(at for at in (place, *place.absolute().parents) if at.exists())
        disk = nearest.stat().st_dev
        by_disk[disk] = need = by_disk.get(disk, 0) + size
        if need > (free := shutil.disk_usage(nearest).free):
            raise StoreError(
                f"This needs about {_size(need)} on the disk of {place}, which has {_size(free)} "
                "free. Make room, or point ESA_CACHE and --out at a larger disk."
            )


def _failure(code: str, error: Exception) -> DownloadError:
    cause = shortened(str(error).partition("\n")[0], 250).rstrip(".")
    return DownloadError(
        f"Cannot fetch wikipedia:{code}: {cause}. Or get the folder {DATE}.{code} of the data set "
        f"{REPOSITORY} on Hugging Face by other means, and pass that as the source."
    )


def _size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
