"""Routes, folding, retries and digests."""

import json
import threading
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import jsonschema
import pytest
from msgspec.structs import replace

from devtools.services import ROOT
from devtools.stand_in import Reply, StandIn
from jianbao.base.errors import InputError, ServiceError
from jianbao.base.messages import EditedTopics, StoryAlert
from jianbao.base.options import Options
from jianbao.config.topics import Topic
from jianbao.ml.events.scorer import open_event_scorer
from jianbao.runtime.notifying import open_notifier, routes_of
from jianbao.runtime.sink_settings import NotifySettings
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.notify.urls import open_address
from tests.runtime.kafka.site import PATIENCE, until
from tests.sinks.news import BRIDGE, SNOW, alert, story
from tests.sinks.notify.services import SECRET, TOKEN, robot, text_of

RUN = ["run", "examples/newscast.jsonl", "--watch-list", "examples/watch-list.txt"]


@pytest.fixture
def notifier(tmp_path):
    opened = []

    def open_one(*urls, routes=None, outbox=None, archive=None):
        if routes:
            (tmp_path / "routes.toml").write_text(routes, "utf-8")
        settings = NotifySettings(
            notify=list(urls),
            routes=routes and tmp_path / "routes.toml",
            outbox=outbox or str(tmp_path / "outbox.db"),
        )
        opened.append(open_notifier(settings, archive))
        return opened[-1]

    yield open_one
    for each in opened:
        each.stop()


def tell(notifier, *messages):
    for message in messages:
        notifier.write(message)
    notifier.flush()


def unlike(count):
    """Alerts that have nothing to fold."""
    heard = alert(story("a", BRIDGE), "周明远")
    return [replace(heard, id=str(n), name=f"第{n}号") for n in range(count)]


def test_each_route_gets_its_names_and_channels(notifier, stand_in, monkeypatch):
    monkeypatch.setenv("HOOK", stand_in.url)
    routes = """
        [[route]]
        to = "${HOOK}/people"
        names = ["周明遠"]
        [[route]]
        to = ["${HOOK}/county", "${HOOK}/people"]
        channels = "county"
    """
    sink = notifier(routes=routes)
    tell(sink, alert(story("a", BRIDGE), "周明远"), alert(story("b", SNOW, "county"), "大雪"))
    sink.finish(PATIENCE)
    assert sorted((r.path, r.json["name"]) for r in stand_in.requests) == [
        ("/county", "大雪"),
        ("/people", "周明远"),
        ("/people", "大雪"),
    ]


def test_repeats_of_a_name_on_one_event_are_one_message(notifier, stand_in):
    twice = story("a", BRIDGE + "周明远还说，下周将开通三条公交线路。")
    first = alert(twice, "周明远")
    second = replace(first, id="2", sentence=twice.sentences[-1].text, span=(0, 3))
    twice.alerts = [*twice.alerts, StoryAlert("2", len(twice.sentences) - 1)]
    elsewhere = alert(story("b", BRIDGE, "county"), "周明远")
    other = story("c", "周明远昨天到云岭县看望了受灾的茶农。")
    sink = notifier(stand_in.url)
    sink.set_status("reading")
    tell(sink, first, second, twice, elsewhere, alert(other, "周明远"), other)
    sink.finish(PATIENCE)
    assert [len(request.json["alerts"]) for request in stand_in.requests] == [3, 1]
    assert "另有2次提及" in stand_in.requests[0].json["text"]


def test_a_message_is_tried_again_under_the_same_id(notifier, stand_in):
    stand_in.replies += [Reply("", 503), Reply("", 429, {"Retry-After": "1"})]
    tell(sink := notifier(stand_in.url), *unlike(1))
    sink.finish(PATIENCE)
    first, throttled, last = stand_in.requests
    assert first.body == throttled.body == last.body
    assert last.received - throttled.received >= 1


def test_a_webhook_that_refuses_for_a_while_loses_nothing(notifier, stand_in):
    stand_in.replies += [Reply("", 404), Reply("", 401), Reply("", 302)]
    tell(sink := notifier(stand_in.url), *unlike(1))
    sink.finish(PATIENCE)
    assert len(stand_in.requests) == 4


