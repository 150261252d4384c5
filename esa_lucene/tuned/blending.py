"""A score blends the cosine, the alignment's coverage and any encoder's cosine, in shares that
follow the texts' lengths. Conflicts lower it: in full for two sentences, and for longer texts as
far as they are alike."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.sentences import find_changes
from esa_lucene.base.texts import batches
from esa_lucene.encoders.encoder import compact_cosines
from esa_lucene.index.language import LanguageCheck
from esa_lucene.text.tokens import Tokens
from esa_lucene.tuned.aligner import Aligner, PreparedTexts

_NEARLY_ALIKE = 0.7, 0.95
"""The scores between which a conflict comes to count in a longer text."""
_SENTENCES_A_STEP = 20_000


class Blend(NamedTuple):
    scores: np.ndarray
    shares: np.ndarray
    """The alignment's part in what the encoder leaves of each score."""
    encoder_shares: np.ndarray
    encoder_scores: np.ndarray
    kept: np.ndarray
    """The part of each score that the conflicts have left."""


class Blender:
    """Scores numbered pairs of some texts, given their cosines."""

    def __init__(self, texts: Sequence[str], aligner: Aligner) -> None:
        layers, self._aligner = aligner.layers, aligner
        self._tokens = tokens = layers.lexicon.split(texts)
        self._encoder = layers.encoder
        self._scoring = scoring = layers.scoring
        self._lengths = tokens.distinct_words(int(scoring.alignment_fade[1]) + 1)
        self._shortness = np.interp(self._lengths, scoring.alignment_fade, (1, 0))
        self.has_concepts = self._lengths > 0
        """To be put right for the texts whose vectors are made."""
        self.are_foreign = np.zeros(len(self._lengths), bool)
        """Of the texts in another language, only a multilingual encoder can judge."""
        if self._encoder:
            # While they are held, the encoder's matcher gets the same readings.
            self._readings = self._encoder.read(tokens.strings)
            self._vectors = np.array([reading.vector for reading in self._readings])
            if self._encoder.is_multilingual:
                faults = map(LanguageCheck(layers.lexicon.analyzer.language).fault, tokens.strings)
                self.are_foreign = np.array(list(map(bool, faults)))

    @cached_property
    def prepared(self) -> PreparedTexts:
        """The texts that are short enough to be aligned whole."""
        if self._shortness.all():
            return PreparedTexts(self._aligner, self._tokens)
        texts = zip(self._tokens.strings, self._shortness.tolist(), strict=True)
        return PreparedTexts(self._aligner, Tokens([t if short else "" for t, short in texts]))

    def count_sentences(self) -> int:
        """The texts that are neither single words nor too long to be aligned."""
        return int(np.count_nonzero((self._shortness > 0) & (self._lengths > 1)))

    def shares(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The alignment's part in each score, and the part that it would have if no text were too
        short. It has the latter where a text has no concept, such as a new name."""
        scoring, shorter = self._scoring, np.minimum(self._lengths[left], self._lengths[right])
        most = scoring.alignment_share * np.minimum(self._shortness[left], self._shortness[right])
        rise = np.interp(shorter, scoring.alignment_rise, (0, 1))
        return most * np.where(self.has_concepts[left] & self.has_concepts[right], rise, 1), most

    def pairs_to_blend(self, first: int, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those on or below the diagonal whose score may not be their cosine, from some rows of all
        cosines that start with the `first`."""
        rows, columns = np.arange(first, cosines.shape[1])[:, None], np.arange(cosines.shape[1])
        is_short, is_word = self._shortness > 0, (self._lengths < 2) & self.has_concepts
        is_open = is_short[rows] & is_short[columns] | (cosines > _NEARLY_ALIKE[0])
        is_open = is_open & ~(is_word[rows] & is_word[columns]) | bool(self._encoder)
        a, b = np.nonzero(is_open & (rows >= columns))
        return a + first, b

    def blend(self, left: np.ndarray, right: np.ndarray, cosines: np.ndarray) -> Blend:
        shares, most = self.shares(left, right)
        coverages, kept = np.zeros(len(left)), np.ones(len(left))
        is_whole = (shares > 0) | (most * (self._lengths[left] + self._lengths[right] > 2) > 0)
        if is_whole.any():
            coverages[is_whole], kept[is_whole] = self.prepared.scores(
                left[is_whole], right[is_whole]
            )
        scores = np.minimum(cosines + shares * (coverages - cosines), 1)
        encoder_shares, encoder_scores = self._by_encoder(left, right, shares)
        scores += encoder_shares * (encoder_scores - scores)
        nearness = self._scoring.alignment_share * np.interp(scores, _NEARLY_ALIKE, (0, 1))
        if (is_version := (most == 0) & (nearness > 0) & (left != right)).any():
            kept[is_version] = self._kept_by_sentences(left[is_version], right[is_version])
        kept **= np.maximum(most, nearness) * ~(self.are_foreign[left] | self.are_foreign[right])
        return Blend(scores * kept, shares, encoder_shares, encoder_scores, kept)

    def _by_encoder(self, left: np.ndarray, right: np.ndarray, aligned: np.ndarray) -> np.ndarray:
        """Its share and its score for each pair. It has no share where it cannot read a text."""
        if not self._encoder:
            return np.zeros((2, len(left)))
        scoring, vectors = self._scoring, self._vectors
        sentence, document = scoring.encoder_share, scoring.encoder_document_share
        shares = np.interp(
            np.maximum(self._lengths[left], self._lengths[right]),
            (*scoring.alignment_rise, *scoring.alignment_fade),
            (scoring.encoder_word_share, sentence, sentence, document),
        )
        shares = np.where(
            self.are_foreign[left] | self.are_foreign[right],
            1 - aligned * (1 - scoring.encoder_foreign_share),
            np.maximum(shares, aligned * sentence),
        )
        is_read = vectors.any(axis=1) & (self._lengths > 0)
        likeness = self._encoder.likeness(compact_cosines(vectors, left, vectors, right))
        return np.array([shares * is_read[left] * is_read[right], likeness**scoring.encoder_power])

    def _kept_by_sentences(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The penalty of two long texts is the root mean square of their sentences' penalties."""
        tokens, squares = self._tokens, np.zeros(len(left))
        changes = enumerate(find_changes(tokens, left.tolist(), right.tolist()))
        changed = ((number, *a, *b) for number, change in changes for a, b in change.pairs)
        for some in map(np.array, batches(changed, _SENTENCES_A_STEP, lambda _: 0)):
            runs, sides = np.unique(some[:, 1:].reshape(-1, 2), axis=0, return_inverse=True)
            sentences = PreparedTexts(self._aligner, Tokens(tokens.written(*runs.T)))
            penalties = np.log(sentences.scores(*(sides := sides.reshape(-1, 2)).T)[1])
            sizes = (runs[:, 1] - runs[:, 0] + 1)[sides].sum(axis=1)
            np.add.at(squares, some[:, 0], sizes * penalties**2)
        sizes = np.diff(tokens.edges)
        return np.exp(-np.sqrt(squares / np.maximum(sizes[left] + sizes[right], 1)))
