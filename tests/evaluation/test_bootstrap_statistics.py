from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from esa_lucene import InputError
from esa_lucene.evaluation import Difference, Estimate, statistics
from esa_lucene.evaluation.statistics import SEED

REFERENCE = {"spearman": stats.spearmanr, "pearson": stats.pearsonr}


def bootstrap(scores, ratings, measure="spearman", **options):
    statistic = statistics.correlation(scores, ratings, measure)
    return statistics.bootstrap(statistic, len(scores), **options)


def correlation(scores, ratings, measure):
    return bootstrap(scores, ratings, measure, resamples=0).estimate().value


spearman, pearson = (partial(correlation, measure=measure) for measure in REFERENCE)


def bootstrap_interval(*data, **options):
    return bootstrap(*data, **options).estimate()


def paired_bootstrap(scores, baseline, ratings):
    return (bootstrap(scores, ratings) - bootstrap(baseline, ratings)).difference()


def noisy(size, noise, seed=0):
    random = np.random.default_rng(seed)
    ratings = random.normal(size=size).round(1)
    return np.maximum(ratings + noise * random.normal(size=size), 0), ratings


def test_spearman_by_hand():
    assert spearman([1, 2, 3, 4], [10, 30, 20, 40]) == pytest.approx(1 - 6 * 2 / (4 * 15))


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 9)), max_size=30))
def test_correlations_match_scipy_or_are_none(rows):
    x, y = [a / 10 for a, _ in rows], [b / 7 for _, b in rows]
    if len(set(x)) < 2 or len(set(y)) < 2:
        assert (spearman(x, y), pearson(x, y)) == (None, None)
        assert bootstrap_interval(x, y) == Estimate(None)
    else:
        assert spearman(x, y) == pytest.approx(stats.spearmanr(x, y)[0], abs=1e-12)
        assert pearson(x, y) == pytest.approx(stats.pearsonr(x, y)[0], abs=1e-12)


@pytest.mark.parametrize("measure", REFERENCE)
def test_each_resample_equals_the_plain_computation(measure):
    scores, ratings = noisy(60, 1)
    drawn = np.random.default_rng(SEED).integers(60, size=(40, 60))
    expected = [REFERENCE[measure](scores[row], ratings[row])[0] for row in drawn]
    assert bootstrap(scores, ratings, measure, resamples=40).resampled == pytest.approx(expected)


def test_resampling_documents_takes_every_pair_of_the_drawn_ones():
    documents = np.transpose(np.triu_indices(10, 1))
    number = {tuple(pair): n for n, pair in enumerate(documents.tolist())}
    scores, ratings = noisy(45, 1)
    expected = []
    for drawn in np.random.default_rng(SEED).integers(10, size=(20, 10)):
        rows = [number[a, b] for a in drawn for b in drawn if a < b]
        expected.append(stats.spearmanr(scores[rows], ratings[rows])[0])
    draws = bootstrap(scores, ratings, documents=documents, resamples=20)
    assert draws.resampled == pytest.approx(expected)


def test_the_interval_is_near_fishers_for_normal_data():
    x, noise = np.random.default_rng(1).normal(size=(2, 500))
    fisher = stats.pearsonr(x, x + noise).confidence_interval()
    ours = bootstrap_interval(x, x + noise, "pearson")
    assert (ours.low, ours.high) == pytest.approx(tuple(fisher), abs=0.012)


def test_pairing_finds_a_gain_that_overlapping_intervals_hide():
    (better, ratings), (worse, _) = noisy(300, 1), noisy(300, 1.1)
    assert bootstrap_interval(better, ratings).low < bootstrap_interval(worse, ratings).value
    assert paired_bootstrap(better, worse, ratings).verdict == "holds"
    assert paired_bootstrap(worse, better, ratings).verdict == "does not hold"
    assert paired_bootstrap(better, better * 2, ratings) == Difference(0, 0, 0)
    assert Difference(0, 0, 0).verdict == "within noise"
    assert paired_bootstrap(better, np.zeros(300), ratings).verdict == "not measured"


def test_only_the_seed_changes_an_interval(monkeypatch):
    data = noisy(50, 1)
    first = bootstrap_interval(*data)
    assert bootstrap_interval(*data) == first
    monkeypatch.setattr(statistics, "SEED", 1)
    assert bootstrap_interval(*data) != first


@pytest.mark.parametrize("scores", [[1, 2], [1, 2, np.nan], [1, 2, np.inf]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(InputError, match="equally long lists of finite"):
        spearman(scores, [1, 2, 3])
