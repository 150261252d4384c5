"""Every output keeps every row and column of its input."""

import csv
import json

import pandas
import pytest

from esa_lucene import Collection, collect
from esa_lucene.classification import classify, tag

LABELS = "--label", "animal=cat tiger", "--label", "vehicle=car train"


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(run_esa, tiny_index, tmp_path):
    def run_on(content, *arguments):
        (tmp_path / "in.csv").write_text(content)
        done = run_esa(*arguments, "--out", "out.csv", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return rows(tmp_path / "out.csv"), done.stderr

    return run_on


def test_scored_pairs(run, tiny):
    table = "a,b,note,score\ncar,train,first,-1\nzzz,cat,,2\n"
    found, _ = run(table, "score", "--pairs", "in.csv", "--index", tiny.index.folder, "--k", 0)
    assert [(row["note"], row["input.score"]) for row in found] == [("first", "-1"), ("", "2")]
    expected = [tiny.relatedness("car", "train"), 0]
    assert [float(row["score"]) for row in found] == pytest.approx(expected, abs=1e-6)


def test_labelled_texts_and_the_recall_of_each_label(run, tiny_index):
    table = "text,label,agent\na furry cat,animal,Ann\nthe railway train,animal,Bo\n,vehicle,Cy\n"
    command = "classify", "--file", "in.csv", *LABELS, "--index", tiny_index, "--k", 0
    found, said = run(table, *command)
    assert [(row["label"], row["agent"]) for row in found] == [
        ("animal", "Ann"),
        ("vehicle", "Bo"),
        ("", "Cy"),
    ]
    assert ["animal", "2", "0.500", "vehicle", "1"] in map(str.split, said.splitlines())
    unsure, _ = run(table, *command, "--min-confidence", 1)
    assert [row["label"] for row in unsure] == [""] * 3
    assert [row["confidence"] for row in unsure] == [row["confidence"] for row in found]


def test_a_question_without_an_answer_keeps_its_row(run, tiny, tmp_path):
    collect([{"id": "cat", "text": "The cat hunts mice."}], tmp_path / "faq", tiny)
    table = "text,asker\nDoes the cat hunt mice?,Ann\nzzz,Bo\nA cat in the bank with money,Cy\n"
    command = "search", "--queries", "in.csv", "--collection", "faq", "--min-relatedness", 0.9
    found, _ = run(table, *command)
    assert [(row["id"], row["asker"]) for row in found] == [("cat", "Ann"), ("", "Bo"), ("", "Cy")]
    assert [row["are_weak"] for row in found[1:]] == ["True"] * 2


def test_the_fullest_document_stands_for_its_duplicates(tuned, run_esa, tmp_path):
    texts = {
        "short": "I would like my money back for the broken kettle",
        "full": "I would like my money back for the broken kettle, please.",
        "copy": "i would like my money back for the  broken kettle",
        "first": "Order 48213 has not arrived yet",
        "second": "Order 77120 has not arrived yet",
    }
    records = [{"id": id, "text": text, "team": "north"} for id, text in texts.items()]
    collect(records, folder := tmp_path / "tickets", tuned)
    with Collection.open(folder) as tickets:
        kept = tickets.unique(threshold=0.3)
    assert {id: set(others) for id, others in kept.items()} == {
        "full": {"short", "copy"},
        "first": set(),
        "second": set(),
    }
    run_esa("duplicates", "--collection", folder, "--unique", out := tmp_path / "kept.jsonl")
    written = {row["id"]: row for row in map(json.loads, out.read_text().splitlines())}
    assert written.keys() == kept.keys() and written["full"]["team"] == "north"


def test_results_become_columns_and_display_in_a_notebook(tiny):
    frame = pandas.DataFrame({"text": ["The tiger hunts deer.", None]}, index=[7, 3])
    labels = classify(tiny, frame.text, ["tiger", "train"])
    frame = frame.assign(tags=tag(tiny, frame.text), label=labels)
    assert [each.label for each in frame.label] == ["tiger", None]
    assert frame.tags[7][0].title == "Tiger" and frame.tags[3] == []
    why = tiny.explain("the <b>car</b>", "a train")
    assert len(repr(why)) < 2000 and "<b>" not in why._repr_html_()
