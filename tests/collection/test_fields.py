import csv
import json
import operator
from datetime import date, datetime

import pytest
from hypothesis import given, settings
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
        ("opened date>1/6/2020", "134"),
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
        ("north", "is no condition"),
    ],
)
def test_a_filter_that_cannot_be_checked_says_why(tickets, where, message):
    with pytest.raises(InputError, match=message):
        found(tickets, where)


def test_a_filter_is_refused_where_the_reading_of_its_field_decides(collected):
    collection = collected([{"text": "car", "day": "01/02/2024", "price": "1,200"}])
    assert found(collection, ["day>2023", "price>1"]) == ["row:1"]
    with pytest.raises(InputError, match="whether the day or the month comes first"):
        found(collection, "day>=2024-02")
    with pytest.raises(InputError, match="thousands or decimals"):
        found(collection, "price>5")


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


ORDERS = """id,text,Discount $,Discount %,order,at,amount,version,build,zip,section,tag,tag
1,car,5,50,1234567890123456789,2024-03-01 08:00,250,1.10,1.10,02134,sport,a,b
2,car,70,7,1234567890123456700,2024-03-01T18:00+02:00,"1,200.50",1.1,1.1,2134,tech,b,
3,car,9,90,1234567890123456701,2024-03-02 09:00,900,1.9,2,10001,"arts, film",c,d
"""


@pytest.fixture(scope="module")
def orders(tiny, tmp_path_factory):
    (source := tmp_path_factory.mktemp("orders") / "orders.csv").write_text(ORDERS)
    collect(source, source.with_name("c"), tiny)
    with Collection.open(source.with_name("c"), tiny) as collection:
        yield collection


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("discount %>40", "13"),
        ("Discount $>40", "2"),
        ("amount>1,000", "2"),
        ("amount=1,200.5", "2"),
        ("amount=250, 900", "13"),
        ("order=1234567890123456789", "1"),
        ("order<1234567890123456701", "2"),
        ("version=1.10", "1"),
        ("version>1.2", "13"),
        ("build=1.1", "2"),
        ("zip=2134", "2"),
        ("zip=02134,10001", "13"),
        ("at<2024-03-01 12:00", "1"),
        ("at>March 1, 2024 5 pm", "23"),
        ("at=2024-03-01T16:00Z", "2"),
        ("at=2024-03-01", "12"),
        ("section=sport,tech", "12"),
        ("section!=sport, tech", "3"),
        ("section=arts, film", "3"),
        ('section=sport,"arts, film"', "13"),
        ('section="a|b"', ""),
        ("tag=b", "12"),
    ],
)
def test_a_value_is_read_as_its_field_is(orders, where, ids):
    assert found(orders, where) == list(ids)


@pytest.mark.parametrize(
    "where",
    [
        "section=sport or tech",
        "section!=sport|tech",
        "section=sport and zip=1",
        "section=sp*",
        "amount=100..300",
        "amount=100-300",
        "amount=>5",
        "amount<>5",
        "amount=250,900",
        "at=yesterday",
        "discount>5",
    ],
)
def test_a_form_that_cannot_be_read_is_refused(orders, where):
    with pytest.raises(InputError, match=r"cannot be|may be one number|no field"):
        found(orders, where)


def test_headings_stay_as_written_and_equal_ones_are_a_list(orders, collected):
    fields = orders.document("1").fields
    assert (fields["Discount $"], fields["Discount %"], fields["tag"]) == ("5", "50", ["a", "b"])
    record = {"id": "a", "text": "car", "Fee $": 5, "Fee %": 50, "seen": list(range(500))}
    assert found(collected([record]), ["Fee %=50", "Fee $=5", "seen=499"]) == ["a"]


AMOUNTS = st.decimals(-(10**7), 10**7, places=2)
COLUMNS = {
    "long": (st.integers(2**63, 2**63 + 20), str),
    "amount": (AMOUNTS, "${:,}".format),
    "Betrag": (AMOUNTS, lambda own: f"{own:,} €".translate(str.maketrans(".,", ",."))),
    "version": (st.tuples(st.integers(1, 2), st.integers(1, 20)), "{0[0]}.{0[1]}".format),
    "at": (
        st.datetimes(datetime(2023, 12, 30), datetime(2024, 1, 2)).map(
            lambda own: own.replace(microsecond=0)
        ),
        str,
    ),
    "day": (st.dates(date(1990, 1, 1), date(2024, 1, 1)), "{:%B %d, %Y}".format),
}


@pytest.mark.parametrize("name", COLUMNS)
@settings(max_examples=8, suppress_health_check=["function_scoped_fixture"])
@given(data=st.data())
def test_a_filter_agrees_with_python(name, data, collected):
    values, written = COLUMNS[name]
    column = data.draw(st.lists(values, min_size=1, max_size=9))
    records = [{"id": at, "text": "car", name: written(own)} for at, own in enumerate(column)]
    with collected(records) as collection:
        for bound in (column[0], data.draw(values)):
            for sign, compare in SIGNS.items():
                expected = [str(at) for at, own in enumerate(column) if compare(own, bound)]
                assert found(collection, f"{name}{sign}{written(bound)}") == expected


def test_the_least_relatedness_comes_before_the_cut(collected):
    long = "tiger " * 9 + "The bank pays interest on money, and a train runs on a railway track."
    collection = collected({f"long{at}": f"{long} {at}" for at in range(12)} | {"cat": "wild cat"})
    hits = collection.search("tiger cat", 100)
    least = max(hit.relatedness for hit in hits)
    assert hits[0].relatedness < least
    expected = [hit for hit in hits if hit.relatedness >= least][:1]
    assert collection.search("tiger cat", 1, min_relatedness=least) == expected
