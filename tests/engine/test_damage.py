"""Damaged caches, several users, missing values, and the spellings of other languages."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pytest

from esa_lucene import Collection, collect
from esa_lucene.base.store import Store
from esa_lucene.classification import classify, tag

KERNEL = """
from esa_lucene.kernels import Int64s, kernel
@kernel
def total(values: Int64s) -> int:
    return values.sum()
"""


@pytest.mark.slow
def test_compiled_code_is_checked_and_needs_no_writable_place(tmp_path):
    (tmp_path / "sums.py").write_text(KERNEL)
    script = "import logging, sums; logging.basicConfig(level='INFO'); print(sums.total([1, 2]))"

    def compiles(cache):
        environment = os.environ | {"ESA_CACHE": str(cache)}
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.stdout == b"3\n", done.stderr
        return b"Compiling" in done.stderr

    # A file in a folder's place stops root too.
    (nowhere := tmp_path / "__pycache__").touch()
    cache = tmp_path / "cache"
    assert compiles(nowhere) and compiles(cache)
    (stored,) = cache.rglob("*.kernel")
    stored.write_bytes(b"")
    assert compiles(cache)
    os.utime(tmp_path / "sums.py", (0, 0))  # As the tools for container images do.
    for path in (stored, stored.parent, cache):
        path.chmod(0o555)
    assert not compiles(cache)


def test_tagging_again_opens_no_table(tuned, monkeypatch):
    def work(_):
        return list(tag(tuned, ["A dog chased a cat."])), tuned.variant(concepts=9).concepts("dog")

    first = work(0)
    monkeypatch.delattr("numpy.load")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [first] * 4


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can be two users")
def test_a_second_user_changes_what_a_group_may_write():
    store, mask = Store("thing", "thing.json"), os.umask(0o002)
    with tempfile.TemporaryDirectory() as parent:  # Those of pytest are private.
        Path(parent).chmod(0o777)
        try:
            with store.staging(folder := Path(parent, "shared"), "0") as staging:
                (staging.data / "first").write_text("1")
            os.seteuid(65534)
            with store.staging(folder, "1") as staging:
                staging.take_over(store.open(folder))
                (staging.data / "second").write_text("2")
        finally:
            os.seteuid(0)
            os.umask(mask)
        assert list(store.open(folder).files) == ["first", "second"]


@pytest.mark.parametrize("column", [pd.Series, np.array, pyarrow.array, lambda x: pd.DataFrame(x)])
def test_a_columns_missing_values_are_empty_texts(column, tiny):
    texts = column(["tiger", None])
    assert (tiny.transform(texts) != tiny.transform(["tiger", ""])).nnz == 0
    assert list(tag(tiny, texts)) == list(tag(tiny, ["tiger", ""]))
    assert [own.label for own in classify(tiny, texts, {"cat": "cat", "car": "car"})] == [
        "cat",
        None,
    ]


@pytest.mark.parametrize(
    ("language", "articles", "a", "b"),
    [
        (
            "tr",
            ["Ankara'da kar yağdı", "İzmir’den gemi kalktı", "Van'dan tren"],
            "Bursa’dan Ankara'ya",
            "Ankara",
        ),
        ("zh", ["台风带来暴雨", "銀行發行貨幣", "老虎捕食"], "銀行貨幣", "银行货币"),
    ],
)
def test_the_spellings_of_a_word_are_one_term(language, articles, a, b, esa_of, tmp_path):
    esa = esa_of(dict(zip("ABC", articles, strict=True)), language=language, recipe="tuned")
    assert esa.transform([a]).nnz and esa.variant(alignment_share=0).relatedness(a, b) > 0.7
    collect([{"id": at, "text": text} for at, text in enumerate(articles)], tmp_path / "c", esa)
    with Collection.open(tmp_path / "c", esa) as collection:
        found = [[hit.id for hit in collection.search(text) if hit.words] for text in (a, b)]
    assert found[0] == found[1] != []


def test_what_a_full_cache_cannot_keep_is_made_elsewhere(tmp_path):
    def make(data):
        if data.is_relative_to(tmp_path):
            raise OSError("No space left on device")
        (data / "table").write_text("made")

    data = Store("table", "table.json").kept(tmp_path / "full", make)
    assert (data / "table").read_text() == "made"
