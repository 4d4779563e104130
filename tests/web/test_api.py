"""The HTTP API of a server with an archive and no Kafka."""

import json

import httpx
import jsonschema
import openapi_spec_validator
import pytest

from tests.runtime.kafka.site import PATIENCE, letters, until
from tests.runtime.kafka.site import spoken as said
from tests.sinks.news import BRIDGE, SNOW, TEA
from tests.web.served import Served

FLAGS = ["-", "--engine", "classic", "--stories", "given", "--idle-seconds", 3600]


def client(served, **settings):
    return httpx.Client(base_url=served.url, trust_env=False, timeout=PATIENCE, **settings)


def segment(channel, text, day=2, **fields):
    time = f"2026-03-{day:02}T19:00:00+08:00"
    return {"channel": channel, "text": text, "time": time, "boundary": "story", **fields}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    lists = ["--watch-list", "examples/watch-list.txt", "--word-list", "examples/word-list.txt"]
    with Served(folder, *FLAGS, *lists, "--archive", folder / "news.db") as served:
        api = client(served)
        segments = [segment("city", text, day) for day, text in enumerate([BRIDGE, SNOW, TEA], 2)]
        assert api.post("/api/segments", json=segments).json() == {"accepted": 3}
        yield api


def test_the_answers_are_as_the_openapi_document_says(api):
    document = api.get("/openapi.json").json()
    openapi_spec_validator.validate(document)
    id = api.get("/api/stories").json()["stories"][0]["story"]["id"]
    alert = api.get("/api/alerts").json()["alerts"][0]["digest"]
    api.put("/api/lists/words", json={"version": 0, "text": "周明远 PER"}).raise_for_status()
    for path, methods in document["paths"].items():
        if (
            "get" in methods
            and "package" not in path
            and path not in ("/api/audio", "/api/export", "/api/stream")
        ):
            name = "words" if "lists" in path else "周明远"
            filled = path.format(id=alert if "alerts" in path else id, name=name, version=1)
            answer = api.get(filled).raise_for_status()
            schema = methods["get"]["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.validate(answer.json(), schema | {"components": document["components"]})


def test_a_story_that_arrives_shifts_no_page(api):
    asked, texts = {"channel": "paged", "limit": 2}, [f"第{n}场比赛开始。" for n in "一二三四五"]
    api.post("/api/segments", json=[segment("paged", t, day) for day, t in enumerate(texts, 1)])
    page, seen = {"next": ""}, []
    while page["next"] is not None:
        page = api.get("/api/stories", params=asked | {"cursor": page["next"]}).json()
        seen += [each["story"]["sentences"][0]["text"] for each in page["stories"]]
        api.post("/api/segments", json=segment("paged", f"又有{len(seen)}条新消息。", 20))
    assert seen == texts[::-1]


def test_a_correction_is_what_exports_show(api):
    [found] = api.get("/api/stories", params={"search": "82亿", "name": "周明远"}).json()["stories"]
    path = f"/api/stories/{found['story']['id']}/corrections"
    corrected = api.post(path, json={"headline": "跨江通道建成"}).json()
    assert corrected["original"] == found["original"] != corrected["story"]["display"]
    for path in ("/api/export?format=csv", "/api/digest?format=html&since=2026-03-01"):
        assert "跨江通道建成" in api.get(path).text


def test_a_saved_list_applies_to_the_next_speech(api):
    before = api.get("/api/lists/watch").json()
    edit = {"version": before["version"], "text": before["text"] + "\n白鹭湖"}
    assert api.put("/api/lists/watch", json=edit).status_code == 200
    assert api.put("/api/lists/watch", json=edit | {"text": "青川"}).status_code == 409
    api.post("/api/segments", json=segment("lake", "白鹭湖迎来今年第一批候鸟。"))
    [kept] = api.get("/api/alerts", params={"channel": "lake"}).json()["alerts"]
    assert kept["alert"]["name"] == "白鹭湖" and kept["story"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_another_site_changes_nothing(api, headers, status):
    answer = api.post("/api/segments", json=segment("forged", TEA), headers=headers)
    assert answer.status_code == status
    assert api.get("/api/stories?channel=forged").json()["stories"] == []


def test_bad_requests_name_their_cause_and_take_nothing(api):
    for answer, status, cause in [
        (api.post("/api/segments", json=[segment("half", TEA), {"text": "好"}]), 400, "segment 2"),
        (api.post("/api/segments", json=[segment("half", "好")] * 1001), 413, "fewer"),
        (api.get("/api/stories?since=tomorrow"), 400, "tomorrow"),
        (api.get("/api/stories?limit=0"), 400, "limit"),
        (api.post("/api/stories/absent/corrections", json={}), 404, "no such story"),
    ]:
        assert answer.status_code == status and cause in answer.text
    assert api.get("/api/stories?channel=half").json()["stories"] == []


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("digest?fields=headline", "fields"),
        ("digest?sort=time", "sort"),
        ("digest?cursor=50", "cursor"),
        ("digest?format=pdf", "format"),
        ("digest?language=en", "language"),
        ("export?limit=5", "limit"),
        ("stories?q=大桥", "search"),
        ("stories?search=大桥&search=茶叶", "once"),
        ("stories?search=(大桥", "not closed"),
        ("stories?review=soon", "review"),
        ("stories?cursor=e_1", "cursor"),
        ("stories?zone=Mars", "Mars"),
        ("stories?event=first", "event"),
        ("stories/any?channel=city", "channel"),
        ("alerts?cursor=1.5_2", "cursor"),
        ("names/周明远?name=青川", "name"),
        ("lists/watch?version=1", "none"),
        ("audio?channel=city&start=0&end=1", "run"),
    ],
)
def test_what_cannot_be_applied_is_refused(api, address, cause):
    answer = api.get(f"/api/{address}")
    assert answer.status_code == 400 and cause in answer.text
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


