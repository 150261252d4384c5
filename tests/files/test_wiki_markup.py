import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_sources import export, read

from esa_lucene import InputError, build_index
from esa_lucene.reproduce.run import build_faithful
from esa_lucene.sources.corpus import Corpus
from esa_lucene.sources.page import Namespaces, Page
from esa_lucene.sources.wikitext import cleaned


def clean(markup):
    return cleaned([Page("1", "T", markup, has_markup=True)], Namespaces(), links=False)[0]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("up{{snd}}down, San{{nbsp}}Jose, end.<ref>x</ref>Next", "up – down, San Jose, end. Next"),
        ("<ol><li>tin</li><li>zinc</li></ol>one<br>two H<sub>2</sub>O", "tin zinc one two H2O"),
        ("d''''Arc''' and l'''Iliade'' and '''B'''ig", "d'Arc and l'Iliade and Big"),
        ("It is {{convert|2|to|4|km|mi|abbr=on}} long{{fact}}.", "It is 2 to 4 km long."),
        ("{{lang|fr|[[eau|Eau]] {{nowrap|de vie}}}} {{lang-de|Haus}}", "Eau de vie Haus"),
        ("He said:{{quote|text=Go on.|author=X}}", "He said: Go on."),
        ("Top\n::{| class=x\n|-\n| a\n{|\n|b\n|}\nc\n|}\nEnd", "Top End"),
        ("Top\n{|\n| cell\n{{end}}\nEnd", "Top End"),
        ("{{start}}\n|-\n| cell\n|}\nEnd", "End"),
        ("[[Bild:A b.JPG|mini|A [[cat]]]]Two [[cat]]s", "Two cats"),
        ("<nowiki>{{a}}</nowiki> 1<2 and x > y {{open", "{{a}} 1<2 and x > y open"),
        ("A " + "{{{" * 500 + "x" + "}}}" * 500 + " page", "A page"),
    ],
    ids=range(12),
)
def test_words_are_neither_glued_nor_lost(markup, text):
    assert " ".join(clean(markup).text.split()) == text


def test_a_template_about_disambiguation_makes_no_such_page():
    assert not clean("{{Italic disambiguation}} A{{disambiguation needed}}").disambiguation
    assert clean("{{Place name disambiguation}}").disambiguation


MARKS = [
    "{{",
    "}}",
    "{{{",
    "[[",
    "]]",
    "[",
    "|",
    "<ref>",
    "<!--",
    "\n{|",
    "\n|}",
    "''",
    "nowrap|",
    "<",
]


@given(st.lists(st.sampled_from([*MARKS, " x ", "\n", "="]), max_size=30))
def test_no_markup_harms_the_prose_before_it(marks):
    assert clean("Plain start. " + "".join(marks)).text.startswith("Plain start.")


@pytest.mark.parametrize("damaged", ["A", "B"])
def test_a_damaged_opening_tag_is_reported(tmp_path, damaged):
    dump = export(("A", "a"), ("B", "b"), ("C", "c")).decode()
    docs = "".join(f'<doc id="1" url="u" title="{t}">\n{t.lower()}\n</doc>\n' for t in "ABC")
    for content in (
        dump.replace(f"<page>\n<title>{damaged}", f"<pgae>\n<title>{damaged}"),
        docs.replace(f'<doc id="1" url="u" title="{damaged}"', "<dc"),
    ):
        (path := tmp_path / "source").write_text(content)
        with pytest.raises(InputError, match="damaged opening tag"):
            read(path)
        corpus = Corpus(path, skip_bad=True)
        assert "".join(page.title for page in corpus.pages()) == "ABC".replace(damaged, "")
        assert corpus.tally.left_out == {"unreadable": 1}


def test_an_export_has_the_language_of_its_addresses(tmp_path):
    import pandas

    for host, language in (("de", "de"), ("simple", "en")):
        page = {"id": "1", "url": f"https://{host}.wikipedia.org/wiki/H", "title": "H", "text": "x"}
        pandas.DataFrame([page]).to_parquet(source := tmp_path / f"{host}.parquet")
        index = build_index(source, tmp_path / host, ks=[0])
        assert (index.language, index.is_faithful) == (language, language == "en")
        assert index.article_url("A b?") == f"https://{host}.wikipedia.org/wiki/A_b%3F"
    with pytest.raises(InputError, match="language 'de'"):
        build_faithful([tmp_path / "de.parquet"], tmp_path / "out", [0], True, False)
    with pytest.raises(InputError, match="several languages"):
        build_index(list(tmp_path.glob("*.parquet")), tmp_path / "out")
