"""The archive's named numbers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import Connection, delete, select

from jianbao.base.database import Database, insert, upsert
from jianbao.sinks.archive.schema import channels, counters, digests

CHANGES = "changes"


def count_of(connection: Connection, name: str = CHANGES) -> int:
    return connection.scalar(select(counters.c.value).where(counters.c.name == name)) or 0


def set_counts(connection: Connection, values: Mapping[str, int]) -> None:
    upsert(connection, counters, [{"name": name, "value": n} for name, n in values.items()])


def take_numbers(connection: Connection, name: str, count: int = 1) -> range:
    """The next numbers of a series. Writers take turns, so none is given twice."""
    first = count_of(connection, name)
    set_counts(connection, {name: first + count})
    return range(first, first + count)


@contextmanager
def changing(database: Database) -> Iterator[Connection]:
    """A transaction that counts as a change. Changes are numbered in the order of their commits."""
    with database.writing() as connection:
        take_numbers(connection, CHANGES)
        yield connection


def count_stories(connection: Connection, added: Mapping[str, int]) -> None:
    if not added:
        return
    statement = insert(connection, channels)
    total = {"stories": channels.c.stories + statement.excluded.stories}
    rows = [{"channel": channel, "stories": count} for channel, count in added.items()]
    connection.execute(
        statement.on_conflict_do_update(index_elements=["channel"], set_=total), rows
    )


def changes_since_digest(connection: Connection, series: str, until: float) -> range:
    """The changes since a series' digest before the one that ends at `until`, which is noted."""
    asked = select(*digests.c["until", "changes"]).where(digests.c.series == series)
    before = connection.execute(
        asked.where(digests.c.until < until).order_by(digests.c.until.desc()).limit(1)
    ).first()
    now = count_of(connection)
    # A digest that is made twice may be sent either time, so the first count stands.
    noted = insert(connection, digests).values(series=series, until=until, changes=now)
    connection.execute(noted.on_conflict_do_nothing())
    if before is None:
        return range(0)
    connection.execute(delete(digests).filter_by(series=series).where(digests.c.until < before[0]))
    return range(before[1] + 1, now + 1)
