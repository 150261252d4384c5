"""Stores WordNet in an index: a Lucene index of synsets, and the lexicon for contexts."""

import shutil
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.sparse import save_npz

from esa_lucene.base.arrays import loaded
from esa_lucene.base.progress import log
from esa_lucene.index.analysis import Analyzer
from esa_lucene.index.catalog import Listing, add_concepts
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import CATALOG
from esa_lucene.lucene.writers import Article, Indexer
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import SynsetTable
from esa_lucene.resources.wordnet import Synset, all_lemmas, all_synsets, derived
from esa_lucene.sparse.matrices import count_matrix
from esa_lucene.tuned.stored import is_storable, save_parts

PARTS = ("lemmas", "glosses", "examples")
"""Matrices of synsets by terms."""


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Adding WordNet's synsets.")
    table, synsets = recipe.tuned_tables.synsets, all_synsets()
    assert table
    settings = asdict(table), files.analyzer.settings
    made = derived("synsets", settings, lambda new: _make(new, synsets, table, files.analyzer))
    shutil.copytree(made, folder, dirs_exist_ok=True)
    listings = (
        Listing(
            synset.name,
            f"WordNet: {synset.title}",
            f"{', '.join(synset.lemmas)}: {synset.definition}",
        )
        for synset in synsets
    )
    columns = loaded(folder / "synsets.npy")
    columns[0] = add_concepts(files.data / CATALOG, listings)
    np.save(folder / "synsets.npy", columns)


def _make(folder: Path, synsets: list[Synset], table: SynsetTable, analyzer: Analyzer) -> None:
    lemmas = [", ".join(synset.lemmas) for synset in synsets]
    glosses = [synset.definition for synset in synsets]
    examples = ["; ".join(synset.examples) for synset in synsets]
    bodies = [
        " ".join([*[names] * table.lemma_repeats, *[gloss] * table.gloss_repeats, example])
        for names, gloss, example in zip(lemmas, glosses, examples, strict=True)
    ]
    endings = [
        " ".join(f"{lemmas[i]} {glosses[i]}" for i in synset.neighbours) for synset in synsets
    ]
    indexer = Indexer(analyzer.java, count_terms=False, largest_k=0)
    with ThreadPoolExecutor(1) as pool, closing(indexer):
        articles = list(map(Article, (synset.name for synset in synsets), bodies, endings))
        writing = pool.submit(indexer.write, folder / "lucene", articles)
        _store_terms(folder, analyzer, [lemmas, glosses, examples])
        # A word's context leaves out the people and places that are one of its kind.
        near = [
            sorted({*synset.neighbours} - {*synset.related("instance_hyponyms")})
            for synset in synsets
        ]
        save_npz(folder / "neighbours.npz", count_matrix(near, len(near)), compressed=False)
        _store_senses(folder)
        _, lengths = writing.result()
    zeros = np.zeros(len(synsets), np.int32)
    np.save(folder / "synsets.npy", np.array([zeros, zeros, lengths, zeros], np.int32))


def _store_terms(folder: Path, analyzer: Analyzer, parts: list[list[str]]) -> None:
    terms, counts = analyzer.counts([text for texts in parts for text in texts])
    for number, (name, texts) in enumerate(zip(PARTS, parts, strict=True)):
        of_part = counts.between(number * len(texts), (number + 1) * len(texts))
        save_npz(folder / f"{name}.npz", of_part.to_scipy(len(terms)), compressed=False)
    save_parts(folder, {"terms": terms})


def _store_senses(folder: Path) -> None:
    """For each written form of a word, each sense's synset, count, rank and inflection."""
    senses: dict[str, dict[int, tuple[int, ...]]] = defaultdict(dict)
    for _, lemma, meanings, regular, irregular in all_lemmas():
        for form in (lemma, *regular, *irregular):
            if is_storable(form) and "_" not in form and "-" not in form:
                for rank, (synset, count) in enumerate(meanings):
                    if form == lemma or synset not in senses[form]:
                        senses[form][synset] = synset, count, rank, form != lemma
    forms = sorted(senses)
    starts = np.cumsum([0, *(len(senses[form]) for form in forms)])
    rows = np.array([row for form in forms for row in senses[form].values()], np.int32)
    save_parts(folder, {"forms": forms, "starts": starts, "senses": rows})
