import json
import pickle
import random
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from esa_lucene import ESA, Collection, InputError, build_index, collect
from esa_lucene.classification import classify
from esa_lucene.classification.tagging import heaviest_concepts
from tsa import TSA, build_model

pytestmark = pytest.mark.slow

WORDS = "car road driver doctor nurse fever army war tiger cats the of she geese zzz 1999 4"
texts = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=30).map(" ".join)
ON_CARS = "The driver fills the car with fuel at the garage and joins the traffic on the road. " * 3
ON_MOTORS = "Each motor vehicle has an engine, and a wheel turns as traffic leaves a garage. " * 3
ON_WAR = "The general leads his army into battle, and every soldier fights for victory. " * 3
LONG = (
    "The driver fills the car with fuel at a garage, then joins slow traffic on our narrow road, "
    "passing green fields, old farms, quiet villages, tall chimneys, rusty gates, muddy rivers, "
    "wooden bridges, busy markets, empty schools, distant hills, dark forests and sandy beaches"
)
SENTENCES = "A doctor treats the sick patient.", "The physician cures a patient of fever."


def test_words_meet_through_senses_and_inflections(tuned):
    assert tuned.concepts("automobiles", 1)[0].title.startswith(("Car", "Topic: "))
    assert tuned.relatedness("geese", "duck") > 5 * tuned.relatedness("geese", "treaty")


@given(texts, texts)
def test_a_score_depends_on_its_pair_alone(tuned, a, b):
    there, back, _, same = tuned.score_pairs([(a, b), (b, a), SENTENCES, (a, a)])
    assert there == back == tuned.relatedness(a, b) and 0 <= there <= 1
    assert same == pytest.approx(1) or not tuned.is_known([a])[0]


@given(st.lists(texts, max_size=4))
def test_all_pairs_are_the_pairs_scores(tuned, some):
    expected = tuned.score_pairs([(a, b) for a in some for b in some])
    assert tuned.pairwise(some).ravel() == pytest.approx(expected, abs=1e-5)


@given(texts, texts, st.sampled_from(["none", "wiki", "wikidef"]))
def test_a_score_splits_exactly(tuned, a, b, enrichment):
    why = tuned.explain(a, b, enrichment, top=5)
    assert why.score == pytest.approx(tuned.relatedness(a, b, enrichment), abs=1e-5)
    assert sum(row.share for row in why.concepts) + why.other_share == pytest.approx(
        why.score, abs=1e-5
    )
    for row in why.concepts:
        assert row.title and row.share > 0
        if row.members:
            assert sum(member.share for member in row.members) == pytest.approx(row.share, 1e-4)


@pytest.mark.parametrize("other", ["car", SENTENCES[0], "A driver takes the road.", ON_MOTORS])
def test_a_score_does_not_jump_as_a_text_grows(tuned, other):
    """Through the lengths at which the alignment gives way to the cosine."""
    words = LONG.split()
    scores = tuned.score_pairs([(" ".join(words[:n]), other) for n in range(18, len(words))])
    assert scores.min() > 0 and np.abs(np.diff(scores)).max() < 0.05


@given(texts, texts, st.integers(2, 4))
def test_repeating_a_text_changes_nothing(tuned, a, b, times):
    once, repeated = tuned.score_pairs([(a, b), (". ".join([a] * times), b)])
    assert once == pytest.approx(repeated, abs=1e-5)


@pytest.mark.parametrize("word", ["won't", "WON’T", "wont", "haven't", "don't", "dont", "ive"])
def test_a_contraction_brings_no_concept(tuned, word):
    assert tuned.concepts(word) == []
    assert tuned.transform([f"car {word}"]).nnz == tuned.transform(["car is"]).nnz > 0


def test_only_sentences_score_other_than_their_rows_cosine(tuned):
    def cosine(pair):
        return cosine_similarity(tuned.transform(pair))[0, 1]

    for pair in (["car", "train"], [LONG, ON_MOTORS], ["traffic", ON_CARS]):
        assert tuned.relatedness(*pair) == pytest.approx(cosine(pair), abs=1e-5)
    assert tuned.relatedness(*SENTENCES) != pytest.approx(cosine(SENTENCES), abs=0.01)
    plain = tuned.variant(alignment_share=0)
    assert plain.relatedness(*SENTENCES) == pytest.approx(cosine(SENTENCES), abs=1e-5)


