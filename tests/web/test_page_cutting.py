"""Correcting a sentence, and joining, splitting and removing stories, in a real Chromium."""

import numpy as np
from playwright.sync_api import expect

from jianbao.sources.audio.recording import RATE, Recorder, Recordings
from tests.runtime.kafka.site import until
from tests.sinks.news import BRIDGE, BRIDGE_AGAIN, TEA, story


def opened(page, text):
    card = page.locator(".story", has_text=text)
    if not card.locator("details[open]").count():
        card.locator("summary").click()
    return card


def confirm(page, name):
    page.locator("#question").get_by_role("button", name=name).click()


def test_a_sentence_is_corrected_while_it_plays_and_goes_into_the_word_list(desk, visit):
    recorder = Recorder(Recordings(desk.clips, 7), "typed", "audio-9")
    recorder.write(np.zeros(9 * RATE, np.int16))
    recorder.close()
    desk.say("typed", "渡船今天恢复运行。码头已经修善完毕。", run="audio-9", start=0, end=8)
    page = visit(desk.url + "?channel=typed")
    line = opened(page, "渡船").locator("li").last
    line.get_by_text("Edit").click()
    expect(page.locator("#playing")).to_have_text("码头已经修善完毕。")
    until(lambda: page.locator("audio").evaluate("audio => audio.currentTime"))
    line.get_by_label("Sentence").fill("码头已经修缮完毕。")
    [id] = [each["story"]["id"] for each in desk.ask("stories", channel="typed")["stories"]]
    desk.archive.correct(id, [("sentence", "1", "码头已经<b>完工。")])
    expect(line.locator("p").first).to_have_text("码头已经<b>完工。")
    line.get_by_label("Sentence").press("Enter")
    expect(line.locator(".theirs")).to_contain_text("码头已经<b>完工。")
    line.get_by_role("button", name="Save").click()
    expect(line.locator("p").first).to_have_text("码头已经修缮完毕。")
    expect(line.locator(".heard")).to_contain_text("Heard: 码头已经修善完毕。")
    line.get_by_text("Add to the word list").click()
    expect(line.locator(".fix")).to_contain_text("is in the word list")
    assert "缮" in desk.ask("lists/words")["text"].splitlines()[-1].partition(" -> ")[2]
    desk.say("typed", "另一座码头已经修善完毕。")
    expect(page.locator(".story .summary").first).to_have_text("另一座码头已经修缮完毕。")
    line = opened(page, "渡船").locator("li").last
    line.get_by_text("Edit").click()
    line.get_by_text("Back to what was heard").click()
    expect(line.locator("p").first).to_have_text("码头已经修善完毕。")


def test_stories_are_joined_split_and_removed_and_come_back(desk, visit):
    desk.store(
        story("cut-1", BRIDGE, "cut", "2023-01-01T19:00:00+08:00"),
        story("cut-2", TEA, "cut", "2023-01-01T19:01:00+08:00"),
        story("cut-3", BRIDGE_AGAIN, "cut-too", "2023-01-01T20:00:00+08:00"),
    )
    page = visit(desk.url + "?channel=cut")
    cards = page.locator(".story")
    opened(page, "大桥").get_by_text("Move to an event").click()
    page.get_by_label("Take it out of its event").check()
    confirm(page, "Save")
    expect(cards.get_by_text("2 on this event")).to_have_count(0)
    opened(page, "茶叶").get_by_text("Move to an event").click()
    page.locator(".offers label", has_text="20:00").click()
    confirm(page, "Save")
    expect(opened(page, "茶叶").get_by_text("2 on this event")).to_be_visible()

    opened(page, "茶叶").get_by_text("Join to the one before").click()
    confirm(page, "Join")
    expect(cards).to_have_count(1)
    lines = cards.locator(".transcript li")
    expect(lines).to_have_count(5)
    lines.last.get_by_text("Edit").click()
    lines.last.get_by_text("Split here").click()
    expect(cards).to_have_count(2)
    expect(page.locator("#story-cut-1 .transcript li")).to_have_count(4)
    opened(page, "茶农").get_by_text("Remove").click()
    confirm(page, "Remove")
    expect(cards).to_have_count(1)
    page.locator("#tabs").get_by_text("Lists").click()
    page.locator("#removed").get_by_text("Bring back").click()
    expect(page.locator("#removed")).to_be_hidden()
    page.go_back()
    expect(cards).to_have_count(2)

    page.locator("#story-cut-1").get_by_text("Versions").click()  # Back has opened it again
    expect(page.locator("dialog li", has_text="4 sentences")).to_be_visible()
    page.locator("dialog li", has_text="As it came").get_by_text("Restore").click()
    expect(page.locator("#story-cut-1 .transcript li")).to_have_count(3)
    expect(page.locator("#story-cut-2")).to_be_visible()
    expect(cards).to_have_count(3)  # what was split off the second story stays apart
