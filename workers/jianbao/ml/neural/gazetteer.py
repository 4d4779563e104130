"""A list of known names, which the network reads as a feature."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.model_folder import Arrays, ModelFolder, unpack_words
from jianbao.ml.neural.layout import NAME_TYPES

GAZETTEER = "gazetteer.npz"
# For each type: an entry begins here, goes on, or ends; a long one begins, or ends.
_BEGINS, _INSIDE, _ENDS, _LONG_BEGINS, _LONG_ENDS = (1 << bit for bit in range(5))
FLAGS = 5 * len(NAME_TYPES)
_LONG = 3


class Gazetteer:
    """Finds listed names in a window. Entries are folded atoms, joined."""

    def __init__(self, arrays: Arrays) -> None:
        self._types: dict[str, int] = {}
        for number, kind in enumerate(NAME_TYPES):
            own = dict.fromkeys(unpack_words(arrays[kind]), 1 << 5 * number)
            for name in own.keys() & self._types.keys():
                own[name] |= self._types[name]
            self._types |= own
        self._longest = {name[:2]: len(name) for name in sorted(self._types, key=len)}

    def is_organization(self, name: str) -> bool:
        return bool(self._types.get(name, 0) >> 5 * NAME_TYPES.index("ORG") & 1)

    def __contains__(self, name: str) -> bool:
        return name in self._types

    def flags(self, keys: Sequence[str]) -> NDArray[np.uint16]:
        """For each atom, a bit for each way in which an entry covers it."""
        text, edges = "".join(keys), list(accumulate(map(len, keys), initial=0))
        flags = [0] * len(keys)
        for first, start in enumerate(edges):
            reach, last = start + self._longest.get(text[start : start + 2], 0), first
            while last < len(keys) and edges[last + 1] <= reach:
                if types := self._types.get(text[start : edges[last + 1]]):
                    is_long = last - first + 1 >= _LONG
                    flags[first] |= types * (_BEGINS | _LONG_BEGINS * is_long)
                    flags[last] |= types * (_ENDS | _LONG_ENDS * is_long)
                    for inner in range(first + 1, last):
                        flags[inner] |= types * _INSIDE
                last += 1
        return np.array(flags, dtype=np.uint16)


def open_gazetteer(models: ModelFolder) -> Gazetteer:
    """Loads a folder's gazetteer, once for all the stages of a process."""
    return _shared(models.path(GAZETTEER).parent, models.digest)


@lru_cache(maxsize=1)
def _shared(folder: Path, _digest: str) -> Gazetteer:
    return Gazetteer(ModelFolder(folder).load(GAZETTEER))


def unpacked(flags: NDArray[np.uint16]) -> NDArray[np.float32]:
    """The bits along a last axis."""
    return (flags[..., None] >> np.arange(FLAGS) & 1).astype(np.float32)
