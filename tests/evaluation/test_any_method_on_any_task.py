import csv
import json
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from esa_lucene import InputError
from esa_lucene.evaluation import (
    Dataset,
    Encoder,
    Neighbours,
    Results,
    Scores,
    Search,
    Topics,
    as_method,
    compare,
    evaluate,
    evaluate_all,
)
from esa_lucene.evaluation.loading import SetOptions, load_tasks
from esa_lucene.evaluation.ranking_measures import ranking_measure
from esa_lucene.evaluation.statistics import Draws, holm
from esa_lucene.evaluation.tuning import tune

RATED = [
    ("car engine", "train engine", 8),
    ("tiger", "cat", 9),
    ("=war", "peace treaty", 7),
    ("bank", "money bank", 8.5),
    ("car", "banana", 1),
    ("dog", "money", 0.5),
]
LABELLED = {
    "cat": ["a jungle predator", "the tiger hunts deer", "a furry pet cat", "lion and mice"],
    "car": ["engine and wheels", "the driver steers", "a car on the road", "fuel for an engine"],
}
TEXTS = [text for texts in LABELLED.values() for text in texts]
LABELS = [label for label, texts in LABELLED.items() for _ in texts]


class Letters:
    def encode(self, texts):
        return [[text.count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]


def cosine(a, b):
    x, y = np.array(Letters().encode([a, b]))
    return x @ y / np.sqrt((x @ x) * (y @ y))


@pytest.fixture
def folder(tmp_path):
    files = {
        "rated.csv": "a,b,score\n" + "".join(f"{a},{b},{score}\n" for a, b, score in RATED),
        "posts.csv": "text,topic\n" + "".join(map("{},{}\n".format, TEXTS, LABELS)),
        "beir/corpus.jsonl": "".join(
            json.dumps({"_id": f"d{n}", "title": "", "text": text}) + "\n"
            for n, text in enumerate(TEXTS)
        ),
        "beir/queries.jsonl": '{"_id": "q0", "text": "tiger"}\n{"_id": "q1", "text": "engine"}\n'
        '{"_id": "q2", "text": "unjudged"}',
        "beir/qrels/test.tsv": "query-id\tcorpus-id\tscore\nq0\td1\t2\nq0\td0\t1\nq1\td4\t1\n",
        "docs.sgml": "".join(
            f"<DOC>\n<DOCNO> d{n} </DOCNO>\n<TEXT>{text}</TEXT>\n</DOC>\n"
            for n, text in enumerate(TEXTS)
        ),
        "topics": "<top>\n<num> Number: q0\n<title> tiger\n<desc> More\n</top>\n"
        "<top>\n<num>q1</num><title>engine</title></top>",
        "qrels": "q0 0 d1 2\nq0 0 d0 1\nq1 0 d4 1\n",
        "run": "q0 Q0 d0 1 9.5 mine\nq0 Q0 d7 2 3 mine\nq0 Q0 d1 3 1 mine\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    return tmp_path


def test_every_kind_of_python_method_gives_the_same_figures(folder):
    methods = {
        "two texts": cosine,
        "batch": lambda pairs, size=8: [cosine(a, b) for a, b in pairs],
        "encode": Letters(),
        "vectors": Encoder(Letters().encode),
    }
    results = evaluate_all(methods, [RATED, folder / "posts.csv", folder / "beir"])
    assert [row.task for row in results.draws] == ["pairs", "topics", "neighbours", "search"]
    assert {(round(row["difference"], 9), row["p"]) for row in results.records()[1::4]} == {(0, 1)}
    for by_method in results.draws.values():
        assert len({round(draws.value, 9) for draws in by_method.values()}) == 1
    with pytest.raises(InputError, match=r"Encoder\(function\)"):
        evaluate(lambda texts: [[1, 2]] * len(texts), RATED)


def test_topics_by_hand(tiny):
    task = Topics("mine", TEXTS, LABELS)
    # Only two texts hold their label's name; the others tie, which is a miss.
    assert evaluate("tfidf", task).value() == 2 / 8
    assert evaluate(tiny, task).value() == 1
    assert (
        evaluate(tiny, Topics("swapped", TEXTS, LABELS, {"cat": "car", "car": "cat"})).value() == 0
    )


def test_neighbours_by_hand():
    places, labels = list(range(30)), ["low"] * 11 + ["high"] * 19
    task = Neighbours("line", list(map(str, places)), labels)
    result = evaluate(lambda a, b: -abs(int(a) - int(b) + 0.1), task)
    nearest = [sorted(set(places) - {a}, key=lambda b: abs(a - b + 0.1))[:10] for a in places]
    right = [labels[a] == labels[b] for a in places for b in nearest[a]]
    assert result.value() == pytest.approx(np.mean(right))
    low = np.array(labels) == "low"
    assert task.draws(result.scores, "P@10", resamples=0, kept=low).value == 1
    assert 0.3 < evaluate(lambda a, b: 0, task).value() < 0.7


def test_search_by_hand_in_both_layouts(folder):
    trec = SetOptions(queries=folder / "topics", judgments=folder / "qrels")
    (beir,), (task,) = (
        load_tasks(folder / "beir", SetOptions()),
        load_tasks(folder / "docs.sgml", trec),
    )
    assert beir.fingerprint() == task.fingerprint() and len(task) == 2
    result = evaluate(Scores(folder / "run"), task)
    assert result.value() == pytest.approx((1 + 2 / log2(4)) / (2 + 1 / log2(3)) / 2)
    assert result.value("AP") == pytest.approx((1 + 2 / 3) / 2 / 2)
    with pytest.raises(InputError, match="No judgment"):
        Search("mine", {"d": "x"}, {"q": "y"}, {"q": {"other": 1}})


def test_bm25_is_that_of_bm25s():
    import bm25s

    documents, query = ["cat cat dog", "dog eel", "cat eel eel elk fox", "fox"], "cat eel"
    peer = bm25s.BM25()
    peer.index([text.split() for text in documents], show_progress=False)
    (ours,) = as_method("bm25").score_all([query], documents)
    assert ours[0] == pytest.approx(peer.get_scores(query.split()), rel=1e-5)


def test_files_of_scores(tiny, tiny_index, run_esa, folder):
    done = run_esa("score", "--pairs", folder / "rated.csv", "--index", tiny_index, "--k", 0)
    expected = tiny.score_pairs([row[:2] for row in RATED])
    lines = done.stdout.splitlines(keepends=True)
    for content in ("".join(lines[::-1]), "score\n" + "\n".join(map(str, expected))):
        (folder / "scores").write_text(content)
        assert evaluate(Scores(folder / "scores"), RATED).scores == pytest.approx(
            expected, abs=1e-7
        )
    (folder / "scores").write_text("".join(lines[1:]))
    with pytest.raises(InputError, match="no score for 1 of 6 pairs"):
        evaluate_all({"mine": Scores(folder / "scores")}, [RATED])


def test_p_values():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert Draws(1.96, np.array([0.96, 2.96])).p_value() == pytest.approx(0.05, abs=1e-4)
    assert Draws.undefined().p_value() is None


@pytest.mark.slow
def test_the_command_sets_methods_side_by_side(tiny, tiny_index, run_esa, folder):
    methods = ["--index", f"all={tiny_index},k=0", "--index", f"{tiny_index},k=5,enrichment=wiki"]
    methods += ["--baseline", "tfidf", "--scores", "mine=run"]
    done = run_esa("eval", "rated.csv", "posts.csv", "beir", *methods, "--out", "out", cwd=folder)
    assert "minus tfidf" in done.stdout and "posts.csv, ten nearest" in done.stdout
    rows = list(csv.DictReader((folder / "out/results.csv").read_text().splitlines()))
    assert len(rows) == 4 * 3 + 1 and rows[1]["method"] == "index k=5 enrichment=wiki"
    gain = compare(tiny, "tfidf", RATED).gain
    assert (float(rows[0]["difference"]), float(rows[0]["difference_low"])) == (
        gain.value,
        gain.low,
    )
    stored = json.loads((folder / "out/results.json").read_text())
    first = stored["methods"]["all"]
    assert first["corpus_fingerprint"] == tiny.index.fingerprint and stored["seed"] == 2014
    assert first["recipe"]["name"] == "paper" and "esa-lucene" in first["versions"]
    assert (
        "the wiki enrichment in its balanced reading"
        in stored["methods"][rows[1]["method"]]["statement"]
    )
    assert r"\toprule" in (folder / "out/results.tex").read_text()
    later = ["--results", "out", "--baseline", "bm25", "--json"]
    joined = json.loads(run_esa("eval", "rated.csv", *later, cwd=folder).stdout)["results"]
    difference = next(row["difference"] for row in joined if row["method"] == "all")
    assert difference == pytest.approx(compare(tiny, "bm25", RATED).gain.value)


def test_finished_results_are_compared_without_their_methods(tiny, tmp_path):
    evaluate_all({"esa": tiny}, [RATED * 9], out=tmp_path)
    joined = Results.load(tmp_path) | evaluate_all({"letters": cosine}, [RATED * 9])
    finished = compare(evaluate(cosine, RATED * 9), evaluate(tiny, RATED * 9)).gain
    ((difference, _),) = joined.differences().values()
    assert vars(difference) == pytest.approx(vars(finished), abs=1e-6)
    with pytest.raises(InputError, match="called 'esa'"):
        joined | evaluate_all({"esa": cosine}, [RATED])
    with pytest.raises(InputError, match="same pairs"):
        evaluate(tiny, RATED).gain_over(evaluate(tiny, RATED[1:]))


def test_numbered_labels_are_no_ratings_and_need_names(tmp_path):
    rows = (
        f'"{n % 2}","Item of news","{text} and a few more words"\n' for n, text in enumerate(TEXTS)
    )
    (path := tmp_path / "news.csv").write_text("".join(rows))
    assert [task.kind for task in load_tasks(path, SetOptions())] == ["neighbours"]
    named = SetOptions(labels={"0": "cat", "1": "car"})
    assert [task.kind for task in load_tasks(path, named)] == ["topics", "neighbours"]


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 25)), min_size=2, max_size=60))
def test_no_text_stands_on_both_sides_of_a_fold(numbers):
    task = Dataset.of("random", [(f"t{a}", f"T{b}", 1) for a, b in numbers])
    for choosing, testing in task.folds(3):
        assert not {*np.array(numbers)[choosing].ravel()} & {*np.array(numbers)[testing].ravel()}


