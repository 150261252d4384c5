import json

import pytest
from scipy import stats

from esa_lucene import ESA, InputError
from esa_lucene.evaluation import BENCHMARKS, Dataset, compare, coverage, evaluate

RATED = [
    ("car", "train", 8),
    ("tiger", "cat", 9),
    ("war", "peace", 7),
    ("bank", "money", 8.5),
    ("car", "banana", 1),
    ("dog", "money", 0.5),
    ("zyzzyva", "cat", 2),
    ("engine", "fuel", 6),
]
PAIRS = [row[:2] for row in RATED]
RATINGS = [row[2] for row in RATED]


@pytest.fixture
def rated_file(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("a,b,rating\n" + "".join(f"{a},{b},{rating}\n" for a, b, rating in RATED))
    return path


def test_an_esa_and_its_function_agree(tiny, rated_file):
    result = evaluate(tiny, RATED, enrichment="wikidef")
    scores = tiny.score_pairs(PAIRS, "wikidef")
    assert result.spearman == pytest.approx(stats.spearmanr(scores, RATINGS)[0])
    assert result.pearson == pytest.approx(stats.pearsonr(scores, RATINGS)[0])
    by_function = evaluate(tiny.relatedness, rated_file, enrichment="wikidef")
    assert by_function.scores == pytest.approx(scores)


def test_compare_gives_the_functions_gain(tiny):
    truth = dict(zip(PAIRS, RATINGS, strict=True))
    outcome = compare(lambda a, b: truth[a, b], tiny, RATED * 10)
    assert outcome.spearman.value == pytest.approx(1 - evaluate(tiny, RATED).spearman)
    assert outcome.verdict == "holds"
    assert compare(lambda a, b: -truth[a, b], tiny, RATED).verdict == "does not hold"


@pytest.mark.parametrize("score", [None, "0.5", float("nan")])
def test_a_function_must_give_numbers(score):
    with pytest.raises(InputError, match="for 'car' and 'train'"):
        evaluate(lambda a, b: score, RATED)


def test_coverage(tiny):
    assert coverage(tiny, Dataset.of("mine", RATED), definitions=True) == {
        "texts": 13,
        "unknown_texts": 1,
        "pairs_with_unknown_text": 1,
        "definitions": 11,
    }


def test_wordnet_on_onwn_warns(tiny, caplog):
    onwn = Dataset.of("sts2012", RATED, BENCHMARKS["sts2012"])
    evaluate(tiny, onwn)
    evaluate(tiny, RATED, enrichment="wordnet")
    assert "WordNet" not in caplog.text
    evaluate(tiny, onwn, enrichment="wordnet")
    assert "made of WordNet's glosses" in caplog.text


def test_the_command_passes_on_its_options(run_esa, tiny_index, rated_file):
    options = ["--k", 5, "--enrichment", "wiki", "--context", "literal", "--concepts", 3]
    options += ["--norm", "length", "--no-coord"]
    done = run_esa("eval", rated_file, "--index", tiny_index, *options, "--json")
    with ESA.open(tiny_index, 5, concepts=3, norm="length", coord=False) as esa:
        scores = esa.score_pairs(PAIRS, "wiki", "literal")
    printed = json.loads(done.stdout)
    assert printed["pairs"] == len(RATED)
    assert printed["pearson"] == pytest.approx(stats.pearsonr(scores, RATINGS)[0])


def test_the_command_says_why_there_is_no_correlation(run_esa, tiny_index, tmp_path):
    (tmp_path / "unknown.tsv").write_text("qq\tzz\t1\nxx\tyy\t2\nww\tvv\t3\n")
    done = run_esa("eval", tmp_path / "unknown.tsv", "--index", tiny_index, "--k", 0, "--json")
    assert json.loads(done.stdout)["spearman"] is None
    assert "every pair has the same score" in done.stderr
