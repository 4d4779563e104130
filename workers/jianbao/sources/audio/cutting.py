"""Cuts sound at its silences into utterances, with the Silero voice detector."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby, takewhile
from operator import not_
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import get_vad_model
from msgspec import Struct
from numpy.typing import NDArray

from jianbao.sources.audio import RATE
from jianbao.sources.audio.mixing import Samples

FRAME, _CONTEXT = 512, 64
FRAME_SECONDS = FRAME / RATE
_BEGINS, _GOES_ON = 0.45, 0.25
# All in frames. Whisper hears 30 s at once. A margin of silence stays on each side of speech.
_LONGEST, _MARGIN, _SHORTEST, _AT_ONCE = 900, 12, 7, 8
_PAUSE, _FORGETS, _LONG_PAUSE = 7, 16, 300
# Quiet sound is raised: to this peak for a recognizer, and to this level for the detector.
_LOUD, _EVEN_LEVEL, _MOST_GAIN = 0.7, 0.15, 30
# What is left of the level after one frame.
_RELEASE = 0.9
# While the recognizer keeps up with a stream, utterances end sooner, so that words come sooner.
_PROMPT_LENGTH, _PROMPT_LONGEST, _PROMPT_PAUSE = 250, 500, 40


class Utterance(Struct):
    """Speech with its long silences taken out. `places` says which frames of the run these are.

    `is_paused` says that a pause followed, so that its end may be a sentence's.
    """

    sound: bytes
    places: list[int]
    voiced: list[bool]
    is_paused: bool

    @property
    def seconds(self) -> float:
        return len(self.places) * FRAME_SECONDS

    @property
    def stretches(self) -> list[tuple[float, float]]:
        """The spans of speech between its pauses, in seconds of `sound`."""
        spans: list[tuple[int, int]] = []
        for at in np.flatnonzero(self.voiced).tolist():
            begun = spans.pop()[0] if spans and at - spans[-1][1] < _PAUSE else at
            spans.append((begun, at + 1))
        return [(first * FRAME_SECONDS, after * FRAME_SECONDS) for first, after in spans]

    @property
    def waveform(self) -> NDArray[np.float32]:
        return np.asarray(np.frombuffer(self.sound, "<i2") / 32768, np.float32)

    def part(self, start: float, end: float) -> tuple["Utterance", float]:
        """A span of voice by itself, with the silence beside it, made loud. Also its start."""
        first, after = round(start / FRAME_SECONDS), round(end / FRAME_SECONDS)
        first -= len([*takewhile(not_, reversed(self.voiced[max(first - _MARGIN, 0) : first]))])
        after += len([*takewhile(not_, self.voiced[after : after + _MARGIN])])
        samples = self.waveform[first * FRAME : after * FRAME]
        gain = np.clip(_LOUD / max(np.abs(samples).max(), 1e-4), 1, _MOST_GAIN)
        sound = (samples * (32767 * gain)).astype("<i2").tobytes()
        part = Utterance(sound, self.places[first:after], self.voiced[first:after], True)
        return part, first * FRAME_SECONDS

    def time_in_run(self, seconds: float) -> float:
        frame = min(max(int(seconds / FRAME_SECONDS), 0), len(self.places) - 1)
        return round(seconds + (self.places[frame] - frame) * FRAME_SECONDS, 2)


class _Frame(NamedTuple):
    place: int
    samples: Samples
    is_voiced: bool


class _Detector:
    """Silero. After a loud voice, noise or music, it may not hear a quiet voice for many seconds.

    So it is given all sound at one level, and its caller makes it forget during silences.
    """

    def __init__(self) -> None:
        # The session, and not the model around it, which forgets its state after each call.
        self._session, self._level = get_vad_model().session, 0.0
        self.forget()

    def forget(self) -> None:
        self._memory = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}

    def chances(self, windows: Samples) -> list[float]:
        """For each frame, the probability of a voice."""
        sound = windows.astype(np.float32) / 32768
        for frame, level in zip(sound, np.sqrt(np.square(sound).mean(1)).tolist(), strict=True):
            self._level = max(level, _RELEASE * self._level, _EVEN_LEVEL / _MOST_GAIN)
            frame *= max(_EVEN_LEVEL / self._level, 1)
        heard = {"input": sound, **self._memory}
        chances, self._memory["h"], self._memory["c"] = self._session.run(None, heard)
        return list(chances.ravel().tolist())


class Cutter:
    def __init__(self) -> None:
        self.is_prompt = False
        self._detector = _Detector()
        self._pending: list[Samples] = [np.zeros(_CONTEXT, np.int16)]
        self._frames: list[_Frame] = []
        self._before: deque[_Frame] = deque(maxlen=_MARGIN)
        self._place, self._silent = 0, _LONG_PAUSE

    @property
    def silent_seconds(self) -> float:
        return min(self._silent, self._place) * FRAME_SECONDS

    def feed(self, samples: Samples) -> Iterator[Utterance]:
        self._pending.append(samples)
        if sum(map(len, self._pending)) >= _CONTEXT + _AT_ONCE * FRAME:
            yield from self._listen()

    def flush(self) -> Iterator[Utterance]:
        self._pending.append(np.zeros(_AT_ONCE * FRAME, np.int16))
        yield from self._listen()
        yield from self._cut(len(self._frames), is_paused=True)

    def _listen(self) -> Iterator[Utterance]:
        sound = np.concatenate(self._pending)
        windows = np.lib.stride_tricks.sliding_window_view(sound, _CONTEXT + FRAME)[::FRAME]
        count = len(windows) - len(windows) % _AT_ONCE
        self._pending = [sound[count * FRAME :]]
        for at in range(0, count, _AT_ONCE):
            batch = windows[at : at + _AT_ONCE]
            for window, chance in zip(batch, self._detector.chances(batch), strict=True):
                is_voiced = chance >= (_BEGINS if self._silent else _GOES_ON)
                yield from self._take(_Frame(self._place, window[_CONTEXT:], is_voiced))
                self._place += 1
            if self._silent >= _FORGETS and self._silent % _FORGETS < _AT_ONCE:
                self._detector.forget()

    def _take(self, frame: _Frame) -> Iterator[Utterance]:
        self._silent = 0 if frame.is_voiced else self._silent + 1
        if frame.is_voiced or (self._frames and self._silent <= _MARGIN):
            self._frames += [*self._before, frame]
            self._before.clear()
        else:
            self._before.append(frame)
        length, is_prompt = len(self._frames), self.is_prompt
        if (length and self._silent >= (_PROMPT_PAUSE if is_prompt else _LONG_PAUSE)) or (
            is_prompt and length >= _PROMPT_LENGTH and self._silent >= _MARGIN
        ):
            yield from self._cut(length, is_paused=True)
        elif length >= (_PROMPT_LONGEST if is_prompt else _LONGEST):
            yield from self._cut(*self._best_cut())

    def _best_cut(self) -> tuple[int, bool]:
        """The middle of a late, long silence, or else the quietest moment."""
        at = first = len(self._frames) * 2 // 3
        late, silences = self._frames[first:], []
        for is_voiced, run in groupby(frame.is_voiced for frame in late):
            length = len(list(run))
            silences += [] if is_voiced else [(min(length, _MARGIN), at + length // 2)]
            at += length
        if silences:
            length, middle = max(silences)
            return middle, length >= _MARGIN
        energy = [np.square(frame.samples, dtype=float).mean() for frame in late]
        return first + 1 + int(np.convolve(energy, np.ones(3), "valid").argmin()), False

    def _cut(self, count: int, is_paused: bool) -> Iterator[Utterance]:
        frames, self._frames = self._frames[:count], self._frames[count:]
        # Music sets the detector off for a moment at a time. A syllable is longer.
        runs = groupby(frame.is_voiced for frame in frames)
        if any(is_voiced and len(list(run)) >= _SHORTEST for is_voiced, run in runs):
            places, samples, voiced = zip(*frames, strict=True)
            sound = np.concatenate(samples).astype("<i2").tobytes()
            yield Utterance(sound, list(places), list(voiced), is_paused)
