"""Which stories are marked for a person, and what a summary never does. The news is invented."""

import pytest

from jianbao.nlp.summary.review import doubts
from jianbao.nlp.summary.summarizer import Summarizer, Summary

CLEAR = "国务院总理周明远今天在北京会见北岛国总统林达双方就深化两国经贸合作交换了意见"
TALK = (
    "嗯那个大家好啊我觉得就是这个咖啡吧其实它的烘焙是很有讲究的然后你比如说浅度烘焙的咖啡豆呢"
    "它就是会酸一点对吧然后我上次去云南的时候啊那个庄园的老板就跟我说你别看这个咖啡豆小"
    "其实它的处理法有好多种然后我就问他那水洗和日晒到底有什么区别呢他就笑了"
)


def test_a_plain_story_goes_out_untouched(stories):
    [story] = stories(CLEAR, stories="given")
    assert story.review == []


def test_words_in_no_order_are_marked(stories, engine):
    [story] = stories(
        "的通车在了大桥一半而缩短把正式两地其青云车程于", stories="given", engine=engine
    )
    assert "headline" in story.review


def test_talk_is_marked_and_headed_by_its_subject(stories, engine):
    [story] = stories(TALK, stories="given", engine=engine)
    assert story.review == ["talk"]
    assert "咖啡" in story.headline and not story.headline.startswith(("嗯", "那个"))


def test_a_story_whose_model_failed_is_marked(stories, monkeypatch):
    monkeypatch.setattr(Summarizer, "summarize", None)
    [story] = stories(CLEAR, stories="given")
    assert story.review == ["degraded"] and story.headline


@pytest.mark.parametrize(
    ("chances", "reasons"),
    [
        ((0.95, 0.95, 0.9), []),
        ((0.3, 0.99, 0.9), ["headline"]),
        ((0.99, 0.3, 0.1), ["marks"]),
        ((0.3, 0.3, 0.9), ["headline", "summary"]),
    ],
)
def test_each_doubt_is_named(chances, reasons):
    assert doubts(Summary("", "", [], [], *chances)) == reasons


@pytest.mark.parametrize("mark", ["", "，", "。"])
def test_a_call_that_is_repeated_is_summarized_once_at_most(stories, engine, mark):
    calls = [f"请大家在门{side}排队等候{mark}" for side in "口外前边" * 3]
    lines = ["青川市今天开始发放春节消费券", *calls, "首批消费券已在一小时内领完"]
    [story] = stories(*lines, stories="given", engine=engine)
    assert "消费券" in story.summary and story.summary.count("排队等候") <= 1
