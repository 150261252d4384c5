import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from xml.sax.saxutils import escape

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import ESA, InputError, build_index
from esa_lucene.files import streams
from esa_lucene.sources import elements, markup
from esa_lucene.sources.abstracts import lead, reads_as_disambiguation, short_abstract
from esa_lucene.sources.corpus import Corpus

DOCUMENTS = [("Cat", "A cat purrs."), ("1999", 'Ünï, "x"\n# y')]
JSON_LINES = "".join(json.dumps({"title": t, "text": x}) + "\n" for t, x in DOCUMENTS).encode()
WIKIPREP = b"""<mediawiki>
<page id="1" orglength="1"><title>O&apos;Neil &amp; Co</title><links>2</links><text>
:For other uses, see Neil.
300px
It&apos;s a firm that was small. It sells hats. Really.
<h1>History</h1>
Founded {{fact}} late &lt;br&gt;</text></page>
<page id="2" orglength="1"><title>Category:Firms</title><text>Firms.</text></page>
<page id="3" orglength="1"><title>Blank</title><text/></page>
</mediawiki>"""


def export(*pages, head=""):
    body = "".join(
        f"<page>\n<title>{title}</title><revision><text>{escape(text)}</text></revision></page>\n"
        for title, text in pages
    )
    return f"<mediawiki{head or '>'}\n{body}</mediawiki>".encode()


def tar(members, mode="w:bz2"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content, name="source"):
        path = tmp_path_factory.mktemp("source") / name
        path.write_bytes(content)
        return path

    return save


