"""Search is measured by the rules of trec_eval, ir_measures and BEIR."""

import json
import re
from math import log2

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures.measures import registry

from esa_lucene import InputError
from esa_lucene.evaluation import Scores, Search, evaluate
from esa_lucene.evaluation.loading import SetOptions, load_tasks
from esa_lucene.evaluation.ranking_measures import ranking_measure
from esa_lucene.evaluation.trec import read_judgments

DOCUMENTS = dict.fromkeys(["d1", "d2", "d10", "D3", "é"], "text")
JUDGMENTS = {"q-a": {"d1": 2, "d2": 0, "absent": 1}, "q-b": {"d10": 1, "é": 3}}
TASK = Search("task", DOCUMENTS, dict.fromkeys(JUDGMENTS, "text"), JUDGMENTS)
RUN = {"q-a": {"d2": 3.0, "d1": 2.0, "D3": 1.0}, "q-b": {"d10": 2.0, "d1": 1.0}}


def measured(folder, run, task=TASK):
    rows = (f"{q} Q0 {id} 1 {score} run\n" for q, hits in run.items() for id, score in hits.items())
    (folder / "run").write_text("".join(rows), encoding="utf-8")
    return evaluate(Scores(folder / "run"), task)


hits = st.dictionaries(
    st.sampled_from([*DOCUMENTS, "absent", "unknown"]), st.sampled_from([1.0, 2.0]), min_size=3
)


@given(st.dictionaries(st.sampled_from(list(JUDGMENTS)), hits, min_size=1))
def test_a_run_with_ties_has_the_figures_of_ir_measures(tmp_path_factory, run):
    result = measured(tmp_path_factory.mktemp("run"), run)
    for name in ("nDCG@10", "AP", "RR", "SetP", "NumRet", "Bpref", "P(judged_only=True)@1"):
        (expected,) = ir_measures.calc_aggregate([ranking_measure(name)], JUDGMENTS, run).values()
        assert result.value(name) == pytest.approx(expected), name


@pytest.mark.parametrize("name", registry)
@pytest.mark.parametrize("cutoff", ["", "@2"])
def test_each_measure_gives_a_figure_or_a_remedy(tmp_path, name, cutoff):
    try:
        assert 0 <= measured(tmp_path, RUN).value(name + cutoff) <= 5
    except InputError as error:
        assert re.search("Choose|Write|install|Install", str(error))


@pytest.mark.skipif(not ir_measures.gdeval.is_available(), reason="ERR needs Perl")
def test_err_takes_any_ids_and_grades_up_to_4(tmp_path):
    assert measured(tmp_path, RUN).value("ERR@10") == pytest.approx((3 / 16 / 2 + 1 / 16) / 2)
    graded = Search("task", DOCUMENTS, {"q-a": "text"}, {"q-a": {"d1": 5}})
    with pytest.raises(InputError, match="grades up to 4"):
        measured(tmp_path, RUN, graded).value("ERR@10")


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("RBP(p=0.8)", r"Write RBP\(.*rel=1"),
        ("ERR", "Write ERR@10"),
        ("P@0", "no measure"),
        ("auc", "a measure for pairs"),
        ("P(rel=0)@5", "cannot compute"),
    ],
)
def test_a_measure_that_cannot_be_computed(tmp_path, name, remedy):
    with pytest.raises(InputError, match=remedy):
        measured(tmp_path, RUN).value(name)


def test_a_cutoff_past_the_deepest_rank_is_refused():
    task = Search("task", {str(n): "text" for n in range(1001)}, {"q": "text"}, {"q": {"1": 1}})
    with pytest.raises(InputError, match="1,000"):
        task.measure("R@1001")


@pytest.mark.parametrize(
    "run",
    [
        "q-a 0 d2 1 2.5 run\nq-a 0 d1 2 1.5 run\n",
        "# made by hand\nq-a\tQ0 d1\t1 15e-1 run more fields\r\n\n# d2\nq-a Q0 d2 2 2.5 run\n",
    ],
)
def test_the_runs_that_trec_eval_reads(tmp_path, run):
    (tmp_path / "run").write_text(run)
    assert Scores(tmp_path / "run").rankings() == {"q-a": {"d1": 1.5, "d2": 2.5}}


@pytest.mark.parametrize("line", ["q Q0 d2 2 nan run", "q Q0 d2 2"])
def test_a_bad_line_of_a_run_is_named(tmp_path, line):
    (tmp_path / "run").write_text(f"q Q0 d1 1 1 run\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        Scores(tmp_path / "run")


@pytest.mark.parametrize(
    ("content", "id"),
    [
        ("1 0 d1\t1\n1 0 d2\t0\n", "d1"),
        ("1 0\td1\t1\n1\t0 d2 0\n", "d1"),
        ("# round 1\n1 Q0 d1 1\n#1 0 d3 1\n1 4.5 d2 0\n", "d1"),
        ("query-id\tcorpus-id\tscore\n1\t2 b\t1\n1\td2\t0\n", "2 b"),
        ("1\tmy note\t1\n1\td2\t0\n", "my note"),
        ("query,document,grade\n1,d1,1\n1,d2,0\n", "d1"),
    ],
)
def test_judgments_with_any_spacing(tmp_path, content, id):
    (tmp_path / "qrels").write_text(content)
    assert read_judgments(tmp_path / "qrels") == {"1": {id: 1, "d2": 0}}


def test_a_bad_first_judgment_is_no_header(tmp_path):
    (tmp_path / "qrels").write_text("1 0 d1 0.5\n1 0 d2 1\n")
    with pytest.raises(InputError, match="line 1"):
        read_judgments(tmp_path / "qrels")


def test_only_beir_leaves_out_a_querys_own_id(tmp_path):
    texts = {"a": "zoos have cages", "b": "zoos help", "c": "taxes rise"}
    lines = [json.dumps({"_id": id, "text": text}) + "\n" for id, text in texts.items()]
    (folder := tmp_path / "beir").mkdir()
    (folder / "qrels").mkdir()
    (folder / "corpus.jsonl").write_text("".join(lines))
    (folder / "queries.jsonl").write_text(lines[0])
    (folder / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\na\tb\t1\n")
    (beir,) = load_tasks(folder, SetOptions())
    plain = Search("plain", texts, {"a": texts["a"]}, {"a": {"b": 1}})
    assert evaluate("bm25", beir).value() == 1
    assert measured(tmp_path, {"a": {"a": 2, "b": 1}}, beir).value() == 1
    assert evaluate("bm25", plain).value() == pytest.approx(1 / log2(3))
    assert beir.fingerprint() != plain.fingerprint()
