"""Plans the faults from a seed, runs them, and prints the counts."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import zip_longest

from devtools.cluster import STAGES, Cluster, Failure, Servers, workplace
from devtools.drill import cluster_faults, faults
from devtools.drill.network import Network, enter_own_network
from devtools.drill.scene import Scene
from devtools.drill.upgrade import upgrade
from devtools.releases import installed_release

_PARTITIONS = 4
_FAULTS = faults.FAULTS | cluster_faults.FAULTS
# They take one broker, or move Redis's port on loopback.
_ONLY_ON_LOOPBACK = {"broker", "failover"}
# A broker is missed after 9 s, and a client waits 10 s for each request that it sends there.
_TAKEOVER_SECONDS = 60


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("make drill", description="Give these in ARGS.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--channels", type=int, default=50, help="10 or more")
    parser.add_argument("--kills", type=int, default=100, help="48 or more spring every trap")
    parser.add_argument("--faults", nargs="*", choices=_FAULTS)
    parser.add_argument("--cluster", action="store_true", help="three brokers, in namespaces")
    parser.add_argument("--upgrade-from", metavar="COMMIT", help="begins with that release")
    parser.add_argument("--engine", default="classic", help="classic starts more quickly")
    parser.add_argument("--recovery-seconds", type=float, default=20)
    parser.add_argument("--break-outbox", action="store_true", help="shows that the drill can fail")
    given = parser.parse_args()
    if given.faults is None:
        given.faults = list(cluster_faults.FAULTS if given.cluster else faults.FAULTS)
    unfit = _ONLY_ON_LOOPBACK if given.cluster else cluster_faults.FAULTS.keys()
    if wrong := sorted(unfit & set(given.faults)):
        parser.error(f"{wrong[0]} runs only {'without' if given.cluster else 'with'} --cluster")
    return given


def _plan(kills: int, others: list[str]) -> list[Callable[[Scene], None]]:
    rounds = [min(len(STAGES), left) for left in range(kills, 0, -len(STAGES))]
    trapped = zip_longest(rounds, faults.TRAPS[: len(rounds)])
    plan = [partial(faults.kill, victims=victims, trap=trap) for victims, trap in trapped]
    return [*plan, *(_FAULTS[name] for name in dict.fromkeys(others))]


def _report(scene: Scene) -> None:
    said, counts, verifier = scene.speaker.counts, scene.counts, scene.verifier
    skipped = sum(map(len, verifier.skipped.values()))
    spoken, out = sum(verifier.lengths().values()), sum(verifier.out.values()) - skipped
    rows = {
        "segments": f"{said['segments']:,}, and {said['sent twice']:,} of them again",
        "transactions": f"{said['committed']:,} committed, {said['aborted']:,} aborted",
        "unreadable records": f"{len(scene.speaker.unreadable):,}",
        "dead letters": f"{counts['dead letters']:,}",
        "kills": f"{counts['kills']}, with {counts['trapped']} between two steps of a checkpoint",
        "characters": f"{spoken:,} said, {out:,} out once and in order",
        "stories": f"{len(verifier.stories):,}, and {verifier.duplicates:,} identical duplicates",
        "repeated passages": f"{counts['repeated passages']:,} dropped by `summary`",
        "sink kills": f"{counts['sink kills']}",
        **scene.sink_counts,
    }
    if verifier.at_risk:
        rows["after the loss"] = (
            f"{verifier.cut_short:,} stories cut short, {skipped:,} characters out only by replay"
        )
    if scene.stops:
        rows["slowest SIGTERM"] = f"{max(scene.stops):.1f} s"
    for fault, times in scene.recoveries.items():
        rows[fault] = f"flowing again within {max(times):.1f} s"
    for fault, times in scene.takeovers.items():
        rows[fault] = f"flowing meanwhile within {max(times):.1f} s"
    print("", *(f"{label:24}{value}" for label, value in rows.items()), sep="\n")


def main() -> None:
    given, started = _arguments(), time.monotonic()
    release = installed_release(given.upgrade_from) if given.upgrade_from else None
    if given.cluster and (cause := enter_own_network()):
        print(f"SKIPPED: the cluster needs Linux's network namespaces, and root ({cause})")
        return
    with workplace("drill") as (stack, folder):
        print(f"Drill: seed {given.seed}, {given.channels} channels, {given.engine}", flush=True)
        if network := stack.enter_context(Network()) if given.cluster else None:
            servers = cluster_faults.start_servers(stack, folder, network)
        else:
            servers = Servers.on_loopback(stack, folder)
        cluster = stack.enter_context(Cluster(servers, "drill", _PARTITIONS, release))
        scene = Scene(
            cluster, given.channels, given.seed, given.engine, given.break_outbox, network
        )
        plan = _plan(given.kills, given.faults)
        scene.random.shuffle(plan)
        scene.flow()
        for fault in [upgrade] * bool(release) + plan:
            fault(scene)
        scene.finish()
        _report(scene)
        for name, times in scene.recoveries.items():
            if max(times) > given.recovery_seconds:
                raise Failure(f"{name}: recovery took over {given.recovery_seconds:g} s")
        for name, times in scene.takeovers.items():
            if max(times) > _TAKEOVER_SECONDS:
                raise Failure(f"{name}: the rest took over {_TAKEOVER_SECONDS} s to take its work")
        if max(scene.stops, default=0) > faults.STOP_SECONDS:
            raise Failure(f"SIGTERM took over {faults.STOP_SECONDS} s to end a worker")
    print(f"PASS, in {(time.monotonic() - started) / 60:.1f} minutes")


main()
