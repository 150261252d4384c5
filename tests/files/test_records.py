"""The one reader: every container gives the same records, and no row goes uncounted."""

import csv
import io
import json
import re
import shlex
import tracemalloc

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pairs import read_pairs

from esa_lucene import InputError
from esa_lucene.files import ReadOptions, Tally, read_records, streams
from esa_lucene.files.reading import read_rated_pairs
from esa_lucene.files.records import DOCUMENTS, RATED_PAIRS, TEXTS
from esa_lucene.sources.corpus import Corpus

SENTENCES = [
    ("Rain falls on the hill.", "The valley is wet.", 3.5),
    ("A kite rose.", "She pays her rent.", 0.25),
    ("He sings all night.", "A tenor gives a concert.", 4.0),
]
WORDS = [("rain", "wet", 3.5), ("kite", "rent", 0.25), ("sing", "tenor", 4.0)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content, name="table.txt"):
        path = tmp_path_factory.mktemp("records") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def lines(pattern, rows, header=""):
    return header + "".join(pattern.format(*row, n=n) + "\n" for n, row in enumerate(rows))


def texts(path, **options):
    return [record["text"] for record in read_records(path, TEXTS, ReadOptions(**options))]


@pytest.mark.parametrize(
    ("header", "pattern", "rows"),
    [
        ("PairID,Text,Score\n", 'P-{n},"{}\n{}",{}', SENTENCES),
        ("Index,SourceID,Kind,Text,Score\n", '{n},S,news,"{}\t{}",{}', SENTENCES),
        ("", "main-{n}\tMSRvid\t2012test\t000{n}\t{2}\t{0}\t{1}", SENTENCES),
        ("score\ttext1\ttext2\tgenre\n", "{2}\t{0}\t{1}\tnews\tsome site\tanother", SENTENCES),
        ("Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\n", "{2}\t7{n}\t9{n}\t{0}\t{1}", SENTENCES),
        ("pair_ID,premise,hypothesis,relatedness_score\n", "{n},{},{},{}", SENTENCES),
        ("word1\tword2\tPOS\tSimLex999\tconcQ\tSimAssoc333\n", "{}\t{}\tN\t{}\t2\t1", WORDS),
        ("", "{}\t{}\tV\t{}\tSYNONYMS", WORDS),
        ("", "{}\t{}\t{}\t7\t{n}\t9", WORDS),
        (",0,1,2\n", "{n},{},{},{}", WORDS),
        ("", '{{"sid": {n}, "score": {2}, "sentence1": "{0}", "sentence2": "{1}"}}', SENTENCES),
        ("", '["{}", "{}", {}]', WORDS),
    ],
    ids=range(12),
)
def test_the_shapes_of_published_pairs(saved, header, pattern, rows):
    assert read_rated_pairs(saved(lines(pattern, rows, header))) == rows


@pytest.mark.parametrize(
    "row", [('"Open here.', 'Shut there."'), ("# of legs", "count"), ("text 1", "text 2")]
)
def test_an_odd_row_is_a_pair_like_any_other(saved, row):
    rows = [("up", "down"), ("in", "out"), row, ("on", "off")]
    assert list(read_pairs(saved(lines("{}\t{}", rows)))) == rows


def test_the_message_gives_columns_that_settle_the_file(saved):
    path = saved(lines("{n}\t{0}\tn\t{1}\tn\tsee a {0} here\tsee a {1} there\t{2}", WORDS))
    with pytest.raises(InputError, match=r"6.+see a rain here") as refusal:
        read_rated_pairs(path)
    (columns,) = shlex.split(re.search("--columns (.*)", str(refusal.value))[1])
    assert read_rated_pairs(path, ReadOptions(columns)) == WORDS
    assert read_rated_pairs(path, ReadOptions("b=6, a=1+2"))[0] == (
        "0\nrain",
        "see a rain here",
        3.5,
    )
    for wrong, cause in (("a=nine", "no column 'nine'"), ("c=1", "roles are"), ("text=1", "a, b")):
        with pytest.raises(InputError, match=cause):
            read_rated_pairs(path, ReadOptions(wrong))


def test_columns_and_encoding_from_the_command_line(saved, run_esa, tiny_index):
    path = saved("Слово;Пара;Ещё\ncar;кот;train\n".encode("cp1251"))
    options = ["--columns", "a=слово,b=3", "--encoding", "cp1251", "--k", 0, "--json"]
    done = run_esa("score", "--pairs", path, "--index", tiny_index, *options)
    assert [(row["a"], row["b"]) for row in json.loads(done.stdout)] == [("car", "train")]
    assert done.stderr == f"{path}: reading a=Слово, b=Ещё, as cp1251\n"


