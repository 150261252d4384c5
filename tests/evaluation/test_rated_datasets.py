import pytest

from esa_lucene import InputError
from esa_lucene.evaluation import BENCHMARKS, MissingDataset, load_dataset, load_tune_set
from esa_lucene.evaluation.benchmarks import load_benchmark


@pytest.fixture
def gold(tmp_path):
    files = {
        "wordsim353/combined.csv": b"Word 1,Word 2,Human\r\nCat,dog,7\r\nox,cow,8\r\nox,cow,9\r\n",
        "mturk287/Mtruk.csv": b"sea,salt,3.5\r\nink,pen,4\r\n",
        "men/MEN_dataset_natural_form_full": b"dog cat 40\nink pen 9\nsun hat 3\nup sky 7\n",
        "simlex999/SimLex-999.txt": b"a\tb\tPOS\tSim\tc\nbig\tvast\tA\t9\t1\nup\tin\tA\t2\t5\n",
        "sts2012/STS.input.surprise.OnWN.txt": b'"an open quote\t#1, b\nc\td" e\n',
        "sts2012/STS.gs.surprise.OnWN.txt": b"4.5\n0\n",
        "lee50/lee.cor": b"It cost \xa35\x85 or so\nsecond\nthird\n",
        "lee50/similarities0-1.txt": b"1\t0.2\t0.3\n0\t1\t0.4\n0\t0\t1\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def rows(dataset):
    return [(*pair, rating) for pair, rating in zip(dataset.pairs, dataset.ratings, strict=True)]


def test_each_layout(gold):
    first = "It cost £5\x85 or so"
    expected = {
        "WordSim-353": [("Cat", "dog", 7), ("ox", "cow", 8), ("ox", "cow", 9)],
        "mturk287": [("sea", "salt", 3.5), ("ink", "pen", 4)],
        "simlex999": [("big", "vast", 9), ("up", "in", 2)],
        "onwn2012": [('"an open quote', "#1, b", 4.5), ("c", 'd" e', 0)],
        "lee50": [(first, "second", 0.2), (first, "third", 0.3), ("second", "third", 0.4)],
    }
    assert {name: rows(load_dataset(name, gold)) for name in expected} == expected
    assert load_dataset("lee50", gold).documents.tolist() == [[0, 1], [0, 2], [1, 2]]


def test_a_tune_set_loses_the_pairs_of_report_sets(gold):
    assert rows(load_tune_set("men", gold)) == [("sun", "hat", 3), ("up", "sky", 7)]
    with pytest.raises(InputError, match="not for tuning"):
        load_tune_set("wordsim353", gold)


def test_a_copy_of_another_size_is_flagged(gold, caplog):
    load_dataset("mturk287", gold)
    assert "2 pairs, not the published 287" in caplog.text


def test_mistakes_name_their_cause(gold):
    with pytest.raises(MissingDataset, match=r"STS\.input\.OnWN\.txt"):
        load_dataset("sts2013", gold)
    with pytest.raises(InputError, match="no folder"):
        load_dataset("men", gold / "absent")
    with pytest.raises(InputError, match=r"neither a file.*wordsim353"):
        load_dataset("wordsim535", gold)
    ratings = gold / "sts2012/STS.gs.surprise.OnWN.txt"
    for content, cause in (("1\n", "2 pairs but .* 1 ratings"), ("1\nnan\n", "line 2: 'nan'")):
        ratings.write_text(content)
        with pytest.raises(InputError, match=cause):
            load_dataset("sts2012", gold)


def test_published_sets_have_their_published_sizes(shared):
    for name, benchmark in BENCHMARKS.items():
        assert {len(task) for task in load_benchmark(name, shared / "gold")} == {benchmark.size}
    assert len(load_dataset("wordsim353", shared / "gold").texts) == 437
    assert len(load_tune_set("sts2013", shared / "gold").pairs) <= 561 - 28


@pytest.mark.parametrize("name", ["wordsim353", "simlex999", "lee50"])
def test_gensims_copies_are_the_published_sets(shared, name, monkeypatch):
    monkeypatch.setattr("esa_lucene.evaluation.benchmarks.fetch", pytest.fail)
    assert rows(load_dataset(name)) == rows(load_dataset(name, shared / "gold"))
