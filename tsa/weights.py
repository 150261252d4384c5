"""w(t): how much each bin counts. Recent ones count more."""

from collections.abc import Callable

import numpy as np

_CURVES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "constant": np.ones_like,
    "linear": lambda elapsed: elapsed,
    "quadratic": np.square,
    "exponential": lambda elapsed: np.exp(5 * elapsed),
}
WEIGHTINGS = tuple(_CURVES)


def time_weights(bins: np.ndarray, weighting: str) -> np.ndarray:
    """Positive weights that add up to 1, by the share of the whole span that has elapsed."""
    weights = _CURVES[weighting]((bins - bins[0] + 1) / (bins[-1] - bins[0] + 1))
    return weights / weights.sum()
