"""Spectral clustering of a graph of nearest rows, and how many clusters it has."""

import warnings

import numpy as np
from scipy.sparse import csr_matrix, diags
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from esa_lucene.base.stopping import checkpoint
from esa_lucene.sparse.matrices import group_sums, nearest

MOST_CHOSEN = 30
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 10, 300
_GOOD_ENOUGH = 0.97
_SMALL = 500


def spectral_labels(rows: csr_matrix, count: int) -> np.ndarray:
    # A quarter of a cluster: with few neighbours, any tight little group passes for one.
    neighbours = np.clip(rows.shape[0] // (4 * count), _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)
    return _k_means(_places(_graph(rows, neighbours), count, 1.0), 10)


def cluster_count(rows: csr_matrix) -> int:
    """The fewest clusters whose modularity comes near the best."""
    size = rows.shape[0]
    counts = range(2, min(MOST_CHOSEN, size // 3) + 1)
    if len(counts) < 2 or not (graph := _graph(rows, min(int(size**0.5), 50))).nnz:
        return min(2, size)
    places = _places(graph, counts[-1], 0.0)
    values = np.array([_modularity(graph, _k_means(places[:, :count], 2)) for count in counts])
    return counts[np.argmax(values >= _GOOD_ENOUGH * values.max())]


def _graph(rows: csr_matrix, neighbours: int) -> csr_matrix:
    graph = nearest(rows, rows, neighbours).astype(float)
    return graph + graph.T


def _places(graph: csr_matrix, count: int, regularity: float) -> np.ndarray:
    """The leading eigenvectors, with degrees regularised as by Qin and Rohe (2013)."""
    degrees = np.asarray(graph.sum(axis=1)).ravel()
    scale = diags((degrees + regularity * degrees.mean() + 1e-12) ** -0.5)
    affinity = scale @ graph @ scale
    if len(degrees) < max(_SMALL, 3 * count) or not graph.nnz:
        return np.linalg.eigh(affinity.toarray())[1][:, : -count - 1 : -1]

    def times(vector: np.ndarray) -> np.ndarray:
        checkpoint()
        return affinity @ vector

    operator = LinearOperator(affinity.shape, times, dtype=float)
    start = np.random.default_rng(0).random(len(degrees))
    return eigsh(operator, count, which="LA", tol=1e-4, v0=start)[1][:, ::-1]


def _k_means(places: np.ndarray, tries: int) -> np.ndarray:
    def seeds(rows: np.ndarray, count: int, random_state: np.random.RandomState) -> np.ndarray:
        checkpoint()
        return kmeans_plusplus(rows, count, random_state=random_state)[0]

    means = KMeans(places.shape[1], init=seeds, n_init=tries, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return means.fit_predict(normalize(places))


def _modularity(graph: csr_matrix, labels: np.ndarray) -> float:
    count = labels.max() + 1
    between = group_sums(group_sums(graph, labels, count).T.tocsr(), labels, count).toarray()
    between /= between.sum()
    return float(np.trace(between) - (between.sum(axis=0) ** 2).sum())
