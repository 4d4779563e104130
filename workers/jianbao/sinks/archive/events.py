"""Groups stories into events as they are stored.

An event is filed by day under the telling pairs of characters of its stories. Of those that share
some with a new story, the story joins the one that the scorer likes best, if any.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from heapq import nlargest
from zlib import crc32

from sqlalchemy import Connection, select

from jianbao.base.database import chunks, insert
from jianbao.base.times import DAY
from jianbao.ml.events.report import Report, report_of
from jianbao.ml.events.scorer import MOST_DAYS_APART, SAME_EVENT, EventScorer
from jianbao.sinks.archive.entries import Entry, load_entries
from jianbao.sinks.archive.schema import event_terms, stories

NEWS = ("story", "repeat")
_FILED_TERMS, _ASKED_TERMS, _FEWEST_SHARED = 16, 48, 2
# Events, and the stories at each end of a long one.
_COMPARED, _AT_EACH_END = 4, 6

# The key and day of each event that is filed under a term.
_Filed = dict[int, set[tuple[int, int]]]


def assign_events(connection: Connection, entries: Sequence[Entry], scorer: EventScorer) -> None:
    """Sets the `event` of each new story. An event has the key of the story that began it."""
    scorer = scorer.keeping(None)
    news = [entry for entry in entries if entry.story.kind in NEWS]
    reports = {entry.key: report_of(entry.story, entry.aired) for entry in news}
    terms = {key: _terms(report, scorer) for key, report in reports.items()}
    filed = _filed(connection, news, terms)
    near = {key for entry in news for key in _nearest(filed, entry, terms[entry.key])}
    members = _members(connection, near)
    stored = {key for own in members.values() for key in _ends(own)} - reports.keys()
    reports |= {e.key: report_of(e.story, e.aired) for e in load_entries(connection, [*stored])}
    added: list[dict[str, int]] = []
    for entry in news:
        scores = {
            key: scorer.score_with_all(reports[entry.key], map(reports.__getitem__, _ends(own)))
            for key in _nearest(filed, entry, terms[entry.key])
            if (own := members.get(key))
        }
        joined = (key for key, score in scores.items() if score >= SAME_EVENT)
        entry.event = event = max(joined, key=scores.__getitem__, default=entry.key)
        members[event].append(entry.key)
        for term in terms[entry.key][:_FILED_TERMS]:
            if (place := (event, int(entry.aired // DAY))) not in filed[term]:
                filed[term].add(place)
                added.append({"day": place[1], "term": term, "event": event})
    if added:
        connection.execute(insert(connection, event_terms).on_conflict_do_nothing(), added)


def _terms(report: Report, scorer: EventScorer) -> list[int]:
    return [crc32(pair.encode()) for pair in scorer.profile(report).heaviest_pairs()[:_ASKED_TERMS]]


def _days_near(entry: Entry) -> range:
    day = int(entry.aired // DAY)
    return range(day - MOST_DAYS_APART, day + MOST_DAYS_APART + 1)


def _filed(connection: Connection, news: Sequence[Entry], terms: dict[int, list[int]]) -> _Filed:
    asked: dict[range, set[int]] = defaultdict(set)
    for entry in news:
        asked[_days_near(entry)].update(terms[entry.key])
    found: _Filed = defaultdict(set)
    for days, own in asked.items():
        for some in chunks([*own]):
            is_filed = event_terms.c.day.in_(days) & event_terms.c.term.in_(some)
            for day, term, key in connection.execute(select(event_terms).where(is_filed)).all():
                found[term].add((key, day))
    return found


def _nearest(filed: _Filed, entry: Entry, terms: Sequence[int]) -> list[int]:
    days = _days_near(entry)
    shared = Counter(key for t in terms for key in {k for k, day in filed[t] if day in days})
    enough = (key for key, count in shared.items() if count >= _FEWEST_SHARED)
    return nlargest(_COMPARED, enough, key=lambda key: (shared[key], key))


def _members(connection: Connection, events: Collection[int]) -> dict[int, list[int]]:
    """The keys of each event's stories, in the order that they were stored."""
    members = defaultdict(list)
    for some in chunks([*events]):
        asked = select(*stories.c["event", "key"]).where(stories.c.event.in_(some))
        for event, key in connection.execute(asked.order_by(stories.c.key)):
            members[event].append(key)
    return members


def _ends(keys: list[int]) -> list[int]:
    return keys[:_AT_EACH_END] + keys[_AT_EACH_END:][-_AT_EACH_END:]
