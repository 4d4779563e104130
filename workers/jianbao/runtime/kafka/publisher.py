"""Writes messages to their topic, for the commands, the page and the sinks."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

import msgspec
from kafka import KafkaProducer

from jianbao.runtime.kafka.clients import kafka_errors, kafka_python_settings
from jianbao.runtime.kafka.layout import RECORD_BYTES, Topic
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topics import require_topics

# The client's buffer has no limit of its own.
_UNCONFIRMED_RECORDS = 1000
_COMMAND_SECONDS = 120

Partitioner = Callable[[Any], int | None]


class Publisher:
    """Stays connected between sends, which any thread may make. A send waits up to `seconds`."""

    def __init__(self, connection: Connection, topic: Topic, seconds: int = 20) -> None:
        self._connection, self._topic, self._seconds = connection, topic, seconds
        self._producer: KafkaProducer | None = None
        self._lock, self.sent = threading.Lock(), 0

    def send(
        self, messages: Iterable[msgspec.Struct], partition: Partitioner = lambda message: None
    ) -> None:
        """Sends each as it comes, and returns once Kafka has accepted them all."""
        with self._lock, kafka_errors(self._connection, "Write"):
            self._producer = producer = self._producer or self._connect()
            try:
                self._send(producer, messages, partition)
            except BaseException:
                # What it still holds must not arrive after the caller has sent it again.
                self.close()
                raise

    def close(self) -> None:
        if self._producer:
            self._producer.close(timeout=0)
            self._producer = None

    def _connect(self) -> KafkaProducer:
        require_topics(self._connection, [self._topic])
        return KafkaProducer(
            **kafka_python_settings(self._connection),
            acks="all",
            enable_idempotence=True,
            max_request_size=RECORD_BYTES,
            allow_auto_create_topics=False,
            delivery_timeout_ms=self._seconds * 1000,
            max_block_ms=self._seconds * 1000,
        )

    def _send(
        self, producer: KafkaProducer, messages: Iterable[msgspec.Struct], partition: Partitioner
    ) -> None:
        name = self._connection.named(self._topic.name)
        unconfirmed: deque[Any] = deque()
        try:
            for message in messages:
                value, key = msgspec.json.encode(message), self._topic.key(message)
                unconfirmed.append(producer.send(name, value, key, partition=partition(message)))
                self.sent += 1
                while len(unconfirmed) > _UNCONFIRMED_RECORDS or (
                    unconfirmed and unconfirmed[0].is_done
                ):
                    unconfirmed.popleft().get(2 * self._seconds)
        finally:
            # What was read before an input failed is still delivered.
            for future in unconfirmed:
                future.get(2 * self._seconds)


def publish(
    connection: Connection,
    topic: Topic,
    messages: Iterable[msgspec.Struct],
    partition: Partitioner = lambda message: None,
) -> int:
    """A command's one send, which outlasts the restart of a broker. Returns the count."""
    with closing(Publisher(connection, topic, _COMMAND_SECONDS)) as publisher:
        publisher.send(messages, partition)
    return publisher.sent
