"""Feeds a sink from its topics. An offset is committed only once the sink has been flushed."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka import errors as kafka

from jianbao.base.errors import Outage
from jianbao.base.messages import Segment
from jianbao.base.retry import Retry
from jianbao.runtime.kafka import metrics
from jianbao.runtime.kafka.clients import kafka_errors, kafka_python_settings
from jianbao.runtime.kafka.layout import DEAD_LETTERS, DRAFTS, SEGMENTS, SinkLayout
from jianbao.runtime.kafka.publisher import Publisher
from jianbao.runtime.kafka.records import UNREADABLE, Record, dead_letter
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topics import require_topics
from jianbao.sinks import DRAFT_SECONDS, OffsetKeeper, Sink

log = logging.getLogger(__name__)

# A new notifier or writer leaves the past alone: it would wake people, and cost tokens.
NEW_GROUP_SECONDS = 3600
# What is older than this is no longer on air.
_ON_AIR_SECONDS = {SEGMENTS.name: 30, DRAFTS.name: DRAFT_SECONDS}
_SESSION_SECONDS, _BRIEF_SECONDS, _SAMPLE_SECONDS = 8, 3, 2


class _OnAssignment(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.has_changed = threading.Event()

    def on_partitions_revoked(self, revoked: object) -> None:
        self.has_changed.set()

    def on_partitions_assigned(self, assigned: object) -> None:
        self.has_changed.set()


class SinkConsumer:
    """A sink that keeps its own offsets begins at those, and so an empty archive fills itself.

    Outside its group, a sink sees every partition, beside any workers, and nothing is committed.
    `hours` says how far back it begins where it has no offset.
    """

    def __init__(
        self,
        layout: SinkLayout,
        connection: Connection,
        sink: Sink,
        in_group: bool = True,
        hours: float | None = None,
    ) -> None:
        self._layout, self._connection, self._sink = layout, connection, sink
        self._in_group, self._hours = in_group, hours
        self._keeper = sink if isinstance(sink, OffsetKeeper) else None
        self._retry = Retry(layout.name, sleep=self._wait)
        self._letters = Publisher(connection, DEAD_LETTERS)
        self._decoders: dict[str, msgspec.json.Decoder[Any]] = {
            connection.named(t.name): msgspec.json.Decoder(t.message) for t in layout.reads
        }
        self._topic_ids: dict[str, str] = {}
        self._done: dict[TopicPartition, int] = {}
        self._ends: dict[TopicPartition, int] = {}
        self._has_joined, self._sampled = False, 0.0
        self.stopping = threading.Event()
        self.beat: Callable[[], None] = lambda: None

    def readiness_error(self) -> str | None:
        return self._retry.outage or (None if self._has_joined else "joining its group")

    def run(self) -> None:
        self._retry.call(self._join)

    def _join(self) -> None:
        try:
            if not self.stopping.is_set():
                self._consume()
        except Outage:
            self._set_joined(False)
            raise

    def _set_joined(self, has_joined: bool) -> None:
        self._has_joined = has_joined
        if not self._in_group:
            self._sink.set_status("live" if has_joined else "waiting")

    def _wait(self, seconds: float) -> None:
        self.beat()
        self.stopping.wait(seconds)

    def _consume(self) -> None:
        connection, assigned = self._connection, _OnAssignment()
        found = require_topics(connection, [*self._layout.reads, *self._layout.writes])
        topics = {connection.named(t.name): found[t.name] for t in self._layout.reads}
        if any(self._topic_ids.get(name) != topic.id for name, topic in topics.items()):
            self._done = {}
        self._topic_ids = {name: topic.id for name, topic in topics.items()}
        with kafka_errors(connection):
            consumer = KafkaConsumer(
                **kafka_python_settings(connection),
                group_id=connection.named(self._layout.name) if self._in_group else None,
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                isolation_level="read_committed",
                allow_auto_create_topics=False,
                session_timeout_ms=_SESSION_SECONDS * 1000,
                heartbeat_interval_ms=1000,
                max_poll_interval_ms=self._layout.seconds * 1000,
                max_poll_records=self._layout.batch,
            )
            try:
                if self._in_group:
                    consumer.subscribe(list(topics), listener=assigned)
                else:
                    consumer.assign(
                        [TopicPartition(n, p) for n in topics for p in range(topics[n].partitions)]
                    )
                    assigned.has_changed.set()
                while not self.stopping.is_set():
                    polled = consumer.poll(timeout_ms=500)
                    if assigned.has_changed.is_set():
                        assigned.has_changed.clear()
                        self._seek(consumer)
                    else:
                        self._take(consumer, polled)
                    self._sample_ends(consumer)
                    self._retry.succeed()
                    self.beat()
            finally:
                consumer.close(autocommit=False, timeout_ms=_BRIEF_SECONDS * 1000)

    def _name(self, place: TopicPartition) -> str:
        return f"offset {place.topic} {self._topic_ids[place.topic]} {place.partition}"

    def _seek(self, consumer: KafkaConsumer) -> None:
        """Puts each assigned partition at its first record that the sink does not have."""
        places = sorted(consumer.assignment())
        starts = consumer.beginning_offsets(places) if places else {}
        self._done = {place: self._offset(consumer, place, starts[place]) for place in places}
        for place in places:
            self._note_gap(place, starts[place])
            consumer.seek(place, self._done[place])
        self._commit(consumer, self._done)
        lags = {
            f"{p.topic.rpartition('.')[2]}-{p.partition}": partial(self._lag, p) for p in places
        }
        metrics.watch_lag(self._layout, lags)
        self._set_joined(True)
        if self._in_group:
            log.info("%s has partitions: %d", self._layout.name, len(places))

    def _offset(self, consumer: KafkaConsumer, place: TopicPartition, first: int) -> int:
        if self._keeper:
            offset = self._keeper.offset(self._name(place)) or None
        elif self._in_group:
            offset = consumer.committed(place, timeout_ms=_BRIEF_SECONDS * 1000)
        else:
            offset = self._done.get(place)
        if offset is not None:
            return offset
        if self._keeper and self._hours is None:
            return first
        seconds = NEW_GROUP_SECONDS if self._hours is None else self._hours * 3600
        seconds = min(seconds, _ON_AIR_SECONDS.get(place.topic.rpartition(".")[2], seconds))
        end, since = consumer.end_offsets([place])[place], max(time.time() - seconds, 0)
        found = consumer.offsets_for_times({place: int(since * 1000)})[place]
        return int(found.offset if found else end)

    def _lag(self, place: TopicPartition) -> int:
        return max(self._ends.get(place, 0) - self._done.get(place, 0), 0)

    def _note_gap(self, place: TopicPartition, start: int) -> None:
        if (lost := start - self._done[place]) > 0:
            log.error(
                "%s lost %d records of %s:%d, which Kafka deleted before they were read",
                self._layout.name, lost, *place,
            )  # fmt: skip
            metrics.GAPS.labels(self._layout.name, "retention").inc()
            metrics.EXPIRED.labels(self._layout.name).inc(lost)
            self._done[place] = start

    def _sample_ends(self, consumer: KafkaConsumer) -> None:
        """Also finds a broker that has gone, for which a consumer would wait in silence."""
        if self._done and time.monotonic() - self._sampled > _SAMPLE_SECONDS:
            self._ends = consumer.end_offsets(list(self._done), timeout_ms=_BRIEF_SECONDS * 1000)
            self._sampled = time.monotonic()

    def _take(
        self, consumer: KafkaConsumer, polled: Mapping[TopicPartition, Sequence[Any]]
    ) -> None:
        if not polled:
            return
        name, started, letters = self._layout.name, time.monotonic(), []
        for place, some in polled.items():
            if some[0].offset > self._done[place]:
                self._note_gap(place, consumer.beginning_offsets([place])[place])
        records = [
            Record(r.topic, r.partition, r.offset, r.timestamp, r.key, r.value)
            for some in polled.values()
            for r in some
        ]
        # Alerts come before their story, as they do in a local run.
        for record in sorted(records, key=lambda record: record.timestamp_ms):
            try:
                message = self._decoders[record.topic].decode(record.value or b"")
                if isinstance(message, Segment):
                    self._sink.write_segment(message)
                else:
                    self._sink.write(message)
            except UNREADABLE as error:
                log.warning("%s:%d:%d cannot be read: %s", *record[:3], error)
                letters.append(dead_letter(self._layout, record, "malformed", str(error)))
        if self._in_group and letters:
            self._letters.send(letters)
            metrics.LETTERS.labels(name, "malformed").inc(len(letters))
        reached = {place: some[-1].offset + 1 for place, some in polled.items()}
        if self._keeper:
            self._keeper.keep_offsets({self._name(place): at for place, at in reached.items()})
        if not self._retry.call(partial(self._flush, consumer)):
            return
        self._done |= reached
        self._commit(consumer, reached)
        metrics.PROCESSING.labels(name).observe(time.monotonic() - started)
        metrics.MESSAGES_IN.labels(name).inc(len(records))
        for record in records:
            metrics.LATENCY.labels(name).observe(max(time.time() - record.timestamp_ms / 1000, 0))

    def _flush(self, consumer: KafkaConsumer) -> bool:
        """Whether the sink was flushed. One that is waited for is left at a signal."""
        if self._retry.outage:
            if self.stopping.is_set():
                return False
            with suppress(kafka.KafkaError):
                self._sample_ends(consumer)
        self._sink.flush()
        return True

    def _commit(self, consumer: KafkaConsumer, offsets: Mapping[TopicPartition, int]) -> None:
        """A commit that fails costs only repeated work."""
        if self._in_group and offsets:
            try:
                given = {place: OffsetAndMetadata(at, "", -1) for place, at in offsets.items()}
                consumer.commit(given, timeout_ms=_BRIEF_SECONDS * 1000)
            except (kafka.GroupAuthorizationFailedError, kafka.TopicAuthorizationFailedError):
                raise
            except kafka.KafkaError as error:
                log.debug("%s could not commit: %r", self._layout.name, error)
