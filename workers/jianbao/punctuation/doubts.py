"""How sure the marks are, so that a summary can keep to what is punctuated well.

Each spoken character has two bytes for the gap after it: the chance that the gap, as written,
spoils the reading, and the chance that a sentence could end there.
"""

from collections.abc import Sequence
from math import exp, prod

import numpy as np
from numpy.typing import NDArray

from jianbao.arrays import Floats
from jianbao.text.marks import Mark

# How badly each written mark (rows) reads where each other one (columns) belongs.
_HARM = np.array(
    [
        [0.0, 0.15, 0.6, 1.0, 1.0],
        [0.3, 0.00, 0.2, 0.8, 0.8],
        [0.6, 0.10, 0.0, 0.1, 0.1],
        [1.0, 0.80, 0.3, 0.0, 0.0],
        [1.0, 0.80, 0.3, 0.0, 0.0],
    ]
)
# A cut is as good as a stop where a stop was this likely.
_SAFE_CUT = 0.06
_TRUSTED = bytes([0, 255])


def _numbers(marks: Sequence[Mark]) -> NDArray[np.uint8]:
    return np.frombuffer(bytes(marks), np.uint8)


def gap_doubts(
    posterior: Floats, marks: Sequence[Mark], given: Sequence[Mark]
) -> NDArray[np.uint8]:
    """[gaps, 2]. Marks that came in are trusted."""
    doubts = np.empty((len(marks), 2), dtype=np.uint8)
    doubts[:, 0] = np.rint(255 * np.vecdot(_HARM.take(_numbers(marks), axis=0), posterior))
    doubts[:, 1] = np.rint(255 * (posterior[:, Mark.STOP] + posterior[:, Mark.QUESTION]))
    doubts[_numbers(given) > 0] = tuple(_TRUSTED)
    return doubts


class Doubts:
    """Of a story. Places count spoken characters."""

    def __init__(self, sentences: Sequence[bytes | None], sizes: Sequence[int]) -> None:
        known = (
            doubts if doubts and len(doubts) == 2 * size else _TRUSTED * size
            for doubts, size in zip(sentences, sizes, strict=True)
        )
        harm, stop = np.frombuffer(b"".join([_TRUSTED, *known]), np.uint8).reshape(-1, 2).T / 256
        self._sound_before: list[float] = [0, *np.cumsum(np.log1p(-harm)).tolist()]
        self._safe: list[float] = np.sqrt(np.clip(stop / _SAFE_CUT, 0.1, 1)).tolist()

    def soundness(self, start: int, end: int, cuts: Sequence[int]) -> float:
        """The chance that a stretch reads well, with its edges, where `cuts` become stops."""
        inside = exp(self._sound_before[end + 1] - self._sound_before[start])
        return inside * prod([self._safe[cut] for cut in cuts])
