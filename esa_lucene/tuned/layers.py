"""A text as articles, synsets, topics and words, in shares that follow its length.

Without WordNet, groups of words that are used alike stand in the place of the synsets.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.base.arrays import mapped
from esa_lucene.encoders.encoder import Encoder
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import ARTICLE_TABLE, articles_at
from esa_lucene.kernels import Float32s, kernel
from esa_lucene.projection.space import Dimensions, added
from esa_lucene.recipes.settings import Scoring
from esa_lucene.recipes.tuned_settings import Tables, TunedScoring
from esa_lucene.sparse.products import Matrix, merged, product, strongest
from esa_lucene.sparse.rows import RowBuffer, Rows
from esa_lucene.tuned.lexicon import open_lexicon
from esa_lucene.tuned.stored import Contexts, Vocabulary, open_usage
from esa_lucene.tuned.terms import StoredTerms, article_prunings, synset_pruning
from esa_lucene.tuned.texts import Texts


class _Shares(NamedTuple):
    """Of each text's squared length."""

    word_articles: np.ndarray
    text_articles: np.ndarray
    synsets: np.ndarray
    topics: np.ndarray
    words: np.ndarray
    shortness: np.ndarray
    """From 1 for a phrase to 0 for a document."""


class Layers:
    def __init__(
        self,
        files: IndexFiles,
        k: int,
        tables: Tables,
        scoring: Scoring,
        encoder: Encoder | None = None,
    ) -> None:
        assert isinstance(scoring, TunedScoring)
        self.files, self.tables, self.scoring, self.encoder = files, tables, scoring, encoder
        self.vocabulary = vocabulary = files.shared(Vocabulary, lambda: Vocabulary(files.data))
        self._contexts = files.shared(Contexts, lambda: Contexts(files.data))
        self.lexicon = open_lexicon(files, tables)

        def article_ordinals() -> np.ndarray:
            return articles_at(mapped(files.data / ARTICLE_TABLE), k)["ordinal"]

        self.parts = (
            Dimensions("article", files.shared((Dimensions, k), article_ordinals)),
            Dimensions("synset" if tables.synsets else "usage", vocabulary.synset_ordinals),
            Dimensions("topic", vocabulary.topic_ordinals),
            Dimensions("word", vocabulary.word_ordinals),
        )
        sizes = [len(part.ordinals) for part in self.parts]
        self.first_synset, self.first_topic, self.first_word = np.cumsum(sizes[:3]).tolist()
        self._word_articles, self._text_articles = (
            StoredTerms(files, pruning, sizes[0], k)
            for pruning in article_prunings(tables.terms, k)
        )
        if tables.synsets:
            self._synsets = StoredTerms(files, synset_pruning(tables.terms), sizes[1], None)

    def texts(self, texts: Sequence[str]) -> Texts:
        return Texts(texts, self.lexicon, self.vocabulary, self.scoring)

    def vectors(self, texts: Texts) -> Rows:
        scoring, shares = self.scoring, self.shares(texts)
        short, whole = self._word_by_word(texts, shares), self._whole_text(texts, shares)
        by_word = self._concepts(texts, short, self._word_articles, scoring.word_by_word_soft_cut)
        synsets = self._heaviest(
            *self._senses(texts, shares, short)[:2], scoring.word_by_word_soft_cut
        )
        as_query = self._concepts(texts, whole, self._text_articles, scoring.whole_text_soft_cut)
        articles = _blended(
            by_word, shares.word_articles, as_query, shares.text_articles, self.first_synset
        )
        topics = self.topics(texts, scoring.topic_floor)
        if shares.shortness.any():
            powers = 1 - (1 - scoring.short_topic_power) * shares.shortness.astype(np.float32)
            topics = topics.with_weights(topics.weights ** topics.spread(powers))
        layers = (
            articles,
            synsets.unit(shares.synsets),
            topics.unit(shares.topics),
            self._words(texts).unit(shares.words),
        )
        return Rows.side_by_side(layers, (0, self.first_synset, self.first_topic, self.first_word))

    def synsets(self, words: Sequence[str], most: int) -> Rows:
        """The unit vectors of single words among the synsets alone."""
        texts, cut = self.texts(words), self.scoring.word_by_word_soft_cut
        bags = self._expanded(texts, np.ones(len(words), bool))
        return _softened(
            product(bags, self._synsets.matrix(texts.rare_terms), most), most, cut
        ).unit()

    def topics(self, texts: Texts, floor: float) -> Rows:
        """How far each topic stands above `floor` times its weight in the average text."""
        floors = self.vocabulary.usual * np.float32(floor)
        bags, by_word = self._topic_bags(texts), self.vocabulary.topics
        reached = bags.sums(by_word.starts[bags.columns + 1] - by_word.starts[bags.columns])
        topics = RowBuffer.of(bags.height, int(np.minimum(reached, len(floors)).sum()) + 1)
        _above_floor(bags, by_word, floors, topics)
        return topics.rows()

    def spellings(self, some: Sequence[str]) -> list[dict[int, str]]:
        """For each text, its own word for each of its words' columns."""
        texts = self.texts(some)
        rows = (texts.counts.row(number)[0].tolist() for number in range(len(some)))
        return [
            {self.first_word + texts.numbers[at]: texts.words[at] for at in row} for row in rows
        ]

    def word_shares(self, text: str, columns: np.ndarray) -> tuple[list[str], np.ndarray]:
        """As `Space.word_shares`."""
        texts = self.texts([text])
        shares, rare = self.shares(texts), texts.rare_terms
        short, whole = self._word_by_word(texts, shares), self._whole_text(texts, shares)
        topics = Matrix(self.vocabulary.topics, len(self.vocabulary.usual))
        senses, by_sense, their_terms = self._senses(texts, shares, short)
        layers = (
            (short, self._word_articles.matrix(rare), 0, shares.word_articles),
            (whole, self._text_articles.matrix(rare), 0, shares.text_articles),
            (senses, by_sense, self.first_synset, shares.synsets),
            (self._topic_bags(texts), topics, self.first_topic, shares.topics),
        )
        credited = [their_terms if bag is senses else bag.columns for bag, *_ in layers]
        terms = np.unique(np.concatenate(credited))
        credit = np.zeros((len(terms), len(columns)), np.float32)
        for (bag, matrix, first, share), its_terms in zip(layers, credited, strict=True):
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

    def _word_by_word(self, texts: Texts, shares: _Shares) -> Rows:
        return self._expanded(texts, shares.word_articles + shares.synsets > 0)

    def _short_words(self, texts: Texts, wanted: np.ndarray) -> Rows:
        scoring = self.scoring
        words = texts.weighted(scoring.word_by_word_idf_power, scoring.common_word_weight, wanted)
        return words.unit()

    def _senses(
        self, texts: Texts, shares: _Shares, short: Rows
    ) -> tuple[Rows, Matrix, np.ndarray]:
        """Texts by terms and terms by synsets; or texts by some words, and those by groups. Last,
        the term of each entry of the texts."""
        if self.tables.synsets:
            return short, self._synsets.matrix(texts.rare_terms), short.columns
        words, usage = self._short_words(texts, shares.synsets > 0), open_usage(self.files)
        used, places = np.unique(words.columns, return_inverse=True)
        spellings = [texts.words[at] for at in used.tolist()]
        vectors = usage.vectors(spellings, self.lexicon.families(spellings))
        rows = Rows.from_dense(np.maximum(vectors.astype(np.float32) @ usage.groups.T, 0))
        most, cut = self.scoring.groups_a_word, self.scoring.word_by_word_soft_cut
        by_group = Matrix(_softened(strongest(rows, most), most, cut).unit(), len(usage.groups))
        return words.with_columns(places), by_group, texts.terms[words.columns]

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
        contexts = self._contexts.of([texts.words[at] for at in used.tolist()])
        contexts = product(
            asking.with_columns(places), Matrix(contexts, len(self.vocabulary.terms))
        )
        return Rows.side_by_side([texts.by_term(words), contexts], (0, 0))

    def _whole_text(self, texts: Texts, shares: _Shares) -> Rows:
        power = self.scoring.whole_text_idf_power
        return texts.by_term(texts.weighted(power, 0, shares.text_articles > 0))

    def _topic_bags(self, texts: Texts) -> Rows:
        return self._known(texts, self.scoring.topic_idf_power, 0)

    def _words(self, texts: Texts) -> Rows:
        scoring = self.scoring
        return merged(self._known(texts, scoring.word_idf_power, scoring.common_word_weight))

    def _known(self, texts: Texts, idf_power: float, common_weight: float) -> Rows:
        """Texts by the terms that the vocabulary has."""
        everyone = np.ones(texts.counts.height, bool)
        bags = texts.by_term(texts.weighted(idf_power, common_weight, everyone))
        return bags.where(bags.columns < len(self.vocabulary.terms))

    def _concepts(self, texts: Texts, bags: Rows, terms: StoredTerms, soft_cut: float) -> Rows:
        if not len(bags.columns):
            return bags
        return self._heaviest(bags, terms.matrix(texts.rare_terms), soft_cut)

    def _heaviest(self, bags: Rows, matrix: Matrix, soft_cut: float) -> Rows:
        most = self.scoring.concepts
        return _softened(product(bags, matrix, most), most, soft_cut) if len(bags.columns) else bags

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
