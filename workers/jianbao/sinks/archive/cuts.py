"""Lays sentences out as stories anew, when an editor joins or splits them.

A story that came keeps its row and its `message`, which is all that a rerun or a replay sees. What
an editor made of it is its `recut`. A story that begins inside another has a row of its own, and a
row that has been joined into a `host` is hidden, with its history, until a story begins there.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import count, groupby
from typing import Any, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, Row, delete, or_, select, update

from jianbao.base.digests import digest_of
from jianbao.base.messages import Sentence, Story, StoryAlert, air_time
from jianbao.base.times import unix_time
from jianbao.ml.events.scorer import EventScorer
from jianbao.sinks.archive import schema
from jianbao.sinks.archive.corrections import Wanted, likeness, note, says
from jianbao.sinks.archive.counters import count_stories, take_numbers
from jianbao.sinks.archive.entries import (
    EVENT,
    EXTENT,
    Entry,
    load_entries,
    packed,
    standing,
    unpacked,
)
from jianbao.sinks.archive.events import assign_events
from jianbao.sinks.archive.schema import parts, stories
from jianbao.sinks.archive.visibility import refresh
from jianbao.text.retyping import sentence_keys

# The key of a story as it came, and the index of a sentence there.
Place = tuple[int, int]
# With no times, a part is filed so much after its source, and before the next story.
_STEP_SECONDS, _MOST_STEPS = 1e-6, 9
# A new headline and summary may change these, and the other reasons for a review stay.
_RETOLD_REASONS = ("headline", "marks", "summary", "denial", "talk")


class Tools(NamedTuple):
    """`retell` gives a story a headline and a summary. `scorer` finds a new story's event."""

    retell: Callable[[Story], Story]
    scorer: EventScorer | None


class Cut(NamedTuple):
    """A story as it stands, and where each of its sentences came from."""

    entry: Entry
    places: list[Place]


class Piece(NamedTuple):
    """A story to be. It has the row that begins at its first place, unless `key` names another.

    Its corrections follow its sentences, except those that are `wanted`.
    """

    places: Sequence[Place]
    key: int | None = None
    wanted: Wanted | None = None


class _Line(NamedTuple):
    cut: Cut
    number: int

    @property
    def sentence(self) -> Sentence:
        return self.cut.entry.story.sentences[self.number]


def runs_of(places: Sequence[Place]) -> list[tuple[int, int, int]]:
    """Each run of places as a source, its first index, and the one after its last."""
    grouped = groupby(enumerate(places), lambda each: (each[1][0], each[1][1] - each[0]))
    runs = ([place for _, place in run] for _, run in grouped)
    return [(*run[0], run[-1][1] + 1) for run in runs]


def places_in(runs: Iterable[Iterable[int]]) -> list[Place]:
    return [(source, n) for source, first, after in runs for n in range(first, after)]


def load_cuts(connection: Connection, keys: Sequence[int]) -> list[Cut]:
    cuts = []
    for entry in load_entries(connection, keys):
        asked = select(*parts.c["source", "first", "after"]).filter_by(story=entry.key)
        runs = connection.execute(asked.order_by(parts.c.number)).all()
        cuts.append(Cut(entry, places_in(runs or [(entry.key, 0, len(entry.story.sentences))])))
    return cuts


def rows_in(connection: Connection, cuts: Sequence[Cut]) -> dict[int, Row[Any]]:
    """The rows of these stories, and those that have been joined into them."""
    keys = [cut.entry.key for cut in cuts]
    asked = select(stories).where(or_(stories.c.key.in_(keys), stories.c.host.in_(keys)))
    return {row.key: row for row in connection.execute(asked.order_by(stories.c.key))}


def start_of(row: Row[Any]) -> Place:
    return (row.key, 0) if row.source is None else (row.source, row.first)


def places_as_it_came(row: Row[Any]) -> list[Place] | None:
    is_part = row.source is not None
    return None if is_part else places_in([(row.key, 0, len(unpacked(row.message).sentences))])


def in_air_order(connection: Connection, places: Iterable[Place]) -> list[Place]:
    places = [*places]
    sources = stories.c.key.in_({source for source, _ in places})
    rows = connection.execute(select(*stories.c["key", "aired"]).where(sources))
    aired: dict[int, float] = {row.key: row.aired for row in rows}
    return sorted(places, key=lambda place: (aired.get(place[0], 0), place))


