import contextlib
import gc
import importlib
import io
import json
import logging
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pinned
import pytest
from filelock import FileLock
from hypothesis import settings

from esa_lucene import ESA, Index, build_index, start_java
from esa_lucene.base.progress import log
from esa_lucene.index.language import notices
from esa_lucene.resources import wordnet

gc.set_threshold(200_000)  # As the commands do, which shortens the builds.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each command would compile the source anew.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # A core for each worker.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"

TINY_WIKIPEDIA = {
    "Car": "A car is a road vehicle with four wheels and an engine. Most cars burn fuel. "
    "A driver steers the car along the road, and a train is often faster.",
    "Train": "A train is a rail vehicle pulled by an engine. It carries passengers and freight. "
    "The train runs on a railway track between one station and the next.",
    "Road": "A road is a paved way for a car, a bus or a bicycle. Traffic follows the road "
    "from town to town.",
    "Tiger": "The tiger is a large striped cat of Asia. It hunts deer in the jungle. "
    "Each tiger is a lone predator.",
    "Cat": "The cat is a small furry animal kept as a pet. It hunts mice. "
    "The lion and the tiger are its wild relatives.",
    "Dog": "The dog is a loyal animal kept as a pet. A dog barks and may chase a cat.",
    "War": "War is armed conflict between states. An army fights each battle until a treaty "
    "brings peace.",
    "Peace": "Peace is the absence of war and violence. A treaty between states may keep peace.",
    "Bank": "A bank keeps money and lends it as credit. The bank pays interest on each deposit.",
    "Money": "Money is what people pay with: coins, notes and bank deposits. Oil and stock are "
    "sold for money.",
    "Banana": "A banana is a long yellow fruit. It is sweet food that grows in the tropics.",
    "Engine": "An engine burns fuel.",
    "Mercury": "Mercury may refer to:\nMercury, a planet\nMercury, a metal",
    "Listening": "Listening is paying attention to sound. People listen to music.",
    "List of cats": "A list of every cat, tiger and lion that was ever named in a book.",
    "1999": "In this year a war ended and a train line opened between two large towns.",
}


def write_corpus(path, articles):
    records = (
        {"id": str(number), "title": title, "text": text}
        for number, (title, text) in enumerate(dict(articles).items())
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "gold").is_dir():
        pytest.skip(f"needs the benchmark data in {SHARED}, which is not part of the repository")
    return SHARED


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "tiny.jsonl", TINY_WIKIPEDIA)


@pytest.fixture(scope="session")
def tiny_index(tiny_corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("tiny") / "index"
    return build_index([tiny_corpus], out, ks=[0, 5, 10], wikipedia=True).folder


@pytest.fixture(scope="session")
def tiny(tiny_index):
    with ESA.open(tiny_index, k=0) as esa:
        yield esa


@pytest.fixture(scope="session")
def folder_of_all_workers(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    return folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder


@pytest.fixture(scope="session")
def tuned(folder_of_all_workers):
    folder = folder_of_all_workers
    with FileLock(folder / "tuned.lock"):
        if not (folder / "index").exists():
            pinned.build("tuned", folder)
    with ESA.open(folder / "index") as esa:
        yield esa


@pytest.fixture(scope="session")
def encoded(tuned):
    """The same with the real MiniLM, which is downloaded once."""
    return tuned.variant(encoder="minilm")


@pytest.fixture
def miniature_wordnet(tmp_path, monkeypatch):
    """A noun for each article of the tiny Wikipedia, for builds that need no real WordNet."""
    nouns = {title.lower(): text for title, text in TINY_WIKIPEDIA.items() if title.isalpha()}
    offsets = {noun: f"{400 * at:08}" for at, noun in enumerate(nouns)}
    parts = ("noun", "verb", "adj", "adv")
    files = {name: "" for p in parts for name in (f"data.{p}", f"index.{p}", f"{p}.exc")}
    files |= {"lexnames": "00 noun.act 1\n", "cntlist.rev": ""}
    for noun, text in nouns.items():
        line = f"{offsets[noun]} 00 n 01 {noun} 0 001 @ 00000000 n 0000 | {' '.join(text.split())}"
        files["data.noun"] += f"{line:399}\n"
        files["index.noun"] += f"{noun} n 1 0 1 0 {offsets[noun]}\n"
    with zipfile.ZipFile(path := tmp_path / "wordnet.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"wordnet/{name}", content)
    monkeypatch.setattr(wordnet, "_PACKED", path)
    monkeypatch.setenv("ESA_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def corpus_of(tmp_path):
    """Writes {title: text} as a JSON Lines file."""
    return lambda articles, name="corpus.jsonl": write_corpus(tmp_path / name, articles)


@pytest.fixture
def esa_of(corpus_of, tmp_path):
    """Builds and opens an index of {title: text}."""

    def build(articles, k=None, **options):
        return ESA.open(build_index([corpus_of(articles)], tmp_path / "index", **options).folder, k)

    return build


def in_a_process(package, arguments, **options):
    command = [sys.executable, "-m", package, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def in_this_process(package, arguments, cwd="."):
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(3)]
    level, opened, open_files = log.level, [], Index.open_files
    with pytest.MonkeyPatch.context() as patch, contextlib.chdir(cwd):
        for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
            patch.setattr(sys, name, stream)
        patch.setattr(sys, "argv", [package, *arguments])
        patch.setattr(log, "handlers", [])
        patch.setattr(gc, "freeze", lambda: None)
        patch.setattr(Index, "open_files", lambda own: opened.append(open_files(own)) or opened[-1])
        with pytest.raises(SystemExit) as ended:
            importlib.import_module(f"{package}.__main__").main()
    log.setLevel(level)
    notices.setLevel(logging.NOTSET)
    for files in opened:  # A command leaves them to the end of its process.
        files.close()
    if isinstance(status := ended.value.code or 0, str):
        print(status, file=streams[2])
        status = 1
    printed = ((stream.seek(0), stream.read())[1] for stream in streams[1:])
    return subprocess.CompletedProcess(arguments, status, *printed)


def _runner(package, folder):
    """A command runs in a process of its own until it has once succeeded there, and wherever a test
    needs that. Else it runs in this one, which spares the start of Python and Java."""

    def run(*arguments, process=False, **options):
        arguments, proof = list(map(str, arguments)), folder / f"{package} {arguments[0]} has run"
        if proof.exists() and not process and options.keys() <= {"cwd"}:
            return in_this_process(package, arguments, **options)
        done = in_a_process(package, arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        if not done.returncode:
            proof.touch()
        return done

    return run


@pytest.fixture(scope="session")
def run_esa(folder_of_all_workers):
    return _runner("esa_lucene", folder_of_all_workers)


@pytest.fixture(scope="session")
def run_tsa(folder_of_all_workers):
    return _runner("tsa", folder_of_all_workers)


@pytest.fixture(scope="session", autouse=True)
def java():
    """The optimising compiler costs more than it saves on such small corpora."""
    start_java(optimising=False)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The slowest folders start first, so that the workers end together."""
    for item in (item for item in items if "tuned" in item.fixturenames):
        item.add_marker("slow")
    folders = ["tests", "server", "tsa_method", "evaluation", "engine", "collection", "files"]
    items.sort(key=lambda item: folders.index(item.path.parent.name))
