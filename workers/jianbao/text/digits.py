"""Shows spelled-out numbers in digits. Only a date, a time, a share or an amount is changed:
numerals are also letters of many words, so whatever is in doubt stays as it was said.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from jianbao.text.days import DAY_PART, is_day, numbers_a_thing
from jianbao.text.edits import Edit, Edited
from jianbao.text.expressions import written_alike
from jianbao.text.matching import matches_at, number_starts
from jianbao.text.numbers import NUMBERED_SERIES, NUMERALS, TO_DIGITS, in_figures, value_of
from jianbao.text.scripts import fold

_DIGIT = "[零〇一二三四五六七八九]"
# A number begins neither inside another, nor after 几 or the 数 of 数十.
_BEGINS = (
    f"(?=[{NUMERALS}0-9])(?<![{NUMERALS}几第初0-9])(?<![{NUMERALS}0-9][点.])"
    "(?!(?<=数)[十百千万亿](?![一二三四五六七八九]))"
)
_ENDS = f"(?![{NUMERALS}几])"
_NUMBER = f"[{NUMERALS}]{{1,24}}+(?:点{_DIGIT}{{1,8}}+(?:万亿|[万亿])?)?"
_FIGURE = rf"{_NUMBER}|[0-9]++(?:\.[0-9]++)?+"
_LONG = (
    f"[{NUMERALS}]{{4}}|[{NUMERALS}]+点{_DIGIT}+[万亿]|[{NUMERALS}]{{2}}点{_DIGIT}{{2}}"
    f"|(?:[三四五六七八九]十{_DIGIT}?|零)点{_DIGIT}"
)
_TO = "[到至~～—–-]"
_MONTH = "十[一二]?|[一二三四五六七八九]"
_MONTHS = f"(?:({_MONTH})月?{_TO})?({_MONTH})"
_DAY = "[二三]?十[一二三四五六七八九]?|[一二三四五六七八九]"
_HOUR = "二十[一二三四]?|十[一二三四五六七八九]?|[零一两二三四五六七八九]"
_MINUTE = "[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九]"
_DAY_PART = f"{DAY_PART}|今晚|昨晚|明晚|今早|明早|时间"
# Even one digit is a figure before these.
_MEASURES = (
    "平方(?:公里|千米|米)|立方米|公里|千米|厘米|毫米|海里|公斤|千克|[毫微]克|毫升|公顷|千瓦|兆瓦"
    "|摄氏度|个百分点|美元|欧元|日元|港元|英镑|吨|韩元|美金|卢布|英[里寸尺]|纳米|个?基点|[℃%]"
)
_DIVISIBLE = "[元岁年天秒米克斤亩度倍级升]|个?小时|个月|分钟|公分|以[上下内]|左右"
_COUNTERS = (
    "[个名位人户家所座辆架艘列台部件项条款次场起例只头匹棵株套间栋张份本册篇种类批支块角周]"
    f"|[层站票门枚颗瓶箱袋筐桶页字杯处席笔瓦]|世纪|{_DIVISIBLE}"
)
_CHANGEABLE = re.compile(f"[{NUMERALS}兩号號]")
_ANY_DAY = f"(?:{_DAY}|[0-3]?[0-9])"
_DAYS = f"{_ANY_DAY}(?:[日号]?(?:{_TO}|[、和]){_ANY_DAY})*[日号]"
_SMALL = "[二三四五]?十[一二三四五六七八九]?|零?[一二两三四五六七八九]"
_HUNDREDTHS = f"(?:{_DIGIT}{{2,3}}|{_DIGIT}?十{_DIGIT}?)(?![{NUMERALS}几]|{_COUNTERS})"
# Recognizers write letters in lower case, and a model's number in words: f三十五b, c九幺九.
_MODEL = f"[{NUMERALS}幺]{{1,6}}+(?:点{_DIGIT})?+"
_MODELLED = re.compile(
    "战斗?机|轰炸机|运输机|[客飞]机|大飞机|直升机|无人机|导弹|坦克|峰会|国家|集团"
    "|[男女][足篮排]|世界杯|亚洲杯|国[足青]"
)
_GRADES = "[二三四五六]g|[四八]k|[三四]d|四s(?=店)|[三四五]a(?=级|景区)"
_COUNTED = re.compile(f"{_MEASURES}|{_COUNTERS}|[月日号点分时比多余来几]")
_BEFORE_A_SCORE = re.compile("(?:以|比[分例][为是]?|[战打追扳]成)$")
_AFTER_A_SCORE = re.compile(
    "[战险大完获取]?胜|击败|力克|不敌|[惜告]?负|[战逼]平|领先|落后|淘汰|逆转|横扫|[赢输]|的总?比[分例]"
)
# With no unit, a last decimal may open a word: 三千点一线.
_NO_WORD = f"(?!(?<=点{_DIGIT})[^\\W点])"
_DEGREES = "(?=多?(?:摄氏)?度|[℃°])"
_ABOUT = "(?:多|余|来)?"
_SET_PHRASES = re.compile(
    "十年(?:树木|寒窗|磨一剑|如一日)|三十年河[东西]|十万八千里|一千零一夜|三百六十行|八九不离十"
    "|十万个为什么|一万个(?:不|放心)|二百五(?![十万亿])|十八层地狱|十字|十年九[旱涝]|双十[一二]|千千万万"
    "|十[一二三四五六]五(?=规划|期间|时期)|十多二十|五十步笑|(?<!十)一点(?:点|一[点滴]|[也都儿不没])"
    f"|(?<=[这那差晚早有多少快慢好])一点[{NUMERALS}]+"
    # With no comma, a decimal runs into the next word.
    f"|(?:(?<=点{_DIGIT})|(?<=点{_DIGIT}{{2}}))"
    "(?:二手[房住车]|[一二三四](?:线城市|季度)|四川|三农|一[些般]|一方面)"
    f"|(?:{NUMBERED_SERIES})[”」]?[{NUMERALS}]+号(?:[、和与至到][{NUMERALS}]+号)*"
    f"|(?:星期|礼拜|周)[一二三四五六][{NUMERALS}点]*"
    f"|(?:农历|阴历|闰|正月|腊月|大年)[{NUMERALS}年闰月初日号]+"
)
# A title, or a short term in quotes, is a name. Only its years are figures.
_ENCLOSED = re.compile("《[^《》]{1,60}》|[“「][^“”「」，。]{1,5}[”」]")
_NOT_A_YEAR = re.compile(f"({_DIGIT}{{4}}(?:[到至—-]{_DIGIT}{{4}})?年)|[{NUMERALS}号]")
# What stands for a name, for a person's, and for what is in digits already.
_NAME, _PERSON, _DONE = "\0", "\1", "0"


def _figures(found: re.Match[str], text: str) -> list[Edit]:
    """Each group of the match in digits, or none of them."""
    spans = [span for span in map(found.span, range(1, found.re.groups + 1)) if span[0] >= 0]
    spans = [span for span in spans if not found.string[span[0]].isdigit()]
    figures = [(a, b, in_figures(found.string[a:b], text[a:b]) or "") for a, b in spans]
    return figures if all(figure for _, _, figure in figures) else []


def _digit_by_digit(found: re.Match[str], text: str) -> list[Edit]:
    return [(*found.span(), found[0].translate(TO_DIGITS))]


def _share(found: re.Match[str], text: str) -> list[Edit]:
    figures = [figure + "%" for _, _, figure in _figures(found, text)]
    link = text[found.end(1) : found.end(1) + 1]
    sign = text[found.start() + len("百分之") : found.start(1)]
    return [(*found.span(), sign + link.join(figures))] if figures else []


def _clock(found: re.Match[str], text: str) -> list[Edit]:
    minutes = found[2].translate(TO_DIGITS) if found[2][0] == "零" else str(value_of(found[2]))
    return [(*found.span(1), str(value_of(found[1]))), (*found.span(2), minutes)]


def _duration(found: re.Match[str], text: str) -> list[Edit]:
    """Hours, minutes and seconds, of which two at least were said. 零八分 is 08分."""
    said = [(*found.span(n), part) for n, part in enumerate(found.groups(), 1) if part]
    figures = [(a, b, part if part.isdigit() else _padded(part)) for a, b, part in said]
    is_sure = len(said) > 1 and all(figure for _, _, figure in figures)
    return figures if is_sure else []


def _padded(said: str) -> str:
    """A number that may be read digit by digit, as 零八 and 九幺九 are."""
    digits = said.replace("点", ".").translate(TO_DIGITS)
    return digits if digits.isascii() else in_figures(said, said) or ""


def _score(found: re.Match[str], text: str) -> list[Edit]:
    """A score or a ratio. 三比一 needs a word that shows it, since 一比一般 is none."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_shown = _BEFORE_A_SCORE.search(before) or _AFTER_A_SCORE.match(after)
    is_long = all(len(part) > 1 or part.isdigit() for part in found.groups() if part)
    is_long |= bool(re.search(f"点{_DIGIT}|.[百千万]", found[2]))
    return _figures(found, text) if is_shown or is_long else []


