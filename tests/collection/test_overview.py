import json
import random

import pytest

from esa_lucene import Collection, InputError, collect

SUBJECTS = {"north": ["tiger", "cat", "jungle"], "south": ["train", "railway", "station"]}
FILLER = [f"{a}{b}{c}o" for a in "bdfgk" for b in "aeiu" for c in "lmnrst"]
EVIL = "<img src=x onerror=alert(1)>"


def records():
    choose = random.Random(0)
    for number in range(240):
        region = ["north", "south"][number % 2]
        subject, other = choose.sample(SUBJECTS[region], 2)
        filler = " ".join(choose.choices(FILLER, k=4))
        text = f"We saw the {subject}, and a {other}. {EVIL} Then {filler}."
        chance = {f"lot{draw}": choose.choice("abc") for draw in range(5)}
        fields = {"region": region, "date": f"{1890 + number // 12}-05-01", **chance}
        yield {"id": str(number), "text": text, **fields}
    for number in range(30):
        yield {"id": f"copy-{number}", "text": "We ate the banana.", "region": "north"}


@pytest.fixture(scope="module")
def notes(tiny, tmp_path_factory):
    collect(records(), folder := tmp_path_factory.mktemp("overview") / "notes", tiny)
    with Collection.open(folder) as opened:
        yield opened


def test_a_group_is_set_apart_by_its_own_subjects_and_not_by_copies(notes):
    found = notes.overview("region")
    assert [(each.value, each.documents) for each in found.groups] == [
        ("north", 150),
        ("south", 120),
    ]
    for group in found.groups:
        assert {each.name.lower() for each in group.distinctive} == set(SUBJECTS[group.value])
        for each in group.distinctive:
            assert each.share > 0.5 and each.share_elsewhere == 0
            assert each.passage in notes.document(each.id).text
            assert each.name.lower() in each.passage


def test_the_order_of_collecting_changes_no_overview_and_no_list_to_keep(notes, tiny, tmp_path):
    collect(reversed(list(records())), tmp_path / "notes", tiny)
    with Collection.open(tmp_path / "notes") as backwards:
        assert backwards.overview("region").to_dict() == notes.overview("region").to_dict()
        assert list(backwards.unique().items()) == list(notes.unique().items())
        assert list(backwards.unique(1))[8:12] == ["8", "9", "10", "11"]


@pytest.mark.parametrize("draw", range(5))
def test_groups_drawn_at_random_show_nothing(notes, draw):
    groups = notes.overview(f"lot{draw}", where=f"lot{draw}=a,b,c").groups
    assert len(groups) == 3 and not any(group.distinctive for group in groups)


def test_the_themes_add_up_by_period(notes):
    found = notes.overview("date:decade", clusters=2)
    assert found.is_over_time and [group.documents for group in found.groups] == [120, 120, 30]
    assert sum(theme.documents for theme in found.themes) == found.documents == 270
    assert all(sum(theme.by.values()) == theme.documents for theme in found.themes)


@pytest.mark.parametrize(("by", "cause"), [("colour", "region"), ("date:eon", "century")])
def test_a_wrong_field_or_unit_gets_the_choices(notes, by, cause):
    with pytest.raises(InputError, match=cause):
        notes.overview(by)


def test_it_is_one_page_that_keeps_texts_as_text_and_prints_briefly(notes, run_esa, tmp_path):
    page = tmp_path / "overview.html"
    done = run_esa(
        "overview", "--collection", notes.folder, "--by", "region", "--out", page, "--json"
    )
    assert json.loads(done.stdout) == (found := notes.overview("region")).to_dict()
    html = page.read_text()
    assert "&lt;img src=x" in html and not any(tag in html for tag in ("<img", "<script", "<link"))
    assert len(repr(found)) < 1000 and found._repr_html_().startswith("<iframe sandbox")
