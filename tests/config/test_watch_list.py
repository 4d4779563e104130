"""The watch list, its alerts, and files that change under a running pipeline."""

import os

import msgspec
import pytest

from jianbao import InputError, Pipeline, Segment, read_transcript
from jianbao.base.messages import Mention, Sentence
from jianbao.config.watch_list import parse_watch_list
from jianbao.config.word_list import parse_word_list
from tests.conftest import ROOT


def sighted(watched, words, known=""):
    """In a sentence of these words. A * marks one that the taggers took for a name."""
    tokens, mentions = [], []
    for word in words.split():
        start, token = len("".join(tokens)), word.removesuffix("*")
        tokens.append(token)
        if word != token:
            mentions.append(Mention(token, "PER", (start, start + len(token))))
    sentence = Sentence("".join(tokens), tokens=tokens, mentions=mentions)
    hits = parse_watch_list(watched, "watch.txt").find(sentence, parse_word_list(known, ""))
    return [(name, match, sentence.text[slice(*span)]) for name, match, span in hits]


@pytest.mark.parametrize(
    ("watched", "words", "match", "heard"),
    [
        ("周明远", "周明遠 到 了", "name", "周明遠"),
        ("周明遠", "周 明 ， 远 到 了", "name", "周明，远"),
        ("周明远, 周局长", "周 局长 和 周明远", "alias", "周局长"),
        ("周明远", "周名园* 和 周明远", "name", "周明远"),
        ("周明远", "局长 周名园* 说", "sound", "周名园"),
        ("周明远", "局长 周 名 远 说", "sound", "周名远"),
        ("曾小东", "增晓冬* 说", "sound", "增晓冬"),
        ("常江水", "长江水* 说", "sound", "长江水"),
        ("李伟", "李玮* 说", "sound", "李玮"),
        ("星澜科技", "新 的 兴 蓝 科技", "sound", "兴蓝科技"),
        ("Blue Harbor", "在 BLUEHARBOR 工作", "name", "BLUEHARBOR"),
        ("12345", "拨打 12345 热线", "name", "12345"),
        ("青川", "青川市 下雪", "name", "青川"),
    ],
)
def test_a_name_is_found(watched, words, match, heard):
    assert sighted(watched, words) == [(watched.split(",")[0], match, heard)]


@pytest.mark.parametrize(
    ("watched", "words"),
    [
        ("李明", "黎明 到 了"),
        ("李伟", "李威* 说"),
        ("山西", "陕西* 下雪"),
        ("陈思雨", "他 在 沉思 于 此"),
        ("周明远", "本 周 ， 名 远 扬"),
        ("青川", "年青 川菜 厨师"),
        ("青川", "天 青 ， 川 长"),
        ("西安", "先* 走"),
        ("AI", "THAI 爱"),
    ],
)
def test_a_chance_likeness_raises_nothing(watched, words):
    assert sighted(watched, words) == []


def test_a_word_list_can_be_watched_as_it_is():
    found = sighted("Blue Harbor ORG\n融雪剂 n", "BlueHarbor 的 融雪剂 和 N 个 ORG")
    assert [name for name, _, _ in found] == ["Blue Harbor", "融雪剂"]


def test_a_homophone_that_either_list_knows_is_itself():
    assert sighted("林小梅", "林晓梅* 说", known="林晓梅 PER") == []
    assert sighted("林小梅\n林晓梅", "林晓梅* 说") == [("林晓梅", "name", "林晓梅")]


@pytest.mark.parametrize(
    "watched",
    [
        *(f"青川港{gap}Blue Harbor" for gap in [*"\t,，;、|=： 　/", " / "]),
        '# 港口\n\nname,aliases\n"青川港","Blue Harbor",\n',
        "青川港（Blue Harbor）",
        "青川港 LOC\n青川港, Blue Harbor # again",
    ],
)
def test_a_list_as_people_write_it(watched):
    assert sighted(watched, "LOC 的 BlueHarbor") == [("青川港", "alias", "BlueHarbor")]


