"""A sign, unit or symbol is part of its figure or word. The sentences are invented."""

import pytest

from jianbao.text.literals import inner_offsets, literals
from jianbao.text.marks import closing_length


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("增速为-3.5%，去年是−1.2％", "-3.5% −1.2％"),
        ("气温-12℃到+3°C，江苏-3℃", "-12℃ +3°C -3℃"),
        ("售价$12.5或US$13，亏-¥5", "$12.5 US$13 -¥5"),
        ("评级从AA+降到BBB-，再到A－", "AA+ BBB- A－"),
        ("用C++、C#和.NET写成", "C++ C# .NET"),
        ("*ST青川与S*ST云岭", "*ST S*ST"),
        ("误差±0.5，浓度≤35，面积90㎡", "±0.5 ≤35 90㎡"),
        ("10+3会议，60+人群，5G+工业", "10+3 60+ 5G+"),
        ("涨3%-5%，3日-5日，3万-5万", "3% 5% 3 5 3 5"),
        ("歼-20与COVID-19，2024年-3.5%", "20 COVID-19 2024 -3.5%"),
        ("他说——12人到了。CCTV-新闻", "12 CCTV"),
        ("第一名.5人入围，**ST**", "5 ST"),
        ("没有数字", ""),
    ],
)
def test_a_literal_has_its_signs(text, whole):
    assert literals(text) == whole.split()


@pytest.mark.parametrize(
    "whole", ["-3.5%", "3%-5%", "歼-20", "负百分之三点五", "零下十二", "零下12", "三分之一", "C++"]
)
def test_no_cut_falls_inside_a_figure(whole):
    assert inner_offsets(f"是{whole}了") == set(range(2, len(whole) + 1))


@pytest.mark.parametrize(
    ("before", "gap", "after", "length"),
    [("aa", "+", "该", 1), ("司", "。*", "st", 1), ("为", "-", "3", 0), ("12", "℃“", "冷", 1)],
)
def test_a_mark_goes_outside_the_signs(before, gap, after, length):
    assert closing_length(before, gap, after) == length


@pytest.mark.parametrize("whole", ["-3.5%", "-12℃", "$12.5", "AA+", "C++", "*ST"])
def test_a_token_holds_its_signs(stories, engine, whole):
    [story] = stories(f"青川港今天公布的结果为{whole}，吞吐量下降。", engine=engine)
    assert any(whole in token for token in story.sentences[0].tokens)
    assert "".join(story.sentences[0].tokens) == story.sentences[0].text
