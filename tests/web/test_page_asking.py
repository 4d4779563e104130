"""Filters, events, names, digests and downloads on the page, in a real Chromium."""

import re
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect

from tests.runtime.kafka.site import until
from tests.sinks.news import BRIDGE, BRIDGE_AGAIN, TEA

SPAN = "since=2025-06-02&until=2025-06-03"


@pytest.fixture(scope="module")
def june(desk):
    """One event on two channels, and on the next day, in Shanghai, two other stories."""
    desk.say("city", BRIDGE, time="2025-06-02T19:00:00+08:00")
    desk.say("county", BRIDGE_AGAIN, time="2025-06-02T20:00:00+08:00")
    desk.say("city", TEA, time="2025-06-02T17:00:00Z")
    desk.say("city", "图书馆今天开放。周局长到青川大学看望师生。", time="2025-06-03T09:00:00+08:00")
    until(lambda: len(desk.ask("stories", since="2025-06-02", until="2025-06-03")["stories"]) == 4)
    return f"{desk.url}?{SPAN}"


def download(page, name):
    with page.expect_download() as saved:
        page.get_by_role("link", name=name).click()
    return saved.value


def open_tab(page, name):
    page.locator("#tabs").get_by_text(name).click()


def test_every_filter_is_shown_and_can_be_cleared_in_every_view(june, visit):
    page = visit(june + "&tab=events")
    expect(page.locator(".event").first).to_contain_text("2 channels · 2 airings")
    page.locator(".event h3 button").first.click()
    expect(page.locator(".story .channel")).to_have_text(["county", "city"])
    for tab in ("Digest", "Lists", "Events"):
        open_tab(page, tab)
        expect(page.locator(".chip[name=event]")).to_contain_text("青云大桥")
    expect(page.locator(".event")).to_have_count(1)
    page.locator(".chip[name=event]").click()
    expect(page.locator(".event")).to_have_count(3)
    page.go_back()
    expect(page.locator(".event")).to_have_count(1)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("search", "(大桥", "括号"),
        ("event", "first", "筛选条件"),
        ("review", "soon", "筛选条件"),
        ("alert", "gone", "没有这条内容"),
    ],
)
def test_a_filter_in_error_is_shown_in_the_pages_language(june, visit, key, value, cause):
    page = visit(f"{june}&{key}={value}", locale="zh-CN")
    expect(page.locator("#problem")).to_contain_text(cause)
    assert not re.search("[a-z]", page.locator("#problem").inner_text())
    page.locator(f".chip[name={key}]").click()
    expect(page.locator(".story")).to_have_count(4)
    expect(page.locator("#problem")).to_be_empty()


def test_dates_can_be_typed_and_are_days_in_the_servers_zone(june, visit):
    page = visit(june)
    expect(page.locator("#zone")).to_have_text("Asia/Shanghai")
    expect(page.locator(".story", has_text="茶叶").locator("time")).to_contain_text(
        "Jun 3, 2025 01:00"
    )
    page.get_by_label("From").press_sequentially("0605", delay=50)
    expect(page.get_by_label("From")).to_have_value("2025-06-05")
    expect(page.locator("#problem")).to_have_text("From is after To. Swap them.")
    expect(page.locator(".story")).to_have_count(0)
    page.get_by_label("From").fill("2025-06-03")
    expect(page.locator(".story")).to_have_count(2)
    table = download(page, "CSV")
    assert table.suggested_filename == "jianbao-2025-06-03.csv"
    assert "2025-06-03 01:00:00" in Path(table.path()).read_text("utf-8-sig")


def test_a_name_lights_its_sentences_and_its_counts_agree(june, visit):
    page = visit(june)
    name = page.locator("#names").get_by_role("button", name="周明远")
    expect(name.locator("small")).to_have_text("3")
    name.click()
    expect(page.locator(".excerpt mark")).to_have_text(["周局长", "周明远", "周明远"])
    expect(page.locator("#total")).to_have_text("3")
    expect(page.locator("#name")).to_contain_text("3 stories · 2 channels")
    expect(page.locator("#channels small")).to_have_text(["2", "1"])
    expect(page.locator(".bars b")).to_have_text(["2", "1"])
    expect(page.locator(".bars small")).to_have_text(["6/2", "6/3"])
    expect(page.locator("#name .names")).not_to_contain_text("周")
    page.get_by_role("searchbox").fill("图书馆")
    expect(page.locator(".bars b")).to_have_text(["1"])


@pytest.mark.parametrize("chosen", ["name", "search", "story"])
def test_the_digest_and_exports_hold_what_the_filters_say(desk, june, visit, chosen):
    [tea] = desk.ask("stories", search="茶叶", since="2025-06-02", until="2025-06-03")["stories"]
    value = {"name": "云岭县", "search": "茶农", "story": tea["story"]["id"]}[chosen]
    page = visit(f"{june}&channel=city&{chosen}={value}")
    expect(page.locator(".story")).to_have_count(1)
    table = Path(download(page, "CSV").path()).read_text("utf-8-sig")
    assert "茶叶" in table and "大桥" not in table
    open_tab(page, "Digest")
    expect(page.locator(".event h3")).to_contain_text(["茶叶"])
    expect(page.locator(".event")).to_have_count(1)
    expect(page.locator(".span")).to_contain_text("Asia/Shanghai")
    word = download(page, "Word")
    assert word.suggested_filename == f"jianbao-2025-06-02_2025-06-03-city-{value}.docx"
    text = "\n".join(each.text for each in docx.Document(word.path()).paragraphs)
    assert "茶叶" in text and "city" in text and "Beijing time" in text and "大桥" not in text


@pytest.fixture(scope="module")
def many(desk):
    desk.store_many("many", 2060, year=2019)
    return f"{desk.url}?channel=many&since=1990-01-01"


def resumed(page, sizes):
    """As if the reader had paged this far, and come back."""
    expect(page.locator("main article:visible").first).to_be_visible()
    page.evaluate(
        """sizes => {
            const place = {top: 0, scrolled: 0, alerts: [0, 0], focus: {}};
            history.replaceState({visit: {place, open: [], sizes}}, "");
            dispatchEvent(new PopStateEvent("popstate"));
        }""",
        sizes,
    )


def test_the_stories_go_on_past_two_thousand(many, visit):
    page = visit(many)
    expect(page.locator("#total")).to_have_text("1,000+")
    resumed(page, [2010, 50, 50])
    expect(page.locator("#total")).to_have_text("2,010+")
    page.locator("#more").click()
    expect(page.locator("#total")).to_have_text("2,060")
    expect(page.locator("#story-many-2059:last-child")).to_have_count(1)
    expect(page.locator("#more")).to_be_hidden()


@pytest.mark.parametrize("tab", ["events", "digest"])
def test_the_events_go_on_past_five_hundred_and_say_what_is_left(many, visit, tab):
    page = visit(f"{many}&tab={tab}")
    resumed(page, [50, 50, 500])
    page.locator("#panel > button", has_text="1,560 events are left").click()
    expect(page.locator(".event")).to_have_count(550)