class Hook:
    def __init__(self, folder):
        self.path, self.alerts = folder / "watch.txt", []
        self.path.write_text("周明远", "utf-8")
        self.pipeline = Pipeline(
            engine="classic", watch_list=self.path, on_alert=self.alerts.append
        )

    def hears(self, text):
        self.alerts.clear()
        self.pipeline.feed(Segment("c", text, boundary="story"))
        return [alert.name for alert in self.alerts]


@pytest.fixture
def watcher(tmp_path):
    return Hook(tmp_path)


def test_an_alert_does_not_wait_for_its_story(engine):
    def run():
        alerts, lists = [], {"watch_list": ROOT / "examples/watch-list.txt"}
        pipeline = Pipeline(engine=engine, stories="given", on_alert=alerts.append, **lists)
        for segment in read_transcript(ROOT / "examples/newscast.jsonl"):
            segment.time, segment.meta = "2026-01-31T19:00:00+08:00", {"tape": 7}
            assert pipeline.feed(segment) == []
        return alerts

    alerts = run()
    assert [(alert.name, alert.heard, alert.match) for alert in alerts] == [
        ("周明远", "周明远", "name"),
        ("暴雪预警", "暴雪黄色预警", "alias"),
        ("林小梅", "林晓梅", "sound"),
        ("陳思雨", "陈思雨", "name"),
    ]
    first = alerts[0]
    assert (first.channel, first.meta, first.time[:16]) == (
        *("qingchuan-1", {"tape": 7}, "2026-01-31T19:00"),
    )
    assert first.start < 22 < first.end and first.sentence[slice(*first.span)] == "周明远"
    assert len({alert.id for alert in alerts}) == 4
    assert msgspec.json.encode(run()) == msgspec.json.encode(alerts)


def test_a_name_that_a_stop_fell_inside(watcher):
    assert watcher.hears("发言的是周明。远道而来的客人都在听。") == ["周明远"]
    assert watcher.alerts[0].heard == "周明。远"


def test_a_list_is_reloaded_and_a_bad_or_missing_one_changes_nothing(watcher, caplog):
    text = "周明远和陈思雨都来了。"
    assert watcher.hears(text) == ["周明远"]
    watcher.path.write_text("陈思雨", "utf-8")
    assert watcher.hears(text) == ["陈思雨"]
    watcher.path.write_text("周明远\n！！", "utf-8")
    assert watcher.hears(text) == watcher.hears(text) == ["陈思雨"]
    assert caplog.text.count("watch.txt:2:") == 1 and "last good version" in caplog.text
    with pytest.raises(InputError, match=r"watch\.txt:2:"):
        Pipeline(engine="classic", watch_list=watcher.path)
    watcher.path.unlink()
    assert watcher.hears(text) == ["陈思雨"] and "No such file" in caplog.text
    watcher.path.write_text("周明远", "utf-8")
    assert watcher.hears(text) == ["周明远"]


def test_a_list_is_not_empty_while_it_is_being_saved(watcher, monkeypatch):
    monkeypatch.setattr("jianbao.config.files._SAVING_SECONDS", 3600)
    watcher.path.write_text("")
    assert watcher.hears("周明远来了。") == ["周明远"]
    os.utime(watcher.path, (0, 0))
    assert watcher.hears("周明远来了。") == []


@pytest.mark.parametrize(
    ("watched", "words", "heard"),
    [
        ("刘兰芳", "演员 刘南芳* 说", "刘南芳"),
        ("周志强", "局长 邹志强* 说", "邹志强"),
        ("陈金平", "村民 陈京平* 说", "陈京平"),
        ("安托万诺", "球员 安多万诺* 进球", "安多万诺"),
        ("节能减排工程", "这项 节内 减排 工程", "节内减排工程"),
    ],
)
def test_a_near_sound_is_found(watched, words, heard):
    assert sighted(watched, words) == [(watched, "sound", heard)]


@pytest.mark.parametrize(
    ("watched", "words"),
    [
        ("和服", "生产 和 服务 都 规范"),
        ("白宫", "他 明白 宫殿 的 来历"),
        ("中学生", "其中 学生 最 多"),
        ("中国人民银行", "中国 人民 银河"),
    ],
)
def test_a_match_across_words_or_too_far_off_raises_nothing(watched, words):
    assert sighted(watched, words) == []


