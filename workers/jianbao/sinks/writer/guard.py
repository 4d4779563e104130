"""Checks what a model wrote against what was said."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from jianbao.base.escapes import printable
from jianbao.base.messages import Display, Sentence
from jianbao.sinks.writer.alignment import ALIKE, Aligner
from jianbao.sinks.writer.clauses import Passage
from jianbao.sinks.writer.figures import LOOSELY_COUNTED, figures, supports
from jianbao.sinks.writer.lexicon import TIMES, VAGUE, synonyms
from jianbao.sinks.writer.polarity import turned_directions, turned_negations
from jianbao.sinks.writer.relations import Relations
from jianbao.text.atoms import HAN, token_spans
from jianbao.text.display import shown
from jianbao.text.name_keys import name_key

# Gives a text its tokens, their tags and its names.
Tag = Callable[[str], Sentence]

LONGEST_HEADLINE, LONGEST_SUMMARY = 60, 300
_ADVICE = {
    "form": "{}",
    "name": "文稿中没有“{}”这个名称",
    "actor": "“{}”的主体与文稿不符",
    "act": "文稿中没有“{}”这件事",
    "object": "“{}”的对象与文稿不符",
    "figure": "“{}”的数字或日期与文稿不符",
    "time": "“{}”的时间与文稿不符",
    "certainty": "“{}”把可能、计划、要求或指控与事实混淆了",
    "direction": "“{}”与文稿的方向不符",
    "negation": "“{}”的肯定或否定与文稿不符",
    "support": "“{}”在文稿中没有依据",
}
REASONS = tuple(_ADVICE)
_MARKUP = re.compile(r"[<>{}\[\]@`*#|\\]|://|www\.|\w\.(?:com|cn|net|org)\b", re.I)
_HAN = re.compile(f"[{HAN}]")
_LATIN = re.compile("[a-z]{2,}")
_EVERY = re.compile("所有|全部|全体|一律")
_PROPER = ("nr", "ns", "nt")
# An editor's own words for what a newsreader says otherwise.
_SAME = {
    "中国": "我国|中方|全国|国内|中[美俄欧法德英日韩非]", "我国": "中国|全国",
    "华": "中国|我国|中方", "央行": "人民银行|中央银行", "中企": "中[国资]企业",
    "本台": "总台|电视台|电台", "京": "北京|人民大会堂", "沪": "上海", "渝": "重庆", "粤": "广东",
    "闽": "福建", "湘": "湖南", "鄂": "湖北", "豫": "河南", "冀": "河北", "鲁": "山东",
    "晋": "山西", "皖": "安徽", "赣": "江西", "滇": "云南", "黔": "贵州", "琼": "海南",
    "桂": "广西", "香港": "港府|港人|特区", "美国": "美[方媒]|白宫|华盛顿",
}  # fmt: skip
# Times and amounts with no figure. One that is written needs one of its group to have been said.
_PHRASES = [
    "上午|早[上晨间]|[今明]早", "下午|午后", "中午", "凌晨", "[今明昨傍当]晚|晚[上间]|夜[间里]",
    "[一过减]半|半数|五成|50%", "翻[了一两]*番|翻倍|一倍",
    "首[次度]|第一次|首个", *TIMES,
]  # fmt: skip
# The share of a sentence's words that must have been said, in these or like words.
_LEAST_SUPPORT = 0.5


class Fault(NamedTuple):
    reason: str
    text: str

    @property
    def advice(self) -> str:
        """What the model is told."""
        return _ADVICE[self.reason].format(self.text)


def _han_pairs(text: str) -> list[str]:
    return [a + b for a, b in pairwise(text) if _HAN.match(a) and _HAN.match(b)]


class Guard:
    """Holds texts to one transcript, as it was heard and as it is shown."""

    def __init__(self, transcript: Sequence[Sentence], tag: Tag) -> None:
        self._tag = tag
        self._shown = [name_key(shown(s).text) for s in transcript]
        self._all = "。".join([*self._shown, *(name_key(s.text) for s in transcript)])
        self._bare = re.sub(r"[\W_]", "", self._all.replace("。", "。0"))
        self._names = {name_key(m.canonical or m.text) for s in transcript for m in s.mentions}
        self._cut_short = {name[:2] for name in self._names if len(name) == 3}
        self._figures = list(figures(self._all))
        self._aligner = Aligner(Passage(transcript))

    def check(self, written: Display) -> list[Fault]:
        faults = []
        for text, name, most in (
            (written.headline, "标题", LONGEST_HEADLINE),
            (written.summary, "摘要", LONGEST_SUMMARY),
        ):
            if len(_HAN.findall(text)) < max(len(text) / 4, 4) or len(text) > most:
                faults.append(Fault("form", f"{name}不是中文，或者太短、太长"))
            elif _MARKUP.search(text) or printable(text) != text:
                faults.append(Fault("form", f"{name}里有链接或标记符号"))
            elif len(set(pairs := _han_pairs(text))) < len(pairs) / 2:
                faults.append(Fault("form", f"{name}在重复自己"))
            else:
                faults += self.faults(text)
        return list(dict.fromkeys(faults))

    def faults(self, text: str) -> list[Fault]:
        """What one text says that the transcript does not."""
        tagged, key = self._tag(text), name_key(text)
        written = Passage([tagged])
        found = {
            "name": self._unsaid_names(tagged, key),
            "figure": self._unsaid_figures(tagged, key),
            "direction": turned_directions(key, self._shown),
            "negation": turned_negations(key, self._shown),
            "support": self._unsupported(written),
        }
        faults = [Fault(reason, text) for reason, texts in found.items() for text in texts]
        return faults + [Fault(*f) for f in Relations(written, self._aligner).findings()]

    def _unsaid_names(self, tagged: Sentence, key: str) -> Iterator[str]:
        words = list(zip(token_spans(tagged.text, tagged.tokens), tagged.pos, strict=True))
        for mention in tagged.mentions:
            start, end = mention.span
            parts = [key[a:b] for (a, b), _ in words if start <= a and b <= end]
            if not self._has_name(key[start:end], mention.type == "PER", parts):
                yield mention.text
        for (start, end), tag in words:
            word = key[start:end]
            # The taggers take some names for common nouns. No character of such a one was said.
            is_new = tag in ("n", "nz") and word[1:] and not any(c in self._all for c in word)
            is_new = is_new and not VAGUE.fullmatch(word)
            if (is_new and not any(other in self._all for other in synonyms(word))) or (
                tag in _PROPER and not self._has_name(word, tag == "nr", [])
            ):
                yield tagged.text[start:end]
        yield from (word for word in _LATIN.findall(key) if word not in self._all)

    def _has_name(self, name: str, is_person: bool, parts: Sequence[str]) -> bool:
        """A body or a place may be shortened, or be put together of words that were said."""
        name = re.sub(r"[\W_]", "", name)
        # 周明 is not 周明远.
        if is_person and len(name) == 2 and name not in self._names and name in self._cut_short:
            return False
        if name in self._bare or re.search(_SAME.get(name, "$^"), self._all):
            return True
        if is_person:
            return False
        shortened = re.compile(".{0,6}".join(map(re.escape, name)))
        if any(shortened.search(said) for said in self._names):
            return True
        stem = re.sub("(?<=..)[省市县区州国]$", "", name)
        is_joined = len(parts) > 1 and all(self._has_name(part, False, []) for part in parts)
        return is_joined or stem in self._bare

    def _unsaid_figures(self, tagged: Sentence, key: str) -> Iterator[str]:
        spans = list(token_spans(tagged.text, tagged.tokens))
        counted = {at for (at, _), tag in zip(spans, tagged.pos, strict=True) if tag in ("m", "t")}
        readings: dict[tuple[int, int], bool] = {}
        for figure in figures(key):
            start, end = figure.span
            # Numerals are also letters of words, and 一 and 两 may only mean "a" and "both".
            is_word = figure.is_spelled and (
                (key[start:end] in "一两" and figure.kind in LOOSELY_COUNTED)
                or (key[start:end] == "一" and figure.kind == "things")
                or (not counted & {start, start - 1} and figure.kind in LOOSELY_COUNTED)
            )
            # 第三届 is not borne out by the 三 of 三亚.
            is_ordinal = key[:start].endswith("第") and figure.value > 1
            is_said = any(
                supports(said, figure, key)
                and (not is_ordinal or self._all.endswith("第", 0, said.span[0]))
                for said in self._figures
            )
            readings[figure.span] = readings.get(figure.span) or is_word or is_said
        for (start, end), is_said in readings.items():
            if not is_said:
                yield tagged.text[start : next((b for _, b in spans if b > end), end)]
        for phrase in _PHRASES:
            if (found := re.search(phrase, key)) and not re.search(phrase, self._all):
                yield found[0]
        if (found := _EVERY.search(key)) and not re.search("[全均都各每]|所有|一律", self._all):
            yield found[0]

    def _unsupported(self, written: Passage) -> Iterator[str]:
        for _, clauses in groupby(written.clauses, lambda clause: clause.sentence):
            words = [word for clause in clauses for word in clause.words if word.is_content]
            said = sum(bool(self._aligner.matches(word, ALIKE)) for word in words)
            if said < _LEAST_SUPPORT * len(words):
                yield written.text[words[0].start : words[-1].end][:20]
