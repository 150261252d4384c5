"""Measures every recipe on every set, with an ablation of `tuned` and a dense baseline.

It needs the `benchmark` dependency group, and downloads all-MiniLM-L6-v2.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from measuring import markdown_table

from esa_lucene import ESA, build_index
from esa_lucene.evaluation import REPORT_SETS, TUNE_SETS, Dataset, Evaluation, load_dataset
from esa_lucene.evaluation.statistics import Measure
from esa_lucene.recipes.recipe import Recipe, load_recipe
from esa_lucene.spaces.settings import MixtureScoring

DENSE_MODEL = "Xenova/all-MiniLM-L6-v2"
ABLATIONS: dict[str, dict[str, Any]] = {
    "No synsets as concepts": {"synset_share": 0},
    "No articles as concepts": {"synset_share": 1},
    "No contexts": {"article_expansion": 0, "synset_expansion": 0},
    "No synsets, no contexts": {"synset_share": 0, "article_expansion": 0},
    "No related synsets in contexts": {"neighbour_lemma_weight": 0, "neighbour_gloss_weight": 0},
    "No Wikipedia definitions in contexts": {"definition_weight": 0},
    "All senses weigh the same": {"sense_count_power": 0, "sense_rank_power": 0},
    "No cut of each term's vector": {"term_concepts": 0, "synset_term_concepts": 0},
    "A hard cut": {"soft_cut": 0},
    "Norm 1/sqrt(length)": {"length_power": 0.5},
    "No idf or stop list in queries": {"query_idf_power": 0, "common_word_weight": 1},
    "Settings before `esa tune`": vars(MixtureScoring()),
}


class MiniLM:
    """Mean-pooled token vectors, cut at 256 tokens, as sentence-transformers runs it."""

    def __init__(self) -> None:
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        self._model = InferenceSession(hf_hub_download(DENSE_MODEL, "onnx/model.onnx"))
        self._tokenizer = Tokenizer.from_file(hf_hub_download(DENSE_MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)

    def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        vectors = {text: self._embed(text) for text in {text for pair in pairs for text in pair}}
        return np.array([vectors[a] @ vectors[b] for a, b in pairs], float)

    def _embed(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._model.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def measure_of(dataset: Dataset) -> Measure:
    return "pearson" if dataset.name in ("lee50", "sts2012", "sts2013") else "spearman"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--indexes", type=Path, default=Path("indexes/accuracy"))
    parser.add_argument("--out", type=Path, default=Path("eval/results/accuracy.md"))
    options = parser.parse_args()
    datasets = [load_dataset(name, options.gold) for name in (*REPORT_SETS, *TUNE_SETS)]

    def model(recipe: Recipe, k: int = 200) -> ESA:
        folder = options.indexes / recipe.name
        build_index(options.corpus, folder, ks=[k], recipe=recipe, wikipedia=True, reuse=True)
        return ESA.open(folder)

    def run(method: Any, *enrichment: str) -> list[Evaluation]:
        return [Evaluation(own, method.score_pairs(own.pairs, *enrichment)) for own in datasets]

    recipe = load_recipe("tuned")
    unstemmed = Recipe("unstemmed", recipe.indexing.changed({"stemming": False}), recipe.scoring)
    paper, tuned = model(load_recipe("paper")), model(recipe)
    original = model(load_recipe("gabrilovich"), 100)
    runs = {
        "`paper`": run(paper),
        "`paper`, `wikidef`": run(paper, "wikidef"),
        "`gabrilovich`, pruned at 5%": run(original),
        "`gabrilovich`, pruned at 0.5%": run(original.variant(window_threshold=0.005)),
        "`tuned`": run(tuned),
        "all-MiniLM-L6-v2": run(MiniLM()),
    }
    ablated = {label: run(tuned.variant(**changes)) for label, changes in ABLATIONS.items()}
    ablated["No stemming"] = run(model(unstemmed))

    def gains(ours: list[Evaluation], theirs: list[Evaluation]) -> list[str]:
        both = zip(ours, theirs, strict=True)
        return [str(a.gain_over(b, measure_of(a.dataset))) for a, b in both]

    best = runs["`tuned`"]
    header = ["", *(_heading(own) for own in datasets)]
    figures = [
        [name, *(str(e.interval(measure_of(e.dataset))) for e in own)] for name, own in runs.items()
    ]
    leads = [
        [f"`tuned` minus {name}", *gains(best, runs[name])]
        for name in ("`paper`", "all-MiniLM-L6-v2")
    ]
    losses = [[label, *gains(own, best)] for label, own in ablated.items()]
    text = (
        "# Accuracy of the recipes\n\nWritten by `eval/accuracy.py`, on a corpus of "
        f"{paper.index.pages['read']:,} pages (fingerprint {paper.index.fingerprint[:12]}), "
        "at K=200; `gabrilovich` has its own minimum of 100 stems. "
        "Brackets hold 95% bootstrap intervals.\n\n"
        "† A tune set. ‡ Its texts are WordNet's glosses, which flatters `tuned`.\n\n"
        f"{markdown_table(header, figures + leads)}\n## Ablation\n\n"
        f"Each row minus `tuned`, by paired bootstrap.\n\n{markdown_table(header, losses)}"
    )
    options.out.write_text(text, encoding="utf-8")
    print(text)


def _heading(dataset: Dataset) -> str:
    marks = "†" * (dataset.name in TUNE_SETS) + "‡" * dataset.name.startswith("sts")
    return f"{dataset.title}{marks}, {measure_of(dataset).title()}"


if __name__ == "__main__":
    main()
