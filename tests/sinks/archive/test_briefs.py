"""Briefs by topic: their sections, their counts, an editor's picks, and their files."""

import io
import json
import zipfile
from zoneinfo import ZoneInfo

import docx
import openpyxl
import pytest
from msgspec.structs import replace

from jianbao.base.errors import InputError
from jianbao.base.messages import Display, EditedList, EditedTopics
from jianbao.base.options import Options
from jianbao.base.times import span_of
from jianbao.config.files import ConfigFiles
from jianbao.config.topics import Topic
from jianbao.runtime.briefs import current_lists, topic_doubts, watching
from jianbao.sinks.archive.digest import Plan
from jianbao.sinks.archive.digest_formats import DIGEST_FORMATS, linked_outline
from jianbao.sinks.archive.search import Filter
from tests.sinks.news import TEA, alert, story

ZONE, PAGE = ZoneInfo("Asia/Shanghai"), "http://desk.example/"
BRIDGES, COUNTY = Topic("交通", "大桥"), Topic("云岭", "云岭县")


def brief(archive, since="2026-03-02", until="2026-03-04", **plan):
    first, last = span_of(since, until, ZONE)
    plan = Plan(**{"topics": [BRIDGES, COUNTY], "page": PAGE} | plan)
    return archive.digest(Filter(since=first, until=last), ZONE, plan=plan)


def listed(digest):
    return {s.name: [event.stories[0] for event in s.events] for s in digest.topics}


def test_each_topic_has_its_counts_and_what_matches_none_is_left_out(desk):
    digest = brief(desk, topics=[BRIDGES, Topic("茶", "茶叶"), Topic("无", "火箭")])
    assert listed(digest) == {"交通": ["bridge"], "茶": ["tea"], "无": []}
    assert [(s.stories, s.counts) for s in digest.topics] == [
        (2, [2, 0, 0]), (1, [0, 0, 1]), (0, [0, 0, 0]),
    ]  # fmt: skip
    assert (digest.stories, digest.more_events, len(digest.events)) == (3, 0, 2)
    assert [each.name for each in digest.watched] == ["周明远"]
    assert brief(desk, topics=[COUNTY]).watched == []
    assert "大雪" not in DIGEST_FORMATS["markdown"](digest).decode()


def test_the_change_is_from_a_span_that_the_archive_has(desk):
    assert [s.before for s in brief(desk).topics] == [None, None]
    digest = brief(desk, "2026-03-03", "2026-03-03")
    assert [(s.before, s.stories) for s in digest.topics] == [(2, 0), (0, 1)]
    assert digest.topics[1].counts == [0, 0, 1, 0, 0, 0, 0, 0]
    assert "-2（上期2）" in DIGEST_FORMATS["text"](digest).decode()


@pytest.mark.parametrize(
    ("channel", "day"), [("farm", "2025-01-01"), ("farm", "2026-02-27"), ("city", "2025-01-01")]
)
def test_one_old_story_does_not_make_a_rise(desk, channel, day):
    desk.store([story("old", "图书馆今天开放。", channel, f"{day}T12:00:00+08:00")])
    assert [s.before for s in brief(desk).topics] == [None, None]


def test_a_pick_that_was_never_an_event_is_refused_and_a_dropped_one_is_left_out(desk):
    snow, tea = (desk.entry(id).event for id in ("snow", "tea"))
    for plan in ({"picks": {"云岭": [tea, 999]}}, {"topics": [], "picks": {"": [999]}}):
        with pytest.raises(InputError, match="no event 999"):
            brief(desk, **plan)
    desk.drop(desk.loss(["city"], None).scope)
    assert listed(brief(desk, picks={"云岭": [tea, snow]}))["云岭"] == ["snow"]


def test_a_story_about_a_topic_comes_before_one_that_touches_it(desk):
    aside = "农业部门今天在省城召开会议。" * 7 + "代表们在会后参观了茶叶市场。"
    told = {"headline": "农业部门召开会议", "summary": "农业部门今天在省城召开会议。"}
    desk.store([story("aside", aside, "city", "2026-03-04T20:00:00+08:00", display=None, **told)])
    [section] = brief(desk, topics=[Topic("茶", "茶叶")]).topics
    assert [(event.story, event.excerpt) for event in section.events] == [
        ("tea", ""), ("aside", "代表们在会后参观了茶叶市场。"),
    ]  # fmt: skip


