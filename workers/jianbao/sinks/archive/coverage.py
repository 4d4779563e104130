"""How an event was covered: by whom, how often, and who was first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from msgspec import Struct
from sqlalchemy import Connection, func, select

from jianbao.base.database import chunks
from jianbao.base.escapes import one_line
from jianbao.base.messages import Display, Name
from jianbao.base.times import Zone, local_time
from jianbao.sinks.archive.entries import Author, Entry, load_entries
from jianbao.sinks.archive.schema import stories
from jianbao.sinks.archive.search import Condition, Filter, Selection, among, find, time_conditions
from jianbao.text.display import as_displayed, merged_names, renamed
from jianbao.text.excerpts import around, best_sentence
from jianbao.text.literals import literals
from jianbao.text.query import Query
from jianbao.text.search import searchable

DAY = 86_400
# A list of events is made from this many of the newest stories that a search finds.
MOST_SEARCHED = 20_000
_TIMES_LISTED, _NAMES_LISTED, _NEW_SHARE = 20, 24, 0.2
_EVENTS_AT_ONCE, _EXCERPT_CHARACTERS = 50, 70


class Airings(Struct):
    """A channel's airings of an event, with the first few `times`."""

    channel: str
    count: int
    times: list[str]


class Event(Struct):
    """The stories about one event. `story` has the best headline, and `review` is that story's.

    `first` aired it first of all, at `time`, even where the filters leave that airing out.
    `other_headlines` are all that say something else, so that a story which was grouped wrongly
    still shows. `other_summaries` are those that editors wrote for its other stories. Under a
    topic, `excerpt` is the sentence that matched, if neither the headline nor the summary does.
    `translations` has a machine's English for those of these texts that have one.
    """

    id: int
    headline: str
    summary: str
    headline_by: Author
    summary_by: Author
    story: str
    first: str
    time: str
    airings: int
    channels: list[Airings]
    names: list[Name]
    stories: list[str]
    other_headlines: list[str]
    other_summaries: list[str] = []
    review: list[str] = []
    excerpt: str = ""
    translations: dict[str, str] = {}


class EventList(Struct):
    """Some of a `total` of events. `is_capped` says that only the newest stories were grouped.

    `since` is set where no filter said how far back to look.
    """

    events: list[Event]
    total: int
    is_capped: bool = False
    since: str | None = None


def iso_time(seconds: float, zone: Zone) -> str:
    return local_time(seconds, zone).isoformat(timespec="seconds")


def story_conditions(wanted: Filter) -> list[Condition]:
    named = [stories.c.channel.in_(map(one_line, wanted.channels))] if wanted.channels else []
    return named + time_conditions(stories.c.aired, wanted.since, wanted.until)


def list_events(
    connection: Connection, selection: Selection, zone: Zone, limit: int, offset: int, digits: bool
) -> EventList:
    """The events of the stories that pass, each with all its airings."""
    wanted, is_capped, since = selection.wanted, False, None
    if wanted.is_of_content:
        hits = find(connection, selection, MOST_SEARCHED + 1)
        is_capped = len(hits) > MOST_SEARCHED
        conditions = [among(stories.c.key, [hit.key for hit in hits[:MOST_SEARCHED]])]
    else:
        if wanted.since is None and (newest := find(connection, selection, 1)):
            wanted = replace(wanted, since=newest[0].aired - DAY)
            since = iso_time(newest[0].aired - DAY, zone)
        conditions = story_conditions(wanted)
    keys, total = ranked_events(connection, conditions, limit, offset)
    return EventList(load_events(connection, keys, [], zone, digits), total, is_capped, since)


def ranked_events(
    connection: Connection, conditions: Sequence[Condition], limit: int, offset: int = 0
) -> tuple[list[int], int]:
    """Events by their channels, then airings, then first air time; and the count of them all."""
    asked = select(stories.c.event, func.count().over())
    asked = asked.where(stories.c.event.is_not(None), *conditions).group_by(stories.c.event)
    coverage = (func.count(stories.c.channel.distinct()).desc(), func.count().desc())
    asked = asked.order_by(*coverage, func.min(stories.c.aired), stories.c.event)
    rows = connection.execute(asked.limit(limit).offset(offset)).all()
    return [key for key, _ in rows], rows[0][1] if rows else 0


def airings_of(connection: Connection, keys: Sequence[int]) -> dict[int, int]:
    asked = select(stories.c.event, func.count()).where(stories.c.event.in_(keys))
    return {row[0]: row[1] for row in connection.execute(asked.group_by(stories.c.event))}


