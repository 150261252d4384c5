"""Two sentences: their score, what differs, their verdict, and the fit of the weights."""

import itertools
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from esa_lucene import InputError
from esa_lucene.tuned import fitting

pytestmark = pytest.mark.slow

UNRELATED = (Path(__file__).parents[1] / "data" / "unrelated.txt").read_text().splitlines()[1:]
WORDS = (
    "the a I my is was not never no without on off up down and but , . Monday dog dogs cat man "
    "woman safe unsafe open closed hot cold rose fell car automobile charged billed turn light "
    "two 2 three 48213 X-300 X-400 Zentrix isn't can't café 東京"
)


def random_pairs(seed, count=300):
    """Texts of up to 60 words, each with a changed copy."""
    chance, words = random.Random(seed), WORDS.split()
    for _ in range(count):
        a = chance.choices(words, k=chance.choice([1, 2, 3, 5, 8, 13, 60]))
        change = chance.random()
        b = [chance.choice(words) if chance.random() < change else word for word in a]
        yield " ".join(a), " ".join(b + chance.choices(words, k=chance.randrange(3)))


def conflicts(why):
    return [(each.kind, each.a, each.b) for each in why.differences if each.kind != "unmatched"]


def test_scores_are_symmetric_bounded_and_depend_on_the_pair_alone(tuned):
    pairs = list(random_pairs(0, 2000))
    found = tuned.score_pairs(pairs)
    assert ((found >= 0) & (found <= 1)).all()
    assert found.tolist() == tuned.score_pairs([pair[::-1] for pair in pairs]).tolist()
    assert found[:200].tolist() == [tuned.relatedness(*pair) for pair in pairs[:200]]


def test_a_score_splits_into_reasons_and_differences_quote_the_texts(tuned):
    for a, b in random_pairs(5, 150):
        why = tuned.explain(a, b)
        total = sum(row.share for row in why.concepts) + why.other_share
        assert total == pytest.approx(why.score, abs=1e-6)
        assert all(round(row.share, 4) > 0 and row.about for row in why.concepts)
        assert all((each.a or "") in a and (each.b or "") in b for each in why.differences)


@pytest.mark.parametrize(
    ("a", "b", "difference"),
    [
        ("The drug is safe.", "The drug is not safe.", ("negation", "safe", "not safe")),
        ("It no longer crashes", "It crashes", ("negation", "no longer crashes", "crashes")),
        ("Tea with milk", "Tea without milk", ("negation", "milk", "without milk")),
        ("The shop is here", "The shop is not here", ("negation", "is", "not")),
        ("Turn on notifications", "Turn notifications off", ("opposite", "on", "off")),
        ("Prices rose in June", "Prices fell in June", ("opposite", "rose", "fell")),
        ("Order 48213 is late", "Order 77120 is late", ("number", "48213", "77120")),
        ("crashes", "no longer crashes", ("negation", "crashes", "no longer crashes")),
        ("The drug is safe.", "This medicine isn't safe.", ("negation", "safe", "isn't safe")),
        ("The price is too high.", "The cost is very low.", ("opposite", "high", "low")),
        ("The flight leaves at 9.", "The plane departs at 11.", ("number", "9", "11")),
        ("Zentrix X-300", "Zentrix X-400", ("number", "X-300", "X-400")),
    ],
)
def test_a_conflict_is_shown_and_lowers_the_score(tuned, a, b, difference):
    why = tuned.explain(a, b)
    assert conflicts(why) == [difference]
    assert why.score < 0.75 and why.verdict != "Nearly the same"


def test_one_conflict_does_not_hide_another(tuned):
    why = tuned.explain("Parcel 48213 arrived.", "Parcel 77120 has not arrived.")
    assert sorted(kind for kind, _, _ in conflicts(why)) == ["negation", "number"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The drug isn’t safe.", "The drug is not safe."),
        ("The drug is never safe.", "The drug is not safe."),
        ("The drug is unsafe.", "The drug is not safe."),
        ("I have two dogs", "I have 2 dogs"),
        ("Twenty-five of 1.5 million", "25 of 1,500,000"),
        ("The Zentrix X-300", "the zentrix x300"),
        ("Check your e-mail", "Check your email"),
        ('<div class="post">Green tea</div>', "Green tea"),
    ],
)
def test_equivalent_forms_do_not_differ(tuned, a, b):
    why = tuned.explain(a, b)
    assert why.score > 0.9 and not why.differences


def test_another_order_is_not_the_same(tuned):
    assert (
        tuned.explain("The dog bit the man.", "The man bit the dog.").verdict != "Nearly the same"
    )
    assert tuned.explain("The dog bit the man.", "the dog bit the man").verdict == "Nearly the same"


