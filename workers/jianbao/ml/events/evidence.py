"""The evidence that two stories are about one event, or are not: what, who, where and when."""

import re
from collections import Counter
from math import log1p
from typing import NamedTuple

import numpy as np

from jianbao.base.times import DAY
from jianbao.ml.events.days import day_of
from jianbao.ml.events.profile import Profile
from jianbao.text.sounds import near_key

_RARE = 7.0  # about one lead in a thousand
# The shares of a name's characters at which it is surely missing, and surely there.
_MISSING, _THERE = 0.35, 0.7
# The shares of their pairs of characters at which two texts begin to be, and are, one script.
_REWORDED, _REREAD = 0.45, 0.7
_SET_PHRASE = 4  # pairs that short stories of one genre share anyway


class Evidence(NamedTuple):
    """Each value is 0 or more, and the same in either order of the two stories.

    What differs is scaled by how alike the words are. Two outlets often name different people,
    but the same words with another guest, place or day are another event.
    """

    same_characters: float
    same_lead: float
    rare_pairs: float
    same_day: float
    rerun: float
    other_people: float = 0
    one_more_person: float = 0
    other_places: float = 0
    other_figures: float = 0
    only_names: float = 0
    happened_since: float = 0
    days_apart: float = 0
    one_channel: float = 0


# Training keeps a weight to its sign: these fields can only part, and the others only join.
AGAINST = Evidence._fields[Evidence._fields.index("other_people") :]


def _absence(name: str, other: Profile) -> float:
    """1 where a story lacks a name, and 0 where it has it, or its sound, or most of it."""
    if near_key(name) in other.sounds:
        return 0
    starts = Counter(
        found.start() - at
        for at, character in enumerate(name)
        for found in re.finditer(re.escape(character), other.text)
    )
    most = max(starts.values(), default=0)
    share = most / len(name) if most > 1 else 0
    return min(max((_THERE - share) / (_THERE - _MISSING), 0), 1)


def _unshared(one: Profile, other: Profile, kind: str) -> list[float]:
    """For each story, the weight of its first name that the other lacks. The lesser is first."""
    return sorted(
        max((n.weight * _absence(n.text, b) for n in a.names if n.type == kind), default=0)
        for a, b in ((one, other), (other, one))
    )


def _happened_since(later: Profile, earlier: Profile) -> bool:
    """Whether a story is of a day after the other aired, which that one did not announce."""
    if later.dated is None or earlier.aired is None:
        return False
    return later.dated > day_of(earlier.aired) and later.days[0] not in earlier.days


def days_apart(one: Profile, other: Profile) -> float:
    """0 where an air time is unknown."""
    return 0 if one.aired is None or other.aired is None else abs(one.aired - other.aired) / DAY


def likeness_of(one: Profile, other: Profile) -> Evidence:
    """Only what speaks for one event, which takes far less time to find."""
    _, shared, _ = np.intersect1d(one.pairs.keys, other.pairs.keys, True, return_indices=True)
    overlap = len(shared) / (max(len(one.rarity), len(other.rarity)) + _SET_PHRASE)
    return Evidence(
        same_characters=one.characters.cosine(other.characters),
        same_lead=one.pairs.cosine(other.pairs),
        rare_pairs=log1p(int((one.rarity[shared] > _RARE).sum())),
        same_day=float(bool(one.days) and one.days[:1] == other.days[:1]),
        rerun=min(max((overlap - _REWORDED) / (_REREAD - _REWORDED), 0), 1),
    )


def evidence_of(one: Profile, other: Profile, likeness: Evidence | None = None) -> Evidence:
    likeness = likeness or likeness_of(one, other)
    lead, characters = likeness.same_lead, likeness.same_characters
    people, places, bodies = (_unshared(one, other, kind) for kind in ("PER", "LOC", "ORG"))
    slots = one.figures.keys() & other.figures.keys()
    figures = sum(one.figures[slot].isdisjoint(other.figures[slot]) for slot in slots)
    rerun = likeness.rerun * (1 - max(people[0], places[0], bodies[0])) / (1 + figures) ** 2
    is_since = _happened_since(one, other) or _happened_since(other, one)
    return likeness._replace(
        rerun=rerun,
        other_people=lead * people[0],
        one_more_person=lead * people[1],
        other_places=lead * places[0],
        other_figures=lead * log1p(figures),
        only_names=max(characters - one.unnamed_characters.cosine(other.unnamed_characters), 0),
        # A rerun still says 今天 the next morning.
        happened_since=is_since * (1 - rerun),
        days_apart=lead * days_apart(one, other) * (1 - rerun),
        # A channel that comes back to a subject in other words mostly has something new to say.
        one_channel=(one.channel is not None and one.channel == other.channel) * (1 - rerun),
    )
