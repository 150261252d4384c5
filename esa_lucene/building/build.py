"""Builds an index in stages, each of which survives an interruption."""

import dataclasses
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.base.arrays import loaded
from esa_lucene.base.errors import InputError, StoreError
from esa_lucene.base.machine import thread_count
from esa_lucene.base.progress import log, progress_bar
from esa_lucene.base.store import Staging, digest
from esa_lucene.encoders.opening import NO_ENCODER, encoder_for
from esa_lucene.files.listing import Sources, source_paths
from esa_lucene.files.records import ReadOptions
from esa_lucene.files.streams import PathName
from esa_lucene.index.analysis import (
    ANALYSIS_VERSION,
    WRITTEN_WITHOUT_SPACES,
    Analyzer,
    analysis_version,
    language_code,
    stated_language,
)
from esa_lucene.index.layout import (
    ALL_ARTICLES,
    ARTICLE_COLUMNS,
    ARTICLE_TABLE,
    INDEX_STORE,
    lucene_folder,
)
from esa_lucene.index.manifest import Index
from esa_lucene.index.segments import READING, analyze_corpus, segments_folder
from esa_lucene.kernels import compiling_kernels
from esa_lucene.lucene.bridge import start_java
from esa_lucene.lucene.writers import Indexer
from esa_lucene.naming.gazetteer import open_gazetteer
from esa_lucene.projection.query import store_cosine_lengths
from esa_lucene.recipes.recipe import Recipe, load_recipe
from esa_lucene.recipes.settings import Indexing, QueryScoring
from esa_lucene.resources.wikipedia import edition_named, fetch_edition
from esa_lucene.sources.corpus import Corpus
from esa_lucene.tuned.tables.steps import make_tables, prepare_tables, table_keys

PAPER_KS = range(100, 2001, 100)
_LARGEST_K = 10_000_000
_TUNED_KS, _MANY_ARTICLES = (50, 100, 200), 50_000
_MODULES_WITH_KERNELS = (
    "esa_lucene.projection.space",
    "esa_lucene.tuned.space",
    "esa_lucene.tuned.matchers.wordnet",
    "esa_lucene.naming.profiles",
)
# With more at once, most would start from the largest source and repeat each other's work.
_MOST_AT_ONCE = 4


def build_index(
    sources: Sources,
    out: PathName,
    *,
    ks: Iterable[int] | None = None,
    recipe: PathName | Recipe = "paper",
    wikipedia: bool = False,
    language: str | None = None,
    stemming: bool | None = None,
    encoder: PathName | None = None,
    columns: str | Mapping[str, str | int] | None = None,
    encoding: str | None = None,
    lines: bool = False,
    skip_bad: bool = False,
    reuse: bool = False,
    replace: bool = True,
) -> Index:
    """Build an index in the folder `out`, and return it.

    `sources` are files, folders or a download such as "wikipedia:simple". Each of `ks` is a number
    of distinct words that an article needs, and gets a Lucene index. The other keywords are the
    options of `esa build`.

    With `reuse`, an index there that has the same corpus and settings is returned as it is. Any
    other is replaced once the new one is finished or, without `replace`, refused.
    """
    recipe, out = load_recipe(recipe), Path(out).expanduser()
    ks = None if ks is None else list(ks)
    options = ReadOptions(columns, encoding, lines, language_code(language or "en"))
    encoder_for(recipe, options.language, encoder or NO_ENCODER)  # It is refused before a download.
    paths = [_fetched(path, out, recipe, ks, language, stemming) for path in source_paths(sources)]
    corpus = Corpus(paths, wikipedia, skip_bad, options)
    corpus.files.check_outside(out)
    language = language_code(language) if language else corpus_language(corpus)
    recipe = _for_language(recipe, language, stemming)
    wanted = _choose_ks(ks, corpus.is_wikipedia, recipe)
    settings = {"recipe": recipe.to_dict(), "wikipedia": corpus.is_wikipedia, "language": language}
    if model := encoder_for(recipe, language, encoder or NO_ENCODER):
        settings["encoder"] = model.name
    given = {"columns": columns, "encoding": encoding, "lines": lines}
    if chosen := {name: value for name, value in given.items() if value}:
        settings["read_with"] = chosen

    def key(fingerprint: str, built: Iterable[int], stored_recipe: Any, version: int) -> str:
        made_from = settings | {"recipe": stored_recipe, "fingerprint": fingerprint}
        return digest([version, made_from, wanted or list(built), skip_bad])

    fingerprint = corpus.files.fingerprint()
    if reuse and (finished := _finished_index(out)) and finished.recipe == recipe:
        # Its recipe is taken as it was stored, so that settings added since then change no key.
        version = finished.first_built.get("format_version", finished.build.format_version)
        if finished.key == key(
            fingerprint, finished.articles, finished.build.details["recipe"], version
        ):
            log.info("Reusing the index in %s: its corpus and recipe match.", finished.folder)
            return finished
    if not replace and (out / INDEX_STORE.manifest).exists():
        raise StoreError(
            f"The index in {out} is damaged or has another corpus or recipe, so it was left alone. "
            "Choose another folder, or replace it with `esa build --out`."
        )
    prepare_tables(recipe)
    # The same bytes are read otherwise as a lone file than as a folder's only one.
    current = settings["recipe"], INDEX_STORE.version
    resume_key = digest([key(fingerprint, (), *current), corpus.describe(), ANALYSIS_VERSION])
    with compiling_inner_loops(), INDEX_STORE.staging(out, resume_key) as staging:
        analysis = staging.stages.get("analysis")
        if analysis and analysis["results"]["fingerprint"] != fingerprint:
            staging.start_over()  # The sources changed while the interrupted build read them.
        results = _run_stages(corpus, recipe, language, wanted, staging)
        staging.key = key(results["fingerprint"], results["articles"], *current)
        urls = {site.article_url for site in corpus.sites}
        staging.details = settings | results | {"sources": corpus.describe()}
        staging.details["corpus"] = [path.absolute().name for path in paths]
        staging.details["analysis"] = analysis_version(language)
        if recipe.tables:
            staging.details["tables"] = table_keys(recipe)
        staging.details["article_url"] = urls.pop() if len(urls) == 1 else None
    index = Index.open(out)
    if recipe.tables:  # Its first explanation would otherwise wait for the names.
        with closing(index.open_files()) as files:
            open_gazetteer(files)
    return index


