"""Small samples of stories' letters, by which a story that is given again finds the stored one.

They are stored, so a change to how they are made needs a new archive version.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

_RUN, _ONE_IN, _FEWEST = 4, 12, 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Resemblance(NamedTuple):
    """About how many `letters` of a text a stored story has, and what `share` of it those are."""

    key: int
    delivery: str
    letters: float
    share: float


def _hashes(letters: str) -> Hashes:
    """Of each run of a few letters, in order."""
    codes = np.frombuffer(letters.ljust(_RUN).encode("utf-32-le"), "<u4").astype(np.uint64)
    mixed = np.zeros(len(codes) - _RUN + 1, np.uint64)
    for at in range(_RUN):
        mixed = (mixed + codes[at : at + len(mixed)]) * _MIXER
    return (mixed >> np.uint64(32)).astype(np.uint32)


def sketch_of(letters: str) -> bytes:
    """The lowest hashes, and the first and the last, by which a moved break is found."""
    hashes = _hashes(letters)
    lowest = np.unique(hashes)[: max(len(hashes) // _ONE_IN, _FEWEST)]
    return np.union1d(lowest, hashes[[0, -1]]).astype("<u4").tobytes()


class Sketches:
    """Stored stories, each a key, a delivery, a count of letters and a sketch."""

    def __init__(self, rows: Sequence[Sequence[Any]]) -> None:
        self._rows = [tuple(row[:3]) for row in rows]
        sketches = [row[3] for row in rows]
        self._sizes = np.array([len(sketch) // 4 for sketch in sketches], int)
        hashes = np.frombuffer(b"".join(sketches), "<u4")
        order = np.argsort(hashes)
        self._hashes = hashes[order]
        self._owners = np.repeat(np.arange(len(rows), dtype=np.int32), self._sizes)[order]

    def like(self, letters: str) -> list[Resemblance]:
        """Every story that has some run of these letters in its sketch."""
        if not self._rows:
            return []
        hashes = np.unique(_hashes(letters))
        starts = np.searchsorted(self._hashes, hashes)
        ends = np.searchsorted(self._hashes, hashes, "right")
        spans = zip(starts[starts < ends], ends[starts < ends], strict=True)
        owners = np.concatenate([self._owners[:0], *(self._owners[a:b] for a, b in spans)])
        found = []
        for owner, hits in zip(*np.unique(owners, return_counts=True), strict=True):
            key, delivery, length = self._rows[owner]
            share = float(hits / self._sizes[owner])
            found.append(Resemblance(key, delivery, share * length, share))
        return found
