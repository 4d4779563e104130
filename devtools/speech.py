"""Invented newscasts, for load: news-like grammar over jieba's words, at their real frequencies.

They mean nothing, but have a real vocabulary, and each story keeps to its own names and subject.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import accumulate, count
from pathlib import Path
from typing import Any

CHARACTERS_A_SECOND = 4
_STORY_PAUSE, _SEGMENT_PAUSE = 2.0, 0.3
_LEAST_COUNT = 30

# A slot names a part of speech in jieba's dictionary. In capitals, it is one of the story's own.
_OPENINGS = (
    "{t}{NS}{V}{N}{vn}会议", "记者从{NT}获悉", "{NT}{t}发布{N}{VN}报告", "{t}{NR}在{NS}{v}{N}",
    "据{NS}{n}部门消息", "为了{v}{N}的{VN}", "随着{N}{VN}不断{v}", "今年以来{NS}{d}{V}{N}",
)  # fmt: skip
_LEADS = (
    "{NR}表示", "{NT}负责人{NR}介绍说", "据了解", "目前", "与此同时", "在{NS}", "{NR}强调",
    "{t}", "针对{N}{VN}问题", "通过{V}{a}的{n}", "数据显示", "{c}",
)  # fmt: skip
_CLAUSES = (
    "{N}{d}{v}了{a}的{n}", "{NS}将{V}{number}个{N}项目", "{n}和{N}的{VN}{d}{a}",
    "{N}{vn}同比增长百分之{number}", "要{v}{N}{vn}", "{r}{n}正在{V}{N}{n}", "{N}是{n}{VN}的{a}{n}",
    "已有{number}名{n}{v}了{N}{VN}", "{NT}对{N}进行了{vn}", "进一步{V}{n}的{vn}{N}",
    "{ns}等地的{N}也{v}{a}{n}", "{N}{n}达到{number}万元", "{nr}{d}{v}{N}的{n}",
)  # fmt: skip
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def _vocabulary() -> dict[str, tuple[list[str], list[int]]]:
    """Each part of speech's words, and their running counts."""
    spec = find_spec("jieba")
    assert spec and spec.origin
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    with Path(spec.origin).with_name("dict.txt").open(encoding="utf-8") as lines:
        for word, times, part in map(str.split, lines):
            if int(times) >= _LEAST_COUNT and re.fullmatch("[一-鿿]{2,8}", word):
                counts[part][word] = int(times)
    return {part: (list(c), list(accumulate(c.values()))) for part, c in counts.items()}


class Writer:
    def __init__(self, seed: object) -> None:
        self._random = random.Random(str(seed))

    def story(self, characters: int) -> list[str]:
        """Punctuated sentences, of at least this length in all."""
        sizes = {"n": 8, "v": 4, "vn": 3, "ns": 2, "nr": 2, "nt": 1}
        own = {part.upper(): [self._word(part) for _ in range(n)] for part, n in sizes.items()}
        sentences: list[str] = []
        while characters > 0:
            forms = [self._random.choice(_LEADS if sentences else _OPENINGS)]
            forms += self._random.sample(_CLAUSES, self._random.randint(1, 4))
            sentence = _SLOT.sub(lambda slot: self._fill(slot[1], own), "，".join(forms))
            sentences.append(sentence + "。")
            characters -= len(sentence)
        return sentences

    def segments(self, channel: str, pauses: bool = True) -> Iterator[dict[str, Any]]:
        """One channel without end, as a recognizer gives it: bare, timed, and cut anyhow."""
        clock, numbers = 0.0, count()
        for number in count():
            # The first story is joined part-way, so that many channels do not end theirs at once.
            length = self._random.randint(150 if number else 20, 650)
            text = re.sub("[，。]", "", "".join(self.story(length)))
            while text:
                size = self._random.randint(10, 30)
                size = size if len(text) > size + 9 else len(text)
                said, text = text[:size], text[size:]
                start, clock = clock, clock + size / CHARACTERS_A_SECOND
                pause = (_SEGMENT_PAUSE if text else _STORY_PAUSE) if pauses else 0
                times = {"start": round(start, 2), "end": round(clock - pause, 2)}
                yield {"channel": channel, "seq": next(numbers), "text": said, **times}

    def document(self, identity: str) -> dict[str, str]:
        sentences = self.story(self._random.randint(150, 650))
        return {"id": identity, "title": sentences[0][:20], "text": "".join(sentences)}

    def _fill(self, slot: str, own: dict[str, list[str]]) -> str:
        if slot == "number":
            tens, ones = self._random.choices("二三四五六七八九", k=2)
            return f"{tens}十{ones}"
        return self._random.choice(own[slot]) if slot in own else self._word(slot)

    def _word(self, part: str) -> str:
        words, totals = _vocabulary()[part]
        return self._random.choices(words, cum_weights=totals)[0]
