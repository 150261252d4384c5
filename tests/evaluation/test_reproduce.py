"""Whole reproductions on small corpora."""

import csv
import io
import json
import os
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from scipy import stats

from esa_lucene import ESA, Index, InputError, StoreError, build_index
from esa_lucene.evaluation import load_dataset
from esa_lucene.reproduce import reproduce
from esa_lucene.reproduce.run import FILES
from esa_lucene.resources.download import DownloadError

DUMP = "wikipedia-051105-preprocessed.tar.bz2"
TOPICS = {
    "Car": "car road engine wheel train fuel",
    "Train": "train rail engine station road",
    "Tiger": "tiger cat jungle stripe animal",
    "Cat": "cat pet animal dog tiger",
    "Bank": "bank money credit station",
    "War": "war army peace fuel money",
}
RATED = (
    b"car,train,8\ntiger,cat,9\nbank,money,8.5\ncar,cat,1\nwar,dog,2\nrail,engines,6\nwar,rail,3\n"
)


def articles(seed=0):
    """Of about 130 and 260 unique words, so that K=100 and K=200 exist and differ."""
    choose = random.Random(seed)
    for number, (title, words) in enumerate(TOPICS.items()):
        filler = [f"w{n}" for n in choose.sample(range(900), 260 if number % 3 else 130)]
        lead = (
            f"The {title} is about {words}. It is {' '.join(choose.choices(words.split(), k=9))}."
        )
        yield title, f"{lead} More is {' '.join(filler)}."


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gold")
    files = {
        "wordsim353/combined.csv": b"Word 1,Word 2,Human\n" + RATED,
        "mturk287/Mtruk.csv": b"road,wheel,4\npet,army,1\nrail,station,5\n",
        "men/MEN_dataset_natural_form_full": b"car road 40\ncat pet 45\ncar pet 3\nwar bank 9\n",
        "sts2012/STS.input.surprise.OnWN.txt": b"road car\tengine\na cat\tmoney\nwar\tan army\n",
        "sts2012/STS.gs.surprise.OnWN.txt": b"4\n0\n3\n",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "small.jsonl"
    path.write_text("".join(json.dumps({"title": t, "text": x}) + "\n" for t, x in articles()))
    return path


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, corpus, gold, run_esa):
    out = tmp_path_factory.mktemp("report")
    (out / "notes.txt").write_text("mine")
    options = ["--corpus", corpus, "--gold", gold, "--out", out]
    done = run_esa("reproduce", *options, env={**os.environ, "ESA_THREADS": "3"})
    assert done.returncode == 0, done.stderr
    return out, done


@pytest.mark.slow
def test_with_no_corpus_the_papers_dump_is_fetched_and_checked(server, gold, tmp_path):
    with pytest.raises(DownloadError, match=r"--corpus FILE.*--corpus wikipedia:simple --out"):
        reproduce(tmp_path / "out", gold=gold)
    pages = "".join(
        f'<page id="{number}" orglength="1" newlength="1" stub="0"><title>{title}</title>'
        f"<text>{text}</text></page>\n"
        for number, (title, text) in enumerate(articles(), 1)
    )
    xml = f"<mediawiki>\n{pages}</mediawiki>".encode()
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:bz2") as archive:
        member = tarfile.TarInfo("20051105_pages_articles.hgw.xml")
        member.size = len(xml)
        archive.addfile(member, io.BytesIO(xml))
    server.files[DUMP] = buffer.getvalue()
    results = reproduce(tmp_path / "out", gold=gold, ks=[100], stemming=False).results
    assert results["corpus"]["is_the_papers"]
    assert list(results["tables"]["paper_check"][0].values()) == [100, "N", 6, 438379, "differs"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "context"), [("table2", "literal"), ("table2_balanced", "balanced")]
)
def test_table2_holds_the_librarys_correlations(first_run, gold, name, context):
    out, _ = first_run
    rows, rated = read_csv(out / f"{name}.csv"), load_dataset("wordsim353", gold)
    assert list(rows[0]) == ["K", "N", "ESA", "ESA_CEWN", "ESA_CEWiki", "ESA_CEWikiDef"]
    assert [(row["K"], row["N"]) for row in rows] == [("100", "6"), ("200", "4")]
    for row in rows:
        with ESA.open(out / "index", int(row["K"])) as esa:
            scores = [
                esa.score_pairs(rated.pairs, enrichment, context)
                for enrichment in ("none", "wordnet", "wiki", "wikidef")
            ]
        expected = [stats.spearmanr(own, rated.ratings)[0] for own in scores]
        assert list(map(float, list(row.values())[2:])) == pytest.approx(expected, abs=1e-6)
    exported = [
        row[f"K=200 ESA_CEWikiDef {context}"] for row in read_csv(out / "pairs_wordsim353.csv")
    ]
    assert list(map(float, exported)) == scores[-1].tolist()


