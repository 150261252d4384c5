"""Scores stay as they are: on a fixture, and on what a release has stored."""

import json
import shutil
import tarfile

import pinned
import pytest

from esa_lucene import ESA, Collection, Index, collect


def assert_pinned(recipe, index):
    expected = json.loads(pinned.RECORDED.read_text())[recipe]
    for enrichment, scores in pinned.scores(index).items():
        assert scores == pytest.approx(expected[enrichment], abs=1e-6), enrichment


@pytest.mark.parametrize("recipe", ["paper", "gabrilovich"])
def test_pinned_scores(recipe, tmp_path):
    assert_pinned(recipe, pinned.build(recipe, tmp_path))


@pytest.mark.slow
def test_pinned_scores_of_tuned(tuned):
    assert_pinned("tuned", tuned.index.folder)


@pytest.fixture(scope="module", params=["format-1", "format-2", "format-3"])
def released(request, shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(shared / "released" / f"{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / request.param


@pytest.mark.slow
def test_what_was_released_opens_with_its_scores(released, run_esa, run_tsa):
    cases = json.loads((released / "expected.json").read_text())
    assert {case["command"][0] for case in cases} == {"esa", "tsa"}
    for case in (case for case in cases if "tuned" not in case["command"]):
        program, *arguments = case["command"]
        if program == "tsa" and released.name == "format-1":
            arguments += ["--match", "mean"]  # That release's default.
        done = {"esa": run_esa, "tsa": run_tsa}[program](*arguments, cwd=released)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)[0]["score"] == pytest.approx(case["score"], abs=1e-6), case


@pytest.mark.slow
@pytest.mark.usefixtures("miniature_wordnet")
@pytest.mark.parametrize("released", ["format-1", "format-2"], indirect=True)
def test_a_released_tuned_index_and_its_collection_get_todays_recipe(released, run_esa, tmp_path):
    before = Index.open(released / "tuned")
    first, again = (run_esa("score", "war", "peace", "--index", before.folder) for _ in range(2))
    assert "Updating the index" in first.stderr and not again.stderr
    assert first.stdout == again.stdout and float(first.stdout) > 0.1
    with ESA.open(before.folder) as esa:
        esa.index.check()
        assert esa.index.articles == before.articles and esa.index.pages == before.pages
        assert {"article", "synset", "topic", "word"} == {c.kind for c in esa.identities()}
        assert esa.explain("A band played in the park.", "A concert in a park.").percentile > 95
    if released.name == "format-1":
        return
    done = run_esa("search", "election results", "--collection", released / "collection")
    assert "Updating the collection" in done.stderr and "Words: " in done.stdout
    collect(shutil.copy(released / "documents.jsonl", tmp_path), tmp_path / "new", before.folder)
    with Collection.open(released / "collection") as old, Collection.open(tmp_path / "new") as new:
        assert len(old) == 200 and old.ids() == new.ids()
        assert [old.document(id) for id in old.ids()] == [new.document(id) for id in new.ids()]
        assert old.search("election results") == new.search("election results")
        old.add({"id": "new", "text": "war"})
        assert set(old.ids()) == {*new.ids(), "new"}


@pytest.mark.slow
@pytest.mark.parametrize("released", ["format-3"], indirect=True)
def test_a_released_collection_keeps_its_fields(released):
    records = list(map(json.loads, (released / "documents.jsonl").read_text().splitlines()))
    with Collection.open(released / "collection") as old:
        assert {id: old.document(id).text for id in old.ids()} == {
            r["id"]: r["text"] for r in records
        }
        short = {record["id"] for record in records if record["size"] < 100}
        assert {hit.id for hit in old.search("dies", where="size<100")} <= short != set()
