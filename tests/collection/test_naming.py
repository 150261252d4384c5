import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import ESA, Collection, build_index, collect
from esa_lucene.classification import tag
from esa_lucene.naming.candidates import prose
from esa_lucene.naming.concepts import name_reasons
from esa_lucene.projection.space import ScorePart
from esa_lucene.text.tokens import places_in, text_keys

ARTICLES = {
    "Stefan Molyneux": "Stefan Molyneux (born 1966) is a blogger. His podcast is on philosophy.",
    "Ada Lovelace": "Ada Lovelace (1815 – 1852) wrote a program for a calculating machine.",
    "Lady Byron's daughter": "#REDIRECT [[Ada Lovelace]]",
    "Mercury (planet)": "Mercury is the planet whose orbit is nearest to the sun. A probe saw it.",
    "Mercury (element)": "The metal mercury is a toxic liquid, once used in the thermometer.",
    "Thermometer": "A thermometer shows the heat by toxic mercury, a liquid metal.",
    "Planet": "A planet is a body in orbit around a sun or another star.",
    "Georgia": "Georgia is a country with mountains, wine and a university.",
    "European Space Agency": "The European Space Agency (ESA) sends a rocket or probe into orbit.",
    "Zürich": "Zürich is a city by a lake. Trams cross Zürich.",
    "Baseball": "Baseball is a game in which a pitcher throws and a batter hits in each inning.",
    "Babe Ruth": "Babe Ruth (1895 – 1948) was a baseball pitcher and batter. He hit in any inning.",
    "Cy Young": "Cy Young (1867 – 1955) was a baseball pitcher who struck out many a batter.",
    "Ruth": "Ruth is a book about a widow, and the name of a baseball pitcher and batter.",
    **{f"Port {n}": "It has an American quay, where struggling crews rest." for n in range(40)},
    "American Samoa": "American Samoa is a group of islands.",
    "Caterpillar": "A caterpillar is the larva of a moth. It eats leaves.",
    "Onion": "The onion is a bulb that a cook will fry in butter or add to soup.",
    "Swallow": "A swallow is a bird. It may eat a beetle.",
    "C++": "C++ is a language with a compiler, classes and templates.",
    "Password reset": "Whoever cannot log in to an account gets a link by mail.",
    # A tag rests on the articles around it, as in a Wikipedia.
    "Lockout": "After a lockout, a user cannot log in to an account without a password reset.",
}
PIECES = [
    "Mercury",
    "orbit",
    "planet",
    "Ada Lovelace",
    "onions",
    "fry",
    "😀",
    "<b>",
    ".",
    "\n",
    "İ",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def esa(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    pages = ({"id": title, "title": title, "text": text} for title, text in ARTICLES.items())
    (folder / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    index = build_index([folder / "pages.jsonl"], folder / "index", ks=[0], wikipedia=True)
    with ESA.open(index.folder) as opened:
        yield opened


def named(esa, text):
    return {t.title: [text[start:end] for start, end in t.mentions] for t in next(tag(esa, [text]))}


@pytest.mark.parametrize(
    ("text", "title", "written"),
    [
        ("A probe went into orbit around Mercury.", "Mercury (planet)", ["Mercury"]),
        ("Toxic mercury is a metal in thermometers.", "Mercury (element)", ["mercury"]),
        ("😀 Fry the onions in butter.", "Onion", ["onions"]),
        (
            "Ada Lovelace had a program. Lovelace ran it.",
            "Ada Lovelace",
            ["Ada Lovelace", "Lovelace"],
        ),
        ("A program by Lady Byron's daughter", "Ada Lovelace", ["Lady Byron's daughter"]),
        ("A rocket of the ESA reached orbit.", "European Space Agency", ["ESA"]),
        ("Trams run by the lake in Zurich.", "Zürich", ["Zurich"]),
        ("My compiler for C++ rejects templates.", "C++", ["C++"]),
        ("The pitcher struck out a batter in the ninth inning.", "Baseball", []),
        ("I cannot log in to my account.", "Password reset", []),
    ],
)
def test_a_text_gets_the_article_that_it_means(esa, text, title, written):
    found = named(esa, text)
    assert found[title] == written
    assert sum(other.startswith("Mercury") for other in found) == title.startswith("Mercury")


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Peter Molyneux has a podcast on philosophy.", {"Stefan Molyneux"}),
        ("The pitcher struck out a batter in the ninth inning.", {"Babe Ruth", "Cy Young"}),
        ("Ada Lovelace Co. sells a calculating machine.", {"Ada Lovelace"}),
        ("She left for the university Georgia Tech.", {"Georgia"}),
        ("Caterpillar Inc. leaves the market.", {"Caterpillar"}),
        ("We heard Mercury sing on stage.", {"Mercury (planet)", "Mercury (element)"}),
        ("See https://example.org/onion/soup", {"Onion"}),
    ],
)
def test_what_a_text_does_not_mean_is_no_tag(esa, text, wrong):
    assert wrong.isdisjoint(named(esa, text))


@given(st.lists(texts, min_size=1, max_size=4), st.integers(0, 3))
def test_tags_depend_on_their_own_text_alone(esa, some, top):
    for text, tags in zip(some, tag(esa, iter(some), top), strict=True):
        assert tags == next(tag(esa, [text]))[:top]
        assert [each.score for each in tags] == sorted((each.score for each in tags), reverse=True)
        assert len(prose(text)) == len(text)
        for each in tags:
            assert all(
                text[start:end][:3].lower() in each.title.lower() for start, end in each.mentions
            )


@given(st.lists(st.text(max_size=12), max_size=30))
def test_keys_are_found_where_they_stand(some):
    keys = np.unique(text_keys(some[::2]))
    listed = keys.tolist()
    expected = [listed.index(key) if key in listed else -1 for key in text_keys(some).tolist()]
    assert places_in(keys, text_keys(some)).tolist() == expected


def test_a_repeated_name_that_the_index_lacks_is_a_tag_without_a_link(esa):
    text = "The cook Michael Howard will fry an onion. Then Mr Howard adds soup, says Howard."
    (found,) = (each for each in next(tag(esa, [text])) if not each.has_article)
    assert (found.title, found.url, len(found.mentions)) == ("Michael Howard", None, 3)


@pytest.mark.parametrize("before", ["", "American ", "Struggling "])
def test_a_name_leaves_out_a_nation_or_an_ordinary_word_before_it(esa, before):
    text = f"{before}Stefan Okoro won the race. Then Okoro went home, said Okoro."
    assert [each.title for each in next(tag(esa, [text])) if not each.has_article] == [
        "Stefan Okoro"
    ]


def test_a_surname_counts_for_its_person_and_for_no_namesake(esa):
    found = named(esa, "Babe Ruth was a baseball pitcher. As a batter, Ruth hit in any inning.")
    assert found["Babe Ruth"] == ["Babe Ruth", "Ruth"] and "Ruth" not in found


def test_a_slight_group_of_concepts_does_not_vouch_for_its_own_subject(esa):
    def group(share, *titles):
        columns = np.array(list(map(esa.titles().index, titles)))
        return ScorePart(share * len(titles), columns, np.full(len(titles), share))

    groups = [group(0.3, "Babe Ruth", "Cy Young"), group(0.001, "Mercury (planet)")]
    texts = ["The star pitcher hit a batter in the sun.", "A star batter saw out an inning."]
    words = [(["pitcher"], ["batter"]), (["sun"], ["star"])]
    names = name_reasons(groups, ["Babe Ruth", "Mercury"], words, texts, esa.space, esa.files)
    assert [name.title for name in names] == ["Baseball", "sun, star"]


def test_a_longer_name_takes_nothing_from_the_other_mentions(esa):
    text = "Georgia has mountains and wine. We like Georgia. She is at Georgia Tech."
    assert named(esa, text)["Georgia"] == ["Georgia"] * 2


def test_a_verb_is_no_mention_of_a_noun(esa):
    assert named(esa, "The swallow ate a beetle.")["Swallow"] == ["swallow"]
    assert not named(esa, "A toad can swallow a beetle.").get("Swallow")


def test_the_words_that_editors_link_by_are_names(tmp_path):
    pages = {
        "Netherlands": "The Netherlands is a country of dikes, canals and tulips.",
        "Low Countries": "#REDIRECT [[Netherlands]]",
        "Great Flood": "The Great Flood broke dikes and filled canals.",
        "Amsterdam": "A city in [[Low Countries|Holland]], after [[Great Flood|the disaster]].",
        "Leiden": "A town in [[Netherlands|Holland]], after [[Great Flood|the disaster]].",
        "Delft": "Pots of [[Netherlands|Holland]] or [[Netherlands|Batavia]], and "
        "[[Great Flood|the disaster]].",
    }
    page = "<page><title>{}</title><ns>0</ns><revision><text>{}</text></revision></page>"
    whole = "".join(page.format(*each) for each in pages.items())
    (tmp_path / "dump.xml").write_text(f"<mediawiki>{whole}</mediawiki>")
    with ESA.open(build_index(tmp_path / "dump.xml", tmp_path / "index", ks=[0]).folder) as esa:
        assert named(esa, "We saw dikes and tulips in Holland.")["Netherlands"] == ["Holland"]
        assert not named(esa, "We saw dikes and tulips in Batavia.").get("Netherlands")
        assert "Great Flood" not in named(esa, "Dikes and canals broke in the disaster.")


def test_a_script_without_spaces_or_capitals_gets_only_named_tags(esa_of):
    articles = {"北京": "北京是中国的首都，有故宫。", "熊猫": "熊猫吃竹子，生活在四川。"}
    with esa_of(articles, language="zh") as chinese:
        assert named(chinese, "我去北京看故宫") == {"北京": ["北京"]}
        assert named(chinese, "中国的首都有故宫") == {}


def test_the_names_are_cached_and_a_damaged_cache_is_made_again(esa, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("ESA_CACHE", str(tmp_path))
    monkeypatch.setattr("esa_lucene.naming.gazetteer._FEWEST_ARTICLES_CACHED", 0)
    (gone := tmp_path / "names" / "data-gone").mkdir(parents=True)
    (gone / "source").write_text(str(tmp_path / "nowhere"))

    def written():
        with ESA.open(esa.index.folder) as again:
            assert "Onion" in named(again, "Fry the onions.")
        (keys,) = tmp_path.glob("names/*/*/keys.npy")
        return keys, keys.stat().st_mtime_ns

    keys, first = written()
    assert written() == (keys, first) and not gone.exists()
    whole = keys.read_bytes()
    for damaged in (b"", whole[:-64] + bytes(64)):
        written()[0].write_bytes(damaged)
        assert written()[0].read_bytes() == whole


def test_copies_of_one_answer_capture_no_cluster(esa, tmp_path):
    answers = [f"{word} the onion in butter" for word in ("Fry", "Cook", "Add", "Chop", "Stir")]
    answers += [f"The pitcher {word} an inning" for word in ("won", "lost", "ended", "began")]
    answers += ["No comment", "no comment."] * 10
    collect([{"id": at, "text": text} for at, text in enumerate(answers)], tmp_path, esa)
    food, sport, copies = Collection.open(tmp_path, esa).cluster(2)
    assert (food.size, food.name, sport.size) == (5, "Onion; butter", 4)
    assert set(sport.name.split("; ")) == {"pitcher", "inning"}
    assert (copies.size, copies.name.lower()[:21]) == (20, 'copies of "no comment')


def test_a_collection_of_copies_alone(esa, tmp_path):
    collect([{"id": at, "text": "N/A"} for at in range(6)], tmp_path, esa)
    assert [each.name for each in Collection.open(tmp_path, esa).cluster()] == ['Copies of "N/A"']


def test_a_hit_names_no_one_whom_its_document_does_not(esa, tmp_path):
    documents = {"a": "The pitcher met a batter.", "b": "Babe Ruth was a pitcher."}
    collect([{"id": id, "text": text} for id, text in documents.items()], tmp_path, esa)
    found = {hit.id: hit.concepts for hit in Collection.open(tmp_path, esa).search("baseball")}
    assert found["a"] == ["Baseball"] and set(found["b"]) == {"Baseball", "Babe Ruth"}


@pytest.mark.slow
def test_the_command(esa, run_esa, tmp_path):
    index = "--index", esa.index.folder
    (tmp_path / "in.csv").write_text("id,text\nx,=Fry the onions.\ny,zzz\n")
    first, second = json.loads(
        run_esa("tag", "--file", tmp_path / "in.csv", "--json", *index).stdout
    )
    assert (first["id"], first["tags"][0]["mentions"], second) == (
        "x",
        [[9, 15]],
        {"id": "y", "tags": []},
    )
    run_esa("tag", "--file", tmp_path / "in.csv", "--out", tmp_path / "out.csv", *index)
    row = next(csv.DictReader((tmp_path / "out.csv").open()))
    assert (row["text"], row["urls"]) == (
        "'=Fry the onions.",
        "https://en.wikipedia.org/wiki/Onion",
    )
    assert "has no word that the index knows" in run_esa("tag", "zzz", *index).stderr
