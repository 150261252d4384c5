"""Every word of a record can be found, and what is not its writer's own does not drown it."""

import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from pyarrow import parquet

from esa_lucene import InputError, collect
from esa_lucene.base.tables import write_records
from esa_lucene.collection.exports import Answer, hits_export
from esa_lucene.files.documents import Document
from tsa import ESAConcepts, build_model

WORDS = st.text("bcdfgklmnprt", min_size=5, max_size=9)
NESTED = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)
SUBJECTS = {
    "car": ["My car has no fuel.", "The engine of the car stalls.", "A car blocks our road."],
    "bank": ["The bank lost my money.", "Which bank pays interest?", "My bank deposit is late."],
    "cat": ["A tiger is a wild cat.", "Our cat hunts mice.", "The pet cat fears a dog."],
}
SIGNATURES = [
    "Ola Brandt\nThis message is private, and meant only for its reader. Delete it otherwise.",
    "Mina Kovac\nFollow our clinic online. We have won the regional award for care three times.",
    "Tom Hale\nOur office is open from nine to five. Call ahead to make an appointment with us.",
]


def ids(collection, query, **options):
    return [hit.id for hit in collection.search(query, **options) if hit.words]


def words_in(value):
    if isinstance(value, str):
        return [value]
    return [
        w for part in (value.values() if isinstance(value, dict) else value) for w in words_in(part)
    ]


@settings(max_examples=25, suppress_health_check=["function_scoped_fixture"])
@given(st.dictionaries(WORDS, NESTED, max_size=4), WORDS)
def test_every_word_of_a_record_is_found(collected, fields, id):
    record = fields | {"id": id, "text": "A car."}
    with collected([record, {"id": "1", "text": "A train."}]) as collection:
        for word in [id, *words_in(fields)]:
            assert ids(collection, word) == [id]


def test_a_field_weighs_less_than_the_text_and_a_long_one_gives_the_passage(collected):
    remark = "The owner says that a zebra was seen beside it on Sunday."
    collection = collected(
        [{"id": "a", "text": "A car.", "remark": remark}, {"id": "b", "text": "A zebra."}]
    )
    first, second = collection.search("zebra")
    assert (first.id, second.passage) == ("b", f"remark: {remark}")


