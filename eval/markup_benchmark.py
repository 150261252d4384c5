"""Times a whole build from MediaWiki XML, beside programs that only read its markup.

Run it on a quiet Linux machine, with the `benchmark` dependency group.
"""

import argparse
import bz2
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mwparserfromhell
from gensim.corpora.wikicorpus import filter_wiki
from lxml import etree
from measuring import ESA, RATIO_HEADER, faster, hardware, median_seconds, write_table


def repeated(sample: Path, copies: int, dump: Path) -> list[str]:
    """Writes the sample's pages over and over, and returns their markup."""
    opening, tag, rest = bz2.decompress(sample.read_bytes()).decode().partition("<page>")
    pages = tag + rest.rpartition("</page>")[0] + "</page>"
    renamed = (pages.replace("</title>", f" {'x' * copy}</title>") for copy in range(copies))
    dump.write_text(f"{opening}{''.join(renamed)}</mediawiki>", encoding="utf-8")
    return [element.text or "" for _, element in etree.iterparse(dump, tag="{*}text")]


def seconds(read: Callable[[str], Any], texts: list[str]) -> float:
    start = time.perf_counter()
    for text in texts:
        read(text)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=Path, required=True, help="a .xml.bz2 dump")
    parser.add_argument("--copies", type=int, default=20)
    parser.add_argument("--out", type=Path, default=Path("eval/results/speed.md"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        texts = repeated(options.sample, options.copies, dump := Path(work, "dump.xml"))
        name = f"Build at K=200 from {dump.stat().st_size / 1e6:.0f} MB of XML, whole command"
        ours = median_seconds([*ESA, "build", dump, "--k", 200, "--out", Path(work, "index")], 3)
    peers = {
        "mwparserfromhell's `parse`": mwparserfromhell.parse,
        "gensim's `filter_wiki`": filter_wiki,
    }
    rows = [faster(name, ours, peer, seconds(read, texts)) for peer, read in peers.items()]
    note = (
        f"Written by `eval/markup_benchmark.py` in one run, on {options.copies} copies of "
        f"{options.sample.name}. {hardware()}. Each peer has one core, and the pages in memory."
    )
    write_table(options.out, "Markup", note, RATIO_HEADER, rows)


if __name__ == "__main__":
    main()
