"""Measures `tuned` with and without the encoder, beside MiniLM: on requests, on an FAQ, on rated
pairs and in search. It needs the `encoder` extra, and downloads MiniLM.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import markdown
from encoders import MiniLM
from everyday import faq, half_withheld
from label_accuracy import LabelledSet, Outcome, calibration, figures, load_sets, regression
from measuring import Row, markdown_table
from short_texts import Questions, collected, first_hits
from sklearn.metrics import roc_auc_score

from esa_lucene import ESA
from esa_lucene.classification import classify
from esa_lucene.evaluation import CollectionSearch, as_method, evaluate_all

_DRAWS, _EXAMPLES = 5, 5
_OURS = "`tuned`", "With the encoder"
PAGE = """# Everyday language, with and without the encoder

Written by `eval/everyday_accuracy.py`, on the stand-in corpus, at K={k} (corpus fingerprint {corpus}).
MiniLM is the full all-MiniLM-L6-v2, and our encoder is its quantized model. No set here chose a setting,
unless † marks it.

## Labels

{labels}
These are accuracies, in which a text that gets no label is a miss. The peers never withhold one. From
names they take the highest cosine, and with examples they go through logistic regression (C = 10). The
figures with examples are means of {draws} draws, which are the same for all. Seven test texts of BANKING77
are also in the part that its examples come from.

{confidence}
The columns up to "Right among those" are of the texts that have a label and got one. The last is of
CLINC150's requests that fit no label.

## An FAQ

{faq}
For all but the first row, half of the entries are withheld, in {draws} draws. The AUC is that of the first
hit's `relatedness`, or of MiniLM's highest cosine. MiniLM compares a question with each entry's question,
which suits it better than the whole entry does.

## Rated pairs and topics

{pairs}
## Search

{search}"""  # noqa: E501


def labels(models: list[ESA], data: LabelledSet, stated: list[Row]) -> Iterator[Row]:
    """The rows of accuracy. Those of confidence are added to `stated`."""
    count, names = len(data.descriptions), np.array(list(data.descriptions))
    draws = [data.draw(data.pool, [_EXAMPLES] * count, seed) for seed in range(_DRAWS)]
    for given, some in ("Names", [data.pool[:0]]), (f"{_EXAMPLES} examples a label", draws):
        cells = []
        for name, esa in zip(_OURS, models, strict=True):
            outcomes, withheld = [], []
            for rows in some:
                tested = np.setdiff1d(data.tested, rows)
                texts = [*(data.texts[at] for at in tested), *data.off_topic]
                examples = [(data.texts[at], data.labels[at]) for at in rows]
                found = [*classify(esa, texts, data.descriptions, reasons=0, examples=examples)]
                outcomes.append(Outcome(found[: len(tested)], data.labels[tested]))
                withheld += [each.label is None for each in found[len(tested) :]]
            cells.append(np.mean([each.right.mean() for each in outcomes]))
            shares = [np.mean([each.withheld.mean() for each in outcomes])]
            shares += [np.mean(withheld)] if withheld else []
            stated.append(
                [data.title, given, name, *calibration(outcomes), *figures(*shares), ""][:10]
            )
        for texts, descriptions in data.peers:
            if len(some[0]):
                tests = ((r, data.labels[r], data, np.setdiff1d(data.tested, r)) for r in some)
                cells.append(np.mean([regression(texts, *test) for test in tests]))
            else:
                best = np.asarray((texts[data.tested] @ descriptions.T).argmax(axis=1)).ravel()
                cells.append((names[best] == data.labels[data.tested]).mean())
        yield [data.title, given, *figures(*cells)]


def answers(models: list[ESA], dense: Any, questions: Questions) -> Iterator[Row]:
    queries, right = zip(*questions.asked, strict=True)
    cosines = dense.unit_vectors(queries) @ dense.unit_vectors([q for q, _ in questions.entries]).T
    columns: list[list[float]] = []
    for esa in models:
        with collected(esa, questions.entries) as collection:
            first = np.mean(np.equal(first_hits(collection, questions), right))
        columns.append([first, *np.mean([withheld(esa, questions, s) for s in range(_DRAWS)], 0)])
    halves = (np.array([at for _, at in half_withheld(questions, s).asked]) for s in range(_DRAWS))
    kept = [(half >= 0, np.unique(np.array(right)[half >= 0])) for half in halves]
    auc = np.mean([roc_auc_score(has, cosines[:, entries].max(axis=1)) for has, entries in kept])
    theirs = [*figures(np.mean(cosines.argmax(axis=1) == right), float(auc)), "", ""]
    names = (
        "First hit right",
        "AUC for having an answer",
        "Called weak, with no answer",
        "Called weak, with one",
    )
    for name, ours, peer in zip(names, zip(*columns, strict=True), theirs, strict=True):
        yield [questions.title, name, *figures(*ours), peer]


def withheld(esa: ESA, questions: Questions, seed: int) -> list[float]:
    half = half_withheld(questions, seed)
    queries, has_answer = [q for q, _ in half.asked], np.array([at >= 0 for _, at in half.asked])
    with collected(esa, half.entries) as collection:
        found = list(collection.search_all(queries, 3))
        pairs = zip(queries, found, strict=True)
        are_weak = np.array([not hits or collection.are_weak(query, hits) for query, hits in pairs])
    auc = roc_auc_score(has_answer, [hits[0].relatedness if hits else 0 for hits in found])
    return [auc, are_weak[~has_answer].mean(), are_weak[has_answer].mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, default=Path("indexes/accuracy/tuned"))
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--tune-only", action="store_true", help="print only the tune sets' rows")
    parser.add_argument("--out", type=Path, default=Path("eval/results/everyday.md"))
    options = parser.parse_args()
    gold, dense, stated = options.gold, as_method(MiniLM()), list[Row]()
    models = [ESA.open(options.index, encoder=name) for name in ("none", "minilm")]
    sets = (data for data in load_sets(gold, not options.tune_only) if len(data.descriptions) > 50)
    rows = [row for data in sets for row in labels(models, data, stated)]
    asked = [faq(gold / "covid-faq", "COVID-QA†")]
    asked = [faq(gold / "stackfaq", "StackFAQ")] * (not options.tune_only) + asked
    header = "Set|Given|Method|Mean confidence|Right|Calibration error|Share at 0.9 or more"
    header += "|Right among those|Withheld|Off-topic texts withheld"
    tables = {
        "labels": markdown_table(["Set", "Given", *_OURS, "MiniLM", "TF-IDF"], rows),
        "confidence": markdown_table(header.split("|"), stated),
        "faq": markdown_table(
            ["Set", "Measure", *_OURS, "MiniLM"],
            [row for questions in asked for row in answers(models, dense, questions)],
        ),
    }
    print(*tables.values(), sep="\n")
    if options.tune_only:
        return
    rated = ["stsb", "semrel", "sts2012", "wordsim353", "mturk287", "lee50", "agnews"]
    for name, tasks, methods in (
        ("pairs", rated, models),
        ("search", [gold / "nfcorpus", "cisi"], map(CollectionSearch, models)),
    ):
        named = dict(zip(_OURS, methods, strict=True)) | {"MiniLM": dense}
        tables[name] = markdown(evaluate_all(named, tasks, _OURS[1], gold=gold))
    corpus = models[0].index.fingerprint[:12]
    options.out.write_text(
        PAGE.format(k=models[0].k, corpus=corpus, draws=_DRAWS, **tables), "utf-8"
    )


if __name__ == "__main__":
    main()
