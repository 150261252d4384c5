"""Builds an index in stages, each of which survives an interruption."""

import dataclasses
import hashlib
import json
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from esa_lucene.analysis import WRITTEN_WITHOUT_SPACES, Analyzer, language_code, stated_language
from esa_lucene.errors import InputError, StoreError
from esa_lucene.files.collection import source_paths
from esa_lucene.files.streams import PathName
from esa_lucene.index import (
    ALL_ARTICLES,
    ARTICLE_TABLE,
    INDEX_STORE,
    Index,
    articles_at,
    cosine_lengths_file,
    lucene_folder,
)
from esa_lucene.indexing.analyze import analyze_corpus, segments_folder
from esa_lucene.indexing.derive import derive_indices
from esa_lucene.jvm import JavaObject, thread_count
from esa_lucene.progress import log
from esa_lucene.recipe import Recipe, Scoring, load_recipe
from esa_lucene.sources import Corpus
from esa_lucene.space import cosine_lengths
from esa_lucene.store import Staging

PAPER_KS = range(100, 2001, 100)
_LARGEST_K = 10_000_000


def build_index(
    sources: PathName | Iterable[PathName],
    out: PathName,
    *,
    ks: Iterable[int] | None = None,
    recipe: PathName | Recipe = "paper",
    wikipedia: bool = False,
    language: str | None = None,
    stemming: bool | None = None,
    skip_bad: bool = False,
    reuse: bool = False,
    replace: bool = True,
) -> Index:
    """Index files or folders into `out`, with one Lucene index for each of `ks`.

    With `reuse`, an index there that has the same corpus and settings is returned as it is. Any
    other is replaced once the new one is finished or, without `replace`, refused.
    """
    recipe = load_recipe(recipe)
    corpus = Corpus(source_paths(sources, Path(out).expanduser()), wikipedia, skip_bad)
    language = language_code(language) if language else stated_language(corpus.language)
    recipe = _for_language(recipe, language, stemming)
    wanted = _choose_ks(ks, corpus.is_wikipedia, recipe)
    settings = {
        "recipe": recipe.to_dict(),
        "wikipedia": corpus.is_wikipedia,
        "language": language,
        "fingerprint": corpus.fingerprint(),
    }
    inputs = json.dumps([INDEX_STORE.version, settings, wanted, skip_bad], sort_keys=True)
    key = hashlib.sha256(inputs.encode()).hexdigest()
    if reuse and (finished := _finished_index(out, key)):
        log.info("Reusing the index in %s: its corpus and recipe match.", finished.folder)
        return finished
    if not replace and (Path(out).expanduser() / INDEX_STORE.manifest).exists():
        raise StoreError(
            f"The index in {out} is damaged or has another corpus or recipe, so it was left alone. "
            "Choose another folder, or replace it with `esa build`."
        )
    if recipe.indexing.wordnet:
        from esa_lucene.wordnet import install_wordnet

        install_wordnet()  # If that fails, it does so before the long part.
    with INDEX_STORE.staging(out, key) as staging:
        results = _run_stages(corpus, recipe, language, wanted, staging)
        staging.details = {**settings, "sources": corpus.describe(), **results}
    return Index.open(out)


def _run_stages(
    corpus: Corpus, recipe: Recipe, language: str, ks: list[int], staging: Staging
) -> dict[str, Any]:
    indexing, data = recipe.indexing, staging.data
    analyzer = Analyzer(language, indexing.stop_words, indexing.stemming)
    indexer = JavaObject("indexer", analyzer.java, indexing.k_counts == "terms", ks[-1])
    if staging.stages:
        log.info("Resuming an interrupted build. Finished: %s.", ", ".join(staging.stages))
    # The indexer closes first, which stops the pool's jobs when there is an error or Ctrl-C.
    with ThreadPoolExecutor(thread_count()) as pool, closing(indexer):
        if "analysis" not in staging.stages:
            shutil.rmtree(segments_folder(data), ignore_errors=True)
            analysis = analyze_corpus(corpus, indexing, data, analyzer, indexer, pool)
        else:
            analysis = staging.stages["analysis"]
        words = articles_at(np.load(data / ARTICLE_TABLE), ALL_ARTICLES)["words"]
        articles = _count_articles(words, ks, analysis["pages"])
        staging.finish_stage("analysis", analysis)
        built = sorted({ALL_ARTICLES, *articles})
        derive_indices(built, words, staging, indexer, pool)
    shutil.rmtree(segments_folder(data), ignore_errors=True)
    if indexing.cosine_lengths and isinstance(recipe.scoring, Scoring):
        for k in built:
            count = int(np.count_nonzero(words >= k))
            lengths = cosine_lengths(lucene_folder(data, k), count, analyzer, recipe.scoring)
            np.save(cosine_lengths_file(data, k), lengths)
    if (indexing.anchors or indexing.minimum_links) and not analysis["has_links"]:
        log.warning("This source has no Wikipedia links, so the recipe's link rules were left out.")
    return {"articles": articles, "pages": analysis["pages"], "has_links": analysis["has_links"]}


def _count_articles(words: np.ndarray, ks: list[int], pages: dict[str, Any]) -> dict[int, int]:
    if not len(words):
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
    if recipe.indexing.wordnet and language != "en":
        raise InputError(
            f"The {recipe.name} recipe draws on WordNet, so it is for English only. Use paper."
        )
    changes: dict[str, Any] = {}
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
    if ks is None:
        if not wikipedia:
            return [ALL_ARTICLES]
        default = recipe.indexing.default_k
        return list(PAPER_KS) if default is None else [default]
    ks = list(ks)
    if not ks or not all(isinstance(k, Integral) and 0 <= k <= _LARGEST_K for k in ks):
        raise InputError(f"Each K must be a whole number from 0 to {_LARGEST_K:,}, not {ks}.")
    return sorted({int(k) for k in ks})


def _finished_index(out: PathName, key: str) -> Index | None:
    try:
        index = Index.open(out)
        if index.key != key:
            return None
        index.check()
    except StoreError:
        return None
    return index