def compiling_inner_loops() -> AbstractContextManager[None]:
    """Compile what scoring needs while a block runs, so that no later command waits for it."""
    return compiling_kernels(*_MODULES_WITH_KERNELS)


def _fetched(
    source: Path, out: Path, recipe: Recipe, ks: Any, language: str | None, stemming: bool | None
) -> Path:
    """A source such as "wikipedia:en" is downloaded, once nothing else is known to be wrong."""
    if not (edition := edition_named(source)):
        return source
    language = language_code(language) if language else stated_language(edition)
    recipe = _for_language(recipe, language, stemming)
    wanted = _choose_ks(ks, True, recipe)
    prepare_tables(recipe)
    INDEX_STORE.check_place(out)
    return fetch_edition(edition, out, len(wanted) or 1)


def corpus_language(corpus: Corpus) -> str:
    """What the sources say of themselves; English where they say nothing."""
    stated = sorted({stated_language(site.language) for site in corpus.sites}) or ["en"]
    if stated[1:]:
        raise InputError(
            f"The sources are in several languages ({', '.join(stated)}). Build them apart, or "
            "choose one with --language."
        )
    return stated[0]


def _run_stages(
    corpus: Corpus, recipe: Recipe, language: str, ks: list[int], staging: Staging
) -> dict[str, Any]:
    start_java()
    indexing, data = recipe.indexing, staging.data
    # The paper's programs folded no spellings in articles, and its recipe must agree with them.
    as_published = corpus.is_wikipedia and language == "en"
    as_published &= indexing.changed({"stemming": False, "default_k": None}) == Indexing()
    as_published &= not recipe.tables
    analyzer = Analyzer(language, indexing, 1 if as_published else ANALYSIS_VERSION)
    largest = max(ks or _TUNED_KS)
    indexer = Indexer(analyzer.java, count_terms=indexing.k_counts == "terms", largest_k=largest)
    if staging.stages:
        done = [stage for stage in staging.stages if stage != READING] or ["a part of the reading"]
        log.info("Resuming an interrupted build. Finished: %s.", ", ".join(done))
    # The indexer closes first, which stops the pool's jobs when there is an error or Ctrl-C.
    with ThreadPoolExecutor(thread_count()) as pool, closing(indexer):
        if "analysis" not in staging.stages:
            analysis = analyze_corpus(corpus, indexing, staging, indexer, pool)
        else:
            analysis = staging.stages["analysis"]
        results = analysis["results"]
        words = loaded(data / ARTICLE_TABLE)[ARTICLE_COLUMNS.index("words")]
        if len(words) == 1 and not corpus.is_wikipedia:
            raise InputError(
                "The sources hold one document. With a single concept, every known pair of texts "
                "would score 1. Give more documents, or pass --lines to get one from each line."
            )
        articles = _count_articles(words, ks or [_suitable_k(words)], results["pages"])
        staging.finish_stage("analysis", analysis)
        built = sorted({ALL_ARTICLES, *articles})
        derive_indices(built, words, staging, indexer, pool)
    shutil.rmtree(segments_folder(data), ignore_errors=True)
    if indexing.cosine_lengths and isinstance(recipe.scoring, QueryScoring):
        store_cosine_lengths(data, built, recipe.scoring)
    make_tables(staging, analyzer, recipe, list(articles))
    if (indexing.anchors or indexing.minimum_links) and not results["has_links"]:
        log.warning("This source has no Wikipedia links, so the recipe's link rules were left out.")
    return results | {"articles": articles}