def test_names_front_matter_and_notes_in_json(collected, tmp_path):
    files = {
        "Kubernetes.md": "---\naliases: [k8s]\ntags:\n  - work\nversion: 1.10\n---\nThree nodes.",
        "007.txt": "A spy.",
        "boiler.json": json.dumps(
            {"body text": "Call the plumber today.", "labels": [{"name": "Home"}]}
        ),
        "list.json": json.dumps(
            {"title": "Shop", "entries": [{"text": "oat milk"}, {"text": "figs"}]}
        ),
        "ticket.json": json.dumps(
            {"id": "T1", "description": "The lift is stuck.", "messages": [{"body": "On my way"}]}
        ),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    collection = collected(tmp_path)
    assert len(collection) == 5 and not ids(collection, "007")
    assert ids(collection, "kubernetes") == ids(collection, "k8s", where="tags=work")
    assert collection.document("Kubernetes.md").fields["version"] == "1.10"
    assert ids(collection, "plumber") == ids(collection, "home") == ["boiler.json:1"]
    assert ids(collection, "figs") == ["list.json:1"]
    assert ids(collection, "lift") == ids(collection, "way") == ["T1"]


def test_a_row_whose_words_are_in_another_column_is_kept(collected):
    rows = [{"id": "a", "text": "A car."}, {"id": "b", "text": "", "remark": "The lift is stuck."}]
    assert ids(collected(rows), "lift") == ["b"]


def test_a_word_finds_its_two_parts(collected):
    assert ids(collected({"a": "Dish washer tablets", "b": "A dish"}), "dishwasher")[0] == "a"


def test_markup_is_not_a_cells_text(collected):
    cells = {
        "a": '<div style="font: Arial"><p>Fish &amp; chips</p><p>for <b>t</b>wo</p></div>',
        "b": "Write to <ola@example.org> if x<y.<br>Use List<String>.",
        "c": "The <b> tag is not closed.",
    }
    collection = collected(cells)
    assert [collection.document(id).text for id in cells] == [
        "Fish & chips\nfor two",
        "Write to <ola@example.org> if x<y.\nUse List<String>.",
        cells["c"],
    ]


def test_signatures_decide_neither_clusters_nor_duplicates(collected):
    mails = {
        f"{subject}{at}": f"{text}\n\n{SIGNATURES[at]}"
        for subject, texts in SUBJECTS.items()
        for at, text in enumerate(texts)
    }
    collection = collected(mails)
    assert [len({id[:-1] for id in own.ids}) for own in collection.cluster(3)] == [1, 1, 1]
    assert not collection.duplicates()
    collection.add({"id": "resent", "text": f"{SUBJECTS['car'][0]}\n{SIGNATURES[1]}"})
    assert [(pair.a, pair.b) for pair in collection.duplicates()] == [("car0", "resent")]


def test_the_versions_of_a_text_are_still_duplicates(collected):
    lines = [text for texts in SUBJECTS.values() for text in texts]
    versions = {
        str(at): "\n".join([*lines[:at], lines[at].replace(".", " there."), *lines[at + 1 :]])
        for at in range(4)
    }
    assert len(collected(versions).duplicates()) == 6


def test_a_bare_title_is_paired_with_the_full_record(collected):
    title, abstract = "The tiger hunts deer in Asia", " ".join(SUBJECTS["bank"] * 3)
    rows = [(title, abstract), (title, ""), ("Editorial", abstract[:30]), ("Editorial", "")]
    records = [{"id": at, "title": a, "abstract": b} for at, (a, b) in enumerate(rows)]
    assert [(pair.a, pair.b) for pair in collected(records).duplicates()] == [("0", "1")]


def test_every_sheet_with_the_header_is_read(collected, tmp_path, caplog):
    book = Workbook()
    sheets = {
        "May": [["id", "text"], ["a", "A car"], ["b", "A cat"]],
        "June": [["Tickets"], ["Text", "ID"], ["A train", "c"]],
        "Hidden": [["id", "text"], ["d", "A dog"]],
        "Totals": [["month", "count"], ["May", 2]],
    }
    for name, rows in sheets.items():
        list(map(book.create_sheet(name).append, rows))
    book["Hidden"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert collected(tmp_path / "a.xlsx").ids() == ["a", "b", "c"]
    assert "not 'Totals'" in caplog.text


def test_a_table_without_text_in_an_inner_archive_is_named(collected, tmp_path, caplog):
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as archive:
        archive.writestr("trip.md", "We take the train.")
        archive.writestr("chores.csv", "Day,Plants,Bins\nMonday,No,Yes\nFriday,Yes,No\n")
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("part.zip", inner.getvalue())
    assert collected(tmp_path / "export.zip").ids() == ["part.zip/trip.md"]
    assert "chores.csv: it is a table with no column of text" in caplog.text


@pytest.mark.parametrize("skip_bad", [False, True])
def test_a_chat_is_no_broken_table(skip_bad, tiny, tmp_path):
    said = ["I can drive", "Pizza, anyone?", "The car is here", "Yes, please"] * 3
    lines = (f"{13 + at}/01/2024, 9:00 - Ola: {text}\n" for at, text in enumerate(said))
    (chat := tmp_path / "chat.txt").write_text("".join(lines))
    with pytest.raises(InputError, match="no table") as refusal:
        build_model(chat, ESAConcepts(tiny.index.folder, 0), tmp_path / "model", skip_bad=skip_bad)
    assert "--skip-bad" not in str(refusal.value)


def test_half_an_emoji_can_be_exported(collected, tmp_path):
    (source := tmp_path / "a.jsonl").write_text(
        '{"text": "car \\ud83d", "note\\ud83d": ["\\ud83d"]}'
    )
    collection = collected(source)
    write_records(
        out := tmp_path / "a.parquet",
        *hits_export(collection, [Answer(Document("1"), collection.search("car"), False)]),
    )
    assert parquet.read_table(out)["fields"].to_pylist() == [{"note?": "?"}]


def test_a_stray_byte_spoils_only_its_record(tiny, tmp_path):
    page = "<page><title>Zürich {}</title><revision><text>A car</text></revision></page>"
    pages = [page.format(at).encode() for at in range(5)]
    pages[0] = pages[0].replace(b"A car", b"A \xe9 car")
    (tmp_path / "a.xml").write_bytes(b"<mediawiki>" + b"\n".join(pages) + b"</mediawiki>")
    (tmp_path / "b.csv").write_bytes(
        b"id,text\n0,caf\xe9\n" + "1,Zürich, Köln\n".replace(", ", " ").encode() * 3
    )
    for name, count in (("a.xml", 4), ("b.csv", 1)):
        with pytest.raises(InputError, match="not utf-8"):
            collect(tmp_path / name, tmp_path / "out", tiny)
        assert (
            collect(tmp_path / name, tmp_path / f"{name}.out", tiny, skip_bad=True).added == count
        )


FOUND = [
    ("keep", "plumber", "Keep/Boiler.json:1", 4),
    ("products", "77-AB120455", "1", 9),
    ("products", "dishwasher", "6", 9),
    ("file-names", "Kubernetes", "notes/Kubernetes.md", 3),
    ("front-matter", "k8s", "vault/Kubernetes.md", 4),
    ("pdf-forms", "burst pipe", "claims/claim-1.pdf", 2),
    ("docx-parts", "Oakhurst", "docs/letter.docx", 3),
    ("docx-parts", "lighthouse", "docs/box-modern.docx", 3),
    ("mail-kinds/Inbox", "number 3", "3@x", 5),
    ("mail-stub", "ferry Stavanger", "mail/booking.eml", 4),
]


@pytest.mark.parametrize(("case", "query", "first", "count"), FOUND)
def test_the_shared_cases(case, query, first, count, shared, collected):
    collection = collected(shared / "cases/lost" / case)
    assert (ids(collection, query)[0], len(collection)) == (first, count)
