"""One word or phrase of a search, and the patterns that find it whole in comparable text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from jianbao.text.atoms import Span
from jianbao.text.digits import rewrites
from jianbao.text.name_keys import name_key
from jianbao.text.numbers import NUMERALS, whole_number
from jianbao.text.search import CURRENCIES, EDGED, LETTERS, UNITS, comparable, searchable
from jianbao.text.spellings import REGIONAL_WORD, read_aloud, spellings

# The other spellings of a name, by its searchable one.
Aliases = Callable[[str], Iterable[str]]

_DIGITS = "零〇一二三四五六七八九"
_WORD = f"{LETTERS}0-9"
_MAY_PART = re.compile(f"[{EDGED}]{{2}}")
_NUMBER = f"[{NUMERALS}]+(?:点[{_DIGITS}]+[万亿]*)?"
_FIRST_NUMBER, _LAST_NUMBER = re.compile(_NUMBER), re.compile(f"(分之负?)?({_NUMBER})$")
_NEEDS_PATTERN = re.compile(f"[{_WORD}{NUMERALS}]")
_NOT_PLAIN = re.compile(f"[{_WORD}{NUMERALS}+＋]")
# The 千 of 千米 is no part of the figure before it.
_MORE_NUMERALS = f"(?![{NUMERALS.replace('千', '')}]|千(?![米克瓦卡伏])|点[{_DIGITS}](?![十百千]))"
_NO_FIGURE = f"(?<![{_WORD}.{CURRENCIES}-])(?<!零下)(?<!分之)(?<![0-9][万亿])"
# What may not stand before a term that begins so. The first that fits counts.
_BEFORE = [
    (re.compile(opening), guard)
    for opening, guard in (
        ("[0-9]+(?:[.%]|[万亿])", f"{_NO_FIGURE}(?<!负)"),
        ("[0-9]", _NO_FIGURE),
        (f"st(?![{LETTERS}])", f"(?<![{_WORD}*])"),
        (f"[{LETTERS}]", f"(?<![{_WORD}])"),
        (f"[{CURRENCIES}]", "(?<!-)"),
        ("[百千]分之", "(?<!负)"),
    )
]  # fmt: skip
# And after one that ends so. The + of AA+ is part of it, and that of 5G+医疗 is not.
_AFTER = [
    (re.compile(f"(?:{ending})$"), guard)
    for ending, guard in (
        ("[0-9]", f"(?![{_WORD}.{UNITS}万亿])"),
        ("[0-9][万亿]", "(?![0-9亿])"),
        (f"(?<![{_WORD}])(?:a{{1,3}}|b{{1,3}}|c{{1,3}}|d)", f"(?![{_WORD}#]|[+-](?![{_WORD}]))"),
        (f"[{LETTERS}]", f"(?![{_WORD}#]|[+][+])"),
        ("[+]", "(?![+])"),
    )
]


class Spelling(NamedTuple):
    """One way to write a term. A text needs its `run`, spaces aside, and then any `pattern`.

    Python and PostgreSQL read the pattern alike.
    """

    run: str
    pattern: str = ""

    @property
    def may_have_spaces(self) -> bool:
        return " " in self.pattern

    def is_in(self, said: str) -> bool:
        if self.run not in (said.replace(" ", "") if self.may_have_spaces else said):
            return False
        return not self.pattern or re.search(self.pattern, said) is not None


@dataclass(frozen=True, slots=True)
class Term:
    """A word or a phrase as it was typed, and all the spellings that count as it."""

    text: str
    spellings: tuple[Spelling, ...]

    def is_in(self, said: str) -> bool:
        return any(spelling.is_in(said) for spelling in self.spellings)

    def spans_in(self, said: str) -> Iterator[Span]:
        for spelling in self.spellings:
            if spelling.is_in(said):
                pattern = spelling.pattern or re.escape(spelling.run)
                yield from (found.span() for found in re.finditer(pattern, said))


def term_of(text: str, aliases: Aliases = lambda run: ()) -> Term:
    """A term with its aliases. One that has only marks has no spelling, and is found nowhere."""
    said = comparable(" ".join(text.split()))
    if not said:
        return Term(text, ())
    found = {each: _spelling(each, is_made=each != said) for each in spellings(said)}
    for alias in sorted({*aliases(run := said.replace(" ", "")), read_aloud(text)}):
        if (other := comparable(alias)) and other.replace(" ", "") != run:
            found |= {each: _spelling(each, is_made=each != other) for each in spellings(other)}
    return Term(text, tuple(dict.fromkeys(found.values())))


def is_plain(text: str) -> bool:
    """Whether a term is found just where its characters are. Far quicker than making the term."""
    keyed = name_key(text)
    return not (_NOT_PLAIN.search(keyed) or REGIONAL_WORD.search(keyed))


def alias_table(names: Iterable[Iterable[str]]) -> dict[str, set[str]]:
    """For each searchable spelling of a name, all the ways in which it is written."""
    table: dict[str, set[str]] = {}
    for texts in map(list, names):
        for run in filter(None, map(searchable, texts)) if len(texts) > 1 else ():
            table.setdefault(run, set()).update(texts)
    return table


def _spelling(said: str, is_made: bool) -> Spelling:
    """`is_made` says that nobody typed it, so that its numerals stand for a figure."""
    run = said.replace(" ", "")
    if not _NEEDS_PATTERN.search(said):
        return Spelling(run)
    figures = [(0, len(said))] if is_made else [edit[:2] for edit in rewrites(said)]

    def is_figure(number: str, at: int) -> bool:
        is_long = len(number) > 1 and ("点" in number or whole_number(number) is not None)
        return is_long or any(start <= at < end for start, end in figures)

    before = next((guard for opening, guard in _BEFORE if opening.match(said)), "")
    after = next((guard for ending, guard in _AFTER if ending.search(said)), "")
    if not before and (first := _FIRST_NUMBER.match(said)) and is_figure(first[0], 0):
        before = f"(?<![{NUMERALS}0-9])(?<!零下)(?<!分之)"
        # 三点五 is a decimal, and 三点五十分 a time.
        before += "" if re.match("十|.[十百千]", said) else f"(?<![{NUMERALS}]点)"
        before += "(?<!负)" if "点" in first[0] else ""
    last = None if after else _LAST_NUMBER.search(said)
    if last and (last[1] or is_figure(last[2], len(said) - 1)):
        after = _MORE_NUMERALS
    body = _body(said, is_made or bool(before or after))
    return Spelling(run, "" if before + body + after == run else before + body + after)


def _body(said: str, keeps_figures: bool) -> str:
    """The characters in a row. Only inside a figure does it matter where the text has spaces."""
    letters = re.findall(r"( ?)(\S)", said)
    pieces = [_literally(letters[0][1])]
    for (_, before), (space, character) in pairwise(letters):
        pair = before + character
        if pair.isascii() and pair.isdigit():
            pieces.append(space)
        elif _MAY_PART.match(pair):
            is_figure = keeps_figures and all(each in f"0123456789点{NUMERALS}" for each in pair)
            pieces.append("" if is_figure and not space else " ?")
        pieces.append(_literally(character))
    return "".join(pieces)


def _literally(character: str) -> str:
    return f"[{character}]" if character in ".+*$" else character