def test_pairs_that_share_few_texts_are_all_tested():
    task = Dataset.of("stars", [(f"q{n // 3}", f"d{n}", n) for n in range(60)])
    assert sum(testing for _, testing in task.folds(3)).tolist() == [1] * 60


def test_tuning_takes_every_task(tiny):
    ids = dict(enumerate(TEXTS * 2))
    search = Search(
        "search",
        {f"d{n}": text for n, text in ids.items()},
        {f"q{n}": LABELS[n % 8] for n in ids},
        {f"q{n}": {f"d{n}": 1} for n in ids},
    )
    tasks = [
        Topics("topics", TEXTS * 2, LABELS * 2),
        Neighbours("near", TEXTS * 2, LABELS * 2),
        search,
    ]
    result = tune(tiny.variant(concepts=1), tasks, folds=2)
    assert [fit.measure for fit in result.fits] == ["accuracy", "P@10", "nDCG@10"]
    assert result.changes["concepts"] > 1 and result.fits[0].before < result.fits[0].after == 1


@pytest.mark.slow
def test_tune_parts_hold_nothing_of_a_report_set(shared):
    def load(name, tuning):
        return load_tasks(name, SetOptions(shared / "gold"), tuning)[0]

    reported = {frozenset(p) for name in ("stsb", "semrel") for p in load(name, False).pairs}
    assert reported & set(map(frozenset, load("semrel:train", False).pairs))
    for name in ("stsb", "semrel"):
        assert not reported & set(map(frozenset, load(name, True).pairs))
    assert load("agnews", True).texts[0].startswith("Fears") and load("agnews", False).texts[
        -1
    ].startswith("EBay")
    with pytest.raises(InputError, match="not for tuning"):
        load("cisi", True)


