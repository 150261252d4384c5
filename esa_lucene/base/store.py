"""Folders that hold one finished build, and replace it in a single step.

A build writes into a new `data-…` folder. Renaming the manifest that names this folder is what
finishes it, so a failure at any earlier moment leaves the previous build as it was.
"""

import atexit
import hashlib
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from esa_lucene.base.errors import StoreError
from esa_lucene.base.machine import cache_folder, make_writable
from esa_lucene.base.progress import log
from esa_lucene.base.version import __version__
from esa_lucene.base.writing import sealed, sync, unsealed, write_whole

_DATA_FOLDER = re.compile(r"data-[0-9a-f]{16}-[0-9a-f]{8}")
Stamp = tuple[int, int] | None
_STAGES = "stages.json"
_MANIFEST_FIELDS = {"format_version", "written_by", "key", "data", "details", "files"}
# File managers leave these in any folder that they show.
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}
_SMALL_BYTES = 1 << 18
_WORTH_A_WARNING_BYTES = 1 << 30


@dataclass(frozen=True)
class Build:
    """A finished build: where its files are, and what its maker recorded."""

    folder: Path
    data: Path
    key: str
    """A digest of the sources and the choices that the build was made from."""
    format_version: int
    written_by: str
    details: dict[str, Any]
    files: dict[str, list[int]]
    """The size and CRC-32 of each file."""
    manifest: Path
    stamp: Stamp

    @property
    def is_current(self) -> bool:
        """False once its folder holds another build, or none."""
        return _stamp(self.manifest) == self.stamp