@pytest.mark.slow
def test_the_report_says_what_it_is_and_what_it_lacks(first_run):
    out, done = first_run
    assert "small.jsonl" in done.stdout and "(0.743)" in done.stdout
    page = (out / "report.html").read_text()
    for text in ("replication on other data", "Lee50 was not at hand", "in 3 rows of 4"):
        assert text in page
    assert "weight was chosen on WordSim-353" in " ".join(done.stdout.split())
    assert read_csv(out / "claims_size.csv")[0]["verdict"] == "not measured"
    engines = read_csv(out / "pairs_wordsim353.csv")[5]
    assert float(engines["K=200 ESA"]) == 0 < float(engines["K=200 ESA stemming=True"])
    assert (out / "notes.txt").read_text() == "mine"
    others = {path.name for path in out.glob("[!.]*")} - set(FILES)
    assert others == {"index", "index-stemmed", "notes.txt", "report.html", "results.json"}
    assert not (out / "paper_check.csv").exists()


@pytest.mark.slow
def test_the_script_on_one_thread_writes_the_same_files(first_run, gold, tmp_path):
    out, _ = first_run
    script = Path(__file__).parents[2] / "eval" / "reproduce_paper.py"
    options = ["--index", out / "index", "--stemmed-index", out / "index-stemmed", "--gold", gold]
    done = subprocess.run(
        [sys.executable, script, *options, "--out", tmp_path, "--json"],
        env={**os.environ, "ESA_THREADS": "1"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == json.loads((out / "results.json").read_bytes())
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (out / path.name).read_bytes(), path.name


@pytest.mark.slow
def test_an_index_is_reused_only_for_the_same_corpus(corpus_of, gold, tmp_path):
    def run(seed, **options):
        source = corpus_of(articles(seed))
        reproduce(tmp_path / "out", corpus=[source], gold=gold, ks=[200], stemming=False, **options)
        return Index.open(tmp_path / "out" / "index")

    first = run(0)
    assert run(0).data == first.data
    other = run(1)
    assert other.fingerprint != first.fingerprint
    with pytest.raises(StoreError, match="left alone"):
        run(0, index=other.folder)
    assert Index.open(other.folder).data == other.data


@pytest.mark.slow
def test_the_search_chooses_by_the_tune_sets(first_run, gold, tmp_path):
    results = reproduce(tmp_path, index=first_run[0] / "index", gold=gold, search=True).results
    trials = results["tables"]["search_literal"]
    chosen = next(row for row in results["tables"]["literal_readings"])
    once = {
        row["settings"]: -1 if row["mean"] is None else row["mean"]
        for row in trials
        if row["method"] == chosen["method"] and "word_repeats" not in row["settings"]
    }
    assert len(once) > 6 and once[chosen["settings"]] == max(once.values())
    assert "Stemming is not measured" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_a_corpus_too_small_for_any_figure_still_gives_a_report(corpus_of, gold, tmp_path, run_esa):
    source = corpus_of({"Quark": "A quark is small."})
    done = run_esa(
        "reproduce", "--corpus", source, "--k", 0, "--gold", gold, "--out", tmp_path / "out"
    )
    assert done.returncode == 0 and "Not measured" in done.stdout
    results = json.loads((tmp_path / "out/results.json").read_bytes(), parse_constant=pytest.fail)
    assert results["tables"]["table2"] == []
    assert {row["verdict"] for row in results["tables"]["claims_size"]} == {"not measured"}


@pytest.mark.slow
def test_mistakes_are_found_before_the_build(corpus, gold, first_run, tmp_path):
    out = tmp_path / "out"
    with pytest.raises(InputError, match="WordSim-353 needs"):
        reproduce(out, corpus=[corpus], gold=tmp_path)
    plain = build_index([corpus], tmp_path / "plain").folder
    with pytest.raises(InputError, match="not built as English Wikipedia"):
        reproduce(out, index=plain, gold=gold)
    with pytest.raises(InputError, match="not the stemmed twin"):
        reproduce(out, index=first_run[0] / "index", stemmed_index=plain, gold=gold)
    out.mkdir()
    (out / "table2.csv").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        reproduce(out, corpus=[corpus], gold=gold)
    assert [path.name for path in out.iterdir()] == ["table2.csv"]
