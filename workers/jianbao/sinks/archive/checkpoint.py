"""The open stories of a server with no Kafka, which are saved along with its finished ones."""

from collections.abc import Callable, Mapping, Sequence

from sqlalchemy import Connection, delete, select

from jianbao.base.database import Database, chunks, upsert
from jianbao.sinks import Message
from jianbao.sinks.archive.counters import changing, count_of, set_counts
from jianbao.sinks.archive.schema import checkpoint

_STEPS = "checkpoint steps"


class Checkpoint:
    def __init__(
        self, database: Database, store: Callable[[Connection, Sequence[Message]], None]
    ) -> None:
        self._database, self._store = database, store

    def load(self) -> tuple[int, dict[str, bytes]]:
        """The number of the last step that was saved, and the state after it."""
        with self._database.writing() as connection:
            rows = connection.execute(select(checkpoint))
            state = {field.decode(): value for field, value in rows}
            return count_of(connection, _STEPS), state

    def save(
        self, after: int, changes: Mapping[str, bytes | None], messages: Sequence[Message]
    ) -> bool:
        """Saves a step's state with its messages, unless another server has saved one since."""
        with changing(self._database) as connection:
            if count_of(connection, _STEPS) != after:
                return False
            set_counts(connection, {_STEPS: after + 1})
            rows = [{"field": f.encode(), "value": v} for f, v in changes.items() if v is not None]
            upsert(connection, checkpoint, rows)
            for gone in chunks([f.encode() for f, value in changes.items() if value is None]):
                connection.execute(delete(checkpoint).where(checkpoint.c.field.in_(gone)))
            self._store(connection, messages)
        return True
