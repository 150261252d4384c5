"""Each compiled kernel against a plain reference."""

import numpy as np
import pytest
from dtaidistance import dtw
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from tsa.matching import greedy_matching
from tsa.measures import (
    WEIGHTINGS,
    CrossCorrelation,
    Warping,
    time_weights,
    trend_basis,
    warping_costs,
)
from tsa.series.names import NameFinder, names_of

seeds = st.integers(0, 10**6).map(np.random.default_rng)


def plain_correlation(x, y, bins, weights, shift, trends):
    curves, root = trend_basis(bins, weights, trends), np.sqrt(weights)
    x, y = (
        root * (v - curves @ np.linalg.lstsq(curves * root[:, None], v * root)[0]) for v in (x, y)
    )
    i, j = np.nonzero(bins[:, None] + shift == bins)
    return x[i] @ y[j] / np.sqrt((x @ x) * (y @ y)) if x.any() and y.any() else 0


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


@given(seeds, st.sampled_from(WEIGHTINGS), st.integers(0, 3), st.booleans())
def test_correlation_with_missing_bins(random, weighting, largest, trends):
    bins = np.sort(random.choice(40, 32, replace=False))
    weights, a, b = time_weights(bins, weighting), *sparse_series(random, 6, 32).reshape(2, 3, 32)
    shifts = range(-largest, largest + 1)
    expected = [
        [max(plain_correlation(x, y, bins, weights, s, trends) for s in shifts) for y in b]
        for x in a
    ]
    measure = CrossCorrelation(bins, weights, largest, trends)
    assert measure.compare(csr_matrix(a), csr_matrix(b)) == pytest.approx(np.array(expected))
    assert pytest.approx(np.array(expected)) == measure.compare(csr_matrix(b), csr_matrix(a)).T


@given(seeds)
def test_with_no_shift_it_is_pearsons(random):
    (x, y), weights = random.random((2, 1, 20)), time_weights(np.arange(20), "linear")
    (xx, xy), (_, yy) = np.cov(x, y, aweights=weights)
    q = CrossCorrelation(np.arange(20), weights, 0).compare(csr_matrix(x), csr_matrix(y))
    assert q[0, 0] == pytest.approx(xy / np.sqrt(xx * yy))


def test_a_peak_without_a_partner_lowers_q():
    bins, a, b = np.delete(np.arange(40), 11), *np.zeros((2, 1, 39))
    a[0, [10, 20]], b[0, 21] = (100, 1), 1
    measure = CrossCorrelation(bins, time_weights(bins, "constant"), 1)
    assert measure.compare(csr_matrix(a), csr_matrix(b))[0, 0] < 0.02


@pytest.mark.parametrize("measure", [CrossCorrelation, Warping])
def test_a_common_trend_is_no_correlation(measure):
    bins, noise = np.arange(200), np.random.default_rng(0).random((2, 1, 200))
    a, b = map(csr_matrix, noise + 9 * (bins / 200) ** 2)
    weights = time_weights(bins, "constant")
    assert measure(bins, weights, 0).compare(a, b)[0, 0] > 0.95
    assert abs(measure(bins, weights, 0, trends=True).compare(a, b)[0, 0]) < 0.2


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
    assert (q.lags(a, b), q.lags(b, a)) == ([4], [-4]) and q.compare(a, b)[0, 0] > 0.99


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
    assert set(zip(*there, strict=True)) == set(zip(*back[::-1], strict=True)) == expected


@given(
    st.lists(
        st.lists(st.sampled_from(["red", "sea", "cat", *["the"] * 25]), max_size=70),
        min_size=1,
        max_size=4,
    )
)
def test_names_within_the_window(documents):
    names = ["cat", "cat red sea", "red", "red sea", "sea"]
    expected = {
        (number, at)
        for number, words in enumerate(documents)
        for at, name in enumerate(names)
        if any(set(name.split()) <= set(words[i : i + 21]) for i in range(len(words)))
    }
    found = NameFinder(names, "en").find([" ".join(words) for words in documents])
    assert sorted(map(tuple, found)) == sorted(expected)


def test_other_words_become_names():
    finder = NameFinder(["red sea"], "en")
    found = [finder.find([text])[:, 1] for text in ("the cat saw 3 cats", "a red cat")]
    assert [[list(finder.rows)[row] for row in rows] for rows in found] == [
        ["cat", "saw", "cats"],
        ["red", "cat"],
    ]


def test_the_windows_edge_and_names():
    texts = [f"sea {'the ' * gap} red" for gap in (19, 20)]
    finder = NameFinder(["red sea"], "en")
    assert [text for text, row in finder.find(texts) if row == finder.rows["red sea"]] == [0]
    assert names_of(["The Sea of Red (film)", "The"], "en") == ["red sea", ""]
