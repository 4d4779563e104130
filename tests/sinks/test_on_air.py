"""What is still on air."""

from msgspec.structs import replace

from jianbao.base.messages import Draft, Segment
from jianbao.sinks import on_air
from jianbao.sinks.on_air import OnAir
from tests.sinks.news import SNOW, TEA, story

BARE = TEA.replace("，", "").replace("。", "")


def draft(id, number):
    return Draft(id=id, number=number, channel="city", headline="", summary="", names=[])


def heard(*messages, idle_seconds=60):
    sink = OnAir(idle_seconds)
    for each in messages:
        sink.write_segment(each) if isinstance(each, Segment) else sink.write(each)
    return sink


def words(*messages):
    return [(each.text, each.partial) for each in heard(*messages).speech()]


def test_the_words_after_a_storys_end_stay():
    segments = [Segment("city", BARE[:9]), Segment("city", BARE[9:] + "明天停水")]
    assert words(*segments, story("tea", TEA)) == [("明天停水", "")]


def test_a_story_that_comes_before_its_words_takes_them():
    assert words(story("tea", TEA), Segment("city", BARE[:9]), Segment("city", BARE[9:])) == []


def test_the_same_input_again_leaves_nothing():
    tea, said = story("tea", TEA), Segment("city", BARE)
    assert words(said, tea, said, tea) == []


def test_resent_segments_and_an_unfinished_partial_go_with_the_story():
    first, second = Segment("city", BARE[:9], seq=1), Segment("city", BARE[9:], seq=2)
    partial, tea = Segment("city", "明天", final=False), story("tea", TEA, seq=(1, 2))
    assert words(first, first, partial) == [(BARE[:9], "明天")]
    assert words(first, second, first, partial, tea, second) == []


def test_a_partial_that_nothing_follows_goes_after_the_idle_time():
    assert heard(Segment("city", "明天", final=False), idle_seconds=-1).speech() == []


def test_the_newest_draft_shows_until_its_story_whichever_comes_first():
    snow = story("snow", SNOW)
    assert [each.draft.number for each in heard(draft("snow", 2), draft("snow", 1)).speech()] == [2]
    assert heard(draft("snow", 1), snow).speech() == heard(snow, draft("snow", 1)).speech() == []
    assert heard(draft("next", 1), replace(snow, revision=1)).speech()[0].draft.id == "next"


def test_the_channels_are_bounded(monkeypatch):
    monkeypatch.setattr(on_air, "MOST_CHANNELS", 2)
    sink = heard(*(Segment(name, "你好") for name in "abac"))
    assert [each.channel for each in sink.speech()] == ["a", "c"]
