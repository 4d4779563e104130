"""Keeps audio as Opus, a file a minute, and cuts clips from it.

Format 1: FOLDER/v1/CHANNEL/RUN/MINUTE.opus, where the minute counts from the start of the run.
"""

import io
import logging
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import av
import numpy as np

from jianbao.base.digests import digest_of
from jianbao.base.errors import InputError
from jianbao.sources.audio import RATE
from jianbao.sources.audio.decoding import Track
from jianbao.sources.audio.mixing import Samples

_log = logging.getLogger(__name__)

LONGEST_CLIP = 1800
_MINUTE, _PRUNE_SECONDS = 60 * RATE, 600
_KEPT_BITS, _CLIP_BITS = 24_000, 48_000


def _safe(name: str) -> str:
    """A folder's name that people can read, and that no other name shares."""
    return f"{re.sub(r'[^-0-9A-Za-z一-鿿]', '_', name)[:40]}-{digest_of(name)[:8]}"


def as_mp3(sound: Samples) -> bytes | None:
    """A clip for a player, or None if there is no sound."""
    if not len(sound):
        return None
    file = io.BytesIO()
    with av.open(file, "w", "mp3") as clip:
        stream: Any = clip.add_stream("libmp3lame", RATE, layout="mono", bit_rate=_CLIP_BITS)
        clip.mux([*stream.encode(_frame(sound)), *stream.encode(None)])
    return file.getvalue()


def _frame(samples: Samples) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "s16", "mono")
    frame.sample_rate = RATE
    return frame


class Recordings:
    def __init__(self, folder: Path, days: float) -> None:
        self._folder, self._days, self._pruned = folder / "v1", days, 0.0

    def require_writable(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self._folder.parent}: {error.strerror}; check --record") from None

    def path(self, channel: str, run: str, minute: int) -> Path:
        return self._folder / _safe(channel) / _safe(run) / f"{minute:06}.opus"

    def prune(self) -> None:
        """Deletes what is past its days, now and then. It touches only files that it wrote."""
        if (now := time.time()) - self._pruned < _PRUNE_SECONDS:
            return
        self._pruned = now
        for run in self._folder.glob("*/*"):
            with suppress(OSError):
                for path in sorted(run.glob(f"{'[0-9]' * 6}.opus*")):
                    if now - path.stat().st_mtime < self._days * 86_400:
                        break
                    path.unlink()
                else:
                    run.rmdir()

    def clip(self, channel: str, run: str, start: float, end: float) -> bytes | None:
        """A span as MP3, which everything plays, or None if its start is not kept."""
        first, after = round(start * RATE), round(min(end, start + LONGEST_CLIP) * RATE)
        minutes = []
        for minute in range(first // _MINUTE, (after - 1) // _MINUTE + 1):
            try:
                with Track(str(self.path(channel, run, minute)), None, 0) as track:
                    pieces = [piece for piece in track.samples(60) if piece is not None]
            except InputError:
                break
            minutes.append(np.concatenate([np.zeros(0, np.int16), *pieces])[:_MINUTE])
            if len(minutes[-1]) < _MINUTE - RATE // 10:
                break
            minutes[-1] = np.pad(minutes[-1], (0, _MINUTE - len(minutes[-1])))
        sound = np.concatenate([np.zeros(0, np.int16), *minutes])[first % _MINUTE :][
            : after - first
        ]
        return as_mp3(sound)


class Recorder:
    """Writes one run. What it has written can be played at once, and a full disk stops no story.

    A minute that an earlier pass kept is replaced only by a whole one.
    """

    def __init__(self, recordings: Recordings, channel: str, run: str) -> None:
        self._recordings, self._channel, self._run = recordings, channel, run
        self._position, self._has_failed = 0, False
        self._file: Any = None
        self._replacement: Path | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.close(is_whole=error is None)

    def write(self, samples: Samples) -> None:
        while len(samples):
            minute, at = divmod(self._position, _MINUTE)
            piece, samples = samples[: _MINUTE - at], samples[_MINUTE - at :]
            self._position += len(piece)
            try:
                if at == 0:
                    self._begin(minute)
                if self._file:
                    self._file.mux(self._file.streams[0].encode(_frame(piece)))
            except (av.FFmpegError, OSError) as error:
                if not self._has_failed:
                    _log.error("%s is not being recorded: %s", self._channel, error.strerror)
                self._has_failed = True
                self.close(is_whole=False)

    def _begin(self, minute: int) -> None:
        self.close()
        self._recordings.prune()
        path = self._recordings.path(self._channel, self._run, minute)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            self._replacement = path = path.with_suffix(".opus-new")
        paging = {"page_duration": "500000", "flush_packets": "1"}
        self._file = av.open(f"file:{path.absolute()}", "w", "opus", container_options=paging)
        quick = {"compression_level": "3", "vbr": "constrained"}
        self._file.add_stream("libopus", RATE, quick, layout="mono", bit_rate=_KEPT_BITS)

    def close(self, is_whole: bool = True) -> None:
        file, self._file = self._file, None
        new, self._replacement = self._replacement, None
        with suppress(av.FFmpegError, OSError):
            if file:
                with file:
                    file.mux(file.streams[0].encode(None))
            if new and is_whole:
                new.replace(new.with_suffix(".opus"))
        with suppress(OSError):
            if new:
                new.unlink()
