"""Keeps the numbers of one expression in one form: 五到十二岁 or 5到12岁, and never 五到12岁."""

import re

from jianbao.text.atoms import Span
from jianbao.text.edits import Edit
from jianbao.text.matching import matches_at, number_starts
from jianbao.text.numbers import NUMERALS, in_figures

_DIGIT = "[零〇一二三四五六七八九]"
_SAID = rf"[{NUMERALS}]++(?:点{_DIGIT}++(?![十分])[万亿]*+)?+"
_NUMBER = rf"(?:{_SAID}|[0-9]++(?:\.[0-9]++)?+[万亿]*+)"
_LINK = "[到至或、和~～—–-]"
_TOLL = "(?:[人名]?(?:死亡|遇难|丧生|身亡|受伤|[重轻]伤|失踪|失联|被困|获救)|[死伤])"
_UNIT = (
    "个?(?:小时|月)|分钟|周?岁|(?:摄氏)?度|公[里斤分]|[年日号天周点时秒米元斤倍级人名个次层种家]"
)
# If one of these numbers is in digits, the others are surely numbers too.
_ALL_IN_DIGITS = [
    re.compile(rf"(?<![{NUMERALS}0-9.几数第初]){pattern}")
    for pattern in (
        rf"{_NUMBER}({_UNIT})(?:(?:{_LINK}|以上|乘以?)(?:零[上下]|负)?{_NUMBER}\1)+",
        rf"(?<=负){_NUMBER}{_LINK}[负正]{_NUMBER}",
        rf"(?<=[经纬]){_NUMBER}度{_NUMBER}分(?:{_NUMBER}秒)?",
        rf"{_NUMBER}(?:周?岁|年)[零又]?+{_NUMBER}(?:个月(?:[零又]?+{_NUMBER}天)?|天)",
        rf"{_NUMBER}(?:个月|天)[零又]?+{_NUMBER}(?:个?小时|[天夜晚])",
        rf"[{NUMERALS}0-9]++[点时](?:半|[{NUMERALS}0-9]++分)?{_LINK}[{NUMERALS}0-9]++[点时]",
        rf"{_NUMBER}{_TOLL}(?:[，、]?(?:另有|另|和)?{_NUMBER}{_TOLL})+",
    )
]
# These are in digits only if each was sure by itself.
_ALL_AS_SAID = [
    re.compile(rf"(?<![{NUMERALS}0-9.]){pattern}")
    for pattern in (
        rf"(?<![周期之统唯]){_SAID}[几多]?(?:(?:{_LINK}|[比乘×/届])(?:零下)?{_SAID})+",
        rf"(?<=第){_SAID}(.)(?:{_LINK}{_SAID}\1)+",
        # 十二米五 and 十五块八毛, though not 十五元一斤.
        rf"{_SAID}[米块元度斤](?:{_SAID}[毛角](?:{_DIGIT}分?)?"
        rf"|(?:[二三四五六七八九]|{_DIGIT}{{2}})(?![{NUMERALS}个斤份位名次人件天年月公]))",
    )
]
# The 零 of 零下 and of 三年零六个月 is no part of a number.
_PART = re.compile(rf"(?!零[上下])(?!(?<=[岁年月天])零){_NUMBER}")
_YEAR_OR_DATE = re.compile(rf"[一二]{_DIGIT}{{3}}|[{NUMERALS}]+月[{NUMERALS}]+[日号]")


def _is_changed(span: Span, edits: list[Edit]) -> bool:
    return any(start < span[1] and span[0] < end for start, end, _ in edits)


def _parts(found: re.Match[str]) -> list[Span]:
    return [part.span() for part in _PART.finditer(found.string, *found.span())]


def _left(found: re.Match[str], edits: list[Edit]) -> list[Span]:
    """The numbers that are still words, in an expression that is partly in digits."""
    parts = _parts(found)
    left = [p for p in parts if not (found.string[p[0]].isdigit() or _is_changed(p, edits))]
    return left if len(left) < len(parts) else []


def _without(found: re.Match[str], edits: list[Edit]) -> list[Edit]:
    return [edit for edit in edits if not _is_changed(found.span(), [edit])]


def written_alike(text: str, free: str, edits: list[Edit]) -> list[Edit]:
    """The edits, so changed that no expression is half in digits. `free` is folded, less names."""
    starts = number_starts(free)
    for pattern in _ALL_IN_DIGITS:
        for found in matches_at(pattern, free, starts):
            added = [(a, b, in_figures(free[a:b], text[a:b]) or "") for a, b in _left(found, edits)]
            is_whole = all(figure for _, _, figure in added)
            edits = edits + added if is_whole else _without(found, edits)
    for pattern in _ALL_AS_SAID if edits else ():
        for found in matches_at(pattern, free, starts):
            if _left(found, edits) and not _YEAR_OR_DATE.match(free, _parts(found)[-1][0]):
                edits = _without(found, edits)
    return edits
