"""The files of some sources, read in order, with their progress and their fingerprint."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

from esa_lucene.errors import InputError
from esa_lucene.files.streams import BadRecords, DamagedFile, Entry, PathName, entries, list_files
from esa_lucene.progress import progress_bar

Item = TypeVar("Item")


class Collection:
    def __init__(self, sources: Iterable[Path]) -> None:
        self.files = list_files(sources)
        if not self.files:
            raise InputError("Give at least one source: a file or a folder.")

    def fingerprint(self) -> str:
        """Covers each file's name too, since a text file's name is its title."""
        whole = hashlib.sha256()
        for path, name in self.files:
            with path.open("rb") as file:
                whole.update(name.encode(errors="replace") + b"\0")
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()

    def read(
        self, reader: Callable[[Entry], Iterable[Item]], bad: BadRecords, description: str
    ) -> Iterator[Item]:
        sizes = [path.stat().st_size for path, _ in self.files]
        done = 0
        with progress_bar(description, sum(sizes), unit="B") as bar:
            for (path, name), size in zip(self.files, sizes, strict=True):
                with path.open("rb") as file:
                    for count, item in enumerate(_items(file, str(path), name, reader, bad)):
                        if count % 200 == 0:
                            bar.update(done + file.tell() - bar.n)
                        yield item
                done += size
                bar.update(done - bar.n)


def source_paths(sources: PathName | Iterable[PathName], out: Path) -> list[Path]:
    """One source or several, as paths. None may hold `out`."""
    names = [sources] if isinstance(sources, str | os.PathLike) else sources
    paths = [Path(name).expanduser() for name in names]
    for source in paths:
        if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
            raise InputError(
                f"{out} is inside the source {source}, so it would be read as documents. "
                "Give --out a folder outside it."
            )
    return paths


def _items(
    file: IO[bytes],
    place: str,
    name: str,
    reader: Callable[[Entry], Iterable[Item]],
    bad: BadRecords,
) -> Iterator[Item]:
    try:
        for entry in entries(file, place, name):
            yield from reader(entry)
    except DamagedFile as error:
        if not bad.skip:
            raise InputError(
                f"{error}. Get the file again, or pass --skip-bad to keep what can be read."
            ) from error
        bad.report(f"the rest of {place}", str(error))
