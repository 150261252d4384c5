"""Measures accuracy and speed in Spanish, beside a multilingual embedding model.

It needs the `benchmark` dependency group and sentence-transformers, and downloads the model.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import hardware, markdown_table

from esa_lucene import ESA, build_index
from esa_lucene.base.tables import cell_shown
from esa_lucene.evaluation import as_method, evaluate_all, load_dataset

_MODEL = "paraphrase-multilingual-MiniLM-L12-v2"
_SETS = ("words-es/words-es.tsv", "stsb-es/stsb-es-test.csv")
_WARM_UP = 100


def rate(job: Callable[[list[Any]], Any], items: list[Any]) -> float:
    """Items a second, after the first few."""
    job(items[:_WARM_UP])
    start = time.perf_counter()
    job(items[_WARM_UP:])
    return (len(items) - _WARM_UP) / (time.perf_counter() - start)


def main() -> None:
    from sentence_transformers import SentenceTransformer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="Spanish articles")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--indexes", type=Path, default=Path("indexes/spanish"))
    parser.add_argument("--out", type=Path, default=Path("eval/results/spanish.md"))
    options = parser.parse_args()

    def model(recipe: str) -> ESA:
        given: Any = {"ks": [200], "recipe": recipe, "wikipedia": True, "language": "es"}
        folder = options.indexes / recipe
        return ESA.open(build_index(options.corpus, folder, reuse=True, **given).folder)

    tuned, dense = model("tuned"), SentenceTransformer(f"sentence-transformers/{_MODEL}")
    methods: dict[str, Any] = {"tuned": tuned, "paper": model("paper"), "TF-IDF": "tfidf"}
    methods["Multilingual MiniLM"] = dense
    # Before the accuracy, which would leave these words in our caches.
    pairs = load_dataset(options.gold / "stsb-es/stsb-es-dev.csv").pairs
    rates = [
        rate(as_method(method).score_pairs, pairs) if name != "TF-IDF" else 0
        for name, method in methods.items()
    ]
    table = evaluate_all(methods, [options.gold / name for name in _SETS], "tuned").table()
    rows = [[cell_shown(cell).strip() for cell in row] for row in table.rows]
    rows.append(["Pairs of sentences a second", *(f"{own:,.0f}" if own else "" for own in rates)])
    text = (
        f"# Spanish\n\nWritten by `eval/spanish.py` in one run, at K=200 on a stand-in corpus of "
        f"{tuned.index.pages['read']:,} Spanish articles. {hardware()}. The embedding model is "
        f"{_MODEL}, on PyTorch. The words are 378 pairs of SemEval-2017 task 2 (Camacho-Collados "
        "et al. 2017). The sentences are STS-B's test part (Cer et al. 2017), machine-translated. "
        "`tuned` is fitted on English sets and on the dev part in Spanish, which is also the text "
        f"that is timed.\n\n{markdown_table(table.header, rows)}\n{table.caption}\n"
    )
    options.out.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
