"""The topics, the stages between them, and the topic that each type of output goes to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from jianbao.base.messages import (
    Alert,
    DeadLetter,
    Document,
    Draft,
    EditedList,
    Passage,
    Segment,
    Story,
    Written,
)

# Room for a dead letter that holds the largest segment in base64.
RECORD_BYTES = 4 * 2**20
DEFAULT_PARTITIONS = 12
_DAY_MS = 86_400_000


@dataclass(frozen=True)
class Topic:
    """A topic. Those `by_channel` share one count of partitions, and the others have one."""

    name: str
    message: type[Struct]
    config: Mapping[str, object]
    by_channel: bool = True
    key: Callable[[Any], bytes | None] = lambda message: message.channel.encode()


def _kept(days: int) -> dict[str, object]:
    return {"retention.ms": days * _DAY_MS}


SEGMENTS = Topic("segments", Segment, _kept(7))
SENTENCES = Topic("sentences", Passage, _kept(7))
TAGGED = Topic("tagged", Passage, _kept(7))
NAMED = Topic("named", Passage, _kept(7))
STORIES = Topic("stories", Story, _kept(30))
DRAFTS = Topic("drafts", Draft, _kept(1))
ALERTS = Topic("alerts", Alert, _kept(30))
# Nothing expires by age. Small segments let compaction reach the stories that were pruned.
COLLECTION = Topic(
    "collection",
    Document,
    {"cleanup.policy": "compact", "segment.bytes": 16 * 2**20},
    by_channel=False,
    key=lambda document: document.id.encode(),
)
DEAD_LETTERS = Topic(
    "dead-letters", DeadLetter, _kept(30), by_channel=False, key=lambda letter: letter.key
)
WRITTEN = Topic("written", Written, _kept(30))
LISTS = Topic(
    "lists",
    EditedList,
    {"cleanup.policy": "compact", "segment.bytes": 16 * 2**20},
    by_channel=False,
    key=lambda edited: edited.name.encode(),
)
TOPICS = (
    SEGMENTS, SENTENCES, TAGGED, NAMED, STORIES, DRAFTS, ALERTS, COLLECTION, DEAD_LETTERS,
    WRITTEN, LISTS,
)  # fmt: skip


@dataclass(frozen=True)
class StageLayout:
    name: str
    reads: Topic
    writes: tuple[Topic, ...]
    keeps_state: bool = False

    def topic_for(self, message: Struct) -> Topic:
        return next(t for t in (*self.writes, DEAD_LETTERS) if isinstance(message, t.message))


PUNCTUATION = StageLayout("punctuation", SEGMENTS, (SENTENCES,), keeps_state=True)
POS = StageLayout("pos", SENTENCES, (TAGGED,))
NAMES = StageLayout("names", TAGGED, (NAMED,))
SUMMARY = StageLayout("summary", NAMED, (STORIES, DRAFTS, ALERTS, COLLECTION), keeps_state=True)
STAGES = (PUNCTUATION, POS, NAMES, SUMMARY)


@dataclass(frozen=True)
class SinkLayout:
    """A sink's worker. It reads up to `batch` records between two commits, in `seconds`."""

    name: str
    reads: tuple[Topic, ...]
    writes: tuple[Topic, ...] = ()
    batch: int = 500
    seconds: int = 300


ARCHIVE = SinkLayout("archive", (STORIES, ALERTS, WRITTEN))
NOTIFY = SinkLayout("notify", (ALERTS, STORIES))
WRITER = SinkLayout("writer", (STORIES,), (WRITTEN,), batch=16, seconds=6 * 3600)
SINKS = (ARCHIVE, NOTIFY, WRITER)
