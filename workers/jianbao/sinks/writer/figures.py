"""The figures and dates in a text, by their value, whether in digits or spelled out."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from jianbao.text.numbers import NUMERALS, whole_number

_BY_DIGIT = str.maketrans("零〇一二两三四五六七八九", "001223456789")
_SIZES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_FIGURE = re.compile(
    rf"(?P<share>百分之)?(?:(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d{{1,15}}(?:\.\d{{1,8}})?)"
    rf"|(?<!\d)(?P<spelled>(?:(?!千[瓦伏克]|(?<=十)千米)[{NUMERALS}]){{1,24}}"
    rf"(?:点[零〇一二三四五六七八九]{{1,8}}(?![十分]))?))"
    r"[多余]?(?P<size>(?:[百万亿]|千(?![瓦伏米克])){0,3})[多余]?"
)
# A figure of one kind is no evidence for another: 5% is not 5日, and 3人受伤 not 3人死亡.
_KINDS = {
    "point": "个?百分点",
    "%": "%",
    "tenths": "成(?![员果功立为就本品长])",
    "times": "倍",
    "month": "月",
    "day": "[日号](?![元圆本])",
    "year": "年",
    "dollar": "美[元金]",
    "euro": "欧元",
    "yen": "日[元圆]",
    "pound": "英镑",
    "yuan": "元|块钱|人民币",
    "dead": "[人名]?.{0,4}?(?:死亡|遇难|丧生|身亡|罹难)|死",
    "hurt": "[人名]?.{0,4}?(?:受伤|[重轻]伤)|伤",
    "km": "公里|千米",
    "metre": "米",
    "ton": "吨",
    "months": "个多?月",
    "weeks": "周(?![年岁])|个?星期",
    "days": "天",
    "hours": "个?多?(?:小时|钟头)",
    "minutes": "分钟",
    "seconds": "秒",
    "people": "人(?!次)|名|位",
    "things": "[辆架艘座条列台]",
    "mu": "亩",
    "hectare": "公顷",
}
# A plain count bears out none of these, nor they a plain count.
_STRICT = {"%", "point", "month", "day", "dead", "hurt"}
# 一天 and 两人 are as often a way of speaking.
LOOSELY_COUNTED = ("", "days", "people")
_KIND = re.compile("|".join(f"({p.replace('.', '[^0-9,，、。和]')})" for p in _KINDS.values()))
_RANGE = re.compile(r"[到至~—-]\D{0,3}[\d一二两三四五六七八九十]")
_TOLL = re.compile(r"(?:死亡|遇难|(?P<hurt>受伤))者?(?:人数)?[已上增加升至到达为有过超了]*$")
_OVER, _ABOUT = re.compile("(?:超过?|逾|突?破)$"), re.compile("(?:近|约为?)$")


class Figure(NamedTuple):
    """`step` is the place of its last written digit, and `kind` is empty for a plain count."""

    span: tuple[int, int]
    value: Decimal
    step: Decimal
    kind: str
    is_spelled: bool


def _spelled(said: str) -> list[str]:
    """Each way to read numerals: 二零二五 by digit, 七八十 as two, and 一百五 as 150."""
    whole, _, decimals = said.partition("点")
    if (value := whole_number(whole)) is not None:
        return [f"{value}.{decimals.translate(_BY_DIGIT)}".rstrip(".")]
    if (digits := whole.translate(_BY_DIGIT)).isdigit() and len(digits) > 2:
        return [digits]
    guesses = [whole[0] + whole[2:], whole[1:], "一" + whole]
    guesses += [whole + unit for unit in "十百千" if whole[-2:-1] in _SIZES]
    return [str(value) for value in map(whole_number, guesses) if value is not None]


def figures(text: str) -> Iterator[Figure]:
    """The figures of a folded text. One that can be read in several ways comes several times."""
    for found in _FIGURE.finditer(text):
        size = Decimal(1)
        for unit in found["size"]:
            size *= _SIZES[unit]
        named = _KIND.match(text, found.end())
        kind = "%" if found["share"] else [*_KINDS][(named.lastindex or 1) - 1] if named else ""
        if kind in ("", "people") and (
            toll := _TOLL.search(text, max(found.start() - 12, 0), found.start())
        ):
            kind = "hurt" if toll["hurt"] else "dead"
        if kind == "tenths":
            kind, size = "%", size * 10
        elif not kind and _RANGE.match(text, found.end()):
            kind = "any"
        digits = found["digits"]
        for number in [digits.replace(",", "")] if digits else _spelled(found["spelled"]):
            value = Decimal(number)
            step = Decimal(10) ** int(value.normalize().as_tuple().exponent)
            yield Figure(found.span(), value * size, step * size, kind, not digits)


def supports(said: Figure, written: Figure, text: str) -> bool:
    """Whether a spoken figure bears out a written one, which may be rounded if it says so."""
    kinds = {said.kind, written.kind}
    is_loose = "" in kinds and not kinds & _STRICT
    is_loose |= written.kind == "people" and said.kind in ("dead", "hurt")
    if len(kinds) > 1 and "any" not in kinds and not is_loose:
        return False
    if said.value == written.value:
        return True
    (start, end), gap = written.span, said.value - written.value
    if written.kind in ("month", "day", "year") or written.value < 10:
        return False
    if _OVER.search(text, 0, start) or re.search("[多余]", text[start:end]):
        return 0 < gap < min(written.step, written.value / 4)
    return bool(_ABOUT.search(text, 0, start)) and abs(gap) <= min(written.step, said.value / 10)