def test_a_webhook_that_is_gone_gets_no_more_until_it_is_retried(notifier, stand_in):
    stand_in.replies.append(Reply("", 410))
    for count in (2, 3):
        tell(sink := notifier(stand_in.url), *unlike(count))
        with pytest.raises(ServiceError, match="410"):
            sink.finish(PATIENCE)
    assert len(stand_in.requests) == 1
    sink = notifier(stand_in.url)
    sink._outbox.revive(open_address(stand_in.url))
    sink.finish(PATIENCE)
    assert len(stand_in.requests) == 4


def test_an_address_that_hangs_delays_no_other(notifier, stand_in):
    released = threading.Event()
    with StandIn(lambda request: Reply(str(released.wait(PATIENCE)))) as hanging:
        sink = notifier(hanging.url, stand_in.url)
        sink.hold(0)
        tell(sink, *unlike(5))
        until(lambda: len(stand_in.requests) == 5 and hanging.requests)
        assert len(hanging.requests) == 1
        released.set()
        sink.finish(PATIENCE)
        assert len(hanging.requests) == 5


def test_what_was_flushed_outlasts_the_notifier_and_is_sent_once(notifier, stand_in, place):
    dying = notifier(stand_in.url, outbox=place)
    dying.stop()
    tell(dying, *unlike(3))
    tell(sink := notifier(stand_in.url, outbox=place), *unlike(2))
    sink.finish(PATIENCE)
    assert [request.json["name"] for request in stand_in.requests] == ["第0号", "第1号", "第2号"]


def test_a_burst_stays_within_a_robots_twenty_posts_a_minute(notifier, stand_in):
    tell(sink := notifier(robot(stand_in, "dingtalk")), *unlike(60))
    sink.finish(PATIENCE)
    text = "".join(map(text_of, stand_in.requests))
    assert len(stand_in.requests) <= 20 and all(f"第{n}号" in text for n in range(60))


def test_what_is_refused_is_kept_listed_and_sent_later(notifier, stand_in, jianbao, tmp_path):
    url, outbox = robot(stand_in, "wecom"), ["--outbox", tmp_path / "outbox.db"]
    stand_in.replies += [Reply({"errcode": 93000, "errmsg": f"invalid webhook url {TOKEN}"})] * 3
    tell(sink := notifier(url), *unlike(1))
    with pytest.raises(ServiceError, match="notify --failed"):
        sink.finish(PATIENCE)
    listed = jianbao("notify", "--failed", *outbox).stdout
    assert "93000" in listed and "第0号" in listed and TOKEN not in listed
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.glob("outbox.db*"))
    assert jianbao("notify", "--retry", "--notify", url, *outbox).returncode == 0
    assert len(stand_in.requests) == 4 and jianbao("notify", "--failed", *outbox).stdout == ""


def test_what_a_wrong_address_missed_goes_to_the_mended_one(notifier, stand_in, jianbao, tmp_path):
    url, retry = robot(stand_in, "dingtalk"), ["--retry", "--outbox", tmp_path / "outbox.db"]
    wrong_secret, wrong_token = url + "x", url.replace(TOKEN, "wrong")
    tell(sink := notifier(wrong_secret, wrong_token), *unlike(1))
    with pytest.raises(ServiceError):
        sink.finish(PATIENCE)
    label = open_address(wrong_token).label
    assert label in jianbao("notify", *retry, "--notify", url).stdout
    assert jianbao("notify", *retry, "--notify", url, "--instead-of", label).returncode == 0
    assert len(stand_in.requests) == 3 + 3 + 2


def test_a_route_that_can_get_nothing_is_warned_of(jianbao, stand_in, tmp_path):
    (routes := tmp_path / "routes.toml").write_text(
        f'[[route]]\nto = "{stand_in.url}"\nnames = "周局长"', "utf-8"
    )
    flags = ["--routes", routes, "--outbox", tmp_path / "outbox.db", "--engine", "classic"]
    assert "周局长, which begins no line of the watch list" in jianbao(*RUN, *flags).stderr
    assert "no watch list" in jianbao("run", "-", *flags, stdin="").stderr


