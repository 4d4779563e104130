"""The feed of changes, by which a program keeps a copy of the archive.

The index notes each story that it takes in or gives up. Writers take turns, so the numbers are
in the order of their commits: no change appears behind one that a reader has seen.
"""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from jianbao.base.database import chunks
from jianbao.base.errors import InputError
from jianbao.base.messages import Change, ChangePage
from jianbao.base.times import DAY
from jianbao.sinks.archive.counters import count_of, set_counts, take_numbers
from jianbao.sinks.archive.entries import Entry, load_entries
from jianbao.sinks.archive.schema import changes

# The cursor that skips all that has happened so far.
NOW = "now"
REMEMBERED_DAYS = 90
_NUMBERS, _FORGOTTEN = "feed", "feed forgotten"
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})-([0-9]{1,18})")


class _Cursor(NamedTuple):
    """A reader has had the changes up to `after`, and needs no removal up to `began`.

    `made` is the time of the later of the two, which no other archive or restored backup has.
    """

    after: int
    began: int
    made: int

    @property
    def latest(self) -> int:
        return max(self.after, self.began)


def note_changes(connection: Connection, gone: Sequence[int], written: Sequence[Entry]) -> None:
    """Notes that the stories with the keys `gone` went, and then that these were `written`."""
    keys: dict[str, int | None] = {}
    for some in chunks(gone):
        asked = select(changes.c.id).where(changes.c.story.in_(some)).order_by(changes.c.number)
        keys |= dict.fromkeys(connection.scalars(asked))
    keys |= {entry.story.id: entry.key for entry in written}
    if not keys:
        return
    for ids in chunks([*keys]):
        connection.execute(update(changes).where(changes.c.id.in_(ids)).values(id=None, story=None))
    numbers = take_numbers(connection, _NUMBERS, len(keys))
    # It rises whatever a writer's clock says, and unlike a number, also past a restored backup.
    made = max(time.time_ns() // 1_000, (_made(connection, numbers.start) or 0) + 1)
    rows = [
        {"number": number + 1, "made": made + number - numbers.start, "id": id, "story": key}
        for number, (id, key) in zip(numbers, keys.items(), strict=True)
    ]
    connection.execute(changes.insert(), rows)


def forget_old_changes(connection: Connection) -> None:
    """Deletes the old rows that stand for no story. A cursor from before them is then refused."""
    made = int(time.time() - REMEMBERED_DAYS * DAY) * 1_000_000
    old = select(changes.c.number).where(changes.c.made < made)
    last = connection.scalar(old.order_by(changes.c.number.desc()).limit(1))
    is_dead = changes.c.story.is_(None) & (changes.c.number < (last or 0))
    if connection.execute(delete(changes).where(is_dead)).rowcount:
        set_counts(connection, {_FORGOTTEN: last or 0})


def read_changes(connection: Connection, cursor: str, limit: int) -> ChangePage:
    """The changes after a cursor, each story's latest only. With no cursor, every story."""
    at = _parsed(connection, cursor)
    is_news = changes.c.story.is_not(None) | (changes.c.number > at.began)
    asked = select(changes).where(changes.c.number > at.after, changes.c.id.is_not(None), is_news)
    found = connection.execute(asked.order_by(changes.c.number).limit(limit + 1)).all()
    rows = found[:limit]
    # Last, since a drop may have forgotten some of the rows meanwhile.
    if at.made != _made(connection, at.latest) or 0 < at.latest < count_of(connection, _FORGOTTEN):
        raise InputError(
            f"the cursor is another archive's, is newer than a backup that was restored, or is "
            f"over {REMEMBERED_DAYS} days old; empty your copy, and begin again with no cursor",
            "conflict",
        )
    keys = [row.story for row in rows if row.story is not None]
    # One that has gone since its row was read has a later row too.
    entries = {e.story.id: e for e in load_entries(connection, keys) if not e.is_hidden}
    if rows:
        last = rows[-1]
        at = _Cursor(last.number, at.began, last.made if last.number > at.began else at.made)
    page = [_change(r.id, r.made, None if r.story is None else entries.get(r.id)) for r in rows]
    return ChangePage(page, "-".join(map(str, at)), len(found) > limit)


def _change(id: str, made: int, entry: Entry | None) -> Change:
    if entry is None:
        return Change(id, removed=True, sequence=made)
    return Change(
        id,
        removed=False,
        sequence=made,
        story=entry.corrected(),
        aired=entry.aired,
        event=entry.event,
        version=entry.version,
        written=entry.written,
        watched=entry.watched,
        topics=entry.topics,
        translation=entry.translation(),
    )


def _made(connection: Connection, number: int) -> int | None:
    return connection.scalar(select(changes.c.made).filter_by(number=number)) if number else 0


def _parsed(connection: Connection, cursor: str) -> _Cursor:
    if cursor in ("", NOW):
        latest = count_of(connection, _NUMBERS)
        return _Cursor(latest if cursor else 0, latest, _made(connection, latest) or 0)
    if not (parts := _CURSOR.fullmatch(cursor)):
        raise InputError("the cursor is damaged; give the `next` of the page before")
    return _Cursor(*map(int, parts.groups()))