def _model(found: re.Match[str], text: str) -> list[Edit]:
    """Letters and a number as one word in capitals, unless the number may count something."""
    letters, said, more, last = found.groups()
    after = found.string[found.end() :]
    if not (more or _MODELLED.match(after)) and (len(said) == 1 or _COUNTED.match(after)):
        return []
    figure = _padded(said)
    word = f"{letters}{figure}{more or ''}{_padded(last or '')}".upper()
    return [(*found.span(), word)] if figure and word.isascii() else []


def _grade(found: re.Match[str], text: str) -> list[Edit]:
    return [(*found.span(), found[0].translate(TO_DIGITS).upper())]


def _amount(found: re.Match[str], text: str) -> list[Edit]:
    """An amount in digits. 两个 and 一名 are words, not figures, and 三点一个 is no decimal."""
    said, unit = found[2], found.string[found.end() : found.end() + 8]
    if len(said) == 1 and said != "十" and (said == "一" or not re.match(_MEASURES, unit)):
        return []
    if "点" in said and said[-1] not in "万亿" and not re.match(f"{_MEASURES}|{_DIVISIBLE}", unit):
        return []
    figures = _figures(found, text)
    if len(figures) == 2 and (shared := _shared_unit(found[1], said)):
        written = text[slice(*found.span(1))] + text[found.end(2) - len(shared) : found.end(2)]
        first = in_figures(found[1] + shared, written) if shared != "十" else None
        return (
            [(*found.span(1), first), figures[1]]
            if first
            else [(*found.span(), text[slice(*found.span())])]
        )
    return figures


