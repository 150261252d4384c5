"""Table 2, and the figures that say how far to trust it."""

from typing import Any

from esa_lucene.evaluation import coverage
from esa_lucene.report import Section, Table
from esa_lucene.reproduce.claims import balanced_caveat
from esa_lucene.reproduce.lab import REPORT_SETS, WORDS, Lab
from esa_lucene.reproduce.paper import ENRICHED, METHODS, READINGS, paper


def spearman_table(lab: Lab, reading: str, **settings: Any) -> dict[int, dict[str, float | None]]:
    """Table 2's cells, by K and method."""
    return {
        k: {name: lab.evaluate(WORDS, k, name, reading, **settings).spearman for name in METHODS}
        for k in lab.table2_ks
    }


def table2_section(lab: Lab) -> Section:
    published = paper()
    parts: list[Any] = [
        "Spearman correlation with the ratings of WordSim-353. The literal reading follows the "
        "paper's section 4: a word and its context are one query. The balanced reading is ours: "
        f"unit(word) + {lab.index.recipe.scoring.context_weight:g} × unit(word and context), "
        f"which keeps a long context from drowning the word. {balanced_caveat(lab)}"
    ]
    if missing := [str(k) for k in published.table2 if k not in lab.ks]:
        parts.append(f"The index has no K={', '.join(missing)}, so those rows are left out.")
    beside: list[list[Any]] = []
    pearson = []
    for k in lab.table2_ks:
        beside.append([k, "the paper", published.articles[k], *published.table2[k].values()])
        for reading in READINGS:
            runs = [lab.evaluate(WORDS, k, name, reading) for name in METHODS]
            figures = [run.interval() for run in runs]
            beside.append([k, f"this run, {reading}", lab.index.articles[k], *figures])
            pearson.append([k, reading, *(run.interval("pearson") for run in runs)])
    parts += [
        Table(
            "table2_beside_paper",
            "Table 2: this run, with 95% intervals, beside the paper's figures.",
            ["K", "source", "N", *METHODS],
            beside,
        ),
        Table(
            "gains",
            "Each enrichment minus ESA, by paired bootstrap, and the verdict on “it beats ESA”.",
            ["K", "method", "paper", "literal", "literal verdict", "balanced", "balanced verdict"],
            [_gains(lab, k, name) for name in ENRICHED for k in lab.table2_ks],
        ),
    ]
    for name, reading in (("table2", "literal"), ("table2_balanced", "balanced")):
        cells = spearman_table(lab, reading)
        rows = [[k, lab.index.articles[k], *row.values()] for k, row in cells.items()]
        caption = f"Table 2 in the paper's layout, {reading} reading."
        parts.append(Table(name, caption, ["K", "N", *METHODS], rows, folded=True))
    caption = "Table 2 by Pearson correlation."
    parts.append(Table("table2_pearson", caption, ["K", "reading", *METHODS], pearson, folded=True))
    return Section("Table 2: enrichment", parts)


def _gains(lab: Lab, k: int, method: str) -> list[Any]:
    published = paper().table2[k]
    row: list[Any] = [k, method, published[method] - published["ESA"]]
    for reading in READINGS:
        gain = lab.evaluate(WORDS, k, method, reading).gain_over(lab.evaluate(WORDS, k))
        row += [gain, gain.verdict]
    return row


def coverage_section(lab: Lab) -> Section:
    rows = []
    for k in lab.table2_ks or [lab.main_k]:
        for name, dataset in lab.sets(REPORT_SETS).items():
            result = lab.evaluate(name, k)
            counts = coverage(lab.model(k), dataset, definitions=name in (WORDS, "mturk287"))
            rows.append(
                [
                    *(dataset.title, k, result.interval(), result.interval("pearson")),
                    *(counts["texts"], counts["unknown_texts"], counts.get("definitions")),
                    *(len(dataset.pairs), int((result.scores == 0).sum())),
                ]
            )
    header = ["set", "K", "Spearman", "Pearson", "texts", "unknown", "defined", "pairs", "scored 0"]
    return Section(
        "Coverage",
        [
            "An unknown text has no concept. Its pairs score 0 and stay in every figure, as do "
            "pairs that share no concept. A word is defined when ESA_CEWikiDef finds an article "
            f"with its title; the paper found {paper().definitions} of WordSim-353's "
            f"{paper().words}.",
            Table(
                "coverage",
                "Plain ESA on each set, and how much of the set it covers.",
                header,
                sorted(rows, key=lambda row: str(row[0]), reverse=True),
            ),
        ],
    )
