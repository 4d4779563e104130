"""Makes a story's row, the index and the feed agree with its corrections."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, select, update

from jianbao.sinks.archive.counters import count_stories
from jianbao.sinks.archive.entries import EVENT, REMOVED, load_entries, standing
from jianbao.sinks.archive.events import NEWS
from jianbao.sinks.archive.index import index_entries
from jianbao.sinks.archive.schema import stories


def refresh(
    connection: Connection, keys: Sequence[int], hosts: Mapping[int, int | None] | None = None
) -> None:
    """Each edit ends with this. `hosts` are the stories into which some have now been joined."""
    counts, entries = Counter[str](), []
    for entry in load_entries(connection, keys):
        asked = select(*stories.c["channel", "own_event", "host"]).filter_by(key=entry.key)
        channel, event, host = connection.execute(asked).one()
        typed, host = standing(entry.corrections), (hosts or {}).get(entry.key, host)
        is_removed = host is None and REMOVED in typed
        is_hidden = is_removed or host is not None
        if EVENT in typed:
            event = int(typed[EVENT])
        if is_hidden or not (EVENT in typed or entry.story.kind in NEWS):
            event = None
        changed = update(stories).filter_by(key=entry.key)
        connection.execute(changed.values(host=host, is_removed=is_removed, event=event))
        counts[channel] += entry.is_hidden - is_hidden
        entries.append(replace(entry, event=event, is_hidden=is_hidden))
    count_stories(connection, counts)
    index_entries(connection, entries)
