"""Reading the page in a real Chromium, while speech arrives."""

import pytest
from playwright.sync_api import expect

from tests.runtime.kafka.site import until
from tests.sinks.news import BRIDGE, SNOW, TEA, story, written

MARKUP = "𠮷<img src=x onerror=alert(1)>周明远<script>alert(2)</script>说<b>你好</b>。"


def top_of(locator):
    return locator.bounding_box()["y"]


def test_a_story_opens_to_its_transcript_with_figures_as_displayed(desk, visit):
    desk.say("open", BRIDGE.replace("缩短一半", "缩短百分之四十"), start=5, end=20)
    page = visit(desk.url + "?channel=open&search=总投资")
    card = page.locator(".story")
    expect(card.locator("h3")).to_contain_text("青云大桥")
    expect(card.locator(".offset").first).to_have_text("+00:05–00:20")
    expect(card.locator(".excerpt")).to_have_text("大桥全长3.2公里，总投资82亿元。")
    page.route("**/api/page/stories/*", lambda route: route.abort(), times=1)
    card.locator("h3").click()
    page.get_by_text("Try again").click()
    expect(card.locator("li p").nth(1)).to_have_text("大桥全长3.2公里，总投资82亿元。")
    expect(card.locator("li mark.PER")).to_have_text("周明远")
    expect(card.locator("li.selected p")).to_have_text(card.locator(".summary").inner_text())
    page.get_by_role("searchbox").fill("")
    expect(page.locator(".alert p")).to_contain_text("缩短40%")
    expect(page.locator(".alert mark")).to_have_text("周明远")


def test_an_alert_and_a_draft_arrive_before_their_story(desk, visit):
    page = visit(desk.url + "?channel=live")
    desk.say("live", "今天停水。")
    page.locator(".story summary").click()
    desk.hear("live", "选手陈思雨夺得冠军。" + "观众在看台上为每一位运动员加油。" * 3)
    desk.hear("live", "".join(f"第{n}场比赛在下午开始，双方打得十分激烈。" for n in range(14)))
    expect(page.locator(".alert h3")).to_have_text("陳思雨")
    expect(page.locator(".draft")).to_have_count(1)
    digest = desk.ask("alerts", channel="live")["alerts"][0]["digest"]
    linked = visit(f"{desk.url}?alert={digest}", beside=page)
    expect(linked.get_by_text("This story is still on air.")).to_be_visible()
    desk.say("live", "")
    expect(page.locator(".story")).to_have_count(2)
    expect(page.locator(".draft")).to_have_count(0)
    expect(page.locator(".story").last.locator("li")).to_be_visible()  # it stayed open
    expect(linked.locator("li.sought")).to_contain_text("陈思雨")


def test_words_show_at_once_and_go_when_their_story_closes(desk, visit):
    page = visit(desk.url + "?channel=resent&search=白鹭")
    for _ in range(2):
        desk.hear("resent", "周局长今天到白鹭", seq=1, run="a")
    desk.hear("resent", "湖", final=False)
    expect(page.locator(".on-air .words")).to_have_text("周局长今天到白鹭湖")
    desk.hear("resent", "湖调研。", seq=2, run="a")
    desk.hear("resent", "白鹭", final=False)
    desk.say("resent", "", run="a")
    desk.hear("resent", "周局长今天到白鹭", seq=1, run="a")
    expect(page.locator(".story")).to_have_count(1)
    expect(page.locator(".on-air")).to_have_count(0)


def test_an_alert_leads_to_its_own_line(desk, visit):
    said = "对。对于这件事，周明远很满意。周明远到了。大家鼓掌。周明远到了。"
    desk.say("lines", said, start=0, end=30)
    page = visit(desk.url + "?channel=lines")
    expect(page.get_by_text("Open story")).to_have_count(3)
    reached = []
    for button in page.get_by_text("Open story").all():
        button.click()
        expect(page.locator("li.sought")).to_be_focused()
        reached.append(
            page.locator("li.sought").evaluate("e => [...e.parentNode.children].indexOf(e)")
        )
    assert reached == [4, 2, 1]


