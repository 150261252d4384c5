import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta

import pytest
import requests

from esa_lucene import collect
from tsa import ESAConcepts, build_model

HOSTILE = "=1+1 <img src=x onerror=alert(1)>"
DOCUMENTS = [
    {"id": "tiger", "title": HOSTILE, "text": "😀 A tiger hunts <b>deer</b> in the jungle."},
    {"id": "pets/1&2", "title": "Pets", "text": "The dog barks and the furry cat hunts mice."},
    {"id": "rail", "title": "New line", "text": "The railway carries freight to the station."},
    {"id": "road", "title": "Roads", "text": "Every driver steers a car or a bus on the road."},
]


class Client(requests.Session):
    def __init__(self, process, address):
        super().__init__()
        self.process, self.address, self.trust_env = process, address, False

    def request(self, method, path, **options):
        return super().request(method, self.address + path.lstrip("/"), timeout=60, **options)

    def ask(self, route, **body):
        return self.post(f"/api/{route}", json=body)


def started(package, *options, **environment):
    return launched(["-m", package, "serve", "--port", "0", *options], **environment)


@contextmanager
def launched(arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            first = process.stderr.readline()
            address = re.search(r"http://\S+", first)
            assert address, first + process.stderr.read()
            yield Client(process, address[0])
        finally:
            process.kill()


@pytest.fixture(scope="session")
def serving():
    return started


@pytest.fixture(scope="session")
def running():
    return launched


@pytest.fixture(scope="session")
def documents(tiny, tmp_path_factory):
    collect(DOCUMENTS, folder := tmp_path_factory.mktemp("documents"), tiny)
    return folder


@pytest.fixture(scope="session")
def model(tiny_index, tmp_path_factory):
    """A war in June 2001 and in some later weeks, each followed by peace talks."""
    folder, lines = tmp_path_factory.mktemp("dated"), []
    wars = {*range(151, 181), 300, 420, 500, 610}
    for day in range(730):
        texts = [
            "A car passes.",
            "A train leaves.",
            *[f"The war <i>rages</i>, day {day}."] * 2 * (day in wars),
        ]
        texts += [f"Peace talks, round {day}."] * (day - 2 in wars)
        lines += (
            json.dumps({"date": str(date(2001, 1, 1) + timedelta(day)), "text": t}) for t in texts
        )
    (folder / "news.jsonl").write_text("\n".join(lines))
    return build_model(folder / "news.jsonl", ESAConcepts(tiny_index, 0), folder / "model").folder


@pytest.fixture(scope="session")
def server(model, documents):
    """Every part at once."""
    proxied = "--allow-host", "esa.example", "--allow-host", "ported.example:8443"
    with started("tsa", "--model", model, "--collection", documents, *proxied) as client:
        yield client
