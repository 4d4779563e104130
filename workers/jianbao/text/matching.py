"""Tries the many patterns that begin with a number only where one begins."""

import re
from collections.abc import Iterable

from jianbao.text.numbers import NUMERALS

_NUMBER = re.compile(f"[{NUMERALS}0-9]+")


def number_starts(text: str) -> list[int]:
    return [found.start() for found in _NUMBER.finditer(text)]


def matches_at(pattern: re.Pattern[str], text: str, starts: Iterable[int]) -> list[re.Match[str]]:
    """What `finditer` gives, where a match can only begin at one of the `starts`."""
    matches, reached = [], 0
    for start in starts:
        if start >= reached and (found := pattern.match(text, start)):
            matches.append(found)
            reached = found.end()
    return matches