def test_every_route_applies_the_filters(api):
    asked = {"since": "2026-03-01", "channel": ["city", "absent"], "search": "茶叶"}
    assert len(api.get("/api/stories", params=asked).json()["stories"]) == 1
    assert len(api.get("/api/events", params=asked).json()["events"]) == 1
    assert len(api.get("/api/digest", params=asked).json()["events"]) == 1
    assert api.get("/api/alerts", params=asked).json()["alerts"] == []
    assert api.get("/api/names/周明远", params=asked).json()["stories"] == 0
    assert "大桥" not in api.get("/api/export", params=asked).text
    by_alias = api.get("/api/alerts", params={"name": "周局长", "channel": "city"}).json()
    assert [each["alert"]["name"] for each in by_alias["alerts"]] == ["周明远"]


def test_segments_come_as_json_lines_and_bodies_have_limits(api):
    lines = "\n".join(json.dumps(segment("lines", text)) for text in ("今天停水。", "明天停电。"))
    headers = {"Content-Type": "application/x-ndjson"}
    assert api.post("/api/segments", content=lines, headers=headers).json() == {"accepted": 2}
    assert api.post("/api/segments", content=b" " * 4_000_001, headers=headers).status_code == 413
    path, headers = "/api/stories/any/corrections", {"Content-Type": "application/json"}
    assert api.post(path, json={"headline": "长" * 70_000}).status_code == 413
    for body in (b"", b"{", b"[]", b'{"title": ""}', b'{"headline": 5}', b"\xff", b"[" * 60_000):
        assert api.post(path, content=body, headers=headers).status_code == 400, body[:20]
    assert api.options("/api/stories").status_code == 204
    assert api.delete("/api/stories").status_code == 405
    assert api.head("/healthz").status_code == 200


def test_a_segment_that_was_accepted_survives_a_kill(tmp_path, place):
    flags, token = [*FLAGS, "--archive", place, "--token", "a long secret"], "Bearer a long secret"
    first = segment("city", BRIDGE[:20], seq=0, boundary=None)
    with Served(tmp_path, *flags) as served:
        assert client(served).post("/api/segments", json=first).status_code == 401
        api = client(served, headers={"Authorization": token})
        api.post("/api/segments", json=first).raise_for_status()
    with Served(tmp_path, *flags) as served:
        api = client(served, headers={"Authorization": token})
        api.post("/api/segments", json=[first, segment("city", BRIDGE[20:], seq=1)])
        found = until(lambda: api.get("/api/stories").json()["stories"])
    assert said(each["story"] for each in found) == letters(BRIDGE)


def test_fields_keep_their_places_and_the_rest_is_left_out(api):
    asked = {"search": "82亿", "channel": "city"}
    [whole] = api.get("/api/stories", params=asked).json()["stories"]
    fields = {
        "fields": "aired, headline,story.display,display.summary,sentences.text,written.model"
    }
    [small] = api.get("/api/stories", params=asked | fields).json()["stories"]
    story = {name: whole["story"][name] for name in ("id", "headline", "display")}
    story["sentences"] = [{"text": each["text"]} for each in whole["story"]["sentences"]]
    assert small == {"story": story, "aired": whole["aired"], "written": None}
    assert api.get(f"/api/stories/{story['id']}", params=fields).json() == small
    changes = api.get("/api/changes?fields=channel").json()["changes"]
    assert {"id": story["id"], "removed": False, "story": {"channel": "city"}} in changes


@pytest.mark.parametrize(
    ("fields", "cause"),
    [("title", "headline, summary"), ("aired.day", "no parts"), ("names.__class__", "canonical")],
)
def test_an_unknown_field_is_refused_even_with_no_hit(api, fields, cause):
    answer = api.get("/api/stories", params={"fields": fields, "channel": "none"})
    assert answer.status_code == 400 and cause in answer.text
