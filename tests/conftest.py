import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import pinned
import pytest
from filelock import FileLock
from hypothesis import settings

from esa_lucene import ESA, build_index

gc.set_threshold(200_000)  # As the commands do, which shortens the builds.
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
def tuned(tmp_path_factory):
    """It takes a minute to build, so the workers of a parallel run share one."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with FileLock(folder / "tuned.lock"):
        if not (folder / "index").exists():
            pinned.build("tuned", folder)
    with ESA.open(folder / "index") as esa:
        yield esa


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


def _runner(package):
    def run(*arguments, **options):
        command = [sys.executable, "-m", package, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def run_esa():
    """Runs the `esa` command in a process of its own."""
    return _runner("esa_lucene")


@pytest.fixture(scope="session")
def run_tsa():
    return _runner("tsa")
