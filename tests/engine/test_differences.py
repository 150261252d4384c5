"""What differs in two texts, at any length and under every recipe."""

import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene.alignment.differences import difference_lines
from esa_lucene.text.language import LONGEST_WORD, word_lists
from esa_lucene.text.tokens import Tokens

MAIL = (
    "Hi team, thanks for joining the call this morning. We agreed that the new pricing page goes "
    "live in March, after legal has reviewed the wording. Priya will update the screenshots, and "
    "Ben is going to check the translations with our agency. {} Let me know if I missed anything."
)
CONFLICTS = [
    ("It is 5 degrees.", "It is -5 degrees.", ("number", "5", "-5")),
    ("The rate is 5%.", "The rate is .5%.", ("number", "5", ".5")),
    ("The ticket costs €20.", "The ticket costs $20.", ("number", "€20", "$20")),
    ("Take 5 mg daily.", "Take 5 g daily.", ("number", "5 mg", "5 g")),
    ("It needs Python 3.10.", "It needs Python 3.1.", ("number", "3.10", "3.1")),
    ("It weighs 2.50 kg.", "It weighs 2.5 g.", ("number", "2.50 kg", "2.5 g")),
    ("It is 20°C outside.", "It is 20°F outside.", ("number", "20°C", "20°F")),
    ("Stop if x >= 1.", "Stop if x > 1.", ("symbol", ">=", ">")),
    ("It is due on 03/05/2024.", "It is due on 05/03/2024.", ("order", "03/05/2024", "05/03/2024")),
    (
        "The dog bit the man.",
        "The man bit the dog.",
        ("order", "dog bit the man", "man bit the dog"),
    ),
    (
        "I want to go from Rome to Oslo.",
        "I want to go from Oslo to Rome.",
        ("order", "Rome to Oslo", "Oslo to Rome"),
    ),
    ("She will pay.", "She will not pay.", ("negation", "pay", "not pay")),
]
THE_SAME = [
    ("It costs $1,200.", "It costs 1200 dollars."),
    ("It costs $2.50.", "It costs 2.5 dollars."),
    ("It weighs 2.50 kg.", "It weighs 2.5 kg."),
    ("He scored twenty-five points.", "He scored 25 points."),
    ("We met in Paris in May.", "We met in May in Paris."),
    ("Yesterday I sold my car.", "I sold my car yesterday."),
    ("Bring bread, milk and eggs.", "Bring eggs, milk and bread."),
]


def conflicts(differences):
    return [(each.kind, each.a, each.b) for each in differences if each.is_conflict]


@pytest.mark.parametrize("frame", ["{}", MAIL])
def test_conflicts_are_found_at_any_length(tiny, frame):
    cases = [*CONFLICTS, *((a, b, None) for a, b in THE_SAME)]
    found = tiny.space.differences([(frame.format(a), frame.format(b)) for a, b, _ in cases])
    assert list(map(conflicts, found)) == [[wanted] if wanted else [] for *_, wanted in cases]


@pytest.mark.slow
@pytest.mark.parametrize("frame", ["{}", MAIL])
def test_a_conflict_lowers_the_score_and_bars_the_verdict(tuned, frame):
    unfitted = tuned.variant(alignment={"penalties": {}})
    for a, b, wanted in CONFLICTS:
        a, b = frame.format(a), frame.format(b)
        why = unfitted.explain(a, b)
        assert conflicts(why.differences) == [wanted] and why.verdict != "Nearly the same"
        assert tuned.relatedness(a, b) < min(why.score, 0.96)
        assert tuned.pairwise([a, b])[0, 1] == pytest.approx(tuned.relatedness(b, a), abs=1e-5)
    assert unfitted.fingerprint == tuned.fingerprint


@pytest.mark.slow
def test_the_shared_cases(tuned, shared):
    with (shared / "cases/sentences/differences.csv").open(encoding="utf-8") as file:
        for case in csv.DictReader(file):
            found = conflicts(tuned.explain(case["a"], case["b"]).differences)
            wanted = {"none": [], "any": ["symbol"]}.get(case["kind"], [case["kind"]])
            assert [kind for kind, *_ in found] == wanted, case


def test_a_passage_is_shown_with_its_length(tiny):
    passage = " ".join(f"Rule {number} is about another matter." for number in range(60))
    (found,) = tiny.space.differences([(MAIL.format(""), MAIL.format(passage))])
    assert [(each.a, each.b) for each in found] == [(None, passage.rstrip("."))]
    assert difference_lines(found)[0].startswith(
        "Only in the second, a passage of 360 words: “Rule"
    )


def test_one_changed_number_is_found_among_many_moved_sentences(tiny):
    chance, words = random.Random(0), MAIL.replace(".", "").lower().split()[:40]
    for size in (2, 30, 3000):
        sentences = [f"Then {' '.join(chance.sample(words, 7))}." for _ in range(size)]
        a = " ".join([*sentences, "The rent is 900 a month."])
        b = " ".join(chance.sample([*sentences, "The rent is 950 a month."], size + 1))
        assert conflicts(*tiny.space.differences([(a, b)])) == [("number", "900", "950")]


@pytest.mark.parametrize(
    ("language", "written", "words"),
    [
        ("en", "1,200", ["1200"]),
        ("zh", "3.141", ["3.141"]),
        ("es", "3.141", ["3141"]),
        ("es", "3,141", ["3.141"]),
        ("en", "-£1.5m", ["-1500000", "£"]),
        ("en", "Isn’t", ["is", "not"]),
    ],
)
def test_each_language_reads_its_numbers(language, written, words):
    assert word_lists(language).read(written) == words


def test_long_words_are_cut_but_stay_apart():
    (one,), (other,) = (word_lists("en").read("x" * 100_000 + end) for end in "ab")
    assert one != other and len(one) == LONGEST_WORD


@given(st.lists(st.text("ab Z1.,-$>=\n'é猫👍", max_size=20), max_size=4), st.booleans())
def test_a_texts_tokens_do_not_depend_on_the_others(texts, for_names):
    together, alone = Tokens(texts, for_names), [Tokens([text], for_names) for text in texts]
    assert all(word and not word.isspace() for word in together.written())
    for name in ("hashes", "starts", "ends", "cases", "gaps", "breaks", "links"):
        assert getattr(together, name).tolist() == [v for t in alone for v in getattr(t, name)]


def test_a_context_is_no_difference(tiny):
    for a, b in [("car", "cars"), ("The car", "A car on the road"), ("tiger cat", "tiger cats")]:
        why = tiny.explain(a, b, "wiki", "literal")
        assert all((each.a or "") in a and (each.b or "") in b for each in why.differences)


def test_texts_that_share_no_word_are_no_versions_of_each_other(tiny):
    texts = ["And so on. " * 600 + "A deer.", "jungle"]
    assert tiny.space.changes(texts) == tiny.space.changes(texts[::-1]) == []
