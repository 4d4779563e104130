"""A replay whose breaks have moved withdraws what it replaces, and loses no word."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jianbao import Pipeline, Segment
from jianbao.runtime.kafka.records import Record, read_arrival
from jianbao.runtime.kafka.replacements import latest_revisions
from jianbao.runtime.kafka.replay import Replay, ReplayRange, revised
from tests.runtime.kafka.site import letters

NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)
LINES = [
    "天晴了。",
    "[音乐]",
    "桥通车了。",
    "港口开放。",
    "学校放假。",
    "菜价降了。",
    "车站很忙。",
    "球队赢了。",
]
breaks = st.sets(st.integers(0, len(LINES) - 2)).map(lambda some: {*some, len(LINES) - 1})


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(engine="classic", freeze_collection=True, stories="given", summarizer="lead")


def records(ends):
    """The same records each time, but for the boundaries, which stand in for another model."""
    segments = [
        Segment("c", text, boundary="story" if n in ends else None) for n, text in enumerate(LINES)
    ]
    return [
        Record("t", 0, n, int(NOON.timestamp() + n) * 1000, b"c", msgspec.json.encode(segment))
        for n, segment in enumerate(segments)
    ]


def first_sent(pipeline, ends):
    return [story for record in records(ends) for story in pipeline.take(read_arrival(record))]


def replayed(pipeline, topic, ends, span):
    sent = latest_revisions(topic)
    player = Replay(pipeline, span, 60, sent)
    stories = list(revised(sent, player.stories(records(ends), NOON.timestamp() + len(LINES))))
    pipeline.flush()
    return stories


def standing(topic):
    """What a consumer keeps, if it follows docs/messages.md."""
    kept = {}
    for story in topic:
        kept = {id: each for id, each in kept.items() if id not in story.replaces}
        kept[story.id] = story
    return sorted(kept.values(), key=lambda story: story.time)


def words(stories):
    return letters("".join(sentence.text for story in stories for sentence in story.sentences))


SAID = letters("".join(LINES).replace("[音乐]", ""))


@settings(max_examples=25)
@given(breaks, breaks, breaks, st.integers(1, len(LINES)))
def test_every_word_stands_once_after_any_replays(pipeline, first, second, third, until):
    topic = first_sent(pipeline, first)
    topic += replayed(pipeline, topic, second, ReplayRange(until=NOON + timedelta(seconds=until)))
    assert words(standing(topic)) == SAID
    again = replayed(pipeline, topic, third, ReplayRange())
    assert standing(topic + again) == again and words(again) == SAID


def test_breaks_that_stay_withdraw_nothing(pipeline):
    topic = first_sent(pipeline, {2, 4, 7})
    again = replayed(pipeline, topic, {2, 4, 7}, ReplayRange())
    assert [(s.id, s.revision, s.replaces) for s in again] == [(s.id, 1, []) for s in topic]


def test_a_story_before_the_span_is_sent_if_it_takes_words_from_one_inside(pipeline):
    topic = first_sent(pipeline, {2, 7})
    again = replayed(pipeline, topic, {4, 7}, ReplayRange(since=NOON + timedelta(seconds=3)))
    assert [story.replaces for story in again] == [[topic[1].id]] * 2
    assert [story.split_from for story in again] == [None, topic[1].id]
    assert words(standing(topic + again)) == SAID


def test_a_story_whose_end_is_not_replayed_stands(pipeline):
    topic = first_sent(pipeline, {2, 7})
    again = replayed(pipeline, topic, {2, 4}, ReplayRange())
    assert [story.id for story in again] == [topic[0].id]
