"""Stores each word's context: the terms of its article's abstract, and of its senses in WordNet."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, load_npz

from esa_lucene.base.progress import log
from esa_lucene.base.threads import in_parallel, spans
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.tuned_settings import ContextTable, Tables
from esa_lucene.sparse.matrices import cut, unit_rows
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.lexicon import open_lexicon
from esa_lucene.tuned.stored import Keys, Vocabulary, is_storable
from esa_lucene.tuned.tables.synsets import PARTS, Senses

_WORDS_A_JOB = 10_000


def store(folder: Path, files: IndexFiles, recipe: Recipe, ks: list[int]) -> None:
    log.info("Finding each word's context.")
    tables, vocabulary = recipe.tuned_tables, Vocabulary(files.data)
    finder = _Finder(files, vocabulary, tables)
    titles = [title for title in files.catalog.one_word_titles() if is_storable(title)]
    idf = vocabulary.idf[vocabulary.terms.numbers(finder.lexicon.stems(titles))]
    words = {titles[at] for at in np.argsort(idf, kind="stable")[: tables.topics.most_words]}
    words.update(finder.wordnet.senses.forms.at(slice(None)) if finder.wordnet else ())
    # A common word has no context: WordNet has "he" as helium.
    listed = sorted(words - finder.lexicon.common_words)
    jobs = [listed[first:end] for first, end in spans(len(listed), _WORDS_A_JOB)]
    Rows.stacked(in_parallel(finder.contexts, jobs)).save(folder, "contexts")
    Keys.save(folder / "words.npy", listed)


class _Finder:
    def __init__(self, files: IndexFiles, vocabulary: Vocabulary, tables: Tables) -> None:
        self._files, self._terms, self._table = files, vocabulary.terms, tables.contexts
        self.lexicon = open_lexicon(files, tables)
        self._is_informative = np.array(
            [*self.lexicon.are_informative(self._terms.at(slice(None))), False]
        )
        folder = table_folder(files.data, "synsets")
        self.wordnet = _Glosses(folder, self._table, self._picking) if tables.synsets else None

    def contexts(self, words: Sequence[str]) -> Rows:
        table, defined = self._table, self._files.catalog.definitions(words)
        terms, counts = self._files.analyzer.counts([defined.get(word, "") for word in words])
        contexts = counts.to_scipy(len(terms)) @ self._picking(terms)
        contexts *= np.float32(table.definition_weight)
        if self.wordnet:
            contexts += self.wordnet.contexts(words)
        contexts.data **= table.power
        contexts -= contexts.multiply(self._picking(self.lexicon.stems(words)))
        contexts.sort_indices()
        return Rows.from_scipy(unit_rows(cut(contexts, table.terms)))

    def _picking(self, terms: Sequence[str]) -> csr_matrix:
        """Some terms by the vocabulary's. Numbers and common words have empty rows."""
        numbers = self._terms.numbers(terms)
        return Rows.picking(np.where(self._is_informative[numbers], numbers, -1)).to_scipy(
            len(self._terms)
        )


class _Glosses:
    def __init__(
        self, folder: Path, table: ContextTable, picking: Callable[[Sequence[str]], csr_matrix]
    ) -> None:
        self.senses, self._table = Senses(folder), table
        renumbered = picking(Keys(folder / "terms.npy").at(slice(None)))
        lemmas, glosses, examples = (load_npz(folder / f"{p}.npz") @ renumbered for p in PARTS)
        self._of_sense = lemmas + glosses + examples * np.float32(table.example_weight)
        self._of_neighbour = lemmas + glosses * np.float32(table.neighbour_gloss_weight)
        self._neighbours = near = load_npz(folder / "neighbours.npz")
        degrees = np.diff(near.indptr)
        near.data *= np.repeat(np.maximum(degrees, 1.0) ** -table.neighbour_decay, degrees)

    def contexts(self, words: Sequence[str]) -> csr_matrix:
        """Words by terms: those of their senses, which weigh 1 together, and of the neighbours."""
        table = self._table
        starts, found = self.senses.of(words)
        weights = (found["count"] + 1.0) ** table.sense_count_power
        weights /= (found["rank"] + 1.0) ** table.sense_rank_power
        weights[found["inflected"] == 1] *= table.inflection_weight
        rows = Rows.of(starts, found["synset"].copy(), weights)
        senses = unit_rows(rows.to_scipy(self._neighbours.shape[0]), 1)
        return senses @ self._of_sense + senses @ self._neighbours @ self._of_neighbour
