"""What other tools export: each kind gives its documents, or a message whose advice works."""

import csv
import io
import json
import re
import shlex
import warnings
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pairs import read_pairs

from esa_lucene import InputError
from esa_lucene.evaluation.loading import load_dataset
from esa_lucene.files import ReadOptions, Shape, Tally, read_records
from esa_lucene.files.reading import read_rated_pairs
from esa_lucene.files.records import DOCUMENTS, TEXTS
from esa_lucene.sources.reading import read_documents

TITLES = ["Moss on old roofs", "Tides in a narrow bay", "Bees after a late frost"]
BODIES = ["Shade keeps the tiles damp.", "The water turns twice a day.", "Few hives had honey."]
AUTHORS = ["Ash, A.; Birch, B.", "Cedar, C.; Dill, D.", "Elm, E.; Fir, F."]
IDS = ["X-0", "X-1", "X-2"]
PAPERS = list(zip(IDS, TITLES, BODIES, strict=True))
DATED = Shape(("date", "text"), title_in_text=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(content, name="export.csv"):
        path = tmp_path_factory.mktemp("exports") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def filled(pattern, quote=str):
    rows = enumerate(zip(IDS, TITLES, BODIES, AUTHORS, strict=True))
    return [
        pattern.replace("$N", str(n + 1))
        .replace("$ID", id)
        .replace("$T", title)
        .replace("$B", body)
        .replace("$A", quote(authors))
        for n, (id, title, body, authors) in rows
    ]


def table(header, row):
    return "\n".join([header, *filled(row, json.dumps)]) + "\n"


def documents(path, columns=None, **options):
    found = read_documents(path, DOCUMENTS, ReadOptions(columns, **options), Tally(False), False)
    return [(None if d.numbered else d.id, d.title, d.text) for d in found]


def texts(path, **options):
    return [text for _, _, text in documents(path, **options)]


TABLES = {
    "Scopus": ("Authors,Author(s) ID,Title,Issue,DOI,Abstract,EID", "$A,5$N,$T,$N,10.1/$N,$B,$ID"),
    "IEEE": ("Document Title,Authors,Publication Title,Issue,Abstract,DOI", "$T,$A,$A,$N,$B,$ID"),
    "Zotero": ("Key,Author,Title,Abstract Note,Short Title,Notes", "$ID,$A,$T,$B,,$A"),
    "Web of Science": ("PT\tAU\tTI\tID\tAB\tUT", "J\t$A\t$T\tMOSS; $N\t$B\t$ID\t"),
    "its workbook": ("Authors,Article Title,Abstract,UT (Unique WOS ID)", "$A,$T,$B,$ID"),
    "Jira": ("Summary,Issue key,Issue id,Description,Comment,Comment", "$T,$ID,10$N,$B,$A,$A"),
    "Zendesk": ("Requester ID,Id,Subject,Description,Status", "7$N,$ID,$T,$B,Open"),
    "unknown": ("Ticket ID,Title,Customer name,What happened", "$ID,$T,$A,$B"),
    "a title above": ("Searched on,2024-03-13\n\nDOI,Title,Abstract", "$ID,$T,$B"),
}


@pytest.mark.parametrize("tool", TABLES)
def test_the_headings_of_common_exports(saved, tool):
    path = saved(table(*TABLES[tool]), "savedrecs.txt" if "\t" in TABLES[tool][0] else "a.csv")
    assert documents(path) == documents(path.parent) == PAPERS
    whole = [record["text"] for record in read_records(path, TEXTS)]
    assert whole == [f"{title}\n{body}" for _, title, body in PAPERS]


def test_an_export_without_abstracts_gives_its_titles(saved):
    pubmed = table("PMID,Title,Authors,Citation,Journal/Book", "$ID,$T,$A,J Moss. 202$N;3 (1),$A")
    assert documents(saved(pubmed)) == list(zip(IDS, TITLES, TITLES, strict=True))
    scopus = table("Title,Abstract,EID", "$T,[No abstract available],$ID")
    assert documents(saved(scopus)) == [(id, title, "") for id, title, _ in PAPERS]


def test_a_column_shorter_than_the_title_is_not_taken_for_the_text(saved):
    with pytest.raises(InputError, match="--columns text=Subject"):
        documents(saved(table("Id,Subject,Desk", "$ID,$T,Room $N a")))


def test_a_date_without_a_year_gives_way_to_the_year(saved):
    path = saved(table("Article Title,Publication Date,Publication Year", "$T,MAR 1$N,202$N"))
    assert [record["date"] for record in read_records(path, DATED)] == ["2021", "2022", "2023"]


@given(st.sampled_from(["Issue", "Author(s) ID", "Link", "Row", "user_id", ""]), st.booleans())
def test_a_distinct_column_is_no_id(saved, heading, numeric):
    path = saved(table(f"{heading},Abstract", "$N,$B" if numeric else "$ID,$B"))
    assert documents(path) == [(None, "", body) for body in BODIES]
    assert documents(path, "id=1")[0][0] == ("1" if numeric else "X-0")


def test_ids_without_a_header_name_queries_but_replace_no_document(saved):
    path = saved("\n".join(filled("$ID\t$B")), "queries.txt")
    assert [record["id"] for record in read_records(path, TEXTS)] == IDS
    assert documents(path) == [(None, "", body) for body in BODIES]


def test_ids_that_are_not_the_rows_own(saved):
    assert documents(saved(table("post_id,body", "7,$B")))[0][0] is None
    assert documents(saved(table("id,body", "$ID,$B")), "id=none")[0][0] is None


@given(st.permutations(range(4)))
def test_the_advice_names_the_likeliest_column(saved, order):
    columns = [("Author", "$A"), ("Venue", "Hall $N of the museum"), ("Notiz", "$B"), ("N", "$N")]
    header, row = (",".join(columns[at][side] for at in order) for side in (0, 1))
    with pytest.raises(InputError, match="Venue: Hall 1 of the museum") as refusal:
        documents(path := saved(table(header, row)))
    (advice,) = shlex.split(re.search("--columns (.*)", str(refusal.value))[1])
    assert advice == "text=Notiz" and texts(path, columns=advice) == BODIES


@pytest.mark.parametrize(
    "header",
    [
        "Timestamp,Mood,What could we do better next time?",
        "When,Mood,What could we do better next time?",
        "Details,Answers,\nTimestamp,Mood,What could we do better next time?",
        'StartDate,Q1,Q2\nStart Date,How was it?,What else?\n"{""ImportId"":""s""}",,',
        "Start Date,How was your day?,What else?\n,Response,Open-Ended Response",
    ],
    ids=["Forms", "unknown", "groups", "Qualtrics", "SurveyMonkey"],
)
def test_a_surveys_questions_are_no_answers(saved, header):
    assert texts(saved(table(header, "2024-03-1$N 09:00:00,Good,$B"))) == BODIES


def test_exports_that_were_joined_with_their_headers(saved):
    assert documents(saved(table("id,title,text", "$ID,$T,$B") * 2)) == PAPERS * 2
    assert list(read_pairs(saved("word1,word2\nup,down\n" * 2))) == [("up", "down")] * 2


@pytest.mark.parametrize(
    ("wrapper", "item"),
    [
        ('{"issues": [%s]}', '{"key": "$ID", "fields": {"summary": "$T", "description": "$B"}}'),
        (
            '{"total": 3, "issues": [%s]}',
            '{"key": "$ID", "fields": {"summary": "$T", "description": {"type": "doc", "content":'
            ' [{"type": "paragraph", "content": [{"type": "text", "text": "$B"}]}]}}}',
        ),
        (
            '{"users": [{"id": 1, "name": "Ash"}], "tickets": [%s]}',
            '{"id": "$ID", "subject": "$T", "description": "$B"}',
        ),
        ('{"hits": {"hits": [%s]}}', '{"_id": "$ID", "_source": {"title": "$T", "body": "$B"}}'),
        (
            '{"id": "feed", "description": "A feed", "items": [%s]}',
            '{"id": "$ID", "title": {"rendered": "$T"}, "content": {"rendered": "$B"}}',
        ),
    ],
    ids=["Jira 2", "Jira 3", "Zendesk", "Elasticsearch", "a feed"],
)
def test_the_answers_of_apis(saved, wrapper, item):
    assert documents(saved(wrapper % ",".join(filled(item)), "a.json")) == PAPERS


@given(st.lists(st.tuples(st.text("ab \n", min_size=1), st.booleans()), min_size=1, max_size=5))
def test_formatted_spans_make_a_whole_message(saved, spans):
    parts = [{"type": "bold", "text": text} if bold else text for text, bold in spans]
    parts.append({"type": "link", "text": "end", "href": "x"})
    chat = {"name": "Club", "id": 4, "messages": [{"id": 1, "type": "message", "text": parts}]}
    assert texts(saved(json.dumps(chat), "result.json")) == ["".join(t for t, _ in spans) + "end"]


def test_slack(tmp_path):
    (tmp_path / "general").mkdir()
    for name in ("users", "channels"):
        (tmp_path / f"{name}.json").write_text('[{"id": "U1", "name": "ash"}]')
    day = ",".join(
        filled('{"type": "message", "user": "U1", "text": "$B", "ts": "170000000$N.01"}')
    )
    (tmp_path / "general/2023-11-14.json").write_text(f"[{day}]")
    assert texts(tmp_path) == BODIES
    assert next(read_records(tmp_path, DATED))["date"] == "1700000001.01"


def test_many_texts_in_a_record_and_many_paragraphs_in_a_text(saved):
    batch = json.dumps({"sentences": BODIES, "labels": ["a", "b", "c"]}) + "\n"
    assert texts(saved(batch * 2, "a.jsonl")) == BODIES * 2
    sections = json.dumps({"title": "T", "body": [{"id": 1, "text": body} for body in BODIES]})
    assert texts(saved(sections, "a.jsonl")) == ["\n".join(BODIES)]
    assert texts(saved(json.dumps({"Notiz": BODIES[0], "pictures": []}), "a.json")) == BODIES[:1]
    article = json.dumps({"id": 1, "text": BODIES, "labels": ["a", "b", "c"]})
    assert texts(saved(article, "a.jsonl")) == ["\n".join(BODIES)]


@pytest.mark.parametrize(
    "layout", ["[%s]", '{"tags": ["x"], "train": [%s], "test": []}', "%s"], ids=range(3)
)
def test_json_past_the_limit_of_a_record_is_streamed(saved, monkeypatch, layout):
    monkeypatch.setattr("esa_lucene.files.json_values.MAX_RECORD_CHARACTERS", 100_000)
    wanted = [f"é {n} " * 40 for n in range(1000)]
    items = (json.dumps({"text": t, "more": [{"n": 1}]}, indent=1) for t in wanted)
    content = layout % ("\n" if layout == "%s" else ",").join(items)
    assert texts(saved(content, "a.json")) == wanted
    with pytest.raises(InputError, match="is not JSON"):
        texts(saved(content[:-30], "a.json"))


REFERENCES = {
    "a.ris": "TY  - JOUR\nID  - 1\nTI  - $T\nAU  - $A\nAB  - $B\nPY  - 202$N\nDO  - $ID\nER  - \n",
    "a.txt": "$N.\r\nTY  - JOUR\r\nT1  - $T\r\nN2  - $B\r\nY1  - 202$N/03//\r\nDO  - $ID\r\nER  -",
    "a.nbib": "PMID- 1$N\nOWN - NLM\nDP  - 202$N Mar\nTI  - $T\nAB  -\n      $B\nFAU - $A\n",
    "savedrecs.txt": "PT J\nAU $A\n   $A\nTI $T\nID MOSS\nAB $B\nPY 202$N\nUT $ID\nER\n",
    "a.enw": "%0 Journal Article\n%T $T\n%A $A\n%D 202$N\n%X $B\n%R $ID\n",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_tagged_references(saved, name):
    path = saved("\ufeff" + "\n".join(filled(REFERENCES[name])), name)
    ids = ["11", "12", "13"] if name == "a.nbib" else IDS
    assert documents(path) == list(zip(ids, TITLES, BODIES, strict=True))
    assert [record["date"] for record in read_records(path, DATED)] == ["2021", "2022", "2023"]


def test_pubmeds_xml(saved):
    article = (
        "<PubmedArticle><MedlineCitation><PMID>$ID</PMID><Article><PubDate><Year>202$N</Year>"
        "</PubDate><ArticleTitle><i>$T</i></ArticleTitle><Abstract><AbstractText>$B</AbstractText>"
        "</Abstract></Article><Cites><PMID>9</PMID></Cites></MedlineCitation></PubmedArticle>"
    )
    content = f"<PubmedArticleSet>{''.join(filled(article))}</PubmedArticleSet>"
    assert documents(saved(content, "a.xml")) == PAPERS
    with pytest.raises(InputError, match="cut short"):
        documents(saved(content[:-50], "a.xml"))


def test_references_are_read_whole_or_refused(saved):
    one = "TY  - JOUR\nTI  - Moss\nAB  - First part\nover two lines.\nAB  - Second.\n"
    assert (
        texts(saved(f"{one}{one}ER  - \n", "a.ris")) == ["First part over two lines. Second."] * 2
    )
    with pytest.raises(InputError, match="ends inside the reference of line 7"):
        texts(saved(f"{one}ER  - \n{one}", "a.ris"))
    with pytest.raises(InputError, match="line 7: no TY line"):
        texts(saved(f"{one}ER  - \nTI  - Tides\nER  - \n", "a.ris"))


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        ("Сегодня утром в городе шёл сильный дождь.", "cp1251", "en"),
        ("Сегодня утром в городе шёл сильный дождь.", "koi8-r", "ru"),
        ("Σήμερα το πρωί έβρεχε πολύ στην πόλη.", "cp1253", "en"),
        ("Dziś rano w mieście padał silny deszcz, więc zostałem w domu.", "cp1250", "pl"),
        ("今天早上城里下了很大的雨。", "gbk", "zh"),
        ("今朝は町で強い雨が降りました。", "shift_jis", "en"),
        ("A café", "cp1252", "en"),
        ("It’s £9", "cp1252", "de"),
    ],
)
def test_legacy_encodings(saved, text, encoding, language):
    path = saved(f"id;text\n1;{text}\n".encode(encoding))
    assert texts(path, language=language) == [text]


