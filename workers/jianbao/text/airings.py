"""Tells whether two texts are one airing, given twice. The archive and the outbox both ask."""

import re
from difflib import Match, SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from jianbao.base.messages import Alert, Story
from jianbao.base.times import unix_time
from jianbao.text.name_keys import name_key
from jianbao.text.numbers import NUMERALS

# The share of a text that counts as most of it.
MOST = 0.6
_NUMERAL = re.compile(f"[\\d{NUMERALS}]")


class Airing(NamedTuple):
    """A story's or an alert's letters, its Unix air time, and how many seconds it lasted."""

    channel: str
    letters: str
    time: float | None
    seconds: float | None


def airing_of(message: Story | Alert) -> Airing:
    if isinstance(message, Alert):
        text = message.sentence
    else:
        text = "".join(part.text for part in message.sentences or message.removed)
    start, end = message.start, message.end
    seconds = None if start is None or end is None else end - start
    letters = "".join(filter(str.isalnum, name_key(text)))
    return Airing(message.channel, letters, unix_time(message.time), seconds)


def shared_runs(old: str, new: str) -> list[Match]:
    """The runs that two texts have in the same order. One character alone is chance."""
    shortest = max(min(2, len(old), len(new)), 1)
    if old == new:
        return [Match(0, 0, len(old))] if old else []
    runs = SequenceMatcher(None, old, new).get_matching_blocks()
    return [run for run in runs if run.size >= shortest]


def times_agree(old: Airing, new: Airing, lead: int | None = None) -> bool:
    """Whether the air times overlap, or one is not given.

    `lead` is how many letters `old` began before `new`. Where the earlier one's length in seconds
    is unknown, each letter is allowed one.
    """
    if old.time is None or new.time is None or old.time == new.time:
        return True
    first = old if old.time < new.time else new
    letters = len(first.letters) if lead is None else lead if first is old else -lead
    return abs(new.time - old.time) < (first.seconds or letters)


def figures_differ(old: str, new: str, runs: list[Match]) -> bool:
    """Whether several figures differ, as in two days' weather, which is otherwise worded alike."""
    ends = [Match(0, 0, 0), *runs, Match(len(old), len(new), 0)]
    gaps = [(old[x.a + x.size : y.a], new[x.b + x.size : y.b]) for x, y in pairwise(ends)]
    figures = [(_NUMERAL.findall(was), _NUMERAL.findall(now)) for was, now in gaps if was and now]
    return sum(was != now and bool(was and now) for was, now in figures) > 1


def is_same_airing(old: Airing, new: Airing) -> bool:
    """The channel is the same, most of the shorter text is, and any air times overlap."""
    if old.channel != new.channel or not times_agree(old, new):
        return False
    runs = shared_runs(old.letters, new.letters)
    shortest = min(len(old.letters), len(new.letters))
    return (
        bool(runs)
        and sum(run.size for run in runs) >= MOST * shortest
        and times_agree(old, new, runs[0].a - runs[0].b)
        and (None not in (old.time, new.time) or not figures_differ(old.letters, new.letters, runs))
    )
