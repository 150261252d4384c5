"""Stores each term's heaviest articles and synsets, so that a new process is fast at once and a
text's cost does not grow with the corpus."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from esa_lucene.base.progress import log
from esa_lucene.index.files import Block, IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.projection.formula import log_tf, sqrt_tf
from esa_lucene.projection.postings import TermVectors
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import TermTable
from esa_lucene.sparse.products import Matrix, strongest
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.stored import Vocabulary, rows_in_parts, synset_block

_TERMS_A_JOB = 5000


class Pruning(NamedTuple):
    """How a term's postings become its vector."""

    name: str
    tf: Callable[[np.ndarray], np.ndarray]
    length_power: float
    most: int
    unit_length: bool

    def of(self, block: Block) -> Callable[[list[str]], Rows]:
        """What gives the vectors of some terms in a Lucene index."""
        norms = (block.lengths.astype(float) ** -self.length_power).astype(np.float32)

        def weigh(tf: Rows) -> Rows:
            rows = strongest(tf.with_weights(self.tf(tf.weights) * norms[tf.columns]), self.most)
            return rows.unit() if self.unit_length else rows

        vectors = TermVectors(block.reader, weigh)
        return lambda terms: Rows.stacked(vectors.read(terms))


def prunings(table: TermTable, k: int) -> tuple[Pruning, Pruning, Pruning]:
    """Of the articles, for a short text word by word and for a longer text as one query; and of
    the synsets."""
    return (
        Pruning(f"k{k}-words", sqrt_tf, table.word_length_power, table.word_articles, True),
        Pruning(f"k{k}-texts", log_tf, table.text_length_power, table.text_articles, False),
        Pruning("synsets", sqrt_tf, table.synset_length_power, table.word_synsets, True),
    )


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Keeping each term's best concepts.")
    table, terms = recipe.tuned_tables.terms, Vocabulary(files.data).terms.at()
    blocks = {pruning: files.block(k) for k in ks for pruning in prunings(table, k)[:2]}
    if recipe.has_wordnet:
        blocks[prunings(table, 0)[2]] = synset_block(files)
    for pruning, block in blocks.items():
        rows_in_parts(pruning.of(block), terms, _TERMS_A_JOB).save(folder, pruning.name)


class StoredTerms:
    """The vocabulary's vectors, as the build stored them. Those of rarer terms come from the
    Lucene index of `k`, if there is one."""

    def __init__(self, files: IndexFiles, pruning: Pruning, width: int, k: int | None) -> None:
        self._files, self._pruning, self._width, self._k = files, pruning, width, k
        folder = table_folder(files.data, "terms")
        self._rows = files.shared(pruning.name, lambda: Rows.load(folder, pruning.name))

    def matrix(self, rare_terms: list[str]) -> Matrix:
        """The vocabulary's rows, and then those of these terms."""
        if self._k is None or not rare_terms:
            return Matrix(self._rows, self._width, Rows.empty(len(rare_terms)))
        block = self._files.block(self._k)
        vectors = self._files.shared(self._pruning, lambda: self._pruning.of(block))
        return Matrix(self._rows, self._width, vectors(rare_terms))
