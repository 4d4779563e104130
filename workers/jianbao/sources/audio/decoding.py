"""Whatever FFmpeg reads, as mono samples at 16 kHz."""

import sys
import time
import wave
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import av
import numpy as np

from jianbao.base.errors import InputError, Outage
from jianbao.sources.audio import RATE
from jianbao.sources.audio.mixing import Mixer, Samples
from jianbao.sources.audio.settings import Headers, authorities, is_address, shown_address

if TYPE_CHECKING:
    from jianbao.sources.audio.fetching import Fetcher

# A playlist from the network may not name this machine's files, nor a file the network.
# FFmpeg may not use HTTPS itself: see fetching.py.
_NETWORK = "http,httpproxy,tcp,tls,udp,rtp,srtp,rtmp,rtmps,mmsh,mmst,crypto,data"
_LOCAL = {"protocol_whitelist": "file,crypto,data"}
# Our requests reach no file, so a segment may have any name.
_HLS = {"http_persistent": "0", "http_multiple": "0", "extension_picky": "0"}
# Tags in GBK are common. Before 19, PyAV fails on them without this, and 19 does not take it.
_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
_CHINESE = ("chi", "zho", "cmn", "zh")
# Less than this is the jitter of time stamps.
_JITTER_SECONDS = 0.1
_REMEMBERED_PACKETS, _BURST_SECONDS = 10_000, 2
# A tag at a file's end is often one small packet that cannot be decoded.
_HARMLESS_BYTES = 2_000
# A recorder that does not know its length declares gigabytes.
_ENDLESS_WAV_BYTES = 2 * 10**9


class Download(NamedTuple):
    """An HTTP address that has answered. `is_live` is None where its headers do not say."""

    fetcher: "Fetcher"
    file: Any
    format: str | None
    is_live: bool | None


def open_media(source: Any, options: dict[str, str] = _LOCAL, **more: Any) -> Any:
    """An input container. By default, it can reach only files."""
    return av.open(source, "r", options=options, **more, **_TAGS)


class Overlap:
    """Drops what a server sends again on a new connection, as HLS and Icecast do."""

    def __init__(self) -> None:
        self._recent: dict[int, None] = {}

    def new_packets(self, packets: Iterable[Any]) -> Iterator[Any]:
        """An overlap comes in a burst, and reaches the last packet. Anything else is a rerun."""
        last, deadline = next(reversed(self._recent), None), None
        held: list[Any] | None = []
        for packet in packets:
            digest, deadline = hash(bytes(packet)), deadline or time.monotonic() + _BURST_SECONDS
            if held is not None and digest in self._recent and time.monotonic() < deadline:
                held = [] if digest == last else [*held, packet]
                continue
            for each in (*(held or ()), packet):
                self._recent.pop(digest := hash(bytes(each)), None)
                self._recent[digest] = None
                if len(self._recent) > _REMEMBERED_PACKETS:
                    del self._recent[next(iter(self._recent))]
                yield each
            held = None


def chosen_track(container: Any, name: str, number: int | None) -> Any:
    """The sound track with a number, or else the Chinese one, or else the first."""
    tracks = container.streams.audio
    if not tracks:
        raise InputError(f"{name}: there is no sound track in it")
    if number and number > len(tracks):
        raise InputError(f"{name}: there is no track {number}; it has {len(tracks)}")
    chinese = (track for track in tracks if (track.language or "").lower() in _CHINESE)
    chosen = tracks[number - 1] if number else next(chinese, tracks[0])
    if chosen.codec_context is None:
        raise InputError(f"{name}: FFmpeg has no decoder for its sound")
    return chosen


