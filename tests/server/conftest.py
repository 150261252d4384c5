import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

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
    """A war in June 2001 and on some other days, each followed by peace talks."""
    folder, lines = tmp_path_factory.mktemp("dated"), []
    wars = {*range(151, 181), *range(20, 130, 35), *range(220, 730, 40)}
    for day in range(730):
        texts = [
            "A car passes.",
            "A train leaves.",
            *[f"The war <i>rages</i>, day {day}."] * 2 * (day in wars),
        ]
        texts += [f"The peace talks, round {day}."] * (day - 2 in wars)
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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """It fails the test at a script's error, a dialog, or a request to elsewhere."""
    page, faults = browser.new_page(base_url=server.address), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    own = ("http://127.0.0.1:", "blob:", "file:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    expect.set_options(timeout=30_000)
    yield page
    page.close()
    assert faults == []
