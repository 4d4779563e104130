"""Runs the network on windows of atoms.

Each window runs alone. In a batch, padding and dynamic quantization would make one row's result
depend on the others, and on a CPU a batch is no faster.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jianbao.base.options import Options
from jianbao.ml.arrays import Floats
from jianbao.ml.model_folder import ModelFolder, unpack_words
from jianbao.ml.neural import layout
from jianbao.ml.neural.gazetteer import open_gazetteer, unpacked
from jianbao.ml.neural.head import Head
from jianbao.ml.neural.large import built_large_encoder
from jianbao.ml.neural.layout import LONGEST_WINDOW, OUTPUTS, Vocabulary, pair_buckets
from jianbao.ml.neural.session import open_session

# The taggers' scores travel between stages as costs: how far below the best label each one is.
TAG_HEADS = ("place", "pos", "names")
COST_STEP = 1 / 12
_FIRST = OUTPUTS[TAG_HEADS[0]].start
_WIDTH = OUTPUTS[TAG_HEADS[-1]].stop - _FIRST
_MARGIN = 12


def tag_costs(logits: Floats) -> NDArray[np.uint8]:
    parts = [logits[:, OUTPUTS[head]] for head in TAG_HEADS]
    costs = np.concatenate([part.max(axis=1, keepdims=True) - part for part in parts], axis=1)
    levels: NDArray[np.uint8] = np.minimum(np.round(costs / COST_STEP), 255).astype(np.uint8)
    return levels


class Network:
    """An encoder and its head. With `large_encoder`, they are the large engine's."""

    def __init__(self, models: ModelFolder, threads: int, large_encoder: Path | None) -> None:
        self._vocabulary = Vocabulary(unpack_words(models.load(layout.TOKENS)["tokens"]))
        self._gazetteer = open_gazetteer(models)
        self._encoder = open_session(large_encoder or models.path(layout.ENCODER), threads)
        self._head = Head(models.path(layout.HEAD["large" if large_encoder else "neural"]), threads)

    def _inputs(self, keys: Sequence[str]) -> dict[str, NDArray[Any]]:
        ids = self._vocabulary.ids(keys)
        return {
            "features": self._encoder.run(None, {"ids": ids[None]})[0][0, 1:-1],
            "ids": ids[1:-1],
            "pairs": pair_buckets(keys),
            "listed": unpacked(self._gazetteer.flags(keys)),
        }

    def logits(self, keys: Sequence[str]) -> Floats:
        """Runs one window, and returns [atoms, outputs]."""
        return self._head.logits(self._inputs(keys))

    def states(self, keys: Sequence[str]) -> Floats:
        """Runs one window, and returns the encoder's features beside the head's hidden states."""
        inputs = self._inputs(keys)
        return np.hstack([inputs["features"], self._head.states(inputs)])

    def costs_of(self, keys: Sequence[str]) -> NDArray[np.uint8]:
        """The tag costs of a text of any length, from windows that overlap."""
        stride, parts = LONGEST_WINDOW - 2 * _MARGIN, []
        for start in range(0, len(keys), stride):
            first = max(start - _MARGIN, 0)
            logits = self.logits(keys[first : start + stride + _MARGIN])
            parts.append(tag_costs(logits[start - first :][:stride]))
        return np.concatenate(parts)


@lru_cache(maxsize=2)
def _shared(folder: Path, _digest: str, threads: int, large_encoder: Path | None) -> Network:
    return Network(ModelFolder(folder), threads, large_encoder)


def open_network(models: ModelFolder, threads: int, large_encoder: Path | None = None) -> Network:
    """Loads a network, once for all the stages of a process."""
    return _shared(models.folder, models.digest, threads, large_encoder)


def engine_network(options: Options) -> Network:
    """The network of the engine that the options name."""
    models = ModelFolder(options.models)
    encoder = built_large_encoder(models, options.encoder) if options.engine == "large" else None
    return open_network(models, options.threads, encoder)


def head_costs(head: str, keys: Sequence[str], scores: bytes | None, options: Options) -> Floats:
    """One head's costs as [atoms, labels], from the scores that came with a sentence.

    The network is loaded and run only where none came, as when stages use different engines.
    """
    if scores is not None and len(scores) == _WIDTH * len(keys):
        costs = np.frombuffer(scores, dtype=np.uint8).reshape(-1, _WIDTH)
    else:
        costs = engine_network(options).costs_of(keys)
    columns = OUTPUTS[head]
    return COST_STEP * costs[:, columns.start - _FIRST : columns.stop - _FIRST].astype(np.float64)
