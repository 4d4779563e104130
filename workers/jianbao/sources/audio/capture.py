"""Listens to a live stream for ever, and puts its speech in a backlog."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from jianbao.base.errors import InputError, Outage
from jianbao.base.meter import Meter
from jianbao.base.retry import Retry
from jianbao.sources.audio import RATE
from jianbao.sources.audio.backlog import Backlog, Waiting
from jianbao.sources.audio.cutting import Cutter, Utterance
from jianbao.sources.audio.decoding import Overlap, Track
from jianbao.sources.audio.fetching import headers_for
from jianbao.sources.audio.mixing import Samples
from jianbao.sources.audio.opening import Opened, open_address
from jianbao.sources.audio.playlists import Address, Stream, chosen
from jianbao.sources.audio.recording import Recorder, Recordings
from jianbao.sources.audio.settings import AudioSettings, shown_address

_log = logging.getLogger(__name__)

_LONGEST_WAIT = 15
# A hole up to this long is filled with silence. A longer one is a gap.
_HOLE_SECONDS = 1
# A server begins with a burst of what it has buffered. Only its end shows what is on air now.
_BURST_SECONDS = 2
_CLOCK_SECONDS = 60
_DEEPEST_LIST = 3


class Listening(NamedTuple):
    """What to listen to, and who takes a recording or a list's channel, if that is what is there.

    One that `is_named` picks its own channel from a list. One that `is_listed`, in the channels
    file, never ends. `home` is the address that the user gave.
    """

    stream: Stream
    home: str
    is_named: bool
    is_listed: bool
    on_recording: Callable[[Track], None]
    on_channel: Callable[[Stream], None]


class _Run:
    """Unbroken sound. Its clock is set by the sample that arrived with the least delay of late."""

    def __init__(self, channel: str, backlog: Backlog, recordings: Recordings | None) -> None:
        self.name = f"audio-{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"
        self.cutter, self._backlog = Cutter(), backlog
        self._recorder = recordings and Recorder(recordings, channel, self.name)
        self._begun, self._position, self._numbers = time.monotonic(), 0, count()
        self._zeros: deque[tuple[float, float]] = deque()
        self._held: list[Utterance | None] = []

    @property
    def reached(self) -> float:
        """The air time of its last sample."""
        return self._zeros[0][1] + self._position / RATE

    def hear(self, samples: Samples) -> None:
        self._position += len(samples)
        zero, now = time.time() - self._position / RATE, time.monotonic()
        while self._zeros and self._zeros[-1][1] >= zero:
            self._zeros.pop()
        self._zeros.append((now, zero))
        while self._zeros[0][0] < now - _CLOCK_SECONDS:
            self._zeros.popleft()
        if self._recorder:
            self._recorder.write(samples)
        self.cutter.is_prompt = not len(self._backlog)
        self._held += self.cutter.feed(samples)
        if now - self._begun > _BURST_SECONDS:
            self._pass_on()

    def end(self) -> None:
        self._held += [*self.cutter.flush(), None]
        if self._recorder:
            self._recorder.close()
        self._pass_on()

    def _pass_on(self) -> None:
        for utterance in self._held:
            self._backlog.put(Waiting(self.name, next(self._numbers), self._zeros[0][1], utterance))
        self._held.clear()


class Capture:
    """Each gap ends a run, and with it the open story. The next run has a clock of its own."""

    def __init__(
        self,
        listening: Listening,
        settings: AudioSettings,
        backlog: Backlog,
        recordings: Recordings | None,
        meter: Meter,
    ) -> None:
        self._listening, self._channel = listening, listening.stream.channel
        self._settings = replace(settings, track=listening.stream.track or settings.track)
        self._backlog, self._recordings, self._meter = backlog, recordings, meter
        self._overlap, self._lock = Overlap(), threading.Lock()
        self._run: _Run | None = None
        self._lost_at: float | None = None
        self._is_stopped = self._was_live = False
        self._hears_recordings, self._heard, self._gaps = True, set[str](), 0
        self._given: Opened | None = None
        for name in (
            "stream_up",
            "stream_gaps_total",
            "stream_lost_seconds_total",
            "stream_silence_seconds",
        ):
            self._report(name, 0)

    def _report(self, name: str, amount: float) -> None:
        self._meter(name, amount, (self._channel,))

    def run(self, opened: Opened | None) -> list[InputError]:
        """Listens until it is stopped, or no address can be live. Returns what was wrong."""
        retry, self._given = Retry(self._channel, longest=_LONGEST_WAIT), opened

        def listen() -> list[InputError]:
            gaps, failures = self._gaps, list(self._play(self._listening.stream.addresses, 0))
            if self._gaps > gaps:
                retry.succeed()
            lasting = [failure for failure in failures if isinstance(failure, InputError)]
            if self._is_stopped:
                return []
            if not (self._was_live or self._listening.is_listed or len(lasting) < len(failures)):
                return lasting
            self._hears_recordings &= bool(failures)
            raise Outage(f"the stream is down ({failures[-1] if failures else 'it has ended'})")

        return retry.call(listen)

    def _play(self, addresses: Iterable[Address], depth: int) -> Iterator[InputError | Outage]:
        """Plays each address in turn for as long as it can, and gives the failures."""
        for address in addresses:
            if self._is_stopped:
                return
            try:
                given, self._given = self._given, None
                opened = given or open_address(address, self._listening.home, self._settings)
                if isinstance(opened, Track):
                    self._hear(opened, address.url)
                else:
                    yield from self._follow(opened, address, depth)
            except (InputError, Outage) as error:
                yield error
            self._end_run()

    def _follow(
        self, streams: list[Stream], address: Address, depth: int
    ) -> Iterator[InputError | Outage]:
        name, listening = shown_address(address.url), self._listening
        if depth == _DEEPEST_LIST:
            raise InputError(f"{name}: its lists name each other, and no stream")
        for stream in chosen(streams, self._channel if listening.is_named else None, name):
            addresses = tuple(
                Address(url, (*headers_for(url, address.headers, address.url), *headers))
                for url, headers in stream.addresses
            )
            if listening.is_named or len(streams) == 1:
                yield from self._play(addresses, depth + 1)
            else:
                try:
                    listening.on_channel(stream._replace(addresses=addresses))
                except InputError as error:
                    yield error

    def _hear(self, track: Track, url: str) -> None:
        with track:
            if track.is_live:
                # A stream that has stopped may leave all that it sent as a recording.
                self._was_live, self._hears_recordings = True, False
                self._listen(track.samples(_HOLE_SECONDS, self._overlap))
            elif self._hears_recordings and url not in self._heard:
                self._heard.add(url)
                self._listening.on_recording(track)

    def stop(self) -> None:
        """Puts what has been heard in the backlog. The thread itself may be stuck in a read."""
        self._is_stopped = True
        self._end_run()

    def _listen(self, pieces: Iterable[Samples | None]) -> None:
        for samples in pieces:
            if samples is None:
                _log.warning("%s: the stream's clock jumped", self._channel)
                self._end_run()
                continue
            with self._lock:
                if self._is_stopped:
                    return
                self._run = self._run or self._begin_run()
                self._run.hear(samples)
                self._report("stream_silence_seconds", self._run.cutter.silent_seconds)

    def _begin_run(self) -> _Run:
        if self._lost_at is None:
            _log.info("%s: listening", self._channel)
        else:
            lost = max(time.time() - self._lost_at, 0)
            _log.warning("%s: listening again, after a gap of up to %.0f s", self._channel, lost)
            self._report("stream_lost_seconds_total", lost)
        self._report("stream_up", 1)
        return _Run(self._channel, self._backlog, self._recordings)

    def _end_run(self) -> None:
        with self._lock:
            run, self._run = self._run, None
            if run:
                run.end()
                self._lost_at, self._gaps = run.reached, self._gaps + 1
                self._report("stream_up", 0)
                self._report("stream_gaps_total", 1)
                self._report("stream_silence_seconds", 0)
