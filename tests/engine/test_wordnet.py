"""Our reader of WordNet agrees with NLTK's."""

import random
import shutil

import nltk
import pytest
from nltk.corpus.reader import WordNetCorpusReader
from nltk.data import ZipFilePathPointer

from esa_lucene.resources.wordnet import open_wordnet, wordnet_path

pytestmark = pytest.mark.filterwarnings("ignore:The multilingual functions")


class EnglishReader(WordNetCorpusReader):
    def map_wn(self, version="wordnet"):
        """Only other languages need it."""


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    # NLTK reads only below its search path, and no file that has a second hard link.
    folder = tmp_path_factory.mktemp("nltk")
    nltk.data.path.append(str(folder))
    yield EnglishReader(ZipFilePathPointer(shutil.copy(wordnet_path(), folder), "wordnet/"), None)
    nltk.data.path.pop()


def test_words_and_their_forms_have_nltks_senses(theirs):
    ours, choose = open_wordnet(), random.Random(0)
    lemmas = choose.sample(sorted(ours.words()), 300)
    words = [lemma + choose.choice(["", "", "s", "ed", "ing", "er"]) for lemma in lemmas]
    for word in [*words, "Geese", "better", "last", "axes", "new_york", "qqq", ""]:
        assert [
            (one.name, one.category, [*one.lemmas], one.definition, [*one.examples])
            for one in ours.senses(word.replace("_", " "))
        ] == [
            (
                one.name(),
                one.lexname(),
                [name.replace("_", " ") for name in one.lemma_names()],
                one.definition(),
                one.examples(),
            )
            for one in theirs.synsets(word)
        ]


def test_relations_and_titles():
    wordnet = open_wordnet()
    shore, institution = wordnet.senses("bank")[:2]
    assert [wordnet.title(shore), wordnet.title(wordnet.senses("tiger")[1])] == [
        "bank",
        "tiger (2)",
    ]
    assert [wordnet[up].name for up in institution.related("hypernym")] == [
        "financial_institution.n.01"
    ]
    assert [wordnet[one].lemmas for one in wordnet.senses("hot")[0].related("antonym")] == [
        ("cold",)
    ]
    assert "riverbank.n.01" in [one.name for one in wordnet.neighbours(shore)]


def test_senses_have_their_tagged_counts(theirs):
    ours = open_wordnet()
    wanted = {("n", "dog"), ("v", "run"), ("a", "last"), ("r", "well")}
    found = [own for own in ours.lemmas_with_forms() if own[:2] in wanted]
    assert len(found) == len(wanted)
    for part, word, senses, *_ in found:
        assert [(ours[address].name, count) for address, count in senses] == [
            (lemma.synset().name(), lemma.count()) for lemma in theirs.lemmas(word, part)
        ]
