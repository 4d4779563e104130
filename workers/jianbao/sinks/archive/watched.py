"""A digest's watched names, with the sentences in which they were heard."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection

from jianbao.base.digests import alert_digest
from jianbao.base.messages import Alert, Story
from jianbao.base.times import Zone
from jianbao.sinks.archive.alert_search import KeptAlert
from jianbao.sinks.archive.coverage import iso_time
from jianbao.sinks.archive.entries import load_entries
from jianbao.sinks.archive.search import Selection, find
from jianbao.text.display import shown, shown_alert
from jianbao.text.query import All, Query
from jianbao.text.search import searchable
from jianbao.text.terms import Term

# The past is searched for so many of the list's last names, and so many stories of each are read.
SOUGHT_NAMES, _PAST_STORIES = 200, 200


class Quote(Struct):
    """The first sentence in which an event had a watched name, and the `count` of them all."""

    sentence: str
    channel: str
    time: str
    story: str | None
    event: int | None
    count: int
    translation: str | None = None


class WatchedName(Struct):
    name: str
    mentions: int
    channels: list[str]
    quotes: list[Quote]
    translation: str | None = None


class Watching(NamedTuple):
    """Today's watch list: its names, and the alerts that a story would raise, by sentence."""

    names: Sequence[str] = ()
    alerts_of: Callable[[Story], Sequence[tuple[int, Alert]]] = lambda story: ()


def past_mentions(
    connection: Connection,
    selection: Selection,
    terms: Sequence[Term],
    heard: Sequence[KeptAlert],
    watching: Watching,
) -> Iterator[KeptAlert]:
    """The alerts that stories would have raised, had these names been watched when they aired."""
    raised, lacking = defaultdict(set), defaultdict(set)
    for kept in heard:
        raised[kept.alert.name].add(kept.key)
    for term in terms:
        named = selection._replace(query=Query(All((selection.query.root, term))))
        for hit in find(connection, named, len(raised[term.text]) + _PAST_STORIES):
            if hit.key not in raised[term.text]:
                lacking[hit.key].add(term.text)
    for entry in load_entries(connection, sorted(lacking)):
        for sentence, alert in watching.alerts_of(entry.corrected()):
            if alert.name in lacking[entry.key]:
                place = entry.story.id, entry.key, entry.event, sentence
                yield KeptAlert(alert, alert_digest(alert), entry.aired, *place)


def watched_names(
    connection: Connection, heard: Sequence[KeptAlert], most_quotes: int, zone: Zone, digits: bool
) -> list[WatchedName]:
    """The most mentioned first."""
    by_name = defaultdict(list)
    for kept in sorted(heard, key=lambda kept: (kept.aired, kept.alert.start or 0)):
        by_name[kept.alert.name].append(kept)
    names = [_watched(connection, own, most_quotes, zone, digits) for own in by_name.values()]
    return sorted(names, key=lambda each: -each.mentions)


def _watched(
    connection: Connection, heard: list[KeptAlert], most_quotes: int, zone: Zone, digits: bool
) -> WatchedName:
    by_event = defaultdict(list)
    for kept in heard:
        by_event[kept.event if kept.event is not None else kept.story or kept.digest].append(kept)
    quoted = sorted(by_event.values(), key=len, reverse=True)[:most_quotes]
    quotes = [
        Quote(
            _sentence(connection, first, digits),
            first.alert.channel,
            iso_time(first.aired, zone),
            first.story,
            first.event,
            1 + len(repeats),
        )
        for first, *repeats in sorted(quoted, key=lambda group: group[0].aired)
    ]
    channels = [*dict.fromkeys(kept.alert.channel for kept in heard)]
    watched = WatchedName(heard[0].alert.name, len(heard), channels, quotes)
    for entry in load_entries(connection, [k.key for k, *_ in quoted if k.key is not None]):
        watched.translation = watched.translation or entry.in_english(watched.name)
        for quote in quotes:
            quote.translation = quote.translation or entry.english_texts(digits).get(quote.sentence)
    return watched


def _sentence(connection: Connection, kept: KeptAlert, digits: bool) -> str:
    """An alert's sentence, with its story's marks and corrections."""
    for entry in load_entries(connection, [] if kept.key is None else [kept.key]):
        for sentence in entry.corrected().sentences:
            if searchable(sentence.text) == searchable(kept.alert.sentence):
                return shown(sentence, digits).text
    return shown_alert(kept.alert, digits).text
