import csv
import json
import random
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import InputError
from esa_lucene.base.tables import write_records
from esa_lucene.classification import classify
from esa_lucene.classification.examples import confusions
from esa_lucene.classification.tagging import heaviest_concepts

LABELS = {"animals": "tiger", "transport": "car"}
EXAMPLE = {"id": "", "label": "", "tags": [""], "scores": {"a": 0.0}}
ANIMALS, TRANSPORT = "tiger jungle cat dog pet barks", "car road train railway freight station"


def drawn(words, count):
    choose = random.Random(count)
    return [" ".join(choose.choices(words.split(), k=3)) for _ in range(count)]


def test_a_files_concepts_are_each_texts(tiny):
    texts = ["a tiger", "", "the railway", "zzz"] * 40
    assert list(heaviest_concepts(tiny, iter(texts), 3)) == [
        tiny.concepts(text, 3) for text in texts
    ]


@pytest.mark.parametrize("sample", [8000, 60])
def test_adapting_reaches_texts_that_no_label_does(tiny, monkeypatch, sample):
    monkeypatch.setattr("esa_lucene.classification.classifying.SAMPLE_TEXTS", sample)
    texts = [*drawn(ANIMALS, 60), *drawn(TRANSPORT, 60), "dog barks", "zzz"]
    plain, adapted = (
        [found.label for found in classify(tiny, iter(texts), LABELS, adapt=adapt)]
        for adapt in (False, True)
    )
    assert plain[-2] is None
    assert adapted == ["animals"] * 60 + ["transport"] * 60 + ["animals", None]


def test_adapting_gives_no_share_to_a_label_that_no_text_has(tiny):
    found = classify(tiny, drawn(ANIMALS, 80), LABELS, adapt=True)
    assert {each.label for each in found} == {"animals"}
    assert list(classify(tiny, [], LABELS, adapt=True)) == []
    assert next(classify(tiny, ["road"], LABELS, adapt=True)).label == "transport"


def test_confusions():
    pairs = [
        ("World_Politics", "world politics"),
        ("sports", None),
        ("3", "sports"),
        ("", "sports"),
    ]
    got, foreign = confusions(Counter(pairs), ["world politics", "sports"])
    assert got == {"world politics": {"world politics": 1}, "sports": {None: 1}}
    assert foreign == {"3": 1}


@given(st.lists(st.text(), max_size=3))
def test_records_come_back_from_every_format(tmp_path_factory, ids):
    folder = tmp_path_factory.mktemp("out")
    records = [{"id": id, "label": None, "tags": [], "scores": {"a": 0.5}} for id in ids]
    for name in ("a.jsonl", "a.JSON", "a.parquet", "a.csv"):
        write_records(folder / name, EXAMPLE, iter(records))
    with (folder / "a.jsonl").open(encoding="utf-8") as lines:
        assert (
            list(map(json.loads, lines)) == json.loads((folder / "a.JSON").read_text()) == records
        )
    assert list(pd.read_parquet(folder / "a.parquet")["id"]) == ids
    with (folder / "a.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "label", "tags", "scores.a"] and len(rows) == len(ids)
    assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in rows)


def test_a_file_is_whole_and_never_the_users(tmp_path):
    def failing():
        yield EXAMPLE
        raise InputError("a bad row")

    write_records(path := tmp_path / "a.csv", EXAMPLE, [EXAMPLE] * 2)
    before = path.read_text()
    with pytest.raises(InputError, match="a bad row"):
        write_records(path, EXAMPLE, failing())
    assert path.read_text() == before
    path.write_text("edited")
    for target, cause in {path: "left alone", tmp_path / "a.doc": "names no format"}.items():
        with pytest.raises(InputError, match=cause):
            write_records(target, EXAMPLE, failing())


@pytest.mark.slow
def test_the_commands_keep_ids_and_order(run_esa, tiny_index, tmp_path):
    rows = "id;Label;text\n9;Animals;a jungle cat\n3;transport;\n5;animals;the road to town\n"
    (tmp_path / "in.csv").write_text(rows)
    given = "--file", "in.csv", "--index", tiny_index, "--k", 0
    labels = "--label", "animals=tiger", "--label", "transport=car"
    done = run_esa("classify", *given, *labels, "--out", "out.parquet", cwd=tmp_path)
    assert "Accuracy: 0.333 (1 of 3)" in done.stderr and "(none)" in done.stderr
    table = pd.read_parquet(tmp_path / "out.parquet").fillna({"label": ""})
    assert table[["id", "label"]].values.tolist() == [
        ["9", "animals"],
        ["3", ""],
        ["5", "transport"],
    ]
    adapted = json.loads(
        run_esa("classify", *given, *labels, "--adapt", "--json", cwd=tmp_path).stdout
    )
    assert list(adapted[0]) == ["id", "text", "label", "scores", "reasons", "confidence"]
    assert (
        run_esa("concepts", *given, "--top", 1, cwd=tmp_path).stdout == "9\tTiger\n3\t\n5\tRoad\n"
    )
