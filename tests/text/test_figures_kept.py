"""A headline or summary has only whole figures and words of its transcript. All are invented."""

import re

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from jianbao.text.display import shown
from jianbao.text.literals import literal_spans

FIGURES = (
    "-3.5% +2.1% 12.5% 3%-5% ±0.5 -12℃ $12.5 ¥300 1,200万 3.2亿元 ≥60% "
    "负百分之三点五 百分之三到五 零下十二摄氏度 一亿两千万元 三到五百元 两小时零八分十五秒"
)
WORDS = "AA+ BBB- C++ C# *ST COVID-19 U17 5G+ 10+3 f三十五b"
CLAUSES = (
    "青川港一季度利润增速为{figure}",
    "记者从云岭县政府获悉，{word}项目的指标已经达到{figure}",
    "周明远十号在发布会上表示，{word}方案使结果从{figure}变为{other}",
    "{figure}的读数让{word}团队感到意外",
    "青川大学（简称青大）的评级调整为{word}",
    "报告《{word}观察》称：“差距约为{other}”",
)
_SIGN, _SIZE = re.compile("(?:负|零下)?$"), re.compile("[万亿]*")

clauses = st.builds(
    lambda clause, figure, other, word: clause.format(figure=figure, other=other, word=word),
    st.sampled_from(CLAUSES),
    st.sampled_from(FIGURES.split()),
    st.sampled_from(FIGURES.split()),
    st.sampled_from(WORDS.split()),
)
texts = st.lists(st.tuples(clauses, st.sampled_from(["，", "。", ""])), min_size=1, max_size=3)


def values(text):
    """Each literal, with the words that give its sign and its size."""
    return {
        _SIGN.search(text, 0, start)[0] + text[start : _SIZE.match(text, end).end()]
        for start, end in literal_spans(text)
    }


@settings(max_examples=60, phases=[Phase.generate])
@given(texts, st.sampled_from([{}, {"max_chars": 20}]))
def test_every_figure_and_latin_word_is_a_whole_one_of_the_transcript(stories, parts, options):
    text = "".join(clause + mark for clause, mark in parts)
    [story] = stories(text, stories="given", **options)
    assert values(text) <= values("".join(sentence.text for sentence in story.sentences))
    for written, sentences in [
        (story, [sentence.text for sentence in story.sentences]),
        (story.display, [shown(sentence).text for sentence in story.sentences]),
    ]:
        said = values("\n".join(sentences))
        assert values(written.headline) <= said and values(written.summary) <= said
