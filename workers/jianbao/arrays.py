"""Names for the array types that models pass around, and operations on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Keys = NDArray[np.uint64]


def softmax(scores: Floats) -> Floats:
    """Along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(log_odds: Floats) -> Floats:
    shares: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return shares


def occurrences(values: Ints) -> Ints:
    """For each value, how often the array has it."""
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[kinds]


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The ranges from each start, joined."""
    joined: Ints = np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return joined
