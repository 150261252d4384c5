"""The manual's examples run as they stand."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import esa_lucene.__main__
import tsa.__main__
from esa_lucene import ESA
from tsa import TSA

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    return [code for page in PAGES for code in re.findall(pattern, page.read_text(), re.M | re.S)]


COMMANDS = [
    shlex.split(line, comments=True)
    for code in blocks("sh")
    for line in code.splitlines()
    if line.startswith(("esa ", "tsa "))
]


@pytest.fixture(scope="module")
def demos(run_esa, run_tsa, tmp_path_factory):
    """A folder where both demos have run, and what they printed."""
    folder = tmp_path_factory.mktemp("demos")
    files = {"a.txt": "a car", "b.txt": "a train", "pairs.csv": "car,train\n"}
    files |= {"notes/storm.txt": "A storm hit the coast.", "notes/loan.txt": "The bank lends."}
    (folder / "notes").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder, run_esa("demo", cwd=folder), run_tsa("demo", "--json", cwd=folder)


@pytest.mark.slow
def test_both_demos(demos):
    folder, of_esa, of_tsa = demos
    assert "not Wikipedia" in of_esa.stdout and "ESA_CEWikiDef" in of_esa.stdout
    with ESA.open(folder / "indexes/demo") as esa:
        assert esa.relatedness("car", "train") > esa.relatedness("car", "banana")
    assert json.loads(of_tsa.stdout)["wordsim353"]["ESA"] > 0.6
    assert TSA.open(folder / "indexes/sotu").relatedness("war", "peace") > 0


@pytest.mark.slow
def test_the_python_examples(demos):
    assert blocks("python")
    for code in blocks("python"):
        done = subprocess.run([sys.executable, "-c", code], cwd=demos[0], capture_output=True)
        assert done.returncode == 0, (code, done.stderr.decode())


@pytest.mark.slow
def test_the_commands_on_the_demos(demos, run_esa, run_tsa):
    runnable = [c for c in COMMANDS if {"indexes/demo", "indexes/sotu", "indexes/notes"} & set(c)]
    assert runnable
    for program, *arguments in runnable:
        done = {"esa": run_esa, "tsa": run_tsa}[program](*arguments, cwd=demos[0])
        assert done.returncode == 0, (arguments, done.stderr)


@pytest.mark.slow
def test_the_manual_shows_real_output(demos, run_esa):
    command, _, shown = blocks("console")[0].partition("\n")
    assert run_esa(*shlex.split(command)[2:], cwd=demos[0]).stdout == shown


def test_every_command_shown_has_its_options():
    apps = {"esa": esa_lucene.__main__.app, "tsa": tsa.__main__.app}
    for program, name, *arguments in COMMANDS:
        parameters = get_command(apps[program]).commands[name].params
        known = {option for each in parameters for option in each.opts + each.secondary_opts}
        assert {word for word in arguments if word.startswith("--")} <= known, name


def test_links_lead_to_files_and_headings():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for path, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (path or page.name)
            assert target.exists(), (page.name, path)
            if heading:
                titles = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
                anchors = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
                assert heading in anchors, (page.name, path, heading)
