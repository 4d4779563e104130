"""What `feed` does to segments on their way to Kafka."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from jianbao.base.messages import Segment
from jianbao.base.retry import Retry
from jianbao.runtime.kafka.publisher import Publisher


def send_each(publisher: Publisher, segments: Iterable[Segment]) -> int:
    """Has Kafka accept each segment before the next is read, and waits out its outages."""
    retry, sent = Retry("the feed"), 0
    for segment in segments:
        retry.call(partial(publisher.send, [segment]))
        sent += 1
    return sent


def with_endings(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Ends each channel with a boundary, so that its last story does not wait for silence."""
    last: dict[str, Segment] = {}
    for segment in segments:
        if segment.final is not False:
            last[segment.channel] = segment
            if segment.boundary:
                del last[segment.channel]
        yield segment
    for channel, segment in last.items():
        yield Segment(channel, "", run=segment.run, boundary="story")


def paced(
    segments: Iterable[Segment],
    speed: float,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Segment]:
    """Holds each segment until its end, as a recognizer would. Each run has its own clock."""
    zeros: dict[tuple[str, str | int | None], float] = {}
    for segment in segments:
        if times := [time for time in (segment.start, segment.end) if time is not None]:
            zero = zeros.setdefault((segment.channel, segment.run), clock() - times[0] / speed)
            sleep(max(zero + times[-1] / speed - clock(), 0))
        yield segment
