"""The whole reproduction, from a corpus or an index to the report."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import progress_bar
from esa_lucene.evaluation import BENCHMARKS
from esa_lucene.files.streams import PathName
from esa_lucene.index.manifest import Index
from esa_lucene.report import Report, Reproduction, Section
from esa_lucene.reproduce import inputs, record, results
from esa_lucene.reproduce.choices import choices_section
from esa_lucene.reproduce.claims import claims_section, verdict_lines
from esa_lucene.reproduce.figures import KINDS
from esa_lucene.reproduce.lab import REPORT_SETS, WORDS, Lab
from esa_lucene.reproduce.paper import ENRICHED, READINGS
from esa_lucene.reproduce.search import search_section
from esa_lucene.resources.fetch import PAPER_DUMP, fetch
from esa_lucene.resources.wordnet import wordnet_path

TITLE = "Explicit Semantic Analysis: the experiments of Aggarwal et al. (2014)"
_TABLES = (
    *("table1", "table2", "table2_balanced", "table2_beside_paper", "table2_pearson"),
    *("table2_norms", "gains", "figure1", "figure2", "claims_size", "claims_enrichment"),
    *("coverage", "ablation", "ablation_contexts", "literal_readings", "search_literal"),
    *("search_weight", "paper_check", "record", "terms"),
)
FILES = (
    *(f"{name}.{suffix}" for name in _TABLES for suffix in ("csv", "tex")),
    *(f"figure{number}.{suffix}" for number in (1, 2) for suffix in ("png", "pdf")),
    *(f"pairs_{name}.csv" for name in REPORT_SETS),
)


def reproduce(
    out: PathName,
    *,
    corpus: Sequence[PathName] = (),
    index: PathName | None = None,
    gold: PathName | None = None,
    ks: list[int] | None = None,
    stemming: bool = True,
    stemmed_index: PathName | None = None,
    search: bool = False,
    skip_bad: bool = False,
    corpus_name: str | None = None,
) -> Reproduction:
    """Run every experiment and write the report into `out`. The options are `esa reproduce`'s."""
    report = Report(out, "esa-reproduce", FILES)
    out = report.folder
    built = inputs.open_faithful(index) if index is not None and not corpus else None
    if built and ks is not None:
        raise InputError("--k says what to build, so it needs --corpus. An index keeps its own K.")
    datasets, missing = inputs.load_datasets(gold, search)
    wordnet_path()
    if built is None:
        corpus = corpus or [fetch(PAPER_DUMP)]
        built = inputs.build_faithful(corpus, index or out / "index", ks, index is None, skip_bad)
    stemmed: Index | None = None
    if stemming and corpus:
        folder = stemmed_index or out / "index-stemmed"
        stemmed = inputs.build_stemmed(corpus, folder, built, stemmed_index is None, skip_bad)
    elif stemming and stemmed_index:
        stemmed = inputs.open_stemmed(Path(stemmed_index), built)
    notes = [f"{BENCHMARKS[name].title} was not at hand, so it is left out." for name in missing]
    with closing(Lab(built, stemmed, datasets)) as lab:
        return _report(lab, report, record.describe_corpus(built, corpus_name), notes, search)


def _report(lab: Lab, report: Report, corpus: str, notes: list[str], search: bool) -> Reproduction:
    makers: list[Callable[[Lab], Section]] = [
        lambda lab: record.opening_section(lab, corpus, notes),
        results.table2_section,
        claims_section,
        results.size_section,
        results.coverage_section,
        choices_section,
        lambda lab: search_section(lab, search),
    ]
    with progress_bar("Evaluating", len(lab.ks) + len(makers), " steps") as bar:
        for k in lab.ks:
            _score_at(lab, k)
            bar.update()
        verdict = verdict_lines(lab)
        sections = [Section("Verdict", verdict)]
        for make in makers:
            sections.append(make(lab))
            bar.update()
    made_from = record.provenance(lab, corpus)
    document = {
        **made_from,
        "verdict": verdict,
        "notes": [record.standing(lab.index), *notes],
        **record.measurements(lab, sections),
    }
    sections.append(record.record_section(lab, made_from))
    return report.write(TITLE, sections, document)


def _score_at(lab: Lab, k: int) -> None:
    """All that needs one K goes together, so that each index is opened and warmed once."""
    for name in KINDS:
        if name in lab.datasets:
            lab.evaluate(name, k)
    for reading in READINGS:
        for method in ENRICHED:
            lab.evaluate(WORDS, k, method, reading)
