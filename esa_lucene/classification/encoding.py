"""What texts and labels are compared by: concepts, wording and any encoder's vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack

from esa_lucene.base.texts import code_points, copy_key
from esa_lucene.encoders.encoder import unit
from esa_lucene.model import ESA
from esa_lucene.projection.space import Queries
from esa_lucene.sparse.matrices import group_sums, scaled, unit_rows
from esa_lucene.sparse.products import strongest
from esa_lucene.sparse.rows import Rows
from esa_lucene.text.tokens import JOINED, Tokens

_BACKGROUND_ARTICLES, _CONCEPTS_LEARNED = 500, 400
# In distinct words: up to the first a text is a request, and from the second a document.
# Among few labels its subject tells sooner than among many.
_LENGTHS, _LENGTHS_AMONG_FEW_LABELS = (18, 32), (10, 24)
# The weights of the wording and the encoder beside the concepts' 1, in a request and a document.
_WORDING_WEIGHTS, _ENCODER_WEIGHTS = (2.0, 0.5), (9.0, 0.7)
_LETTERS, _MULTIPLIER, _COLUMNS = (3, 4, 5), -0x61C8864680B583EB, 1 << 18
_WORD_WEIGHT = 2.0
_LONGEST_WITH_A_WORDING = 400
"""In characters. A longer text has no wording: its subject says more."""


class Views(NamedTuple):
    """Some texts as unit rows."""

    concepts: csr_matrix
    wording: csr_matrix
    encoded: np.ndarray
    """It has no columns if there is no encoder."""
    words: np.ndarray
    """Each text's number of distinct words, as far as that matters."""

    def lengths(self, among_few_labels: bool = False) -> np.ndarray:
        """From 0 for a request to 1 for a document."""
        ends = _LENGTHS_AMONG_FEW_LABELS if among_few_labels else _LENGTHS
        return np.interp(np.log(self.words.clip(1)), np.log(ends), (0, 1))

    def joined(self) -> csr_matrix:
        """All three side by side, as one unit row."""
        wording, encoder = (
            np.exp(np.interp(self.lengths(), (0, 1), np.log(weights)) / 2)
            for weights in (_WORDING_WEIGHTS, _ENCODER_WEIGHTS)
        )
        heaviest = strongest(Rows.from_scipy(self.concepts), _CONCEPTS_LEARNED).unit()
        parts = (
            heaviest.to_scipy(self.concepts.shape[1]),
            scaled(self.wording.copy(), wording),
            scaled(csr_matrix(self.encoded), encoder),
        )
        return unit_rows(hstack(parts, "csr", np.float32))


class LabelSpace:
    """An index, under the settings that its recipe has for each side of a classification. The
    rarity of a wording is judged among the `known` texts: the descriptions and the examples."""

    def __init__(
        self, esa: ESA, known: Sequence[str], enrichment: str | None, context: str | None
    ) -> None:
        self.esa, self._enrichment, self._wording = esa, (enrichment, context), Wording(known)
        self._labels = _variant(esa, esa.scoring.for_labels)
        self._texts = _variant(esa, esa.scoring.for_texts_to_label)
        self._words = esa.for_classifying()

    def labels(self, descriptions: Sequence[str]) -> Views:
        """An encoder reads a description both as it is and as a question, which is a sentence."""
        views = self._views(descriptions, self._labels.vectors(descriptions, *self._enrichment))
        asked = self._encoded([text and f"{text.rstrip('?. ')}?" for text in descriptions])
        return views._replace(encoded=unit(views.encoded + asked))

    def texts(self, texts: Sequence[str]) -> Views:
        return self._views(texts, self._texts.vectors(texts, *self._enrichment))

    def words(self, words: list[str]) -> Views:
        """Each word as what it adds to a longer text."""
        return self._views(words, _unchecked_vectors(self._words, words))

    def random_label(self) -> csr_matrix:
        """One row, whose product with a text is the mean score of random titles as labels."""

        def mean() -> csr_matrix:
            columns = np.random.default_rng(0).permutation(self.esa.space.count("article"))
            titles = self.esa.titles(np.sort(columns[:_BACKGROUND_ARTICLES]))
            vectors = _unchecked_vectors(self._labels, titles).unit().to_scipy(self.esa.space.width)
            total = group_sums(vectors, np.zeros(len(titles), int), 1)
            # In a tiny index a text's own articles are much of the sample, so it counts for less.
            return scaled(total, np.array([1 / _BACKGROUND_ARTICLES]))

        return self.esa.files.shared(("random label", self._labels.fingerprint), mean)

    def _views(self, texts: Sequence[str], vectors: Rows) -> Views:
        return Views(
            unit_rows(vectors.to_scipy(self.esa.space.width)),
            self._wording.rows(texts),
            self._encoded(texts),
            self.esa.space.lexicon.split(texts).distinct_words(_LENGTHS[1]),
        )

    def _encoded(self, texts: Sequence[str]) -> np.ndarray:
        encoder = self.esa.encoder
        return unit(encoder.vectors(texts) if encoder else np.empty((len(texts), 0)))


