"""The rows that run one `jianbao worker all` on Kafka."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from redis import Redis

from devtools import services
from devtools.bench.figures import SAME_MEMORY, Bench, Figure, characters_in, megabytes, speech
from devtools.bench.local import cost_of_run
from devtools.cluster import STAGES, Cluster, Worker, until
from devtools.speech import Writer

_PATIENCE_SECONDS = 900
_FLOOD_WAIT_SECONDS = 5


def started(cluster: Cluster, stages: Sequence[str], *flags: str) -> list[Worker]:
    workers = [cluster.add_worker(stage, flags) for stage in stages]
    # Twice, since the last to join begins a rebalance that the others have yet to notice.
    for _ in range(2):
        until(lambda: all(w.is_ready() for w in workers), "ready workers", _PATIENCE_SECONDS)
        time.sleep(1.5)
    return workers


def send(cluster: Cluster, producer: Any, segment: dict[str, Any], **place: int) -> Any:
    value = json.dumps(segment, ensure_ascii=False).encode()
    return producer.send(f"{cluster.prefix}.segments", value, segment["channel"].encode(), **place)


def send_all(cluster: Cluster, segments: Iterable[dict[str, Any]], **place: int) -> None:
    with cluster.producer(linger_ms=20) as producer:
        for future in [send(cluster, producer, segment, **place) for segment in segments]:
            future.get(_PATIENCE_SECONDS)


def drained(workers: Sequence[Worker], segments: int) -> None:
    """Waits until each stage has read all that the one before it wrote."""

    def total(name: str, **labels: str) -> float:
        return sum(worker.metric(f"jianbao_messages_{name}_total", **labels) for worker in workers)

    def is_drained() -> bool:
        time.sleep(0.4)
        due: float = segments
        for stage in STAGES:
            if total("in", stage=stage) < due:
                return False
            due = total("out", stage=stage)
        return True

    until(is_drained, "the workers to catch up", _PATIENCE_SECONDS)


def throughput(bench: Bench) -> Iterator[Figure]:
    """One process against one. On Kafka it is timed from the first segment to the last story."""
    channels = [list(speech(f"rush-{n}", bench.scaled(5_000))) for n in range(8)]
    segments = sorted((s for channel in channels for s in channel), key=lambda s: s["start"])
    flags = ("--engine", bench.engine, "--freeze-collection", "--draft-seconds", "0")
    alone = cost_of_run(bench, bench.write("rush", segments), *flags).seconds
    with Cluster(bench.servers, "rush", bench.partitions) as cluster:
        workers = started(cluster, ["all"], *flags)
        send_all(cluster, segments)
        drained(workers, len(segments))
        first = min(record.timestamp for record in cluster.records("segments"))
        on_kafka = (max(record.timestamp for record in cluster.records("stories")) - first) / 1000
    size = characters_in(segments)
    yield Figure(
        "throughput on Kafka ÷ `jianbao run`",
        f"{alone / on_kafka:.2f} ({size / on_kafka:,.0f} ÷ {size / alone:,.0f} characters/s)",
        "0.7",
        alone / on_kafka >= 0.7,
    )


def churn(bench: Bench) -> Iterator[Figure]:
    """Each channel says one thing and falls silent. A first wave fills the workers' buffers."""
    count, script = bench.scaled(10_000), Writer("churn").segments("")
    flags = ("--engine", bench.engine, "--freeze-collection", "--idle-seconds", "2")
    with (
        Cluster(bench.servers, "churn", bench.partitions) as cluster,
        Redis(services.HOST, bench.servers.redis.port) as redis,
    ):
        [worker], gone = started(cluster, ["all"], *flags), 0

        def come_and_go(channels: int) -> tuple[int, int]:
            nonlocal gone
            wave = enumerate(islice(script, channels), gone)
            send_all(cluster, (segment | {"channel": f"brief-{n}"} for n, segment in wave))
            gone += channels
            stories = "jianbao_messages_out_total"
            until(
                lambda: worker.metric(stories, topic="stories") >= gone,
                "silence to close every channel",
                _PATIENCE_SECONDS,
            )
            keys: Any = redis.keys("churn:*")
            fields: list[Any] = [redis.hgetall(key) for key in keys if b":checkpoint:" in key]
            kept = (n + v for f in fields for n, v in f.items() if not n.startswith(b"state:seen:"))
            return worker.memory(), sum(map(len, kept))

        (memory, stored), (later_memory, later_stored) = map(come_and_go, (count // 5, count))
    what = f"before and after {count:,} channels"
    measured = f"{megabytes(memory)}, then {megabytes(later_memory)}"
    yield Figure(f"{what}: memory", measured, "within 5%", later_memory <= SAME_MEMORY * memory)
    yield Figure(
        f"{what}: checkpoints, less the segments remembered",
        f"{stored:,}, then {later_stored:,} bytes",
        "within 5%",
        later_stored <= SAME_MEMORY * stored,
    )


def flood(bench: Bench) -> Iterator[Figure]:
    """A day's speech lands at once, while one channel talks in its partition and one in another."""
    day, calm = list(speech("flood", bench.scaled(345_600))), list(speech("calm", 400))
    with Cluster(bench.servers, "flood", 2) as cluster:
        started(cluster, ["all"], "--engine", bench.engine, "--stories", "given")
        send_all(cluster, day, partition=0)
        for segment in calm:
            for partition in (0, 1):
                story = segment | {"channel": f"calm-{partition}", "boundary": "story"}
                send_all(cluster, [story], partition=partition)
            time.sleep(0.5)

        def times(topic: str, partition: int) -> list[float]:
            key = b"calm-%d" % partition
            return [r.timestamp / 1000 for r in cluster.records(topic) if r.key == key]

        def longest_wait(partition: int) -> float:
            until(lambda: len(times("stories", partition)) >= len(calm), "calm", _PATIENCE_SECONDS)
            sent, told = times("segments", partition), times("stories", partition)
            return max(end - start for start, end in zip(sent, told, strict=True))

        for partition, where in enumerate(("its own partition", "another partition")):
            wait = longest_wait(partition)
            yield Figure(
                f"longest wait beside a flood, in {where}",
                f"{wait:.1f} s",
                f"{_FLOOD_WAIT_SECONDS} s",
                wait <= _FLOOD_WAIT_SECONDS,
            )
