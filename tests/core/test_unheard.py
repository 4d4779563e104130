"""A voice that gave no words, on its way from a segment to its story."""

import json

import pytest

from jianbao import Pipeline, Segment
from jianbao.base.messages import Unheard

BRIDGE = {"text": "青云大桥今天正式通车全长三点二公里", "start": 0, "end": 4}
BUSES = "两条公交线路明天起经过青云大桥"


def unheard(start, end):
    return {"text": "", "unheard": True, "start": start, "end": end}


def buses(start):
    return {"text": BUSES, "start": start, "end": start + 4}


def test_a_long_stretch_ends_the_sentence_but_is_no_pause(stories):
    assert len(stories(BRIDGE, buses(14))) == 2
    [story] = stories(BRIDGE, unheard(4, 14), buses(14))
    assert (story.unheard, story.removed) == ([Unheard(4, 14)], [])
    assert "unheard" in story.review
    assert [(s.start, s.end) for s in story.sentences] == [(0, 4), (14, 18)]


@pytest.mark.parametrize(("start", "owner"), [(4, 0), (28, 1)])
def test_it_goes_with_the_story_that_it_touches(stories, start, owner):
    found = stories(BRIDGE, unheard(start, start + 2), buses(30))
    assert [bool(story.unheard) for story in found] == [owner == 0, owner == 1]
    assert ["unheard" in story.review for story in found] == [owner == 0, owner == 1]
    assert found[owner].start <= start and start + 2 <= found[owner].end


def test_with_no_words_at_all_it_is_a_story_of_its_own(stories):
    first, second = stories(unheard(1, 3), unheard(3.5, 6), unheard(60, 61))
    assert (first.kind, first.sentences, first.review) == ("sound", [], ["unheard"])
    assert first.unheard == [Unheard(1, 3), Unheard(3.5, 6)] and second.unheard == [Unheard(60, 61)]
    assert first.id != second.id


def test_a_channel_that_is_never_heard_holds_a_bounded_state():
    pipeline = Pipeline(engine="classic")
    segments = (Segment("radio", **unheard(at, at + 1)) for at in range(2500))
    found = [story for segment in segments for story in pipeline.feed(segment)]
    assert found and len(pipeline.open_channels["radio"].buffer.timings) == 1
    assert sum(len(story.unheard) for story in found + pipeline.flush()) == 2500


def test_a_file_of_segments_shows_it_and_stores_it_once(jianbao, tmp_path):
    lines = [BRIDGE, unheard(4, 9), unheard(70, 72)]
    path, archive = tmp_path / "radio.jsonl", ("--archive", tmp_path / "news.db")
    path.write_text("".join(json.dumps({"channel": "radio", **line}) + "\n" for line in lines))
    for _ in range(2):
        printed = jianbao("run", path, *archive, "--engine", "classic").stdout
    assert "未识别：00:00:04–00:00:09" in printed and "未识别：00:01:10–00:01:12" in printed
    found = jianbao("search", *archive, "--review", "unheard", "--json").stdout.splitlines()
    assert sorted(json.loads(line)["unheard"][0]["start"] for line in found) == [4, 70]
