"""A batch of texts as weighted words."""

import itertools
from collections.abc import Sequence

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.texts import without_markup
from esa_lucene.recipes.tuned_settings import TunedScoring
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.stored import Vocabulary


class Texts:
    """`counts` is texts by `words`. The other arrays have a value for each word."""

    def __init__(
        self,
        texts: Sequence[str],
        lexicon: Lexicon,
        vocabulary: Vocabulary,
        scoring: TunedScoring,
    ) -> None:
        words, counts = lexicon.word_counts(list(map(without_markup, texts)))
        self.sizes = counts.sizes
        """Each text's number of distinct words, with the stop words that `counts` leaves out."""
        kept = ~lexicon.are_stop_words(words)
        self.words = list(itertools.compress(words, kept))
        counts = counts.where(kept[counts.columns])
        self.counts = counts.with_columns((np.cumsum(kept) - 1)[counts.columns])
        self.is_common = np.fromiter(map(lexicon.common_words.__contains__, self.words), bool)
        self.stems = lexicon.stems(self.words)
        self.numbers = vocabulary.numbers(self.stems)
        """Of each word's stem in the vocabulary, or -1."""
        self.idf = vocabulary.idf[self.numbers]
        unknown = np.flatnonzero(self.numbers < 0)
        self.rare_terms = sorted({self.stems[at] for at in unknown})
        """The stems that the vocabulary lacks. Lucene may still have them."""
        places = {term: len(vocabulary.terms) + at for at, term in enumerate(self.rare_terms)}
        self.terms = self.numbers.copy()
        """As `numbers`, with the rare terms numbered after the vocabulary's."""
        self.terms[unknown] = [places[self.stems[at]] for at in unknown]
        sizes = np.where(self.is_common, scoring.common_word_length, 1)
        self.lengths = self.counts.sums(sizes[self.counts.columns])
        """Each text's number of distinct words, of which a common one is only a part."""
        # A pronoun or a day of the week counts only in a text that has no other word.
        is_content = np.array([not name for name in lexicon.classes(self.words)], bool)
        is_content = is_content[self.counts.columns]
        counted = is_content | self.counts.spread(self.counts.sums(is_content) == 0)
        self._tf = self.counts.weights**scoring.tf_power * counted

    def weighted(self, idf_power: float, common_weight: float, wanted: np.ndarray) -> Rows:
        """Texts by words, with tf-idf. The rows of texts that are not `wanted` are empty."""
        rarity = self.idf**idf_power * np.where(self.is_common, common_weight, 1)
        weights = self._tf * rarity.astype(np.float32)[self.counts.columns]
        return self.counts.with_weights(weights).where((weights > 0) & self.counts.spread(wanted))

    def by_term(self, words: Rows) -> Rows:
        """Rows over the words, as rows over `terms`. A term may stand twice in a row."""
        return words.with_columns(self.terms[words.columns])
