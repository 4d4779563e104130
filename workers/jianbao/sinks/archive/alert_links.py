"""Keeps alerts, and links each to the story whose `alerts` names it."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import json
from sqlalchemy import Connection, Row, delete, select, update

from jianbao.base.database import chunks, insert, upsert
from jianbao.base.digests import alert_digest, digest_of
from jianbao.base.escapes import one_line, printable
from jianbao.base.messages import TOPIC_MATCH, Alert, Story
from jianbao.base.times import unix_time
from jianbao.sinks.archive.counters import count_of
from jianbao.sinks.archive.entries import Entry
from jianbao.sinks.archive.index import alert_text
from jianbao.sinks.archive.reruns import Delivery, Successor
from jianbao.sinks.archive.schema import alerts, aliases, awaited, replaced, stories
from jianbao.text.airings import airing_of, is_same_airing
from jianbao.text.search import searchable

_ALERT = json.Decoder(Alert)
_ORPHANS_COMPARED = 500


def store(
    connection: Connection, heard: Sequence[Alert], deliveries: Mapping[str, Delivery]
) -> set[int]:
    """Returns the keys of the stories that came first, and have waited for one of these."""
    given = {alert_digest(alert): alert for alert in heard}
    streamed = [digest for digest, alert in given.items() if deliveries[alert.channel].is_stream]
    if streamed:
        for digest in connection.scalars(select(replaced.c.id).where(replaced.c.id.in_(streamed))):
            del given[digest]
    if not given:
        return set()
    arrived = count_of(connection)
    rows = [
        {
            "digest": digest,
            "id": one_line(alert.id),
            "channel": one_line(alert.channel),
            "aired": unix_time(alert.time) or time.time(),
            "arrived": arrived,
            "delivery": deliveries[alert.channel].name,
            "name": printable(alert.name),
            "is_topic": alert.match == TOPIC_MATCH,
            "said": alert_text(alert),
            "message": json.encode(alert),
        }
        for digest, alert in given.items()
    ]
    statement = insert(connection, alerts)
    latest = {name: statement.excluded[name] for name in ("delivery", "said", "message")}
    connection.execute(
        statement.on_conflict_do_update(index_elements=["digest"], set_=latest), rows
    )
    known = [
        {"heard": searchable(alert.heard), "name": searchable(alert.name)}
        for alert in given.values()
        if alert.match == "alias"
    ]
    if known:
        connection.execute(insert(connection, aliases).on_conflict_do_nothing(), known)
    digests = {row["id"]: row["digest"] for row in rows}
    found = delete(awaited).where(awaited.c.alert.in_(digests)).returning(awaited)
    links = connection.execute(found).all()
    for id, story, sentence in links:
        linked = update(alerts).filter_by(digest=digests[id])
        connection.execute(linked.values(story=story, sentence=sentence))
    return {link.story for link in links}


def link(
    connection: Connection,
    entries: Sequence[Entry],
    heirs: Mapping[int, Sequence[Entry]],
    replayed: Collection[int],
    deliveries: Mapping[str, Delivery],
) -> set[int]:
    """Gives new stories their alerts, in place of those of the stories that they are `heirs` to.

    Returns the keys of the stories whose alerts changed.
    """
    ids = [one_line(raised.id) for entry in entries for raised in entry.story.alerts]
    wanted = [alerts.c.id.in_(some) for some in chunks(ids)]
    wanted += [alerts.c.story.in_(some) for some in chunks([*heirs])]
    rows = {r.digest: r for c in wanted for r in connection.execute(select(alerts).where(c))}
    for some in chunks([*heirs]):
        connection.execute(delete(awaited).where(awaited.c.story.in_(some)))
    by_id: dict[str, list[Row[Any]]] = defaultdict(list)
    for row in rows.values():
        by_id[row.id].append(row)
    successors = {entry.key for some in heirs.values() for entry in some}
    changed, missing = set[int](), dict[str, dict[str, object]]()
    for entry in entries:
        name = deliveries[entry.story.channel].name
        for raised in entry.story.alerts:
            id, values = one_line(raised.id), {"story": entry.key, "sentence": raised.sentence}
            if not by_id[id]:
                missing[id] = {"alert": id, **values}
                continue
            free = [r for r in by_id[id] if r.story is None or r.story in heirs]
            row = max(free or by_id[id], key=lambda r: (r.delivery == name, r.story is not None))
            if free or entry.key in replayed:
                if entry.key in successors and row.story is None:
                    values |= _as_old_as(entry, row)
                connection.execute(update(alerts).filter_by(digest=row.digest).values(values))
                rows.pop(row.digest, None)
                changed |= {row.story} - {None, *heirs}
            else:
                # Another airing opened with the very same words, and has this alert too.
                own = {"digest": digest_of(row.digest, entry.story.id), "aired": entry.aired}
                upsert(connection, alerts, [{**row._asdict(), **values, **own}])
            changed.add(entry.key)
    upsert(connection, awaited, [*missing.values()])
    for row in (row for row in rows.values() if row.story in heirs):
        named = [e for e in heirs[row.story] if _has(e.story, row)] or heirs[row.story]
        if named[0].key in replayed:  # a replay raises no alerts, so the old ones stand
            kept = update(alerts).filter_by(digest=row.digest)
            connection.execute(kept.values(story=named[0].key, sentence=None))
        else:
            _replace(connection, row, named[0].key)
    return changed


def _as_old_as(entry: Entry, row: Row[Any]) -> dict[str, Any]:
    """An alert of an airing that was given before is no news to a digest."""
    arrived = select(stories.c.arrived).filter_by(key=entry.key).scalar_subquery()
    is_timed = unix_time(_ALERT.decode(row.message).time) is not None
    return {"arrived": arrived, "aired": row.aired if is_timed else entry.aired}


def _has(story: Story, row: Row[Any]) -> bool:
    return is_same_airing(airing_of(_ALERT.decode(row.message)), airing_of(story))


def _replace(connection: Connection, row: Row[Any], story: int) -> None:
    """Deletes an alert. The link that people were sent then leads to its name in that story."""
    connection.execute(delete(alerts).filter_by(digest=row.digest))
    note = {"id": row.digest, "story": story, "sent_revision": 0, "name": row.name}
    upsert(connection, replaced, [note])


def drop_unlinked(connection: Connection, unstored: Sequence[Story], delivery: Delivery) -> None:
    """Deletes the alerts of stories that will not be stored."""
    for ids in chunks([one_line(raised.id) for story in unstored for raised in story.alerts]):
        own = delete(alerts).filter_by(story=None, delivery=delivery.name)
        connection.execute(own.where(alerts.c.id.in_(ids)))


def drop_orphans(
    connection: Connection, stored: Sequence[Successor], deliveries: Mapping[str, Delivery]
) -> None:
    """Deletes the alerts that a killed run left without a story, once their airing is stored."""
    by_channel: dict[str, list[Successor]] = defaultdict(list)
    for each in stored:
        by_channel[each.story.channel].append(each)
    for channel, some in by_channel.items():
        asked = select(alerts).filter_by(story=None, channel=one_line(channel))
        asked = asked.where(alerts.c.delivery != deliveries[channel].name)
        asked = asked.order_by(alerts.c.arrived.desc()).limit(_ORPHANS_COMPARED)
        for row in connection.execute(asked).all():
            said = airing_of(_ALERT.decode(row.message))
            if again := next((each for each in some if is_same_airing(said, each.airing)), None):
                key = connection.scalar(select(stories.c.key).filter_by(digest=again.digest))
                _replace(connection, row, key or 0)


def current_digest(connection: Connection, digest: str) -> str:
    """An alert's digest, or that of the alert which replaced it."""
    if connection.scalar(select(alerts.c.digest).filter_by(digest=(digest := one_line(digest)))):
        return digest
    same = (alerts.c.story == replaced.c.story) & (alerts.c.name == replaced.c.name)
    heirs = select(alerts.c.digest).join(replaced, same).where(replaced.c.id == digest)
    return connection.scalar(heirs.order_by(alerts.c.sentence).limit(1)) or digest
