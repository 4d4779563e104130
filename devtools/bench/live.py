"""Many channels in real time, with a full collection: lag, memory and latency."""

import heapq
import json
import math
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from devtools.bench.figures import Bench, Figure, characters_in, megabytes
from devtools.bench.service import drained, send, started
from devtools.cluster import Cluster, Failure, Worker
from devtools.releases import installed_release
from devtools.speech import Writer

_SAMPLE_SECONDS = 3
_SEND_SECONDS = 0.1
_LATE_SECONDS = 2
_STAGGER_SECONDS = 20
_HOPELESS_SECONDS = 10
_STEP, _CLOSE_ENOUGH = 1.25, 1.13
Timed = tuple[float, dict[str, Any]]


class OverloadError(Failure):
    """There are too many channels for the run to go on."""


def live(bench: Bench) -> Iterator[Figure]:
    return _live(bench, "live", None, bench.channels)


def live_release(bench: Bench) -> Iterator[Figure]:
    """The same on `--release`, to be run beside it."""
    figures = _live(bench, "earlier", installed_release(bench.release), bench.channels)
    return (replace(each, what=f"{bench.release}: {each.what}") for each in figures)


def capacity(bench: Bench) -> Iterator[Figure]:
    """The most channels at which every figure of `live` passes, sought from `--channels`."""
    most, too_many, channels = 0, math.inf, bench.channels
    while channels > most and too_many > _CLOSE_ENOUGH * most:
        try:
            figures = list(_live(bench, f"c{channels}", None, channels))
        except OverloadError as error:
            figures = [Figure("", str(error), "", False)]
        passes = all(figure.passes for figure in figures)
        measured = "; ".join(figure.measured for figure in figures)
        print(f"{channels} channels {'pass' if passes else 'fail'}: {measured}", file=sys.stderr)
        most, too_many = (channels, too_many) if passes else (most, channels)
        if most and too_many < math.inf:
            channels = round(math.sqrt(most * too_many))
        else:
            channels = math.ceil(channels * _STEP) if passes else int(channels / _STEP)
    yield Figure("the most channels", f"{most:,}, and not {too_many:,}", "any", most > 0)


def _live(bench: Bench, prefix: str, release: Path | None, channels: int) -> Iterator[Figure]:
    seconds = bench.minutes * 60
    script = list(script_of(channels, seconds))
    with Cluster(bench.servers, prefix, bench.partitions, release) as cluster:
        writer = Writer("collection")
        documents = (writer.document(f"news-{number}") for number in range(bench.documents))
        cluster.run("collection", "add", bench.write("collection", documents))
        workers = started(cluster, bench.workers, "--engine", bench.engine)
        before, lags = [worker.cpu_seconds() for worker in workers], list[float]()
        joined = sum(worker.assignments() for worker in workers)
        hopeless = _HOPELESS_SECONDS * len(script) / seconds
        with ThreadPoolExecutor(1) as thread:
            said = takewhile(lambda _: max(lags, default=0) < hopeless, script)
            talking = thread.submit(talk, cluster, said, _LATE_SECONDS)
            while not talking.done():
                lags.append(sum(worker.metric("jianbao_lag_messages") for worker in workers))
                time.sleep(_SAMPLE_SECONDS)
            talking.result()
        if max(lags) >= hopeless:
            raise OverloadError(f"the workers fell {_HOPELESS_SECONDS} s behind")
        drained(workers, len(script))
        bench.notes += _costs(workers, before, characters_in(s for _, s in script), seconds)
        load = f"{channels} channels, {bench.minutes:g} min, {bench.documents:,} documents"
        yield lag_growth(load, lags, len(script) / seconds)
        memory = sum(worker.memory("VmHWM") for worker in workers)
        yield Figure("the workers' peak memory", megabytes(memory), "3,000 MB", memory < 3e9)
        yield _latency(cluster)
        yield rebalances(workers, joined)


