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
from esa_lucene.naming import Namer
from tsa import TSA, build_model

FILLER = [f"{a}{b}{c}o" for a in "bdfgk" for b in "aeiu" for c in "lmnrstvz"]
FIRST, DAYS = date(2001, 1, 1), 1095
ARTICLES = {
    "Quake": "quake tremor ground",
    "Relief": "relief aid tents quake sirens",
    "Sierra Leone": "sierra leone country Freetown",
    "By-election": "election seat vacant",
    "Mercury (planet)": "the planet Mercury has an orbit and a probe",
    "Messenger": "a probe in orbit of the planet Mercury",
    "Mercury (band)": "the band Mercury has a singer and a tour",
    "Plague (board game)": "plague game dice cards",
} | {word.title(): f"{word} filler" for word in FILLER}


def generated():
    """Relief follows a quake by 3 days until 2003, and sirens come 2 days before one. Rubble shares
    its documents. Parades only share its days, and aid one of those. Mercury bursts in March 2002.
    The plague does in June 2003 and, less, in May 2001. Elections are held in September 2002."""
    choose = random.Random(0)
    quakes = set(choose.sample(range(10, DAYS - 10), 45))
    for day in range(DAYS):
        when = FIRST + timedelta(day)
        planted = {
            "A Quake, and the rubble.": 3 * (day in quakes),
            "At last the relief.": 2 * (day - 3 in quakes and when.year < 2003),
            "The sirens.": 1 * (day + 2 in quakes),
            "The probe is in orbit of a planet, Mercury.": 2
            * ((when.year, when.month) == (2002, 3)),
            "The plague spreads in Sierra Leone.": 4
            * (date(2003, 6, 10) <= when <= date(2003, 6, 19)),
            "A plague in Freetown.": 1 * (date(2001, 5, 1) <= when <= date(2001, 5, 20)),
            "Parades!": 2 * (day in quakes),
            "Aid!": 30 * (day == min(quakes)),
            "The election, at last.": 1 * ((when.year, when.month) == (2002, 9)),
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
    st.sampled_from(["quake", "A QUAKE", "the rubble", "rubble the", "the", "balo", "zzz"]),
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


def test_several_spellings_are_one_series(tsa):
    def total(text):
        return sum(point.count for point in tsa.series(text))

    assert total("pläguë") == total("plague") == 60
    assert total("plague | Freetown | election") == 60 + 30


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
    found = {burst.title: burst for burst in tsa.bursts(passages=1)}
    mercury, election = found["Mercury (planet)"], found["election"]
    assert (mercury.start, mercury.end, mercury.count) == ("2002-03-01", "2002-03-31", 62)
    assert mercury.phrase == "Mercury" and set(mercury.also) == {"probe", "orbit", "planet"}
    assert election.count == 30 and election.passages[0].date.startswith("2002-09")
    assert "Sierra Leone" in found and not {"Sierra", "Leone", "By-election"} & set(found)
    assert "Mercury (planet)" not in [burst.title for burst in tsa.bursts(start=2003)]
    assert tsa.bursts(control="shuffled") == []


def test_a_rows_count_is_that_of_its_phrase(tsa):
    for burst in tsa.bursts():
        during = [record for record in RECORDS if burst.start <= record["date"] <= burst.end]
        assert plain_count(during, burst.phrase, 4).total() == burst.count
    for row in tsa.related("quake"):
        assert plain_count(RECORDS, row.phrase, 4).total() == row.count + row.together


def test_a_words_own_bursts(tsa):
    first, second = tsa.bursts("plague")
    assert (first.start, first.end, first.count) == ("2003-06-10", "2003-06-19", 40)
    assert (second.start, second.end, second.count) == ("2001-05-01", "2001-05-20", 20)
    assert "Sierra Leone" in first.also and second.also == ["Freetown"]
    assert [passage.date[:7] for passage in first.passages] == ["2003-06"] * 2
    assert [burst.start for burst in tsa.bursts("plague", end=2002)] == ["2001-05-01"]
    assert tsa.bursts("plague", control="shuffled") == tsa.bursts("balo") == tsa.bursts("zzz") == []


def test_what_rises_with_a_word_must_belong_with_it(tsa):
    found = tsa.related("quake", passages=1)
    assert {(row.title, row.lag, row.together) for row in found} == {
        ("rubble", 0, 135),
        ("relief", 3, 0),
        ("sirens", -2, 0),
    }
    assert all(row.title in row.passages[0].text for row in found)
    assert [row.title for row in tsa.related("quake", start=2003)] == ["rubble", "sirens"]
    assert [row.title for row in tsa.related("quake", shift=1)] == ["rubble"]
    for word in ("quake", "plague", *FILLER[:10]):
        assert tsa.related(word, control="shuffled") == []


@pytest.mark.parametrize(
    ("word", "passages", "name"),
    [
        ("Floyd", ["Marches for George Floyd go on", "a George Floyd mural"], "George Floyd"),
        ("spill", ["the oil spill, it says", "BP's oil spill grows"], "oil spill"),
        ("Mexico", ["in the Gulf of Mexico.", "a Gulf of Mexico well", "a gulf"], "Gulf of Mexico"),
        ("tropical", ["a tropical storm, at last", "the tropical storm is over"], "tropical storm"),
        ("Kim", ["a call to Kim Jong-un.", "as Kim Jong-un waits"], "Kim Jong-un"),
        ("top", ["my top-up failed", "the top up is late", "a top up, again"], "top up"),
        ("cables", ["the cables are out", "It prints cables."], "cables"),
        ("strikes", ["A quake strikes the coast", "It strikes off Japan"], None),
        ("killed", ["Two are killed.", "It killed a man"], None),
    ],
)
def test_a_word_is_shown_as_its_whole_name_or_noun(word, passages, name):
    whole = Namer(passages * 2, "en").name(word)
    assert (whole.phrase if whole.stands_alone else None) == name


def test_passages_stay_in_a_period_that_cuts_a_bin_and_go_on(tsa, tmp_path):
    source = tsa.stored.folder.parent / "news.jsonl"
    monthly = TSA.open(build_model(source, tsa.repository, tmp_path, bin="month").folder)
    period = {"start": "2003-06-12", "end": "2003-06-14"}
    pages = [monthly.passages("plague", 5, offset=offset, **period) for offset in (0, 5, 10, 15)]
    assert list(map(len, pages)) == [5, 5, 2, 0]
    assert len({passage.text for page in pages for passage in page}) == 12
    assert {passage.date[-2:] for page in pages for passage in page} == {"12", "13", "14"}


def test_a_faint_concept_counts_in_proportion(tsa, monkeypatch):
    whole, (support,) = tsa.relatedness("tremor", "ground"), tsa.supports(["tremor"])
    monkeypatch.setattr(tsa.repository, "faint_weight", lambda _, weights: 4 * weights.max())
    assert len(support.concepts) == 1 and whole > 0
    assert tsa.relatedness("tremor", "ground") == pytest.approx(whole / 4)


def test_relatedness_period_by_period(tsa):
    scores = tsa.periods("tremor", "tents", shift=3, minimum_documents=1, end=2002)
    assert [each.period for each in scores] == ["2001", "2002"]
    assert all(each.score > each.chance_high >= each.shared == 0 for each in scores)
    (alike,), (unlike,) = (tsa.periods("quake", other, start=2003) for other in ("rubble", "balo"))
    assert alike.own == pytest.approx(1) and unlike.own_low <= unlike.own <= unlike.own_high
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
    assert "2003-06-10 to 2003-06-19\n    2003-06-1" in run("bursts", "plague").stdout
    assert "No document of the period has 'zzz'" in run("bursts", "zzz").stderr
    assert "Nothing moves with" in run("related", "quake", "--control", "shuffled").stderr
    assert "2003-06-1" in run("passages", "plague").stdout
    assert "(above)" in run("periods", "tremor", "tents", "--shift", 3, "--plot", "a.svg").stdout
    shown = run(
        "explain", "filler tremor", "filler tents", "--concepts", 200, "--shift", 3, "--passages", 1
    ).stdout
    assert "(160 equal names)" in shown.splitlines()[2] and "At last the relief" in shown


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
