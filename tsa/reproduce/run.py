"""The whole reproduction, from a model to the report."""

from dataclasses import asdict
from typing import Any

from esa_lucene import InputError
from esa_lucene.base import log
from esa_lucene.evaluation import MissingDataset, load_dataset
from esa_lucene.files import PathName
from esa_lucene.report import Figure, Report, Reproduction, Section, Table, versions
from tsa.model import TSA
from tsa.plots import words_picture
from tsa.reproduce import tables
from tsa.reproduce.tables import Lab
from tsa.series.counting import SHUFFLE_SEED

TITLE = "Temporal Semantic Analysis: the experiments of Radinsky et al. (2011)"
_FILES = [
    *(
        f"{name}.{suffix}"
        for name in ("results", "frequency", "measures", "ranks", "record")
        for suffix in ("csv", "tex")
    ),
    *(f"{name}.{suffix}" for name in ("controls", "war_and_peace") for suffix in ("png", "pdf")),
    *(f"pairs_{name}.csv" for name in ("wordsim353", "mturk287")),
]


def reproduce(tsa: TSA, out: PathName, gold: PathName | None = None) -> Reproduction:
    """Run every experiment and write the report into `out`."""
    report = Report(out, "tsa-reproduce", _FILES)
    datasets = {tables.WORDS: load_dataset(tables.WORDS, gold)}
    try:
        datasets["mturk287"] = load_dataset("mturk287", gold)
    except MissingDataset as error:
        log.warning("Going on without MTurk-287. %s", error)
    lab, made = Lab(tsa, datasets), []
    for make in (
        tables.main_table,
        tables.frequency_table,
        tables.measures_table,
        tables.ranks_table,
    ):
        log.info("Making the %s.", make.__name__.replace("_", " "))
        made.append(make(lab))
    record = _record(lab)
    notes = [_corpus_note(lab), *(_time_note(lab, name) for name in datasets)]
    sections = [
        Section("This run", [f"After {tables.published()['citation']}.", notes[0], _CONTROLS]),
        Section("ESA against TSA", [*notes[1:], made[0], _results_figure(lab)]),
        Section("By word frequency", [made[1]]),
        Section("By measure and weighting", [made[2]]),
        Section("Examples", [made[3], *_war_and_peace(tsa)]),
        Section("Record", [_record_table(record), *tables.pair_tables(lab)]),
    ]
    document = record | {
        "notes": notes,
        "published": tables.published(),
        "tables": {table.name: table.records() for table in made},
        "runs": [{"method": label, **run.to_dict()} for (_, label), run in lab.runs.items()],
    }
    return report.write(TITLE, sections, document)


_CONTROLS = (
    "A concept that both words share matches itself whatever the dates, so each figure stands "
    "beside two controls. With dates shuffled, the documents have each other's dates. With shared "
    "concepts alone, only equal names match. Figures are Spearman correlations; brackets hold 95% "
    "bootstrap intervals, paired for differences."
)


def _corpus_note(lab: Lab) -> str:
    details = lab.tsa.stored.details
    concepts = f"{details['concepts']['count']:,} concepts"
    if lab.esa:
        concepts += f" (K={lab.esa.k}, recipe {lab.esa.index.recipe.name})"
    return (
        f"Dated text: {', '.join(details['sources'][:3])}, {details['records']['used']:,} records "
        f"from {details['first']} to {details['last']}, by {details['bin']}. Of {concepts}, "
        f"{details['concepts']['usable']:,} appear often enough. The published figures come from "
        "the New York Times of 1850-2009 and another Wikipedia: "
        "this is a replication on other data."
    )


def _time_note(lab: Lab, name: str) -> str:
    dated, shuffled, shared = lab.with_controls(name)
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
            for row, run in enumerate((lab.static(name), *lab.with_controls(name))):
                estimate = run.interval()
                if estimate.low is not None:
                    axes.plot([estimate.low, estimate.high], [row, row], color="C0")
                    axes.plot(estimate.value, row, "o", color="C0")
            theirs = tables.published()["correlations"][name]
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
