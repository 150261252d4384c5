"""When a release changes `tuned`, what is stored follows it."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from esa_lucene import ESA, Collection, Index, InputError, StoreError, collect
from esa_lucene.recipes import recipe
from esa_lucene.recipes.recipe import load_recipe
from tsa import TSA, build_model

pytestmark = pytest.mark.slow

DOCUMENTS = [
    {"id": "war", "text": "The general leads his army into battle."},
    {"id": "cars", "text": "The driver fills the car with fuel."},
]
SHORTER_LISTS = {"terms": {"word_articles": 3, "text_articles": 3}}
# The same change, in a process that dies as its second table begins.
KILLED = f"""
import os, signal, sys
from esa_lucene import ESA
from esa_lucene.recipes import recipe
from esa_lucene.tuned.tables import relations
tables, scoring = recipe._shipped_tuned(True)
recipe._shipped_tuned = lambda _: (tables.changed({SHORTER_LISTS}), scoring)
relations.store = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
ESA.open(sys.argv[1])
"""


@pytest.fixture
def folder(tuned, tmp_path):
    return Path(shutil.copytree(tuned.index.folder, tmp_path / "index"))


@pytest.fixture
def release(monkeypatch):
    """Changes tuned.json, as a later release would."""

    def change(tables=(), **scoring):
        old_tables, old_scoring = recipe._shipped_tuned(True)
        changed = old_tables.changed(dict(tables)), old_scoring.changed(scoring)
        monkeypatch.setattr(recipe, "_shipped_tuned", lambda _: changed)

    return change


def test_an_index_a_collection_and_a_model_follow_new_topics(folder, release, tmp_path, caplog):
    collect(DOCUMENTS, tmp_path / "notes", folder)
    dated = tmp_path / "dated.csv"
    dated.write_text(
        "date,text\n" + "".join(f"200{n}-01-01,{'war ' * (n % 2)}day\n" for n in range(9))
    )
    build_model(dated, folder, tmp_path / "model")
    with ESA.open(folder) as old, TSA.open(tmp_path / "model") as model:
        count, matched = old.concept_count, model.explain("war", "war").matches
    release({"topics": {"most_topics": 4}})
    with Collection.open(tmp_path / "notes") as notes, TSA.open(tmp_path / "model") as model:
        assert sum(concept.kind == "topic" for concept in notes.esa.identities()) == 4
        assert notes.esa.concept_count < count
        assert notes.ids() == ["cars", "war"] and notes.search("soldier")[0].id == "war"
        assert matched and model.explain("war", "war").matches == matched
        notes.esa.index.check()
    assert [m.split(" in ")[0] for m in caplog.messages if "Updating" in m] == [
        "Updating the index",
        "Updating the collection",
    ]


def test_adding_to_an_outdated_collection_encodes_all_again(folder, release, tmp_path):
    collect(DOCUMENTS[:1], tmp_path / "notes", folder)
    release(concepts=7)
    assert collect(DOCUMENTS[1:], tmp_path / "notes").documents == 2
    collect(DOCUMENTS, tmp_path / "anew", folder)
    updated, anew = (Collection.open(tmp_path / name) for name in ("notes", "anew"))
    assert updated.search("army fuel") == anew.search("army fuel")


def test_other_settings_do_not_pass_for_a_later_recipe(tuned, tmp_path):
    collect(DOCUMENTS, tmp_path, tuned)
    with pytest.raises(StoreError, match="--reencode"):
        Collection.open(tmp_path, tuned.variant(concepts=7))


def test_a_killed_update_harms_nothing_and_is_taken_up(folder, release, tuned, caplog):
    killed = subprocess.run([sys.executable, "-c", KILLED, folder], capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    with ESA.open(folder) as old:
        old.index.check()
        assert old.relatedness("car", "train") == tuned.relatedness("car", "train")
    release(SHORTER_LISTS)
    with caplog.at_level(logging.INFO, "esa_lucene"), ESA.open(folder) as new:
        new.index.check()
        assert new.relatedness("car", "train") != tuned.relatedness("car", "train")
    assert not any("best concepts" in message for message in caplog.messages)
    assert len(list(folder.glob("data-*"))) == 1


def test_of_several_who_open_it_one_updates(folder, release, caplog):
    release({"places": {"topics": 2}})
    with ThreadPoolExecutor(3) as pool:
        assert len({esa.fingerprint for esa in pool.map(ESA.open, [folder] * 3)}) == 1
    assert sum("Updating" in message for message in caplog.messages) == 1


def test_a_folder_that_cannot_be_written_says_what_to_do(folder, release):
    release({"places": {"topics": 2}})
    if os.geteuid():
        folder.chmod(0o555)
    else:  # Permissions do not stop root, but a folder in the lock's place does.
        (lock := folder / ".esa-index.json.lock").unlink()
        lock.mkdir()
    with pytest.raises(StoreError, match=r"must be updated once.*Copy the folder"):
        ESA.open(folder)
    Index.open(folder).check()


def test_a_recipe_file_keeps_its_own_values_and_follows_in_the_rest(release, tmp_path):
    own = {"name": "mine", "kind": "tuned", "indexing": {}, "scoring": {"topic_share": 0.1}}
    (path := tmp_path / "mine.json").write_text(json.dumps(own))
    release(topic_share=0.2, word_share=0.15)
    loaded = load_recipe(path)
    assert (loaded.scoring.topic_share, loaded.scoring.word_share) == (0.1, 0.15)
    assert loaded.to_dict()["scoring"] == own["scoring"]
    path.write_text(json.dumps(own | {"kind": "layered", "scoring": {"topic_shar": 0.1}}))
    with pytest.raises(InputError, match="topic_shar"):
        load_recipe(path)
