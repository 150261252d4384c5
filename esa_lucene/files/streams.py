"""Files, folders and archives as streams of bytes or text. Nothing is unpacked to disk by name."""

import io
import os
import re
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Any

from esa_lucene.base.errors import InputError
from esa_lucene.files.encodings import detect_encoding, named_encoding
from esa_lucene.files.tally import Tally

PathName = str | os.PathLike[str]

MAX_RECORD_CHARACTERS = 50_000_000
TOO_LONG = f"the record is past the limit of {MAX_RECORD_CHARACTERS:,} characters"
_BLOCK_BYTES = 1 << 16
_HEAD_BYTES = 1 << 20
_COMPRESSION = re.compile(rb"\x1f\x8b|BZh[1-9](1AY&SY|\x17rE8P)|\xfd7zXZ\x00|\x28\xb5\x2f\xfd")
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_ROOT_TAG = re.compile(
    r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!(?i:doctype)[^\[>]*(?:\[.*?\])?\s*>\s*)*+<(\w+)", re.S
)
_DUMP_STARTS = b"<mediawiki", b"<gum", b"<?xml"
_DECLARES_ENCODING = re.compile(rb"""(?i)<\?xml[^>]*encoding=["'](?!utf-8)""")
_DEEPEST_ARCHIVE = 3
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}


class DamagedFile(InputError):
    """A file that cannot be read past some point."""


class Entry:
    """A file or an archive's member, decompressed and ready to be read once.

    `place` is how messages name it, and `name` is its name below its source. `language` says which
    encodings are likely. `on_read` is told the size of each block that is taken from `source`.
    """

    def __init__(
        self,
        source: IO[bytes],
        place: str,
        name: str,
        stated_encoding: str | None,
        language: str,
        on_read: Callable[[int], object] | None = None,
        is_member: bool = False,
    ) -> None:
        self.place, self.name, self.is_member = place, _COMPRESSED.sub("", name), is_member
        self.suffix = PurePosixPath(self.name).suffix.lower()
        self.stated_encoding, self.language = stated_encoding, language
        self._file = source if not is_member and source.seekable() else None
        raw = _Guarded(source, place, on_read)
        if _COMPRESSION.match(raw.head):
            from xopen import xopen

            packed: Any = io.BufferedReader(raw, _BLOCK_BYTES)
            raw, self._file = _Guarded(xopen(packed, "rb", threads=0), place), None
        self.head = raw.head
        self.stream: IO[bytes] = io.BufferedReader(raw, _BLOCK_BYTES)

    @property
    def title(self) -> str:
        """Its name, without its folder and its suffix."""
        path = PurePosixPath(self.name)
        return path.stem if re.fullmatch(r"\.[a-z]{1,8}", self.suffix) else path.name

    @cached_property
    def encoding(self) -> str:
        if self.stated_encoding:
            return named_encoding(self.stated_encoding)
        if self.head.startswith(_DUMP_STARTS) and not _DECLARES_ENCODING.match(self.head):
            return "utf-8"  # As XML is, so that one damaged byte spoils no others.
        return detect_encoding(self.head, self.language)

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

    @cached_property
    def is_binary(self) -> bool:
        start = self.opening[:4000]
        # A short text may have a few, such as a terminal's escapes.
        return len(_CONTROL.findall(start)) > len(start) / 30 + 4 * ("\0" not in start)

    @property
    def is_plain_text(self) -> bool:
        marked_up = self.root_tag and (
            self.suffix in (".xml", ".sgm", ".sgml", ".html", ".htm")
            or self.root_tag.lower() in ("html", "svg", "doc")
            or self.opening[:9].lower().startswith(("<!doctype", "<?"))
        )
        odd = not self.head or "\0" in self.opening or marked_up
        return not self.is_binary and (self.suffix == ".txt" or not odd)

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
        try:
            while line := text.readline(MAX_RECORD_CHARACTERS + 1):
                number += 1
                if len(line) <= MAX_RECORD_CHARACTERS and (line.isascii() or is_text(line)):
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
        """In place of `stream`, for the formats that are read from their end."""
        if not self._file:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the entry)
            weakref.finalize(self, self._file.close)
            shutil.copyfileobj(self.stream, self._file)
        self._file.seek(0)
        return self._file


