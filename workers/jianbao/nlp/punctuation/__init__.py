"""Marks for bare speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.arrays import Bools, Floats

UNDECIDED = -1


@dataclass(frozen=True)
class Prediction:
    """A punctuator's output, with one row for the gap after each atom."""

    marks: Floats  # the posterior of each Mark
    word_ends: Bools
    story_ends: Floats | None = None  # log odds that a stop here also ends the story
    scores: NDArray[np.uint8] | None = None  # for the taggers of the same engine
    enclosures: NDArray[np.uint8] | None = None  # see enclosures.py
    signs: Floats | None = None  # the posterior of each of FINE_SIGNS

    def after(self, atoms: int) -> "Prediction":
        """The rows that follow the first `atoms`."""
        rows = {name: value[atoms:] for name, value in vars(self).items() if value is not None}
        return Prediction(**rows)


class Punctuator(Protocol):
    def predict(self, keys: Sequence[str], known: Sequence[int]) -> Prediction:
        """Predicts marks for a window of folded atoms. `known` has each Mark, or UNDECIDED."""
