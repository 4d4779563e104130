"""Makes stories again from the segments that Kafka keeps, with the ids that the workers gave."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from math import inf

from jianbao.base import limits
from jianbao.base.errors import InputError
from jianbao.base.messages import Story, air_time
from jianbao.base.options import Options
from jianbao.config.files import open_config
from jianbao.core.events import Arrival, Close
from jianbao.core.pipeline import Pipeline
from jianbao.core.repeats import RepeatFilter
from jianbao.core.state import Fingerprints
from jianbao.runtime.idle import CaughtUp, IdleTimers
from jianbao.runtime.kafka import layout
from jianbao.runtime.kafka.documents import topic_documents
from jianbao.runtime.kafka.lists import load_lists
from jianbao.runtime.kafka.reader import decoded, read_records
from jianbao.runtime.kafka.records import Record, read_arrival
from jianbao.runtime.kafka.replacements import Replacements, SentStory, latest_revisions
from jianbao.runtime.kafka.settings import Connection

# A story depends on the speech before it, so a replay begins to listen before its span.
_LEAD_SECONDS = 2 * 3600
_LEAD_CHARACTERS = limits.STORY_CHARACTERS


@dataclass(frozen=True)
class ReplayRange:
    """The stories of these channels, or of all, that began on air in this time."""

    channels: frozenset[str] = frozenset()
    since: datetime | None = None
    until: datetime | None = None

    @property
    def read_from(self) -> float | None:
        return self.since.timestamp() - _LEAD_SECONDS if self.since else None

    def has_key(self, key: bytes | None) -> bool:
        return not self.channels or (key or b"").decode(errors="replace") in self.channels

    def has_time(self, time: str | None) -> bool:
        if time is None:
            return not (self.since or self.until)
        aired = air_time(time)
        return not (self.since and aired < self.since) and not (self.until and aired >= self.until)


@dataclass
class _Channel:
    """A replayed channel. Until it is `playing`, its speech waits in `lead`, at no cost."""

    run: str | int | None
    playing: bool = False
    lead: deque[Arrival] = field(default_factory=deque)
    lead_characters: int = 0

    def hold(self, arrival: Arrival) -> None:
        self.lead.append(arrival)
        self.lead_characters += len(arrival.segment.text) + 1
        while self.lead_characters > _LEAD_CHARACTERS and len(self.lead) > 1:
            self.lead_characters -= len(self.lead.popleft().segment.text) + 1


class Replay:
    """Feeds records to a pipeline, timing silence by their stamps. A story on air is left."""

    def __init__(
        self,
        pipeline: Pipeline,
        span: ReplayRange,
        idle_seconds: float,
        sent: Mapping[str, SentStory] | None = None,
    ) -> None:
        self._replacements = Replacements(sent or {}, span.has_time)
        self.partitions: dict[str, int] = {}
        self._pipeline, self._span, self._timers = pipeline, span, IdleTimers(idle_seconds)
        self._own_seconds = pipeline.idle_seconds()
        self._channels: dict[str, _Channel] = {}
        self._seen: dict[int, Fingerprints] = defaultdict(lambda: Fingerprints({}))
        # The filters that hold something. The pipeline's own may not have been given the first.
        self._doubtful: dict[str, RepeatFilter] = {}

    def stories(self, records: Iterable[Record], now: float) -> Iterator[Story]:
        """Those of the span, and any beside it that take words from a story which they replace."""
        for record in records:
            # What cannot be taken is among the dead letters already.
            with suppress(InputError):
                if self._span.has_key(record.key):
                    yield from self._take(read_arrival(record), record.partition)
        for name in [*self._channels, *self._doubtful]:
            yield from self._close_if_silent(name, now)
        yield from self._replacements.finish()

    def _take(self, arrival: Arrival, partition: int) -> Iterator[Story]:
        segment, name, now = arrival.segment, arrival.segment.channel, arrival.entered or 0
        yield from self._close_if_silent(name, now)
        if name in self._channels:
            self._timers.hear(segment, now)
        if segment.final is False:
            return
        self.partitions[name] = partition
        repeats = self._doubtful.pop(name, None) or RepeatFilter(self._seen[partition], name)
        for verdict in list(repeats.take(arrival)):
            if isinstance(verdict, Arrival):
                yield from self._hear(verdict, now)
        if repeats.held:
            self._doubtful[name] = repeats
            self._timers.hear(segment, now)

    def _hear(self, arrival: Arrival, now: float) -> Iterator[Story]:
        segment, name = arrival.segment, arrival.segment.channel
        if name in self._channels and self._channels[name].run != segment.run:
            yield from self._close(name, "run")
        channel = self._channels.setdefault(name, _Channel(segment.run))
        self._timers.hear(segment, now)
        channel.hold(arrival)
        is_wanted = self._span.has_time(segment.time)
        channel.playing |= is_wanted or self._replacements.holds(name)
        if channel.playing:
            stories: list[Story] = []
            for held in channel.lead:
                self._replacements.hear(held)
                stories += self._pipeline.take(held)
            channel.lead, channel.lead_characters = deque(), 0
            yield from self._settled(stories)
            is_past = stories and not is_wanted and not self._span.has_time(stories[-1].time)
            if is_past and not self._replacements.holds(name):
                self._stop_playing(name)
        if segment.boundary:
            self._channels.pop(name, None)
            self._timers.forget([name])

    def _settled(self, stories: Iterable[Story]) -> Iterator[Story]:
        for story in stories:
            yield from self._replacements.take(story)

    def _stop_playing(self, name: str) -> None:
        """Drops the start of the story that follows."""
        self._channels.pop(name, None)
        self._timers.forget([name])
        self._replacements.forget(name)
        self._pipeline.flush(name)

    def _close_if_silent(self, name: str, now: float) -> Iterator[Story]:
        if self._timers.is_silent(name, CaughtUp(-inf, now), self._own_seconds):
            if repeats := self._doubtful.pop(name, None):
                for arrival in repeats.release():
                    yield from self._hear(arrival, now)
            yield from self._close(name, "silence")

    def _close(self, name: str, closed_by: str) -> Iterator[Story]:
        self._channels.pop(name, None)
        self._timers.forget([name])
        yield from self._settled(self._pipeline.take(Close(name, closed_by)))


def open_pipeline(connection: Connection, options: Options, span: ReplayRange) -> Pipeline:
    """A pipeline with the collection less later stories, of which none may be called a repeat."""
    pipeline, before = Pipeline(**asdict(options)), span.since.timestamp() if span.since else 0
    load_lists(connection, open_config(options))
    pipeline.add_documents(
        document
        for record, document in topic_documents(connection)
        if document.kind != "story" or (record.seconds or 0) < before
    )
    return pipeline


def sent_stories(connection: Connection, span: ReplayRange) -> dict[str, SentStory]:
    records = read_records(connection, layout.STORIES, since=span.read_from)
    wanted = (record for record in records if span.has_key(record.key))
    return latest_revisions(story for _, story in decoded(wanted, Story))


def revised(sent: Mapping[str, SentStory], stories: Iterable[Story]) -> Iterator[Story]:
    """The stories, each one revision past its latest, and never 0, which is the workers' own."""
    for story in stories:
        story.revision = 1 + (sent[story.id].revision if story.id in sent else 0)
        yield story
