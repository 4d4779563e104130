"""How likely a story is to end between two stretches of bare speech, by wording and subject."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jianbao.arrays import Floats, Keys, with_last_row
from jianbao.hashing import character_pairs, combine, shorten, unpack_sorted
from jianbao.key_table import KeyTable
from jianbao.model_folder import Arrays, ModelFolder
from jianbao.perceptron import Perceptron, Rows, bucketed
from jianbao.text.numbers import NUMERALS

SEAM_MODEL, SUBJECTS = "seams.npz", "subjects.npz"
# Spoken characters on each side. The right side sets how late a break is decided.
LEFT, RIGHT = 600, 80
BUCKETS = 1 << 17
UNSEEN_RARITY = 8.0

_FIGURE = rf"[\d{NUMERALS}]"
# It opens with a plain set, which `re` scans for quickly.
_NUMBER = re.compile(rf"{_FIGURE}(?:(?<=百)分之{_FIGURE})?{_FIGURE}*(?:点[{NUMERALS}]+)?")
_SPANS = (40, 120, 300, LEFT)
_NEAR, _OPENING = 30, 25
_DISTANCES = np.arange(LEFT, dtype=np.int16)
_AHEAD = np.arange(RIGHT) < np.array([[_OPENING], [RIGHT]])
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


class Subjects:
    """For pairs of characters: how rare each is, and a vector of the subjects that it goes with."""

    def __init__(self, arrays: Arrays) -> None:
        self._keys = KeyTable(unpack_sorted(arrays["keys"]))
        self._rarity = with_last_row(arrays["rarity"].astype(np.float32), UNSEEN_RARITY)
        self._vectors = with_last_row(arrays["vectors"], 0)

    def of(self, pairs: NDArray[np.uint32]) -> tuple[Floats, Floats]:
        rows = self._keys.rows(pairs)
        return self._rarity.take(rows), self._vectors.take(rows, axis=0).astype(np.float32)


def _directions(weights: Floats, vectors: Floats) -> Floats:
    sums = weights @ vectors
    directions: Floats = sums / np.sqrt(np.vecdot(sums, sums) + 1)[:, None]
    return directions


def _cohesion(left: Keys, right: Keys, story: int, subjects: Subjects) -> list[Floats]:
    """How much of the right side, and of its opening, was said or is akin to each span before."""
    pairs, size = shorten(np.concatenate([left[::-1], right])), len(left)
    rarity, vectors = subjects.of(pairs)
    spans = np.array([*_SPANS, min(story, LEFT)], dtype=np.int16)[:, None]
    behind, ahead = (_DISTANCES[:size] < spans) * rarity[:size], _AHEAD[:, : len(right)] * rarity[size:]
    akin = _directions(behind, vectors[:size]) @ _directions(ahead, vectors[size:]).T
    # Each pair finds itself, at least, just past the left side.
    was_said = (pairs[size:, None] == pairs).argmax(axis=1) < np.minimum(spans, size)
    weights = ahead * rarity[size:]
    repeated = was_said @ weights.T / (weights.sum(axis=1) + 1e-6)
    return [akin.ravel(), np.sqrt(repeated.ravel()), (was_said * rarity[size:]).max(axis=1)]


def seam_row(sides: Sides, subjects: Subjects) -> Rows:
    left, right = plain(sides.left).rjust(_NEAR + 2), plain(sides.right).ljust(6)
    left_pairs, right_pairs = character_pairs(left), character_pairs(right)
    story = sides.story * len(left) // max(len(sides.left), 1)
    lengths = np.log1p([min(sides.story, 2000), min(sides.last_story, 2000), len(sides.right)])
    numbers = np.concatenate([*_cohesion(left_pairs, right_pairs, story, subjects), lengths])
    near = np.concatenate([left_pairs[-_NEAR:], right_pairs[:RIGHT]])
    edge = near[_NEAR - 3 : _NEAR + 3]
    runs = combine(edge[[0, 1, 3, 3]], edge[[2, 2, 4, 5]])
    keys = np.concatenate([runs, combine(near, _ZONES[: len(near)])])
    features = np.zeros(len(runs) + len(_ZONES), dtype=np.int32)
    features[: len(keys)] = bucketed(keys, BUCKETS)
    return Rows(numbers[None].astype(np.float32), features[None])


class SeamModel:
    def __init__(self, models: ModelFolder) -> None:
        self._subjects = Subjects(models.load(SUBJECTS))
        self._network = Perceptron(models.load(SEAM_MODEL))

    def log_odds(self, sides: Sides) -> float:
        return float(self._network.log_odds(seam_row(sides, self._subjects))[0, 0])