def _shared_unit(low: str, high: str) -> str:
    """What the end of a range says for its start too: the 百 of 三到五百."""
    most, least = _size(high), _size(low)
    for length in range(len(high) - len(high.rstrip("十百千万亿")), 0, -1):
        size = _size(low + high[-length:])
        if most and least and size and least * 10 < most and most / 10 <= size < most:
            return high[-length:]
    return ""


def _size(said: str) -> Decimal | None:
    head = said.rstrip("万亿")
    value = value_of(head) if head else None
    return value and value * 10 ** (
        4 * said.count("万", len(head)) + 8 * said.count("亿", len(head))
    )


def _date(found: re.Match[str], text: str) -> list[Edit]:
    """Figures in digits, and the 号 of speech as the 日 of print."""
    if found[0][-1] == "号" and numbers_a_thing(found.string[found.end() :]):
        return []
    parts = re.finditer(f"[{NUMERALS}]+|号", found[0])
    return [
        (
            found.start() + part.start(),
            found.start() + part.end(),
            "日" if part[0] == "号" else str(value_of(part[0])),
        )
        for part in parts
    ]


def _bare_day(found: re.Match[str], text: str) -> list[Edit]:
    start, end = found.span()
    follows = {_NAME: "other", _PERSON: "PER"}.get(found.string[start - 1 : start])
    before, after = fold(text[max(start - 8, 0) : start]), fold(text[end : end + 8])
    return _date(found, text) if is_day(before, found[0], after, follows) else []


