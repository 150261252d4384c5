"""Each label's odds for a text: from its description, from examples, and from the other texts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack
from scipy.special import log_softmax, softmax

from esa_lucene.base.texts import text_batches
from esa_lucene.classification.adapting import Adapted
from esa_lucene.classification.encoding import LabelSpace, Views, letters_alone
from esa_lucene.classification.learning import Corrections
from esa_lucene.recipes.decisions import Features

BATCH_TEXTS = 1000
_LEAST_COSINE = 0.001
"""Added to a cosine of concepts, so that 0 rules nothing out."""
# A description without concepts, such as "no", has this part of its wording's cosine instead.
_WORDING_FOR_CONCEPTS = 0.3
_MANY_LABELS = 10, 60
"""Between these numbers, labels go from subjects to fine distinctions within one subject."""
# Beside examples, a description counts half at most.
_NAME_WEIGHTS = np.linspace(0, 0.5, 11)
_ODDS_OF_NO_LABEL = 2.0
"""A text gets no label if it is this many times as likely to fit none as to fit the best."""
_TEXTS_THAT_FIT = 0.7
"""Most files have fewer stray texts than the fit had, so a confidence doubts only the rest."""


class Verdicts(NamedTuple):
    scores: np.ndarray
    """Texts by labels."""
    winners: np.ndarray
    """The number of each text's label, or -1 where none fits."""
    confidences: np.ndarray
    features: Features
    """What the last two were judged by."""


