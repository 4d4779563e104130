"""What is still on air: each channel's words since its last story, and that story's draft."""

import re
import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from jianbao.base import limits
from jianbao.base.messages import Draft, Segment, Story
from jianbao.sinks import DRAFT_SECONDS, Message, Sink, Status

MOST_CHANNELS = 500
_REMEMBERED_SEGMENTS, _REMEMBERED_STORIES = 1_000, 20
# A story's end is looked for by this many of its last letters: first the one, then the other.
_ENDINGS = (24, 6)
# On Kafka, a story may be read this long before its own segments.
_AHEAD_SECONDS = 10
_NOT_LETTERS = re.compile(r"[\W_]+")


class Speech(NamedTuple):
    """A channel in mid-story. Its `partial` result may yet be revised."""

    channel: str
    text: str
    partial: str
    draft: Draft | None


class _Piece(NamedTuple):
    run: str | int | None
    seq: int | None
    text: str


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _remember(recent: dict[int, None], key: int, most: int) -> None:
    recent[key] = None
    if len(recent) > most:
        del recent[next(iter(recent))]


@dataclass
class _Channel:
    changed: float = 0
    pieces: list[_Piece] = field(default_factory=list)
    partial: str = ""
    draft: Draft | None = None
    segments: dict[int, None] = field(default_factory=dict)
    stories: dict[int, None] = field(default_factory=dict)
    # A story whose words have not come yet, and until when they may.
    ahead: tuple[Story, float] | None = None

    def hear(self, piece: _Piece) -> None:
        if piece.seq is not None:
            if hash(piece) in self.segments:
                return
            _remember(self.segments, hash(piece), _REMEMBERED_SEGMENTS)
        self.pieces.append(piece)
        length = sum(len(each.text) for each in self.pieces)
        while length > limits.STORY_CHARACTERS:
            length -= len(self.pieces.pop(0).text)
        if self.ahead and (time.monotonic() > self.ahead[1] or self._cut(self.ahead[0])):
            self.ahead = None

    def close(self, story: Story) -> None:
        _remember(self.stories, hash(story.id), _REMEMBERED_STORIES)
        self.partial = ""
        if self.draft and self.draft.id == story.id:
            self.draft = None
        self.ahead = None if self._cut(story) else (story, time.monotonic() + _AHEAD_SECONDS)
        if story.seq:
            # Its last segment may go on into the next story. Earlier ones were sent again.
            self.pieces = [
                piece
                for piece in self.pieces
                if piece.run != story.run or piece.seq is None or piece.seq >= story.seq[1]
            ]

    def _cut(self, story: Story) -> bool:
        """Forgets the words up to a story's end, and says whether that was found."""
        for removed in story.removed:
            for n, piece in enumerate(self.pieces):
                if removed.text in piece.text:
                    self.pieces[n] = piece._replace(text=piece.text.replace(removed.text, "", 1))
                    break
        whole = _letters("".join(sentence.text for sentence in story.sentences))
        heard = _letters("".join(piece.text for piece in self.pieces))
        for ending in (whole[-length:] for length in _ENDINGS):
            if ends := [at.start() + len(ending) for at in re.finditer(f"(?={ending})", heard)]:
                self._drop(min(ends, key=lambda end: abs(end - len(whole))))
                return True
        return False

    def _drop(self, letters: int) -> None:
        while self.pieces and (length := len(_letters(self.pieces[0].text))) <= letters:
            letters -= length
            del self.pieces[0]
        if self.pieces and letters:
            first = self.pieces[0]
            rest = re.sub(rf"^(?:[\W_]*[^\W_]){{{letters}}}[\W_]*", "", first.text)
            self.pieces[0] = first._replace(text=rest)


class OnAir(Sink):
    """Any thread may use it. A partial result that nothing follows goes after `idle_seconds`."""

    kinds = (Story, Draft)

    def __init__(self, idle_seconds: float) -> None:
        self.status: Status = "reading"
        self._idle_seconds, self._version = idle_seconds, 0
        self._channels: dict[str, _Channel] = {}
        self._lock = threading.Lock()

    def set_status(self, status: Status) -> None:
        self.status = status

    def _changing(self, name: str) -> _Channel:
        self._version += 1
        self._channels[name] = channel = self._channels.pop(name, None) or _Channel()
        channel.changed = time.monotonic()
        if len(self._channels) > MOST_CHANNELS:
            del self._channels[next(iter(self._channels))]
        return channel

    def write_segment(self, segment: Segment) -> None:
        text = segment.text.strip()[-limits.STORY_CHARACTERS :]
        with self._lock:
            channel = self._changing(segment.channel)
            channel.partial = text if segment.final is False else ""
            if text and segment.final is not False:
                channel.hear(_Piece(segment.run, segment.seq, text))

    def write(self, message: Message) -> None:
        with self._lock:
            channel = self._changing(message.channel)
            if isinstance(message, Story):
                channel.close(message)
            elif isinstance(message, Draft) and hash(message.id) not in channel.stories:
                earlier = channel.draft
                if not (earlier and earlier.id == message.id and earlier.number >= message.number):
                    channel.draft = message

    def version(self) -> int:
        """A number that changes whenever `speech` does."""
        with self._lock:
            self._expire()
            return self._version

    def speech(self) -> list[Speech]:
        with self._lock:
            self._expire()
            found = [
                Speech(
                    name, " ".join(piece.text for piece in each.pieces), each.partial, each.draft
                )
                for name, each in sorted(self._channels.items())
            ]
        return [each for each in found if _letters(each.text) or each.partial or each.draft]

    def _expire(self) -> None:
        for name, channel in list(self._channels.items()):
            silence = time.monotonic() - channel.changed
            if silence > max(DRAFT_SECONDS, self._idle_seconds):
                del self._channels[name]
                self._version += 1
            elif channel.partial and silence > self._idle_seconds:
                channel.partial = ""
                self._version += 1
