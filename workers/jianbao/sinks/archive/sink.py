"""The archive as a sink: of Kafka's topics, or of a local run."""

from collections.abc import Mapping

from jianbao.base.messages import Alert, Story, Written
from jianbao.sinks import Message, Sink, Status
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.storing import Deliveries


class ArchiveSink(Sink):
    """Stores what was written at each flush, with the offsets that it came from."""

    kinds = (Story, Alert, Written)

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._waiting: list[Message] = []
        self._offsets: dict[str, int] = {}

    def write(self, message: Message) -> None:
        self._waiting.append(message)

    def offset(self, partition: str) -> int:
        return self._archive.count(partition)

    def keep_offsets(self, offsets: Mapping[str, int]) -> None:
        self._offsets |= offsets

    def flush(self) -> None:
        if self._waiting or self._offsets:
            self._archive.store(self._waiting, self._offsets)
            self._waiting, self._offsets = [], {}


class LocalArchiveSink(Sink):
    """Stores a local run, whose inputs may have been given before.

    A story that repeats a stored one waits here until it is clear what it replaces, and at most
    until the status is `finished`. If the run is killed first, the stored one still stands.
    """

    kinds = (Story, Alert, Written)

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._waiting: list[Message] = []
        self._deliveries: Deliveries = {}
        self._has_ended = False

    def write(self, message: Message) -> None:
        self._waiting.append(message)

    def set_status(self, status: Status) -> None:
        self._has_ended = status == "finished"

    def flush(self) -> None:
        if self._waiting or (self._has_ended and self._deliveries):
            self._deliveries = self._archive.store_run(
                self._waiting, self._deliveries, self._has_ended
            )
            self._waiting = []
