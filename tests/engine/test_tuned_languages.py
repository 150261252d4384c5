"""`tuned` without WordNet, on small corpora that were written for these tests."""

import json
import random
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esa_lucene import ESA, Collection, build_index, collect
from esa_lucene.alignment.differences import difference_lines
from esa_lucene.classification import classify, tag
from esa_lucene.index.segments import numbered_series
from esa_lucene.recipes.recipe import load_recipe

SUBJECTS = {
    "Coche": "coche automóvil carretera motor rueda conductor gasolina tráfico",
    "Hospital": "hospital médico doctor enfermera paciente cirugía fiebre cura",
    "Banco": "banco dinero crédito préstamo interés moneda depósito deuda",
    "Canción": "canción música guitarra piano cantante melodía concierto ritmo",
}
OTHERS = {
    "zh": ["中央银行宣布提高贷款利率。", "数学是研究数量的学科。", "我们喜欢看电影和听音乐。"],
    "ja": ["東京で国際会議が開かれた。", "猫は小さい動物です。", "映画は芸術の一つです。"],
    "de": ["Die Versicherung zahlt für Kranke.", "Die Kranken liegen im Haus.", "Der Zug fährt."],
    "other": ["Bộ phim này rất hay.", "Con mèo là động vật.", "Hà Nội là thủ đô."],
}
words = st.sampled_from([*" ".join(SUBJECTS.values()).split(), "no", "el", "3,5", "ñ", "中"])
texts = st.lists(words, min_size=1, max_size=30).map(" ".join)


def built(folder, articles, language, recipe="tuned"):
    lines = (json.dumps({"title": title, "text": text}) for title, text in articles)
    (corpus := folder / "corpus.jsonl").write_text("\n".join(lines))
    options = {"recipe": recipe, "language": language, "ks": [0], "wikipedia": True}
    return ESA.open(build_index(corpus, folder / "index", **options).folder)


@pytest.fixture(scope="module")
def spanish(tmp_path_factory):
    """Its corpus is too small for word vectors, unless the recipe asks for less."""
    choose, articles = random.Random(0), []
    for number in range(30):
        for title, own in SUBJECTS.items():
            drawn = [*own.split()[:2], *choose.choices(own.split(), k=25)]
            name = f"{title} {chr(97 + number % 26)}{'x' * (1 + number // 26)}" if number else title
            articles.append((name, f"El {' de la '.join(drawn[:5])} es un {' y '.join(drawn)}."))
    articles += [(f"{day} de mayo", "Es un día del mes de mayo.") for day in range(1, 32)]
    articles.append(("Océano Pacífico", "El océano Pacífico es el mayor océano, con olas y peces."))
    usage = {"least_tokens": 0, "rank": 4, "thinning_rate": 1, "words_a_group": 6}
    recipe = load_recipe("tuned").without_wordnet().to_dict() | {"tables": {"usage": usage}}
    (path := tmp_path_factory.mktemp("es") / "recipe.json").write_text(json.dumps(recipe))
    with built(path.parent, articles, "es", path) as esa:
        yield esa


def test_it_needs_no_wordnet_and_leaves_out_the_calendar(spanish):
    assert {each.kind for each in spanish.identities()} == {"article", "usage", "topic", "word"}
    assert "Coche" in spanish.titles() and "3 de mayo" not in spanish.titles()


@pytest.mark.parametrize("pattern", ["{}年", "Années {}0", "{}. Mai"])
def test_a_series_of_numbered_titles_is_found_in_any_language(pattern):
    titles = ["Apollo 11", "Apollo 12", "Berlin", *map(pattern.format, range(160, 200))]
    assert numbered_series(titles) == list(range(3, 43))


def test_words_that_are_used_alike_are_related(spanish):
    near, far = spanish.score_pairs([("médico", "enfermera"), ("médico", "gasolina")])
    assert near > 0.5 > 0.1 > far
    reasons = spanish.explain("médico", "enfermera").concepts
    (group, *_) = (reason for reason in reasons if reason.kind == "usage")
    assert set(group.title.removeprefix("Words like: ").split(", ")) < {
        *SUBJECTS["Hospital"].split()
    }


