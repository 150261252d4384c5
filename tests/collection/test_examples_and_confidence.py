import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esa_lucene import InputError
from esa_lucene.classification import classify
from esa_lucene.classification.classifying import label_scores

LABELS = {"animals": "tiger", "transport": "car"}
EXAMPLES = [("jungle cat", "1"), ("dog barks", "1"), ("road fuel", "2"), ("railway train", "2")]
WORDS = ["tiger", "jungle", "cat", "dog", "car", "road", "train", "bank", "the", "zzz"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)


def labels_of(*arguments, **options):
    return [found.label for found in classify(*arguments, **options)]


def test_examples_alone_come_in_any_form(tiny):
    dicts = [{"text": text, "label": label} for text, label in EXAMPLES]
    for examples in (EXAMPLES, dicts, pd.DataFrame(dicts), {1: "tiger", 2: ["road"]}):
        assert labels_of(tiny, ["tiger", "car", "zzz"], examples=examples) == ["1", "2", None]


def test_spellings_of_one_label_are_one_label(tiny):
    spellings = "Café", "cafe\u0301", "CAFÉ.", "Ｃａｆé "
    examples = [*zip(["cat", "dog", "tiger", "jungle"], spellings, strict=True), ("car", "road")]
    assert list(next(classify(tiny, ["cat"], examples=examples)).scores) == ["Café", "road"]


def test_many_examples_of_one_label_leave_the_other_its_texts(tiny):
    assert labels_of(tiny, ["dog barks"], LABELS) == [None]
    examples = [(f"dog barks {word}", "Animals") for word in WORDS]
    found = labels_of(tiny, ["dog barks", "car road"], LABELS, examples=examples)
    assert found == ["animals", "transport"]


@pytest.mark.parametrize(
    ("examples", "cause"),
    [(EXAMPLES, "none of yours"), (["cat"], "a text and its label"), ([("cat", "")], "No example")],
)
def test_examples_that_cannot_serve_are_refused(tiny, examples, cause):
    with pytest.raises(InputError, match=cause):
        labels_of(tiny, ["cat"], LABELS, examples=examples)


def test_a_text_between_two_labels_has_less_confidence(tiny):
    clear, mixed = classify(tiny, ["tiger", "tiger car"], LABELS)
    assert clear.confidence > 0.9 > mixed.confidence > 0.4


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(TEXTS), st.lists(st.tuples(TEXTS, st.sampled_from([*LABELS]))), st.booleans())
def test_each_row_is_consistent(tiny, texts, examples, adapt):
    examples = [(text, label) for text, label in examples if text]
    rows = list(classify(tiny, texts, LABELS, examples=examples, adapt=adapt))
    assert [row.text for row in rows] == texts
    for row in rows:
        assert row.label in (None, max(row.scores, key=row.scores.get))
        assert 0 < row.confidence < 1 if row.label else row.confidence == 0
        assert set(row.reasons) <= set(row.text.split())


def test_evaluation_scores_as_classify_does(tiny):
    scores = label_scores(tiny, ["jungle road cat"], list(LABELS.values()))
    assert list(next(classify(tiny, ["jungle road cat"], LABELS)).scores.values()) == [*scores[0]]


@pytest.mark.slow
def test_the_command_takes_examples_in_another_layout(run_esa, tiny_index, tmp_path):
    (tmp_path / "known.csv").write_text("text,label\njungle cat,wild\nroad fuel,town\n")
    (tmp_path / "in.csv").write_text("id,note\n7,a tiger\n8,the car\n")
    given = "--file", "in.csv", "--columns", "text=note", "--index", tiny_index, "--k", 0
    done = run_esa("classify", *given, "--examples", "known.csv", "--json", cwd=tmp_path)
    assert [row["label"] for row in json.loads(done.stdout)] == ["wild", "town"]
