"""A small network over numbers and hashed features, behind story breaks and summaries."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from jianbao.arrays import Floats, Ints, Keys
from jianbao.model_folder import Arrays

EMBEDDING_STEP = 1 / 64


def bucketed(keys: Keys, buckets: int) -> NDArray[np.int32]:
    return ((keys >> np.uint64(33)) % np.uint64(buckets)).astype(np.int32)


@dataclass(frozen=True)
class Rows:
    """One example a row. `context` holds the features that all of them share."""

    numbers: Floats
    features: Ints
    context: Ints = field(default_factory=lambda: np.zeros(1, dtype=np.int32))


def inputs_of(rows: Rows, weights: Arrays) -> Floats:
    table = weights["embeddings"]
    shared = np.broadcast_to(table[rows.context].mean(axis=0), (len(rows.numbers), table.shape[1]))
    numbers = (rows.numbers - weights["mean"]) / weights["spread"]
    own = table.take(rows.features.T, axis=0).sum(axis=0)
    return np.concatenate([numbers, own, shared], axis=1, dtype=np.float32)


def hidden_of(inputs: Floats, weights: Arrays) -> Floats:
    hidden: Floats = np.maximum(inputs @ weights["inner"] + weights["inner_bias"], 0)
    return hidden


class Perceptron:
    def __init__(self, arrays: Arrays) -> None:
        embeddings = arrays["embeddings"] * np.float32(EMBEDDING_STEP)
        self._weights = {**arrays, "embeddings": embeddings}

    def log_odds(self, rows: Rows) -> Floats:
        """[rows, outputs]"""
        weights = self._weights
        hidden = hidden_of(inputs_of(rows, weights), weights)
        odds: Floats = hidden @ weights["outer"] + weights["outer_bias"]
        return odds
