"""Builds `tuned` from millions of generated pages, kills the build on its way, and resumes it."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from measuring import ESA, disk_bytes, hardware, measure, write_table

_FILES = 20
_LATE_NAME = re.compile(r"(?<=[a-z,] )[K-Z][a-z]{6,}")


def generate(corpus: Path, pages: int, folder: Path) -> None:
    """As Wikimedia's Parquet. Each copy of the corpus respells some names, so the words grow."""
    from pyarrow import Table, parquet

    from esa_lucene.sources.corpus import Corpus

    articles, characters = list(Corpus([corpus]).pages()), 0
    for part in range(_FILES):
        rows = []
        for number in range(part * pages // _FILES, (part + 1) * pages // _FILES):
            copy, page = number // len(articles), articles[number % len(articles)]
            ending = f"q{chr(ord('a') + copy % 26)}" * bool(copy)
            text = _LATE_NAME.sub(rf"\g<0>{ending}", page.text, 5)
            url, title = "https://en.wikipedia.org/wiki/", f"{page.title} {ending}".strip()
            rows.append({"id": str(number), "url": url, "title": title, "text": text})
            characters += len(text)
        parquet.write_table(Table.from_pylist(rows), folder / f"{part:02}.parquet", 1000)
    print(characters)


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    peak_disk: int
    notes: list[tuple[float, int]]
    """When each note of progress was first seen, and how many files it had read."""


def run(source: Path, out: Path, is_time_to_kill: Callable[[int], bool]) -> Run:
    command = [*ESA, "build", str(source), "--recipe", "tuned", "--out", str(out)]
    process, start = subprocess.Popen(command, stdout=sys.stderr), time.perf_counter()
    notes, last, disk = list[tuple[float, int]](), _progress(out), 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        time.sleep(0.5)
        with suppress(OSError):
            disk = max(disk, disk_bytes(out))
        if (now := _progress(out)) and now != last:
            notes.append((time.perf_counter() - start, now[1][0]))
            last = now
        elif notes and is_time_to_kill(notes[-1][1]):
            os.kill(process.pid, 9)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    return Run(time.perf_counter() - start, ended[2].ru_maxrss * 1024, disk, notes)


def _progress(out: Path) -> list | None:
    with suppress(OSError):
        for stages in out.glob("data-*/stages.json"):
            return json.loads(stages.read_bytes()).get("reading")
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=2_000_000)
    parser.add_argument("--kill-at", type=float, default=0.75, help="a share of the reading")
    parser.add_argument("--generate-into", type=Path, help="only write the pages")
    parser.add_argument("--out", type=Path, default=Path("eval/results/scale.md"))
    options = parser.parse_args()
    if options.generate_into:
        generate(options.corpus, options.pages, options.generate_into)
        return
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as work:
        # In a process of its own: a child's peak memory is never below its parent's at the fork.
        text = int(measure([sys.executable, *sys.argv, "--generate-into", source]).output)
        out = Path(work, "index")
        first = run(Path(source), out, lambda files: files >= options.kill_at * _FILES)
        second = run(Path(source), out, lambda _: False)
        details = json.loads(measure([*ESA, "info", "--index", out, "--json"]).output)
        packed = disk_bytes(Path(source))
    # A note follows its segment, so some of the time before the first new one is no loss.
    lost = first.seconds - first.notes[-1][0] + second.notes[0][0]
    total = first.seconds + second.seconds
    rows = [
        [
            work,
            f"{each.seconds:,.0f} s",
            f"{each.peak_bytes / 1e9:.2f} GB",
            f"{each.peak_disk / 1e9:.1f} GB",
        ]
        for work, each in {"Until it was killed": first, "Resumed, to its end": second}.items()
    ]
    note = (
        f"Written by `eval/large_build.py` in one run. {hardware()}. {details['pages']['read']:,} "
        f"generated pages, with {text / 1e9:.1f} GB of text in {packed / 1e9:.1f} GB of Parquet, "
        f"give N={details['articles']['200']:,} at K=200 and an index of "
        f"{details['bytes'] / 1e9:.1f} GB. The kill came after {first.seconds / total:.0%} of the "
        f"whole time. From the last progress before it to the first after it, {lost:.0f} s went "
        f"by: {lost / total:.1%} of the whole."
    )
    header = ["`esa build --recipe tuned`", "Time", "Peak memory", "Peak disk"]
    write_table(options.out, "`tuned`, killed and resumed", note, header, rows)


if __name__ == "__main__":
    main()
