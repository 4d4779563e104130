"""Text as a search compares it: in one script and width, and with no marks.

The archive stores this form. A change to it needs a migration that rebuilds the index.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from jianbao.text.atoms import Span
from jianbao.text.literals import literal_spans
from jianbao.text.name_keys import name_key
from jianbao.text.numbers import NUMERALS

# These are for character classes that Python and PostgreSQL read alike.
LETTERS = "a-zß-ɏͰ-ԯ"
CURRENCIES, UNITS = "$¥£€₩₽₹฿", "%‰‱℃℉°"
# What a space is kept between, so that a figure or a Latin word has edges.
EDGED = f"{LETTERS}0-9{NUMERALS}点{CURRENCIES}+#*-"

_MARK, _JOINER, _EDGE = "，", "\0", "\1"
_PLAIN = dict(zip("−－–﹣＋＃＊＄￥￡’", "----+#*$¥£'", strict=True))
# Whether one of these counts depends on what stands around it.
_SIGN = re.compile(f"[-+#*.,&'{CURRENCIES}{UNITS}㎎-㏝]")
_LETTER, _THOUSANDS = re.compile(f"[{LETTERS}]"), re.compile(r"\d,\d{3}(?!\d)")
_DEGREES = re.compile(f"°([cf])(?![{LETTERS}])")
# These begin with a class of characters, which makes them several times quicker.
_GAP = re.compile(f"[ {_MARK}](?<=[{EDGED}].)[ {_MARK}]*(?=[{EDGED}])")
_TOUCHING = re.compile(f"[0-9](?:(?<=([{LETTERS}]{{3}}).)|(?=[{LETTERS}]{{3}}))")
_SPELLED, _LONG_WORD = re.compile(f"[{NUMERALS}点]"), re.compile(f"[{LETTERS}]{{3}}")
_KEPT = re.compile(f"[^ \n{_MARK}{_JOINER}]+")
_NEAR = 10


class _Masking(dict[int, str]):
    """A table that gives each character its key, or says that it is a mark or a space."""

    def __missing__(self, code: int) -> str:
        character = _PLAIN.get(keyed := name_key(chr(code)), keyed)
        if character.isspace() and character != "\n":
            character = " "
        elif unicodedata.combining(character):
            character = _JOINER
        elif not (character.isalnum() or character == "\n" or _SIGN.match(character)):
            character = _MARK
        self[code] = character
        return character


_MASKING = _Masking()


def _sign(found: re.Match[str]) -> str:
    """A sign itself if it is part of a word or figure, and otherwise a joiner or a mark."""
    text, at, sign = found.string, found.start(), found[0]
    before, after = text[max(at - 1, 0) : at], text[at + 1 : at + 2]
    if sign == ".":
        return sign if before.isdigit() and after.isdigit() else _MARK
    if sign == ",":
        return _JOINER if at and _THOUSANDS.match(text, at - 1) else _MARK
    if sign in "&'":
        return _JOINER if _LETTER.match(before) and _LETTER.match(after) else _MARK
    if sign == "+":  # +3% is 3%
        is_leading = after.isdigit() and not before.isascii()
        return sign if (before.isalnum() or before == "+") and not is_leading else _MARK
    if sign in UNITS and before.isdigit():
        return sign
    if sign == "-" and re.fullmatch("[a-z0-9]{2}", before + after):
        return _MARK
    first = max(at - _NEAR, 0)
    for start, end in literal_spans(text[first : at + _NEAR]):
        if start <= at - first < end:
            return _MARK if sign == "*" and start < at - first else sign
    return _MARK


def _masked(text: str) -> str:
    """The text at its own length, with one character for all marks and one for all joiners."""
    text = _SIGN.sub(_sign, text.translate(_MASKING))
    if "°" in text:
        text = _DEGREES.sub(lambda found: "℃℉"[found[1] == "f"] + _JOINER, text)
    return text


def _gap(found: re.Match[str]) -> str:
    """Recognizers put spaces into 60 亿, though never a mark."""
    around = found.string[found.start() - 1] + found.string[found.end()]
    return "" if _MARK not in found[0] and _SPELLED.search(around) else _EDGE


def _parted(digit: re.Match[str]) -> str:
    """A word of three letters or more is apart from a figure that it touches: iPhone15, but 5G."""
    is_before_word = _LONG_WORD.match(digit.string, digit.end())
    return _EDGE * bool(digit[1]) + digit[0] + _EDGE * bool(is_before_word)


def _closed(masked: str) -> str:
    edged = _TOUCHING.sub(_parted, _GAP.sub(_gap, masked.replace(_JOINER, "")))
    return edged.replace(_MARK, "").replace(" ", "").replace(_EDGE, " ")


def comparable(text: str) -> str:
    """The text without its marks, and with a space wherever two figures or Latin words part.

    Line breaks stay, and nothing is found across one.
    """
    return _closed(_masked(text))


def searchable(text: str) -> str:
    """The comparable text with no spaces at all, as a key."""
    return "".join(comparable(text).split())


class Compared:
    """A text's comparable form, `said`, and the way back from it."""

    def __init__(self, text: str) -> None:
        self._masked = _masked(text)

    @cached_property
    def said(self) -> str:
        return _closed(self._masked)

    def has_any(self, characters: Iterable[str]) -> bool:
        """Whether `said` has one of these. It is quicker than making `said`."""
        return any(map(self._masked.__contains__, characters))

    def placed(self, found: Iterable[Span]) -> list[Span]:
        """Where spans of `said` lie in the text, in order, with overlaps joined."""
        said, spans = self.said.replace("\n", " "), list[Span]()
        for first, after in sorted(found):
            start, last = (self._place(at - said.count(" ", 0, at)) for at in (first, after - 1))
            end = last + 1 + (self._masked[last : last + 2] in ("℃" + _JOINER, "℉" + _JOINER))
            if spans and start < spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return spans

    def _place(self, count: int) -> int:
        """Where the character stands that has this many kept ones before it."""
        for run in _KEPT.finditer(self._masked):
            if count < len(run[0]):
                break
            count -= len(run[0])
        return run.start() + count
