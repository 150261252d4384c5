"""Writing that harms nothing: a file appears whole, and a user's file is never replaced."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import InputError

_WAITS_ON_WINDOWS = (0.01, 0.05, 0.2, 0.5, 1.0)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A name for a draft, file or folder, which becomes `target` if the block ends well."""
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        yield draft
        sync(draft)
        _rename(draft, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)


def write_whole(target: Path, content: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(content)


def sync(path: Path) -> None:
    """Wait until a written file, or all in a folder, is on the disk."""
    for written in filter(Path.is_file, (path, *path.rglob("*"))):
        # A link shares a finished file, which may be another user's or in use.
        if written.stat().st_nlink == 1:
            # Windows flushes only a handle that can write.
            with written.open("r+b" if os.name == "nt" else "rb") as file:
                os.fsync(file.fileno())


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses to replace a file while anyone reads it, as a virus scanner briefly does."""
    for wait in _WAITS_ON_WINDOWS if os.name == "nt" else ():
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(wait)
    draft.replace(target)


class Outputs:
    """A command's files in a folder that may hold others.

    A file is the command's while its digest stands in a hidden list beside it. So one that the
    user made, or has edited, is never replaced or removed.
    """

    def __init__(self, folder: Path, command: str) -> None:
        self._folder = folder
        self._list = folder / f".{command}-files"

    def check(self, names: Iterable[str]) -> None:
        """Refuse now what `write` would refuse."""
        places = self._folder, *self._folder.absolute().parents
        nearest = next(place for place in places if place.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} is not a folder that can be written. Choose another.")
        for path in (self._folder / name for name in names):
            if os.path.lexists(path) and not self._is_ours(path):
                raise InputError(
                    f"{path} was not written by this command, or has been edited since, so it was "
                    "left alone. Move it, or choose another place."
                )

    def write(self, files: Mapping[str, bytes], outdated: Iterable[str] = ()) -> None:
        """Write the files, and remove those of `outdated` that are ours and not among them."""
        self.check(files)
        for name, content in files.items():
            with self._writing(name) as draft:
                draft.write_bytes(content)
        for name in set(outdated) - set(files):
            if self._is_ours(self._folder / name):
                (self._folder / name).unlink()

    def writing(self, name: str) -> AbstractContextManager[Path]:
        """A draft, which becomes the file if the block ends well."""
        self.check([name])
        return self._writing(name)

    @contextmanager
    def _writing(self, name: str) -> Iterator[Path]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._folder / name) as draft:
            yield draft
            # First, and by appending, so that no interruption or second run disowns a file.
            if (digest := sha256_of(draft)) not in self._listed():
                with self._list.open("a") as file:
                    file.write(f"{digest}\n")

    def _listed(self) -> str:
        return self._list.read_text("latin-1") if self._list.exists() else ""

    def _is_ours(self, path: Path) -> bool:
        if path.is_symlink() or not path.is_file():
            return False
        return not path.stat().st_size or sha256_of(path) in self._listed()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sealed(fields: dict[str, Any]) -> bytes:
    """The fields as JSON, after a field "checksum" with the SHA-256 of their JSON without it."""
    checksum = hashlib.sha256(_json(fields)).hexdigest()
    return _json({"checksum": checksum} | fields)


def unsealed(content: bytes) -> dict[str, Any]:
    """The fields that `sealed` was given. Raises ValueError if the content has changed since."""
    fields = json.loads(content)
    if not isinstance(fields, dict) or not fields.pop("checksum", None):
        raise ValueError("there is no checksum")
    # Git and FTP may rewrite the line ends of a text file.
    if sealed(fields) != content.replace(b"\r\n", b"\n"):
        raise ValueError("the checksum does not match")
    return fields


def _json(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, indent=1).encode() + b"\n"
