"""One partition's fetched records, in fair batches, so that a flood holds up no other channel.

Records wait in lanes. Each lane keeps its order, and a batch takes from one lane after another.
"""

from collections import OrderedDict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

from jianbao.base import limits
from jianbao.runtime.kafka.records import Record

BATCH_SECONDS = 0.2
# The summary stage reads in order, so it must keep up with a flood that punctuation lets through.
SUMMARY_BATCH_SECONDS = 0.6
_LEAST_BYTES, _MOST_BYTES = 2**10, 2**18
_BATCHES_FETCHED = 4
# What a record weighs beyond its value, so that empty ones are bounded too.
_RECORD_BYTES = 64
# Checkpoints name lanes by number, so this count is part of their format.
_LANES = 4096


def _weight(record: Record) -> int:
    return _RECORD_BYTES + len(record.key or b"") + len(record.value or b"")


def _lane_of(record: Record) -> int:
    return crc32(record.key or b"") % _LANES


class RecordBatch(NamedTuple):
    """Records for one step. All before `position` are in it, or were in an earlier one.

    One that `is_gap` has no records: Kafka has deleted any before `position` that had not come.
    """

    records: list[Record]
    position: int
    is_gap: bool = False


@dataclass(frozen=True)
class AppliedOffsets:
    """Every record before `position`, and in a lane that is `ahead`, those before its own."""

    position: int = 0
    ahead: Mapping[int, int] = field(default_factory=dict)

    def __contains__(self, record: Record) -> bool:
        return record.offset < self.ahead.get(_lane_of(record), self.position)

    def after(self, batch: RecordBatch) -> "AppliedOffsets":
        position = max(self.position, batch.position)
        reached = {_lane_of(r): r.offset + 1 for r in batch.records if r not in self}
        ahead = {lane: end for lane, end in {**self.ahead, **reached}.items() if end > position}
        return AppliedOffsets(position, ahead)


@dataclass
class _Lane:
    records: deque[Record] = field(default_factory=deque)
    weight: int = 0


class Backlog:
    def __init__(self, by_channel: bool = False, turn_seconds: float = BATCH_SECONDS) -> None:
        """Makes a lane for each key if `by_channel`, or else one lane, in order of arrival."""
        self._by_channel, self._turn_seconds = by_channel, turn_seconds
        self._lanes: OrderedDict[int, _Lane] = OrderedDict()
        self._end = self._bytes = self._taken_bytes = self._log_start = 0
        # The end of a gap, and all that came after it. They wait until the lanes are empty.
        self._beyond: list[Record | int] = []
        self._batch_bytes: float = _LEAST_BYTES
        # Whether to leave the partition's next records in Kafka. The consumer's thread reads it.
        self.is_full = False

    def __bool__(self) -> bool:
        return bool(self._lanes or self._beyond)

    @property
    def end(self) -> int:
        """The offset after the last record that came, short of any gap."""
        return self._end

    def _has_enough(self) -> bool:
        if self._beyond:
            return True
        enough = _BATCHES_FETCHED * self._batch_bytes
        if self._by_channel and enough <= self._bytes < limits.FLOOD_BYTES:
            # Other channels may lie behind a flood, so a lane counts for one batch at most.
            lanes = self._lanes.values()
            return sum(min(lane.weight, self._batch_bytes) for lane in lanes) >= enough
        return self._bytes >= enough

    def add(self, record: Record) -> None:
        if self._beyond:
            self._beyond.append(record)
        elif record.offset >= self._end:  # a seek can repeat records
            lane = self._lanes.setdefault(_lane_of(record) if self._by_channel else 0, _Lane())
            lane.records.append(record)
            lane.weight += _weight(record)
            self._bytes += _weight(record)
            self._end, self.is_full = record.offset + 1, self._has_enough()

    def skip_to(self, log_start: int) -> None:
        """Notes that no more records will come from before this offset. Safe to repeat."""
        if log_start > max(self._end, self._log_start):
            self._beyond.append(log_start)
            self._log_start, self.is_full = log_start, True

    def _take_gap(self) -> RecordBatch:
        (start, *later), self._beyond = self._beyond, []
        assert isinstance(start, int)
        self._end = max(self._end, start)
        for item in later:
            if isinstance(item, int):
                self._beyond.append(item)
            else:
                self.add(item)
        self.is_full = self._has_enough()
        return RecordBatch([], start, is_gap=True)

    def take_batch(self) -> RecordBatch:
        taken, self._taken_bytes = [], 0
        if self._beyond and not self._lanes:
            return self._take_gap()
        while self._lanes and self._taken_bytes < self._batch_bytes:
            number, lane = self._lanes.popitem(last=False)
            taken.append(lane.records.popleft())
            lane.weight -= _weight(taken[-1])
            self._taken_bytes += _weight(taken[-1])
            if lane.records:
                self._lanes[number] = lane
        self._bytes -= self._taken_bytes
        self.is_full = self._has_enough()
        waiting = (lane.records[0].offset for lane in self._lanes.values())
        return RecordBatch(sorted(taken, key=attrgetter("offset")), min(waiting, default=self._end))

    def note_step(self, seconds: float) -> None:
        """Sizes the next batch by the last. It grows slowly, since some records cost nothing."""
        if self._taken_bytes >= self._batch_bytes or seconds > self._turn_seconds:
            fitting = self._taken_bytes * self._turn_seconds / max(seconds, 1e-6)
            self._batch_bytes = max(min(fitting, 2 * self._batch_bytes, _MOST_BYTES), _LEAST_BYTES)
