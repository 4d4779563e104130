"""How a name was covered: its stories by day and channel, and the names that it appears with."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct, msgpack
from sqlalchemy import Connection, select

from jianbao.base.database import chunks
from jianbao.base.messages import Name
from jianbao.base.times import Zone, local_time
from jianbao.sinks.archive.schema import texts
from jianbao.sinks.archive.search import Hit, name_labels
from jianbao.text.search import searchable
from jianbao.text.terms import Aliases

_NAMES_LISTED, _DAYS_CHARTED = 24, 366


class Day(Struct):
    date: str
    channels: dict[str, int]


class NameCoverage(Struct):
    """A name's stories by day and channel, and the names that it appears `alongside`.

    `is_capped` says that only the newest stories were counted. `earlier` counts those that aired
    before the first of the `days`, which go back a year at most.
    """

    name: str
    stories: int
    is_capped: bool
    channels: list[tuple[str, int]]
    days: list[Day]
    alongside: list[Name]
    earlier: int = 0


def name_coverage(
    connection: Connection,
    name: str,
    hits: Sequence[Hit],
    is_capped: bool,
    zone: Zone,
    aliases: Aliases,
) -> NameCoverage:
    days: dict[date, Counter[str]] = defaultdict(Counter)
    channels: Counter[str] = Counter()
    mentioned: Counter[tuple[str, str]] = Counter()
    labels = []
    for keys in chunks([hit.key for hit in hits]):
        asked = select(*texts.c["aired", "names", "labels"]).where(texts.c.story.in_(keys))
        for aired, raw, lines in connection.execute(asked):
            channel, names = msgpack.decode(raw)
            days[local_time(aired, zone).date()][channel] += 1
            channels[channel] += 1
            mentioned.update(map(tuple, names))
            labels.append(set(lines.split("\n")))
    key = searchable(name)
    own = (text for (text, _), _ in mentioned.most_common() if searchable(text) == key)
    last = max(days, default=date.max)
    charted = sorted(day for day in days if (last - day).days < _DAYS_CHARTED)
    dates = [charted[0] + timedelta(n) for n in range((last - charted[0]).days + 1)] if days else []
    return NameCoverage(
        next(own, name) if name else name,
        len(hits),
        is_capped,
        channels.most_common(),
        [Day(day.isoformat(), dict(days.get(day, {}))) for day in dates],
        _alongside(name, mentioned, labels, aliases),
        sum(count.total() for day, count in days.items() if day < charted[0]),
    )


def _alongside(
    name: str, mentioned: Counter[tuple[str, str]], labels: Sequence[set[str]], aliases: Aliases
) -> list[Name]:
    """The commonest other names. Each counts as a filter by it would, with its aliases."""
    found, seen = list[Name](), set(name_labels(name, aliases))
    for (text, kind), _ in mentioned.most_common():
        if len(found) == _NAMES_LISTED:
            break
        # One character, as in 中美, makes a poor filter.
        if len(key := searchable(text)) > 1 and seen.isdisjoint(own := name_labels(text, aliases)):
            seen.update(own)
            found.append(Name(text, kind, sum(not each.isdisjoint(own) for each in labels), key))
    return sorted(found, key=lambda each: -each.count)
