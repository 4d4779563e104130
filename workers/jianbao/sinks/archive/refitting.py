"""Keeps editors' joins, splits and removals when an airing is given again.

They are undone before the stories are replaced, and then made again on the new sentences.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from sqlalchemy import Connection, or_, select, update

from jianbao.base.database import chunks
from jianbao.base.messages import Sentence
from jianbao.sinks.archive.cuts import Cut, Piece, Place, Tools, in_air_order, lay_out, load_cuts
from jianbao.sinks.archive.entries import EVENT, REMOVED, Entry, standing
from jianbao.sinks.archive.schema import parts, stories
from jianbao.text.airings import shared_runs
from jianbao.text.atoms import spoken
from jianbao.text.name_keys import name_key

# So few new sentences, beside an editor's story, are taken to be part of it.
_STRAY_SENTENCES = 2


class Loosened(NamedTuple):
    """The stories as editors had left them, and in air order, their sources and places."""

    cuts: list[Cut]
    sources: list[int]
    places: list[Place]


def loosen(connection: Connection, keys: Collection[int], tools: Tools) -> Loosened:
    """Makes these stories, and any that share a cut with them, as they came."""
    edited: dict[int, Cut] = {}
    for some in chunks([*keys]):
        sources, seen = set(some), set[int]()
        while sources:
            recut = select(parts.c.story).where(parts.c.source.in_(sources))
            is_removed = stories.c.key.in_(sources) & stories.c.is_removed
            asked = select(stories.c.key).where(or_(stories.c.key.in_(recut), is_removed))
            found = [key for key in connection.scalars(asked) if key not in edited]
            edited |= {cut.entry.key: cut for cut in load_cuts(connection, found) if cut.places}
            seen |= sources
            sources = {source for cut in edited.values() for source, _ in cut.places} - seen
    cuts = sorted(edited.values(), key=lambda cut: (cut.entry.aired, cut.places))
    if not cuts:
        return Loosened([], [], [])
    places = in_air_order(connection, (place for cut in cuts for place in cut.places))
    pieces = [Piece([*run]) for _, run in groupby(places, lambda place: place[0])]
    return Loosened(cuts, lay_out(connection, cuts, pieces, tools, is_by_editor=False), places)


def refit(
    connection: Connection, loosened: Loosened, heirs: Mapping[int, Sequence[Entry]], tools: Tools
) -> None:
    """Cuts the stories that now stand as those were cut which they replace."""
    for key, (heir, *_) in heirs.items() if loosened.cuts else ():
        for column in (stories.c.host, stories.c.source):
            connection.execute(update(stories).where(column == key).values({column: heir.key}))
    owned = {place: (cut, n) for cut in loosened.cuts for n, place in enumerate(cut.places)}
    now = [e.key for key in loosened.sources for e in heirs.get(key, ())]
    now += [key for key in loosened.sources if key not in heirs]
    before = [cut for cut in load_cuts(connection, [*dict.fromkeys(now)]) if cut.places]
    gone = [key for key in loosened.sources if key in heirs]
    groups: dict[tuple[bool, int], list[Place]] = defaultdict(list)
    for cut in before:
        earlier = {key for key, some in heirs.items() if cut.entry.key in [e.key for e in some]}
        # A few sentences may have crossed a break unseen, so the stories beside those count too.
        near = earlier.union(*(pair for pair in pairwise(gone) if not earlier.isdisjoint(pair)))
        old = [owned[place] for place in loosened.places if place[0] in near]
        owners = _owners(cut, old) if earlier else [owned[place][0] for place in cut.places]
        for place, owner in zip(cut.places, owners, strict=True):
            groups[owner is not None, (owner or cut).entry.key].append(place)
    by_key = {cut.entry.key: cut for cut in loosened.cuts}
    pieces = [
        _piece(in_air_order(connection, places), by_key[key] if is_owned else None)
        for (is_owned, key), places in groups.items()
    ]
    if pieces:
        lay_out(connection, before, pieces, tools, is_by_editor=False)


def _piece(places: list[Place], owner: Cut | None) -> Piece:
    """A story that begins where no story came keeps its row. Another is given what that row had."""
    if owner is None:
        return Piece(places, wanted={REMOVED: ""})
    typed = standing(owner.entry.corrections)
    wanted = {at: typed.get(at, "") for at in (("headline", ""), ("summary", ""), EVENT, REMOVED)}
    is_part = owner.places[0] != (owner.entry.key, 0) and places[0][1] > 0
    return Piece(places, owner.entry.key if is_part else None, wanted)


def _letters(sentence: Sentence) -> str:
    return spoken(name_key(sentence.text))


def _owners(cut: Cut, old: Sequence[tuple[Cut, int]]) -> list[Cut | None]:
    """For each new sentence, the editor's story that had most of its letters."""
    was = [_letters(owner.entry.story.sentences[number]) for owner, number in old]
    now = [*map(_letters, cut.entry.story.sentences)]
    had = [owner for (owner, _), letters in zip(old, was, strict=True) for _ in letters]
    numbers = [number for number, letters in enumerate(now) for _ in letters]
    votes = [Counter[int]() for _ in now]
    for first, start, size in shared_runs("".join(was), "".join(now)):
        for n in range(size):
            votes[numbers[start + n]][had[first + n].entry.key] += 1
    by_key = {owner.entry.key: owner for owner, _ in old}
    owners = [
        by_key[own.most_common(1)[0][0]] if own and 2 * own.total() >= len(letters) else None
        for own, letters in zip(votes, now, strict=True)
    ]
    for is_stray, run in groupby(range(len(owners)), lambda n: owners[n] is None):
        first, *_, last = [*run] * 2
        beside = [owners[n] for n in (first - 1, last + 1) if 0 <= n < len(owners)]
        if is_stray and beside and (owner := beside[0]):
            is_inside = len(beside) == 2 and beside[1] is owner
            # In doubt, speech is not removed.
            if is_inside or (last - first < _STRAY_SENTENCES and not owner.entry.is_hidden):
                owners[first : last + 1] = [owner] * (last - first + 1)
    return owners
