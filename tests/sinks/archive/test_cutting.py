"""Sentences, joins, splits, removals and events: what follows them, and the way back."""

import random
from functools import cache

import pytest
from msgspec.structs import replace

from jianbao import Pipeline, Segment
from jianbao.base.errors import InputError
from jianbao.base.messages import Unheard
from jianbao.base.options import Options
from jianbao.ml.events.scorer import open_event_scorer
from jianbao.runtime.sinks import reteller
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter
from jianbao.sinks.formats.subtitles import story_subtitles
from jianbao.text.display import shown
from tests.sinks.news import BRIDGE, BRIDGE_AGAIN, TEA, alert, story

ADVERT = "买好茶就来山泉茶庄。门店就在火车站对面。"
RAIN = "今天夜里全省有大雨。山区要防范滑坡。明天下午雨势减弱。"
_RETELLER = reteller(Options(engine="classic"))


@cache
def _bulletin(texts):
    pipeline, stories = Pipeline(engine="classic", stories="given", freeze_collection=True), []
    at = 0
    for text in texts:
        time = f"2026-03-02T19:{at // 240:02}:{at // 4 % 60:02}+08:00"
        timed = {"start": at / 4, "end": (at := at + len(text)) / 4, "time": time}
        stories += pipeline.feed(Segment("city", text, boundary="story", **timed))
    return stories


def bulletin(*texts, ids="abcd"):
    made = _bulletin(texts or (BRIDGE, TEA + ADVERT, RAIN))
    return [replace(each, id=id) for each, id in zip(made, ids, strict=False)]


@pytest.fixture
def archive(place):
    archive = Archive(place, scorer=open_event_scorer(), reteller=_RETELLER)
    yield archive
    archive.database.close()


class Mirror:
    """A copy that is kept by the feed of changes alone."""

    def __init__(self, archive):
        self.archive, self.cursor, self.stories = archive, "", {}

    def texts(self):
        """Each story's text in air order, once all that the archive says of them agrees."""
        page = self.archive.changes(self.cursor, 500)
        self.cursor = page.next
        self.stories |= {change.id: (change.story, change.event) for change in page.changes}
        entries = [entry for entry, _ in self.archive.search(Filter())][::-1]
        kept = {id: each for id, each in self.stories.items() if each[0]}
        assert kept == {entry.story.id: (entry.corrected(), entry.event) for entry in entries}
        digest = self.archive.digest(Filter(since=0), None)
        assert digest.stories + digest.other_stories == len(entries)
        assert sum(count for _, count in self.archive.channels()) == len(entries)
        said = (entry.corrected().sentences for entry in entries)
        return ["".join(shown(s, digits=False).text for s in own) for own in said]


@pytest.fixture
def texts(archive):
    """Stores a bulletin with one alert, and gives its mirror's reading."""
    stories = bulletin()
    archive.store_run([alert(stories[1], "山泉茶庄"), *stories], {}, True)
    mirror = Mirror(archive)
    assert mirror.texts() == [BRIDGE, TEA + ADVERT, RAIN]
    return mirror.texts


def retype(archive, id, number, old, new, version=None):
    text = shown(archive.entry(id).corrected().sentences[number]).text.replace(old, new)
    return archive.correct(id, [("sentence", str(number), text)], version)


def alerts(archive):
    return [(kept.story, kept.sentence) for kept in archive.alerts(Filter(), 10)[0]]


def test_search_subtitles_and_the_summary_follow_a_sentence(archive, texts, found):
    came = archive.entry("c").story
    entry = retype(archive, "c", 0, "大雨", "暴雨")
    assert texts()[2] == RAIN.replace("大雨", "暴雨") and entry.story == came
    assert (found("暴雨"), found("大雨")) == (["c"], [])
    assert "暴雨" in entry.corrected().display.summary
    assert "暴雨" in story_subtitles(entry.corrected(), True, 16)
    assert entry.corrections[0].was == came.sentences[0].text
    with pytest.raises(InputError, match="somebody else has changed the sentence"):
        retype(archive, "c", 0, "全省", "全市", version=0)
    retype(archive, "c", 1, "滑坡", "山洪", version=0)
    assert archive.restore("c", 0).corrected() == came and found("暴雨") == []
    for number, text, cause in (("3", "有雨。", "no sentence '3'"), ("0", "。", "needs a letter")):
        with pytest.raises(InputError, match=cause):
            archive.correct("c", [("sentence", number, text)])


def test_a_join_keeps_corrections_and_alerts_and_is_undone_exactly(archive, texts, found):
    came = [archive.entry(id) for id in "abc"]
    retype(archive, "b", 1, "稳定", "平稳")
    with pytest.raises(InputError, match="follow one another"):
        archive.join("a", "c")
    joined = archive.join("b", "a")
    assert texts() == [BRIDGE + (TEA + ADVERT).replace("稳定", "平稳"), RAIN]
    assert (joined.story.id, joined.story.start, joined.story.end) == ("a", 0, came[1].story.end)
    assert found("大桥 平稳") == ["a"] == [archive.entry("b").story.id]
    assert alerts(archive) == [("a", 5)] and joined.story.alerts[0].sentence == 5
    with pytest.raises(InputError, match="joined the story to another"):
        archive.correct("b", [("sentence", "0", "不是这一句。")])
    archive.join("a", "c")
    retype(archive, "a", 7, "大雨", "暴雨")
    archive.restore("a", 0)
    now = [archive.entry(id) for id in "abc"]
    assert [(e.story, e.event) for e in now] == [(e.story, e.event) for e in came]
    assert texts() == [BRIDGE, (TEA + ADVERT).replace("稳定", "平稳"), RAIN.replace("大雨", "暴雨")]
    assert alerts(archive) == [("b", 2)]