def _variant(esa: ESA, suited: dict[str, Any]) -> ESA:
    """Settings that the user chose stay."""
    return esa.variant(**suited | esa.chosen)


def _unchecked_vectors(esa: ESA, texts: list[str]) -> Rows:
    """For what the user did not give as texts, whose language is therefore not worth a notice."""
    with esa.files.in_use():
        return esa.space.vectors(Queries(texts))


class Wording:
    """Weighs runs of letters, words and pairs of words by their rarity among some texts. A request
    turns on words that have no concept, such as "how", "not" and "my", and on misspelt ones."""

    def __init__(self, texts: Sequence[str]) -> None:
        frequencies = _counts(texts).getnnz(axis=0)
        self._idf = 1 + np.log((1 + len(texts)) / (1 + frequencies), dtype=np.float32)

    def rows(self, texts: Sequence[str]) -> csr_matrix:
        """A unit row for each text, which is empty for a long one."""
        rows = _counts(texts)
        rows.data = (1 + np.log(rows.data)) * self._idf[rows.indices]
        rows.data[rows.indices >= _COLUMNS] *= _WORD_WEIGHT
        return unit_rows(rows)


def letters_alone(rows: csr_matrix) -> csr_matrix:
    """Unit rows without the whole words, whose rarity a few labels' names cannot tell."""
    return unit_rows(rows[:, :_COLUMNS])


def _counts(texts: Sequence[str]) -> csr_matrix:
    """Hashed: the runs of letters inside words, and then the words and their pairs."""
    tokens = Tokens([text * (len(text) <= _LONGEST_WITH_A_WORDING) for text in texts])
    words = [f" {copy_key(word)} " for word in tokens.written()]
    letters = code_points("".join(words)).astype(np.int64)
    word_of = np.repeat(np.arange(len(words)), list(map(len, words)))
    keys, owners, runs = [], [], letters
    for size in range(2, _LETTERS[-1] + 1):
        runs = runs[:-1] * _MULTIPLIER + letters[size - 1 :]
        is_inside = (word_of[: len(runs)] == word_of[size - 1 :]) & (size in _LETTERS)
        keys.append(runs[is_inside] * _MULTIPLIER >> 40 & _COLUMNS - 1)
        owners.append(tokens.texts[word_of[: len(runs)][is_inside]])
    seconds = np.flatnonzero(tokens.gaps == JOINED)
    phrases = np.append(tokens.hashes, tokens.extended(tokens.hashes[seconds - 1], seconds))
    keys.append(_COLUMNS + (phrases >> 40 & _COLUMNS - 1))
    owners += [tokens.texts, tokens.texts[seconds]]
    places = np.concatenate(owners), np.concatenate(keys)
    return csr_matrix((np.ones(len(places[0]), np.float32), places), (len(texts), 2 * _COLUMNS))
