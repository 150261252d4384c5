import json
import pickle
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from hypothesis import given, settings
from hypothesis import strategies as st

from esa_lucene import ESA, InputError, build_index
from esa_lucene.encoders import opening
from esa_lucene.encoders.encoder import compact, compact_cosines, unit
from esa_lucene.text.english import everyday_sentences

LEND = "Can you lend me some money until Friday?"
BORROW = "Could I borrow some cash till the end of the week?"
SENTENCES = everyday_sentences()
LONG = " ".join(SENTENCES)
TEXTS = st.one_of(
    st.sampled_from([LEND, BORROW, "car", "", "?!", "😀", "\ud83d", "<b>the</b> war", "你好世界"]),
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=7).map(" ".join),
    st.text(max_size=30),
)


class Letters:
    """An encoder of a user's own, which gives no vectors for words."""

    def encode(self, texts):
        rows = np.zeros((len(texts), 64))
        for row, text in zip(rows, texts, strict=True):
            for word in text.lower().split():
                row[zlib.crc32(word[:4].encode()) % 64] += 1
        return rows


@pytest.fixture
def folder(encoded, tmp_path):
    """A copy of the model, as on a machine that has no network."""
    files = list(opening._CHECKSUMS)
    cached = snapshot_download(
        opening._REPOSITORY, revision=opening._REVISION, allow_patterns=files, local_files_only=True
    )
    (tmp_path / "model/onnx").mkdir(parents=True)
    for file in files:
        shutil.copy(Path(cached, file), tmp_path / "model" / file)
    return tmp_path / "model"


def test_everyday_wordings_meet_with_their_words_as_reasons(tuned, encoded):
    why = encoded.explain(LEND, BORROW)
    assert why.score > tuned.relatedness(LEND, BORROW) + 0.15
    notes = {reason.title: reason.note for reason in why.concepts if reason.kind == "match"}
    assert {"lend ~ borrow", "money ~ cash"} <= notes.keys() and all(notes.values())
    assert not any(difference.is_conflict for difference in why.differences)
    assert encoded.relatedness(LEND, "The tiger hunts deer in the jungle.") < 0.1


def test_opposites_conflict_only_where_one_person_is_meant(tuned):
    def kinds(a, b):
        return [each.kind for each in tuned.explain(a, b).differences if each.is_conflict]

    assert kinds("I won the match", "I lost the match") == ["opposite"]
    assert kinds("I won the match", "You lost the match") == []


def test_a_conflict_counts_with_the_encoder_too(encoded):
    why = encoded.explain("The drug is safe for children.", "The drug is not safe for children.")
    assert [each.kind for each in why.differences] == ["negation"]
    assert why.verdict != "Nearly the same" and why.score < 0.75


@settings(max_examples=25)
@given(st.lists(TEXTS, min_size=2, max_size=4))
def test_a_score_is_the_same_by_every_route_and_splits_exactly(encoded, texts):
    a, b = texts[:2]
    why, alone = encoded.explain(a, b), encoded.relatedness(a, b)
    assert 0 <= alone <= 1 and why.score == alone
    assert sum(each.share for each in why.concepts) + why.other_share == pytest.approx(
        alone, abs=1e-5
    )
    assert encoded.pairwise(texts)[0, 1] == pytest.approx(alone, abs=1e-5)
    assert encoded.relatedness(b, a) == pytest.approx(alone, abs=1e-6)


