"""A manifest that has changed is refused, and one that a release wrote still opens."""

import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import Index, StoreError, build_index, collect
from esa_lucene.base.writing import sealed, unsealed
from esa_lucene.collection.snapshot import COLLECTION_STORE
from esa_lucene.index.layout import INDEX_STORE
from tsa import TSA, build_model
from tsa.series.stored import MODEL_STORE

STORES = {"index": INDEX_STORE, "collection": COLLECTION_STORE, "model": MODEL_STORE}
DATED = '{"date":"2020-01-01","text":"b"}\n{"date":"2020-01-02","text":"b"}\n'


@pytest.fixture
def built(corpus_of, tmp_path):
    index = build_index(corpus_of({"A": "cat", "B": "dog"}), tmp_path / "index").folder
    collect({"id": "a", "text": "a cat"}, tmp_path / "collection", index)
    (tmp_path / "dated.jsonl").write_text(DATED)
    build_model(tmp_path / "dated.jsonl", index, tmp_path / "model")
    return tmp_path


@pytest.mark.parametrize("kind", STORES)
def test_every_flipped_bit_is_refused(built, kind):
    store, folder = STORES[kind], built / kind
    content = (folder / store.manifest).read_bytes()
    with (folder / store.manifest).open("r+b", buffering=0) as file:
        for place, byte in enumerate(content):
            for bit in range(8):
                file.seek(place)
                file.write(bytes([byte ^ 1 << bit]))
                with pytest.raises(StoreError, match="is damaged"):
                    store.open(folder)
            file.seek(place)
            file.write(bytes([byte]))
    assert store.open(folder).format_version == store.version


@pytest.mark.parametrize("kind", STORES)
def test_a_new_manifest_does_not_pass_as_an_old_one(built, kind):
    store, path = STORES[kind], built / kind / STORES[kind].manifest
    fields = unsealed(path.read_bytes())
    for changed in (fields, fields | {"format_version": 1, "checksun": "0"}):
        path.write_text(json.dumps(changed))
        with pytest.raises(StoreError, match="fails its checksum"):
            store.open(path.parent)
    path.write_bytes(sealed(fields | {"format_version": store.version + 1}))
    with pytest.raises(StoreError, match=r"newer than this release's \d. Upgrade"):
        store.open(path.parent)


values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(values, st.sampled_from([b"\n", b"\r\n"]))
def test_what_is_sealed_comes_back_with_either_line_end(value, line_end):
    assert unsealed(sealed({"details": value}).replace(b"\n", line_end)) == {"details": value}


def test_builds_of_format_2_are_recognised_by_their_keys(built):
    keys = {  # As release 0.2.0 wrote them for these sources.
        "index": "2b1160eea24c16c52577ff3af56dd3a3ddc5efd3660cc4f0c371f0d515c50a9d",
        "model": "930992818a6d9ed58bba16b811b9eac357653ab67d520d2d9730882870be79e5",
    }
    for kind, key in keys.items():
        path = built / kind / STORES[kind].manifest
        fields = unsealed(path.read_bytes()) | {"format_version": 2, "key": key}
        if kind == "index":
            del fields["details"]["recipe"]["indexing"]["sampled_segments"]  # A later setting.
        path.write_text(json.dumps(fields))
    index = build_index(built / "corpus.jsonl", built / "index", reuse=True, replace=False)
    assert index.key == keys["index"]
    model = build_model(built / "dated.jsonl", index.folder, built / "model", replace=False)
    assert model.format_version == 3


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_released_manifests_open_without_a_checksum(shared, release, tmp_path):
    with tarfile.open(shared / "released" / f"{release}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    folder = tmp_path / release
    for name in ("paper", "gabrilovich", "tuned", "chinese"):
        Index.open(folder / name).check()
    TSA.open(folder / "model").close()
    if (folder / "collection").exists():  # test_scores_stay.py opens it.
        assert COLLECTION_STORE.open(folder / "collection").format_version == 1
