"""Many channels for hours, with the archive and the notifier: whether anything keeps growing."""

import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from redis import Redis

from devtools import services
from devtools.bench.figures import SAME_MEMORY, Bench, Figure, megabytes
from devtools.bench.live import lag_growth, rebalances, script_of, talk
from devtools.bench.service import started
from devtools.cluster import Cluster, Failure, Worker, until
from devtools.stand_in import StandIn

# devtools/speech.py says it in about one story of eight.
_WATCHED = "部门消息"
_SAMPLE_SECONDS = 20
# No latency is measured here, so the speech may be sent late.
_LATE_SECONDS = 120
# Connections that are opened when they are first needed.
_SPARE_FILES = 2
_FEWEST_SAMPLES = 8


class _Sample(NamedTuple):
    lag: float
    documents: float
    redis: int
    memory: list[int]
    files: list[int]


def soak(bench: Bench) -> Iterator[Figure]:
    """`--documents` is the collection's quota, which the channels' own stories fill."""
    seconds, samples = bench.minutes * 60, list[_Sample]()
    with (
        Cluster(bench.servers, "soak", bench.partitions) as cluster,
        Redis(services.HOST, bench.servers.redis.port) as redis,
        ThreadPoolExecutor(1) as thread,
    ):
        workers = _started(bench, cluster)
        joined = sum(worker.assignments() for worker in workers)
        talking = thread.submit(talk, cluster, script_of(bench.channels, seconds), _LATE_SECONDS)
        while not wait([talking], _SAMPLE_SECONDS).done:
            samples.append(_sample(workers, redis))
            # For whoever waits, and for a run that fails.
            with (bench.folder / "samples.txt").open("a") as log:
                print(samples[-1], file=log)
        talking.result()
        segments = sum(w.metric("jianbao_messages_in_total", stage="punctuation") for w in workers)
        load = f"{bench.channels} channels, {bench.minutes:g} min"
        yield lag_growth(load, [sample.lag for sample in samples], segments / seconds)
        yield rebalances(workers, joined)
        yield from _growth(workers, [s for s in samples if s.documents >= bench.documents])


def _started(bench: Bench, cluster: Cluster) -> list[Worker]:
    (watch_list := bench.folder / "watched.txt").write_text(_WATCHED, "utf-8")
    place = cluster.enter_context(services.Postgres(bench.folder, services.free_port())).url()
    webhook = cluster.enter_context(StandIn())
    sinks = [
        cluster.add_worker("archive", ["--archive", place]),
        cluster.add_worker("notify", ["--notify", webhook.url, "--outbox", place]),
    ]
    flags = ["--engine", bench.engine, "--watch-list", str(watch_list)]
    workers = started(cluster, bench.workers, *flags, f"--collection-quota={bench.documents}")
    until(lambda: all(sink.is_ready() for sink in sinks), "ready sinks")
    return workers + sinks


def _sample(workers: Sequence[Worker], redis: Any) -> _Sample:
    return _Sample(
        sum(worker.metric("jianbao_lag_messages") for worker in workers),
        max(worker.metric("jianbao_collection_documents") for worker in workers),
        redis.info("memory")["used_memory"],
        [worker.memory() for worker in workers],
        [worker.open_files() for worker in workers],
    )


def _growth(workers: Sequence[Worker], full: Sequence[_Sample]) -> Iterator[Figure]:
    """Medians of the second and last quarters of the time that the collection was full."""
    if len(full) < _FEWEST_SAMPLES:
        raise Failure("the collection was hardly full; give more --minutes, or fewer --documents")
    quarter = len(full) // 4
    parts = full[quarter : 2 * quarter], full[-quarter:]

    def size(what: str, early: float, late: float) -> Figure:
        measured = f"{megabytes(early)}, then {megabytes(late)}"
        return Figure(what, measured, "within 5%", late <= SAME_MEMORY * early)

    span = f"{len(full) * _SAMPLE_SECONDS / 60:.0f} min with a full collection"
    yield size(f"{span}: Redis", *(statistics.median(s.redis for s in part) for part in parts))
    for n, worker in enumerate(workers):
        medians = (statistics.median(s.memory[n] for s in part) for part in parts)
        yield size(f"`{worker.stage}`: memory", *medians)
    early, late = (statistics.median(sum(s.files) for s in part) for part in parts)
    most = f"{_SPARE_FILES} more"
    yield Figure("open files", f"{early:.0f}, then {late:.0f}", most, late <= early + _SPARE_FILES)
