"""Lists, filters and duplicates on the page, and a collection that changes while it is served."""

import pytest
from browsing import send
from playwright.sync_api import expect

from esa_lucene import collect

pytestmark = pytest.mark.slow
TICKETS = [
    {"id": f"tickets/{n}.txt", "text": f"Car trouble {n}\nThe engine {'stalls and ' * n}stops."}
    | {"region": ["north", "south"][n % 2], "date": f"{2000 + n}-03-01"}
    for n in range(30)
] + [{"id": f"copy-{n}", "text": "The tiger hunts deer", "region": "east"} for n in range(12)]


@pytest.fixture(scope="module")
def tickets(tiny, serving, tmp_path_factory):
    collect(TICKETS, folder := tmp_path_factory.mktemp("tickets"), tiny)
    with serving("esa_lucene", "--collection", folder) as client:
        client.folder, client.view = folder, f"{client.address}#/collection"
        yield client


def test_back_returns_to_the_same_place_in_a_longer_list(page, tickets):
    page.goto(f"{tickets.view}?q=engine")
    expect(page).to_have_title("engine · Search · esa-lucene")
    page.get_by_role("button", name="More hits").click()
    expect((rows := page.locator(".rows > li")).nth(10)).to_be_focused()
    (link := rows.nth(16).get_by_role("link")).scroll_into_view_if_needed()
    top, heading = page.evaluate("scrollY"), link.inner_text()
    assert heading.startswith("Car trouble ") and top > 0
    link.click()
    expect(page).to_have_title(f"{heading} · Document · esa-lucene")
    page.go_back()
    expect(link).to_be_focused()
    assert rows.count() == 20 and page.evaluate("scrollY") == top


def test_the_query_the_filter_and_the_number_of_clusters_are_kept(page, tickets):
    page.goto(tickets.view)
    send(page, q="engine", where="region=north; date>=2024")
    expect(page.locator(".fields")).to_contain_text(["region: north"] * 3)
    page.click("#tab-clusters")
    send(page, clusters="1")
    expect(page.locator(".rows b")).to_have_text(["3 documents"])
    for link in ("#to-tags", "#to-collection", "#tab-search"):
        page.click(link)
    expect(page.locator("#q")).to_have_value("engine")
    page.click("#tab-clusters")
    expect(page.locator("#clusters")).to_have_value("1")
    send(page, where="area=north")
    expect(page.get_by_role("alert")).to_contain_text("Its fields are: date, region")
    expect(page.locator("#where")).to_have_attribute("aria-invalid", "true")


def test_a_typo_and_weak_hits_are_told(page, tickets):
    page.goto(f"{tickets.view}?q=enigne")
    expect(page.locator(".corrected")).to_have_text("Searched for “engine” in place of “enigne”.")
    expect(page.locator(".nothing")).to_have_count(0)
    send(page, q="the bank pays money and interest on a deposit, which stops")
    expect(page.locator(".nothing")).to_contain_text("These hits are weak")
    send(page, least="0.5")
    expect(page.locator(".nothing")).to_contain_text("No hit has a relatedness of 0.5 or more")


def test_duplicates(page, tickets):
    page.goto(f"{tickets.view}?show=duplicates&where=region=east")
    expect(page.locator(".line h3")).to_have_text(["12 copies of one text"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 12
    send(page, where="date<=2001", threshold="0.5")
    expect(page.locator(".differences")).to_contain_text("Only in the second")


def test_a_collection_that_changes_while_it_is_served(page, tickets, tiny):
    page.goto(f"{tickets.view}?q=tiger")
    expect(page.locator("footer")).to_contain_text("42 documents")
    expect(first := page.locator(".rows h3 a").first).to_be_visible()
    new = [{"id": "new", "text": "A banana"}, {"id": "newer", "text": "A war"}]
    collect(new, tickets.folder, tiny, remove=["copy-0"])
    first.click()
    expect(page.get_by_role("alert")).to_contain_text("no document with the id 'copy-0'")
    page.click("#tab-search")
    send(page, q="banana")
    expect(page.locator(".rows h3")).to_have_text(["A banana"])
    expect(page.locator("footer")).to_contain_text("43 documents")


def test_the_filter_that_is_shown_is_the_one_applied(page, tickets):
    page.goto(f"{tickets.view}?q=engine&where=region=north")
    page.fill("#where", "region=south")
    page.click("#tab-clusters")
    expect(page.locator("#where")).to_have_value("region=north")
    page.locator(".rows h3 a").first.click()
    expect(page.locator(".filter")).to_contain_text("Only documents with region=north.")
    page.locator(".rows h3 a").first.click()
    expect(page.locator("section .fields")).to_contain_text(["region: north"] * 5)
    page.get_by_role("link", name="Remove the filter").click()
    expect(page.locator("section .fields").filter(has_text="south").first).to_be_visible()


def test_the_overview_and_its_download(page, tickets):
    page.goto(tickets.view)
    page.click("#tab-overview")
    page.select_option("#by", "region")
    page.click("#send")
    expect(page.get_by_text("The themes by region")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download HTML").click()
    assert "The themes by region" in download.value.path().read_text()


def test_a_file_is_classified_with_all_its_columns(page, tickets):
    page.goto(f"{tickets.address}#/classify")
    send(page, labels="animal=cat tiger\nvehicle=car", examples="animl = a furry cat")
    expect(page.get_by_text("Only the examples have “animl”")).to_be_visible()
    content = "text;agent\nthe car on the road;Zoë\n".encode()
    page.set_input_files("#file", {"name": "t.csv", "mimeType": "text/csv", "buffer": content})
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    header, row = download.value.path().read_text().splitlines()
    assert header.startswith("\ufeffid,text,label") and header.endswith(",agent")
    assert ",vehicle," in row and row.endswith(",Zoë")
