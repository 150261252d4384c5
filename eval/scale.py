"""Builds and scores at the size of a whole Wikipedia, from a corpus that is repeated.

It needs Linux, lbzip2 and the `benchmark` dependency group. Each part rewrites its own section of
the results.
"""

import argparse
import itertools
import re
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import psutil
from measuring import ESA, Row, disk_bytes, distinct_pairs, hardware, write_pairs, write_table

from esa_lucene import Index
from esa_lucene.sources.corpus import Corpus

WIKIPREP_PAGES, PARQUET_PAGES, _FILES, _SECONDS_TO_THE_KILL = 1_000_000, 2_000_000, 20, 200
HEADER = ["Work", "Time", "Peak memory", "Without mapped files"]
_NOT_XML = re.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]")
_LATE_NAME = re.compile(r"(?<=[a-z,] )[K-Z][a-z]{6,}")


def repeated(corpus: Path, count: int) -> Iterator[dict[str, str]]:
    """The corpus over and over. Each copy respells its titles and some names, so the words grow."""
    articles = list(Corpus([corpus]).pages())
    for number, page in zip(range(count), itertools.cycle(articles)):
        copy = number // len(articles)
        ending = f"q{chr(ord('a') + copy % 26)}" * bool(copy)
        text = _LATE_NAME.sub(rf"\g<0>{ending}", page.text, 5)
        yield {"id": str(number), "title": f"{page.title} {ending}".strip(), "text": text}


def write_wikiprep(corpus: Path, work: Path) -> Path:
    """As the paper's dump is packed."""
    plain, packed = work / "generated.hgw.xml", work / "generated.tar"
    with plain.open("w", encoding="utf-8", errors="replace") as file:
        file.write("<mediawiki>\n")
        for page in repeated(corpus, WIKIPREP_PAGES):
            title = escape("".join(filter(str.isprintable, page["title"])))
            text = escape(_NOT_XML.sub("", page["text"]), {"'": "&apos;"})
            file.write(f'<page id="{page["id"]}">\n<title>{title}</title>\n')
            file.write(f"<text>{text}</text>\n</page>\n")
        file.write("</mediawiki>")
    with tarfile.open(packed, "w") as archive:
        archive.add(plain, plain.name)
    plain.unlink()
    subprocess.run(["lbzip2", packed], check=True)
    return work / "generated.tar.bz2"


def write_parquet(corpus: Path, work: Path) -> Path:
    """As Wikimedia's edition is packed."""
    from pyarrow import Table, parquet

    (folder := work / "pages").mkdir()
    site = {"url": "https://en.wikipedia.org/wiki/"}
    pages = (page | site for page in repeated(corpus, PARQUET_PAGES))
    for part in range(_FILES):
        rows = list(itertools.islice(pages, PARQUET_PAGES // _FILES))
        parquet.write_table(Table.from_pylist(rows), folder / f"{part:02}.parquet", 1000)
    return folder


def watched(work: str, arguments: list[Any], kill_after: float | None = None) -> Row:
    """The time of an `esa` command, and its highest memory with and without mapped files."""
    command, start = [*ESA, *map(str, arguments)], time.perf_counter()
    resident = own = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                now = process.memory_info()
                resident, own = max(resident, now.rss), max(own, now.rss - now.shared)
                if kill_after and time.perf_counter() - start > kill_after:
                    process.kill()
            time.sleep(0.02)
    if bool(process.returncode) != bool(kill_after):
        raise subprocess.CalledProcessError(process.returncode, command)
    sizes = (f"{size / 1e9:.2f} GB" for size in (resident, own))
    return [work, f"{time.perf_counter() - start:,.0f} s", *sizes]


def paper(options: argparse.Namespace, work: Path) -> tuple[Path, Path, list[Row]]:
    """`paper` on a million pages of Wikiprep XML"""
    dump, report = write_wikiprep(options.corpus, work), work / "report"
    run = ["reproduce", "--corpus", dump, "--gold", options.gold, "--no-stemming", "--out", report]
    return dump, report / "index", [watched("`esa reproduce --no-stemming`, with 20 indices", run)]


def tuned(options: argparse.Namespace, work: Path) -> tuple[Path, Path, list[Row]]:
    """`tuned` on two million pages of Parquet"""
    source, out = write_parquet(options.corpus, work), work / "index"
    build = ["build", source, "--recipe", "tuned", "--out", out]
    killed = watched("`esa build`, until it is killed", build, _SECONDS_TO_THE_KILL)
    return source, out, [killed, watched("`esa build`, resumed to its end", build)]


def scoring(corpus: Path, index: Path, work: Path) -> Iterator[Row]:
    for noun, pairs in distinct_pairs(min(corpus.glob("*.xz"))).items():
        score = ["score", "--pairs", write_pairs(work / "pairs.tsv", pairs), "--index", index]
        yield watched(f"`esa score --pairs`, {len(pairs):,} {noun}", score)


def main() -> None:
    parts: dict[str, Callable[..., tuple[Path, Path, list[Row]]]] = {"paper": paper, "tuned": tuned}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a folder of .jsonl.xz files")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--out", type=Path, default=Path("eval/results/scale.md"))
    options = parser.parse_args()
    for part in [parts[options.only]] if options.only else parts.values():
        with tempfile.TemporaryDirectory() as work:
            source, folder, rows = part(options, Path(work))
            rows += scoring(options.corpus, folder, Path(work))
            packed = disk_bytes(source) if source.is_dir() else source.stat().st_size
            note = (
                f"Written by `eval/scale.py` in one run. {hardware()}. The source takes "
                f"{packed / 1e9:.1f} GB, and the index {disk_bytes(folder) / 1e9:.1f} GB. "
                f"N is {Index.open(folder).articles[200]:,} at K=200."
            )
        write_table(options.out, part.__doc__ or "", note, HEADER, rows)


if __name__ == "__main__":
    main()
