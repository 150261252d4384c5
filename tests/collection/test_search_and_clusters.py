import csv
import json
import math
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import Collection, InputError, collect, tokenize
from esa_lucene.collection.clustering import UNPLACED
from esa_lucene.evaluation import CollectionSearch, Search, evaluate

WORDS = "car roads tiger cats the bank money AND * title:x zzz"
queries = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=6).map(" ".join)
WORDS_ALONE = dict.fromkeys(["concept_share", "position", "feedback", "smoothing"], 0)
SUBJECTS = ["car road train engine fuel", "tiger cat dog pet jungle", "bank money credit coins oil"]


def test_words_alone_score_as_bm25(tiny, tmp_path):
    texts = {"a": "zebra zebra okapi", "b": "zebras", "c": "okapi gnu gnu gnu"}
    collect([{"id": id, "text": text} for id, text in texts.items()], tmp_path, tiny)
    hits = Collection.open(tmp_path).search("zebra gnu", **WORDS_ALONE)

    def bm25(count, length, holders):
        idf = math.log(1 + (3 - holders + 0.5) / (holders + 0.5))
        return idf**1.25 * count / (count + 2 * (0.25 + 0.75 * length / (8 / 3)))

    expected = {"c": bm25(3, 4, 1), "b": bm25(1, 1, 2), "a": bm25(2, 3, 2)}
    scores = {id: score / expected["c"] for id, score in expected.items()}
    assert {hit.id: hit.score for hit in hits} == pytest.approx(scores)


def test_a_document_that_shares_no_word_is_found(fixed_news):
    hit = fixed_news.search("what about a train")[0]
    assert hit.id in ("rail", "fuel") and hit.words == [] and "Train" in hit.concepts
    marked = {hit.passage[start:end] for start, end in hit.marks}
    assert marked and marked <= set(tokenize([fixed_news.document(hit.id).text])[0])


@given(queries)
def test_reasons_add_up_and_hits_fall(fixed_news, query):
    (hits,) = fixed_news.search_all([query])
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert 0 < hit.score <= 1 + 1e-6 and all(reason.share > 0 for reason in hit.reasons)
        assert sum(reason.share for reason in hit.reasons) == pytest.approx(hit.score, abs=1e-5)
        assert hit.passage == fixed_news.document(hit.id).text
    _, among, _ = fixed_news.search_all(["war", query, "cat"], 3, reasons=False)
    assert [hit.score for hit in among] == pytest.approx([hit.score for hit in hits[:3]])


@pytest.mark.parametrize("before", ["", "😀 ﬁne café\u0301 \x01 ", "very " * 70, "x" * 400 + " "])
def test_the_passage_has_the_words_marked(tiny, tmp_path, before):
    filler = "Nothing happens in this sentence at all. " * 20
    text = f"A zebra. {filler}{before}Two (Zebras) met an\nokapi's foal. {filler}"
    collect({"id": "a", "text": text}, tmp_path, tiny)
    (hit,) = Collection.open(tmp_path, tiny).search("okapi zebra")
    assert [hit.passage[start:end] for start, end in hit.marks] == ["Zebras", "okapi"]
    assert sorted(hit.words) == ["okapi", "zebra"] and len(hit.passage) < 300


def test_like_leaves_out_the_document_itself(fixed_news):
    assert fixed_news.like("loans", 1)[0].id == "coins"
    assert "loans" not in [hit.id for hit in fixed_news.like("loans", 100)]


def test_search_is_a_method_of_the_harness(tiny):
    task = Search("t", {"a": "a bank", "b": "a railway"}, {"q": "train"}, {"q": {"b": 1}})
    assert evaluate(CollectionSearch(tiny), task).value() == 1


def planted(count):
    choose = random.Random(0)
    return [
        {"id": f"{n % 3}-{n}", "text": " ".join(choose.choices(SUBJECTS[n % 3].split(), k=12))}
        for n in range(count)
    ]


