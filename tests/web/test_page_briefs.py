"""Topics and the brief on the page, in a real Chromium: from a search to a sent brief."""

import docx
from playwright.sync_api import expect

from jianbao.ml.events.scorer import open_event_scorer
from jianbao.sinks.archive.archive import Archive
from tests.runtime.kafka.site import until
from tests.sinks.news import BRIDGE, SNOW, TEA, story
from tests.web.served import Served


def test_a_search_becomes_a_topic_and_its_brief_is_arranged_and_sent(tmp_path, visit, stand_in):
    archive, texts = (
        Archive(str(tmp_path / "a.db"), scorer=open_event_scorer()),
        (BRIDGE, SNOW, TEA),
    )
    archive.store([story(str(n), t, time=f"2026-03-02T1{n}:00:00Z") for n, t in enumerate(texts)])
    (tmp_path / "w.txt").write_text("茶农", "utf-8")
    kept = ["--archive", tmp_path / "a.db", "--outbox", tmp_path / "o.db", "--notify", stand_in.url]
    flags = ["-", "--engine", "classic", "--watch-list", tmp_path / "w.txt"]
    with Served(tmp_path, *flags, *kept) as desk:
        page = visit(desk.url)
        page.locator("#watched").get_by_text("茶农").click()
        expect(page.locator(".story")).to_have_count(1)
        page.locator("#search").fill("云岭县")
        expect(page.locator(".story")).to_have_count(2)
        page.get_by_text("Save as a topic").click()
        page.get_by_label("Topic's name").fill("<b>云岭")
        page.get_by_label("Topic's name").press("Enter")
        expect(page.locator(".chip")).to_have_text("Topic<b>云岭")
        expect(page.locator("#topics button")).to_have_text(["<b>云岭"])
        page.get_by_text("Clear filters").click()

        page.locator("#tabs").get_by_text("Digest").click()
        expect(page.locator("#overview td").first).to_have_text("2")
        headlines = page.locator(".event h3")
        first, second = headlines.all_inner_texts()
        page.locator(".event").first.get_by_text("Down").click()
        expect(headlines).to_have_text([second, first])
        page.locator(".event").first.get_by_text("Drop").click()
        expect(headlines).to_have_text([first])
        page.get_by_text("Show more").click()
        page.locator(".spare").get_by_text("Pick").click()
        expect(headlines).to_have_text([first, second])
        page.locator(".event").last.get_by_text("Up", exact=True).click()
        page.get_by_label("The brief's title").fill("Morning")
        page.reload()
        expect(headlines).to_have_text([second, first])

        with page.expect_download() as download:
            page.get_by_role("link", name="Word").click()
        lines = [each.text for each in docx.Document(download.value.path()).paragraphs]
        assert lines[0] == "Morning" and lines.index(f"1. {second}") < lines.index(f"2. {first}")
        page.get_by_role("button", name="Send").click()
        page.locator("#question").get_by_role("button", name="Send").click()
        expect(page.locator("#sent")).to_contain_text("In the outbox")
        sent = until(lambda: stand_in.requests)[0].json
        assert [event["headline"] for event in sent["digest"]["events"]] == [second, first]
        assert f"{desk.url}?story=1" in sent["text"] and "Morning" in sent["text"]

        desk.hear("farm", "云岭县今天举办丰收节。", boundary="story")
        expect(page.locator("#alerts h3")).to_have_text("<b>云岭Topic")
        page.locator("#tabs").get_by_text("Lists").click()
        form = page.locator("#list-topics")
        expect(form.locator("textarea")).to_have_value("""["<b>云岭"]\nsearch = '云岭县'\n""")
        form.locator("textarea").fill("""["茶"]\nsearch = 茶叶""")
        form.get_by_role("button", name="Save").click()
        expect(form.locator(".result")).to_contain_text("Line 2")
        form.locator("textarea").fill("""["茶"]\nsearch = '茶叶'\nchannels = ["city", "cty"]""")
        form.get_by_role("button", name="Save").click()
        expect(form.locator(".result")).to_contain_text("Saved")
        expect(form.get_by_role("status")).to_contain_text("check their spelling: cty")
        assert desk.get("/api/digest?pick=x:1")[0] == desk.get("/api/stories?topic=x")[0] == 400
