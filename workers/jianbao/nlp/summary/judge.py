"""A judge: a small network that has learned how an editor grades headlines, or summaries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jianbao.ml.arrays import sigmoid
from jianbao.ml.hashing import keys_of
from jianbao.ml.mlp import MLP, MLPInput, bucketed
from jianbao.ml.model_folder import ModelFolder

HEADLINE_JUDGE, SUMMARY_JUDGE = "headline-judge.npz", "summary-judge.npz"
BUCKETS = 1 << 14
_MISLEADING_COST, _FRAGMENT_COST = 2.0, 0.7


class Evidence(NamedTuple):
    """What a judge reads of one candidate: numbers, and words or tags at fixed places."""

    numbers: list[float]
    words: list[str]


class Verdict(NamedTuple):
    """The chance of each grade. Only a summary can be thin."""

    publishable: float
    misleading: float
    thin: float
    fragment: float

    @property
    def worth(self) -> float:
        """A clumsy text is worth nothing, and one beside the point, or misleading, less."""
        return (
            self.publishable - _MISLEADING_COST * self.misleading - _FRAGMENT_COST * self.fragment
        )


def judge_input(candidates: Sequence[Evidence]) -> MLPInput:
    placed = [f"{place} {word}" for each in candidates for place, word in enumerate(each.words)]
    return MLPInput(
        np.array([each.numbers for each in candidates], dtype=np.float32),
        bucketed(keys_of(placed), BUCKETS).reshape(len(candidates), -1),
    )


class Judge:
    def __init__(self, models: ModelFolder, part: str) -> None:
        self._network = MLP(models.load(part))

    def __call__(self, candidates: Sequence[Evidence]) -> list[Verdict]:
        chances = sigmoid(self._network.log_odds(judge_input(candidates)))
        return [Verdict(*row) for row in chances.tolist()]
