"""Deletes stories by age or by channel, with all that belongs to them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select

from jianbao.base.escapes import one_line
from jianbao.base.times import DAY
from jianbao.sinks.archive import schema
from jianbao.sinks.archive.changes import forget_old_changes
from jianbao.sinks.archive.counters import count_of, count_stories
from jianbao.sinks.archive.entries import IS_SHOWN
from jianbao.sinks.archive.index import drop_empty_blocks, unindex
from jianbao.sinks.archive.schema import alerts, stories

_DROPPED_AT_ONCE = 2_000


class Scope(NamedTuple):
    """What is on these channels, or on all, aired before `until`, and had `arrived` by a change."""

    channels: Sequence[str]
    until: float | None
    arrived: int

    def conditions(self, table: Table) -> list[ColumnElement[bool]]:
        found = [table.c.arrived <= self.arrived]
        # One that was joined into another goes with that one.
        found += [table.c.host.is_(None)] if table is stories else []
        found += [table.c.channel.in_(map(one_line, self.channels))] if self.channels else []
        return found + ([] if self.until is None else [table.c.aired < self.until])


class Loss(NamedTuple):
    """What a drop would delete. `aired` is the first air time and the last."""

    scope: Scope
    channels: dict[str, int]
    aired: tuple[float, float] | None
    alerts: int
    corrected: int
    stories_kept: int

    @property
    def stories(self) -> int:
        return sum(self.channels.values())


def loss_of(connection: Connection, channels: Sequence[str], until: float | None) -> Loss:
    scope, aired = Scope(channels, until, count_of(connection)), stories.c.aired
    within = scope.conditions(stories)
    asked = select(stories.c.channel, func.count(), func.min(aired), func.max(aired))
    rows = connection.execute(asked.where(*within).group_by(stories.c.channel)).all()
    keys, heard = select(stories.c.key).where(*within), select(func.count()).select_from(alerts)
    edited = schema.corrections.c.story
    linked, unlinked, corrected, total, shown = (
        int(connection.scalar(counted) or 0)
        for counted in (
            heard.where(alerts.c.story.in_(keys)),
            heard.where(alerts.c.story.is_(None), *scope.conditions(alerts)),
            select(func.count(edited.distinct())).where(edited.in_(keys)),
            select(func.sum(schema.channels.c.stories)),
            select(func.count()).where(*within, IS_SHOWN),
        )
    )
    counts = {row[0]: row[1] for row in sorted(rows, key=lambda row: (-row[1], row[0]))}
    times = (min(row[2] for row in rows), max(row[3] for row in rows)) if rows else None
    return Loss(scope, counts, times, linked + unlinked, corrected, total - shown)


def drop_some(connection: Connection, scope: Scope) -> int:
    """Drops a batch of stories, and returns how many. With none left, it clears up."""
    asked = select(*stories.c["key", "digest", "channel"], IS_SHOWN.label("is_shown"))
    rows = connection.execute(asked.where(*scope.conditions(stories)).limit(_DROPPED_AT_ONCE)).all()
    if not rows:
        connection.execute(delete(alerts).where(*scope.conditions(alerts)).filter_by(story=None))
        connection.execute(delete(schema.channels).where(schema.channels.c.stories <= 0))
        if scope.until is not None and not scope.channels:
            is_past = schema.event_terms.c.day < scope.until // DAY
            connection.execute(delete(schema.event_terms).where(is_past))
        drop_empty_blocks(connection)
        forget_old_changes(connection)
        return 0
    joined = connection.execute(asked.where(stories.c.host.in_([row.key for row in rows])))
    gone = [*rows, *joined]
    keys, digests = [row.key for row in gone], [row.digest for row in gone]
    names = [row.channel for row in rows if row.is_shown]
    unindex(connection, keys)
    for table in (alerts, schema.awaited, schema.corrections, schema.replaced, schema.parts):
        connection.execute(delete(table).where(table.c.story.in_(keys)))
    connection.execute(delete(schema.written).where(schema.written.c.source.in_(digests)))
    connection.execute(delete(stories).where(stories.c.key.in_(keys)))
    count_stories(connection, {name: -count for name, count in Counter(names).items()})
    return len(rows)
