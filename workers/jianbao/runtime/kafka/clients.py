"""The one place that says how to reach Kafka and Redis, and that explains their failures."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiokafka.errors
import kafka.errors
import redis
import redis.asyncio
from aiokafka.consumer.fetcher import OffsetResetStrategy
from redis.exceptions import MasterDownError

from jianbao.base.errors import InputError, Outage, ServiceError
from jianbao.runtime.kafka.access import certificate_fault, security_settings, tls_context
from jianbao.runtime.kafka.settings import Connection

REQUEST_SECONDS = 10
_CONNECT_SECONDS = 3
# Otherwise each stage in turn learns of a lost broker only by waiting for it.
_METADATA_SECONDS = 3
OLDEST_REDIS = "6.2"
# A failover, a full disk, or another client's long script. Before Redis 7, the code of an error
# in a script comes in the middle of the message.
_NO_WRITES = re.compile(
    r"(^|: -)(READONLY|MASTERDOWN|NOREPLICAS|UNBLOCKED|MISCONF|BUSY)\b|^WAIT cannot be used"
)


def aiokafka_settings(connection: Connection) -> dict[str, Any]:
    """The settings of the workers' clients, Faust's among them."""
    return {
        "bootstrap_servers": connection.brokers,
        "client_id": connection.prefix,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "metadata_max_age_ms": _METADATA_SECONDS * 1000,
        **security_settings(connection),
    }


def kafka_python_settings(connection: Connection) -> dict[str, Any]:
    """The settings of the commands' clients."""
    return aiokafka_settings(connection) | {
        "bootstrap_timeout_ms": _CONNECT_SECONDS * 1000,
        "reconnect_backoff_max_ms": 2000,
    }


class Consumer(aiokafka.AIOKafkaConsumer):  # type: ignore[misc]
    """A worker's consumer. It skips aborted transactions, and can be stopped in an outage."""

    def __init__(self, connection: Connection, **settings: Any) -> None:
        super().__init__(
            **aiokafka_settings(connection),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            **settings,
        )
        # Where each partition began when its position was last reset, which aiokafka only logs.
        self.log_starts: dict[int, int] = {}

    async def start(self) -> None:
        await super().start()
        look_up = self._fetcher._proc_offset_request

        async def noting_starts(node: int, asked: dict[str, list[tuple[int, int]]]) -> Any:
            found = await look_up(node, asked)
            for place, (offset, _) in found.items():
                if (place.partition, OffsetResetStrategy.EARLIEST) in asked[place.topic]:
                    self.log_starts[place.partition] = offset
            return found

        self._fetcher._proc_offset_request = noting_starts

    @property
    def group_error(self) -> Exception | None:
        """What stopped the group's coordinator. It waits for a call that Faust never makes."""
        return getattr(self._coordinator, "_pending_exception", None)

    async def stop(self) -> None:
        # aiokafka lets out the cancellation of a fetch that was waiting to try again.
        stopping = asyncio.ensure_future(super().stop())
        await asyncio.gather(stopping, return_exceptions=True)
        await self._client.close()


def redis_client(connection: Connection, seconds: float = _CONNECT_SECONDS) -> redis.Redis:
    with _redis_url_errors():
        settings = _redis_settings(connection, seconds)
        client: redis.Redis = redis.Redis.from_url(connection.redis, **settings)
    return client


def async_redis_client(connection: Connection) -> redis.asyncio.Redis:
    with _redis_url_errors():
        pool = redis.asyncio.BlockingConnectionPool.from_url(
            connection.redis, **_redis_settings(connection, REQUEST_SECONDS)
        )
    return redis.asyncio.Redis.from_pool(pool)


def _redis_settings(connection: Connection, seconds: float) -> dict[str, Any]:
    # A client made from a URL repeats no command, which the checkpoints rely on.
    settings: dict[str, Any] = {
        "socket_timeout": seconds,
        "socket_connect_timeout": min(seconds, _CONNECT_SECONDS),
        "password": connection.redis_password,
    }
    if connection.redis_ca:
        tls_context(connection.redis_ca)  # Redis would report a bad file as an outage
        settings["ssl_ca_certs"] = str(connection.redis_ca)
    return settings


