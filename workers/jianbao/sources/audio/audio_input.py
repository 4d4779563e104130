"""Opens recordings, lists and live streams as sources. They share one recognizer."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from math import inf
from pathlib import Path

from jianbao.base.errors import InputError, Outage
from jianbao.base.messages import Segment, checked
from jianbao.base.meter import Meter
from jianbao.sources.audio import playlists
from jianbao.sources.audio.decoding import Track
from jianbao.sources.audio.hearing import Hearing
from jianbao.sources.audio.opening import Opened, open_address
from jianbao.sources.audio.playlists import Address, Stream
from jianbao.sources.audio.recognizer import Hints
from jianbao.sources.audio.settings import AudioSettings, channel_of_address, is_address, run_of
from jianbao.sources.audio.streams import Streams
from jianbao.sources.source import Source
from jianbao.sources.transcripts import channel_of

_log = logging.getLogger(__name__)


def _raise(error: InputError) -> None:
    raise error


class AudioInput(ExitStack):
    """Leaving it stops the streams. What is wrong with one of them goes to `on_error`."""

    def __init__(
        self,
        settings: AudioSettings,
        hints: Hints,
        meter: Meter,
        on_error: Callable[[InputError], None] = _raise,
        may_stream: bool = True,
    ) -> None:
        super().__init__()
        self._settings, self._meter, self._on_error = settings, meter, on_error
        self._hearing, self.has_streams = Hearing(settings, hints, meter, may_stream), False

    @cached_property
    def streams(self) -> Streams:
        self._hearing.recognizer()  # it may take minutes to fetch, and nothing would be read
        streams = Streams(self._settings, self._hearing, self._meter, self._on_error)
        self.callback(streams.close)
        self.has_streams = True
        return streams

    def sources(self, name: str, channel: str | None) -> Iterator[Source]:
        """The recordings that a name stands for. All else that it names joins `streams`."""
        own = channel_of_address(name) if is_address(name) else channel_of(name)
        own = checked(Segment(channel or own, "")).channel
        try:
            listed = None if is_address(name) else playlists.read_list(Path(name))
            listed = listed and [*playlists.chosen(listed, channel, name)]
            opened = self._opened(name) if is_address(name) else None
        except InputError as error:
            yield Source(own, own, _failing(error), is_live=False)
            return
        if isinstance(opened, Track) and not opened.is_live:
            yield self._source(opened, name, own)
        elif is_address(name):
            self.streams.add(Stream(own, (Address(name),)), bool(channel), opened=opened)
        elif not listed:
            yield self.open(name, own)
        for stream in listed or ():
            called = channel or stream.channel or own
            yield from (self.open(a.url, called) for a in stream.addresses if not is_address(a.url))
            if addresses := tuple(each for each in stream.addresses if is_address(each.url)):
                self.streams.add(Stream(called, addresses), bool(channel or stream.channel))

    def open(self, name: str, channel: str) -> Source:
        """A file, or standard input. One that cannot be opened raises when it is read."""
        try:
            return self._source(Track(name, self._settings.track, 0), name, channel)
        except InputError as error:
            return Source(name, channel, _failing(error), is_live=False)

    def _opened(self, url: str) -> Opened | None:
        """What is at an address, or None if that is not known yet."""
        self._hearing.recognizer()
        try:
            return open_address(Address(url), url, self._settings)
        except Outage as outage:
            _log.debug("%s", outage)
            return None

    def _source(self, track: Track, name: str, channel: str) -> Source:
        segments = self._hearing.recording(track, run_of(name), channel, waits=False)
        return Source(track.name, channel, segments, is_live=False, seconds=track.seconds or inf)


def _failing(error: InputError) -> Iterator[Segment]:
    """Raises once it is read, as a transcript that cannot be opened does."""
    yield from ()
    raise error
