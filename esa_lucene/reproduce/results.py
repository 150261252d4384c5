"""The paper's two tables, and the figures that say how far to trust them."""

from typing import Any

from esa_lucene.evaluation import coverage
from esa_lucene.report import Section, Table, scores_table
from esa_lucene.reproduce.claims import balanced_caveat
from esa_lucene.reproduce.figures import enrichment_figure, size_figure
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
    parts += [
        Table(
            "table2_beside_paper",
            "Table 2: this run, with 95% intervals, beside the paper's figures.",
            ["K", "source", "N", *METHODS],
            [row for k in lab.table2_ks for row in _beside_paper(lab, k)],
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
    pearson = [
        [k, reading, *(lab.evaluate(WORDS, k, m, reading).interval("pearson") for m in METHODS)]
        for k in lab.table2_ks
        for reading in READINGS
    ]
    caption = "Table 2 by Pearson correlation."
    parts.append(Table("table2_pearson", caption, ["K", "reading", *METHODS], pearson, folded=True))
    return Section("Table 2: enrichment", parts)


def _beside_paper(lab: Lab, k: int) -> list[list[Any]]:
    ours = [
        [
            k,
            f"this run, {reading}",
            lab.index.articles[k],
            *(lab.evaluate(WORDS, k, name, reading).interval() for name in METHODS),
        ]
        for reading in READINGS
    ]
    return [[k, "the paper", paper().articles[k], *paper().table2[k].values()], *ours]


def _gains(lab: Lab, k: int, method: str) -> list[Any]:
    published = paper().table2[k]
    row: list[Any] = [k, method, published[method] - published["ESA"]]
    for reading in READINGS:
        gain = lab.evaluate(WORDS, k, method, reading).gain_over(lab.evaluate(WORDS, k))
        row += [gain, gain.verdict]
    return row


def size_section(lab: Lab) -> Section:
    articles = lab.index.articles
    table1 = Table(
        "table1",
        "Table 1: the articles, N, that have at least K unique words. The paper's counts are from "
        "its Tables 1 and 2.",
        ["K", "N", "N in the paper"],
        [[k, articles[k], paper().articles.get(k)] for k in lab.ks],
    )
    return Section(
        "Table 1 and Figures 1 and 2: the number of articles",
        [
            "The paper does not give the values behind its plots, so the crosses mark only those "
            "in its Table 2.",
            *size_figure(lab),
            *enrichment_figure(lab),
            table1,
        ],
    )


def coverage_section(lab: Lab) -> Section:
    names = [name for name in REPORT_SETS if name in lab.datasets]
    rows = []
    for k in lab.table2_ks or [lab.main_k]:
        for name in names:
            dataset, result = lab.datasets[name], lab.evaluate(name, k)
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


def check_table(lab: Lab) -> Table:
    """Our cells against the published ones; meaningful only on the paper's corpus."""
    tolerance = paper().tolerance
    return Table(
        "paper_check",
        f"Cell by cell against the paper: N within {tolerance['articles']:.0%}, correlations "
        f"(literal reading) within {tolerance['correlation']:g}.",
        ["K", "column", "this run", "the paper", "outcome"],
        paper().check(lab.index.articles, spearman_table(lab, "literal")),
    )


def pair_tables(lab: Lab) -> list[Table]:
    return [
        scores_table(
            lab.datasets[name],
            {run.label: result.scores for run, result in lab.runs.items() if run.dataset == name},
        )
        for name in REPORT_SETS
        if name in lab.datasets
    ]
