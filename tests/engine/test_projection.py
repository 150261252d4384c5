"""The formula in Python: its matrix, a weighting of one's own, and the cache of postings."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest
import synthetic

import esa_lucene
from esa_lucene import ESA, InputError, build_index
from esa_lucene.projection import formula, postings

TEXTS = list(dict.fromkeys(text for pair in synthetic.pairs() for text in pair))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    records = ({"title": title, "text": text} for title, text in synthetic.articles().items())
    (corpus := folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    with ESA.open(build_index(corpus, folder / "index", ks=[0]).folder, concepts=100) as esa:
        yield esa


def lucene3(postings):
    idf = formula.lucene_idf(postings.df, postings.article_count)
    return formula.sqrt_tf(postings.tf) * formula.sqrt_norm(postings.length) * idf**2


def test_the_term_matrix_has_the_papers_weights(esa_of):
    esa = esa_of({"A": "cat cat cat cat dog", "B": "dog bird", "C": "fish"})
    terms, counts = esa.term_matrix(["Cat dog", "unseen", "the"], weighted=False)
    assert terms == ["cat", "dog", "unseen"]
    assert counts.toarray().tolist() == [[4, 0, 0], [1, 1, 0], [0, 0, 0]]
    terms, weights = esa.term_matrix()
    # The title "A" is a stop word, so that article has five terms: a norm of 0.447, rounded down.
    assert weights[terms.index("cat"), 0] == pytest.approx(
        4**0.5 * 0.4375 * (1 + np.log(3 / 2)) ** 2
    )
    assert (weights[terms.index("dog")] != esa.transform(["dog"])).nnz == 0


def test_a_weighting_of_ones_own(large):
    same, other = large.with_weighting(lucene3), large.with_weighting(lambda p: p.tf * (p.tf > 1))
    everything = same.variant(concepts=0).transform(TEXTS).toarray()
    assert everything == pytest.approx(large.variant(concepts=0).transform(TEXTS).toarray(), 1e-5)
    counts = large.term_matrix(["w3"], weighted=False)[1].toarray()
    assert np.array_equal(
        other.variant(concepts=0).transform(["w3"]).toarray(), counts * (counts > 1)
    )
    assert len({large.fingerprint, same.fingerprint, other.fingerprint}) == 3
    assert pickle.loads(pickle.dumps(same)).fingerprint == same.fingerprint
    assert "own weighting" in same.statement()


@pytest.mark.parametrize("wrong", [lambda p: -p.tf, lambda p: p.tf * np.nan, lambda p: 1.0])
def test_a_weighting_that_cannot_be_used_is_refused(tiny, wrong):
    with pytest.raises(InputError, match="A weighting must"):
        tiny.with_weighting(wrong).relatedness("car", "train")


@pytest.mark.parametrize("name", ["large", pytest.param("tuned", marks=pytest.mark.slow)])
def test_a_vector_depends_on_neither_batch_order_nor_threads(name, request, monkeypatch):
    esa, choose = request.getfixturevalue(name), np.random.default_rng(0)
    words = [
        "w0",
        "w1",
        "w2",
        "w3",
        "w40",
        "w500",
        "the",
        "car",
        "road",
        "doctor",
        "army",
        "war",
        "tigers",
        "she",
        "zzz",
    ]
    texts = [" ".join(choose.choice(words, choose.integers(1, 30))) for _ in range(400)]
    together = esa.transform(texts)
    assert (esa.transform(texts[::-1])[::-1] != together).nnz == 0
    assert not any((esa.transform([texts[at]]) != together[at]).nnz for at in range(60))
    monkeypatch.setenv("ESA_THREADS", "5")
    assert (esa.transform(texts) != together).nnz == 0


@pytest.mark.parametrize("room", [40_000, 400])
def test_a_small_cache_changes_no_score(large, monkeypatch, room):
    expected = large.score_pairs(synthetic.pairs()), large.explain(*TEXTS[2:4], top=3).concepts
    monkeypatch.setattr(postings, "postings_cache_bytes", lambda: 8 * room)
    monkeypatch.setattr(postings, "_cache", postings._Cache())
    for _ in range(3):
        assert large.score_pairs(synthetic.pairs()) == pytest.approx(expected[0], abs=1e-6)
    reasons = large.explain(*TEXTS[2:4], top=3).concepts
    assert [(r.title, r.words_b) for r in reasons] == [(r.title, r.words_b) for r in expected[1]]


@pytest.mark.parametrize("method", ["transform", "pairwise", "score_pairs", "titles"])
def test_an_error_of_the_callers_own_iterator_stays_its_own(tiny, method):
    def failing():
        raise FileNotFoundError("my file")
        yield

    with pytest.raises(FileNotFoundError, match="my file"):
        getattr(tiny, method)(failing())


def test_a_slow_load_holds_up_no_other_call(tiny):
    started, finish = Event(), Event()
    with ThreadPoolExecutor(2) as pool:
        pool.submit(tiny.files.shared, "slow", lambda: (started.set(), finish.wait()))
        started.wait()
        try:
            assert pool.submit(tiny.variant(norm="none").relatedness, "car", "road").result(60) > 0
        finally:
            finish.set()


@pytest.mark.slow
def test_after_a_build_nothing_compiles_even_where_the_install_cannot_be_written(
    tiny_corpus, tmp_path
):
    package = Path(esa_lucene.__file__).parent
    shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the folder's place stops root too.
    for folder in [path for path in (tmp_path / package.name).rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    places = {"HOME": home, "XDG_CACHE_HOME": home, "ESA_CACHE": tmp_path / "cache"}

    def run(*arguments):
        command = [sys.executable, "-m", "esa_lucene", *arguments]
        options = {"cwd": tmp_path, "env": os.environ | places, "text": True}
        return subprocess.run(command, capture_output=True, check=True, **options).stderr

    # All but one of the kernels that a build compiles are there already, which saves a minute.
    listing = "import esa_lucene.building.build as b, esa_lucene.kernels as k\n"
    listing += "k.compile_kernels(*b._MODULES_WITH_KERNELS); "
    listing += "print(*{own.__module__ for own in k._KERNELS})"
    modules = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    (kernels := tmp_path / "cache/kernels").mkdir(parents=True)
    for path in package.rglob("*.kernel"):
        if path.name.rsplit(".", 2)[0] in modules and "._sums-" not in path.name:
            shutil.copy(path, kernels)
    assert "Compiling" in run("build", tiny_corpus, "--out", "index")
    assert list(kernels.glob("*._sums-*"))
    for command in (
        ["score", "red car", "train"],
        ["explain", "car", "train"],
        ["concepts", "car"],
    ):
        assert not run(*command, "--index", "index")