def _suitable_k(words: np.ndarray) -> int:
    """The largest that keeps very many articles, or half of those that the smallest keeps."""
    kept = {k: np.count_nonzero(words >= k) for k in _TUNED_KS}
    return max(k for k in kept if kept[k] >= min(_MANY_ARTICLES, kept[min(kept)] / 2))


def _count_articles(words: np.ndarray, ks: list[int], pages: dict[str, Any]) -> dict[int, int]:
    if not pages["kept"]:
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in pages["dropped"].items())
        reasons = reasons or "the source is empty"
        raise InputError(
            f"No article to index among {pages['read']:,} pages ({reasons}). "
            "Give a source that holds articles."
        )
    articles = {k: int(np.count_nonzero(words >= k)) for k in ks if k <= words.max()}
    longest = f"the longest has {words.max():,} unique words"
    if not articles:
        raise InputError(f"No article reaches K={ks[0]}: {longest}. Pass a smaller --k, or --k 0.")
    if skipped := [str(k) for k in ks if k not in articles]:
        log.warning("Skipping K=%s, which no article reaches: %s.", ", ".join(skipped), longest)
    return articles


def _for_language(recipe: Recipe, language: str, stemming: bool | None) -> Recipe:
    changes: dict[str, Any] = {}
    recipe = recipe if language == "en" else recipe.without_wordnet()
    if stemming is not None:
        if language != "en":
            raise InputError(
                "--stemming is for English only: other languages stem as Lucene's analyzer does."
            )
        changes["stemming"] = stemming
    if language in WRITTEN_WITHOUT_SPACES:
        changes["k_counts"] = "terms"
    return dataclasses.replace(recipe, indexing=recipe.indexing.changed(changes))


def _choose_ks(ks: Iterable[int] | None, wikipedia: bool, recipe: Recipe) -> list[int]:
    """The list is empty where the articles' lengths will decide."""
    if ks is None:
        if not wikipedia:
            return [ALL_ARTICLES]
        if recipe.name == "tuned":
            return []
        default = recipe.indexing.default_k
        return list(PAPER_KS) if default is None else [default]
    ks = list(ks)
    if not ks or not all(isinstance(k, Integral) and 0 <= k <= _LARGEST_K for k in ks):
        raise InputError(f"Each K must be a whole number from 0 to {_LARGEST_K:,}, not {ks}.")
    return sorted({int(k) for k in ks})


def _finished_index(out: Path) -> Index | None:
    try:
        return Index.open(out)
    except StoreError:
        return None


def derive_indices(
    ks: list[int], words: np.ndarray, staging: Staging, indexer: Indexer, pool: Executor
) -> None:
    """Write the index for each of `ks`, which rise. `words` is each article's count for K."""
    segments = range(staging.stages["analysis"]["segments"])
    waiting = [k for k in ks if _stage(k) not in staging.stages]
    running: dict[Future[None], int] = {}

    def start(k: int) -> Future[None]:
        larger = [other for other in ks if other < k and _stage(other) in staging.stages]
        if larger:
            sources = [lucene_folder(staging.data, larger[-1])]
            chosen = np.flatnonzero(words[words >= larger[-1]] >= k)
        else:
            sources = [segments_folder(staging.data) / str(number) for number in segments]
            chosen = np.flatnonzero(words >= k)
        return pool.submit(indexer.derive, lucene_folder(staging.data, k), sources, chosen)

    with progress_bar("Indices", len(waiting), unit="index") as bar:
        while waiting or running:
            while waiting and len(running) < min(thread_count(), _MOST_AT_ONCE):
                k = waiting.pop(0)
                running[start(k)] = k
            for job in wait(running, return_when=FIRST_COMPLETED).done:
                job.result()
                staging.finish_stage(_stage(running.pop(job)))
                bar.update()


def _stage(k: int) -> str:
    return f"K={k}"
