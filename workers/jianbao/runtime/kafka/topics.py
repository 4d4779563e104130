"""Creates the topics, and checks that those on the broker fit the layout."""

import asyncio
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from kafka import KafkaAdminClient
from kafka.errors import (
    InvalidConfigurationError,
    PolicyViolationError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    for_code,
)

from jianbao.base.errors import InputError, Outage, ServiceError
from jianbao.runtime.kafka.access import check_access
from jianbao.runtime.kafka.clients import kafka_errors, kafka_python_settings
from jianbao.runtime.kafka.layout import DEFAULT_PARTITIONS, RECORD_BYTES, TOPICS, Topic
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topic_configs import config_warnings

# A busy broker takes a while to make many partitions.
_READY_SECONDS = 60
# A hosted broker may have its own bounds on these. `check_topics` says if its defaults are unsafe.
_NEGOTIABLE = ("segment.bytes", "max.message.bytes", "retention.ms")


@dataclass(frozen=True)
class TopicInfo:
    """A topic on the broker. A topic that is deleted and made again has another `id`."""

    partitions: int
    id: str


@contextmanager
def admin_client(connection: Connection) -> Iterator[KafkaAdminClient]:
    """An admin client. Every command begins here, so this is where a refusal is explained."""
    # On a thread of its own, since the caller's may have an event loop.
    with ThreadPoolExecutor(1) as thread:
        if thread.submit(asyncio.run, check_access(connection)).result():
            raise Outage(
                f"Kafka at {connection.kafka} hung up; unless it is restarting, "
                "check whether that port wants TLS, a certificate or SASL"
            )
    settings = kafka_python_settings(connection)
    with kafka_errors(connection, "Describe"), KafkaAdminClient(**settings) as admin:
        yield admin


def create_topics(
    connection: Connection, partitions: int | None = None, replicas: int | None = None
) -> list[tuple[str, int, bool]]:
    """Creates what is missing. Returns each full name, its partitions, and whether it is new."""
    with admin_client(connection) as admin:
        found = _find(admin, connection)
        present = next((found[t.name].partitions for t in TOPICS if _counts(t, found)), None)
        if partitions and present and partitions != present:
            raise InputError(
                f"the topics already have {present} partitions, and {partitions} would move "
                "channels between them; keep that count, or use another prefix"
            )
        count = present or partitions or DEFAULT_PARTITIONS
        topics = []
        for topic in TOPICS:
            name, wanted = connection.named(topic.name), count if topic.by_channel else 1
            new = topic.name not in found and _create(admin, name, topic, wanted, replicas)
            topics.append((name, wanted, new))
        admin.wait_for_topics([name for name, _, _ in topics], timeout_ms=_READY_SECONDS * 1000)
        _check_partitions(connection, _find(admin, connection))
    return topics


def require_topics(
    connection: Connection, needed: Iterable[Topic] = TOPICS
) -> dict[str, TopicInfo]:
    """The topics on the broker by short name, or an error that says how to get those needed."""
    with admin_client(connection) as admin:
        found = _find(admin, connection)
    for topic in needed:
        if topic.name not in found:
            raise ServiceError(
                f"Kafka at {connection.kafka} has no topic {connection.named(topic.name)}; "
                "run `jianbao topics`, or give this user the right Describe on it"
            )
    _check_partitions(connection, found)
    return found


def check_topics(connection: Connection) -> list[str]:
    """A warning for each topic whose settings would lose speech."""
    with admin_client(connection) as admin:
        return config_warnings(admin, connection)


def _counts(topic: Topic, found: dict[str, TopicInfo]) -> bool:
    return topic.by_channel and topic.name in found


def _create(
    admin: KafkaAdminClient, name: str, topic: Topic, partitions: int, replicas: int | None
) -> bool:
    config = {"max.message.bytes": RECORD_BYTES, **topic.config}
    while True:
        description = {
            "num_partitions": partitions,
            "replication_factor": replicas or -1,
            "configs": {key: str(value) for key, value in config.items()},
        }
        [result] = admin.create_topics({name: description}, raise_errors=False)["topics"]
        if result["error_code"] in (0, TopicAlreadyExistsError.errno):
            return not result["error_code"]
        error = for_code(result["error_code"])
        cause = result.get("error_message") or error.__name__
        if error is TopicAuthorizationFailedError:
            cause = "this user needs the right Create on it"
        refused = [key for key in _NEGOTIABLE if key in cause]
        if error in (InvalidConfigurationError, PolicyViolationError):
            refused.append(_NEGOTIABLE[0])  # a policy need not name the setting
        if not (key := next((key for key in refused if key in config), None)):
            raise ServiceError(f"Kafka would not create {name}: {cause}")
        del config[key]


def _find(admin: KafkaAdminClient, connection: Connection) -> dict[str, TopicInfo]:
    # Asking for every topic cannot make a broker create one by itself.
    listed = {topic["name"]: topic for topic in admin.describe_topics()}
    return {
        topic.name: TopicInfo(len(entry["partitions"]), str(entry.get("topic_id") or ""))
        for topic in TOPICS
        if (entry := listed.get(connection.named(topic.name)))
    }


def _check_partitions(connection: Connection, found: dict[str, TopicInfo]) -> None:
    count = next((found[t.name].partitions for t in TOPICS if _counts(t, found)), None)
    for topic in TOPICS:
        wanted = count if topic.by_channel else 1
        if topic.name in found and found[topic.name].partitions != wanted:
            raise ServiceError(
                f"{connection.named(topic.name)} has {found[topic.name].partitions} partitions, "
                f"and needs {wanted}; delete it and run `jianbao topics`, or use another prefix"
            )
