"""Measures every recipe and its peers on every task, through the harness of `esa eval`.

It needs the `benchmark` dependency group, and downloads the dense baselines.
"""

import argparse
from pathlib import Path
from typing import Any
from unittest import mock

from encoders import MiniLM, WordLlama
from measuring import markdown_table

from esa_lucene import ESA, build_index
from esa_lucene.base import log
from esa_lucene.base.tables import cell_shown
from esa_lucene.building.default_index import made_starter, starter_folder
from esa_lucene.evaluation import Results, as_method, evaluate_all
from esa_lucene.tuned.layers import Layers

RATED_REPORT_SETS = ("wordsim353", "mturk287", "stsb", "semrel", "sts2012", "lee50")
REPORT_SETS = (*RATED_REPORT_SETS, "agnews", "cisi")
TUNE_SETS = ("men", "simlex999", "sts2013", "newsgroups", "cranfield")
WITHOUT: dict[str, dict[str, float]] = {
    "no alignment": {"alignment_share": 0},
    "no topics": {"topic_share": 0, "short_topic_share": 0},
    "no words in documents": {"word_share": 0},
    "no synsets": {"synset_share": 0},
    "no contexts": {"expansion": 0},
    "all as documents": {"document_words": 1},
}


_ABOUT_WIKIPEDIA = (
    "With no articles, a vector keeps its synsets, topics and words, though the topics, the words' "
    "contexts and their rarity still come from the articles. With no Wikipedia, the index is the "
    "starter, which has WordNet alone."
)


def shares_without_articles(layers: Layers, texts: Any, shares: Any = Layers.shares) -> Any:
    found = shares(layers, texts)
    return found._replace(word_articles=0 * found.words, text_articles=0 * found.words)


def markdown(results: Results) -> str:
    table = results.table()
    rows = [[cell_shown(cell).strip() for cell in row] for row in table.rows]
    return f"{markdown_table(table.header, rows)}\n{table.caption}\n"


def measure_mpnet(gold: Path, out: Path) -> None:
    from sentence_transformers import SentenceTransformer

    mpnet = {"mpnet": SentenceTransformer("sentence-transformers/all-mpnet-base-v2")}
    results = evaluate_all(mpnet, [*RATED_REPORT_SETS, "agnews"], gold=gold)
    about = "Measured by `eval/accuracy.py --mpnet`, on the sets of [accuracy.md](accuracy.md)."
    out.write_text(f"# all-mpnet-base-v2\n\n{about}\n\n{markdown(results)}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--indexes", type=Path, default=Path("indexes/accuracy"))
    parser.add_argument("--out", type=Path, default=Path("eval/results/accuracy.md"))
    parser.add_argument(
        "--mpnet", action="store_true", help="measure only mpnet, which needs torch"
    )
    options = parser.parse_args()
    log.setLevel("INFO")
    if options.mpnet:
        measure_mpnet(options.gold, options.out.with_name("mpnet.md"))
        return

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
        "WordLlama": WordLlama(),
        "MiniLM": MiniLM(),
    }
    results = evaluate_all(methods, REPORT_SETS + TUNE_SETS, "tuned", gold=options.gold)
    parts = {"tuned": tuned} | {name: tuned.variant(**less) for name, less in WITHOUT.items()}
    parts["no Wikipedia"] = ESA.open(made_starter(starter_folder()))
    ablation = evaluate_all(parts, REPORT_SETS, gold=options.gold)
    with mock.patch.object(Layers, "shares", shares_without_articles):
        ablation |= evaluate_all({"no articles": tuned.variant()}, REPORT_SETS, gold=options.gold)
    text = (
        "# Accuracy\n\nWritten by `eval/accuracy.py`, on a corpus of "
        f"{paper.index.pages['read']:,} pages (fingerprint {paper.index.fingerprint[:12]}), "
        "at K=200; `gabrilovich` has its own minimum of 100 stems. MiniLM is all-MiniLM-L6-v2; "
        "[mpnet.md](mpnet.md) has a larger model. The alignment of `tuned` is fitted on "
        "STS-B train and dev, SemRel train and OnWN 2013. MiniLM was not fitted on STS-B."
        f"\n\n{markdown(results)}\n"
        f"## `tuned` without each part\n\n{_ABOUT_WIKIPEDIA}\n\n{markdown(ablation)}"
    )
    options.out.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