@pytest.mark.parametrize(
    ("cells", "ratings"),
    [
        (["1,000", "2.5"], [1000, 2.5]),
        (["1,000", "250"], [1000, 250]),
        (["1,000", "2,000,000"], [1000, 2e6]),
        (["1,125", "0,250"], [1.125, 0.25]),
        (["1.000", "1.250,5"], [1000, 1250.5]),
        (["3.800", "4"], [3.8, 4]),
    ],
)
def test_other_ratings_settle_a_mark_for_thousands(saved, cells, ratings):
    csv.writer(text := io.StringIO()).writerows(["up", "down", cell] for cell in cells)
    assert [row[2] for row in read_rated_pairs(saved("a,b,score\n" + text.getvalue()))] == ratings


def test_only_the_loader_of_benchmarks_knows_mens_lemmas(saved):
    pairs = [("vitamin-a", "hepatitis-a"), ("plan-a", "type-a")]
    path = saved("".join(f"{a},{b},{len(a)}\n" for a, b in pairs))
    assert list(read_pairs(path)) == load_dataset(path).pairs == pairs
    men = saved("rain-n wet-j 40.0\nkite-n sing-v 2.0\n", "lemmas")
    assert next(read_pairs(men)) == ("rain-n", "wet-j")
    assert load_dataset(men).pairs == [("rain", "wet"), ("kite", "sing")]


def test_two_members_of_one_name(saved):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for body in BODIES[:2]:
            archive.writestr("a.txt", body)
    found = documents(saved(file.getvalue(), "notes.zip"))
    assert found == [("a.txt", "a", BODIES[0]), ("a (2).txt", "a (2)", BODIES[1])]


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", ""), ("a.txt", " \n\n"), ("a.json", "[]"), ("a.jsonl", "")]
)
def test_an_empty_file_says_so(saved, name, content):
    with pytest.raises(InputError, match="is empty: it holds no pairs"):
        list(read_pairs(saved(content, name)))
    with pytest.raises(InputError, match="is empty: it holds no texts"):
        list(read_documents(saved(content, name), TEXTS, ReadOptions(), Tally()))
