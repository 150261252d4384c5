"""Measures every recipe and its peers on every task, through the harness of `esa eval`.

It needs the `benchmark` dependency group, and downloads the dense baselines.
"""

import argparse
from pathlib import Path
from typing import Any

from encoders import MiniLM
from measuring import markdown_table

from esa_lucene import ESA, build_index
from esa_lucene.base import log
from esa_lucene.evaluation import Results, as_method, evaluate_all
from esa_lucene.report.parts import cell_text

SETS = (
    *("wordsim353", "mturk287", "stsb", "semrel", "sts2012", "lee50", "agnews", "cisi"),
    *("men", "simlex999", "sts2013", "newsgroups", "cranfield"),
)


def markdown(results: Results) -> str:
    table = results.table()
    rows = [[cell_text(cell).strip() for cell in row] for row in table.rows]
    return f"{markdown_table(table.header, rows)}\n{table.caption}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--indexes", type=Path, default=Path("indexes/accuracy"))
    parser.add_argument("--out", type=Path, default=Path("eval/results/accuracy.md"))
    options = parser.parse_args()
    log.setLevel("INFO")

    def model(recipe: str, k: int = 200) -> ESA:
        folder = options.indexes / recipe
        build_index(options.corpus, folder, ks=[k], recipe=recipe, wikipedia=True, reuse=True)
        return ESA.open(folder)

    paper, tuned = model("paper"), model("tuned")
    methods: dict[str, Any] = {
        "tuned": tuned,
        "paper": paper,
        "paper, wikidef": as_method(paper, enrichment="wikidef"),
        "gabrilovich": model("gabrilovich", 100),
        "TF-IDF": "tfidf",
        "BM25": "bm25",
        "MiniLM": MiniLM(),
    }
    results = evaluate_all(methods, SETS, "tuned", gold=options.gold)
    text = (
        "# Accuracy\n\nWritten by `eval/accuracy.py`, on a corpus of "
        f"{paper.index.pages['read']:,} pages (fingerprint {paper.index.fingerprint[:12]}), "
        f"at K=200; `gabrilovich` has its own minimum of 100 stems.\n\n{markdown(results)}"
    )
    options.out.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
