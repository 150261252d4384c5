import json
from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest
import synthetic
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import ESA, Index, InputError, build_index

WORDS = ["car", "train", "the", "tiger", "war", "engine", "zzz", "AND", '"', "(", "*", "\0", "😀"]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=8).map(" ".join)


def weights(esa, text, **options):
    return dict(esa.concepts(text, top=10_000, **options))


@pytest.fixture
def three(esa_of):
    # With the title three times, the lengths are 6, 5 and 4: 1/sqrt gives 0.408, 0.447 and 0.5.
    return esa_of({"Alpha": "cat cat the dog", "Beta": "cat fish", "Gamma": "bird"})


def test_scores_by_hand(three):
    cat, dog = (1 + log(3 / 3)) ** 2, (1 + log(3 / 2)) ** 2
    assert weights(three, "cat") == pytest.approx({"Alpha": 0.375 * sqrt(2), "Beta": 0.4375})
    assert weights(three, "gamma") == pytest.approx({"Gamma": 0.5 * sqrt(3) * dog})
    assert weights(three, "cat the dog cat unknown") == pytest.approx(
        {"Alpha": 3 / 4 * 0.375 * (2 * sqrt(2) * cat + dog), "Beta": 2 / 4 * 0.4375 * 2 * cat}
    )
    cosine = 0.375 * sqrt(2) / sqrt(2 * 0.375**2 + 0.4375**2)
    assert three.relatedness("cat", "dog") == pytest.approx(cosine)


@pytest.mark.parametrize("cats", [3, 4, 200, 255, 256, 700])
def test_coord_counts_every_repeat(three, cats):
    found = weights(three, "cat " * cats + "fish " * 100)
    fish = (1 + log(3 / 2)) ** 2
    assert found["Alpha"] == pytest.approx(cats / (cats + 100) * 0.375 * sqrt(2) * cats, rel=1e-5)
    assert found["Beta"] == pytest.approx(0.4375 * (cats + 100 * fish), rel=1e-5)


def test_the_open_choices_by_hand(three):
    assert weights(three.variant(norm="none"), "cat") == pytest.approx(
        {"Alpha": sqrt(2), "Beta": 1}
    )
    assert weights(three.variant(norm="length"), "cat")["Beta"] == pytest.approx(0.1875)
    assert weights(three.variant(coord=False), "cat bird")["Beta"] == pytest.approx(0.4375)
    assert list(weights(three.variant(concepts=1), "cat bird")) == ["Gamma"]
    assert set(weights(three.variant(concepts=1, text_vector="sum"), "cat bird")) == {
        "Gamma",
        "Alpha",
    }
    with pytest.raises(InputError, match="'sqrt' or"):
        three.variant(norm="cubic")


def test_lucene3_agrees(esa_of):
    expected = json.loads((Path(__file__).parents[1] / "data/lucene3_scores.json").read_text())
    esa = esa_of(synthetic.articles(), ks=[20], wikipedia=True)
    assert esa.concept_count == expected["articles"]
    assert esa.transform(["w0"]).nnz == 1000
    assert esa.score_pairs(synthetic.pairs()) == pytest.approx(expected["scores"], abs=1e-5)


def test_a_cut_vector_is_the_top_of_the_whole_one(esa_of):
    esa = esa_of(synthetic.articles())
    queries = [a for a, _ in synthetic.pairs()] + ["w500 w501 w502", " ".join(["w1 w7 w90"] * 99)]
    whole = esa.variant(concepts=0).transform(queries).toarray()
    for cut in (5, 60):
        for row, kept in zip(whole, esa.variant(concepts=cut).transform(queries), strict=True):
            best = np.argsort(-row, kind="stable")[: min(cut, np.count_nonzero(row))]
            assert kept.indices.tolist() == sorted(best)


def test_ties_go_to_the_earlier_article(esa_of):
    esa = esa_of({f"T{n}": "same words" for n in range(1200)})
    assert esa.transform(["same"]).indices.tolist() == list(range(1000))


def test_k_counts_strings_between_spaces(esa_of):
    bodies = {"Four": "Cat cat cat, the", "Two": "a\nb\nc d d", "Three": "it's it|x"}
    index = esa_of(bodies, k=2, ks=[2, 3, 4, 5]).index
    assert index.articles == {2: 3, 3: 2, 4: 1}


def test_the_page_filter_is_only_for_wikipedia(tiny, tiny_corpus, tmp_path):
    assert tiny.index.pages["dropped"] == {"list title": 2, "number or date title": 1}
    own = build_index(tiny_corpus, tmp_path / "own")
    assert own.articles == {0: 16} and own.pages["dropped"] == {}


@given(texts, texts)
def test_scores_are_symmetric_and_bounded(tiny, a, b):
    for enrichment in ("none", "wikidef"):
        there, back, same = tiny.score_pairs([(a, b), (b, a), (a, a)], enrichment)
        assert there == back and 0 <= there <= 1
        defined = enrichment == "wikidef" and tiny.analyze([a])[0] and tiny.definition(a)
        assert same == (tiny.is_known([a])[0] or bool(defined))


@pytest.mark.parametrize(
    "noise",
    [
        "C++ (x",
        "AND",
        "AC/DC",
        '"open',
        "*",
        "😀",
        "\0",
        "\ud800",
        " ".join(f"q{n}" for n in range(10_000)),
    ],
    ids=range(9),
)
def test_text_is_never_query_syntax(tiny, noise):
    assert tiny.relatedness(f"cat {noise}", "cat") == pytest.approx(1)


@pytest.mark.slow
def test_a_text_with_no_concepts_scores_zero_and_says_why(tiny_index, run_esa):
    for text, reason in (("", "is empty"), ("the of", "only stop words"), ("zzz", "no word")):
        done = run_esa("score", text, "car", "--index", tiny_index, "--k", 5)
        assert float(done.stdout) == 0 and reason in done.stderr


def test_pairwise_and_transform_agree_with_pairs(tiny):
    some = ["car", "train engine", "", "tiger cat", "car"]
    scores = tiny.score_pairs([(a, b) for a in some for b in some]).reshape(5, 5)
    assert tiny.pairwise(some) == pytest.approx(scores, abs=1e-6)
    car, train = tiny.transform(some[:2]).toarray()
    assert car @ train / sqrt((car @ car) * (train @ train)) == pytest.approx(scores[0, 1])


def test_many_batches_keep_their_order(tiny):
    pairs = [(f"car q{n}", ("car", "tiger")[n % 3 == 0]) for n in range(20_000)]
    assert (tiny.score_pairs(pairs).round(3) == [n % 3 != 0 for n in range(20_000)]).all()


def test_choosing_k(tiny_index):
    with pytest.raises(InputError, match="0, 5, 10"):
        ESA.open(tiny_index)
    assert ESA.open(tiny_index, 10).concept_count == Index.open(tiny_index).articles[10] == 11


def test_an_accent_is_the_same_however_it_is_stored(esa_of):
    esa = esa_of({"Cafe\u0301": "Cre\u0300me here.", "Other": "br\u00fbl\u00e9e"})
    assert esa.is_known(["cr\u00e8me", "bru\u0302le\u0301e"]) == [True, True]
    assert esa.definition("caf\u00e9")
