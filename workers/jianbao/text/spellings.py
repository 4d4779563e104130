"""The other ways in which speech may have a term: its figures as said or in digits, and so on."""

import re
from decimal import Decimal
from itertools import islice, product

from jianbao.text.digits import in_digits
from jianbao.text.numbers import NUMERALS, whole_number
from jianbao.text.search import comparable

_MOST = 32
_FIGURE = re.compile(
    r"(?<![0-9.])(?P<minus>-|负|零下)?(?P<currency>[$¥£€])?(?P<number>[0-9]{1,12}(?:\.[0-9]{1,8})?)"
    r"(?![0-9.])(?P<size>万亿|[万亿])?(?P<unit>[%‰℃]|摄氏度|[美欧]元|英镑)?"
)
_SPELLED = re.compile(f"[{NUMERALS}]+")
_DATE = re.compile(f"月[0-9{NUMERALS}]+[日号]")
_SCORE = re.compile(r"(?<=\d)[:：∶](?=\d)")
_FRACTION = re.compile(r"(?<![\d./])(\d{1,3})[/／](\d{1,3})(?![\d./])")
_BY_DIGIT = str.maketrans("0123456789.", "零一二三四五六七八九点")
_SIZES = {"万亿": 10**12, "亿": 10**8, "万": 10**4}
_CURRENCIES = {"$": "美元", "€": "欧元", "£": "英镑", "¥": "元"}
_SIGNS = {name: sign for sign, name in _CURRENCIES.items()}
_SHARES = {"%": "百分之", "‰": "千分之"}
# Words that Traditional text writes with a character that Simplified keeps for other words.
_REGIONAL = (
    "了解瞭解 明了明瞭 了若瞭若 了如瞭如 了然瞭然 计划计画 规划规画 企划企画 策划策画 "
    "复苏复甦 苏醒甦醒 回复回覆 答复答覆 反复反覆 复函覆函 复核覆核 复议覆议 借由藉由 "
    "借此藉此 借口藉口 借机藉机 借以藉以 借助藉助 凭借凭藉 仿佛彷佛 什么甚么 账户帐户 "
    "账号帐号 账单帐单 转账转帐 结账结帐 姐妹姊妹 姐姐姊姊 身份身分 部分部份 项链项炼"
)
_OTHER_FORM = {
    word: other
    for pair in _REGIONAL.split()
    for word, other in ((pair[:2], pair[2:]), (pair[2:], pair[:2]))
}
REGIONAL_WORD = re.compile(f"({'|'.join(_OTHER_FORM)})")


def spellings(said: str) -> list[str]:
    """A comparable term, and then its other spellings."""
    if len(said) == 1:  # 1 would find every 一个
        return [said]
    found = [said]
    if _SPELLED.search(said):
        figured = comparable(in_digits(said))
        found += [figured, _SPELLED.sub(_as_written, figured)]
    found += [each for text in dict.fromkeys(found[:2]) for each in _with_figures_said(text)]
    if _DATE.search(said):
        found += [each.translate(str.maketrans("日号", "号日")) for each in found]
    if REGIONAL_WORD.search(said):
        found = [each for text in dict.fromkeys(found) for each in _regional(text)]
    return list(dict.fromkeys(found))[: 2 * _MOST]


def read_aloud(typed: str) -> str:
    """A term with its scores and fractions as they are said: 3:0 is 3比0, and 1/3 is 3分之1."""
    return _FRACTION.sub(r"\2分之\1", _SCORE.sub("比", typed))


def _joined(choices: list[list[str]]) -> list[str]:
    return list(map("".join, islice(product(*choices), _MOST)))


def _regional(text: str) -> list[str]:
    pieces = enumerate(REGIONAL_WORD.split(text))
    return _joined([[piece, _OTHER_FORM[piece]] if n % 2 else [piece] for n, piece in pieces])


def _as_written(said: re.Match[str]) -> str:
    """A number in digits. A single numeral is as often a letter of a word, such as 三星."""
    head = said[0].rstrip("万亿")
    value = whole_number(head) if head and len(said[0]) > 1 else None
    return said[0] if value is None else f"{value}{said[0][len(head) :]}"


def _with_figures_said(text: str) -> list[str]:
    choices, at = [], 0
    for figure in _FIGURE.finditer(text):
        choices += [[text[at : figure.start()]], _forms(figure)]
        at = figure.end()
    return _joined([*choices, [text[at:]]])


def _numbers(number: str, size: str, is_bare: bool) -> tuple[list[str], list[str]]:
    """A number's spellings in digits, and as it is said."""
    from cn2an import an2cn  # slow to import, and few searches have figures

    is_padded = number[0] == "0" and "." not in number
    written = [number + size]
    said = [(number.translate(_BY_DIGIT) if is_padded else an2cn(number)) + size]
    if size and (value := Decimal(number) * _SIZES[size]) < 10**16 and value == int(value):
        written.append(str(int(value)))
        said.append(an2cn(int(value)))
    if not (size or is_padded) and re.fullmatch("[0-9]{3,}00", number):
        size = "亿" if len(number) > 8 else "万"
        short = f"{(Decimal(number) / _SIZES[size]).normalize():f}"
        written.append(short + size)
        said.append(an2cn(short) + size)
    if is_bare and len(number) > 2:
        read = number.translate(_BY_DIGIT)
        said += [read, read.replace("零", "〇"), read.replace("一", "幺")]
    return written, said + [re.sub("(?<!十)二(?=[百千万亿])|^二$", "两", each) for each in said]


def _forms(figure: re.Match[str]) -> list[str]:
    minus, currency, number, size, unit = figure.groups("")
    written, said = _numbers(number, size, not (minus or currency or size or unit))
    if unit in _SHARES:
        said = [said[0], *(["百"] if number == "100" else []), *written]
        forms = [written[0] + unit, *(_SHARES[unit] + each for each in said)]
    elif unit in ("℃", "摄氏度"):
        forms = [each + name for each in written + said for name in ("℃", "摄氏度", "度")]
    elif currency or unit:
        sign = currency or _SIGNS[unit]
        forms = [sign + written[0], *(each + _CURRENCIES[sign] for each in written + said)]
    else:
        forms = written + said
    if minus:
        signed = [
            sign + form
            for form in forms
            for sign in ("-", "负", "零下")
            if (sign != "-" or form[0] not in f"百千{NUMERALS}")
            and (sign != "零下" or unit not in _SHARES)
        ]
        forms = signed + [form.replace("分之", "分之负") for form in forms if "分之" in form]
    return list(dict.fromkeys([figure[0], *forms]))