def test_the_digest_goes_out_once_at_its_time(notifier, stand_in, tmp_path):
    now = datetime.now(ZoneInfo("Asia/Tokyo"))
    archive = Archive(str(tmp_path / "news.db"), scorer=open_event_scorer())
    times = {"yesterday": now - timedelta(hours=3), "too old": now - timedelta(hours=30)}
    archive.store([story(id, BRIDGE, time=at.isoformat()) for id, at in times.items()])
    routes = f'[[route]]\nto = "{stand_in.url}"\ndigest = "{now:%H:%M}"\ntime-zone = "Asia/Tokyo"'
    for _ in range(2):
        sink = notifier(routes=routes, archive=archive)
        [route] = routes_of(NotifySettings(routes=tmp_path / "routes.toml"))
        sink.queue_digest(route, now.timestamp())
        sink.finish(PATIENCE)
    [request] = stand_in.requests
    assert [event["stories"] for event in request.json["digest"]["events"]] == [["yesterday"]]
    assert "青云大桥" in request.json["text"]


def test_a_route_gets_its_topics_alerts_and_their_brief(stand_in, tmp_path):
    now, topics = datetime.now(UTC), [Topic("交通", "大桥"), Topic("天气", "大雪")]
    archive = Archive(str(tmp_path / "news.db"), scorer=open_event_scorer())
    bridge, snow = (
        story(t[0], t, time=(now - timedelta(hours=3)).isoformat()) for t in (BRIDGE, SNOW)
    )
    archive.store([bridge, snow])
    text = "".join(topic.as_toml() for topic in topics)
    archive.lists.save(EditedTopics(version=1, text=text), lambda _: None)
    (file := tmp_path / "topics.toml").touch()
    (tmp_path / "routes.toml").write_text(
        f'[[route]]\nto = "{stand_in.url}"\nnames = "交通"\ndigest = "{now:%H:%M}"', "utf-8"
    )
    settings = NotifySettings(
        routes=tmp_path / "routes.toml", outbox=str(tmp_path / "outbox.db"), time_zone="UTC"
    )
    sink = open_notifier(settings, archive, Options(topics=file))
    heard = (alert(bridge, "交通", "大桥"), alert(snow, "天气", "大雪"))
    tell(sink, *(replace(each, match="topic") for each in heard))
    sink.queue_digest(sink.routes[0], now.timestamp())
    sink.finish(PATIENCE)
    told, brief = sorted((r.json for r in stand_in.requests), key=lambda each: each["kind"])
    assert told["text"].startswith("【简报】提及专题：交通")
    assert [(s["name"], s["stories"]) for s in brief["digest"]["topics"]] == [("交通", 1)]


def test_a_digest_keeps_its_hour_when_the_clocks_change(tmp_path):
    path = tmp_path / "routes.toml"
    path.write_text(
        '[[route]]\nto = "http://127.0.0.1/"\ndigest = 07:30:00\ntime-zone = "Europe/Paris"'
    )
    [route] = routes_of(NotifySettings(routes=path))
    since, end = route.digest_span(datetime(2026, 3, 29, 12, tzinfo=UTC).timestamp())
    assert (end - since, end) == (23 * 3600, datetime(2026, 3, 29, 5, 30, tzinfo=UTC).timestamp())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_the_example_routes_as_people_save_them(tmp_path, monkeypatch, encoding):
    example, path = ROOT / "examples" / "routes.toml", tmp_path / "routes.toml"
    for name in ("DINGTALK_TOKEN", "DINGTALK_SECRET", "MAIL_PASSWORD"):
        monkeypatch.setenv(name, "secret")
    path.write_text(example.read_text("utf-8"), encoding, newline="\r\n")
    saved, clean = (routes_of(NotifySettings(routes=each)) for each in (path, example))
    assert [(r.names, r.digest) for r in saved] == [(r.names, r.digest) for r in clean] != []


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('digest = "7点"', "no time of day"),
        ('digest = "07:30"', "give --archive"),
        ('name = "周明远"', "unknown field `name`"),
        ('time-zone = "Beijing"', "Beijing"),
        ("alerts = false", "send nothing"),
    ],
)
def test_a_bad_route_names_its_cause(notifier, lines, cause):
    with pytest.raises(InputError, match=cause):
        notifier(routes=f'[[route]]\nto = "http://127.0.0.1/{TOKEN}"\n{lines}')