@given(texts, texts)
def test_a_score_is_symmetric_and_its_reasons_add_up(spanish, a, b):
    why = spanish.explain(a, b, top=None)
    assert why.score == pytest.approx(spanish.relatedness(b, a), abs=1e-5)
    shares = sum(reason.share for reason in why.concepts) + why.other_share
    assert shares == pytest.approx(why.score, abs=1e-4)


@pytest.mark.parametrize(
    ("a", "b", "lines"),
    [
        ("El coche no llegó", "El coche llegó", ["A negation: “no llegó” against “llegó”."]),
        (
            "El banco sube el interés",
            "El banco baja el interés",
            ["Opposites: “sube” against “baja”."],
        ),
        ("Tengo dos coches", "Tengo 3 coches", ["Other numbers: “dos” against “3”."]),
        ("Debe 1.500,5 al banco", "Debe 1500,50 al banco", []),
        ("La cancion del cantante", "La canción del cantante", []),
    ],
)
def test_differences_in_spanish(spanish, a, b, lines):
    why = spanish.explain(a, b)
    assert difference_lines(why.differences) == lines and (why.score > 0.95) == (not lines)


def test_english_text_gets_the_message_and_no_verdict(spanish):
    why = spanish.explain("The government raised the taxes on fuel", "El coche gasta gasolina")
    assert "in English, but the index is in Spanish" in why.warnings[0] and why.verdict is None


def test_tags_labels_and_search(spanish, tmp_path):
    (tags,) = tag(spanish, ["Hay olas y peces en el océano Pacífico."])
    assert [(own.title, own.mentions) for own in tags] == [("Océano Pacífico", [(23, 38)])]
    notes = ["La enfermera mide la fiebre.", "El crédito tiene un interés alto."]
    labelled = classify(spanish, notes, {"salud": "hospital", "finanzas": "dinero"})
    assert [row.label for row in labelled] == ["salud", "finanzas"]
    collect([{"id": at, "text": text} for at, text in enumerate(notes)], tmp_path, spanish)
    with Collection.open(tmp_path, spanish) as collection:
        assert (hit := collection.search("cirugía")[0]).id == "0" and hit.words == []


def test_its_tables_are_made_again_without_the_corpus(spanish, tmp_path, monkeypatch):
    from esa_lucene.building import migration

    shutil.copytree(spanish.index.folder, tmp_path / "copy")
    keys = {name: f"new {name}" for name in spanish.index.table_keys}
    for module in ("esa_lucene.building.migration", "esa_lucene.tuned.tables.steps"):
        monkeypatch.setattr(f"{module}.table_keys", lambda recipe: keys)
    with ESA.open(tmp_path / "copy") as updated:
        assert updated.index.table_keys == migration.table_keys(None)
        assert updated.titles() == spanish.titles()
        assert updated.relatedness("coche", "rueda") == spanish.relatedness("coche", "rueda")


@pytest.mark.parametrize(
    ("language", "a", "b", "shared", "line"),
    [
        (
            "zh",
            "银行提高利率",
            "银行没有提高利率",
            "银行",
            "A negation: “提高” against “没有提高”.",
        ),
        (
            "ja",
            "映画が好きです",
            "映画が好きではありません",
            "映画",
            "A negation: “好き” against “好きではありません”.",
        ),
        (
            "de",
            "Die Krankenversicherung erhöht es",
            "Die Versicherung senkt es",
            "Versicherung",
            "Opposites: “erhöht” against “senkt”.",
        ),
        (
            "other",
            "Tôi thích phim",
            "Tôi không thích phim",
            "phim",
            "There is no list of negations or opposites for this language, so those go unseen.",
        ),
    ],
)
def test_other_scripts_and_compounds(tmp_path, language, a, b, shared, line):
    articles = [(text[:2] + "x" * at, text * 3) for at, text in enumerate(OTHERS[language])]
    with built(tmp_path, articles, language) as esa:
        why = esa.explain(a, b)
    assert shared in why.concepts[0].words_b and line in why.difference_lines()
