"""Brokers, a Redis and workers of their own, for the drill and the benchmark."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from devtools import services
from jianbao.base.errors import JianbaoError

T = TypeVar("T")

JIANBAO = (sys.executable, "-m", "jianbao")
STAGES = ("punctuation", "pos", "names", "summary")
PATIENCE_SECONDS = 180
# Our own clients give up on a silent broker before the workers do, so as not to slow a recovery.
REQUEST_MS = 5000


class Failure(JianbaoError):
    """The product did not do what the drill or the benchmark waited for."""


def until(condition: Callable[[], T | None], what: str, seconds: float = PATIENCE_SECONDS) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Failure(f"gave up after {seconds:.0f} s of waiting for {what}")
        time.sleep(0.1)
    return value


def own_environment() -> dict[str, str]:
    """The user's settings could point at a real service."""
    return {name: value for name, value in os.environ.items() if not name.startswith("JIANBAO_")}


def memory_of(pid: int, field: str) -> int:
    """Bytes, as Linux counts them: VmRSS is what is resident, and VmHWM its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])


@contextmanager
def workplace(name: str) -> Iterator[tuple[ExitStack, Path]]:
    """Stops what was started, however the run ends. A failure keeps the folder, for its logs."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix=f"jianbao-{name}-"))
    try:
        with ExitStack() as stack:
            yield stack, folder
    except (JianbaoError, KeyboardInterrupt) as error:
        sys.exit(f"FAIL: {str(error) or 'interrupted'}\nThe logs are in {folder}")
    shutil.rmtree(folder)


class Worker(services.Process):
    def __init__(
        self,
        stage: str,
        command: Sequence[str],
        log: Path,
        env: dict[str, str],
        machine: services.Machine,
    ) -> None:
        self.stage, self.machine, self._port = stage, machine, services.free_port()
        probes = ("--metrics-host", machine.host, "--metrics-port", str(self._port))
        super().__init__([*machine.launcher, *command, *probes], log, env)

    @property
    def has_ended(self) -> bool:
        return self.child.poll() is not None

    def is_ready(self) -> bool:
        if self.has_ended:
            raise Failure(f"{self.log.stem} ended unasked:\n{self.output()[-2000:]}")
        with suppress(OSError):
            return bool(self._page("readyz"))
        return False

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series that have these labels."""
        lines = [line for line in self._page("metrics").splitlines() if line.startswith(name)]
        families = text_string_to_metric_families("\n".join(lines))
        samples = [sample for family in families for sample in family.samples]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def memory(self, field: str = "VmRSS") -> int:
        return memory_of(self.child.pid, field)

    def open_files(self) -> int:
        return len([*Path(f"/proc/{self.child.pid}/fd").iterdir()])

    def assignments(self) -> int:
        """How often it has been given partitions."""
        return self.output().count(" has partitions")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _page(self, path: str) -> str:
        return services.get(f"http://{self.machine.host}:{self._port}/{path}").decode()


@dataclass
class Servers:
    folder: Path
    redis: services.Server
    brokers: list[services.Server]

    @classmethod
    def on_loopback(cls, stack: ExitStack, folder: Path, **broker: object) -> Self:
        redis = stack.enter_context(services.redis(folder, services.free_port()))
        kafka = stack.enter_context(services.kafka(folder, services.free_port(), broker))
        return cls(folder, redis, [kafka])

    @property
    def kafka(self) -> list[str]:
        return [broker.address for broker in self.brokers]

    def start_brokers(self, brokers: Sequence[services.Server]) -> None:
        for broker in brokers:
            broker.launch()
        for broker in brokers:
            broker.wait_until_ready()


class Cluster(ExitStack):
    """One set of topics. Its workers are killed when it is left.

    With `release`, the folder of an earlier release's package, all run that until `upgrade`.
    """

    def __init__(
        self, servers: Servers, prefix: str, partitions: int, release: Path | None = None
    ) -> None:
        super().__init__()
        self.servers, self.prefix, self.partitions = servers, prefix, partitions
        self.workers: list[Worker] = []
        self._env = own_environment() | {
            "JIANBAO_KAFKA": ",".join(servers.kafka),
            "JIANBAO_REDIS": f"redis://{servers.redis.address}",
            "JIANBAO_PREFIX": prefix,
        }
        self._env |= {"PYTHONPATH": str(release)} if release else {}
        self.run("topics", "--partitions", str(partitions))

    def upgrade(self) -> None:
        """Commands run today's code from now on, and each worker from its next start."""
        for env in (self._env, *(worker.env for worker in self.workers)):
            assert env
            del env["PYTHONPATH"]

    def run(self, *arguments: str) -> None:
        done = subprocess.run([*JIANBAO, *arguments], env=self._env, capture_output=True, text=True)
        if done.returncode:
            raise Failure(f"`jianbao {arguments[0]}` failed: {done.stderr}")

    def add_worker(
        self,
        stage: str,
        flags: Sequence[str],
        program: Sequence[str] = JIANBAO,
        env: Mapping[str, str] | None = None,
        machine: services.Machine = services.LOCAL,
    ) -> Worker:
        log = self.servers.folder / f"{self.prefix}-{stage}-{len(self.workers)}.log"
        command = [*program, "worker", stage, *flags]
        worker = Worker(stage, command, log, self._env | dict(env or {}), machine)
        worker.start()
        self.callback(worker.kill)
        self.workers.append(worker)
        return worker

    def producer(self, **settings: Any) -> KafkaProducer:
        brokers = self.servers.kafka
        return KafkaProducer(bootstrap_servers=brokers, enable_idempotence=True, **settings)

    def admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(bootstrap_servers=self.servers.kafka)

    def consumer(self, topic: str, partitions: int | None = None) -> KafkaConsumer:
        """From the start, outside any group. Checksums in Python would take the workers' time."""
        consumer = KafkaConsumer(
            bootstrap_servers=self.servers.kafka,
            auto_offset_reset="earliest",
            check_crcs=False,
            request_timeout_ms=REQUEST_MS,
            reconnect_backoff_max_ms=1000,
        )
        numbers = range(partitions or self.partitions)
        consumer.assign([TopicPartition(f"{self.prefix}.{topic}", n) for n in numbers])
        return consumer

    def committed(self, stage: str) -> dict[int, int]:
        group = f"{self.prefix}.{stage}"
        with self.admin() as admin:
            commits = admin.list_group_offsets(group)[group]
        return {place.partition: commit.offset for place, commit in commits.items()}

    def records(self, topic: str, partitions: int | None = None) -> Iterator[Any]:
        """All that the topic holds now."""
        with self.consumer(topic, partitions) as consumer:
            ends = consumer.end_offsets(list(consumer.assignment()))
            while any(consumer.position(place) < end for place, end in ends.items()):
                for records in consumer.poll(timeout_ms=500).values():
                    yield from records
