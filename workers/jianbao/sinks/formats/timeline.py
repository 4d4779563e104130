"""When each character was heard. A story keeps only its sentences' times, and cues need more."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from jianbao.base.messages import Segment, Sentence
from jianbao.text import non_speech
from jianbao.text.atoms import spoken
from jianbao.text.buffer import TextBuffer

Times = tuple[float, float]

_ROUNDING_SECONDS = 0.002


class _TimedCharacter(NamedTuple):
    start: float
    end: float
    character: str


_START = attrgetter("start")


class Timeline:
    """The time of each character of one run."""

    def __init__(self) -> None:
        self._heard: list[_TimedCharacter] = []

    def hear(self, segment: Segment) -> bool:
        """Adds a segment, and says whether its speech has times."""
        text, buffer = (
            non_speech.blanked(segment.text, non_speech.sound_notes(segment.text)),
            TextBuffer(),
        )
        buffer.append(segment, "", text)
        for at, character in enumerate(text):
            if character.isalnum():
                start, end = buffer.start_of(at), buffer.end_of(at + 1)
                if start is not None and end is not None:
                    place = bisect_right(self._heard, start, key=_START)
                    self._heard.insert(place, _TimedCharacter(start, max(start, end), character))
        return bool(segment.words) or None not in (segment.start, segment.end) or not spoken(text)

    def forget(self, before: float) -> None:
        del self._heard[: bisect_left(self._heard, before - _ROUNDING_SECONDS, key=_START)]

    def times(self, sentence: Sentence, start: float, end: float) -> list[Times]:
        """Each spoken character's times, which are shared out where the two texts differ."""
        first = bisect_left(self._heard, start - _ROUNDING_SECONDS, key=_START)
        heard = self._heard[first : bisect_right(self._heard, end, key=_START)]
        size = len(said := spoken(sentence.text))
        if (at := "".join(part.character for part in heard).find(said)) >= 0:
            return [(part.start, min(part.end, end)) for part in heard[at : at + size]]
        return shared_times(sentence.text, start, end)


def shared_times(text: str, start: float, end: float) -> list[Times]:
    """A sentence's time, shared evenly among its spoken characters."""
    size = len(spoken(text))
    return [*pairwise(start + (end - start) * n / max(size, 1) for n in range(size + 1))]
