"""What the page makes of --media, in a real Chromium: a package, and a sentence's sound."""

import zipfile

from playwright.sync_api import expect

from jianbao.sinks.archive.archive import Archive
from tests.sinks import news
from tests.video import make_video, seen
from tests.web.served import Served


def test_the_button_saves_a_package_or_says_why_not(tmp_path, visit):
    archive, video = Archive(str(tmp_path / "news.db")), make_video(tmp_path / "city.mp4", 41)
    archive.store([news.story("a", news.BRIDGE)])
    archive.correct("a", [("headline", "", "大桥通车")])
    archive.database.close()
    flags = ["-", "--engine", "classic", "--archive", tmp_path / "news.db", "--media", tmp_path]
    with Served(tmp_path, *flags) as served:
        page = visit(served.url)
        with page.expect_download() as download:
            page.get_by_role("button", name="Package").click()
        name = "20260302-110000_city_00.00.10_大桥通车"
        assert download.value.suggested_filename == f"{name}.zip"
        with zipfile.ZipFile(download.value.path()) as package:
            files = ["clip.mp4", "cover.jpg", "story.srt", "story.txt"]
            assert package.namelist() == [f"{name}/{file}" for file in files]
            assert seen(package.extract(f"{name}/clip.mp4", tmp_path))[0] == 10
        page.locator(".story summary").click()
        with page.expect_response("**/api/audio*") as response:
            page.locator("[name=edit-0]").click()
        assert response.value.ok
        expect(page.locator("li.spoken")).to_have_count(1)
        video.write_text("no video")
        page.get_by_role("button", name="Package").click()
        expect(page.locator("#playing")).to_contain_text("no clip can be cut")
