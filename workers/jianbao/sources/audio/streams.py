"""Listens to any number of addresses, and gives their segments as they come."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from math import nan
from queue import SimpleQueue

from jianbao.base.digests import digest_of
from jianbao.base.errors import InputError
from jianbao.base.messages import Segment
from jianbao.base.meter import Meter
from jianbao.sources.audio.backlog import Backlog, default_folder
from jianbao.sources.audio.capture import Capture, Listening
from jianbao.sources.audio.decoding import Track
from jianbao.sources.audio.hearing import Hearing
from jianbao.sources.audio.opening import Opened
from jianbao.sources.audio.playlists import Stream
from jianbao.sources.audio.settings import AudioSettings, run_of

_log = logging.getLogger(__name__)

_CHECK_SECONDS = 1


class Streams:
    """It ends when no address is left to listen to, as when all were recordings.

    A channel goes on only once its last segment has been dealt with.
    """

    def __init__(
        self,
        settings: AudioSettings,
        hearing: Hearing,
        meter: Meter,
        on_error: Callable[[InputError], None],
    ) -> None:
        self._settings, self._hearing, self._folders = settings, hearing, ExitStack()
        self._meter, self._on_error = meter, on_error
        self._captures: dict[str, Capture] = {}
        self._backlogs: dict[str, Backlog] = {}
        self._arrived: SimpleQueue[tuple[Segment, threading.Event] | Exception | None]
        self._arrived, self._lock, self._closed = (
            SimpleQueue(),
            threading.RLock(),
            threading.Event(),
        )
        self._jobs = 0

    def __iter__(self) -> Iterator[Segment]:
        while self._jobs:
            item = self._arrived.get()
            if item is None:
                with self._lock:
                    self._jobs -= 1
            elif isinstance(item, InputError):
                self._on_error(item)
            elif isinstance(item, Exception):
                raise item
            else:
                yield item[0]
                item[1].set()

    def add(
        self,
        stream: Stream,
        is_named: bool,
        is_listed: bool = False,
        home: str | None = None,
        opened: Opened | None = None,
    ) -> None:
        """Begins to listen. See `Listening` for the flags."""
        with self._lock:
            if (channel := stream.channel) in self._captures:
                raise InputError(
                    f"two streams would be the channel {channel!r}; "
                    "list them in a --channels file, for `jianbao feed`, or run them apart"
                )
            home = home or stream.addresses[0].url
            listening = Listening(
                stream, home, is_named, is_listed,
                on_recording=partial(self._play, channel, is_listed),
                on_channel=partial(self.add, is_named=True, home=home),
            )  # fmt: skip
            # Many stations' addresses end alike, and so give one name.
            backlog = self._backlog_of(channel, None if is_named else home)
            recordings = self._hearing.recordings
            capture = Capture(listening, self._settings, backlog, recordings, self._meter)
            self._captures[channel] = capture
            self._start(partial(self._capture, channel, capture, opened))

    def follow(self, listed: Callable[[], Sequence[Stream]]) -> None:
        """Keeps to the streams of the channels file, as it changes."""
        known = {stream.channel: stream for stream in listed()}
        for stream in known.values():
            self.add(stream, is_named=True, is_listed=True)
        self._start(partial(self._follow, listed, known))

    def close(self) -> None:
        self._closed.set()
        for channel in list(self._captures):
            self._remove(channel)
        for channel, backlog in list(self._backlogs.items()):
            if seconds := backlog.seconds:
                _log.warning("%s: %.0f s of speech wait for the next start", channel, seconds)
        self._folders.close()

    def _follow(self, listed: Callable[[], Sequence[Stream]], known: dict[str, Stream]) -> None:
        problem = None
        while not self._closed.wait(_CHECK_SECONDS):
            try:
                wanted = {stream.channel: stream for stream in listed()}
                for channel in [c for c, stream in known.items() if wanted.get(c) != stream]:
                    _log.info("%s: its stream has left the channels file", channel)
                    self._remove(known.pop(channel).channel)
                for channel in wanted.keys() - known.keys():
                    self.add(wanted[channel], is_named=True, is_listed=True)
                    known[channel] = wanted[channel]
                problem = None
            except InputError as error:
                if problem != (problem := str(error)):
                    _log.warning("%s. The streams stay as they were", error)

    def _remove(self, channel: str) -> None:
        """Stops listening. What waits in the backlog is still recognized."""
        with self._lock:
            if capture := self._captures.pop(channel, None):
                capture.stop()
                # Or its alert rules would fire for ever.
                for gauge in ("stream_up", "stream_silence_seconds"):
                    self._meter(gauge, nan, (channel,))

    def _start(self, job: Callable[[], None], is_awaited: bool = True) -> None:
        def run() -> None:
            try:
                job()
            except Exception as error:
                self._arrived.put(error)
            if is_awaited:
                self._arrived.put(None)

        with self._lock:
            self._jobs += is_awaited
        threading.Thread(target=run, daemon=True).start()

    def _capture(self, channel: str, capture: Capture, opened: Opened | None) -> None:
        for problem in capture.run(opened):
            self._arrived.put(InputError(f"{channel}: {problem}"))
        with self._lock:
            if self._captures.get(channel) is capture:
                self._remove(channel)

    def _deliver(self, segment: Segment) -> None:
        self._arrived.put((segment, taken := threading.Event()))
        taken.wait()

    def _play(self, channel: str, waits: bool, track: Track) -> None:
        """Hears a recording, which needs no backlog: it can wait where it is."""
        self._backlogs[channel].join()
        run = run_of(track.name)
        try:
            for segment in self._hearing.recording(track, run, channel, waits):
                self._deliver(segment)
        except InputError as error:
            self._arrived.put(error)
        self._deliver(Segment(channel, "", run=run, boundary="story"))

    def _backlog_of(self, channel: str, address: str | None) -> Backlog:
        if channel not in self._backlogs:
            if self._settings.backlog:
                folder = self._settings.backlog / digest_of(channel)
            else:
                folder = self._folders.enter_context(default_folder(digest_of(channel, address)))
            most = 60 * self._settings.backlog_minutes
            self._backlogs[channel] = backlog = Backlog(folder, channel, most, self._meter)
            self._meter("audio_unheard_seconds_total", 0, (channel,))
            self._start(partial(self._recognize, backlog, channel), is_awaited=False)
        return self._backlogs[channel]

    def _recognize(self, backlog: Backlog, channel: str) -> None:
        due: tuple[str, int] | None = None
        while True:
            waiting = backlog.take()
            if due and due != (waiting.run, waiting.seq):
                self._deliver(Segment(channel, "", run=due[0], boundary="story"))
            due, segments = (waiting.run, waiting.seq + 1), [Segment(channel, "", boundary="story")]
            if waiting.utterance:
                segments = self._hearing.utterance(waiting.utterance, channel, waits=True)
            if self._closed.is_set():
                return
            # The count is of utterances, so that it is the same after a restart.
            segments[0].seq = waiting.seq
            for segment in segments:
                segment.run = waiting.run
                if segment.start is not None:
                    aired = datetime.fromtimestamp(waiting.zero + segment.start, UTC)
                    segment.time = aired.astimezone().isoformat(timespec="milliseconds")
                self._deliver(segment)
            backlog.done()