class Track:
    """One sound track of a file, a pipe or an address. A failure of the network is an Outage.

    A recording that breaks off is not: it ends there, with `damage`.
    """

    def __init__(
        self,
        name: str,
        number: int | None,
        stall_seconds: float,
        headers: Headers = (),
        download: Download | None = None,
    ) -> None:
        self._is_remote, self._download = is_address(name), download
        self.name = shown_address(name) if self._is_remote else name
        self.position = 0
        self.damaged_at: float | None = None
        self._damaged_bytes = 0
        try:
            self._container = self._open(name, stall_seconds, dict(headers))
        except (av.FFmpegError, OSError) as error:
            raise self._failure(error) from None
        try:
            self._stream = chosen_track(self._container, self.name, number)
        except InputError:
            self._container.close()
            if self.failure:
                raise Outage(f"{self.name}: {self.failure}") from None
            raise
        for other in self._container.streams:
            if other is not self._stream:
                other.discard = av.stream.Discard.all  # or HLS fetches every variant
        whole: int | None = self._container.duration
        self.seconds = whole / av.time_base if whole and whole > 0 else None
        self.is_live = self._is_live()
        self._declared = self._declared_seconds()

    def _open(self, name: str, seconds: float, headers: dict[str, str]) -> Any:
        if not self._is_remote:
            return open_media(sys.stdin.buffer if name == "-" else f"file:{Path(name).absolute()}")
        options = {"protocol_whitelist": _NETWORK, "analyzeduration": "2000000"}
        if self._download:
            fetcher, file, format, _ = self._download
            options |= _HLS if format else {}
            more = {"format": format, "io_open": fetcher.open_part}
            return open_media(file, options, timeout=seconds, **more)
        options |= {"rtsp_flags": "prefer_tcp", "overrun_nonfatal": "1"}
        options |= {"tls_verify": "1", "ca_file": authorities()}
        options["user_agent"] = headers.get("user-agent", "jianbao")
        return open_media(name, options, timeout=seconds)

    def _is_live(self) -> bool:
        if self._download and self._download.is_live is not None:
            return self._download.is_live
        bit_rate = self._container.bit_rate or self._stream.codec_context.bit_rate
        size = (self.seconds or 0) * (bit_rate or 0) / 8
        is_endless = self._container.format.name == "wav" and size >= _ENDLESS_WAV_BYTES
        return self._is_remote and (is_endless or not self.seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()
        if self._download:
            self._download.file.close()
            self._download.fetcher.close()

    @property
    def failure(self) -> str | None:
        """Why a request for it failed, if one did."""
        return self._download.fetcher.failure if self._download else None

    def _failure(self, error: av.FFmpegError | OSError) -> InputError | Outage:
        # The error's own text has the whole address.
        cause = "nothing came" if isinstance(error, av.ExitError) else error.strerror
        if self._is_remote:
            return Outage(f"{self.name}: {self.failure or cause}")
        if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError):
            return InputError(f"{self.name}: {cause}; check the path")
        return InputError(f"{self.name}: this is no sound or video file, or is damaged ({cause})")

    def samples(
        self, longest_hole: float, overlap: Overlap | None = None
    ) -> Iterator[Samples | None]:
        """The sound, with holes filled by silence. None stands for a longer jump in its clock."""
        # A recording's clock is its picture's, which may begin before the sound.
        start = None if self.is_live else self._container.start_time
        mixer, due = Mixer(), None if start is None else start / av.time_base
        for frame in self._frames(overlap):
            at = frame.time if frame.time is not None else due
            jump = 0 if due is None or at is None else at - due
            if _JITTER_SECONDS < jump <= longest_hole:
                for left in range(round(jump * RATE), 0, -RATE):
                    yield self._counted(np.zeros(min(left, RATE), np.int16))
            elif abs(jump) > longest_hole:
                yield None
            # Small steps add up, until they are a hole.
            due = due if due is not None and abs(jump) <= _JITTER_SECONDS else at
            due = None if due is None else due + frame.samples / frame.sample_rate
            yield from map(self._counted, mixer.feed(frame))
        yield from map(self._counted, mixer.flush())

    def _counted(self, samples: Samples) -> Samples:
        self.position += len(samples)
        return samples

    def _frames(self, overlap: Overlap | None) -> Iterator[Any]:
        try:
            packets = self._container.demux(self._stream)
            for packet in overlap.new_packets(p for p in packets if p.size) if overlap else packets:
                if self.damaged_at is None and self.failure:
                    self._note_damage(0)
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self._note_damage(packet.size)
        except (av.FFmpegError, OSError) as error:
            if self.is_live:
                raise self._failure(error) from None
            self._note_damage(_HARMLESS_BYTES + 1)
        if self.failure and self.is_live:
            raise Outage(f"{self.name}: {self.failure}")
        if self.failure:
            self._note_damage(_HARMLESS_BYTES + 1)

    def _note_damage(self, size: int) -> None:
        self._damaged_bytes += size
        self.damaged_at = self.position / RATE if self.damaged_at is None else self.damaged_at

    def _declared_seconds(self) -> float | None:
        stream = self._stream
        # With no header, FFmpeg only guesses the length of these.
        if self._container.format.name in ("aac", "mp3") and not stream.start_time:
            return None
        # FFmpeg shortens a WAV's length to what is there.
        if self._container.format.name == "wav" and Path(self.name).is_file():
            with suppress(wave.Error, EOFError, ZeroDivisionError), wave.open(self.name) as file:
                size = file.getnframes() * file.getnchannels() * file.getsampwidth()
                return (
                    file.getnframes() / file.getframerate() if size < _ENDLESS_WAV_BYTES else None
                )
        if stream.duration:
            return float(stream.duration * stream.time_base)
        return self.seconds if len(self._container.streams) == 1 else None

    @property
    def damage(self) -> float | None:
        """Once it has been read: where it is first damaged, or ends too soon."""
        if self._damaged_bytes > _HARMLESS_BYTES:
            return self.damaged_at
        read = self.position / RATE
        return read if self._declared and read < 0.99 * self._declared - 1 else None
