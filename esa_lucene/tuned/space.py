"""Scores and reasons for texts of any length: the alignment of words, and the layers' cosine."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from esa_lucene.base.errors import InputError
from esa_lucene.base.machine import row_blocks
from esa_lucene.base.texts import distinct_words
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.projection.space import (
    Queries,
    Space,
    Split,
    TextDifference,
    shared_parts,
)
from esa_lucene.recipes.recipe import Recipe
from esa_lucene.recipes.settings import Scoring
from esa_lucene.sparse.cosines import all_cosines, pair_cosines
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.alignment.aligner import Aligner
from esa_lucene.tuned.alignment.reading import AlignedPair, read_alignment
from esa_lucene.tuned.alignment.relations import Relations
from esa_lucene.tuned.grouping import concept_groups
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.word_reasons import word_reasons
from esa_lucene.tuned.words import WordSource


class TunedSpace(Space):
    """A score is `share * alignment + (1 - share) * cosine`, where the share follows the texts'
    lengths. What differs in two short texts lowers both."""

    least_reason = 0.00005

    def __init__(self, files: IndexFiles, k: int, recipe: Recipe, scoring: Scoring) -> None:
        self._files, self._k, self._has_wordnet = files, k, recipe.has_wordnet
        self._layers = Layers(files, k, recipe.tuned_tables, scoring)
        self._scoring = self._layers.scoring
        super().__init__(self._layers.parts, scoring, 3 * self._scoring.concepts)

    @cached_property
    def aligner(self) -> Aligner:
        folder, relations = table_folder(self._files.data, "relations"), None
        if self._has_wordnet:
            relations = self._files.shared(Relations, lambda: Relations(folder))
        return Aligner(WordSource(self._layers), self._scoring.alignment, relations)

    @property
    def common_words(self) -> frozenset[str]:
        return self._layers.lexicon.common_words

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        return self._layers.lexicon.spaced(texts)

    def differences(self, a: str, b: str) -> list[TextDifference]:
        return _as_texts(read_alignment(self.aligner, a, b))

    def project(self, texts: Sequence[str], coord: bool = True) -> Rows:
        return self._layers.vectors(self._layers.texts(texts))

    def word_shares(self, text: str, columns: np.ndarray) -> tuple[list[str], np.ndarray]:
        return self._layers.word_shares(text, columns)

    def scores(
        self, queries: Queries, left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        lengths = self.lengths(queries.texts)
        shares, shortness = self.shares(lengths[left], lengths[right])
        # Two sentences need no vectors.
        by_cosine = np.flatnonzero(shares < 1)
        projected, places = np.unique([left[by_cosine], right[by_cosine]], return_inverse=True)
        known, cosines = lengths > 0, np.zeros(len(left))
        if len(projected):
            vectors = self.vectors(queries.take(projected))
            known[projected] = vectors.sizes > 0
            cosines[by_cosine] = pair_cosines(vectors, *places.reshape(2, -1))
        shares = np.where(known[left] & known[right], shares, shortness)
        aligned = np.flatnonzero(
            (shares > 0) | (shortness * (lengths[left] + lengths[right] > 2) > 0)
        )
        if len(aligned):
            used, places = np.unique([left[aligned], right[aligned]], return_inverse=True)
            found = self.aligner.prepare(queries.take(used).texts).scores(*places.reshape(2, -1))
            cosines[aligned] = _blend(*found, cosines[aligned], shares[aligned], shortness[aligned])
        return known, cosines

    def all_scores(self, queries: Queries) -> np.ndarray:
        vectors, lengths = self.vectors(queries), self.lengths(queries.texts)
        matrix, known = all_cosines(vectors, self.width), vectors.sizes > 0
        short = np.flatnonzero(self.shares(lengths, lengths)[1])
        if known[short].all() and lengths[short].max(initial=0) < 2:
            return matrix
        prepared = self.aligner.prepare(queries.take(short).texts)
        for first, end in row_blocks(len(short), 4 * len(short)):
            rows, columns = np.nonzero(np.arange(first, end)[:, None] >= np.arange(end))
            a, b = short[rows + first], short[columns]
            shares, shortness = self.shares(lengths[a], lengths[b])
            shares = np.where(known[a] & known[b], shares, shortness)
            found = prepared.scores(rows + first, columns)
            matrix[a, b] = matrix[b, a] = _blend(*found, matrix[a, b], shares, shortness)
        return matrix

    def lengths(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's number of distinct words, as far as that matters to the shares."""
        enough = int(self._scoring.alignment_fade[1]) + 1
        return np.array([distinct_words(text, enough) for text in self.spaced(texts)], int)

    def shares(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By two lengths: the alignment's part in the score, and the part that it would have if no
        text were too short. It has the latter where a text has no concept, such as a new name."""
        scoring = self._scoring
        shortness = scoring.alignment_share * np.interp(
            np.maximum(a, b), scoring.alignment_fade, (1, 0)
        )
        return shortness * np.interp(np.minimum(a, b), scoring.alignment_rise, (0, 1)), shortness

    def split(self, two: Queries | Rows) -> Split:
        aligned, share, shortness = AlignedPair(1.0, 0.0, [], []), 0.0, 0.0
        texts = two.texts if isinstance(two, Queries) else ()
        vectors = two if isinstance(two, Rows) else Rows.empty(2)
        if isinstance(two, Queries):
            lengths = self.lengths(texts)
            share, shortness = map(float, self.shares(lengths[0], lengths[1]))
            if share < 1:
                vectors = self.vectors(two)
                share = share if vectors.sizes.all() else shortness
            if share or (shortness and lengths.sum() > 2):
                aligned = read_alignment(self.aligner, texts[0], texts[1])
        columns, parts = shared_parts(vectors)
        kept = aligned.kept**shortness
        parts *= (1 - share) * kept
        pairs = [pair._replace(share=pair.share * share * kept) for pair in aligned.pairs if share]
        are_words = columns >= self.first_word
        written = self._layers.spellings(texts) if are_words.any() else []
        reasons = word_reasons(columns[are_words], parts[are_words], written, pairs, self._layers)
        concepts = columns[~are_words]
        reasons += concept_groups(concepts, parts[~are_words], self._places(concepts))
        # A word that has no partner says little where the words are hardly aligned.
        differences = [own for own in _as_texts(aligned) if own.kind != "unmatched" or share > 0.5]
        reasons.sort(key=lambda reason: -reason.share)
        unseen = self._layers.lexicon.language.unseen if share and aligned.coverage < 1 else ()
        return Split(reasons, differences, kept, unseen)

    def _places(self, columns: np.ndarray) -> np.ndarray:
        """Where each concept lies among the topics: between its nearest, unless it is one."""
        known, first_topic = self._layers.vocabulary.places, self._layers.first_topic
        are_topics = columns >= first_topic
        nearest = self._nearest_topics.take(np.where(are_topics, -1, columns))
        places = np.zeros((len(columns), known.shape[1]), np.float32)
        if (filled := nearest.sizes > 0).any():
            pulls = known[nearest.columns] * nearest.weights[:, None] ** 2
            places[filled] = np.add.reduceat(pulls, nearest.starts[:-1][filled])
        places[are_topics] = known[columns[are_topics] - first_topic]
        return places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-20)

    @property
    def _nearest_topics(self) -> Rows:
        folder, name = table_folder(self._files.data, "places"), f"k{self._k}"
        return self._files.shared(folder / name, lambda: Rows.load(folder, name))


def aligner_of(space: Space) -> Aligner:
    """For fitting its weights."""
    if not isinstance(space, TunedSpace):
        raise InputError("Only an index of the recipe tuned has an alignment.")
    return space.aligner


def _as_texts(aligned: AlignedPair) -> list[TextDifference]:
    return [
        TextDifference(kind, *(span and span.text for span in sides))
        for kind, *sides in aligned.differences
    ]


def _blend(
    coverages: np.ndarray,
    kept: np.ndarray,
    cosines: np.ndarray,
    shares: np.ndarray,
    shortness: np.ndarray,
) -> np.ndarray:
    return np.minimum(cosines + shares * (coverages - cosines), 1) * kept**shortness
