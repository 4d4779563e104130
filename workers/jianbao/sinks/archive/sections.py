"""A brief's section for each topic: its counts, and the events that are most about it."""

import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from math import ceil
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, exists, func, select

from jianbao.base.times import DAY, Zone, local_time
from jianbao.config.topics import Topic
from jianbao.sinks.archive.coverage import Event, load_events, story_conditions
from jianbao.sinks.archive.index import label
from jianbao.sinks.archive.schema import stories, texts
from jianbao.sinks.archive.search import Condition, Filter, Selection, among, find
from jianbao.text.query import Query

_MOST_STEPS, _HOURS_A_STEP = 31, 3
# The text is read of this many of the most covered events, to see which are about the topic.
_WEIGHED_EVENTS = 500
_LEAD_LETTERS, _FEWEST_MENTIONS, _LETTERS_A_MENTION = 80, 3, 200
# Such a story has no headline that could be sent.
_UNFIT = {label("review", "talk"), label("review", "degraded")}


class Section(Struct):
    """A topic's `stories` in the span, and `before` in the span before it, if that is known.

    `counts` has the stories in each of the digest's `steps`. Of the events that are not listed,
    some are `elsewhere`, under another topic, and the rest are `more_events`.
    """

    name: str
    search: str
    channels: list[str]
    stories: int
    before: int | None
    counts: list[int]
    events: list[Event]
    elsewhere: int
    more_events: int


class Span(NamedTuple):
    """A digest's span. What aired from `earliest` on counts too, if it came in a `late` change."""

    since: float
    until: float
    earliest: float
    late: range

    @property
    def before(self) -> float:
        """Where the span before it begins."""
        return 2 * self.since - self.until

    def has(self, aired: float, arrived: int) -> bool:
        return aired >= self.since or (aired >= self.earliest and arrived in self.late)

    def steps(self, zone: Zone) -> list[float]:
        """Where each bar of a chart begins: every few hours, or else at midnights."""
        if (length := self.until - self.since) <= 2 * DAY:
            step = _HOURS_A_STEP * 3600
            return [self.since + n * step for n in range(max(ceil(length / step), 1))]
        first, last = (local_time(at, zone).date() for at in (self.since, self.until - 1))
        days, size = (last - first).days + 1, (last - first).days // _MOST_STEPS + 1
        later = (first + timedelta(n) for n in range(size, days, size))
        return [self.since, *(datetime.combine(day, time(), zone).timestamp() for day in later)]


class _Airing(NamedTuple):
    key: int
    channel: str
    aired: float


class _Standing(NamedTuple):
    """What puts one event above another, weightiest first."""

    is_fit: bool
    is_about: bool
    channels: int
    airings: int


