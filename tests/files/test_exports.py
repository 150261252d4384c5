"""Today's exports of Wikipedia, and other languages' markup."""

import json
import re

import pandas as pd
import pytest
from test_sources import export

from esa_lucene import InputError
from esa_lucene.building.build import corpus_language
from esa_lucene.sources.corpus import Corpus

LEAD, MORE, URL = "Ein Haus ist ein Bau.", "Es hat ein Dach.", "https://de.wikipedia.org/wiki/Haus"
HEAD = {"name": "Haus", "identifier": 7, "abstract": LEAD, "url": URL}
HEAD["redirects"] = [{"name": "Häuser"}]
HTML = (
    "<html><head><title>Haus</title></head><body><div role='note'>Siehe auch</div><p>Ein <b>Haus"
    "</b> ist ein Bau.<sup class='reference'>[1]</sup></p><table><tr><td>1</td></tr></table>"
    f"<h2>Teile</h2><ul><li>{MORE}</li></ul></body></html>"
)
SECTIONS = [
    {"type": "section", "name": name, "has_parts": [{"type": "paragraph", "value": value}]}
    for name, value in (("Abstract", LEAD), ("Teile", MORE))
]
WIKITEXT = f"{{{{Infobox|a=b}}}}Ein '''Haus''' ist ein [[Bau]].\n== Teile ==\n{MORE}"
CIRRUS = {"namespace": 0, "wiki": "dewiki", "title": "Haus", "page_id": 7, "opening_text": LEAD}
CIRRUS |= {"text": f"{LEAD} Teile {MORE}", "redirect": [{"namespace": 0, "title": "Häuser"}]}
FINE = {"wikiname": "dewiki", "page_id": 7, "title": "Haus", "url": URL}
FINE["text"] = f"# Haus\n{LEAD}\n\n## Teile\n| a | b |\n| --- | --- |\n- {MORE}"
EXPORTS = {
    "wikitext": [HEAD | {"article_body": {"html": "<p>other</p>", "wikitext": WIKITEXT}}],
    "html": [HEAD | {"article_body": {"html": HTML}}],
    "long": [HEAD | {"article_body": {"html": f"<!--{'x' * 2_000_000}-->{HTML}"}}],
    "sections": [HEAD | {"sections": SECTIONS}],
    "older sections": [HEAD | {"article_sections": SECTIONS}],
    "values": [
        HEAD | {"sections": [SECTIONS[0], SECTIONS[1] | {"has_parts": [{"values": [MORE]}]}]}
    ],
    "cirrus": [{"index": {"_type": "page", "_id": "7"}}, CIRRUS],
    "fine": [FINE],
    "fine.parquet": [FINE],
}


def written(path, records):
    if path.suffix == ".parquet":
        pd.DataFrame(records).to_parquet(path)
    else:
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_whole_and_as_its_wikipedia(tmp_path, name):
    corpus = Corpus(written(tmp_path / name, EXPORTS[name]))
    page, *redirects = corpus.pages()
    assert corpus.is_wikipedia and corpus_language(corpus) == "de"
    assert (page.id, page.title, page.abstract) == ("7", "Haus", LEAD)
    assert page.text.split() == f"{LEAD} Teile {MORE}".split()
    assert [(r.title, r.redirect) for r in redirects] == [("Häuser", "Haus")] * ("fine" not in name)


def test_a_bad_page_and_a_users_own_records(tmp_path):
    path = written(tmp_path / "a.ndjson", [*EXPORTS["html"], {"identifier": 8}])
    with pytest.raises(InputError, match="line 2: it has no name"):
        list(Corpus(path).pages())
    own = {"name": "A", "text": f"See {URL}", "article_body": "x", "sections": []}
    assert not Corpus(written(path, [own])).is_wikipedia


