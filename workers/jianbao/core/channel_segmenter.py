"""One open channel in the punctuation stage: segments in, passages out."""

from collections.abc import Iterator

from msgspec import Struct, field, json

from jianbao.base import limits
from jianbao.base.messages import UNHEARD, Passage, Removed, Segment, Sentence, Source
from jianbao.core.breaks import BreakDetector, BreakState
from jianbao.core.repeats import HeldRepeat
from jianbao.core.sentencizer import FinishedSentence, SentenceState, Sentencizer
from jianbao.text import non_speech
from jianbao.text.atoms import spoken
from jianbao.text.buffer import TextBuffer, source_id

_LONGEST_HELD_REPEAT = 400


class ChannelState(Struct):
    """All that the checkpoint holds of a channel."""

    run: str | int | None
    seq: int | None = None
    buffer: TextBuffer = field(default_factory=TextBuffer, name="tape")
    progress: SentenceState = field(default_factory=SentenceState)
    breaks: BreakState = field(default_factory=BreakState, name="seams")
    # Removed text that waits for the sentences before it: its offset, and its Source as JSON.
    removed: list[tuple[int, Removed, bytes]] = []
    # The last segments' speech, and how many of them are going round.
    lines: list[str] = []
    period: int = 0
    # How many segments have come again, and those not yet judged, with their origins.
    repeats: int = 0
    held: list[tuple[bytes, str]] = []
    # Segments that were either sent twice, or said again after a restart.
    doubtful: list[HeldRepeat] = []

    @property
    def has_begun(self) -> bool:
        return bool(self.buffer.end or self.buffer.timings)


