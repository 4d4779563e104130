"""How sure the marks are, so that a summary can keep to what is punctuated well.

Each spoken character has two bytes for the gap after it: the chance that the gap, as written,
spoils the reading, and the chance that a sentence could end there.
"""

from collections.abc import Sequence
from math import exp, prod

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.arrays import Floats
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


def gap_confidence(
    posterior: Floats, marks: Sequence[Mark], given: Sequence[Mark], other_doubt: Floats | float = 0
) -> NDArray[np.uint8]:
    """The two bytes of each gap, as [gaps, 2]. Marks that came in are trusted."""
    confidence = np.empty((len(marks), 2), dtype=np.uint8)
    harm = np.vecdot(_HARM.take(_numbers(marks), axis=0), posterior)
    confidence[:, 0] = np.rint(255 * np.maximum(harm, other_doubt))
    confidence[:, 1] = np.rint(255 * (posterior[:, Mark.STOP] + posterior[:, Mark.QUESTION]))
    confidence[_numbers(given) > 0] = tuple(_TRUSTED)
    return confidence


class MarkConfidence:
    """How sure a story's marks are. Places count spoken characters.

    `harms` and `stops` have the two chances of the gap before each character, and of the last gap.
    """

    def __init__(self, sentences: Sequence[bytes | None], sizes: Sequence[int]) -> None:
        known = (
            confidence if confidence and len(confidence) == 2 * size else _TRUSTED * size
            for confidence, size in zip(sentences, sizes, strict=True)
        )
        harm, stop = np.frombuffer(b"".join([_TRUSTED, *known]), np.uint8).reshape(-1, 2).T / 256
        self.harms: list[float] = harm.tolist()
        self.stops: list[float] = stop.tolist()
        self._log_reliability: list[float] = [0, *np.cumsum(np.log1p(-harm)).tolist()]
        self._safe: list[float] = np.sqrt(np.clip(stop / _SAFE_CUT, 0.1, 1)).tolist()

    def reliability(self, start: int, end: int, cuts: Sequence[int]) -> float:
        """The chance that a stretch reads well, with its edges, where `cuts` become stops."""
        inside = exp(self._log_reliability[end + 1] - self._log_reliability[start])
        return inside * prod([self._safe[cut] for cut in cuts])
