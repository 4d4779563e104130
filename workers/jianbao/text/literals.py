"""Literals: figures in digits and Latin words, whole with their signs: -3.5%, $12.5, C++."""

import re
from collections.abc import Iterable, Iterator

from jianbao.text.atoms import ATOM, HAN, Span, is_han
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold

_MINUS, _CURRENCY = "\\-−－–﹣", "$＄¥￥£￡€₩₽₹฿"
_ALONE = "(?<![a-z0-9])"
_ANY = re.compile(rf"[^\W_{HAN}]")
_BEFORE_A_FIGURE = re.compile(rf"[<>≤≥≈＜＞]?[{_MINUS}+＋±]?(?:[{_CURRENCY}][{_MINUS}]?)?\.?\Z")
_BEFORE_A_WORD = re.compile(r"(?:[*＊](?<![*＊].)(?=st(?![a-z]))|(?<![a-z0-9.])\.(?=net(?![a-z])))")
_AFTER = re.compile(
    rf"(?<=\d)(?: ?(?:[%‰‱℃℉]|°[cf](?![a-z]))|[°′″㎎-㏝]|[{_CURRENCY}](?!\d))"
    rf"|[+＋]+(?![+＋{_CURRENCY}]?\d)|(?<={_ALONE}[a-g])[#＃]"
    # A credit rating.
    rf"|(?:(?<={_ALONE}[a-d])|(?<={_ALONE}(?:aa|bb|cc))|(?<={_ALONE}(?:aaa|bbb|ccc)))"
    rf"[{_MINUS}](?![{_MINUS}a-z0-9])"
)
_INSIDE = re.compile(rf"[+＋]{{1,2}}|[*＊×=＝]|[{_CURRENCY}]|°")
# A dash after these is a hyphen: 3%-5%, 3日-5日, 歼-20.
_RANGE_OR_MODEL = re.compile(
    r"(?:[a-z0-9%‰℃℉°\-−－–]"
    r"|\d[万亿]?(?:[年月日号时点分秒岁度元米吨人天周倍个级名万亿]|[美欧日港]元|公[里斤]|小时|分钟|摄氏度)"
    r"|[歼轰运直苏米图安卡教]|伊尔|米格|东风|红旗|鹰击|霹雳|巨浪|空警|彩虹|翼龙)\Z"
)
_MEASURED = re.compile(r"[\d.,]+(?:[%‰℃℉°]|摄氏度|[万亿])")
_DASHES = re.compile(rf"[{_MINUS}~～—/／]")
_SPELLED = re.compile(
    r"(?:负|零下|[百千万]分之)\d"
    rf"|(?:负|零下|正负)?(?:[百千万]分之负?|第)?[{NUMERALS}]+(?:(?:点|分之|比)[{NUMERALS}]+)*"
)


def _start(text: str, start: int, reached: int) -> int:
    """Where the signs begin that stand before the atom at `start`, and after `reached`."""
    if not text[start].isdigit():
        return start - bool(start > reached and _BEFORE_A_WORD.match(text, start - 1))
    found = _BEFORE_A_FIGURE.search(text, max(reached, start - 5), start)
    assert found
    at = found.start()
    if text[at] == ".":  # as often a stop, or the end of …
        return at if text[at - 1 : at] in ("", " ", "为") else start
    if _DASHES.match(text, at) and (before := _RANGE_OR_MODEL.search(text, max(at - 8, 0), at)):
        # 2024年-3.5% and 江苏-3℃ are no range and no model, though 3万-5万 is one.
        is_other = before[0][-1] in "年月日号时" or (is_han(before[0]) and len(before[0]) == 1)
        return at if is_other and _MEASURED.match(text, start) else at + 1
    return at


def literal_spans(text: str) -> list[Span]:
    """Where a text's literals lie, in order."""
    if not _ANY.search(text):
        return []
    text, spans = fold(text), list[Span]()
    for atom in ATOM.finditer(text):
        start, end = atom.span()
        reached = spans[-1][1] if spans else 0
        if is_han(atom[0]) or end <= reached:
            continue
        if spans and (start <= reached or _INSIDE.fullmatch(text, reached, start)):
            start = spans.pop()[0]
        else:
            start = _start(text, start, reached)
        spans.append((start, after.end() if (after := _AFTER.match(text, end)) else end))
    return spans


def literals(text: str) -> list[str]:
    """A text's figures in digits and its Latin words, each with its signs."""
    return [text[start:end] for start, end in literal_spans(text)]


def widened(span: Span, wholes: Iterable[Span]) -> Span:
    """A span, grown to hold each of the `wholes` that it cuts through."""
    start, end = span
    for first, after in wholes:
        if first < end and start < after:
            start, end = min(start, first), max(end, after)
    return start, end


def _wholes(text: str) -> Iterator[Span]:
    for start, end in literal_spans(text):
        is_joined = start > 1 and _DASHES.match(text, start - 1) and text[start - 2] != " "
        yield start - 2 if is_joined else start, end
    yield from (found.span() for found in _SPELLED.finditer(fold(text)))


def inner_offsets(text: str) -> set[int]:
    """The offsets at which no cut may fall: in a literal, 3%-5%, 歼-20 or 负百分之三点五."""
    return {at for start, end in _wholes(text) for at in range(start + 1, end)}
