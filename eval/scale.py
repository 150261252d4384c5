"""Measures how time and memory grow: with the corpus, at the paper's size, and with many pairs."""

import argparse
import itertools
import random
import re
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from measuring import (
    ESA,
    Cost,
    disk_bytes,
    distinct_inputs,
    hardware,
    measure,
    write_pairs,
    write_table,
)

from esa_lucene import Index
from esa_lucene.sources.corpus import Corpus

PAGES = 1_000_000
_NOT_XML = re.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]")
_LETTERS = str.maketrans("0123456789", "abcdefghij")


def wikiprep_pages(corpus: Path) -> Iterator[str]:
    """The corpus over and over, under new titles and at new lengths."""
    articles, choose = list(Corpus([corpus]).pages()), random.Random(0)
    for number, page in zip(range(PAGES), itertools.cycle(articles)):
        copy = number // len(articles)
        title = f"{page.title} {str(copy).translate(_LETTERS)}" if copy else page.title
        text = page.text[: int(len(page.text) * choose.uniform(0.7, 1))] if copy else page.text
        clean = escape("".join(filter(str.isprintable, title)))
        body = escape(_NOT_XML.sub("", text), {"'": "&apos;"}).replace("\n", "\n<h1>More</h1>\n", 1)
        yield f'<page id="{number}">\n<title>{clean}</title>\n<text>{body}</text>\n</page>\n'


def write_dump(corpus: Path, work: Path) -> tuple[Path, int]:
    plain, packed = work / "generated.hgw.xml", work / "generated.tar"
    with plain.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(
            itertools.chain(["<mediawiki>\n"], wikiprep_pages(corpus), ["</mediawiki>"])
        )
    size = plain.stat().st_size
    with tarfile.open(packed, "w") as archive:
        archive.add(plain, plain.name)
    plain.unlink()
    measure(["lbzip2", packed])
    return work / "generated.tar.bz2", size


def row(work: str, cost: Cost, note: str = "") -> list[str]:
    return [work, f"{cost.seconds:,.0f} s", f"{cost.peak_bytes / 1e9:.2f} GB", note]


def rows(corpus: Path, gold: Path, work: Path) -> Iterator[list[str]]:
    first, index = min(corpus.iterdir()), work / "all"
    one = measure([*ESA, "build", first, "--wikipedia", "--out", work / "one"])
    whole = measure([*ESA, "build", corpus, "--wikipedia", "--out", index])
    yield row("`esa build`, the first part", one)
    yield row("`esa build`, all parts", whole, f"{whole.seconds / one.seconds:.1f} times one part")
    words, choose = distinct_inputs(first, 0, 40_000)[1], random.Random(0)
    for count in (100_000, 1_000_000):
        drawn = ((choose.choice(words), choose.choice(words)) for _ in range(count))
        pairs = write_pairs(work / "pairs.tsv", drawn)
        cost = measure([*ESA, "score", "--pairs", pairs, "--index", index])
        yield row(f"`esa score --pairs`, {cost.output.count(chr(10)):,} pairs of words", cost)
    # In a process of its own: a child's peak memory is never below its parent's at the fork.
    made = measure([sys.executable, __file__, "--corpus", corpus, "--dump-into", work])
    dump, size = made.output.splitlines()
    cost = measure([*ESA, "reproduce", "--corpus", dump, "--gold", gold, "--out", work / "report"])
    built = Index.open(work / "report" / "index")
    yield row(
        f"`esa reproduce`, {built.pages['read']:,} generated pages, {int(size) / 1e9:.2f} GB of "
        "Wikiprep XML in a `.tar.bz2`",
        cost,
        f"Two builds and the report. N={built.articles[200]:,} at K=200; "
        f"the index takes {disk_bytes(built.folder) / 1e9:.1f} GB",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a folder of equal parts")
    parser.add_argument("--gold", type=Path)
    parser.add_argument("--dump-into", type=Path, help="only generate the dump (needs lbzip2)")
    parser.add_argument("--out", type=Path, default=Path("eval/results/scale.md"))
    options = parser.parse_args()
    if options.dump_into:
        print(*write_dump(options.corpus, options.dump_into), sep="\n")
        return
    if not options.gold:
        parser.error("--gold is needed")
    with tempfile.TemporaryDirectory() as work:
        measured = list(rows(options.corpus, options.gold, Path(work)))
    note = f"Written by `eval/scale.py` in one run. {hardware()}."
    write_table(
        options.out, "The `paper` recipe", note, ["Work", "Time", "Peak memory", "Note"], measured
    )


if __name__ == "__main__":
    main()
