"""Adds stories to the archive, each in the place of those that it replaces."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import uuid4

from msgspec import json
from msgspec.structs import replace
from sqlalchemy import Connection, Row, delete, select, update

from jianbao.base import limits
from jianbao.base.database import chunks, upsert
from jianbao.base.escapes import one_line
from jianbao.base.messages import Alert, Story, Written, air_time
from jianbao.base.times import unix_time
from jianbao.sinks import Message
from jianbao.sinks.archive import alert_links, schema
from jianbao.sinks.archive.corrections import carry_over, carry_sentences
from jianbao.sinks.archive.counters import count_of, count_stories, take_numbers
from jianbao.sinks.archive.cuts import Tools
from jianbao.sinks.archive.entries import Entry, key_of, load_entries, packed, unpacked
from jianbao.sinks.archive.events import assign_events
from jianbao.sinks.archive.index import index_entries, unindex
from jianbao.sinks.archive.refitting import loosen, refit
from jianbao.sinks.archive.reruns import Delivery, Successor, sent_revision, settle
from jianbao.sinks.archive.schema import replaced, stories
from jianbao.sinks.archive.sketches import sketch_of
from jianbao.sinks.archive.visibility import refresh

# The open deliveries of a local run, by channel.
Deliveries = dict[str, Delivery]

_STORED_AT_ONCE = 500
# Channels may come and go for ever. Past this many, the oldest are taken to have ended.
_OPEN_DELIVERIES = 4 * limits.OPEN_CHANNELS
# Stories with no air time are filed this far apart, which leaves room for one that is split.
_STEP_SECONDS, _SPLIT_SECONDS = 1e-5, 1e-6


def store(
    connection: Connection,
    messages: Sequence[Message],
    tools: Tools,
    local: Deliveries | None = None,
    has_ended: bool = False,
) -> None:
    """Stores each message once. Without a scorer, stories are not grouped into events.

    A `local` run's stories may be left waiting in its deliveries, until its input `has_ended`.
    """
    for some in _rounds(messages):
        _store_written(connection, [m for m in some if isinstance(m, Written)])
        _store_round(connection, [m for m in some if isinstance(m, Story | Alert)], tools, local)
    if local and has_ended:
        _store_round(connection, [], tools, local, has_ended)
    if local and len(local) > _OPEN_DELIVERIES:
        for channel in [name for name in local if not local[name].held][: len(local) // 2]:
            del local[channel]


def _rounds(messages: Sequence[Message]) -> Iterator[list[Message]]:
    """Batches in which no story can replace another, and each channel has one delivery."""
    some: list[Message] = []
    ids, withdrawn, ended, runs = set[str](), set[str](), set[str](), dict[str, object]()
    for message in messages:
        is_apart = len(some) == _STORED_AT_ONCE
        if isinstance(message, Story | Alert):
            is_apart |= message.channel in ended
            is_apart |= runs.get(message.channel, message.run) != message.run
        if isinstance(message, Story):
            is_apart |= message.id in withdrawn or not ids.isdisjoint(
                [message.id, *message.replaces]
            )
        if is_apart:
            yield some
            some, ids, withdrawn, ended, runs = [], set(), set(), set(), {}
        some.append(message)
        if isinstance(message, Story | Alert):
            runs[message.channel] = message.run
        if isinstance(message, Story):
            ids.add(message.id)
            withdrawn.update(message.replaces)
            ended.update([message.channel] * (message.closed_by == "end"))
    yield some


def _store_written(connection: Connection, given: Sequence[Written]) -> None:
    if by_source := {m.source: json.encode(m) for m in given if m.source.isalnum()}:
        rows = [{"source": source, "message": message} for source, message in by_source.items()]
        upsert(connection, schema.written, rows)
        keys = connection.scalars(select(stories.c.key).where(stories.c.digest.in_(by_source)))
        index_entries(connection, load_entries(connection, keys.all()))


def _store_round(
    connection: Connection,
    messages: Sequence[Story | Alert],
    tools: Tools,
    local: Deliveries | None,
    has_ended: bool = False,
) -> None:
    deliveries: Deliveries = dict(local) if local and has_ended else {}
    given: dict[str, list[Story]] = defaultdict(list)
    for message in messages:
        if (channel := message.channel) not in deliveries:
            if local is None:
                deliveries[channel] = Delivery(one_line(f"run {message.run!r}"), is_stream=True)
            else:
                deliveries[channel] = local.setdefault(channel, Delivery(uuid4().hex))
        given[channel] += [message] if isinstance(message, Story) else []
    changed = alert_links.store(
        connection, [m for m in messages if isinstance(m, Alert)], deliveries
    )
    successors: list[Successor] = []
    for channel, delivery in deliveries.items():
        is_over = has_ended or any(story.closed_by == "end" for story in given[channel])
        if given[channel] or (is_over and delivery.held):
            verdict = settle(connection, delivery, given[channel], is_over)
            successors += verdict.successors
            alert_links.drop_unlinked(connection, verdict.cut_short, delivery)
        if is_over and local:
            del local[channel]
    places = {id(message): n for n, message in enumerate(messages)}
    successors.sort(key=lambda each: places.get(id(each.story), -1))
    entries, relinked = _put(connection, successors, deliveries, tools)
    if local is not None:
        alert_links.drop_orphans(connection, successors, deliveries)
    changed |= relinked
    index_entries(connection, [entry for entry in entries if entry.key not in changed], True)
    index_entries(connection, load_entries(connection, sorted(changed)))


def _put(
    connection: Connection,
    successors: Sequence[Successor],
    deliveries: Mapping[str, Delivery],
    tools: Tools,
) -> tuple[list[Entry], set[int]]:
    """Returns the entries that it wrote, and the keys of the stories that have more to them."""
    old = _rows(connection, [*{key for each in successors for key in each.shares}])
    successors = [each for each in successors if not _is_unchanged(each, old)]
    old = {key: old[key] for each in successors for key in each.shares}
    if not successors:
        return [], set()
    loosened = loosen(connection, old.keys(), tools)
    if loosened.cuts:
        old = _rows(connection, [*old])
    corrected = load_entries(connection, _corrected(connection, [*old]))
    entries = _entries(connection, successors, old)
    heirs: dict[int, list[Entry]] = {key: [] for key in old}
    for _, key, entry in sorted(
        (
            (-n, key, e)
            for s, e in zip(successors, entries, strict=True)
            for key, n in s.shares.items()
        ),
        key=lambda claim: (claim[2].key != claim[1], claim[0]),
    ):
        heirs[key].append(entry)
    if tools.scorer:
        assign_events(connection, [entry for entry in entries if entry.event is None], tools.scorer)
    for keys in chunks([*old]):
        connection.execute(delete(stories).where(stories.c.key.in_(keys)))
        connection.execute(delete(schema.parts).where(schema.parts.c.story.in_(keys)))
    unindex(connection, [*old])
    now = count_of(connection)
    rows = [
        {
            "key": entry.key,
            "id": entry.story.id,
            "revision": entry.story.revision,
            "sent_revision": sent_revision(each.story),
            "digest": each.digest,
            "channel": one_line(entry.story.channel),
            "aired": entry.aired,
            "is_timed": unix_time(entry.story.time) is not None,
            "arrived": min((old[key].arrived for key in each.shares), default=now),
            "delivery": _filed_under(each, old, deliveries[each.story.channel]),
            "event": entry.event,
            "own_event": entry.event,
            "letters": len(each.airing.letters),
            "sketch": sketch_of(each.airing.letters),
            "message": packed(entry.story),
        }
        for each, entry in zip(successors, entries, strict=True)
    ]
    connection.execute(stories.insert(), rows)
    counts = Counter(one_line(entry.story.channel) for entry in entries)
    counts.subtract(row.channel for row in old.values() if not row.is_removed)
    count_stories(connection, counts)
    _note_replaced(connection, entries, old, heirs)
    outdated = {row.digest for row in old.values()} - {each.digest for each in successors}
    for digests in chunks([*outdated]):
        connection.execute(delete(schema.written).where(schema.written.c.source.in_(digests)))
    carry_over(connection, heirs)
    carry_sentences(connection, corrected, heirs)
    parted = {key for entry in entries for key in _share_with_part(connection, entry)}
    replayed = {e.key for s, e in zip(successors, entries, strict=True) if s.story.revision > 0}
    changed = alert_links.link(connection, entries, heirs, replayed, deliveries)
    refit(connection, loosened, heirs, tools)
    refresh(connection, [*{heir.key for entry in corrected for heir in heirs[entry.key]}])
    return entries, changed | parted | {entry.key for some in heirs.values() for entry in some}


def _rows(connection: Connection, keys: Sequence[int]) -> dict[int, Row[Any]]:
    asked = (select(stories).where(stories.c.key.in_(some)) for some in chunks(keys))
    return {row.key: row for each in asked for row in connection.execute(each)}


def _corrected(connection: Connection, keys: Sequence[int]) -> list[int]:
    story = schema.corrections.c.story
    asked = (select(story).distinct().where(story.in_(some)) for some in chunks(keys))
    return [key for each in asked for key in connection.scalars(each)]


def _share_with_part(connection: Connection, part: Entry) -> list[int]:
    """Gives a later part of a split story its corrections, which the earlier parts have held.

    A replay's stories may come one at a time. Returns the keys of those that may have changed.
    """
    if not part.story.split_from or (key := key_of(connection, part.story.split_from)) is None:
        return []
    first = connection.execute(select(*stories.c["aired", "arrived"]).filter_by(key=key)).one()
    connection.execute(update(stories).filter_by(key=part.key).values(arrived=first.arrived))
    corrected = select(stories.c.key).filter_by(channel=one_line(part.story.channel))
    corrected = corrected.where(
        stories.c.aired.between(first.aired, part.aired),
        stories.c.key.in_(select(schema.corrections.c.story)),
    )
    holders = load_entries(connection, connection.scalars(corrected).all())
    if holders:
        carry_over(connection, {each.key: [each, part] for each in holders} | {part.key: [part]})
    return [each.key for each in (*holders, part) if holders]


def _filed_under(successor: Successor, old: Mapping[int, Row[Any]], delivery: Delivery) -> str:
    """A rerun's stories join those of the run before, which it may not get to the end of."""
    if successor.shares and not delivery.is_stream:
        return str(old[max(successor.shares, key=successor.shares.__getitem__)].delivery)
    earlier = (name for name, _ in delivery.matched.most_common() if delivery.repeats(name))
    return next(earlier, delivery.name)


