"""A punctuator that predicts a window only once."""

from collections.abc import Sequence

from jianbao.nlp.punctuation import Prediction, Punctuator

Predictions = dict[tuple[tuple[str, ...], tuple[int, ...]], Prediction]


class RememberingPunctuator:
    def __init__(self, punctuator: Punctuator, predictions: Predictions) -> None:
        self._punctuator, self._predictions = punctuator, predictions

    def predict(self, keys: Sequence[str], known: Sequence[int]) -> Prediction:
        window = tuple(keys), tuple(known)
        if window not in self._predictions:
            self._predictions[window] = self._punctuator.predict(keys, known)
        return self._predictions[window]
