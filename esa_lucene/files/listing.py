"""The files of some sources, read in order, with their progress and their fingerprint."""

import hashlib
import io
import json
import os
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, TypeVar

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import progress_bar
from esa_lucene.files.cells import cell_text
from esa_lucene.files.containers import frame_table
from esa_lucene.files.streams import DamagedFile, Entry, PathName, is_hidden, unpacked, wanted_names
from esa_lucene.files.tally import TableWithoutText, Tally, UnclearColumns, UnreadFile

Item = TypeVar("Item")
Sources = PathName | Iterable[PathName]


class SourceFile(NamedTuple):
    path: Path | None
    """None for standard input."""
    name: str
    """Its name below its source."""
    place: str
    """How messages name it."""

    def open(self) -> AbstractContextManager[Any]:
        return self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer)

    def size(self) -> int:
        return self.path.stat().st_size if self.path else 0

    def state(self) -> Hashable:
        """It changes when the file does, and always for a pipe."""
        if not (self.path and self.path.is_file()):
            return os.urandom(8).hex()
        return str(self.path.resolve()), self.size(), self.path.stat().st_mtime_ns


class SourceFiles:
    """Files, folders, pipes, and "-" for standard input.

    With `again` they can be read more than once, for which a pipe is first saved to a file.
    `language` says which encodings are likely, and may be set until the reading starts.
    """

    def __init__(
        self,
        sources: Sources,
        encoding: str | None = None,
        again: bool = False,
        language: str = "en",
    ) -> None:
        self.paths = source_paths(sources)
        if not self.paths:
            raise InputError("Give at least one source: a file or a folder.")
        self.files = [self._lasting(file) if again else file for file in _list_files(self.paths)]
        self.is_one_file = len(self.paths) == 1 and not self.paths[0].is_dir()
        self._encoding, self.language = encoding, language
        self.fingerprint_read = ""
        """As `fingerprint`, of the files as the last whole `read` found them."""
        self.reading = 0
        """The number of the file that `read` is at."""
        self._digests: dict[Hashable, bytes] = {}

    @classmethod
    def of_bytes(cls, content: bytes, name: str, language: str = "en") -> Self:
        """One file that has only been sent or made. Its name is no path."""
        files = cls("-", language=language)
        files.files = [files._saved(io.BytesIO(content), name)]
        return files

    @classmethod
    def of_frame(cls, frame: Any) -> Self:
        """A data frame, as a file that can be read again."""
        records = (row.cells for row in frame_table(frame).rows)
        lines = (json.dumps({name: cell_text(v) for name, v in row.items()}) for row in records)
        return cls.of_bytes("\n".join(lines).encode(), "data frame.jsonl")

    def check_outside(self, out: Path) -> None:
        for source in self.paths:
            if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
                raise InputError(
                    f"{out} is inside the source {source}, so it would be read as documents. "
                    "Give --out a place outside it."
                )

    def fingerprint(self) -> str:
        """Of the names and the bytes of files that can be read `again`."""
        return self._fingerprint(list(map(self._digest, self.files)))

    def states(self) -> list[Hashable]:
        """Quicker than `fingerprint`."""
        return [source.state() for source in self.files]

    def glance(self, source: SourceFile) -> Iterator[Entry]:
        """A file's entries, as far as they can be read. `read` will report any damage."""
        with suppress(DamagedFile):
            yield from self._entries(source)

    def read(
        self,
        reader: Callable[[Entry], Iterable[Item]],
        tally: Tally,
        description: str = "",
        first: int = 0,
    ) -> Iterator[Item]:
        """What `reader` finds in each entry. With a `description`, progress is shown.

        An entry for which it raises `UnreadFile` is named and counted or, if alone, an error.
        After `fingerprint`, it sets `fingerprint_read`, and refuses a file that is rewritten.
        """
        digest = self._digest if self._digests else lambda _: b""
        digests = list(map(digest, self.files[:first]))
        total = sum(source.size() for source in self.files[first:])
        with progress_bar(description, total, unit="B") if description else nullcontext() as bar:
            for number, source in enumerate(self.files[first:], first):
                self.reading = number
                digests.append(digest(source))
                size = source.size()
                yield from self._read_file(source, reader, tally, bar)
                # A log may grow. It keeps its earlier digest, so the build is not reused.
                if source.size() <= size and digest(source) != digests[-1]:
                    raise InputError(f"{source.place} changed while it was read. Run this again.")
        self.fingerprint_read = self._fingerprint(digests) if self._digests else ""

    def _read_file(
        self, source: SourceFile, reader: Callable[[Entry], Iterable[Item]], tally: Tally, bar: Any
    ) -> Iterator[Item]:
        cause, is_reported = "the rest of it cannot be read. Get the file again", False
        try:
            for entry in self._entries(source, bar):
                try:
                    is_reported = False
                    yield from self._read_entry(entry, reader, tally)
                except DamagedFile as error:  # An archive's other members may be whole.
                    is_reported = True
                    tally.bad(str(error), cause)
        except DamagedFile as error:
            if not is_reported:  # An archive that is cut inside a member counts once.
                tally.bad(str(error), cause)

    def _read_entry(
        self, entry: Entry, reader: Callable[[Entry], Iterable[Item]], tally: Tally
    ) -> Iterator[Item]:
        alone = self.is_one_file and not entry.is_member
        try:
            yield from reader(entry)
        except UnreadFile as error:
            if alone:
                raise InputError(f"{entry.place}: {error}.") from error
            tally.unread(entry.place, error)
        except UnclearColumns as error:  # A folder of documents may have a spreadsheet too.
            if alone or tally.skip_bad is None:
                raise
            if isinstance(error, TableWithoutText):
                unread = UnreadFile("without text", "it is a table with no column of text")
            elif tally.skip_bad:
                unread = UnreadFile("with unclear columns", "its columns are unclear")
            else:
                raise InputError(f"{error}\nOr pass --skip-bad to go on without it.") from error
            tally.unread(entry.place, unread)

    def _entries(self, source: SourceFile, bar: Any = None) -> Iterator[Entry]:
        on_read, start = (None, 0) if bar is None else (bar.update, bar.n)
        with source.open() as file:
            entry = Entry(file, source.place, source.name, self._encoding, self.language, on_read)
            yield from unpacked(entry)
        if on_read:  # Parquet and zip files are not read as streams.
            on_read(max(0, start + source.size() - bar.n))

    def _digest(self, source: SourceFile) -> bytes:
        if (state := source.state()) not in self._digests:
            with source.open() as file:
                self._digests[state] = hashlib.file_digest(file, "sha256").digest()
        return self._digests[state]

    def _fingerprint(self, digests: list[bytes]) -> str:
        """It covers each file's name too, since a text file's name is its title."""
        names = (source.name.encode(errors="replace") + b"\0" for source in self.files)
        parts = (name + digest for name, digest in zip(names, digests, strict=True))
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def _lasting(self, source: SourceFile) -> SourceFile:
        if source.path and source.path.is_file():
            return source
        with source.open() as pipe:
            return self._saved(pipe, source.name)._replace(place=source.place)

    def _saved(self, stream: IO[bytes], name: str) -> SourceFile:
        folder = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        with (folder / "saved").open("wb") as file:
            shutil.copyfileobj(stream, file)
        return SourceFile(folder / "saved", name, name)


