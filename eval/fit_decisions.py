"""Fits recipes/decisions.json on the tune sets: the odds that a description gives its label, the
chances that a label is right or that none fits, and the chance that a search has an answer.

Labels and entries are withheld, and texts of other sets are mixed in, to give cases that have no
answer. The fit is seeded. It writes the models of the index's recipe or, with --encoder, those for
an encoder.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from itertools import compress, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from everyday import faq, half_withheld, requests, rows_of
from label_accuracy import LabelledSet, load_sets
from scipy.optimize import minimize
from scipy.special import log_softmax
from short_texts import Questions, collected, faqs, paraphrases
from sklearn.linear_model import LogisticRegression

from esa_lucene import ESA
from esa_lucene.classification.classifying import Classifier
from esa_lucene.evaluation import load_dataset
from esa_lucene.evaluation.loading import SetOptions, load_tasks
from esa_lucene.recipes.decisions import DECISIONS, Features, LinearModel
from esa_lucene.recipes.recipe import recipe_json

Weights = dict[str, list[float]]
WRONG, RIGHT, NONE = range(3)
ANY = -2
"""The place of an answer that many documents give."""
_TEXTS, _STRAYS, _QUERIES = 1000, 100, 200
# These shares are taken to have no answer: of queries, and of texts under 4 and under 100 labels.
_WITHOUT_AN_ANSWER, _WITHOUT_A_LABEL = 0.4, (0.22, 0.06)
random = np.random.default_rng(0)


class Cases(NamedTuple):
    table: np.ndarray
    """Cases by features."""
    outcomes: np.ndarray
    weights: np.ndarray


def some(items: Sequence[Any] | np.ndarray, most: int) -> list[Any]:
    return [items[at] for at in random.permutation(len(items))[:most]]


def as_table(features: Features) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*features.values()), axis=-1).astype(float)


def weighed(has_answer: np.ndarray, share_without: float) -> np.ndarray:
    """Weights that add up to 1, of which the cases without an answer have a share."""
    counts = np.bincount(has_answer, minlength=2).clip(1)
    return (np.array([share_without, 1 - share_without]) / counts)[has_answer.astype(int)]


def logistic(names: Sequence[str], cases: Sequence[Cases]) -> Weights:
    """The log-odds of each outcome against the first."""
    table, outcomes, weights = map(np.concatenate, zip(*cases, strict=True))
    model = LogisticRegression(C=1000 / weights.sum(), fit_intercept=False, max_iter=5000)
    found = model.fit(table, outcomes, weights).coef_
    found = found[1:] - found[0] if len(found) > 1 else found
    rows = zip(names, found.T.round(3).tolist(), strict=True)
    return {name: row for name, row in rows if any(row)}


def descriptions(esa: ESA, sets: list[LabelledSet]) -> Weights:
    """No weight is negative. The papers' recipes keep to the cosine, with one weight for it."""
    tables = []
    for data in sets:
        # News stands for all texts that are sorted by subject, and a set of 60 texts says little.
        weight = 3 if data.title.startswith("AG") else 1 if len(data.tested) > 100 else 1 / 3
        offers = [([*data.descriptions], weight)]
        if len(data.descriptions) > 50:
            offers += [(some([*data.descriptions], 8), weight / 6) for _ in range(12)]
        for names, weight in offers:
            rows = some(data.tested[np.isin(data.labels[data.tested], names)], 2 * _TEXTS)
            scorer = Classifier(esa, {name: data.descriptions[name] for name in names}).scorer
            features = scorer.description_features(
                scorer.space.texts([data.texts[r] for r in rows])
            )
            tables.append((as_table(features), data.labels[rows][:, None] == names, weight))
    is_plain = esa.index.recipe.kind != "tuned"
    free = np.eye(len(features))[: 9 if esa.encoder else 6]
    free = free[:3].sum(axis=0, keepdims=True) if is_plain else free

    def loss(values: np.ndarray) -> float:
        odds = ((log_softmax(t @ (values @ free), axis=1), right, w) for t, right, w in tables)
        return -sum(weight * logs[right].mean() for logs, right, weight in odds)

    found = minimize(loss, np.ones(len(free)), bounds=[(0, None)] * len(free)).x @ free
    return {name: [round(w, 3)] for name, w in zip(features, found.tolist(), strict=True) if w}


