"""The brief for a span of time: by topic, or else every event by its coverage."""

import sys
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as plain_field
from itertools import islice

from msgspec import Struct, field
from sqlalchemy import Connection, Table, and_, func, or_, select

from jianbao.base.errors import InputError
from jianbao.base.escapes import one_line
from jianbao.base.times import Zone
from jianbao.config.topics import Topic
from jianbao.sinks.archive.alert_search import (
    KeptAlert,
    by_speaker,
    content_conditions,
    find_alerts,
    load_alerts,
    place_conditions,
)
from jianbao.sinks.archive.counters import count_of
from jianbao.sinks.archive.coverage import (
    DAY,
    Event,
    event_of,
    iso_time,
    load_events,
    ranked_events,
    story_conditions,
)
from jianbao.sinks.archive.entries import IS_SHOWN, load_entries
from jianbao.sinks.archive.schema import alerts, stories
from jianbao.sinks.archive.search import (
    Condition,
    Filter,
    Filters,
    Selection,
    among,
    find,
    selection_of,
)
from jianbao.sinks.archive.sections import Matches, Section, Span
from jianbao.sinks.archive.watched import (
    SOUGHT_NAMES,
    WatchedName,
    Watching,
    past_mentions,
    watched_names,
)
from jianbao.sinks.archive.wording import zone_name
from jianbao.text.terms import Aliases, term_of

MOST_EVENTS, ITEMS_A_TOPIC = 500, 6
_QUOTES_A_NAME, _QUOTES_BESIDE_TOPICS = 10, 2
# What is older than this when it arrives is history that is being loaded, and no late news.
_LATE_DAYS = 7