class LabelScorer:
    """Scores texts against labels that are known by their numbers."""

    def __init__(self, space: LabelSpace, descriptions: Sequence[str]) -> None:
        self.space, self._models = space, space.esa.decisions
        self._labels = space.labels(descriptions)
        self.has_concepts = self._labels.concepts.getnnz(axis=1) > 0
        self._name_weight = 1.0
        self._corrections: Corrections | None = None
        self._adapted: Adapted | None = None

    def learn(self, texts: Sequence[str], labels: np.ndarray, has_only_names: bool) -> None:
        """Correct the descriptions by examples: some texts, and the numbers of their labels.

        With `has_only_names` the descriptions are the examples' own labels, which may be mere
        codes. They then count only as far as the examples bear them out.
        """
        parts = map(self.space.texts, text_batches(texts, BATCH_TEXTS))
        rows, odds = zip(
            *((views.joined(), self._described(views)) for views in parts), strict=True
        )
        described, right = np.vstack(odds), (np.arange(len(labels)), labels)
        fits = [log_softmax(w * described, axis=1)[right].sum() - 2 * w for w in _NAME_WEIGHTS]
        self._name_weight = float(_NAME_WEIGHTS[np.argmax(fits) if has_only_names else -1])
        self._corrections = Corrections(vstack(rows, "csr"), labels, self._name_weight * described)

    def adapt(self, texts: Iterable[str]) -> None:
        """Fit the labels to some unlabelled texts. Those that fit no label play no part."""
        rows, odds = [], []
        for views in map(self.space.texts, text_batches(texts, BATCH_TEXTS)):
            fits = self.verdicts(views).winners >= 0
            rows.append(views.joined()[fits])
            odds.append(self.log_odds(views)[fits])
        if any(map(len, odds)):
            concepts = self.space.esa.space.width
            self._adapted = Adapted(vstack(rows, "csr"), np.vstack(odds), concepts)

    def log_odds(self, views: Views, with_neighbours: bool = True) -> np.ndarray:
        """Texts by labels."""
        odds = self._name_weight * self._described(views)
        rows = views.joined() if self._corrections or self._adapted else None
        if self._corrections:
            odds += self._corrections.log_odds(rows)
        return self._adapted.log_odds(rows, odds, with_neighbours) if self._adapted else odds

    def verdicts(self, views: Views) -> Verdicts:
        """The scores, labels and confidences of a batch of texts. The best label's score is its
        cosine, and the others fall behind that as their odds do."""
        odds, cosines = self.log_odds(views), self._cosines(views)
        best = np.arange(len(odds)), odds.argmax(axis=1)
        concepts, wording, encoder = (values[best] for values in cosines.values())
        by_chance = (views.concepts @ self.space.random_label().T).toarray()[:, 0]
        closeness, examples = np.zeros((2, len(odds)))
        if self._corrections:
            closeness = self._corrections.closeness(views.joined())[best]
            examples = self._corrections.counts[best[1]]
        chance = softmax(odds / (self._adapted.sharpening if self._adapted else 1), axis=1)[best]
        of_names = {
            "concepts": np.log((concepts + _LEAST_COSINE) / (by_chance + _LEAST_COSINE)),
            "concepts' root": np.sqrt(concepts),
            "wording": wording,
            "encoder": encoder,
            "names": 1,
        }
        lead, few = np.log(chance / (1.001 - chance)), (examples > 0) / np.sqrt(examples.clip(1))
        features = {name: self._name_weight * values for name, values in of_names.items()} | {
            "lead": lead,
            "lead with few examples": lead * few,
            "lead by labels": lead * np.log(odds.shape[1]),
            "closeness": np.sqrt(closeness.clip(0)),
            "has examples": examples > 0,
            "few examples": few,
            "labels": np.log(odds.shape[1]),
            "closeness by labels": np.sqrt(closeness.clip(0)) * np.log(odds.shape[1]),
            "document": views.lengths(),
            "document's encoder": views.lengths() * self._name_weight * encoder,
            "encoder by labels": np.log(odds.shape[1]) * self._name_weight * encoder,
            "document's concepts": views.lengths() * self._name_weight * of_names["concepts"],
            "bias": np.ones(len(odds)),
        }
        _, right, none = self._models["examples" if self._corrections else "names"].chances(
            features
        )
        top = np.max(
            [concepts, _WORDING_FOR_CONCEPTS * wording * (concepts == 0), encoder, closeness],
            axis=0,
        )
        fits = (none < _ODDS_OF_NO_LABEL * right) | (none < 0.5)
        fits &= top > 0
        if self._adapted and not fits.all():
            fits[~fits] = self._adapted.reaches(views.joined()[~fits])
            top = np.maximum(top, fits * _LEAST_COSINE)
        # However well a label fits, a close rival leaves a doubt.
        rival = softmax(np.sort(odds, axis=1)[:, -2:], axis=1)[:, 0]
        confidences = fits * np.minimum(right / (1 - _TEXTS_THAT_FIT * none), 0.999 - rival**2)
        (power,) = self._models["descriptions"].weights["concepts in a document"]
        behind = np.exp((odds - odds[best][:, None]) / power)
        scores = ((top[:, None] + _LEAST_COSINE) * behind - _LEAST_COSINE).clip(0, 1)
        return Verdicts(scores, np.where(fits, best[1], -1), confidences, features)

    def description_features(self, views: Views) -> Features:
        """Texts by labels, for each cosine in each kind of job."""
        evidence = self._cosines(views)
        evidence["concepts"] = np.log1p(evidence["concepts"] / _LEAST_COSINE)
        many = np.interp(np.log(len(self.has_concepts)), np.log(_MANY_LABELS), (0, 1))
        long = (many * views.lengths() + (1 - many) * views.lengths(among_few_labels=True))[:, None]
        jobs = {
            "in a request": (1 - long) * (1 - many),
            "among many labels": (1 - long) * many,
            "in a document": long,
        }
        return {f"{name} {job}": evidence[name] * jobs[job] for name in evidence for job in jobs}

    def _described(self, views: Views) -> np.ndarray:
        return self._models["descriptions"].log_odds(self.description_features(views))

    def _cosines(self, views: Views) -> dict[str, np.ndarray]:
        """Texts by labels."""
        labels, encoder = self._labels, self.space.esa.encoder
        wording = (letters_alone(views.wording) @ letters_alone(labels.wording).T).toarray()
        concepts = (views.concepts @ labels.concepts.T).toarray()
        encoded = np.einsum("ik,jk->ij", views.encoded, labels.encoded)  # BLAS rounds by the batch.
        # An encoder knows such a description, which must then lose nothing by its concepts.
        usual = (
            concepts.sum(axis=1, keepdims=True) / max(self.has_concepts.sum(), 1) * bool(encoder)
        )
        instead = usual + _WORDING_FOR_CONCEPTS * wording
        return {
            "concepts": np.where(self.has_concepts, concepts, instead),
            "wording": wording,
            "encoder": encoder.likeness(encoded) if encoder else encoded,
        }
