"""Each compiled kernel against a plain reference."""

import numpy as np
import pytest
from dtaidistance import dtw
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from tsa.correlation import CrossCorrelation
from tsa.dtw import Warping, warping_costs
from tsa.matching import greedy_matching
from tsa.names import NameFinder, names_of
from tsa.weights import WEIGHTINGS, time_weights

seeds = st.integers(0, 10**6).map(np.random.default_rng)


def plain_correlation(x, y, bins, weights, shift):
    i, j = np.nonzero(bins[:, None] + shift == bins)
    (xx, xy), (_, yy) = np.cov(x[i], y[j], aweights=np.sqrt(weights[i] * weights[j]))
    return xy / np.sqrt(xx * yy) if xx * yy > 0 else 0


def plain_cost(x, y, weights, band):
    cost = {(-1, -1): 0}
    for i in range(len(x)):
        for j in range(max(0, i - band), min(len(x), i + band + 1)):
            before = min(
                cost.get(cell, np.inf) for cell in ((i - 1, j), (i, j - 1), (i - 1, j - 1))
            )
            cost[i, j] = before + (x[i] - y[j]) ** 2 * (weights[i] + weights[j]) / 2
    return cost[len(x) - 1, len(x) - 1]


def sparse_series(random, rows, length):
    return random.random((rows, length)) * (random.random((rows, length)) < 0.3)


@given(seeds, st.sampled_from(WEIGHTINGS), st.integers(0, 3))
def test_correlation_with_missing_bins(random, weighting, largest):
    bins = np.sort(random.choice(40, 32, replace=False))
    weights, a, b = time_weights(bins, weighting), *sparse_series(random, 6, 32).reshape(2, 3, 32)
    shifts = range(-largest, largest + 1)
    expected = [
        [max(plain_correlation(x, y, bins, weights, s) for s in shifts) for y in b] for x in a
    ]
    measure = CrossCorrelation(bins, weights, largest)
    assert measure.compare(csr_matrix(a), csr_matrix(b)) == pytest.approx(np.array(expected))
    assert pytest.approx(np.array(expected)) == measure.compare(csr_matrix(b), csr_matrix(a)).T


@given(seeds, st.integers(1, 12), st.integers(0, 13))
def test_weighted_dtw(random, length, band):
    x, y, weights = random.random((2, length)), random.random((66, length)), random.random(length)
    expected = [[plain_cost(a, b, weights, band) for b in y] for a in x]
    assert warping_costs(x, y, weights, band) == pytest.approx(np.array(expected))


@given(seeds, st.integers(0, 8))
def test_unweighted_dtw_is_dtaidistances(random, band):
    x, y = random.random((2, 1, 30))
    theirs = dtw.distance(x[0], y[0], window=band + 1)
    assert warping_costs(x, y, np.ones(30), band)[0, 0] == pytest.approx(theirs**2)


@given(seeds)
def test_dtw_with_no_band_is_correlation(random):
    bins, series = np.arange(25), sparse_series(random, 4, 25)
    series[0] = 0.3
    weights, series = time_weights(bins, "quadratic"), csr_matrix(series)
    warped = Warping(bins, weights, 0).compare(series, series)
    assert warped == pytest.approx(CrossCorrelation(bins, weights, 0).compare(series, series))
    assert not warped[0].any()


@pytest.mark.parametrize("measure", [CrossCorrelation, Warping])
def test_a_planted_lag_is_recovered(measure):
    bins, first = np.arange(100), np.zeros((1, 100))
    first[0, [10, 33, 71]] = 1, 3, 2
    a, b = csr_matrix(first), csr_matrix(np.roll(first, 4))
    q = measure(bins, time_weights(bins, "constant"), 6)
    assert (q.lag(a, b), q.lag(b, a)) == (4, -4) and q.compare(a, b)[0, 0] == pytest.approx(1)


def test_weights_favour_recent_bins():
    bins = np.array([10, 11, 13])
    assert time_weights(bins, "linear") == pytest.approx(np.array([1, 2, 4]) / 7)
    assert time_weights(bins, "quadratic") == pytest.approx(np.array([1, 4, 16]) / 21)


@given(seeds, st.integers(0, 6), st.integers(0, 6))
def test_greedy_matching_under_ties(random, rows, columns):
    q = random.integers(-1, 2, (rows, columns)).astype(float)
    left, expected = q.copy(), set()
    for _ in range(min(q.shape)):
        row, column = np.unravel_index(left.argmax(), q.shape)
        expected.add((row, column))
        left[row], left[:, column] = -9, -9
    there, back = greedy_matching(q), greedy_matching(q.T)
    assert (
        set(zip(there.a, there.b, strict=True)) == set(zip(back.b, back.a, strict=True)) == expected
    )


@given(
    st.lists(
        st.lists(st.sampled_from(["red", "sea", "cat", *["the"] * 25]), max_size=70),
        min_size=1,
        max_size=4,
    )
)
def test_names_within_the_window(documents):
    names = ["cat", "red sea", "cat red sea"]
    expected = {
        (number, at)
        for number, words in enumerate(documents)
        for at, name in enumerate(names)
        if any(set(name.split()) <= set(words[i : i + 21]) for i in range(len(words)))
    }
    found = NameFinder(names, "en").find([" ".join(words) for words in documents])
    assert sorted(map(tuple, found)) == sorted(expected)


def test_the_windows_edge_and_names():
    texts = [f"sea {'the ' * gap} red" for gap in (19, 20)]
    assert NameFinder(["red sea"], "en").find(texts).tolist() == [[0, 0]]
    assert names_of(["The Sea of Red (film)", "The"], "en") == ["red sea", ""]