def test_neither_the_batch_nor_the_threads_change_a_score(encoded, run_esa, tmp_path, monkeypatch):
    pairs = list(zip(SENTENCES, [*SENTENCES[1:], LONG], strict=True))
    (tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    monkeypatch.setenv("ESA_THREADS", "1")
    given = "--pairs", tmp_path / "pairs.tsv", "--index", encoded.index.folder
    done = run_esa("score", *given, "--encoder", "MiniLM", "--json", process=True)
    assert [row["score"] for row in json.loads(done.stdout)] == [
        encoded.relatedness(*p) for p in pairs
    ]


def test_the_end_of_a_long_text_is_read(encoded):
    passages = encoded.encoder.passages(LONG)
    assert len(passages) > 2 and "".join(passages) == LONG
    assert all(len(encoded.encoder.piece_starts(each)) <= 256 for each in passages)
    plain, longer = encoded.encoder.vectors([LONG, LONG + f" {LEND}" * 9])
    assert (plain != longer).any()


def test_texts_that_it_cannot_read_are_not_alike(tuned, encoded):
    for pair in [("😀", "😡"), ("ლარი კურსი", "ამინდი ხვალ"), ("", ""), ("你吃饭了吗", "股票跌了")]:
        assert encoded.relatedness(*pair) == tuned.relatedness(*pair)


def test_vectors_stay_what_they_are(tuned, encoded):
    assert encoded.fingerprint == tuned.fingerprint
    assert (encoded.transform([LEND]) != tuned.transform([LEND])).nnz == 0
    assert "the encoder minilm" in encoded.statement() and "encoder" not in tuned.statement()


def test_any_object_with_encode_is_one_honest_row(tuned):
    own = tuned.variant(encoder=Letters())
    why = own.explain("The bank lends money to people.", "People lend money to banks.")
    (row,) = (reason for reason in why.concepts if reason.kind == "encoder")
    assert 0.2 < row.share <= 0.5 and sum(r.share for r in why.concepts) == pytest.approx(
        why.score, abs=1e-4
    )
    assert pickle.loads(pickle.dumps(own)).relatedness(why.a, why.b) == why.score


def test_a_wrong_object_is_refused(tuned):
    class Flat:
        def encode(self, texts):
            return [1.0] * len(texts)

    for wrong, message in [(Flat(), "a row of finite numbers"), (7, "has `encode`")]:
        with pytest.raises(InputError, match=message):
            tuned.variant(encoder=wrong)


def test_a_pickle_keeps_its_encoder(encoded):
    copy = pickle.loads(pickle.dumps(encoded))
    assert copy.relatedness(LEND, BORROW) == encoded.relatedness(LEND, BORROW)


def test_a_folder_is_the_same_model(tuned, encoded, folder):
    offline = tuned.variant(encoder=folder)
    assert offline.encoder.fingerprint == encoded.encoder.fingerprint
    assert offline.relatedness(LEND, BORROW) == encoded.relatedness(LEND, BORROW)


def test_a_damaged_model_is_named(tuned, folder, monkeypatch):
    weights = folder / "onnx/model_quantized.onnx"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(InputError, match=r"Cannot load the encoder .* a whole model.onnx"):
        tuned.variant(encoder=folder)
    monkeypatch.setattr(opening, "_fetched", lambda *_: folder)
    with pytest.raises(InputError, match=r"model_quantized.onnx is damaged.* Delete it"):
        opening.named_encoder.__wrapped__("minilm")


def test_what_is_missing_is_said_with_its_remedy(tuned, tiny, run_esa, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="needs an index of the recipe tuned"):
        tiny.variant(encoder="minilm")
    with pytest.raises(InputError, match="There is no encoder 'minlm'"):
        tuned.variant(encoder="minlm")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    done = run_esa(
        "score", "a", "b", "--index", tuned.index.folder, "--encoder", "minilm", process=True
    )
    assert done.returncode and "--encoder FOLDER" in done.stderr and not done.stdout
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"\[encoder\]"):
        opening.named_encoder.__wrapped__("minilm")


def test_without_it_nothing_is_imported(tuned):
    code = (
        f"import sys, esa_lucene; esa_lucene.ESA.open({str(tuned.index.folder)!r})"
        ".explain('a red car', 'an old bus')\n"
        "assert not {'onnxruntime', 'tokenizers', 'huggingface_hub'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_a_build_stores_the_choice(tiny_corpus, tmp_path, miniature_wordnet):
    index = build_index(tiny_corpus, tmp_path / "index", recipe="tuned", encoder="minilm")
    with ESA.open(index.folder) as stored, ESA.open(index.folder, encoder="none") as plain:
        assert (stored.encoder.name, plain.encoder) == ("minilm", None)
    with pytest.raises(InputError, match="reads only English"):
        build_index(tiny_corpus, tmp_path / "es", recipe="tuned", language="es", encoder="minilm")


@given(st.integers(0, 1000), st.integers(1, 400))
def test_compact_cosines_are_those_of_numpy(seed, width):
    vectors = np.random.default_rng(seed).normal(size=(4, width)) * [[1], [1e-6], [50], [0]]
    rows, steps = np.arange(4), compact(vectors)
    found = compact_cosines(steps, rows, steps, 0 * rows)
    assert found[0] == 1 and found == pytest.approx(unit(vectors) @ unit(vectors)[0], abs=0.01)
