import csv
import json
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import Collection, InputError, collect

TICKETS = """ticket id,Region,Opened date,amount,code,message
1,North,03/14/2020,"1,200.50",007,The car broke down
2,north,12/01/2019,$15,7,A car needs fuel
3,Süd,01/20/2021,7.5,A7,The car park is full
4,,2020-12-31,,,=My car is new
"""
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNS |= {"=": operator.eq, "!=": operator.ne}


@pytest.fixture(scope="module")
def tickets(tiny, tmp_path_factory):
    (source := tmp_path_factory.mktemp("tickets") / "tickets.csv").write_text(TICKETS)
    collect(source, source.with_name("c"), tiny)
    with Collection.open(source.with_name("c"), tiny) as collection:
        yield collection


@pytest.fixture(scope="module")
def numbered(tiny, tmp_path_factory):
    records = [{"id": n, "text": "car " * (n % 7 + 1), "n": n} for n in range(-150, 150)]
    collect(records, folder := tmp_path_factory.mktemp("numbered"), tiny)
    with Collection.open(folder, tiny) as collection:
        yield collection


def found(collection, where, top=1000):
    return sorted(hit.id for hit in collection.search("car", top, where=where, reasons=False))


def test_hits_and_documents_have_their_fields(tickets):
    fields = {"Region": "north", "Opened date": "12/01/2019", "amount": "$15", "code": "7"}
    assert tickets.search("fuel")[0].fields == tickets.document("2").fields == fields
    kinds = {field.name: field.kind for field in tickets.describe_fields()}
    assert kinds == {"amount": "number", "code": "number", "Opened date": "date", "Region": "text"}


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("region=NORTH", "12"),
        ("region = sud", "3"),
        ("region!=north", "34"),
        ({"Region": ["Süd", "west"]}, "3"),
        ("amount>10", "12"),
        ("amount=1200.5", "1"),
        ("code=007", "1"),
        ("opened_date>=2020", "134"),
        ("opened date<=2020", "124"),
        ("opened date=2020-03", "1"),
        ("opened date>14 March 2020", "34"),
        (["region=north", "opened date>=2020"], "1"),
        ("region=west", ""),
    ],
)
def test_a_filter_chooses_by_value_number_and_date(tickets, where, ids):
    assert found(tickets, where) == list(ids)


@given(st.sampled_from(list(SIGNS)), st.integers(-160, 160))
def test_a_filter_comes_before_the_ranking(numbered, sign, bound):
    expected = sorted(str(n) for n in range(-150, 150) if SIGNS[sign](n, bound))
    assert found(numbered, f"n{sign}{bound}") == expected
    assert len(found(numbered, f"n{sign}{bound}", 3)) == min(3, len(expected))


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("regoin=north", "no field 'regoin'. Its fields are: Region, amount, code, Opened date"),
        ("region>north", "holds neither numbers nor dates"),
        ("amount>much", "Compare amount with a number"),
        ("opened date>1/6/2020", "whether the day or the month comes first"),
        ("north", "is no condition"),
    ],
)
def test_a_filter_that_cannot_be_checked_says_why(tickets, where, message):
    with pytest.raises(InputError, match=message):
        found(tickets, where)


def test_clusters_and_like_keep_to_the_filter(tickets):
    assert sorted(tickets.cluster(1, where="region=north")[0].ids) == ["1", "2"]
    assert [hit.id for hit in tickets.like("1", where="region=north")] == ["2"]
    with pytest.raises(InputError, match=r"No document has region=west.+has values"):
        tickets.cluster(where="region=west")


def test_a_changed_field_replaces_the_old_value(collected):
    collection = collected([{"id": "a", "text": "car", "status": "open", "labels": ["x", "y"]}])
    assert found(collection, "labels=y") == ["a"]
    assert collection.add([{"id": "a", "text": "car", "status": "closed"}]).replaced == 1
    assert (found(collection, "status=open"), found(collection, "status=closed")) == ([], ["a"])
    assert collection.field_names == ["status"]


def test_the_question_of_an_faq_is_its_title(collected, tmp_path):
    (faq := tmp_path / "faq.csv").write_text("Question,Answer\nWho drives?,The driver steers it.\n")
    (hit,) = collected(faq).search("driver")
    assert (hit.title, hit.passage, hit.fields) == ("Who drives?", "The driver steers it.", {})


@pytest.mark.slow
def test_every_export_has_the_fields(tickets, run_esa, tmp_path):
    def rows(*arguments):
        run_esa(*arguments, "--collection", tickets.folder, "--out", out := tmp_path / "out.csv")
        return list(csv.DictReader(out.open(encoding="utf-8-sig")))

    assert [row["fields.Region"] for row in rows("search", "car", "--where", "amount<10")] == [
        "Süd"
    ]
    assert {row["fields.code"] for row in rows("cluster", "--where", "region=north")} == {
        "007",
        "7",
    }
    pair = rows("duplicates", "--threshold", 0.1, "--where", "region=north")[0]
    assert (pair["a"], pair["a_fields.code"], pair["b_fields.code"]) == ("1", "007", "7")
    printed = run_esa("search", "fuel", "--collection", tickets.folder, "--json").stdout
    assert json.loads(printed)[0]["fields"]["amount"] == "$15"
