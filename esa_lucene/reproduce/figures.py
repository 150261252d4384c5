"""Table 1 and the paper's two figures, of Spearman against the number of articles."""

from typing import Any

import numpy as np

from esa_lucene.evaluation import Estimate
from esa_lucene.report import Figure, Section, Table
from esa_lucene.reproduce.lab import WORDS, Lab
from esa_lucene.reproduce.paper import ENRICHED, METHODS, READINGS, paper

KINDS = {WORDS: "words", "sts2012": "phrases", "lee50": "documents"}
_MARKERS = "osD^"
_LABELLED_KS = (100, 200, 500, 1000, 1500, 2000)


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
            *_size_figure(lab),
            *_enrichment_figure(lab),
            table1,
        ],
    )


def _size_figure(lab: Lab) -> tuple[Figure, Table]:
    lines = {
        f"{dataset.title} ({KINDS[name]})": [lab.evaluate(name, k).interval() for k in lab.ks]
        for name, dataset in lab.sets(KINDS).items()
    }

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        _plot(axes, lab, lines, bands=True)
        _plot_paper(axes, ["ESA"], "The paper, WordSim-353")
        axes.set_ylabel("Spearman correlation")
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1.2, fontsize=9)

    caption = "Figure 1: plain ESA on words, phrases and documents. Bands are 95% intervals."
    return Figure("figure1", caption, draw), _values(lab, "figure1", "Figure 1", lines)


def _enrichment_figure(lab: Lab) -> tuple[Figure, Table]:
    panels = {
        reading: {
            name: [lab.evaluate(WORDS, k, name, reading).interval() for k in lab.ks]
            for name in METHODS
        }
        for reading in READINGS
    }

    def draw(figure: Any) -> None:
        both = figure.subplots(1, 2, sharey=True)
        for axes, (reading, lines) in zip(both, panels.items(), strict=True):
            _plot(axes, lab, lines, bands=False)
            _plot_paper(axes, list(METHODS), "The paper, in each method's colour")
            axes.set_title(f"{reading.capitalize()} reading")
        both[0].set_ylabel("Spearman correlation")
        figure.legend(*both[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)

    columns = {"ESA": panels["literal"]["ESA"]} | {
        f"{name} {reading}": panels[reading][name] for reading in READINGS for name in ENRICHED
    }
    caption = "Figure 2: the enrichments on WordSim-353."
    return Figure("figure2", caption, draw, (10, 5)), _values(lab, "figure2", "Figure 2", columns)


def _values(lab: Lab, name: str, title: str, lines: dict[str, list[Estimate]]) -> Table:
    points = zip(lab.ks, *lines.values(), strict=True)
    rows = [[k, lab.index.articles[k], *estimates] for k, *estimates in points]
    return Table(name, f"The values of {title}.", ["K", "N", *lines], rows, folded=True)


def _plot(axes: Any, lab: Lab, lines: dict[str, list[Estimate]], bands: bool) -> None:
    articles = lab.index.articles
    counts = [articles[k] for k in lab.ks]
    for marker, (label, estimates) in zip(_MARKERS, lines.items(), strict=False):
        value, low, high = np.array([[e.value, e.low, e.high] for e in estimates], float).T
        (line,) = axes.plot(counts, value, marker=marker, markersize=3.5, label=label)
        if bands:
            axes.fill_between(counts, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Articles, N (log scale)")
    labels = {articles[k]: str(k) for k in reversed(_LABELLED_KS) if k in articles}
    top = axes.secondary_xaxis("top")
    top.set_xticks(list(labels), list(labels.values()), fontsize=8)
    top.minorticks_off()
    top.set_xlabel("K in this run", fontsize=9)


def _plot_paper(axes: Any, methods: list[str], label: str) -> None:
    published = paper()
    counts = [published.articles[k] for k in published.table2]
    for number, name in enumerate(methods):
        values = [row[name] for row in published.table2.values()]
        axes.plot(counts, values, "x", color=f"C{number}", label=None if number else label)