def told(id, text, day, **fields):
    """A story whose summary is all of it, and whose headline is its first sentence."""
    display = Display(text.partition("。")[0], text)
    return story(id, text, time=f"2026-03-0{day}T19:00:00+08:00", display=display, **fields)


def test_the_best_of_equals_are_told_in_air_order_and_talk_comes_last(archive):
    archive.store(
        [
            told("talk", "港口啊港口，你说这个港口好不好玩。", 2, review=["talk"]),
            told("weak", "港口附近的小学开设了书法课，家长们都很欢迎这项安排。", 2),
            told("early", "港口因大雾关闭，港口船只停航。", 3),
            told("late", "港口工人加薪，港口招工，港口扩建。", 4),
        ]
    )
    topics = [Topic("港", "港口")]
    assert listed(brief(archive, topics=topics, items=2)) == {"港": ["early", "late"]}
    assert listed(brief(archive, topics=topics)) == {"港": ["weak", "early", "late", "talk"]}


def test_an_item_of_a_brief_is_dated_says_nothing_twice_and_is_marked_in_its_note(archive):
    archive.store([told("a", "港口关闭。海事局今天说，大雾未散。", 3, review=["headline"])])
    topics = [Topic("港", "港口")]
    digest = brief(archive, topics=topics, page="")
    text = DIGEST_FORMATS["text"](digest).decode()
    assert text.splitlines()[-3:] == [
        "1、港口关闭", "【3月3日】海事局今天说，大雾未散。", "city 3月3日 19:00｜需复核：标题",
    ]  # fmt: skip
    outline = [line for line, _ in linked_outline(digest)]
    assert outline[-2:] == ["【港】1条新闻", "1、港口关闭（需复核：标题）"] and "较上期" not in text
    one_day = DIGEST_FORMATS["text"](brief(archive, "2026-03-03", "2026-03-03", topics=[]))
    assert "\n需复核：标题\n海事局今天说" in one_day.decode()


def test_a_topics_unknown_channel_is_named_and_not_refused(desk):
    topics = [Topic("云岭", "云岭县", ("conty", "city")), BRIDGES]
    assert topic_doubts(desk, topics) == [
        "topic 云岭: the archive has no story on channel 'conty'; did you mean 'county'?"
    ]
    assert listed(brief(desk, topics=topics))["云岭"] == ["tea"]


def test_the_commands_name_a_topics_unknown_channel(jianbao, tmp_path):
    (topics := tmp_path / "t.toml").write_text(
        Topic("茶", "茶叶", ("city", "cty")).as_toml(), "utf-8"
    )
    (heard := tmp_path / "a.jsonl").write_text(json.dumps({"channel": "city", "text": TEA}))
    flags = ["--archive", tmp_path / "a.db", "--topics", topics]
    for command in (["run", heard, "--engine", "classic"], ["digest", "--page-url", ""]):
        done = jianbao(*command, *flags)
        assert done.returncode == 0 and done.stderr.count("no story on channel") == 1
        assert "'cty'; did you mean 'city'?" in done.stderr
        assert "茶叶" in done.stdout and "http" not in done.stdout


def test_an_event_is_listed_once_and_an_editor_can_pick_and_order(desk):
    snow, tea, other = (desk.entry(id).event for id in ("snow", "tea", "bridge"))
    digest = brief(desk, topics=[Topic("茶", "茶叶"), COUNTY])
    assert listed(digest) == {"茶": ["tea"], "云岭": ["snow"]} and digest.topics[1].elsewhere == 1
    for order, ids in (([snow, tea], ["snow", "tea"]), ([tea, tea, other, snow], ["tea", "snow"])):
        assert listed(brief(desk, picks={"云岭": order}))["云岭"] == ids
    digest = brief(desk, picks={"云岭": [tea]}, spare=5)
    assert [e.story for e in digest.spare["云岭"]] == ["snow"] and digest.more_events == 1
    assert [e.story for e in brief(desk, topics=[], picks={"": [tea, snow]}).events] == [
        "tea", "snow",
    ]  # fmt: skip
    assert brief(desk, items=1).topics[1].more_events == 1


