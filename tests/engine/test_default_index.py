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
