"""The papers' space: a text is a query, and its vector is the articles' scores."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from esa_lucene.alignment.lexicon import Lexicon
from esa_lucene.base.arrays import loaded
from esa_lucene.base.errors import InputError
from esa_lucene.base.store import digest
from esa_lucene.index.files import Block, IndexFiles
from esa_lucene.index.layout import ARTICLE_TABLE, cosine_lengths_file, lucene_folder
from esa_lucene.projection import formula
from esa_lucene.projection.formula import Postings, Weighting
from esa_lucene.projection.postings import TermVectors
from esa_lucene.projection.space import Dimensions, Space
from esa_lucene.recipes.settings import QueryScoring, Scoring
from esa_lucene.sparse.products import Matrix, product, strongest
from esa_lucene.sparse.rows import Rows


class QuerySpace(Space):
    """`built_with` is the scoring that any stored cosine lengths were worked out for. A `weighting`
    takes the place of the scoring's tf, idf and norm."""

    def __init__(
        self,
        files: IndexFiles,
        k: int,
        scoring: QueryScoring,
        built_with: Scoring,
        weighting: Weighting | None = None,
    ) -> None:
        block, one_query = files.block(k), scoring.text_vector == "query"
        self._analyzer, self._scoring = files.analyzer, scoring
        self._coord = scoring.coord and one_query
        self._kept, of_each_term = (scoring.concepts, 0) if one_query else (0, scoring.concepts)

        def load() -> TermVectors:
            norms = _norms(files, block, scoring, built_with)
            chosen = weighting or formula.term_weighting(scoring, norms, scoring.idf_power)
            pruning = scoring.window_threshold, of_each_term
            return TermVectors(
                block.reader, lambda tf: _pruned(weighted(tf, block, chosen), *pruning)
            )

        # Variants that weigh their terms alike share the cached postings.
        weighs_by = _tf_idf(scoring), scoring.idf_power, scoring.norm, scoring.inlink_boost
        self.terms = files.shared(
            (k, weighs_by, scoring.window_threshold, of_each_term, weighting), load
        )
        super().__init__(
            [Dimensions("article", block.ordinals)], scoring, self._kept, Lexicon(files.analyzer)
        )

    def project(self, texts: Sequence[str], coord: bool = True) -> Rows:
        terms, counts = self._analyzer.counts(texts)
        bags, tokens = formula.query_weights(counts, self._scoring, coord and self._coord)
        if self._kept and (counts.sums(counts.weights) <= 1).all():
            # A lone word is seldom asked for twice, so its postings pass by the cache.
            best = Rows.stacked(strongest(rows, self._kept) for rows in self.terms.read(terms))
            return product(bags, Matrix(best, self.width))
        if self.terms.fit_together(terms):
            matrix, rows = self.terms.matrix(terms)
            return product(bags.with_columns(rows[bags.columns]), matrix, self._kept, tokens)
        if len(texts) > 1:
            halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
            return Rows.stacked(self.project(half, coord) for half in halves)
        return self._project_in_passing(terms, bags.weights, tokens)

    def word_shares(self, text: str, columns: np.ndarray) -> tuple[list[str], np.ndarray]:
        terms, counts = self._analyzer.counts([text])
        spelling = self._analyzer.spellings([text])
        factors = formula.query_weights(counts, self._scoring, coord=False)[0].weights
        weights = self._weights_at(terms, columns)
        return [spelling.get(term, term) for term in terms], weights.T * factors

    def _weights_at(self, terms: list[str], columns: np.ndarray) -> np.ndarray:
        if self.terms.fit_together(terms):
            matrix, rows = self.terms.matrix(terms)
            return matrix.weights_at(rows, columns)
        halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]
        return np.vstack([self._weights_at(half, columns) for half in halves])

    def _project_in_passing(
        self, terms: list[str], factors: np.ndarray, tokens: np.ndarray | None
    ) -> Rows:
        """One text whose postings are too many to hold at once."""
        sums, matches, done = np.zeros(self.width), np.zeros(self.width), 0
        for rows in self.terms.read(terms):
            span = slice(done, done := done + rows.height)
            np.add.at(sums, rows.columns, rows.weights * rows.spread(factors[span].astype(float)))
            if tokens is not None:
                np.add.at(matches, rows.columns, rows.spread(tokens[span].astype(float)))
        scores = sums if tokens is None else sums * matches
        return strongest(Rows.of([0, self.width], np.arange(self.width), scores), self._kept)


