"""A collection's clusters: found in a sample, and named by what sets them apart."""

import warnings
import zlib
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, diags
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import checkpoint, log
from esa_lucene.base.texts import shortened
from esa_lucene.collection.features import Features, OwnWords, originals
from esa_lucene.collection.searching import Searcher
from esa_lucene.collection.snapshot import Summary, chunks
from esa_lucene.naming.groups import name_groups
from esa_lucene.sparse.matrices import group_sums, nearest, unit_rows

MAX_CLUSTERS = 1000
UNPLACED = "(nothing in common with any cluster)"
_SAMPLE, _SAMPLED_A_CLUSTER, _CHUNK = 6000, 15, 10_000
_TYPICAL, _TAGS_A_DOCUMENT, _CHARACTERS_NAMED_FROM = 3, 5, 3000
# A text that so many documents repeat is listed apart.
_FEWEST_COPIES, _SHARE_OF_COPIES = 5, 0.05
MOST_CHOSEN = 30
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 10, 300
_GOOD_ENOUGH = 0.97
_SMALL = 500


@dataclass(frozen=True)
class Cluster:
    name: str
    size: int
    concepts: list[str]
    """The tags that its documents have more often than the others do."""
    typical: list[Summary]
    ids: list[str]
    """The most typical first."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def find_clusters(searcher: Searcher, numbers: np.ndarray, count: int | None) -> list[Cluster]:
    """The largest first; then, beyond `count`, each text that many documents repeat, and the
    documents that fit nowhere. The order in which the documents were added changes nothing."""
    snapshot, encoding, reader = searcher.snapshot, searcher.encoding, searcher.snapshot.reader
    if not len(numbers) or not (count is None or 1 <= count <= min(MAX_CLUSTERS, len(numbers))):
        raise InputError(
            f"Cannot make {count or 'any'} clusters of {len(numbers):,} documents. There can be "
            f"one for each document, and {MAX_CLUSTERS:,} at most."
        )
    ids = reader.strings("id", numbers)
    order = sorted(range(len(ids)), key=lambda at: (zlib.crc32(ids[at].encode()), ids[at]))
    numbers, ids = numbers[order], [ids[at] for at in order]
    # A stock answer is one group, with or without a full stop.
    firsts = originals(text.rstrip(" .!\n") for text in snapshot.texts(numbers))
    own = OwnWords(searcher, numbers)
    copies = np.bincount(firsts, minlength=len(numbers))
    is_repeated = copies >= max(_FEWEST_COPIES, _SHARE_OF_COPIES * len(numbers))
    rest = np.flatnonzero(~is_repeated[firsts])
    sampled = np.flatnonzero((copies > 0) & ~is_repeated)[
        : max(_SAMPLE, _SAMPLED_A_CLUSTER * (count or 0))
    ]
    labels, closeness = np.full(len(numbers), -1), np.zeros(len(numbers))
    if len(rest):
        labels[rest], closeness[rest] = _partition(own, numbers[sampled], numbers[rest], count)
    sizes = Counter(labels[labels >= 0].tolist())
    largest = sorted(sizes, key=lambda label: (-sizes[label], label))
    ranked, clusters = np.argsort(-closeness, kind="stable"), list[Cluster]()

    def add(is_member: np.ndarray, name: str, tags: list[str]) -> None:
        if len(members := ranked[is_member[ranked]]):
            distinct = members[np.sort(np.unique(firsts[members], return_index=True)[1])]
            typical = list(map(Summary.of, snapshot.documents(numbers[distinct[:_TYPICAL]])))
            name = name or shortened(typical[0].title or typical[0].opening, 60)
            name += f" ({len(clusters) + 1})" * any(name == other.name for other in clusters)
            clusters.append(Cluster(name, len(members), tags, typical, [ids[at] for at in members]))

    groups = [numbers[sampled[labels[sampled] == label]] for label in largest]
    tagged = [own.tagged(group, _CHARACTERS_NAMED_FROM, _TAGS_A_DOCUMENT) for group in groups]
    with (files := encoding.esa.files).in_use():
        names = name_groups(tagged, encoding.analyzer, files, encoding.esa.common_words)
    for label, named in zip(largest, names, strict=True):
        add(labels == label, *named)
    for original in sorted(np.flatnonzero(is_repeated), key=lambda at: -copies[at]):
        text = next(snapshot.texts(numbers[[original]]))
        add(firsts == original, f'Copies of "{shortened(text, 60)}"', [])
    add((labels < 0) & ~is_repeated[firsts], UNPLACED, [])
    if count and len(largest) < count:
        log.warning("The documents fall into only %d clusters, not %d.", len(largest), count)
    elif not count and largest:
        log.info(
            "Chose %d clusters from the documents. --clusters sets another number.", len(largest)
        )
    return clusters


def _partition(
    own: OwnWords, sampled: np.ndarray, numbers: np.ndarray, count: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The cluster of each numbered document, or -1, and its cosine with that one's centroid."""
    features = Features(own, sampled)
    sample = features.rows(sampled).to_scipy(features.width)
    count = min(count or cluster_count(sample), len(sampled))
    labels = spectral_labels(sample, count)
    # Centroids mend the graph's borders, and then place the documents outside the sample.
    labels, _ = _nearest(sample, unit_rows(group_sums(sample, labels, count)))
    centroids = unit_rows(group_sums(sample, labels, count))
    rows = (features.rows(some).to_scipy(features.width) for some in chunks(numbers, _CHUNK))
    by_chunk, closeness = zip(*(_nearest(some, centroids) for some in rows), strict=True)
    return np.concatenate(by_chunk), np.concatenate(closeness)


def _nearest(rows: csr_matrix, centroids: csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each row's centroid, or -1 where it shares nothing with any, and their cosine."""
    cosines = (rows @ centroids.T).toarray()
    best = cosines.max(axis=1)
    return np.where(best > 0, cosines.argmax(axis=1), -1), best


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
