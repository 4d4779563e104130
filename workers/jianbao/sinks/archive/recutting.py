"""An editor's joins and splits, and the way back to any version of a story."""

import re
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, func, or_, select, tuple_

from jianbao.base import limits
from jianbao.base.errors import InputError
from jianbao.sinks.archive.corrections import Wanted, at_version, changed, save
from jianbao.sinks.archive.cuts import (
    Cut,
    Piece,
    Place,
    Tools,
    in_air_order,
    lay_out,
    load_cuts,
    places_as_it_came,
    places_in,
    rows_in,
    start_of,
)
from jianbao.sinks.archive.entries import (
    EVENT,
    EXTENT,
    IS_SHOWN,
    REMOVED,
    Entry,
    load_entries,
    standing,
)
from jianbao.sinks.archive.schema import parts, stories

_GAP_SECONDS, _LOOKED_AT = 2 * 3600, 8
_ORDER = (stories.c.aired, func.coalesce(stories.c.source, stories.c.key), stories.c.first)


def neighbour(connection: Connection, entry: Entry, is_next: bool) -> Entry | None:
    """The story before or after this one in its run on its channel, but for removed ones."""
    channel, *own = connection.execute(
        select(stories.c.channel, *_ORDER).filter_by(key=entry.key)
    ).one()
    is_near = stories.c.aired.between(entry.aired - _GAP_SECONDS, entry.aired + _GAP_SECONDS)
    is_beyond = tuple_(*_ORDER) > tuple(own) if is_next else tuple_(*_ORDER) < tuple(own)
    asked = select(stories.c.key).filter_by(channel=channel).where(is_near, is_beyond, IS_SHOWN)
    asked = asked.order_by(*(column if is_next else column.desc() for column in _ORDER))
    for other in load_entries(connection, connection.scalars(asked.limit(_LOOKED_AT)).all()):
        if other.story.sentences and other.story.run == entry.story.run:
            first, second = (e.story.start for e in ((entry, other) if is_next else (other, entry)))
            # Times that go back are those of another recording.
            is_onward = first is None or second is None or first <= second
            return other if is_onward and entry.story.sentences else None
    return None


def _check_seen(entry: Entry, version: int | None) -> None:
    seen = at_version(entry, version)
    if standing(seen.corrections).get(EXTENT) != standing(entry.corrections).get(EXTENT):
        raise InputError("somebody else has joined or split the story; load it again", "conflict")


def join(
    connection: Connection, entry: Entry, other: Entry, version: int | None, tools: Tools
) -> int:
    """Joins a story and the one before or after it. The earlier one's key and id go on."""
    _check_seen(entry, version)
    for first, second in ((entry, other), (other, entry)):
        if (following := neighbour(connection, first, True)) and following.key == second.key:
            break
    else:
        raise InputError(
            "only two stories that follow one another, in one run on one channel, can be joined",
            "not_neighbours",
        )
    sentences = [*first.story.sentences, *second.story.sentences]
    characters = sum(len(sentence.text) for sentence in sentences)
    if characters > limits.STORY_CHARACTERS or len(sentences) > limits.STORY_PARTS:
        raise InputError(
            f"the joined story would be past {limits.STORY_CHARACTERS:,} characters or "
            f"{limits.STORY_PARTS} sentences; split one of the two first",
            "too_large",
        )
    cuts = load_cuts(connection, [first.key, second.key])
    places = in_air_order(connection, (place for cut in cuts for place in cut.places))
    return lay_out(connection, cuts, [Piece(places, first.key)], tools)[0]


def split(
    connection: Connection, entry: Entry, sentence: int, version: int | None, tools: Tools
) -> list[int]:
    """Begins a new story at the sentence with this index."""
    _check_seen(entry, version)
    [cut] = load_cuts(connection, [entry.key])
    if not 0 < sentence < len(cut.places):
        raise InputError(
            f"a story can be split at any sentence but its first, 0, and this has {len(cut.places)}"
        )
    pieces = [Piece(cut.places[:sentence], entry.key), Piece(cut.places[sentence:])]
    return lay_out(connection, [cut], pieces, tools)


def restore(
    connection: Connection, entry: Entry, earlier: int, version: int | None, tools: Tools
) -> None:
    """Makes an `earlier` version the latest, with its sentences. Version 0 is the story as it came.

    A story that was split off another never came, and so at version 0 it keeps its sentences.
    """
    seen, then = at_version(entry, version), standing(at_version(entry, earlier).corrections)
    wanted = dict.fromkeys(standing(entry.corrections), "") | then
    row = connection.execute(select(stories).filter_by(key=entry.key)).one()
    places = _places(then[EXTENT]) if EXTENT in then else places_as_it_came(row)
    if places is None:
        wanted.pop(EXTENT, None)
    if places is None or EXTENT not in changed(entry, seen, wanted):
        save(connection, entry, seen, wanted)
        return
    cuts = _holders(connection, entry, places)
    reset: Wanted = dict.fromkeys([("headline", ""), ("summary", ""), EVENT, REMOVED], "")
    pieces = [Piece(places, entry.key, reset | wanted)]
    for cut in cuts:
        rest = [place for place in cut.places if place not in places]
        pieces += _as_they_were(connection, cut, rest)
    lay_out(connection, cuts, pieces, tools)


def _places(extent: str) -> list[Place]:
    return places_in(map(int, run) for run in re.findall(r"(\d+):(\d+)-(\d+)", extent))


def _holders(connection: Connection, entry: Entry, places: Sequence[Place]) -> list[Cut]:
    """A story, and then the others that now have some of these places."""
    sources = {source for source, _ in places}
    recut = select(parts.c.story).where(parts.c.source.in_(sources))
    asked = select(stories.c.key).where(or_(stories.c.key.in_(sources), stories.c.key.in_(recut)))
    others = connection.scalars(asked.filter_by(host=None).where(stories.c.key != entry.key))
    own, *cuts = load_cuts(connection, [entry.key, *others])
    cuts = [own, *(cut for cut in cuts if not set(places).isdisjoint(cut.places))]
    if places[:1] != own.places[:1] or set(places) - {p for cut in cuts for p in cut.places}:
        raise InputError(
            "that version's sentences have since been dropped or heard anew; join or split by hand",
            "sentences_gone",
        )
    return cuts


def _as_they_were(connection: Connection, cut: Cut, rest: list[Place]) -> Iterator[Piece]:
    """What is left of a story, as the stories that were joined into it."""
    rows = {start_of(row): row for row in rows_in(connection, [cut]).values()}
    while rest:
        size = len(rest)
        if row := rows.get(rest[0]):
            extent = standing(load_entries(connection, [row.key])[0].corrections).get(EXTENT)
            own = _places(extent) if extent else places_as_it_came(row) or rest
            size = next((n for n, place in enumerate(rest) if n and place not in own), size)
        yield Piece(rest[:size])
        rest = rest[size:]