def lay_out(
    connection: Connection,
    before: Sequence[Cut],
    after: Sequence[Piece],
    tools: Tools,
    is_by_editor: bool = True,
) -> list[int]:
    """Makes the stories `after` from all the sentences of those `before`, and returns their keys.

    An editor's cut also moves each headline, summary and event to the story that it is most about.
    """
    lines = {place: _Line(cut, n) for cut in before for n, place in enumerate(cut.places)}
    rows = rows_in(connection, before)
    taken = {piece.key for piece in after}
    free = {start_of(row): key for key, row in rows.items() if key not in taken}
    own = [[lines[place] for place in piece.places] for piece in after]
    keys = []
    for piece, said in zip(after, own, strict=True):
        key = free.get(piece.places[0]) if piece.key is None else piece.key
        if key is None:
            row = _new_row(connection, piece.places[0], rows[said[0].cut.entry.key])
            rows[key := row.key] = row
        _write(connection, rows[key], piece.places, said, tools)
        keys.append(key)
    moved = {
        place: (key, number)
        for key, piece in zip(keys, after, strict=True)
        for number, place in enumerate(piece.places)
    }
    _move_alerts(connection, before, moved)
    entries = load_entries(connection, keys)
    chosen = _chosen(connection, before, entries, own, tools) if is_by_editor else {}
    for entry in () if is_by_editor else entries:
        _event(connection, entry, {}, tools.scorer)
    for entry, piece, said in zip(entries, after, own, strict=True):
        is_whole = piece.places == places_as_it_came(rows[entry.key])
        extent = " ".join("{}:{}-{}".format(*run) for run in runs_of(piece.places))
        wanted = _of_sentences(entry, said) | chosen.get(entry.key, {}) | (piece.wanted or {})
        note(connection, entry, {EXTENT: "" if is_whole else extent} | wanted)
    hosts: dict[int, int | None] = dict.fromkeys(keys)
    for key in rows.keys() - hosts.keys():
        hosts[key] = moved.get(start_of(rows[key]), (keys[0], 0))[0]
        connection.execute(delete(parts).filter_by(story=key))
        connection.execute(update(stories).filter_by(key=key).values(recut=None))
    refresh(connection, [*hosts], hosts)
    return keys


def _new_row(connection: Connection, place: Place, parent: Row[Any]) -> Row[Any]:
    """The row of a story that begins inside another. Nothing that comes can be taken for it."""
    ids = (digest_of(parent.id, place, salt) for salt in count())
    id = next(id for id in ids if not connection.scalar(select(stories.c.id).filter_by(id=id)))
    own = {"key": take_numbers(connection, "stories")[0], "id": id, "digest": id}
    own |= {"source": place[0], "first": place[1], "letters": 0, "sketch": b"", "delivery": ""}
    own |= {"is_removed": False, **dict.fromkeys(["event", "own_event", "host", "recut"])}
    count_stories(connection, {parent.channel: 1})
    return connection.execute(
        stories.insert().values(parent._asdict() | own).returning(stories)
    ).one()


def _write(
    connection: Connection,
    row: Row[Any],
    places: Sequence[Place],
    said: Sequence[_Line],
    tools: Tools,
) -> None:
    connection.execute(delete(parts).filter_by(story=row.key))
    values: dict[str, object] = {"recut": None}
    if places != places_as_it_came(row):
        runs = [
            {"story": row.key, "number": n, "source": source, "first": first, "after": after}
            for n, (source, first, after) in enumerate(runs_of(places))
        ]
        connection.execute(parts.insert(), runs)
        parent = said[0].cut
        is_same = parent.entry.key == row.key and parent.places == places
        story = parent.entry.story if is_same else tools.retell(_story(row.id, said))
        values = {"recut": packed(story)}
        if row.source is not None:
            source = connection.scalar(select(stories.c.aired).filter_by(key=places[0][0]))
            step = min(places[0][1], _MOST_STEPS) * _STEP_SECONDS
            aired = unix_time(story.time) or (row.aired if source is None else source + step)
            values = {"message": values["recut"], "aired": aired}
            values |= {"source": places[0][0], "first": places[0][1]}
    connection.execute(update(stories).filter_by(key=row.key).values(values))


def _holder(story: Story, start: float | None) -> int:
    """The index of the sentence with which something that was not said stays."""
    timed = [(s.start, n) for n, s in enumerate(story.sentences) if s.start is not None]
    return max((n for at, n in timed if start is not None and at <= start), default=0)


