"""Small linear models that decide on labels, hits and tags.

decisions.json has a set for the papers' recipes, one for `tuned`, and one for `tuned` with an
encoder, which `eval/fit_decisions.py` fits; and one for tags, from `eval/fit_tags.py`.
A model names its features, and gives each a weight for each of its outputs.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

DECISIONS = Path(__file__).with_name("decisions.json")
Features = Mapping[str, Any]
"""Numbers or arrays, which broadcast together."""


class LinearModel:
    def __init__(self, weights: Mapping[str, list[float]]) -> None:
        self.weights = weights

    def log_odds(self, features: Features, output: int = 0) -> np.ndarray:
        """The weighted sum of the features that the model names."""
        terms = (weights[output] * features[name] for name, weights in self.weights.items())
        return np.asarray(sum(terms))

    def chances(self, features: Features) -> np.ndarray:
        """By outcomes: the one that the log-odds are against, and then one for each output."""
        outputs = range(len(self.weights["bias"]))
        odds = np.array([self.log_odds(features, output) for output in outputs])
        odds = np.exp(np.concatenate([0 * odds[:1], odds]).clip(-50, 50))
        return odds / odds.sum(axis=0)


@cache
def fitted_models(kind: str) -> dict[str, LinearModel]:
    """By their names. The kind is "query", "tuned", "encoder" or "tags"."""
    models = json.loads(DECISIONS.read_bytes())[kind]
    return {name: LinearModel(weights) for name, weights in models.items()}
