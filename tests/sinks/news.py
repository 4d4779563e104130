"""Invented news, as the sinks get it."""

from functools import cache

from msgspec.structs import replace

from devtools.services import ROOT
from jianbao import Pipeline, Segment
from jianbao.base.digests import story_digest
from jianbao.base.messages import Alert, StoryAlert, Written

BRIDGE = (
    "青云大桥今天上午正式通车。大桥全长三点二公里，总投资八十二亿元。"
    "青川市交通运输局局长周明远表示，两地车程将缩短一半。"
)
BRIDGE_AGAIN = "总投资八十二亿元的青云大桥今天正式通车。周明远说，大桥通车后两地车程缩短一半。"
SNOW = "雲嶺縣今晚將有大雪。山區中小學明天停課一天，氣象台提醒市民注意保暖。"
TEA = "云岭县茶叶产量同比增长百分之十二。茶农收入没有下降，茶叶价格保持稳定。"


@cache
def _heard(text, speaker):
    pipeline = Pipeline(
        engine="classic",
        stories="given",
        freeze_collection=True,
        word_list=ROOT / "examples" / "word-list.txt",
    )
    segment = Segment("news", text, start=10, end=40, speaker=speaker, boundary="story")
    return pipeline.feed(segment)[0]


def story(id, text, channel="city", time="2026-03-02T19:00:00+08:00", speaker=None, **fields):
    return replace(_heard(text, speaker), id=id, channel=channel, time=time, **fields)


def alert(story, name, heard=None):
    """The alert for the first sentence of a story that has a name. The story then names it."""
    heard = heard or name
    sentence = next(each for each in story.sentences if heard in each.text)
    at = sentence.text.index(heard)
    raised = StoryAlert(f"{story.id}-{name}", story.sentences.index(sentence))
    story.alerts = story.alerts + [raised] * (raised not in story.alerts)
    return Alert(
        id=raised.id,
        channel=story.channel,
        run=story.run,
        start=sentence.start,
        end=sentence.end,
        time=story.time,
        name=name,
        heard=heard,
        match="name" if heard == name else "alias",
        sentence=sentence.text,
        span=(at, at + len(heard)),
    )


def written(story, headline, summary):
    return Written(
        id=story.id,
        channel=story.channel,
        source=story_digest(story),
        model="a-model",
        headline=headline,
        summary=summary,
    )
