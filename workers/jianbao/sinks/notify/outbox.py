"""Keeps alerts and messages in a database until each address has had them."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import replace
from sqlalchemy import Connection, delete, exists, func, or_, select, tuple_, update

from jianbao.base.database import Database, chunks, insert, upsert
from jianbao.base.digests import digest_of
from jianbao.base.escapes import one_line
from jianbao.base.messages import Alert, ChangeNotification, Notification
from jianbao.sinks.notify import repeats
from jianbao.sinks.notify.address import Address
from jianbao.sinks.notify.schema import SCHEMA, alerts, cursors, messages

KEPT_DAYS = 7
_ALERTS_A_MESSAGE = 100
# Longer than any one try, so that a message whose sender has died is due again.
_LEASE_SECONDS = 45
_IS_WAITING = messages.c.state == "waiting"


class Routed(NamedTuple):
    """An alert for one address. Those with the same `event` are folded."""

    address: str
    key: str
    event: str
    alert: Alert


class Queued(NamedTuple):
    notification: Notification
    label: str
    state: str
    queued: float
    tries: int
    cause: str


def _queued(row: Any) -> Queued:
    notification = json.decode(row.message, type=Notification | ChangeNotification)
    return Queued(notification, row.label, row.state, row.queued, row.tries, row.cause)


def _enqueue(connection: Connection, address: Address, notification: Notification) -> None:
    now = time.time()
    row = {"address": address.key, "id": notification.id, "label": address.label}
    row |= {"kind": notification.kind, "state": "waiting", "cause": ""}
    times = {"queued": now, "due": now, "tries": 0}
    upsert(connection, messages, [{**row, **times, "message": json.encode(notification)}])


class Outbox:
    """The repeats of a name on an event become one message, `fold_seconds` after the one before."""

    def __init__(self, place: str, fold_seconds: float, must_exist: bool = False) -> None:
        self.database, self._fold_seconds = Database(place, SCHEMA, must_exist), fold_seconds
        self._opened = time.time()

    def add(
        self,
        routed: Sequence[Routed],
        moved: Mapping[str, str],
        stories: Mapping[str, repeats.AlertStory],
        own: str,
    ) -> int:
        """Takes the alerts that it has not had, the new events of some, and their stories by id.

        `own` ends the keys of the present input. Returns how many were sent before it began.
        """
        with self.database.writing() as connection:
            known: set[str] = set()
            rows, now = [], time.time()
            for n, r in enumerate(routed):
                waits = bool(repeats.lookalikes(connection, r.address, r.key, r.alert, own))
                # The small steps keep their order.
                received = now + n * 1e-6 + waits * repeats.STORY_SECONDS
                row = {"alert": json.encode(r.alert), "id": one_line(r.alert.id)}
                row |= {"subject": repeats.subject_of(r.alert)}
                rows.append({**r._asdict(), **row, "received": received})
            for some in chunks(routed):
                told = select(alerts.c.key).where(alerts.c.told < self._opened)
                places = tuple_(alerts.c.address, alerts.c.key).in_([r[:2] for r in some])
                known.update(connection.scalars(told.where(places)))
            if rows:
                connection.execute(insert(connection, alerts).on_conflict_do_nothing(), rows)
            for key, event in moved.items():
                connection.execute(update(alerts).filter_by(key=key).values(event=event))
            return len(known | repeats.settle(connection, stories, own))

    def _due_events(self, connection: Connection, address: str, hold: float | None) -> list[str]:
        untold = select(alerts.c.event).filter_by(address=address, told=None)
        events = select(alerts.c.event).filter_by(address=address).group_by(alerts.c.event)
        events = events.where(alerts.c.event.in_(untold.correlate(None)))
        if hold is not None:
            now, told = time.time(), func.max(alerts.c.told)
            is_new = told.is_(None) & (func.min(alerts.c.received) <= now - hold)
            events = events.having(or_(is_new, told <= now - self._fold_seconds))
        return list(connection.scalars(events.order_by(func.min(alerts.c.received)).limit(500)))

    def fold(
        self,
        address: Address,
        hold: float | None,
        compose: Callable[[list[Alert], bool, list[str]], Notification],
    ) -> None:
        """Makes a message of each event that has been held long enough, or with no hold, of all.

        `compose` is also told whether the event has had a message before, and the `review` of
        the first alert's story, if that has ended.
        """
        with self.database.reading() as connection:
            if not self._due_events(connection, address.key, hold):
                return
        with self.database.writing() as connection:
            events = alerts.c.event.in_(self._due_events(connection, address.key, hold))
            rows = select(alerts).filter_by(address=address.key).where(events)
            untold, told = defaultdict(list), set()
            for row in connection.execute(rows.order_by(alerts.c.received)):
                if row.told is None:
                    untold[row.event].append(row)
                else:
                    told.add(row.event)
            for event, heard in untold.items():
                for some in chunks(heard, _ALERTS_A_MESSAGE):
                    first = json.decode(some[0].story or b"null", type=repeats.AlertStory | None)
                    each = [json.decode(row.alert, type=Alert) for row in some]
                    message = compose(each, event in told, first.review if first else [])
                    # With no air time, two airings' alerts may be alike in all but their keys.
                    id = digest_of(*(row.key for row in some))
                    _enqueue(connection, address, replace(message, id=id))
            taken = update(alerts).filter_by(address=address.key, told=None).where(events)
            connection.execute(taken.values(told=time.time()))

    def enqueue(self, address: Address, notification: Notification) -> None:
        with self.database.writing() as connection:
            known = exists().where(messages.c.address == address.key)
            if not connection.scalar(select(known.where(messages.c.id == notification.id))):
                _enqueue(connection, address, notification)

    def cursor(self, route: str) -> str | None:
        with self.database.reading() as connection:
            found: str | None = connection.scalar(select(cursors.c.cursor).filter_by(route=route))
        return found

    def advance(
        self, route: str, old: str | None, new: str, address: Address, told: Sequence[Notification]
    ) -> bool:
        """Moves a route's cursor and queues what it passed, unless another has moved it."""
        with self.database.writing() as connection:
            if connection.scalar(select(cursors.c.cursor).filter_by(route=route)) != old:
                return False
            upsert(connection, cursors, [{"route": route, "cursor": new}])
            for notification in told:
                _enqueue(connection, address, notification)
        return True

    def digests(self, address: Address) -> set[str]:
        """The ids of the digests that were lately queued for an address."""
        with self.database.reading() as connection:
            ids = select(messages.c.id).filter_by(address=address.key, kind="digest")
            return set(connection.scalars(ids))

    def due(self, address: Address, limit: int) -> list[Queued]:
        with self.database.reading() as connection:
            rows = select(messages).filter_by(address=address.key).where(_IS_WAITING)
            rows = rows.where(messages.c.due <= time.time()).order_by(messages.c.due)
            return [_queued(row) for row in connection.execute(rows.limit(limit))]

    def claim(self, address: Address, due: Sequence[Queued]) -> list[Queued]:
        """Those of these messages that no other sender has taken. They are ours for one try."""
        with self.database.writing() as connection:
            now, ids = time.time(), [each.notification.id for each in due]
            lease = update(messages).filter_by(address=address.key).where(_IS_WAITING)
            lease = lease.where(messages.c.id.in_(ids), messages.c.due <= now)
            lease = lease.values(due=now + _LEASE_SECONDS)
            ours = set(connection.scalars(lease.returning(messages.c.id)))
        return [each for each in due if each.notification.id in ours]

    def settle(self, address: Address, tried: Queued, state: str, cause: str, wait: float) -> None:
        """Notes how a try ended."""
        row = update(messages).filter_by(address=address.key, id=tried.notification.id)
        with self.database.writing() as connection:
            connection.execute(
                row.values(state=state, cause=cause, tries=tried.tries + 1, due=time.time() + wait)
            )

    def counts(self, address: Address) -> tuple[int, int, int]:
        """An address's alerts that are being held, and its messages that wait and that failed."""
        with self.database.reading() as connection:
            held = select(func.count()).select_from(alerts)
            untold = connection.scalar(held.filter_by(address=address.key, told=None)) or 0
            states = select(messages.c.state, func.count()).filter_by(address=address.key)
            states = states.where(messages.c.state.in_(("waiting", "failed")))
            found = {row.state: row[1] for row in connection.execute(states.group_by("state"))}
        return untold, found.get("waiting", 0), found.get("failed", 0)

    def has_failed(self, address: Address, cause: str) -> bool:
        """Whether a message is kept that failed with a cause which begins so."""
        failed = select(messages.c.id).filter_by(address=address.key, state="failed")
        with self.database.reading() as connection:
            return bool(
                connection.scalar(failed.where(messages.c.cause.startswith(cause)).limit(1))
            )

    def undelivered(self) -> list[Queued]:
        with self.database.reading() as connection:
            rows = select(messages).where(messages.c.state != "sent").order_by(messages.c.queued)
            return [_queued(row) for row in connection.execute(rows)]

    def revive(self, address: Address) -> None:
        """Makes all that an address has not had due again."""
        with self.database.writing() as connection:
            rows = update(messages).filter_by(address=address.key).where(messages.c.state != "sent")
            connection.execute(rows.values(state="waiting", tries=0, due=messages.c.queued))

    def move(self, label: str, address: Address) -> int:
        """Gives what one address has not had to another."""
        with self.database.writing() as connection:
            left = (messages.c.label == label, messages.c.state != "sent")
            rows = connection.execute(select(messages).where(*left)).all()
            connection.execute(delete(messages).where(*left))
            for row in rows:
                _enqueue(connection, address, _queued(row).notification)
            return len(rows)

    def discard(self) -> int:
        """Deletes the messages that have failed."""
        with self.database.writing() as connection:
            return connection.execute(delete(messages).filter_by(state="failed")).rowcount

    def prune(self) -> None:
        """Forgets what was delivered so long ago that it will not come again."""
        before = time.time() - KEPT_DAYS * 86_400
        with self.database.writing() as connection:
            connection.execute(delete(alerts).where(alerts.c.told < before))
            connection.execute(
                delete(messages).filter_by(state="sent").where(messages.c.due < before)
            )