def test_an_alert_by_sound_says_what_was_heard(desk, visit):
    desk.say("sound", "团队负责人林晓梅介绍了新品种。")
    alert = visit(desk.url + "?channel=sound").locator(".alert")
    expect(alert.locator("h3 span")).to_have_text(["林小梅", "Same sound 林晓梅"])


def test_markup_in_speech_stays_text(desk, visit):
    desk.say("<i>tag</i>", MARKUP, speaker="<u>host</u>")
    page = visit(desk.url + "?search=script")
    page.locator(".story summary").click()
    expect(page.locator(".transcript")).to_contain_text("<script>alert(2)</script>")
    expect(page.locator(".transcript")).to_contain_text("<u>host</u>")
    expect(page.locator(".story .channel")).to_have_text("<i>tag</i>")
    expect(page.locator(".alert mark")).to_have_text("周明远")
    assert page.locator(".desk :is(img, script, i, u)").count() == 0 and page.questions == []


def test_the_review_mark_is_in_the_pages_language_and_filters(desk, visit):
    desk.store(
        story("doubted", SNOW, "review", review=["headline", "marks", "later"]),
        story("sure", TEA, "review", review=[]),
    )
    page = visit(desk.url + "?channel=review", locale="zh-CN")
    expect(page.locator(".review > *")).to_have_text(["需复核", "标题", "标点", "later"])
    page.get_by_role("button", name="English").click()
    expect(page.locator(".review > *")).to_have_text(
        ["Needs review", "headline", "punctuation", "later"]
    )
    for choice, id in (("Needs review", "story-doubted"), ("Not marked", "story-sure")):
        page.locator("#reviews").get_by_text(choice).click()
        expect(page.locator(f"#{id}:only-child")).to_be_visible()
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "en")


def test_a_models_draft_waits_beside_the_extract_until_it_is_accepted(desk, visit):
    tea = story("model", "云岭县茶叶产量同比增长百分之十二。收购已经开始。", "model")
    desk.store(tea, written(tea, "云岭茶叶增产12%", "云岭县茶叶产量增长12%。"))
    page = visit(desk.url + "?channel=model")
    card, form = page.locator(".story"), page.locator("dialog")
    expect(card.locator("h3")).to_contain_text("云岭县茶叶产量")
    expect(card.locator(".offer h4")).to_have_text("云岭茶叶增产12%")
    card.get_by_text("Edit first").click()
    form.locator(".drafted").first.get_by_text("Use this").click()
    expect(form.get_by_label("Headline")).to_have_value("云岭茶叶增产12%")
    page.keyboard.press("Escape")
    card.get_by_role("button", name="Accept").click()
    expect(card.locator("h3")).to_have_text("云岭茶叶增产12%")
    expect(card.locator(".offer")).to_have_count(0)
    assert [each.version for each in desk.archive.entry("model").corrections] == [1, 1]
    expect(card.get_by_text("Written by a model")).to_be_visible()
    card.get_by_text("Show extract").click()
    expect(card.locator("h3")).to_contain_text("云岭县茶叶产量")
    expect(card.get_by_text("Hide extract")).to_be_focused()


def test_what_is_being_read_stays_still_and_keeps_the_focus(desk, visit):
    desk.store_many("busy", 12)
    page = visit(desk.url + "?channel=busy")
    summary = page.locator("#story-busy-9 summary")
    summary.click()
    expect(page.locator(".transcript li")).to_have_count(2)
    top = top_of(summary)
    times = [f"2021-01-01T00:{minute:02}:00Z" for minute in range(58)]
    desk.store(*(story(f"later-{n}", SNOW, "busy", time) for n, time in enumerate(times)))
    expect(page.locator("#total")).to_have_text("70")
    expect(page.locator("#newer")).to_contain_text("58 new")
    expect(summary).to_be_focused()
    assert top_of(summary) == pytest.approx(top, abs=2)


