"""Files, folders and archives as streams of bytes or text. Nothing is unpacked to disk by name."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import re
import shutil
import sys
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Any

from esa_lucene.base.errors import InputError
from esa_lucene.files.tally import Tally

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PathName = str | os.PathLike[str]

MAX_RECORD_CHARACTERS = 50_000_000
TOO_LONG = f"the record is past the limit of {MAX_RECORD_CHARACTERS:,} characters"
_BLOCK_BYTES = 1 << 16
_HEAD_BYTES = 1 << 20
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
_ROOT_TAG = re.compile(
    r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!(?i:doctype)[^\[>]*(?:\[.*?\])?\s*>\s*)*+<(\w+)", re.S
)
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


class DamagedFile(InputError):
    """A file that cannot be read past some point."""


@dataclass
class Entry:
    """A file or an archive's member, decompressed and ready to be read once."""

    place: str
    """How messages name it."""
    name: str
    """Its name below its source, without a compression suffix."""
    stream: IO[bytes]
    head: bytes
    stated_encoding: str | None = None
    file: IO[bytes] | None = None
    """The same bytes, where they lie in a file that can seek."""
    is_member: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def encoding(self) -> str:
        """As stated; else by a byte-order mark; else UTF-8 or, if it is not that, Windows-1252."""
        if self.stated_encoding:
            try:
                b"x".decode(self.stated_encoding, "ignore")
            except LookupError:
                raise InputError(
                    f"There is no encoding {self.stated_encoding!r}. Give --encoding a name such "
                    "as utf-8, utf-16, cp1251 or shift_jis."
                ) from None
            return codecs.lookup(self.stated_encoding).name
        from bs4.dammit import UnicodeDammit

        head = self.head
        if len(head) >= _HEAD_BYTES:  # It may end inside a character.
            ends = (at for at in range(_HEAD_BYTES - 2, 4, -2) if head[at : at + 2].isascii())
            head = head[: next(ends, 4)]
        # It warns of replacing characters in a copy that is never used.
        logging.getLogger(UnicodeDammit.__module__).setLevel(logging.ERROR)
        decoded = UnicodeDammit(head, user_encodings=["utf-8", "windows-1252"])
        known = decoded.original_encoding or ""
        return known if known.startswith(("utf-16", "utf-32", "windows-1252")) else "utf-8"

    @property
    def undecodable(self) -> str:
        return f"the text is not {self.encoding}. Name its encoding, as in --encoding cp1252"

    @cached_property
    def opening(self) -> str:
        """The first characters, for telling formats apart."""
        return self.head[:_BLOCK_BYTES].decode(self.encoding, "replace").lstrip("\ufeff").lstrip()

    @cached_property
    def root_tag(self) -> str:
        """Of XML, HTML or SGML."""
        return found[1] if (found := _ROOT_TAG.match(self.opening)) else ""

    @property
    def is_plain_text(self) -> bool:
        marked_up = self.root_tag and (
            self.suffix in (".xml", ".sgm", ".sgml", ".html", ".htm")
            or self.root_tag.lower() in ("html", "svg", "doc")
            or self.opening[:9].lower().startswith(("<!doctype", "<?"))
        )
        binary = (
            not self.head or "\0" in self.opening or self.opening.startswith(("%PDF", "{\\rtf"))
        )
        return self.suffix == ".txt" or not (binary or marked_up)

    def text(self) -> IO[str]:
        """Bytes that are not text become lone surrogates: see `is_text`."""
        return io.TextIOWrapper(self.stream, self.encoding, "surrogateescape")

    def whole_text(self) -> str | None:
        """Cut just past the limit for a record. None if it cannot be decoded."""
        try:
            text = self.text().read(MAX_RECORD_CHARACTERS + 1).removeprefix("\ufeff")
        except UnicodeError:
            return None
        return text if is_text(text) else None

    def lines(self, tally: Tally) -> Iterator[tuple[int, str]]:
        text, number = self.text(), 0
        if self.opening[1:40:2].count("\0") > 3:
            raise InputError(f"{self.place}: {self.undecodable.replace('cp1252', 'utf-16-le')}.")
        try:
            while line := text.readline(MAX_RECORD_CHARACTERS + 1):
                number += 1
                if len(line) <= MAX_RECORD_CHARACTERS and is_text(line):
                    yield number, line.removeprefix("\ufeff")
                    continue
                cause = self.undecodable if len(line) <= MAX_RECORD_CHARACTERS else TOO_LONG
                tally.bad(f"{self.place}, line {number:,}", cause)
                while line and not line.endswith("\n"):
                    line = text.readline(_BLOCK_BYTES)
        except (DamagedFile, UnicodeError) as error:
            raise self.damaged(error, number) from error

    def damaged(self, error: Exception, line: int) -> DamagedFile:
        cause = self.undecodable if isinstance(error, UnicodeError) else error.__cause__ or error
        return DamagedFile(f"{self.place} is cut short or damaged after line {line:,} ({cause})")

    def seekable(self) -> IO[bytes]:
        """For the formats that are read from their end."""
        if not self.file:
            self.file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the entry)
            weakref.finalize(self, self.file.close)
            shutil.copyfileobj(self.stream, self.file)
        self.file.seek(0)
        return self.file


