"""Writes 万 and 亿 as English does, and compares a translation's figures with its source's."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from jianbao.sinks.writer.figures import Figure, figures
from jianbao.text.name_keys import name_key

_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_SHORT_SCALES = {"tn": 10**12, "bn": 10**9}
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDERING = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: n for words in (_COUNTING, _ORDERING) for n, word in enumerate(words.split())}
_ROUND = {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_MONTHS = (
    "Jan(?:uary)? Feb(?:ruary)? Mar(?:ch)? Apr(?:il)? May June? July? Aug(?:ust)? "
    "Sep(?:t|tember)? Oct(?:ober)? Nov(?:ember)? Dec(?:ember)?"
)
_NUMBER = re.compile(
    r"(?:(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)"
    rf"|\b(?P<tens>{'|'.join(_ROUND)})\b(?:[- ](?P<units>{'|'.join(_SMALL)})\b)?"
    rf"|\b(?P<small>{'|'.join(_SMALL)})\b)"
    rf"(?P<scales>(?:[ -]?(?:{'|'.join(_SCALES | _SHORT_SCALES)})\b)*)"
    r"(?P<share> ?(?:%|per ?cent\b))?",
    re.I | re.ASCII,
)
# The first figure of 3至5万 has the second's size.
_RANGE = re.compile(r"(\d+(?:\.\d+)?)([至到~～—-])(\d+(?:\.\d+)?)([万萬亿億]+)")
_UNITS = {
    "dollar": r"dollar|\$|USD",
    "euro": "euro|€",
    "yen": "yen",
    "pound": "pound|£",
    "yuan": r"yuan|RMB|renminbi|CNY|¥|NT\$|Taiwan dollar",
    "point": "point",
}
_MINUS = re.compile(r"(?:零下|(?<![\w%.])-|(?<=[^\x00-\x7f])-)$")
_BELOW = re.compile(r"[-−]\d|minus|below|negative|down|fell|drop|declin|contract", re.I)
# Those up to this may be "a", "both" or "secondly", and the like.
_IDIOMATIC = 2


class _Number(NamedTuple):
    text: str
    value: Decimal
    is_share: bool
    is_word: bool


def _with_whole_ranges(text: str) -> str:
    def whole(found: re.Match[str]) -> str:
        is_short = Decimal(found[1]) < Decimal(found[3]) <= 10 * Decimal(found[1])
        return f"{found[1]}{found[4] * is_short}{found[2]}{found[3]}{found[4]}"

    return _RANGE.sub(whole, text)


def in_english(value: Decimal) -> str:
    """8.2 billion, or 35,000. Nothing is rounded."""
    for name, size in _SCALES.items():
        if value >= size >= 10**6:
            return f"{(value / size).normalize():,f} {name}"
    return f"{value.normalize():,f}"


def _readings(keyed: str) -> dict[tuple[int, int], list[Figure]]:
    readings: dict[tuple[int, int], list[Figure]] = {}
    for figure in figures(keyed):
        readings.setdefault(figure.span, []).append(figure)
    return readings


def _is_large(keyed: str, found: list[Figure]) -> bool:
    """Whether it is one figure with 万 or 亿, and no word such as 千万, 万一 or 数十万."""
    start, end = found[0].span
    is_number = re.fullmatch(r"[\d一二两三四五六七八九十].*[万亿].*", keyed[start:end])
    return bool(is_number) and len(found) == 1 and keyed[start - 1 : start] not in ("数", "几")


def with_english_figures(text: str) -> str:
    """The text with each figure of 万 or 亿 as an English one, which a model need only copy."""
    text = _with_whole_ranges(text)
    keyed = name_key(text)
    for (start, end), found in reversed(_readings(keyed).items()):
        if _is_large(keyed, found):
            over = "more than " * bool(re.search("[多余]", keyed[start:end]))
            text = f"{text[:start]}{over}{in_english(found[0].value)}{text[end:]}"
    return text


def _numbers(english: str) -> Iterator[_Number]:
    for found in _NUMBER.finditer(english):
        value = Decimal((found["digits"] or "0").replace(",", ""))
        words = (found[part].lower() for part in ("tens", "units", "small") if found[part])
        value += sum((_ROUND | _SMALL)[word] for word in words)
        for scale in re.findall("[a-z]+", found["scales"].lower()):
            value *= (_SCALES | _SHORT_SCALES)[scale]
        yield _Number(found[0], value, bool(found["share"]), not found["digits"])


def _values(figure: Figure, after: str) -> set[Decimal]:
    """What English may write for a figure: 1980s for 80年代, and 3 p.m. or 15:00 for either."""
    value = figure.value
    if after.startswith("年代"):
        return {value, 1900 + value, 2000 + value}
    return {value, value % 12, value + 12} if after[:1] in ("时", "点") and value <= 24 else {value}


def _is_given(figure: Figure, keyed: str, english: str, numbers: list[_Number]) -> bool:
    after = keyed[figure.span[1] :]
    if figure.kind == "month" and 1 <= figure.value <= 12:
        return bool(re.search(rf"\b{_MONTHS.split()[int(figure.value) - 1]}\b", english)) or any(
            number.value == figure.value and "month" in english for number in numbers
        )
    same = [number for number in numbers if number.value in _values(figure, after)]
    if figure.kind == "%":
        # In "3 to 5%", one sign serves both.
        same = same if any(number.is_share for number in numbers) else []
    elif figure.kind != "any":
        same = [number for number in same if not number.is_share]
    is_below = not _MINUS.search(keyed, 0, figure.span[0]) or _BELOW.search(english)
    return bool(same and is_below and re.search(_UNITS.get(figure.kind, ""), english, re.I))


def wrong_figures(chinese: str, english: str) -> Iterator[str]:
    """Each figure that the translation lacks, or has another value or currency for, or adds."""
    keyed = name_key(_with_whole_ranges(chinese))
    english = unicodedata.normalize("NFKC", english)
    numbers, said = [*_numbers(english)], set[Decimal]()
    readings = _readings(keyed)
    for (start, end), found in readings.items():
        said.update(value for each in found for value in _values(each, keyed[end:]))
        is_counted = found[0].kind in ("dead", "hurt", "people", "%") and len(found) == 1
        is_needed = not found[0].is_spelled or _is_large(keyed, found)
        is_needed |= is_counted and found[0].value > _IDIOMATIC and keyed[start] not in "百千万亿"
        # 20世纪80年代 is the 1980s, and 1至11月 is from January.
        is_needed &= not re.match(r"世纪\d+年代|[至到—-]\d+月", keyed[end:])
        if is_needed and not any(_is_given(each, keyed, english, numbers) for each in found):
            yield with_english_figures(keyed[start:end])
    for number in numbers:
        is_idiom = (number.is_word and number.value <= _IDIOMATIC) or not number.value
        if number.value not in said and not is_idiom:
            yield number.text
    months = {each.value for found in readings.values() for each in found if each.kind == "month"}
    yield from _added_dates(keyed, months, english)


def _added_dates(keyed: str, months: set[Decimal], english: str) -> Iterator[str]:
    """News says 27日, and a model guesses its month, or its day of the week."""
    for number, month in enumerate(_MONTHS.split(), 1):
        found = re.search(rf"\b{month}\.? \d\d?(?!\d)|\b\d\d?(?:\w\w of)? {month}\b", english)
        if found and number not in months:
            yield found[0]
    if not re.search("周|星期|礼拜", keyed):
        yield from re.findall(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b", english)
