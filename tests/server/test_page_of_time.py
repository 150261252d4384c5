"""The Time view and its chart, in a real browser."""

import re

import pytest
from browsing import send
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def plot_area(page):
    expect(area := page.locator(".u-over")).to_be_visible()
    return area.bounding_box()


def test_series_passages_and_a_period(page):
    page.goto("/")
    expect(page.locator("section", has_text="What moves with")).to_contain_text("2 days later")
    expect(page.locator("section", has_text="When “war” burst")).to_contain_text("2001-06-01")
    page.select_option("#bin", "month")
    send(page, words="war, peace talks")
    expect(page.locator(".passages h2").first).to_have_text("“war” in 2001-06")
    expect(page.locator(".passages")).to_contain_text("The war <i>rages</i>")
    expect(page.locator("section", has_text="When “war” burst").locator("h3")).to_have_text(
        "2001-06"
    )
    box = plot_area(page)
    page.mouse.move(box["x"] + 2, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.48 * box["width"], box["y"] + 100)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"to=2001-12"))
    send(page, words="zzz")
    expect(page.locator(".nothing")).to_contain_text("No document")


def test_the_slider_adds_no_history_and_keeps_the_focus(page):
    page.goto("/#/time?words=war&bin=month")
    expect(page.locator(".passages h2")).to_have_text("“war” in 2001-06")
    entries = page.evaluate("history.length")
    for _ in range(2):
        page.locator("#point").press("ArrowRight")
    expect(page.locator(".passages h2")).to_have_text("“war” in 2001-08")
    expect(page.locator("#point")).to_be_focused()
    assert page.evaluate("history.length") == entries
    page.reload()
    expect(page.locator(".passages h2")).to_have_text("“war” in 2001-08")


def test_a_click_snaps_to_a_near_peak_and_keeps_the_scroll(page):
    page.set_viewport_size({"width": 900, "height": 500})
    page.goto("/#/time?words=war&bin=day")
    expect(page.locator(".loading")).to_have_count(0)
    page.mouse.wheel(0, 120)
    page.wait_for_timeout(300)
    top, box = page.evaluate("scrollY"), plot_area(page)
    page.mouse.click(box["x"] + box["width"] * 500 / 729 + 5, box["y"] + 100)
    expect(page.locator(".passages h2")).to_have_text("“war” in 2002-05-16")
    expect(page.locator(".loading")).to_have_count(0)
    assert page.evaluate("scrollY") == top > 0


@pytest.mark.parametrize(
    ("period", "dates"),
    [
        ("bin=day", r"(Jan|Apr|Jul|Oct) 200\d"),
        ("bin=year", r"200\d"),
        ("bin=month&from=2001-06&to=2001-06", r"(May|Jun|Jul) 2001"),
    ],
)
def test_the_axis_has_round_dates(page, period, dates):
    page.goto(f"/#/time?words=war&{period}")
    plot_area(page)
    labels = page.locator(".chart").evaluate("chart => chart.plot.axes[0].values()")
    assert labels and len(set(labels)) == len(labels)
    assert all(re.fullmatch(dates, label) for label in labels), labels


def test_twelve_lines_can_be_told_apart(page):
    page.goto("/#/time?words=war,peace,car,train,passes,leaves,rages,day,talks,round,the,a")
    expect(samples := page.locator(".key .sample")).to_have_count(12)
    assert (
        len(set(samples.evaluate_all("all => all.map(one => getComputedStyle(one).color)"))) == 12
    )


def test_passages_stay_in_the_period_and_there_are_more(page):
    page.goto("/#/time?words=war&bin=year&from=2001-06-10&to=2001-06-20")
    expect(rows := page.locator(".passages li")).to_have_count(4)
    page.get_by_role("button", name="More passages").click()
    expect(rows.nth(4)).to_be_focused()
    assert all(
        "2001-06-10" <= date <= "2001-06-20" for date in rows.locator(".aside").all_inner_texts()
    )


def test_a_period_needs_no_word_and_its_bursts_stand_out_when_opened(page):
    page.goto("/#/time?words=")
    expect(page.locator("h2")).to_have_text("What stood out in the period")
    page.get_by_role("link", name="2001-06-01 to 2001-06-30").click()
    expect(page.locator("section", has_text="When “war” burst")).to_contain_text("60 documents")
