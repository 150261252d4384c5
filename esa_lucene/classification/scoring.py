"""Each label's score for a text: from its description, from examples, and from the other texts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack
from scipy.special import log_softmax

from esa_lucene.base.texts import text_batches
from esa_lucene.classification.adapting import Adapted
from esa_lucene.classification.confidence import LEAST_SCORE, confidences, fit, log_odds
from esa_lucene.classification.encoding import LabelSpace
from esa_lucene.classification.learning import Corrections

# What a label starts from where its description says nothing: a usual score for a weak match.
_NEUTRAL_SCORE = 0.02
_NEAR_COPY = 0.4
BATCH_TEXTS = 1000
_NAME_WEIGHTS = np.linspace(0, 1, 11)


class Verdicts(NamedTuple):
    scores: np.ndarray
    """Texts by labels."""
    winners: np.ndarray
    """The number of each text's label, or -1 where none fits."""
    confidences: np.ndarray


class LabelScorer:
    """Scores texts against labels that are known by their numbers."""

    def __init__(self, space: LabelSpace, descriptions: Sequence[str]) -> None:
        self._space, self._power = space, space.esa.scoring.label_odds_power
        self.descriptions = space.labels(descriptions)
        """A unit row for each label, which is empty where the index knows none of its words."""
        self._name_weight = self._sharpening = 1.0
        self._corrections: Corrections | None = None
        self._adapted: Adapted | None = None

    def learn(self, texts: Sequence[str], labels: np.ndarray, has_only_names: bool) -> None:
        """Correct the descriptions by examples: some texts, and the numbers of their labels.

        With `has_only_names` the descriptions are the examples' own labels, which may be mere
        codes. They then count only as far as the examples bear them out.
        """
        vectors = self._space.texts(texts)
        described = (vectors @ self.descriptions.T).toarray()
        if has_only_names:
            odds, right = self._prior(described), (np.arange(len(labels)), labels)
            fits = [log_softmax(w * odds, axis=1)[right].sum() - w for w in _NAME_WEIGHTS]
            self._name_weight = float(_NAME_WEIGHTS[np.argmax(fits)])
        self._corrections = Corrections(vectors, labels, self._prior(described))
        self._sharpening = self._corrections.sharpening()

    def adapt(self, texts: Iterable[str]) -> None:
        """Fit the labels to some unlabelled texts. Those that fit no label play no part."""
        rows, plain = [], []
        for batch in text_batches(texts, BATCH_TEXTS):
            vectors = self._space.texts(batch)
            scores, fits = self._unadapted(vectors, self._lengths(batch))
            rows.append(vectors[fits >= 1])
            plain.append(scores[fits >= 1])
        if any(map(len, plain)):
            power = self._power * self._sharpening
            self._adapted = Adapted(vstack(rows, "csr"), np.vstack(plain), power)

    def verdicts(self, texts: Sequence[str]) -> Verdicts:
        """The scores, labels and confidences of a batch of texts."""
        vectors, lengths = self._space.texts(texts), self._lengths(texts)
        scores, fits = self._unadapted(vectors, lengths)
        power = self._power * self._sharpening
        if adapted := self._adapted:
            scores, power = adapted.scores(vectors, scores), adapted.odds_power
            reached = self._fit_to_texts(vectors, (vectors @ adapted.means.T).toarray(), lengths)
            fits = np.maximum(fits, adapted.strength * reached)
        return Verdicts(
            scores / np.maximum(scores.max(axis=1, keepdims=True), 1),
            np.where(fits >= 1, scores.argmax(axis=1), -1),
            confidences(scores, power, fits) * (fits >= 1),
        )

    def directions(self) -> csr_matrix:
        """Labels by concepts: about how much each concept adds to each label's score."""
        rows = self.descriptions * self._name_weight
        if self._corrections:
            rows += self._corrections.directions() * (_NEUTRAL_SCORE / self._power)
        return rows + self._adapted.directions() if self._adapted else rows

    def _unadapted(self, vectors: csr_matrix, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores, and each text's `fit`."""
        described = (vectors @ self.descriptions.T).toarray()
        chance = (vectors @ self._space.random_label().T).toarray()[:, 0]
        fits = fit(described, chance, lengths) * (self._name_weight > 0)
        if not (corrections := self._corrections):
            return described, fits
        cosines = corrections.cosines(vectors)
        means = cosines @ (corrections.members / np.maximum(corrections.members.sum(axis=0), 1))
        # Where the examples are all that there is to go by, a short text gets the lower bar too.
        by_examples = self._fit_to_texts(vectors, means, lengths if self._name_weight else None)
        fits = np.maximum.reduce([fits, by_examples, cosines.max(axis=1) / _NEAR_COPY])
        odds = self._prior(described) + corrections.log_odds(cosines)
        scores = (_NEUTRAL_SCORE + LEAST_SCORE) * np.exp(odds / self._power)
        return scores * (vectors.getnnz(axis=1) > 0)[:, None], fits

    def _prior(self, described: np.ndarray) -> np.ndarray:
        """The descriptions' log-odds, against a neutral score."""
        odds = log_odds(described, self._power) - log_odds(np.array(_NEUTRAL_SCORE), self._power)
        return self._name_weight * odds * (self.descriptions.getnnz(axis=1) > 0)

    def _fit_to_texts(
        self, vectors: csr_matrix, cosines: np.ndarray, lengths: np.ndarray | None
    ) -> np.ndarray:
        """The `fit` of texts, by their mean cosine with each label's texts."""
        return fit(cosines, (vectors @ self._space.random_text().T).toarray()[:, 0], lengths)

    def _lengths(self, texts: Sequence[str]) -> np.ndarray:
        return self._space.esa.files.analyzer.counts(texts)[1].sizes
