"""A rumour or a question is not printed as a fact. The news is invented."""

import pytest


@pytest.fixture
def story(stories, engine):
    def of(text):
        [story] = stories(text, stories="given", engine=engine)
        assert not story.degraded
        return story

    return of


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("青云大桥发生坍塌，造成十人死亡，这是谣言。", "这是谣言"),
        ("青川市自来水受到污染。市水务局今天表示，这一消息不实。", "不实"),
        ("青川市将取消中考？市教育局：假的。", "假的"),
        ("青川銀行即將倒閉。該銀行回應稱，純屬謠言。", "謠言"),
    ],
)
def test_a_denial_straight_after_the_lead_is_in_the_headline(story, text, verdict):
    told = story(text)
    assert verdict in told.headline and verdict in told.summary
    assert verdict in told.display.headline


def test_a_denial_that_may_be_of_something_else_is_only_marked(story):
    text = "青川化工厂今天正式恢复生产。有网民说厂区将要搬迁。厂方表示，这一消息不实。"
    told = story(text)
    assert "不实" not in told.headline and told.summary == text and "denial" in told.review


@pytest.mark.parametrize(
    "text",
    [
        "青川大桥今天凌晨发生坍塌。有网友称，这是谣言。但警方证实，事故造成五人死亡。",
        "青川大桥今天凌晨发生坍塌。施工方称，这是谣言。但警方证实，事故造成五人死亡。",
        "青川市教育局今天表示，中考不会取消，这是谣言。",
    ],
)
def test_a_denial_that_would_turn_the_news_round_is_only_marked(story, text):
    told = story(text)
    assert "谣言" not in told.headline and "denial" in told.review


@pytest.mark.parametrize(
    "text",
    [
        "青川警方今天拘留了三名男子。他们被指散布虚假信息。警方将继续打击网络谣言。",
        "青川市将发放每人五百元消费券。这是假的？记者向商务局求证，消息属实。",
        "青川市将发放每人五百元消费券。这不是谣言。",
        "青川市纪委今天通报了三起案件。涉案人员工作作风不实。",
    ],
)
def test_what_calls_nothing_false_is_no_denial(story, text):
    told = story(text)
    assert "denial" not in told.review and "假的" not in told.headline


def test_a_quoted_question_does_not_make_the_headline_one(story):
    assert not story("青川市今天举行论坛，主题是“城市向何处去？”。").headline.endswith("？")


def test_a_question_keeps_its_mark(story):
    told = story("青川市将取消中考？")
    assert told.headline == told.display.headline == "青川市将取消中考？"
