"""Stores each term's heaviest articles and synsets, so that a new process is fast at once and a
text's cost does not grow with the corpus."""

from pathlib import Path

from esa_lucene.base.progress import log
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.index.files import Block, IndexFiles
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.stored import Vocabulary
from esa_lucene.tuned.tables.synsets import synset_block
from esa_lucene.tuned.terms import Pruning, article_prunings, synset_pruning

_TERMS_A_JOB = 5000


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Keeping each term's best concepts.")
    table, terms = recipe.tuned_tables.terms, Vocabulary(files.data).terms.at(slice(None))
    if recipe.has_wordnet:
        _store(folder, terms, synset_block(files), synset_pruning(table))
    for k in ks:
        for pruning in article_prunings(table, k):
            _store(folder, terms, files.block(k), pruning)


def _store(folder: Path, terms: list[str], block: Block, pruning: Pruning) -> None:
    vectors = pruning.of(block)
    jobs = [terms[first:end] for first, end in spans(len(terms), _TERMS_A_JOB)]
    parts = in_parallel(lambda some: Rows.stacked(vectors.read(some)), jobs)
    Rows.stacked(parts).save(folder, pruning.name)
