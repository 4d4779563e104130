"""The local runner: sources and posted segments, through the pipeline, to sinks, in one process."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import cached_property, partial
from math import inf
from queue import Empty, Queue
from typing import TYPE_CHECKING

from jianbao.base import signals
from jianbao.base.errors import InputError
from jianbao.base.messages import Draft, Segment, checked
from jianbao.base.options import Options
from jianbao.base.retry import Retry
from jianbao.core.events import Arrival, Close
from jianbao.core.origins import Origins
from jianbao.core.pipeline import CheckpointedPipeline, Pipeline
from jianbao.runtime.idle import CaughtUp, IdleTimers
from jianbao.runtime.kafka.records import stamped
from jianbao.sinks import Message, Sink
from jianbao.sources.source import Source

if TYPE_CHECKING:
    from jianbao.runtime.checkpoint import Checkpoint

_CHECK_SECONDS = 0.2
_READ_AHEAD = 100


class LocalRunner:
    """With a `checkpoint`, each step is saved before any sink hears of it."""

    def __init__(
        self,
        options: Options,
        sinks: Sequence[Sink],
        idle_seconds: float,
        checkpoint: "Checkpoint | None" = None,
    ) -> None:
        self._options, self._sinks, self._checkpoint = options, sinks, checkpoint
        self._idle_seconds, self._timers = idle_seconds, IdleTimers(idle_seconds)
        self._made: list[Message] = []
        self._posting, self._is_in_use = threading.Lock(), False

    @cached_property
    def pipeline(self) -> Pipeline:
        """Loaded at first use, since nothing may ever be posted to a server."""
        on_draft = self._made.append if any(Draft in sink.kinds for sink in self._sinks) else None
        kind = CheckpointedPipeline if self._checkpoint else Pipeline
        return kind(on_draft=on_draft, on_alert=self._made.append, **asdict(self._options))

    def read(self, source: Source, on_error: Callable[[InputError], None]) -> None:
        """Reads a source to its end, or to a signal. A refused segment goes to `on_error`."""
        origins, segments = Origins(), source.segments
        for sink in self._sinks:
            sink.set_status("live" if source.is_live else "reading")
        with signals.deferred():
            for segment in _read_ahead(segments) if source.is_live else _interruptible(segments):
                if segment is None:
                    self._close_silent()
                else:
                    try:
                        segment = checked(segment)
                        made = self._step(arrivals := [Arrival(segment, origins.of(segment))])
                    except InputError as error:
                        on_error(InputError(f"{source.name}: channel {segment.channel!r}: {error}"))
                    else:
                        # A sink that refuses its input ends the run.
                        self._note_taken(arrivals, made)
                for sink in self._sinks if source.is_live else ():
                    sink.flush()
            # The next source may have the same name, and is another recording.
            self._pass_on(self._step([Close(source.channel, "end")]))
            self._timers = IdleTimers(self._idle_seconds)

    def finish(self, later: Callable[[Callable[[], None]], None] = lambda job: job()) -> None:
        """Ends every open story, and flushes the sinks. `later` may put off their `finished`."""
        with signals.deferred():
            self._pass_on(self._step([Close(name, "end") for name in self.pipeline.open_channels]))
            for sink in self._sinks:
                sink.flush()
                later(partial(sink.set_status, "finished"))

    def post(self, segments: Sequence[Segment]) -> None:
        """Takes segments, from any thread. After an error, none of them has been taken."""
        origins, arrivals = Origins(), []
        with self._posting:
            for segment in segments:
                is_stamped = segment.time is None
                stamped(segment, time.time())
                arrivals.append(Arrival(segment, origins.of(segment), None, is_stamped))
            self._is_in_use = True
            self._note_taken(arrivals, self._step(arrivals))

    def tend_posts(self) -> None:
        """Closes the posted channels that fall silent, the last server's too. It never returns."""
        checkpoint, retry = self._checkpoint, Retry("the open stories")
        assert checkpoint

        def tend() -> None:
            with self._posting:
                if checkpoint.is_stale or checkpoint.sent:
                    self._step([])
                self._close_silent()

        has_work = retry.call(checkpoint.has_work)
        while True:
            if has_work or self._is_in_use:
                retry.call(tend)
            time.sleep(_CHECK_SECONDS)

    def _note_taken(self, arrivals: Sequence[Arrival], made: Sequence[Message]) -> None:
        for arrival in arrivals:
            self._timers.hear(arrival.segment, time.monotonic())
            for sink in self._sinks:
                sink.write_segment(arrival.segment)
        self._pass_on(made)

    def _close_silent(self) -> None:
        now, own = CaughtUp(-inf, time.monotonic()), self.pipeline.idle_seconds()
        if silent := self._timers.silent(now, own):
            made = self._step([Close(name, "silence") for name in silent], is_repeatable=False)
            self._timers.forget(name for name in silent if name not in self.pipeline.open_channels)
            self._pass_on(made)

    def _step(self, events: Sequence[Arrival | Close], is_repeatable: bool = True) -> list[Message]:
        """What the events make. If another server has stepped first, they go on from its state."""
        pipeline, checkpoint = self.pipeline, self._checkpoint
        if not checkpoint:
            return self._outputs(events)
        assert isinstance(pipeline, CheckpointedPipeline)
        while True:
            if checkpoint.is_stale:
                pipeline.restore(checkpoint.load())
                heard = pipeline.open_channels
                self._timers = IdleTimers(self._idle_seconds, heard, time.monotonic())
                events = events if is_repeatable else []
            checkpoint.is_stale = True
            made = self._outputs(events)
            if checkpoint.save(pipeline.take_changes(), made):
                checkpoint.is_stale = False
                return made

    def _outputs(self, events: Sequence[Arrival | Close]) -> list[Message]:
        self._made.clear()
        for event in events:
            for story in self.pipeline.take(event):
                self._made.append(story)
        return self._made.copy()

    def _pass_on(self, made: Sequence[Message]) -> None:
        """Every sink gets them, though one before it fails, as a terminal that was closed does."""
        if made:
            with ExitStack() as writes:
                for sink in reversed(self._sinks):
                    writes.callback(_write, sink, made)


def _write(sink: Sink, messages: Sequence[Message]) -> None:
    for message in messages:
        if isinstance(message, sink.kinds):
            sink.write(message)


def _interruptible(segments: Iterable[Segment]) -> Iterator[Segment]:
    """A file's segments. A signal is acted on while the next is read, which may take long."""
    remaining = iter(segments)
    while True:
        with signals.deferred(False):
            segment = next(remaining, None)
        if segment is None:
            return
        yield segment


def _read_ahead(segments: Iterable[Segment]) -> Iterator[Segment | None]:
    """A live source's segments, and None whenever it is caught up: slow work is no silence.

    After a signal it reads no more, and ends with what it has read.
    """
    arrived: Queue[Segment | Exception] = Queue(_READ_AHEAD)
    stopped = threading.Event()

    def read() -> None:
        try:
            for segment in segments:
                arrived.put(segment)
                if stopped.is_set():
                    break
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while not (stopped.is_set() and arrived.empty()):
        if signals.is_stopping():
            stopped.set()
        with suppress(Empty):
            item = arrived.get(timeout=_CHECK_SECONDS)
            if isinstance(item, StopIteration):
                return
            if isinstance(item, Exception):
                raise item
            yield item
        if arrived.empty():
            yield None