class _Guarded(io.RawIOBase):
    """Gives back the head that was looked at, and names the file in which a read fails."""

    def __init__(self, stream: Any, place: str) -> None:
        self._stream, self._place = stream, place
        self.head = b""
        self._failure: Exception | None = None
        while len(self.head) < _HEAD_BYTES and (more := self._read(_BLOCK_BYTES)):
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


def entries(
    stream: IO[bytes], place: str, name: str, encoding: str | None, file: IO[bytes]
) -> Generator[Entry, None, None]:
    """The stream itself or, for a tar or zip archive, each member. `file` has the same bytes."""
    entry = _decompressed(stream, place, name, encoding, file if file.seekable() else None)

    def member(content: Any, inner: str) -> Entry:
        return replace(_decompressed(content, f"{place}: {inner}", inner, encoding), is_member=True)

    try:
        if entry.head[257:262] == b"ustar" and b"\0" in entry.head[:257]:
            with tarfile.open(fileobj=entry.stream, mode="r|", bufsize=_BLOCK_BYTES) as tar:
                for info in tar:
                    if info.isfile() and not is_hidden(info.name):
                        yield member(tar.extractfile(info), info.name.removeprefix("./"))
                # tarfile takes an archive that is cut inside a header for a whole one.
                if not tar.fileobj or not tar.fileobj.read(1):
                    raise EOFError("the archive has no end marker")
            while entry.stream.read(_BLOCK_BYTES):  # The checksum comes last.
                pass
        elif entry.suffix == ".zip":
            with zipfile.ZipFile(entry.seekable()) as archive:
                for inner in wanted_names(sorted(archive.namelist())):
                    if not inner.endswith("/"):
                        yield member(archive.open(inner), inner)
        else:
            yield entry
    except (*_DAMAGE, RuntimeError) as error:
        raise DamagedFile(f"{place} is cut short or damaged ({error})") from error


def _decompressed(
    stream: Any, place: str, name: str, encoding: str | None, file: IO[bytes] | None = None
) -> Entry:
    raw = _Guarded(stream, place)
    for magic, opener in _OPENERS.items():
        if re.match(magic, raw.head):
            raw, file = _Guarded(opener(io.BufferedReader(raw, _BLOCK_BYTES)), place), None
            break
    buffered = io.BufferedReader(raw, _BLOCK_BYTES)
    return Entry(place, _COMPRESSED.sub("", name), buffered, raw.head, encoding, file)


def wanted_names(names: Iterable[str]) -> list[str]:
    """Without hidden files, and without the queries and judgments beside a BEIR corpus."""
    names = [name for name in names if not is_hidden(name)]
    corpora = filter(None, (re.fullmatch(r"(.*/|)corpus\.jsonl(\.\w+)?", name) for name in names))
    beside = tuple(found[1] + side for found in corpora for side in ("queries.jsonl", "qrels/"))
    return [name for name in names if not name.startswith(beside)]


def is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(part in _CLUTTER or (part[0] == "." and part != "..") for part in parts)
