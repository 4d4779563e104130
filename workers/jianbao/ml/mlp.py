"""A multilayer perceptron over numbers and hashed features, for story breaks and summaries."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from jianbao.ml.arrays import Floats, Ints, Keys
from jianbao.ml.model_folder import Arrays

EMBEDDING_STEP = 1 / 64
_ROWS_AT_ONCE = 1000  # so that a long story needs little more memory than a short one


def bucketed(keys: Keys, buckets: int) -> NDArray[np.int32]:
    return ((keys >> 33) % buckets).astype(np.int32)


@dataclass(frozen=True)
class MLPInput:
    """Examples, one a row. `context` holds the features that all of them share."""

    numbers: Floats
    features: Ints
    context: Ints = field(default_factory=lambda: np.zeros(1, dtype=np.int32))


def inputs_of(rows: MLPInput, weights: Arrays) -> Floats:
    table, (size, numbers) = weights["embeddings"], rows.numbers.shape
    shared = numbers + table.shape[1]
    inputs = np.empty((size, shared + table.shape[1]), dtype=np.float32)
    inputs[:, :numbers] = (rows.numbers - weights["mean"]) / weights["spread"]
    inputs[:, numbers:shared] = np.add.reduce(table.take(rows.features.T, axis=0))
    inputs[:, shared:] = np.add.reduce(table.take(rows.context, axis=0)) / len(rows.context)
    return inputs


def hidden_of(inputs: Floats, weights: Arrays) -> Floats:
    hidden: Floats = np.maximum(inputs @ weights["inner"] + weights["inner_bias"], 0)
    return hidden


class MLP:
    def __init__(self, arrays: Arrays) -> None:
        embeddings = arrays["embeddings"] * np.float32(EMBEDDING_STEP)
        self._weights = {**arrays, "embeddings": embeddings}

    def log_odds(self, rows: MLPInput) -> Floats:
        """The outputs' logits, as [rows, outputs]."""
        weights, odds = self._weights, []
        for first in range(0, len(rows.numbers), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            part = MLPInput(rows.numbers[some], rows.features[some], rows.context)
            hidden = hidden_of(inputs_of(part, weights), weights)
            odds.append(hidden @ weights["outer"] + weights["outer_bias"])
        return np.concatenate(odds)