@pytest.mark.parametrize("name", ["AP", "nDCG@10", "P(rel=2)@5", "IPrec@0.5"])
def test_a_ranking_measure_is_read_as_it_is_written(name):
    assert str(ranking_measure(name)) == name


@pytest.mark.parametrize("name", ["", "P", "ndcg 10", "P(2)@5", "P(x=1)@5", "P@ten", "os.abort()"])
def test_another_name_is_no_measure(name):
    with pytest.raises(InputError, match="no measure"):
        ranking_measure(name)


def test_the_ratings_are_never_taken_for_the_scores(tmp_path):
    rows = [(a, b, rating, -rating, at % 2) for at, (a, b, rating) in enumerate(RATED)]

    def spearman(header, column=""):
        lines = [header, *(",".join(map(str, row[: header.count(",") + 1])) for row in rows)]
        (tmp_path / "scores.csv").write_text("\n".join(lines))
        return evaluate(Scores(tmp_path / "scores.csv", column=column), RATED).spearman

    assert spearman("a,b,rating,mine") == spearman("a,b,score,guess") == pytest.approx(-1)
    assert spearman("a,b,rating,mine,other", "Mine") == pytest.approx(-1)
    with pytest.raises(InputError, match="could be the scores: mine, other"):
        spearman("a,b,rating,mine,other")
    with pytest.raises(InputError, match="own ratings"):
        spearman("a,b,rating")


