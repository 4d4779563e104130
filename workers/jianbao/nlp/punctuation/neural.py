"""The neural engine's marks. The same pass scores words, tags and names for the later stages."""

from collections.abc import Sequence

import numpy as np

from jianbao.ml.arrays import Bools, Floats, softmax
from jianbao.ml.neural.layout import BREAK_LEVELS, OUTPUTS, PLACES
from jianbao.ml.neural.network import Network, tag_costs
from jianbao.nlp.punctuation import Prediction, Punctuator
from jianbao.nlp.punctuation.enclosures import enclosure_scores, favour_glosses
from jianbao.nlp.punctuation.terms import EnclosedTerms
from jianbao.nlp.words.segmenter import shape
from jianbao.text.marks import Mark

_ENDS = [PLACES.index("end"), PLACES.index("single")]
_STORY = BREAK_LEVELS.index("story")
# No mark goes where a word is less likely than this to end.
_WORD_END = 0.25
CLASSIC_WEIGHT = 0.28
_CLASSIC_WORDS = 0.5  # log odds


def _places(ends: Bools) -> Bools:
    """Each atom's place in its word, as [atoms, PLACES]."""
    begins = np.append(True, ends[:-1])
    return np.stack([begins & ~ends, ~begins & ~ends, ~begins & ends, begins & ends], axis=1)


def blended(ours: Floats, classic: Prediction) -> Floats:
    """Both engines' geometric mean, where the classic one ends a word. It knows no questions."""
    merged = np.add.reduceat(ours, range(Mark.QUESTION), axis=1)
    pulls = ((classic.marks[:, : Mark.QUESTION] + 1e-4) / (merged + 1e-9)) ** CLASSIC_WEIGHT
    by_mark = pulls[:, [*range(Mark.QUESTION), Mark.STOP]]
    odds = ours * np.where(classic.word_ends[:, None], by_mark, 1)
    posterior: Floats = odds / odds.sum(axis=1, keepdims=True)
    return posterior


class NeuralPunctuator:
    """The network's marks, blended with those of the classic engine, which errs elsewhere."""

    def __init__(self, network: Network, classic: Punctuator, terms: EnclosedTerms) -> None:
        self._network, self._classic, self._terms = network, classic, terms

    def predict(self, keys: Sequence[str], known: Sequence[int]) -> Prediction:
        logits, classic = self._network.logits(keys), self._classic.predict(keys, known)
        logits[:, OUTPUTS["place"]] += _CLASSIC_WORDS * _places(classic.word_ends)
        shaped = shape(keys)
        self._terms.add_to(logits, shaped)
        favour_glosses(logits, shaped)
        story = softmax(logits[:, OUTPUTS["break"]])[:, _STORY].clip(1e-5, 1 - 1e-5)
        return Prediction(
            blended(softmax(logits[:, OUTPUTS["mark"]]), classic),
            softmax(logits[:, OUTPUTS["place"]])[:, _ENDS].sum(axis=1) >= _WORD_END,
            np.log(story / (1 - story)),
            tag_costs(logits),
            enclosure_scores(logits),
            softmax(logits[:, OUTPUTS["sign"]]),
        )
