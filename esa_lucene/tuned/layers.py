"""A text as articles, synsets, topics and words, in shares that follow its length.

Without WordNet, groups of words that are used alike stand in the place of the synsets.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.base.texts import without_markup
from esa_lucene.encoders.encoder import Encoder
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import ARTICLE_TABLE, articles_at, table_folder
from esa_lucene.kernels import Float32s, kernel
from esa_lucene.projection.space import Dimensions, Space, added
from esa_lucene.recipes.settings import Scoring
from esa_lucene.recipes.tuned_settings import Tables, TunedScoring
from esa_lucene.sparse.products import Matrix, merged, product, strongest
from esa_lucene.sparse.rows import RowBuffer, Rows
from esa_lucene.tuned.lexicon import open_lexicon
from esa_lucene.tuned.stored import Keys, Vocabulary, open_usage
from esa_lucene.tuned.tables.terms import StoredTerms, prunings


class Texts:
    """Some texts as weighted words. `counts` is texts by `words`."""

    def __init__(self, texts: Sequence[str], layers: "Layers") -> None:
        lexicon, vocabulary, scoring = layers.lexicon, layers.vocabulary, layers.scoring
        words, counts = lexicon.word_counts(list(map(without_markup, texts)))
        self.sizes = counts.sizes
        """Each text's number of distinct words, with the stop words that `counts` leaves out."""
        kept = ~lexicon.are_stop_words(words)
        self.words = list(itertools.compress(words, kept))
        counts = counts.where(kept[counts.columns])
        self.counts = counts.with_columns((np.cumsum(kept) - 1)[counts.columns])
        self._is_common = np.fromiter(map(lexicon.common_words.__contains__, self.words), bool)
        stems = lexicon.stems(self.words)
        self.numbers = vocabulary.numbers(stems)
        """Of each word's stem in the vocabulary, or -1."""
        self._idf = vocabulary.idf[self.numbers]
        unknown = np.flatnonzero(self.numbers < 0)
        self.rare_terms = sorted({stems[at] for at in unknown})
        """The stems that the vocabulary lacks. Lucene may still have them."""
        places = {term: len(vocabulary.terms) + at for at, term in enumerate(self.rare_terms)}
        self.terms = self.numbers.copy()
        """As `numbers`, with the rare terms numbered after the vocabulary's."""
        self.terms[unknown] = [places[stems[at]] for at in unknown]
        sizes = np.where(self._is_common, scoring.common_word_length, 1)
        self.lengths = self.counts.sums(sizes[self.counts.columns])
        """Each text's number of distinct words, of which a common one is only a part."""
        # A pronoun or a day of the week counts only in a text that has no other word.
        is_content = np.array([not name for name in lexicon.classes(self.words)], bool)
        is_content = is_content[self.counts.columns]
        counted = is_content | self.counts.spread(self.counts.sums(is_content) == 0)
        self._tf = self.counts.weights**scoring.tf_power * counted

    def weighted(self, idf_power: float, common_weight: float, wanted: np.ndarray) -> Rows:
        """Texts by words, with tf-idf. The rows of texts that are not `wanted` are empty."""
        rarity = self._idf**idf_power * np.where(self._is_common, common_weight, 1)
        weights = self._tf * rarity.astype(np.float32)[self.counts.columns]
        return self.counts.with_weights(weights).where((weights > 0) & self.counts.spread(wanted))

    def by_term(self, words: Rows) -> Rows:
        """Rows over the words, as rows over `terms`. A term may stand twice in a row."""
        return words.with_columns(self.terms[words.columns])

    def known(self, idf_power: float, common_weight: float) -> Rows:
        """As `weighted`, by the terms that the vocabulary has."""
        words = self.weighted(idf_power, common_weight, np.ones(self.counts.height, bool))
        return self.by_term(words.where(self.numbers[words.columns] >= 0))


class _Shares(NamedTuple):
    """Of each text's squared length."""

    word_articles: np.ndarray
    text_articles: np.ndarray
    synsets: np.ndarray
    topics: np.ndarray
    words: np.ndarray
    shortness: np.ndarray
    """From 1 for a phrase to 0 for a document."""