@pytest.mark.parametrize(
    ("language", "title", "text", "marked"),
    [
        ("nl", "Bank", "{{dp}}", True),
        ("en", "Bank", "A {{dp}} bank.", False),
        ("pl", "Zamek", "{{Ujednoznacznienie}}", True),
        ("zh", "水星", "{{消歧义}}", True),
        ("ja", "田中", "{{人名の曖昧さ回避}}", True),
        ("ru", "Лук (значения)", "Лук.", True),
        ("de", "Bank", "Bank steht für:\n* ein Möbel", True),
        ("de", "Taube", "Die Taube steht für den Frieden.\nSie fliegt.", False),
    ],
)
def test_disambiguation_pages_in_other_languages(tmp_path, language, title, text, marked):
    dump = re.sub(
        "<mediawiki[^>]*", f'<mediawiki xml:lang="{language}"', export((title, text)).decode()
    )
    (path := tmp_path / "dump.xml").write_text(dump, encoding="utf-8")
    assert next(Corpus(path).pages()).disambiguation == marked


def test_the_published_samples(shared):
    def texts(name):
        pages = Corpus(shared / "formats" / "today" / name).pages()
        return [page.text.split() for page in pages if page.redirect is None][:20]

    expected = sum(map(len, texts("finewiki.parquet")))
    for name in ("enterprise-html.ndjson", "enterprise-structured.jsonl"):
        assert sum(map(len, texts(name))) == pytest.approx(expected, rel=0.02)
    assert len(texts("enwiki-cirrussearch-content.json")) == 20
    for path in (shared / "formats" / "languages").iterdir():
        for page in Corpus(path).pages():
            assert not re.search(r"\[\[|\{\{|\b(thumb|\d+px)\|", page.text), (path.name, page.title)


@pytest.mark.parametrize("text", [{}, {"text": ""}, {"text": "Haus"}])
def test_a_cirrus_record_of_a_redirect_is_no_article(tmp_path, text):
    redirect = {"namespace": 0, "wiki": "dewiki", "title": "Heim", "page_type": "redirect"} | text
    index = {"index": {"_id": 1}}
    records = [
        *(index, redirect | {"redirect_target": {"namespace": 0, "title": "Haus"}}),
        *(index, redirect | {"redirect_target": {"namespace": 4, "title": "Haus"}}),
        *(index, CIRRUS | {"page_type": "primary", "redirect": []}),
    ]
    pages = Corpus(written(tmp_path / "cirrus", records)).pages()
    found = [(page.title, page.redirect) for page in pages]
    assert found == [("Heim", "Haus"), ("Heim", ""), ("Haus", None)]


@pytest.mark.parametrize(
    ("code", "language"), [("zh-min-nan", "other"), ("zh-yue", "zh"), ("zh-classical", "zh")]
)
def test_only_a_wikipedia_in_chinese_characters_is_chinese(tmp_path, code, language):
    article = HEAD | {"url": URL.replace("//de.", f"//{code}."), "sections": SECTIONS}
    cirrus = [{"index": {"_id": 1}}, CIRRUS | {"wiki": f"{code.replace('-', '_')}wiki"}]
    for records in ([article], cirrus):
        assert corpus_language(Corpus(written(tmp_path / "export", records))) == language


@pytest.mark.parametrize(
    ("content", "anchor"),
    [
        ("# Line format: <Target> <Source> <Anchor location> <Text>\n4\t1\t98\ta b\n", "a b"),
        ("4\t1\t98\ta b\n", "a b"),
        ("# Line format: <Target> <Source> <Text>\n4\t1\t1984\tfilm\n", "1984\tfilm"),
        ("4\t1\t1984\n", "1984"),
    ],
)
def test_an_anchors_offset_is_no_part_of_its_text(tmp_path, content, anchor):
    page = '<page id="4"><title>T</title><text>text</text></page>'
    (tmp_path / "wiki.hgw.xml").write_text(f"<mediawiki>{page}</mediawiki>")
    (tmp_path / "wiki.anchor_text").write_text(content)
    found = []
    list(Corpus(tmp_path).pages(links=True, anchor=lambda *cells: found.append(cells)))
    assert found == [("4", anchor)]
