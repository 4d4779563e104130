"""How likely a story is to end between two stretches of bare speech, by wording and subject."""

import re
from dataclasses import dataclass
from math import log1p

import numpy as np

from jianbao.hashing import character_pairs, combine
from jianbao.model_folder import ModelFolder
from jianbao.perceptron import Perceptron, Rows, bucketed
from jianbao.stories.cohesion import Subjects
from jianbao.text.numbers import NUMERALS

SEAM_MODEL, SUBJECTS = "seams.npz", "subjects.npz"
# Spoken characters on each side. The right side sets how late a break is decided.
LEFT, RIGHT = 600, 80
BUCKETS = 1 << 17

_FIGURE = f"[0-9{NUMERALS}]"
# It opens with a plain set, which `re` scans for quickly.
_NUMBER = re.compile(f"{_FIGURE}(?:(?<=百)分之{_FIGURE})?{_FIGURE}*(?:点[{NUMERALS}]+)?")
_SPANS = (40, 120, 300, LEFT)
_NEAR, _OPENING = 30, 25
# Two pairs each, for the three and four characters on either side of the seam.
_RUNS = _NEAR + np.array([[-3, -2, 0, 0], [-1, -1, 1, 2]])
# Each pair of characters is marked by its zone, counted outwards from the seam.
_ZONES = np.concatenate(
    [
        np.digitize(np.arange(_NEAR)[::-1], [1, 2, 4, 10]) + 1,
        np.digitize(np.arange(RIGHT), [1, 2, 4, 10, 25]) + 10,
    ]
).astype(np.uint64)


@dataclass(frozen=True, slots=True)
class Sides:
    """Folded, spoken characters, and the lengths of the open story and of the one before."""

    left: str
    right: str
    story: int
    last_story: int


def plain(said: str) -> str:
    """The same for a number or a date however it was written."""
    return _NUMBER.sub("0", said).replace("0号", "0日")


def seam_row(sides: Sides, subjects: Subjects) -> Rows:
    left, right = plain(sides.left).rjust(_NEAR + 2), plain(sides.right).ljust(6)
    story = sides.story * len(left) // max(len(sides.left), 1)
    numbers = subjects.cohesion(left, right, [*_SPANS, min(story, LEFT)], [_OPENING, RIGHT])
    numbers += map(log1p, (min(sides.story, 2000), min(sides.last_story, 2000), len(sides.right)))
    near = np.concatenate(
        [character_pairs(left[-_NEAR - 1 :]), character_pairs(right[: RIGHT + 1])]
    )
    keys = combine(
        np.concatenate([near.take(_RUNS[0]), near]),
        np.concatenate([near.take(_RUNS[1]), _ZONES[: len(near)]]),
    )
    features = np.zeros((1, _RUNS.shape[1] + len(_ZONES)), dtype=np.int32)
    features[0, : len(keys)] = bucketed(keys, BUCKETS)
    return Rows(np.array([numbers], dtype=np.float32), features)


class SeamModel:
    def __init__(self, models: ModelFolder) -> None:
        self._subjects = Subjects(models.load(SUBJECTS))
        self._network = Perceptron(models.load(SEAM_MODEL))

    def log_odds(self, sides: Sides) -> float:
        return float(self._network.log_odds(seam_row(sides, self._subjects))[0, 0])