@pytest.mark.parametrize("measure", ["kendall", "AP"])
def test_a_measure_that_no_set_has_is_refused(measure, tiny_index, run_esa, tmp_path):
    (tmp_path / "rated.csv").write_text("car,train,3\ncat,dog,2\nwar,bank,1\n")
    done = run_esa(
        "eval", tmp_path / "rated.csv", "--index", tiny_index, "--k", 0, "--measure", measure
    )
    assert done.returncode == 1 and measure in done.stderr


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=30))
def test_the_auc_is_scikit_learns(rated):
    scores, ratings = np.array([*rated, (1, False), (2, True)], float).T
    task = Dataset("binary", [("a", "b")] * len(scores), ratings)
    found = task.draws(scores, "auc", resamples=0).value
    assert found == pytest.approx(roc_auc_score(ratings, scores))


def test_binary_ratings_get_a_threshold_that_has_not_seen_its_pairs(tmp_path):
    random = np.random.default_rng(0)
    pairs = [(f"={n}", "b", n % 4 == 0) for n in range(200)]
    methods = {
        "right": lambda a, b: int(a[1:]) % 4 == 0,
        "chance": lambda a, b: random.random(),
        "silent": lambda a, b: 0,
    }
    results = evaluate_all(methods, [Dataset.of("binary", pairs)], out=tmp_path)
    figures = {(row["method"], row["measure"]): row["value"] for row in results.records()}
    assert [figures["right", name] for name in ("auc", "accuracy", "f1")] == [1, 1, 1]
    assert [figures["silent", name] for name in ("auc", "accuracy", "f1")] == [0.5, 0.75, 0.4]
    assert figures["chance", "accuracy"] <= 0.75
    with (tmp_path / "pairs.csv").open() as file:
        first = next(csv.DictReader(file))
    assert (first["text_a"], first["rating"], first["right"]) == ("'=0", "1.0", "1.0")
    assert Results.load(tmp_path).pairs == results.pairs and "<table" in results._repr_html_()
    with pytest.raises(InputError, match="two ratings"):
        evaluate_all(methods, [Dataset.of("graded", RATED)], measure="auc")
