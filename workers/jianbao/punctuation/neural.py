"""The neural engine's marks. The same pass scores words, tags and names for the later stages."""

from collections.abc import Sequence

import numpy as np

from jianbao.arrays import softmax
from jianbao.neural.layout import OUTPUTS, PLACES, SEAMS
from jianbao.neural.network import Network, tag_costs
from jianbao.punctuation import Prediction

_ENDS = [PLACES.index("end"), PLACES.index("single")]
_STORY = SEAMS.index("story")
# No mark goes where a word is less likely than this to end.
_WORD_END = 0.25


class NeuralPunctuator:
    def __init__(self, network: Network) -> None:
        self._network = network

    def predict(self, keys: Sequence[str], known: Sequence[int]) -> Prediction:
        logits = self._network.logits(keys)
        story = softmax(logits[:, OUTPUTS["seam"]])[:, _STORY].clip(1e-5, 1 - 1e-5)
        return Prediction(
            softmax(logits[:, OUTPUTS["mark"]]),
            softmax(logits[:, OUTPUTS["place"]])[:, _ENDS].sum(axis=1) >= _WORD_END,
            np.log(story / (1 - story)),
            tag_costs(logits),
        )
