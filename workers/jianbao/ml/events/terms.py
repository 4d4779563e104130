"""How much a character, or a pair of them, says about which event a story reports."""

import re

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.arrays import Floats
from jianbao.ml.hashing import character_pairs, shorten, unpack_sorted
from jianbao.ml.key_table import KeyTable
from jianbao.ml.model_folder import Arrays

TermKeys = NDArray[np.uint32]
RARITY_STEP, SALIENCE_STEP = 1 / 16, 1 / 64
_NO_LETTER = re.compile(r"[\W\d_]+")


def letters(folded: str) -> str:
    """The text without marks, and without digits, which are compared as figures."""
    return _NO_LETTER.sub("", folded)


def pair_keys(text: str) -> TermKeys:
    return shorten(character_pairs(text))


def character_keys(text: str) -> TermKeys:
    return pair_keys(" ".join(text) + " ")[::2]


class TermTable:
    """The last row of each array is for terms that the table lacks."""

    def __init__(self, arrays: Arrays) -> None:
        self._keys = KeyTable(unpack_sorted(arrays["terms"]))
        self._rarity, self._salience = arrays["rarity"], arrays["salience"]

    def rarity(self, keys: TermKeys) -> Floats:
        """Each term's inverse document frequency."""
        rarity: Floats = self._rarity[self._keys.rows(keys)] * RARITY_STEP
        return rarity

    def weights(self, keys: TermKeys) -> Floats:
        """Rarity times salience: the share of the leads with a term whose title has it too."""
        rows = self._keys.rows(keys)
        weights: Floats = self._rarity[rows] * RARITY_STEP * self._salience[rows] * SALIENCE_STEP
        return weights
