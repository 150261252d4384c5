import json

import numpy as np
import pytest

from esa_lucene import InputError
from esa_lucene.classification import classify

TIGER = "The tiger is a large striped cat of Asia. It hunts deer in the jungle."


def vector(esa, text, *method):
    return esa.transform([text], *method).toarray()[0]


def unit(values):
    return values / np.linalg.norm(values)


def test_definitions(tiny):
    assert tiny.definition("tiger") == tiny.definition("TIGER") == TIGER
    assert tiny.definition("engine") == "An engine burns fuel."
    assert tiny.definition("listening").startswith("Listening is")
    assert tiny.definition("mercury") is None


def test_wikidef_in_both_readings(tiny):
    both = f"tiger {TIGER}"
    assert vector(tiny, "tiger", "wikidef", "literal") == pytest.approx(vector(tiny, both))
    balanced = unit(vector(tiny, "tiger")) + 0.5 * unit(vector(tiny.variant(coord=False), both))
    assert vector(tiny, "tiger", "wikidef") == pytest.approx(balanced, abs=1e-6)


def test_wiki_takes_the_abstracts_of_the_top_articles(tiny):
    why = tiny.explain("jungle", "fuel", "wiki")
    assert why.context_a == TIGER
    assert why.context_b.startswith("An engine burns fuel. A car is")
    assert tiny.explain("jungle", "x", "wikidef").context_a == TIGER


@pytest.mark.slow
def test_wordnet_takes_the_best_pair_of_senses(tiny):
    why = tiny.explain("automobile", "road", "wordnet")
    assert tiny.relatedness("automobile", "road") == 0
    assert (
        why.sense_a == "car.n.01"
        and why.score == tiny.relatedness("automobile", "road", "wordnet") > 0
    )
    assert tiny.relatedness("it", "it", "wordnet") == 0
    with pytest.raises(InputError, match="no single"):
        tiny.transform(["car"], "wordnet")


@pytest.mark.parametrize("enrichment", ["none", "wordnet", "wiki", "wikidef"])
def test_shares_add_up_to_the_score(tiny, enrichment):
    why = tiny.explain("car", "engine", enrichment)
    assert (
        sum(concept.share for concept in why.concepts) == pytest.approx(why.score) and why.score > 0
    )
    assert why.score == tiny.relatedness("car", "engine", enrichment)
    car = next(concept for concept in why.concepts if concept.title == "Car")
    assert "car" in car.words_a and "engine" in car.words_b and car.abstract.startswith("A car")


def test_the_page_keeps_text_as_text_and_other_files_whole(tiny_index, run_esa, tmp_path):
    page, options = tmp_path / "why.html", ["--index", tiny_index, "--k", 0]
    done = run_esa("explain", "car <script>", "train", *options, "--html", page, "--json")
    assert json.loads(done.stdout)["concepts"][0]["title"] == "Car"
    assert "<script>" not in page.read_text() and "&lt;script&gt;" in page.read_text()
    page.write_text("mine")
    assert run_esa("explain", "car", "train", *options, "--html", page).returncode == 1
    assert page.read_text() == "mine"


def test_classification(tiny, tiny_index, run_esa):
    labels = {"animals": "cat dog", "transport": "vehicle road"}
    found = list(classify(tiny, ["a jungle predator", "railway engine", "zzz"], labels))
    assert [own.label for own in found] == ["animals", "transport", None]
    assert set(found[0].reasons) == {"jungle", "predator"}
    options = ["--label", "animals=cat dog", "--label", "road", "--index", tiny_index, "--k", 0]
    done = run_esa("classify", "--file", "-", *options, input="=jungle\n\nfuel\n")
    assert [line.split("\t")[:2] for line in done.stdout.splitlines()] == [
        ["'=jungle", "animals"],
        ["fuel", "road"],
    ]


def test_scikit_learn(tiny, tiny_index):
    from sklearn.base import clone
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from esa_lucene.sklearn import ESAVectorizer

    pipeline = clone(make_pipeline(ESAVectorizer(tiny_index, k=0), LogisticRegression()))
    pipeline.fit(["cat", "tiger", "car", "train"], [0, 0, 1, 1])
    assert pipeline.predict(["jungle", "railway"]).tolist() == [0, 1]
    assert pipeline[:1].get_feature_names_out().tolist() == tiny.titles()
