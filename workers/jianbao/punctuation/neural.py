"""The neural engine's marks. The same pass scores words, tags and names for the later stages."""

from collections.abc import Sequence

import numpy as np

from jianbao.arrays import Bools, Floats, softmax
from jianbao.neural.layout import OUTPUTS, PLACES, SEAMS
from jianbao.neural.network import Network, tag_costs
from jianbao.punctuation import Prediction, Punctuator
from jianbao.text.marks import Mark

_ENDS = [PLACES.index("end"), PLACES.index("single")]
_STORY = SEAMS.index("story")
# No mark goes where a word is less likely than this to end.
_WORD_END = 0.25
CLASSIC_WEIGHT = 0.35
_CLASSIC_WORDS = 0.5  # log odds


def _places(ends: Bools) -> Bools:
    """[atoms, PLACES]"""
    begins = np.append(True, ends[:-1])
    return np.stack([begins & ~ends, ~begins & ~ends, ~begins & ends, begins & ends], axis=1)


def blended(ours: Floats, classic: Prediction) -> Floats:
    """A geometric mean, where the classic engine sees a word end. It knows no questions."""
    merged = np.add.reduceat(ours, range(Mark.QUESTION), axis=1)
    pulls = ((classic.marks[:, : Mark.QUESTION] + 1e-4) / (merged + 1e-9)) ** CLASSIC_WEIGHT
    odds = ours * np.where(
        classic.word_ends[:, None], pulls[:, [*range(Mark.QUESTION), Mark.STOP]], 1
    )
    posterior: Floats = odds / odds.sum(axis=1, keepdims=True)
    return posterior


class NeuralPunctuator:
    """The classic engine has a vote: it has read more of the news, and errs elsewhere."""

    def __init__(self, network: Network, classic: Punctuator) -> None:
        self._network, self._classic = network, classic

    def predict(self, keys: Sequence[str], known: Sequence[int]) -> Prediction:
        logits, classic = self._network.logits(keys), self._classic.predict(keys, known)
        logits[:, OUTPUTS["place"]] += _CLASSIC_WORDS * _places(classic.word_ends)
        story = softmax(logits[:, OUTPUTS["seam"]])[:, _STORY].clip(1e-5, 1 - 1e-5)
        return Prediction(
            blended(softmax(logits[:, OUTPUTS["mark"]]), classic),
            softmax(logits[:, OUTPUTS["place"]])[:, _ENDS].sum(axis=1) >= _WORD_END,
            np.log(story / (1 - story)),
            tag_costs(logits),
        )
