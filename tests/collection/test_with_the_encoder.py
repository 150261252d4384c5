import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from esa_lucene import Collection, InputError, collect
from esa_lucene.classification import classify
from esa_lucene.classification.learning import _FREEDOM, _NEAR, Corrections
from esa_lucene.encoders.encoder import unit
from esa_lucene.text.english import everyday_sentences

FAQ = {
    "password": "How do I reset my password?",
    "parcel": "Where is my order?",
    "refund": "Can I get a refund?",
    "close": "How do I delete my account?",
    "hours": "What are your opening hours?",
}
ASKED = {
    "I forgot my login details": "password",
    "my package has not turned up": "parcel",
    "I want my money back": "refund",
}
RECORDS = [{"id": id, "text": text, "team": id[0]} for id, text in FAQ.items()]


@pytest.fixture
def faq(encoded, tmp_path):
    collect(RECORDS, tmp_path / "faq", encoded.index.folder, encoder="minilm")
    return tmp_path / "faq"


def firsts(collection):
    return [hits[0].id for hits in collection.search_all(ASKED)]


def test_the_choice_is_stored_and_finds_other_wordings(faq, run_esa, caplog):
    with Collection.open(faq) as collection:
        assert firsts(collection) == list(ASKED.values()) and not caplog.text
        for hit in collection.search("I want my money back"):
            assert sum(reason.share for reason in hit.reasons) == pytest.approx(hit.score, abs=1e-5)
            assert hit.reasons[0].kind == "encoder"
        assert {hit.id for hit in collection.search("I want my money back", where="team=p")} <= {
            "password",
            "parcel",
        }
    done = run_esa("search", "I want my money back", "--collection", faq, "--json")
    assert json.loads(done.stdout)[0]["id"] == "refund"


def test_changes_keep_the_vectors_in_step(faq, encoded, collected):
    with Collection.open(faq, encoder="none") as plain:  # That is for searching only.
        plain.remove(["refund"])
        plain.add(
            [
                {"id": "parcel", "text": "Do you ship abroad?"},
                {"id": "new", "text": "Track a delivery"},
            ]
        )
        texts = {id: plain.document(id).text for id in plain.ids()}
    with Collection.open(faq) as changed, collected(texts, encoded) as fresh:
        assert changed.esa.encoder.name == "minilm"
        for query in ASKED:
            found = [
                [(hit.id, round(hit.score, 5)) for hit in each.search(query)]
                for each in (changed, fresh)
            ]
            assert found[0] == found[1]


def test_an_encoder_can_be_tried_added_and_taken_away(tuned, tmp_path, run_esa, caplog):
    collect(RECORDS, folder := tmp_path / "faq", tuned)
    with Collection.open(folder, tuned, encoder="minilm") as tried:
        hits = tried.search("I want my money back")
    assert "esa collect --encoder minilm" in caplog.text
    assert not run_esa("collect", "--encoder", "minilm", "--out", folder).returncode
    with Collection.open(folder) as stored:
        assert stored.search("I want my money back") == hits and len(stored) == len(FAQ)
    collect([], folder, encoder="none")
    with Collection.open(folder) as plain:
        assert plain.esa.encoder is None and len(plain) == len(FAQ)


def test_a_model_from_python_must_be_given_again(tuned, tmp_path):
    class Lengths:
        def encode(self, texts):
            return [
                np.bincount([len(word) % 9 for word in text.split()], minlength=9) for text in texts
            ]

    collect(RECORDS, folder := tmp_path / "faq", tuned, encoder=Lengths())
    with pytest.raises(InputError, match=r"Lengths from Python. Give that model again"):
        Collection.open(folder)
    with Collection.open(folder, encoder=Lengths()) as collection:
        assert collection.search(FAQ["close"])[0].id == "close"


def test_the_end_of_a_long_document_is_found_and_shown(encoded, collected):
    ending = "Staff who are ill must phone their manager before nine. Sick leave is paid in full. "
    filler = " ".join(everyday_sentences())
    texts = {"handbook": f"{filler} {ending * 9}", "other": filler, **FAQ}
    with collected(texts, encoded) as collection:
        best = collection.search("reporting absence when unwell")[0]
    assert best.id == "handbook" and "Sick leave" in best.passage


@pytest.mark.parametrize("name", ["tuned", "encoded"])
def test_hits_without_an_answer_are_weak(name, request, collected):
    with collected(FAQ, request.getfixturevalue(name)) as collection:
        for query, is_answered in [
            ("How do I bake a chocolate cake?", False),
            ("How can I reset the password?", True),
        ]:
            hits = collection.search(query)
            assert bool(hits and not collection.are_weak(query, hits)) == is_answered


def test_clusters_follow_what_is_meant(encoded, collected):
    groups = [
        ["I forgot my password", "cannot sign in", "locked out of the account", "my login fails"],
        ["where is my parcel", "the delivery is late", "package never came", "track my shipment"],
    ]
    with collected({text: text for group in groups for text in group}, encoded) as collection:
        assert sorted(sorted(each.ids) for each in collection.cluster(2)) == sorted(
            map(sorted, groups)
        )


def test_labels_need_no_shared_word(encoded):
    labels = {name: name for name in ("billing", "delivery", "login")}
    texts = [
        "I can't sign in.",
        "You charged me twice.",
        "My parcel has not turned up.",
    ]
    found = list(classify(encoded, texts, labels))
    assert [each.label for each in found] == ["login", "billing", "delivery"]
    assert found[2].reasons[0] == "parcel"


def test_a_label_may_be_a_stop_word(tuned):
    found = classify(tuned, ["no, thanks", "the train is late"], {"no": "no", "travel": "train"})
    assert [each.label for each in found] == ["no", "travel"]


def test_examples_may_turn_on_function_words(tuned):
    examples = {
        "how": ["how do I pay", "how can I park", "how do we get there"],
        "when": ["when do I pay", "when can I park", "when do we get there"],
    }
    found = classify(tuned, ["how do I park", "when can we pay"], examples=examples)
    assert [each.label for each in found] == ["how", "when"]


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_the_learner_is_logistic_regression(seed):
    random = np.random.default_rng(seed)
    labels = np.arange(90) % 3
    rows = unit(0.2 * random.normal(size=(3, 200))[labels] + random.normal(size=(90, 200)) + 0.1)
    learned = Corrections(sparse := csr_matrix(rows), labels, np.zeros((90, 3)))
    assert learned.closeness(sparse).max() < _NEAR
    ours = learned.log_odds(sparse)
    theirs = LogisticRegression(C=_FREEDOM[-1], fit_intercept=False, tol=1e-6, max_iter=1000)
    theirs.fit(centred := rows - rows.mean(axis=0), labels)
    assert softmax(ours, axis=1) == pytest.approx(theirs.predict_proba(centred), abs=0.02)