@pytest.mark.parametrize("sample", [6000, 45])
def test_planted_clusters_are_found_and_named(tiny, tmp_path, monkeypatch, sample):
    monkeypatch.setattr("esa_lucene.collection.clustering._SAMPLE", sample)
    documents, found = [*planted(90), {"id": "odd", "text": "the"}], []
    for name, order in {"a": documents, "b": documents[::-1]}.items():
        collect(order, tmp_path / name, tiny)
        found.append(Collection.open(tmp_path / name, tiny).cluster())
    *clusters, rest = found[0]
    assert found[0] == found[1] and (rest.name, rest.ids) == (UNPLACED, ["odd"])
    by_subject = {"".join({id[0] for id in cluster.ids}): cluster for cluster in clusters}
    leads = {"0": {"Car", "Train", "Road", "Engine"}, "1": {"Tiger", "Cat", "Dog"}}
    for subject, titles in (leads | {"2": {"Bank", "Money"}}).items():
        cluster = by_subject[subject]
        assert cluster.size == 30 and cluster.name.split("; ")[0] in titles
        assert [typical.id for typical in cluster.typical] == cluster.ids[:3]


@pytest.mark.parametrize("count", [None, 1, 2, 7, 8])
def test_every_document_is_in_one_cluster(fixed_news, count):
    clusters = fixed_news.cluster(count)
    assert sorted(id for cluster in clusters for id in cluster.ids) == fixed_news.ids()
    assert len({cluster.name for cluster in clusters}) == len(clusters) <= (count or 8)
    with pytest.raises(InputError, match="9 clusters of 8 documents"):
        fixed_news.cluster(9)


@pytest.mark.slow
def test_the_commands(run_esa, tiny_index, tmp_path):
    (tmp_path / "notes").mkdir()
    for name, text in {
        "a cat": "=a tiger hunts",
        "b": "the railway",
        "c": "",
        "d": "a bank",
    }.items():
        (tmp_path / "notes" / f"{name}.txt").write_text(text)
    (tmp_path / "q.jsonl").write_text('{"id": "q1", "text": "tiger"}\n{"id": "q2", "text": ""}\n')

    def esa(*arguments):
        return run_esa(*arguments, cwd=tmp_path)

    def search(*arguments):
        return esa("search", *arguments, "--collection", "c")

    made = esa("collect", "notes", "--index", tiny_index, "--k", 0, "--out", "c")
    assert made.stdout == "c holds 3 documents: 3 added, 1 left out as empty.\n"
    shown = r"\[b.txt]\n    the railway\n    Relatedness: [01]\.\d\d\. Words: none. Concepts: Train"
    assert re.search(shown, search("train").stdout)
    first, second = json.loads(search("--queries", "q.jsonl", "--json").stdout)
    assert first["hits"][0]["id"] == "a cat.txt" and second == {
        "id": "q2",
        "hits": [],
        "are_weak": True,
    }
    assert search("--queries", "q.jsonl", "--trec").stdout.startswith("q1 Q0 a%20cat.txt 1 ")
    search("tiger", "--out", "hits.csv")
    assert next(csv.DictReader((tmp_path / "hits.csv").open()))["passage"] == "'=a tiger hunts"
    for arguments, answer in {
        (" ",): "The query is empty",
        ("the",): "has only stop words",
        ("zzz",): "shares no word and no concept",
        ("--like", "e.txt"): "no document with the id 'e.txt'",
    }.items():
        assert answer in search(*arguments).stderr
    done = esa("cluster", "--collection", "c", "--clusters", 3, "--json", "--out", "in.jsonl")
    assert sorted(each["ids"] for each in json.loads(done.stdout))[1] == ["b.txt"]
    assert len((tmp_path / "in.jsonl").read_text().splitlines()) == 3
    assert "2 documents: 1 removed" in esa("collect", "--remove", "b.txt", "--out", "c").stdout
