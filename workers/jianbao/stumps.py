"""Boosted stumps, as in BoosTexter: each feature that is present adds its votes."""

import numpy as np

from jianbao.arrays import Floats, Keys
from jianbao.hashing import find, shorten, unpack_sorted
from jianbao.model_folder import Arrays

VOTE_STEP = 1 / 32


class Stumps:
    def __init__(self, arrays: Arrays) -> None:
        self._keys = unpack_sorted(arrays["keys"])
        self._votes = arrays["votes"]
        self._prior = arrays["prior"]

    def scores(self, features: Keys) -> Floats:
        """From [examples, features] to log odds [examples, classes]."""
        if not len(self._keys):
            return np.tile(self._prior, (len(features), 1))
        rows, found = find(self._keys, shorten(features))
        votes = (self._votes[rows] * found[..., None]).sum(axis=1)
        scores: Floats = self._prior + VOTE_STEP * votes
        return scores
