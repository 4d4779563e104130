"""Runs a sink on a thread of its own, so that a slow one does not hold up a local run."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from itertools import islice, takewhile
from typing import cast

from jianbao.base.retry import Retry
from jianbao.sinks import Message, Sink, Status

_log = logging.getLogger(__name__)

# Past this many messages the input waits, unless the sink `may_skip` some.
MOST_WAITING = 10_000


class BackgroundSink(Sink):
    """Writes and flushes in batches, and waits out the sink's outages."""

    def __init__(self, name: str, sink: Sink, batch: int = 500, may_skip: bool = False) -> None:
        self.name, self.kinds, self._sink, self._batch = name, sink.kinds, sink, batch
        self._may_skip, self.skipped = may_skip, 0
        self._waiting: deque[Message | Callable[[], None]] = deque()
        self._changed = threading.Condition()
        self._failure: Exception | None = None
        self._retry, self._progressed = Retry(name), time.monotonic()
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def write(self, message: Message) -> None:
        with self._changed:
            if self._may_skip and len(self._waiting) >= MOST_WAITING:
                if self.skipped % MOST_WAITING == 0:
                    _log.warning("%s is %d stories behind, and skips some", self.name, MOST_WAITING)
                self.skipped += 1
                return
            self._changed.wait_for(lambda: self._failure or len(self._waiting) < MOST_WAITING)
            self.flush()
            self._waiting.append(message)
            self._changed.notify_all()

    def set_status(self, status: Status) -> None:
        def tell() -> None:
            self._sink.set_status(status)
            self._retry.call(self._sink.flush)  # at the end, a sink lets go of what it held

        self.then(tell)

    def then(self, job: Callable[[], None]) -> None:
        """Has the sink's thread do a job, once all that was written before it is safe."""
        with self._changed:
            self._waiting.append(job)
            self._changed.notify_all()

    def flush(self) -> None:
        """Only raises what has stopped the sink: its thread flushes it after each batch."""
        if self._failure:
            raise self._failure

    def note_progress(self) -> None:
        """For a sink that takes long over one batch."""
        self._progressed = time.monotonic()
        self._retry.succeed()

    def wait(self, seconds: float, slow_seconds: float = 0) -> int:
        """Waits until all is delivered, or nothing has been for this long. Returns what is left.

        A sink that is slow, and in no outage, may have `slow_seconds`.
        """
        started = time.monotonic()
        with self._changed:
            while self._waiting and not self._failure:
                patience = seconds if self._retry.outage else max(seconds, slow_seconds)
                if time.monotonic() > max(started, self._progressed) + patience:
                    break
                self._changed.wait(0.2)
            self.flush()
            return sum(map(_is_message, self._waiting)) or int(bool(self._waiting))

    def _run(self) -> None:
        try:
            while True:
                self._deliver()
        except Exception as error:
            with self._changed:
                self._failure = error
                self._changed.notify_all()

    def _deliver(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            first = self._waiting[0]
            batch = list(takewhile(_is_message, islice(self._waiting, self._batch)))
        if callable(first):
            first()
        else:
            for message in batch:
                self._sink.write(cast(Message, message))
            self._retry.call(self._sink.flush)
        self.note_progress()
        with self._changed:
            for _ in range(len(batch) or 1):
                self._waiting.popleft()
            self._changed.notify_all()


def _is_message(waiting: object) -> bool:
    return not callable(waiting)
