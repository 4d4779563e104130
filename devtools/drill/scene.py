"""The service under the drill: its workers, the speech going in, and the verdict coming out."""

import json
import random
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import product

from devtools.cluster import STAGES, Cluster, Failure, Worker, until
from devtools.drill.network import Network
from devtools.drill.sinks import WATCHED, Sinks
from devtools.drill.speaker import TICK_SECONDS, Speaker
from devtools.drill.verifier import Breach, Verifier
from devtools.services import LOCAL, Machine

# A small quota has the collection pruned, and a short silence closes stories all through.
_FLAGS = ("--idle-seconds", "5", "--collection-quota", "200")
# Enough for every channel to have sent some sentences, and to hold the next.
_OPEN_SEGMENTS = 8
_TRAPPED = (sys.executable, "-m", "devtools.drill.traps")


class Scene:
    def __init__(
        self,
        cluster: Cluster,
        channels: int,
        seed: int,
        engine: str,
        break_outbox: bool,
        network: Network | None,
    ) -> None:
        self.cluster, self.random, self._network = cluster, random.Random(seed), network
        self.machines = [network.add() if network else LOCAL for _ in range(2)]
        self.counts: Counter[str] = Counter()
        self.recoveries: dict[str, list[float]] = defaultdict(list)
        self.takeovers: dict[str, list[float]] = defaultdict(list)
        self.stops: list[float] = []
        self.verifier = Verifier()
        self.speaker = Speaker(cluster, self.verifier, channels, seed)
        self.workers: list[Worker] = []
        (watch_list := cluster.servers.folder / "watch-list.txt").write_text(WATCHED, "utf-8")
        self._flags = [*_FLAGS, "--engine", engine, "--watch-list", str(watch_list)]
        self.sinks = Sinks(cluster, engine)
        self.sink_counts: dict[str, str] = {}
        self._env = {"DRILL_TRAPS": str(cluster.servers.folder)}
        self._env |= {"DRILL_BREAK_OUTBOX": "1"} if break_outbox else {}
        self._floor, self._quiet, self._over = threading.Lock(), False, threading.Event()
        for machine, stage in product(self.machines, STAGES):
            self.add_worker(stage, machine)
        threads = cluster.enter_context(ThreadPoolExecutor(2))
        cluster.callback(self._over.set)
        self._jobs = [threads.submit(self._listen)]
        self.settle()
        self._jobs.append(threads.submit(self._talk))

    @property
    def network(self) -> Network:
        assert self._network
        return self._network

    def add_worker(self, stage: str, machine: Machine) -> None:
        worker = self.cluster.add_worker(stage, self._flags, _TRAPPED, self._env, machine)
        self.workers.append(worker)

    def pick(self, stage: str) -> Worker:
        return self.random.choice([worker for worker in self.workers if worker.stage == stage])

    def spring_trap(self, worker: Worker, point: str, number: signal.Signals) -> None:
        """Returns once the worker has reached that point, and signalled itself."""
        trap = self.cluster.servers.folder / f"{worker.child.pid}.{point}"
        (draft := trap.with_suffix(".draft")).write_text(number.name)
        draft.rename(trap)
        self.wait(lambda: not trap.exists(), f"{worker.log.stem} to reach the point `{point}`")

    @contextmanager
    def unheard(self) -> Iterator[None]:
        """No recognizer can reach a broker that is down."""
        with self._floor:
            self.speaker.speak_on_all(ending=False)
            self.speaker.disconnect()
            yield
            self.speaker.connect()

    @contextmanager
    def in_mid_story(self) -> Iterator[str]:
        """Pauses the speech once `punctuation` has it all. Gives the stories' start time."""
        with self._floor:
            self.speaker.speak_on_all(ending=True)
            starts = self.verifier.lengths()
            self.wait(lambda: self.verifier.has_out(starts), "every channel to end its story")
            since = datetime.now(UTC).isoformat(timespec="milliseconds")
            for _ in range(_OPEN_SEGMENTS):
                self.speaker.speak_on_all(ending=False)
            ends = self.verifier.lengths()
            self.verifier.at_risk = {name: range(starts[name], ends[name]) for name in ends}

            def is_committed() -> bool:
                commits = self.cluster.committed("punctuation")
                return all(commits.get(n, 0) >= end for n, end in self.speaker.ends.items())

            self.wait(is_committed, "`punctuation` to commit")
            yield since

    def replay(self, since: str) -> None:
        self.cluster.run("replay", "--since", since, *self._flags)

    def wait(self, condition: Callable[[], object], what: str) -> None:
        def checked() -> object:
            for job in self._jobs:
                if job.done():
                    job.result()
            return condition()

        until(checked, what)

    def settle(self) -> None:
        workers = [*self.workers, *self.sinks.workers]
        self.wait(lambda: all(worker.is_ready() for worker in workers), "ready workers")

    def flow(self) -> None:
        """Ends a story on every channel, and waits until they have all come out."""
        with self._floor:
            self.speaker.speak_on_all(ending=True)
            lengths = self.verifier.lengths()
        self.wait(lambda: self.verifier.has_out(lengths), "every channel to flow")

    def recover(self, fault: str, ended: float | None = None) -> None:
        ended = ended or time.monotonic()
        self.flow()
        self.recoveries[fault].append(seconds := time.monotonic() - ended)
        print(f"{fault}: every channel flowed after {seconds:.1f} s", flush=True)
        self.settle()

    def survive(self, fault: str) -> None:
        """Every channel must flow while the fault, which has just begun, still lasts."""
        began = time.monotonic()
        self.flow()
        self.takeovers[fault].append(seconds := time.monotonic() - began)
        print(f"{fault}: every channel flowed after {seconds:.1f} s, with it still so", flush=True)

    def finish(self) -> None:
        """The last stories are left for silence to close."""
        with self._floor:
            self.speaker.speak_on_all(ending=False)
            self._quiet = True
        self.wait(lambda: self.verifier.has_out(self.verifier.lengths()), "the last stories")
        self.settle()
        for worker in self.workers:
            worker.stop()
        self._over.set()
        self._check_topics()
        self.sink_counts = self.sinks.check()
        for worker in self.cluster.workers:
            if "Traceback" in worker.output():
                raise Failure(f"{worker.log.stem} logged a traceback")

    def _check_topics(self) -> None:
        """Reads the stories afresh, now that no more can come."""
        live, self.verifier = self.verifier, Verifier()
        self.verifier.said, self.verifier.at_risk = live.said, live.at_risk
        with _as_failure():
            for record in self.cluster.records("stories"):
                self.verifier.read(record.value)
            self.verifier.check_replay()
        if self.verifier.at_risk and not self.verifier.cut_short:
            raise Failure("the lost checkpoint closed no story")
        letters = [json.loads(record.value) for record in self.cluster.records("dead-letters", 1)]
        self.counts["dead letters"] = len(letters)
        if {(each["partition"], each["offset"]) for each in letters} != self.speaker.unreadable:
            raise Failure("the dead letters are not those of the unreadable records")
        places = [
            (r.partition, json.loads(r.value)["number"]) for r in self.cluster.records("named")
        ]
        self.counts["repeated passages"] = len(places) - len(set(places))

    def _talk(self) -> None:
        while not self._over.wait(TICK_SECONDS):
            with self._floor:
                if not self._quiet:
                    self.speaker.tick()

    def _listen(self) -> None:
        verifier = self.verifier
        with self.cluster.consumer("stories") as consumer, _as_failure():
            while not self._over.is_set():
                for records in consumer.poll(timeout_ms=500).values():
                    for record in records:
                        verifier.read(record.value)


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except Breach as breach:
        raise Failure(str(breach)) from None
