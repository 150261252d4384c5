import csv
import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pairs import read_pairs

from esa_lucene import InputError
from esa_lucene.base.tables import write_rows
from esa_lucene.files.reading import read_rated_pairs

RATED = [("car", "train", 6.5), ("null", "NaN", 1), ("NA", "café", 0.25)]
CLEAN = "car,train,6.5\nnull,NaN,1\nNA,café,0.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")

    def save(content, name="pairs.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n,,,\n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        gzip.compress(CLEAN.encode()),
        "sep=;\n" + SEMICOLONS,
        "# rated in May, by us\n" + CLEAN + "#done\n",
        "Word 1,Word 2,Human (mean)\n" + CLEAN,
        "Begriff;Partner;Urteil\n" + SEMICOLONS,
        "My ratings,,\n\nTEXT_A,TEXT_B,SCORE\n" + CLEAN,
        "My ratings\n" + CLEAN,
        "My ratings,,\n,,\n" + CLEAN + "Total,,7.75\n",
        "Exported,today,again\nword1,word2,score\n" + CLEAN,
        "id,score,b,a,note\n1,6.5,train,car,x\n2,1,NaN,null,y\n3,0.25,café,NA,z\n",
        ",first,second,mean\n0,car,train,6.5\n1,null,NaN,1\n2,NA,café,0.25\n",
    ],
    ids=range(23),
)
def test_files_as_people_save_them(saved, content):
    assert read_rated_pairs(saved(content)) == RATED
    assert list(read_pairs(saved(content))) == [row[:2] for row in RATED]


def test_a_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Pairs")
    for row in (["word1", "word2", "score"], *RATED, [], [1999, "war", 2]):
        sheet.append(row)
    book.save(tmp_path / "pairs.xlsx")
    assert read_rated_pairs(tmp_path / "pairs.xlsx") == [*RATED, ("1999", "war", 2)]


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        ("left,right\nup,down\n", [("left", "right"), ("up", "down")]),
        ("a,b\nup,down\n", [("up", "down")]),
        ("up,down\na,b\n", [("up", "down"), ("a", "b")]),
        ("#metoo,protest\n", [("#metoo", "protest")]),
        ("1999,2000\n", [("1999", "2000")]),
        ("car,\n,train\n", [("car", ""), ("", "train")]),
        ('"open\tone, two\nthree\tshut"\n', [('"open', "one, two"), ("three", 'shut"')]),
        ('"two\nlines"\tcar\nup\tdown\n', [("two\nlines", "car"), ("up", "down")]),
        ("well, yes;no\n", [("well, yes", "no")]),
        ("well; yes,no\n", [("well; yes", "no")]),
        ("new york,big apple\n", [("new york", "big apple")]),
    ],
)
def test_texts_stay_texts(saved, content, pairs):
    assert list(read_pairs(saved(content))) == pairs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b,c\n", "commas or by semicolons"),
        ("car,train,1\nbus,road,2\none,two,three,3\n", "line 3"),
        ("x,y,z,1\nu,v,w,2\n", "--columns a=1,b=2"),
        ("car,train,7x\nbus,road,2\nup,down,3\n", "line 1: the rating"),
        ('car,train,1\n"bus,road,2\n', "line 2: a quoted cell"),
        ("car,train\nbus,road\n", "no column of numbers"),
        ("car\nbus\n", "too few columns"),
        ((CLEAN[:14] * 80_000 + CLEAN).encode("cp1252"), "line 80,003.*--encoding"),
        ('a,b,score\nup,in,"1,000"\non,at,2\n', "'1,000' may mark thousands or decimals"),
        ("Q-1\tA cat sat here.\t1\nQ-2\tA dog ran off.\t2\n", "--columns a=2"),
        ("query-id,corpus-id,score\n1,7,1\n2,9,0\n", "which column is a"),
        ("a,b,judge,jury\ncar,bus,1.5,2.5\nup,in,3,1\n", "--columns rating=judge"),
    ],
    ids=range(12),
)
def test_what_is_ambiguous_or_broken_is_named(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_rated_pairs(saved(content))


cells = st.text(' ,;"\nab#é=', max_size=8).map(lambda text: f"x{text}y".replace(" \n", "\n"))


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(saved, pairs, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("text1", "text2"), *pairs])
    assert list(read_pairs(saved(text.getvalue(), "pairs.csv"))) == pairs


def test_output_cannot_become_a_formula():
    write_rows(out := io.StringIO(), [["=1+1", " @x", "-a", "a=b", "x\r=1", -0.5]])
    assert out.getvalue() == "'=1+1\t' @x\t'-a\ta=b\t\"x\n=1\"\t-0.5\n"


def test_a_binary_container_gives_no_warning_about_characters(tmp_path, caplog):
    import pandas as pd

    pd.DataFrame({"word1": ["car"], "word2": ["train"]}).to_excel(tmp_path / "pairs.xlsx")
    assert list(read_pairs(tmp_path / "pairs.xlsx")) == [("car", "train")]
    assert "decoded" not in caplog.text
