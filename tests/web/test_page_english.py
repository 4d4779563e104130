"""The page as a reader of English uses it, in a real Chromium."""

import docx
from playwright.sync_api import expect

from tests.sinks.news import BRIDGE
from tests.sinks.writer.english import OPENED, translating
from tests.web.desk import FLAGS, LISTS
from tests.web.served import Served


def test_a_story_is_found_by_an_english_name_and_the_brief_is_in_english(visit, stand_in, tmp_path):
    stand_in.answer = translating
    model = ["--writer", f"{stand_in.url}/v1", "--writer-model", "a-model", "--no-writer-drafts"]
    with Served(tmp_path, *FLAGS, *LISTS, *model, "--translate", "en") as served:
        served.hear("city", BRIDGE, boundary="story")
        page = visit(served.url + "?search=Qingyun")
        card = page.locator(".story")
        expect(card.locator("h3")).to_have_text(OPENED[:-1])
        expect(card.get_by_text("Machine translation")).to_be_visible()
        card.get_by_text("Show Chinese").click()
        expect(card.locator("h3")).to_contain_text("青云大桥")

        card.locator("summary").click()
        card.get_by_text("Translate the transcript").click()
        expect(card.locator("li").nth(1)).to_contain_text("8.2 billion yuan")

        page.get_by_role("button", name="Clear filters").click()
        expect(page.locator("#alerts .english")).to_contain_text("Zhou Mingyuan said")
        page.locator("#tabs").get_by_text("Digest").click()
        expect(page.locator(".event h3")).to_have_text(OPENED[:-1])
        with page.expect_download() as download:
            page.get_by_role("link", name="Word").click()
        assert any(OPENED[:-1] in p.text for p in docx.Document(download.value.path()).paragraphs)
        page.locator("#language").click()
        expect(page.locator(".event h3")).to_contain_text("青云大桥")
