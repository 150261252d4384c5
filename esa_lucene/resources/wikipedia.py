"""Fetches one language of Wikimedia's Parquet edition of Wikipedia, from Hugging Face."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.machine import cache_folder, make_writable
from esa_lucene.base.progress import log
from esa_lucene.base.texts import shortened
from esa_lucene.base.writing import sha256_of, sync, write_whole
from esa_lucene.resources.download import DownloadError, size_of

REPOSITORY, DATE = "wikimedia/wikipedia", "20231101"
REVISION = "b04c8d1ceb2f5cd4588862100d08de323dccfbaa"
# At its height a build holds about the bytes of its Parquet files, and this share more for each K.
_ROOM_FOR_A_K = 0.05
_DRAFTS = ".download"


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
    folder = cache_folder() / "corpora" / f"wikipedia-{DATE}.{code}"
    files = _listing(code, folder)
    total = sum(file.size for file in files)
    missing = sum(file.size for file in _missing(files, folder))
    message = "wikipedia:%s of %s has %s in %d files, of which %s remain to be fetched into %s."
    log.info(message, code, DATE, _size(total), len(files), _size(missing), folder)
    # An interrupted build has its room already.
    room = int(total * (1 + _ROOM_FOR_A_K * ks))
    building = {index: room} if index and not any(index.glob("data-*")) else {}
    _check_room({folder: missing} | building)
    if missing:
        make_writable(folder)
        try:
            _download(code, files, folder)
        except Exception as error:  # Each release of the library has another client's errors.
            raise _failure(code, error) from error
    return folder


def _missing(files: list[_File], folder: Path) -> list[_File]:
    return [file for file in files if size_of(folder / file.name) != file.size]


def _download(code: str, files: list[_File], folder: Path) -> None:
    """The library checks only a file's size, so each gets its name after its checksum."""
    from filelock import FileLock
    from huggingface_hub import hf_hub_download

    with FileLock(folder / ".lock"):
        for file in _missing(files, folder):
            name = f"{DATE}.{code}/{file.name}"
            draft = Path(
                hf_hub_download(
                    REPOSITORY,
                    name,
                    repo_type="dataset",
                    revision=REVISION,
                    local_dir=folder / _DRAFTS,
                )
            )
            if size_of(draft) != file.size or (file.sha256 and sha256_of(draft) != file.sha256):
                draft.unlink()
                raise DownloadError(f"{file.name} does not match its checksum")
            sync(draft)
            draft.replace(folder / file.name)
        shutil.rmtree(folder / _DRAFTS, ignore_errors=True)


def _listing(code: str, folder: Path) -> list[_File]:
    """The revision never changes, so it is asked for once."""
    if (kept := folder / ".files.json").exists():
        return [_File(*file) for file in json.loads(kept.read_bytes())]
    try:
        files = _ask_for_listing(code)
    except Exception as error:
        raise _failure(code, error) from error
    if not files:
        raise InputError(
            f"{REPOSITORY} has no Wikipedia {code!r}. Give the code that starts its address, such "
            "as simple, en or de."
        )
    make_writable(folder)
    write_whole(kept, json.dumps(files).encode())
    return files


def _ask_for_listing(code: str) -> list[_File]:
    """`HfApi.list_repo_tree` has no timeout. The largest language fits one page of the answer."""
    from huggingface_hub import constants
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff

    response = http_backoff(
        "GET",
        f"{constants.ENDPOINT}/api/datasets/{REPOSITORY}/tree/{REVISION}/{DATE}.{code}",
        headers=build_hf_headers(),
        timeout=constants.HF_HUB_ETAG_TIMEOUT,
        retry_on_exceptions=(),
    )
    if response.headers.get("X-Error-Code") == "EntryNotFound":
        return []
    hf_raise_for_status(response)
    if "next" in response.links:
        raise DownloadError("the server lists only a part of its files")
    return sorted(
        _File(name, entry["size"], (entry.get("lfs") or {}).get("oid"))
        for entry in response.json()
        if re.fullmatch(r"[\w-]+\.parquet", name := entry["path"].rpartition("/")[2])
    )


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
    from huggingface_hub import constants

    cause = shortened(str(error).strip().partition("\n")[0], 250).rstrip(".")
    if constants.HF_HUB_OFFLINE:
        cause = "it is not in the cache, and HF_HUB_OFFLINE is set. Unset that"
    return DownloadError(
        f"Cannot fetch wikipedia:{code}: {cause}. Or get the folder {DATE}.{code} of the data set "
        f"{REPOSITORY} on Hugging Face by other means, and pass that as the source."
    )


def _size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