cells = st.text(' ,;|"\t\n\\ab#é1=', max_size=9).map(lambda text: f"x{text}y")
tables = st.lists(
    st.tuples(cells, cells, st.none() | st.integers(0, 40).map(lambda n: n / 8)),
    min_size=1,
    max_size=6,
)


def with_csv(delimiter, quoting=csv.QUOTE_MINIMAL):
    def write(frame, path):
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([frame.columns, *rows])

    return write


WRITERS = {
    "comma.csv": with_csv(","),
    "semicolon.csv": with_csv(";"),
    "quoted.tsv": with_csv("\t", csv.QUOTE_NONNUMERIC),
    "indexed.csv": lambda frame, path: frame.to_csv(path, encoding="cp1252"),
    "table.parquet": pandas.DataFrame.to_parquet,
    "table.xlsx": pandas.DataFrame.to_excel,
    "lines.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "wrapped.json": lambda frame, path: path.write_text(
        json.dumps({"title": "Mine", "result": {"data": frame.to_dict("records")}}, indent=1)
    ),
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
    **{
        f"{orient}.json": lambda frame, path, orient=orient: frame.to_json(path, orient=orient)
        for orient in ("columns", "index", "records", "split", "table")
    },
}


@pytest.mark.parametrize("name", WRITERS)
@given(rows=tables)
def test_a_random_table_is_read_back_whole(saved, name, rows):
    path, tally = saved("", name), Tally()
    WRITERS[name](pandas.DataFrame(rows, columns=["text1", "text2", "score"]), path)
    rated = [row for row in rows if row[2] is not None]
    assert list(read_pairs(path)) == [row[:2] for row in rows]
    assert read_rated_pairs(path, tally=tally) == rated
    assert (tally.used, tally.left_out["without a rating"]) == (len(rated), len(rows) - len(rated))


ODD_ROWS = {
    "empty": ",,",
    "comment": "# checked twice",
    "without a rating": "up,down,",
    "of totals": "Total,,9",
    "unreadable": 'up,"never shut,1',
}


@given(st.lists(st.sampled_from([*ODD_ROWS, "used"]), max_size=12))
def test_every_row_is_used_or_left_out_for_a_reason(saved, kinds):
    kinds = ["used"] * 3 + kinds
    body = "".join(ODD_ROWS.get(kind, "in,out,2") + "\n" for kind in kinds)
    path, tally = saved(f"My pairs\nword1,word2,score\n{body}", "pairs.csv"), Tally(skip_bad=True)
    assert len(list(read_records(path, RATED_PAIRS, tally=tally))) == tally.used
    counted = tally.left_out + type(tally.left_out)(used=tally.used)
    assert sorted(counted.elements()) == sorted([*kinds, "above the table"])


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("header", [["text"], ["id", "text"]])
def test_a_line_break_after_the_first_rows(saved, delimiter, header):
    wanted = [f"Note {n}, plain" for n in range(600)] + ['One.\nTwo "three".']
    rows = ([n, text][-len(header) :] for n, text in enumerate(wanted))
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([header, *rows])
    assert texts(saved(text.getvalue(), "a.csv" if delimiter == "," else "a.tsv")) == wanted


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            '"3","Rain all day","The valley is wet and cold"\n'
            '"3","A kite rose","Up it went at last"',
        ),
        ("a.csv", "My notes,\n,\n7,The valley is wet and cold\n8,Up it went at last\n"),
        ("a.tsv", "D7\tThe valley is wet and cold\nD8\tUp it went at last\n"),
        ("a.csv", "review,stars\nThe valley is wet and cold,1\nUp it went at last,5\n"),
        (
            "a.jsonl",
            '{\n"contents": "The valley is wet and cold"\n}\n{\n"body": "Up it went at last"\n}',
        ),
        (
            "a.jsonl",
            '{"content": null, "summary": "The valley is wet and cold"}\n'
            '{"text": "Up it went at last"}',
        ),
        ("a.json", '["The valley is wet and cold", "Up it went at last"]'),
        ("no-suffix", "Id;Body\n1;The valley is wet and cold\n2;Up it went at last\n"),
    ],
    ids=range(8),
)
def test_the_shapes_of_documents(saved, name, content):
    path, wanted = saved(content, name), ["The valley is wet and cold", "Up it went at last"]
    assert [page.text for page in Corpus(path).pages()] == wanted
    assert [text.split("\n")[-1] for text in texts(path)] == wanted


