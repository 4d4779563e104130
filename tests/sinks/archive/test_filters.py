"""Every reader of the archive honours the whole filter, names it, and says what it leaves out."""

import csv
import io
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from msgspec.structs import replace

from jianbao import InputError
from jianbao.base.messages import Display
from jianbao.base.times import span_of
from jianbao.cli.app import app
from jianbao.sinks.archive import coverage, exports
from jianbao.sinks.archive.digest_formats import DIGEST_FORMATS, outline
from jianbao.sinks.archive.exports import EXPORTS, Export
from jianbao.sinks.archive.search import Filter
from tests.sinks.news import BRIDGE, TEA, alert, story

ZONE = ZoneInfo("Asia/Shanghai")


def days(since, until, **filters):
    first, last = span_of(f"2026-03-{since:02}", f"2026-03-{until:02}", ZONE)
    return Filter(since=first, until=last, **filters)


def text_of(digest, language="zh"):
    return DIGEST_FORMATS["text"](digest, language).decode()


def exported(archive, form, wanted, **settings):
    file = io.BytesIO()
    EXPORTS[form](archive.search(wanted), Export(wanted, ZONE, **settings), file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("filters", "ids", "mentions", "named"),
    [
        ({"search": "(大桥 全长) OR 茶叶"}, {"bridge", "tea"}, 1, "搜索：(大桥 全长) OR 茶叶"),
        ({"names": ["云岭县"]}, {"snow", "tea"}, 0, "名称：云岭县"),
        ({"channels": ["county"]}, {"again", "snow"}, 1, "频道：county"),
        ({"speaker": "主播"}, {"bridge"}, 0, "说话人：主播"),
        ({"story": "again"}, {"again"}, 1, "新闻：again"),
    ],
)
def test_a_digest_a_chart_and_an_export_follow_the_filter(desk, filters, ids, mentions, named):
    wanted = days(2, 8, **filters)
    digest = desk.digest(wanted, ZONE)
    assert {id for event in digest.events for id in event.stories} == ids
    assert sum(watched.mentions for watched in digest.watched) == mentions
    assert named in text_of(digest) and named in outline(digest)
    assert desk.name("周明远", wanted, ZONE).stories == len(ids & {"bridge", "again"})
    assert desk.events(wanted, ZONE, 10).total == len(digest.events)
    rows = [*csv.DictReader(exported(desk, "csv", wanted).decode("utf-8-sig").splitlines())]
    assert {row["新闻编号"] for row in rows} == ids and named in rows[0]["筛选条件"]
    assert named in exported(desk, "text", wanted).decode()


def test_a_date_as_people_type_it():
    typed = ["2026-03-02", "2026/3/2", "2026.3.2", "2026年3月2日", "２０２６年３月２号"]
    assert len({span_of(each, each, ZONE) for each in typed}) == 1
    assert span_of("2026年3月2日 19:00", None, ZONE) == span_of("2026-03-02T19:00", None, ZONE)
    assert span_of(None, "昨天", ZONE)[1] == span_of("今天", None, ZONE)[0]


def test_the_commands_take_the_filters_and_say_what_they_cut(archive, place, capfd):
    cold = story("cold", "云岭县今晚气温降到零下十二摄氏度。", review=["marks"])
    archive.store([cold, story("tea", TEA, review=[])])

    def run(*words):
        app([*words, "--archive", place], standalone_mode=False)
        return capfd.readouterr()

    assert "气温" in run("search", "-12℃").out and "茶叶" not in run("search", "-茶叶").out
    assert "raise --limit" in run("search", "云岭", "--limit", "1").err
    assert "did you mean 'city'" in run("search", "--channel", "cty").err
    digest = run("digest", "--search", "云岭", "--review", "any", "--language", "en").out
    assert "Search: 云岭" in digest and "Needs review" in digest and "茶叶" not in digest
    with pytest.raises(InputError, match="no option --chanel"):
        run("search", "--chanel", "city")


def test_alerts_follow_the_filter_and_a_names_aliases(archive):
    titled = story("titled", "周局长今天到云岭县调研。", review=["marks"])
    named = story("named", BRIDGE, "county", review=[])
    spoken = replace(alert(named, "周明远"), speaker=2)
    archive.store([titled, alert(titled, "周明远", "周局长"), named, spoken])

    def heard(**filters):
        return {kept.alert.heard for kept in archive.alerts(Filter(**filters), 10)[0]}

    assert heard(names=["周局长"]) == heard(names=["周明遠"]) == {"周局长", "周明远"}
    assert heard(search="调研") == heard(story="titled") == heard(review="marks") == {"周局长"}
    assert heard(speaker="2") == heard(search="-调研") == heard(review="none") == {"周明远"}
    chart = archive.name("周明远", Filter(), ZONE)
    assert "周局长" not in [name.text for name in chart.alongside]
    for name in chart.alongside:
        assert name.count == len(archive.find(Filter(names=["周明远", name.text]), 10)[0])


