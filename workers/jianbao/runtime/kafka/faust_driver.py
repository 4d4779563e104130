"""Faust's Kafka driver, mended where the stock one would break the delivery contract."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from typing import Any, TypeVar, cast

import faust
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaConnectionError
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as stock
from faust.types import TP

from jianbao.runtime.kafka.clients import Consumer
from jianbao.runtime.kafka.settings import Connection

T = TypeVar("T")
log = logging.getLogger(__name__)

# The shortest that a broker allows by default. A killed worker's partitions wait this long.
SESSION_SECONDS = 6
HEARTBEAT_SECONDS = 0.5
_FETCH_RECORDS = 1024
_RECHECK_SECONDS = 0.05
# A fetch, and the checkpoint and send that follow it, cost as much as dozens of records. So while
# records keep coming, the broker gathers them for this long, or up to this size.
_GATHER_SECONDS, _GATHER_BYTES = 0.2, 2**16


class _WithoutProducer(BootStrategy):
    enable_kafka_producer = False


class App(faust.App):
    """Joins a group and streams its records. The runner sends and commits."""

    BootStrategy = _WithoutProducer

    def __init__(
        self,
        connection: Connection,
        group: str,
        on_assignment: Callable[[set[int], int], None],
        has_room: Callable[[int], bool],
    ) -> None:
        super().__init__(
            group,
            loop=asyncio.get_running_loop(),
            key_serializer="raw",
            value_serializer="raw",
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_wait_empty=False,
            stream_buffer_maxsize=256,
            stream_recovery_delay=0,
            broker_session_timeout=SESSION_SECONDS,
            # Here it bounds only the seek after a rebalance, past which Faust would never resume.
            broker_request_timeout=timedelta(days=365),
        )
        self.connection = connection
        self.on_assignment = on_assignment
        self.has_room = has_room

    @property
    def kafka(self) -> "_Thread":
        return cast(_Thread, cast(_Consumer, self.consumer)._thread)

    def _new_transport(self) -> stock.Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)

    def _create_directories(self) -> None:
        """Does nothing: there are no tables, so nothing is kept on disk."""


class _Thread(stock.AIOKafkaConsumerThread):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._fetched: dict[int, int] = {}
        self._last_fetch = 0.0

    async def call(self, request: Callable[[AIOKafkaConsumer], Awaitable[T]], seconds: float) -> T:
        """Runs a request on the consumer's own thread. Unlike call_thread, it can time out."""

        async def run() -> T:
            return await request(self._ensure_consumer())

        if not self.thread_loop.is_closed():
            future = asyncio.run_coroutine_threadsafe(run(), self.thread_loop)
            try:
                async with asyncio.timeout(seconds):
                    return await asyncio.wrap_future(future)
            except asyncio.CancelledError:
                # A consumer that crashes cancels its requests, which must not end their callers.
                if (caller := asyncio.current_task()) and caller.cancelling():
                    raise
        raise KafkaConnectionError("the consumer has stopped")

    @property
    def group_error(self) -> Exception | None:
        return cast(Consumer, self._consumer).group_error if self._consumer else None

    def log_start(self, partition: int) -> int:
        """Where the consumer went on, if the records that it asked for were gone. Else 0."""
        return cast(Consumer, self._consumer).log_starts.get(partition, 0) if self._consumer else 0

    def fetched_end(self, partition: int) -> int:
        """The offset after the last record that Faust was given, in this generation."""
        return self._fetched.get(partition, 0)

    async def readable_ends(self, consumer: AIOKafkaConsumer) -> dict[int, int]:
        """Each partition's end, less any transaction markers and aborted records before it."""
        ends = {}
        for place, end in (await consumer.end_offsets(list(consumer.assignment()))).items():
            all_fetched = await consumer.position(place) >= end
            last = self._fetched.get(place.partition, 0)
            ends[place.partition] = min(end, last) if all_fetched else end
        return ends

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        # The stock consumer reads aborted transactions, and holds each fetch for 1.5 s.
        return Consumer(
            cast(App, self.app).connection,
            group_id=self.app.conf.id,
            fetch_max_wait_ms=round(_GATHER_SECONDS * 1000),
            max_poll_records=_FETCH_RECORDS,
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=round(HEARTBEAT_SECONDS * 1000),
        )

    async def _fetch_records(
        self,
        consumer: AIOKafkaConsumer,
        active_partitions: set[TP],
        timeout: float | None = None,
        max_records: int | None = None,
    ) -> Any:
        # The stock fetcher has one buffer, which a flood in one partition fills for them all.
        wanted = {tp for tp in active_partitions if cast(App, self.app).has_room(tp.partition)}
        if wanted != active_partitions:
            timeout = _RECHECK_SECONDS
        # To aiokafka no partition means all, and a consumer that stops asking leaves its group.
        wanted = wanted or {TP("", -1)}
        records = await super()._fetch_records(consumer, wanted, timeout, max_records)
        self._fetched.update({tp.partition: some[-1].offset + 1 for tp, some in records.items()})
        if records:
            previous, self._last_fetch = self._last_fetch, time.monotonic()
            is_busy = self._last_fetch - previous < 2 * _GATHER_SECONDS
            consumer._fetcher._fetch_min_bytes = _GATHER_BYTES if is_busy else 1
        return records

    async def seek_to_committed(self) -> Mapping[TP, int]:
        return cast(Mapping[TP, int], await self.call_thread(self._rewind))

    async def _rewind(self) -> dict[TopicPartition, int | None]:
        # Faust discards what it fetched during a rebalance and seeks back, but the stock seek
        # leaves a partition with no commit where it is, past the discarded records.
        consumer = self._ensure_consumer()
        self._fetched.clear()
        offsets: dict[TopicPartition, int | None] = await consumer.seek_to_committed()
        if fresh := [place for place, offset in offsets.items() if not offset]:
            await consumer.seek_to_beginning(*fresh)
        return offsets

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Does nothing: the stock check is of Faust's commits, and can raise in a rebalance."""

    def on_crash(self, msg: str, *fmt: Any, **kwargs: Any) -> None:
        log.info(msg.format(*fmt), exc_info=True)


class _Consumer(stock.Consumer):
    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        cast(App, self.app).on_assignment(set(), -1)
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        # Faust leaves the flow on in a worker that had no partition, which could then skip records.
        self.stop_flow()
        self.app.flow_control.suspend()
        cast(App, self.app).on_assignment({tp.partition for tp in assigned}, generation_id)
        await super().on_partitions_assigned(assigned, generation_id)

    def on_buffer_full(self, tp: TP) -> None:
        """Does nothing: a full buffer blocks the fetcher, and a pause would idle it a second."""


class _Transport(stock.Transport):
    Consumer = _Consumer