class _Guarded(io.RawIOBase):
    """Gives back the head that was looked at, and names the file in which a read fails."""

    def __init__(self, stream: Any, place: str, on_read: Callable[[int], object] | None = None):
        self._stream, self._place, self._on_read = stream, place, on_read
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
        if self._on_read:
            self._on_read(len(data))
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        # The failure waits until all that came before it has been read.
        try:
            return b"" if self._failure else self._stream.read1(size)
        except DamagedFile as error:
            self._failure = Exception(error.__cause__ or error)
        except Exception as error:  # Each decompressor has errors of its own.
            self._failure = error
        return b""


def is_text(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def unpacked(entry: Entry, depth: int = _DEEPEST_ARCHIVE) -> Iterator[Entry]:
    """The entry itself or, of a tar or zip archive, each member."""
    is_tar = entry.head[257:262] == b"ustar" and b"\0" in entry.head[:257]
    if not depth or not (is_tar or entry.suffix == ".zip"):
        yield entry
        return
    uses: Counter[str] = Counter()
    for inner, content in _members(entry, is_tar):
        uses[inner] += 1
        if uses[inner] > 1:  # An archive may hold a name twice, and a name is a document's id.
            inner = re.sub(r"((\.[^./]*)*)$", rf" ({uses[inner]})\1", inner, count=1)
        name = f"{entry.name}/{inner}" if entry.is_member else inner
        place = f"{entry.place}: {inner}"
        member = Entry(content, place, name, entry.stated_encoding, entry.language, is_member=True)
        yield from unpacked(member, depth - 1)


def _members(entry: Entry, is_tar: bool) -> Iterator[tuple[str, Any]]:
    import tarfile
    import zipfile

    try:
        if is_tar:
            with tarfile.open(fileobj=entry.stream, mode="r|", bufsize=_BLOCK_BYTES) as tar:
                for info in tar:
                    if info.isfile() and not is_hidden(info.name):
                        yield info.name.removeprefix("./"), tar.extractfile(info)
                # tarfile takes an archive that is cut inside a header for a whole one.
                if not tar.fileobj or not tar.fileobj.read(1):
                    raise EOFError("the archive has no end marker")
            while entry.stream.read(_BLOCK_BYTES):  # The checksum comes last.
                pass
            return
        with zipfile.ZipFile(entry.seekable()) as archive:
            wanted = set(wanted_names(archive.namelist()))
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if member.filename in wanted and not member.is_dir():
                    yield member.filename, archive.open(member)
    except (EOFError, OSError, RuntimeError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise DamagedFile(f"{entry.place} is cut short or damaged ({error})") from error


def wanted_names(names: Iterable[str]) -> list[str]:
    """Without hidden files, and without the side files of a BEIR corpus or an export of Slack."""
    names = [name for name in names if not is_hidden(name)]
    corpora = filter(None, (re.fullmatch(r"(.*/|)corpus\.jsonl(\.\w+)?", name) for name in names))
    beside = tuple(found[1] + side for found in corpora for side in ("queries.jsonl", "qrels/"))
    folders = {name.removesuffix("channels.json") for name in names if "channels.json" in name}
    # Slack's messages are in a folder for each channel.
    slack = {folder for folder in folders if f"{folder}users.json" in names}
    return [
        name
        for name in names
        if not name.startswith(beside) and re.sub(r"[^/]*\.json$", "", name) not in slack
    ]


def is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(part in _CLUTTER or re.match(r"\.(?!\.$)|~\$", part) for part in parts)
