"""Writes a recognizer's text in one script. What is in that script already is left alone.

OpenCC takes all of a text to be in the other script, and so respells 陈乾明 and 于师傅.
"""

import re
from collections.abc import Iterable
from functools import cache

import opencc

from jianbao.text.scripts import fold

_TITLES = (
    "师傅|先生|女士|小姐|老师|教授|医生|大爷|阿姨|律师|经理|主任|书记|记者|主席|[局市县部校院]长"
)
_BEFORE_A_NAME = f"^|[和与据叫是]|{_TITLES}|市民|村民|居民|队员|选手|发言人|负责人"
_AFTER_A_NAME = f"{_TITLES}|说|表示|介绍|认为|告诉|指出|强调|报道|$"
_COMMON_WORDS = (
    "于[是今昨明近此当本]?[是日天年晚]|于此|范[围畴例式本]|余[额下震款数]|郁[闷金]|涂[料抹鸦]|朴[素实]"
    "|钟[声表头]"
)
# These surnames are written alike in both scripts, though their words are not.
_SURNAME = re.compile(
    f"(?:{_BEFORE_A_NAME})(?!{_COMMON_WORDS})(?P<first>[于范余郁涂朴钟])\\w{{0,2}}?(?={_AFTER_A_NAME})"
    f"|(?<![由对关等至终在属位])(?P<titled>[于范余郁涂朴钟])(?={_TITLES})"
)
_FAN_WORD = re.compile("[规示防模典风师就垂广]范|范[围畴例式本文]")


@cache
def _converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


def _converted(text: str, name: str) -> str:
    converted: str = _converter(name).convert(text)
    return converted if len(converted) == len(text) else text


@cache
def _script_of(character: str) -> str | None:
    """The script that a character shows, unless both use it."""
    in_gb = character.encode("gb2312", "ignore") and character not in "後麽"
    if not in_gb and _converted(character, "t2s") != character:
        return "traditional"
    in_big5 = b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"
    return "simplified" if not in_big5 and _converted(character, "s2t") != character else None


def _scripts_in(text: str) -> set[str]:
    return {script for script in map(_script_of, set(text)) if script}


def in_script(text: str, script: str, names: Iterable[str] = ()) -> str:
    """A text of the same length. A clause that shows no script is taken to be like the rest."""
    whole = _scripts_in(text)
    if not whole - {script}:
        return text
    convert = _simplified if script == "simplified" else _traditional

    def written(clause: re.Match[str]) -> str:
        return convert(clause[0]) if (_scripts_in(clause[0]) or whole) - {script} else clause[0]

    text, folded = re.sub(r"\w+", written, text), fold(text)
    for name in names:
        if len(name) > 1 and (key := fold(name)) in folded:
            own = convert(name) if _scripts_in(name) - {script} else name
            for found in re.finditer(re.escape(key), folded):
                pairs = zip(text[slice(*found.span())], own, strict=True)
                kept = (theirs if ours.isascii() else ours for theirs, ours in pairs)
                text = text[: found.start()] + "".join(kept) + text[found.end() :]
    return text


def _simplified(clause: str) -> str:
    written = list(_converted(clause, "t2s"))
    if "乾" in clause or "著" in clause:
        back = _converted("".join(written), "s2t")
        by_taiwan = _converted(back, "tw2s")
        for at, character in enumerate(clause):
            # 乾 is 干 only in a word that OpenCC knows, and only Taiwan writes 着 as 著.
            if character == "乾" and back[at] != "乾":
                written[at] = character
            elif character == "著":
                written[at] = by_taiwan[at]
    return "".join(written)


def _traditional(clause: str) -> str:
    written, folded = list(_converted(clause, "s2t")), fold(clause)
    surnames = {found.start(found.lastgroup or 0) for found in _SURNAME.finditer(folded)}
    in_words = {at for found in _FAN_WORD.finditer(folded) for at in range(*found.span())}
    for at, character in enumerate(clause):
        if at not in in_words and (at in surnames or character == "范"):
            written[at] = "鍾" if character == "钟" else character
    return "".join(written)
