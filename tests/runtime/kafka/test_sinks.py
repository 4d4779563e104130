"""The archive, the notifier and the writer as workers, and the page and audio on the topics."""

import json

import httpx
import msgspec

from devtools import broadcast, services
from devtools.stand_in import Reply, StandIn, completion
from jianbao.runtime.kafka import layout
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from tests.runtime.kafka.site import JIANBAO, PATIENCE, SPEECH, clean_environment, newscast, until
from tests.sinks.news import BRIDGE, alert, story
from tests.sinks.notify.services import TOKEN
from tests.sources.audio.conftest import transcription
from tests.web.served import Served

HEADLINE = "总投资82亿元的青云大桥通车"


def publish(site, topic, *messages):
    site.send_raw(topic, [(m.channel.encode(), msgspec.json.encode(m)) for m in messages])


def stored(place):
    archive = Archive(place)
    try:
        return {entry.story.id: entry for entry, _ in archive.search(Filter(), 1000)}
    finally:
        archive.database.close()


def test_the_archive_waits_out_an_outage_survives_a_kill_and_fills_afresh(
    site, postgres, postgres_url, tmp_path
):
    first, second = story("first", BRIDGE), story("second", BRIDGE, "county")
    publish(site, layout.STORIES, first, first)
    site.send_raw(layout.STORIES, [(b"city", b"unreadable")])
    worker = site.worker("archive", "--archive", postgres_url)
    until(lambda: stored(postgres_url))
    postgres.kill()
    try:
        publish(site, layout.ALERTS, alert(second, "周明远"))
        publish(site, layout.STORIES, second)
        until(lambda: worker.metric("jianbao_lag_messages", stage="archive"))
        worker.kill()
    finally:
        postgres.start()
    for place in (postgres_url, str(tmp_path / "afresh.db")):
        worker = site.worker("archive", "--archive", place)
        until(lambda place=place: "second" in (kept := stored(place)) and kept["second"].watched)
        assert {id: e.story for id, e in stored(place).items()} == {
            "first": first,
            "second": second,
        }
        assert worker.stop() == 0
    assert {letter["stage"] for letter in site.messages(layout.DEAD_LETTERS)} == {"archive"}


def test_an_alert_arrives_though_its_address_is_down_and_the_notifier_is_killed(site, stand_in):
    stand_in.answer = lambda request: Reply(request.path, 503)
    flags = ["--notify", f"{stand_in.url}/{TOKEN}", "--outbox", site.folder / "outbox.db"]
    publish(site, layout.ALERTS, alert(story("a", BRIDGE), "周明远"))
    worker = site.worker("notify", *flags)
    worker.says("is waiting: HTTP 503")
    until(lambda: worker.metric("jianbao_outbox_messages", state="waiting"))
    assert TOKEN not in worker.output() + worker.page("metrics")
    worker.kill()
    stand_in.answer = lambda request: Reply()
    worker = site.worker("notify", *flags)
    worker.says("has partitions")
    until(lambda: worker.metric("jianbao_notifications_total", outcome="sent"))
    assert len({request.headers["webhook-id"] for request in stand_in.requests}) == 1


def test_the_writer_publishes_under_the_storys_id(site, stand_in):
    answer = completion(json.dumps({"headline": HEADLINE, "summary": "青云大桥今天正式通车。"}))
    stand_in.replies += [Reply("Loading model", 503), answer]
    publish(site, layout.STORIES, story("a", BRIDGE))
    worker = site.worker("writer", "--writer", f"{stand_in.url}/v1", "--writer-model", "a-model")
    [written] = until(lambda: site.messages(layout.WRITTEN))
    assert (written["schema"], written["id"]) == ("jianbao.written.v1", "a")
    assert worker.metric("jianbao_writer_tokens_total") == 120
    place = str(site.folder / "news.db")
    site.worker("archive", "--archive", place)
    entry = until(lambda: (entry := stored(place).get("a")) and entry.written and entry)
    assert entry.draft().headline == HEADLINE != entry.shown().display.headline


def test_a_list_and_segments_reach_the_workers_through_the_page(site):
    worker = site.worker("all", "--engine", "classic")
    with Served(site.folder, "--archive", site.folder / "news.db", env=site.env) as served:
        api = httpx.Client(base_url=served.url, trust_env=False, timeout=PATIENCE)
        api.put("/api/lists/watch", json={"version": 0, "text": "王明远"}).raise_for_status()
        worker.says("of the page's list")
        segments = newscast("posted")
        body = [{"channel": s.channel, "text": s.text, "boundary": s.boundary} for s in segments]
        api.post("/api/segments", json=body).raise_for_status()
        assert len(site.records(layout.SEGMENTS)) == len(segments)
        [kept] = until(lambda: api.get("/api/alerts").json()["alerts"])
        assert kept["alert"]["name"] == "王明远"
        until(lambda: api.get("/api/stories?search=跨江大桥").json()["stories"])


def test_one_feed_carries_the_streams_of_the_channels_file(site):
    folder, port = site.folder, services.free_port()
    broadcast.speak(SPEECH[:1], folder / "news.wav", pause=2)
    with (
        broadcast.served(folder) as host,
        broadcast.hls(folder / "news.wav", folder),
        StandIn(transcription) as recognizer,
    ):
        lines = [
            f'[{name}]\nstream = "http://{host}/{name}.m3u8?${{KEY}}"' for name in ("live", "gone")
        ]
        (folder / "channels.toml").write_text("\n".join(lines))
        command = [*JIANBAO, "feed", "--channels", str(folder / "channels.toml")]
        command += ["--recognizer", f"{recognizer.url}/v1", "--metrics-port", str(port)]
        env = clean_environment() | site.env | {"KEY": TOKEN}
        with services.Process(command, folder / "feed.log", env) as feed:
            [segment, *_] = until(lambda: site.messages(layout.SEGMENTS))
            metrics = services.get(f"http://{services.HOST}:{port}/metrics").decode()
            assert feed.stop() == 0
    assert (segment["channel"], segment["text"]) == ("live", "青云大桥今天通车。")
    for name, is_up in (("live", 1.0), ("gone", 0.0)):
        assert f'jianbao_stream_up{{channel="{name}"}} {is_up}' in metrics
    assert (
        "gone is waiting: the stream is down" in feed.output()
        and TOKEN not in feed.output() + metrics
    )