def test_first_means_first_of_all(archive):
    airings = [("A", "02T22:00"), ("B", "03T07:00"), ("A", "03T08:00"), ("A", "03T09:00")]
    archive.store([story(at, BRIDGE, name, f"2026-03-{at}:00+08:00") for name, at in airings])
    today = archive.digest(days(3, 3), ZONE)
    assert (today.events[0].first, today.events[0].time[:16]) == ("A", "2026-03-02T22:00")
    assert "首发：A 3月2日 22:00" in text_of(today) and "（首发）" not in text_of(today)
    assert "A 3月2日 22:00（首发）、3月3日 08:00" in text_of(archive.digest(days(2, 3), ZONE))


def test_no_story_is_left_out_unsaid(archive):
    headlines = [f"青云大桥今天上午正式通车，第{n}批车辆从这里驶过大桥" for n in range(11, 23)]
    archive.store(
        [
            story(headline, BRIDGE, f"c{n}", display=Display(headline, "摘要。"))
            for n, headline in enumerate(headlines)
        ]
    )
    archive.store([story("tea", TEA), story("hello", "各位观众晚上好。", kind="greeting")])
    digest = archive.digest(Filter(), ZONE, limit=1)
    text = text_of(digest)
    assert all(headline in text for headline in headlines)
    assert "另有1个事件未列出" in text and "另有1条开场" in text
    assert outline(digest)[-1] == "另有1个事件未列出。"
    assert archive.digest(Filter(story="hello"), ZONE).events[0].story == "hello"


def test_a_digest_has_the_corrections_of_every_airing(desk):
    desk.correct("bridge", [("summary", "", "周明远宣布大桥通车。")])
    desk.correct("again", [("headline", "", "跨江通道建成"), ("summary", "", "车程减半。")])
    desk.correct("bridge", [("headline", "", "青云大桥通车了")])
    text = text_of(desk.digest(days(2, 2), ZONE))
    assert all(said in text for said in ("宣布大桥通车", "跨江通道建成", "车程减半", "通车了"))


def test_a_name_that_was_corrected_in_one_airing_is_right_in_the_digest(desk):
    desk.correct("again", [("name", "青云大桥", "清云大桥")])
    desk.correct("bridge", [("headline", "", "跨江通道建成")])
    [event] = desk.digest(days(2, 2), ZONE).events
    assert event.headline == "跨江通道建成" and "清云大桥" in event.summary


def test_a_list_of_events_says_that_it_is_capped(desk, monkeypatch):
    assert not desk.events(Filter("云"), ZONE, 10).is_capped
    monkeypatch.setattr(coverage, "MOST_SEARCHED", 2)
    assert desk.events(Filter("云"), ZONE, 10).is_capped
    assert desk.events(Filter(), ZONE, 10).since == "2026-03-03T12:00:00+08:00"


def test_excel_goes_on_in_another_sheet(desk, monkeypatch):
    monkeypatch.setattr(exports, "ROWS_A_SHEET", 3)
    book = openpyxl.load_workbook(io.BytesIO(exported(desk, "xlsx", Filter())))
    assert [(sheet.title, sheet.max_row) for sheet in book] == [("新闻", 4), ("新闻 2", 2)]


@pytest.mark.parametrize(("digits", "figure"), [(True, "12%"), (False, "百分之十二")])
def test_the_zone_and_the_figures_are_the_readers(desk, digits, figure):
    wanted, other = Filter("茶叶 12%"), {"12%", "百分之十二"} - {figure}
    for form in ("csv", "text", "markdown"):
        text = exported(desk, form, wanted, digits=digits).decode().replace("茶叶 12%", "")
        assert "2026-03-04 12:00" in text and "Asia/Shanghai" in text
        assert figure in text and not any(each in text for each in other)
    digest = desk.digest(wanted, ZONE, digits=digits)
    assert figure in digest.events[0].summary and "北京时间" in text_of(digest)


@pytest.mark.parametrize(("language", "mark"), [("zh", "标点"), ("en", "punctuation")])
def test_a_review_is_shown_and_can_be_asked_for(archive, found, language, mark):
    archive.store([story("sure", BRIDGE, review=[]), story("unsure", TEA, review=["marks"])])
    assert found(review="any") == found(review="marks") == ["unsure"]
    assert (found(review="none"), found(review="talk")) == (["sure"], [])
    for form in ("csv", "text", "markdown"):
        assert exported(archive, form, Filter(), language=language).decode().count(mark) == 1
    digest = archive.digest(Filter(), ZONE)
    for form in ("text", "markdown", "html"):
        assert DIGEST_FORMATS[form](digest, language).decode().count(mark) == 1
    assert sum(mark in line for line in outline(digest, language)) == 1
    assert DIGEST_FORMATS["docx"](digest, language)
