"""Events, names, digests and exports, mostly through the commands."""

import csv
import json
import os
import shutil
from zoneinfo import ZoneInfo

import docx
import openpyxl
import pytest
from msgspec.structs import replace

from jianbao import InputError
from jianbao.base.times import moment
from jianbao.cli.app import app
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.digest_formats import DIGEST_FORMATS
from jianbao.sinks.archive.search import Filter
from tests.sinks.news import BRIDGE, SNOW, alert, story, written

ZONE = ZoneInfo("Asia/Shanghai")
WEEK = ["--since", "2026-03-02", "--until", "2026-03-08", "--time-zone", "Asia/Shanghai"]


def test_an_event_has_its_channels_and_who_was_first(desk):
    desk.store([story("rerun", BRIDGE, "city", "2026-03-03T06:00:00+08:00")])
    desk.store([story("much later", BRIDGE, "city", "2026-03-20T06:00:00+08:00")])
    found = desk.events(Filter(since=0), ZONE, 10)
    bridge, *others = found.events
    assert (bridge.first, bridge.time, bridge.airings) == ("city", "2026-03-02T19:00:00+08:00", 3)
    assert [(each.channel, each.count) for each in bridge.channels] == [("city", 2), ("county", 1)]
    assert found.total == 4 and [each.airings for each in others] == [1, 1, 1]


def test_a_name_is_counted_by_day_and_channel(desk):
    county = desk.name("雲嶺縣", Filter(), ZONE)
    assert [(day.date, day.channels) for day in county.days] == [
        ("2026-03-03", {"county": 1}),
        ("2026-03-04", {"city": 1}),
    ]
    assert desk.name("周明远", Filter(), ZONE).alongside[0].text == "青云大桥"


def test_a_digest_has_watched_names_and_then_each_event_once(desk, place, jianbao, tmp_path):
    desk.correct("again", [("headline", "", "跨江通道建成")])
    desk.store([written(desk.entry("tea").story, "云岭茶叶增产", "产量增长12%。")])
    assert "增产" not in jianbao("digest", "--archive", place, *WEEK).stdout
    desk.correct("tea", [("headline", "", "云岭茶叶增产")])
    digest = json.loads(jianbao("digest", "--archive", place, *WEEK, "--json").stdout)
    [watched] = digest["watched"]
    assert (watched["name"], watched["mentions"], len(watched["quotes"])) == ("周明远", 2, 1)
    assert sorted(digest["events"][0]["stories"]) == ["again", "bridge"]
    assert len(digest["events"]) == 3
    assert (
        jianbao("digest", "--archive", place, *WEEK, "--file", tmp_path / "周报.docx").stderr == ""
    )
    text = "\n".join(each.text for each in docx.Document(tmp_path / "周报.docx").paragraphs)
    parts = [
        "关注对象",
        "周明远",
        "1、跨江通道建成",
        "city 3月2日 19:00（首发）",
        "云岭茶叶增产",
        "标题由语言模型撰写",
    ]
    assert [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)


@pytest.mark.parametrize("form", ["markdown", "html", "docx"])
def test_speech_stays_text_in_a_digest(archive, form):
    archive.store([story("a", SNOW, "<i>\x07频道")])
    archive.correct("a", [("headline", "", "<script>x</script>[点我](http://a.invalid)")])
    made = DIGEST_FORMATS[form](archive.digest(Filter(), ZONE))
    assert made and b"<i>" not in made and b"<script>" not in made
    assert form != "markdown" or "[点我](".encode() not in made


