"""The recent stories, drafts and alerts, in bounded memory. Any thread may use it."""

import threading
import time
from bisect import insort
from contextlib import suppress
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from jianbao.errors import InputError
from jianbao.messages import Alert, Draft, Story, air_time
from jianbao.page.cards import Kept, searchable
from jianbao.page.view import Query, Raised, Status, View, view_of

T = TypeVar("T")


MOST_STORIES, MOST_DRAFTS, MOST_ALERTS = 5_000, 500, 1_000
STORY_BYTES = 64_000_000


class _Placed(NamedTuple, Generic[T]):
    aired: float
    id: str
    item: T


class _Timeline(Generic[T]):
    """In order of air time, since partitions arrive in any order."""

    def __init__(self) -> None:
        self.by_id: dict[str, _Placed[T]] = {}
        self._order: list[_Placed[T]] = []

    def __len__(self) -> int:
        return len(self._order)

    def add(self, id: str, aired: float, item: T) -> None:
        self.by_id[id] = _Placed(aired, id, item)
        insort(self._order, self.by_id[id], key=attrgetter("aired"))

    def pop(self, id: str | None = None) -> T:
        """That one, or else the oldest."""
        placed = self.by_id.pop(self._order[0].id if id is None else id)
        self._order.remove(placed)
        return placed.item

    def newest_first(self) -> list[T]:
        return [placed.item for placed in reversed(self._order)]


def _aired(message: Story | Draft | Alert) -> float:
    """What has no air time is as new as can be."""
    with suppress(InputError, OverflowError):
        if message.time:
            return air_time(message.time).timestamp()
    return time.time()


def _is_from(alert: Alert, kept: Kept) -> bool:
    card = kept.card
    if alert.channel != card.channel:
        return False
    if alert.start is not None and card.end is not None and alert.start > card.end:
        return False
    return searchable(alert.sentence) in kept.said


class Board:
    def __init__(self) -> None:
        # From the clock, so that a page left open notices a server that was started again.
        self.version = time.time_ns() // 1000
        self._status: Status = "reading"
        self._lock = threading.Lock()
        self._stories, self._story_bytes = _Timeline[Kept](), 0
        self._alerts = _Timeline[Raised]()
        self._drafts = _Timeline[Draft]()  # by channel

    def set_status(self, status: Status) -> None:
        with self._lock:
            self.version += status != self._status
            self._status = status

    def add(self, message: Story | Draft | Alert) -> None:
        """A message may come twice, and the three kinds in any order."""
        with self._lock:
            if isinstance(message, Story):
                self._add_story(message)
            elif isinstance(message, Draft):
                self._add_draft(message)
            else:
                self._add_alert(message)
            self.version += 1

    def _add_story(self, story: Story) -> None:
        kept, aired = Kept.of(story), _aired(story)
        if earlier := self._stories.by_id.get(story.id):
            if earlier.item.card.revision >= story.revision:
                return
            self._story_bytes -= self._stories.pop(story.id).size
        self._stories.add(story.id, aired, kept)
        self._story_bytes += kept.size
        while len(self._stories) > MOST_STORIES or self._story_bytes > STORY_BYTES:
            self._story_bytes -= self._stories.pop().size
        draft = self._drafts.by_id.get(story.channel)
        if draft and (draft.item.id == story.id or draft.aired < aired):
            self._drafts.pop(story.channel)
        for when, _, raised in self._alerts.by_id.values():
            is_open = raised.story is None and (story.time is None or aired <= when)
            if is_open and _is_from(raised.alert, kept):
                raised.story = story.id

    def _add_draft(self, draft: Draft) -> None:
        aired = _aired(draft)
        if draft.id in self._stories.by_id or any(
            when > aired and kept.card.channel == draft.channel
            for when, _, kept in self._stories.by_id.values()
        ):
            return
        if earlier := self._drafts.by_id.get(draft.channel):
            is_same = earlier.item.id == draft.id
            if earlier.item.number >= draft.number if is_same else earlier.aired > aired:
                return
            self._drafts.pop(draft.channel)
        self._drafts.add(draft.channel, aired, draft)
        if len(self._drafts) > MOST_DRAFTS:
            self._drafts.pop()

    def _add_alert(self, alert: Alert) -> None:
        if alert.id in self._alerts.by_id:
            return
        raised, aired = Raised(alert), _aired(alert)
        if alert.time:
            # Only on the topics, where all has a time, can a story come before its alert.
            stories = (p for p in self._stories.by_id.values() if p.aired <= aired)
            own = (p for p in stories if p.item.card.channel == alert.channel)
            last = max(own, key=attrgetter("aired"), default=None)
            if last and _is_from(alert, last.item):
                raised.story = last.id
        self._alerts.add(alert.id, aired, raised)
        if len(self._alerts) > MOST_ALERTS:
            self._alerts.pop()

    def transcript(self, id: str) -> bytes | None:
        with self._lock:
            placed = self._stories.by_id.get(id)
        return placed.item.transcript if placed else None

    def view(self, query: Query) -> View:
        with self._lock:
            version, status = self.version, self._status
            stories, drafts = self._stories.newest_first(), self._drafts.newest_first()
            alerts = self._alerts.newest_first()
        return view_of(version, status, stories, drafts, alerts, query)
