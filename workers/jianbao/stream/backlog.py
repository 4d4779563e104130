"""One partition's fetched records, handed out in turns, so that a flood holds up no other."""

from collections import deque

from jianbao.stream.records import Record

TURN_SECONDS = 0.2
_LEAST_BYTES, _MOST_BYTES = 2**10, 2**18
# What a record weighs beyond its value, so that empty ones are bounded too.
_RECORD_BYTES = 64


def _weight(record: Record) -> int:
    return _RECORD_BYTES + len(record.value or b"")


class Backlog:
    def __init__(self) -> None:
        self._records: deque[Record] = deque()
        self._bytes = 0
        self._turn_bytes: float = _LEAST_BYTES
        self._taken_bytes = 0

    def __bool__(self) -> bool:
        return bool(self._records)

    @property
    def is_full(self) -> bool:
        """Whether to leave the partition's next records in Kafka for now."""
        return self._bytes >= 4 * self._turn_bytes

    def add(self, record: Record) -> None:
        self._records.append(record)
        self._bytes += _weight(record)

    def take_turn(self) -> list[Record]:
        taken, self._taken_bytes = [], 0
        while self._records and self._taken_bytes < self._turn_bytes:
            taken.append(self._records.popleft())
            self._taken_bytes += _weight(taken[-1])
        self._bytes -= self._taken_bytes
        return taken

    def note_step(self, seconds: float) -> None:
        """Sizes the next turn by the last. It grows slowly, since some records cost nothing."""
        if self._taken_bytes >= self._turn_bytes or seconds > TURN_SECONDS:
            fitting = self._taken_bytes * TURN_SECONDS / max(seconds, 1e-6)
            self._turn_bytes = max(min(fitting, 2 * self._turn_bytes, _MOST_BYTES), _LEAST_BYTES)
