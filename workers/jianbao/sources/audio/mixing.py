"""Turns decoded frames of any shape into mono samples at 16 kHz."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from jianbao.sources.audio import RATE

Samples = NDArray[np.int16]

_FADE = np.linspace(0, 1, 64, dtype=np.float32)
# The sides are judged by blocks of at most this many samples.
_BLOCK = 1024


class Mixer:
    """Averages the two sides, except where they would cancel. There it takes the left."""

    def __init__(self) -> None:
        self._shape: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None
        self._right = 0.5

    def feed(self, frame: Any) -> Iterator[Samples]:
        if self._shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
            yield from self.flush()
            layout = "stereo" if frame.layout.nb_channels > 1 else "mono"
            self._shape, self._resampler = shape, av.AudioResampler("s16p", layout, RATE)
        frame.pts = None
        yield from self._resampled(frame)

    def flush(self) -> Iterator[Samples]:
        return self._resampled(None)

    def _resampled(self, frame: Any) -> Iterator[Samples]:
        for each in self._resampler.resample(frame) if self._resampler else ():
            sides = each.to_ndarray()
            if len(sides) == 1:
                yield sides[0].astype(np.int16, copy=False)
            else:
                for at in range(0, each.samples, _BLOCK):
                    yield self._mixed(*sides[:, at : at + _BLOCK].astype(np.float32))

    def _mixed(self, left: NDArray[np.float32], right: NDArray[np.float32]) -> Samples:
        # That is, their difference has over twice the energy of their sum.
        cancels = -6 * (left @ right) > left @ left + right @ right
        was, self._right = self._right, 0 if cancels else 0.5
        share = np.full(len(left), self._right, np.float32)
        if was != self._right:
            share[: len(_FADE)] = (was + (self._right - was) * _FADE)[: len(left)]
        return (left + share * (right - left)).astype(np.int16)
