"""The classic engine's marks: the language model and the classifier, with equal weights."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from jianbao.arrays import Bools, Floats, Ints, softmax
from jianbao.hashing import keys_of
from jianbao.model_folder import ModelFolder
from jianbao.options import Options
from jianbao.pos.dictionary import open_segmenter
from jianbao.punctuation import UNDECIDED, Prediction
from jianbao.punctuation.language_model import EVENTS, HiddenEventModel, forward_backward
from jianbao.punctuation.triples import gap_features
from jianbao.stumps import Stumps
from jianbao.text.marks import Mark
from jianbao.text.words import shape, word_class

MARK_LM = "mark-lm.npz"
MARK_STUMPS = "mark-stumps.npz"
_RULED_OUT = 1e-15


def allowed_events(known: Ints) -> Floats:
    """[gaps, events]: a gap whose mark is known allows only that one."""
    given = np.minimum(known, Mark.STOP)[:, None]
    return np.where((given == UNDECIDED) | (given == np.arange(EVENTS)), 1.0, _RULED_OUT)


def given_stops(stops: Bools) -> Floats:
    """[gaps, events] where the sentence ends are known, and the commas are not."""
    return np.where(stops[:, None] == (np.arange(EVENTS) == Mark.STOP), 1.0, _RULED_OUT)


class ClassicPunctuator:
    def __init__(self, models: ModelFolder, options: Options) -> None:
        self.segmenter = open_segmenter(models)
        self._language_model = HiddenEventModel(models.load(MARK_LM))
        self._classifier = Stumps(models.load(MARK_STUMPS))
        self._options = options

    def by_language_model(self, words: Sequence[str], allowed: Floats) -> Floats:
        weights = self._language_model.step_weights(keys_of(words))
        return forward_backward(weights * allowed[:, None, :])

    def by_classifier(self, words: Sequence[str], allowed: Floats) -> Floats:
        return softmax(self._classifier.scores(gap_features(words)) + np.log(allowed))

    def joint(self, words: Sequence[str], allowed: Floats) -> Floats:
        """The posterior of all events at once."""
        models = {"lm": self.by_language_model, "classifier": self.by_classifier}
        chosen = [m for name, m in models.items() if self._options.mark_model in (name, "both")]
        posterior: Floats = np.mean([model(words, allowed) for model in chosen], axis=0)
        return posterior

    def two_pass(self, words: Sequence[str], allowed: Floats) -> Floats:
        """Sentence ends first, then commas and caesuras within those sentences."""
        stops = self.joint(words, allowed)[:, Mark.STOP] >= self._options.stop_threshold
        return self.joint(words, np.minimum(allowed, given_stops(stops)))

    def predict(self, keys: Sequence[str], known: Sequence[int]) -> Prediction:
        shaped = shape(keys)
        cuts = [at for at, mark in enumerate(known[:-1], 1) if mark > Mark.NONE]
        runs = zip([0, *cuts], [*cuts, len(shaped)], strict=True)
        words = [word for start, end in runs for word in self.segmenter.cut(shaped[start:end])]
        ends = np.fromiter(accumulate(map(len, words)), dtype=np.intp) - 1
        scheme = self.joint if self._options.mark_scheme == "joint" else self.two_pass
        marks = np.zeros((len(keys), len(Mark)))
        marks[:, Mark.NONE] = 1
        allowed = allowed_events(np.array(known)[ends])
        marks[ends, :EVENTS] = scheme([word_class(word) for word in words], allowed)
        return Prediction(marks, np.isin(np.arange(len(keys)), ends))
