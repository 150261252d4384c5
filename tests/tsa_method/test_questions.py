"""Series, bursts, lags, periods and passages, on text with known answers."""

import json
import lzma
import random
import re
import tarfile
from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import InputError, StoreError, build_index
from tsa import TSA, build_model

FILLER = [f"{a}{b}{c}o" for a in "bdfgk" for b in "aeiu" for c in "lmnrstvz"]
FIRST, DAYS = date(2001, 1, 1), 1095
ARTICLES = {
    "Quake": "quake tremor ground",
    "Relief": "relief aid tents",
    "Mercury (planet)": "mercury planet orbit probe",
    "Mercury (band)": "mercury band singer tour",
    "Plague (board game)": "plague game dice cards",
} | {word.title(): f"{word} filler" for word in FILLER}


def generated():
    """Relief follows a quake by 3 days until 2003, and sirens come 2 days before one. Rubble only
    shares its documents. Mercury bursts in March 2002, and the plague in June 2003."""
    choose = random.Random(0)
    quakes = set(choose.sample(range(10, DAYS - 10), 45))
    for day in range(DAYS):
        when = FIRST + timedelta(day)
        planted = {
            "A Quake leaves rubble.": 3 * (day in quakes),
            "Relief arrives.": 2 * (day - 3 in quakes and when.year < 2003),
            "Sirens!": 1 * (day + 2 in quakes),
            "The probe is in orbit of Mercury.": 2 * ((when.year, when.month) == (2002, 3)),
            "The plague spreads.": 4 * (date(2003, 6, 10) <= when <= date(2003, 6, 19)),
            "": choose.randrange(3, 9),
        }
        for text in Counter(planted).elements():
            yield {"date": str(when), "text": f"{text} {' '.join(choose.choices(FILLER, k=5))}."}


RECORDS = list(generated())


@pytest.fixture(scope="module")
def tsa(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    articles = [{"title": title, "text": text} for title, text in ARTICLES.items()]
    for name, records in {"articles": articles, "news": RECORDS}.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    index = build_index(folder / "articles.jsonl", folder / "index").folder
    return TSA.open(build_model(folder / "news.jsonl", index, folder / "model").folder)


def plain_count(records, phrase, length):
    pattern = re.compile(r"\b{}\b".format(r"\W+".join(phrase.split())), re.IGNORECASE)
    return Counter(r["date"][:length] for r in records if pattern.search(r["text"]))


@given(
    st.sampled_from(["quake", "A QUAKE", "leaves rubble", "rubble leaves", "the", "balo", "zzz"]),
    st.sampled_from([("day", 10), ("month", 7), ("year", 4), ("decade", 3)]),
    st.sampled_from([(None, "0000", None, "9"), ("March 2002", "2002-03", 2002, "2003")]),
)
def test_a_series_is_a_plain_count(tsa, phrase, bin, period):
    (unit, length), (start, least, end, below) = bin, period
    records = [record for record in RECORDS if least <= record["date"] < below]
    counts, totals = (
        plain_count(records, phrase, length),
        Counter(r["date"][:length] for r in records),
    )
    points = tsa.series(phrase, bin=unit, start=start, end=end)
    assert {p.date[:length]: (p.count, p.share) for p in points} == {
        key: (counts[key], counts[key] / total) for key, total in totals.items()
    }


def test_a_concepts_series_and_the_usual_bin(tsa):
    own = tsa.series("Mercury (band)", concept=True)
    assert [(point.date, point.count) for point in own if point.count] == [("2002-03-01", 62)]
    assert tsa.series("quake", bin="decade")[0].date == "2000-01-01"


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"start": "soon"}, "--from takes a date"),
        ({"end": "01/02/2002"}, "two orders"),
        ({"start": 2003, "end": 2002}, "ends .* before it starts"),
        ({"start": "1990s", "end": "1990s"}, "runs from 2001-01-01 to 2003-12-31"),
        ({"concept": True}, "No concept of this model"),
    ],
)
def test_bad_questions(tsa, keywords, cause):
    with pytest.raises(InputError, match=cause):
        tsa.series("some thing", **keywords)


def test_planted_bursts_are_found_in_their_sense(tsa):
    found = tsa.bursts(passages=1)
    assert [(burst.title, burst.start, burst.end, burst.count) for burst in found[:2]] == [
        ("Mercury (planet)", "2002-03-01", "2002-03-31", 62),
        ("plague", "2003-06-10", "2003-06-19", 40),
    ]
    assert found[0].also == ["probe", "orbit"] and found[1].passages[0].date.startswith("2003-06")
    assert "Mercury (planet)" not in [burst.title for burst in tsa.bursts(start=2003)]
    assert tsa.bursts(control="shuffled") == []


