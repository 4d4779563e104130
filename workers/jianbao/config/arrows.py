"""A list's `wrong -> right` lines, with the arrow in any way that people type it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jianbao.base.errors import InputError
from jianbao.config.rows import rows
from jianbao.text.scripts import fold

_SHAFT = "[-－—–―=＝]"
_FORWARD = re.compile(
    rf"{_SHAFT}{{1,4}} ?[>＞》〉]{{1,2}}|{_SHAFT}{{0,4}}[→⇒⟶⟹⇨➔➜➝➞➡⮕]\ufe0f?|[>＞]{{1,2}}"
    r"|(?<=[ \t\u3000,，])(?:改[为為成]|应为|應為|替换为|替換為)(?=[ \t\u3000,，])"
)
_BACKWARD = re.compile(rf"[<＜《]{_SHAFT}{{1,4}}|[←⇐⟵⬅]\ufe0f?")
# With 、 around it an arrow is a field of its own, and stays in its spreadsheet's cell.
_ARROW = re.compile("、?([→←])、?")
_TITLED = re.compile(r"[<＜][^<>＜＞\n]{1,40}?(?<![-－=＝])[>＞]|^[ \t]*[>＞]", re.MULTILINE)
_WRONG = re.compile("wrong|from|(?:错误?|误)(?:写法|[词字写])?|原[词文]|识别结果|替换前")
_RIGHT = re.compile("right|correct|to|(?:正确?)(?:写法|[词字写])?|改为|替换[为后]")


class Row(NamedTuple):
    """A list's row: its entry's `fields`, and the `wrong` spellings that stand for that entry."""

    place: str
    wrong: list[str]
    fields: list[str]


def _with_plain_arrows(text: str) -> str:
    # Angle brackets around a name, and the > of a quoted line, are no arrows.
    text = _TITLED.sub(lambda found: found[0].strip("<>＜＞ \t"), text)
    return _BACKWARD.sub("、←、", _FORWARD.sub("、→、", text))


def _row(place: str, fields: list[str]) -> Row:
    fields = [part.strip() for field in fields for part in _ARROW.split(field) if part.strip()]
    arrows = [at for at, field in enumerate(fields) if field in ("→", "←")]
    if not arrows:
        return Row(place, [], fields)
    before, after = fields[: arrows[0]], fields[arrows[0] + 1 :]
    if len(arrows) > 1 or not before or not after:
        raise InputError(
            f"{place}: an arrow needs a spelling on each side, and a line has one arrow; "
            "write `wrong -> right`"
        )
    return Row(place, before, after) if "→" in fields else Row(place, after, before)


def arrow_rows(text: str, source: str) -> Iterator[Row]:
    """A list's rows. Under a first row of headings such as 错误,正确, two columns need no arrow."""
    is_paired = False
    for number, (place, fields) in enumerate(rows(_with_plain_arrows(text), source)):
        names = [fold(field) for field in fields if field != "→"]
        if not number and names[1:] and _WRONG.fullmatch(names[0]) and _RIGHT.fullmatch(names[1]):
            is_paired = "→" not in fields
            continue
        row = _row(place, fields)
        yield (
            Row(place, fields[:1], fields[1:2])
            if is_paired and fields[1:] and not row.wrong
            else row
        )
