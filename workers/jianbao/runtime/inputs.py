"""The one place that opens what a user named: transcripts, recordings and live streams."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from jianbao.base.errors import InputError
from jianbao.base.messages import Segment
from jianbao.base.meter import Meter, unmetered
from jianbao.base.options import Options
from jianbao.base.times import local_time, moment, zone_named
from jianbao.config.files import open_config
from jianbao.runtime.kafka.settings import MetricsSettings
from jianbao.sources.audio import settings as audio
from jianbao.sources.audio.playlists import Address, Stream
from jianbao.sources.source import Source, is_piped, open_transcript

if TYPE_CHECKING:
    from jianbao.sources.audio.audio_input import AudioInput

Guard = Callable[[Iterable[Segment]], Iterable[Segment]]


class Inputs(ExitStack):
    """With no names, the inputs are the streams of the channels file. Leaving it stops them."""

    def __init__(
        self,
        names: Sequence[str],
        options: Options,
        settings: audio.AudioSettings,
        exporter: MetricsSettings,
        on_error: Callable[[InputError], None],
        channel: str | None = None,
        format: str = "auto",
        aired: str | None = None,
        time_zone: str | None = None,
    ) -> None:
        super().__init__()
        self._names, self._settings, self._exporter = names, settings, exporter
        self._on_error, self._channel, self._format = on_error, channel, format
        self._encoding, self.files = options.encoding, open_config(options)
        self._zone = zone_named(time_zone)
        self._aired = moment(aired, self._zone) if aired else None
        self._is_listed = not names and bool(self._listed())
        self.has_audio = self._is_listed or any(map(self._is_audio, names))
        self.has_streams = self._is_listed or any(
            audio.is_address(name) or (self._is_audio(name) and audio.is_playlist(name))
            for name in names
        )
        is_several = len(names) > 1 and not self.has_audio
        self.are_many_transcripts = is_several and not any(map(is_piped, names))
        if self.has_audio:
            audio.require_extra()

    def __bool__(self) -> bool:
        return bool(self._names or self._is_listed)

    def _is_audio(self, name: str) -> bool:
        is_told = self._format == "audio" or audio.is_address(name)
        return is_told or (self._format == "auto" and audio.is_audio(name))

    @cached_property
    def _audio(self) -> "AudioInput":
        from jianbao.sources.audio.audio_input import AudioInput

        meter: Meter = unmetered
        if self.has_streams and self._exporter.metrics_port:
            from jianbao.runtime.kafka import health, metrics

            health.serve(
                self._exporter.metrics_host, self._exporter.metrics_port, health.Health(())
            )
            meter = metrics.report
        return self.enter_context(
            AudioInput(self._settings, self._hints, meter, self._on_error, self.has_streams)
        )

    def _hints(self) -> Iterable[str]:
        return self.files.latest().hints()

    def _listed(self) -> list[Stream]:
        """The streams that the channels file has now."""
        streams = []
        for url, channel, track, headers in self.files.reloaded().channels.streams():
            if not audio.is_address(url):
                raise InputError(
                    "a channel's stream is no address; write it as http://… or rtsp://…"
                )
            audio.check_address(url)
            streams.append(Stream(channel, (Address(url, audio.parse_headers(headers)),), track))
        return streams

    def sources(self, guard: Guard = lambda segments: segments) -> Iterator[Source]:
        """Each file in turn, and then all the live streams as one. `guard` sees a file's errors."""
        if self._is_listed:
            self._audio.streams.follow(self._listed)
        for name in self._names:
            for source in self._open(name):
                source.segments = guard(self._timed(source.segments))
                yield source
        if self.has_audio and self._audio.has_streams:
            yield Source("the streams", "", self._timed(self._audio.streams), is_live=True)

    def _open(self, name: str) -> Iterable[Source]:
        if self._is_audio(name):
            return self._audio.sources(name, self._channel)
        return [open_transcript(name, self._channel, self._on_error, self._format, self._encoding)]

    def _timed(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        for segment in segments:
            if self._aired is not None and segment.time is None:
                aired = local_time(self._aired + (segment.start or 0), self._zone)
                segment.time = aired.isoformat(timespec="milliseconds")
            yield segment
