"""`dead-letters` and `replay`, beside one `jianbao worker all`."""

import json
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from jianbao import Pipeline
from jianbao.base import limits
from jianbao.base.messages import Segment
from jianbao.core.events import Close
from jianbao.runtime.kafka import layout
from jianbao.runtime.kafka.records import Record, read_arrival
from jianbao.runtime.kafka.replay import Replay, ReplayRange
from tests.runtime.kafka.site import SPEECH, Site, letters, newscast, until

MODELS = ("--engine", "classic", "--freeze-collection")
NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def site(kafka, redis, tmp_path_factory):
    with Site(kafka.address, redis.address, tmp_path_factory.mktemp("repairs")) as site:
        site.worker("all", *MODELS)
        yield site


def refuse(site, key, *values):
    site.send_raw(layout.SEGMENTS, [(key, value) for value in values])
    until(lambda: [r.key for r in site.records(layout.DEAD_LETTERS)].count(key) == len(values))


def test_a_record_under_the_wrong_key_is_listed_and_sent_again(site):
    segment = Segment("misfiled", SPEECH[0], boundary="story")
    refuse(site, b"\x1b[2Jkey", msgspec.json.encode(segment), b"{", b" " * 1_000_001)
    listed = site.run("dead-letters", "--reason", "wrong_key").stdout
    assert "the key is not the channel 'misfiled'" in listed
    assert "\x1b" not in listed
    assert "malformed" not in listed

    result = site.run("dead-letters", "--channel", "\x1b[2Jkey", "--resend")
    assert result.returncode == 2
    assert all(words in result.stderr for words in ("sent 1 ", "one JSON object", "in pieces"))
    [story] = site.heard([segment])
    [line] = site.run("dead-letters", listed.split()[0], "--json").stdout.splitlines()
    aired = datetime.fromisoformat(story["time"]).timestamp()
    assert aired == pytest.approx(json.loads(line)["timestamp"])


def test_a_mended_record_joins_the_open_story(site):
    segments = [Segment("mended", text) for text in SPEECH[:3]]
    segments[-1].boundary = "story"
    site.send(segments[:1])
    refuse(site, b"mended", json.dumps({"channel": "mended", "txt": SPEECH[1]}, indent=1).encode())
    values = site.run("dead-letters", "--channel", "mended", "--values").stdout
    result = site.run("dead-letters", "--mended", "-", stdin=values.replace("txt", "text"))
    assert result.returncode == 0, result.stderr
    site.send(segments[2:])
    assert "boundary" not in [story["closed_by"] for story in site.heard(segments)[:-1]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["dead-letters", 9999], "no dead letter 9999"),
        (["replay"], "say what to replay"),
        (["replay", "--since", "noon"], "cannot be read"),
    ],
)
def test_a_request_that_makes_no_sense_is_explained(site, arguments, words):
    result = site.run(*arguments)
    assert (result.returncode, words in result.stderr) == (2, True), result.stderr


def test_a_replay_gives_the_same_stories_with_the_next_revision(site):
    segments = newscast("again", stories=3)
    for segment in segments:
        segment.time = (NOON + timedelta(minutes=segment.seq)).isoformat()
    site.send([*segments[:7], *segments[5:], *newscast("other")])
    first = site.heard(segments)
    assert site.run("replay", "--channel", "again", *MODELS).returncode == 0
    again = [story for story in site.messages(layout.STORIES) if story["revision"]]
    assert again == [story | {"revision": 1} for story in first]

    span = ["--since", segments[6].time, "--until", segments[12].time]
    printed = site.run("replay", *span, "--sentences", 1, "--dry-run", *MODELS).stdout
    shorter = [json.loads(line) for line in printed.splitlines()]
    middle = [story["id"] for story in first if 6 <= story["seq"][0] < 12]
    assert [(s["id"], s["revision"], len(s["selected"])) for s in shorter] == [
        (identity, 2, 1) for identity in middle
    ]
    assert max(story["revision"] for story in site.messages(layout.STORIES)) == 1


def test_a_replay_whose_breaks_have_moved_withdraws_what_it_replaces(site):
    segments = newscast("moved")
    for number, segment in enumerate(segments):
        segment.start = 5 * number + 100 * (number > 1)
        segment.end = segment.start + 5
    site.send(segments)
    kept, *others = [story["id"] for story in site.heard(segments)]
    assert site.run("replay", "--channel", "moved", "--stories", "given", *MODELS).returncode == 0
    sent = site.messages(layout.STORIES)
    [joined] = [story for story in sent if story["revision"] and story["channel"] == "moved"]
    assert others and (joined["id"], joined["replaces"]) == (kept, others)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(engine="classic", freeze_collection=True, stories="given")


def recorded(*timed):
    """Records of one channel, each said some seconds after noon."""
    return [
        Record("t", 0, n, int(NOON.timestamp() + at) * 1000, b"c", msgspec.json.encode(segment))
        for n, (at, segment) in enumerate((at, Segment("c", text)) for at, text in timed)
    ]


def test_silence_parts_stories_and_one_still_on_air_is_left(pipeline):
    records = recorded((0, SPEECH[0]), (50, SPEECH[1]), (200, SPEECH[2]))
    stories = list(Replay(pipeline, ReplayRange(), 60).stories(records, NOON.timestamp() + 210))
    pipeline.flush()
    said = [
        (letters("".join(s.text for s in story.sentences)), story.closed_by) for story in stories
    ]
    assert said == [(SPEECH[0] + SPEECH[1], "silence")]


@pytest.mark.parametrize("rest", [[SPEECH[2]], []], ids=["goes on", "falls silent"])
def test_a_replay_keeps_the_greeting_of_a_recognizer_that_restarted(pipeline, rest):
    name = f"restarted-{len(rest)}"
    counts = [*enumerate(SPEECH[:2]), (1, SPEECH[1]), *enumerate([SPEECH[0], *rest])]
    records = [
        Record("t", 0, n, 1000 * n, name.encode(), msgspec.json.encode(Segment(name, text, seq)))
        for n, (seq, text) in enumerate(counts)
    ]
    stories = Replay(pipeline, ReplayRange(), 60).stories(records, 999)
    said = [*SPEECH[:2], SPEECH[0], *rest]
    assert letters("".join(s.text for t in stories for s in t.sentences)) == letters("".join(said))


def test_a_span_that_begins_inside_a_story_keeps_the_later_ones_whole(pipeline, monkeypatch):
    monkeypatch.setattr(limits, "STORY_CHARACTERS", 200)
    records = recorded(*enumerate(SPEECH * 8))
    events = [*map(read_arrival, records), Close("c", "silence")]
    whole = [story for event in events for story in pipeline.take(event)]
    since, last = NOON + timedelta(seconds=3), datetime.fromisoformat(whole[3].time)
    replay = Replay(pipeline, ReplayRange(since=since, until=last), 60)
    assert list(replay.stories(records, NOON.timestamp() + 999)) == whole[1:3]