def test_function_words_are_no_evidence(tuned):
    for texts in (UNRELATED[:20], UNRELATED[20:36]):
        assert np.percentile(tuned.score_pairs(itertools.combinations(texts, 2)), 90) < 0.1
    why = tuned.explain("I sold my piano on Monday.", "I washed my hair on Monday.")
    assert why.verdict == "Not related" and "Shared words" not in [r.title for r in why.concepts]
    assert (tuned.transform(["my car on Monday"]) != tuned.transform(["my car on Friday"])).nnz == 0
    assert tuned.relatedness("Monday", "Friday") > 0.1


def test_weighty_words_and_days_without_a_partner_are_shown(tuned):
    why = tuned.explain("A dog barks on Monday", "A dog barks at the volcano on Friday")
    assert [(d.a, d.b) for d in why.differences] == [
        ("Monday", None),
        (None, "volcano"),
        (None, "Friday"),
    ]


def test_the_sense_shown_is_the_one_that_scored(tuned):
    rows = {
        row.title: row
        for row in tuned.explain("I was charged twice", "I was billed twice").concepts
    }
    assert rows["charged ~ billed"].about == "both can mean: demand payment"


def test_a_name_that_the_index_lacks_matches_itself(tuned):
    (batch,) = tuned.score_batches(
        [("Zentrix", "zentrix"), ("Qorvath", "the Qorvath car"), ("X-300", "Blorf")]
    )
    assert batch.scores[0] == 1 > batch.scores[1] > 0.3 > batch.scores[2]
    assert not {"Zentrix", "Qorvath"} & set(batch.empty_texts)


def test_markup_is_no_evidence_at_any_length(tuned):
    def wrapped(text):
        return f'<div class="post car">\n<p>{text}&nbsp;</p><br/></div>'

    pairs = [("tiger", "bank"), UNRELATED[:2], (" ".join(UNRELATED[:9]), " ".join(UNRELATED[9:20]))]
    assert tuned.score_pairs(map(wrapped, pair) for pair in pairs) == pytest.approx(
        tuned.score_pairs(pairs)
    )
    assert tuned.relatedness("if x <car or train> y", "car train") > 0.1


@pytest.mark.parametrize("text", ["", " ", "?!", "<br>", "\ud800"])
def test_a_text_without_words_scores_zero_and_has_no_verdict(tuned, text):
    why = tuned.explain(text, text)
    assert (why.score, why.concepts, why.differences, why.verdict) == (0, [], [], None)
    assert tuned.relatedness(text, "a big dog") == 0


def test_weights_of_the_wrong_shape_are_refused(tuned):
    with pytest.raises(InputError, match="each hidden unit"):
        tuned.variant(alignment={"match": {"inputs": {"bias": [1, 2]}, "outputs": [[1]]}})


def rated_pairs():
    pairs = list(random_pairs(6, 200))
    ratings = [len(set(a.split()) & set(b.split())) / len({*f"{a} {b}".split()}) for a, b in pairs]
    return fitting.RatedSet(pairs, ratings)


def aligner_with(tuned, settings):
    return tuned.variant(alignment=settings).space.aligner


@pytest.mark.parametrize("absolute", [False, True])
def test_gradients_agree_with_finite_differences(tuned, absolute):
    settings = fitting.random_settings(tuned.space.aligner, units=6)
    fresh, chance = aligner_with(tuned, settings), np.random.default_rng(0)
    part = next(fitting.split(fresh, rated_pairs(), chance))
    gradients = fitting.loss_and_gradients(fresh, part, absolute)[1]
    for array, gradient in zip(fitting.arrays(fresh), gradients, strict=True):
        direction, start, losses = chance.normal(size=array.shape), array.copy(), []
        for step in 1e-4, -1e-4:
            array[...] = start + step * direction
            losses.append(fitting.loss_and_gradients(fresh, part, absolute)[0])
        array[...] = start
        slope = (losses[0] - losses[1]) / 2e-4
        assert np.sum(gradient * direction) == pytest.approx(slope, rel=0.02, abs=1e-4)


def test_a_fit_is_repeatable_and_a_pull_keeps_it_near_its_start(tuned):
    rated, aligner = rated_pairs(), tuned.space.aligner
    free, again, held = (
        fitting.fit(aligner, [rated], steps=60, rate=0.01, pull=p) for p in (0, 0, 1)
    )
    assert free == again
    before, after_held, after_free = (
        tuned.variant(alignment=settings).score_pairs(rated.pairs)
        for settings in (aligner.settings, held, free)
    )
    assert np.corrcoef(after_free, rated.ratings)[0, 1] > np.corrcoef(before, rated.ratings)[0, 1]
    assert abs(after_held - before).mean() < abs(after_free - before).mean()
    assert min(free.penalties[kind] for kind in ("negation", "number", "opposite")) >= 0.3


def test_a_fit_leaves_an_unnamed_feature_unused(tuned):
    usual = tuned.scoring.alignment
    inputs = {name: row for name, row in usual.match.inputs.items() if name != "trigrams"}
    start = aligner_with(tuned, replace(usual, match=replace(usual.match, inputs=inputs)))
    assert fitting.fit(start, [rated_pairs()], steps=3).match.inputs.keys() == inputs.keys()