@pytest.mark.parametrize(
    ("watched", "text", "is_raised"),
    [
        ("大众", "这些活动丰富了大众的业余生活。", False),
        ("大众", "德国大众汽车公司宣布关闭一家工厂。", True),
        ("苹果", "果农今年收了三吨苹果。", False),
        ("苹果", "苹果公司发布了新手机。", True),
        ("苹果 词", "果农今年收了三吨苹果。", True),
        ("和服", "她穿着和服出席了典礼。", True),
        ("澜溪镇", "县长今天抵达蓝溪镇调研。", True),
    ],
)
def test_a_firm_is_not_a_common_word_and_a_mended_name_counts(tmp_path, watched, text, is_raised):
    (tmp_path / "watch.txt").write_text(watched, "utf-8")
    alerts = []
    pipeline = Pipeline(watch_list=tmp_path / "watch.txt", on_alert=alerts.append)
    pipeline.feed(Segment("c", text, boundary="story"))
    assert len(alerts) == is_raised


@pytest.mark.parametrize(
    ("watched", "words", "heard"),
    [
        ("C++", "学 C++ 语言", "C++"),
        ("AA+", "评级 为 AA+ 。", "AA+"),
        ("*ST青川", "*ST 青川 停牌", "*ST青川"),
        ("-12℃", "气温 为 -12℃", "-12℃"),
        ("-12℃", "气温 零下 十二 摄氏度", "零下十二摄氏度"),
        ("$12.5", "每股 $12.5", "$12.5"),
        ("5%", "增长 百分之五", "百分之五"),
        ("歼20", "歼 - 20 首飞", "歼-20"),
        ("COVID", "感染 COVID-19", "COVID"),
        ("青川计划", "青川 計畫 啟動", "青川計畫"),
        ("长河展", "《 长河 》 展览 开幕", "长河》展"),
        ("一带一路峰会", "“ 一带一路 ” 峰会", "一带一路”峰会"),
        ("「青川大学」", "青川 （ 大学 ）", "青川（大学"),
    ],
)
def test_an_entry_is_found_with_its_signs_and_across_marks(watched, words, heard):
    assert sighted(watched, words) == [(watched, "name", heard)]


@pytest.mark.parametrize(
    ("watched", "words"),
    [
        ("C++", "学 C 语言"),
        ("C", "学 C++ 语言"),
        ("AA+", "评级 为 AA 。"),
        ("AA", "评级 为 AA+ 。"),
        ("*ST青川", "ST 青川 复牌"),
        ("-3.5%", "增速 为 3.5%"),
        ("3.5%", "增速 为 -3.5%"),
        ("5%", "增长 百分之五十"),
        ("六十亿元", "投资 二千一百六十亿 元"),
        ("美国", "“ 最 美 ” 国 道"),
    ],
)
def test_a_part_of_a_figure_or_word_raises_nothing(watched, words):
    assert sighted(watched, words) == []


def test_entries_that_differ_in_a_sign_are_two_names():
    assert [name for name, _, _ in sighted("C\nC++\nC#", "C# 和 C++")] == ["C#", "C++"]


@pytest.mark.parametrize(
    "line",
    [
        *(f"日本{operator}加息" for operator in (" AND ", "AND", " and ", "or", " ＯＲ ", " NOT ")),
        *(f"日本{operator}加息" for operator in (" -", " & ", " + ", " 或 ", " 且 ")),
        "(日本 加息) OR (伊朗 海峡)",
        "Japan AND rates",
    ],
)
def test_a_search_is_no_watch_line(line, caplog):
    with pytest.raises(InputError, match=r"watch\.txt:2: .* follow a topic.*--search"):
        parse_watch_list(f"周明远\n{line}", "watch.txt")
    saved = parse_watch_list("", "", f"周明远\n{line}")
    assert [*saved.spellings] == ["周明远"] and "passed over" in caplog.text


def test_a_name_may_hold_an_operators_word():
    lines = [
        "蓝港, Blue and Harbor",
        "B&H",
        "青川 & Co",
        "非洲, 非, Africa",
        "NOR闪存",
        "降幅, -3%",
    ]
    assert len(parse_watch_list("\n".join(lines), "").spellings) == len(lines)
