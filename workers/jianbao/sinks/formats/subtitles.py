"""Subtitles, in SRT or WebVTT."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pysubs2.time import ms_to_times

from jianbao.base.errors import InputError
from jianbao.base.escapes import escaped
from jianbao.base.messages import Segment, Story
from jianbao.sinks import Message
from jianbao.sinks.formats.console import write
from jianbao.sinks.formats.cues import Cue, cues_of
from jianbao.sinks.formats.text import Output
from jianbao.sinks.formats.timeline import Timeline, shared_times
from jianbao.text.atoms import spoken
from jianbao.text.display import shown

# Recognizers give some words no length, and a cue of no length is never shown.
_SHORTEST_SECONDS = 0.05
# SRT has no escapes, so what a player would take for markup is written full-width.
_WIDENED = str.maketrans("<>{}\\", "＜＞｛｝＼")


class Subtitles(Output):
    def __init__(
        self, form: str, kinds: tuple[type[Message], ...], numbers: str, line_length: int
    ) -> None:
        super().__init__(kinds, numbers)
        self._is_vtt, self._line_length = form == "vtt", line_length
        self._channel: str | None = None
        self._timelines: dict[str | int | None, Timeline] = defaultdict(Timeline)
        self._held: list[Cue] = []
        self._count = 0
        self._needs_header = self._is_vtt

    def write_segment(self, segment: Segment) -> None:
        if segment.final is False or not segment.text.strip():
            return
        self._channel = self._channel or segment.channel
        if segment.channel != self._channel:
            both = f"{self._channel!r} and {segment.channel!r}"
            raise InputError(f"subtitles are for one channel, and here are {both}; run each alone")
        if not self._timelines[segment.run].hear(segment):
            raise InputError(
                f"{segment.channel}: {segment.text.strip()[:20]!r} has no start or end, which "
                "subtitles need; give a transcript with times, or use --output markdown"
            )

    def _story(self, story: Story) -> None:
        timeline, reached = self._timelines[story.run], 0.0
        for sentence in story.sentences:
            start = reached if sentence.start is None else sentence.start
            reached = start if sentence.end is None else sentence.end
            edits = shown(sentence, self._numbers == "digits").edits
            times = timeline.times(sentence, start, reached)
            self._held += cues_of(sentence, times, edits, self._line_length)
        timeline.forget(reached)

    def flush(self) -> None:
        if self._needs_header:
            write("WEBVTT\n")
            self._needs_header = False
        cues, self._held = self._held, []
        for block in _blocks(cues, self._is_vtt, self._count + 1):
            write(block)
        self._count += len(cues)


def story_subtitles(story: Story, digits: bool, line_length: int) -> str:
    """A stored story's SRT, timed from its start. It is empty where the story has no times."""
    if story.start is None or story.end is None:
        return ""
    cues, reached = list[Cue](), 0.0
    for sentence in story.sentences:
        start = reached if sentence.start is None else sentence.start - story.start
        reached = start if sentence.end is None else sentence.end - story.start
        times = shared_times(sentence.text, start, reached)
        own = cues_of(sentence, times, shown(sentence, digits).edits, line_length)
        if len(spoken(shown(sentence, digits=False).text)) != len(times):
            _share_anew(own, start, reached)
        cues += own
    return "".join(f"{block}\n" for block in _blocks(cues, is_vtt=False, first=1))


def _share_anew(cues: Sequence[Cue], start: float, end: float) -> None:
    """Words that an editor added were not heard, and would have no time to be read in."""
    times, at = shared_times("".join(cue.text for cue in cues), start, end), 0
    for cue in cues:
        if count := len(spoken(cue.text)):
            cue.start, cue.end = times[at][0], times[at + count - 1][1]
            at += count


def _blocks(cues: Iterable[Cue], is_vtt: bool, first: int) -> Iterator[str]:
    ordered = sorted(cues, key=lambda cue: cue.start)
    for cue in ordered:
        cue.start = max(cue.start, 0)
        cue.end = max(cue.end, cue.start + _SHORTEST_SECONDS)
    for cue, following in pairwise(ordered):
        if following.start >= cue.start + _SHORTEST_SECONDS:
            cue.end = min(cue.end, following.start)
    for number, cue in enumerate(ordered, first):
        stamps = f"{stamp(cue.start, is_vtt)} --> {stamp(cue.end, is_vtt)}"
        if is_vtt:
            yield f"{stamps}\n{html.escape(cue.text, quote=False)}\n"
        else:
            yield f"{number}\n{stamps}\n{escaped(cue.text).translate(_WIDENED)}\n"


def stamp(seconds: float, has_dot: bool) -> str:
    """Formats a time. pysubs2's own writers stop at 100 hours, which a live channel passes."""
    h, m, s, ms = ms_to_times(round(seconds * 1000))
    return f"{h:02}:{m:02}:{s:02}{'.' if has_dot else ','}{ms:03}"
