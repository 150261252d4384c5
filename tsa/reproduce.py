"""Runs the experiments of Radinsky et al. (2011), and reports each figure beside the two controls
that take time away."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata

from esa_lucene import InputError
from esa_lucene.base import log
from esa_lucene.evaluation import Dataset, Evaluation, MissingDataset, load_dataset
from esa_lucene.files import PathName
from esa_lucene.report import Figure, Report, Reproduction, Section, Table, scores_table, versions
from tsa.measures import WEIGHTINGS
from tsa.model import TSA
from tsa.plots import words_picture
from tsa.series.span import can_merge
from tsa.series.stored import SHUFFLE_SEED

TITLE = "Temporal Semantic Analysis: the experiments of Radinsky et al. (2011)"
WORDS, _MORE_WORDS = "wordsim353", "mturk287"
_TABLES = ("results", "frequency", "measures", "ranks", "record")
_FILES = [
    *(f"{name}.{suffix}" for name in _TABLES for suffix in ("csv", "tex")),
    *(f"{name}.{suffix}" for name in ("controls", "war_and_peace") for suffix in ("png", "pdf")),
    *(f"pairs_{name}.csv" for name in (WORDS, _MORE_WORDS)),
]
_CONTROLS = ["dates shuffled", "shared concepts alone"]
_BESIDE = [*_CONTROLS, "minus ESA", "minus shuffled", "minus shared"]
_SCORES: dict[str, dict[str, Any]] = {
    "TSA, excess over chance (default)": {},
    "TSA, mean": {"match": "mean"},
    "TSA, sum (as published)": {"match": "sum"},
    "Variant: weighted by ESA": {"match": "weighted"},
    "Variant: combined with ESA": {"match": "combined"},
}
_ABOUT_CONTROLS = (
    "A concept that both words share matches itself whatever the dates, so each figure stands "
    "beside two controls. With dates shuffled, the documents have each other's dates. With shared "
    "concepts alone, only equal names match. Figures are Spearman correlations; brackets hold 95% "
    "bootstrap intervals, paired for differences."
)


class Lab:
    """Evaluates each method on each set once."""

    def __init__(self, tsa: TSA, datasets: dict[str, Dataset]) -> None:
        self.tsa, self.datasets = tsa, datasets
        self.published = json.loads(Path(__file__).with_name("published.json").read_bytes())
        self.static_name = "ESA" if tsa.esa else "Static cosine"
        self.runs: dict[tuple[str, str], Evaluation] = {}

    def compared(self, name: str, **settings: Any) -> list[Evaluation]:
        """On one set: the static cosine, TSA, and its two controls."""
        enrichment = settings.get("enrichment", "none")
        label = self.static_name + ("" if enrichment == "none" else f" {enrichment}")
        static = partial(self.tsa.repository.relatedness, enrichment=enrichment)
        runs = [self._run(name, label, static)]
        for control in (None, "shuffled", "shared"):
            tsa = self.tsa.variant(control=control, **settings)
            usual, chosen = asdict(self.tsa.scoring), asdict(tsa.scoring)
            changes = (f"{key}={value}" for key, value in chosen.items() if value != usual[key])
            runs.append(self._run(name, " ".join(["TSA", *changes]), tsa.score_pairs))
        return runs

    def _run(self, name: str, label: str, score: Callable[[Any], np.ndarray]) -> Evaluation:
        if (name, label) not in self.runs:
            rated = self.datasets[name]
            self.runs[name, label] = Evaluation(rated, score(rated.pairs))
        return self.runs[name, label]


def reproduce(tsa: TSA, out: PathName, gold: PathName | None = None) -> Reproduction:
    """Run every experiment and write the report into `out`."""
    report = Report(out, "tsa-reproduce", _FILES)
    datasets = {WORDS: load_dataset(WORDS, gold)}
    try:
        datasets[_MORE_WORDS] = load_dataset(_MORE_WORDS, gold)
    except MissingDataset as error:
        log.warning("Going on without MTurk-287. %s", error)
    lab, made = Lab(tsa, datasets), []
    for make in (main_table, frequency_table, measures_table, ranks_table):
        log.info("Making the %s.", make.__name__.replace("_", " "))
        made.append(make(lab))
    record = _record(lab)
    notes = [_corpus_note(lab), *(_time_note(lab, name) for name in datasets)]
    sections = [
        Section("This run", [f"After {lab.published['citation']}.", notes[0], _ABOUT_CONTROLS]),
        Section("ESA against TSA", [*notes[1:], made[0], _results_figure(lab)]),
        Section("By word frequency", [made[1]]),
        Section("By measure and weighting", [made[2]]),
        Section("Examples", [made[3], *_war_and_peace(tsa)]),
        Section("Record", [_record_table(record), *(_pair_table(lab, name) for name in datasets)]),
    ]
    document = record | {
        "notes": notes,
        "published": lab.published,
        "tables": {table.name: table.records() for table in made},
        "runs": [{"method": label, **run.to_dict()} for (_, label), run in lab.runs.items()],
    }
    return report.write(TITLE, sections, document)


def main_table(lab: Lab) -> Table:
    rows: list[list[Any]] = []
    for name, dataset in lab.datasets.items():
        theirs, blank = lab.published["correlations"][name], [None] * len(_BESIDE)
        static, *_ = lab.compared(name)
        rows.append([dataset.title, lab.static_name, theirs["ESA"], static.interval(), *blank])
        if "ESA-ODP" in theirs:
            rows.append([dataset.title, "ESA-ODP (quoted only)", theirs["ESA-ODP"], None, *blank])
        for label, settings in _SCORES.items():
            quoted = theirs["TSA"] if settings.get("match") == "sum" else None
            rows.append([dataset.title, label, quoted, *_cells(lab.compared(name, **settings))])
        if lab.tsa.esa:
            enriched = lab.compared(name, enrichment="wikidef")
            rows.append([dataset.title, "ESA, wikidef", None, enriched[0].interval(), *blank])
            rows.append([dataset.title, "Variant: wikidef concepts", None, *_cells(enriched)])
    caption = "ESA against TSA. “Minus ESA” is against the ESA row above it."
    return Table("results", caption, ["set", "method", "published", "Spearman", *_BESIDE], rows)


def frequency_table(lab: Lab) -> Table:
    dataset, rows = lab.datasets[WORDS], []
    if lab.tsa.esa:
        counts = lab.tsa.esa.document_frequencies(text for pair in dataset.pairs for text in pair)
        order = np.argsort(counts.reshape(-1, 2).min(axis=1), kind="stable")
        buckets = zip(lab.published["frequency"].items(), np.array_split(order, 3), strict=True)
        for (bucket, theirs), chosen in buckets:
            part = Dataset(bucket, [dataset.pairs[i] for i in chosen], dataset.ratings[chosen])
            runs = [Evaluation(part, run.scores[chosen]) for run in lab.compared(WORDS)]
            cells = [runs[0].interval(), *_cells(runs)]
            rows.append([bucket, len(chosen), theirs["ESA"], theirs["TSA"], *cells])
    return Table(
        "frequency",
        "WordSim-353 in thirds, by the number of articles that hold a pair's rarer word. The "
        "authors do not say how they grouped theirs.",
        ["bucket", "pairs", "published ESA", "published TSA", "ESA", "TSA", *_BESIDE],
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
        [dataset.title, label, weighting, *_cells(lab.compared(name, weighting=weighting, **own))]
        for name, dataset in lab.datasets.items()
        for label, own in measures.items()
        for weighting in WEIGHTINGS
    ]
    caption = "The default score by measure and weighting. This table chose nothing."
    return Table("measures", caption, ["set", "measure", "weighting", "Spearman", *_BESIDE], rows)


def ranks_table(lab: Lab) -> Table:
    dataset = lab.datasets[WORDS]
    columns = dataset.ratings, *(run.scores for run in lab.compared(WORDS))
    ranks = [rankdata(-values, "min") for values in columns]
    places = {frozenset(map(str.lower, pair)): at for at, pair in enumerate(dataset.pairs)}
    rows = []
    for example in lab.published["ranks"]:
        at = places.get(frozenset(example["pair"]))
        ours = [None if at is None else int(ranked[at]) for ranked in ranks]
        rows.append(
            [" & ".join(example["pair"]), *map(example.get, ("people", "ESA", "TSA")), *ours]
        )
    header = ["pair", "published people", "published ESA", "published TSA", "people", "ESA", "TSA"]
    caption = "The authors' example pairs: their rank in WordSim-353, where 1 is the most related."
    return Table("ranks", caption, [*header, *_CONTROLS], rows)


def _pair_table(lab: Lab, name: str) -> Table:
    scores = {label: run.scores for (on, label), run in lab.runs.items() if on == name}
    return scores_table(lab.datasets[name], scores)


def _cells(runs: list[Evaluation]) -> list[Any]:
    static, dated, *controls = runs
    return [*(run.interval() for run in runs[1:]), *map(dated.gain_over, (static, *controls))]


def _corpus_note(lab: Lab) -> str:
    details = lab.tsa.stored.details
    concepts = f"{details['concepts']['count']:,} concepts"
    if lab.tsa.esa:
        concepts += f" (K={lab.tsa.esa.k}, recipe {lab.tsa.esa.index.recipe.name})"
    return (
        f"Dated text: {', '.join(details['sources'][:3])}, {details['records']['used']:,} records "
        f"from {details['first']} to {details['last']}, by {details['bin']}. Of {concepts}, "
        f"{details['concepts']['usable']:,} appear often enough. The published figures come from "
        "the New York Times of 1850-2009 and another Wikipedia: "
        "this is a replication on other data."
    )


def _time_note(lab: Lab, name: str) -> str:
    _, dated, shuffled, shared = lab.compared(name)
    time, series = dated.gain_over(shuffled), dated.gain_over(shared)
    return (
        f"{lab.datasets[name].title}: “true dates beat shuffled ones”: {time.verdict}, {time}. "
        f"“Series beat shared concepts alone”: {series.verdict}, {series}."
    )


def _results_figure(lab: Lab) -> Figure:
    def draw(figure: Any) -> None:
        panels = figure.subplots(1, len(lab.datasets), sharey=True, sharex=True, squeeze=False)[0]
        labels = [lab.static_name, "TSA", "Dates shuffled", "Shared concepts alone"]
        for axes, (name, dataset) in zip(panels, lab.datasets.items(), strict=True):
            for row, run in enumerate(lab.compared(name)):
                estimate = run.interval()
                if estimate.low is not None:
                    axes.plot([estimate.low, estimate.high], [row, row], color="C0")
                    axes.plot(estimate.value, row, "o", color="C0")
            theirs = lab.published["correlations"][name]
            axes.plot([theirs["ESA"], theirs["TSA"]], [0, 1], "x", color="C1")
            axes.set(title=dataset.title, xlabel="Spearman correlation", ylim=(3.5, -0.5))
            axes.set_yticks(range(len(labels)), labels)

    caption = "The default score and its controls. Crosses are the published figures."
    return Figure("controls", caption, draw, (9, 3))


def _war_and_peace(tsa: TSA) -> list[Figure]:
    try:
        draw = words_picture(tsa, ["war", "peace"])
    except InputError:  # This text has neither word.
        return []
    return [Figure("war_and_peace", "The authors' “war” and “peace”, in this text.", draw, (9, 4))]


def _record(lab: Lab) -> dict[str, Any]:
    model = dict(lab.tsa.stored.details)
    concepts = {key: value for key, value in model.pop("concepts").items() if "path" not in key}
    return {
        "model": model,
        "concepts": concepts,
        "scoring": asdict(lab.tsa.scoring),
        "seeds": {"shuffle": SHUFFLE_SEED},
        "ratings": {
            rated.title: rated.benchmark.credit
            for rated in lab.datasets.values()
            if rated.benchmark
        },
        "versions": versions(),
    }


def _record_table(record: dict[str, Any]) -> Table:
    rows = [
        [item, ", ".join(f"{name}={value}" for name, value in values.items())]
        for item, values in record.items()
    ]
    return Table("record", "What these figures were made from.", ["item", "value"], rows)