def weighted(tf: Rows, block: Block, weighting: Weighting) -> Rows:
    """Rows of term frequencies, as rows of positive weights."""
    weights = np.asarray(weighting(Postings(tf, block.lengths)), np.float32)
    if weights.shape != tf.weights.shape:
        raise InputError("A weighting must give one number for each posting, as `postings.tf` has.")
    least = weights.min(initial=1)
    if not (least >= 0 and weights.max(initial=0) < np.inf):
        raise InputError("A weighting must give finite numbers that are not negative.")
    return tf.with_weights(weights) if least > 0 else tf.with_weights(weights).where(weights > 0)


def weighting_digest(weighting: Weighting, block: Block) -> str:
    """A function is known by what it gives for a sample."""
    articles = np.arange(min(len(block.lengths), 100))
    sample = Rows.of([0, 1, 1 + len(articles)], [0, *articles], [1, *(1 + articles)])
    return digest(np.asarray(weighting(Postings(sample, block.lengths)), np.float16).tolist())


def cosine_lengths(block: Block, scoring: QueryScoring) -> np.ndarray:
    """The Euclidean length of each article's tf-idf vector."""
    squares = np.zeros(len(block.ordinals))
    tf_idf = formula.term_weighting(scoring, np.ones(len(squares)), 1)
    for tf in block.reader.postings(block.reader.vocabulary(scoring.minimum_df)[0]):
        np.add.at(squares, tf.columns, tf_idf(Postings(tf, block.lengths)).astype(float) ** 2)
    return np.sqrt(squares).astype(np.float32)


def store_cosine_lengths(data: Path, ks: list[int], scoring: QueryScoring) -> None:
    """During a build, so that they need not be worked out at each opening."""
    for k in ks:
        with closing(Block(lucene_folder(data, k), data / ARTICLE_TABLE, k)) as block:
            np.save(cosine_lengths_file(data, k), cosine_lengths(block, scoring))


def _pruned(rows: Rows, threshold: float, most: int) -> Rows:
    if not threshold and not most:
        return rows
    kept = rows.sizes
    for row in np.flatnonzero(kept > formula.PLATEAU_WINDOW) if threshold else ():
        kept[row] = formula.before_plateau(rows.row(row)[1], threshold)
    return strongest(rows, np.minimum(kept, most) if most else kept)


def _tf_idf(scoring: QueryScoring) -> tuple[str, str, int]:
    return scoring.tf, scoring.idf, scoring.minimum_df


def _norms(
    files: IndexFiles, block: Block, scoring: QueryScoring, built_with: Scoring
) -> np.ndarray:
    """What every weight of each article is multiplied by."""

    def euclidean() -> np.ndarray:
        stored = cosine_lengths_file(files.data, block.k)
        alike = isinstance(built_with, QueryScoring) and _tf_idf(built_with) == _tf_idf(scoring)
        return loaded(stored) if alike and stored.exists() else cosine_lengths(block, scoring)

    if scoring.norm == "cosine":
        norms = 1 / np.maximum(files.shared((block.k, _tf_idf(scoring)), euclidean), 1e-9)
    else:
        norms = formula.NORM[scoring.norm](block.lengths)
    if scoring.inlink_boost and files.has_links:
        norms = norms * formula.inlink_boost(block.articles["inlinks"])
    return norms