def test_sentences_say_which_word_met_which(tuned):
    rows = {row.title: row for row in tuned.explain(*SENTENCES, top=5).concepts}
    assert rows["Shared words"].words_a == ["patient"]
    assert rows["doctor ~ physician"].about == "both can mean: a licensed medical practitioner"


def test_a_kind_is_matched_with_what_it_is_a_kind_of(tuned):
    why = tuned.explain("A man is slicing an onion.", "A cook chops vegetables in the kitchen.")
    assert "onion ~ vegetables" in [row.title for row in why.concepts[:4]]


def test_tsa_does_not_look_for_the_labels_of_words_and_topics(tuned, tmp_path):
    dated = tmp_path / "dated.csv"
    dated.write_text("date,text\n" + "".join(f"200{n}-01-01,A word on war\n" for n in range(9)))
    build_model(dated, tuned.index.folder, tmp_path / "model")
    matches = TSA.open(tmp_path / "model").explain("war", "war").matches
    assert {match.concept_a.split(" (")[0] for match in matches} == {"War", "WordNet: war"}


def test_added_words_are_told_from_the_texts_own(tuned):
    rows = tuned.explain("physician", "nurse").concepts
    assert any(row.added_a for row in rows)
    assert all(set(row.words_a) - set(row.added_a) <= {"physician"} for row in rows)


def test_a_document_is_tagged_with_articles_and_topics(tuned):
    tags = tuned.concepts(ON_WAR, 4)
    assert {tag.kind for tag in tags} == {"article", "topic"}
    assert all(tag.title.startswith("War") for tag in tags if tag.kind == "article")


def test_a_label_finds_its_document(tuned):
    found = classify(tuned, [ON_WAR, ON_CARS], {"peace": "peace", "cars": "motor vehicles"})
    assert [each.label for each in found] == ["peace", "cars"]


def test_a_score_has_a_percentile_under_any_settings(tuned):
    for esa in (tuned, tuned.variant(word_share=0.1)):
        related, unrelated = (esa.explain(ON_CARS, b).percentile for b in (ON_MOTORS, ON_WAR))
        assert unrelated < 50 < 80 < related


def test_it_pickles(tuned):
    assert pickle.loads(pickle.dumps(tuned)).relatedness(*SENTENCES) == tuned.relatedness(
        *SENTENCES
    )


def test_the_commands_show_the_reasons(tuned, run_esa, tmp_path):
    index, page = ["--index", tuned.index.folder], tmp_path / "why.html"
    shown = run_esa("explain", *SENTENCES, *index, "--html", page).stdout
    for text in (shown, page.read_text()):
        assert "doctor ~ physician" in text and "of unrelated texts" in text
    tags = json.loads(run_esa("concepts", ON_WAR, *index, "--top", 4, "--json").stdout)
    assert {tag["kind"] for tag in tags} == {"article", "topic"}


def test_a_corpus_too_small_for_topics_still_scores(miniature_wordnet, tiny_corpus, tmp_path):
    index = build_index(tiny_corpus, tmp_path / "index", recipe="tuned", ks=[0], wikipedia=True)
    with ESA.open(index.folder) as esa:
        titles = set(esa.titles())
        assert {"Listening", "WordNet: car"} <= titles
        assert titles.isdisjoint({"1999", "List of cats", "Mercury"})
        assert esa.explain(ON_CARS, ON_MOTORS).score > esa.relatedness(ON_CARS, ON_WAR)


def test_a_collection_finds_by_concepts_what_shares_no_word(tuned, tmp_path):
    texts = {"cars": ON_CARS, "war": ON_WAR, "doctor": SENTENCES[0]}
    collect([{"id": id, "text": text} for id, text in texts.items()], tmp_path, tuned)
    hit = Collection.open(tmp_path, tuned).search("nurse hospital")[0]
    assert hit.id == "doctor" and not hit.words and hit.concepts and hit.marks
    assert "word" not in {reason.kind for reason in hit.reasons}


