"""The manual's examples run as they stand."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import esa_lucene.__main__
import tsa.__main__
from esa_lucene import ESA
from esa_lucene.base.machine import cache_folder
from esa_lucene.resources.wordnet import all_synsets
from tsa import TSA

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RESULTS = ROOT / "eval/results"
PEERS = ("MiniLM", "WordLlama", "Lucene 3.6", "bm25s")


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
    all_synsets()  # What comes from WordNet alone is shared with the other tests.
    (folder / "cache").mkdir()
    (folder / "cache/from-wordnet").symlink_to(cache_folder() / "from-wordnet")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ESA_CACHE", str(folder / "cache"))
        patch.delenv("ESA_INDEX", raising=False)
        yield folder, run_esa("demo", cwd=folder), run_tsa("demo", "--json", cwd=folder)


@pytest.mark.slow
def test_both_demos(demos):
    folder, of_esa, of_tsa = demos
    assert "not Wikipedia" in of_esa.stdout and "ESA_CEWikiDef" in of_esa.stdout
    with ESA.open(folder / "indexes/demo") as esa:
        assert esa.relatedness("car", "train") > esa.relatedness("car", "banana")
    assert json.loads(of_tsa.stdout)["wordsim353"]["ESA"] > 0.6
    assert TSA.open(folder / "indexes/sotu").relatedness("war", "peace") > 0


@pytest.mark.slow
def test_the_demo_shows_what_its_commands_print(demos, run_esa):
    shown = re.findall(r"^\$ esa (.*)\n((?:.+\n)+)", demos[1].stdout, re.M)
    assert len(shown) == 3 and "A negation" in shown[1][1] and "central bank" in shown[2][1]
    for command, output in shown:
        assert run_esa(*shlex.split(command), cwd=demos[0]).stdout == output


@pytest.mark.slow
def test_the_starter_is_built_once_and_named(demos, run_esa, tmp_path):
    cache, later = demos[0] / "cache", run_esa("eval", "wordsim353", "--json", process=True)
    assert "Building the starter" in demos[1].stderr and "Building" not in later.stderr
    assert f"starter index in {cache}" in later.stderr
    assert json.loads(later.stdout)["spearman"] > 0.75
    refused = run_esa("reproduce", "--index", cache / "starter-1", "--out", tmp_path / "report")
    assert "not built as English Wikipedia" in refused.stderr


@pytest.mark.slow
def test_the_python_examples(demos, monkeypatch):
    assert blocks("python")
    monkeypatch.chdir(demos[0])
    for code in blocks("python"):
        exec(code, {})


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
    helps = [own.help for app in apps.values() for own in get_command(app).commands.values()]
    examples = list(map(shlex.split, re.findall("Example: (.*)", "\n".join(helps))))
    assert examples
    for program, name, *arguments in COMMANDS + examples:
        parameters = get_command(apps[program]).commands[name].params
        known = {option for each in parameters for option in each.opts + each.secondary_opts}
        assert {word for word in arguments if word.startswith("--")} <= known, name


def links(page):
    pattern = (
        r'href="([^"#:]*)#?([^":]*)"' if page.suffix == ".html" else r"\]\(([^)#]*)#?([^)]*)\)"
    )
    return re.findall(pattern, page.read_text())


def test_links_lead_to_files_and_headings():
    for page in [*PAGES, ROOT / "CHANGELOG.md", *RESULTS.rglob("*.md"), *RESULTS.rglob("*.html")]:
        for path, heading in links(page):
            target = page.parent / (path or page.name)
            assert target.exists(), (page.name, path)
            if heading:
                titles = re.findall("^#+ (.*)", (text := target.read_text()).lower(), re.M)
                anchors = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
                assert heading in anchors or f'id="{heading}"' in text, (page.name, path, heading)


def table_rows(text):
    lines = (line for line in text.splitlines() if line.startswith("|"))
    return [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in lines]


def measured(page, row, column):
    """The first figure of a cell, in the first table that has its row and its column."""
    for table in (RESULTS / page).read_text().split("\n\n"):
        header, *rows = table_rows(table) or [[]]
        for cells in rows:
            if column in header and row in " | ".join(cells):
                return cells[header.index(column)].split()[0]
    raise LookupError((page, row, column))


ENGLISH = "everyday.md", ["`tuned`", "With the encoder", "MiniLM"]
SPANISH = "spanish.md", ["tuned", None, "Multilingual MiniLM"]
HEADLINES = {
    "Words": ("WordSim-353", *ENGLISH),
    "Sentences": ("STS-B test", *ENGLISH),
    "Documents": ("Lee50", *ENGLISH),
    "Topics from their names": ("AG News, topic", *ENGLISH),
    "Requests, from the labels' names": ("BANKING77 | Names", *ENGLISH),
    "Requests, from five examples a label": ("BANKING77 | 5 examples", *ENGLISH),
    "Search in an FAQ": ("StackFAQ | First hit", *ENGLISH),
    "Whether an FAQ has the answer": ("StackFAQ | AUC", *ENGLISH),
    "Search in medical abstracts": ("nfcorpus", *ENGLISH),
    "Search in library science": ("CISI", *ENGLISH),
    "Spanish words": ("words-es", *SPANISH),
    "Spanish sentences": ("stsb-es", *SPANISH),
}


@pytest.mark.parametrize("task", HEADLINES)
def test_the_readmes_accuracy_is_that_of_the_results(task):
    (cells,) = (own for own in table_rows(PAGES[0].read_text()) if own[0] == task)
    row, page, columns = HEADLINES[task]
    assert cells[2:] == [measured(page, row, column) if column else "" for column in columns]


def test_the_readmes_speed_is_that_of_the_results():
    results, rows = (RESULTS / "speed.md").read_text(), table_rows(PAGES[0].read_text())
    ratios = [(peer, cells[2]) for cells in rows if (peer := cells[1]) in PEERS]
    assert len(ratios) > 3 and all(f"{peer}: {ratio} times" in results for peer, ratio in ratios)


def test_the_readmes_replication_is_that_of_the_results():
    with (RESULTS / "esa/table2_beside_paper.csv").open() as file:
        at_200 = {row["source"]: row for row in csv.DictReader(file) if row["K"] == "200"}
    shown = {cells[0]: cells[1:] for cells in table_rows(PAGES[0].read_text())}
    for method, source, column in [
        ("ESA", "literal", "ESA"),
        ("With definitions, literal", "literal", "ESA_CEWikiDef"),
        ("With definitions, balanced", "balanced", "ESA_CEWikiDef"),
    ]:
        assert shown[method][0] == f"{float(at_200[f'this run, {source}'][column]):.3f}"
        assert shown[method][1] in ("", at_200["the paper"][column])


def test_the_citation_has_this_version():
    assert f"version: {esa_lucene.__version__}\n" in (ROOT / "CITATION.cff").read_text()
