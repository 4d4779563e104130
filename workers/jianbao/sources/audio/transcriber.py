"""Turns an utterance into segments, so that each voiced stretch has words or is `unheard`."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from jianbao.base.messages import Segment, Word
from jianbao.sources.audio.cutting import Utterance
from jianbao.sources.audio.recognizer import Heard, Hints, Recognizer, spans_of, text_of, without
from jianbao.sources.audio.writing import in_script
from jianbao.text import non_speech
from jianbao.text.atoms import HAN, spoken
from jianbao.text.sounds import near_key

# Voice with no words is heard again: a whole stretch from the first length, a part from the second.
_WHOLE_SECONDS, _PART_SECONDS = 0.3, 0.8
_MOST_ROUNDS = 3
# Word times are loose, so the edge of a gap may have this many characters of the words beside it.
_SHARED_CHARACTERS = 6
# Unheard stretches that are nearer than this are listed as one.
_JOINED_SECONDS = 1.5
_WIDE = str.maketrans(",?!;:", "，？！；：")
_NARROW_MARK = re.compile(f"(?<=[{HAN}])[,?!;:]|[,?!;:](?=[{HAN}])")


class _Gap(NamedTuple):
    """Voice that has no words, in seconds of the utterance's sound."""

    start: float
    end: float


_Piece = Heard | _Gap


class Transcriber:
    def __init__(self, recognizer: Recognizer, script: str, hints: Hints) -> None:
        self._recognizer, self._script, self._hints = recognizer, script, hints

    def segments(self, utterance: Utterance, channel: str) -> list[Segment]:
        """What was said and what was not heard, in order, timed from the start of the run."""
        pieces, segments = self._hear(utterance, _MOST_ROUNDS), list[Segment]()
        # A recognizer ends whatever it is given with a stop.
        if not utterance.is_paused and isinstance(last := pieces[-1], Heard):
            pieces[-1] = last._replace(text=last.text.rstrip("。，."))
        for _, group in groupby(pieces, type):
            alike = list(group)
            if words := [piece for piece in alike if isinstance(piece, Heard)]:
                segments.append(self._said(utterance, words, channel))
            else:
                segments += _unheard(utterance, alike, channel)
        return segments

    def _hear(self, utterance: Utterance, rounds: int) -> list[_Piece]:
        heard = self._recognizer.recognize(utterance)
        said, stretches = _speech_in(heard), utterance.stretches
        if not said and (not rounds or (len(_alone(stretches)) == 1 and rounds < _MOST_ROUNDS)):
            # A credit or a sound note goes on, for the story's `removed`.
            notes = heard if spoken(text_of(heard)) else []
            return [*notes, _Gap(stretches[0][0], stretches[-1][1])]
        said = _without_strays(stretches, said)
        gaps = list(_gaps(stretches, said)) if said else _alone(stretches)
        left = [w for w in heard if w in said or not any(_overlap(w, gap) for gap in gaps)]
        left, pieces = left if said else [], list[_Piece]()
        for gap in gaps:
            before = [word for word in left if word.start <= gap.start]
            left = left[len(before) :]
            again = self._hear_again(utterance, gap, rounds)
            pieces += [*before, *_without_shared(before, again, left)]
        return [*pieces, *left]

    def _hear_again(self, utterance: Utterance, gap: _Gap, rounds: int) -> list[_Piece]:
        if not rounds:
            return [gap]
        part, zero = utterance.part(*gap)
        return [
            piece._replace(start=zero + piece.start, end=zero + piece.end)
            for piece in self._hear(part, rounds - 1)
        ]

    def _said(self, utterance: Utterance, heard: Sequence[Heard], channel: str) -> Segment:
        text = _NARROW_MARK.sub(lambda mark: mark[0].translate(_WIDE), text_of(heard))
        text, words, reached = in_script(text, self._script, self._hints()), [], 0.0
        for (_, start, end, confidence), span in zip(heard, spans_of(heard), strict=True):
            start = max(start, reached)
            reached, rounded = max(end, start), confidence and round(confidence, 2)
            times = utterance.time_in_run(start), utterance.time_in_run(reached)
            words.append(Word(text[slice(*span)].replace("\ufffd", ""), *times, rounded))
        return Segment(
            channel,
            "".join(word.text for word in words).strip(),
            start=words[0].start,
            end=words[-1].end,
            words=[word for word in words if word.text.strip()],
        )


