"""A text as weighted terms: its own words, and each word's context, weighted by sense."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.analysis import Analyzer, stop_list, tokenize
from esa_lucene.catalog import Catalog
from esa_lucene.recipe import TunedScoring
from esa_lucene.space import Concepts
from esa_lucene.tuned.lexicon import Lexicon
from esa_lucene.tuned.rows import count_matrix, cut, normalised, widened


class Bags(NamedTuple):
    """Texts by terms. The columns are the lexicon's terms, then `other_terms`."""

    own: csr_matrix
    context: csr_matrix
    other_terms: list[str]


class Expander:
    def __init__(
        self,
        lexicon: Lexicon,
        catalog: Catalog,
        analyzer: Analyzer,
        blocks: list[Concepts],
        scoring: TunedScoring,
    ) -> None:
        self.lexicon, self._catalog, self._analyzer = lexicon, catalog, analyzer
        self._blocks, self._scoring = blocks, scoring
        self._common = stop_list("smart")
        self._idf = np.zeros(len(lexicon.terms), np.float32)
        common_terms = {term for own in analyzer.terms(self._common) for term in own}
        self._common_columns = [lexicon.numbers[t] for t in common_terms if t in lexicon.numbers]

    def bags(self, texts: Sequence[str]) -> Bags:
        scoring, tokens = self._scoring, tokenize(texts)
        # Sorted, so that no rounding depends on the other texts of the batch.
        words = sorted({word for own in tokens for word in own})
        places = {word: place for place, word in enumerate(words)}
        counts = count_matrix([list(map(places.__getitem__, own)) for own in tokens], len(words))
        counts.data **= scoring.query_tf_power
        own_terms, definitions, other_terms = self._terms(words)
        contexts = self._contexts(words, own_terms, definitions, other_terms)
        word_weights = own_terms @ self._rarity(own_terms, other_terms, scoring.query_idf_power)
        word_weights[[word in self._common for word in words]] *= scoring.common_word_weight
        counts.data *= word_weights[counts.indices]
        normalised(counts)
        return Bags(counts @ own_terms, cut(counts @ contexts, scoring.text_terms), other_terms)

    def names(self, columns: np.ndarray, other_terms: list[str]) -> list[str]:
        terms, known = self.lexicon.terms, len(self.lexicon.terms)
        return [terms[c] if c < known else other_terms[c - known] for c in columns.tolist()]

    def _terms(self, words: list[str]) -> tuple[csr_matrix, csr_matrix, list[str]]:
        """The term of each word, the terms of its definition, and those that WordNet lacks."""
        defined = self._catalog.definitions(words) if self._scoring.definition_weight else {}
        analyzed = self._analyzer.terms([*words, *(defined.get(word, "") for word in words)])
        known = self.lexicon.numbers
        other_terms = sorted({term for own in analyzed for term in own} - known.keys())
        numbers = known | {term: len(known) + place for place, term in enumerate(other_terms)}
        rows = [list(map(numbers.__getitem__, own)) for own in analyzed]
        matrix = count_matrix(rows, len(numbers))
        return matrix[: len(words)], matrix[len(words) :], other_terms

    def _contexts(
        self, words: list[str], own_terms: csr_matrix, definitions: csr_matrix, others: list[str]
    ) -> csr_matrix:
        scoring = self._scoring
        contexts = widened(self._glosses(words), own_terms.shape[1])
        contexts = contexts + definitions * np.float32(scoring.definition_weight)
        contexts.data **= scoring.expansion_power
        rarity = self._rarity(contexts, others, scoring.expansion_idf_power)
        rarity[self._common_columns] = 0
        contexts.data *= rarity[contexts.indices]
        contexts = contexts - contexts.multiply(own_terms.sign())
        return normalised(cut(contexts, scoring.word_terms))

    def _glosses(self, words: list[str]) -> csr_matrix:
        scoring, lexicon = self._scoring, self.lexicon
        sizes, own = lexicon.senses(words)
        weights = (own["count"] + 1.0) ** scoring.sense_count_power
        weights /= (own["rank"] + 1.0) ** scoring.sense_rank_power
        weights[own["inflected"] == 1] *= scoring.inflection_weight
        entries = weights.astype(np.float32), own["synset"].copy(), np.cumsum([0, *sizes])
        senses = normalised(csr_matrix(entries, (len(words), lexicon.lemmas.shape[0])), 1)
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
        frequencies = sum(block.frequencies(names) for block in self._blocks)
        concepts = sum(len(block.ordinals) for block in self._blocks)
        idf[missing] = np.log((concepts + 1) / np.maximum(frequencies, 1)) * (frequencies > 0)
        self._idf = idf[:known]
        return idf**power * (idf > 0)
