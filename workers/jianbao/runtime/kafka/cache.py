"""The collection's cache in Redis. Whatever goes wrong there is only a miss."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import cast

from redis import RedisError

from jianbao.nlp.collection.cache import Kind
from jianbao.runtime.kafka import metrics
from jianbao.runtime.kafka.clients import redis_client
from jianbao.runtime.kafka.settings import Connection

log = logging.getLogger(__name__)

# Every key expires, so volatile-lru evicts these and never a checkpoint.
_LIFE_SECONDS: dict[Kind, int] = {"statistics": 86_400, "retrieved": 600}
_TIMEOUT_SECONDS = 1


class RedisCache:
    """The cache in Redis. After a failure it rests, so that no step waits for every sentence."""

    def __init__(self, connection: Connection, rest_seconds: float = 5) -> None:
        self._client = redis_client(connection, _TIMEOUT_SECONDS)
        self._prefix = connection.prefix
        self._rest_seconds = rest_seconds
        self._resting_until = 0.0
        for kind in _LIFE_SECONDS:
            metrics.CACHE_HITS.labels(kind)
            metrics.CACHE_MISSES.labels(kind)

    def get(self, kind: Kind, keys: Sequence[str]) -> list[bytes | None]:
        values: list[bytes | None] = [None] * len(keys)
        if keys and time.monotonic() >= self._resting_until:
            try:
                found = self._client.mget([self._key(kind, key) for key in keys])
                values = cast(list[bytes | None], found)
            except RedisError as error:
                self._rest(error)
        misses = values.count(None)
        metrics.CACHE_HITS.labels(kind).inc(len(keys) - misses)
        metrics.CACHE_MISSES.labels(kind).inc(misses)
        return values

    def put(self, kind: Kind, entries: Mapping[str, bytes]) -> None:
        if time.monotonic() < self._resting_until:
            return
        pipeline = self._client.pipeline(transaction=False)
        for key, value in entries.items():
            pipeline.set(self._key(kind, key), value, ex=_LIFE_SECONDS[kind])
        try:
            pipeline.execute()
        except RedisError as error:
            self._rest(error)

    def delete(self, kind: Kind, keys: Sequence[str]) -> None:
        if time.monotonic() >= self._resting_until:
            try:
                self._client.delete(*(self._key(kind, key) for key in keys))
            except RedisError as error:
                self._rest(error)

    def _key(self, kind: Kind, key: str) -> str:
        return f"{self._prefix}:cache:{kind}:{key}"

    def _rest(self, error: RedisError) -> None:
        log.debug("the cache failed: %s", type(error).__name__)
        metrics.CACHE_ERRORS.inc()
        self._client.connection_pool.disconnect()  # after a failover, it leads to a replica
        self._resting_until = time.monotonic() + self._rest_seconds