def jobs(data: LabelledSet, with_examples: bool) -> Iterator[tuple[dict[str, str], Any, Any]]:
    """Labels, the rows of some examples, and whether the labels are mere codes."""
    count = len(data.descriptions)
    for kept in count, count * 3 // 4, min(count // 2 + 1, 10), min(count - 1, 4):
        labels = {name: data.descriptions[name] for name in some([*data.descriptions], kept)}
        pool = random.permutation(data.pool)
        sizes = [[0]]
        if with_examples:
            most = min(len(pool) // count // 3, 30)
            sizes = [[1], [min(5, most)], [most], [most, 0, 1, 2]]
        for at, counts in enumerate(sizes):
            wanted = zip(labels, np.resize(counts, kept), strict=True)
            rows = np.concatenate([pool[data.labels[pool] == name][:n] for name, n in wanted])
            yield labels, rows, at in (1, 2) and random.random() < 0.4


def verdicts(
    models: list[ESA], sets: list[LabelledSet], strays: list[str], with_examples: bool
) -> Weights:
    cases = []
    for data in sets:
        for esa, (labels, rows, are_codes) in product(models, jobs(data, with_examples)):
            names = {name: f"zq{at}x" if are_codes else name for at, name in enumerate(labels)}
            examples = [(data.texts[row], names[data.labels[row]]) for row in rows]
            classifier = Classifier(esa, {} if are_codes else labels, examples)
            rest = np.setdiff1d(data.tested, rows)
            is_offered = np.isin(data.labels[rest], [*labels])
            fitting, withheld = rest[is_offered], rest[~is_offered]
            rest = np.array([*some(fitting, _TEXTS // 3), *some(withheld, _STRAYS // 2)], int)
            others = [*(data.off_topic or some(strays, _STRAYS))]
            texts = [data.texts[row] for row in rest] + others
            known = np.array([names.get(data.labels[row], "") for row in rest] + [""] * len(others))
            found = classifier.scorer.verdicts(classifier.scorer.space.texts(texts))
            best = np.take(classifier.names, found.scores.argmax(axis=1))
            outcomes = np.where(known == "", NONE, np.where(known == best, RIGHT, WRONG))
            share = float(np.interp(np.log(len(labels)), np.log([4, 100]), _WITHOUT_A_LABEL))
            weights = weighed(known != "", share) * (1 if len(rest) > 100 else 0.5)
            cases.append(Cases(as_table(found.features), outcomes, weights))
    return logistic([*found.features], cases)


def searches(gold: Path, sets: list[LabelledSet], strays: list[str]) -> Iterator[Questions]:
    """A query's place is -1 if the collection has no answer to it."""
    tuned = [each for each in faqs() if each.title.endswith("†")]
    intents = [data for data in sets if len(data.descriptions) > 50]
    for data in intents:  # One request of each intent is its entry.
        rows = {name: some(np.flatnonzero(data.labels == name), 4) for name in data.descriptions}
        asked = [
            (data.texts[r], at) for at, some_rows in enumerate(rows.values()) for r in some_rows[1:]
        ]
        tuned.append(Questions(data.title, [("", data.texts[r[0]]) for r in rows.values()], asked))
    tuned.append(paraphrases("STS-B dev", load_dataset("stsb:dev", gold)))
    for questions in [*tuned, faq(gold / "covid-faq", "COVID")]:
        half = half_withheld(questions, 0)
        yield half._replace(
            asked=half.asked + [(t, -1) for t in some(strays, len(half.asked) // 4)]
        )
    on_dev = SetOptions(gold, judgments=gold / "nfcorpus/qrels/dev.tsv")
    tasks: Any = load_tasks("cranfield", SetOptions(gold)) + load_tasks(gold / "nfcorpus", on_dev)
    queries = [some([*task.queries.values()], _QUERIES) for task in tasks]
    for task, ours, others in zip(tasks, queries, queries[::-1], strict=True):
        unanswered = [*some(others, _STRAYS), *some(strays, _STRAYS)]
        asked = [(text, ANY) for text in ours] + [(text, -1) for text in unanswered]
        yield Questions(task.name, [("", text) for text in task.documents.values()], asked)
    news = rows_of(gold / "agnews/test.csv")[:2000]
    asked = [(title, ANY) for _, title, _ in news[:_QUERIES]]
    asked += [(text, -1) for text in [*some(strays, _STRAYS), *queries[0][:50], *queries[1][:50]]]
    yield Questions("Headlines", [("", text) for _, _, text in news], asked)
    asked = [(keywords(text), ANY) for _, _, text in news[:_QUERIES]]
    asked += [(text, -1) for text in some(strays, _QUERIES)]
    yield Questions("Keywords", [(title, text) for _, title, text in news], asked)


def keywords(text: str) -> str:
    """A word of a text, or two that stand together."""
    words = [word for word in text.lower().split() if word[4:] and word.isalpha()] or [text]
    return " ".join(words[random.integers(len(words)) :][: random.integers(1, 3)])


def answers(esa: ESA, all_questions: Iterator[Questions]) -> Weights:
    cases = []
    for questions in all_questions:
        queries, places = zip(*questions.asked, strict=True)
        with collected(esa, questions.entries) as collection:
            hits, searcher = list(collection.search_all(queries, 3)), collection.searcher()
            found = searcher.answer_features([*compress(queries, hits)], [*filter(None, hits)])
        right = (
            at == ANY or str(at) in [hit.id for hit in own]
            for at, own in zip(places, hits, strict=True)
        )
        has_answer = np.fromiter(right, bool)[list(map(bool, hits))]
        table = as_table(found)
        cases.append(Cases(table, has_answer, weighed(has_answer, _WITHOUT_AN_ANSWER)))
    return logistic([*found], cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, required=True, help="of paper or tuned, in English")
    parser.add_argument("--small", type=Path, help="a second index for the labels: the starter")
    parser.add_argument("--encoder", default="none")
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--only", choices=["labels", "answers"])
    options = parser.parse_args()
    esa, sets = ESA.open(options.index, encoder=options.encoder), [*load_sets(options.gold, False)]
    strays = requests(options.gold / "clinc150/train.csv")[2]
    strays += requests(options.gold / "clinc150/val.csv")[2]
    models, both = esa.decisions, [esa]
    both += [ESA.open(options.small, encoder=options.encoder)] if options.small else []
    if options.only != "answers":
        models["descriptions"] = LinearModel(descriptions(esa, sets))
        for name in "names", "examples":
            models[name] = LinearModel({"bias": [0, 0]})  # The stored one may lack a feature.
            models[name] = LinearModel(verdicts(both, sets, strays, name == "examples"))
    if options.only != "labels":
        models["answers"] = LinearModel(answers(esa, searches(options.gold, sets, strays)))
    stored = json.loads(DECISIONS.read_bytes())
    kind = "encoder" if esa.encoder else esa.index.recipe.kind
    stored[kind] = {name: model.weights for name, model in models.items()}
    DECISIONS.write_text(recipe_json(stored), encoding="utf-8")


if __name__ == "__main__":
    main()
