"""Containers, locales, other systems, and workers."""

import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from esa_lucene import ESA, InputError, StoreError, build_index
from esa_lucene.base import machine
from esa_lucene.index.catalog import database_uri
from esa_lucene.lucene.runtime import heap_megabytes, java_variables
from esa_lucene.sklearn import ESAVectorizer
from esa_lucene.tables import with_scores, with_vectors

GB = 1 << 30
WORDS = ["car", "train", "tiger cat", "bank", "war", "", "zzz"]


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("groups", "files", "threads", "heap"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 16, 1024 + 16 * 512),
        ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, 2, 2048),
        ("0::/", {"memory.max": GB}, 1, 409),
        ("4:memory:/docker/x", {"memory/memory.limit_in_bytes": 4 * GB}, 4, 1638),
        ("1:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": 300, "cpu/cpu.cfs_period_us": 100}, 3, 2560),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, 16, 9216),
    ],
)
def test_a_containers_limits(tmp_path, monkeypatch, request, groups, files, threads, heap):
    for name, content in (files | {"groups": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "groups")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    monkeypatch.setattr(os, "sysconf", lambda _: 1 << 18)
    for name in ("ESA_THREADS", "ESA_JAVA_HEAP"):
        monkeypatch.delenv(name, raising=False)
    for cached in (machine.memory_bytes, machine._core_quota):
        cached.cache_clear()
        request.addfinalizer(cached.cache_clear)
    assert (machine.thread_count(), heap_megabytes()) == (threads, heap)


@pytest.mark.slow
@pytest.mark.parametrize("utf8", ["", "0"])
def test_an_ascii_locale(corpus_of, tmp_path, utf8):
    source = corpus_of({"Zürich": "a lake", "Köln": "a river"})
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": utf8, "PYTHONCOERCECLOCALE": "0"}
    out = tmp_path / "índice 100%?#"
    for arguments in (["build", source, "--out", out], ["concepts", "lake", "--index", out]):
        command = [sys.executable, "-m", "esa_lucene", *arguments]
        output = subprocess.check_output(command, env=environment)
    assert "Zürich".encode() in output


def test_paths_of_other_systems(tmp_path):
    assert (
        database_uri(PureWindowsPath(r"\\host\share\a b"), "x") == "file:////host/share/a%20b?x=1"
    )
    assert database_uri(PureWindowsPath(r"C:\a"), "x") == "file:///C:/a?x=1"
    sqlite3.connect(database_uri(PurePosixPath(f"/{tmp_path}/a"), "nolock"), uri=True).close()
    assert (tmp_path / "a").exists()
    home = Path("/python-3.11.6/java")
    assert java_variables(home, "darwin")["JVM_PATH"] == str(home / "lib" / "libjli.dylib")


def test_unpickled_copies_share_one_open_index(tiny):
    first, second = (pickle.loads(pickle.dumps(tiny)) for _ in range(2))
    first.close()
    assert first is second and second.relatedness("car", "train") > 0


def test_a_pickle_follows_its_index(tiny_corpus, corpus_of, tmp_path, monkeypatch):
    old = build_index(tiny_corpus, tmp_path / "old").folder
    pipeline = make_pipeline(ESAVectorizer(old)).fit(WORDS)
    expected, saved = pipeline.transform(WORDS).toarray(), pickle.dumps(pipeline)
    bare, new = pickle.dumps(ESA.open(old)), shutil.move(old, tmp_path / "new")
    with pytest.raises(StoreError, match=r"is gone.*ESA_INDEX"):
        pickle.loads(saved).transform(WORDS)
    pointed = pickle.loads(saved).set_params(esavectorizer__index=new)
    assert (pointed.transform(WORDS).toarray() == expected).all()
    build_index(corpus_of({"A": "car", "B": "train"}), old)
    with pytest.raises(StoreError, match="another corpus"):
        pickle.loads(bare)
    monkeypatch.setenv("ESA_INDEX", str(new))
    assert (pickle.loads(saved).transform(WORDS).toarray() == expected).all()
    assert pickle.loads(bare).index.folder == new


def test_a_frame_gets_columns(tiny):
    frame = pd.DataFrame({"a": ["car", None], "b": ["train", "cat"]}, index=[5, 5])
    assert list(with_scores(frame, tiny)["score"]) == [tiny.relatedness("car", "train"), 0]
    vectors, row = with_vectors(frame, tiny, "a"), tiny.transform(["car"])
    assert list(vectors["concepts"]) == [row.indices.tolist(), []]
    assert list(vectors["weights"]) == [row.data.tolist(), []]
    with pytest.raises(InputError, match="no column 'text'"):
        with_vectors(frame, tiny)


@pytest.mark.slow
def test_dask_gives_one_processs_scores_though_a_worker_is_killed(tiny, tmp_path):
    from dask import dataframe
    from distributed import Client

    frame = pd.DataFrame(np.random.default_rng(0).choice(WORDS, (2000, 2)), columns=["a", "b"])
    mark = tmp_path / "killed"

    def kill_once(part):
        if 1000 in part.index and not mark.exists():
            mark.touch()
            time.sleep(0.5)
            os.kill(os.getpid(), 9)
        return part

    table = dataframe.from_pandas(frame, npartitions=20)
    with Client(n_workers=2, threads_per_worker=2, dashboard_address=None, host="127.0.0.1"):
        scored = with_scores(table, tiny)
        scores = scored.map_partitions(kill_once, meta=scored._meta).compute()["score"]
        vectors = with_vectors(table, tiny, "a").compute()
    assert mark.exists() and list(scores) == list(tiny.score_pairs(frame))
    assert (
        np.concatenate(list(vectors["weights"])).tolist()
        == tiny.transform(frame["a"]).data.tolist()
    )