def source_paths(sources: Sources) -> list[Path]:
    names = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [Path(name).expanduser() for name in names]


def _list_files(sources: list[Path]) -> list[SourceFile]:
    """Each file once. A folder goes in name order."""
    files: dict[Path, tuple[Path, SourceFile]] = {}
    for source in sources:
        if str(source) == "-":
            files[source] = source, SourceFile(None, "-", "standard input")
            continue
        if not source.exists():
            raise InputError(f"There is no file or folder {source}.")
        root, names = (
            (source, _below(source)) if source.is_dir() else (source.parent, [source.name])
        )
        if not names:
            raise InputError(f"The folder {source} holds no files.")
        for name in names:
            path = root / name
            files.setdefault(path.resolve(), (root, SourceFile(path, name, str(path))))
    uses = Counter(file.name for _, file in files.values())
    return [
        file._replace(name=f"{root.resolve().name}/{file.name}") if uses[file.name] > 1 else file
        for root, file in files.values()
    ]


def _below(folder: Path) -> list[str]:
    paths, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        again = (real := Path(parent).resolve()) in seen
        seen.add(real)
        folders[:] = [] if again else sorted(name for name in folders if not is_hidden(name))
        paths += [Path(parent, name) for name in names if not again]
    return wanted_names(p.relative_to(folder).as_posix() for p in sorted(paths) if p.is_file())


def _raise(error: OSError) -> None:
    raise error
