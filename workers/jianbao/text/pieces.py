"""Finds the spans of a story's sentences that a headline or a summary was drawn from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jianbao.base.messages import Sentence
from jianbao.text.edits import shared_opening

# A piece costs 1. It costs more to cut a word, to go back, or to be found nowhere.
_CUT_WORD, _BACKWARD, _UNSAID = 1.5, 0.9, 9.0
# Between readings that are as good, the nearer pieces win.
_OTHER_SENTENCE, _EACH_SKIPPED = 0.1, 1e-6
# A match may run this far past its piece, where the text that was left out begins like the next.
_OVERRUN = 6


class Piece(NamedTuple):
    """A span of the sentence with this index, in code points."""

    sentence: int
    start: int
    end: int


class _Reading(NamedTuple):
    """One way to read the opening of a text."""

    cost: float
    last: Piece | None
    parts: tuple[Piece | str, ...]

    def then(self, piece: Piece, cost: float) -> "_Reading":
        if last := self.last:
            cost += _BACKWARD * (piece[:2] < (last.sentence, last.end))
            if skipped := abs(piece.sentence - last.sentence):
                cost += _OTHER_SENTENCE + _EACH_SKIPPED * skipped
            else:
                cost += _EACH_SKIPPED * abs(piece.start - last.end)
        return _Reading(self.cost + cost, piece, (*self.parts, piece))


def _word_edges(sentence: Sentence) -> set[int]:
    edges, end = {0, len(sentence.text)}, 0
    for token in sentence.tokens:
        if (start := sentence.text.find(token, end)) >= 0:
            edges.update((start, end := start + len(token)))
    return edges.union(*(mention.span for mention in sentence.mentions))


def _matches(text: str, said: str) -> Iterator[tuple[int, int]]:
    """Each span of `said` that is an opening of `text`, and can be no longer."""
    start = -1
    while (start := said.find(text[0], start + 1)) >= 0:
        yield start, start + shared_opening(text, said[start:])


def pieces_of(text: str, sentences: Sequence[Sentence], among: Sequence[int]) -> list[Piece | str]:
    """A text as the fewest pieces of the sentences `among`, with the marks that join them."""
    edges = {number: _word_edges(sentences[number]) for number in among}
    readings: defaultdict[int, list[_Reading]] = defaultdict(list, {0: [_Reading(0, None, ())]})
    while (at := min(readings)) < len(text):
        here = readings.pop(at)
        least = min(reading.cost for reading in here)
        if any(r.cost <= least for to in readings if to > at + _OVERRUN for r in readings[to]):
            continue
        here = [reading for reading in here if reading.cost < least + 1]
        is_spoken, rest = text[at].isalnum(), text[at:]
        readings[at + 1] += [
            _Reading(cost + _UNSAID * is_spoken, last, (*parts, text[at]))
            for cost, last, parts in (here[:1] if is_spoken else here)
        ]
        for number in edges if is_spoken else ():
            for start, most in _matches(rest, sentences[number].text):
                ends = edges[number].intersection(range(max(start + 1, most - _OVERRUN), most))
                for end in sorted({most, *ends}, reverse=True):
                    cuts = (start not in edges[number]) + (end not in edges[number])
                    piece, cost = Piece(number, start, end), 1 + _CUT_WORD * cuts
                    best = min((r.then(piece, cost) for r in here), key=lambda r: r.cost)
                    readings[at + end - start].append(best)
    return list(min(readings[at], key=lambda reading: reading.cost).parts)
