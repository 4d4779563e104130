"""Quotes, title marks and brackets: where they go, given the network's scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jianbao.ml.neural.layout import ENCLOSURES
from jianbao.nlp.punctuation.enclosures import with_enclosures
from jianbao.text.atoms import atom_spans, spoken
from jianbao.text.marks import balanced


def written(text, marks=(), chance=0.9, **spans):
    scores = np.zeros((len(atom_spans(text)), len(ENCLOSURES), 5))
    scores[..., 0] = 1
    for kind, (start, end) in spans.items():
        places = [4] if end - start == 1 else [1, *[2] * (end - start - 2), 3]
        scores[start:end, ENCLOSURES.index(kind), 0] = 1 - chance
        scores[range(start, end), ENCLOSURES.index(kind), places] = chance
    levels = np.rint(255 * scores).astype(np.uint8).tobytes()
    for at, sign in with_enclosures(text, list(marks), levels)[::-1]:
        text = text[:at] + sign + text[at:]
    return text


def test_a_mark_stands_outside_the_pair():
    marks = [(2, "，"), (4, "，"), (6, "。")]
    assert written("推出青川好物", marks, quote=(2, 6)) == "推出，“青川好物”。"


def test_a_term_may_lie_inside_a_title():
    assert written("发布十五五规划", title=(2, 7), quote=(2, 5)) == "发布《“十五五”规划》"


def test_traditional_text_gets_its_own_quotes():
    assert written("推動綠色鄉村計畫", quote=(2, 6)) == "推動「綠色鄉村」計畫"


def test_in_doubt_nothing_is_written():
    assert written("推出青川好物", chance=0.45, quote=(2, 6)) == "推出青川好物"


@pytest.mark.parametrize("text", ["推出“青川”好物", "增长-3%以上"])
def test_signs_that_came_in_are_left_as_they_are(text):
    assert written(text, quote=(2, 5)) == text


@given(st.lists(st.sets(st.integers(0, 8), min_size=2, max_size=2), min_size=3, max_size=3))
def test_pairs_always_balance(edges):
    text = written("青云大桥今天通车", **dict(zip(ENCLOSURES, map(sorted, edges), strict=True)))
    assert balanced(text) == text != spoken(text) == "青云大桥今天通车"


def test_atoms_from_before_an_upgrade_have_no_scores_and_are_kept():
    last_two = bytes([255, 0, 0, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 0])
    last_two += bytes([255, 0, 0, 0, 0, 0, 0, 0, 255, 0, 255, 0, 0, 0, 0])
    assert with_enclosures("推出青川好物", [], last_two) == [(4, "“"), (6, "”")]


def test_a_short_name_is_put_in_brackets(stories):
    [story] = stories("青川市政府今天印发城市绿化管理条例以下简称条例下月起施行", stories="given")
    assert "（以下简称条例）" in "".join(s.text for s in story.sentences).replace(
        "《条例》", "条例"
    )
    assert "简称" not in story.headline


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("据英国BBC报道青川市明天将有大雪", "英国BBC报道"),
        ("美国NBA球星昨天到访青川市", "美国NBA球星"),
        ("青川市市长周日11月9日会见了代表团", "周日（11月9日）会见"),
        ("青川市市长周三，三月五日在市政府签署命令。", "周三，三月五日在"),
        ("会议将于周三3月5日至7日在青川举行", "周三3月5日至7日"),
        ("青川市市长星期三三月五日会见了代表团", "星期三（三月五日）会见"),
    ],
)
def test_a_weekdays_date_is_in_brackets_and_a_countrys_acronym_is_not(stories, said, written):
    [story] = stories(said)
    assert written in story.sentences[0].text
