"""A text as weighted terms: its words, and each word's context, weighted by sense."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.base.rows import count_matrix, cut, unit_rows, widened
from esa_lucene.index.files import Block, IndexFiles
from esa_lucene.index.layout import LEXICON
from esa_lucene.index.lexicon import Lexicon
from esa_lucene.resources.stop_words import stop_list
from esa_lucene.spaces.settings import MixtureScoring


class Expansion(NamedTuple):
    """Texts by terms. The columns are the lexicon's terms, then `other_terms`."""

    written: csr_matrix
    context: csr_matrix
    other_terms: list[str]


class Expander:
    def __init__(self, files: IndexFiles, blocks: list[Block], scoring: MixtureScoring) -> None:
        self.lexicon = lexicon = files.shared(LEXICON, lambda: Lexicon(files.data / LEXICON))
        self._catalog, self._analyzer = files.catalog, files.analyzer
        self._blocks, self._scoring = blocks, scoring
        self._common = stop_list("smart")
        self._idf = np.zeros(len(lexicon.terms), np.float32)
        common_terms = {term for terms in self._analyzer.terms(self._common) for term in terms}
        self._common_columns = [lexicon.numbers[t] for t in common_terms if t in lexicon.numbers]

    def expand(self, texts: Sequence[str]) -> Expansion:
        scoring, tokens = self._scoring, self._analyzer.words(texts)
        # Sorted, so that no rounding depends on the other texts of the batch.
        words = sorted({word for text in tokens for word in text})
        places = {word: place for place, word in enumerate(words)}
        counts = count_matrix([list(map(places.__getitem__, text)) for text in tokens], len(words))
        counts.data **= scoring.query_tf_power
        stems, definitions, other_terms = self._terms(words)
        contexts = self._contexts(words, stems, definitions, other_terms)
        word_weights = stems @ self._rarity(stems, other_terms, scoring.query_idf_power)
        word_weights[[word in self._common for word in words]] *= scoring.common_word_weight
        counts.data *= word_weights[counts.indices]
        unit_rows(counts)
        return Expansion(counts @ stems, cut(counts @ contexts, scoring.text_terms), other_terms)

    def names(self, columns: np.ndarray, other_terms: list[str]) -> list[str]:
        terms, known = self.lexicon.terms, len(self.lexicon.terms)
        return [terms[c] if c < known else other_terms[c - known] for c in columns.tolist()]

    def _terms(self, words: list[str]) -> tuple[csr_matrix, csr_matrix, list[str]]:
        """The term of each word, the terms of its definition, and those that WordNet lacks."""
        defined = self._catalog.definitions(words) if self._scoring.definition_weight else {}
        analyzed = self._analyzer.terms([*words, *(defined.get(word, "") for word in words)])
        known = self.lexicon.numbers
        other_terms = sorted({term for terms in analyzed for term in terms} - known.keys())
        numbers = known | {term: len(known) + place for place, term in enumerate(other_terms)}
        rows = [list(map(numbers.__getitem__, terms)) for terms in analyzed]
        matrix = count_matrix(rows, len(numbers))
        return matrix[: len(words)], matrix[len(words) :], other_terms

    def _contexts(
        self, words: list[str], stems: csr_matrix, definitions: csr_matrix, others: list[str]
    ) -> csr_matrix:
        scoring = self._scoring
        contexts = widened(self._glosses(words), stems.shape[1])
        contexts = contexts + definitions * np.float32(scoring.definition_weight)
        contexts.data **= scoring.expansion_power
        rarity = self._rarity(contexts, others, scoring.expansion_idf_power)
        rarity[self._common_columns] = 0
        contexts.data *= rarity[contexts.indices]
        contexts = contexts - contexts.multiply(stems.sign())
        return unit_rows(cut(contexts, scoring.word_terms))

    def _glosses(self, words: list[str]) -> csr_matrix:
        scoring, lexicon = self._scoring, self.lexicon
        sizes, found = lexicon.senses(words)
        weights = (found["count"] + 1.0) ** scoring.sense_count_power
        weights /= (found["rank"] + 1.0) ** scoring.sense_rank_power
        weights[found["inflected"] == 1] *= scoring.inflection_weight
        entries = weights.astype(np.float32), found["synset"].copy(), np.cumsum([0, *sizes])
        senses = unit_rows(csr_matrix(entries, (len(words), lexicon.lemmas.shape[0])), 1)
        degrees = np.maximum(np.diff(lexicon.neighbours.indptr), 1).astype(np.float32)
        spread = senses.copy()
        spread.data *= degrees[spread.indices] ** -scoring.neighbour_decay
        near = spread @ lexicon.neighbours
        lemmas = senses * np.float32(scoring.lemma_weight) + near * np.float32(
            scoring.neighbour_lemma_weight
        )
        glosses = senses + near * np.float32(scoring.neighbour_gloss_weight)
        examples = senses * np.float32(scoring.example_weight)
        return lemmas @ lexicon.lemmas + glosses @ lexicon.glosses + examples @ lexicon.examples

    def _rarity(self, matrix: csr_matrix, other_terms: list[str], power: float) -> np.ndarray:
        """idf to a power, among all concepts, for the columns in use; 0 for a term in none."""
        known = len(self._idf)
        idf = np.concatenate([self._idf, np.zeros(len(other_terms), np.float32)])
        used = np.zeros(len(idf), bool)
        used[matrix.indices] = True
        missing = np.flatnonzero(used & (idf == 0))
        names = self.names(missing, other_terms)
        frequencies = sum(block.postings.frequencies(names) for block in self._blocks)
        concepts = sum(len(block.ordinals) for block in self._blocks)
        idf[missing] = np.log((concepts + 1) / np.maximum(frequencies, 1)) * (frequencies > 0)
        self._idf = idf[:known]
        return idf**power * (idf > 0)
