"""Feeds the page's sink from the topics, outside any group, with other sinks beside it."""

import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue

from jianbao.runtime.kafka.layout import SEGMENTS, TOPICS, SinkLayout
from jianbao.runtime.kafka.settings import Connection
from jianbao.runtime.kafka.sink_consumer import SinkConsumer
from jianbao.sinks import Sink


def drive_sink(
    sink: Sink,
    name: str,
    connection: Connection,
    hours: float,
    beside: Iterable[Callable[[], None]] = (),
) -> None:
    """Writes the last `hours` to a sink, and then what comes, segments too.

    The jobs `beside` it get a thread each. A failure of any ends it.
    """
    failures: SimpleQueue[Exception] = SimpleQueue()

    def guarded(job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            failures.put(error)

    reads = SinkLayout(name, (SEGMENTS, *(t for t in TOPICS if t.message in sink.kinds)))
    for job in (SinkConsumer(reads, connection, sink, in_group=False, hours=hours).run, *beside):
        threading.Thread(target=guarded, args=(job,), daemon=True).start()
    raise failures.get()