def _is_unchanged(successor: Successor, old: Mapping[int, Row[Any]]) -> bool:
    twins = [old[key] for key in successor.shares if old[key].digest == successor.digest]
    if len(successor.shares) != 1 or not twins or successor.story.revision > twins[0].sent_revision:
        return False
    stored = unpacked(twins[0].message)
    given = replace(successor.story, id=stored.id, revision=stored.revision, time=stored.time)
    return json.encode(given) == json.encode(stored)


def _entries(
    connection: Connection, successors: Sequence[Successor], old: Mapping[int, Row[Any]]
) -> list[Entry]:
    """Each story with its key, id, revision and time. It keeps a replaced one's key and event."""
    ids, keys = [one_line(each.story.id) for each in successors], dict[int, int]()
    claims = [(n, key) for n, each in enumerate(successors) for key in each.shares]
    free = set(old)
    for n, key in sorted(
        claims, key=lambda c: (ids[c[0]] != old[c[1]].id, -successors[c[0]].shares[c[1]])
    ):
        if n not in keys and key in free:
            keys[n] = key
            free.remove(key)
    fresh = iter(take_numbers(connection, "stories", len(successors) - len(keys)))
    holders = connection.execute(select(*stories.c["id", "key"]).where(stories.c.id.in_(ids)))
    in_use = {id for id, key in holders if key not in old}
    sources = schema.written.c.source.in_([each.digest for each in successors])
    early = {row[0]: row[1] for row in connection.execute(select(schema.written).where(sources))}
    entries, now, splits = [], time.time(), Counter[int]()
    for n, (story, digest, _, shares) in enumerate(successors):
        before = sorted((old[key] for key in shares), key=lambda row: (row.aired, row.key))
        # A replay numbers each id's revisions itself.
        counted = [row for row in before if row.id == ids[n] or story.revision <= 0]
        revision = max([sent_revision(story), *(row.revision + 1 for row in counted)])
        # Two airings that open with the very same segment come with one id.
        story = replace(story, id=digest if ids[n] in in_use else ids[n], revision=revision)
        aired = now + n * _STEP_SECONDS
        if before:
            aired = before[0].aired + splits[before[0].key] * _SPLIT_SECONDS
            splits.update(shares.keys())
            if before[0].is_timed and unix_time(story.time) is None:
                story.time = _inherited_time(story, unpacked(before[0].message))
        key, event = (keys[n], old[keys[n]].own_event) if n in keys else (next(fresh), None)
        by_model = json.decode(early[digest], type=Written) if digest in early else None
        is_same_kind = n in keys and unpacked(old[key].message).kind == story.kind
        aired = unix_time(story.time) or aired
        entries.append(Entry(key, aired, event if is_same_kind else None, story, by_model))
    return entries