class Matches:
    """The stories that a topic's search finds in a span, by event, and those of the span before."""

    def __init__(self, connection: Connection, selection: Selection, span: Span) -> None:
        assert selection.wanted.topic
        self.topic: Topic = selection.wanted.topic
        self._connection, self._query = connection, selection.query
        wanted = replace(selection.wanted, since=min(span.before, span.earliest), until=span.until)
        hits = find(connection, selection._replace(wanted=wanted), sys.maxsize)
        asked = select(*stories.c["key", "channel", "aired", "arrived", "event"])
        self.events: dict[int, list[_Airing]] = defaultdict(list)
        self.not_news, self._before = set[int](), 0
        self._standings: dict[int, _Standing] = {}
        heard_on = Counter[str]()
        for key, channel, aired, arrived, event in connection.execute(
            asked.where(among(stories.c.key, [hit.key for hit in hits]))
        ):
            if not span.has(aired, arrived):
                if event is not None and aired >= span.before:
                    self._before += 1
                    heard_on[channel] += 1
            elif event is None:
                self.not_news.add(key)
            else:
                self.events[event].append(_Airing(key, channel, aired))
                heard_on[channel] += 1
        self._is_compared = _is_comparable(connection, selection.wanted, span, heard_on)

    @property
    def news(self) -> set[int]:
        return {airing.key for airings in self.events.values() for airing in airings}

    def ranked(self) -> list[int]:
        """Events that are about the topic come before those that touch it, each by coverage."""
        coverage = {
            event: (len({each.channel for each in airings}), len(airings))
            for event, airings in self.events.items()
        }
        first = {event: min(airings) for event, airings in self.events.items()}
        ranked = sorted(first, key=lambda event: (coverage[event], first[event].aired))[::-1]
        weighed, rest = ranked[:_WEIGHED_EVENTS], ranked[_WEIGHED_EVENTS:]
        keys = among(texts.c.story, [first[event].key for event in weighed])
        rows = self._connection.execute(select(*texts.c["story", "labels", "said"]).where(keys))
        weights = {
            key: (_UNFIT.isdisjoint(labels.split("\n")), *_weight(said, self._query))
            for key, labels, said in rows
        }
        shares = {}
        for event in ranked:
            is_fit, is_about, shares[event] = weights.get(first[event].key, (False, False, 0))
            self._standings[event] = _Standing(is_fit, is_about, *coverage[event])
        return sorted(weighed, key=lambda e: (self._standings[e], shares[e]), reverse=True) + rest

    def in_reading_order(self, events: Sequence[int]) -> list[int]:
        """Some of the ranked events. Equals go by air time, so a running story is told in order."""
        by_time = sorted(events, key=lambda event: min(each.aired for each in self.events[event]))
        return sorted(by_time, key=self._standings.__getitem__, reverse=True)

    def load(self, events: Sequence[int], zone: Zone, digits: bool) -> list[Event]:
        """These events, as the stories that match cover them."""
        keys = among(stories.c.key, [each.key for event in events for each in self.events[event]])
        return load_events(self._connection, events, [keys], zone, digits, self._query)

    def section(self, events: list[Event], listed: Collection[int], steps: list[float]) -> Section:
        """`listed` are the events of the whole brief."""
        counts = [0] * len(steps)
        for each in (each for airings in self.events.values() for each in airings):
            counts[max(bisect_right(steps, each.aired) - 1, 0)] += 1
        told = sum(event in listed for event in self.events)
        return Section(
            name=self.topic.name,
            search=self.topic.search,
            channels=[*self.topic.channels],
            stories=sum(counts),
            before=self._before if self._is_compared else None,
            counts=counts,
            events=events,
            elsewhere=told - len(events),
            more_events=len(self.events) - told,
        )


def _is_comparable(
    connection: Connection, wanted: Filter, span: Span, heard_on: Counter[str]
) -> bool:
    """Whether the archive has the span before, on the channels that aired most of a topic."""
    if not heard_on:
        own = wanted.topic.channels if wanted.topic else ()
        conditions = story_conditions(Filter(channels=wanted.channels))
        return _reaches_back(connection, conditions + story_conditions(Filter(channels=own)), span)
    known = (c for c in heard_on if _reaches_back(connection, [stories.c.channel == c], span))
    return 2 * sum(heard_on[channel] for channel in known) > heard_on.total()


def _reaches_back(connection: Connection, conditions: Sequence[Condition], span: Span) -> bool:
    """Whether these stories begin by the span before, and some aired in it."""
    aired = stories.c.aired
    first = connection.scalar(select(func.min(aired)).where(*conditions))
    if first is None or first >= span.before + DAY:
        return False
    has_some = exists().where(*conditions, aired >= span.before, aired < span.since)
    return bool(connection.scalar(select(has_some)))


def _weight(said: str, query: Query) -> tuple[bool, float]:
    """Whether a story is about a query, by its lead or by its many mentions, and how much."""
    heard = said.partition("\n")[0]
    starts = {start for term in query.lit for start, _ in term.spans_in(heard)}
    is_in_lead = min(starts, default=_LEAD_LETTERS) < _LEAD_LETTERS
    is_dense = len(starts) >= max(_FEWEST_MENTIONS, len(heard) / _LETTERS_A_MENTION)
    return is_in_lead or is_dense, len(starts) / (len(heard) + _LETTERS_A_MENTION)
