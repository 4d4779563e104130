"""Numbers, in digits and spelled out."""

import re
from decimal import Decimal

NUMERALS = "零〇一二两三四五六七八九十百千万亿"
TO_DIGITS = str.maketrans("零〇一幺二两三四五六七八九", "0011223456789")
_DIGIT_NAMES = str.maketrans("0123456789", "零一二三四五六七八九")
_PLAIN = str.maketrans("两〇", "二零")
_VALUES = {digit: value for value, digit in enumerate("零一二三四五六七八九")}
_UNITS = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_SPELLED = re.compile(f"(?:[百千万]分之|第)?[{NUMERALS}]+(?:点[{NUMERALS}]+)?")
# 号 after these, or before these, numbers a thing and not a day: 神舟十八号, 三号线.
NUMBERED_SERIES = (
    "神舟|天舟|天宫|天问|嫦娥|长征|风云|高分|雪龙|实践|北斗|海洋|资源|中央|大道|[路街巷弄第]"
    "|遥感|天链|鹊桥|快舟|朱雀|捷龙|力箭|谷神星|吉林|华龙|玲龙|国和|深海|东风|汉光|胡同"
)
NUMBERED_THINGS = (
    "[线楼馆桥店院门坑矿机船舰房床洞台]|文件|文$|公[路告]"
    "|种子|球[员衣]|选手|汽油|柴油|航站|电池|卫星|飞船|运载|遥|人物|令"
    "|台风|风球|公馆|口|厅|车|位|库|井|炉|窑|墓|坦克|决议|议案|法[案令庭]|工程|海报|色|字"
)
WRITTEN_NUMBER = re.compile(
    r"(?<![A-Za-z0-9.．])([0-9]{1,12})(?:[.．·]([0-9]+))?([%％])?(?![A-Za-z0-9])"
)


def is_number(word: str) -> bool:
    """Whether a folded word is a number, in digits or spelled out."""
    return (word[0].isdigit() and not word[-1].isalpha()) or _SPELLED.fullmatch(word) is not None


def whole_number(said: str) -> int | None:
    """A spelled-out number's value, or None where it is no one number, as 七八十 and 一百五 are."""
    said = said.translate(_PLAIN)
    if said in _VALUES:
        return _VALUES[said]
    for unit, size in _UNITS.items():
        high, found, low = said.partition(unit)
        if found:
            times = whole_number(high) if high else int(unit == "十")
            rest = whole_number(low.removeprefix("零")) if low else 0
            if (
                not times
                or rest is None
                or rest >= size
                or times >= (size if size >= 10**4 else 10)
            ):
                return None
            # 零 stands for a place that is left out. Without it, 一百五 is short for 一百五十.
            is_short = size > 10 and len(low) == 1
            return None if is_short or (low and not rest) else times * size + rest
    return None


def value_of(said: str) -> Decimal | None:
    """The value of a spelled number. None for what is no single one, such as 七八十 and 千万."""
    whole, _, decimals = said.partition("点")
    digits = decimals.rstrip("万亿").translate(TO_DIGITS)
    if (value := whole_number(whole)) is None or not digits.isascii():
        return None
    return Decimal(f"{value}.{digits}" if digits else value)


def in_figures(said: str, written: str) -> str | None:
    """A number in digits. 万 and 亿 are kept, in their script, as newspapers keep them."""
    head = said.rstrip("万亿")
    if "亿" in head and "点" not in said:
        value = value_of(said)
        if value is None or value % 10**4:
            return None if value is None else str(value)
        return f"{(value / 10**8).normalize():f}{written[said.index('亿')]}"
    value = value_of(head) if head else None
    if value and "万" in head and value >= 10**6 and not value % 100 and head == said:
        return f"{(value / 10**4).normalize():f}{written[said.index('万')]}"
    return None if value is None else f"{value}{written[len(head) :]}"


def spell(number: re.Match[str]) -> str:
    """Spells out a match of WRITTEN_NUMBER, as a newsreader says it."""
    from cn2an import an2cn  # slow to import, and only training spells numbers

    whole, decimals, percent = number.groups()
    is_year = len(whole) == 4 and number.string.startswith("年", number.end())
    by_digit = is_year or (whole[0] == "0" and len(whole) > 1)
    said: str = whole.translate(_DIGIT_NAMES) if by_digit else an2cn(whole)
    if decimals:
        said += "点" + decimals.translate(_DIGIT_NAMES)
    return "百分之" + said if percent else said
