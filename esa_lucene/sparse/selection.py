"""The largest of some dense values. `products.strongest` does the same for sparse rows."""

import numpy as np


def largest(values: np.ndarray, most: int | None = None, above: float = 0) -> np.ndarray:
    """The places of the `most` largest values `above` a bar, from the largest. Ties keep order."""
    places = np.flatnonzero((values > above) & (values >= least_of_largest(values, most)))
    return places[np.argsort(-values[places], kind="stable")[:most]]


def least_of_largest(values: np.ndarray, most: int | None) -> float:
    """What a value must reach to be among the `most` largest, or to tie with the last of those."""
    return np.partition(values, -most)[-most] if most and most < len(values) else -np.inf