_Rule = Callable[[re.Match[str], str], list[Edit]]
# An earlier rule has first claim.
_RULES: list[tuple[re.Pattern[str], _Rule, bool]] = [
    (re.compile(pattern), rule, pattern.startswith(_BEGINS))
    for pattern, rule in (
        (f"百分之负?({_NUMBER})(?:{_TO}({_NUMBER})(?![分月]|{_COUNTERS}))?(?![几点])", _share),
        (f"{_BEGINS}(?:一[八九]|二[零〇]){_DIGIT}{{2}}{_ENDS}", _digit_by_digit),
        (f"{_BEGINS}[一二]{_DIGIT}{{3}}(?=年)", _digit_by_digit),
        (f"{_BEGINS}(?:{_MONTH}|[01]?[0-9])月{_DAYS}", _date),
        (f"{_BEGINS}(?<![年月周期]){_DAYS}(?![本元圆])", _bare_day),
        (f"{_BEGINS}{_MONTHS}(?=月(?:[份初底末]|[上中下]旬|以来))", _figures),
        (f"(?<=[年在于从自到至]){_MONTHS}(?=月(?!革命))", _figures),
        (f"{_BEGINS}(十[一二])(?=月)", _figures),
        (f"(?<=[本下上个]月){_DAYS}", _date),
        (
            f"{_BEGINS}(?<!点)(?<![{NUMERALS}0-9小]时)(?:({_NUMBER}|[0-9]+)个?小时)?"
            f"(?:({_SMALL}|[0-9]+)分(?:钟|(?![之别])(?!(?<=时十分)[^\\W的{NUMERALS}])))?"
            f"(?:(?<=[分钟])({_SMALL}|[0-9]+)秒({_HUNDREDTHS})?)?(?<=[^时])",
            _duration,
        ),
        (f"{_BEGINS}({_NUMBER})秒({_HUNDREDTHS})", _duration),
        (f"{_BEGINS}({_HOUR})[点时]({_MINUTE})分({_SMALL})秒", _duration),
        (f"{_BEGINS}(?<![这那])(?!一点十分)({_HOUR})[点时]({_MINUTE})(?=分)", _clock),
        (f"(?:{_DAY_PART})({_HOUR})[点时]({_MINUTE})(?=分)", _clock),
        (f"(?:{_DAY_PART})({_HOUR})(?:[点时]?{_TO}({_HOUR}))?(?=[点时]{_ENDS})", _figures),
        (f"{_BEGINS}({_HOUR})(?=点[半钟整]|时(?:[许整]|左右))(?<!一(?=点)(?<!十一))", _figures),
        (f"[0-9]日[）)]?(?:[晚早夜]|(?![^零]点))(?!一)({_HOUR})(?=[点时]{_ENDS})", _figures),
        (f"{_BEGINS}({_FIGURE})比({_FIGURE})(?:比({_FIGURE}))?(?![几点年月])", _score),
        (f"零[上下]({_FIGURE})(?:{_TO}(?:零[上下])?({_FIGURE}))?{_DEGREES}", _figures),
        (f"{_BEGINS}({_FIGURE}){_TO}零[上下]({_FIGURE}){_DEGREES}", _figures),
        (
            f"(?<![a-z0-9])([a-z]|pm|mh)({_MODEL})"
            f"(?:([a-z])(?![a-z股])((?<=n){_DIGIT}{_ENDS})?)?(?![a-z0-9])",
            _model,
        ),
        (f"{_BEGINS}(?:{_GRADES})(?![a-z0-9])", _grade),
        (
            f"{_BEGINS}(?<!分之)(?:({_NUMBER}){_TO})?({_NUMBER})"
            f"(?={_ABOUT}[万亿]?(?:{_MEASURES}|{_COUNTERS})|[多余])",
            _amount,
        ),
        # With no unit, it must be too long for a word, or be announced as an amount.
        (f"{_BEGINS}(?<!分之)(?={_LONG})({_NUMBER})(?![几点分]){_NO_WORD}", _figures),
        (f"{_BEGINS}(?=.[百千万])({_NUMBER})(?=点(?![{NUMERALS}几])){_NO_WORD}", _figures),
        (f"(?:达到?|超过|突破|约为?)((?:{_DAY})[百千万亿]+){_ENDS}(?![点分])", _figures),
        (f"{_BEGINS}(?<![年月周])([二三]?十[一二三四五六七八九]|二十)(?=[日号])", _figures),
    )
]  # fmt: skip


def _places(text: str, names: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    for name in names:
        if name and name in text:
            yield from ((*found.span(), "") for found in re.finditer(re.escape(name), text))


def rewrites(text: str, names: Iterable[tuple[int, int, str]] = ()) -> list[Edit]:
    """The spans to show in digits, in order. `names`, each a span and a type, stay as they are."""
    if not _CHANGEABLE.search(text):
        return []
    folded = fold(text)
    free, chosen = list(folded), list[Edit]()
    for found in _ENCLOSED.finditer(folded):
        free[slice(*found.span())] = _NOT_A_YEAR.sub(lambda part: part[1] or _NAME, found[0])
    kept = [name for name in names if name[2] or _CHANGEABLE.search(text, *name[:2])]
    for start, end, kind in [
        *((*found.span(), "") for found in _SET_PHRASES.finditer(folded)),
        *kept,
    ]:
        free[start:end] = (_PERSON if kind == "PER" else _NAME) * (end - start)
    unnamed = left = "".join(free)
    starts = number_starts(left)
    for pattern, rule, opens_on_number in _RULES:
        done = len(chosen)
        for found in (
            matches_at(pattern, left, starts) if opens_on_number else pattern.finditer(left)
        ):
            for start, end, figure in rule(found, text):
                free[start:end] = figure if figure == "日" else _DONE * (end - start)
                chosen.append((start, end, figure))
        if len(chosen) > done:
            starts = number_starts(left := "".join(free))
    chosen = [(a, b, figure) for a, b, figure in chosen if figure != text[a:b]]
    return _kept_apart(text, sorted(written_alike(text, unnamed, chosen)))


def _kept_apart(text: str, edits: list[Edit]) -> list[Edit]:
    """The edits, with a space where two figures would run together, as in G20 30国."""
    spaced: list[Edit] = []
    for start, end, figure in edits:
        before = spaced[-1][2] if spaced and spaced[-1][1] == start else text[:start]
        opens = " " * (before[-1:].isdigit() and figure[0].isdigit())
        closes = " " * (figure[-1].isdigit() and text[end : end + 1].isdigit())
        spaced.append((start, end, opens + figure + closes))
    return spaced


def in_digits(text: str, names: Iterable[str] = ()) -> str:
    """A text with its figures in digits. The `names` stay as they are."""
    return Edited(text, rewrites(text, _places(text, names))).text
