"""Cuts a span out of a video or sound file, to the frame."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from jianbao.base.errors import InputError
from jianbao.base.times import clock
from jianbao.sources.audio.decoding import chosen_track, open_media

_RATE, _SOUND_BITS = 48_000, 160_000
_X264 = {"preset": "veryfast", "crf": "20"}
# A transport stream has no index, so a seek may land after the key frame that is needed.
_SEEK_BACK_SECONDS = (1, 12, 120)
_JITTER_SAMPLES = _RATE // 20
# Streams are interleaved no further apart than this.
_APART_SECONDS = 10
# A transcript's last time may be rounded up past the end of its recording.
_OVERRUN_SECONDS = 2
_COVERS_AT = (0.25, 0.5, 0.75)
_TURNS = {
    90: [("transpose", "cclock")],
    180: [("hflip", ""), ("vflip", "")],
    270: [("transpose", "clock")],
}


class _Sound:
    """Encodes the samples from `start` to `end`, with silence where the file has none."""

    def __init__(self, output: Any, start: float, end: float) -> None:
        self._output, self._start, self._count = output, start, round((end - start) * _RATE)
        self._stream = output.add_stream("aac", _RATE, layout="stereo", bit_rate=_SOUND_BITS)
        self._shape: object = None
        self._written = 0

    def take(self, frame: Any) -> None:
        if self._shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
            self._shape, self._resampler = shape, av.AudioResampler("fltp", "stereo", _RATE)
        at, frame.pts = round((frame.time - self._start) * _RATE), None
        for each in self._resampler.resample(frame):
            is_next = self._written and abs(at - self._written) <= _JITTER_SAMPLES
            self._fill(0 if is_next else at)
            self._write(each.to_ndarray()[:, 0 if is_next else max(self._written - at, 0) :])
            at += each.samples

    def _fill(self, until: int) -> None:
        while (missing := min(until, self._count) - self._written) > 0:
            self._write(np.zeros((2, min(missing, _RATE)), np.float32))

    def _write(self, samples: Any) -> None:
        samples = np.ascontiguousarray(samples[:, : self._count - self._written])
        if samples.size:
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = _RATE, Fraction(1, _RATE), self._written
            self._written += frame.samples
            self._output.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._fill(self._count)
        self._output.mux(self._stream.encode(None))


class _Picture:
    """Encodes the frames from `start` to `end`: upright, progressive, and at a steady rate."""

    def __init__(self, output: Any, source: Any, first: Any, start: float, end: float) -> None:
        rate = Fraction(source.guessed_rate or 25)
        self._rate = rate if 10 <= rate <= 60 else Fraction(25)
        self._output, self._start = output, start
        self._count = max(round((end - start) * self._rate), 1)
        width = round(first.width * (source.sample_aspect_ratio or 1) / 2) * 2
        size, turn = (width, first.height // 2 * 2), first.rotation % 360
        steps = [("yadif", "deint=interlaced"), ("scale", "{}:{}".format(*size)), ("setsar", "1")]
        steps += [*_TURNS.get(turn, ()), ("format", "yuv420p")]
        self._graph = graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_buffer(None, first.width, first.height, first.format, None, source.time_base),
            *(graph.add(name, arguments) for name, arguments in steps),
            graph.add("buffersink"),
        ).configure()
        self._stream = output.add_stream("libx264", self._rate, _X264, pix_fmt="yuv420p")
        codec = self._stream.codec_context
        codec.width, codec.height = size[::-1] if turn in (90, 270) else size
        for name in ("colorspace", "color_primaries", "color_trc"):
            setattr(self._stream.codec_context, name, getattr(source.codec_context, name))
        self._shown: Any = None
        self._written, self._covers = 0, list[bytes]()

    def take(self, frame: Any) -> None:
        self._graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                ready: Any = self._graph.pull()
                due = round((ready.time - self._start) * self._rate)
                self._shown = self._shown or ready
                self._show_until(due)
                self._shown = ready

    def _show_until(self, due: int) -> None:
        frame = self._shown
        while self._written < min(due, self._count):
            frame.pts, frame.time_base, frame.pict_type = self._written, 1 / self._rate, 0
            self._output.mux(self._stream.encode(frame))
            if any(self._written == int(self._count * share) for share in _COVERS_AT):
                self._covers.append(_jpeg(frame))
            self._written += 1

    def finish(self) -> bytes:
        """Returns the cover: of a few frames, the one with most detail."""
        self.take(None)
        self._show_until(self._count)
        self._output.mux(self._stream.encode(None))
        return max(self._covers, key=len)


def _jpeg(frame: Any) -> bytes:
    encoder: Any = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, "yuvj420p"
    encoder.time_base, encoder.qmin, encoder.qmax = frame.time_base, 3, 3
    # A JPEG is always BT.601 at full range.
    picture = frame.reformat(format="yuvj420p", dst_colorspace="ITU601", dst_color_range="JPEG")
    return b"".join(map(bytes, [*encoder.encode(picture), *encoder.encode(None)]))


def _opened(path: Path) -> Any:
    return open_media(f"file:{path.absolute()}")


def _frames(source: Any, streams: list[Any], until: float) -> Iterator[Any]:
    """The frames that can be decoded, up to the first of each stream that is past `until`."""
    left = {stream.index for stream in streams}
    for packet in source.demux(streams):
        if packet.stream.index in left:
            with suppress(av.InvalidDataError):
                for frame in (each for each in packet.decode() if each.time is not None):
                    left -= {packet.stream.index} if frame.time > until else set()
                    yield frame
        at = packet.dts * packet.time_base if packet.dts else 0
        if not left or (len(left) < len(streams) and at > until + _APART_SECONDS):
            return


def _seek(source: Any, path: Path, index: int, zero: float, start: float) -> Any:
    """Goes to where a stream can be decoded from before `start`, and returns its first frame."""
    # A second reader looks ahead, since not every format can seek back to its very start.
    for target in (zero + start - back for back in _SEEK_BACK_SECONDS if back + 1 < start):
        with _opened(path) as trial:
            trial.seek(round(target * av.time_base))
            first = next(_frames(trial, [trial.streams[index]], zero + start), None)
        if first is not None and first.time <= zero + start:
            source.seek(round(target * av.time_base))
            return first
    with _opened(path) as trial:
        return next(_frames(trial, [trial.streams[index]], zero + start), None)


def cut_clip(path: Path, start: float, end: float, track: int | None, folder: Path) -> None:
    """Writes clip.mp4 and cover.jpg into a folder, or from a file with no picture, clip.m4a."""
    try:
        with _opened(path) as source:
            _cut(source, path, start, end, track, folder)
    except av.FFmpegError as error:
        raise InputError(f"{path}: no clip can be cut from it ({error.strerror})") from None


def _cut(
    source: Any, path: Path, start: float, end: float, track: int | None, folder: Path
) -> None:
    zero, still = (source.start_time or 0) / av.time_base, av.stream.Disposition.attached_pic
    moving = [each for each in source.streams.video if not each.disposition & still][:1]
    voice = chosen_track(source, str(path), track)
    for stream in moving:
        stream.codec_context.thread_type = "AUTO"
    first = _seek(source, path, (moving or [voice])[0].index, zero, start)
    clip, reached = folder / ("clip.mp4" if moving else "clip.m4a"), 0.0
    start, end = zero + start, zero + end
    if first is not None:
        with av.open(f"file:{clip}", "w", container_options={"movflags": "+faststart"}) as output:
            picture = _Picture(output, moving[0], first, start, end) if moving else None
            sound = _Sound(output, start, end)
            for frame in _frames(source, [*moving, voice], end):
                reached = max(reached, frame.time)
                (picture if picture and isinstance(frame, av.VideoFrame) else sound).take(frame)
            if reached >= max(end - _OVERRUN_SECONDS, start):
                sound.finish()
                if picture:
                    (folder / "cover.jpg").write_bytes(picture.finish())
                return
    clip.unlink(missing_ok=True)
    raise InputError(f"{path} ends before {clock(end - zero)}; check that it is the right file")
