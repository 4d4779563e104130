"""Runs writing scripts on Redis's primary, and finds the new one after a failover."""

import time
from collections.abc import Sequence
from math import inf
from typing import Any
from weakref import WeakSet

import redis.asyncio
from redis.commands.core import AsyncScript

from jianbao.base.errors import Outage
from jianbao.runtime.kafka.clients import redis_errors
from jianbao.runtime.kafka.settings import Connection

_REPLICA_WAIT_MS = 2000
# Longer than one request may take, and than a restart of Redis.
_CUT_OFF_SECONDS = 12


class Primary:
    def __init__(self, client: redis.asyncio.Redis, connection: Connection) -> None:
        self._client, self._connection = client, connection
        # Sockets opened since the last outage. An older one may lead to what is now a replica.
        self._current: WeakSet[object] = WeakSet()
        self._unanswered_since = inf

    @property
    def is_out_of_reach(self) -> bool:
        """Whether it has long given no answer at all. Another worker may still reach it."""
        return time.monotonic() - self._unanswered_since > _CUT_OFF_SECONDS

    async def ping(self) -> None:
        with redis_errors(self._connection):
            await self._client.ping()
        self._unanswered_since = inf

    async def run(
        self, script: AsyncScript, key: str, arguments: Sequence[bytes | str | int] = ()
    ) -> Any:
        """The script's result, once as many replicas as the settings ask for have its writes."""
        wanted, asked = self._connection.redis_replicas, time.monotonic()
        try:
            with redis_errors(self._connection):
                # WAIT speaks only for its own connection's writes.
                async with self._client.client() as link:
                    if link.connection and link.connection not in self._current:
                        await link.connection.disconnect()
                        self._current.add(link.connection)
                    result = await script([key], arguments, link)
                    copies = await link.wait(wanted, _REPLICA_WAIT_MS) if wanted else 0
            self._unanswered_since = inf
            if copies < wanted:
                raise Outage(
                    f"Redis at {self._connection.redis_address} has {copies} replicas in step, "
                    f"and --redis-replicas asks for {wanted}"
                )
        except Outage as outage:
            self._current.clear()
            is_silent = isinstance(outage.__cause__, redis.ConnectionError | redis.TimeoutError)
            self._unanswered_since = min(self._unanswered_since, asked) if is_silent else inf
            raise
        return result
