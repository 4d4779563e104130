"""A sentence that is typed anew is shown as typed, and keeps what was heard."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jianbao.base.messages import Mention, Replacement, Sentence
from jianbao.text.display import shown
from jianbao.text.retyping import carried, misspellings, retyped

WORDS = "周名远 在次 表示 ， 青川 投资 八十二亿 元 建 iphone 厂 。"
SAID = Sentence(
    WORDS.replace(" ", ""),
    tokens=WORDS.split(),
    mentions=[
        Mention("周名远", "PER", (0, 3), canonical="周明远"),
        Mention("青川", "LOC", (8, 10)),
    ],
    replacements=[Replacement((18, 24), "iPhone")],
)
SHOWN = "周明远在次表示，青川投资82亿元建iPhone厂。"
_EDIT = st.tuples(
    st.integers(0, 26), st.integers(0, 6), st.text("周川三十二亿点5x，。 的", max_size=5)
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(_EDIT, min_size=1, max_size=3))
def test_any_text_is_shown_as_it_was_typed(edits):
    typed = SHOWN
    for at, length, new in edits:
        typed = typed[:at] + new + typed[at + length :]
    sentence = retyped(SAID, typed)
    assert (shown(sentence).text, sentence.text) == (typed, SAID.text)


def test_what_was_not_retyped_keeps_its_mending_and_its_spoken_figures():
    sentence = retyped(SAID, SHOWN.replace("在次", "局长再次").replace("青川", "清川"))
    assert (
        shown(sentence, digits=False).text == "周明远局长再次表示，清川投资八十二亿元建iPhone厂。"
    )
    assert [name.canonical for name in sentence.mentions] == ["周明远", "清川"]
    assert [m.text for m in retyped(SAID, SHOWN.replace("青川", "")).mentions] == ["周名远"]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("在次", "再次", [("在次", "再次")]),
        ("青川", "清川", [("青川", "清川")]),
        ("周明远", "周鸣远", [("周名远", "周鸣远")]),
        ("表示，", "表示：", []),
    ],
)
def test_a_misspelling_is_a_whole_word_as_it_was_heard(old, new, lines):
    assert misspellings(SAID, SHOWN.replace(old, new)) == lines


def test_a_correction_is_found_again_under_other_stops():
    again = [Sentence("周名远在次表示。"), Sentence("青川投资八十二亿元，建厂。")]
    typed = SHOWN.replace("在次", "再次").replace("82", "83")
    assert carried([(SAID, typed)], again[:1]) == {0: "周名远再次表示。"}
    assert carried([(SAID, SHOWN.replace("青川", "清川"))], again) == {1: "清川投资82亿元，建厂。"}
