"""A story says which alerts are its own, and its id follows from its own input."""

import json
from pathlib import Path

import msgspec
import pytest

from jianbao import Alert, Options, Pipeline, Segment, Story, read_transcript
from jianbao.base.messages import Passage, Removed, Sentence, Source
from jianbao.config.files import open_config
from jianbao.core.stage import Context
from jianbao.core.summary import SummaryStage
from jianbao.nlp.collection.store import Collection
from tests.conftest import ROOT

WATCHED = ROOT / "examples/watch-list.txt"


@pytest.fixture(scope="module")
def summarized():
    """The stories and alerts of some passages, with the state stored and loaded after each."""
    options = Options(engine="classic", watch_list=WATCHED)
    stage = SummaryStage(options)
    context = Context(open_config(options).latest(), Collection(options).snapshot())

    def run(passages, on_store=lambda packed: packed):
        stored, outputs = {}, []
        for number, passage in enumerate(passages, 1):
            passage.number, passage.source = number, Source(f"source {number}")
            state = stage.new_state(stored)
            outputs += stage.step(state, [passage], context)
            stored = {
                field: on_store(value) if field.startswith("channel:") else value
                for field, value in state.take_changes().items()
                if value
            }
        alerts = {alert.id: alert for alert in outputs if isinstance(alert, Alert)}
        assert len(alerts) == sum(isinstance(output, Alert) for output in outputs)
        return [story for story in outputs if isinstance(story, Story)], alerts

    return run


def said(text):
    return Passage("c", 0, sentence=Sentence(text, tokens=[*text], pos=["n"] * len(text)))


def without_alerts(packed):
    """An open story as the releases stored it."""
    fields = msgspec.msgpack.decode(packed)
    return msgspec.msgpack.encode({k: v for k, v in fields.items() if k != "alerts"})


@pytest.mark.parametrize("on_store", [lambda packed: packed, without_alerts], ids=["new", "old"])
def test_an_alert_is_on_its_own_sentence_though_that_is_carried(summarized, on_store):
    passages = [
        said("周明远说。"),
        Passage("c", 0, removed=Removed("[音乐]", "sound")),
        said("对。"),
        said("周明远说。"),
        said("今天下雨。"),
        said("到场的有周明。"),
        said("远处有人。"),
        Passage("c", 0, closed_by="subject", carried=3),
        said("周明远说。"),
        Passage("c", 0, closed_by="end"),
    ]
    stories, alerts = summarized(passages, on_store)
    assert [[(a.sentence, alerts[a.id].sentence) for a in s.alerts] for s in stories] == [
        [(0, "周明远说。"), (2, "周明远说。")],
        [(1, "到场的有周明。远处有人。"), (3, "周明远说。")],
    ]
    assert [alert.id for story in stories for alert in story.alerts] == list(alerts)


def test_other_channels_and_partial_results_change_no_id():
    def ids(noise):
        alerts = []
        pipeline = Pipeline(engine="classic", watch_list=WATCHED, on_alert=alerts.append)
        stories = []
        for segment in read_transcript(ROOT / "examples/newscast.jsonl"):
            for each in [*noise(segment), segment]:
                stories += pipeline.feed(each)
        stories = [story for story in stories + pipeline.flush() if story.channel != "other"]
        assert [a.id for story in stories for a in story.alerts] == [a.id for a in alerts] != []
        return [message.id for message in (*stories, *alerts)]

    def noise(segment):
        return [Segment("other", "天晴"), Segment(segment.channel, "今天", final=False)]

    assert ids(noise) == ids(lambda segment: [])


def test_the_same_words_twice_and_other_words_have_other_ids(stories):
    found = stories(*({"text": text, "boundary": "story"} for text in ("天晴", "天晴", "下雨")))
    assert len({story.id for story in found}) == 3


def test_a_files_place_among_the_arguments_changes_no_id(jianbao, tmp_path):
    first, second = tmp_path / "news.txt", tmp_path / "other" / "news.txt"
    second.parent.mkdir()
    first.write_text("周明远今天到青川大学讲课", "utf-8")
    second.write_text("图书馆下周起延长开放时间", "utf-8")

    def ids(*files: Path):
        ran = jianbao("run", *files, "--engine", "classic", "--json", "--watch-list", WATCHED)
        return [json.loads(line)["id"] for line in ran.stdout.splitlines()]

    forward, backward = ids(first, second), ids(second, first)
    assert len(set(forward)) == len(forward) >= 2 and set(forward) == set(backward)
