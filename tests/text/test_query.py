"""What a search means, on invented sentences."""

import pytest

from jianbao import InputError
from jianbao.base.messages import Mention, Sentence, Story
from jianbao.text.excerpts import best_sentence
from jianbao.text.query import parse_query
from jianbao.text.terms import alias_table

# A search, texts that it finds, and texts that it does not.
WHOLE = [
    ("5%", "增长5%|增长５％，|增长5 %|百分之五|百分之五，一些|百分之5|3%-5%|增长+5%",
     "1.5%|50%|15%|为-5%|百分之五十|百分之五点二|负百分之五|5个|5‰"),
    ("60亿", "60亿元|60 亿|六十亿元|六十億千瓦时|6000000000元",
     "2160亿|1.60亿|二千一百六十亿|六十亿五千万|60万"),
    ("六十亿", "60亿|六十亿", "二千一百六十亿|160亿"),
    ("百分之十二", "12%|百分之十二", "百分之十二点五|112%"),
    ("60万", "60万人|六十万人|600,000人", "60万亿|六十万亿"),
    ("3.2公里", "长3.2公里|三点二公里", "13.2公里|十三点二公里|32公里|3.25公里"),
    ("5公里", "五公里|5公里", "十五公里|三点五公里|3.5公里"),
    ("30分", "八点三十分|8点30分", "一百三十分"),
    ("2025", "2025年|二零二五年|2025，万科|2024-2025赛季", "12025|2025.5|20，25"),
    ("12,000", "12000人|12,000人|一万二千人", "112,000人"),
    ("15000", "1.5万人|一点五万|一万五千人", "11.5万|1.5万亿|1.5亿"),
    ("300000000元", "3亿元|三亿元", "13亿元|3万元"),
    ("3:0", "3:0获胜|3比0|三比零", "13比0|30|十三比零"),
    ("1/3", "约1/3|三分之一", "十三分之一|三分之二|13"),
    ("20", "20人|二十人", "G20|2020|二十一人|百分之二十"),
    ("3月2日", "三月二号|3月2日", "十三月二日|3月22日"),
    ("AI", "AI芯片|ａｉ|用AI，LNG|AI+医疗|an AI chip", "Thailand|OpenAI|AIDS"),
    ("5G", "5G网络|5G+工业|五G", "15G|5GB|2.5G"),
    ("-3.5%", "增速为-3.5%|为−3.5%|负百分之三点五|百分之负三点五", "增速为3.5%|2%-3.5%|为-13.5%"),
    ("3.5%", "为3.5%|2%-3.5%", "增速为-3.5%|负百分之三点五"),
    ("-12℃", "气温-12℃|气温－12°C|零下十二摄氏度|零下12度", "气温12℃|十二度"),
    ("12℃", "12°C|十二摄氏度", "气温-12℃|零下十二摄氏度|12人"),
    ("$12.5", "每股$12.5|12.5美元|US$12.5", "12.5公里|$12.55|12.5%|€12.5"),
    ("AA+", "评级AA+。|ＡＡ＋级", "评级AA。|AAA+|AA-"),
    ("AA", "评级AA。|AA，-3%", "评级AA+。|AAA|评级AA-。"),
    ("C++", "学C++语言", "C语言|C#|C+"),
    ("C", "C语言", "学C++语言|C#|C919"),
    ("*ST", "*ST青川|＊ST青川", "ST青川"),
    ("ST", "ST青川", "*ST青川|FIRST"),
    ("F35", "F-35战机|F35战机|f三十五战机", "F350"),
    ("C919", "C919客机|c九幺九|C九一九", "C9190"),
    ("歼20", "歼-20|歼二十", "歼-200"),
    ("iPhone", "iPhone15|iphone 15", "iPhones"),
    ("WiFi", "Wi-Fi|WIFI", "WiFix"),
    ("AT&T", "AT&T公司", "AT 和 T"),
    ("互联网+", "“互联网+”行动", "互联网行动"),
    ("美元/盎司", "2350美元/盎司", "美元"),
    ("了解", "瞭解|了解", "瞭望"),
    ("瞭解", "瞭解|了解", "了结"),
    ("计划", "計畫|計劃", "画家"),
    ("三星", "周一三星宣布", "3星期"),
    ("二三线", "二、三线城市", "二线"),
    ("推进一带一路建设", "推进“一带一路”建设|推進「一帶一路」建設", "推进建设"),
    ("推进“一带一路”建设", "推进一带一路建设", "建设一带一路，推进"),
    ("电影长河上映", "电影《长河》上映|电影：长河；上映|电影（长河）上映", "电影上映"),
]  # fmt: skip
TEXTS = {
    "a": "日本央行宣布加息", "b": "日本首相访美", "c": "伊朗封锁海峡", "d": "伊朗警告美国总统",
    "e": "以色列总统访问美国",
}  # fmt: skip
FOUND = {
    "": "abcde",
    "日本 AND 加息|日本and加息|日本 ＡＮＤ 加息|日本&加息": "a",
    "日本 + 加息|日本+加息|+日本 +加息|日本 且 加息": "a",
    "(日本 加息) OR (伊朗 海峡)|（日本　加息）ＯＲ（伊朗，海峡）|(日本 AND 加息) or 海峡": "ac",
    "伊朗，美国|伊朗、美国|伊朗,美国|伊朗；美国|伊朗 和 美国": "d",
    "伊朗OR以色列|伊朗 or 以色列|伊朗｜以色列|伊朗 或 以色列|“伊朗”OR“以色列”": "cde",
    '「美国 总统」|"美国 总统"|“美国，总统”|《美國總統》': 'd',
    '＂美国 总统＂|”美国 总统“|"美国 总统': "d",
    "日本 -加息|日本 －加息|日本 NOT 加息|日本NOT加息": "b",
    "日本 —加息|日本 −加息|日本 ‐加息|日本 ——首相": "b",
    "日本 AND NOT 加息|日本 !加息|日本 -“宣布 加息”": "b",
    "伊朗 OR 以色列 总统|总统 (伊朗 OR 以色列)|NOT NOT 总统": "de",
    "-(日本 OR 伊朗)|NOT (日本 OR 伊朗)|-日本 -伊朗": "e",
    "日本 OR 伊朗 -加息|日本 OR 伊朗 AND NOT 加息": "bcd",
    "加息 OR -日本": "acde",
    '"OR"|和': "",
}  # fmt: skip
REFUSED = {
    "query_bracket": ["(日本 加息", "日本）"],
    "query_operator": ["日本 OR", "AND 日本", "日 AND OR 伊", "NOT", "日本 - 加息", "(日本 OR)"],
    "query_empty": ["%", "，", "日本 ()", '日本 ""', "日本 @"],
    "query_mixed": ["日本 AND 加息 OR 伊朗"],
    "query_syntax": [
        "Thai*", "日*加息", "channel:city 大桥", "标题：大桥", "日本 NEAR/3 加息",
        "增长 >5%", "伊朗/以色列", '"美国 总统"~3',
    ],
    "too_large": ["桥" * 501, "桥 " * 51, "(" * 20 + "桥" + ")" * 20],
}  # fmt: skip


