"""From posteriors to marks: where none may go, and which one a gap gets."""

from collections.abc import Sequence

import numpy as np

from jianbao.base.options import Options
from jianbao.ml.arrays import Bools, Floats
from jianbao.ml.neural.layout import FINE_SIGNS
from jianbao.nlp.punctuation import Prediction
from jianbao.nlp.punctuation.questions import is_question, is_statement
from jianbao.text.marks import SIGNS, Mark
from jianbao.text.numbers import NUMERALS

_JOINING = frozenset("·•・-‐–—~～/／&+×=_@'’")
# Between marks that came in, a clause this short is probably whole: (atoms, log odds).
_WHOLE_CLAUSES = ((24, -5.0), (48, -2.5))
# A colon, a semicolon or a dot is written where it is this likely.
_SURE_SIGN = 0.45
# Print does not set one of these between two commas.
BARE_VERBS = frozenset(("称", "指", "说", "指出", "强调", "预测", "要求", "预计"))


def _bound(left: str, gap: str, right: str) -> bool:
    if not _JOINING.isdisjoint(gap):
        return True
    if left.isascii() and right.isascii():
        return left[0].isalpha() or right[0].isalpha()
    return (left in NUMERALS or left[-1].isdigit()) and right in NUMERALS and not gap


def open_gaps(keys: Sequence[str], gaps: Sequence[str]) -> Bools:
    """Which gaps may take a mark: none inside a number, a Latin phrase or a dotted name."""
    is_open = np.ones(len(keys), dtype=bool)
    for at in range(1, len(keys)):
        if gaps[at - 1] or keys[at] in NUMERALS or keys[at].isascii():
            is_open[at - 1] = not _bound(keys[at - 1], gaps[at - 1], keys[at])
    return is_open


def given_mark_penalty(given: Sequence[Mark], clause_atoms: int) -> Floats:
    """Log odds against a new mark in each gap, where a mark that came in follows closely."""
    against, start = np.zeros(len(given)), -clause_atoms
    for end, mark in enumerate(given, 1):
        if mark:
            odds = (odds for longest, odds in _WHOLE_CLAUSES if end - start <= longest)
            against[max(start, 0) : end], start = next(odds, 0), end
    return against


def choose_marks(posterior: Floats, allowed: Bools, options: Options) -> list[Mark]:
    """Chooses each gap's mark by the thresholds. A question counts as a stop here."""
    any_mark = 1 - posterior[:, Mark.NONE]
    marks = [Mark.NONE] * len(posterior)
    for at in np.flatnonzero(allowed & (any_mark >= options.comma_threshold)).tolist():
        none, caesura, comma, stop, question = posterior[at].tolist()
        inner = Mark.COMMA if comma > caesura else Mark.CAESURA
        marks[at] = Mark.STOP if stop + question >= options.stop_threshold * (1 - none) else inner
    return marks


def closing_mark(posterior: Floats, clause: str) -> Mark:
    by_model = posterior[Mark.QUESTION] > posterior[Mark.STOP] and not is_statement(clause)
    by_model = by_model and "》" not in clause
    return Mark.QUESTION if by_model or is_question(clause) else Mark.STOP


def inner_signs(marks: Sequence[Mark], predicted: Prediction, gaps: Sequence[str]) -> list[str]:
    """What to write in each gap, if the sentence goes on. A name's dot goes where no mark does."""
    signs = [SIGNS[mark] for mark in marks]
    if predicted.signs is not None:
        for at, column in np.argwhere(predicted.signs[:, 1:] >= _SURE_SIGN).tolist():
            sign = FINE_SIGNS[column + 1]
            if not gaps[at] and marks[at] == (Mark.NONE if sign == "·" else Mark.COMMA):
                signs[at] = sign
    return signs
