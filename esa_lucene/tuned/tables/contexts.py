"""Stores each word's context: the terms of its article's abstract, and of its senses in WordNet."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, load_npz

from esa_lucene.base.arrays import mapped_folder
from esa_lucene.base.progress import log
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import ContextTable
from esa_lucene.sparse.matrices import cut, unit_rows
from esa_lucene.sparse.rows import Rows, ragged
from esa_lucene.tuned.lexicon import open_lexicon
from esa_lucene.tuned.stored import Keys, Vocabulary, is_storable, rows_in_parts, save_parts
from esa_lucene.tuned.tables.synsets import PARTS

_WORDS_A_JOB = 10_000


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Finding each word's context.")
    tables, vocabulary = recipe.tuned_tables, Vocabulary(files.data)
    table, lexicon, known = tables.contexts, open_lexicon(files, tables), vocabulary.terms
    is_informative = np.array([*lexicon.are_informative(known.at()), False])

    def picking(terms: Sequence[str]) -> csr_matrix:
        """Some terms by the vocabulary's. Numbers and common words have empty rows."""
        numbers = known.numbers(terms)
        return Rows.picking(np.where(is_informative[numbers], numbers, -1)).to_scipy(len(known))

    def contexts_of(words: Sequence[str]) -> Rows:
        defined = files.catalog.definitions(words)
        terms, counts = files.analyzer.counts([defined.get(word, "") for word in words])
        contexts = counts.to_scipy(len(terms)) @ picking(terms)
        contexts *= np.float32(table.definition_weight)
        if wordnet:
            contexts += wordnet.contexts(words)
        contexts.data **= table.power
        contexts -= contexts.multiply(picking(lexicon.stems(words)))
        contexts.sort_indices()
        return Rows.from_scipy(unit_rows(cut(contexts, table.terms)))

    synsets = table_folder(files.data, "synsets")
    wordnet = _Glosses(synsets, table, picking) if tables.synsets else None
    titles = [title for title in files.catalog.one_word_titles() if is_storable(title)]
    idf = vocabulary.idf[known.numbers(lexicon.stems(titles))]
    words = {titles[at] for at in np.argsort(idf, kind="stable")[: tables.topics.most_words]}
    words.update(wordnet.forms.at() if wordnet else ())
    # A common word has no context: WordNet has "he" as helium.
    listed = sorted(words - lexicon.common_words)
    contexts = rows_in_parts(contexts_of, listed, _WORDS_A_JOB)
    save_parts(folder, {"words": listed, "contexts": contexts})


class _Glosses:
    """Reads the table `synsets`."""

    def __init__(
        self, folder: Path, table: ContextTable, picking: Callable[[Sequence[str]], csr_matrix]
    ) -> None:
        self._table, self._arrays = table, mapped_folder(folder)
        self.forms = Keys(self._arrays["forms"])
        renumbered = picking(Keys(self._arrays["terms"]).at())
        lemmas, glosses, examples = (load_npz(folder / f"{p}.npz") @ renumbered for p in PARTS)
        self._of_sense = lemmas + glosses + examples * np.float32(table.example_weight)
        self._of_neighbour = lemmas + glosses * np.float32(table.neighbour_gloss_weight)
        self._neighbours = near = load_npz(folder / "neighbours.npz")
        degrees = np.diff(near.indptr)
        near.data *= np.repeat(np.maximum(degrees, 1.0) ** -table.neighbour_decay, degrees)

    def contexts(self, words: Sequence[str]) -> csr_matrix:
        """Words by terms: those of their senses, which weigh 1 together, and of the neighbours."""
        table = self._table
        starts, places = ragged(self._arrays["starts"], self.forms.numbers(words))
        synsets, counts, ranks, inflected = self._arrays["senses"][places].T
        weights = (counts + 1.0) ** table.sense_count_power
        weights /= (ranks + 1.0) ** table.sense_rank_power
        weights[inflected == 1] *= table.inflection_weight
        rows = Rows.of(starts, synsets.copy(), weights)
        senses = unit_rows(rows.to_scipy(self._neighbours.shape[0]), 1)
        return senses @ self._of_sense + senses @ self._neighbours @ self._of_neighbour
