"""An address is told of an airing once, and of every other airing too."""

import pytest
from msgspec.structs import replace

from jianbao.base.messages import Alert, Sentence, Story, StoryAlert
from jianbao.runtime.notifying import open_notifier
from jianbao.runtime.sink_settings import NotifySettings
from tests.runtime.kafka.site import PATIENCE, until

NAME, EVENING = "周明远", "2026-03-02T19:00:00+08:00"
OPENING = "各位观众晚上好，我是周明远。"
BRIDGE = [OPENING, "青云大桥今天上午正式通车。", "大桥全长三点二公里，总投资八十二亿元。"]
LATER = "下周将开通三条公交线路，周明远表示车程将缩短一半。"
SNOW = [OPENING, "云岭县今晚将有大雪。", "山区中小学明天停课一天，请市民注意保暖。"]


def airing(texts, id="a", channel="city", time=None, **fields):
    """A story's alerts, and then the story."""
    alerts = {
        number: Alert(
            id=f"{id}{number}",
            channel=channel,
            time=time,
            name=NAME,
            heard=NAME,
            match="name",
            sentence=text,
            span=(text.index(NAME), text.index(NAME) + len(NAME)),
        )
        for number, text in enumerate(texts)
        if NAME in text
    }
    story = Story(
        id=id,
        channel=channel,
        time=time,
        start=0,
        end=30,
        closed_by="end",
        models="",
        headline="",
        summary="",
        selected=[],
        keywords=[],
        names=[],
        removed=[],
        sentences=[Sentence(text) for text in texts],
        alerts=[StoryAlert(alert.id, number) for number, alert in alerts.items()],
    )
    return [*alerts.values(), replace(story, **fields)]


@pytest.fixture
def run(stand_in, tmp_path):
    """A local run of some inputs. It returns the sentences that the address was told of."""

    def told(*inputs, outbox=tmp_path / "outbox.db", before_end=lambda notifier: None):
        sent = len(stand_in.requests)
        notifier = open_notifier(NotifySettings(notify=[stand_in.url], outbox=str(outbox)), None)
        for messages in inputs:
            notifier.set_status("reading")
            for message in messages:
                notifier.write(message)
                notifier.flush()
        before_end(notifier)
        notifier.finish(PATIENCE)
        return [a["sentence"] for r in stand_in.requests[sent:] for a in r.json["alerts"]]

    return told


def test_the_same_airing_is_told_once_on_each_database(run, place, caplog):
    assert run(airing(BRIDGE), outbox=place) == [OPENING]
    assert run(airing(BRIDGE), outbox=place) == []
    assert "not sent again: 1" in caplog.text


@pytest.mark.parametrize("time", [None, EVENING])
@pytest.mark.parametrize(
    "again",
    [
        BRIDGE,
        ["各位观众晚上好。", "我是周明远，青云大桥今天上午正式通车。", BRIDGE[2]],
        [OPENING, BRIDGE[1].replace("青云", "清云"), BRIDGE[2]],
        BRIDGE[:2],
    ],
    ids=["same", "other marks", "a slip", "another break"],
)
def test_an_airing_that_has_changed_a_little_is_not_told_again(run, again, time):
    assert run(airing(BRIDGE, time=time)) == [OPENING]
    assert run(airing(again, "b", time=time)) == []


def test_a_run_that_was_stopped_leaves_the_rest_to_be_told(run):
    assert run(airing(BRIDGE)) == [OPENING]
    assert run(airing([*BRIDGE, LATER, OPENING])) == [LATER, OPENING]


def test_a_run_that_was_killed_before_its_story_ended_is_not_told_again(run):
    assert run(airing(BRIDGE)[:-1]) == [OPENING]
    assert run(airing(BRIDGE)) == []


@pytest.mark.parametrize(
    "other",
    [
        airing(SNOW),
        airing(BRIDGE, channel="county"),
        airing(BRIDGE, start=900, end=930),
        airing(BRIDGE, "b")[:-1],
    ],
    ids=["another day's", "another channel", "another place in the file", "no story"],
)
def test_in_doubt_it_is_told(run, other):
    assert run(airing(BRIDGE), other) == [OPENING, OPENING]


def test_two_airings_that_open_alike_get_messages_with_their_own_ids(run, stand_in):
    assert run(airing(BRIDGE)) == run(airing(SNOW)) == [OPENING]
    assert len({request.json["id"] for request in stand_in.requests}) == 2


def test_a_later_airing_of_the_same_words_is_told(run):
    assert run(airing(BRIDGE, time=EVENING)) == [OPENING]
    assert run(airing(BRIDGE, time=EVENING.replace("19", "22"))) == [OPENING]


@pytest.mark.parametrize(
    ("time", "seq"), [(EVENING.replace("00+", "05+"), None), (EVENING, (3, 5))], ids=["time", "seq"]
)
def test_the_same_words_that_are_fed_on_at_full_speed_are_told(run, time, seq):
    untimed = {"start": None, "end": None}
    assert run(airing(BRIDGE, time=EVENING, seq=(0, 2), **untimed)) == [OPENING]
    assert run(airing(BRIDGE, "b", time=time, seq=seq, **untimed)) == [OPENING]


def test_a_story_may_come_before_its_alert(run):
    assert run(airing(BRIDGE, time=EVENING)) == [OPENING]
    assert run(airing(BRIDGE, "b", time=EVENING)[::-1]) == []


def test_only_a_lookalike_waits_for_its_story(run, stand_in):
    run(airing(BRIDGE))
    lookalike, story = airing(SNOW)
    fresh = replace(airing([LATER], "b")[0], channel="county")

    def live(notifier):
        notifier.hold(0)
        until(lambda: len(stand_in.requests) == 2)
        notifier.write(story)
        notifier.flush()
        until(lambda: len(stand_in.requests) == 3)

    assert run([lookalike, fresh], before_end=live) == [LATER, OPENING]


def test_a_message_shows_its_storys_review_and_figures_in_digits(run, stand_in):
    run(
        airing(["周明远说，产量增长百分之十二。"], review=["headline", "marks"]),
        airing(SNOW, "b", "county"),
    )
    marked, clean = (request.json for request in stand_in.requests)
    assert "增长12%" in marked["text"] and "所在报道需复核：标题、标点" in marked["text"]
    assert (marked["review"], clean["review"]) == (["headline", "marks"], [])
    assert "复核" not in clean["text"]


def test_a_file_that_is_run_again_with_another_engine_sends_nothing(jianbao, stand_in, tmp_path):
    command = ["run", "examples/newscast.jsonl", "--watch-list", "examples/watch-list.txt"]
    command += ["--notify", stand_in.url, "--outbox", tmp_path / "outbox.db"]
    assert jianbao(*command, "--engine", "classic").returncode == 0
    sent, again = len(stand_in.requests), jianbao(*command)
    assert sent and len(stand_in.requests) == sent
    assert again.returncode == 0 and "not sent again" in again.stderr
