"""What a run was made from, for the page and for results.json."""

from dataclasses import asdict
from typing import Any

from esa_lucene.evaluation.statistics import RESAMPLES, SEED
from esa_lucene.index.manifest import Index
from esa_lucene.report import Section, Table, scores_table, versions
from esa_lucene.reproduce.lab import REPORT_SETS, Lab
from esa_lucene.reproduce.paper import paper
from esa_lucene.reproduce.results import spearman_table
from esa_lucene.resources import wordnet

_TERMS = {
    "K": "The fewest unique words that an article needs to count as a concept.",
    "N": "The number of articles that have them.",
    "ESA": "The cosine of two texts' vectors of articles, with no context added.",
    "ESA_CEWN": "Each word with the lemmas of one WordNet synset; the best pair of synsets counts.",
    "ESA_CEWiki": "Each word with the short abstracts of its top 5 articles.",
    "ESA_CEWikiDef": "Each word with the short abstract of the article of that title.",
    "literal": "A word and its context are one query, as the paper's section 4 has it.",
    "balanced": "The word keeps a fixed share beside its context. This reading is ours.",
    "Spearman": "How well scores rank the pairs as people did, from -1 to 1.",
    "gain": "One correlation minus another, on the same resampled pairs.",
}


def describe_corpus(index: Index, name: str | None) -> str:
    details = f"{index.pages['read']:,} pages, fingerprint {index.fingerprint[:12]}"
    return f"{name} ({index.corpus}; {details})" if name else f"{index.corpus} ({details})"


def standing(index: Index) -> str:
    if paper().is_its_corpus(index):
        return (
            "By its file name and format this is the paper's dump of November 2005; no checksum "
            "of that dump is known, so its contents are taken on trust."
        )
    return (
        "By its file name and format this is not the paper's dump of November 2005. These figures "
        "are a replication on other data, so they are not checked against the paper's cell by cell."
    )


def opening_section(lab: Lab, corpus: str, notes: list[str]) -> Section:
    parts: list[Any] = [
        f"The experiments of {paper().citation}, run by esa-lucene.",
        f"Corpus: {corpus}. {standing(lab.index)}",
        f"Brackets hold 95% percentile intervals from {RESAMPLES:,} bootstrap resamples of the "
        "pairs; for Lee50, whose pairs share 50 documents, of the documents. They cover the choice "
        "of pairs, not that of the corpus or the raters.",
        *notes,
        Table("terms", "What the columns mean.", ["term", "meaning"], list(_TERMS.items())),
    ]
    if paper().is_its_corpus(lab.index):
        caption = (
            f"Cell by cell against the paper: N within {paper().tolerance['articles']:.0%}, "
            f"correlations (literal reading) within {paper().tolerance['correlation']:g}."
        )
        header = ["K", "column", "this run", "the paper", "outcome"]
        cells = paper().check(lab.index.articles, spearman_table(lab, "literal"))
        parts.append(Table("paper_check", caption, header, cells))
    return Section("This run", parts)


def results_document(
    lab: Lab, corpus: str, verdict: list[str], notes: list[str], sections: list[Section]
) -> dict[str, Any]:
    """The contents of results.json."""
    index = lab.index
    tables = [part for section in sections for part in section.parts if isinstance(part, Table)]
    return {
        "corpus": {
            "name": corpus,
            "fingerprint": index.fingerprint,
            "sources": index.sources,
            "pages": index.pages,
            "is_the_papers": paper().is_its_corpus(index),
        },
        "recipe": index.recipe.to_dict(),
        "articles": index.articles,
        "datasets": {
            name: {"pairs": len(dataset.pairs), "fingerprint": dataset.fingerprint()}
            for name, dataset in lab.datasets.items()
        },
        "bootstrap": {"resamples": RESAMPLES, "seed": SEED},
        "versions": versions() | {"wordnet": wordnet.VERSION},
        "verdict": verdict,
        "notes": [standing(index), *notes],
        "paper": asdict(paper()),
        "tables": {table.name: table.records() for table in tables},
        "runs": [
            {**run._asdict(), "changes": dict(run.changes), **result.to_dict()}
            for run, result in lab.runs.items()
            if run.dataset in REPORT_SETS
        ],
    }


def record_section(lab: Lab, record: dict[str, Any]) -> Section:
    recipe = record["recipe"]
    rows = [
        ["Corpus SHA-256", record["corpus"]["fingerprint"]],
        ["Indexing", _listed(recipe["indexing"])],
        ["Scoring", _listed(recipe["scoring"])],
        ["Bootstrap", _listed(record["bootstrap"])],
        ["Versions", _listed(record["versions"])],
        *(
            [dataset.title, f"{len(dataset.pairs):,} pairs, rated by {dataset.benchmark.credit}"]
            for dataset in lab.datasets.values()
            if dataset.benchmark
        ),
    ]
    parts: list[Any] = [
        Table("record", "What these figures were made from.", ["item", "value"], rows),
        "results.json holds this record, every table and every run.",
    ]
    for name, dataset in lab.sets(REPORT_SETS).items():
        runs = {run.label: result.scores for run, result in lab.runs.items() if run.dataset == name}
        parts.append(scores_table(dataset, runs))
    return Section("Record", parts)


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())