def test_tune_adapts_the_alignment_to_a_users_ratings(tuned, run_esa, tmp_path):
    """This user minds only whether two sentences have the same number."""
    choose, nouns = (
        random.Random(0),
        ["car", "train", "tiger", "doctor", "soldier", "coin", "wheel", "ticket"],
    )
    rows = ["a,b,rating"]
    for number in range(20, 260, 2):
        same, (a, b) = choose.random() < 0.5, choose.choices(nouns, k=2)
        rows.append(f"Send {number} to the {a},Send {number + 1 - same} to the {b},{5 * same}")
    (ratings := tmp_path / "ratings.csv").write_text("\n".join(rows))
    held = [part for name in tuned.scoring.grid for part in ("--hold", name)]
    index, out = ["--index", tuned.index.folder], tmp_path / "mine.json"
    done = run_esa("tune", ratings, *index, *held, "--measure", "pearson", "--out", out, "--json")
    (fit,) = json.loads(done.stdout)["fits"]
    assert fit["cross_validated"] > fit["before"] + 0.02
    assert json.loads(out.read_text())["scoring"].keys() == {"alignment"}
    mine, pair = (
        ESA.open(tuned.index.folder, recipe=out),
        ("Send 7 to the car", "Send 7 to the coin"),
    )
    assert pickle.loads(pickle.dumps(mine)).relatedness(*pair) > tuned.relatedness(*pair)


def test_the_reasons_of_documents_have_names_that_they_support(tuned):
    a, b = LONG, f"{ON_MOTORS} {LONG[::-1]}"
    groups = [c for c in tuned.explain(a, b).concepts if c.kind in ("article", "topic")]
    words = {word.strip(".,").lower() for word in f"{a} {b}".split()}
    assert groups and not any(group.title.startswith("Topic: ") for group in groups)
    lists = [g.title.lower().split(", ") for g in groups if g.kind == "topic"]
    assert all(map(words.issuperset, lists))
    assert len({own[0] for own in lists}) == len(lists)
    whole, first = tuned.explain(a, b), tuned.explain(a, b, top=2)
    assert first.concepts == whole.concepts[:2]
    assert sum(c.share for c in first.concepts) + first.other_share == pytest.approx(whole.score)


@pytest.mark.parametrize("top", [0, 1, 4, 10**30])
def test_the_concepts_of_many_texts_are_those_of_each(tuned, top):
    texts = ["tiger", "", "the of", "A train carries freight along the railway.", "bank money"]
    together = list(heaviest_concepts(tuned, texts, top))
    assert together == [tuned.concepts(text, top) for text in texts]
    sizes = tuned.transform(texts).getnnz(axis=1).tolist()
    assert list(map(len, together)) == [min(top, size) for size in sizes]
    weights = [[concept.weight for concept in own] for own in together]
    assert weights == [sorted(own, reverse=True) for own in weights]


@pytest.mark.parametrize(
    ("lengths", "k"), [([60, 60, 250], 50), ([60, 120, 250], 100), ([9, 9, 250], 200)]
)
def test_k_is_chosen_so_that_half_of_the_articles_stay(
    corpus_of, tmp_path, miniature_wordnet, lengths, k
):
    articles = {
        f"Article {'abc'[number]}": " ".join(f"w{word}" for word in range(length))
        for number, length in enumerate(lengths)
    }
    build = partial(build_index, corpus_of(articles), tmp_path / "index", recipe="tuned")
    first = build(wikipedia=True)
    assert list(first.articles) == [k]
    assert build(wikipedia=True, reuse=True, replace=False).data == first.data
    assert list(build(wikipedia=True, reuse=True, ks=[10]).articles) == [10]


def test_pairwise_refuses_more_sentences_than_it_can_align(tuned):
    with pytest.raises(InputError, match="10,000 of them, not 10,001"):
        tuned.pairwise([f"The train {number} is late." for number in range(10_001)])
