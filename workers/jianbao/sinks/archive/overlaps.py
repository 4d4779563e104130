"""Lays the stories of an input over stored ones, to see which letters are the same speech."""

from collections.abc import Iterable, Sequence
from difflib import Match
from typing import NamedTuple

from jianbao.text.airings import MOST, Airing, figures_differ, shared_runs, times_agree

# A story that was much edited still has this share of its letters, and about its length.
_EDITED_SHARE, _EDITED_LENGTH = 0.4, 0.7
# A sentence that moved across a break has a run this long, this near to both stories' edges.
_EDGE = 4
_NEW_TAKEN, _OLD_TAKEN = "\0", "\1"


class Overlap(NamedTuple):
    """What the new story at an index shares with the stored one with a key.

    It `is_edited` if that is all that they can share. One that `is_alike` is a sign that the two
    inputs are one airing, and one that `is_timed` has air times on both sides.
    """

    new: int
    old: int
    runs: list[Match]
    is_alike: bool
    is_edited: bool
    is_timed: bool

    @property
    def letters(self) -> int:
        return _size(self.runs)


def _size(runs: Iterable[Match]) -> int:
    return sum(run.size for run in runs)


def _crosses_a_break(old: str, new: str, runs: Sequence[Match]) -> bool:
    """Whether one text ends with what the other begins with."""
    long = [run for run in runs if run.size >= _EDGE]
    if not long:
        return False
    first, last = long[0], long[-1]
    return (first.b <= _EDGE and len(old) - last.a - last.size <= _EDGE) or (
        first.a <= _EDGE and len(new) - last.b - last.size <= _EDGE
    )


def _overlap(index: int, key: int, new: Airing, old: Airing, runs: list[Match]) -> Overlap | None:
    shorter, longer = sorted((len(old.letters), len(new.letters)))
    is_most = _size(runs) >= MOST * shorter
    is_edited = _size(runs) >= _EDITED_SHARE * longer and shorter >= _EDITED_LENGTH * longer
    is_moved = _crosses_a_break(old.letters, new.letters, runs)
    if not runs or not (is_most or is_edited or is_moved):
        return None
    longest = max(runs, key=lambda run: run.size)
    if not times_agree(old, new, longest.a - longest.b):
        return None
    is_alike = (is_most or is_moved) and not figures_differ(old.letters, new.letters, runs)
    return Overlap(index, key, runs, is_alike, is_edited, None not in (old.time, new.time))


def _taken(text: str, spans: Iterable[tuple[int, int]], mark: str) -> str:
    for start, size in spans:
        text = text[:start] + mark * size + text[start + size :]
    return text


def overlaps(
    new: Sequence[Airing], old: dict[int, Airing], pairs: Iterable[tuple[int, int]]
) -> list[Overlap]:
    """The overlaps among these pairs of an index and a key.

    Each letter is given out once, to the most alike pair, so that a story which an input has
    twice is matched twice.
    """
    ranked = []
    for index, key in pairs:
        if times_agree(old[key], new[index]):
            runs = shared_runs(old[key].letters, new[index].letters)
            longer = max(len(old[key].letters), len(new[index].letters), 1)
            ranked.append((-_size(runs) / longer, index, key, runs))
    left_new, left_old, found = dict[int, str](), dict[int, str](), []
    for _, index, key, runs in sorted(ranked):
        ours, theirs = left_new.get(index, new[index].letters), left_old.get(key, old[key].letters)
        if runs and (index in left_new or key in left_old):
            runs = shared_runs(theirs, ours)
        if overlap := _overlap(index, key, new[index], old[key], runs):
            found.append(overlap)
            left_new[index] = _taken(ours, ((run.b, run.size) for run in runs), _NEW_TAKEN)
            left_old[key] = _taken(theirs, ((run.a, run.size) for run in runs), _OLD_TAKEN)
    return found


def connected(found: Sequence[Overlap]) -> list[list[Overlap]]:
    """The overlaps in groups that share no story: each lies between two breaks that stayed."""
    groups: list[list[Overlap]] = []
    by_story: dict[tuple[str, int], list[Overlap]] = {}
    for overlap in found:
        group = [overlap]
        for story in (("new", overlap.new), ("old", overlap.old)):
            if joined := by_story.get(story):
                group += joined
                joined.clear()
        for each in group:
            by_story["new", each.new] = by_story["old", each.old] = group
        groups.append(group)
    return [group for group in groups if group]


def letters_after(overlap: Overlap, new: Airing, old: Airing) -> tuple[int, int]:
    """How many letters the new story and the stored one have after the last that they share."""
    last = overlap.runs[-1]
    return len(new.letters) - last.b - last.size, len(old.letters) - last.a - last.size
