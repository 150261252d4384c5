"""Whatever stops a build, the index that was there survives."""

import json
import resource
import signal
import subprocess
import sys
import time

import pytest
import synthetic

from esa_lucene import ESA, Index, InputError, StoreError, build_index
from esa_lucene.base.store import Staging
from esa_lucene.building import build
from esa_lucene.index import segments as analyze
from esa_lucene.index.layout import INDEX_STORE

KILL_AT = """
import os, signal, sys
from esa_lucene import build_index
from esa_lucene.base import store
from esa_lucene.index import segments as analyze
where = {"reading": (analyze, "_write_segment"), "publishing": (store.Store, "_publish")}
def kill(*_): os.kill(os.getpid(), signal.SIGKILL)
finish = store.Staging.finish_stage
def finish_then_kill(self, name, *result):
    finish(self, name, *result)
    if name == sys.argv[3]: kill()
store.Staging.finish_stage = finish_then_kill
if sys.argv[3] in where: setattr(*where[sys.argv[3]], kill)
build_index(sys.argv[1], sys.argv[2], ks=[5, 10])
"""


@pytest.fixture
def old(corpus_of, tmp_path):
    return build_index(
        corpus_of({"Old": "old words", "Older": "more"}, "old.jsonl"), tmp_path / "index"
    ).folder


def assert_intact(folder):
    Index.open(folder).check()
    with ESA.open(folder) as esa:
        assert esa.titles() == ["Old", "Older"]


@pytest.mark.parametrize("stage", ["reading", "analysis", "K=5", "publishing"])
def test_a_killed_build_harms_nothing_and_resumes(old, tiny_corpus, stage, caplog, tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILL_AT, tiny_corpus, old, stage])
    assert killed.returncode == -signal.SIGKILL
    assert_intact(old)
    caplog.set_level("INFO", "esa_lucene")
    resumed = build_index(tiny_corpus, old, ks=[5, 10])
    assert ("Resuming" in caplog.text) == (stage != "reading")
    fresh = build_index(tiny_corpus, tmp_path / "fresh", ks=[5, 10])
    assert ESA.open(old, 10).concepts("car cat") == ESA.open(fresh.folder, 10).concepts("car cat")
    assert list(old.glob("data-*")) == [resumed.data]


def test_a_first_build_that_is_killed_does_not_open(tiny_corpus, tmp_path):
    subprocess.run([sys.executable, "-c", KILL_AT, tiny_corpus, tmp_path / "new", "publishing"])
    with pytest.raises(StoreError, match=r"unfinished.*again"):
        Index.open(tmp_path / "new")


def test_a_full_disk(old, corpus_of, run_esa, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep a cut .pyc file.

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    source = corpus_of(synthetic.articles())
    done = run_esa("build", source, "--out", old, preexec_fn=limit_file_size)
    assert done.returncode == 1 and "Make room" in done.stderr
    assert_intact(old)


def test_two_builds_into_one_folder(old, tiny_corpus, run_esa):
    with pytest.raises(KeyboardInterrupt), INDEX_STORE.staging(old, "0" * 64):
        done = run_esa("build", tiny_corpus, "--out", old)
        raise KeyboardInterrupt
    assert done.returncode == 1 and "Another build" in done.stderr
    assert_intact(old)


@pytest.mark.slow
def test_ctrl_c_stops_a_build(old, tmp_path):
    line = json.dumps({"title": "T", "text": " ".join(f"w{n}" for n in range(2000))}) + "\n"
    (tmp_path / "large.jsonl").write_text(line * 10_000)
    command = [sys.executable, "-m", "esa_lucene", "build", tmp_path / "large.jsonl", "--out", old]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not list(old.glob("data-*/segments/0")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert_intact(old)


def test_bad_input_late_in_a_source(old, tiny_corpus, tmp_path):
    (tmp_path / "late.jsonl").write_text(tiny_corpus.read_text() + '{"title": "cut')
    with pytest.raises(InputError, match=r"late\.jsonl, line 17"):
        build_index(tmp_path / "late.jsonl", old)
    assert_intact(old)
    assert build_index(tmp_path / "late.jsonl", old, skip_bad=True).pages["dropped"] == {
        "unreadable": 1
    }


def test_a_folder_that_is_not_ours_is_left_alone(tiny_corpus, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(StoreError, match="left alone"):
        build_index(tiny_corpus, tmp_path)
    assert list(tmp_path.iterdir()) == [tmp_path / "thesis.tex"]


def test_damage_is_found(old, run_esa):
    file = next(Index.open(old).lucene_path(0).glob("*.doc"))
    content = file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    done = run_esa("info", "--index", old, "--check")
    assert done.returncode == 1 and "checksum" in done.stderr and "esa build" in done.stderr
    file.write_bytes(content[:-1])
    with pytest.raises(StoreError, match="changed size"):
        ESA.open(old)


def test_a_newer_index_asks_for_an_upgrade(old):
    manifest = old / INDEX_STORE.manifest
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(StoreError, match="Upgrade"):
        ESA.open(old)


@pytest.mark.parametrize("stop", [1, 4, 9])
@pytest.mark.parametrize("recipe", ["paper", "gabrilovich"])
def test_reading_resumes_where_it_stopped(tmp_path, monkeypatch, recipe, stop):
    (source := tmp_path / "dump").mkdir()
    page = "<page><title>{}</title><revision><text>{}</text></revision></page>\n"
    links = " ".join(f"[[T{n}|word{'x' * n}]]" for n in range(1, 16))
    for part in range(3):
        pages = [
            page.format(f"T{n}", f"#REDIRECT [[T{n + 1}]]" if n % 4 == 0 else f"A {links} " * n)
            for n in range(5 * part + 1, 5 * part + 6)
        ]
        pages.insert(1, "<page><broken></page>")
        (source / f"{part}.xml").write_text(f"<mediawiki>{''.join(pages)}</mediawiki>")
    monkeypatch.setattr(analyze, "SEGMENT_CHARACTERS", 1)
    monkeypatch.setenv("ESA_THREADS", "1")
    finish, write, written = Staging.finish_stage, analyze._write_segment, []

    def finish_then_stop(staging, name, result=None):
        finish(staging, name, result)
        if name == "reading" and result.segments == stop:
            raise KeyboardInterrupt

    def built(name):
        index = build_index(source, tmp_path / name, ks=[0], recipe=recipe, skip_bad=True)
        with ESA.open(index.folder) as esa:
            vector = esa.transform(["wordxx"]).toarray().tolist()
            return index.key, index.pages, esa.titles(), esa.definition("T8"), vector

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Staging, "finish_stage", finish_then_stop)
        built("resumed")
    whole = built("whole")
    monkeypatch.setattr(analyze, "_write_segment", lambda *all: written.append(write(*all)))
    assert built("resumed") == whole and whole[1]["dropped"]["unreadable"] == 3
    assert len(written) == whole[1]["kept"] - stop


def test_a_build_is_not_resumed_from_what_its_sources_once_held(corpus_of, tmp_path, monkeypatch):
    source, read = corpus_of({"A": "cat", "B": "dog"}), build.analyze_corpus

    def change_then_read(*arguments):
        corpus_of({"C": "eel", "D": "elk"})
        return read(*arguments)

    def stop(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(build, "analyze_corpus", change_then_read)
        patch.setattr(build, "derive_indices", stop)
        build_index(source, tmp_path / "index")
    corpus_of({"A": "cat", "B": "dog"})
    assert ESA.open(build_index(source, tmp_path / "index").folder).titles() == ["A", "B"]
