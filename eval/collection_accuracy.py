"""Measures search, duplicates and clusters beside their peers.

It needs the `benchmark` dependency group, and downloads MiniLM.
"""

import argparse
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from accuracy import markdown
from encoders import MiniLM
from measuring import Row, markdown_table
from scipy.sparse import csr_matrix
from short_texts import (
    best_threshold,
    collected,
    dense_duplicates,
    faqs,
    first_hits,
    minhash_duplicates,
    our_duplicates,
    paraphrases,
    precision_recall_f1,
)
from sklearn.metrics import normalized_mutual_info_score

from esa_lucene import ESA
from esa_lucene.collection.clustering import spectral_labels
from esa_lucene.collection.duplicates import THRESHOLD
from esa_lucene.evaluation import CollectionSearch, as_method, evaluate_all, load_dataset
from esa_lucene.evaluation.baselines import TfIdf
from esa_lucene.evaluation.loading import SetOptions, load_tasks

LABELLED = ("agnews", "agnews:tune", "newsgroups")
_FIRST_SCORE = {"position": 0, "feedback": 0, "smoothing": 0}
WITHOUT: dict[str, dict[str, float]] = {
    "no concepts": {"concept_share": 0},
    "no similar hits": {"feedback": 0, "smoothing": 0},
    "words alone": {"concept_share": 0, **_FIRST_SCORE},
    "concepts alone": {"concept_share": 1, **_FIRST_SCORE},
}


def short_questions(esa: ESA, dense: Any, gold: Path) -> Iterator[Row]:
    rated = {"STS-B dev†": "stsb:dev", "STS-B test": "stsb"}
    sets = [paraphrases(title, load_dataset(name, gold)) for title, name in rated.items()]
    for questions in [*faqs(), *sets]:
        queries, texts = [query for query, _ in questions.asked], questions.texts
        with collected(esa, questions.entries) as collection:
            ours = first_hits(collection, questions)
        scores = esa.score_pairs(itertools.product(queries, texts)).reshape(len(queries), -1)
        cosines = dense.unit_vectors(queries) @ dense.unit_vectors(texts).T
        right = map(questions.right, (ours, scores.argmax(1), cosines.argmax(1)))
        yield [questions.title, *map(str, (len(texts), len(queries), *right))]


def duplicates(esa: ESA, dense: Any, gold: Path) -> Iterator[Row]:
    tune, test = load_dataset("stsb:tune", gold), load_dataset("stsb", gold)
    found = {"`esa duplicates`": (our_duplicates(esa, test.texts), THRESHOLD)}
    peers: dict[str, Any] = {"MiniLM": partial(dense_duplicates, dense)}
    peers["MinHash"] = minhash_duplicates
    for name, find in peers.items():
        found[name] = find(test.texts), best_threshold(find(tune.texts), tune)
    for name, (pairs, threshold) in found.items():
        figures = precision_recall_f1(pairs, threshold - 1e-6, test)
        yield [name, f"{threshold:.2f}", *(f"{figure:.3f}" for figure in figures)]


def sorting(esa: ESA, task: Any, dense: Any) -> Iterator[Row]:
    names = set(task.labels)
    with collected(esa, (("", text) for text in task.texts)) as collection:
        given, chosen = collection.cluster(len(names)), collection.cluster()

    def nmi(labels: Any) -> str:
        return f"{normalized_mutual_info_score(task.labels, labels):.3f}"

    def numbers(clusters: list[Any]) -> list[int]:
        of_ids = {id: number for number, cluster in enumerate(clusters) for id in cluster.ids}
        return [of_ids.get(str(at), -1) for at in range(len(task))]

    peers = csr_matrix(dense.unit_vectors(task.texts)), TfIdf().vectors(task.texts)
    theirs = [nmi(spectral_labels(vectors, len(names))) for vectors in peers]
    yield [task.title, f"{len(names)} clusters, NMI", nmi(numbers(given)), *theirs]
    yield [task.title, f"Its own choice of {len(chosen)}, NMI", nmi(numbers(chosen)), "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, default=Path("indexes/accuracy/tuned"))
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("eval/results/collections.md"))
    options = parser.parse_args()
    esa, dense = ESA.open(options.index), as_method(MiniLM())
    methods: dict[str, Any] = {"esa search": CollectionSearch(esa)}
    methods |= {name: CollectionSearch(esa, **less) for name, less in WITHOUT.items()}
    methods |= {"BM25": "bm25", "MiniLM": dense}
    sets = [options.gold / "nfcorpus", "cisi", "cranfield"]
    search = evaluate_all(methods, sets, "esa search", gold=options.gold)
    questions = markdown_table(
        ["Set", "Entries", "Questions", "`esa search`", "`score_pairs`", "MiniLM"],
        short_questions(esa, dense, options.gold),
    )
    pairs = markdown_table(
        ["Method", "Threshold", "Precision", "Recall", "F1"], duplicates(esa, dense, options.gold)
    )
    tasks = (load_tasks(name, SetOptions(options.gold, "topics"))[0] for name in LABELLED)
    rows = [row for task in tasks for row in sorting(esa, task, dense)]
    header = ["Set", "Task", "`tuned`", "MiniLM", "TF-IDF"]
    text = (
        "# Search, duplicates and clusters\n\nWritten by `eval/collection_accuracy.py`, with "
        f"`tuned` at K={esa.k} (corpus fingerprint {esa.index.fingerprint[:12]}).\n\n## Search\n\n"
        f"{markdown(search)}\nNFCorpus is BEIR's test part. Its dev part and Cranfield chose the "
        "settings.\n\n## Short questions to short entries\n\nThe number of questions whose first "
        "hit is right. The last two columns compare a question with every entry. The FAQs and "
        "their questions are model-written, and use other words on purpose. In STS-B the first "
        "sentence of a pair rated 4 or more asks for the second, among all second sentences. "
        f"† A tune set.\n\n{questions}\n## Duplicates\n\nThe pairs of STS-B test that are rated "
        "4.5 or more, sought among all its sentences. A pair that nobody rated counts as wrong, "
        "though many are duplicates, so every precision is too low. Each threshold was chosen on "
        "STS-B train and dev. MiniLM compares all pairs, and MinHash is datasketch's, on words."
        f"\n\n{pairs}\n## Clusters\n\n{markdown_table(header, rows)}\n"
        "The first half of AG News, and Newsgroups, chose the settings. The peers' vectors "
        "go through the same spectral clustering, without its last step.\n"
    )
    options.out.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