class _Retrieval(NamedTuple):
    """Some texts get one kind of concept from `bags @ matrix`."""

    bags: Rows
    matrix: Matrix
    terms: np.ndarray
    """The term of each entry of the bags."""

    @classmethod
    def of(cls, bags: Rows, stored: StoredTerms, texts: Texts) -> "_Retrieval":
        return cls(bags, stored.matrix(texts.rare_terms if len(bags.columns) else []), bags.columns)

    def heaviest(self, most: int, soft_cut: float) -> Rows:
        if not len(self.bags.columns):
            return self.bags
        return _softened(product(self.bags, self.matrix, most), most, soft_cut)


class Layers(Space):
    """The vectors of the recipe `tuned`."""

    def __init__(
        self, files: IndexFiles, k: int, tables: Tables, scoring: Scoring, encoder: Encoder | None
    ) -> None:
        assert isinstance(scoring, TunedScoring)
        self.files, self.k, self.tables = files, k, tables
        self.scoring, self.encoder = scoring, encoder
        self.vocabulary = vocabulary = files.shared(Vocabulary, lambda: Vocabulary(files.data))
        folder = table_folder(files.data, "contexts")
        self._with_context, self._contexts = files.shared(
            folder, lambda: (Keys(mapped(folder / "words.npy")), Rows.load(folder, "contexts"))
        )

        def article_ordinals() -> np.ndarray:
            return articles_at(mapped(files.data / ARTICLE_TABLE), k)["ordinal"]

        parts = (
            Dimensions("article", files.shared((Dimensions, k), article_ordinals)),
            Dimensions("synset" if tables.synsets else "usage", vocabulary.synset_ordinals),
            Dimensions("topic", vocabulary.topic_ordinals),
            Dimensions("word", vocabulary.word_ordinals),
        )
        super().__init__(parts, scoring, 3 * scoring.concepts, open_lexicon(files, tables))
        articles, synsets = len(parts[0].ordinals), len(parts[1].ordinals)
        self.first_synset, self.first_topic = articles, articles + synsets
        by_word, as_query, of_synsets = prunings(tables.terms, k)
        self._word_articles = StoredTerms(files, by_word, articles, k)
        self._text_articles = StoredTerms(files, as_query, articles, k)
        if tables.synsets:
            self._synsets = StoredTerms(files, of_synsets, synsets, None)

    def project(self, texts: Sequence[str], coord: bool = True) -> Rows:
        read = Texts(texts, self)
        scoring, shares = self.scoring, self.shares(read)
        by_word, as_query, senses = self._retrievals(read, shares)
        articles = _blended(
            by_word.heaviest(scoring.concepts, scoring.word_by_word_soft_cut),
            shares.word_articles,
            as_query.heaviest(scoring.concepts, scoring.whole_text_soft_cut),
            shares.text_articles,
            self.first_synset,
        )
        topics = self.topics(read, scoring.topic_floor)
        if shares.shortness.any():
            powers = 1 - (1 - scoring.short_topic_power) * shares.shortness.astype(np.float32)
            topics = topics.with_weights(topics.weights ** topics.spread(powers))
        words = merged(read.known(scoring.word_idf_power, scoring.common_word_weight))
        layers = (
            articles,
            senses.heaviest(scoring.concepts, scoring.word_by_word_soft_cut).unit(shares.synsets),
            topics.unit(shares.topics),
            words.unit(shares.words),
        )
        return Rows.side_by_side(layers, (0, self.first_synset, self.first_topic, self.first_word))

    def synsets(self, words: Sequence[str], most: int) -> Rows:
        """The unit vectors of single words among the synsets alone."""
        texts = Texts(words, self)
        bags = self._expanded(texts, np.ones(len(words), bool))
        senses = _Retrieval.of(bags, self._synsets, texts)
        return senses.heaviest(most, self.scoring.word_by_word_soft_cut).unit()

    def topics(self, texts: Texts, floor: float) -> Rows:
        """How far each topic stands above `floor` times its weight in the average text."""
        floors = self.vocabulary.usual * np.float32(floor)
        bags, by_word = texts.known(self.scoring.topic_idf_power, 0), self.vocabulary.topics
        reached = bags.sums(by_word.starts[bags.columns + 1] - by_word.starts[bags.columns])
        topics = RowBuffer.of(bags.height, int(np.minimum(reached, len(floors)).sum()) + 1)
        _above_floor(bags, by_word, floors, topics)
        return topics.rows()

    def spellings(self, some: Sequence[str]) -> list[dict[int, str]]:
        """For each text, its own word for each of its words' columns."""
        texts = Texts(some, self)
        rows = (texts.counts.row(number)[0].tolist() for number in range(len(some)))
        return [
            {self.first_word + texts.numbers[at]: texts.words[at] for at in row} for row in rows
        ]

    def word_shares(self, text: str, columns: np.ndarray) -> tuple[list[str], np.ndarray]:
        texts = Texts([text], self)
        shares, bags = self.shares(texts), texts.known(self.scoring.topic_idf_power, 0)
        by_topic = Matrix(self.vocabulary.topics, len(self.vocabulary.usual))
        layers = *self._retrievals(texts, shares), _Retrieval(bags, by_topic, bags.columns)
        firsts = 0, 0, self.first_synset, self.first_topic
        terms = np.unique(np.concatenate([layer.terms for layer in layers]))
        credit = np.zeros((len(terms), len(columns)), np.float32)
        for (bag, matrix, its_terms), first, share in zip(layers, firsts, shares[:4], strict=True):
            parts = matrix.weights_at(bag.columns, columns - first) * bag.weights[:, None]
            parts *= share[0] / np.maximum(parts.sum(axis=0), 1e-30)
            np.add.at(credit, np.searchsorted(terms, its_terms), parts)
        return self._spelled(texts, terms), credit.T

    def shares(self, texts: Texts) -> _Shares:
        scoring = self.scoring
        grown = np.log(np.maximum(texts.lengths / scoring.phrase_words, 1))
        span = np.log(scoring.document_words / scoring.phrase_words)
        long = np.minimum(grown / span, 1) if span > 0 else np.ones(len(grown))
        short = 1 - long
        topics = short * scoring.short_topic_share + long * scoring.topic_share
        words = short * scoring.short_word_share + long * scoring.word_share
        sentence = np.interp(texts.sizes, scoring.sentence_lengths, (0, 1, 1, 0))
        literal = scoring.sentence_word_share * sentence * (span > 0)
        topics, words = topics * (1 - literal), literal + words * (1 - literal)
        rest = np.maximum(1 - topics - words, 0)
        # Squared, as a score follows the root of a share and should move in even steps.
        by_word = np.interp(texts.lengths, scoring.word_by_word_fade, (1, 0)) ** 2
        by_word *= rest * (short > 0)
        return _Shares(
            word_articles=by_word * (1 - scoring.synset_share),
            text_articles=rest - by_word,
            synsets=by_word * scoring.synset_share,
            topics=topics,
            words=words,
            shortness=short,
        )

    def _retrievals(self, texts: Texts, shares: _Shares) -> tuple[_Retrieval, ...]:
        """Of articles word by word, of articles by the whole text, and of synsets or groups."""
        short = self._expanded(texts, shares.word_articles + shares.synsets > 0)
        whole = texts.weighted(self.scoring.whole_text_idf_power, 0, shares.text_articles > 0)
        return (
            _Retrieval.of(short, self._word_articles, texts),
            _Retrieval.of(texts.by_term(whole), self._text_articles, texts),
            _Retrieval.of(short, self._synsets, texts)
            if self.tables.synsets
            else self._groups(texts, shares),
        )

    def _short_words(self, texts: Texts, wanted: np.ndarray) -> Rows:
        scoring = self.scoring
        words = texts.weighted(scoring.word_by_word_idf_power, scoring.common_word_weight, wanted)
        return words.unit()

    def _groups(self, texts: Texts, shares: _Shares) -> _Retrieval:
        """Texts by some words, and those by the groups of words that are used alike."""
        words, usage = self._short_words(texts, shares.synsets > 0), open_usage(self.files)
        used, places = np.unique(words.columns, return_inverse=True)
        spellings = [texts.words[at] for at in used.tolist()]
        vectors = usage.vectors(spellings, self.lexicon.families(spellings))
        rows = Rows.from_dense(np.maximum(vectors.astype(np.float32) @ usage.groups.T, 0))
        most, cut = self.scoring.groups_a_word, self.scoring.word_by_word_soft_cut
        by_group = Matrix(_softened(strongest(rows, most), most, cut).unit(), len(usage.groups))
        return _Retrieval(words.with_columns(places), by_group, texts.terms[words.columns])

    def _expanded(self, texts: Texts, wanted: np.ndarray) -> Rows:
        """Texts by terms: their own, and then those of their words' contexts."""
        scoring = self.scoring
        if not wanted.any():
            return Rows.empty(len(wanted))
        words = self._short_words(texts, wanted)
        asking = words.scaled(
            scoring.expansion * np.interp(texts.lengths, scoring.context_fade, (1, 0))
        )
        used, places = np.unique(asking.columns, return_inverse=True)
        numbers = self._with_context.numbers([texts.words[at] for at in used.tolist()])
        by_term = Matrix(self._contexts.take(numbers), len(self.vocabulary.terms))
        contexts = product(asking.with_columns(places), by_term)
        return Rows.side_by_side([texts.by_term(words), contexts], (0, 0))

    def _spelled(self, texts: Texts, terms: np.ndarray) -> list[str]:
        """Terms as words: as the text has them, else as the corpus most often does."""
        words = dict(zip(texts.terms.tolist()[::-1], texts.words[::-1], strict=True))
        others = [term for term in terms.tolist() if term not in words]
        titles = self.files.catalog.titles(self.vocabulary.word_ordinals[others])
        words.update(zip(others, (title.partition(": ")[2] for title in titles), strict=True))
        return [words[term] for term in terms.tolist()]


