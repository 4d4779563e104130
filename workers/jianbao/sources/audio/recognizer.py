"""What every recognizer is asked, and what it answers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, Protocol

from jianbao.sources.audio.cutting import Utterance
from jianbao.text.alignment import word_spans

# The user's names, those that matter most first.
Hints = Callable[[], Iterable[str]]


class Heard(NamedTuple):
    """A word or a phrase, in seconds of the utterance's sound."""

    text: str
    start: float
    end: float
    confidence: float | None = None


class Recognizer(Protocol):
    def recognize(self, utterance: Utterance) -> list[Heard]:
        """What was said, in order. It raises Outage where a later try may succeed."""


def text_of(heard: Iterable[Heard]) -> str:
    return "".join(each.text for each in heard)


def spans_of(heard: Sequence[Heard]) -> Iterable[tuple[int, int]]:
    """Where each lies in their text."""
    return pairwise(accumulate((len(each.text) for each in heard), initial=0))


def without(heard: Sequence[Heard], start: int, end: int) -> list[Heard]:
    """The words, less a span of their text."""
    cut = (
        each._replace(text=each.text[: max(start - at, 0)] + each.text[max(end - at, 0) :])
        for each, (at, _) in zip(heard, spans_of(heard), strict=True)
    )
    return [each for each in cut if each.text]


def aligned(text: str, words: Sequence[Heard], utterance: Utterance) -> list[Heard]:
    """Cuts the text where its timed words begin. The text decides: words lack marks, or more."""
    spans = word_spans(text, (word.text for word in words))
    found = [(span[0], word) for word, span in zip(words, spans, strict=True) if span]
    if not found:
        stretches = utterance.stretches
        return [Heard(text, stretches[0][0], stretches[-1][1])] if text else []
    cuts = pairwise([0, *(at for at, _ in found[1:]), len(text)])
    return [word._replace(text=text[a:b]) for (_, word), (a, b) in zip(found, cuts, strict=True)]
