"""The one spelling under which a name is counted and looked up."""

from functools import cache

import opencc

from jianbao.text.atoms import is_han
from jianbao.text.scripts import fold

# What folding leaves apart: the forms of Taiwan and Hong Kong, characters that only names keep
# apart in Simplified, and the dots of foreign names.
_SAME = str.maketrans("衞敍痺簷暱睪着锺钜迳谘馀渖•・‧", "卫叙痹檐昵睾著钟巨径咨余沈···")


def name_key(text: str) -> str:
    """A name's lookup key: as long as the name, and the same for either script, width and case."""
    return fold(text).translate(_SAME)


def in_script_of(sentence: str, name: str) -> str:
    """A name in the sentence's script. A character of both, such as the surname 余, stays."""
    if any(map(_is_traditional, sentence)):
        pairs = zip(name, _traditional(name), strict=True)
        return "".join(old if _is_common_in_big5(old) else new for old, new in pairs)
    return "".join(fold(each) if _is_traditional(each) else each for each in name)


def _is_traditional(character: str) -> bool:
    is_changed = is_han(character) and fold(character) != character
    return is_changed and not character.encode("gb2312", "ignore")


def _is_common_in_big5(character: str) -> bool:
    return b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"


def _traditional(name: str) -> str:
    converted: str = _converter().convert(name)
    return converted if len(converted) == len(name) else name


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("s2t")
