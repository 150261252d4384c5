"""Compares an index with Lucene 3.6's own article counts and scores for the same corpus."""

import argparse
import sys
from pathlib import Path

import numpy as np
from measuring import write_table
from scipy.stats import spearmanr

from esa_lucene import ESA, Index
from esa_lucene.evaluation import load_dataset

FILES = {"wordsim353": "ws353", "mturk287": "mturk287", "sts2012": "onwn2012", "lee50": "lee50"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--index", "--gold", "--expected"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("eval/results/agreement.md"))
    options = parser.parse_args()
    counts = np.loadtxt(options.expected / "article-counts.tsv", int, skiprows=1).tolist()
    articles = Index.open(options.index).articles
    equal = sum(articles.get(k) == count for k, count in counts)
    rows, agrees = [], equal == len(counts)
    for name, file in FILES.items():
        dataset, path = load_dataset(name, options.gold), options.expected / f"{file}.tsv"
        ks = [int(cell.removeprefix("K=")) for cell in path.read_text().partition("\n")[0].split()]
        for k, theirs in zip(ks, np.loadtxt(path, skiprows=1, ndmin=2).T, strict=True):
            with ESA.open(options.index, k) as esa:
                ours = esa.score_pairs(dataset.pairs).round(8)
            rank, gap = spearmanr(ours, theirs).statistic, np.abs(ours - theirs).mean()
            agrees &= bool(rank >= 0.999 and gap <= 0.001)
            rows.append([dataset.title, str(k), f"{rank:.6f}", f"{gap:.6f}"])
    note = f"Written by `eval/agreement.py`. N is equal for {equal} of {len(counts)} values of K."
    header = ["Set", "K", "Rank correlation", "Mean absolute difference"]
    write_table(options.out, "Agreement with Lucene 3.6", note, header, rows)
    sys.exit(0 if agrees else "The scores have moved.")


if __name__ == "__main__":
    main()
