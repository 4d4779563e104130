"""Each fault breaks something, mends it, and waits for the channels to flow again."""

import signal
import time
from collections.abc import Callable
from typing import Any

from redis import Redis

from devtools import failover, services
from devtools.cluster import STAGES, Failure, Worker
from devtools.drill.scene import Scene
from devtools.drill.traps import POINTS
from devtools.stand_in import Reply
from jianbao.runtime.kafka.faust_driver import SESSION_SECONDS

STOP_SECONDS = 10
_OUTAGE_SECONDS = 3
_SINK_KILLS = 3
_STATEFUL = ("summary", "punctuation")
# The two points that only the outbox can save come first, so that a short drill has them.
TRAPS = [
    (stage, point)
    for point in sorted(POINTS, key=lambda point: point not in ("saved", "sent"))
    for stage in _STATEFUL
]


def kill(scene: Scene, victims: int, trap: tuple[str, str] | None) -> None:
    """Up to one worker of each stage, since the groups then rebalance at the same time."""
    stages = scene.random.sample(STAGES, len(STAGES))
    if trap:
        stages.remove(trap[0])
        victims -= 1
        _kill_at(scene, scene.pick(trap[0]), trap[1])
    for stage in stages[:victims]:
        time.sleep(scene.random.uniform(0, 0.4))
        _restart(scene, scene.pick(stage))
    scene.recover("SIGKILL")


def _kill_at(scene: Scene, worker: Worker, point: str) -> None:
    if point == "claimed":
        terminate(scene, [worker])
        worker.start()
    scene.spring_trap(worker, point, signal.SIGKILL)
    scene.counts["trapped"] += 1
    _restart(scene, worker)


def _restart(scene: Scene, worker: Worker, count: str = "kills") -> None:
    if worker.kill() != -signal.SIGKILL:
        raise Failure(f"{worker.log.stem} ended unasked:\n{worker.output()[-2000:]}")
    worker.start()
    scene.counts[count] += 1


def terminate(scene: Scene, workers: list[Worker]) -> None:
    started = time.monotonic()
    for worker in workers:
        worker.child.terminate()
    scene.wait(lambda: all(worker.has_ended for worker in workers), "SIGTERM to end the workers")
    scene.stops.append(time.monotonic() - started)
    for worker in workers:
        if worker.child.returncode or not worker.output().endswith("stopped\n"):
            raise Failure(f"{worker.log.stem} did not stop cleanly:\n{worker.output()[-2000:]}")


def freeze(scene: Scene) -> None:
    """Those with a checkpoint freeze with their outbox in hand, and send it when they wake."""
    frozen = [scene.pick(stage) for stage in (*_STATEFUL, "pos", "names")]
    for worker in frozen:
        if worker.stage in _STATEFUL:
            scene.spring_trap(worker, "saved", signal.SIGSTOP)
        else:
            worker.child.send_signal(signal.SIGSTOP)
    time.sleep(SESSION_SECONDS + 1)
    scene.flow()
    for worker in frozen:
        worker.child.send_signal(signal.SIGCONT)
    scene.recover("frozen workers woken")


def scale(scene: Scene) -> None:
    leaving = [scene.pick(stage) for stage in STAGES]
    for worker in leaving:
        scene.add_worker(worker.stage, worker.machine)
    scene.settle()
    scene.recover("workers added")
    terminate(scene, leaving)
    scene.workers = [worker for worker in scene.workers if worker not in leaving]
    scene.recover("workers removed")


def restart_broker(scene: Scene) -> None:
    [broker] = scene.cluster.servers.brokers
    with scene.unheard():
        broker.stop()
        broker.start()
        ended = time.monotonic()
    scene.recover("broker restarted", ended)


def restart_redis(scene: Scene) -> None:
    scene.cluster.servers.redis.kill()
    time.sleep(_OUTAGE_SECONDS)
    scene.cluster.servers.redis.start()
    scene.recover("Redis killed")


def fill_redis(scene: Scene) -> None:
    with _redis(scene) as redis:
        limit = redis.config_get("maxmemory")["maxmemory"]
        redis.config_set("maxmemory", 1)
        time.sleep(_OUTAGE_SECONDS)
        redis.config_set("maxmemory", limit)
    scene.recover("Redis full")


def wipe_cache(scene: Scene) -> None:
    with _redis(scene) as redis:
        pattern = f"{scene.cluster.prefix}:cache:*"
        scene.wait(lambda: redis.keys(pattern), "something in the cache")
        redis.delete(*redis.keys(pattern))
    scene.recover("cache wiped")


def fail_over_redis(scene: Scene) -> None:
    """The old primary stays up as a replica, and the new one at first has too few replicas."""
    servers = scene.cluster.servers
    (folder := servers.folder / "replica").mkdir()
    with services.redis(folder, services.free_port()) as replica:
        failover.follow(replica, servers.redis)
        failover.fail_over(servers.redis, replica)
        with _redis(scene) as redis:
            redis.config_set("min-replicas-to-write", 2)
            time.sleep(_OUTAGE_SECONDS)
            redis.config_set("min-replicas-to-write", 0)
        scene.recover("Redis failed over")


def lose_checkpoints(scene: Scene) -> None:
    """Deletes those of `punctuation`, and follows docs/recovery.md."""
    workers = [worker for worker in scene.workers if worker.stage == "punctuation"]
    with scene.in_mid_story() as since, _redis(scene) as redis:
        redis.delete(*redis.keys(f"{scene.cluster.prefix}:checkpoint:punctuation:*"))
    scene.wait(lambda: all(worker.has_ended for worker in workers), "the workers to see the loss")
    for worker in workers:
        if worker.child.returncode != 1 or "Redis has lost data" not in worker.output():
            raise Failure(f"{worker.log.stem} did not name the loss:\n{worker.output()[-2000:]}")
        worker.command = [*worker.command, "--accept-lost-state"]
        worker.start()
    scene.recover("checkpoints lost")
    terminate(scene, workers)
    for worker in workers:
        worker.command = worker.command[:-1]
        worker.start()
    scene.replay(since)
    scene.settle()


def kill_sinks(scene: Scene) -> None:
    """Each dies with work in hand, as every channel has just ended a story."""
    for _ in range(_SINK_KILLS):
        scene.sinks.webhook.replies += [Reply("", 503)] * 2
        scene.flow()
        for worker in scene.sinks.workers:
            time.sleep(scene.random.uniform(0, 0.1))
            _restart(scene, worker, "sink kills")
        scene.recover("sinks killed")


def restart_postgres(scene: Scene) -> None:
    """It holds the archive and the outbox. Stories must flow while it is down."""
    scene.flow()
    scene.sinks.postgres.kill()
    scene.flow()
    time.sleep(_OUTAGE_SECONDS)
    scene.sinks.postgres.start()
    scene.recover("PostgreSQL killed")


def _redis(scene: Scene) -> Any:
    return Redis(scene.cluster.servers.redis.host, scene.cluster.servers.redis.port)


FAULTS: dict[str, Callable[[Scene], None]] = {
    "freeze": freeze,
    "scale": scale,
    "broker": restart_broker,
    "redis": restart_redis,
    "full": fill_redis,
    "cache": wipe_cache,
    "failover": fail_over_redis,
    "lost": lose_checkpoints,
    "sinks": kill_sinks,
    "postgres": restart_postgres,
}
