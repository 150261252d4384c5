"""What the benchmarks share: timing a command, inputs from a corpus, and writing a table."""

import os
import platform
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from esa_lucene.base import thread_count
from esa_lucene.sources.corpus import Corpus

ESA = [sys.executable, "-m", "esa_lucene"]
Row = list[str]
_TEXTS, _WORDS = 6000, 40_000


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def measure(command: Sequence[Any], stdin: Path | None = None) -> Cost:
    """Wall time, and the peak resident memory of the largest process (Linux)."""
    print("Running", *command, file=sys.stderr)
    with tempfile.TemporaryFile() as out, (stdin or Path(os.devnull)).open("rb") as source:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        out.seek(0)
        return Cost(seconds, usage.ru_maxrss * 1024, out.read().decode())


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def distinct_pairs(source: Path) -> dict[str, list[tuple[str, str]]]:
    """Pairs of texts from random places in articles, and of common words, each under its name."""
    choose, counts = random.Random(0), Counter[str]()
    passages: dict[str, None] = {}
    for page in Corpus([source]).pages():
        found = re.findall("[A-Za-z]+", page.text)
        counts.update(map(str.lower, found))
        if len(found) >= 60:
            start = choose.randrange(len(found) - 59)
            passages[" ".join(found[start : start + 60])] = None
    common = [word for word, _ in counts.most_common(_WORDS + 100)][100:]
    drawn = {
        "pairs of 60-word texts": choose.sample(list(passages), _TEXTS),
        "pairs of words": choose.sample(common, _WORDS),
    }
    return {name: list(zip(own[::2], own[1::2], strict=True)) for name, own in drawn.items()}


def write_pairs(path: Path, pairs: Iterable[tuple[str, str]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{a}\t{b}\n" for a, b in pairs)
    return path


def hardware() -> str:
    processor = platform.processor()
    with suppress(OSError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{processor}, {thread_count()} cores, {memory:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}"
    )


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def write_table(
    path: Path, title: str, note: str, header: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    """As a section of a page, whose other sections stay."""
    text = f"## {title}\n\n{note}\n\n{markdown_table(header, rows)}"
    page = path.read_text("utf-8") if path.exists() else f"# {path.stem.capitalize()}\n"
    parts = [part.strip() for part in re.split("\n(?=## )", page)]
    sections = {part.partition("\n")[0]: part for part in [*parts, text.strip()]}
    path.write_text("\n\n".join(sections.values()) + "\n", encoding="utf-8")
    print(text)
