"""A worker process: loads its stages, joins their groups, and ends cleanly on a signal."""

import asyncio
import gc
import logging
import sys
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from redis import ResponseError

from jianbao.base.errors import ServiceError
from jianbao.base.options import Options
from jianbao.base.retry import Retry
from jianbao.base.signals import stop_signals
from jianbao.config.files import open_config
from jianbao.core.pipeline import STAGES
from jianbao.ml import hashing
from jianbao.nlp.collection.store import Collection
from jianbao.runtime.kafka import health, layout, metrics
from jianbao.runtime.kafka.cache import RedisCache
from jianbao.runtime.kafka.checkpoints import Checkpoints
from jianbao.runtime.kafka.clients import async_redis_client, redis_client, redis_errors
from jianbao.runtime.kafka.collection import CollectionFollower
from jianbao.runtime.kafka.consumer import GroupConsumer
from jianbao.runtime.kafka.handlers import Handler, LoadedStage
from jianbao.runtime.kafka.lists import follow_lists
from jianbao.runtime.kafka.process import exit_within, worker_process
from jianbao.runtime.kafka.producer import Producer
from jianbao.runtime.kafka.runner import Runner
from jianbao.runtime.kafka.settings import Connection, WorkerSettings
from jianbao.runtime.kafka.topics import TopicInfo, check_topics, require_topics

log = logging.getLogger(__name__)

_FINISH_SECONDS = 4
_LEAVE_SECONDS = 4
# The event loop gives up Python's lock for each record, and a step then keeps it this long.
_SWITCH_SECONDS = 0.0005


def run_worker(
    stages: Sequence[layout.StageLayout],
    options: Options,
    connection: Connection,
    settings: WorkerSettings,
) -> None:
    with worker_process(stages, settings) as state:
        if hashing.__file__.endswith(".py"):
            log.warning(
                "the inner loops run as Python, slowly; install again where there is a C compiler"
            )
        needs_redis = any(stage.keeps_state for stage in stages)
        topics = Retry("the worker").call(partial(_check_services, connection, needs_redis))
        worker = _Worker(options, connection, settings, topics)
        loaded = [worker.load(stage) for stage in stages]
        follow_lists(connection, loaded[0].files)
        gc.freeze()  # the models and the libraries stay, and need not be searched for garbage
        sys.setswitchinterval(_SWITCH_SECONDS)
        asyncio.run(worker.run(loaded, state))


@dataclass
class _Worker:
    options: Options
    connection: Connection
    settings: WorkerSettings
    topics: dict[str, TopicInfo]

    def __post_init__(self) -> None:
        self._producer = Producer(self.connection)
        self._redis = async_redis_client(self.connection)
        # One thread for every stage: the models and the collection need no locks.
        self._executor = ThreadPoolExecutor(1, "step")
        self._stopping = asyncio.Event()

    def load(self, stage: layout.StageLayout) -> LoadedStage:
        metrics.start_at_zero(stage)
        options, collection = self.options, None
        if layout.COLLECTION in stage.writes:
            collection = Collection(options, RedisCache(self.connection))
        files, idle_seconds = open_config(options), self.settings.idle_seconds
        return LoadedStage(stage, STAGES[stage.name](options), files, collection, idle_seconds)

    async def run(self, stages: Sequence[LoadedStage], state: health.Health) -> None:
        for number in stop_signals():
            asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        runners = [self._runner(loaded) for loaded in stages]
        for runner in runners:
            state.watch(runner.stage, runner.readiness_error)
        steps = [asyncio.create_task(runner.run(self._stopping)) for runner in runners]
        jobs = map(self._inputs, stages, runners)
        inputs = [asyncio.create_task(job) for some in jobs for job in some]
        inputs.append(asyncio.create_task(state.heartbeat(self._executor)))
        signalled = asyncio.create_task(self._stopping.wait())
        ended, _ = await asyncio.wait([*steps, *inputs, signalled], return_when="FIRST_COMPLETED")
        failure = next(filter(None, map(_failure, ended)), None)
        self._stopping.set()
        exit_within(_FINISH_SECONDS + _LEAVE_SECONDS, failure)
        await asyncio.wait(steps, timeout=_FINISH_SECONDS)
        for task in [*steps, *inputs]:
            task.cancel()
        await asyncio.gather(*steps, *inputs, return_exceptions=True)
        closing = [runner.group.close() for runner in runners]
        closing += [self._producer.close(), self._redis.aclose()]
        await asyncio.gather(*closing, return_exceptions=True)
        if failure:
            raise failure
        log.info("stopped")

    def _runner(self, loaded: LoadedStage) -> Runner:
        stage, connection = loaded.layout, self.connection
        return Runner(
            stage,
            partial(Handler, loaded),
            GroupConsumer(connection, stage),
            self._producer,
            Checkpoints(self._redis, connection, stage, self.topics[stage.reads.name].id),
            self._executor,
            self.settings.accept_lost_state,
        )

    def _inputs(self, loaded: LoadedStage, runner: Runner) -> list[Coroutine[Any, Any, None]]:
        group, collection = runner.group, loaded.collection
        if collection is None:
            return [group.run()]
        follower = CollectionFollower(
            self.connection, self.options, collection, group, self._producer, self._executor
        )

        async def join_when_caught_up() -> None:
            await follower.caught_up.wait()
            await group.run()

        return [follower.run(), join_when_caught_up()]


def _check_services(connection: Connection, needs_redis: bool) -> dict[str, TopicInfo]:
    topics = require_topics(connection)
    if needs_redis:
        _check_redis(connection)
    for warning in check_topics(connection):
        log.warning("%s", warning)
    return topics


def _check_redis(connection: Connection) -> None:
    with redis_errors(connection), redis_client(connection) as client:
        client.ping()
        # Hosted servers often refuse CONFIG.
        with suppress(ResponseError):
            config: Any = client.config_get("*")
            durable = (config.get("appendonly"), config.get("appendfsync")) == ("yes", "always")
            if not durable or config.get("maxmemory-policy", "").startswith("allkeys"):
                log.warning(
                    "Redis may lose checkpoints; "
                    "set appendonly yes, appendfsync always and maxmemory-policy volatile-lru"
                )


def _failure(task: "asyncio.Task[Any]") -> BaseException | None:
    if task.cancelled():
        return ServiceError("a Kafka client ended unasked; start the worker again")
    failure = task.exception()
    while isinstance(failure, ExceptionGroup):
        failure = failure.exceptions[0]
    return failure
