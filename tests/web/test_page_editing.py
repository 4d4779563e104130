"""Corrections and lists on the page, in a real Chromium. Nothing that was typed is lost unasked."""

import docx
from playwright.sync_api import expect

from tests.sinks.news import BRIDGE, SNOW, story


def correcting(page):
    page.locator(".story").get_by_role("button", name="Correct").click()
    return page.locator("dialog")


def save(form):
    form.get_by_role("button", name="Save").click()


def test_two_tabs_correct_one_headline(desk, visit):
    desk.store(story("two", BRIDGE, "two", "2024-01-01T19:00:00+08:00"))
    first = visit(desk.url + "?channel=two")
    second = visit(first.url, beside=first)
    theirs, ours = correcting(first), correcting(second)
    ours.get_by_label("Headline").fill("跨江通道<b>建成</b>")
    theirs.get_by_label("Headline").fill("大桥通车")
    theirs.get_by_label("Summary").fill("大桥今天通车。")
    save(theirs)
    expect(second.locator(".story h3")).to_have_text("大桥通车")
    save(ours)
    expect(ours.get_by_role("alert")).to_contain_text("somebody else has just corrected")
    expect(ours.locator(".theirs").first).to_contain_text("大桥通车")
    expect(ours.get_by_label("Headline")).to_have_value("跨江通道<b>建成</b>")
    save(ours)
    expect(first.locator(".story h3")).to_have_text("跨江通道<b>建成</b>")
    expect(first.locator(".story .summary")).to_have_text("大桥今天通车。")

    first.locator("#tabs").get_by_text("Digest").click()
    with first.expect_download() as download:
        first.get_by_role("link", name="Word").click()
    paragraphs = docx.Document(download.value.path()).paragraphs
    assert any("跨江通道<b>建成</b>" in each.text for each in paragraphs)

    form = correcting(second)
    form.get_by_text("History (3)").click()
    form.locator("li", has_text="大桥通车").get_by_text("Use this").click()
    save(form)
    expect(second.locator(".story h3")).to_have_text("大桥通车")
    correcting(second).get_by_text("Undo all corrections").click()
    expect(second.locator(".story h3")).to_contain_text("青云大桥")


def test_a_corrected_name_is_in_the_transcript_with_what_it_was(desk, visit):
    desk.say("renamed", "会议今天召开。周明远作了报告。")
    page = visit(desk.url + "?channel=renamed")
    page.locator(".story h3").click()
    expect(page.locator("li mark.PER")).to_have_text("周明远")
    form = correcting(page)
    form.get_by_label("周明远").fill("周铭远")
    save(form)
    expect(page.locator(".transcript li p").last).to_have_text("周铭远 (was 周明远)作了报告。")
    expect(page.locator(".alert mark")).to_have_text("周铭远")


def test_a_correction_that_is_not_saved_is_not_lost(desk, visit):
    desk.store(story("unsaved", SNOW, "unsaved"))
    page = visit(desk.url + "?channel=unsaved")
    correcting(page).get_by_label("Headline").fill("今晚大雪")
    page.keyboard.press("Escape")
    form = correcting(page)
    page.route("**/corrections", lambda route: route.abort(), times=1)
    save(form)
    expect(form.get_by_role("alert")).to_have_text("Not saved. The server cannot be reached.")
    form.get_by_text("Cancel").click()
    expect(form.get_by_label("Headline")).to_have_value("今晚大雪")
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)
    assert page.questions == ["confirm", "beforeunload"]
    form.get_by_role("button", name="Save").dblclick()
    expect(page.locator(".story h3")).to_have_text("今晚大雪")
    assert len(desk.ask("stories/unsaved")["corrections"]) == 1


def test_a_list_keeps_what_is_typed_and_every_version(desk, visit):
    page = visit(desk.url + "?tab=lists")
    form = page.locator("#list-watch")
    text, result = form.locator("textarea"), form.locator(".result")
    expect(text).not_to_be_empty()
    file = text.input_value()
    text.fill(f"{file}\n白鹭湖")
    for elsewhere in ("#language", "#tabs [name=events]", "#tabs [name=lists]", "#language"):
        page.locator(elsewhere).click()
    expect(text).to_have_value(f"{file}\n白鹭湖")
    form.get_by_role("button", name="Save").dblclick()
    expect(result).to_have_text("Saved. It applies from now on.")
    desk.say("lake", "白鹭湖迎来今年第一批候鸟。")
    expect(page.locator("#alerts h3").first).to_have_text("白鹭湖")

    form.get_by_text("Undo the page's edits").click()
    expect(text).to_have_value(file)
    form.get_by_text("Versions").click()
    expect(form.locator("li b")).to_have_text(["Version 2", "Version 1"])
    form.locator("li").last.get_by_text("View").click()
    expect(form.locator("li pre").last).to_contain_text("白鹭湖")
    text.fill("青川")
    with page.expect_event("dialog"):
        form.get_by_text("Restore").click()
    expect(text).to_have_value("青川")
    page.answer = True
    form.get_by_text("Restore").click()
    expect(text).to_have_value(f"{file}\n白鹭湖")
    expect(form.locator("li")).to_have_count(3)


def test_a_lists_error_selects_its_line_and_a_conflict_keeps_both_texts(desk, visit):
    first = visit(desk.url + "?tab=lists", locale="zh-CN")
    second = visit(first.url, beside=first)
    theirs, ours = (page.locator("#list-words") for page in (first, second))
    text = ours.locator("textarea")
    expect(text).not_to_be_empty()
    file = text.input_value()
    text.fill("𠮷田 人名\n白鹭湖 湖泊\n青川")
    ours.get_by_role("button", name="保存").click()
    expect(ours.locator(".result")).to_contain_text("尚未保存。 第 2 行：")
    selected = text.evaluate("e => e.value.slice(e.selectionStart, e.selectionEnd)")
    assert selected == "白鹭湖 湖泊"

    text.fill(f"{file}\n白鹭湖 地名")
    theirs.locator("textarea").fill(f"{file}\n竹海街道 地名")
    theirs.get_by_role("button", name="保存").click()
    expect(theirs.locator(".result")).to_contain_text("已保存")
    ours.get_by_role("button", name="保存").click()
    expect(ours.locator("ins")).to_have_text(["竹海街道 地名"])
    expect(text).to_have_value(f"{file}\n白鹭湖 地名")
    ours.get_by_role("button", name="保存").click()
    expect(theirs.locator("textarea")).to_have_value(f"{file}\n白鹭湖 地名")
