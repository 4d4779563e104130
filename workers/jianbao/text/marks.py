"""Punctuation marks, and where one goes among quotes and brackets."""

import re
import unicodedata
from enum import IntEnum

from jianbao.text.literals import literal_spans


class Mark(IntEnum):
    """The mark in a gap, in order of strength."""

    NONE = 0
    CAESURA = 1
    COMMA = 2
    STOP = 3
    QUESTION = 4


_NO_MARK = Mark.NONE  # an enum's attributes are slow, and most gaps are empty
SIGNS = {Mark.NONE: "", Mark.CAESURA: "、", Mark.COMMA: "，", Mark.STOP: "。", Mark.QUESTION: "？"}
MARK_OF_SIGN = {
    sign: mark
    for mark, signs in {
        Mark.CAESURA: "、､",
        Mark.COMMA: "，；：,;:…",
        Mark.STOP: "。｡．！.!",
        Mark.QUESTION: "？?",
    }.items()
    for sign in signs
}
# Each quote or bracket that opens, and the one that closes it.
CLOSERS = dict(zip("“‘「『（(《〈【", "”’」』）)》〉】", strict=True))
CLAUSE_END = re.compile(r"[、，；。！？!?;\n]|(?<!\d)[,:：]")
_OPENERS = {closer: opener for opener, closer in CLOSERS.items()}
# An apostrophe and the bracket of a list's number close nothing.
_SIGNS = re.escape("".join([*CLOSERS, *_OPENERS]))
_PAIRED = re.compile(rf"(?!(?<=[A-Za-z])’[a-z]|(?<=\b\d)[）)](?<![（(]..))[{_SIGNS}]")
_SENTENCE = re.compile(r"[^。！？!?\n]+[。！？!?]*[”’」』）》]*")
_LAST_COMMA = re.compile(r"[、､，,；;：:](?=[”’」』）)\]》\"']*\Z)")


def mark_in(gap: str) -> Mark:
    """The strongest mark in what stands between two atoms."""
    return max([MARK_OF_SIGN.get(sign, _NO_MARK) for sign in gap]) if gap else _NO_MARK


def _opens(sign: str) -> bool:
    return unicodedata.category(sign) in ("Ps", "Pi", "Sc") or sign in "#@-−"


def closing_length(before: str, gap: str, after: str) -> int:
    """How much of a gap belongs to the atom `before` it. The rest opens the atom `after` it."""
    length, least = len(gap), 0
    for start, end in literal_spans(before + gap + after) if gap.strip("，。、") else ():
        if start < len(before):
            least = min(end - len(before), len(gap))
        else:
            length = min(length, start - len(before))
    while length > least and (_opens(gap[length - 1]) or gap[length - 1].isspace()):
        length -= 1
    return length


def written_sentences(text: str) -> list[str]:
    """Splits punctuated text into sentences."""
    return [found for found in _SENTENCE.findall(text) if any(map(str.isalnum, found))]


def with_closing_stop(text: str) -> str:
    """The text with its last comma, if it ends in one, turned into a stop."""
    return text if text.endswith("。") else _LAST_COMMA.sub("。", text)


def balanced(text: str) -> str:
    """Closes the quotes and brackets that a cut left open, and opens those that it only closes."""
    opened: list[str] = []
    missing = ""
    for found in _PAIRED.finditer(text):
        if (sign := found[0]) in CLOSERS:
            opened.append(sign)
        elif opened and CLOSERS[opened[-1]] == sign:
            opened.pop()
        else:
            missing = _OPENERS[sign] + missing
    return missing + text + "".join(CLOSERS[sign] for sign in reversed(opened))
