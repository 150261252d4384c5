"""Clients that read nothing, send slowly, come in crowds or leave. All are on loopback."""

import json
import select
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from esa_lucene.server.workload import LONG_AT_ONCE, MOST_WAITING_LONG

pytestmark = pytest.mark.slow
PAIR = json.dumps({"pairs": [["car", "train"]]})


@pytest.fixture
def endless(running):
    with running([Path(__file__).with_name("endless_server.py")], ESA_THREADS="1") as client:
        yield client


@pytest.fixture
def send():
    """Opens a connection, and writes some text on it."""
    with ExitStack() as stack:

        def opened(client, text):
            address = "127.0.0.1", urlsplit(client.address).port
            connection = stack.enter_context(socket.create_connection(address, timeout=30))
            connection.sendall(text.encode())
            return connection

        yield opened


def get(route):
    return f"GET /api/{route} HTTP/1.1\r\nHost: localhost\r\n\r\n"


def eventually(condition):
    for _ in range(1500):
        if condition():
            return True
        time.sleep(0.02)
    return False


def has_happened(client, *events):
    return eventually(lambda: set(events) <= set(client.get("/api/events").json()))


def test_clients_that_read_nothing_hold_up_nobody(endless, send):
    for connection in [send(endless, get("large") * 3) for _ in range(8)]:
        assert connection.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
    assert endless.get("/api/work?name=short").json() == "short"


def test_chunked_bodies_count_for_what_they_hold(server, send):
    head = "POST /api/score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    begun = f"{head}Transfer-Encoding: chunked\r\n\r\n{len(PAIR):x}\r\n{PAIR}\r\n"
    connections = [send(server, begun) for _ in range(320)]
    assert server.ask("score", pairs=[["car", "train"]] * 1000).ok
    for connection in connections:
        connection.sendall(b"0\r\n\r\n")
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}


def test_long_requests_fill_only_their_own_queue(endless, send):
    assert endless.get("/api/kept?name=known").ok
    names = [f"endless{number}" for number in range(LONG_AT_ONCE + MOST_WAITING_LONG + 1)]
    at_work = [send(endless, get(f"kept?name={name}")) for name in names[:LONG_AT_ONCE]]
    assert has_happened(endless, "endless0 began", "endless1 began")
    waiting = [send(endless, get(f"kept?name={name}")) for name in names[LONG_AT_ONCE:]]
    (refused,), _, _ = select.select(waiting, [], [], 30)
    head = refused.recv(1000)
    assert head.startswith(b"HTTP/1.1 429") and b"retry-after: 1" in head
    assert endless.get("/api/kept?name=known").json() == "known"

    for connection in waiting:
        connection.close()
    assert endless.get("/api/health").ok
    for connection in at_work:
        connection.close()
    assert has_happened(endless, "endless0 ended", "endless1 ended")
    assert endless.get("/api/kept?name=new").ok
    begun = [event for event in endless.get("/api/events").json() if event.endswith("began")]
    assert sorted(begun) == [f"{name} began" for name in ("endless0", "endless1", "known", "new")]


def test_work_ends_when_its_client_leaves(endless, send):
    connection = send(endless, get("work?name=endless"))
    assert has_happened(endless, "endless began")
    connection.close()
    assert has_happened(endless, "endless ended")


def test_sigterm_does_not_wait_for_work_that_cannot_stop(endless, send):
    connection = send(endless, get("stuck"))
    assert has_happened(endless, "stuck began")
    connection.close()
    endless.process.send_signal(signal.SIGTERM)
    assert (endless.process.wait(60), endless.process.stderr.read()) == (0, "")


def test_a_crowd_gets_each_its_own_scores(server, tiny):
    words = ["car", "train", "tiger", "cat", "war", "peace", "zzz"]
    asked = [
        {"pairs": [[a, b], [b, "road"]], "enrichment": enrichment}
        for a in words
        for b in words
        for enrichment in (None, "wiki")
    ]

    def ask(body):
        with requests.Session() as session:
            session.trust_env = False
            return session.post(f"{server.address}api/score", json=body).json()["scores"]

    with ThreadPoolExecutor(32) as pool:
        for body, scores in zip(asked, pool.map(ask, asked), strict=True):
            assert scores == pytest.approx(tiny.score_pairs(**body), abs=1e-12)
