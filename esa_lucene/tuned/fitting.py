"""Fits the settings' weights to rated pairs, with Adam."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.comparison import PENALTIES, Comparison
from esa_lucene.recipes.tuned_settings import AlignmentSettings, Network
from esa_lucene.text.english import everyday_sentences
from esa_lucene.tuned.aligner import Aligner, PreparedTexts
from esa_lucene.tuned.network import NetworkArrays, Networks, kept_by_conflicts, run

_PAIRS_A_STEP, _NOISE, _SEED = 256, 0.3, 0
_COMPLEX_STEP = 1e-20


class RatedSet(NamedTuple):
    """Scores are fitted to equal `absolute` ratings, from 0 to 1, and to correlate with others."""

    pairs: Sequence[tuple[str, str]]
    ratings: Sequence[float]
    weight: float = 1.0
    absolute: bool = False
    aligner: Aligner | None = None
    """That of another index than the fit's own, with the same settings."""


class StepPairs(NamedTuple):
    """Some pairs of a set, compared once for all steps. The two arrays are by slot."""

    comparison: Comparison
    features: np.ndarray
    is_function: np.ndarray
    ratings: np.ndarray


def unrelated_pairs(texts: Sequence[str], count: int, weight: float) -> RatedSet:
    """Pairs of different texts, drawn at random and rated 0."""
    texts, random = list(dict.fromkeys(texts)), np.random.default_rng(_SEED)
    drawn = (random.choice(len(texts), 2, replace=False) for _ in range(count))
    return RatedSet([(texts[a], texts[b]) for a, b in drawn], [0.0] * count, weight, True)


def random_settings(aligner: Aligner, units: int = 24) -> AlignmentSettings:
    """Where a fit from nothing starts: networks of all its features, and `units` hidden units."""
    random = np.random.default_rng(_SEED)

    def network(features: Sequence[str], outputs: int, bias: float) -> Network:
        inputs = {name: random.normal(0, 0.2, units).tolist() for name in features}
        rows = [[*random.normal(0, 0.2, units).tolist(), bias] for _ in range(outputs)]
        return Network(inputs | {"bias": [0.3] * units}, rows)

    match = network(aligner.match_features, 1, -1.0)
    weight = network(aligner.weight_features, 2, -0.5)
    penalties = dict.fromkeys(PENALTIES, 0.3)
    return replace(aligner.settings, match=match, weight=weight, penalties=penalties)


def fit(
    aligner: Aligner,
    sets: Sequence[RatedSet],
    *,
    steps: int = 600,
    rate: float = 0.03,
    pull: float = 3e-5,
    only: Collection[str] = (),
) -> AlignmentSettings:
    """The aligner's settings with their weights fitted to the sets, and rounded to four places.

    The loss is the sets' weighted errors, plus `pull` / 2 times the squared distance from the
    weights at the start. Each step adds uniform noise to the words' features, against overfitting.
    A feature that the settings do not name stays unused. With `only`, nothing moves but the weights
    of those features of a match.
    """
    settings, random, start = aligner.settings, np.random.default_rng(_SEED), arrays(aligner)
    parts = [list(split(aligner, rated, random)) for rated in sets]
    model = Networks(settings, aligner.match_features, aligner.weight_features)
    values = arrays(model)
    means, squares = ([np.zeros(array.shape) for array in start] for _ in range(2))
    moving = only or settings.match.inputs
    held_matches = [name not in moving for name in (*model.match_features, "bias")]
    held_words = [name not in settings.weight.inputs for name in (*model.weight_features, "bias")]
    floors = [settings.least_penalty * (name != "order") for name in PENALTIES]
    for step in range(1, steps + 1):
        totals = [pull * (now - first) for now, first in zip(values, start, strict=True)]
        for rated, steps_of_set in zip(sets, parts, strict=True):
            part = steps_of_set[step % len(steps_of_set)]
            jitter = _NOISE * (random.random(part.features.shape, np.float32) - 0.5)
            part = part._replace(features=part.features + jitter)
            gradients = loss_and_gradients(model, part, rated.absolute)[1]
            for total, gradient in zip(totals, gradients, strict=True):
                total += rated.weight * gradient
        totals[0][held_matches] = totals[2][held_words] = 0
        if only:
            totals[1:] = [0 * total for total in totals[1:]]
        size = rate * min(1, 2 * (1 - step / (steps + 1))) / (1 - 0.9**step)
        for value, total, mean, square in zip(values, totals, means, squares, strict=True):
            mean += 0.1 * (total - mean)
            square += 0.01 * (total**2 - square)
            value -= size * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        np.maximum(model.penalties, floors, out=model.penalties)
    match = _rounded(model.match, settings.match, model.match_features)
    weight = _rounded(model.weight, settings.weight, model.weight_features)
    penalties = dict(zip(PENALTIES, model.penalties.round(4).tolist(), strict=True))
    return replace(settings, match=match, weight=weight, penalties=penalties)