def test_a_run_notifies_and_prints_the_same_stories(jianbao, stand_in, tmp_path):
    flags = ["--notify", stand_in.url, "--outbox", tmp_path / "outbox.db"]
    flags += ["--page-url", f"https://desk.example/news?token={TOKEN}"]
    told, plain = jianbao(*RUN, "--json", *flags), jianbao(*RUN, "--json")
    assert (told.returncode, told.stderr, told.stdout) == (0, plain.stderr, plain.stdout)
    messages = [json.loads(request.body) for request in stand_in.requests]
    assert {each["name"] for each in messages} == {"周明远", "暴雪预警", "林小梅", "陳思雨"}
    assert all(each["link"].startswith("https://desk.example/news/?alert=") for each in messages)


def test_the_test_tries_each_address(jianbao, stand_in):
    good = robot(stand_in, "dingtalk")
    result = jianbao("notify", "--test", "--notify", good, "--notify", good + "x")
    first, second = result.stdout.splitlines()
    assert result.returncode == 1 and first.endswith("ok") and "310000" in second
    assert not any(secret in result.stdout + result.stderr for secret in (SECRET, TOKEN))


STORIES = '[[route]]\nto = "{}"\nstories = true\nalerts = false\n'


def changes_sent(stand_in):
    sent = sorted((r.json for r in stand_in.requests), key=lambda each: each["change"]["sequence"])
    return [(each["kind"], each["change"]["id"]) for each in sent]


def test_a_route_sends_stories_corrections_and_removals_across_a_restart(notifier, stand_in, place):
    archive, routes = Archive(place), STORIES.format(stand_in.url) + 'channels = "city"'
    archive.store([story("old", SNOW, time="2026-03-01T19:00:00+08:00")])
    first = notifier(routes=routes, archive=archive)
    archive.store([story("a", BRIDGE), story("other", SNOW, "county")])
    until(lambda: stand_in.requests)
    first.finish(PATIENCE)
    archive.correct("a", [("headline", "", "大桥通车")])
    archive.drop(archive.loss(["city"], datetime(2026, 3, 2, tzinfo=UTC).timestamp()).scope)
    stand_in.replies.append(Reply(status=503))
    notifier(routes=routes, archive=archive).finish(PATIENCE)
    assert changes_sent(stand_in) == [("story", "a")] * 3 + [("removed", "old")]
    corrected = stand_in.requests[1].json
    assert corrected["change"]["story"]["display"]["headline"] == "大桥通车"
    jsonschema.validate(corrected, json.loads((ROOT / "schemas/change.schema.json").read_bytes()))
    archive.database.close()


def test_another_archive_is_sent_whole(notifier, stand_in, tmp_path):
    for id in "ab":
        archive = Archive(str(tmp_path / f"{id}.db"))
        archive.store([story(id, SNOW)])
        notifier(routes=STORIES.format(stand_in.url), archive=archive).finish(PATIENCE)
    assert changes_sent(stand_in) == [("story", "b")]


def test_a_run_sends_its_last_story_before_it_ends(jianbao, stand_in, tmp_path):
    (tmp_path / "routes.toml").write_text(STORIES.format(stand_in.url))
    flags = ["--routes", tmp_path / "routes.toml", "--outbox", tmp_path / "outbox.db", "--json"]
    flags += ["--archive", tmp_path / "news.db", "--engine", "classic"]
    ran = jianbao("run", "examples/newscast.jsonl", *flags)
    ids = [json.loads(line)["id"] for line in ran.stdout.splitlines()]
    assert ids and sorted(changes_sent(stand_in)) == sorted(("story", id) for id in ids)


def test_stories_need_a_webhook_and_an_archive(notifier, stand_in):
    with pytest.raises(InputError, match="give --archive"):
        notifier(routes=STORIES.format(stand_in.url))
    with pytest.raises(InputError, match="only to a JSON webhook"):
        notifier(routes=STORIES.format(f"wecom+{stand_in.url}/cgi-bin/webhook/send?key=1"))
