"""A report's folder. It may hold other files, and they are never overwritten or removed."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from esa_lucene.errors import InputError

COMMON_FILES = ("results.json", "report.html")


def check_out(
    out: str | os.PathLike[str], files: Iterable[str] = (), owner: str = "report"
) -> None:
    """Refuse a folder that cannot be written, or has one of `files` that `owner` did not write."""
    folder = Path(out).expanduser()
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is not a folder that can be written. Choose another --out.")
    written = _written(folder, owner)
    for name in (*files, *COMMON_FILES):
        path = folder / name
        if os.path.lexists(path) and not _is_unchanged(path, written):
            raise InputError(
                f"{path} was not written by this command, or has been edited since, so it was "
                "left alone. Move it, or choose another --out."
            )


@contextmanager
def replacing(out: Path, files: list[str], owner: str) -> Iterator[Path]:
    """A folder for drafts. Once all are written, they replace the owner's previous report."""
    check_out(out, files, owner)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as name:
        drafts = Path(name)
        yield drafts
        old = _written(out, owner)
        new = {path.name: [_digest(path)] for path in sorted(drafts.iterdir())}
        # Both versions count as ours until the last has moved, so an interruption blocks no rerun.
        both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        _record(both, drafts, _record_file(out, owner))
        for name in new:
            (drafts / name).replace(out / name)
        for path in out.iterdir():
            if path.name not in new and _is_unchanged(path, old):
                path.unlink()
        _record(new, drafts, _record_file(out, owner))


def _record_file(folder: Path, owner: str) -> Path:
    return folder / f".{owner}-files.json"


def _record(digests: dict[str, list[str]], drafts: Path, target: Path) -> None:
    (drafts / target.name).write_text(json.dumps(digests, indent=1) + "\n", encoding="utf-8")
    (drafts / target.name).replace(target)


def _written(folder: Path, owner: str) -> dict[str, list[str]]:
    try:
        return dict(json.loads(_record_file(folder, owner).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _is_unchanged(path: Path, written: dict[str, list[str]]) -> bool:
    return path.name in written and path.is_file() and _digest(path) in written[path.name]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