class Staging:
    """A build under way. Stages marked as finished survive an interruption."""

    def __init__(self, data: Path, key: str) -> None:
        self.data = data
        self.key = key
        """To be changed if the sources turn out to have changed."""
        self.stages: dict[str, Any] = {}
        try:
            self.stages = unsealed((data / _STAGES).read_bytes())
        except ValueError:
            self.start_over()
        self.details: dict[str, Any] = {}
        """What the manifest will record."""
        self.known: dict[str, list[int]] = {}
        """The size and CRC-32 of files that need not be read again."""

    def take_over(self, build: Build) -> None:
        """Start from the files of a finished build, which must not be written to."""
        self.known = build.files
        self.link(build, () if self.stages else build.files)

    def link(self, build: Build, names: Iterable[str]) -> None:
        """Share some files with a finished build."""
        for name in names:
            (target := self.data / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                target.hardlink_to(build.data / name)
            except OSError:  # Not every file system has links.
                shutil.copyfile(build.data / name, target)

    def start_over(self) -> None:
        """Drop the stages that were finished, and their files."""
        self.stages = {}
        write_whole(self.data / _STAGES, sealed(self.stages))
        for path in list(self.data.iterdir()):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != _STAGES:
                path.unlink()

    def finish_stage(self, name: str, result: Any = None) -> None:
        self.stages[name] = result
        write_whole(self.data / _STAGES, sealed(self.stages))


@dataclass(frozen=True)
class Store:
    """One kind of stored build, such as the ESA index."""

    noun: str
    manifest: str
    version: int = 1
    checksum_since: int = 0
    """The first format whose manifest has a checksum of its own."""
    command: str = "esa build"
    anew: str = "again"
    """How to run the command in place of a damaged build."""

    def open(self, folder: str | os.PathLike[str]) -> Build:
        """Open a build that is whole. Large files are checked once for each copy of them."""
        build = self._read_manifest(Path(folder).expanduser().absolute())
        for name, (size, _) in build.files.items():
            path = build.data / name
            if not path.is_file() or path.stat().st_size != size:
                raise self.damaged(build.folder, f"{name} is missing or has changed size")
        receipt = _Receipt(build)
        if receipt.is_kept():
            self.verify(build, _SMALL_BYTES)
        else:
            self.verify(build)
            receipt.keep()
        return build

    def stamp(self, folder: Path) -> Stamp:
        """It changes whenever another build is finished in the folder."""
        return _stamp(folder / self.manifest)

    def verify(self, build: Build, largest: float = float("inf")) -> None:
        """Compare the files, up to a size, with their checksums."""
        for name, recorded in build.files.items():
            if recorded[0] <= largest and _size_and_checksum(build.data / name) != recorded:
                raise self.damaged(build.folder, f"{name} fails its checksum")

    def too_new(self, build: Build, cause: Exception) -> StoreError:
        return StoreError(
            f"The {self.noun} in {build.folder} was written by esa-lucene {build.written_by}, with "
            f"a setting that this release ({__version__}) does not know. Upgrade esa-lucene to "
            f"open it. {cause}"
        )

    def damaged(self, folder: Path, cause: str) -> StoreError:
        return StoreError(
            f"The {self.noun} in {folder} is damaged: {cause}. "
            f"Restore it from a copy, or run `{self.command}` {self.anew}."
        )

    @contextmanager
    def staging(self, folder: str | os.PathLike[str], key: str) -> Iterator[Staging]:
        """Make a build that replaces the one in `folder` if the block ends without an error.

        `key` is a hex digest of the build's inputs: an unfinished build with this key is resumed.
        """
        folder = Path(folder).expanduser().absolute()
        try:
            with self._claim(folder), self._staged(folder, key) as staging:
                yield staging
        except OSError as error:
            raise StoreError(
                f"Cannot build the {self.noun} in {folder}: {error}. A finished {self.noun} there "
                f"is unharmed. Make room or choose another --out, then run `{self.command}` again."
            ) from error

    @contextmanager
    def updating(self, build: Build, key: str, command: str) -> Iterator[Staging | None]:
        """As `staging`, for a build that this release must update before it can be used.

        It waits for any other writer, and gives None if that has replaced the build. `command`,
        followed by the folder, is one that would start the update.
        """
        try:
            with self._claim(build.folder, wait=True):
                if not build.is_current:
                    yield None
                    return
                with self._staged(build.folder, digest([key, build.data.name])) as staging:
                    yield staging
        except OSError as error:
            raise StoreError(
                f"The {self.noun} in {build.folder} must be updated once for this release, but "
                f"cannot be written: {error}. It is unharmed. Copy the folder to a place that can "
                f"be written and has room, or have its owner run: {command} {build.folder}"
            ) from error

    def kept(self, folder: Path, make: Callable[[Path], object]) -> Path:
        """The data of a build that can always be made again, as one in the cache can.

        If it is missing or damaged, `make` fills a new folder, while other processes wait.
        """
        with suppress(StoreError):
            return self.open(folder).data
        try:
            make_writable(folder)
            (folder / self._marker).open("a").close()
            return self._made_once(folder, make)
        except (StoreError, OSError) as error:
            log.warning("The %s cannot be kept, so each start makes it anew. %s", self.noun, error)
            return self._made_once(_scratch_folder() / folder.name, make)

    def _made_once(self, folder: Path, make: Callable[[Path], object]) -> Path:
        with self._claim(folder, wait=True):
            with suppress(StoreError):
                return self.open(folder).data
            with self._staged(folder, "") as staging:
                make(staging.data)
        return staging.data

    def check_place(self, folder: Path) -> None:
        """Refuse a place that holds something else."""
        if folder.exists() and not folder.is_dir():
            raise StoreError(f"{folder} is a file. Give --out a new or empty folder.")
        present = {path.name for path in folder.glob("*")} - _CLUTTER
        if present and not present & {self._marker, self.manifest}:
            raise StoreError(
                f"{folder} holds other files and no {self.noun}, so it was left alone. "
                "Give --out a new or empty folder."
            )

    @property
    def _marker(self) -> str:
        return f".{self.manifest}.owner"

    def _read_manifest(self, folder: Path) -> Build:
        if not (stamp := _stamp(path := folder / self.manifest)):
            if (folder / self._marker).exists():
                raise StoreError(
                    f"The {self.noun} in {folder} is unfinished. Wait for its build to end or, if "
                    f"that was interrupted or failed, run `{self.command}` again."
                )
            raise StoreError(
                f"There is no {self.noun} in {folder}. Make one with `{self.command}`."
            )
        try:
            manifest = self._checked_manifest(folder, path.read_bytes())
            if manifest["format_version"] > self.version:
                raise StoreError(
                    f"The {self.noun} in {folder} has format {manifest['format_version']}, newer "
                    f"than this release's {self.version}. Upgrade esa-lucene to open it."
                )
            if not _DATA_FOLDER.fullmatch(manifest["data"]):
                raise ValueError("bad data folder")
            files = {name: [size, crc] for name, (size, crc) in manifest["files"].items()}
            data = folder / manifest["data"]
            versions = manifest["format_version"], manifest.get("written_by", "0.1.0")
            details = manifest["details"]
            return Build(folder, data, manifest["key"], *versions, details, files, path, stamp)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.damaged(folder, f"{self.manifest} cannot be read") from error

    def _checked_manifest(self, folder: Path, content: bytes) -> dict[str, Any]:
        manifest = json.loads(content)
        version = manifest["format_version"]
        # A manifest whose version, or whose checksum's name, is damaged must not pass as old.
        if version < self.checksum_since and manifest.keys() <= _MANIFEST_FIELDS:
            return manifest
        try:
            return unsealed(content)
        except ValueError:
            error = self.damaged(folder, f"{self.manifest} fails its checksum")
            later = f" Upgrade esa-lucene instead if a later release wrote it, in format {version}."
            raise StoreError(f"{error}{later if version > self.version else ''}") from None

    @contextmanager
    def _staged(self, folder: Path, key: str) -> Iterator[Staging]:
        staging = Staging(self._resumable(folder, key), key)
        try:
            yield staging
        except BaseException:
            if not staging.stages:
                shutil.rmtree(staging.data, ignore_errors=True)
            raise
        self._publish(folder, staging)

    @contextmanager
    def _claim(self, folder: Path, wait: bool = False) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.check_place(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / self._marker).exists():  # Only its owner could touch it again.
            (folder / self._marker).touch()
        lock = FileLock(folder / f".{self.manifest}.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            if not wait:
                raise StoreError(
                    f"Another build is writing to {folder}. Wait for it, or choose another --out."
                ) from None
            log.warning("Waiting for another process, which is writing to %s.", folder)
            lock.acquire(blocking=True)
        try:
            yield
        finally:
            lock.release()

    def _resumable(self, folder: Path, key: str) -> Path:
        """The unfinished data folder for `key`, or a new one. Other unfinished ones are removed."""
        # Another release may read or analyze otherwise, so its stages are not taken over.
        prefix = f"data-{digest([key, __version__, self.version])[:16]}-"
        resumed = None
        # A damaged or newer manifest may still be repaired, so only a file that no finished
        # build has marks a folder as safe to take.
        for data in _data_folders(folder):
            if (data / _STAGES).exists() and not self._is_current(folder, data):
                if data.name.startswith(prefix):
                    resumed = data
                else:
                    _remove(data)
        if resumed is None:
            resumed = folder / f"{prefix}{os.urandom(4).hex()}"
            resumed.mkdir()
            write_whole(resumed / _STAGES, sealed({}))
        return resumed

    def _is_current(self, folder: Path, data: Path) -> bool:
        try:
            return self._read_manifest(folder).data == data
        except StoreError:
            return False

    def _publish(self, folder: Path, staging: Staging) -> None:
        sync(staging.data)
        names = (
            path.relative_to(staging.data).as_posix()
            for path in sorted(staging.data.rglob("*"))
            if path.is_file() and path.name != _STAGES and path.suffix != ".part"
        )
        files = {n: staging.known.get(n) or _size_and_checksum(staging.data / n) for n in names}
        manifest = {
            "format_version": self.version,
            "written_by": __version__,
            "key": staging.key,
            "data": staging.data.name,
            "details": staging.details,
            "files": files,
        }
        write_whole(folder / self.manifest, sealed(manifest))
        (staging.data / _STAGES).unlink()
        for data in _data_folders(folder):
            if data != staging.data:
                _remove(data)
        _Receipt(self._read_manifest(folder)).keep()


class _Receipt:
    """A note in the cache that a build's large files, as they now lie on the disk, were checked."""

    def __init__(self, build: Build) -> None:
        large = {name: sums for name, sums in build.files.items() if sums[0] > _SMALL_BYTES}
        states = [(build.data / name).stat() for name in large]
        # Any write moves the change time, which no program can set back.
        marks = [(state.st_ino, state.st_mtime_ns, state.st_ctime_ns) for state in states]
        self._bytes = sum(state.st_size for state in states)
        self._content = digest([large, marks]).encode()
        self._path = cache_folder() / "checked" / digest(str(build.folder.resolve()))[:32]

    def is_kept(self) -> bool:
        try:
            return not self._bytes or self._path.read_bytes() == self._content
        except OSError:
            return False

    def keep(self) -> None:
        try:
            if self._bytes:
                make_writable(self._path.parent)
                write_whole(self._path, self._content)
        except (StoreError, OSError) as error:
            if self._bytes > _WORTH_A_WARNING_BYTES:
                log.warning("%s Until then, every file is checked at each start.", error)


def digest(value: Any) -> str:
    """The SHA-256 of plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@cache
def _scratch_folder() -> Path:
    """It is removed when the process ends."""
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(), ignore_errors=True)
    return Path(folder)


def _stamp(manifest: Path) -> Stamp:
    try:
        state = manifest.stat()
    except OSError:
        return None
    return state.st_ino, state.st_mtime_ns


def _remove(data: Path) -> None:
    """Windows keeps a file that is still open, and a later build then removes it. What is left is
    no build to resume, so its list of stages goes first."""
    with suppress(OSError):
        (data / _STAGES).unlink(missing_ok=True)
        shutil.rmtree(data, ignore_errors=True)


def _data_folders(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if _DATA_FOLDER.fullmatch(path.name)]


def _size_and_checksum(path: Path) -> list[int]:
    size = checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            size += len(block)
            checksum = zlib.crc32(block, checksum)
    return [size, checksum]
