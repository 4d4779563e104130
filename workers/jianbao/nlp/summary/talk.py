"""Tells conversation, which has no news to headline, by the words that only talk is full of."""

import re
from collections.abc import Sequence
from dataclasses import replace

from jianbao.nlp.summary.features import StoryFeatures
from jianbao.nlp.summary.headlines import shortened
from jianbao.nlp.summary.summarizer import Summary

_TALK = re.compile(
    "[嗯呃啊呢吧嘛呀哈]|就是|然后|那个|这个|其实|我觉得|对对|那么|什么|怎么|一下|我(?![国市省县区军们方])|你|咱"
)
_FEWEST, _SUBJECTS = 6, 4
# Of characters. Meetings have about twice this, and 99 news stories in 100 have under 0.02.
_SHARE = 0.03


def is_talk(said: str) -> bool:
    """From a story's folded, spoken characters."""
    return len(_TALK.findall(said)) >= max(_FEWEST, _SHARE * len(said))


def about(summary: Summary, keywords: Sequence[str], features: StoryFeatures) -> Summary:
    """The summary, headed by what the talk is about: its keywords, in the order that they came."""
    text = "".join(sentence.text for sentence in features.sentences)
    subjects = sorted(keywords[:_SUBJECTS], key=text.find)
    return replace(summary, headline=shortened("、".join(subjects))) if subjects else summary
