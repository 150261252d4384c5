"""What examples add to the descriptions: logistic regression, with those as its prior."""

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.base.progress import checkpoint
from esa_lucene.kernels import Float32Matrix, Float32s, Int64s, OutFloat32s, fastmath_kernel
from esa_lucene.sparse.matrices import group_sums, unit_rows
from esa_lucene.sparse.rows import Rows

# The inverse of the penalty on the weights, as scikit-learn's C. It grows with the examples of
# the rarer labels, as a few former mistakes must not overturn the descriptions.
_EXAMPLES_A_LABEL, _FREEDOM = (0, 2, 8), (8, 30, 150)
# Where one label has all the examples, centring leaves nothing of what they share. A text then
# gains by how far its cosine with them passes this.
_NEAR, _NEAR_WEIGHT = 0.5, 30
_STEPS, _FEWEST_ROUNDS, _MOST_ROUNDS = 60_000, 8, 40


class Corrections:
    """Log-odds to add to those of the descriptions.

    `rows` are the examples' unit rows, `labels` their labels' numbers, and `prior` the log-odds
    that the descriptions give them. The rows are centred on their mean, so what all texts of a
    kind share, such as a greeting, cannot favour the label with the most examples. scikit-learn's
    logistic regression takes no prior for each row, and takes minutes for rows as wide as these.
    """

    def __init__(self, rows: csr_matrix, labels: np.ndarray, prior: np.ndarray) -> None:
        self._columns = np.flatnonzero(rows.getnnz(axis=0))
        rows, (count, size) = rows[:, self._columns], prior.shape
        self.counts = np.bincount(labels, minlength=size)
        """Each label's number of examples."""
        sums = group_sums(rows, labels, size)
        self._centroids = unit_rows(sums.copy()).T.tocsr()
        products = (rows @ sums.T.tocsr()).toarray()
        # An example is compared with the other examples of its label.
        is_its_own = labels[:, None] == np.arange(size)
        squares = np.asarray(sums.power(2).sum(axis=1)).T - is_its_own * (2 * products - 1)
        prior = prior + self._by_closeness((products - is_its_own) / np.sqrt(squares.clip(0.01)))
        mean = np.asarray(rows.mean(axis=0)).ravel()
        freedom = float(np.interp(np.percentile(self.counts, 25), _EXAMPLES_A_LABEL, _FREEDOM))
        centring = rows @ mean, float(mean @ mean)
        weights, duals = (np.zeros((n, size), np.float32) for n in (len(mean) + 2, count))
        order, examples = np.random.default_rng(0), Rows.from_scipy(rows)
        for _ in range(np.clip(_STEPS // count, _FEWEST_ROUNDS, _MOST_ROUNDS)):
            checkpoint()
            turns = order.permutation(count)
            _ascend(
                examples, *centring, labels, prior, turns, weights.ravel(), duals.ravel(), freedom
            )
        self._weights = weights[:-2]
        self._weights -= np.outer(mean, weights[-1])
        self._intercepts = -mean @ self._weights

    def log_odds(self, rows: csr_matrix) -> np.ndarray:
        """Texts by labels."""
        learned = rows[:, self._columns] @ self._weights + self._intercepts
        return learned + self._by_closeness(self.closeness(rows))

    def closeness(self, rows: csr_matrix) -> np.ndarray:
        """Texts by labels: the cosine with the centroid of each label's examples."""
        return (rows[:, self._columns] @ self._centroids).toarray()

    def _by_closeness(self, cosines: np.ndarray) -> np.ndarray:
        return _NEAR_WEIGHT / np.count_nonzero(self.counts) ** 2 * np.maximum(cosines - _NEAR, 0)


@fastmath_kernel
def _ascend(
    rows: Rows,
    products: Float32s,
    square: float,
    labels: Int64s,
    prior: Float32Matrix,
    order: Int64s,
    flat_weights: OutFloat32s,
    flat_duals: OutFloat32s,
    freedom: float,
) -> None:
    """A round of dual coordinate ascent (Shalev-Shwartz and Zhang 2013): each example's dual moves
    towards its error. The weights are the sum of the uncentred rows times their duals. Their last
    two rows make up for the centring, as the sums of the duals times the rows' `products` with
    their mean, and times 1. `square` is that mean's."""
    size = prior.shape[1]
    weights, duals = flat_weights.reshape(-1, size), flat_duals.reshape(-1, size)
    for row in order:
        entries = range(rows.starts[row], rows.starts[row + 1])
        odds = prior[row] - weights[-2] - np.float32(products[row] - square) * weights[-1]
        for at in entries:
            value, of_column = rows.weights[at], weights[rows.columns[at]]
            for label in range(size):
                odds[label] += value * of_column[label]
        chances = np.exp(odds - odds.max())
        chances /= chances.sum()
        steps = -chances - duals[row]
        steps[labels[row]] += 1
        # A step is the shorter, the more the loss curves and the further it has to go.
        curvature = (2 * chances * (1 - chances) + np.abs(steps) / 4).max()
        steps /= 1 + freedom * curvature * max(1 - 2 * products[row] + square, 0.01)
        duals[row] += steps
        steps *= freedom
        weights[-2] += products[row] * steps
        weights[-1] += steps
        for at in entries:
            value, of_column = rows.weights[at], weights[rows.columns[at]]
            for label in range(size):
                of_column[label] += value * steps[label]