def test_a_split_gives_each_part_its_own_headline_times_and_alerts(archive, texts):
    came = archive.correct("b", [("headline", "", "山泉茶庄的门店")]).story
    tea, advert = archive.split("b", 2)
    assert texts() == [BRIDGE, TEA, ADVERT, RAIN] and alerts(archive) == [(advert.story.id, 0)]
    assert advert.corrected().display.headline == "山泉茶庄的门店" and not tea.is_edited("headline")
    assert "茶庄" not in tea.story.summary and "云岭" not in advert.story.summary
    assert (tea.story.end, advert.story.start) == (came.sentences[1].end, came.sentences[2].start)
    assert advert.aired - tea.aired == pytest.approx(advert.story.start - tea.story.start, abs=0.01)
    assert None not in (tea.event, advert.event) and tea.event != advert.event
    for sentence, version, cause in ((0, None, "but its first"), (1, 1, "somebody else")):
        with pytest.raises(InputError, match=cause):
            archive.split("b", sentence, version)
    assert archive.join("b", advert.story.id).story == came
    archive.restore("b", 2)
    assert texts()[2] == ADVERT and archive.entry(advert.story.id).story.id == advert.story.id


def test_an_unheard_stretch_stays_with_the_speech_around_it(archive):
    whole = bulletin()[1]
    stretch = Unheard(whole.end - 1, whole.end)
    archive.store([replace(whole, unheard=[stretch], review=["unheard"])])
    parts = [(e.story.unheard, "unheard" in e.story.review) for e in archive.split("b", 2)]
    assert parts == [([], False), ([stretch], True)]


def test_a_removed_story_is_nowhere_until_it_is_brought_back(archive, texts):
    archive.correct("b", [("removed", "", "yes")])
    assert texts() == [BRIDGE, RAIN] and alerts(archive) == [] and archive.entry("b") is None
    assert [entry.story.id for entry in archive.removed(10)] == ["b"]
    archive.store(bulletin())  # as Kafka may send it again
    assert [each and each.story.id for each in archive.neighbours(archive.entry("a"))] == [
        None,
        "c",
    ]
    archive.restore("b", 0)
    assert len(texts()) == 3 and alerts(archive) == [("b", 2)] and archive.removed(10) == []


def test_a_story_leaves_an_event_and_joins_another(archive, texts, found):
    archive.store([story("again", BRIDGE_AGAIN, "county", "2026-03-02T20:30:00+08:00")])
    bridge, rain = archive.entry("a").event, archive.entry("c").event
    assert found(event=bridge) == ["again", "a"]
    alone = archive.correct("a", [("event", "", "own")]).event
    assert (found(event=bridge), found(event=alone)) == (["again"], ["a"])
    archive.correct("a", [("event", "", str(rain))])
    archive.store([replace(bulletin()[0], revision=1)])
    assert found(event=rain) == ["c", "a"] and len(texts()) == 4
    with pytest.raises(InputError, match="no event 999"):
        archive.correct("a", [("event", "", "999")])
    assert archive.restore("a", 0).event == bridge


@pytest.mark.parametrize(
    "again",
    [
        (BRIDGE, TEA + ADVERT, RAIN),
        (BRIDGE, TEA, ADVERT, RAIN.replace("大雨。", "大雨，")),
        (BRIDGE + TEA, ADVERT + RAIN),
    ],
    ids=["the same", "more breaks", "other breaks"],
)
def test_cuts_hold_when_the_airing_is_given_again(archive, texts, again):
    retype(archive, "c", 1, "滑坡", "山洪")
    archive.correct(archive.split("b", 2)[1].story.id, [("removed", "", "yes")])
    archive.correct(archive.join("b", "c").story.id, [("headline", "", "茶叶与大雨")])
    archive.store_run(bulletin(*again, ids="wxyz"), {}, True)
    assert [text.replace("大雨，", "大雨。") for text in texts()] == [
        BRIDGE,
        TEA + RAIN.replace("滑坡", "山洪"),
    ]
    [(joined, _)] = archive.search(Filter("茶农"))
    assert joined.corrected().display.headline == "茶叶与大雨" and len(archive.removed(9)) == 1


def test_a_drop_takes_a_joined_story_whole(archive, texts):
    archive.join("a", "b")
    advert = archive.split("a", 5)[1]
    loss = archive.loss([], advert.aired)
    assert (loss.stories, loss.stories_kept) == (1, 2) and archive.drop(loss.scope) == 1
    assert texts() == [ADVERT, RAIN] and archive.entry("b") is None
    archive.join(advert.story.id, "c")
    assert texts() == [ADVERT + RAIN]
    archive.correct(advert.story.id, [("removed", "", "yes")])
    assert archive.drop(archive.loss(["city"], None).scope) == 1
    assert texts() == archive.removed(9) == []


def test_no_run_of_edits_loses_or_doubles_a_sentence(archive, texts):
    chance = random.Random(1)
    for step in range(24):
        entry = chance.choice([entry for entry, _ in archive.search(Filter())])
        id, size, (_, after) = entry.story.id, len(entry.story.sentences), archive.neighbours(entry)
        if step % 3 == 2:
            archive.restore(id, chance.randint(0, entry.version))
        elif size > 1 and (not after or chance.random() < 0.5):
            archive.split(id, chance.randrange(1, size))
        elif after:
            archive.join(id, after.story.id)
        assert "".join(texts()) == BRIDGE + TEA + ADVERT + RAIN
        [(holder, number)] = alerts(archive)
        assert "山泉茶庄" in archive.entry(holder).story.sentences[number].text