def test_planted_lags_are_found_apart_from_shared_documents(tsa):
    found = tsa.related("quake", passages=1)
    assert {(row.title, row.lag, row.together) for row in found} == {
        ("Relief", 3, 0),
        ("Sirens", -2, 0),
    }
    assert all(row.title in row.passages[0].text for row in found)
    assert [row.title for row in tsa.related("quake", start=2003)] == ["Sirens"]
    assert tsa.related("quake", shift=1) == tsa.related("quake", control="shuffled") == []
    assert sum(len(tsa.related(word, control="shuffled")) for word in FILLER[:20]) <= 1


def test_relatedness_period_by_period(tsa):
    scores = tsa.periods("tremor", "tents", shift=3, minimum_documents=1, end=2002)
    assert [each.period for each in scores] == ["2001", "2002"]
    assert all(each.score > each.chance_high >= each.shared == 0 for each in scores)
    (alike,), (unlike,) = (tsa.periods("quake", other, start=2003) for other in ("rubble", "balo"))
    assert alike.own == pytest.approx(1) and unlike.own_low < unlike.own < unlike.own_high
    assert scores[0].score == tsa.relatedness("tremor", "tents", shift=3, start=2001, end=2001)
    assert tsa.relatedness("tremor", "tents", shift=3, start=2003) == 0
    assert tsa.periods("tremor", "balo", shift=3)[0].score < scores[0].score / 5


def test_the_passages_behind_a_peak_and_a_match(tsa):
    (passage,) = tsa.passages("the plague", 1, start=date(2003, 6, 12), end="2003-06-12")
    assert (passage.date, passage.marks) == ("2003-06-12", [(4, 10)])
    own = tsa.variant(shift=3)
    (quake,), (relief,) = own.match_passages(own.explain("tremor", "tents").matches[0])
    assert date.fromisoformat(relief.date) - date.fromisoformat(quake.date) == timedelta(3)


@pytest.mark.slow
def test_the_commands(tsa, run_tsa, tmp_path):
    def run(*arguments):
        return run_tsa(*arguments, "--model", tsa.stored.folder, cwd=tmp_path)

    rows = json.loads(
        run("series", "plague", "quake", "--bin", "year", "--from", 2003, "--json").stdout
    )
    assert [(row["text"], row["date"]) for row in rows] == [
        ("plague", "2003-01-01"),
        ("quake", "2003-01-01"),
    ]
    run("series", "=plague", "--out", "a.csv")
    assert (
        (tmp_path / "a.csv")
        .read_text()
        .startswith("text,date,count,share,total\n'=plague,2001-01-01,0,")
    )
    assert "Mercury (planet)" in run("bursts", "--from", 2002, "--to", 2002).stdout
    assert "Nothing moves with" in run("related", "quake", "--control", "shuffled").stderr
    assert "2003-06-1" in run("passages", "plague").stdout
    assert "(above)" in run("periods", "tremor", "tents", "--shift", 3, "--plot", "a.svg").stdout
    shown = run(
        "explain", "filler tremor", "filler tents", "--concepts", 200, "--shift", 3, "--passages", 1
    ).stdout
    assert "(160 equal names)" in shown.splitlines()[2] and "Relief arrives" in shown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "phrases"), [("wikipedia", ["covid", "United Nations"]), ("presidential", ["war"])]
)
def test_real_text_is_counted_plainly(shared, tsa, tmp_path, name, phrases):
    (source,) = (shared / "dated").glob(f"{name}*")
    with lzma.open(source) as file:
        records = list(map(json.loads, file))
    model = TSA.open(build_model(source, tsa.repository, tmp_path).folder)
    for phrase in phrases:
        counts = {point.date[:7]: point.count for point in model.series(phrase) if point.count}
        assert counts == plain_count(records, phrase, 7)


def test_a_released_model_says_what_it_lacks(shared, tmp_path):
    with tarfile.open(shared / "released" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    old = TSA.open(next(tmp_path.rglob("tsa-model.json")).parent)
    assert sum(point.count for point in old.series("war")) > 0
    for question in (old.bursts, lambda: old.series("world war"), lambda: old.related("war")):
        with pytest.raises(StoreError, match="Rebuild it"):
            question()
