"""The choices that the paper leaves open, each measured against the one that we took."""

from typing import Any

from esa_lucene.evaluation.statistics import Measure
from esa_lucene.report import Section, Table
from esa_lucene.reproduce.lab import REPORT_SETS, WORDS, Lab
from esa_lucene.reproduce.paper import METHODS, READINGS, paper
from esa_lucene.reproduce.results import spearman_table

WIKI_METHODS = ("ESA_CEWiki", "ESA_CEWikiDef")
_SCORING: dict[str, dict[str, Any]] = {
    "100 concepts": {"concepts": 100},
    "10,000 concepts": {"concepts": 10_000},
    "No cut": {"concepts": 0},
    "Norm 1/length": {"norm": "length"},
    "No norm": {"norm": "none"},
    "No coord": {"coord": False},
    "Sum of word vectors": {"text_vector": "sum"},
    "Stemming": {"stemming": True},
}
_CONTEXTS: dict[str, dict[str, Any]] = {
    "Top 5 from the K=100 index": {"wiki_k": 100},
    "First sentence only": {"context_sentences": 1},
    "Long stop list for contexts": {"context_stop_words": True},
    "No coord": {"coord": False},
    "Sum of word vectors": {"text_vector": "sum"},
}
_RECIPE = "The paper recipe"


def choices_section(lab: Lab) -> Section:
    parts: list[Any] = [
        "The paper recipe keeps 1,000 concepts, divides by the square root of an article's length, "
        "uses Lucene's coord, runs a text as one query and does not stem. Each row changes one of "
        "these. The tables describe; they chose nothing, except that the square-root norm was "
        "chosen looking at WordSim-353.",
        _ablation(lab),
    ]
    if not lab.stemmed:
        parts.append(
            "Stemming is not measured: it needs a second build. Pass --corpus, or --stemmed-index."
        )
    return Section("The open choices", [*parts, _both_norms(lab), _contexts(lab)])


def _ablation(lab: Lab) -> Table:
    k = lab.main_k
    columns: list[tuple[str, Measure]] = [
        (name, "spearman") for name in REPORT_SETS if name in lab.datasets
    ]
    if "lee50" in lab.datasets:
        columns.append(("lee50", "pearson"))
    rows = [[_RECIPE, *(lab.evaluate(name, k).interval(measure) for name, measure in columns)]]
    for label, settings in _SCORING.items():
        gains = [
            lab.evaluate(name, k, **settings).gain_over(lab.evaluate(name, k), measure)
            if lab.can_use(settings)
            else None
            for name, measure in columns
        ]
        rows.append([label, *gains])
    return Table(
        "ablation",
        f"Plain ESA at K={k}: the recipe's correlation, then the paired difference from it.",
        ["choice", *(f"{lab.datasets[name].title} {kind.title()}" for name, kind in columns)],
        rows,
    )


def _both_norms(lab: Lab) -> Table:
    tables: dict[str, Any] = {
        "the paper": paper().table2,
        "1/sqrt(length)": spearman_table(lab, "literal"),
        "1/length": spearman_table(lab, "literal", norm="length"),
    }
    return Table(
        "table2_norms",
        "Table 2, literal reading, under the norms of the first author's two public programs.",
        ["K", "norm", *METHODS],
        [[k, norm, *table[k].values()] for k in lab.table2_ks for norm, table in tables.items()],
    )


def _contexts(lab: Lab) -> Table:
    k = lab.main_k
    columns = [(method, reading) for reading in READINGS for method in WIKI_METHODS]
    rows: list[list[Any]] = [
        [_RECIPE, *(lab.evaluate(WORDS, k, *column).interval() for column in columns)]
    ]
    for label, settings in _CONTEXTS.items():
        gains = [
            lab.evaluate(WORDS, k, *column, **settings).gain_over(lab.evaluate(WORDS, k, *column))
            if lab.can_use(settings)
            else None
            for column in columns
        ]
        rows.append([label, *gains])
    return Table(
        "ablation_contexts",
        f"The Wikipedia enrichments on WordSim-353 at K={k}: the recipe's Spearman, then the "
        "paired difference from it. The recipe takes the top 5 from the index of all articles.",
        ["choice", *(f"{method} {reading}" for method, reading in columns)],
        rows,
    )
