"""A release's archive, outbox, audio and sinks' messages open whole, on both databases."""

import json
from zoneinfo import ZoneInfo

import msgspec
import pytest
import sqlalchemy as sql

from devtools import services
from devtools.stand_in import StandIn
from jianbao.base.database import Database
from jianbao.base.messages import EditedList, Notification, Story, Written
from jianbao.base.times import span_of
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.digest import Digest
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.notify import schema as outbox
from jianbao.sinks.notify.urls import open_address
from tests.release import stores
from tests.release.installation import RELEASES, holds, saved_records
from tests.release.stores import got, ran, restore_database, restore_folder, serving
from tests.runtime.kafka.site import letters, until
from tests.sources.audio.conftest import transcription


@pytest.fixture(params=[r for r in RELEASES if (r / "sqlite").is_dir()], ids=lambda r: r.name)
def release(request):
    return request.param


@pytest.fixture
def answers(release, place):
    return restore_database(release, place)


@pytest.fixture
def archive(answers, place):
    archive = Archive(place)
    yield archive
    archive.database.close()


def plain(value):
    return json.loads(msgspec.json.encode(value))


def found(archive, search="", **filters):
    return [entry for entry, _ in archive.search(Filter(search, **filters))]


def test_stories_open_with_their_corrections_events_and_a_models_words(archive, answers):
    entries = found(archive)
    assert len(entries) == len(answers["stories"])
    for entry, was in zip(entries, answers["stories"], strict=True):
        assert holds(plain(entry.corrected()), was["story"])
        kept = ("event", "watched", "written", "corrections")
        assert holds(plain(entry), {field: was[field] for field in kept})
    for search, count in [
        ("跨江通道今日", 1),
        ("周鸣远", 1),
        ("82亿", 3),
        ("2亿", 0),
        ("周局长", 4),
    ]:
        assert len(found(archive, search)) == count, search
    [snow] = found(archive, "大雪", channels=["city"])
    earlier = archive.restore(snow.story.id, 1, snow.version)
    assert earlier.shown().display.headline == "撤回的標題"


def test_the_feed_begins_with_every_stored_story(archive):
    fed = {change.id: change.story for change in archive.changes().changes}
    assert fed and fed == {entry.story.id: entry.corrected() for entry in found(archive)}


def test_alerts_keep_their_links_and_gain_their_sentences(archive, answers):
    assert archive.alerts(Filter(), 1)[1] == len(answers["alerts"])
    for was in answers["alerts"]:
        kept = archive.alert(was["digest"])
        assert holds(plain(kept.alert), was["alert"]) and kept.story == was["story"]
        if kept.story:
            story = archive.entry(kept.story).story
            sentence = story.sentences[kept.sentence]
            assert (sentence.text, sentence.start) == (kept.alert.sentence, kept.alert.start)
            assert {"id": kept.alert.id, "sentence": kept.sentence} in plain(story.alerts)
    assert sorted(kept.sentence for kept in archive.alerts(Filter("不愁销路"), 9)[0]) == [0, 2]


def test_a_digest_has_what_it_had(archive, answers):
    zone = ZoneInfo(stores.SPAN["zone"])
    since, until = span_of(stores.SPAN["since"], stores.SPAN["until"], zone)
    was = msgspec.convert(answers["digest"], Digest)
    now = archive.digest(Filter(since=since, until=until), zone)
    assert (now.stories, now.watched) == (was.stories, was.watched)
    assert [(e.id, e.headline, e.stories) for e in now.events] == [
        (e["id"], e["headline"], e["stories"]) for e in answers["events"]
    ]


def test_saved_lists_open_and_begin_their_history(archive, answers):
    for saved in archive.lists.latest():
        was = answers["lists"].pop(saved.name)
        assert (saved.version, saved.text) == (was["version"], was["text"])
        archive.lists.save(EditedList(name=saved.name, version=saved.version + 1), print)
        assert [each.text for each in archive.lists.history(saved.name)] == ["", was["text"]]
    assert answers["lists"] == {}


