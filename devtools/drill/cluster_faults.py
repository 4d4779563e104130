"""Three brokers, a Redis and two groups of workers, each on a machine, and their faults."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from devtools import services
from devtools.cluster import Servers
from devtools.drill.network import Network
from devtools.drill.scene import Scene

_BROKERS = 3
# Past every client's time limit for a request.
_OUTAGE_SECONDS = 20


def start_servers(stack: ExitStack, folder: Path, network: Network) -> Servers:
    # Nothing but the drill can reach this network.
    unprotected = ["--protected-mode", "no"]
    redis = services.redis(folder, services.free_port(), unprotected, machine=network.add())
    brokers = services.kafka_cluster(folder, [network.add() for _ in range(_BROKERS)])
    servers = Servers(folder, stack.enter_context(redis), brokers)
    servers.start_brokers(brokers)
    for broker in brokers:
        stack.callback(broker.kill)
    return servers


def _partitions(scene: Scene) -> list[Any]:
    with scene.cluster.admin() as admin:
        return [each for topic in admin.describe_topics() for each in topic["partitions"]]


def _leader(scene: Scene) -> services.Server:
    """That of one partition of `sentences`, which `punctuation` writes and `pos` reads."""
    with scene.cluster.admin() as admin:
        [topic] = admin.describe_topics([f"{scene.cluster.prefix}.sentences"])
    number: int = scene.random.choice(topic["partitions"])["leader_id"]
    return scene.cluster.servers.brokers[number]


def _wait_for_replicas(scene: Scene) -> None:
    def are_in_step() -> bool:
        time.sleep(1)
        return all(len(each["isr_nodes"]) == _BROKERS for each in _partitions(scene))

    scene.wait(are_in_step, "every replica to catch up")


def _machines(scene: Scene, *servers: services.Server) -> list[services.Machine]:
    return [scene.network.at(server.host) for server in servers]


def kill_leader(scene: Scene) -> None:
    (leader := _leader(scene)).kill()
    scene.survive("a leader killed")
    leader.start()
    _wait_for_replicas(scene)
    scene.recover("the leader back")


def kill_two_brokers(scene: Scene) -> None:
    """The one that is left takes no write, and has no controller."""
    servers = scene.cluster.servers
    with scene.unheard():
        for broker in (victims := scene.random.sample(servers.brokers, 2)):
            broker.kill()
        time.sleep(_OUTAGE_SECONDS)
        servers.start_brokers(victims)
        ended = time.monotonic()
    scene.recover("two brokers back", ended)
    _wait_for_replicas(scene)


def cut_off_workers(scene: Scene) -> None:
    """One machine's workers lose Redis, and then Kafka. The other's must take their partitions."""
    servers, victims = scene.cluster.servers, [scene.random.choice(scene.machines)]
    for name, lost in (("Redis", [servers.redis]), ("Kafka", servers.brokers)):
        with scene.network.parted(victims, _machines(scene, *lost)):
            scene.survive(f"workers cut from {name}")
            time.sleep(_OUTAGE_SECONDS)
        scene.recover("cut workers back")
        scene.recover("cut workers joined")


def drop_packets(scene: Scene) -> None:
    """A leader, and then Redis, hears and says nothing. No connection is reset."""
    with scene.network.parted(_machines(scene, _leader(scene))):
        scene.survive("a leader silent")
    _wait_for_replicas(scene)
    scene.recover("the leader back")
    with scene.network.parted(_machines(scene, scene.cluster.servers.redis)):
        time.sleep(_OUTAGE_SECONDS)
    scene.recover("Redis heard again")


def restart_brokers(scene: Scene) -> None:
    for broker in scene.cluster.servers.brokers:
        broker.stop()
        scene.recover("brokers restarted")
        broker.start()
        _wait_for_replicas(scene)


FAULTS: dict[str, Callable[[Scene], None]] = {
    "leader": kill_leader,
    "majority": kill_two_brokers,
    "cut": cut_off_workers,
    "silence": drop_packets,
    "rolling": restart_brokers,
}
