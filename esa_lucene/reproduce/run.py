"""The whole reproduction, from a corpus or an index to the report."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log, progress_bar
from esa_lucene.building.build import build_index, corpus_language
from esa_lucene.evaluation import BENCHMARKS, Dataset, MissingDataset, load_dataset, load_tune_set
from esa_lucene.files.streams import PathName
from esa_lucene.index.manifest import Index
from esa_lucene.report import Report, Reproduction, Section
from esa_lucene.reproduce import record, results
from esa_lucene.reproduce.choices import choices_section
from esa_lucene.reproduce.claims import claims_section, verdict_lines
from esa_lucene.reproduce.figures import KINDS, size_section
from esa_lucene.reproduce.lab import REPORT_SETS, WORDS, Lab, main_k
from esa_lucene.reproduce.paper import ENRICHED, READINGS
from esa_lucene.reproduce.search import SEARCH_SETS, search_section
from esa_lucene.resources.download import DownloadError
from esa_lucene.resources.fetch import PAPER_DUMP, fetch
from esa_lucene.resources.wikipedia import edition_named, fetch_edition
from esa_lucene.resources.wordnet import wordnet_path
from esa_lucene.sources.corpus import Corpus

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
_build = partial(build_index, wikipedia=True, language="en", reuse=True)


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
    built = open_faithful(index) if index is not None and not corpus else None
    if built and ks is not None:
        raise InputError("--k says what to build, so it needs --corpus. An index keeps its own K.")
    datasets, missing = load_datasets(gold, search)
    wordnet_path()
    if built is None:
        corpus = list(map(_fetched, corpus)) or [_paper_dump(out)]
        built = build_faithful(corpus, index or out / "index", ks, index is None, skip_bad)
    stemmed: Index | None = None
    if stemming and corpus:
        log.info("The ablation needs a second index, with stemming; --no-stemming leaves it out.")
        folder, inside = stemmed_index or out / "index-stemmed", stemmed_index is None
        stemmed = _build(
            corpus, folder, ks=[main_k(built)], stemming=True, replace=inside, skip_bad=skip_bad
        )
    elif stemming and stemmed_index:
        stemmed = open_stemmed(Path(stemmed_index), built)
    notes = [f"{BENCHMARKS[name].title} was not at hand, so it is left out." for name in missing]
    with closing(Lab(built, stemmed, datasets)) as lab:
        return _report(lab, report, record.describe_corpus(built, corpus_name), notes, search)


def _fetched(source: PathName) -> PathName:
    edition = edition_named(Path(source))
    if edition not in (None, "simple", "en"):
        raise InputError("The paper's benchmarks are English. Give wikipedia:simple or :en.")
    return fetch_edition(edition) if edition else source


def _paper_dump(out: Path) -> Path:
    try:
        return fetch(PAPER_DUMP)
    except DownloadError as error:
        raise DownloadError(
            f"{error} To run the same experiments on Simple English Wikipedia instead: "
            f"esa reproduce --corpus wikipedia:simple --out {shlex.quote(str(out))}"
        ) from error


def _report(lab: Lab, report: Report, corpus: str, notes: list[str], search: bool) -> Reproduction:
    makers: list[Callable[[Lab], Section]] = [
        lambda lab: record.opening_section(lab, corpus, notes),
        results.table2_section,
        claims_section,
        size_section,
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
    document = record.results_document(lab, corpus, verdict, notes, sections)
    sections.append(record.record_section(lab, document))
    return report.write(TITLE, sections, document)


def _score_at(lab: Lab, k: int) -> None:
    """All that needs one K goes together, so that each index is opened and warmed once."""
    for name in lab.sets(KINDS):
        lab.evaluate(name, k)
    for reading in READINGS:
        for method in ENRICHED:
            lab.evaluate(WORDS, k, method, reading)


def load_datasets(gold: PathName | None, search: bool) -> tuple[dict[str, Dataset], list[str]]:
    """The sets at hand, and the names of those that are not. Only WordSim-353 is required."""
    datasets, missing = {}, []
    for name in (*REPORT_SETS, *(SEARCH_SETS if search else ())):
        try:
            datasets[name] = (load_tune_set if name in SEARCH_SETS else load_dataset)(name, gold)
        except MissingDataset as error:
            if name == WORDS:
                raise
            log.warning("Going on without %s. %s", name, error)
            missing.append(name)
    if search and not datasets.keys() & SEARCH_SETS:
        raise InputError(
            "--search needs MEN or SimLex-999. Get one as said above, or leave it out."
        )
    return datasets, missing


def open_faithful(folder: PathName) -> Index:
    index = Index.open(folder)
    if not index.is_faithful:
        raise InputError(
            f"The index in {folder} was not built as English Wikipedia with the unchanged `paper` "
            "recipe, so its figures would not be the paper's method. Pass --corpus alone to build "
            "one, or measure this one with `esa eval`."
        )
    return index


def build_faithful(
    corpus: Sequence[PathName], folder: PathName, ks: list[int] | None, inside: bool, skip_bad: bool
) -> Index:
    """Reuse or build. A different index is replaced only `inside` the report's folder."""
    if (language := corpus_language(Corpus(corpus, wikipedia=True))) != "en":
        raise InputError(
            f"This corpus is in the language {language!r}, and the paper's benchmarks are English. "
            "Give English Wikipedia, or measure this one with `esa build` and `esa eval`."
        )
    return _build(corpus, folder, ks=ks, replace=inside, skip_bad=skip_bad)


def open_stemmed(folder: Path, index: Index) -> Index:
    """An index that differs from `index` by stemming alone."""
    stemmed = Index.open(folder)
    recipe = replace(index.recipe, indexing=index.recipe.indexing.changed({"stemming": True}))
    same_corpus = stemmed.wikipedia and stemmed.fingerprint == index.fingerprint
    if not same_corpus or stemmed.recipe != recipe or main_k(index) not in stemmed.articles:
        raise InputError(
            f"The index in {folder} is not the stemmed twin of {index.folder}. Build one from the "
            f"same corpus with `esa build --wikipedia --stemming --k {main_k(index)}`."
        )
    return stemmed
