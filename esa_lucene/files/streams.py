"""Files, folders and archives as streams of bytes or text. Nothing is unpacked to disk by name."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

import webencodings

from esa_lucene.errors import InputError
from esa_lucene.progress import log

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PathName = str | os.PathLike[str]

MAX_RECORD_CHARACTERS = 50_000_000
TOO_LONG = f"the record is past the limit of {MAX_RECORD_CHARACTERS:,} characters"
NOT_UTF8 = "the text is neither UTF-8 nor UTF-16 with a byte-order mark. Save the file as UTF-8"
_HEAD_BYTES = 1 << 16
_OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_DAMAGE = (
    *(EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(tarfile.TarError, zipfile.BadZipFile),
)
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_MOST_WARNINGS = 10


class DamagedFile(InputError):
    """A file that cannot be read past some point."""


class BadRecords:
    """Stops at a record that cannot be read or, with `skip`, counts it."""

    def __init__(self, skip: bool = False, can_skip: bool = True) -> None:
        self.skip = skip
        self._remedy = " Mend it, or pass --skip-bad to go on without it." if can_skip else ""
        self.count = 0

    def report(self, place: str, cause: str) -> None:
        if not self.skip:
            raise InputError(f"{place}: {cause}.{self._remedy}")
        self.count += 1
        if self.count <= _MOST_WARNINGS:
            log.warning("Skipped %s: %s.", place, cause)


@dataclass
class Entry:
    """A file or an archive's member, decompressed and ready to be read once."""

    place: str
    """How messages name it."""
    name: str
    """Its own name, without a compression suffix."""
    stream: IO[bytes]
    head: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def opening(self) -> str:
        """The first characters, for telling formats apart."""
        return webencodings.decode(self.head, "utf-8")[0].lstrip()

    def text(self) -> IO[str]:
        """Bytes that are not text become lone surrogates: see `is_text`."""
        _, encoding = webencodings.decode(self.head[:3], "utf-8")
        return io.TextIOWrapper(self.stream, encoding.name, "surrogateescape")

    def lines(self, bad: BadRecords | None = None) -> Iterator[tuple[int, str]]:
        """Numbered lines. With no `bad`, nothing can be skipped."""
        text, number = self.text(), 0
        try:
            while line := text.readline(MAX_RECORD_CHARACTERS + 1):
                number += 1
                if len(line) <= MAX_RECORD_CHARACTERS and is_text(line):
                    yield number, line.removeprefix("\ufeff")
                    continue
                cause = NOT_UTF8 if len(line) <= MAX_RECORD_CHARACTERS else TOO_LONG
                if bad is None:
                    raise InputError(f"{self.place}, line {number:,}: {cause}.")
                bad.report(f"{self.place}, line {number:,}", cause)
                while line and not line.endswith("\n"):
                    line = text.readline(_HEAD_BYTES)
        except (DamagedFile, UnicodeDecodeError) as error:
            raise self.damaged(error, number) from error

    def damaged(self, error: Exception, line: int) -> DamagedFile:
        cause = error.__cause__ or error
        return DamagedFile(f"{self.place} is cut short or damaged after line {line:,} ({cause})")

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For the formats that are read from their end."""
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


class _Guarded(io.RawIOBase):
    """Gives back the head that was looked at, and names the file in which a read fails."""

    def __init__(self, stream: Any, place: str) -> None:
        self._stream, self._place = stream, place
        self.head = b""
        self._failure: Exception | None = None
        while len(self.head) < _HEAD_BYTES and (more := self._read(_HEAD_BYTES)):
            self.head += more
        self._unread = memoryview(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread[: len(buffer)] or self._read(len(buffer))
        self._unread = self._unread[len(buffer) :]
        if not data and self._failure:
            message = f"{self._place} is cut short or damaged ({self._failure})"
            raise DamagedFile(message) from self._failure
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        # The failure waits until all that came before it has been read.
        try:
            return b"" if self._failure else self._stream.read1(size)
        except _DAMAGE as error:
            self._failure = error
        except DamagedFile as error:
            self._failure = Exception(error.__cause__ or error)
        return b""


def is_text(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def list_files(sources: Iterable[Path]) -> list[tuple[Path, str]]:
    """Each file once, with its name below its source. A folder goes in name order."""
    files: dict[Path, tuple[Path, str]] = {}
    for source in sources:
        if not source.exists():
            raise InputError(f"There is no file or folder {source}.")
        if not source.is_dir() and not source.is_file():
            raise InputError(f"{source} is not a file: a source is read twice. Save it first.")
        found = _below(source) if source.is_dir() else [source]
        if not found:
            raise InputError(f"The folder {source} holds no files.")
        for path in found:
            name = path.relative_to(source).as_posix() if source.is_dir() else path.name
            files.setdefault(path.resolve(), (path, name))
    return list(files.values())


def entries(file: IO[bytes], place: str, name: str) -> Generator[Entry, None, None]:
    """The file itself or, for a tar or zip archive, each of its members."""
    entry = decompressed(file, place, name)
    try:
        if entry.head[257:262] == b"ustar" and b"\0" in entry.head[:257]:
            with tarfile.open(fileobj=entry.stream, mode="r|", bufsize=_HEAD_BYTES) as tar:
                for member in tar:
                    if member.isfile() and not _is_hidden(member.name):
                        own = member.name.removeprefix("./")
                        yield decompressed(tar.extractfile(member), f"{place}: {own}", own)
                # tarfile takes an archive that is cut inside a header for a whole one.
                if not tar.fileobj or not tar.fileobj.read(1):
                    raise EOFError("the archive has no end marker")
            while entry.stream.read(_HEAD_BYTES):  # The checksum comes last.
                pass
        elif entry.suffix == ".zip":
            with zipfile.ZipFile(file) as archive:
                for own in sorted(archive.namelist()):
                    if not own.endswith("/") and not _is_hidden(own):
                        yield decompressed(archive.open(own), f"{place}: {own}", own)
        else:
            yield entry
    except (*_DAMAGE, RuntimeError) as error:
        raise DamagedFile(f"{place} is cut short or damaged ({error})") from error


def decompressed(file: Any, place: str, name: str) -> Entry:
    raw = _Guarded(file, place)
    for magic, opener in _OPENERS.items():
        if re.match(magic, raw.head):
            raw = _Guarded(opener(io.BufferedReader(raw, _HEAD_BYTES)), place)
            break
    return Entry(place, _COMPRESSED.sub("", name), io.BufferedReader(raw, 1 << 20), raw.head)


@contextmanager
def open_entry(path: Path) -> Iterator[Entry]:
    """One file, or standard input for "-"."""
    with ExitStack() as stack:
        if str(path) == "-":
            file, place = sys.stdin.buffer, "standard input"
        elif path.is_dir() or not path.exists():
            raise InputError(f"There is no file {path}.")
        else:
            file, place = stack.enter_context(path.open("rb")), str(path)
        yield decompressed(file, place, path.name)


def _below(folder: Path) -> list[Path]:
    paths, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        again = (real := Path(parent).resolve()) in seen
        seen.add(real)
        folders[:] = [] if again else sorted(name for name in folders if not _is_hidden(name))
        paths += [Path(parent, name) for name in names if not again and not _is_hidden(name)]
    return sorted(path for path in paths if path.is_file())


def _raise(error: OSError) -> None:
    raise error


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(part in _CLUTTER or (part[0] == "." and part != "..") for part in parts)