def read(path, **options):
    return [(page.title, page.text) for page in Corpus([path], **options).pages()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gz", gzip.compress(JSON_LINES)),
        ("a.bz2", bz2.compress(JSON_LINES[:30]) + bz2.compress(JSON_LINES[30:])),
        ("a.xz", lzma.compress(JSON_LINES)),
        ("a.zst", pyarrow.compress(JSON_LINES, "zstd", asbytes=True)),
        ("a.tar.gz", tar({"../../escape.jsonl": JSON_LINES}, "w:gz")),
        ("a.jsonl", JSON_LINES.decode().replace("\n", "\r\n\r\n").encode("utf-16")),
        (
            "a.json",
            json.dumps([{"Name": t, "Contents": x} for t, x in DOCUMENTS], indent=1).encode(),
        ),
        (
            "a.CSV",
            'Export\n\nText;Title\nA cat purrs.;Cat\n"Ünï, ""x""\n# y";1999\n'.encode("utf-8-sig"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_documents_in_any_wrapping(saved, name, content):
    path = saved(content, name)
    assert read(path) == DOCUMENTS and not Corpus([path]).is_wikipedia
    assert not list(path.parents[1].parent.glob("escape*"))


def test_parquet_as_hugging_face_has_wikipedia(tmp_path):
    from pyarrow import parquet

    rows = [
        {"id": "1", "url": "https://en.wikipedia.org/wiki/x", "title": t, "text": x}
        for t, x in DOCUMENTS
    ]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "train.parquet")
    assert read(tmp_path) == DOCUMENTS and Corpus([tmp_path]).is_wikipedia


def test_a_folder_of_text_files(tmp_path, caplog):
    (tmp_path / "sub").mkdir()
    for name, content in {
        "sub/b.txt": b"B",
        "a.md": b"A",
        ".hidden": b"no",
        "c.png": b"\x89PNG\0",
    }.items():
        (tmp_path / name).write_bytes(content)
    assert read(tmp_path) == [("a", "A"), ("b", "B")] and "c.png" in caplog.text


def test_repeats_are_kept_and_ids_are_not_indexed(saved, tmp_path):
    records = b'{"id": "doc", "contents": "one"}\n{"id": "doc", "contents": "two"}\n'
    index = build_index(saved(records), tmp_path / "index")
    assert index.articles == {0: 2} and index.pages["repeated"] == {"titles": 1, "ids": 1}
    assert ESA.open(index.folder).is_known(["doc", "two"]) == [False, True]


def test_wikiprep_from_the_papers_archive(saved, tmp_path):
    members = {"README": b"notes", "x.stat.inlinks": b"# c\n1\t2\n", "x.hgw.xml": WIKIPREP}
    index = build_index(saved(tar(members)), tmp_path / "index", ks=[0, 18, 19])
    esa = ESA.open(index.folder, 0)
    assert esa.titles() == ["O'Neil & Co", "Blank"] and index.pages["dropped"] == {
        "other namespace": 1
    }
    assert esa.definition("o'Neil & Co") == "It's a firm that was small. It sells hats."
    assert esa.is_known(["history", "late", "neil", "apos", "h1", "fact", "br"]) == [
        1,
        1,
        1,
        0,
        0,
        0,
        0,
    ]
    # Up to "Really.\n" there are 14 strings, with "It's" whole; then History, \nFounded, "", late.
    assert index.articles == {0: 2, 18: 1}


def test_mediawiki_markup_and_redirects(saved, tmp_path):
    cat = (
        "{{Infobox|a={{b}}}}\n[[File:C.jpg|thumb|A [[pet]] at rest.]]\n:''For the tool, see X.''\n"
        "The '''cat''' ({{IPA|k}}) is a [[mammal|small mammal]].<ref>Book.</ref> "
        "It purrs&nbsp;a lot.\n"
        "== Life ==\n{|\n|cell\n|}<!-- note -->[http://example.org Site]\n"
        "[[Category:Pets]][[de:Katze]]"
    )
    source = saved(
        export(
            ("Cat", cat),
            ("Kitty", "#redirect [[cat#Life]]"),
            ("Talk:Cat", "Hi"),
            ("Tom", "A name.{{disambig}}"),
        )
    )
    assert read(source)[0][1].split("\n")[1:] == [
        "The cat is a small mammal. It purrs\xa0a lot.",
        "Life",
        "Site",
    ]
    esa = ESA.open(build_index(source, tmp_path / "index", ks=[0]).folder)
    assert esa.definition("kitty") == "The cat is a small mammal. It purrs a lot."
    assert esa.definition("Tom") is None
    assert esa.index.pages["dropped"] == {"redirect": 1, "other namespace": 1}


def test_a_large_export_keeps_its_order_across_workers(saved, monkeypatch):
    monkeypatch.setattr(markup, "_BATCHES_WITHOUT_WORKERS", 1)
    pages = [(f"T{n}", f"'''{n}''' " + "word " * 20_000) for n in range(40)]
    assert [text.split()[0] for _, text in read(saved(export(*pages)))] == [
        str(n) for n in range(40)
    ]
    unclosed = saved(export(*pages).removesuffix(b"</mediawiki>"))
    assert [title for title, _ in read(unclosed, skip_bad=True)] == [title for title, _ in pages]


def test_a_fingerprint_is_of_the_bytes_that_were_read(saved):
    corpus = Corpus(path := saved(JSON_LINES))
    first = corpus.files.fingerprint()
    path.write_bytes(JSON_LINES * 2)
    assert len(list(corpus.pages())) == 4
    assert first != corpus.files.fingerprint_read == Corpus(path).files.fingerprint()
    next(pages := corpus.pages())
    path.write_bytes(JSON_LINES)
    with pytest.raises(InputError, match="changed while it was read"):
        list(pages)


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_a_damaged_member_of_an_archive_spoils_no_other(saved, kind):
    members = {"a.txt": b"Cars.", "b.jsonl.gz": gzip.compress(JSON_LINES)[:-30], "c.txt": b"Cats."}
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    source = saved(tar(members) if kind == "tar" else zipped.getvalue(), f"all.{kind}")
    assert {"a", "c"} <= {title for title, _ in read(source, skip_bad=True)}
    with pytest.raises(InputError, match=r"b\.jsonl\.gz is cut short"):
        read(source)


def test_a_log_may_grow_while_it_is_read(saved):
    corpus = Corpus(path := saved(JSON_LINES))
    corpus.files.fingerprint()
    next(pages := corpus.pages())
    path.write_bytes(JSON_LINES * 2)
    assert list(pages)
    assert corpus.files.fingerprint_read != Corpus(path).files.fingerprint()


def test_a_stray_byte_in_a_dump_spoils_no_other_page(saved):
    pages = ("Cafe", "A café."), ("Tea", "It is hot." * 50 + "STRAY")
    source = saved(export(*pages).replace(b"STRAY", b"\xe9"))
    assert read(source, skip_bad=True) == [("Cafe", "A café.")]


def test_a_dump_brings_its_language_and_namespaces(saved, tmp_path):
    head = ' xml:lang="de"><siteinfo><namespace key="14">Kategorie</namespace></siteinfo>'
    source = saved(
        export(("Haus", "Die Häuser.[[Kategorie:Bau]]"), ("Kategorie:Bau", "x"), head=head)
    )
    esa = ESA.open(build_index(source, tmp_path / "index", ks=[0]).folder)
    assert esa.titles() == ["Haus"] and esa.is_known(["häusern", "die", "bau"]) == [
        True,
        False,
        False,
    ]
    with pytest.raises(InputError, match="English only"):
        esa.relatedness("a", "b", "wordnet")


def test_k_counts_tokens_where_there_are_no_spaces(esa_of):
    esa = esa_of({"猫": "猫是一种小型哺乳动物", "狗": "动物"}, k=5, ks=[1, 5], language="zh")
    assert esa.index.articles == {1: 2, 5: 1} and esa.concepts("哺乳")[0].title == "猫"


def test_every_language_has_its_analyzer():
    from esa_lucene.index.analysis import _ANALYZERS, Analyzer
    from esa_lucene.recipes.settings import Indexing

    for language in _ANALYZERS:
        assert Analyzer(language, Indexing()).terms(["zebra"])[0], language


def test_wikiextractor(saved):
    doc = b'<doc id="1" url="u" title="A &amp; B">\nA & B\n\nA & B is a firm.\n</doc>\n'
    url = '"id": "1", "revid": "2", "url": "https://en.wikipedia.org/wiki?curid=1"'
    new = f'{{{url}, "title": "A & B", "text": "Firm\\nA &amp; B is a firm."}}\n'
    new += f'{{{url}, "title": "R", "text": ""}}'
    for content in (doc, new.encode()):
        first, *others = Corpus([saved(content)]).pages()
        assert (first.title, first.abstract) == ("A & B", "A & B is a firm.")
    assert others[0].redirect == ""


def test_a_malformed_page_is_named_or_skipped(saved):
    source = saved(export(("A", "a"), ("B & C", "b"), ("D", "d")), "dump.xml")
    with pytest.raises(InputError, match=r"dump\.xml, line 5: the page B & C.*--skip-bad"):
        read(source)
    assert read(source, skip_bad=True) == [("A", "a"), ("D", "d")]


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lzma.compress, lambda x: tar({"a.xml": x}, "w")]
)
def test_a_truncated_dump_is_named_or_kept_in_part(saved, pack):
    whole = pack(export(*((f"T{n}", str(n**9)) for n in range(9000))))
    source = saved(whole[: len(whole) * 3 // 4], "cut")
    with pytest.raises(InputError, match=r"cut.*line"):
        read(source)
    corpus = Corpus([source], skip_bad=True)
    assert 4000 < len(list(corpus.pages())) < 9000 and corpus.tally.left_out["unreadable"] == 1


def test_an_archive_cut_between_members_is_not_whole(saved):
    with pytest.raises(InputError, match="cut short"):
        read(saved(tar({"a.txt": b"a", "b.txt": b"b"}, "w")[:1100]))


def test_entities_are_never_expanded(saved):
    secret = saved(b"secret")
    head = f'<!DOCTYPE mediawiki [<!ENTITY a "inside"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    pages = export(("&a;", "x"), ("&b;", "x"), ("Fine", "x"))
    assert read(saved(head.encode() + pages), skip_bad=True) == [("Fine", "x")]


def test_a_record_past_the_limit(saved, monkeypatch):
    for module in (streams, elements):
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 1000)
    long = "x" * 200_000
    for content in (
        export(("L", long), ("S", "s")),
        f'{{"text": "{long}"}}\n{{"title": "S", "text": "s"}}'.encode(),
    ):
        with pytest.raises(InputError, match="past the limit"):
            read(saved(content))
        assert read(saved(content), skip_bad=True) == [("S", "s")]


@given(st.lists(st.text(), min_size=1, max_size=4), st.booleans())
def test_json_lines_keep_any_text(saved, texts, escaped):
    lines = (json.dumps({"title": "T", "text": text}, ensure_ascii=escaped) for text in texts)
    assert [text for _, text in read(saved("\n".join(lines).encode()))] == texts


@given(st.lists(st.text("ab \n&'\"é", max_size=9), min_size=1, max_size=4), st.integers(7, 40))
def test_pages_are_found_wherever_the_chunks_end(saved, texts, chunk):
    pages = "".join(f'<page id="1"><title>T</title><text>{escape(t)}</text></page>' for t in texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(elements, "_CHUNK", chunk)
        assert [text for _, text in read(saved(f"<gum>{pages}</gum>".encode()))] == texts


@pytest.mark.parametrize(
    ("text", "abstract"),
    [
        (
            "Dr. J. Doe (b. 1900. Paris) was a poet. He wrote. More.",
            "Dr. J. Doe (b. 1900. Paris) was a poet. He wrote.",
        ),
        ("This article is about cats.\nCats purr.", "Cats purr."),
        ("word " * 200, ("word " * 100).strip()),
    ],
)
def test_abstracts(text, abstract):
    assert short_abstract(lead(text)) == abstract


def test_a_real_article_may_say_can_refer_to():
    opening = "Mythology can refer to the myths of a people."
    assert not reads_as_disambiguation(opening, opening + " More prose." * 50)
    assert reads_as_disambiguation("Ada may refer to:", "More prose." * 50)


def test_the_real_samples(shared):
    expected = {"aawiki": (1, 1), "enwiki": (26, 106), "zemanta": (1, 1)}
    paths = sorted(shared.glob("formats/[mw]*/*"))
    assert len(paths) >= 13
    for path in paths:
        pages = [p for p in Corpus([path]).pages() if p.redirect is None and not p.other_namespace]
        fewest, most = expected[path.name.partition("-")[0]]
        assert fewest <= len(pages) <= most
        for page in pages:
            if page.title in (
                "Anarchism",
                "Abu Dhabi",
                "Abraham Lincoln",
                "Microsoft",
                "Apple Inc.",
            ):
                assert page.abstract.startswith(page.title), path
