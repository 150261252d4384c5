"""The fitted arithmetic, from a comparison to scores. Scoring and fitting both run it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from esa_lucene.alignment.comparison import PENALTIES, Comparison
from esa_lucene.kernels import Float32Matrix, Float32s, Int64Matrix, Int64s, kernel
from esa_lucene.recipes.tuned_settings import AlignmentSettings, Network


class NetworkArrays(NamedTuple):
    """A network as arrays. The last row of each holds the biases."""

    hidden: np.ndarray
    outputs: np.ndarray

    @classmethod
    def of(cls, network: Network, features: Sequence[str]) -> "NetworkArrays":
        """The network's arrays, with a row for each of these features."""
        unused = [0.0] * len(network.inputs["bias"])
        rows = [network.inputs.get(name, unused) for name in (*features, "bias")]
        return cls(np.array(rows, np.float32), np.array(network.outputs, np.float32).T.copy())


class Alignment(NamedTuple):
    """The scores of some pairs, with the steps that led to them."""

    coverages: np.ndarray
    kept: np.ndarray  # The part of a score that its conflicts leave
    best: np.ndarray  # Each slot's best candidate, or -1 if it has an equal or no candidate
    matches: np.ndarray  # Each slot's match, from 0 to 1
    groups: np.ndarray  # Each slot's place in `masses[0].ravel()`
    masses: np.ndarray  # Matched and left over; by content and function words; by sides; by pairs


class Networks:
    """The fitted settings as arrays, for some features of a match and of a word."""

    def __init__(
        self, settings: AlignmentSettings, of_matches: Sequence[str], of_words: Sequence[str]
    ) -> None:
        self.settings, self.match_features, self.weight_features = settings, of_matches, of_words
        self.match = NetworkArrays.of(settings.match, of_matches)
        self.weight = NetworkArrays.of(settings.weight, of_words)
        self.penalties = np.array([settings.penalties.get(name, 0) for name in PENALTIES])

    def word_weights(self, features: np.ndarray, is_function: np.ndarray) -> np.ndarray:
        """Uses by their weights when matched and when left over.

        The bounds keep one word from deciding a score in a text unlike those fitted on.
        """
        least, levels = self.settings.least_weight, _sigmoid(run(*self.weight, features)[1])
        scales = np.where(is_function, self.settings.function_scale, 1)
        return (least + (1 - least) * levels) * scales[:, None]

    def align(self, found: Comparison, weights: np.ndarray, is_function: np.ndarray) -> Alignment:
        """Gives each slot its best match, and each pair its score. `weights` are the slots'."""
        logits, least = run(*self.match, found.features)[1].ravel(), self.settings.least_match
        best = _best_candidates(logits, found.candidates, found.equals)
        matches = (found.equals >= 0).astype(float)
        matches[best >= 0] = np.maximum(_sigmoid(logits[best[best >= 0]]) - least, 0) / (1 - least)
        pairs, sides = len(found.penalised), found.sides
        groups = (2 * is_function + (sides & 1)) * pairs + (sides >> 1)
        parts = weights[:, 0] * matches, weights[:, 1] * (1 - matches)
        masses = np.array([np.bincount(groups, part, 4 * pairs) for part in parts])
        masses = masses.reshape(2, 2, 2, pairs)
        kept = kept_by_conflicts(self.penalties, found.penalised)
        return Alignment(self.coverages(masses), kept, best, matches, groups, masses)

    def mass_values(self, masses: np.ndarray) -> np.ndarray:
        """What a unit of matched mass adds to a score: content or function by sides by pairs.

        A side's coverage is M / (M + U), of its matched and its left-over mass. Function words
        count in M only as far as content words match, so they are no evidence by themselves.
        """
        (content, function), left = masses[0], masses[1, 0] + masses[1, 1]
        shared = content[0] + content[1] + self.settings.function_prior
        gate = shared / (shared + (left[0] + left[1]))
        total = content + gate * function + left
        value = 0.5 / (total + (total == 0))
        return np.array([value, gate * value])

    def coverages(self, masses: np.ndarray) -> np.ndarray:
        """The mean coverage of the two sides."""
        left = masses[1, 0] + masses[1, 1]
        # Counted down from 1, so that identical texts have exactly that.
        missing = 2 * left * self.mass_values(masses)[0]
        has_words = (masses[0, 0] + masses[0, 1] + left).real.min(0) > 0
        return (1 - (missing[0] + missing[1]) / 2) * has_words


def kept_by_conflicts(penalties: np.ndarray, conflicts: np.ndarray) -> np.ndarray:
    """The factor by which a negation, other numbers, opposites and word order lower each score."""
    return np.exp(-sum(c * p for c, p in zip(conflicts.T, penalties, strict=True)))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -100), dtype=float))


@kernel
def run(
    hidden: Float32Matrix, outputs: Float32Matrix, rows: Float32Matrix
) -> tuple[np.ndarray, np.ndarray]:
    """A network's hidden units and outputs. Unlike BLAS, it rounds a row alike in any batch."""
    size = hidden.shape[1]
    units = np.empty((len(rows), size), np.float32)
    results = np.empty((len(rows), outputs.shape[1]), np.float32)
    for row in range(len(rows)):
        for unit in range(size):
            units[row, unit] = hidden[-1, unit]
        for feature in range(rows.shape[1]):
            value = rows[row, feature]
            if value != 0:
                for unit in range(size):
                    units[row, unit] += value * hidden[feature, unit]
        for unit in range(size):
            units[row, unit] = max(units[row, unit], np.float32(0))
        for output in range(outputs.shape[1]):
            total = outputs[size, output]
            for unit in range(size):
                total += units[row, unit] * outputs[unit, output]
            results[row, output] = total
    return units, results


@kernel
def _best_candidates(logits: Float32s, candidates: Int64Matrix, equals: Int64s) -> np.ndarray:
    best = np.empty(len(equals), np.int64)
    best[:] = -1
    for row in range(len(candidates)):
        for slot in (candidates[row, 0], candidates[row, 1]):
            if equals[slot] < 0 and (best[slot] < 0 or logits[row] > logits[best[slot]]):
                best[slot] = row
    return best