class Digest(Struct, tag_field="schema", tag="jianbao.digest.v1"):
    """`more_events` counts those that are not listed.

    `other_stories` counts what passed the `filters` and is no news, such as greetings and adverts.
    With `topics`, all else is only of what they match, and `steps` are where their counts begin.
    `spare` has more events to pick from, by topic. A story is at `page`, with `?story=` and its id.
    """

    since: str
    until: str
    stories: int
    watched: list[WatchedName]
    events: list[Event]
    more_events: int
    other_stories: int = 0
    zone: str = ""
    filters: Filters = field(default_factory=Filters)
    title: str = ""
    page: str = ""
    topics: list[Section] = []
    steps: list[str] = []
    spare: dict[str, list[Event]] = {}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a digest has, beside its filters: each topic's first `items` events, and `spare` ones.

    An editor's `picks` take their place. They are events in order, by topic, or under "" with none.
    """

    topics: Sequence[Topic] = ()
    items: int = ITEMS_A_TOPIC
    picks: Mapping[str, Sequence[int]] = plain_field(default_factory=dict)
    spare: int = 0
    watching: Watching = plain_field(default_factory=Watching)
    title: str = ""
    page: str = ""


class DigestMaker:
    """Makes one digest. It also has what aired shortly before, and came with a `late` change."""

    def __init__(
        self,
        connection: Connection,
        wanted: Filter,
        spellings: Aliases,
        zone: Zone,
        digits: bool,
        late: range = range(0),
    ) -> None:
        self._connection, self._spellings = connection, spellings
        self._zone, self._digits = zone, digits
        selection = selection_of(connection, wanted, spellings)
        since, until = _span(connection, selection)
        self._span = Span(since, until, since - _LATE_DAYS * DAY * bool(late), late)
        self._wanted = replace(wanted, since=self._span.earliest, until=until)
        self._selection = selection._replace(wanted=self._wanted)

    def make(self, plan: Plan, limit: int) -> Digest:
        _check_picks(self._connection, plan)
        since, until = self._span.since, self._span.until
        digest = Digest(
            since=iso_time(since, self._zone),
            until=iso_time(max(until, since), self._zone),
            stories=0,
            watched=[],
            events=[],
            more_events=0,
            zone=zone_name(self._zone, until),
            filters=self._wanted.named(),
            title=plan.title,
            page=plan.page,
        )
        topics = [self._wanted.topic] if self._wanted.topic else plan.topics
        if topics:
            found: Collection[int] | None = self._add_sections(digest, topics, plan, limit)
        else:
            found = self._add_events(digest, plan, limit)
        heard = self._alerts(found, is_on_air_wanted=not topics)
        heard += self._past(heard, found, plan.watching)
        quotes = _QUOTES_BESIDE_TOPICS if topics else _QUOTES_A_NAME
        digest.watched = watched_names(self._connection, heard, quotes, self._zone, self._digits)
        return digest

    def _add_events(self, digest: Digest, plan: Plan, limit: int) -> list[int] | None:
        """Returns the keys of the stories that pass, where a channel and a span do not say."""
        connection, wanted, found = self._connection, self._wanted, None
        conditions = story_conditions(wanted) + self._not_yet_told(stories)
        if wanted.is_of_content:
            found = [hit.key for hit in find(connection, self._selection, sys.maxsize)]
            conditions.append(among(stories.c.key, found))
        picked = plan.picks.get("")
        most = plan.spare + (limit if picked is None else len(picked) + 1)
        ranked, total = ranked_events(connection, conditions, most)
        keys = ranked[:limit] if picked is None else [*dict.fromkeys(picked)]
        spare = [key for key in ranked if key not in keys][: plan.spare] if plan.spare else []
        digest.events = load_events(connection, keys, conditions, self._zone, self._digits)
        if spare:
            digest.spare[""] = load_events(connection, spare, conditions, self._zone, self._digits)
        counts = select(func.count(stories.c.event), func.count()).where(*conditions, IS_SHOWN)
        news, every = connection.execute(counts).one()
        if wanted.story and found and not news:  # it was asked for, whatever its kind
            [entry] = load_entries(connection, found)
            first = one_line(entry.story.channel), entry.aired
            digest.events = [event_of(entry.key, [entry], first, self._zone, self._digits)]
            news = total = 1
        digest.stories, digest.other_stories = news, every - news
        digest.more_events = total - len(digest.events)
        return found

    def _add_sections(
        self, digest: Digest, topics: Sequence[Topic], plan: Plan, limit: int
    ) -> set[int]:
        """Lists each event once, under the first topic that has it among its best."""
        connection, zone, digits = self._connection, self._zone, self._digits
        filters = (replace(self._wanted, topic=topic) for topic in topics)
        selections = (selection_of(connection, each, self._spellings) for each in filters)
        matches = {each: Matches(connection, s, self._span) for each, s in enumerate(selections)}
        ranked = {n: each.ranked() for n, each in matches.items()}
        chosen, listed = dict[int, list[int]](), set[int]()
        for n in sorted(matches, key=lambda n: topics[n].name not in plan.picks):
            picked = plan.picks.get(topics[n].name)
            offered = ranked[n] if picked is None else dict.fromkeys(picked)
            free = (key for key in offered if key in matches[n].events and key not in listed)
            most = max(min(plan.items, limit - len(listed)), 0) if picked is None else None
            best = [*islice(free, most)]
            chosen[n] = matches[n].in_reading_order(best) if picked is None else best
            listed.update(chosen[n])
        steps = self._span.steps(zone)
        for n, each in matches.items():
            digest.topics.append(each.section(each.load(chosen[n], zone, digits), listed, steps))
            if spare := [*islice((key for key in ranked[n] if key not in listed), plan.spare)]:
                digest.spare[each.topic.name] = each.load(spare, zone, digits)
        news = {key for each in matches.values() for key in each.news}
        not_news = {key for each in matches.values() for key in each.not_news}
        digest.steps = [iso_time(step, zone) for step in steps]
        digest.events = [event for section in digest.topics for event in section.events]
        digest.stories, digest.other_stories = len(news), len(not_news)
        digest.more_events = len({key for m in matches.values() for key in m.events} - listed)
        return news | not_news

    def _not_yet_told(self, table: Table) -> list[Condition]:
        late = self._span.late
        is_late = table.c.arrived.between(late.start, late.stop - 1)
        return [or_(table.c.aired >= self._span.since, is_late)] if late else []

    def _alerts(self, found: Collection[int] | None, is_on_air_wanted: bool) -> list[KeptAlert]:
        """The watched names' alerts: of the stories that were `found`, and those on air."""
        selection = self._selection
        conditions = [*place_conditions(selection), *self._not_yet_told(alerts), ~alerts.c.is_topic]
        if found is not None:
            passes = content_conditions(self._connection, selection)
            is_on_air = [and_(alerts.c.story.is_(None), *passes)] * is_on_air_wanted
            conditions.append(or_(among(alerts.c.story, found), *is_on_air))
        heard = load_alerts(self._connection, conditions)
        heard.reverse()  # those of one time stay in the order that they were said
        return by_speaker(heard, speaker) if (speaker := self._wanted.speaker) else heard

    def _past(
        self, heard: Sequence[KeptAlert], found: Collection[int] | None, watching: Watching
    ) -> list[KeptAlert]:
        terms = [term_of(name, self._spellings) for name in watching.names[-SOUGHT_NAMES:]]
        selection = self._selection._replace(wanted=replace(self._wanted, since=self._span.since))
        past = past_mentions(self._connection, selection, terms, heard, watching)
        kept = [each for each in past if found is None or each.key in found]
        return by_speaker(kept, speaker) if (speaker := self._wanted.speaker) else kept


def _check_picks(connection: Connection, plan: Plan) -> None:
    """Refuses an id that no event ever had. One may be merged or dropped after it is picked."""
    last = max((key for keys in plan.picks.values() for key in keys), default=None)
    if last is not None and last >= count_of(connection, "stories"):
        raise InputError(f"pick: the archive has no event {last}; check the id", "no_event")


def _span(connection: Connection, selection: Selection) -> tuple[float, float]:
    """It ends at the newest story or alert that passes, and lasts a day, or as long as an event."""
    wanted = selection.wanted
    since, until = wanted.since, wanted.until
    is_whole = bool(wanted.story) or wanted.event is not None
    hits = find(connection, selection, sys.maxsize if is_whole else 1)
    if until is None:
        heard, _ = find_alerts(connection, selection, 1)
        times = [hit.aired for hit in hits] + [kept.aired for kept in heard]
        until = int(max(times)) + 1 if times else time.time()
    if since is None:
        since = int(hits[-1].aired) if is_whole and hits else until - DAY
    return since, until
