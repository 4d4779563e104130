"""What a reader sees is built from spans. The sentences are invented."""

import pytest
from msgspec.structs import replace

from jianbao.base.messages import Alert, Display, Mention, Replacement, Sentence, Story
from jianbao.text.display import as_displayed, build_display, joined, renamed, shown, shown_alert
from jianbao.text.edits import Edited
from jianbao.text.pieces import Piece, pieces_of


def sentence(words, **spellings):
    """Words parted by spaces. A name has its type after a slash."""
    tokens, mentions = [], []
    for word, _, kind in (word.partition("/") for word in words.split()):
        start = len("".join(tokens))
        if kind:
            mentions.append(
                Mention(word, kind, (start, start + len(word)), "", spellings.get(word))
            )
        tokens.append(word)
    return Sentence("".join(tokens), tokens=tokens, mentions=mentions)


def story(headline, summary, *sentences, display=None):
    empty = {"keywords": [], "names": [], "removed": [], "closed_by": "end", "models": ""}
    texts = {"headline": headline, "summary": summary, "display": display}
    every = list(range(len(sentences)))
    return Story(id="a", channel="a", selected=every, sentences=list(sentences), **empty, **texts)


TARIFF = "美/LOC 方 九号 宣布 ， 每 吨 加收 五千 美元 。"


def test_a_name_is_changed_only_where_it_is_mentioned():
    said = sentence(TARIFF, 美="美国")
    assert shown(said).text == "美国方9日宣布，每吨加收5000美元。"
    assert shown(said, digits=False).text == "美国方九号宣布，每吨加收五千美元。"


def test_offsets_map_both_ways():
    text = shown(sentence(TARIFF, 美="美国"))
    assert [text.part(*span) for span in [(0, 1), (1, 2), (11, 15)]] == ["美国", "方", "5000美元"]
    start = text.text.index("000美元")
    assert text.original[slice(*text.original_span(start, start + 5))] == "五千美元"


@pytest.mark.parametrize(
    ("old", "new", "span", "part"),
    [
        ("安吉渔村", "安吉余村", (0, 2), "安吉"),
        ("安吉渔村", "安吉余村", (2, 4), "余村"),
        ("约翰史密斯", "约翰·史密斯", (2, 5), "史密斯"),
        ("约翰史密斯", "约翰·史密斯", (0, 2), "约翰"),
        ("三百万", "300万", (0, 2), "300万"),
    ],
)
def test_a_part_of_a_name_can_be_shown_and_a_figure_is_whole(old, new, span, part):
    assert Edited(f"{old}。", [(0, len(old), new)]).part(*span) == part


def test_a_replacement_is_context_for_figures_and_yields_to_a_correction():
    said = Sentence("渔村收入五十美圆", replacements=[Replacement((0, 2), "余村")])
    said.replacements.append(Replacement((6, 8), "美元"))
    assert shown(said).text == "余村收入50美元"
    said.mentions = [Mention("渔村", "LOC", (0, 2), "", "俞村")]
    assert shown(said).text == "俞村收入50美元"


def test_an_alert_is_shown_with_its_name_in_place():
    fields = {"id": "a", "channel": "a", "name": "青川", "heard": "青川", "match": "name"}
    alert = Alert(sentence="三百五十名游客抵达青川。", span=(9, 11), **fields)
    text = shown_alert(alert)
    assert (text.text, text.part(*alert.span)) == ("350名游客抵达青川。", "青川")


def test_a_figure_is_read_in_its_whole_sentence():
    said = [sentence("当地 时间 十号 ， 大桥 通车 。"), sentence("地铁 十号 线 停运 。")]
    assert joined([Piece(0, 4, 6), Piece(0, 7, 11)], said) == "10日大桥通车"
    assert joined([Piece(1, 2, 4), "：", Piece(1, 5, 7)], said) == "十号：停运"


def test_two_figures_do_not_run_together():
    said = [sentence("二零二五 年 共 三十 人 获奖")]
    assert joined([Piece(0, 0, 4), Piece(0, 6, 11)], said) == "2025 30人获奖"
    assert joined([Piece(0, 0, 2), Piece(0, 2, 5)], said) == "2025年"


def test_pieces_are_found_by_their_words():
    said = [
        sentence("美元 走 强 。"),
        sentence("美/LOC 方 称 ， 加收 美/LOC 方 所 说 的 五千 美元 。"),
    ]
    assert pieces_of("美：加收美元", said, [0, 1]) == [
        Piece(1, 0, 1),
        "：",
        Piece(1, 4, 6),
        Piece(1, 13, 15),
    ]


def test_a_stored_story_is_shown_anew_after_a_correction():
    said = sentence(TARIFF, 美="美国")
    stored = story("美加收五千美元", said.text, said, display=Display("as it was", "stored"))
    assert as_displayed(stored) == stored.display
    assert build_display(stored) == Display("美国加收5000美元", shown(said).text)
    assert as_displayed(stored, digits=False).headline == "美国加收五千美元"


def test_the_dots_of_a_stored_display_outlast_a_correction():
    said = sentence("约翰史密斯/PER 访问 清川/LOC", 清川="青川")
    stored = story(said.text, "", said, display=Display("约翰·史密斯访问清川", ""))
    assert build_display(stored).headline == "约翰·史密斯访问青川"


def test_text_that_no_sentence_has_is_kept():
    stored = story("另一个标题", "", sentence(TARIFF))
    assert build_display(stored) == Display("另一个标题", "")
    assert build_display(replace(stored, sentences=[])).headline == "另一个标题"


def test_a_correction_reaches_a_models_wording_only_at_names():
    words = f"{TARIFF} 清川/LOC 和 清川大学/ORG 回应"
    before, after = [sentence(words)], [sentence(words, 美="美国", 清川="青川")]
    wording = "美方加收5000美元，清川、清川大学称不完美"
    assert renamed(wording, before, after) == "美国方加收5000美元，青川、清川大学称不完美"