def _overlap(one: _Piece, other: _Piece) -> bool:
    return one.start < other.end and other.start < one.end


def _speech_in(heard: Sequence[Heard]) -> list[Heard]:
    """The words that are no sound note, invented credit or loop. Marks alone are none."""
    text = text_of(heard)
    for find in (non_speech.sound_notes, non_speech.credits_in, non_speech.loops_in):
        text = non_speech.blanked(text, find(text))
    return [word for word, (a, b) in zip(heard, spans_of(heard), strict=True) if spoken(text[a:b])]


def _alone(stretches: Sequence[tuple[float, float]]) -> list[_Gap]:
    """Each stretch of an utterance that gave nothing. Scraps are heard only together."""
    gaps = [_Gap(*stretch) for stretch in stretches if stretch[1] - stretch[0] >= _WHOLE_SECONDS]
    return gaps or [_Gap(stretches[0][0], stretches[-1][1])]


def _gaps(stretches: Sequence[tuple[float, float]], said: Sequence[Heard]) -> Iterator[_Gap]:
    for before, after in pairwise([Heard("", -inf, -inf), *said, Heard("", inf, inf)]):
        bare = []
        for stretch in stretches:
            start, end = max(stretch[0], before.end), min(stretch[1], after.start)
            if end - start >= (_WHOLE_SECONDS if (start, end) == stretch else _PART_SECONDS):
                bare.append((start, end))
        if bare:
            yield _Gap(bare[0][0], bare[-1][1])


def _without_strays(stretches: Sequence[tuple[float, float]], said: list[Heard]) -> list[Heard]:
    """Less a few words that lie between two gaps with no pause. They are out of their place."""
    strays = []
    for before, after in pairwise(_gaps(stretches, said)):
        between = [word for word in said if before.end <= word.start <= after.start]
        is_unbroken = any(start < before.end and after.start < end for start, end in stretches)
        if is_unbroken and len(spoken(text_of(between))) <= _SHARED_CHARACTERS:
            strays += between
    return [word for word in said if word not in strays] or said


def _without_shared(
    before: Sequence[Heard], again: list[_Piece], after: Sequence[Heard]
) -> list[_Piece]:
    """What was heard again, less any words that were heard already on either side of it."""
    words = [piece for piece in again if isinstance(piece, Heard)]
    text = text_of(words)
    places = [at for at, character in enumerate(text) if character.isalnum()]
    left, own, right = (near_key(spoken(text_of(each))) for each in (before, words, after))
    # One character may be alike by chance, unless it is all that was heard.
    sizes = range(min(len(own), _SHARED_CHARACTERS), 0 if len(own) == 1 else 1, -1)
    head = next((size for size in sizes if left.endswith(own[:size])), 0)
    tail = next((size for size in sizes if right.startswith(own[-size:])), 0)
    if head + tail >= len(own):
        words = []
    else:
        words = without(words, places[-tail], len(text)) if tail else words
        words = without(words, 0, places[head]) if head else words
    gaps = [piece for piece in again if isinstance(piece, _Gap)]
    return sorted([*words, *gaps], key=lambda piece: piece.end)


def _unheard(utterance: Utterance, gaps: Sequence[_Piece], channel: str) -> list[Segment]:
    spans: list[tuple[float, float]] = []
    for gap in gaps:
        start, end = utterance.time_in_run(gap.start), utterance.time_in_run(gap.end)
        is_near = spans and start - spans[-1][1] < _JOINED_SECONDS
        spans.append((spans.pop()[0] if is_near else start, end))
    return [Segment(channel, "", start=start, end=end, unheard=True) for start, end in spans]
