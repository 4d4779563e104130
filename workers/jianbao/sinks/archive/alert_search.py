"""Finds the alerts that pass a reader's filters, newest first."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import json
from sqlalchemy import Connection, func, select, true

from jianbao.base.escapes import one_line
from jianbao.base.messages import Alert
from jianbao.sinks.archive.schema import alerts, stories, texts
from jianbao.sinks.archive.search import (
    Condition,
    Selection,
    has_label,
    matching,
    review_label,
    time_conditions,
)
from jianbao.text.query import parse_query

_ALERT = json.Decoder(Alert)


class KeptAlert(NamedTuple):
    """`story` and `key` name its story, once that has ended. `sentence` is its index there."""

    alert: Alert
    digest: str
    aired: float
    story: str | None
    key: int | None
    event: int | None
    sentence: int | None


def place_conditions(selection: Selection) -> list[Condition]:
    """When and on which channel an alert must have been heard. It goes with a removed story."""
    wanted = selection.wanted
    named: list[Condition] = []
    named += [alerts.c.channel.in_(map(one_line, wanted.channels))] if wanted.channels else []
    removed = select(stories.c.key).where(stories.c.is_removed == true()).correlate(None)
    named.append(alerts.c.story.is_(None) | alerts.c.story.not_in(removed))
    return named + time_conditions(alerts.c.aired, wanted.since, wanted.until)


def content_conditions(connection: Connection, selection: Selection) -> list[Condition]:
    """What an alert's sentence must say, and what its story must be."""
    wanted, nodes = selection.wanted, (selection.query.root, *selection.names)
    conditions = [matching(connection, alerts.c.said, node) for node in nodes]
    if topic := wanted.topic:
        # Its own alerts are for whole stories, so their sentences need not match alone.
        is_own = alerts.c.is_topic & (alerts.c.name == topic.name)
        conditions[0] |= is_own & matching(
            connection, alerts.c.said, parse_query(wanted.search).root
        )
        conditions += [alerts.c.channel.in_(map(one_line, topic.channels))] * bool(topic.channels)
    if selection.key is not None:
        conditions.append(alerts.c.story == selection.key)
    if wanted.event is not None:
        members = select(stories.c.key).where(stories.c.event == wanted.event)
        conditions.append(alerts.c.story.in_(members.correlate(None)))
    if wanted.review:
        is_marked = has_label(connection, [review_label(wanted.review)])
        conditions.append(select(texts).where(texts.c.story == alerts.c.story, is_marked).exists())
    return conditions


def by_speaker(found: Sequence[KeptAlert], speaker: str) -> list[KeptAlert]:
    return [k for k in found if k.alert.speaker is not None and str(k.alert.speaker) == speaker]


def find_alerts(
    connection: Connection, selection: Selection, limit: int, offset: int = 0
) -> tuple[list[KeptAlert], int]:
    """Some of the alerts that pass, and the count of them all."""
    conditions = place_conditions(selection) + content_conditions(connection, selection)
    if speaker := selection.wanted.speaker:  # only the message says who spoke
        found = by_speaker(load_alerts(connection, conditions), speaker)
        return found[offset : offset + limit], len(found)
    total = connection.scalar(select(func.count()).select_from(alerts).where(*conditions))
    return load_alerts(connection, conditions, limit, offset), total or 0


def alert_named(connection: Connection, digest: str) -> KeptAlert | None:
    conditions = [alerts.c.digest == one_line(digest), stories.c.is_removed.is_not(true())]
    return next(iter(load_alerts(connection, conditions)), None)


def load_alerts(
    connection: Connection,
    conditions: Sequence[Condition],
    limit: int | None = None,
    offset: int = 0,
) -> list[KeptAlert]:
    asked = select(*alerts.c["message", "digest", "aired"], *stories.c["id", "key", "event"])
    asked = asked.add_columns(alerts.c.sentence)
    asked = asked.outerjoin(stories, stories.c.key == alerts.c.story).where(*conditions)
    # The sentences of one segment share its air time.
    said = (alerts.c[name].desc().nulls_first() for name in ("story", "sentence"))
    asked = asked.order_by(alerts.c.aired.desc(), *said, alerts.c.digest)
    asked = asked.limit(limit).offset(offset)
    return [KeptAlert(_ALERT.decode(raw), *more) for raw, *more in connection.execute(asked)]
