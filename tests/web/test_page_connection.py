"""The page's connection to its server, in a real Chromium: tabs, proxies and tokens."""

from playwright.sync_api import expect

from tests.runtime.kafka.site import until
from tests.sinks.news import BRIDGE, SNOW
from tests.web.desk import FLAGS
from tests.web.served import Served


def test_ten_tabs_work_at_once_and_outlive_the_one_with_the_stream(desk, visit):
    desk.say("tabs", BRIDGE)
    tabs = [visit(desk.url + "?channel=tabs")]
    for _ in range(9):
        tabs.append(visit(desk.url + "?channel=tabs", beside=tabs[0]))
    # A browser has six connections, so a stream for each tab would leave none for these.
    for tab in tabs:
        tab.locator(".story h3").click()
        expect(tab.locator(".transcript li")).to_have_count(3)
    tabs.pop().close()
    desk.say("tabs", SNOW)
    for tab in tabs:
        expect(tab.locator(".story")).to_have_count(2)
        expect(tab.get_by_role("status")).to_have_text("Live")


def test_a_proxys_error_page_means_reconnecting(desk, visit):
    desk.say("proxy", BRIDGE)
    page = visit(desk.url + "?channel=proxy")
    expect(page.locator(".story")).to_have_count(1)
    gateway = {"status": 502, "content_type": "text/html", "body": "<h1>Bad Gateway</h1>"}
    page.route("**/api/**", lambda route: route.fulfill(**gateway))
    page.get_by_role("searchbox").fill("大桥")
    expect(page.get_by_role("status")).to_have_text("Reconnecting")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Reconnecting")
    assert "Gateway" not in page.content()
    page.unroute("**/api/**")
    expect(page.get_by_role("status")).to_have_text("Live")
    expect(page.locator(".excerpt mark").first).to_have_text("大桥")


def test_tokens_two_servers_on_one_host_and_a_restart(tmp_path, visit):
    token, other = "a long secret", "another secret"
    (tmp_path / "other").mkdir()
    with (
        Served(tmp_path, *FLAGS, env={"JIANBAO_TOKEN": token}) as served,
        Served(tmp_path / "other", *FLAGS, "--token", other, "--numbers", "spoken") as second,
    ):
        for each in (served, second):
            each.hear("city", BRIDGE, boundary="story")
        for path in (
            "/",
            "/?token=wrong",
            "/api/stories",
            "/api/stream",
            "/openapi.json",
            "/page.js",
        ):
            assert served.get(path)[0] == 401
        assert (
            served.get("/api/stories", Authorization="Bearer wrong", Cookie="jianbao=x")[0] == 401
        )
        assert served.get("/api/stories", Authorization=f"Bearer {token}", Host="desk")[0] == 200
        assert {served.get(path)[0] for path in ("/healthz", "/page.css", "/icon.svg")} == {200}

        page = visit(served.url + "?search=投资")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.get_by_label("token").fill(other)
        page.get_by_role("button").click()
        expect(page.get_by_role("alert")).to_contain_text("That token is wrong")
        page.get_by_label("token").fill(token)
        page.get_by_role("button").click()
        expect(page.locator(".excerpt")).to_contain_text("82亿")

        linked = visit(f"{second.url}?token={other}&search=投资", beside=page)
        expect(linked.locator(".excerpt")).to_contain_text("八十二亿")
        assert "token" not in linked.url and other not in second.log()
        export = linked.request.get(second.url + linked.get_by_text("CSV").get_attribute("href"))
        assert "八十二亿" in export.text() and "82亿" not in export.text()
        page.reload()
        expect(page.locator(".story h3")).to_contain_text("青云大桥")
        expect(page.get_by_text("This archive is temporary")).to_be_visible()
        page.get_by_text("Clear filters").click()
        assert served.stop() == 0 and "Traceback" not in served.log()
    expect(page.get_by_role("status")).to_have_text("Reconnecting")
    with Served(tmp_path, *FLAGS, "--token", token, port=served.port) as served:
        served.hear("county", SNOW, boundary="story")
        expect(page.locator(".story .channel")).to_have_text(["county"])
        until(lambda: page.get_by_role("status").inner_text() == "Live")
