"""Small files in the shapes of published ones, each with its right result."""

import re

import pytest
from pairs import read_pairs

from esa_lucene import InputError, build_index
from esa_lucene.evaluation import evaluate
from esa_lucene.files import ReadOptions, Tally, read_records
from esa_lucene.files.reading import read_rated_pairs
from esa_lucene.files.records import DOCUMENTS, TEXTS
from esa_lucene.sources.corpus import Corpus
from esa_lucene.sources.reading import read_documents
from tsa import TagConcepts, build_model

PAIRS = {"quote-across-tab": 5, "hash-row": 2, "underscore-phrases": 2, "unrated-rows": 5}
COUNTS = {"hash-row": 3, "late-line-break": 601, "unclosed-quote": 21}
COUNTS |= {"null-field": 2, "latin1-folder": 2, "brace-text": 2}


def cases(shared, kind, fewest):
    paths = sorted((shared / "cases" / kind).iterdir())
    assert len(paths) >= fewest
    return paths


def test_pairs(shared):
    for path in cases(shared, "pairs", 18):
        if path.stem == "scws-columns":
            with pytest.raises(InputError, match="--columns a=2,b=4"):
                read_rated_pairs(path)
            continue
        pairs = list(read_pairs(path))
        assert len(pairs) == PAIRS.get(path.stem, 4), path
        if path.stem not in ("hash-row", "header-like-row", "two-in-one-cell-unrated"):
            assert read_rated_pairs(path)[0] in [
                ("A doctor helps a nurse.", "A nurse works in a hospital.", 4.2),
                ("A doctor helps a nurse.", "A nurse works in a hospital.", 1),
                ("doctor", "nurse", 7.1),
                ("doctor-n", "nurse-n", 7.1),
                ("freight_train", "railway", 3.5),
            ], path


def test_documents(shared, tmp_path):
    for path in cases(shared, "documents", 15):
        if path.stem in ("document-per-line", "news-sgml"):
            with pytest.raises(InputError, match="--lines"):
                build_index(path, tmp_path / "index")
            continue
        broken, count = path.stem == "unclosed-quote", COUNTS.get(path.stem, 4)
        corpus = Corpus(path, skip_bad=broken)
        pages = list(corpus.pages())
        assert len({page.title for page in pages if page.text}) == len(pages) == count, path
        assert corpus.tally.left_out.total() == broken
        assert broken or len(list(read_records(path, TEXTS))) == count


def test_dated_text(shared, tmp_path):
    for path in cases(shared, "dated", 9):
        model = build_model(path, TagConcepts([["war", "army"]]), tmp_path / path.stem)
        used = {"rss-mixed": 5, "placeholder-date": 19}.get(path.stem, 4)
        assert model.details["records"]["used"] == used, path
        assert model.details["last"].startswith("2024" if used == 19 else "2021")
        assert used == 19 or model.documents[model.rows[1]] > 0


def test_semrels_own_file(shared):
    result = evaluate(
        lambda a, b: len({*a.split()} & {*b.split()}) / len(f"{a} {b}".split()),
        shared / "gold/semrel/eng_train.csv",
    )
    assert len(result.scores) == 5500 and result.spearman > 0.4


def test_exports(shared):
    counts = {"office-folder": 5, "takeout": 4, "russian-cp1251": 4}
    counts |= {"qualtrics-three-header-rows": 5}
    for path in cases(shared, "exports", 12):
        found = [d for d in read_documents(path, DOCUMENTS, ReadOptions(), Tally()) if d.whole]
        assert len({d.id for d in found}) == len(found) == counts.get(path.stem, 6), path
        whole = " ".join(document.whole for document in found)
        assert re.search("oral|nurses were kind|Сильный ветер", whole), path
        assert not re.search("No abstract|ImportId|Roe|[{}<>]", whole), path


def test_an_empty_month(shared, tmp_path):
    source = shared / "cases/conventions/empty-month"
    model = build_model(source, TagConcepts([["wheat"]]), tmp_path / "model")
    assert model.details["records"]["used"] == 2