def test_folders(tmp_path):
    files = {
        "posts/pets/1.txt": "It cost £9.".encode("cp1252"),
        "posts/cars/1.txt": b'{"So" he said}',
        "posts/cars/Van.txt": "Crème".encode(),
        "beir/corpus.jsonl": b'{"_id": "d", "title": "T", "text": "x"}',
        "beir/queries.jsonl": b'{"_id": "q", "text": "y"}',
        "beir/qrels/dev.tsv": b"q\td\t1",
        "pairs/README.txt": b"About these files",
        "pairs/1.txt": b"up\tdown",
        "pairs/2.jsonl": b'{"a": "in", "b": "out"}',
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    posts = [(page.title, page.text) for page in Corpus(tmp_path / "posts").pages()]
    assert posts == [("cars/1", '{"So" he said}'), ("Van", "Crème"), ("pets/1", "It cost £9.")]
    apart = Corpus([tmp_path / "posts/cars", tmp_path / "posts/pets"])
    assert [page.id for page in apart.pages()] == ["cars/1.txt", "Van.txt", "pets/1.txt"]
    assert texts(tmp_path / "posts") == [text for _, text in posts]
    assert [page.id for page in Corpus(tmp_path / "beir").pages()] == ["d"]
    assert list(read_pairs(tmp_path / "pairs")) == [("up", "down"), ("in", "out")]


@pytest.mark.slow
def test_a_build_reads_standard_input_and_wants_several_documents(run_esa, tmp_path):
    build = ["build", "-", "--out", tmp_path / "index", "--json"]
    assert "--lines" in run_esa(*build, input="Rain falls.\nA kite rose.\n").stderr
    done = run_esa(*build, "--lines", input="Rain falls.\n\nA kite rose.\n")
    assert json.loads(done.stdout)["articles"] == {"0": 2}


def test_markup_is_no_plain_text(saved):
    path = saved('<!DOCTYPE x SYSTEM "x.dtd">\n<ITEM>a</ITEM>\n<ITEM>b</ITEM>', "news.000")
    for read in (Corpus, texts):
        with pytest.raises(InputError, match="plain text"):
            read(path)


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_json_that_is_too_deep_or_too_long(saved, monkeypatch, tiny):
    tiny.relatedness("car", "train")  # A running JVM must leave Python its stack.

    def refuse(content, cause):
        path = saved(content, "a.json")
        with pytest.raises(InputError, match=cause):
            list(read_records(path, DOCUMENTS))

    deep = '[{"text": "x", "more": ' + "[" * 300_000 + "]" * 300_000 + "}]"
    assert peak_bytes(lambda: refuse(deep, "too deeply")) < 20e6
    monkeypatch.setattr("esa_lucene.files.json_values.MAX_RECORD_CHARACTERS", 100_000)
    refuse(json.dumps([{"text": "x" * 400_000}]), "past the limit")
    long = {"status": "OK", "response": {"docs": [{"text": "x" * 900}] * 400, "hits": 400}}
    assert len(texts(saved(json.dumps(long), "a.json"))) == 400


def test_a_stray_cell_far_from_a_spreadsheets_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["word1", "word2", "score"], *WORDS):
        book.active.append(row)
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "pairs.xlsx")
    assert read_rated_pairs(tmp_path / "pairs.xlsx", tally=(tally := Tally())) == WORDS
    assert tally.left_out == {"beside the table": 1}


def test_a_head_that_ends_inside_a_character(saved, monkeypatch):
    monkeypatch.setattr(streams, "_HEAD_BYTES", 1 << 16)
    for encoding in ("utf-8", "utf-16"):
        for padding in range(4):
            wanted = ["x" * padding + "a b", *["😀 é😀 猫"] * 9000]
            assert texts(saved("\n".join(wanted).encode(encoding))) == wanted


def test_data_frames(tiny):
    from esa_lucene.classification import classify
    from esa_lucene.evaluation import evaluate

    frame = pandas.DataFrame(
        {"id": [7, 8, 9], "word1": ["car", "cat", None], "word2": ["train", "war", "dog"]}
    )
    pairs = [("car", "train"), ("cat", "war"), ("", "dog")]
    for table in (frame, frame[["word1", "word2"]].set_axis(["x", "y"], axis=1)):
        assert tiny.score_pairs(table).tolist() == tiny.score_pairs(pairs).tolist()
    expected = tiny.transform(["train", "war", "dog"]).toarray()
    for column in (frame[["word2"]], frame["word2"], frame[["word2"]].to_numpy()):
        assert (tiny.transform(column).toarray() == expected).all()
    assert len(list(classify(tiny, frame[["word1"]], {"a": "car", "b": "cat"}))) == 3
    assert evaluate(tiny, frame.assign(score=[3, 1, 0])).dataset.pairs == pairs
    with pytest.raises(InputError, match="which column is text"):
        tiny.transform(frame)
