"""What is taken from WordNet, through NLTK."""

import pytest

from esa_lucene.resources.wordnet import all_lemmas, all_synsets, derived, synonyms

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def synsets():
    return all_synsets()


def test_words_and_their_forms_have_their_senses():
    assert synonyms("Geese")["goose.n.01"] == ["goose"]
    assert "New York City" in synonyms("new  york")["new_york.n.01"]
    assert {"ax.n.01", "axis.n.01"} <= synonyms("axes").keys()
    assert synonyms("qqq") == synonyms("") == {}


def test_relations_and_titles(synsets):
    named = {synset.name: synset for synset in synsets}
    assert [named[name].title for name in ("bank.n.01", "tiger.n.02")] == ["bank", "tiger (2)"]
    above = named["depository_financial_institution.n.01"].related("hypernyms")
    assert [synsets[at].name for at in above] == ["financial_institution.n.01"]
    assert [synsets[at].lemmas for at in named["hot.a.01"].related("antonyms")] == [["cold"]]
    assert "riverbank.n.01" in [synsets[at].name for at in named["bank.n.01"].neighbours]


def test_senses_have_their_tagged_counts_and_forms(synsets):
    lemmas = {lemma[:2]: lemma for lemma in all_lemmas()}
    first, count = lemmas["n", "dog"].senses[0]
    assert (synsets[first].name, count) == ("dog.n.01", 42)
    assert (
        "ran" in lemmas["v", "run"].irregular_forms and "runs" in lemmas["v", "run"].regular_forms
    )


@pytest.mark.parametrize("cache", ["cache", "file/cache"])
def test_a_table_is_made_once_for_its_settings(cache, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ESA_CACHE", str(tmp_path / cache))
    made = []
    folders = [derived("test", settings, made.append) for settings in (1, 1, 2)]
    assert made == folders[1:] and folders[0] == folders[1]
