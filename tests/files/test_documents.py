"""PDF, Word, RTF, HTML, Markdown and mail: their text, or their name and the reason for none."""

import base64
import gzip
import html
import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import InputError
from esa_lucene.files import ReadOptions, Shape, Tally, read_records
from esa_lucene.files.markup import page_text
from esa_lucene.files.reading import read_text
from esa_lucene.files.records import DOCUMENTS
from esa_lucene.sources.corpus import Corpus
from esa_lucene.sources.reading import read_documents

TEXT = "The café is shut.\nBread costs more."
SCAN = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"


def pdf(*pages, trailer="", form=()):
    """Each page is its lines, or the commands that draw it."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    fields = " ".join(f"{3 + 2 * len(pages) + at} 0 R" for at in range(len(form)))
    catalog = f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{fields}]>>>>"
    objects = [catalog, f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for page in pages:
        lines = "".join(f"({line}) Tj T* " for line in page)
        drawn = page if isinstance(page, str) else f"BT /F 12 Tf 14 TL 50 700 Td {lines}ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            f"/Annots[{fields}]/Resources<</Font<</F {font}>>>>>>",
            f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        ]
    objects += [f"<</Type/Annot/Subtype/Widget/Rect[50 50 300 80]{field}>>" for field in form]
    body = "".join(f"{at} 0 obj\n{part}\nendobj\n" for at, part in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def docx(body, **parts):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        markup = f'<document xmlns="{space}"><body>{body}</body></document>'
        archive.writestr("word/document.xml", markup)
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f'<part xmlns="{space}">{content}</part>')
    return file.getvalue()


def mail(text=TEXT, subject="Café news", id=None, **content):
    message = EmailMessage()
    message["From"], message["Subject"] = "shop@example.org", subject
    message["Date"] = "Wed, 13 Mar 2024 23:30:00 -0700"
    if id:
        message["Message-ID"] = f"<{id}>"
    message.set_content(text, **content)
    return message


def mbox(*messages):
    quoted = (message.as_bytes().replace(b"\nFrom ", b"\n>From ") for message in messages)
    return b"".join(b"From - Wed Mar 13 09:00:00 2024\n" + data + b"\n" for data in quoted)


FILES = {
    "a.pdf": pdf(["The café is shut."], ["Bread costs more."]),
    "a.docx": docx(
        "<p><r><t>The ca</t></r><r><rPr><b/></rPr><t>fé is </t></r><del><r><delText>open</delText>"
        "</r></del><ins><r><t>shut.</t></r></ins></p>"
        "<tbl><tr><tc><p><r><t>Bread costs more.</t></r></p></tc></tr></tbl>"
    ),
    "a.rtf": rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}The caf\'e9 is {\b shut}.\par Bread costs more.}",
    "a.html": "<html><meta charset=macintosh><style>p{}</style><nav>Home</nav><p>The <b>c</b>afé"
    "\n is shut.<p hidden>Sale<table><td>Bread<td>costs more.</table><footer>Terms".encode(
        "mac-roman"
    ),
    "a.md": "---\ntags: [x]\n---\n# The *café* is shut.\n\n- [Bread](b.html) costs more.".encode(),
    "a.eml": mail(cte="base64").as_bytes(),
    "page.eml": mail("<p>The caf&eacute; is shut.<br>Bread costs more.", subtype="html").as_bytes(),
    "1700000000.M1": mail(cte="quoted-printable", charset="iso-8859-1").as_bytes(),
    "no-suffix": pdf(TEXT.split("\n")),
    "a.pdf.gz": gzip.compress(pdf(TEXT.split("\n"))),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def save(files):
        path = tmp_path_factory.mktemp("documents")
        for name, content in files.items():
            (path / name).write_bytes(content)
        return path

    return save


def documents(path, tally=None):
    return list(read_documents(path, DOCUMENTS, ReadOptions(), tally or Tally(False), False))


@pytest.mark.parametrize("name", FILES)
def test_a_document_gives_its_text(folder, name):
    path = folder({name: FILES[name]})
    assert [(d.id, d.text) for d in documents(path)] == [(name.removesuffix(".gz"), TEXT)]
    assert [page.text for page in Corpus(path).pages()] == [TEXT]
    assert read_text(path / name).endswith(TEXT)


def test_a_title_is_the_documents_own_or_its_files_name(folder):
    files = {"1.html": b"<title>Moss</title><p>x", "2.md": b"---\ntitle: 'Tides'\n---\nx"}
    path = folder(files | {"3.eml": FILES["a.eml"], "4.pdf": FILES["a.pdf"]})
    assert [document.title for document in documents(path)] == ["Moss", "Tides", "Café news", "4"]


def test_a_word_that_a_line_breaks(folder):
    lines = ["It is based on the hyphen-", "ation of a cotton-", "based cloth."]
    (found,) = documents(folder({"a.pdf": pdf(lines)}))
    assert found.text == "It is based on the hyphenation of a cotton-based cloth."


@given(st.lists(st.tuples(st.text("ab<&é", min_size=1), st.sampled_from(["b", "a", "span"]))))
def test_inline_markup_splits_no_word(parts):
    page = "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text, tag in parts)
    assert page_text(page)[0] == "".join(text for text, _ in parts)


lines = st.sampled_from(["From here on", "From: me", "naïve", "> quoted", "猫 " * 60 + "x", "=3D"])


@given(st.lists(st.lists(lines, min_size=1).map("\n".join), min_size=1, max_size=4), st.data())
def test_an_mbox_gives_each_message(folder, bodies, data):
    coding = st.sampled_from(["8bit", "base64", "quoted-printable"])
    box = mbox(*(mail(body, cte=data.draw(coding)) for body in bodies))
    found = documents(folder({"Inbox": box}))
    assert [(d.title, d.text) for d in found] == [("Café news", body) for body in bodies]


def test_a_message_has_one_text_its_own_id_and_its_senders_date(folder):
    first = mail(id="1@example.org")
    first.add_alternative("<p>The same as a page</p>", subtype="html")
    first.add_attachment("An attached note", filename="note.txt")
    path = folder({"a.mbox": mbox(first, mail("With a footer", id="1@example.org"))})
    found = [(document.id, document.text) for document in documents(path)]
    assert found == [
        ("1@example.org", "The same as a page"),
        ("1@example.org (2)", "With a footer"),
    ]
    assert next(read_records(path, Shape(("date", "text"))))["date"].startswith("2024-03-13T23:30")


_LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
UNREAD = {
    "scan.pdf": (pdf(SCAN), "scanned"),
    "locked.pdf": (pdf(["Secret"], trailer=_LOCK), "encrypted"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
    "cut.pdf": (FILES["a.pdf"][:60], "damaged"),
    "cut.docx": (FILES["a.docx"][:200], "damaged"),
    "long.pdf": (pdf(["a"], ["b"], ["c"]), "too large"),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(99), "in an unknown format"),
    "noise.txt": (bytes(range(256)) * 4, "in an unknown format"),
    "refs.txt": (b"@article{moss1,\n title = {Moss}}", "in an unknown format"),
    "pubmed.txt": (b"1. J Moss.\n\nPMID: 1\n\n\n2. J Tides.\n\nPMID: 2", "in an unknown format"),
    "page.xls": (b"<html><table><td>id<td>text", "in an unknown format"),
    "feed.xml": (b"<?xml version='1.0'?><rss><item/></rss>", "in an unknown format"),
}


@pytest.mark.parametrize("name", UNREAD)
def test_a_file_without_text_is_named_and_counted(folder, name, caplog, monkeypatch):
    monkeypatch.setattr("esa_lucene.files.pdf.MAX_PAGES", 2)
    content, reason = UNREAD[name]
    path, tally = folder({name: content, "z.txt": b"Fine", "~$z.docx": b"a lock"}), Tally(False)
    assert [document.text for document in documents(path, tally)] == ["Fine"]
    assert tally.left_out == {reason: 1} and name in caplog.text
    with pytest.raises(InputError, match=f"{name}: it is"):
        documents(path / name)


def test_scanned_pages_among_others_are_counted(folder, caplog):
    assert documents(folder({"a.pdf": pdf(["Cover"], SCAN)}))[0].text == "Cover"
    assert "1 of its 2 pages are scanned" in caplog.text


def test_a_stray_table_in_a_folder_can_be_skipped(folder):
    path = folder({"a.pdf": FILES["a.pdf"], "budget.csv": b"Rent,Heat\n900,80\n950,85\n"})
    tally = Tally(False)
    assert [document.id for document in documents(path, tally)] == ["a.pdf"]
    assert tally.left_out == {"without text": 1}
    (path / "poll.csv").write_text("Pros,Cons\n" + "It is quick,It is dear\nIt is new,It is big\n")
    with pytest.raises(InputError, match=r"(?s)which column is text.*--skip-bad"):
        documents(path, Tally(False))
    assert [document.id for document in documents(path, Tally(True))] == ["a.pdf"]


def test_a_damaged_table_is_not_passed_over(folder):
    with pytest.raises(InputError, match=r"b\.xlsx is no spreadsheet.*--skip-bad"):
        documents(folder({"a.txt": b"Fine", "b.xlsx": FILES["a.docx"][:200]}))


def test_plain_pairs_load_no_library(folder):
    code = (
        "import sys; from esa_lucene.files import Shape, read_records; "
        "(row,) = read_records(sys.argv[1], Shape(('a', 'b'))); "
        "print((row['a'], row['b']), *sys.modules)"
    )
    path = folder({"pairs.csv": "café,tea\n".encode()}) / "pairs.csv"
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code, path]).decode()
    libraries = {"chardet", "ijson", "xopen", "lxml", "mammoth", "pypdfium2"}
    assert printed.startswith("('café', 'tea')") and not libraries & set(printed.split())


def run(text, properties=""):
    return f"<p><r><rPr>{properties}</rPr><t>{text}</t></r></p>"


FORM = "/FT/Tx/T(what)/V(A burst pipe)", "/FT/Tx/T(x)/V(secret)/F 2", "/FT/Btn/T(fire)/V/Off"
BOX = f"<txbxContent>{run('In a box')}</txbxContent>"
SEEN = {
    "form.pdf": (pdf(["Damage:"], form=FORM), "Damage:\nA burst pipe"),
    "parts.docx": (
        docx(
            f"<p><r><Choice>{BOX}</Choice><Fallback>{BOX}</Fallback></r></p>"
            + run("secret", "<vanish/>")
            + run("Shown", '<vanish val="0"/>')
            + f"<moveFrom>{run('moved')}</moveFrom>",
            header1=run("Letterhead"),
            comments=run("A remark"),
        ),
        "In a box\nShown\nLetterhead",
    ),
    "groups.rtf": (rb"{\rtf1 Pay {\deleted\revauthdel1 ten}{\revised six}{\b\v now}.}", "Pay six."),
    "switches.rtf": (rb"{\rtf1\viewkind4 Pay \v not \v0 now, C:\\v.}", "Pay now, C:\\v."),
    "edits.html": (b"<p>Pay <del>ten</del><ins>six</ins><i style='DISPLAY: none'>x</i>", "Pay six"),
}


@pytest.mark.parametrize("name", SEEN)
def test_what_a_person_sees_is_read(name, tmp_path):
    content, text = SEEN[name]
    (tmp_path / name).write_bytes(content)
    assert read_text(tmp_path / name) == text


def test_threads_may_read_pdfs(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf(*[["Damage:"]] * 20, form=FORM))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(read_text, [path] * 200)) == {read_text(path)}


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("gb2312", "gb18030", "朱镕基的會議"),
        ("windows-874", "cp874", "พายุทำให้น้ำท่วม"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("Shift_JIS", "cp932", "①台風"),
        ("iso-8859-9", "cp1254", "“Işık”"),
        ("us-ascii", "utf-8", "café"),
    ],
)
def test_a_charset_is_taken_as_browsers_take_it(charset, codec, text, tmp_path):
    subject = f"=?{charset}?B?{base64.b64encode(text.encode(codec)).decode()}?="
    head = f"From: a@example.org\nSubject: {subject}\nContent-Type: text/plain; charset={charset}"
    (tmp_path / "a.eml").write_bytes(f"{head}\n\n{text}".encode(codec))
    (tmp_path / "b.html").write_bytes(f"<meta charset={charset}><p>{text}".encode(codec))
    assert [read_text(path) for path in sorted(tmp_path.iterdir())] == [text] * 2
    assert next(read_records(tmp_path / "a.eml", DOCUMENTS))["title"] == text


def test_thunderbirds_mailbox_has_bare_lines_and_deleted_messages(tmp_path):
    messages = [mail(f"Storm {n}", id=f"{n}@example.org") for n in range(3)]
    messages[1]["X-Mozilla-Status"] = "0009"
    (tmp_path / "Inbox").write_bytes(b"".join(b"From \n" + m.as_bytes() + b"\n" for m in messages))
    records = read_records(tmp_path / "Inbox", DOCUMENTS)
    assert [record["text"] for record in records] == ["Storm 0", "Storm 2"]


OUTLOOK = (
    "From: Ola <ola@example.org>\nSent: 4 March 2024\nTo: Sam\nSubject: Shop\n\nThe outage began."
)


@pytest.mark.parametrize(
    ("subject", "body", "subtype", "text"),
    [
        ("Re: Shop", "Thanks.\n\nOn Monday Ola wrote:\n> The outage\n> began.", "plain", "Thanks."),
        ("Re: Shop", "> The outage began.\nThanks.", "plain", "Thanks."),
        ("RE: Shop", f"Thanks.\n-----Original Message-----\n{OUTLOOK}", "plain", "Thanks."),
        (
            "Re: Shop",
            "<p>Thanks.<blockquote><p>The outage<br>began.</blockquote>",
            "html",
            "Thanks.",
        ),
        ("FW: Shop", f"See this.\n{OUTLOOK}", "plain", f"See this.\n{OUTLOOK}"),
    ],
)
def test_a_quoted_message_is_a_field_and_not_the_text(subject, body, subtype, text, tmp_path):
    message = mail("Your program cannot show HTML." if subtype == "html" else body, subject)
    if subtype == "html":
        message.add_alternative(body, subtype=subtype)
    (tmp_path / "a.eml").write_bytes(message.as_bytes())
    (record,) = read_records(tmp_path / "a.eml", DOCUMENTS._replace(with_fields=True))
    assert record["text"] == text
    assert "outage" in record["text"] + record["fields"].get("quoted", "")
