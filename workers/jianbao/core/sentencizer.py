"""Cuts a channel's buffered text into punctuated sentences, one window at a time.

A window opens where the last one stopped deciding, and fires only when it is full, or at a long
pause or a close. So the windows, and the marks, do not depend on how the text was cut.
"""

import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from msgspec import Struct, field

from jianbao.base import limits
from jianbao.base.options import Options
from jianbao.config.phrase_matcher import LONGEST_PHRASE, atoms_of
from jianbao.config.word_list import WordList
from jianbao.ml.arrays import Bools, Floats, Ints, softmax
from jianbao.nlp.punctuation import UNDECIDED, Prediction, Punctuator, decision
from jianbao.nlp.punctuation.confidence import gap_confidence
from jianbao.nlp.punctuation.enclosures import enclosure_doubt, going_on, with_enclosures
from jianbao.nlp.punctuation.inert import inert_gaps
from jianbao.nlp.punctuation.prosody import Prosody
from jianbao.nlp.set_phrases import edges_in, gaps_inside
from jianbao.nlp.words.segmenter import shape
from jianbao.text.atoms import HAN, Span, atom_keys, atom_spans, gaps_after, spoken
from jianbao.text.buffer import TextBuffer
from jianbao.text.marks import SIGNS, Mark, closing_length, mark_in

CONTEXT = 12
WINDOW = 96
LOOKAHEAD = 12
# Digits and letters count one by one, so that a decision never waits much past 100 characters.
_FEWEST_ATOMS = 32
_LONG_SENTENCE = 160
_SPARSE_SPACES = 0.2
_SET_PHRASE, _AFTER_A_TITLE = 8.0, 10.0  # log odds
_IDLE_SPACE = re.compile(
    rf"(?<=[{HAN}\u3000-\u303f\uff00-\uff20]) | (?=[{HAN}\u3000-\u303f\uff00-\uff20])"
)

_log = logging.getLogger(__name__)


class SentenceState(Struct):
    """How far a channel's marks are decided, and the sentence that is still open."""

    decided: int = 0
    context: list[str] = []
    context_marks: list[int] = []
    start: int = 0
    speech: int | None = None
    atoms: int = 0
    clause: str = ""
    inserted: list[tuple[int, str]] = []
    scores: bytes = b""
    confidence: bytes = field(default=b"", name="doubts")
    degraded: bool = False
    enclosures: bytes = b""


@dataclass(frozen=True, slots=True)
class FinishedSentence:
    """A sentence. `speech` spans its spoken characters in the buffer."""

    text: str
    speech: Span
    scores: bytes | None
    confidence: bytes
    story_end: float | None
    degraded: bool


@dataclass(frozen=True, slots=True)
class _Window:
    spans: list[Span]
    keys: list[str]
    gaps: list[str]
    is_last: bool


def _next_window(buffer: TextBuffer, start: int, end: int, closing: bool) -> _Window | None:
    if end - start <= WINDOW + 1 and not closing:
        return None
    text = buffer.read(start, end)
    spans = atom_spans(text, WINDOW + 2)
    sizes = [*accumulate([b - a for a, b in spans])]
    # The last atom may still grow, and with it the gap before it.
    count = max(bisect_right(sizes, WINDOW + 1) - 1, _FEWEST_ATOMS)
    if len(spans) < count + 2:
        if not (closing and spans):
            return None
        count = WINDOW
    if len(spans) > count:
        text, spans, closing = text[: spans[count][0]], spans[:count], False
    placed = [(start + a, start + b) for a, b in spans]
    return _Window(placed, atom_keys(text, spans), gaps_after(text, spans), closing)