def test_a_topic_filters_a_search_and_its_name_is_no_word_of_the_story(desk, found):
    assert found(topic=COUNTY) == ["tea", "snow"] and found("茶", topic=COUNTY) == ["tea"]
    assert found(topic=replace(COUNTY, channels=("county",))) == ["snow"]
    later = story("later", TEA, "farm", "2026-03-04T13:00:00+08:00")
    desk.store([replace(alert(later, "农业", "茶叶"), match="topic"), later])
    assert found("农业") == [] and desk.entry("later").watched == []
    assert desk.changes().changes[-1].topics == ["农业"]
    [kept], _ = desk.alerts(Filter(topic=Topic("农业", "茶叶 茶农")), 10)
    assert kept.story == "later"
    assert [each.name for each in brief(desk, topics=[]).watched] == ["周明远"]


def test_a_name_that_is_added_to_the_watch_list_has_its_past_stories(desk):
    text = "周明远\n茶农, 种茶户\n量同"  # the last is only where two words meet
    desk.lists.save(EditedList(name="watch", version=1, text=text), lambda _: None)
    lists = current_lists(desk, ConfigFiles(Options()))
    watched = brief(desk, topics=[], watching=watching(lists)).watched
    assert [(each.name, each.mentions) for each in watched] == [("周明远", 2), ("茶农", 1)]
    assert watched[1].quotes[0].story == "tea"


def test_saved_topics_reach_the_workers_with_the_watch_list(archive):
    sent, worker = [], ConfigFiles(Options())
    archive.lists.save(EditedTopics(version=1, text=BRIDGES.as_toml()), sent.append)
    archive.lists.save(EditedList(name="watch", version=1, text="周明远"), sent.append)
    worker.edit(sent[-1])  # all that a compacted topic keeps
    assert [*worker.reloaded().topics] == [BRIDGES] and "周明远" in worker.latest().watch


def test_the_word_file_has_its_facts_links_and_a_chart(desk):
    desk.correct("tea", [("headline", "", "茶叶增产")])
    file = io.BytesIO(DIGEST_FORMATS["docx"](brief(desk, title="早报")))
    document = docx.Document(file)
    text = "\n".join(each.text for each in document.paragraphs)
    assert document.core_properties.title == document.paragraphs[0].text == "早报"
    for fact in ("2026年3月2日 至 2026年3月4日（北京时间）", "搜索：大桥", "自动摘录"):
        assert fact in text
    assert text.count("标题经编辑校对") == 1
    assert f"{PAGE}?story=tea" in [link.url for p in document.paragraphs for link in p.hyperlinks]
    assert [cell.text for cell in document.tables[0].rows[1].cells][:3] == ["交通", "2", "1"]
    with zipfile.ZipFile(file) as parts:
        assert "<c:v>云岭</c:v>" in parts.read("word/charts/chart1.xml").decode()
        data = openpyxl.load_workbook(io.BytesIO(parts.read("word/embeddings/chart.xlsx")))
    assert [*data.active.values][1:] == [("3/2", 2, 0), ("3/3", 0, 1), ("3/4", 0, 1)]


@pytest.mark.parametrize("form", ["markdown", "text", "html"])
def test_each_form_links_its_items_and_keeps_names_as_text(desk, form):
    digest = brief(desk, topics=[Topic("<b>|[茶](x)", "茶叶")], title="<i>")
    text = DIGEST_FORMATS[form](digest).decode()
    assert f"{PAGE}?story=tea" in text
    assert form == "text" or not any(markup in text for markup in ("<b>", "<i>"))
    assert linked_outline(digest)[-1] == (f"1、{digest.events[0].headline}", f"{PAGE}?story=tea")


def test_the_command_takes_a_file_of_topics_or_else_the_saved_ones(desk, place, jianbao, tmp_path):
    (file := tmp_path / "topics.toml").write_text(COUNTY.as_toml(), "utf-8")
    desk.lists.save(EditedTopics(version=1, text=BRIDGES.as_toml()), lambda _: None)

    def sections(*flags):
        done = jianbao("digest", "--archive", place, "--since", "2026-03-01", "--json", *flags)
        assert done.returncode == 0, done.stderr
        return [section["name"] for section in json.loads(done.stdout)["topics"]]

    assert (sections(), sections("--topics", file)) == (["交通"], ["云岭"])
    assert sections("--search", "茶叶") == []
