import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import InputError
from esa_lucene.files import DateColumn
from tsa import TSA, TagConcepts, build_model
from tsa.series.span import Period, bins_of_dates, first_days
from tsa.series.timeline import Timeline

TAGS = [["war", "peace", "Bank of England", "absent"]]


def dates(*texts, order=None):
    column = DateColumn("file", order)
    for text in texts:
        column.add(text)
    return column.finish().tolist()


@pytest.fixture
def model_of(tmp_path):
    def build(files, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return build_model(
            [tmp_path / n for n in files], TagConcepts(TAGS), tmp_path / "model", **options
        )

    return build


def shares(model, concept, unit=None):
    timeline = Timeline(model, unit, Period(), shuffled=False)
    return timeline.shares(model.rows[[concept]]).toarray()[0].tolist()


@given(
    st.dates().filter(lambda day: day.year > 999),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%Y-%m-%dT23:00:00+0000",
            "%Y-%m-%d 00:30:00Z",
            "%d %B %Y",
            "%b %d, %Y",
            "%A, %d %b %Y 10:00 GMT",
        ]
    ),
)
def test_spellings_that_are_never_ambiguous(day, spelling):
    assert dates(day.strftime(spelling)) == [int(day.strftime("%Y%m%d"))]


def test_other_spellings():
    assert (
        dates("1850", "1850.0", "1850-03", "March 1850", "3/1850")
        == [18500000] * 2 + [18500300] * 3
    )
    assert dates("1700000000", "1700000000000", "999999999000") == [20231114, 20231114, 20010909]
    assert dates("", "soon", "2023-02-30", "5 May", "May 24", "99999") == []
    assert dates("202101041530", "2021010415", "20210104153059") == [20210104] * 3


def test_a_spreadsheets_day_numbers(model_of):
    assert dates("45000", "45000.75", "45000,5", "25570") == [20230315] * 3 + [19700102]
    model = model_of({"news.csv": "Date,Text\n44197,war\n44199.5,peace\n"})
    assert (model.details["first"], model.details["last"]) == ("2021-01-01", "2021-01-03")


def test_a_month_without_news(model_of):
    docs = [{"pub_date": f"1978-08-0{day}", "abstract": "war"} for day in (1, 2)]
    months = {"08.json": docs, "09.json": []}
    answers = {
        name: json.dumps({"copyright": "x", "response": {"meta": {"hits": 0}, "docs": docs}})
        for name, docs in months.items()
    }
    assert model_of(answers).details["records"]["used"] == 2


def test_years_of_two_digits():
    assert dates("1/16/21 22:59", "2/3/99", "16-Jan-21") == [20210116, 19990203, 20210116]
    assert dates("16.01.21") == dates("21-01-16", order="ymd") == [20210116]
    with pytest.raises(InputError, match="--date-order"):
        dates("21-01-16")


@pytest.mark.parametrize("placeholder", ["9999-12-31", "0001-01-01", "1970-01-01", "2099-12-31"])
def test_a_date_that_only_holds_a_place(model_of, placeholder):
    rows = "".join(f"2024-01-{day},war\n" for day in range(10, 15))
    model = model_of({"news.csv": f"date,text\n{rows}{placeholder},peace\n"})
    assert (model.details["first"], model.details["last"]) == ("2024-01-10", "2024-01-14")
    assert model.details["records"]["without a usable date"] == 1


def test_new_years_day_among_other_years_is_a_date(model_of):
    rows = "".join(f"{year}-01-01,war\n" for year in (1900, 1935, 1970, 2005))
    assert model_of({"news.csv": f"date,text\n{rows}"}).details["records"]["used"] == 4


@pytest.mark.parametrize(
    "table",
    [
        "title,pubDate,link,description\nwar,2021-01-04,https://example.org/0,peace\n",
        "headline.main,snippet,lead_paragraph,pub_date\nwar,peace,peace,2021-01-04\n",
        "post_id,text,user_timezone,post_created\n7,war peace,Quito,2021-01-04 10:00 -0800\n",
        "2021-01-04\twar comes before peace\n",
        "Year,Month,Day,Body\n2021,1,4,war’s peace\n",
    ],
)
def test_every_column_of_text_counts(model_of, table):
    model = model_of({"news.csv": table})
    assert (shares(model, 0), shares(model, 1), model.details["first"]) == ([1], [1], "2021-01-04")