def test_back_returns_to_the_same_place(desk, visit):
    desk.store_many("far", 120)
    page = visit(desk.url + "?channel=far")
    page.get_by_text("Show earlier stories").click()
    card = page.locator("#story-far-80")
    card.locator("h3").click()
    expect(card.locator("li")).to_have_count(2)
    card.locator(".names button").first.scroll_into_view_if_needed()
    top = top_of(card)
    card.locator(".names button").first.click()
    expect(page.locator("#name")).to_be_in_viewport()
    expect(page.locator(".story")).to_have_count(50)
    for return_to_it in (page.go_back, page.reload):
        return_to_it()
        expect(page.locator(".story")).to_have_count(100)
        expect(card.locator(".names button").first).to_be_focused()
        expect(card.locator("li").first).to_be_visible()
        assert top_of(card) == pytest.approx(top, abs=2)


@pytest.fixture(scope="module")
def alerted(desk):
    for n in range(52):
        time = f"2026-03-02T19:{n:02}:00+08:00"
        desk.say("alerted", f"第{n}次会议今天召开。周明远作了第{n}份报告。", time=time)
    until(lambda: desk.ask("page/stories", channel="alerted", limit=1)["total"] == 52)
    return desk.url + "?channel=alerted"


def test_an_old_alert_leads_to_a_story_that_is_not_on_the_page(alerted, visit):
    page = visit(alerted)
    expect(page.locator("#more-alerts")).to_have_text("2 earlier")
    page.locator("#more-alerts").click()
    expect(page.locator(".alert")).to_have_count(52)
    page.locator(".alert").last.get_by_text("Open story").click()
    expect(page.locator("li.sought p")).to_have_text("周明远作了第0份报告。")
    expect(page.locator(".chip")).to_contain_text("会议")


def test_the_keyboard_skips_to_the_stories_and_is_never_dropped(alerted, visit):
    page = visit(alerted)
    expect(page.locator(".story")).to_have_count(50)
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the stories")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator(".story summary").first).to_be_focused()
    name = page.locator("#names").get_by_role("button", name="周明远")
    name.press("Enter")
    expect(page.locator("#name")).to_be_visible()
    expect(name).to_be_focused()
    page.locator(".chip[name=name]").press("Enter")
    expect(page.locator("#name")).to_have_count(0)
    expect(page.locator("#view")).to_be_focused()
    correct = page.locator(".story").first.get_by_text("Correct")
    correct.press("Enter")
    page.keyboard.press("Escape")
    expect(correct).to_be_focused()


@pytest.mark.parametrize("width", [360, 1280])
def test_an_old_alert_stays_while_new_ones_arrive(desk, alerted, visit, width):
    page = visit(alerted, width=width)
    old = page.locator(".alert", has_text="第30份")
    old.scroll_into_view_if_needed()
    before = old.bounding_box()
    for n in range(2):
        desk.say("alerted", f"周明远今天走访了{width + n}户人家。")
    expect(page.locator(".alert", has_text=f"{width + 1}户")).to_have_count(1)
    assert old.bounding_box() == pytest.approx(before, abs=2)


@pytest.mark.parametrize("tab", ["", "events", "digest", "lists"])
def test_on_a_phone_it_fits_and_every_target_can_be_touched(desk, visit, tab):
    channel = "long-" * 40
    desk.say(channel, f"{'w' * 300}{tab}周明远到了云岭县。", speaker="甲")
    page = visit(f"{desk.url}?channel={channel}&name=周明远&tab={tab}", locale="zh-CN", width=340)
    expect(page.get_by_role("status")).to_have_text("实时")
    expect(page.locator(".alert").first).to_be_visible()
    expect(page.locator("main article:visible").first).to_be_visible()
    if not tab:
        page.locator(".story summary").first.click()
        expect(page.locator(".transcript li")).to_be_visible()
    small = page.locator(":is(button, a, input, summary):visible").evaluate_all(
        "all => all.filter(e => Math.min(e.offsetWidth, e.offsetHeight) < 24).map(e => e.outerHTML)"
    )
    assert small == [] and page.evaluate("document.documentElement.scrollWidth") <= 340
