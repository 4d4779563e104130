"""Reads a topic outside any consumer group, for the commands."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import TypeVar

import msgspec
from kafka import KafkaConsumer, TopicPartition

from jianbao.runtime.kafka.clients import REQUEST_SECONDS, kafka_errors, kafka_python_settings
from jianbao.runtime.kafka.layout import TOPICS, Topic
from jianbao.runtime.kafka.records import UNREADABLE, Record
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topics import require_topics

T = TypeVar("T")

_REMEMBERED_MESSAGES = 100_000


def read_records(
    connection: Connection,
    topic: Topic,
    from_start: bool = True,
    follow: bool = False,
    since: float | None = None,
) -> Iterator[Record]:
    """A topic's records, from the Unix time `since`. Without `follow`, up to its present end."""
    count = require_topics(connection, [topic])[topic.name].partitions
    places = [TopicPartition(connection.named(topic.name), number) for number in range(count)]
    settings = kafka_python_settings(connection) | {
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "allow_auto_create_topics": False,
    }
    with kafka_errors(connection), KafkaConsumer(**settings) as consumer:
        consumer.assign(places)
        ends = consumer.end_offsets(places)
        starts = consumer.beginning_offsets(places) if from_start else ends
        if since is not None:
            found = consumer.offsets_for_times(dict.fromkeys(places, max(int(since * 1000), 0)))
            starts = {place: at.offset if (at := found[place]) else ends[place] for place in places}
        for place, offset in starts.items():
            consumer.seek(place, offset)
        last_heard = time.monotonic()
        while follow or any(consumer.position(place) < ends[place] for place in places):
            for records in consumer.poll(timeout_ms=1000).values():
                for r in records:
                    yield Record(r.topic, r.partition, r.offset, r.timestamp, r.key, r.value)
                last_heard = time.monotonic()
            if not follow and time.monotonic() - last_heard > REQUEST_SECONDS:
                raise TimeoutError


def decoded(
    records: Iterable[Record], kind: type[T], on_error: Callable[[str], None] = lambda _: None
) -> Iterator[tuple[Record, T]]:
    """Each record that holds a message of this kind, with it. The others go to `on_error`."""
    decoder = msgspec.json.Decoder(kind)
    for record in records:
        try:
            yield record, decoder.decode(record.value or b"")
        except UNREADABLE as error:
            place = f"{record.topic}:{record.partition}:{record.offset}"
            on_error(f"{place} is no {kind.__name__.lower()}: {error}")


def follow(
    connection: Connection, kind: type[T], on_error: Callable[[str], None], from_start: bool
) -> Generator[T, None, None]:
    """Each message of a kind once, for ever. A message that was sent twice has the same bytes."""
    topic = next(topic for topic in TOPICS if topic.message is kind)
    records = read_records(connection, topic, from_start, follow=True)
    seen: dict[int, None] = {}
    for record, message in decoded(records, kind, on_error):
        if (fingerprint := hash(record.value)) not in seen:
            seen[fingerprint] = None
            if len(seen) > _REMEMBERED_MESSAGES:
                del seen[next(iter(seen))]
            yield message