def test_day_and_month_are_never_guessed():
    assert dates("01/02/2024", "13.02.2024", "2024-01-02") == [20240201, 20240213, 20240102]
    assert dates("01/02/2024", "2/13/2024") == [20240102, 20240213]
    assert dates("01/02/2024", order="dmy") == [20240201]
    with pytest.raises(InputError, match=r"01/02/2024.*--date-order"):
        dates("01/02/2024", "03/03/2024")
    with pytest.raises(InputError, match="mixes"):
        dates("13/02/2024", "02/13/2024")


def test_weeks_start_on_monday():
    weeks = bins_of_dates(np.array([17890430, 20240107, 20240108]), "week")
    assert list(map(str, first_days(weeks, "week"))) == ["1789-04-27", "2024-01-01", "2024-01-08"]


def test_shares_missing_bins_and_undated_rows(model_of, caplog):
    table = "News\nText;Date\nwar war;1.1.1850\npeace;1.1.1850\nwar;14.1.1850\nwar;unknown\n"
    model = model_of({"news.csv": table})
    assert shares(model, 0) == [0.5, 1] and model.details["missing_bins"] == 12
    assert model.details["records"]["without a usable date"] == 1 and "'unknown'" in caplog.text
    assert shares(model, 0, "month") == [2 / 3]


def test_years_alone_name_no_day(model_of):
    files = {"years.jsonl": '{"date": 1850, "text": "war"}\n{"date": "1852", "text": "peace"}\n'}
    assert model_of(files).unit == "year"
    with pytest.raises(InputError, match="too coarse"):
        model_of(files, bin="day")


def test_the_new_york_times_archive(model_of):
    docs = [
        {"pub_date": "1851-09-18T05:00:00Z", "headline": {"main": "WAR"}, "abstract": None},
        {
            "pub_date": "1851-09-19T00:00:00+0000",
            "headline": {"main": None},
            "lead_paragraph": "England's bank; peace",
        },
    ]
    for document in ({"copyright": "x", "response": {"docs": docs, "meta": {}}}, docs):
        model = model_of({"1851-9.json": json.dumps(document)})
        assert [shares(model, concept) for concept in range(3)] == [[1, 0], [0, 1], [0, 1]]


@pytest.mark.parametrize(
    "counts",
    [
        "War\t1900\t1\t1\nwar\t1900\t4\t2\nwar\t1902\t8\t3\nwar_NOUN\t1900\t9\t9\n"
        "Bank of England\t1902\t2\t1\n",
        "War\t1900,1,1\nwar\t1900,4,2\t1902,8,3\nBank of England\t1902,2,1\n",
    ],
)
def test_ngrams(model_of, counts):
    model = model_of({"counts": counts, "totals.txt": " \t1900,10,1,1\t1902,40,1,1\t"})
    assert (shares(model, 0), shares(model, 2)) == ([0.5, 0.2], [0, 0.05])
    assert TSA.open(model.folder, TagConcepts(TAGS)).supports(["peace"])[0].concepts.tolist() == [0]
    opened = TSA.open(model.folder, TagConcepts(TAGS))
    assert [point.count for point in opened.series("War")] == [5, 8]
    with pytest.raises(InputError, match="totalcounts"):
        model_of({"counts": counts})


def test_ngram_counts_have_bursts_and_lags(model_of):
    random, years = np.random.default_rng(0), np.arange(1800, 2000)
    wars = np.isin(years, [1812, 1861, 1898, 1914, 1939, 1965])
    rates = {"war": 200 + 900 * wars, "peace": 200 + 900 * np.roll(wars, 2), "absent": 200}
    counts = "".join(
        f"{word}\t{year}\t{count}\t{count}\n"
        for word, rate in rates.items()
        for year, count in zip(years, random.poisson(rate, len(years)), strict=True)
    )
    totals = "".join(f"\t{year},100000,1000,5000" for year in years)
    model = model_of({"counts": counts, "totals.txt": f" {totals}\t"})
    tsa = TSA.open(model.folder, TagConcepts(TAGS))
    assert [(row.title, row.lag) for row in tsa.related("war")] == [("peace", 2)]
    bursts = tsa.bursts(start="1930", end="1950")
    assert {row.title: row.start[:4] for row in bursts} == {"war": "1939", "peace": "1941"}
    with pytest.raises(InputError, match="has no documents"):
        tsa.passages("war")
