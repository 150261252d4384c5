import csv
import json

import numpy as np
import pytest

from esa_lucene import InputError
from esa_lucene.evaluation import Estimate
from esa_lucene.report import Figure, Report, Section, Table

NASTY = r"=<script>$\oops{_}$ & 5%"


def write(out, *parts, results=None, owner="report"):
    return (
        Report(out, owner, []).write(NASTY, [Section(NASTY, [NASTY, *parts])], results or {}).page
    )


def table(name="scores", value=0.5):
    rows = [[NASTY, 12345, Estimate(value, 0.25, 0.75)], ["[b]", None, Estimate(None)]]
    return Table(name, NASTY, ["word", "N", "rho"], rows)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_every_format_keeps_text_as_text_and_repeats_exactly(tmp_path):
    figure = Figure("plot", NASTY, lambda canvas: canvas.subplots().set_title(NASTY), (3, 2))
    results = {"undefined": np.nan, "scores": np.array([0.5, np.inf]), 200: Estimate(0.5)}
    for name in ("first", "second"):
        page = write(tmp_path / name, table(), figure, results=results).read_text()
    files = contents(tmp_path / "first")
    assert files == contents(tmp_path / "second")
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert 'src="data:image/png;base64,' in page and "http" not in page.split("base64")[0]
    assert files["plot.pdf"].startswith(b"%PDF") and files["plot.png"].startswith(b"\x89PNG")
    latex = files["scores.tex"].decode()
    assert r"\$\textbackslash{}oops\{\_\}\$ \& 5\% & 12,345 & 0.500 {[}0.250, 0.750{]} \\" in latex
    header, first, second = csv.reader(files["scores.csv"].decode("utf-8-sig").splitlines())
    assert header == ["word", "N", "rho", "rho low", "rho high"]
    assert not first[0].startswith("=") and first[1:] == ["12345", "0.5", "0.25", "0.75"]
    assert second == ["[b]", "", "", "", ""]
    assert json.loads(files["results.json"]) == {
        "undefined": None,
        "scores": [0.5, None],
        "200": {"value": 0.5, "low": None, "high": None},
    }


def test_a_new_report_replaces_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, table(), table("old"))
    report = Report(tmp_path, "report", ["old.csv", "old.tex"])
    (tmp_path / "old.tex").write_text("edited")
    report.write("", [Section("", [table(value=0.625)])], {})
    assert "0.625" in (tmp_path / "scores.csv").read_text()
    assert not (tmp_path / "old.csv").exists()
    assert (tmp_path / "old.tex").read_text() == "edited"
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["scores.csv", "results.json", "report.html"])
@pytest.mark.parametrize("earlier_report", [False, True])
def test_a_users_file_is_never_overwritten(tmp_path, name, earlier_report):
    if earlier_report:
        write(tmp_path, table())
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} was not written by this command"):
        write(tmp_path, table())
    assert contents(tmp_path) == before


def test_another_commands_report_is_left_alone(tmp_path):
    write(tmp_path, owner="other")
    with pytest.raises(InputError, match="left alone"):
        write(tmp_path)


def test_a_failure_leaves_the_old_report(tmp_path):
    write(tmp_path, table())
    before = contents(tmp_path)
    with pytest.raises(ZeroDivisionError):
        write(tmp_path, table(value=0.6), Figure("plot", "", lambda canvas: 1 / 0))
    assert contents(tmp_path) == before


def test_out_must_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a folder"):
        Report(tmp_path / "file" / "report", "report", [])
