"""Scores stay as they are: on a fixture, and on what a release has stored."""

import json
import tarfile

import pinned
import pytest


@pytest.mark.parametrize(
    "recipe",
    [
        "paper",
        "gabrilovich",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("tuned", "mixture")),
    ],
)
def test_pinned_scores(recipe, tmp_path):
    expected = json.loads(pinned.RECORDED.read_text())[recipe]
    for enrichment, scores in pinned.scores(pinned.build(recipe, tmp_path)).items():
        assert scores == pytest.approx(expected[enrichment], abs=1e-6), enrichment


@pytest.fixture(scope="module")
def released(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(shared / "released" / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "format-1"


@pytest.mark.slow
def test_what_was_released_opens_with_its_scores(released, run_esa, run_tsa):
    cases = json.loads((released / "expected.json").read_text())
    assert {case["command"][0] for case in cases} == {"esa", "tsa"}
    for case in cases:
        program, *arguments = case["command"]
        if program == "tsa":
            arguments += ["--match", "mean"]  # The release's default.
        done = {"esa": run_esa, "tsa": run_tsa}[program](*arguments, cwd=released)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)[0]["score"] == pytest.approx(case["score"], abs=1e-6), case
