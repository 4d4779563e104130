"""Why a story needs a look, in a reader's words."""

from collections.abc import Iterable
from typing import Literal

Language = Literal["zh", "en"]

# Each value of a story's `review`.
REASONS: dict[str, dict[Language, str]] = {
    "headline": {"zh": "标题", "en": "headline"},
    "marks": {"zh": "标点", "en": "punctuation"},
    "summary": {"zh": "摘要", "en": "summary"},
    "denial": {"zh": "文中有辟谣或否认", "en": "the story calls something false"},
    "talk": {"zh": "可能不是新闻", "en": "may not be news"},
    "unheard": {"zh": "部分语音未识别", "en": "some speech was not recognized"},
    "degraded": {"zh": "模型出错", "en": "a model failed"},
}


def review_reasons(review: Iterable[str], language: Language = "zh") -> str:
    """The reasons as a list. One from a later release stays as it is."""
    words = (REASONS[reason][language] if reason in REASONS else reason for reason in review)
    return ("、" if language == "zh" else ", ").join(words)


def review_note(review: Iterable[str], language: Language = "zh") -> str:
    """The mark that a story carries, or nothing if it can go out untouched."""
    reasons = review_reasons(review, language)
    return reasons and (f"需复核：{reasons}" if language == "zh" else f"Needs review: {reasons}")
