"""The rows of a list, as people type them and as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from jianbao.base.errors import InputError
from jianbao.config.phrase_matcher import LONGEST_PHRASE, atoms_of
from jianbao.text.atoms import HAN
from jianbao.text.scripts import fold

MOST_ROWS = 500_000
# The source of the rows that were added on the page.
ADDED = "the page's list"
_LONGEST_LINE = 4_000

_SEPARATORS = "\t,，;；|｜、=＝:："
# A space parts fields only beside a Chinese character, so that New York stays whole.
_FIELD = re.compile(
    r'"(?P<quoted>(?:[^"]|"")*)"|“(?P<curly>[^”]*)”'
    r"|(?P<comment>(?:[#＃]|//).*)"
    rf"|(?P<bare>(?:[^\s{_SEPARATORS}/／()（）]"
    r"|(?<=[A-Za-z0-9])[/:](?=[A-Za-z0-9])"
    rf"|(?<![{HAN}]) +(?=[^\s{HAN}#＃\"“/]))+)"
)
_BULLET = re.compile(r"\s*(?:[-*•]\s|\d+[.、)）](?!\d))")
_NAME = (
    r"word|term|name|entry|phrase|keyword"
    r"|(?:关注|监测|监控)?(?:词[语条汇]?|名[称字]|姓名|关键[词字]|对象)"
)
_ALIAS = r"alias|别[名称]|简称|其他叫法|曾用名"
_TYPE = r"type|tag|pos|类[型别]|词性"
_SERIAL = r"no\.?|id|index|#|[序编]号"
# Columns for the desk's own use. What they hold is not listened for.
_ASIDE = (
    r"note|remark|comment|description|date|owner|priority"
    r"|备注|说明|职[务位]|部门|负责人|添加人|优先级|(?:添加|更新)?(?:日期|时间)"
)
_HEADING = re.compile(
    rf"(?:(?:{_NAME}|{_ALIAS}|{_TYPE}|note|remark|备注|[序编]号)(?:e?s)?[\s\d]*)+|sep"
)
# A spreadsheet's cell with line breaks in it.
_BROKEN_CELL = re.compile(
    r'(?:^|(?<=[\t,;|])) *"(?:[^"\n]|"")*+(?:\n(?:[^"\n]|"")*+){1,30}"(?=[\t,;|]| *$)', re.MULTILINE
)
# What a serial number's formula gives when a row is deleted. It begins no comment.
_FORMULA_ERROR = re.compile(r"^#(?:REF!|VALUE!|NAME\?|DIV/0!|N/A)(?=[\t,;|])")
_BREAK = "\u2028"
_MOST_TITLES = 3
# Bytes that are read in the wrong encoding give neither: 谢英 in GBK is лӢ in UTF-8.
_CHINESE_OR_LATIN = re.compile(f"[{HAN}a-z0-9]")


class _Columns(NamedTuple):
    """A spreadsheet's columns: how many are headed, and those to read, with the name's first."""

    separator: str
    width: int
    order: list[int]

    def fields(self, line: str) -> list[str]:
        cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        if len(cells) < 2:
            return _fields(line)
        kept = [cells[index] for index in self.order if index < len(cells)] + cells[self.width :]
        name, *more = kept or [""]
        # Only quotes can have put a separator in the name's cell, and they keep it whole.
        is_whole = f'"{name}"' in line or '"' in name
        quoted = '"{}"'.format(name.replace('"', '""'))
        return _fields(quoted if is_whole else name) + _fields(
            "\t".join(more).replace(_BREAK, "\t")
        )


def _columns(line: str) -> _Columns | None:
    """The columns that a row of headings gives, if it is a spreadsheet's."""
    for separator in "\t,;|，":
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if len(names := [fold(cell).strip() for cell in cells]) > 1:
            # Only a watch list has aliases, and there a type would be taken for one.
            has_aliases = any(_is(_ALIAS, name) for name in names)
            unread = f"{_SERIAL}|{_ASIDE}" + (f"|{_TYPE}" if has_aliases else "")
            kept = [index for index, name in enumerate(names) if not _is(unread, name)]
            kept.sort(key=lambda index: not _is(_NAME, names[index]))
            return _Columns(separator, len(names), kept)
    return None


def _is(heading: str, name: str) -> bool:
    return bool(re.fullmatch(rf"(?:{heading})(?:e?s)?[\s\d]*", name))


def _is_heading(fields: list[str], is_first: bool) -> bool:
    names = [fold(field) for field in fields]
    count = sum(bool(_HEADING.fullmatch(name)) for name in names)
    if count > 1 or (len(names) > 1 and names[0] in ("序号", "编号")):
        return True
    return (
        is_first
        and count > 0
        and all(_HEADING.fullmatch(name) or _is(f"{_SERIAL}|{_ASIDE}", name) for name in names)
    )


def _lines(text: str, source: str) -> Iterator[tuple[str, str]]:
    """Each row's place and text. A line break inside a quoted cell does not end its row."""
    if text.count("\n") >= MOST_ROWS:
        raise InputError(f"{source}: the list is past {MOST_ROWS:,} lines; shorten it", "too_large")
    number = 1
    for line in _BROKEN_CELL.sub(lambda cell: cell[0].replace("\n", _BREAK), text).split("\n"):
        place = f"{source}:{number}"
        if len(line) > _LONGEST_LINE:
            raise InputError(
                f"{place}: the line is past {_LONGEST_LINE:,} characters; write one entry a line"
            )
        yield place, _FORMULA_ERROR.sub("0", line)
        number += 1 + line.count(_BREAK)


def rows(text: str, source: str) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, for errors, and its fields, without headings, serial numbers or notes."""
    found: list[tuple[str, list[str]]] = []
    columns, is_headed, is_numbered = None, False, False
    for place, line in _lines(text, source):
        if not (fields := _fields(line)):
            continue
        if _is_heading(fields, not found):
            is_titled = not is_headed and len(fields) > 1 and len(found) <= _MOST_TITLES
            if is_titled and all(len(row) == 1 for _, row in found):
                found.clear()
            columns, is_headed = _columns(line), True
            is_numbered = _is(_SERIAL, fold(fields[0]))
            continue
        is_serial = is_numbered or fields[0] == str(len(found) + 1)
        if columns and columns.separator in line:
            fields = columns.fields(line)
        elif is_serial and fields[0].isdecimal() and (is_numbered or len(fields) > 1):
            fields = fields[1:]
        if fields:
            found.append((place, fields))
    return iter(found)


def _fields(line: str) -> list[str]:
    start = bullet.end() if (bullet := _BULLET.match(line)) else 0
    texts = (quoted or curly or bare for quoted, curly, _, bare in _FIELD.findall(line, start))
    # A line break parts entries, as a desk lists aliases in one cell.
    pieces = (piece for text in texts for piece in text.replace('""', '"').split(_BREAK))
    return [field for piece in pieces if (field := piece.strip())]


def phrase_atoms(field: str, place: str) -> list[str]:
    atoms = atoms_of(field)
    if not atoms:
        raise InputError(f"{place}: {field[:40]!r} has no letter or digit; begin a comment with #")
    if not _CHINESE_OR_LATIN.search(fold(field)):
        raise InputError(
            f"{place}: {field[:40]!r} is neither Chinese nor Latin; "
            "save the list as UTF-8, or name its encoding with --encoding"
        )
    if len(atoms) > LONGEST_PHRASE:
        raise InputError(
            f"{place}: {field[:12]!r}… is past {LONGEST_PHRASE} characters or words; shorten it"
        )
    return atoms
