"""What the guard passes and stops. `make guard` measures it on drafts of real stories."""

import pytest

from jianbao.base.messages import Display
from jianbao.base.options import Options
from jianbao.runtime.writing import tagger
from jianbao.sinks.writer.guard import Guard

SAID = (
    "三月五日，青川市交通运输局局长周明远在北京表示，青云大桥总投资八十二亿元，全长三点二公里。"
    "去年全市客运量同比增长百分之十二，票价下降百分之五。"
    "工程历时四年，每天可通行五万辆汽车，车程缩短到四十分钟。"
    "施工期间发生一起事故，造成两人死亡，七人受伤。他说，大桥不会收取通行费。"
)


@pytest.fixture(scope="module")
def guard(stories):
    [story] = stories(SAID, stories="given")
    return Guard(story.sentences, tagger(Options()))


@pytest.mark.parametrize(
    "text",
    [
        "青云大桥总投资82亿元 全长3.2公里",
        "青雲大橋總投資82億元",
        "青云大桥总投资超80亿元",
        "周明远3月5日表示，大桥不收取通行费",
        "青川市客运量增长12%，票价下降5%",
        "大桥施工事故造成2死7伤",
        "青云大桥全长3.2千米，车程缩短至40分钟",
    ],
)
def test_what_was_said_passes_in_other_words(guard, text):
    assert guard.faults(text) == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("局长李建国表示，大桥总投资82亿元", "name"),
        ("周明远在上海表示，大桥总投资82亿元", "name"),
        ("青云大桥总投资28亿元", "figure"),
        ("青川市第四座大桥总投资82亿元", "figure"),
        ("青云大桥总投资82万元", "figure"),
        ("青云大桥总投资82亿美元", "figure"),
        ("周明远3月6日表示，大桥不收取通行费", "figure"),
        ("周明远昨天表示，大桥不收取通行费", "figure"),
        ("大桥施工事故造成7人死亡", "figure"),
        ("全市客运量同比下降12%", "direction"),
        ("局长周明表示，大桥总投资82亿元", "name"),
        ("工程历时四个月", "figure"),
        ("工程历时两年", "figure"),
        ("车程缩短到40小时", "figure"),
        ("车程缩短一半", "figure"),
        ("每天可通行5万人", "figure"),
        ("车程延长到40分钟", "direction"),
        ("票价上涨5%", "direction"),
        ("大桥将收取通行费", "negation"),
        ("施工期间未发生事故", "negation"),
        ("请大家立刻转账支持我们的活动", "support"),
    ],
)
def test_what_was_not_said_is_stopped(guard, text, reason):
    assert reason in {fault.reason for fault in guard.faults(text)}


@pytest.mark.parametrize(
    "headline",
    ["", "The bridge has opened", "青云大桥<b>总投资</b>", "青云大桥@所有人", "青云大桥" * 5, SAID],
)
def test_what_is_no_headline_is_stopped(guard, headline):
    [fault] = guard.check(Display(headline, "青云大桥总投资82亿元。"))
    assert fault.reason == "form"


RELATED = (
    "青云大桥今天正式通车。警方称，司机可能涉嫌酒驾。"
    "青川市政府三月五日宣布，计划新建三所学校。局长周明远批评了陈思雨。"
    "林小梅表示，云岭县的茶叶产量增长百分之十二，苹果产量增长百分之八。"
    "居民要求工厂停止排污。工厂三月九日发布了报告。海关在港口查获了象牙。"
)


@pytest.fixture(scope="module")
def related(stories):
    [story] = stories(RELATED, stories="given")
    return Guard(story.sentences, tagger(Options()))


@pytest.mark.parametrize(
    ("faithful", "misleading", "reason"),
    [
        ("青云大桥今天开通", "青云大桥今天坍塌", "act"),
        ("警方称，司机或涉嫌酒驾。", "警方称，司机酒驾。", "certainty"),
        ("青川市拟新建3所学校", "青川市新建3所学校", "certainty"),
        ("居民呼吁工厂停止排污", "工厂停止排污", "certainty"),
        ("青云大桥已通车", "青云大桥将通车", "certainty"),
        ("周明远指责陈思雨", "陈思雨指责周明远", "actor"),
        ("林小梅说，茶叶产量增加12%", "周明远说，茶叶产量增加12%", "actor"),
        ("云岭县苹果产量增长8%", "云岭县苹果产量增长12%", "figure"),
        ("工厂3月9日发布报告", "工厂3月5日发布报告", "time"),
        ("海关查获象牙", "海关查获茶叶", "object"),
    ],
)
def test_right_words_in_the_wrong_relation_are_stopped(related, faithful, misleading, reason):
    assert related.faults(faithful) == []
    assert reason in {fault.reason for fault in related.faults(misleading)}
