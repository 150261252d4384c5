"""Measures `esa classify` with names, examples and --adapt, beside logistic regression.

It needs the `benchmark` dependency group, and downloads MiniLM. The texts of everyday_labels.json
are model-written and model-labelled.
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from encoders import MiniLM
from everyday import requests
from measuring import Row, markdown_table
from sklearn.linear_model import LogisticRegression

from esa_lucene import ESA
from esa_lucene.classification import Classification, classify
from esa_lucene.evaluation import as_method
from esa_lucene.evaluation.baselines import TfIdf
from esa_lucene.evaluation.loading import SetOptions, load_tasks

SURE = 0.9
_LARGE, _FEW_DRAWS = 1000, 3
_REGULARISATION = 10


@dataclass
class LabelledSet:
    """Examples are drawn from the rows `pool`. The rows `tested`, less those, are measured."""

    title: str
    texts: list[str]
    labels: np.ndarray
    descriptions: dict[str, str]
    pool: np.ndarray
    tested: np.ndarray
    off_topic: Sequence[str] = ()

    @cached_property
    def peers(self) -> list[tuple[Any, Any]]:
        """The unit vectors of the texts and of the descriptions, by MiniLM and by TF-IDF."""
        both, count = [*self.texts, *self.descriptions.values()], len(self.texts)
        vectors = as_method(MiniLM()).unit_vectors(both), TfIdf().vectors(both)  # type: ignore[attr-defined]
        return [(rows[:count], rows[count:]) for rows in vectors]

    def draw(self, rows: np.ndarray, counts: Sequence[int], seed: int) -> np.ndarray:
        """So many of the rows for each label, starting from a label that follows the seed."""
        rows = np.random.default_rng(seed).permutation(rows)
        wanted = zip(self.descriptions, np.roll(counts, seed), strict=True)
        return np.concatenate([rows[self.labels[rows] == name][:count] for name, count in wanted])

    def run(self, esa: ESA, rows: np.ndarray, **options: Any) -> "Outcome":
        texts = [self.texts[at] for at in rows]
        found = list(classify(esa, texts, self.descriptions, reasons=0, **options))
        return Outcome(found, self.labels[rows])


class Outcome:
    def __init__(self, found: list[Classification], known: np.ndarray) -> None:
        self.right = np.array([each.label for each in found]) == known
        self.withheld = np.array([each.label is None for each in found])
        self.best_right = (
            np.array([max(f.scores, key=f.scores.__getitem__) for f in found]) == known
        )
        self.confidences = np.array([each.confidence for each in found])


def load_sets(gold: Path, report: bool) -> Iterator[LabelledSet]:
    def task(name: str) -> Any:
        return load_tasks(name, SetOptions(gold, "topics"))[0]

    for title, parts in {
        "AG News, rows 3,801-7,600": ("agnews:tune", "agnews"),
        "AG News, rows 1-3,800†": ("agnews:tune",),
        "Newsgroups†": ("newsgroups",),
    }.items():
        if title.startswith("Newsgroups") or report == (len(parts) == 2):
            tasks = list(map(task, parts))
            texts = [text for each in tasks for text in each.texts]
            labels = np.concatenate([each.labels for each in tasks])
            names = {name: tasks[0].names.get(name, name) for name in sorted(set(labels.tolist()))}
            rows = np.arange(len(texts))
            yield LabelledSet(
                title, texts, labels, names, rows[: len(tasks[0])], rows[-len(tasks[-1]) :]
            )
    for title, parts in {
        "BANKING77": ("banking77/train.csv", "banking77/test.csv"),
        "CLINC150": ("clinc150/train.csv", "clinc150/test.csv" if report else "clinc150/val.csv"),
    }.items():
        parts = parts[: 2 if report or title == "CLINC150" else 1]
        read = [requests(gold / part) for part in parts]
        texts, labels = [t for each in read for t in each[0]], np.concatenate([r[1] for r in read])
        names, rows = (
            {name: name.replace("_", " ") for name in sorted(set(labels.tolist()))},
            np.arange(len(texts)),
        )
        pool, tested = rows[: len(read[0][0])], rows[-len(read[-1][0]) :]
        yield LabelledSet(
            title + "†" * (not report), texts, labels, names, pool, tested, read[-1][2]
        )
    everyday = json.loads(Path(__file__).with_name("everyday_labels.json").read_text("utf-8"))
    for title, own in everyday.items():
        texts = [text for of_label in own["texts"].values() for text in of_label]
        labels = np.repeat(list(own["texts"]), list(map(len, own["texts"].values())))
        rows = np.arange(len(texts))
        yield LabelledSet(f"{title}†", texts, labels, own["labels"], rows, rows, own["none"])


def figures(*values: float) -> list[str]:
    return [f"{value:.3f}" for value in values]


def from_names(esa: ESA, paper: ESA, data: LabelledSet) -> Row:
    plain, adapted = (data.run(esa, data.tested, adapt=adapt) for adapt in (False, True))
    others = [data.run(paper, data.tested, adapt=adapt).right.mean() for adapt in (False, True)]
    names = np.array(list(data.descriptions))
    for texts, descriptions in data.peers:
        scores = texts[data.tested] @ descriptions.T
        scores = scores if isinstance(scores, np.ndarray) else scores.toarray()
        right = (names[scores.argmax(axis=1)] == data.labels[data.tested]) & scores.any(axis=1)
        others.append(right.mean())
    off = [each.label is None for each in classify(esa, data.off_topic, data.descriptions)]
    return [
        data.title,
        *figures(plain.right.mean(), adapted.right.mean(), *others),
        *figures(plain.withheld.mean(), plain.best_right.mean()),
        f"{sum(off)} of {len(off)}" if off else "",
    ]


def calibration(outcomes: Sequence[Outcome]) -> list[str]:
    """Of the texts that got a label."""
    given = ~np.concatenate([each.withheld for each in outcomes])
    right = np.concatenate([each.right for each in outcomes])[given]
    stated = np.concatenate([each.confidences for each in outcomes])[given]
    error = np.abs(np.bincount((stated * 10).astype(int), stated - right)).sum() / len(right)
    sure = stated >= SURE
    of_sure = f"{right[sure].mean():.3f}" if sure.any() else ""
    return [*figures(stated.mean(), right.mean(), error, sure.mean()), of_sure]


def example_draws(esa: ESA, data: LabelledSet) -> dict[str, Callable[[int], np.ndarray]]:
    count, is_large = len(data.descriptions), len(data.pool) > _LARGE
    mistakes = data.pool[~data.run(esa, data.pool).right]

    def each(*counts: int) -> Callable[[int], np.ndarray]:
        return lambda seed: data.draw(data.pool, [*counts, *counts[-1:] * count][:count], seed)

    def former_mistakes(most: int) -> Callable[[int], np.ndarray]:
        return lambda seed: np.random.default_rng(seed).permutation(mistakes)[:most]

    if not is_large:
        return {"3 a label": each(3), "4 former mistakes": former_mistakes(4)}
    return {
        "1 a label": each(1),
        "10 a label": each(10),
        "10 a label, a fifth mislabelled": each(10),
        "40 of one label, 2 of each other": each(40, 2),
        "10 of one label alone": each(10, 0),
        "12 former mistakes": former_mistakes(12),
    }


def with_examples(esa: ESA, data: LabelledSet, draws: int, stated: list[Row]) -> Iterator[Row]:
    """The rows of accuracy. Those of confidence are added to `stated`."""
    names, plain = list(data.descriptions), data.run(esa, data.tested)
    for kind, draw in example_draws(esa, data).items():
        outcomes: dict[str, list[Outcome]] = {"names": [], "--adapt": [], "codes": []}
        before, peers = [], []
        is_main = kind in ("10 a label", "3 a label")
        for seed in range(draws if is_main else min(draws, _FEW_DRAWS)):
            rows = draw(seed)
            labels, rest = data.labels[rows].copy(), ~np.isin(data.tested, rows)
            if "mislabelled" in kind:
                others = np.random.default_rng(seed).integers(1, len(names), len(labels[::5]))
                shifted = np.searchsorted(names, labels[::5]) + others
                labels[::5] = np.take(names, shifted, mode="wrap")
            examples = [(data.texts[at], label) for at, label in zip(rows, labels, strict=True)]
            tested = data.tested[rest]
            before.append(plain.right[rest].mean())
            outcomes["names"].append(data.run(esa, tested, examples=examples))
            if is_main and seed < _FEW_DRAWS:
                outcomes["--adapt"].append(data.run(esa, tested, examples=examples, adapt=True))
                outcomes["codes"].append(_by_codes(esa, data, tested, examples))
            if set(labels) == set(names):
                peers.append([regression(x, rows, labels, data, tested) for x, _ in data.peers])
        means = [
            np.mean([o.right.mean() for o in own]) if own else None for own in outcomes.values()
        ]
        cells = [np.mean(before), *means, *(np.mean(peers, axis=0) if peers else (None, None))]
        yield [data.title, kind, *("" if cell is None else f"{cell:.3f}" for cell in cells)]
        for how, own in outcomes.items():
            if own and (is_main or "mistakes" in kind):
                stated.append([data.title, f"{kind}; {how}", *calibration(own)])


def _by_codes(esa: ESA, data: LabelledSet, rows: np.ndarray, examples: list[Any]) -> Outcome:
    """With labels that say nothing, so that the examples are all that there is."""
    codes = {name: f"zq{at}x" for at, name in enumerate(data.descriptions)}
    coded = [(text, codes[label]) for text, label in examples]
    found = classify(esa, [data.texts[at] for at in rows], examples=coded, reasons=0)
    return Outcome(list(found), np.array([codes[label] for label in data.labels[rows]]))


def regression(
    vectors: Any, rows: np.ndarray, labels: np.ndarray, data: LabelledSet, tested: np.ndarray
) -> float:
    model = LogisticRegression(C=_REGULARISATION, class_weight="balanced")
    return float(model.fit(vectors[rows], labels).score(vectors[tested], data.labels[tested]))


def adapting(models: Sequence[ESA], data: LabelledSet) -> Iterator[Row]:
    count = len(data.descriptions)
    files = {
        "One topic": [1000] + [0] * (count - 1),
        "Two topics": [500, 500] + [0] * (count - 2),
        "One topic with a few of each other": [1000] + [100 // count] * (count - 1),
        "Each topic half of the last": [1000 // 2**at for at in range(count)],
        "200 texts": [200 // count] * count,
        "20 texts": [20 // count] * count,
    }
    for kind, counts in files.items():
        cells = []
        for esa in models:
            draws = [data.draw(data.tested, counts, seed) for seed in range(4)]
            plain, adapted = (
                np.array([data.run(esa, rows, adapt=adapt).right.mean() for rows in draws])
                for adapt in (False, True)
            )
            gains = adapted - plain
            cells += [f"{plain.mean():.3f}", f"{gains.mean():+.3f}", f"{gains.min():+.3f}"]
        yield [data.title, kind, *cells]


PAGE = """# Labels

