import json

import pytest

from esa_lucene import ESA, StoreError


def test_esa_index_is_the_default(tiny_index, tiny, monkeypatch, run_esa, tmp_path):
    monkeypatch.setenv("ESA_INDEX", str(tiny_index))
    assert ESA.open(k=0).fingerprint == tiny.fingerprint
    done = run_esa("score", "car", "train", "--k", 0)
    assert (done.stdout, done.stderr) == (f"{tiny.relatedness('car', 'train'):.8f}\n", "")
    monkeypatch.setenv("ESA_INDEX", str(tmp_path))
    with pytest.raises(StoreError, match="ESA_INDEX names"):
        ESA.open()


@pytest.mark.slow
def test_the_starter_is_built_once_and_named(run_esa, tmp_path, monkeypatch):
    monkeypatch.setenv("ESA_CACHE", str(tmp_path))
    monkeypatch.delenv("ESA_INDEX", raising=False)
    first, second = run_esa("score", "car", "train"), run_esa("eval", "wordsim353", "--json")
    assert float(first.stdout) > 0 and "Building it" in first.stderr
    assert f"starter index in {tmp_path}" in second.stderr and "Building" not in second.stderr
    assert json.loads(second.stdout)["spearman"] > 0.75
    refused = run_esa("reproduce", "--index", tmp_path / "starter-1", "--out", tmp_path / "report")
    assert "not built as English Wikipedia" in refused.stderr