def load_events(
    connection: Connection,
    keys: Sequence[int],
    conditions: Sequence[Condition],
    zone: Zone,
    digits: bool,
    query: Query | None = None,
) -> list[Event]:
    """Each event as the stories that meet the conditions cover it. A `query` gives excerpts."""
    members, firsts = defaultdict(list), dict[int, tuple[str, float]]()
    in_order = select(*stories.c["event", "key", "channel", "aired"])
    in_order = in_order.order_by(stories.c.aired, stories.c.key)
    in_order = in_order.where(among(stories.c.event, keys))
    for event, _, channel, aired in connection.execute(in_order):
        firsts.setdefault(event, (channel, aired))
    for event, key, _, _ in connection.execute(in_order.where(*conditions)):
        members[event].append(key)
    found = []
    for some in chunks(keys, _EVENTS_AT_ONCE):
        entries = defaultdict(list)
        for entry in load_entries(connection, [key for event in some for key in members[event]]):
            entries[entry.event].append(entry)
        found += [
            event_of(key, entries[key], firsts[key], zone, digits, query)
            for key in some
            if entries[key]
        ]
    return found


def event_of(
    key: int,
    entries: Sequence[Entry],
    first: tuple[str, float],
    zone: Zone,
    digits: bool,
    query: Query | None = None,
) -> Event:
    """The event of these stories, which are in air order. `first` is a channel and a time."""
    times = defaultdict(list)
    for entry in entries:
        times[one_line(entry.story.channel)].append(entry.aired)
    ranked = _ranked(entries)
    displays = [_display(entry, entries, digits) for entry in ranked]
    edited = [n for n, entry in enumerate(ranked) if entry.is_edited("summary")]
    summaries = [*dict.fromkeys(displays[n].summary for n in edited or [0])]
    shown = ranked[0].shown(digits)
    names = [name for name in merged_names(shown.names) if len(name.text) > 1]
    found = None
    if query and not query.spans(f"{displays[0].headline}\n{summaries[0]}"):
        found = best_sentence(shown, query, digits)
    event = Event(
        id=key,
        headline=displays[0].headline,
        summary=summaries[0],
        headline_by=ranked[0].author_of("headline"),
        summary_by=ranked[edited[0] if edited else 0].author_of("summary"),
        story=shown.id,
        first=first[0],
        time=iso_time(first[1], zone),
        airings=len(entries),
        channels=[
            Airings(channel, len(aired), [iso_time(at, zone) for at in aired[:_TIMES_LISTED]])
            for channel, aired in times.items()
        ],
        names=sorted(names, key=lambda name: -name.count)[:_NAMES_LISTED],
        stories=[entry.story.id for entry in entries],
        other_headlines=_unlike(ranked, displays)[1:],
        other_summaries=summaries[1:],
        review=shown.review,
        excerpt=around(found, _EXCERPT_CHARACTERS) if found else "",
    )
    english = {a: b for entry in entries for a, b in entry.english_texts(digits).items()}
    texts = [event.headline, *summaries, *event.other_headlines, event.excerpt]
    event.translations = {text: english[text] for text in texts if text in english}
    return event


def _display(entry: Entry, event: Sequence[Entry], digits: bool) -> Display:
    """A story's headline and summary, with the names that were corrected in its other airings."""
    display = entry.shown(digits).display or as_displayed(entry.story, digits)
    texts = {"headline": display.headline, "summary": display.summary}
    for other in event:
        if other is not entry and other.spellings:
            before, after = other.story.sentences, other.respelled().sentences
            for field, text in texts.items():
                if not entry.is_edited(field):
                    texts[field] = renamed(text, before, after)
    return Display(**texts)


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(searchable(text)))


def _unlike(entries: Sequence[Entry], displays: Sequence[Display]) -> list[str]:
    """The first headline, each that an editor wrote, and each with new words, names or figures."""
    headlines, said, known = list[str](), set[tuple[str, str]](), set[str]()
    for entry, display in zip(entries, displays, strict=True):
        if (headline := display.headline) in headlines:
            continue
        names = (name.canonical or name.text for name in entry.story.names)
        facts = {*map(searchable, [*literals(headline), *(n for n in names if n in headline)])}
        own = _pairs(headline)
        is_new = len(own - said) > _NEW_SHARE * len(own) or (own - said and facts - known)
        if not headlines or is_new or entry.is_edited("headline"):
            headlines.append(headline)
            said |= own
            known |= facts
    return headlines


def _ranked(entries: Sequence[Entry]) -> list[Entry]:
    """An editor's latest choice first, then a headline that needs no review.

    Among equals, the best is the one whose words the others most share.
    """
    if len(entries) == 1:
        return list(entries)
    leads = Counter(pair for e in entries for pair in _pairs(e.story.headline + e.story.summary))

    def rank(entry: Entry) -> tuple[object, ...]:
        made = max(each.made for each in entry.corrections) if entry.is_corrected else 0
        headline = _pairs(entry.story.headline)
        shared = sum(leads[pair] - 1 for pair in headline) / (len(headline) + 8)
        return entry.is_edited("headline"), made, not entry.story.review, shared

    return sorted(entries, key=rank, reverse=True)