@contextmanager
def _redis_url_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"the Redis URL cannot be used: {error}") from None


@contextmanager
def kafka_errors(connection: Connection, right: str = "Read") -> Iterator[None]:
    """Explains Kafka's errors. `right` is the operation that an ACL must allow the caller."""
    try:
        yield
    except _GROUP_DENIED as error:
        raise _denial(connection, right, "group", error) from error
    except _TOPIC_DENIED as error:
        raise _denial(connection, right, "topic", error) from error
    except kafka.errors.MessageSizeTooLargeError as error:
        raise ServiceError(
            f"Kafka at {connection.kafka} refused a record as too large for its topic; "
            "`jianbao topics` prints the command that raises the limit"
        ) from error
    except (kafka.errors.KafkaError, aiokafka.errors.KafkaError, TimeoutError) as error:
        where = f"Kafka at {connection.kafka}"
        cause = str(error) or type(error).__name__
        if getattr(error, "retriable", False) or isinstance(error, _PASSING):
            raise Outage(
                f"{where} does not answer ({cause}); start it, or set JIANBAO_KAFKA"
            ) from error
        raise ServiceError(f"{where} refused a request ({cause})") from error


def _denial(connection: Connection, right: str, kind: str, error: Exception) -> ServiceError:
    # The clients name the resource in some errors, each in its own way, and in others not at all.
    named = re.search(rf"(?<![\w.-]){re.escape(connection.named(''))}[\w-]+", repr(error.args))
    what = f"the {kind} {named[0]}" if named else f"a {kind} of {connection.prefix}"
    resource = named[0] if named else f"{connection.named('')} --resource-pattern-type prefixed"
    return ServiceError(
        f"Kafka at {connection.kafka} denies this user the right {right} on {what}; grant it with "
        f"`kafka-acls.sh --bootstrap-server {','.join(connection.brokers)} --add --allow-principal "
        f"User:{connection.kafka_user or 'NAME'} --operation {right} --{kind} {resource}`"
    )


_GROUP_DENIED = (
    kafka.errors.GroupAuthorizationFailedError,
    aiokafka.errors.GroupAuthorizationFailedError,
)
_TOPIC_DENIED = (
    kafka.errors.TopicAuthorizationFailedError,
    aiokafka.errors.TopicAuthorizationFailedError,
)
_PASSING = (
    TimeoutError,
    kafka.errors.KafkaTimeoutError,
    aiokafka.errors.KafkaTimeoutError,
    aiokafka.errors.KafkaConnectionError,
    aiokafka.errors.KafkaUnavailableError,
)


@contextmanager
def redis_errors(connection: Connection) -> Iterator[None]:
    where = f"Redis at {connection.redis_address}"
    try:
        yield
    except redis.AuthenticationError as error:
        raise ServiceError(
            f"{where} refused the password; check JIANBAO_REDIS and JIANBAO_REDIS_PASSWORD"
        ) from error
    except (redis.ConnectionError, redis.TimeoutError) as error:
        if fault := certificate_fault(error):
            raise ServiceError(f"{where} {fault}; check JIANBAO_REDIS_CA") from error
        raise Outage(
            f"{where} does not answer ({error}); start it, or set JIANBAO_REDIS"
        ) from error
    except redis.RedisError as error:
        cause = str(error)
        if isinstance(error, redis.OutOfMemoryError) or ": -OOM " in cause:
            raise Outage(f"{where} is full; raise its maxmemory") from error
        if isinstance(error, redis.ReadOnlyError | MasterDownError) or _NO_WRITES.search(cause):
            raise Outage(f"{where} takes no writes for now ({cause})") from error
        if re.match("unknown command .HELLO", cause):
            raise ServiceError(f"{where} is too old; use {OLDEST_REDIS} or later") from error
        raise ServiceError(f"{where} refused a request ({cause})") from error