def _blended(a: Rows, of_a: np.ndarray, b: Rows, of_b: np.ndarray, width: int) -> Rows:
    """The sum of two layers of articles, whose square is that of both together."""
    if not len(a.columns) or not len(b.columns):
        return a.unit(of_a) if len(a.columns) else b.unit(of_b)
    # Rows that have only one layer are put aside, so that they come out the same in any batch.
    both = (a.sizes > 0) & (b.sizes > 0)
    summed = added(a.unit(of_a * both), b.unit(of_b * both), width).unit(of_a + of_b)
    return Rows.side_by_side([a.unit(of_a * ~both), b.unit(of_b * ~both), summed], (0, 0, 0))


def _softened(rows: Rows, most: int, soft_cut: float) -> Rows:
    """Where a row was cut at `most`, its weights are lowered so that they fade out."""
    floors = np.zeros(rows.height, np.float32)
    filled = rows.sizes > 0
    floors[filled] = np.minimum.reduceat(rows.weights, rows.starts[:-1][filled])
    floors *= np.float32(soft_cut) * (rows.sizes == most)
    return rows.with_weights(rows.weights - rows.spread(floors))


@kernel
def _above_floor(bags: Rows, by_word: Rows, floors: Float32s, results: RowBuffer) -> None:
    (starts, topics, weights), sums = results, np.zeros(len(floors), np.float32)
    kept = np.uint64(0)
    for bag in range(len(bags.starts) - 1):
        total = np.float32(0)
        for entry in range(bags.starts[bag], bags.starts[bag + 1]):
            term, factor = bags.columns[entry], bags.weights[entry]
            of_term = np.float32(0)
            for at in range(np.uint64(by_word.starts[term]), np.uint64(by_word.starts[term + 1])):
                sums[np.uint32(by_word.columns[at])] += factor * by_word.weights[at]
                of_term += by_word.weights[at]
            total += factor * of_term
        for topic in range(len(floors)):
            excess = sums[topic] - total * floors[topic]
            topics[kept], weights[kept], sums[topic] = topic, excess, 0
            kept += np.uint64(excess > 0)
        starts[bag + 1] = kept