class Sentencizer:
    def __init__(
        self, punctuator: Punctuator, prosody: Prosody, options: Options, words: WordList
    ) -> None:
        self._punctuator, self._prosody, self._options = punctuator, prosody, options
        self._words = words

    def advance(
        self, buffer: TextBuffer, progress: SentenceState, end: int, closing: bool
    ) -> Iterator[FinishedSentence]:
        """Decides what can be decided before `end`. With `closing`, a sentence ends there."""
        while True:
            reach = min(end, progress.start + limits.HELD_CHARACTERS)
            window = _next_window(buffer, progress.decided, reach, closing or reach < end)
            if window:
                yield from self._decide(buffer, progress, window)
            elif closing or reach < end:
                # Signs alone, with no speech to carry them.
                progress.start = progress.decided = reach
                if reach == end:
                    return
            else:
                return

    def _predict(self, progress: SentenceState, window: _Window, given: list[Mark]) -> Prediction:
        known = [mark or UNDECIDED for mark in given]
        if window.is_last and not given[-1]:
            known[-1] = Mark.STOP
        skip, size = len(progress.context), len(window.keys)
        try:
            whole = self._punctuator.predict(
                progress.context + window.keys, progress.context_marks + known
            )
        except Exception:
            _log.exception("the punctuation model failed; the speech goes on with fewer marks")
            progress.degraded = True
            return Prediction(np.eye(len(Mark))[[Mark.NONE] * size], np.ones(size, dtype=bool))
        return whole.after(skip)

    def _prosody_shifts(self, buffer: TextBuffer, window: _Window) -> Floats:
        """What pauses, speakers and spaces add to the log odds, as [gaps, marks]."""
        spans, shifts = window.spans, np.zeros((len(window.gaps), len(Mark)))
        spaced = {at for at, gap in enumerate(window.gaps[:-1]) if gap.isspace()}
        # Some recognizers write a space for a mark; others put one after every word.
        if len(spaced) > _SPARSE_SPACES * len(window.gaps):
            spaced = set()
        edges = buffer.edges(spans[0][0], spans[-1][0]) if buffer.has_cues else []
        heard = [*spaced.union(bisect_left(spans, (edge,)) - 1 for edge in edges)]
        cues = [buffer.cues(spans[at][1], spans[at + 1][0]) for at in heard]
        for at, gap in zip(heard, cues, strict=True):
            gap.space = at in spaced
        shifts[heard] = self._prosody.shifts(cues)
        return shifts

    def _marks(
        self,
        buffer: TextBuffer,
        progress: SentenceState,
        window: _Window,
        given: list[Mark],
        predicted: Prediction,
        inert: Bools,
    ) -> tuple[list[Mark], Bools, Ints]:
        shifts = self._prosody_shifts(buffer, window)
        odds = np.log(predicted.marks + 1e-12) + shifts
        if any(given):
            # A recognizer that writes some marks often omits them at a pause or a segment's end.
            against = decision.given_mark_penalty(given, len(progress.clause)) * (
                shifts[:, Mark.COMMA] < 2
            )
            odds[:, 1:] += against[:, None]
        words = shape(window.keys)
        for edge in edges_in(words) - {0}:
            odds[edge - 1, Mark.STOP] += _SET_PHRASE
        for gap in gaps_inside(words):
            odds[gap - 1, Mark.NONE] += _SET_PHRASE
        doubt: Floats | float = 0
        if predicted.enclosures is not None:
            odds[going_on(predicted.enclosures), Mark.STOP :] -= _SET_PHRASE
            doubt = enclosure_doubt(predicted.enclosures)
        # No model sees the marks of a title, so its last words may look like a sentence's.
        odds[[at for at, gap in enumerate(window.gaps) if "》" in gap], 1:] -= _AFTER_A_TITLE
        allowed = predicted.word_ends & decision.open_gaps(window.keys, window.gaps) & ~inert
        if self._words:
            allowed[self._inside_listed(buffer, progress, window)] = False
        posterior = softmax(odds)
        chosen = decision.choose_marks(posterior, allowed, self._options)
        marks = [came or mark for came, mark in zip(given, chosen, strict=True)]
        known = [*given[:-1], Mark.STOP] if window.is_last else given
        return marks, allowed, gap_confidence(posterior, marks, known, doubt)

    def _inside_listed(
        self, buffer: TextBuffer, progress: SentenceState, window: _Window
    ) -> list[int]:
        """The window's gaps inside a listed word, which may have begun before the window."""
        before = atoms_of(buffer.read(progress.start, window.spans[0][0]))[-LONGEST_PHRASE:]
        bound = self._words.bound_atoms(before + window.keys)
        return [at - len(before) for at in bound if at >= len(before)]

    def _decide(
        self, buffer: TextBuffer, progress: SentenceState, window: _Window
    ) -> Iterator[FinishedSentence]:
        inert = inert_gaps(
            buffer.read(progress.start, window.spans[0][0]), window.keys, window.gaps
        )
        given = [
            Mark.NONE if is_inert else mark_in(gap)
            for gap, is_inert in zip(window.gaps, inert.tolist(), strict=True)
        ]
        was_degraded, progress.degraded = progress.degraded, False
        predicted = self._predict(progress, window, given)
        failed, progress.degraded = progress.degraded, progress.degraded or was_degraded
        marks, allowed, confidence = self._marks(buffer, progress, window, given, predicted, inert)
        count = len(marks)
        if not window.is_last:
            word_ends = np.flatnonzero(predicted.word_ends[-LOOKAHEAD - 8 : -LOOKAHEAD])
            count -= LOOKAHEAD + (7 - int(word_ends[-1]) if len(word_ends) else 0)
        taken, signs = 0, decision.inner_signs(marks, predicted, window.gaps)
        for at in range(count):
            if not signs[at] and at < count - 1 and progress.atoms + at - taken < _LONG_SENTENCE:
                continue
            start, end = window.spans[taken][0], window.spans[at][1]
            progress.speech = start if progress.speech is None else progress.speech
            _extend(progress, window, predicted, confidence, slice(taken, at + 1))
            taken, is_last = at + 1, window.is_last and at == count - 1
            ends = is_last or _ends_sentence(marks[at], progress.atoms, bool(allowed[at]))
            if not (ends or signs[at]):
                continue
            is_bare = progress.clause in decision.BARE_VERBS and progress.atoms > 2
            if is_bare and signs[at] == "，" and not (ends or given[at]):
                continue
            following = "".join(window.keys[at + 1 : at + 2])
            edge = end + closing_length(window.keys[at], window.gaps[at], following)
            if not mark_in(window.gaps[at]):
                if ends:
                    marks[at] = decision.closing_mark(predicted.marks[at], progress.clause)
                progress.inserted.append((edge, SIGNS[marks[at]] if ends else signs[at]))
            progress.clause = "" if marks[at] else progress.clause
            if ends:
                odds = None if predicted.story_ends is None else float(predicted.story_ends[at])
                text, speech = _written(buffer, progress, edge), (progress.speech, end)
                scores, levels = progress.scores or None, progress.confidence
                yield FinishedSentence(text, speech, scores, levels, odds, progress.degraded)
                progress.start, progress.speech, progress.atoms = edge, None, 0
                progress.inserted, progress.scores, progress.confidence = [], b"", b""
                progress.enclosures = b""
                progress.degraded = failed and at < count - 1
        progress.decided = max(window.spans[count - 1][1], progress.start)
        progress.context = (progress.context + window.keys[:count])[-CONTEXT:]
        progress.context_marks = [*map(int, (progress.context_marks + marks[:count])[-CONTEXT:])]