def _inherited_time(story: Story, old: Story) -> str:
    """An airing keeps its air time, though it is given again without one."""
    later = 0 if story.start is None or old.start is None else story.start - old.start
    aired = air_time(old.time or "") + timedelta(seconds=later)
    return aired.isoformat(timespec="milliseconds")


def _note_replaced(
    connection: Connection,
    entries: Sequence[Entry],
    old: Mapping[int, Row[Any]],
    heirs: Mapping[int, Sequence[Entry]],
) -> None:
    """Lets each id that is gone lead to the story that took its place."""
    standing = {entry.story.id for entry in entries}
    gone = {row.id: (heirs[key][0].key, row.sent_revision) for key, row in old.items()}
    unseen = {one_line(id): (e.key, 0) for e in entries for id in e.story.replaces}
    for key, (heir, *_) in heirs.items():
        if heir.key != key:
            connection.execute(update(replaced).filter_by(story=key).values(story=heir.key))
    for some in chunks([*unseen]):
        for id in connection.scalars(select(replaced.c.id).where(replaced.c.id.in_(some))).all():
            del unseen[id]
    rows = [
        {"id": id, "story": key, "sent_revision": revision, "name": ""}
        for id, (key, revision) in (unseen | gone).items()
        if id not in standing
    ]
    upsert(connection, replaced, rows)
