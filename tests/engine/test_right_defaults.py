"""What users get when they choose nothing."""

import json
import os
import pickle
import pty
import shutil
import subprocess
import sys

import pytest
import synthetic

from esa_lucene import ESA, Index, InputError, StoreError, __version__, build_index
from esa_lucene.base.writing import sealed, unsealed
from esa_lucene.building import build
from esa_lucene.classification import classify
from esa_lucene.evaluation import BENCHMARKS, Dataset, evaluate
from esa_lucene.recipes.recipe import Recipe, load_recipe
from esa_lucene.sklearn import ESAVectorizer


def edit_manifest(folder, change):
    manifest = unsealed((folder / "esa-index.json").read_bytes())
    change(manifest)
    (folder / "esa-index.json").write_bytes(sealed(manifest))


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("tiger’s", "tiger's"),
        ("freight_train", "freight train"),
        ("en\u00adgine ﬁghts ｃａｒ", "engine fights car"),
    ],
)
def test_one_word_however_it_is_typed(tiny, typed, plain):
    for enrichment in ("none", "wiki"):
        assert tiny.relatedness(typed, plain, enrichment) == pytest.approx(1)


def test_articles_and_titles_with_typographic_apostrophes(esa_of):
    esa = esa_of({"O’Neil": "O’Neil’s farm is large.", "Hill's": "It is steep."})
    assert esa.is_known(["O'Neil", "O’Neil"]) == [True, True]
    assert esa.definition("o'Neil") and esa.definition("Hill’s")


@pytest.mark.parametrize(
    ("language", "text", "words", "absent"),
    [
        ("zh", "猫是一种小型动物", ["猫", "动物"], "狗"),
        ("ko", "개는 학교에서 잔다", ["개", "학교"], "물"),
        ("uk", "Комп’ютер стоїть", ["комп'ютер", "компʼютери"], "ютер"),
        ("ru", "Большо́й за́мок", ["замок", "больши́е", "большой"], "мок"),
    ],
)
def test_words_of_other_languages_are_found(esa_of, language, text, words, absent):
    esa = esa_of({"1": text, "2": "zebra"}, language=language)
    assert esa.is_known([*words, absent]) == [True] * len(words) + [False]


def test_a_stored_index_keeps_its_analysis(esa_of):
    folder = esa_of({"1": "猫是动物", "2": "zebra"}, language="zh").index.folder
    edit_manifest(folder, lambda manifest: manifest["details"].pop("analysis"))
    assert ESA.open(folder).analyze(["动物 a_b"]) == [["动物", "a_b"]]


@pytest.mark.slow
def test_paths_are_read_or_refused(tiny, tiny_index, run_esa, tmp_path):
    (tmp_path / "a.txt").write_text("car engine")
    (tmp_path / "car").write_text("train")
    index = ["--index", tiny_index, "--k", 0]
    assert "--files" in run_esa("score", "a.txt", "car", *index, cwd=tmp_path).stderr
    assert float(run_esa("score", "car", "car", *index, cwd=tmp_path).stdout) == 1
    done = run_esa("score", "a.txt", "car", "--files", *index, cwd=tmp_path)
    assert float(done.stdout) == pytest.approx(tiny.relatedness("car engine", "train"))
    done = run_esa("concepts", "car", "--files", "--top", 1, "--json", *index, cwd=tmp_path)
    assert json.loads(done.stdout) == [
        {
            "title": "Train",
            "weight": tiny.concepts("train")[0].weight,
            "id": "1",
            "kind": "article",
            "url": "https://en.wikipedia.org/wiki/Train",
        }
    ]


@pytest.mark.slow
def test_classification_goes_without_coord_unless_asked(tiny, tiny_index, run_esa):
    text, labels = "car engine road cat", {"a": "train fuel", "b": "dog"}
    plain, with_coord = (
        esa.relatedness(text, "train fuel") for esa in (tiny.variant(coord=False), tiny)
    )
    assert plain != pytest.approx(with_coord)
    assert next(classify(tiny, [text], labels)).scores["a"] == pytest.approx(plain)
    options = ["--label", "a=train fuel", "--label", "dog", "--index", tiny_index, "--k", 0]
    done = run_esa("classify", text, *options, "--coord", "--json")
    assert json.loads(done.stdout)[0]["scores"]["a"] == pytest.approx(with_coord)
    assert "needs a name" in run_esa("classify", text, *options, "--label", "=war").stderr
    a, b = ESAVectorizer(tiny_index, 0, coord=False).fit_transform([text, "train fuel"]).toarray()
    assert a @ b == pytest.approx(plain)