def _extend(
    progress: SentenceState, window: _Window, predicted: Prediction, confidence: Ints, atoms: slice
) -> None:
    """Adds decided atoms to the open sentence."""
    keys = window.keys[atoms]
    progress.atoms += len(keys)
    progress.scores += b"" if predicted.scores is None else predicted.scores[atoms].tobytes()
    if predicted.enclosures is not None:
        progress.enclosures += predicted.enclosures[atoms].tobytes()
    if len(text := "".join(keys)) == len(keys) and "》" not in "".join(window.gaps[atoms]):
        progress.clause += text
        progress.confidence += confidence[atoms].tobytes()
        return
    for key, gap, levels in zip(keys, window.gaps[atoms], confidence[atoms], strict=True):
        # A title's question is its own.
        progress.clause = "》" if "》" in gap else progress.clause + key[:2]
        progress.confidence += levels.tobytes().rjust(2 * len(spoken(key)), b"\0")


def _ends_sentence(mark: Mark, atoms: int, allowed: bool) -> bool:
    return (
        mark >= Mark.STOP
        or (mark == Mark.COMMA and atoms >= _LONG_SENTENCE)
        or atoms >= limits.SENTENCE_ATOMS - (20 if allowed else 0)
    )


def _written(buffer: TextBuffer, progress: SentenceState, end: int) -> str:
    text, pieces, at = buffer.read(progress.start, end), [], 0
    inserted = [(place - progress.start, sign) for place, sign in progress.inserted]
    for place, sign in with_enclosures(text, inserted, progress.enclosures):
        pieces += [text[at:place], sign]
        at = place
    return _IDLE_SPACE.sub("", " ".join(("".join(pieces) + text[at:]).split()))
