import json
from math import log, sqrt

import numpy as np
import pytest

from esa_lucene import ESA, InputError, build_index
from esa_lucene.base.settings import climb
from esa_lucene.evaluation import Dataset
from esa_lucene.evaluation.tuning import tune
from esa_lucene.recipes.recipe import Recipe, load_recipe


def test_paper_is_the_default_recipe():
    assert load_recipe("paper") == Recipe("paper")


def test_gabrilovich_by_hand(esa_of, caplog):
    bodies = {
        "A": "cats cats dog",
        "B": "cat dog",
        "C": "cat dogs however",
        "D": "dog",
        "E": "rare",
    }
    esa = esa_of(bodies, recipe="gabrilovich")
    cat, dog = log(5 / 3), log(5 / 4)
    in_a = (1 + log(2)) * cat / sqrt(((1 + log(2)) * cat) ** 2 + dog**2)
    assert dict(esa.concepts("cat"))["A"] == pytest.approx(in_a * cat, rel=1e-5)
    assert esa.is_known(["rare", "however", "dogs"]) == [False, False, True]
    assert "no Wikipedia links" in caplog.text


def test_gabrilovich_prunes_where_the_list_levels_out(esa_of):
    bodies = {f"T{n}": "cat " * (1 + 9 * (n < 30)) + "dog eel" for n in range(300)}
    esa = esa_of(bodies | {f"U{n}": "other" for n in range(300)}, recipe="gabrilovich")
    assert esa.transform(["cat"]).nnz == 130
    assert esa.variant(window_threshold=0).transform(["cat"]).nnz == 300


def test_gabrilovich_uses_links_and_anchors(tmp_path):
    def page(title, text):
        return (
            f"<page><title>{title}</title><ns>0</ns><revision><text>{text}</text></revision></page>"
        )

    names = [f"Topic {letter}" for letter in "BCDFGHJ"]
    links = " ".join(f"[[{name}|{'zebra' if name == names[0] else 'link'}]]" for name in names)
    pages = [page(name, links) for name in names] + [page("Orphan", links)]
    (tmp_path / "dump.xml").write_text(f"<mediawiki>{''.join(pages)}</mediawiki>")
    index = build_index(tmp_path / "dump.xml", tmp_path / "index", recipe="gabrilovich", ks=[0])
    assert index.pages["dropped"] == {"too few links": 1} and index.has_links
    esa = ESA.open(index.folder, idf="lucene", norm="none", idf_power=0)
    best, second = esa.concepts("zebra", 2)
    assert best.title == "Topic B"
    assert (best.weight, second.weight) == pytest.approx(
        np.array([1 + log(9), 1]) * log(1 + log(9))
    )


def test_gabrilovich_reads_words_and_titles_as_wikiprep_esa_does(esa_of):
    titles = ["List of cats", "May 4", "1990s", "1999", "1999 in music"]
    bodies = {title: "cat dog" if n else "cat" for n, title in enumerate(titles)}
    more = {"A": "dog", "B": "eel"}
    esa = esa_of(bodies | more, recipe="gabrilovich", wikipedia=True, ks=[0])
    assert esa.titles() == [*titles[:3], "A", "B"]
    # Porter's stemmer makes "accident" of it once, and "accid" the second time.
    assert esa.analyze(["Accidental X-ray --cats ox mp3"]) == [["accid", "x-rai", "cat"]]
    once, twice = (esa.concepts(text, 1)[0].weight for text in ("cat", "cat cat"))
    assert twice == pytest.approx(once * 2 * (1 + log(2)))


def test_gabrilovich_takes_anchors_from_wikipreps_side_file(tmp_path, caplog):
    pages = "".join(
        f'<page id="{n}"><title>T{n}</title><links>0 1 2 3 4 5</links><text>text</text></page>'
        for n in range(6)
    )
    (source := tmp_path / "dump").mkdir()
    (source / "wiki.hgw.xml").write_text(f"<mediawiki>{pages}</mediawiki>")
    build_index(source, tmp_path / "bare", recipe="gabrilovich", ks=[0])
    assert ".anchor_text" in caplog.text
    (source / "wiki.anchor_text").write_text("# Line format\n\n4\t1\tstriped zebra\n")
    index = build_index(source, tmp_path / "index", recipe="gabrilovich", ks=[0])
    assert list(dict(ESA.open(index.folder, minimum_df=1).concepts("zebras"))) == ["T4"]


def test_the_climb_finds_a_peak():
    grid = {"x": list(range(9)), "y": list(range(9))}
    assert climb({"x": 0, "y": 8.5}, grid, lambda s: -abs(s["x"] - 6) - abs(s["y"] - 2)) == {
        "x": 6,
        "y": 2,
    }


def rated_by(esa):
    words = [
        "car road",
        "train engine",
        "cat tiger",
        "dog pet animal",
        "war treaty",
        "engine fuel car",
        "cat car",
        "money war",
        "train car cat",
        "car engine dog",
        "road train money",
        "tiger pet car",
    ]
    pairs = [(a, b) for at, a in enumerate(words) for b in words[:at]]
    return [(*pair, score) for pair, score in zip(pairs, esa.score_pairs(pairs), strict=True)]


def test_tuning_recovers_a_planted_setting(tiny):
    rows = rated_by(tiny.variant(coord=False))
    result = tune(tiny, [Dataset.of("planted", rows)], folds=2, measure="pearson")
    (fit,) = result.fits
    assert result.changes == {"coord": False}
    assert fit.before < fit.cross_validated <= fit.after == pytest.approx(1)


@pytest.mark.slow
def test_a_tuned_recipe_is_used_with_no_rebuild(tiny, tiny_index, run_esa, tmp_path):
    ratings, recipe = tmp_path / "mine.csv", tmp_path / "mine.json"
    ratings.write_text(
        "".join(f"{a},{b},{score}\n" for a, b, score in rated_by(tiny.variant(coord=False)))
    )
    index = ["--index", tiny_index, "--k", 0]
    assert run_esa("tune", ratings, *index, "--out", recipe, "--measure", "pearson").returncode == 0
    done = run_esa("eval", ratings, *index, "--scoring", recipe, "--json")
    assert json.loads(done.stdout)["pearson"] == pytest.approx(1)
    assert "not for tuning" in run_esa("tune", "wordsim353", *index).stderr
    with pytest.raises(InputError, match="indexes differently"):
        ESA.open(tiny_index, 0, recipe="gabrilovich")