@pytest.mark.parametrize("small_bytes", [1 << 18, 100])
def test_a_flipped_bit_is_refused_in_any_file(tiny_index, tmp_path, monkeypatch, small_bytes):
    monkeypatch.setattr("esa_lucene.base.store._SMALL_BYTES", small_bytes)
    monkeypatch.setenv("ESA_CACHE", str(tmp_path / "cache"))
    copy = shutil.copytree(tiny_index, tmp_path / "copy")
    for path in filter(os.path.isfile, Index.open(copy).data.rglob("*")):
        content, state = path.read_bytes(), path.stat()
        path.write_bytes(content[:-9] + bytes([content[-9] ^ 4]) + content[-8:])
        os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
        with pytest.raises(StoreError, match="damaged"):
            Index.open(copy)
        path.write_bytes(content)


def test_large_files_are_read_once_for_each_copy(tiny_index, tmp_path, monkeypatch):
    monkeypatch.setattr("esa_lucene.base.store._SMALL_BYTES", 0)
    monkeypatch.setenv("ESA_CACHE", str(tmp_path))
    first = Index.open(tiny_index)
    monkeypatch.setattr("esa_lucene.base.store._size_and_checksum", pytest.fail)
    assert Index.open(tiny_index).key == first.key


@pytest.mark.parametrize("change", [{"tf": "sqrt"}, {"idf": "lucene"}, {"minimum_df": 200}])
def test_cosine_lengths_follow_the_scoring(corpus_of, tmp_path, change):
    words = {
        str(n): f"{'cat ' * (n % 5)}{'dog ' * (n % 3)}{'eel' * (n % 4 == 0)}" for n in range(400)
    }
    source, recipe = corpus_of(words), load_recipe("gabrilovich")
    changed = Recipe("changed", recipe.indexing, recipe.scoring.changed(change))
    stored, rebuilt = (
        ESA.open(build_index(source, tmp_path / each.name, recipe=each).folder)
        for each in (recipe, changed)
    )
    score = stored.variant(**change).relatedness("cat", "dog")
    assert score == rebuilt.relatedness("cat", "dog") != stored.relatedness("cat", "dog")
    assert stored.variant(concepts=7).transform(["cat"]).nnz == 7


def test_a_pickled_evaluation_of_all_pairs_keeps_its_interval():
    rows = [(f"d{a}", f"d{b}", a * b % 7) for a in range(9) for b in range(a)]
    result = evaluate(
        lambda a, b: int(a[1]) % 4 + int(b[1]), Dataset.of("lee50", rows, BENCHMARKS["lee50"])
    )
    assert pickle.loads(pickle.dumps(result)).interval() == result.interval()


def test_mistakes_are_named(tiny_index, run_esa, tmp_path):
    with pytest.raises(InputError, match="no K=100"):
        ESA.open(tiny_index, 0, wiki_k=100)
    assert not list(tiny_index.glob("*/k100"))
    (tmp_path / "mine.json").write_text('{"name": "mine", "scorng": {"coord": false}}')
    with pytest.raises(InputError, match="'scorng'"):
        load_recipe(tmp_path / "mine.json")
    with pytest.raises(InputError, match="idf_power cannot be 11"):
        ESA.open(tiny_index, 0, idf_power=11)
    assert "--index is given 2 times" in run_esa("info", "--index", "a", "--index", "b").stderr


def test_a_later_releases_setting_asks_for_an_upgrade(esa_of, run_esa):
    index = esa_of({"A": "cat", "B": "dog"}).index
    assert index.info()["written_by"] == __version__ == run_esa("--version").stdout.split()[1]
    edit_manifest(index.folder, lambda m: m["details"]["recipe"]["scoring"].update(later=1))
    with pytest.raises(StoreError, match="Upgrade"):
        Index.open(index.folder)