def test_an_export_opens_in_excel_with_formulas_as_text(desk, place, jianbao, tmp_path):
    desk.correct("bridge", [("headline", "", "=1+1")])
    for name in ("hits.csv", "hits.xlsx"):
        result = jianbao("search", "全长", "--archive", place, *WEEK, "--file", tmp_path / name)
        assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "hits.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader((tmp_path / "hits.csv").read_text("utf-8-sig").splitlines())
    assert (row["标题"], row["时间"], row["撰写"]) == ("'=1+1", "2026-03-02 19:00:00", "编辑")
    _, cells = openpyxl.load_workbook(tmp_path / "hits.xlsx").active.rows
    assert (cells[3].value, cells[3].data_type, cells[0].is_date) == ("=1+1", "s", True)


def test_a_run_is_archived_once_and_can_be_searched_and_dropped(place, jianbao):
    run = ["run", "examples/newscast.jsonl", "--json", "--engine", "classic", "--archive", place]
    printed = [jianbao(*run, "--aired", "2026-03-02T19:00+08:00").stdout for _ in range(2)]
    stored = jianbao("search", "--archive", place, "--json").stdout
    assert [*map(json.loads, stored.splitlines())][::-1] == [
        *map(json.loads, printed[0].splitlines())
    ]
    assert "«3.2公里»" in jianbao("search", "3.2公里", "--archive", place).stdout.replace(
        "三点二", "3.2"
    )
    assert jianbao("drop", "--archive", place).returncode == 2
    dropped = jianbao("drop", "--archive", place, "--before", "2026-03-04", "--yes").stdout
    assert dropped == f"stories dropped: {len(stored.splitlines())}\n"


def test_a_digest_has_an_alert_whose_story_is_still_on_air(desk):
    desk.store([alert(story("open", SNOW, time="2026-03-04T12:30:00+08:00"), "大雪")])
    assert [watched.name for watched in desk.digest(Filter(), ZONE).watched] == ["大雪"]


def test_search_knows_a_lists_aliases_and_never_writes_over_the_archive(jianbao, tmp_path):
    place = tmp_path / "news.db"
    Archive(str(place)).store([story("a", BRIDGE)])
    result = jianbao("search", "--archive", place, "--file", place, "--output", "csv")
    assert result.returncode == 2 and "the archive itself" in result.stderr
    lists = ["--watch-list", "examples/watch-list.txt"]
    assert "«周明远»" in jianbao("search", "周局长", "--archive", place, *lists).stdout


def test_once_a_command_has_ended_a_copy_of_the_file_is_whole(jianbao, tmp_path):
    run = ["run", "examples/newscast.jsonl", "--json", "--engine", "classic"]
    printed = jianbao(*run, "--archive", tmp_path / "news.db").stdout.splitlines()
    assert [path.name for path in tmp_path.iterdir()] == ["news.db"]
    copy = Archive(str(shutil.copy(tmp_path / "news.db", tmp_path / "copy.db")))
    assert len(list(copy.search(Filter()))) == len(printed) > 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--file", "news.db-wal"], "the archive itself"),
        (["--file", "pipe"], "not a plain file"),
        (["-n", "5"], "no option -n"),
    ],
)
def test_search_refuses_what_it_would_misread_or_break(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    Archive("news.db").store([story("a", BRIDGE)])
    with pytest.raises(InputError, match=cause):
        app(["search", "--archive", "news.db", "--output", "csv", *flags])


def test_a_digest_of_days_to_come_does_not_end_before_it_begins(desk):
    brief = desk.digest(Filter(since=moment("2999-01-01", ZONE)), ZONE)
    assert "*2999年1月1日（" in DIGEST_FORMATS["markdown"](brief, "zh").decode()


def test_alerts_of_one_air_time_are_in_the_order_that_they_were_said(archive):
    bridge = story("a", BRIDGE)
    raised = [replace(alert(bridge, heard), name="桥") for heard in ("通车", "全长", "车程")]
    archive.store([*raised, bridge])
    assert [kept.sentence for kept in archive.alerts(Filter(), 9)[0]] == [2, 1, 0]
    [watched] = archive.digest(Filter(), ZONE).watched
    assert [quote.sentence for quote in watched.quotes] == [bridge.sentences[0].text]