def _story(id: str, said: Sequence[_Line]) -> Story:
    """The story of these sentences, but for its headline and all else that a model gives."""
    first, last = said[0].cut.entry.story, said[-1].cut.entry.story
    is_opening, is_ending = not said[0].number, said[-1].number == len(last.sentences) - 1
    pairs = [(line.cut.entry.story, line.number) for line in said]
    parents = [*{story.id: story for story, _ in pairs}.values()]
    removed = [r for story, n in pairs for r in story.removed if _holder(story, r.start) == n]
    unheard = [u for story, n in pairs for u in story.unheard if _holder(story, u.start) == n]
    start = first.start if is_opening else said[0].sentence.start
    time = first.time
    if time and start is not None and first.start is not None and start != first.start:
        later = timedelta(seconds=start - first.start)
        time = (air_time(time) + later).isoformat(timespec="milliseconds")
    reasons = (reason for story in parents for reason in story.review)
    gone = (*_RETOLD_REASONS, *([] if unheard else ["unheard"]))
    return replace(
        first,
        id=id,
        start=start,
        end=last.end if is_ending else said[-1].sentence.end,
        time=time,
        seq=(first.seq[0], last.seq[1]) if first.seq and last.seq else None,
        closed_by=last.closed_by if is_ending else "editor",
        continues=first.continues if is_opening else None,
        sentences=[line.sentence for line in said],
        removed=removed,
        unheard=unheard,
        related=first.related if is_opening else [],
        degraded=[*dict.fromkeys(stage for story in parents for stage in story.degraded)],
        review=[reason for reason in reasons if reason not in gone],
        alerts=[
            StoryAlert(raised.id, at)
            for at, (story, number) in enumerate(pairs)
            for raised in story.alerts
            if raised.sentence == number
        ],
        replaces=[],
        split_from=None,
    )


def _move_alerts(
    connection: Connection, before: Sequence[Cut], moved: Mapping[Place, tuple[int, int]]
) -> None:
    """Each alert stays with its sentence, also one that has not come yet."""
    places = {cut.entry.key: cut.places for cut in before}
    for table, name in ((schema.alerts, "digest"), (schema.awaited, "alert")):
        asked = select(*table.c[name, "story", "sentence"]).where(table.c.story.in_(places))
        for id, story, sentence in connection.execute(asked).all():
            key, number = moved[places[story][min(sentence or 0, len(places[story]) - 1)]]
            own = update(table).where(table.c[name] == id)
            connection.execute(own.values(story=key, sentence=None if sentence is None else number))


def _of_sentences(entry: Entry, said: Sequence[_Line]) -> Wanted:
    """The corrections that a story's sentences and names had where they were."""
    wanted = {place: "" for place in standing(entry.corrections) if place[0] == "sentence"}
    parents = {line.cut.entry.key: line.cut.entry for line in said}
    typed = {key: parent.typed for key, parent in parents.items()}
    for key, line in zip(sentence_keys(entry.story.sentences), said, strict=True):
        wanted["sentence", key] = typed[line.cut.entry.key].get(line.number, "")
    for parent in reversed(parents.values()):
        names = parent.spellings.items()
        wanted |= {("name", name): text for name, text in names if says(entry.story, name)}
    return wanted


def _chosen(
    connection: Connection,
    before: Sequence[Cut],
    entries: Sequence[Entry],
    own: Sequence[Sequence[_Line]],
    tools: Tools,
) -> dict[int, Wanted]:
    """The headline, summary and event of each new story. The earlier story's text wins."""
    wanted: dict[int, Wanted] = defaultdict(dict)
    for place in (("headline", ""), ("summary", "")):
        for cut in before:
            wanted[cut.entry.key][place] = ""
        for cut in reversed(before):
            if text := standing(cut.entry.corrections).get(place):
                best = max(entries, key=lambda e: (likeness(text, e.story), e.key == cut.entry.key))
                wanted[best.key][place] = text
    letters: dict[tuple[int, int], int] = defaultdict(int)
    for entry, said in zip(entries, own, strict=True):
        for line in said:
            letters[line.cut.entry.key, entry.key] += len(line.sentence.text)
    # A story's event goes with most of it, and of two that meet, the longer story's stays.
    heirs = dict(sorted(letters, key=letters.__getitem__))
    events = {cut.entry.key: cut.entry.event for cut in before}
    pairs = sorted(heirs.items(), key=letters.__getitem__)
    claims = {new: events[old] for old, new in pairs if events[old] is not None}
    for entry in entries:
        typed = _event(connection, entry, claims, tools.scorer)
        wanted[entry.key][EVENT] = "" if typed is None else str(typed)
    return wanted


def _event(
    connection: Connection,
    entry: Entry,
    claims: Mapping[int, int | None],
    scorer: EventScorer | None,
) -> int | None:
    """The event to note as a story's correction. One that had no event is given its own."""
    own = connection.scalar(select(stories.c.own_event).filter_by(key=entry.key))
    typed = standing(entry.corrections).get(EVENT)
    event = int(typed) if typed else own
    if entry.key in claims:
        event = claims[entry.key]
    elif event is None and scorer:
        assign_events(connection, [entry], scorer)
        event = entry.event
    elif event in claims.values():
        event = take_numbers(connection, "stories")[0]
    if own is None and not typed:
        connection.execute(update(stories).filter_by(key=entry.key).values(own_event=event))
        return None
    return None if event == own else event
