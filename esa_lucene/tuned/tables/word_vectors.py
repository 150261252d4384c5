"""Word vectors from a corpus's own contexts: positive PMI, reduced by an SVD (Levy, Goldberg and
Dagan 2015), and named groups of the words that lie together."""

import numpy as np
from scipy.sparse import csr_matrix

from esa_lucene.base.machine import row_blocks
from esa_lucene.recipes.tuned_settings import UsageTable
from esa_lucene.sparse.matrices import group_sums, spherical_k_means, unit_rows
from esa_lucene.sparse.rows import Rows
from esa_lucene.sparse.selection import largest

_TOKENS_A_BLOCK, _MEMBERS_LISTED = 1_000_000, 30


def word_vectors(
    tokens: Rows, family_of: np.ndarray, table: UsageTable
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each text's words in order: the row of each word and of each family, or -1, and the
    unit vectors. A corpus that is too small gives none, as they would be noise."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    counts = np.bincount(tokens.columns, minlength=len(family_of))
    counts *= len(tokens.columns) >= table.least_tokens
    family_counts = np.bincount(family_of, counts)
    families = np.flatnonzero(family_counts >= table.least_family_count)
    words = np.flatnonzero(counts >= max(table.least_own_count, table.least_family_count))
    word_rows, family_rows = np.full(len(counts), -1), np.full(len(family_counts), -1)
    if len(words) < 2:
        return word_rows, family_rows, np.empty((0, 1), np.float32)
    family_rows[families] = np.arange(len(families))
    word_rows[words] = len(families) + np.arange(len(words))

    by_word = _neighbours(tokens, family_of, family_counts, table)
    by_family = group_sums(by_word, family_rows[family_of], len(families))
    chance = np.asarray(by_family.sum(axis=0)).ravel() ** table.context_power
    by_word, by_family = (
        _ppmi(rows, chance / chance.sum()) for rows in (by_word[words], by_family)
    )
    commonest = largest(family_counts[families], table.fitted_families)
    rank = min(table.rank, len(commonest), by_family.shape[1])
    _, values, axes = randomized_svd(by_family[commonest], rank, n_iter=2, random_state=table.seed)
    axes = (axes.T * np.maximum(values, 1e-6) ** (table.singular_value_power - 1)).astype("f4")
    shared, single = normalize(by_family @ axes), normalize(by_word @ axes)
    # "Casa" and "caso" share a stem. The more often a word stands, the more it is its own.
    trust = (counts[words] / (counts[words] + table.half_own_count)).astype(np.float32)[:, None]
    single = normalize(trust * single + (1 - trust) * shared[family_rows[family_of[words]]])
    return word_rows, family_rows, normalize(np.vstack([shared, single]) - single.mean(axis=0))


def word_groups(
    vectors: np.ndarray, counts: np.ndarray, table: UsageTable
) -> tuple[np.ndarray, list[np.ndarray]]:
    """An axis for each cluster of the commonest words, and the words that stand for it best.

    The axes are the cluster's centres made as near to orthogonal as they can be, so that two
    words' weights along them keep the words' cosine.
    """
    from sklearn.preprocessing import normalize

    chosen = largest(counts, table.most_groups * table.words_a_group, -1)
    points = vectors[chosen]
    if (count := len(points) // table.words_a_group) < 2:
        return vectors[:0], []
    centres = spherical_k_means(points, count, table.rounds, table.seed)[1]
    left, _, right = np.linalg.svd(centres, full_matrices=False)
    axes, members = normalize(left @ right), []
    for first, end in row_blocks(len(axes), len(points)):
        fits = axes[first:end] @ points.T * np.log1p(counts[chosen]) ** 0.5
        members += list(chosen[np.argsort(-fits, axis=1, kind="stable")[:, :_MEMBERS_LISTED]])
    return axes, members


def _neighbours(
    tokens: Rows, family_of: np.ndarray, family_counts: np.ndarray, table: UsageTable
) -> csr_matrix:
    """Words by the commonest families: how often they stand together, the nearer the more."""
    contexts = largest(family_counts, table.contexts, -1)
    columns = np.full(len(family_counts), -1, np.int32)
    columns[contexts] = np.arange(len(contexts))
    # Frequent words are thinned out, as in word2vec.
    kept = np.sqrt(table.thinning_rate * family_counts.sum() / np.maximum(family_counts, 1))
    draws = np.random.default_rng(table.seed).random(len(tokens.columns), np.float32)
    tokens = tokens.where(draws < kept.astype(np.float32)[family_of][tokens.columns])
    texts = tokens.spread(np.arange(tokens.height, dtype=np.int32))
    total = csr_matrix((len(family_of), len(contexts)), dtype=np.float32)
    for first in range(0, len(texts), _TOKENS_A_BLOCK):
        words, text = (part[first : first + _TOKENS_A_BLOCK] for part in (tokens.columns, texts))
        context, entries = columns[family_of[words]], []
        for gap in range(1, table.window + 1):
            weight = np.float32(1 - (gap - 1) / table.window)
            for one, other in ((slice(gap, None), slice(-gap)), (slice(-gap), slice(gap, None))):
                met = (text[one] == text[other]) & (context[other] >= 0)
                entries.append((np.full(met.sum(), weight), words[one][met], context[other][met]))
        weights, *places = map(np.concatenate, zip(*entries, strict=True))
        total += csr_matrix((weights, places), total.shape)
    return total


def _ppmi(counts: csr_matrix, chance: np.ndarray) -> csr_matrix:
    """Unit rows of the positive pointwise mutual information, in place."""
    shares = unit_rows(counts, 1)
    shares.data = np.log(np.maximum(shares.data / chance.astype(np.float32)[shares.indices], 1))
    return unit_rows(shares)
