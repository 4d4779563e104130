"""A stage's input: the partitions that Faust was assigned, their records, and their offsets."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from aiokafka import TopicPartition
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    IllegalStateError,
    KafkaError,
    TopicAuthorizationFailedError,
)
from faust.types import StreamT

from jianbao.base.errors import Outage
from jianbao.base.retry import Retry
from jianbao.runtime.idle import EndOffsets
from jianbao.runtime.kafka.access import check_access
from jianbao.runtime.kafka.backlog import BATCH_SECONDS, SUMMARY_BATCH_SECONDS, Backlog
from jianbao.runtime.kafka.clients import REQUEST_SECONDS, kafka_errors
from jianbao.runtime.kafka.faust_driver import App
from jianbao.runtime.kafka.layout import SEGMENTS, SUMMARY, StageLayout
from jianbao.runtime.kafka.records import Record
from jianbao.runtime.kafka.settings import Connection

log = logging.getLogger(__name__)

# Faust hands over a fetch one record at a time, and a round should have them all.
_HANDOVER_SECONDS = 0.01
_TICK_SECONDS = 0.5
_SAMPLE_SECONDS = 1
_BRIEF_SECONDS = 3


@dataclass(eq=False)
class Assignment:
    """Partitions, held for one generation of the group. Its records start at the commits."""

    generation: int
    end_offsets: dict[int, EndOffsets]
    backlogs: dict[int, Backlog]


class GroupConsumer:
    def __init__(self, connection: Connection, stage: StageLayout) -> None:
        self.assignment = Assignment(-1, {}, {})
        self._connection = connection
        self._stage = stage
        self._topic = connection.named(stage.reads.name)
        self._arrived = asyncio.Event()
        self._retry = Retry(stage.name)
        self._app, self._has_started = self._new_app(), False
        self._check_before_joining: Callable[[], Awaitable[None]] | None = None

    @property
    def readiness_error(self) -> str | None:
        joining = "joining its group" if self.assignment.generation < 0 else None
        return self._retry.outage or joining

    async def run(self) -> None:
        """Stays in the group until cancelled. Faust gives up in some outages, and is made anew."""
        await self._retry.call_async(self._join)

    def leave_until(self, check: Callable[[], Awaitable[None]]) -> None:
        """Gives the partitions to other workers, and joins again once `check` raises no Outage."""
        self._check_before_joining = check

    async def _join(self) -> None:
        if self._has_started:
            await self.close()
            if self._check_before_joining:
                await self._check_before_joining()
                self._check_before_joining = None
            self._app = self._new_app()
        self._has_started = True
        try:
            with kafka_errors(self._connection):
                await self._run_app()
        except Outage:
            self._assign(set(), -1)
            await check_access(self._connection)
            raise

    async def close(self) -> None:
        """Leaves the group, so that another worker takes over at once."""
        await self._app.stop()

    async def wait_for_round(self) -> Assignment:
        """Returns when its backlogs have records, or after a short while."""
        if not any(self.assignment.backlogs.values()):
            self._arrived.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK_SECONDS):
                    await self._arrived.wait()
                await asyncio.sleep(_HANDOVER_SECONDS)
        return self.assignment

    async def committed(self, partition: int) -> int:
        place = TopicPartition(self._topic, partition)
        with kafka_errors(self._connection):
            offset = await self._app.kafka.call(lambda c: c.committed(place), REQUEST_SECONDS)
        return int(offset or 0)

    async def end(self, partition: int) -> int:
        place = TopicPartition(self._topic, partition)
        with kafka_errors(self._connection):
            ends = await self._app.kafka.call(lambda c: c.end_offsets([place]), REQUEST_SECONDS)
        return int(ends[place])

    async def commit(self, positions: Mapping[int, int]) -> bool:
        """Commits offsets, and says whether it could. A failure costs only repeated work."""
        offsets = {TopicPartition(self._topic, p): offset for p, offset in positions.items()}
        try:
            await self._app.kafka.call(lambda consumer: consumer.commit(offsets), _BRIEF_SECONDS)
        except (KafkaError, TimeoutError) as error:
            log.debug("%s: could not commit: %r", self._stage.name, error)
            return False
        return True

    def _new_app(self) -> App:
        group = self._connection.named(self._stage.name)
        app = App(self._connection, group, self._assign, self._has_room)
        # Without acks Faust commits nothing. Its own commit can pass a record that it skipped.
        topic = app.topic(self._topic, key_type=bytes, value_type=bytes, acks=False)
        app.agent(topic, name=self._stage.name)(self._agent)
        return app

    async def _agent(self, stream: StreamT[bytes]) -> None:
        async for event in stream.events():
            m = event.message
            timestamp_ms = -1 if m.timestamp is None else round(m.timestamp * 1000)
            record = Record(m.topic, m.partition, m.offset, timestamp_ms, m.key, m.value)
            backlog = self.assignment.backlogs.get(m.partition)
            if backlog is not None and m.generation_id == self.assignment.generation:
                if (start := self._app.kafka.log_start(m.partition)) <= m.offset:
                    backlog.skip_to(start)
                backlog.add(record)
                self._arrived.set()

    def _has_room(self, partition: int) -> bool:
        backlog = self.assignment.backlogs.get(partition)
        return backlog is None or not backlog.is_full

    def _assign(self, partitions: set[int], generation: int) -> None:
        # Passages are numbered by partition, and must keep that order. Segments need not.
        by_channel = self._stage.reads is SEGMENTS
        seconds = SUMMARY_BATCH_SECONDS if self._stage is SUMMARY else BATCH_SECONDS
        backlogs = {p: Backlog(by_channel, seconds) for p in sorted(partitions)}
        self.assignment = Assignment(generation, {p: EndOffsets() for p in backlogs}, backlogs)
        if generation >= 0:
            self._retry.succeed()

    async def _run_app(self) -> None:
        starting = asyncio.ensure_future(self._app.start())
        try:
            while not self._app.crashed:
                await asyncio.sleep(_SAMPLE_SECONDS)
                if starting.done():
                    starting.result()
                self._check_group()
                self._note_gaps()
                await self._sample_ends()
        finally:
            starting.cancel()
        reason = self._app.crash_reason
        if isinstance(reason, IllegalStateError | AssertionError | asyncio.CancelledError | None):
            raise Outage("a rebalance interrupted the one before it") from reason
        raise reason

    def _check_group(self) -> None:
        if self._check_before_joining:
            raise Outage("it leaves its partitions to a worker that can reach Redis")
        error = self._app.kafka.group_error
        if isinstance(error, GroupAuthorizationFailedError | TopicAuthorizationFailedError):
            raise error
        if error:
            raise Outage(f"Kafka would not keep it in its group ({error!r})") from error

    def _note_gaps(self) -> None:
        """Finds a gap that no record follows, once Faust has handed over all before it."""
        kafka = self._app.kafka
        for partition, backlog in self.assignment.backlogs.items():
            start = kafka.log_start(partition)
            if backlog.end >= kafka.fetched_end(partition):
                backlog.skip_to(start)

    async def _sample_ends(self) -> None:
        assignment, now, kafka = self.assignment, time.monotonic(), self._app.kafka
        if not assignment.end_offsets:
            return
        try:
            with kafka_errors(self._connection), suppress(IllegalStateError, AssertionError):
                ends = await kafka.call(kafka.readable_ends, _BRIEF_SECONDS)
                for partition in assignment.end_offsets.keys() & ends.keys():
                    assignment.end_offsets[partition].add(now, ends[partition])
                self._retry.succeed()
        except Outage as outage:
            await check_access(self._connection)
            self._retry.report(outage)