Written by `eval/label_accuracy.py`, on the stand-in corpus, at K={k} (corpus fingerprint {corpus}).
The recipe is `tuned` unless `paper` is named. A text that gets no label counts as a miss.
† marks a set that chose the settings. The last three sets have 60 short texts each, which are
model-written and model-labelled, so one text moves a figure by 0.017.

## From names alone

{names}
The peers take the name with the highest cosine. "Never withheld" is the accuracy if every text took
its best label. The last column counts further texts, written to fit no label, that got none.

## With examples

{examples}
The figures are means of {draws} draws for 10 or 3 examples a label. The other rows, and the columns
"With `--adapt`" and "Examples alone", are of the first 3 draws. No example is tested, and those for
AG News come from rows 1-3,800. "Examples alone" has codes in place of the names. The peers are
logistic regression (C = 10, balanced classes), which needs an example of each label.

## Confidence

{confidence}
These are of the texts that got a label. The calibration error is the mean gap between confidence
and accuracy, over ten bins of confidence.

## Adapting to skewed and small files

{adapting}
Each row is of 4 files, which take the topics in turn. All labels are offered.
A topic has at most 950 texts or so in AG News, and 100 in Newsgroups.
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", type=Path, default=Path("indexes/accuracy/tuned"))
    parser.add_argument("--paper", type=Path, default=Path("indexes/accuracy/paper"))
    parser.add_argument("--gold", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--tune-only", action="store_true", help="test on AG News's tune rows")
    parser.add_argument("--out", type=Path, default=Path("eval/results/labels.md"))
    options = parser.parse_args()
    esa, paper = ESA.open(options.index), ESA.open(options.paper)
    names, examples, stated, adapted = (list[Row]() for _ in range(4))
    for data in load_sets(options.gold, not options.tune_only):
        if len(data.descriptions) > 50:  # everyday_accuracy.py measures the requests.
            continue
        names.append(from_names(esa, paper, data))
        for how, model, adapt in (
            ("", esa, False),
            ("; --adapt", esa, True),
            ("; `paper`", paper, False),
        ):
            outcome = data.run(model, data.tested, adapt=adapt)
            stated.append([data.title, f"Names{how}", *calibration([outcome])])
        examples += with_examples(esa, data, options.draws, stated)
        adapted += adapting((esa, paper), data) if len(data.tested) > _LARGE else ()
        # After each set, as a whole run takes some minutes.
        write_page(options, esa, (names, examples, stated, adapted))


def write_page(options: argparse.Namespace, esa: ESA, found: Sequence[list[Row]]) -> None:
    headers = {
        "names": "Set|`esa classify`|`--adapt`|`paper`|`paper --adapt`|MiniLM|TF-IDF|Withheld"
        "|Never withheld|Off-topic texts withheld",
        "examples": "Set|Examples|Names alone|Names and examples|With `--adapt`|Examples alone"
        "|MiniLM|TF-IDF",
        "confidence": "Set|Given|Mean confidence|Right|Calibration error|Share at 0.9 or more"
        "|Right among those",
        "adapting": "Set|File|Accuracy|Mean gain|Least gain|`paper`|Mean gain|Least gain",
    }
    tables = {
        name: markdown_table(header.split("|"), rows)
        for (name, header), rows in zip(headers.items(), found, strict=True)
    }
    text = PAGE.format(k=esa.k, corpus=esa.index.fingerprint[:12], draws=options.draws, **tables)
    options.out.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
