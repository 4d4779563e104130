"""Finds text that nobody said: sound notes, invented credits and loops. In doubt, it finds none."""

import re

from jianbao.text.atoms import spoken
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold

# A start, an end and the reason.
Unsaid = tuple[int, int, str]

LONGEST_NOTE = 28
LOOP_REPEATS = 5
_SHORTEST_LOOP = 24

_SOUNDS = (
    r"\w{0,5}(?:音乐|配乐|笑声|掌声|哭声|歌声|铃声|雨声|风声|枪声|人声|叫声|门声|步声|噪音|噪声|杂音|音效"
    r"|片头曲|片尾曲|主题曲|鼓掌|咳嗽|叹气|叹息|欢呼|大笑|静音|无声|沉默|听不清楚?|喷嚏|清嗓子?)"
    r"(?:声|响起|起|中|播放|结束|渐弱|渐起)?|笑|哭|咳|停顿|空白"
    r"|(?:[a-z]+[ _]){0,2}(?:music|applause|laugh(?:s|ter|ing)?|noise|silence|audio|inaudible"
    r"|cough(?:s|ing)?|sighs?|cheer(?:s|ing)|speech|unk|sil|bgm|crosstalk)(?:[ _][a-z]+)?"
)
_NOTE = re.compile(
    rf"[\[【(（<〔*]\s?(?:{_SOUNDS})\s?[\]】)）>〕*]|\[\w{{1,6}}[声音]\]|<\|\w{{1,20}}\|>|[♪♫♬🎼🎵🎶👏]+"
)
_UNCLOSED = re.compile(r"[\[【(（<〔*][\w |]*\Z")

_APPEAL = "(?:点赞|订阅|转发|打赏|关注|分享|收藏|投币|评论|留言)[ 、,，和并与]?"
_EDGE = r"\s,，。!！?？;；()（）\[\]"
_CREDIT = re.compile(
    rf"(?<![^{_EDGE}])(?:"
    r"(?:本期|本集|本片|本视频|本节目|本|中文|以上)?字幕由[\w. ]{1,24}?(?:提供|制作|翻译|校对|赞助)"
    r"|(?:由 ?)?amara\.org ?社[区群]提供的字幕"
    r"|(?:中文)?字幕(?:(?:志愿者|制作人?|提供|翻译|校对|组)[:： ]|[:：]| ?by) ?\w{2,10}"
    r"|\w{2,8}字幕组(?:出品|制作|译制|提供|荣誉出品)"
    r"|优优独播剧场(?:[—-]+[a-z ]+)?"
    rf"|(?:请不吝|欢迎|请|记得|别忘了|感谢)(?:大家|您的?)?(?=.{{0,9}}(?:订阅|打赏|点赞))(?:{_APPEAL}){{2,6}}"
    r"(?:支持\w{0,12}|\w{0,4}频道)?"
    r"|(?:请|欢迎)订阅(?:我的|我们的|本)频道"
    rf")(?![^{_EDGE}])[。!！]?"
)
_LOOP = re.compile(rf"(\w.{{1,39}}?)\1{{{LOOP_REPEATS - 1},}}", re.DOTALL)
_ONLY_A_NUMBER = re.compile(rf"[\W\d{NUMERALS}]+")


def sound_notes(text: str) -> list[Unsaid]:
    return [(*note.span(), "sound") for note in _NOTE.finditer(fold(text))]


def unclosed_note(tail: str) -> int:
    """The length of what may be the start of a note that the next segment ends."""
    found = _UNCLOSED.search(tail[-LONGEST_NOTE:])
    return len(found[0]) if found else 0


def credits_in(text: str) -> list[Unsaid]:
    """Only whole phrases: the same words inside a sentence were probably said."""
    return [(*credit.span(), "credit") for credit in _CREDIT.finditer(fold(text))]


def can_loop(text: str) -> bool:
    """A filler or a number may well be said again and again."""
    return len(spoken(text)) >= 4 and not _ONLY_A_NUMBER.fullmatch(text)


def loops_in(text: str) -> list[Unsaid]:
    """All but the first time round."""
    return [
        (loop.end(1), loop.end(), "loop")
        for loop in _LOOP.finditer(text)
        if len(spoken(loop[0])) >= _SHORTEST_LOOP and can_loop(loop[0])
    ]


def blanked(text: str, found: list[Unsaid]) -> str:
    """Spaces take the place of what was found, so that offsets hold."""
    pieces, at = [], 0
    for start, end, _ in found:
        pieces += [text[at:start], " " * (end - start)]
        at = end
    return "".join(pieces) + text[at:]