def adapted(aligner: Aligner, sets: Sequence[RatedSet]) -> AlignmentSettings:
    """The settings moved a short way towards a user's ratings. Unrelated texts stay near 0."""
    given = [a for rated in sets for a, _ in rated.pairs]
    is_english = aligner.layers.lexicon.analyzer.language == "en"
    texts = everyday_sentences() if is_english or len(set(given)) < 2 else given
    anchor = unrelated_pairs(texts, 500, 0.1)
    return fit(aligner, [*sets, anchor], steps=150, rate=0.01, pull=0.1)


def arrays(model: Networks) -> list[np.ndarray]:
    """The model's arrays, in the order of their gradients."""
    return [*model.match, *model.weight, model.penalties]


def split(aligner: Aligner, rated: RatedSet, random: np.random.Generator) -> Iterator[StepPairs]:
    """A set's pairs, shuffled, in parts for one step each."""
    ratings = np.array(rated.ratings, float)
    if len(ratings) != len(rated.pairs) or not len(ratings) or not np.isfinite(ratings).all():
        raise ValueError("A rated set needs pairs, and a finite rating for each.")
    aligner = rated.aligner or aligner
    tokens = aligner.layers.lexicon.split([text for pair in rated.pairs for text in pair])
    texts = PreparedTexts(aligner, tokens)
    order = random.permutation(len(ratings))
    for chosen in np.array_split(order, math.ceil(len(order) / _PAIRS_A_STEP)):
        found = texts.align(2 * chosen, 2 * chosen + 1)[0]
        by_slot = texts.features[found.uses], texts.batch.is_function[found.uses]
        yield StepPairs(found, *by_slot, ratings[chosen])


def loss_and_gradients(
    model: Networks, part: StepPairs, absolute: bool
) -> tuple[float, list[np.ndarray]]:
    """A part's error, and its gradient for each of `arrays(model)`."""
    found, settings = part.comparison, model.settings
    weights = model.word_weights(part.features, part.is_function)
    covered, kept, best, matches, groups, masses = model.align(found, weights, part.is_function)
    scores = covered * kept
    loss, by_score = (_squared_error if absolute else _correlation_error)(scores, part.ratings)
    # An imaginary step in each input gives the exact derivatives of the score.
    nudges = np.eye(8 + len(PENALTIES))[:, :, None] * _COMPLEX_STEP * 1j
    nudged_masses = masses[..., None, :] + nudges[:8].reshape(2, 2, 2, -1, 1)
    nudged_penalties = model.penalties[:, None, None] + nudges[8:]
    nudged = model.coverages(nudged_masses) * kept_by_conflicts(nudged_penalties, found.penalised)
    slopes = nudged.imag * (by_score / _COMPLEX_STEP)
    by_mass = slopes[:8].reshape(2, -1)[:, groups].T
    by_weight = by_mass * np.column_stack([matches, 1 - matches])
    most = np.where(part.is_function, settings.function_scale, 1)[:, None]
    least, cut = most * settings.least_weight, settings.least_match
    by_output = by_weight * (weights - least) * (most - weights) / (most - least)
    by_match = (by_mass * weights) @ [1, -1]
    by_logit = by_match * (matches * (1 - cut) + cut) * (1 - matches)
    moving = (best >= 0) & (matches > 0)
    return loss, [
        *_backward(model.match, found.features[best[moving]], by_logit[moving, None]),
        *_backward(model.weight, part.features, by_output),
        slopes[8:].sum(1),
    ]


def _squared_error(scores: np.ndarray, ratings: np.ndarray) -> tuple[float, np.ndarray]:
    """Over twice the variance of even ratings, 1/12, which makes it comparable to 1 - r."""
    return 6 * np.mean((scores - ratings) ** 2), 12 * (scores - ratings) / len(scores)


def _correlation_error(scores: np.ndarray, ratings: np.ndarray) -> tuple[float, np.ndarray]:
    if not np.ptp(scores) or not np.ptp(ratings):
        return 1.0, np.zeros(len(scores))
    x, y = ((values - values.mean()) / values.std() for values in (scores, ratings))
    r = np.mean(x * y)
    return 1 - r, (r * x - y) / (len(scores) * scores.std())


def _backward(layers: NetworkArrays, rows: np.ndarray, by_output: np.ndarray) -> list[np.ndarray]:
    units, by_output = run(*layers, rows)[0], by_output.astype(np.float32)
    by_unit = by_output @ layers.outputs[:-1].T * (units > 0)
    return [np.vstack([x.T @ by, by.sum(0)]) for x, by in ((rows, by_unit), (units, by_output))]


def _rounded(layers: NetworkArrays, start: Network, features: Sequence[str]) -> Network:
    hidden, outputs = (array.astype(float).round(4) for array in layers)
    rows = dict(zip((*features, "bias"), hidden.tolist(), strict=True))
    return Network(
        {name: rows.get(name, row) for name, row in start.inputs.items()}, outputs.T.tolist()
    )
