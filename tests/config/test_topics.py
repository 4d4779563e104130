"""The topics file, and the alerts that topics raise."""

import pytest

from jianbao import Pipeline, Segment
from jianbao.base.errors import InputError
from jianbao.config.topics import Topic, parse_topics


def test_topics_keep_their_order_and_a_later_one_of_a_name_counts():
    file = """["贸易"]\nsearch = '关税 -招聘'\n["芯片"]\nsearch = '芯片'\nchannels = "city" """
    topics = parse_topics(file, "t.toml", """["貿易"]\nsearch = '出口'\nalerts = false""")
    assert [*topics] == [Topic("貿易", "出口", alerts=False), Topic("芯片", "芯片", ("city",))]
    with pytest.raises(InputError, match="no topic '天气'; there are 貿易, 芯片"):
        topics.named("天气")


@pytest.mark.parametrize("search", ['"正式 通车" OR 大桥', "O'Neil", "a\\b\nc", "𠮷野家"])
def test_a_topic_is_written_as_it_is_read(search):
    topic = Topic('a "b" ] \\', search, ("一套", '"'), alerts=False)
    assert [*parse_topics(topic.as_toml(), "")] == [topic]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[芯片]\nsearch = '芯片'", "line 1.*with its quotes"),
        ("search = '芯片'", "search: write a table"),
        ("['芯片']\nquery = '芯片'", "芯片: .*unknown field `query`"),
        ("['芯片']\nsearch = '(芯片'", "芯片: .*not closed"),
        ("['芯片']\nsearch = '-招聘'", "needs a word"),
        ("['']\nsearch = '芯片'", "1 to 64"),
        ("".join(f"['{n}']\nsearch = '芯片'\n" for n in range(101)), "over 100 topics"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=f"t.toml: .*{cause}"):
        parse_topics(text, "t.toml")


def test_a_story_raises_one_alert_for_each_topic_that_finds_it(tmp_path):
    topics = [
        Topic("桥", "大桥"),
        Topic("投资", "大桥 82亿"),
        Topic("不招人", "大桥 -招聘"),
        Topic("局长", "周明远"),
        Topic("别台", "大桥", ("county",)),
        Topic("安静", "大桥", alerts=False),
    ]
    (tmp_path / "t.toml").write_text("".join(each.as_toml() for each in topics), "utf-8")
    (tmp_path / "w.txt").write_text("周明远, 周局长", "utf-8")
    alerts, lists = [], {"topics": tmp_path / "t.toml", "watch_list": tmp_path / "w.txt"}
    pipeline = Pipeline(engine="classic", stories="given", on_alert=alerts.append, **lists)
    said = "青云大桥今天通车。" + "这座大桥的两侧都有人行道，市民可以步行过江。" * 3
    more = "江边的公园也在今天向市民开放。周局长说，总投资八十二亿元。"
    pipeline.feed(Segment("city", said, start=0, end=20))
    pipeline.feed(Segment("city", more, start=25, end=30))
    assert [(alert.name, alert.match, alert.heard) for alert in alerts[:1]] == [
        ("桥", "topic", "大桥")
    ]
    assert "不招人" not in [alert.name for alert in alerts]
    [story] = pipeline.flush()
    assert sorted(a.name for a in alerts) == sorted(["桥", "投资", "不招人", "局长", "周明远"])
    places = {raised.id: story.sentences[raised.sentence].text for raised in story.alerts}
    assert places == {alert.id: alert.sentence for alert in alerts}

    alerts.clear()
    pipeline.feed(Segment("city", "青云大桥今天通车。管理处正在招聘。", boundary="story"))
    assert [alert.name for alert in alerts] == ["桥"]
