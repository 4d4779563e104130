"""Finds text that nobody said: sound notes, invented credits and loops. In doubt, it finds none."""

import re
from itertools import pairwise

from jianbao.text.atoms import spoken
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold

# A start, an end and the reason.
NonSpeech = tuple[int, int, str]

LONGEST_NOTE = 28
LOOP_REPEATS = 5
LONGEST_PERIOD = 3
_SHORTEST_LOOP = 24

_SOUNDS = (
    r"\w{0,5}(?:音乐|配乐|噪音|杂音|音效|片头曲?|片尾曲?|主题曲|鼓掌|咳嗽|叹气|叹息|欢呼|哭泣|静音"
    r"|静默|沉默|听不清楚?|喷嚏|清嗓子?|敲门|(?<![心名相])声|[笑哭]|\w[叫鸣]|[铃巨]响)"
    r"(?:声|响起|起|中|播放|继续|停止|结束|渐[弱强起止])?|咳|停顿|空白"
    r"|(?:[a-z]+[ _]){0,2}(?:music|applause|laugh(?:s|ter|ing)?|noise|silence|audio|inaudible"
    r"|cough(?:s|ing)?|sighs?|cheer(?:s|ing)|speech|unk|sil|bgm|crosstalk|beep(?:s|ing)?"
    r"|clapping|singing|ringing|indistinct)(?:[ _][a-z]+)?|sound|foreign|speaker_turn"
)
# SenseVoice writes its sounds and moods as tags, or as these emoji.
_NOTE = re.compile(
    rf"[\[【(（<〔*]\s?(?:{_SOUNDS})\s?[\]】)）>〕*]|\[\w{{1,6}}音\]|<\|\w{{1,20}}\|>"
    "|[♪♫♬🎵🎶🎼👏😀😭🤧😷😊😔😡😰🤢😮]+"
)
_UNCLOSED = re.compile(r"[\[【(（<〔*][\w |]*\Z")

_EDGE = r"\s,，。!！?？;；()（）\[\]"
_TEAM = "字幕(?:组|社|团队)"
_MADE = "(?:提供|制作|翻译|校对|译制|整理|赞助|出品|荣誉出品){1,2}"
_ACT = (
    "(?:点赞|点个赞|按赞|订阅|转发|打赏|关注|分享|收藏|投币|评论|留言|(?:一键)?三连"
    "|(?:开启|打开)小铃铛)"
)
_PLEASE = (
    "(?:(?:如果)?喜欢\\w{0,6}?)?(?:请不吝|欢迎|请|记得|别忘了|不要忘记|感谢)(?:大家|您的?|多多)?"
)
_CREDITS = (
    rf"(?:本期|本集|本片|本视频|本节目|本|以上)?(?:中文)?字幕由[\w. ]{{1,24}}?{_MADE}"
    r"|(?:由 ?)?amara\.org ?社[区群]提供的字幕|subtitles by the amara\.org community"
    r"|(?:中文)?字幕(?:(?:志愿者|制作人?|提供|翻译|校对|组)[:： ]|[:：]| ?by) ?\w{2,10}"
    rf"|\w{{2,8}}{_TEAM} ?{_MADE}(?:的?字幕)?"
    r"|优优独播剧场(?:[—-]+[a-z ]+)?"
    rf"|{_PLEASE}(?=.{{0,9}}(?:订阅|打赏|[点按]赞))"
    rf"(?:{_ACT}[ 、,，和并与加]?){{1,5}}(?:{_ACT}|支持)"
    r"(?: ?支持\w{0,12}|\w{0,6}频道|我们?)?[哦哟吧]?"
    rf"|(?=.{{0,9}}订阅)(?:{_ACT}[ 、,，]?){{4,11}}{_ACT}"
    rf"|{_PLEASE}(?:订阅\w{{1,8}}频道|一键三连)[哦哟吧]?"
)
# A presenter says these too, so they leave only beside a credit.
_COURTESIES = rf"(?:感谢|谢谢)(?:大家|您的?)?[观收][看听]|{_PLEASE}{_ACT}(?:我们?)?|下期再见"
_CREDIT = re.compile(
    rf"(?<![^{_EDGE}])(?:(?:{_COURTESIES})[ ,，]?)?(?:{_CREDITS})"
    rf"(?:[ ,，]?(?:{_CREDITS}|{_COURTESIES})){{0,2}}(?![^{_EDGE}])[。!！]?"
)
_IN_EVERY_CREDIT = re.compile("字幕|amara|优优|订阅|打赏|赞|三连")
_LOOP = re.compile(rf"(\w.{{1,39}}?)\1{{{LOOP_REPEATS - 1},}}", re.DOTALL)
_ONLY_A_NUMBER = re.compile(rf"[\W\d{NUMERALS}]+")


def sound_notes(text: str) -> list[NonSpeech]:
    if text.isalnum():
        return []
    return [(*note.span(), "sound") for note in _NOTE.finditer(fold(text))]


def unclosed_note(tail: str) -> int:
    """The length of what may be the start of a note that the next segment ends."""
    found = _UNCLOSED.search(tail[-LONGEST_NOTE:])
    return len(found[0]) if found else 0


def credits_in(text: str) -> list[NonSpeech]:
    """Finds invented credits, as whole phrases: inside a sentence, they were probably said."""
    if not _IN_EVERY_CREDIT.search(folded := fold(text)):
        return []
    return [(*credit.span(), "credit") for credit in _CREDIT.finditer(folded)]


def can_loop(text: str) -> bool:
    """Whether repeats of a text suggest a loop. A filler or a number may really be repeated."""
    return len(spoken(text)) >= 2 and not _ONLY_A_NUMBER.fullmatch(text)


def loop_period(earlier: list[str], line: str) -> int:
    """How many lines would be going round, if this one began a second round. Else 0."""
    for period in range(1, len(earlier) + 1) if line else ():
        lines = earlier[-period:]
        if line == lines[0] and lines.count(line) == 1 and can_loop("".join(lines)):
            return period
    return 0


def rounds_of_a_loop(lines: list[str]) -> int:
    """How many repeats make a loop. A very short line is often really repeated, so takes more."""
    size = sum(map(len, lines))
    return LOOP_REPEATS if size >= 4 else _SHORTEST_LOOP // size


def loops_in(text: str) -> list[NonSpeech]:
    """Finds the repeats of each loop, less the first time round."""
    # In a loop, some pair of characters comes again and again.
    if len(text) < _SHORTEST_LOOP or len(text) - len({*pairwise(text)}) < LOOP_REPEATS:
        return []
    return [
        (loop.end(1), loop.end(), "loop")
        for loop in _LOOP.finditer(text)
        if len(spoken(loop[0])) >= _SHORTEST_LOOP and can_loop(loop[0])
    ]


def blanked(text: str, found: list[NonSpeech]) -> str:
    """The text with spaces in place of what was found, so that offsets hold."""
    pieces, at = [], 0
    for start, end, _ in found:
        pieces += [text[at:start], " " * (end - start)]
        at = end
    return "".join(pieces) + text[at:]
