"""Each view, in a real browser."""

import pytest
from browsing import send
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
LIT = "rgb(255, 216, 77)"
VIEWS = [
    "compare",
    "tags?text=tiger",
    "concepts",
    "classify",
    "collection",
    "collection?clusters=",
    "collection?show=duplicates&threshold=0.01",
    "time",
]


def assert_a_reason_lights_its_words(page):
    word = page.locator(".word", has_text="jungle")
    expect(word).not_to_have_css("background-color", LIT)
    page.locator(".reason", has=page.get_by_role("link", name="Tiger")).hover()
    for lit in (word, page.locator(".word", has_text="deer")):
        expect(lit).to_have_css("background-color", LIT)
    expect(page.locator(".word", has_text="railway")).not_to_have_css("background-color", LIT)


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_opens_on_an_example_and_fits_a_phone(page, view):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"/#/{view}")
    expect(page.locator(".rows > li").first).to_be_visible()
    expect(page.locator(".loading, .error")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_compare(page, tiny):
    a, b = "The <i>jungle</i> railway", "A deer at the station"
    page.goto("/#/compare")
    send(page, a=a, b=b)
    expect(page.locator(".score")).to_have_text(f"{tiny.relatedness(a, b):.4f}")
    expect(page.locator(".text").first).to_have_text(a)
    expect(page.locator(".verdict")).to_contain_text("of unrelated texts")
    expect(page.locator(".reasons")).to_contain_text("large striped cat")
    link = page.get_by_role("link", name="Tiger")
    expect(link).to_have_attribute("href", "https://en.wikipedia.org/wiki/Tiger")
    assert_a_reason_lights_its_words(page)
    send(page, b="zzz")
    expect(page.locator(".nothing")).to_contain_text("The second text has no word that the index")
    expect(page.locator(".big")).to_have_count(0)
    page.go_back()
    page.reload()
    expect(page.locator("#b")).to_have_value(b)


@pytest.mark.parametrize(
    "view", ["compare?b=car&a", "tags?text", "concepts?text", "classify?texts", "collection?q"]
)
def test_each_view_says_that_a_text_is_in_another_language(page, view):
    page.goto(f"/#/{view}=Le président a signé la loi sur les retraites.")
    expect(page.get_by_role("alert")).to_contain_text("in French, but the index is in English")


def test_the_file_of_esa_explain_is_the_same_view(page, run_esa, tiny_index, tmp_path):
    options = "--index", tiny_index, "--k", 0, "--html", tmp_path / "why.html"
    run_esa("explain", "The jungle railway", "A deer at the station", *options)
    page.goto((tmp_path / "why.html").as_uri())
    assert_a_reason_lights_its_words(page)


def test_by_keyboard_alone(page):
    page.goto("/#/compare?a=car&b=car")
    page.locator("#a").focus()
    for keys in ("jungle", "deer"):
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(keys)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".reason h3")).to_have_text(["Tiger"])
    expect(page.locator("#send")).to_be_focused()
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.locator(".word").first).to_have_css("background-color", LIT)


def test_tags(page):
    page.goto("/#/tags")
    send(page, text="😀 <b>Two</b> tigers hunt deer in the jungle.")
    expect(page.locator("mark")).to_have_text(["tigers"])
    link = page.get_by_role("link", name="Tiger")
    expect(link).to_have_attribute("href", "https://en.wikipedia.org/wiki/Tiger")
    send(page, text="zzz")
    expect(page.locator(".nothing")).to_contain_text("No article fits")


def test_concepts_and_a_slow_earlier_answer(page):
    held = []
    page.route(
        "**/api/concepts",
        lambda route: (
            held.append(route) if "jungle" in route.request.post_data else route.continue_()
        ),
    )
    page.goto("/#/concepts?text=jungle")
    expect(page.locator(".region .loading")).to_be_visible()
    send(page, text="railway")
    expect(page.locator(".rows h3")).to_have_text(["Train"])
    held[0].continue_()
    page.wait_for_timeout(300)
    expect(page.locator(".rows h3")).to_have_text(["Train"])
    send(page, text="the")
    expect(page.locator(".nothing")).to_contain_text("only stop words")
    page.route("**/api/concepts", lambda route: route.abort())
    send(page, text="cat")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_classify(page):
    page.goto("/#/classify")
    send(page, texts="a jungle cat\nthe road\nzzz", labels="<b>wild</b> = tiger\ncar")
    expect(page.locator(".rows h3")).to_have_text(["<b>wild</b>", "car", "No label"])
    send(page, texts="the dog barks", examples="car = dog barks")
    expect(page.locator(".rows h3")).to_have_text(["car"])
    send(page, labels="car")
    expect(page.get_by_role("alert")).to_contain_text("at least two labels")


def test_the_collection(page):
    page.goto("/#/collection")
    send(page, q="tigers")
    expect(page.locator("mark").first).to_have_text("tiger")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_text().startswith("\ufeffquery,rank,id,title")
    page.get_by_role("link", name="onerror").click()
    expect(page.locator("article")).to_contain_text("hunts <b>deer</b>")
    expect(page.locator("section", has_text="Tags")).to_contain_text("Tiger")
    page.locator("section", has_text="More like this").get_by_role("link", name="Pets").click()
    expect(page.locator("article")).to_contain_text("pets/1&2")
    page.get_by_role("link", name="Clusters").click()
    send(page, clusters="2")
    expect(page.locator(".rows b")).to_have_text(["2 documents"] * 2)
    page.locator(".rows h3 a").first.click()
    expect(page.locator("main")).to_contain_text("2 documents, the most typical first")
    page.goto("/#/collection?id=none")
    expect(page.get_by_role("alert")).to_contain_text("no document with the id")


def test_labels_on_one_line(page):
    page.goto("/#/classify")
    send(page, texts="a jungle cat\nthe road", labels="tiger, car")
    expect(page.locator(".rows h3")).to_have_text(["tiger", "car"])
    expect(page.locator(".rows .figure").first).to_contain_text("% confidence")


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ("classify?texts=%20", "Type a text to classify."),
        ("time?words=war&from=soon", "The start"),
        ("collection?q=car&least=7", "“Least relatedness” has a value that cannot be used."),
        ("collection?q=car&where=north", "is no condition"),
    ],
)
def test_messages_speak_of_the_page(page, view, message):
    page.goto(f"/#/{view}")
    expect(said := page.locator(".error, .nothing")).to_contain_text(message)
    assert not any(word in said.inner_text() for word in ("openapi", "--", "texts:", "start:"))


def test_typed_text_survives_another_view_and_more_reasons(page):
    text = "car train road tiger cat dog war peace bank money banana engine music"
    page.goto(f"/#/compare?a={text}&b={text}")
    expect(page.locator(".reason")).to_have_count(8)
    page.fill("#a", "not yet sent")
    page.get_by_role("button", name="More reasons").click()
    expect(page.locator(".reason-8")).to_be_focused()
    page.click("#to-tags")
    expect(page).to_have_title("Tags · esa-lucene")
    page.click("#to-compare")
    expect(page.locator(".reason-8")).to_be_visible()
    expect(page.locator("#a")).to_have_value("not yet sent")


def test_a_text_scrolls_to_the_word_that_a_reason_lights(page):
    page.goto(f"/#/compare?a={'And so on. ' * 600}A deer.&b=jungle")
    page.locator(".reason").first.hover()
    expect(page.locator(".word", has_text="deer")).to_be_in_viewport()