@pytest.mark.parametrize(("search", "found", "others"), WHOLE)
def test_a_term_is_found_whole_and_across_marks(search, found, others):
    query = parse_query(search)
    texts = f"{found}|{others}".split("|")
    assert [text for text in texts if query.matches(text)] == found.split("|")
    assert [text for text in texts if query.spans(text)] == found.split("|")


@pytest.mark.parametrize(("searches", "keys"), FOUND.items())
def test_operators_as_people_type_them(searches, keys):
    for search in searches.split("|"):
        query = parse_query(search)
        assert "".join(key for key, text in TEXTS.items() if query.matches(text)) == keys, search


@pytest.mark.parametrize(("reason", "searches"), REFUSED.items())
def test_what_cannot_be_understood_is_refused(reason, searches):
    for search in searches:
        with pytest.raises(InputError, match="the search") as refusal:
            parse_query(search)
        assert refusal.value.reason == reason, search


def test_a_minus_after_a_word_leaves_a_figure_out_and_otherwise_is_its_sign():
    texts = ["地铁涨5%", "地铁涨50%", "地铁增速为-5%"]
    for search, found in [
        ("地铁 -5%", texts[1:]),
        ('地铁 "-5%"', texts[2:]),
        ("-5% 地铁", texts[2:]),
    ]:
        assert [*filter(parse_query(search).matches, texts)] == found
    assert parse_query("-2号线 -5G 地铁").matches("地铁1号线")
    assert not parse_query("气温 -12℃").matches("气温很低")


def test_an_alias_keeps_its_signs():
    table = alias_table([["C++", "西加加"], ["C", "西语言"]])
    query = parse_query("西加加", lambda run: table.get(run, ()))
    assert query.matches("学C++") and not query.matches("学C", "西语言")


def test_spans_hold_signs_and_inner_marks():
    text = "“青川” AI 指数：-3.5%，气温12°C，Blue Harbor收12,000元。"
    spans = parse_query("-3.5% 青川ai 12℃ blueharbor 12000 -指数").spans(text)
    lit = ["青川” AI", "-3.5%", "12°C", "Blue Harbor", "12,000"]
    assert [text[start:end] for start, end in spans] == lit


@pytest.mark.parametrize(
    ("search", "digits", "text", "lit"),
    [
        ("八十二亿 林晓梅", True, "林小梅说投资82亿元。", ["林小梅", "82亿"]),
        ("82亿", False, "林小梅说投资八十二亿元。", ["八十二亿"]),
        ("林小梅", True, "林小梅说投资82亿元。", ["林小梅"]),
        ("通车林晓梅", True, "大桥通车。林小梅说投资82亿元。", ["通车。林小梅"]),
    ],
)
def test_an_excerpt_is_shown_as_display_is(search, digits, text, lit):
    name = Mention("林晓梅", "PER", (0, 3), canonical="林小梅")
    sentences = [Sentence("大桥通车。"), Sentence("林晓梅说投资八十二亿元。", mentions=[name])]
    blank = dict.fromkeys(["id", "channel", "closed_by", "models", "headline", "summary"], "")
    story = Story(**blank, selected=[], keywords=[], names=[], removed=[], sentences=sentences)
    found = best_sentence(story, parse_query(search), digits)
    assert (found.text, [found.text[a:b] for a, b in found.spans]) == (text, lit)
