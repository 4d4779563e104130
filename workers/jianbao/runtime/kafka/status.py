"""What Kafka and Redis say of the service. One being down does not hide the other."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import OffsetSpec
from msgspec import Struct

from jianbao.base.errors import ServiceError
from jianbao.base.retry import Retry
from jianbao.runtime.kafka import layout
from jianbao.runtime.kafka.checkpoints import CHANNEL_FIELD, checkpoint_key
from jianbao.runtime.kafka.clients import redis_client, redis_errors
from jianbao.runtime.kafka.documents import held_documents
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topic_configs import config_warnings
from jianbao.runtime.kafka.topics import admin_client, require_topics

_COORDINATOR_TRIES = 20
_NO_COORDINATOR = (
    errors.CoordinatorNotAvailableError,
    errors.CoordinatorLoadInProgressError,
    errors.NotCoordinatorError,
)


class StageStatus(Struct):
    name: str
    workers: int
    lag: int


class Status(Struct):
    """The service's figures. One is None where its server did not answer; `problems` says why.

    `warnings` are of settings under which the service runs, but could lose speech.
    """

    kafka: str
    redis: str
    brokers: int | None = None
    redis_bytes: int | None = None
    stages: list[StageStatus] = []
    sinks: list[StageStatus] = []
    open_channels: int | None = None
    collection: dict[str, int] | None = None
    dead_letters: int | None = None
    problems: list[str] = []
    warnings: list[str] = []


def read_status(connection: Connection) -> Status:
    status = Status(connection.kafka, connection.redis_address)
    for read in (_read_kafka, _read_redis):
        try:
            read(connection, status)
        except ServiceError as error:
            status.problems.append(str(error))
    return status


def _read_kafka(connection: Connection, status: Status) -> None:
    with admin_client(connection) as admin:
        status.brokers = len(admin.describe_cluster()["brokers"])
        counts = {name: topic.partitions for name, topic in require_topics(connection).items()}
        status.warnings += config_warnings(admin, connection)

        def read_group(name: str, topics: Iterable[layout.Topic]) -> StageStatus:
            commits = _commits(admin, group := connection.named(name))
            lag = sum(
                end - max(start, commits[place].offset if place in commits else 0)
                for t in topics
                for place, start, end in _spans(
                    admin, connection.named(t.name), counts.get(t.name, 0)
                )
            )
            members = admin.describe_groups([group])[group]["members"]
            return StageStatus(name, len(members), lag)

        status.stages = [read_group(stage.name, [stage.reads]) for stage in layout.STAGES]
        for sink in layout.SINKS:
            with suppress(errors.GroupAuthorizationFailedError, errors.GroupIdNotFoundError):
                if _commits(admin, connection.named(sink.name)):
                    status.sinks.append(read_group(sink.name, sink.reads))
        letters = _spans(admin, connection.named(layout.DEAD_LETTERS.name), 1)
        status.dead_letters = sum(end - start for _, start, end in letters)
    kinds = Counter(document.kind for document in held_documents(connection).values())
    status.collection = {"story": kinds["story"], "news": kinds["news"]}


def _commits(admin: KafkaAdminClient, group: str) -> Any:
    # A new broker sets up its group coordinator only when it is first asked for one.
    retry = Retry("the status", longest=0.5)
    ask = partial(admin.list_group_offsets, group)
    return retry.call(ask, on=_NO_COORDINATOR, tries=_COORDINATOR_TRIES)[group]


def _spans(admin: KafkaAdminClient, name: str, count: int) -> list[tuple[TopicPartition, int, int]]:
    places = [TopicPartition(name, number) for number in range(count)]
    starts = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.EARLIEST))
    ends = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST))
    return [(place, starts[place].offset, ends[place].offset) for place in places]


def _read_redis(connection: Connection, status: Status) -> None:
    with redis_errors(connection), redis_client(connection) as client:
        info: Any = client.info()
        status.redis_bytes = info["used_memory"]
        if info.get("role") == "slave":
            status.problems.append(
                f"Redis at {status.redis} is a replica; point JIANBAO_REDIS at the primary"
            )
        keys = set(client.scan_iter(checkpoint_key(connection, layout.PUNCTUATION, "*"), 10_000))
        fields: list[Any] = [client.hkeys(key) for key in keys]
        mark = CHANNEL_FIELD.encode()
        status.open_channels = sum(name.startswith(mark) for names in fields for name in names)
