"""The text that a channel still holds, with where and when each part of it was heard.

Offsets count from the channel's first character, so they hold when the buffer is trimmed.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from operator import attrgetter
from typing import Any

from msgspec import Struct, json

from jianbao.base.digests import digest_of
from jianbao.base.messages import Segment, Source, Speaker, Word, air_time
from jianbao.text.alignment import SPEECH, word_spans
from jianbao.text.atoms import ATOM
from jianbao.text.non_speech import LONGEST_NOTE

_AT = attrgetter("at")
_LETTERS = re.compile("[A-Za-z]{2}")
# A shorter gap is only the space between two cues, or two sounds of a word.
_WORD_PAUSE_SECONDS = 0.15


@dataclass(slots=True)
class GapCues:
    """The prosody of one gap. Pairs are the values before and after it."""

    pause: float | None = None
    seconds_per_character: float | None = None
    pitch: tuple[float | None, float | None] = (None, None)
    energy: tuple[float | None, float | None] = (None, None)
    speaker_change: bool = False
    segment_edge: bool = False
    space: bool = False


class SegmentInfo(Struct, array_like=True):
    """A segment, less its text. `meta` stays JSON, which holds numbers that MessagePack cannot."""

    at: int
    origin: str
    seq: int | None
    speaker: Speaker
    time: str | None
    start: float | None
    meta: bytes | None


class Timing(Struct, array_like=True):
    """A word, or a stretch of a segment that has no word times. An unheard one has no text."""

    at: int
    until: int
    start: float | None
    end: float | None
    is_word: bool = False
    pitch: float | None = None
    energy: float | None = None

    def time_at(self, offset: int) -> float | None:
        if offset <= self.at:
            return self.start
        if offset >= self.until or self.start is None or self.end is None:
            return self.end if self.end is not None else self.start
        share = (offset - self.at) / (self.until - self.at)
        return round(self.start + share * (self.end - self.start), 3)

    def pause_before(self, following: "Timing") -> float | None:
        ended = self.end if self.end is not None or not self.is_word else self.start
        if ended is None or following.start is None:
            return None
        return round(following.start - ended, 3) if following.start > ended else 0


def _timed_words(text: str, words: list[Word]) -> Iterator[Timing]:
    for word, span in zip(words, word_spans(text, (word.text for word in words)), strict=True):
        if span and word.start is not None:
            yield Timing(*span, word.start, word.end, True, word.pitch, word.energy)


def _timings(segment: Segment, text: str) -> Iterator[Timing]:
    """The timed words, and the stretches between them. `text` has non-speech blanked."""
    at, time = 0, segment.start
    words = _timed_words(segment.text, segment.words) if segment.words else ()
    for word in (*words, Timing(len(text), len(text), segment.end, None)):
        if stretch := SPEECH.search(text, at, word.at):
            yield Timing(*stretch.span(), time, word.start)
        if text[word.at : word.until].strip():
            yield word
        at, time = word.until, word.end


class TextBuffer(Struct):
    text: str = ""
    base: int = 0
    segments: list[SegmentInfo] = []
    timings: list[Timing] = []

    @property
    def end(self) -> int:
        return self.base + len(self.text)

    @property
    def meta_bytes(self) -> int:
        return sum(len(segment.meta) for segment in self.segments if segment.meta)

    def read(self, start: int, end: int) -> str:
        return self.text[start - self.base : end - self.base]

    def append(self, segment: Segment, origin: str, text: str) -> list[tuple[int, float]]:
        """Adds a segment. Returns its pauses, each by the offset of the speech after it."""
        self._forget_unspoken()
        timings = list(_timings(segment, text))
        if _LETTERS.fullmatch(self.text[-1:] + text[:1]) and self._parts_words(timings):
            self.text += " "
        at, pauses = self.end, []
        meta = json.encode(segment.meta) if segment.meta is not None else None
        self.segments.append(
            SegmentInfo(at, origin, segment.seq, segment.speaker, segment.time, segment.start, meta)
        )
        for timing in timings:
            timing.at += at
            timing.until += at
            if self.timings and (pause := self.timings[-1].pause_before(timing)):
                pauses.append((timing.at, pause))
            self.timings.append(timing)
        self.text += text
        return pauses

    def append_unheard(self, start: float | None, end: float | None) -> float:
        """Adds a voice that gave no words. Returns the pause before it."""
        timing, last = Timing(self.end, self.end, start, end), self.timings[-1:]
        if last and last[0].at == self.end:
            timing.start = self.timings.pop().start
        self.timings.append(timing)
        return (last[0].pause_before(Timing(0, 0, start, end)) or 0) if last else 0

    def _parts_words(self, following: list[Timing]) -> bool:
        """Whether letters that touch across a segment's edge are two words, by their times."""
        if not (self.timings and following):
            return False
        left, right = self.timings[-1], following[0]
        # Recognizers time the letters of an acronym one by one.
        are_words = all(each.is_word and each.until - each.at > 1 for each in (left, right))
        return are_words or (left.pause_before(right) or 0) >= _WORD_PAUSE_SECONDS

    def _forget_unspoken(self) -> None:
        """Drops a blank segment, and the `meta` of signs that can no longer begin a sound note."""
        if not self.segments:
            return
        until, seen_to = self.end, self.segments[-1].at - LONGEST_NOTE
        for segment in reversed(self.segments):
            if until <= seen_to:
                break
            if segment.meta and until <= self.end - LONGEST_NOTE:
                has_speech = ATOM.search(self.text, segment.at - self.base, until - self.base)
                segment.meta = segment.meta if has_speech else None
            until = segment.at
        if not self.read(max(self.segments[-1].at, self.base), self.end).strip():
            self.segments.pop()

    def trim(self, offset: int) -> None:
        self.text, self.base = self.text[offset - self.base :], offset
        del self.segments[: _index(self.segments, offset)]
        del self.timings[: _index(self.timings, offset)]

    def next_speech(self, start: int, end: int) -> int:
        """The offset of the first spoken character from `start`, or else `end`."""
        found = ATOM.search(self.text, start - self.base, end - self.base)
        return self.base + found.start() if found else end

    def segment_at(self, offset: int) -> SegmentInfo:
        return self.segments[_index(self.segments, offset)]

    def start_of(self, offset: int) -> float | None:
        return self.timings[_index(self.timings, offset)].time_at(offset) if self.timings else None

    def end_of(self, until: int) -> float | None:
        return (
            self.timings[_index(self.timings, until - 1)].time_at(until) if self.timings else None
        )

    @property
    def has_cues(self) -> bool:
        return any(timing.start is not None for timing in self.timings) or any(
            segment.speaker is not None for segment in self.segments
        )

    def edges(self, start: int, end: int) -> list[int]:
        """The offsets after `start`, up to `end`, where a timing begins. Only they have cues."""
        first, last = (bisect_right(self.timings, offset, key=_AT) for offset in (start, end))
        return [timing.at for timing in self.timings[first:last]]

    def cues(self, until: int, following: int) -> GapCues:
        """The prosody of the gap between an atom that ends at `until` and the next one."""
        rows = (_index(self.timings, until - 1), _index(self.timings, following))
        if rows[0] == rows[1]:
            return GapCues()
        left, right = self.timings[rows[0]], self.timings[rows[1]]
        speakers = {self.segment_at(until - 1).speaker, self.segment_at(following).speaker}
        cues = GapCues(left.pause_before(right), speaker_change=len(speakers - {None}) == 2)
        if (unheard := self.timings[rows[1] - 1]).at == unheard.until:
            cues.pause = max(left.pause_before(unheard) or 0, unheard.pause_before(right) or 0)
        cues.segment_edge = cues.pause is not None and not (left.is_word or right.is_word)
        cues.pitch, cues.energy = (left.pitch, right.pitch), (left.energy, right.energy)
        if left.is_word and left.start is not None and left.end is not None:
            cues.seconds_per_character = max(left.end - left.start, 0) / (left.until - left.at)
        return cues

    def longest_pause(self, start: int, end: int) -> float:
        timings = self.timings[_index(self.timings, start) : _index(self.timings, end - 1) + 1]
        return max((left.pause_before(right) or 0 for left, right in pairwise(timings)), default=0)

    def source(self, channel: str, at: int, until: int, start: float | None) -> Source:
        first, last = self.segment_at(at), self.segment_at(until - 1)
        seqs = [seq for seq in (first.seq, last.seq) if seq is not None]
        meta: dict[str, Any] | None = json.decode(first.meta) if first.meta else None
        time = first.time
        if time and start is not None and first.start is not None and start != first.start:
            with suppress(OverflowError):
                aired = air_time(time) + timedelta(seconds=start - first.start)
                # Stamped segments that were sent at full speed follow sooner than they were said.
                for later in self.segments[_index(self.segments, at) + 1 :][:1]:
                    if later.time and air_time(later.time) >= air_time(time):
                        aired = min(aired, air_time(later.time))
                time = aired.isoformat(timespec="milliseconds")
        identity = source_id(channel, first.origin, at - first.at)
        return Source(identity, (seqs[0], seqs[-1]) if seqs else None, time, meta)


def source_id(channel: str, origin: str, offset: int) -> str:
    """The id of whatever begins at this character of a segment."""
    return digest_of(channel, origin, offset)


def _index(parts: list[SegmentInfo] | list[Timing], offset: int) -> int:
    return bisect_right(parts, offset, 1, key=_AT) - 1
