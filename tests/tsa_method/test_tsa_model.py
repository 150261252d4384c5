import csv
import itertools
import json
import pickle
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas
import pytest

from esa_lucene import ESAError, InputError, StoreError, build_index
from tsa import TSA, ESAConcepts, build_model
from tsa.matching import excess_shares
from tsa.reproduce import reproduce

WORDS = ["war", "peace", "banana", "jungle", "battle", "absence", "engine", "zzz", ""]


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    """Peace follows war by three days; the other concepts come at random."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("news") / "news.jsonl"
    wars = random.random(200) < 0.15
    with path.open("w") as file:
        for day in range(200):
            others = [word for word in ("banana", "tiger", "car train") if random.random() < 0.2]
            texts = [
                "war" * int(wars[day]),
                "peace" * int(day > 2 and wars[day - 3]),
                " ".join(others),
            ]
            when = str(date(1890, 1, 1) + timedelta(day))
            file.writelines(json.dumps({"date": when, "text": text}) + "\n" for text in texts)
    return path


@pytest.fixture(scope="module")
def tsa(news, tiny_index, tmp_path_factory):
    out = tmp_path_factory.mktemp("tsa") / "model"
    return TSA.open(build_model(news, ESAConcepts(tiny_index, 0), out).folder)


def run_tsa(*arguments, **options):
    command = [sys.executable, "-m", "tsa", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_time_relates_words_that_share_no_concept(tsa):
    (match,) = tsa.explain("battle", "absence", shift=5).matches
    assert (match.concept_a, match.concept_b, match.lag) == ("War", "Peace", 3)
    assert match.q > 0.95 and match.share == pytest.approx(
        (match.q - match.chance) / (1 - match.chance)
    )
    assert tsa.relatedness("battle", "absence", shift=5, control="shuffled") < 0.5
    assert tsa.relatedness("battle", "absence", shift=5, control="shared") == 0


def test_only_concepts_that_appear_count(tsa):
    assert sorted(tsa.repository.titles_of(tsa.supports(["engine"])[0].concepts)) == [
        "Car",
        "Train",
    ]
    assert tsa.relatedness("deposit", "deposit") == 0 and "3 dated" in tsa.why_empty("deposit")


def test_the_scores_by_hand(tsa):
    assert tsa.relatedness("war", "peace", match="sum") == 2
    assert tsa.relatedness("war", "peace") == 1
    static = tsa.repository.esa.relatedness("war", "peace")
    assert tsa.relatedness("war", "peace", match="weighted") == pytest.approx(static)
    assert tsa.relatedness("war", "peace", match="combined") == pytest.approx(
        (static**0.5 + 0.3) / 1.3
    )


@pytest.mark.parametrize("measure", ["correlation", "dtw"])
@pytest.mark.parametrize("match", ["excess", "mean", "sum", "weighted", "combined"])
def test_symmetry_and_shares(tsa, measure, match):
    own = tsa.variant(measure=measure, match=match, shift=2)
    scores = own.score_pairs(itertools.product(WORDS, WORDS)).reshape(len(WORDS), -1)
    assert (scores == scores.T).all()
    why = own.explain("war engine", "peace jungle")
    assert why.static_share + sum(m.share for m in why.matches) == pytest.approx(why.score)


def test_pickles_and_bad_settings(tsa):
    assert pickle.loads(pickle.dumps(tsa.variant(shift=3))).relatedness("battle", "absence") > 0.95
    with pytest.raises(InputError, match="'constant' or"):
        tsa.variant(weighting="cubic")


def test_a_model_follows_its_index_and_notices_a_change(news, corpus_of, tmp_path):
    home, moved = tmp_path / "home", tmp_path / "moved"
    build_index(corpus_of({"War": "battle", "Ink": "pen"}), home / "index")
    build_model(news, home / "index", home / "model")
    shutil.move(home, moved)
    assert TSA.open(moved / "model").relatedness("battle", "war") == 1
    build_index(corpus_of({"Peace": "battle", "Ink": "pen"}), moved / "index")
    with pytest.raises(StoreError, match=r"index.*has changed.*tsa build"):
        TSA.open(moved / "model")


def test_a_failed_build_keeps_the_model_and_damage_is_found(news, tsa, tmp_path):
    model = build_model(news, tsa.repository, tmp_path / "model").folder
    (tmp_path / "bad.jsonl").write_text(news.read_text() + "{")
    with pytest.raises(InputError, match="line 601"):
        build_model(tmp_path / "bad.jsonl", tsa.repository, model)
    assert TSA.open(model).relatedness("war", "peace") == 1
    (counts,) = model.glob("data-*/series/data.npy")
    counts.write_bytes(counts.read_bytes()[:-1] + b"\x01")
    with pytest.raises(StoreError, match="damaged"):
        TSA.open(model)


@pytest.mark.slow
def test_tags_as_concepts_from_the_command_line(news, tmp_path):
    (tmp_path / "tags.txt").write_text("soldier, war\ndove peace\n")
    run_tsa("build", news, "--tags", "tags.txt", "--out", "model", cwd=tmp_path)
    options = ["--model", "model", "--shift", 4, "--json"]
    why = json.loads(
        run_tsa("explain", "soldier", "dove", *options, "--plot", "a.png", cwd=tmp_path)
    )
    assert [(m["concept_a"], m["concept_b"], m["lag"]) for m in why["matches"]] == [
        ("war", "peace", 3)
    ]
    scored = run_tsa("score", "--pairs", "-", *options, input="soldier,dove\n", cwd=tmp_path)
    assert json.loads(scored)[0]["score"] == why["score"]
    run_tsa("plot", "war", "dove", "--model", "model", "--out", "b.svg", cwd=tmp_path)
    assert (tmp_path / "a.png").read_bytes()[1:4] == b"PNG"
    assert "Share of the day's documents" in (tmp_path / "b.svg").read_text()


def test_sampled_pairs_met_in_the_text(news):
    rows = list(csv.reader(run_tsa("sample-pairs", news, "--count", 3).splitlines()))
    assert len({frozenset(row[:2]) for row in rows[1:]}) == 3
    assert {word for row in rows[1:] for word in row[:2]} <= {"banana", "tiger", "car", "train"}


@pytest.mark.slow
def test_the_report_sets_every_figure_beside_its_controls(tsa, tmp_path):
    pairs = list(itertools.combinations(WORDS[:6], 2))
    (tmp_path / "wordsim353").mkdir()
    tsa = tsa.variant(shift=3)
    ratings = tsa.score_pairs(pairs)
    lines = (f"{a},{b},{rating}\n" for (a, b), rating in zip(pairs, ratings, strict=True))
    (tmp_path / "wordsim353/combined.csv").write_text("".join(lines))
    done = reproduce(tsa, tmp_path / "out", tmp_path)
    default = next(row for row in done.results["tables"]["results"] if "default" in row["method"])
    assert default["Spearman"]["value"] == pytest.approx(1)
    assert default["dates shuffled"]["value"] and default["shared concepts alone"]["value"] < 1
    linear = {run["method"]: run["pearson"] for run in done.results["runs"]}
    assert linear["TSA control=shuffled"] < 0.95 < linear["TSA"]
    assert len(done.results["tables"]["measures"]) == 12
    assert "replication on other data" in done.page.read_text()
    assert (tmp_path / "out/war_and_peace.pdf").exists()


@pytest.mark.slow
def test_info_counts_what_the_model_holds(tsa):
    details = json.loads(run_tsa("info", "--model", tsa.stored.folder, "--json"))
    assert (details["bins"], details["records"]["used"]) == (200, 600)
    assert "200 days from 1890-01-01 to 1890-07-19" in run_tsa("info", "--model", tsa.stored.folder)


def test_apostrophes_and_a_users_own_repository(tsa, news, tmp_path):
    assert tsa.relatedness("war’s", "peace") == tsa.relatedness("war's", "peace") == 1

    class Initials:
        def titles(self):
            return ["war", "peace"]

        def transform(self, texts):
            return np.array([[text[0] == "w", text[0] == "p"] for text in texts], float)

    model = build_model(news, Initials(), tmp_path / "model").folder
    assert TSA.open(model, Initials(), shift=3).relatedness("w", "p") > 0.95


def test_each_missing_match_counts_a_quarter():
    shares = excess_shares(np.array([1, 0.6]), np.array([0, 0.2]), 10)
    assert shares == pytest.approx(np.array([1, 0.4 / 0.8]) / (2 + 8 / 4))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the process's mapped files")
def test_closing_releases_the_models_files(news, tiny_index, tmp_path):
    folder = build_model(news, ESAConcepts(tiny_index, 0), tmp_path / "closed").folder

    def is_mapped():
        return str(folder) in Path("/proc/self/maps").read_text()

    with TSA.open(folder) as opened:
        assert opened.passages("war", 1) and is_mapped()
    assert not is_mapped()
    with pytest.raises(ESAError, match="This TSA is closed"):
        opened.passages("war", 1)


def test_a_model_from_a_data_frame_and_an_open_index(tsa, news, tiny, run_esa, tmp_path):
    frame = pandas.read_json(news, lines=True)
    assert frame.date.dtype.kind == "M"
    folder = build_model(frame, tiny, tmp_path / "news").folder
    with TSA.open(folder) as model:
        why = model.explain("war", "peace", shift=3)
        assert why.score == tsa.relatedness("war", "peace", shift=3) > 0
        assert repr(why).startswith("war ~ peace: ") and "<table" in why._repr_html_()
    assert tiny.relatedness("car", "train") > 0  # The model closes only its own copy.

    (tmp_path / "rated.csv").write_text("war,peace,9\ncar,train,7\nwar,banana,1\n")
    run_esa("eval", "rated.csv", "--index", "time=news,shift=3", "--out", "results", cwd=tmp_path)
    stored = json.loads((tmp_path / "results/results.json").read_text())
    (scores,), methods = stored["pairs"].values(), stored["methods"]
    assert scores["time"][0] == why.score
    assert scores["ESA of time"][0] == tiny.relatedness("war", "peace")
    assert "shift=3" in methods["time"]["statement"] and methods["time"]["kind"] == "tsa"
    assert "from tiny.jsonl" in methods["ESA of time"]["statement"]
    assert "cut at 1,000 concepts" in methods["ESA of time"]["statement"]
