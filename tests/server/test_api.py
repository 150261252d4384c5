"""A real server in a process of its own, on loopback."""

import csv
import http.client
import json
import os
import signal
import socket
from dataclasses import asdict
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import Collection, build_index, collect
from esa_lucene.classification import classify, tag
from esa_lucene.server.schemas import MAX_BATCH, MAX_BODY_BYTES
from tsa import TSA

pytestmark = pytest.mark.slow
WORDS = ["car", "train", "tiger", "the", "zzz", "<b>", "\0"]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=5).map(" ".join)


def as_json(value):
    return json.loads(json.dumps(value, default=asdict))


def opening(client, length):
    """A connection on which the headers of a request have been sent, and nothing more."""
    connection = http.client.HTTPConnection(urlsplit(client.address).netloc, timeout=30)
    connection.request("POST", "/api/score", headers={"Content-Length": str(length)})
    return connection


@given(st.lists(st.tuples(texts, texts), max_size=4), st.sampled_from([None, "wiki"]))
def test_the_scores_are_the_librarys(server, tiny, pairs, enrichment):
    answer = server.ask("score", pairs=pairs, enrichment=enrichment).json()
    assert answer == {"scores": tiny.score_pairs(pairs, enrichment).tolist()}
    for a, b in pairs[:1]:
        assert server.ask("explain", a=a, b=b).json() == tiny.explain(a, b, top=10).to_dict()
        assert "<u>" not in server.ask("explain/view", a=f"<u>{a}", b=b).json()["html"]


def test_the_other_routes_answer_as_the_library(server, tiny, documents, model):
    first = server.ask("concepts", text="jungle").json()["concepts"][0]
    assert first == tiny.concepts("jungle")[0].to_dict() | {"abstract": tiny.definition("Tiger")}
    assert server.ask("tag", texts=WORDS).json() == as_json(list(tag(tiny, WORDS)))
    labels = {"animals": "tiger", "car": "car"}
    found = server.ask("classify", texts=WORDS, labels=labels | {"car": ""}).json()["results"]
    assert found == as_json(list(classify(tiny, WORDS, labels)))
    collection, tsa = Collection.open(documents), TSA.open(model)
    assert server.ask("search", query="cat").json()["hits"] == as_json(collection.search("cat"))
    assert server.ask("like", id="rail").json()["hits"] == as_json(collection.like("rail"))
    assert server.get("/api/document", params={"id": "pets/1&2"}).json()["title"] == "Pets"
    members = server.get("/api/clusters/documents?clusters=2&number=1").json()["documents"]
    assert [each["id"] for each in members] == collection.cluster(2)[0].ids
    assert server.ask("series", texts=["war"], bin="year").json()["lines"] == [
        as_json(tsa.series("war", bin="year"))
    ]
    assert server.ask("bursts", end="2001").json() == as_json(tsa.bursts(end=2001)) != []
    assert server.ask("bursts", text="war").json() == as_json(tsa.bursts("war")) != []
    assert server.ask("related", text="war").json() == as_json(tsa.related("war")) != []
    paths = server.get("/openapi.json").json()["paths"]
    assert "/api/health" in paths and all(path.startswith("/api/") for path in paths)


def test_text_stays_text_in_csv(server):
    for answer in (server.ask("search/csv", query="tiger"), server.get("/api/clusters/csv")):
        titles = {row["id"]: row["title"] for row in csv.DictReader(answer.text.splitlines())}
        assert titles["tiger"].startswith("'=1+1")


@pytest.mark.parametrize(
    ("route", "body", "status", "field", "remedy"),
    [
        ("score", {}, 422, "pairs", "Add it"),
        ("score", {"pairs": [["a", 1]]}, 422, "pairs[0][1]", "Mend it"),
        ("score", {"pairs": [["a", "b", "c"]]}, 422, "pairs[0]", "Mend it"),
        ("score", {"pairs": [["\ud800", "b"]]}, 422, "pairs[0][0]", "Mend it"),
        ("score", {"pairs": [], "index": "/etc"}, 422, "index", "Remove it"),
        ("score", {"pairs": [["a", "b"]] * (MAX_BATCH + 1)}, 413, "pairs", "Send fewer"),
        ("concepts", {"text": "a", "enrichment": "wordnet"}, 422, "enrichment", "choose another"),
        ("classify", {"texts": ["a"], "labels": {"a": "car"}}, 422, "labels", "at least two"),
        ("search", {"query": " "}, 422, "query", "Give some words"),
        ("like", {"id": "none"}, 404, "id", "Its ids are like"),
        ("series", {"texts": ["war"], "end": "soon"}, 422, "end", "such as 2020"),
    ],
    ids=range(11),
)
def test_an_error_names_the_field_and_the_remedy(server, route, body, status, field, remedy):
    answer = server.ask(route, **body)
    assert (answer.status_code, answer.json()["field"]) == (status, field)
    assert remedy in answer.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 403),
        # Behind a proxy that keeps the Host, drops its port, or rewrites it.
        ({"Host": "esa.example:81", "Origin": "http://esa.example:81"}, 200),
        ({"Host": "ported.example:8443", "Origin": "https://ported.example:8443"}, 200),
        ({"Host": "ported.example", "Origin": "https://ported.example:8443"}, 200),
        ({"Origin": "https://esa.example"}, 200),
        ({"Origin": "https://ported.example:8443"}, 200),
        ({"Origin": "https://esa.example:81", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "https://esa.example:81"}, 403),
        ({"Host": "esa.example:81", "Origin": "http://esa.example"}, 403),
        ({"Origin": "https://esa.example", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "https://ported.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "ported.example", "Origin": "https://ported.example"}, 403),
        ({"Origin": "https://other.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Origin": "https://esa.example.other.example"}, 403),
        ({"Host": "other.example", "Origin": "https://esa.example"}, 403),
    ],
)
def test_foreign_hosts_and_sites_are_refused(server, headers, status):
    assert server.get("/api/info", headers=headers).status_code == status


