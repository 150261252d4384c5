"""The authors' tables, each figure beside the two controls that take time away."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata

from esa_lucene.evaluation import Dataset, Evaluation
from esa_lucene.report import Table, scores_table
from tsa.measures.aligning import Aligned
from tsa.measures.correlation import WEIGHTINGS
from tsa.model import TSA
from tsa.series.span import can_merge

CONTROLS = (None, "shuffled", "shared")
WORDS = "wordsim353"
_CONTROLLED = ["Spearman", "dates shuffled", "shared concepts alone"]
_GAINS = ["minus ESA", "minus shuffled", "minus shared"]
_SCORES: dict[str, dict[str, Any]] = {
    "TSA, excess over chance (default)": {},
    "TSA, mean": {"match": "mean"},
    "TSA, sum (as published)": {"match": "sum"},
    "Variant: weighted by ESA": {"match": "weighted"},
    "Variant: combined with ESA": {"match": "combined"},
}


class Lab:
    def __init__(self, tsa: TSA, datasets: dict[str, Dataset]) -> None:
        self.tsa, self.datasets = tsa, datasets
        self.esa = tsa.repository.esa
        self.static_name = "ESA" if self.esa else "Static cosine"
        self.runs: dict[tuple[str, str], Evaluation] = {}
        self._aligned: dict[Any, list[Aligned]] = {}

    def static(self, name: str, enrichment: str = "none") -> Evaluation:
        label = self.static_name + ("" if enrichment == "none" else f" {enrichment}")
        if (name, label) not in self.runs:
            scores = self.tsa.repository.relatedness(self.datasets[name].pairs, enrichment)
            self.runs[name, label] = Evaluation(self.datasets[name], scores)
        return self.runs[name, label]

    def temporal(self, name: str, **settings: Any) -> Evaluation:
        tsa, defaults = self.tsa.variant(**settings), asdict(self.tsa.scoring)
        changes = {
            key: value for key, value in asdict(tsa.scoring).items() if value != defaults[key]
        }
        label = " ".join(["TSA", *(f"{key}={value}" for key, value in changes.items())])
        if (name, label) not in self.runs:
            pairs = self.datasets[name].pairs
            # All scores but the default are made from one matching.
            plain = tsa.scoring.match != "excess"
            key = name, tsa.scoring.changed({"match": "mean"} if plain else {})
            if key not in self._aligned:
                self._aligned[key] = tsa.align(pairs)
            scores = tsa.scores(pairs, self._aligned[key])
            self.runs[name, label] = Evaluation(self.datasets[name], scores)
        return self.runs[name, label]

    def with_controls(self, name: str, **settings: Any) -> list[Evaluation]:
        return [self.temporal(name, control=control, **settings) for control in CONTROLS]


@cache
def published() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("published.json").read_bytes())


def main_table(lab: Lab) -> Table:
    rows: list[list[Any]] = []
    for name, dataset in lab.datasets.items():
        theirs, static = published()["correlations"][name], lab.static(name)
        blank = [None] * 5
        rows.append([dataset.title, lab.static_name, theirs["ESA"], static.interval(), *blank])
        if "ESA-ODP" in theirs:
            rows.append([dataset.title, "ESA-ODP (quoted only)", theirs["ESA-ODP"], None, *blank])
        for label, settings in _SCORES.items():
            quoted = theirs["TSA"] if settings.get("match") == "sum" else None
            cells = _cells(lab.with_controls(name, **settings), static)
            rows.append([dataset.title, label, quoted, *cells])
        if lab.esa:
            enriched = lab.static(name, "wikidef")
            cells = _cells(lab.with_controls(name, enrichment="wikidef"), enriched)
            rows.append([dataset.title, "ESA, wikidef", None, enriched.interval(), *blank])
            rows.append([dataset.title, "Variant: wikidef concepts", None, *cells])
    caption = "ESA against TSA. “Minus ESA” is against the ESA row above it."
    return Table("results", caption, ["set", "method", "published", *_CONTROLLED, *_GAINS], rows)


def frequency_table(lab: Lab) -> Table:
    dataset, rows = lab.datasets[WORDS], []
    if lab.esa:
        counts = lab.esa.document_frequencies(text for pair in dataset.pairs for text in pair)
        order = np.argsort(counts.reshape(-1, 2).min(axis=1), kind="stable")
        buckets = zip(published()["frequency"].items(), np.array_split(order, 3), strict=True)
        for (bucket, theirs), chosen in buckets:
            part = Dataset(bucket, [dataset.pairs[i] for i in chosen], dataset.ratings[chosen])
            runs = (lab.static(WORDS), *lab.with_controls(WORDS))
            static, *temporal = (Evaluation(part, run.scores[chosen]) for run in runs)
            cells = [static.interval(), *_cells(temporal, static)]
            rows.append([bucket, len(chosen), theirs["ESA"], theirs["TSA"], *cells])
    return Table(
        "frequency",
        "WordSim-353 in thirds, by the number of articles that hold a pair's rarer word. The "
        "authors do not say how they grouped theirs.",
        [
            "bucket",
            "pairs",
            "published ESA",
            "published TSA",
            "ESA",
            "TSA",
            *_CONTROLLED[1:],
            *_GAINS,
        ],
        rows,
    )


def measures_table(lab: Lab) -> Table:
    scoring, unit = lab.tsa.scoring, lab.tsa.timeline.unit
    # Daily DTW takes a hundred times as long as monthly.
    warped = "month" if can_merge(unit, "month") else unit
    shift = 7 if unit == "day" else 1
    measures: dict[str, dict[str, Any]] = {
        f"Correlation, {unit}s, no shift": {"shift": 0},
        f"Correlation, {unit}s, shifts to {shift}": {"shift": shift},
        f"DTW, {warped}s, band {scoring.band}": {"measure": "dtw", "bin": warped},
    }
    rows = [
        [
            *(dataset.title, label, weighting),
            *_cells(lab.with_controls(name, weighting=weighting, **settings), lab.static(name)),
        ]
        for name, dataset in lab.datasets.items()
        for label, settings in measures.items()
        for weighting in WEIGHTINGS
    ]
    caption = "The default score by measure and weighting. This table chose nothing."
    return Table("measures", caption, ["set", "measure", "weighting", *_CONTROLLED, *_GAINS], rows)


def ranks_table(lab: Lab) -> Table:
    dataset = lab.datasets[WORDS]
    runs = (lab.static(WORDS), *lab.with_controls(WORDS))
    ranks = [
        rankdata(-values, "min") for values in (dataset.ratings, *(run.scores for run in runs))
    ]
    places = {frozenset(map(str.lower, pair)): at for at, pair in enumerate(dataset.pairs)}
    rows = []
    for example in published()["ranks"]:
        at = places.get(frozenset(example["pair"]))
        ours = [None if at is None else int(ranked[at]) for ranked in ranks]
        rows.append(
            [" & ".join(example["pair"]), *map(example.get, ("people", "ESA", "TSA")), *ours]
        )
    header = ["pair", "published people", "published ESA", "published TSA", "people", "ESA", "TSA"]
    caption = "The authors' example pairs: their rank in WordSim-353, where 1 is the most related."
    return Table("ranks", caption, [*header, *_CONTROLLED[1:]], rows)


def pair_tables(lab: Lab) -> list[Table]:
    return [
        scores_table(
            dataset, {run: result.scores for (on, run), result in lab.runs.items() if on == name}
        )
        for name, dataset in lab.datasets.items()
    ]


def _cells(runs: list[Evaluation], static: Evaluation) -> list[Any]:
    dated, *controls = runs
    return [*(run.interval() for run in runs), *map(dated.gain_over, (static, *controls))]
