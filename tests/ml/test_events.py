"""The event scorer. The news is invented."""

from datetime import datetime
from itertools import combinations

import pytest

from jianbao.ml.events.days import days_said
from jianbao.ml.events.report import Report
from jianbao.ml.events.scorer import SAME_EVENT, open_event_scorer

EVENING = datetime.fromisoformat("2026-03-02T19:00:00+08:00").timestamp()
NAMES = {
    **dict.fromkeys(["周明远", "周铭远", "卡洛斯", "安娜贝尔", "马哈迪"], "PER"),
    **dict.fromkeys(["青川市", "云岭县", "河口县", "青云大桥", "轻云大桥"], "LOC"),
}
BRIDGE = "青云大桥今天上午正式通车。大桥全长3.2公里，总投资82亿元。周明远表示，两地车程将缩短一半。"
MISHEARD = "轻云大桥今天上午正式通车大桥全长三点二公里总投资八十二亿元周铭远表示两地车程将缩短一半"
QUAKE = "据地震台网测定，今天凌晨{}发生4.1级地震，暂无人员伤亡报告。"
MEETING = (
    "青川市市长周明远今天在市政府会见{}。周明远表示，愿深化经贸、文旅等领域合作，实现互利共赢。"
)


def report(text, hours=0):
    return Report(text, tuple(n for n in NAMES.items() if n[0] in text), EVENING + hours * 3600)


def is_same(one, other, hours=0):
    scorer, pair = open_event_scorer(), (report(one), report(other, hours))
    assert scorer.score(*pair) == pytest.approx(scorer.score(*pair[::-1]))
    assert (
        scorer.score(*pair, SAME_EVENT) == scorer.score(*pair) or scorer.score(*pair) < SAME_EVENT
    )
    return scorer.score(*pair) >= SAME_EVENT


@pytest.mark.parametrize(
    ("other", "hours"),
    [
        ("总投资82亿元的青云大桥今天正式通车。周明远说，大桥通车后两地车程缩短一半。", 1),
        (BRIDGE, 14),
        ("青雲大橋今天上午正式通車。全長3.2公里，總投資82億元。周明遠表示，車程將縮短一半。", 0),
        (MISHEARD, 0),
    ],
)
def test_one_event_reworded_rerun_or_misheard(other, hours):
    assert is_same(BRIDGE, other, hours)


@pytest.mark.parametrize(
    "stories",
    [
        [MEETING.format(guest) for guest in ("客商卡洛斯", "总领事安娜贝尔", "议长马哈迪")],
        [
            "周明远昨天到云岭县看望了受灾的茶农。",
            "周明远主持召开防汛工作会议。",
            "周明远今天为新建的图书馆揭牌。",
        ],
        [
            "青川市下调公交票价。",
            "青川市今天迎来入冬首场降雪。",
            "青川市图书馆今天闭馆整修。",
        ],
        [QUAKE.format(place) for place in ("云岭县", "河口县")],
    ],
)
def test_another_guest_or_place_or_only_a_name_is_another_event(stories):
    assert not any(is_same(*pair) for pair in combinations(stories, 2))


def test_the_next_days_figures_are_another_event():
    daily = "青川市{}日新增流感病例{}例，治愈出院{}例，目前在院治疗{}例，全市医疗秩序平稳。"
    assert not is_same(daily.format(2, 41, 17, 230), daily.format(3, 56, 22, 264), 24)


def test_the_same_words_a_week_later_are_another_event():
    assert not is_same(BRIDGE, BRIDGE, 7 * 24)


@pytest.mark.parametrize("text", ["", "。", "12", "好"])
def test_next_to_no_words_join_nothing(text):
    assert not is_same(text, text) and not is_same(text, BRIDGE)


def test_no_chain_joins_what_the_scorer_parts():
    first, second = (report(MEETING.format(guest)) for guest in ("客商卡洛斯", "议长马哈迪"))
    both = report(
        "青川市市长周明远今天分别会见客商卡洛斯、议长马哈迪，希望深化经贸、文旅合作，实现互利共赢。"
    )
    scorer = open_event_scorer()
    assert scorer.score_with_all(second, [both]) >= SAME_EVENT
    assert scorer.score_with_all(second, [first, both]) < SAME_EVENT


def test_days_are_read_from_the_air_time():
    assert days_said("昨天开幕今晚闭幕周三起到28日", EVENING) == [1, 2, 4, 28]
    assert days_said("昨天开幕28日闭幕", None) == [28]
