"""A span of a media file's sound, for the page's player."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np

from jianbao.base.errors import InputError
from jianbao.sources.audio import RATE
from jianbao.sources.audio.decoding import chosen_track, open_media
from jianbao.sources.audio.mixing import Samples
from jianbao.sources.audio.recording import LONGEST_CLIP, as_mp3

# A seek in a file with no index may land late, and a decoder needs a run-up.
_SEEK_BACK_SECONDS = 12
_JITTER_SAMPLES = RATE // 20


def sound_of(path: Path, start: float, end: float, track: int | None) -> bytes | None:
    """A span as MP3, or None if the file ends before it. No picture is decoded."""
    try:
        with open_media(f"file:{path.absolute()}") as source:
            voice = chosen_track(source, path.name, track)
            samples = _samples(source, voice, start, min(end, start + LONGEST_CLIP))
    except av.FFmpegError as error:
        raise InputError(f"{path.name}: its sound cannot be read ({error.strerror})") from None
    return as_mp3(samples)


def _samples(source: Any, voice: Any, start: float, end: float) -> Samples:
    """Each frame is put where its time stamp says, so a gap in the file is silence."""
    first = (source.start_time or 0) / av.time_base + start
    if start > _SEEK_BACK_SECONDS:
        source.seek(round((first - _SEEK_BACK_SECONDS) * av.time_base))
    samples, at = np.zeros(max(round((end - start) * RATE), 0), np.int16), 0
    resamplers: dict[object, Any] = {}
    for packet in source.demux(voice):
        with suppress(av.InvalidDataError):
            for frame in (each for each in packet.decode() if each.time is not None):
                # A broadcast may go from stereo to surround and back.
                shape = frame.format.name, frame.layout.name, frame.sample_rate
                if shape not in resamplers:
                    resamplers[shape] = av.AudioResampler("s16", "mono", RATE)
                due, frame.pts = round((frame.time - first) * RATE), None
                at = at if abs(due - at) <= _JITTER_SAMPLES else due
                for each in resamplers[shape].resample(frame):
                    piece, place = each.to_ndarray()[0, max(-at, 0) :], samples[max(at, 0) :]
                    place[: len(piece)] = piece[: len(place)]
                    at += each.samples
        if at >= len(samples):
            break
    return samples[: max(at, 0)]