def test_a_setting_that_is_added_later_changes_no_key(corpus_of, tmp_path, monkeypatch):
    source, to_dict = corpus_of({"A": "cat", "B": "dog"}), Recipe.to_dict
    with monkeypatch.context() as earlier:
        earlier.setattr(Recipe, "to_dict", lambda recipe: to_dict(recipe) | {"indexing": {}})
        first = build_index(source, tmp_path / "index")
    assert build_index(source, first.folder, reuse=True, replace=False).data == first.data


def test_a_source_that_changes_gives_the_fingerprint_of_what_was_read(
    corpus_of, tmp_path, monkeypatch
):
    source, analyze = corpus_of({"A": "cat", "B": "dog"}), build.analyze_corpus

    def change_then_analyze(*arguments):
        corpus_of({"C": "eel", "D": "elk"})
        return analyze(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(build, "analyze_corpus", change_then_analyze)
        changed = build_index(source, tmp_path / "index")
    assert changed.key == build_index(source, tmp_path / "other").key
    corpus_of({"A": "cat", "B": "dog"})
    assert ESA.open(build_index(source, changed.folder, reuse=True).folder).titles() == ["A", "B"]


@pytest.mark.slow
def test_escapes_are_harmless_on_a_terminal_and_exact_in_a_file(tiny_index, run_esa, tmp_path):
    text = "car \x1b]0;title\x07\x9b2J"
    (path := tmp_path / "pairs.tsv").write_text(f"{text}\ttrain\n", "utf-8")
    score = ["score", "--pairs", str(path), "--index", str(tiny_index), "--k", "0"]
    assert run_esa(*score).stdout.startswith(text)
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-m", "esa_lucene", *score], stdout=terminal, check=True)
    assert os.read(screen, 1000).decode().startswith("car \ufffd]0;title\ufffd\ufffd2J\ttrain")
    assert "\ufffd]0;title" in run_esa("info", "--index", text).stderr


def test_a_cache_that_cannot_be_written(tiny_index, run_esa, tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"ESA_CACHE": str(tmp_path / "file" / "cache")}
    assert "Set ESA_CACHE" in run_esa("fetch", "men", env=environment).stderr
    done = run_esa("score", "car", "car", "--index", tiny_index, "--k", 0, env=environment)
    assert float(done.stdout) == 1


def test_a_concept_has_an_identity_and_stored_vectors_have_reasons(tiny):
    (concept,) = pickle.loads(pickle.dumps(tiny.concepts("jungle")))
    title, _weight = concept
    assert (title, concept.id, concept.kind) == ("Tiger", "3", "article")
    stored, fresh = (
        tiny.explain_vectors(*tiny.transform(["car", "train"])),
        tiny.explain("car", "train"),
    )
    assert stored.score == pytest.approx(fresh.score)
    assert [(c.url, c.share) for c in stored.concepts] == [(c.url, c.share) for c in fresh.concepts]


def test_a_spaces_fingerprint(tiny, tiny_index, tmp_path):
    moved = ESA.open(shutil.copytree(tiny_index, tmp_path / "moved"), 0)
    assert moved.fingerprint == tiny.fingerprint == tiny.variant(coord=True).fingerprint
    others = tiny.variant(coord=False), ESA.open(tiny_index, 5)
    assert len({esa.fingerprint for esa in (tiny, *others)}) == 3


@pytest.mark.slow
def test_scores_hold_while_the_cache_of_terms_overflows(corpus_of, run_esa, tmp_path):
    # 150,000 terms take 200 bytes each, past a third of the smallest heap.
    rare = {f"R{n}": " ".join(f"r{n}x{m}" for m in range(500)) for n in range(300)}
    index = build_index(corpus_of(synthetic.articles() | rare), tmp_path / "index").folder
    pairs = [*synthetic.pairs(), *((text, "w1") for text in rare.values()), *synthetic.pairs()]
    (tmp_path / "pairs").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
    small = os.environ | {"ESA_JAVA_HEAP": "64m"}
    done = run_esa("score", "--pairs", tmp_path / "pairs", "--index", index, "--json", env=small)
    scores = [row["score"] for row in json.loads(done.stdout)]
    assert scores == ESA.open(index).score_pairs(pairs).tolist()
