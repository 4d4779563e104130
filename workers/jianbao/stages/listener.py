"""One open channel in the punctuation stage: segments in, passages out."""

from collections.abc import Iterator

from msgspec import Struct, field, json

from jianbao import limits
from jianbao.messages import Passage, Removed, Segment, Sentence, Source
from jianbao.stages.breaks import BreakFinder, Seams
from jianbao.stages.sentences import Ended, Progress, SentenceMaker
from jianbao.stages.tape import Tape
from jianbao.text import unsaid
from jianbao.text.atoms import spoken

_LONGEST_HELD_REPEAT = 400


class Channel(Struct):
    """All that the checkpoint holds of a channel."""

    run: str | int | None
    seq: int | None = None
    tape: Tape = field(default_factory=Tape)
    progress: Progress = field(default_factory=Progress)
    seams: Seams = field(default_factory=Seams)
    # Removed text that waits for the sentences before it: its offset, and its Source as JSON.
    removed: list[tuple[int, Removed, bytes]] = []
    # The last segments' speech, and how many of them are going round.
    lines: list[str] = []
    period: int = 0
    # How many segments have come again, and those not yet judged, with their origins.
    repeats: int = 0
    held: list[tuple[bytes, str]] = []


class Listener:
    """Its passages have no numbers yet."""

    def __init__(
        self, name: str, channel: Channel, sentences: SentenceMaker, breaks: BreakFinder
    ) -> None:
        self._name, self._channel = name, channel
        self._sentences, self._breaks = sentences, breaks

    def hear(self, segment: Segment, origin: str) -> Iterator[Passage]:
        """Repeats of lines are held until it is plain whether the recognizer is looping."""
        channel, line = self._channel, spoken(segment.text)
        if len(line) > _LONGEST_HELD_REPEAT or len(segment.text) > limits.HELD_CHARACTERS:
            line = ""
        if not channel.period or line != channel.lines[-channel.period]:
            yield from self._release(looping=False)
            channel.period, channel.repeats = unsaid.loop_period(channel.lines, line), 0
        channel.lines = [*channel.lines, line][-unsaid.LONGEST_PERIOD :]
        if not channel.period:
            yield from self._record(segment, origin, looping=False)
            return
        channel.held.append((json.encode(segment), origin))
        channel.repeats += 1
        rounds = 1 + channel.repeats // channel.period
        if rounds >= unsaid.rounds_of_a_loop(channel.lines[-channel.period :]):
            yield from self._release(looping=True)

    def close(self, closed_by: str) -> Iterator[Passage]:
        yield from self._release(looping=False)
        yield from self._advance(self._channel.tape.end, closing=True)
        yield from self._judge(closing=True)
        yield from self._send_removed(self._channel.tape.end)
        if self._channel.seams.parts:
            yield self._passage(closed_by=closed_by)

    def _release(self, looping: bool) -> Iterator[Passage]:
        held, self._channel.held = self._channel.held, []
        for encoded, origin in held:
            yield from self._record(json.decode(encoded, type=Segment), origin, looping)

    def _record(self, segment: Segment, origin: str, looping: bool) -> Iterator[Passage]:
        channel, tape, text = self._channel, self._channel.tape, segment.text
        found = [(0, len(text), "loop")] if looping else []
        text = unsaid.blanked(text, found)
        for find in (unsaid.sound_notes, unsaid.credits_in, unsaid.loops_in):
            text = unsaid.blanked(text, more := find(text))
            found += more
        pauses = tape.append(segment, origin, text)
        at = tape.end - len(text)
        for start, end, reason in _without_overlaps(found):
            times = (_time_in(segment, start), _time_in(segment, end))
            self._remove(at + start, segment.text[start:end], reason, *times)
        self._remove_split_note(at)
        for edge, seconds in pauses:
            if self._breaks.is_long(seconds):
                yield from self._pause(edge, seconds)
        yield from self._advance(tape.end - unsaid.unclosed_note(tape.text), closing=False)
        waiting = len(channel.removed) > limits.STORY_PARTS // 10
        yield from self._send_removed(tape.end if waiting else channel.progress.start)
        self._trim()

    def _remove(
        self, at: int, text: str, reason: str, start: float | None, end: float | None
    ) -> None:
        for skip in range(0, len(text), limits.HELD_CHARACTERS):
            piece = text[skip : skip + limits.HELD_CHARACTERS]
            source = self._channel.tape.source(self._name, at + skip, at + len(text), start)
            removed = Removed(piece.strip(), reason, start, end)
            self._channel.removed.append((at + skip, removed, json.encode(source)))

    def _remove_split_note(self, edge: int) -> None:
        tape = self._channel.tape
        first = max(edge - unsaid.LONGEST_NOTE, self._channel.progress.decided)
        for start, end, reason in unsaid.sound_notes(tape.read(first, edge + unsaid.LONGEST_NOTE)):
            start, end = first + start, first + end
            self._remove(
                start, tape.read(start, end), reason, tape.start_of(start), tape.end_of(end)
            )
            tape.text = unsaid.blanked(tape.text, [(start - tape.base, end - tape.base, reason)])
            self._channel.removed.sort(key=lambda waiting: waiting[0])

    def _pause(self, edge: int, seconds: float) -> Iterator[Passage]:
        yield from self._advance(max(edge, self._channel.progress.decided), closing=True)
        if self._breaks.ends_story(seconds):
            yield from self._judge(closing=True)
            yield from self._send_removed(edge)
            if self._channel.seams.parts:
                yield self._passage(closed_by="pause")
            self._channel.seams = Seams(pauses_show=True)

    def _advance(self, end: int, closing: bool) -> Iterator[Passage]:
        channel = self._channel
        end = max(end, channel.progress.decided)
        for ended in self._sentences.advance(channel.tape, channel.progress, end, closing):
            yield from self._judge(closing=False, heard=ended.speech[1])
            yield self._sentence(ended)
            self._breaks.note_sentence(channel.seams, ended)
            yield from self._send_removed(ended.speech[1])
        yield from self._judge(closing=False, heard=end)

    def _judge(self, closing: bool, heard: int | None = None) -> Iterator[Passage]:
        channel = self._channel
        heard = channel.progress.decided if heard is None else heard
        if channel.removed:
            yield from self._send_removed(channel.tape.next_speech(channel.progress.start, heard))
        for closed_by, carried in self._breaks.judge(channel.seams, channel.tape, heard, closing):
            yield self._passage(closed_by=closed_by, carried=carried)

    def _sentence(self, ended: Ended) -> Passage:
        tape, (at, until) = self._channel.tape, ended.speech
        start, end = tape.start_of(at), tape.end_of(until)
        if start is not None and end is not None:
            end = max(start, end)
        self._channel.seams.parts += 1
        return Passage(
            self._name,
            0,
            self._channel.run,
            source=tape.source(self._name, at, until, start),
            sentence=Sentence(ended.text, start, end, tape.segment_at(at).speaker),
            unsettled=self._channel.seams.unsettled,
            scores=ended.scores,
            doubts=ended.doubts,
            degraded=["punctuation"] if ended.degraded else [],
        )

    def _send_removed(self, before: int) -> Iterator[Passage]:
        channel = self._channel
        ready = 0
        while ready < len(channel.removed) and channel.removed[ready][0] <= before:
            _, removed, source = channel.removed[ready]
            origin = json.decode(source, type=Source)
            channel.seams.note_removed()
            ready += 1
            yield Passage(self._name, 0, channel.run, source=origin, removed=removed)
        del channel.removed[:ready]

    def _passage(self, closed_by: str, carried: int = 0) -> Passage:
        return Passage(self._name, 0, self._channel.run, closed_by=closed_by, carried=carried)

    def _trim(self) -> None:
        channel = self._channel
        channel.tape.trim(min(channel.progress.start, channel.seams.first_offset(channel.tape.end)))


def _without_overlaps(found: list[unsaid.Unsaid]) -> Iterator[unsaid.Unsaid]:
    """A loop may have notes inside it: they leave with the loop."""
    reached = 0
    for start, end, reason in sorted(found, key=lambda part: (part[0], -part[1])):
        if end > reached:
            yield max(start, reached), end, reason
            reached = end


def _time_in(segment: Segment, offset: int) -> float | None:
    if segment.start is None or segment.end is None:
        return segment.start if segment.end is None else segment.end
    return round(segment.start + (segment.end - segment.start) * offset / len(segment.text), 3)
