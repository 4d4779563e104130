"""What a release left in Kafka and Redis opens whole. Nothing here rests on a model's choices."""

import json
from datetime import datetime
from itertools import accumulate
from types import SimpleNamespace

import pytest

from devtools import services
from jianbao import Segment
from tests.release import surface
from tests.release.installation import (
    READS,
    STATEFUL,
    Installation,
    holds,
    read_json,
    read_lines,
    saved_outbox,
    saved_records,
)
from tests.runtime.kafka.site import letters, spoken, until

# The fields of a sentence that are settled once it is on each topic.
DECIDED = {
    "sentences": ("text", "end"),
    "tagged": ("text", "end", "tokens", "pos"),
    "named": ("text", "end", "tokens", "pos", "mentions"),
}


@pytest.fixture(scope="module")
def upgraded(release, start, tmp_path_factory):
    """Today's worker, on what the release left in mid-newscast, once it has heard the rest."""
    with (
        start(services.kafka) as kafka,
        start(services.redis) as redis,
        Installation(kafka.address, redis.address, tmp_path_factory.mktemp("upgrade")) as old,
    ):
        old.restore(release)
        watch_list = services.ROOT / "examples" / "watch-list.txt"
        worker = old.site.worker("all", "--idle-seconds", 3600, "--watch-list", watch_list)
        worker.says("has partitions", times=len(READS))
        rest = read_lines(release / "unsent.jsonl")
        channel = rest[0]["channel"]
        for segment in [*rest, {"channel": channel, "text": "", "boundary": "story"}]:
            old.send("segments", channel, json.dumps(segment))
        until(lambda: worker.child.poll() is not None or old.has_caught_up(*READS))
        assert worker.child.poll() is None, worker.output()
        yield SimpleNamespace(
            installation=old, worker=worker, channel=channel, stories=old.site.stories(channel)
        )


def saved(release, topic):
    return [json.loads(record["value"]) for record in saved_records(release, topic)]


def by_first_letter(stories):
    """Each story's id, by the count of the letters that were spoken before it."""
    places = accumulate((len(spoken([story])) for story in stories), initial=0)
    return {place: story["id"] for place, story in zip(places, stories, strict=False)}


def test_every_spoken_character_comes_out_once_and_in_order(release, upgraded):
    segments = saved(release, "segments") + read_lines(release / "unsent.jsonl")
    said = "".join(s["text"] for s in segments if s["channel"] == upgraded.channel)
    assert spoken(upgraded.stories) == letters(said)
    assert len(upgraded.installation.records("dead-letters")) == len(saved(release, "dead-letters"))


def test_every_story_is_tagged_and_summarized_with_no_model_failing(upgraded):
    assert len(upgraded.stories) > 2
    for story in upgraded.stories:
        assert story["degraded"] == [] and story["headline"] and story["summary"]
        for sentence in story["sentences"]:
            assert "".join(sentence["tokens"]) == sentence["text"]
            assert len(sentence["pos"]) == len(sentence["tokens"]) and "x" not in sentence["pos"]
    assert upgraded.worker.metric("jianbao_notices_total", kind="model_failure") == 0


@pytest.mark.parametrize("topic", DECIDED)
def test_what_a_stage_had_decided_stays(release, upgraded, topic):
    today = {s["start"]: s for story in upgraded.stories for s in story["sentences"]}
    decided = [passage["sentence"] for passage in saved(release, topic) if "sentence" in passage]
    assert decided
    for sentence in decided:
        assert holds(today[sentence["start"]], {field: sentence[field] for field in DECIDED[topic]})


@pytest.mark.parametrize("stage", STATEFUL)
def test_the_outbox_is_sent_first_and_byte_for_byte(release, upgraded, stage):
    waiting = saved_outbox(release, stage)
    assert waiting.keys() & {"sentences", "stories"}
    for topic, values in waiting.items():
        sent = upgraded.installation.values(topic)[len(saved_records(release, topic)) :]
        assert sent[: len(values)] == values


def test_a_story_has_the_id_that_the_release_gave_its_first_sentence(release, upgraded):
    passages = [p for p in saved(release, "sentences") if "sentence" in p]
    given = {passage["sentence"]["start"]: passage["source"]["id"] for passage in passages}
    begun = [story for story in upgraded.stories if story["start"] in given]
    assert [story["id"] for story in begun] == [given[story["start"]] for story in begun]
    published = len(saved(release, "stories")) + len(saved_outbox(release, "summary")["stories"])
    assert len(begun) > published


def test_a_replay_of_the_old_segments_keeps_the_ids(upgraded):
    printed = upgraded.installation.run("replay", "--channel", upgraded.channel, "--dry-run")
    again = [json.loads(line) for line in printed.splitlines()]
    assert spoken(again) == spoken(upgraded.stories)
    first, second = by_first_letter(upgraded.stories), by_first_letter(again)
    for place in first.keys() & second.keys():
        assert first[place] == second[place]
    assert again[0]["revision"] == 1


def test_a_segment_that_the_release_had_seen_is_still_a_repeat(release, upgraded):
    [*_, last] = saved_records(release, "segments")
    before = upgraded.installation.end("sentences")
    upgraded.installation.send("segments", last["key"], last["value"])
    until(lambda: upgraded.worker.metric("jianbao_notices_total", kind="repeat"))
    assert upgraded.installation.end("sentences") == before


def test_the_collection_holds_the_old_documents(release, upgraded):
    waiting = map(json.loads, saved_outbox(release, "summary")["collection"])
    old = [*saved(release, "collection"), *waiting]
    assert {document["kind"] for document in old} == {"news", "story"}
    listed = upgraded.installation.run("collection", "list").splitlines()
    assert listed[: len(old)] == ["{id}\t{kind}\t{title}".format(**document) for document in old]
    until(lambda: upgraded.worker.metric("jianbao_collection_documents") >= len(listed))


@pytest.mark.parametrize(
    ("topic", "flags"), [("drafts", ["--drafts"]), ("alerts", ["--alerts"]), ("stories", [])]
)
def test_tail_prints_the_old_messages_whole(release, upgraded, topic, flags):
    command = ["tail", "--json", "--from-start", "--count", 1, *flags]
    printed = json.loads(upgraded.installation.run(*command))
    assert holds(printed, saved(release, topic)[0])


def test_a_dead_letter_is_listed_and_becomes_a_story(release, upgraded):
    [letter] = saved(release, "dead-letters")
    assert holds(json.loads(upgraded.installation.run("dead-letters", "--json")), letter)
    segment = Segment(**json.loads(upgraded.installation.run("dead-letters", "--values")))
    upgraded.installation.run("dead-letters", "--resend")
    [story] = upgraded.installation.site.heard([segment])
    assert datetime.fromisoformat(story["time"]).timestamp() == letter["timestamp"]


def test_the_workers_metrics_and_probes_are_as_released(release, upgraded):
    released = read_json(release / "surface.json")["metrics"]
    assert surface.broken(released, surface.metrics(upgraded.worker)) == []
