"""Finds hashed keys in a sorted table. They are spread evenly, so their top bits say where."""

import numpy as np
from numpy.typing import NDArray

from jianbao.arrays import Ints, cells


class KeyTable:
    def __init__(self, keys: NDArray[np.uint32]) -> None:
        bits = max(len(keys).bit_length() - 2, 1)  # a few keys to a bucket
        self._keys, self._shift = cells(keys, np.uint32), 32 - bits
        firsts = np.arange(1 << bits, dtype=np.uint32) << np.uint32(self._shift)
        self._starts = cells(np.append(keys.searchsorted(firsts), len(keys)), np.int32)

    def row(self, key: int) -> int:
        """-1 for a key that is not there."""
        bucket = key >> self._shift
        for row in range(self._starts[bucket], self._starts[bucket + 1]):
            if self._keys[row] == key:
                return row
        return -1

    def rows(self, keys: NDArray[np.uint32]) -> Ints:
        rows = np.empty(keys.size, dtype=np.intp)
        wanted, row_of = cells(keys.ravel(), np.uint32), cells(rows, np.intp)
        for at in range(len(wanted)):
            row_of[at] = self.row(wanted[at])
        return rows.reshape(keys.shape)
