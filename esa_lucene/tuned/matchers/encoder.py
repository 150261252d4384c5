"""Matches words whose vectors are close, as an encoder reads each in its own text."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from esa_lucene.alignment.matcher import BOTH_RETRIEVE, Matcher, Reason, verdicts
from esa_lucene.alignment.words import WordBatch
from esa_lucene.encoders.encoder import Encoder, compact, compact_cosines, unit
from esa_lucene.projection.space import shared_parts
from esa_lucene.tuned.layers import Layers
from esa_lucene.tuned.reasons import Link

# These choose what is shown, and change no score. A function word's vector is mostly its context.
_LEAST_IF_MUTUAL, _LEAST_OTHERWISE, _FUNCTION_WORD_PART = 0.35, 0.65, 0.2
_LEAST_COSINE_OF_CONCEPTS, _CONCEPTS_TRIED = 0.05, 30


def open_matcher(layers: Layers) -> Matcher | None:
    encoder = layers.encoder
    return Matcher((), ("encoder",), partial(_Evidence, layers, encoder)) if encoder else None


def word_vectors(encoder: Encoder, batch: WordBatch) -> np.ndarray:
    """For each use, the sum of its pieces' vectors; zeros where the encoder gives none."""
    starts, ends = batch.run_starts[batch.uses["place"]], batch.run_ends[batch.uses["place"]]
    vectors = np.zeros((len(starts), encoder.width), np.float32)
    texts = np.unique(batch.text_of).tolist()
    for text, reading in zip(texts, encoder.read([batch.strings[at] for at in texts]), strict=True):
        uses = slice(batch.starts[text], batch.starts[text + 1])
        vectors[uses] = reading.of_spans(starts[uses], ends[uses])
    return vectors


def encoder_links(encoder: Encoder, two: WordBatch, score: float) -> list[Link]:
    """Shares out the encoder's score of two texts. Each word gets a part by its vector's product
    with the other text's, and is linked to its closest word there. There are no links if the
    encoder gives no vectors for a text's words."""
    texts = np.array([reading.vector for reading in encoder.read(two.strings)])
    vectors, sides = word_vectors(encoder, two), two.text_of
    parts = np.maximum((vectors * texts[1 - sides]).sum(1, float), 0)
    parts *= np.where(two.is_function, _FUNCTION_WORD_PART, 1)
    if not (totals := np.bincount(sides, parts, 2)).all():
        return []
    likeness = encoder.likeness(unit(vectors) @ unit(vectors).T) - (sides[:, None] == sides)
    partners = likeness.argmax(axis=1)
    # A word's closest may have a closer one, and is then no match unless they are very close.
    is_mutual = partners[partners] == np.arange(len(sides))
    are_close = likeness.max(axis=1) > np.where(is_mutual, _LEAST_IF_MUTUAL, _LEAST_OTHERWISE)
    shares = score * parts / (2 * totals[sides])
    return list(map(Link, range(len(sides)), partners.tolist(), shares.tolist(), are_close))


class _Evidence:
    def __init__(self, layers: Layers, encoder: Encoder, batch: WordBatch) -> None:
        self._layers, self._encoder, self._batch = layers, encoder, batch
        self.of_words = np.empty((len(batch.spellings), 0))
        self._vectors = compact(word_vectors(encoder, batch))

    def of_pairs(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        likeness = self._encoder.likeness(compact_cosines(self._vectors, a, self._vectors, b))
        bars = self._layers.scoring.alignment.encoder_verdicts
        above = np.maximum(likeness - bars[0], 0).astype(np.float32)
        return above[:, None], verdicts(*(likeness > bar for bar in bars))

    def reason(self, a: int, b: int, effects: Mapping[str, float]) -> Reason:
        layers, effect = self._layers, effects["encoder"]
        words = [self._batch.spellings[word] for word in self._batch.uses["word"][[a, b]]]
        columns, parts = shared_parts(layers.project(words))
        if parts.sum() >= _LEAST_COSINE_OF_CONCEPTS:
            # A concept that is named after neither word seems a detour, however heavy.
            columns = columns[columns < layers.first_topic][:_CONCEPTS_TRIED]
            titles = layers.files.catalog.titles(layers.ordinals[columns])
            for column, title in zip(columns.tolist(), titles, strict=True):
                if title.removeprefix("WordNet: ").partition(" (")[0].lower() in words:
                    return Reason(BOTH_RETRIEVE, effect, (column,))
        return Reason("the encoder links them", effect)
