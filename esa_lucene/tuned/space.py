"""Scores and reasons for texts of any length: the alignment of words, and the layers' cosine."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from esa_lucene.alignment.comparison import CONFLICTS
from esa_lucene.base.errors import InputError
from esa_lucene.base.machine import row_blocks
from esa_lucene.base.progress import progress_bar
from esa_lucene.encoders.encoder import Encoder
from esa_lucene.index.files import IndexFiles
from esa_lucene.index.layout import table_folder
from esa_lucene.projection.space import Queries, ScorePart, Space, Split, shared_parts
from esa_lucene.recipes.settings import Scoring
from esa_lucene.recipes.tuned_settings import Tables
from esa_lucene.sparse.cosines import all_cosines, pair_cosines
from esa_lucene.sparse.rows import Rows
from esa_lucene.tuned.aligner import Aligner
from esa_lucene.tuned.blending import Blender
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.matchers import open_matchers
from esa_lucene.tuned.matchers.encoder import encoder_links
from esa_lucene.tuned.reasons import AlignedPair, WordPair, concept_groups, word_reasons

_LEAST_SCORE_OF_VERSIONS = 0.3
_MOST_SENTENCES_ALIGNED, _ROOM_FOR_A_PAIR = 10_000, 32


class TunedSpace(Layers):
    """The space of the recipe `tuned`."""

    least_reason = 0.00005

    def __init__(
        self, files: IndexFiles, k: int, tables: Tables, scoring: Scoring, encoder: Encoder | None
    ) -> None:
        super().__init__(files, k, tables, scoring, encoder)
        self.matchers = open_matchers(self)

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self)

    def scores(
        self, queries: Queries, left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        blender, cosines = Blender(queries.texts, self.aligner), np.zeros(len(left))
        # Two sentences need no vectors.
        by_cosine = np.flatnonzero(blender.shares(left, right)[0] < 1)
        if len(by_cosine):
            projected, places = np.unique([left[by_cosine], right[by_cosine]], return_inverse=True)
            vectors = self.vectors(queries.take(projected))
            blender.has_concepts[projected] = vectors.sizes > 0
            cosines[by_cosine] = pair_cosines(vectors, *places.reshape(2, -1))
        return blender.has_concepts, blender.blend(left, right, cosines).scores

    def all_scores(self, queries: Queries) -> np.ndarray:
        blender = Blender(queries.texts, self.aligner)
        if (sentences := blender.count_sentences()) > _MOST_SENTENCES_ALIGNED:
            raise InputError(
                f"pairwise aligns every pair of sentences, so it takes {_MOST_SENTENCES_ALIGNED:,} "
                f"of them, not {sentences:,}. To find those that are alike, collect them and use "
                "duplicates, or take the cosines of transform's rows."
            )
        vectors = self.vectors(queries)
        matrix, blender.has_concepts = all_cosines(vectors, self.width), vectors.sizes > 0
        with progress_bar("Scoring", len(matrix) ** 2 // 2, " pairs") as bar:
            for first, end in row_blocks(len(matrix), _ROOM_FOR_A_PAIR * len(matrix)):
                a, b = blender.pairs_to_blend(first, matrix[first:end, :end])
                matrix[a, b] = matrix[b, a] = blender.blend(a, b, matrix[a, b]).scores
                bar.update(end**2 // 2 - first**2 // 2)
        return matrix

    def split(self, two: Queries | Rows) -> Split:
        if isinstance(two, Rows):
            return Split(self._reasons(*shared_parts(two)), [])
        blender, encoder = Blender(two.texts, self.aligner), self.encoder
        pair, vectors = (np.array([0]), np.array([1])), Rows.empty(2)
        if blender.shares(*pair)[0] < 1:
            vectors = self.vectors(two)
            blender.has_concepts = vectors.sizes > 0
        columns, parts = shared_parts(vectors)
        blend = blender.blend(*pair, parts.sum(keepdims=True))
        score, share, encoder_share, encoder_score, kept = map(np.ndarray.item, blend)
        rest, by_encoder = kept * (1 - encoder_share), kept * encoder_share * encoder_score
        differences, pairs, is_comparable = [], [], not blender.are_foreign.any()
        if is_comparable and (share or score >= _LEAST_SCORE_OF_VERSIONS * kept):
            differences = self.changes(two.texts)
        if share or (by_encoder and blender.shares(*pair)[1]):
            aligned = AlignedPair(blender.prepared)
            links = encoder_links(encoder, blender.prepared.batch, by_encoder) if encoder else []
            pairs = aligned.word_pairs(aligned.links(share * rest) + links)
            by_encoder *= not links
            # A word that has no partner says little where the words are hardly aligned.
            if share > 0.5 and is_comparable:
                conflicts = [difference for difference in differences if difference.is_conflict]
                differences = list(dict.fromkeys(conflicts + aligned.differences()))
        reasons = self._reasons(columns, parts * (1 - share) * rest, two.texts, pairs, by_encoder)
        unseen = self.unseen(two.texts) if share or differences else ()
        return Split(reasons, differences, unseen if is_comparable else CONFLICTS[:3])

    def _reasons(
        self,
        columns: np.ndarray,
        parts: np.ndarray,
        texts: Sequence[str] = (),
        pairs: Sequence[WordPair] = (),
        by_encoder: float = 0,
    ) -> list[ScorePart]:
        columns, parts = columns[parts > 0], parts[parts > 0]
        are_words = columns >= self.first_word
        written = self.spellings(texts) if are_words.any() else []
        reasons = word_reasons(columns[are_words], parts[are_words], written, pairs, by_encoder)
        concepts = columns[~are_words]
        reasons += concept_groups(concepts, parts[~are_words], self._places(concepts))
        return sorted(reasons, key=lambda reason: -reason.share)

    def _places(self, columns: np.ndarray) -> np.ndarray:
        """Where each concept lies among the topics: between its nearest, unless it is one."""
        known, are_topics = self.vocabulary.places, columns >= self.first_topic
        folder, name = table_folder(self.files.data, "places"), f"k{self.k}"
        stored = self.files.shared(folder / name, lambda: Rows.load(folder, name))
        nearest = stored.take(np.where(are_topics, -1, columns))
        places = np.zeros((len(columns), known.shape[1]), np.float32)
        if (filled := nearest.sizes > 0).any():
            pulls = known[nearest.columns] * nearest.weights[:, None] ** 2
            places[filled] = np.add.reduceat(pulls, nearest.starts[:-1][filled])
        places[are_topics] = known[columns[are_topics] - self.first_topic]
        return places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-20)


def aligner_of(space: Space) -> Aligner:
    """For fitting its weights."""
    if not isinstance(space, TunedSpace):
        raise InputError("Only an index of the recipe tuned has an alignment.")
    return space.aligner
