"""Queries as people type them, short entries, and hits that are no good answer."""

import random

import pytest

from esa_lucene import ESA, Collection, build_index, collect

NOTES = {
    "pele": "Pelé scored twice in São Paulo.",
    "muller": "Mr Muller opened a cafe.",
    "sharp": "We need a C# developer.",
    "plus": "We need a C++ developer.",
    "vitamin": "Vitamin C is in fruit, and C is a letter.",
    "hyphen": "The X-300 printer jams.",
    "joined": "My Y400 scanner hums.",
    "singer": "Tonight Will Young sings in town, with a band and some guests.",
    "youth": "The young will grow, and young people will work.",
    "america": "The US economy grew last year, though more slowly than before.",
    "asia": "Singapore's economy helps us, as an economy should.",
    "together": "They met on a calm day, and walked to the station road.",
    "apart": "They met on a calm road, and walked to the station day.",
}


@pytest.fixture(scope="module")
def notes(tiny, tmp_path_factory):
    records = [{"id": id, "text": text} for id, text in NOTES.items()]
    collect(records, folder := tmp_path_factory.mktemp("notes"), tiny)
    with Collection.open(folder, tiny) as collection:
        yield collection


@pytest.mark.parametrize(
    ("query", "id"),
    [
        *[("pele", "pele"), ("Pelé", "pele"), ("sao paulo", "pele"), ("Müller café", "muller")],
        *[("C#", "sharp"), ("c++", "plus"), ("X300", "hyphen"), ("y-400", "joined")],
        *[("Will Young", "singer"), ("will young", "singer"), ("US economy", "america")],
        *[("station road", "together"), ("calm road", "apart")],
    ],
)
def test_the_first_hit(notes, query, id):
    first, *others = notes.search(query)
    assert first.id == id and not first.corrections
    assert all(other.score < first.score for other in others)


def test_a_typo_finds_the_nearest_word_and_says_so(notes):
    hit = notes.search("pritner")[0]
    assert (hit.id, hit.corrections, hit.words) == ("hyphen", {"pritner": "printer"}, ["printer"])


@pytest.mark.parametrize(
    "query", ["pritner jams", "Pritner jams", "THE PRITNER JAMS", "a pritner, jams"]
)
def test_a_typo_is_corrected_however_the_query_is_capitalised(notes, query):
    hit = notes.search(query)[0]
    (typo,) = hit.corrections
    assert typo in query and sorted(hit.words) == ["jams", "printer"]


def test_a_word_of_the_index_is_no_typo(collected):
    assert not any(hit.corrections for hit in collected({"a": "tiler"}).search("tiger"))


def test_a_files_name_is_not_its_text(collected, tmp_path):
    (tmp_path / "007.txt").write_text("The bank lends money.")
    assert collected(tmp_path).search("007") == []


def test_only_words_of_weight_are_marked(collected):
    (hit,) = collected({"a": "He said that the zebra has left."}).search("she said a zebra has")
    assert [hit.passage[start:end] for start, end in hit.marks] == hit.words == ["zebra"]


def test_identical_documents_have_one_score_in_any_order(collected):
    texts = [(f"same-{n}", "The car burns fuel.") for n in range(250)]
    texts += [(f"other-{n}", f"A car {'on the road ' * n}") for n in range(20)]
    found = []
    for seed in range(2):
        random.Random(seed).shuffle(texts)
        found.append({hit.id: hit.score for hit in collected(dict(texts)).search("car fuel", 300)})
    assert len({score for id, score in found[0].items() if "same" in id}) == 1
    assert found[0] == pytest.approx(found[1], abs=1e-6)


def test_a_part_of_a_german_compound_finds_it(collected, corpus_of, tmp_path):
    corpus = corpus_of({"Auto": "Das Auto fährt.", "Bank": "Die Bank verleiht Geld."})
    with ESA.open(build_index(corpus, tmp_path / "de", language="de").folder) as esa:
        texts = {"kv": "Die Krankenversicherung erhöht die Beiträge.", "str": "Die Straße ist neu."}
        collection = collected(texts, esa)
        assert [hit.id for hit in collection.search("Versicherung")] == ["kv"]
        assert [hit.id for hit in collection.search("strasse")] == ["str"]


def test_short_entries_are_ranked_by_what_they_say(collected, tuned):
    faq = {
        "off": "To turn off the engine, turn the key and turn it off.",
        "on": "Switch on the engine with the button.",
        "bank": "The bank pays interest.",
    }
    hits = collected(faq, tuned).search("turn on the engine")
    assert [hit.id for hit in hits[:2]] == ["on", "off"]
    assert sum(reason.share for reason in hits[0].reasons) == pytest.approx(hits[0].score, abs=1e-5)


def test_relatedness_is_the_scorers_and_can_leave_hits_out(collected, tuned):
    texts = {
        "a": "The bank pays interest on a deposit.",
        "b": "A tiger hunts deer in the tall grass by the river bank.",
    }
    collection, query = collected(texts, tuned), "does the bank pay interest on deposits"
    hits = collection.search(query)
    expected = tuned.score_pairs([(query, texts[hit.id]) for hit in hits])
    assert [hit.relatedness for hit in hits] == pytest.approx(expected) and len(hits) == 2
    assert collection.search(query, min_relatedness=expected.mean()) == hits[:1]
    stray = "the soldier lost his general and his army near a river in winter"
    assert collection.are_weak(stray, collection.search(stray))
    assert not collection.are_weak(query, hits)


def test_a_typo_that_a_document_has_or_whose_stem_is_a_words(collected, esa_of):
    articles = {str(n): f"The government guards the environment, {n}." for n in range(120)}
    esa = esa_of(articles | {"Nanny": "A governess teaches."}, stemming=True)
    texts = {str(n): f"The government and the environment, part {n}." for n in range(6)}
    texts |= {"nanny": "Our governess left.", "typo": "Mind the enviroment."}
    collection = collected(texts, esa)
    for typo, meant in {"goverment": "government", "enviroment": "environment"}.items():
        hit = collection.search(typo)[0]
        assert (hit.corrections, hit.words) == ({typo: meant}, [meant])
    assert collection.search("governess")[0].id == "nanny"


def test_a_contraction_is_not_corrected_to_a_piece_of_itself(tuned, tmp_path):
    collect([{"id": "1", "text": "The printer doesn't start."}], tmp_path / "faq", tuned)
    with Collection.open(tmp_path / "faq") as faq:
        assert faq.search("my printr doesnt start")[0].corrections == {"printr": "printer"}
