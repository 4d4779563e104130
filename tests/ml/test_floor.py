"""Holds the shipped weights to a floor. The news is invented, and no model was trained on it."""

import re

import pytest

from jianbao.text.atoms import spoken
from jianbao.training.noise import unpunctuated

NEWS = [
    "记者从青川市交通运输局获悉，“十四五”期间，全市新建农村公路1200公里，改造危旧桥梁86座。"
    "下一步，青川将推进客运、货运、邮政融合发展，让群众出行更加便利。",
    "国务院办公厅日前印发《关于促进乡村旅游高质量发展的意见》，提出十二条具体措施。"
    "《意见》要求，各地要完善基础设施，提升服务水平，带动农民就业增收。",
    "北岛国总理马丁（John Martin）周二表示，政府将在明年提高最低工资。"
    "反对党批评说，这项计划会加重中小企业的负担。议会预计在下个月进行表决。",
    "第六届“一带一路”青年论坛今天在云岭开幕，来自40多个国家的300名代表参会。"
    "论坛为期三天，将围绕绿色发展、数字经济等议题展开讨论。",
    "世界卫生组织（WHO）15日发布报告称，去年全球麻疹病例有所增加。"
    "报告指出，疫苗接种率下降是主要原因，各国应尽快为儿童补种。",
    "受冷空气影响，今天夜间到明天，华北、东北部分地区将出现大到暴雪。"
    "气象部门提醒，雪后道路湿滑，公众出行需注意安全。",
    "海关总署今天发布的数据显示，今年前10个月，我国货物贸易进出口总值同比增长4.2%。"
    "其中，出口增长6.1%，进口增长1.5%。民营企业继续保持第一大外贸主体地位。",
    "据《青川日报》报道，云岭县一家化工厂昨天发生火灾，造成两人受伤。"
    "目前，大火已被扑灭，事故原因正在调查中。",
]
NAMES = {"青川市交通运输局", "国务院办公厅", "世界卫生组织", "海关总署", "华北", "东北", "云岭县"}


def placed(texts, pattern):
    return {
        (number, len(spoken(text[: found.start()])), found[0])
        for number, text in enumerate(texts)
        for found in re.finditer(pattern, text[:-1])
    }


@pytest.fixture(scope="module")
def heard(stories):
    return [stories(unpunctuated(text), stories="given")[0] for text in NEWS]


@pytest.mark.parametrize(
    ("pattern", "floor"),
    [("[，。、]", 0.8), ("“.*?”|《.*?》|（.*?）", 0.7)],
    ids=["marks", "pairs"],
)
def test_the_marks(heard, pattern, floor):
    true = placed(NEWS, pattern)
    found = placed(["".join(s.text for s in story.sentences) for story in heard], pattern)
    assert 2 * len(true & found) / (len(true) + len(found)) >= floor


def test_the_names(heard):
    assert len(NAMES - {name.text for story in heard for name in story.names}) <= 1


def test_the_headlines(heard):
    points = [
        "农村公路",
        "印发《关于",
        "最低工资",
        "论坛",
        "麻疹病例",
        "大到暴雪",
        "进出口总值",
        "火灾",
    ]
    assert sum(point in story.headline for point, story in zip(points, heard, strict=True)) >= 7
