"""Kafka, Redis, PostgreSQL, Prometheus and llama.cpp as child processes, on loopback by default."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

import psycopg

from jianbao.base.errors import ServiceError
from jianbao.runtime.kafka.clients import redis_client, redis_errors
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.topics import admin_client

ROOT = Path(__file__).parent.parent
JARS = ROOT / ".services" / "kafka"
OTHER_REDIS = {
    "oldest": JARS.with_name("oldest-redis") / "bin" / "redis-server",
    "valkey": JARS.with_name("valkey") / "bin" / "valkey-server",
}
HOST = "127.0.0.1"
LLAMA_KEY = "key-of-the-test-server"
_START_SECONDS = 120
_STOP_SECONDS = 15
# Each process starts far from the others.
_PORTS = count(os.getpid() * 4_999)


class MissingProgram(ServiceError):
    """Something that has to be installed first."""


class Machine(NamedTuple):
    """Where a process runs. `launcher` goes before its command."""

    host: str
    launcher: tuple[str, ...] = ()


LOCAL = Machine(HOST)


def free_port() -> int:
    """A port below those that the system hands out, so it stays free while its server is down."""
    while True:
        port = 10_000 + next(_PORTS) % 22_000
        with suppress(OSError), socket.create_server((HOST, port)):
            return port


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise MissingProgram(f"{name} is not installed; run `make services`")


def speech_model(name: str) -> Path:
    folder = JARS.with_name(f"whisper-{name}")
    if not (folder / "tokenizer.json").exists():
        raise MissingProgram(f"whisper-{name} is missing; run devtools/install-speech-model {name}")
    return folder


class Process:
    """A child with its output in a log. It can be stopped and started again."""

    def __init__(
        self, command: Sequence[str], log: Path, env: dict[str, str] | None = None
    ) -> None:
        self.command = command
        self.log = log
        self.env = env
        self.user: str | None = None

    def start(self) -> None:
        with self.log.open("ab") as log:
            # In its own session, Ctrl-C does not reach it before its turn to stop.
            self.child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                start_new_session=True,
                user=self.user,
            )

    def stop(self) -> int:
        self.child.terminate()
        with suppress(subprocess.TimeoutExpired):
            return self.child.wait(_STOP_SECONDS)
        return self.kill()

    def kill(self) -> int:
        self.child.kill()
        return self.child.wait()

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Server(Process):
    """`start` returns once `probe` has stopped raising."""

    def __init__(
        self,
        command: Sequence[str],
        log: Path,
        port: int,
        probe: Callable[[], object],
        machine: Machine = LOCAL,
    ) -> None:
        super().__init__([*machine.launcher, *command], log)
        self.host, self.port = machine.host, port
        self.address = f"{self.host}:{port}"
        self._probe = probe

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def launch(self) -> None:
        """Starts it, and does not wait: a broker is ready only once most of the others run."""
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            raise ServiceError(
                f"{self.log.stem} cannot listen on {self.address} ({error.strerror}); stop what "
                f"is there, or give another port in JIANBAO_{self.log.stem.upper()}"
            ) from None
        super().start()

    def wait_until_ready(self) -> None:
        try:
            self._poll()
        except BaseException:
            self.kill()
            raise

    def _poll(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.child.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, ServiceError):
                socket.create_connection((self.host, self.port), 1).close()
                self._probe()
                return
            time.sleep(0.1)
        raise ServiceError(f"{self.log.stem} did not start:\n{self.output()[-2000:]}")


def kafka(
    folder: Path, port: int, more: Mapping[str, object] | None = None, scram: Sequence[str] = ()
) -> Server:
    """`more` are broker settings, whose `listeners` are added. `scram` are users to create."""
    controller = f"{HOST}:{free_port()}"
    more = dict(more or {})
    listeners = f"PLAINTEXT://{HOST}:{port},CONTROLLER://{controller}"
    if "listeners" in more:
        listeners += f",{more.pop('listeners')}"
    settings = {"node.id": 1, "controller.quorum.bootstrap.servers": controller, **more}
    formatting = ["--standalone", *(f"--add-scram={user}" for user in scram)]
    return _broker(folder, LOCAL, port, listeners, settings, formatting)


def kafka_cluster(folder: Path, machines: Sequence[Machine]) -> list[Server]:
    """A broker on each machine. Each has every partition, and a write needs two of them."""
    port, controller, brokers = free_port(), free_port(), []
    voters = ",".join(f"{n}@{each.host}:{controller}" for n, each in enumerate(machines))
    settings = {
        "controller.quorum.voters": voters,
        "default.replication.factor": len(machines),
        "offsets.topic.replication.factor": len(machines),
        "transaction.state.log.replication.factor": len(machines),
        "min.insync.replicas": 2,
        "transaction.state.log.min.isr": 2,
    }
    for number, machine in enumerate(machines):
        (own := folder / f"broker-{number}").mkdir()
        listeners = f"PLAINTEXT://{machine.host}:{port},CONTROLLER://{machine.host}:{controller}"
        brokers.append(_broker(own, machine, port, listeners, {"node.id": number, **settings}))
    return brokers


def _broker(
    folder: Path,
    machine: Machine,
    port: int,
    listeners: str,
    more: Mapping[str, object],
    formatting: Sequence[str] = (),
) -> Server:
    if not any(JARS.glob("kafka_*.jar")):
        raise MissingProgram("Kafka's jars have not been fetched; run `make services`")
    settings = {
        "process.roles": "broker,controller",
        "listeners": listeners,
        "advertised.listeners": listeners,
        "controller.listener.names": "CONTROLLER",
        "log.dirs": folder / "kafka",
        "auto.create.topics.enable": "false",
        "group.initial.rebalance.delay.ms": 0,
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 2,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 2,
        "log.cleaner.dedupe.buffer.size": 16 * 2**20,
        **more,
    }
    file = folder / "kafka.properties"
    file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    java = [program("java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{JARS}/*"]
    storage = ["kafka.tools.StorageTool", "format", "-t", "jianbao-local-cluster0", *formatting]
    formatted = subprocess.run([*java, *storage, "-c", file], capture_output=True, text=True)
    if formatted.returncode:
        raise ServiceError(f"Kafka, which needs Java 17, did not start:\n{formatted.stderr}")

    def probe() -> None:
        with admin_client(Connection(kafka=f"{machine.host}:{port}")) as admin:
            if not admin.describe_cluster()["brokers"]:
                raise ServiceError("the broker has not registered yet")

    return Server([*java, "kafka.Kafka", str(file)], folder / "kafka.log", port, probe, machine)


def redis(
    folder: Path,
    port: int,
    more: Sequence[str] = (),
    password: str | None = None,
    build: str | Path = "redis-server",
    machine: Machine = LOCAL,
) -> Server:
    command = [program(str(build)), str(ROOT / "deploy" / "redis.conf")]
    command += ["--bind", machine.host, "--port", str(port), "--dir", str(folder), *more]
    command += ["--requirepass", password] if password else []
    connection = Connection(redis=f"redis://{machine.host}:{port}", redis_password=password)

    def probe() -> None:
        with redis_errors(connection), redis_client(connection) as client:
            client.ping()

    return Server(command, folder / "redis.log", port, probe, machine)


class Postgres(Server):
    """A new cluster. It will not run as root, so it has a folder that its own user can reach."""

    def __init__(self, folder: Path, port: int) -> None:
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
        server = Path(program(str(installed[-1]) if installed else "postgres")).resolve()
        self._data = tempfile.TemporaryDirectory(prefix="jianbao-postgres-")
        command = [str(server), "-D", self._data.name, "-h", HOST, "-p", str(port), "-k", ""]
        super().__init__(command, folder / "postgres.log", port, lambda: self.run("SELECT 1"))
        if os.getuid() == 0:
            self.user = "nobody"
            shutil.chown(self._data.name, self.user)
        self.programs = server.parent
        init = [str(self.programs / "initdb"), "--username=jianbao", "--encoding=UTF8"]
        init += ["--no-locale", "--no-sync"]
        subprocess.run([*init, self._data.name], user=self.user, capture_output=True, check=True)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://jianbao@{self.address}/{database}"

    def run(self, statement: str, database: str = "postgres") -> None:
        try:
            with psycopg.connect(self.url(database), autocommit=True) as connection:
                connection.execute(statement.encode())
        except psycopg.OperationalError as error:
            raise ServiceError(str(error)) from None

    def stop(self) -> int:
        # SIGTERM would wait for every client to leave.
        self.child.send_signal(signal.SIGINT)
        return super().stop()

    def kill(self) -> int:
        """Ends every process at once and saves nothing, so that the next start is a recovery."""
        self.child.send_signal(signal.SIGQUIT)
        return self.child.wait()

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._data.cleanup()


def prometheus(folder: Path, port: int, worker_ports: Sequence[int]) -> Server:
    targets = [f"{HOST}:{worker}" for worker in worker_ports]
    job = {"job_name": "jianbao", "static_configs": [{"targets": targets}]}
    file = folder / "prometheus.yml"
    rules = [str(ROOT / "deploy" / "alerts.yml")]
    config = {"global": {"scrape_interval": "1s"}, "rule_files": rules, "scrape_configs": [job]}
    file.write_text(json.dumps(config))
    command = [
        program("prometheus"),
        f"--config.file={file}",
        f"--storage.tsdb.path={folder / 'prometheus'}",
        f"--web.listen-address={HOST}:{port}",
    ]
    return Server(
        command, folder / "prometheus.log", port, lambda: get(f"http://{HOST}:{port}/-/ready")
    )


def llama(folder: Path, port: int) -> Server:
    """llama.cpp's server, with a model of 135 million weights."""
    model = JARS.with_name("smollm2.gguf")
    if not model.exists():
        raise MissingProgram("llama.cpp and its model are not installed; run `make services`")
    command = [program(str(JARS.with_name("llama") / "bin" / "llama-server")), "-m", str(model)]
    command += ["--host", HOST, "--port", str(port), "--ctx-size", "2048", "--parallel", "1"]
    command += ["--api-key", LLAMA_KEY, "--offline", "--threads", "1"]
    return Server(command, folder / "llama.log", port, lambda: get(f"http://{HOST}:{port}/health"))


def get(url: str) -> bytes:
    # A proxy in the environment could not reach loopback.
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as page:
        body: bytes = page.read()
    return body