class ChannelSegmenter:
    """Cuts one channel's speech into sentences and stories. The caller numbers them."""

    def __init__(
        self, name: str, channel: ChannelState, sentences: Sentencizer, detector: BreakDetector
    ) -> None:
        self._name, self._channel = name, channel
        self._sentences, self._detector = sentences, detector

    def feed(self, segment: Segment, origin: str) -> Iterator[Passage]:
        """Takes a segment. Repeats are held until it is plain whether the recognizer loops."""
        channel, line = self._channel, spoken(segment.text)
        if len(line) > _LONGEST_HELD_REPEAT or len(segment.text) > limits.HELD_CHARACTERS:
            line = ""
        if not channel.period or line != channel.lines[-channel.period]:
            yield from self._release(looping=False)
            channel.period, channel.repeats = non_speech.loop_period(channel.lines, line), 0
        channel.lines = [*channel.lines, line][-non_speech.LONGEST_PERIOD :]
        if not channel.period:
            yield from self._record(segment, origin, looping=False)
            return
        channel.held.append((json.encode(segment), origin))
        channel.repeats += 1
        rounds = 1 + channel.repeats // channel.period
        if rounds >= non_speech.rounds_of_a_loop(channel.lines[-channel.period :]):
            yield from self._release(looping=True)

    def feed_unheard(self, segment: Segment, origin: str) -> Iterator[Passage]:
        """Takes a stretch that got no words. It is no pause, but a long one ends the sentence."""
        channel, buffer = self._channel, self._channel.buffer
        yield from self._release(looping=False)
        channel.lines, channel.period = [], 0
        start, end = segment.start, segment.end
        pause = buffer.append_unheard(start, end)
        if self._detector.is_long(pause):
            yield from self._pause(buffer.end, pause)
        elif start is not None and end is not None and self._detector.is_long(end - start):
            yield from self._advance(buffer.end, closing=True)
        seq = None if segment.seq is None else (segment.seq, segment.seq)
        source = Source(source_id(self._name, origin, 0), seq, segment.time, segment.meta)
        channel.removed.append((buffer.end, Removed("", UNHEARD, start, end), json.encode(source)))
        yield from self._send_settled()

    def close(self, closed_by: str) -> Iterator[Passage]:
        yield from self._release(looping=False)
        yield from self._advance(self._channel.buffer.end, closing=True)
        yield from self._decide_breaks(closing=True)
        yield from self._send_removed(self._channel.buffer.end)
        if self._channel.breaks.parts:
            yield self._passage(closed_by=closed_by)

    def _release(self, looping: bool) -> Iterator[Passage]:
        held, self._channel.held = self._channel.held, []
        for encoded, origin in held:
            yield from self._record(json.decode(encoded, type=Segment), origin, looping)

    def _record(self, segment: Segment, origin: str, looping: bool) -> Iterator[Passage]:
        buffer, text = self._channel.buffer, segment.text
        found = [(0, len(text), "loop")] if looping else []
        text = non_speech.blanked(text, found)
        for find in (non_speech.sound_notes, non_speech.credits_in, non_speech.loops_in):
            text = non_speech.blanked(text, more := find(text))
            found += more
        pauses = buffer.append(segment, origin, text)
        at = buffer.end - len(text)
        for start, end, reason in _without_overlaps(found):
            times = (_time_in(segment, start), _time_in(segment, end))
            self._remove(at + start, segment.text[start:end], reason, *times)
        self._remove_split_note(at)
        for edge, seconds in pauses:
            if self._detector.is_long(seconds):
                yield from self._pause(edge, seconds)
        is_heavy = bool(segment.meta) and buffer.meta_bytes > limits.HELD_META_BYTES
        yield from self._advance(buffer.end - non_speech.unclosed_note(buffer.text), is_heavy)
        yield from self._send_settled()

    def _send_settled(self) -> Iterator[Passage]:
        channel = self._channel
        waiting = len(channel.removed) > limits.STORY_PARTS // 10
        yield from self._send_removed(channel.buffer.end if waiting else channel.progress.start)
        self._trim()

    def _remove(
        self, at: int, text: str, reason: str, start: float | None, end: float | None
    ) -> None:
        for skip in range(0, len(text), limits.HELD_CHARACTERS):
            piece = text[skip : skip + limits.HELD_CHARACTERS]
            source = self._channel.buffer.source(self._name, at + skip, at + len(text), start)
            removed = Removed(piece.strip(), reason, start, end)
            self._channel.removed.append((at + skip, removed, json.encode(source)))

    def _remove_split_note(self, edge: int) -> None:
        buffer = self._channel.buffer
        first = max(edge - non_speech.LONGEST_NOTE, self._channel.progress.decided)
        for start, end, reason in non_speech.sound_notes(
            buffer.read(first, edge + non_speech.LONGEST_NOTE)
        ):
            start, end = first + start, first + end
            self._remove(
                start, buffer.read(start, end), reason, buffer.start_of(start), buffer.end_of(end)
            )
            buffer.text = non_speech.blanked(
                buffer.text, [(start - buffer.base, end - buffer.base, reason)]
            )
            self._channel.removed.sort(key=lambda waiting: waiting[0])

    def _pause(self, edge: int, seconds: float) -> Iterator[Passage]:
        yield from self._advance(max(edge, self._channel.progress.decided), closing=True)
        if self._detector.ends_story(seconds):
            yield from self._decide_breaks(closing=True)
            yield from self._send_removed(edge)
            if self._channel.breaks.parts:
                yield self._passage(closed_by="pause")
            self._channel.breaks = BreakState(pauses_show=True)

    def _advance(self, end: int, closing: bool) -> Iterator[Passage]:
        channel = self._channel
        end = max(end, channel.progress.decided)
        for ended in self._sentences.advance(channel.buffer, channel.progress, end, closing):
            yield from self._decide_breaks(closing=False, heard=ended.speech[1])
            yield self._sentence(ended)
            self._detector.note_sentence(channel.breaks, ended)
            yield from self._send_removed(ended.speech[1])
        yield from self._decide_breaks(closing=False, heard=end)

    def _decide_breaks(self, closing: bool, heard: int | None = None) -> Iterator[Passage]:
        channel = self._channel
        heard = channel.progress.decided if heard is None else heard
        if channel.removed:
            yield from self._send_removed(channel.buffer.next_speech(channel.progress.start, heard))
        found = self._detector.decide(channel.breaks, channel.buffer, heard, closing)
        for closed_by, carried in found:
            yield self._passage(closed_by=closed_by, carried=carried)

    def _sentence(self, ended: FinishedSentence) -> Passage:
        buffer, (at, until) = self._channel.buffer, ended.speech
        start, end = buffer.start_of(at), buffer.end_of(until)
        if start is not None and end is not None:
            end = max(start, end)
        self._channel.breaks.parts += 1
        return Passage(
            self._name,
            0,
            self._channel.run,
            source=buffer.source(self._name, at, until, start),
            sentence=Sentence(ended.text, start, end, buffer.segment_at(at).speaker),
            unsettled=self._channel.breaks.unsettled,
            scores=ended.scores,
            confidence=ended.confidence,
            degraded=["punctuation"] if ended.degraded else [],
        )

    def _send_removed(self, before: int) -> Iterator[Passage]:
        channel = self._channel
        ready = 0
        while ready < len(channel.removed) and channel.removed[ready][0] <= before:
            _, removed, source = channel.removed[ready]
            origin = json.decode(source, type=Source)
            channel.breaks.note_removed()
            ready += 1
            yield Passage(self._name, 0, channel.run, source=origin, removed=removed)
        del channel.removed[:ready]

    def _passage(self, closed_by: str, carried: int = 0) -> Passage:
        return Passage(self._name, 0, self._channel.run, closed_by=closed_by, carried=carried)

    def _trim(self) -> None:
        channel, buffer = self._channel, self._channel.buffer
        buffer.trim(min(channel.progress.start, channel.breaks.first_offset(buffer.end)))


def _without_overlaps(found: list[non_speech.NonSpeech]) -> Iterator[non_speech.NonSpeech]:
    """Trims spans so that none overlap. Notes inside a loop leave with the loop."""
    reached = 0
    for start, end, reason in sorted(found, key=lambda part: (part[0], -part[1])):
        if end > reached:
            yield max(start, reached), end, reason
            reached = end


def _time_in(segment: Segment, offset: int) -> float | None:
    if segment.start is None or segment.end is None:
        return segment.start if segment.end is None else segment.end
    return round(segment.start + (segment.end - segment.start) * offset / len(segment.text), 3)
