"""Finds the sent stories that a replay's stories replace, where their breaks have moved.

An id names the character at which its story begins, so both kinds are placed exactly, as spans
of their channel's spoken characters.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from jianbao.base.messages import Story
from jianbao.core.events import Arrival
from jianbao.text.atoms import spoken
from jianbao.text.buffer import source_id


class SentStory(NamedTuple):
    """A story's latest revision on the topic. `length` counts its spoken characters."""

    revision: int
    length: int
    time: str | None
    is_withdrawn: bool = False


def _length(story: Story) -> int:
    texts = [each.text for each in story.sentences] + [each.text for each in story.removed]
    return len(spoken("".join(texts)))


def latest_revisions(stories: Iterable[Story]) -> dict[str, SentStory]:
    """What a consumer knows of each id, once it has read these."""
    sent: dict[str, SentStory] = {}
    for story in stories:
        if story.id not in sent or story.revision > sent[story.id].revision:
            sent[story.id] = SentStory(story.revision, _length(story), story.time)
            for id in sent.keys() & story.replaces:
                sent[id] = sent[id]._replace(is_withdrawn=True)
    return sent


@dataclass
class _Overlap:
    """A channel's stories since the last break that both versions share."""

    heard: int = 0
    made: int = 0
    old: dict[str, range] = field(default_factory=dict)
    new: list[tuple[Story, range]] = field(default_factory=list)


class Replacements:
    """Holds new stories until they cover each old one that they overlap, so no word is lost."""

    def __init__(self, sent: Mapping[str, SentStory], is_wanted: Callable[[str | None], bool]):
        self._standing = {id: story for id, story in sent.items() if not story.is_withdrawn}
        self._is_wanted = is_wanted
        self._channels: dict[str, _Overlap] = defaultdict(_Overlap)

    def hear(self, arrival: Arrival) -> None:
        """Places the old stories that begin in a segment, before the pipeline is given it."""
        name = arrival.segment.channel
        overlap = self._channels[name]
        # A story may also begin with an unheard stretch, which has no text.
        for offset, character in enumerate(arrival.segment.text or " "):
            if old := self._standing.get(id := source_id(name, arrival.origin, offset)):
                overlap.old[id] = range(overlap.heard, overlap.heard + old.length)
            overlap.heard += character.isalnum()

    def take(self, story: Story) -> list[Story]:
        """The stories that can now be sent. One that is not wanted goes with any that is."""
        overlap = self._channels[story.channel]
        span = range(overlap.made, overlap.made + _length(story))
        overlap.new.append((story, span))
        overlap.made = span.stop
        is_open = any(old.start < span.stop < old.stop for old in overlap.old.values())
        return [] if is_open else self._release(overlap)

    def holds(self, channel: str) -> bool:
        return channel in self._channels and bool(self._channels[channel].new)

    def forget(self, channel: str) -> None:
        self._channels.pop(channel, None)

    def finish(self) -> list[Story]:
        """What is still held, since the rest of an old story is on air or no longer in Kafka."""
        return [story for overlap in self._channels.values() for story in self._release(overlap)]

    def _release(self, overlap: _Overlap) -> list[Story]:
        new, overlap.new = overlap.new, []
        begun = [id for id, span in overlap.old.items() if span.start < overlap.made]
        old = {id: overlap.old.pop(id) for id in begun}
        times = [*(story.time for story, _ in new), *(self._standing[id].time for id in old)]
        if not any(map(self._is_wanted, times)):
            return []
        # An old story that is not wholly covered stands, in place of the new ones inside it.
        covered = min([overlap.made, *(s.start for s in old.values() if s.stop > overlap.made)])
        if covered < overlap.made:
            new = [(story, span) for story, span in new if span.start < covered]
        gone = {id: span for id, span in old.items() if span.stop <= covered}
        for story, _ in new:
            gone.pop(story.id, None)
        for story, span in new:
            story.replaces = [
                id for id, was in gone.items() if was.start < span.stop and span.start < was.stop
            ]
            around = (id for id, was in old.items() if was.start < span.start < was.stop)
            story.split_from = next(around, None)
        return [story for story, _ in new]