def test_the_same_files_replace_what_the_release_made_of_them(release, place, archive, answers):
    inputs = release / "inputs"
    ran("run", *sorted(inputs.glob("*.jsonl")), "--archive", place, *stores.input_flags(inputs))
    assert len(found(archive)) == len(answers["stories"])
    assert archive.alerts(Filter(), 1)[1] == len(answers["alerts"])
    for was in answers["stories"]:
        entry = archive.entry(was["story"]["id"])
        assert holds(plain(entry.corrections), was["corrections"])
        assert entry.watched == was["watched"]
    assert all(archive.alert(was["digest"]) for was in answers["alerts"])


def test_an_outbox_sends_what_it_held(place, answers, stand_in):
    listed = ran("notify", "--failed", "--json", "--outbox", place).splitlines()
    assert holds([*map(json.loads, listed)], answers["undelivered"])
    assert {each["state"] for each in answers["undelivered"]} == {"failed", "waiting"}
    # The frozen addresses had a port of their own, so their rows are given to today's.
    database, flags = Database(place, outbox.SCHEMA), []
    with database.writing() as connection:
        for path in ("/takes", "/refuses", "/is-down"):
            old, new = open_address(answers["hooks"] + path), open_address(stand_in.url + path)
            for table in (outbox.alerts, outbox.messages):
                moved = sql.update(table).filter_by(address=old.key).values(address=new.key)
                assert connection.execute(moved).rowcount
            flags += ["--notify", stand_in.url + path]
    database.close()
    ran("notify", "--retry", "--outbox", place, *flags)
    sent = [request.json for request in stand_in.requests]
    for each in answers["undelivered"]:
        assert any(holds(message, each["notification"]) for message in sent)
    # The address that had had everything gets only the repeat that was being held.
    [held] = [request.json for request in stand_in.requests if request.path == "/takes"]
    assert "posted" in {alert["channel"] for alert in held["alerts"]}
    for message in answers["sent"]:
        assert holds(plain(msgspec.convert(message, Notification)), message)


def test_an_open_story_is_finished_and_audio_is_played_and_heard(release, place, answers, tmp_path):
    flags = ["--archive", place, *stores.input_flags(release / "inputs"), "--idle-seconds", 3600]
    flags += ["--record", restore_folder(release, "recordings", tmp_path)]
    flags += ["--backlog", restore_folder(release, "backlog", tmp_path), "--channel", "radio"]
    off_air = f"tcp://{services.HOST}:{services.free_port()}"
    with (
        StandIn(transcription) as recognizer,
        serving(tmp_path, off_air, *flags, "--recognizer", f"{recognizer.url}/v1") as api,
    ):
        rest = {"channel": "posted", "text": "铺设路面。", "boundary": "story"}
        api.post("/api/segments", json=rest).raise_for_status()
        [ended] = got(api, "/api/stories", search="铺设路面")["stories"]
        said = "".join(sentence["text"] for sentence in ended["story"]["sentences"])
        assert letters(said) == letters(stores.ON_AIR + rest["text"])
        assert [a["story"] for a in got(api, "/api/alerts", search="码头")["alerts"]] == [
            ended["story"]["id"]
        ]
        [heard] = [s["story"] for s in answers["stories"] if s["story"]["channel"] == "radio"]
        asked = {field: heard[field] for field in ("channel", "run", "start", "end")}
        clip = api.get("/api/audio", params=asked).raise_for_status()
        assert len(clip.content) * 8 / 48_000 == pytest.approx(
            heard["end"] - heard["start"], abs=0.3
        )
        # Only what came from the stream has an air time.
        until(
            lambda: any(
                s["story"]["time"] for s in got(api, "/api/stories", channel="radio")["stories"]
            )
        )
        assert len(recognizer.requests) == 1


def test_written_and_list_messages_are_read(release, tmp_path):
    written, edited = (saved_records(release, topic)[0]["value"] for topic in ("written", "lists"))
    assert holds(plain(msgspec.json.decode(edited, type=EditedList)), json.loads(edited))
    story = msgspec.json.decode((release / "written-story.json").read_bytes(), type=Story)
    archive = Archive(str(tmp_path / "news.db"))
    archive.store([msgspec.json.decode(written, type=Written), story])
    assert plain(archive.entry(story.id).draft()) == stores.WRITTEN
