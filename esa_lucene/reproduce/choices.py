"""The choices that the paper leaves open, each measured against the one that we took."""

from functools import partial
from typing import Any

from esa_lucene.base.settings import Choices
from esa_lucene.report import Section, Table
from esa_lucene.reproduce.lab import REPORT_SETS, WORDS, Lab
from esa_lucene.reproduce.paper import METHODS, READINGS, paper
from esa_lucene.reproduce.results import spearman_table

WIKI_METHODS = ("ESA_CEWiki", "ESA_CEWikiDef")
_SCORING: dict[str, Choices] = {
    "100 concepts": {"concepts": 100},
    "10,000 concepts": {"concepts": 10_000},
    "No cut": {"concepts": 0},
    "Norm 1/length": {"norm": "length"},
    "No norm": {"norm": "none"},
    "No coord": {"coord": False},
    "Sum of word vectors": {"text_vector": "sum"},
    "Stemming": {"stemming": True},
}
_CONTEXTS: dict[str, Choices] = {
    "Top 5 from the K=100 index": {"wiki_k": 100},
    "First sentence only": {"context_sentences": 1},
    "Long stop list for contexts": {"context_stop_words": True},
    "No coord": {"coord": False},
    "Sum of word vectors": {"text_vector": "sum"},
}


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
    columns = {
        f"{dataset.title} Spearman": (partial(lab.evaluate, name, k), "spearman")
        for name, dataset in lab.sets(REPORT_SETS).items()
    }
    if "lee50" in lab.datasets:
        columns["Lee50 Pearson"] = partial(lab.evaluate, "lee50", k), "pearson"
    caption = f"Plain ESA at K={k}: the recipe's correlation, then the paired difference from it."
    return Table("ablation", caption, ["choice", *columns], _effects(lab, columns, _SCORING))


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
    columns = {
        f"{method} {reading}": (partial(lab.evaluate, WORDS, k, method, reading), "spearman")
        for reading in READINGS
        for method in WIKI_METHODS
    }
    return Table(
        "ablation_contexts",
        f"The Wikipedia enrichments on WordSim-353 at K={k}: the recipe's Spearman, then the "
        "paired difference from it. The recipe takes the top 5 from the index of all articles.",
        ["choice", *columns],
        _effects(lab, columns, _CONTEXTS),
    )


def _effects(lab: Lab, columns: dict[str, tuple], choices: dict[str, Choices]) -> list[list[Any]]:
    """The recipe's figures, then each choice's gains. A column is a run and its measure."""
    rows = [["The paper recipe", *(run().interval(measure) for run, measure in columns.values())]]
    for label, settings in choices.items():
        gains = [
            run(**settings).gain_over(run(), measure) if lab.can_use(settings) else None
            for run, measure in columns.values()
        ]
        rows.append([label, *gains])
    return rows