def script_of(channels: int, seconds: float) -> Iterator[Timed]:
    return heapq.merge(*(_channel(n, seconds) for n in range(channels)), key=_due)


def rebalances(workers: Sequence[Worker], before: int) -> Figure:
    """No worker comes or goes, so any is a busy worker that was taken for dead."""
    count = sum(worker.assignments() for worker in workers) - before
    return Figure("workers that lost their partitions under load", str(count), "0", not count)


def _due(timed: Timed) -> float:
    return timed[0]


def _channel(number: int, seconds: float) -> Iterator[Timed]:
    """A segment is sent when its last word has been said."""
    name, begins = f"live-{number}", random.Random(number).uniform(0, _STAGGER_SECONDS)
    timed = ((begins + segment["end"], segment) for segment in Writer(name).segments(name))
    return takewhile(lambda each: _due(each) < seconds, timed)


def talk(cluster: Cluster, script: Iterable[Timed], late_seconds: float) -> None:
    """What falls due together is sent together, since the load shares the workers' cores."""
    with cluster.producer(linger_ms=1000) as producer:
        zero = time.monotonic()
        for tick, due in groupby(script, lambda timed: math.ceil(_due(timed) / _SEND_SECONDS)):
            if (early := zero + tick * _SEND_SECONDS - time.monotonic()) < -late_seconds:
                raise OverloadError("this machine could not even send the speech in real time")
            time.sleep(max(early, 0))
            for _, segment in due:
                send(cluster, producer, segment)
            producer.flush()


def _costs(
    workers: list[Worker], before: list[float], characters: int, span: float
) -> Iterator[str]:
    yield f"| worker, at {characters / span:,.0f} characters/s | cores | busy | peak memory |"
    yield "|---|---|---|---|"
    for worker, earlier in zip(workers, before, strict=True):
        used, peak = worker.cpu_seconds() - earlier, megabytes(worker.memory("VmHWM"))
        stepping = worker.metric("jianbao_processing_seconds_sum")
        yield f"| `{worker.stage}` | {used / span:.2f} | {stepping / span:.0%} | {peak} |"


def lag_growth(load: str, lags: list[float], segments_a_second: float) -> Figure:
    """The first quarter is left out: channels are still joining, and no story has ended."""
    quarter = max(len(lags) // 4, 1)
    early, late = statistics.mean(lags[quarter : 2 * quarter]), statistics.mean(lags[-quarter:])
    return Figure(
        f"{load}: lag in the second and last quarters",
        f"{early:,.0f}, then {late:,.0f} records",
        f"no growth past one second's input ({segments_a_second:.0f})",
        late <= early + segments_a_second,
    )


def _latency(cluster: Cluster) -> Figure:
    """The passage that closes a story says when the segment that allowed it entered Kafka."""
    allowed: dict[str, dict[int, float]] = defaultdict(dict)
    for record in cluster.records("named"):
        if b'"closed_by"' in record.value:
            passage = json.loads(record.value)
            allowed[passage["channel"]][passage["number"]] = passage["entered"]
    arrived: dict[str, dict[str, float]] = defaultdict(dict)
    for record in cluster.records("stories"):
        story = json.loads(record.value)
        if story.get("degraded"):
            raise Failure("a model failed, which would count as speed")
        arrived[story["channel"]].setdefault(story["id"], record.timestamp / 1000)
    waits = [
        end - start
        for channel, starts in allowed.items()
        for start, end in zip(starts.values(), arrived[channel].values(), strict=True)
    ]
    if len(waits) < 2:
        raise Failure("too few stories ended to time them; give more --minutes")
    centiles = statistics.quantiles(waits, n=100, method="inclusive")
    return Figure(
        "from the deciding segment to its story, p99",
        f"{centiles[98]:.2f} s (median {centiles[49]:.2f} s, {len(waits):,} stories)",
        "2 s",
        centiles[98] <= 2,
    )