def test_a_link_opens_the_page_and_no_path_names_a_file(server):
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert (
        "default-src 'self'" in server.get("/", headers=followed).headers["Content-Security-Policy"]
    )
    assert {server.get(path).status_code for path in ("/%2e%2e/app.py", "/docs")} == {404}


def test_a_large_body_is_refused_before_it_arrives(server):
    assert opening(server, MAX_BODY_BYTES + 1).getresponse().status == 413
    endless = (b" " * 1_000_000 for _ in range(MAX_BODY_BYTES // 1_000_000 + 1))
    assert server.post("/api/score", data=endless).status_code == 413


def test_a_token(serving, tiny_index, run_esa):
    environment = os.environ | {"ESA_TOKEN": ""}
    # An address for documentation, which no machine has: nothing could listen there.
    assert "needs a token" in run_esa("serve", "--host", "192.0.2.1", env=environment).stderr
    with serving("esa_lucene", "--index", tiny_index, "--k", 0, ESA_TOKEN="s" * 16) as client:
        given = ({"Authorization": f"Bearer {token}"} for token in ("", "é", "s" * 15, "s" * 16))
        assert [client.get("/api/info", headers=each).status_code for each in given] == [
            401,
            401,
            401,
            200,
        ]
        assert client.get("/api/health").ok


def test_an_allowed_host_must_be_one_name(run_esa):
    assert "takes one name" in run_esa("serve", "--allow-host", "a.example,b.example").stderr


def test_a_port_in_use(run_esa):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in run_esa("serve", "--port", taken.getsockname()[1]).stderr


def test_rebuilds_and_a_clean_end(serving, corpus_of, tmp_path):
    index, folder = tmp_path / "index", tmp_path / "collection"
    build_index(corpus_of({"A": "car train", "B": "secretword"}), index)
    collect({"id": "1", "text": "a car"}, folder, index)
    with (
        serving("esa_lucene", "--collection", folder) as client,
        serving("esa_lucene", "--index", index) as plain,
    ):
        collect({"id": "2", "text": "a train"}, folder)
        assert client.ask("search", query="train").json()["hits"][0]["id"] == "2"
        assert plain.ask("score", pairs=[["car", "train"]]).json()["scores"] == [1]
        build_index(corpus_of({"A": "car", "B": "train"}), index)
        assert plain.ask("score", pairs=[["car", "train"]]).json()["scores"] == [0]
        refused = client.ask("search", query="train")
        assert refused.status_code == 503 and "--reencode" in refused.json()["detail"]
        collect([], folder, reencode=True)
        assert [hit["id"] for hit in client.ask("search", query="train").json()["hits"]] == ["2"]
        client.get("/api/document?id=secretword")
        for each in (client, plain):
            each.process.send_signal(signal.SIGTERM)
            assert (each.process.wait(30), each.process.stderr.read()) == (0, "")


def test_filters_and_duplicates_through_the_api(serving, tiny, tmp_path):
    rows = [{"id": n, "text": "The car is late", "team": "ab"[n % 2]} for n in range(5)]
    collect(rows, tmp_path, tiny)
    with serving("esa_lucene", "--collection", tmp_path) as client:
        found = client.ask("search", query="car", where=["team=b"]).json()
        assert [(hit["id"], hit["fields"]) for hit in found["hits"]] == [
            (id, {"team": "b"}) for id in "13"
        ]
        (group,) = client.get("/api/duplicates?where=team=a").json()["duplicates"]
        assert [each["id"] for each in group["documents"]] == ["0", "2", "4"]
        assert client.get("/api/clusters?where=town=a").json()["field"] == "where"
