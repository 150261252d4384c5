import numpy as np
import pytest

from esa_lucene import InputError
from esa_lucene.collection.duplicates import near_pairs
from esa_lucene.sparse.rows import Rows

TICKETS = {
    "order": "Order 48213 has not arrived",
    "other order": "Order 77120 has not arrived",
    "crash": "The app crashes when I open settings",
    "fixed": "The app no longer crashes when I open settings",
    "refund": "I would like my money back for the broken kettle",
    "refund again": "I'd like my money back for a broken kettle, please.",
    "cat": "The cat hunts mice in the garden",
}


def test_other_numbers_and_a_negation_are_no_plain_duplicates(collected, tuned):
    tickets = collected(TICKETS, tuned)
    (pair,) = tickets.duplicates()
    assert (pair.a, pair.b) == ("refund", "refund again")
    assert pair.score == pytest.approx(tuned.relatedness(TICKETS[pair.a], TICKETS[pair.b]))
    loose = {pair.a: pair.difference_lines() for pair in tickets.duplicates(0.4)}
    assert loose["order"] == ["Other numbers: “48213” against “77120”."]
    assert loose["crash"] == ["A negation: “crashes” against “no longer crashes”."]


def test_many_copies_are_one_group(collected):
    copies = {str(n): ["No comment", "no  comment "][n % 2] for n in range(300)}
    pairs = collected(copies | {"other": "The bank lends money"}).duplicates()
    assert [(pair.a, pair.b, pair.is_copy) for pair in pairs] == [
        ("0", str(n), True) for n in range(1, 300)
    ]


def test_long_documents_show_their_changed_passages(collected, tuned, news_records):
    body = " ".join(record["text"] for record in news_records)
    texts = {n: f"{body} The rent is {rent} a month. {body}" for n, rent in enumerate([900, 950])}
    collection = collected(texts, tuned)
    (pair,) = collection.duplicates(0.8)
    assert pair.difference_lines() == ["Other numbers: “900” against “950”."]
    assert pair.has_conflict and not collection.duplicates()


def test_only_spacing_and_case_make_copies(collected):
    texts = ["Alert when load > 90", "alert  when LOAD > 90", "Alert when load < 90"]
    texts += ["The car costs -50", "The car costs 50", "A tiger hunts", "A tiger hunts!"]
    pairs = collected(dict(enumerate(texts))).duplicates()
    assert [(own.a, own.b, own.is_copy) for own in pairs] == [("0", "1", True), ("5", "6", False)]


def test_planted_pairs_are_found_among_thousands():
    draw = np.random.default_rng(0)
    columns = np.array([draw.choice(5000, 20, replace=False) for _ in range(4000)])
    columns[2000:2200, :18] = columns[:200, :18]
    rows = Rows.of(np.arange(4001) * 20, columns.ravel(), np.ones(columns.size)).unit()
    found = near_pairs(rows, 5000, np.full(4000, 0.5), 5)
    assert found.tolist() == [[n, 2000 + n] for n in range(200)]


def test_a_filter_and_a_bad_threshold(collected):
    rows = [{"id": n, "text": "The car is late", "team": "ab"[n % 2]} for n in range(4)]
    collection = collected(rows)
    assert [(pair.a, pair.b) for pair in collection.duplicates(where="team=b")] == [("1", "3")]
    with pytest.raises(InputError, match="above 0 and at most 1"):
        collection.duplicates(88)
