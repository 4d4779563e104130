"""The archive, as the commands, the workers and the page use it. Any thread may call it."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial

from sqlalchemy import Connection, select

from jianbao.base.database import Database, chunks
from jianbao.base.errors import InputError
from jianbao.base.messages import ChangePage, Story
from jianbao.base.times import Zone
from jianbao.config.watch_list import parse_watch_list
from jianbao.ml.events.scorer import EventScorer
from jianbao.sinks import Message
from jianbao.sinks.archive import corrections, coverage, dropping, recutting, schema, storing
from jianbao.sinks.archive.alert_links import current_digest
from jianbao.sinks.archive.alert_search import KeptAlert, alert_named, find_alerts
from jianbao.sinks.archive.changes import read_changes
from jianbao.sinks.archive.checkpoint import Checkpoint
from jianbao.sinks.archive.corrections import Edit
from jianbao.sinks.archive.counters import (
    CHANGES,
    changes_since_digest,
    changing,
    count_of,
    set_counts,
)
from jianbao.sinks.archive.cuts import Tools
from jianbao.sinks.archive.digest import MOST_EVENTS, Digest, DigestMaker, Plan
from jianbao.sinks.archive.entries import Entry, key_of, load_entries
from jianbao.sinks.archive.lists import SavedLists, saved_list
from jianbao.sinks.archive.name_coverage import NameCoverage, name_coverage
from jianbao.sinks.archive.rebuilding import rebuild
from jianbao.sinks.archive.search import Filter, Hit, Selection, find, known_aliases, selection_of
from jianbao.sinks.archive.storing import Deliveries
from jianbao.text.query import Query
from jianbao.text.terms import Aliases, alias_table

_LOADED_AT_ONCE = 500
# Names are counted over this many of the newest stories that match.
COUNTED_STORIES = 5_000


@lru_cache(1)
def _listed_aliases(text: str) -> dict[str, set[str]]:
    return alias_table(parse_watch_list("", "", text).spellings.values())


def _no_reteller() -> Callable[[Story], Story]:
    raise InputError("this archive was opened without models, so it cannot join or split stories")


def _to_edit(connection: Connection, id: str, may_be_removed: bool = False) -> Entry | None:
    """An edit that was made for a story as it was before a join must not reach the joined one."""
    if (key := key_of(connection, id)) is None:
        return None
    if connection.scalar(select(schema.stories.c.host).filter_by(id=id)) is not None:
        raise InputError("somebody has joined the story to another; load it again", "conflict")
    [entry] = load_entries(connection, [key])
    if entry.is_hidden and not may_be_removed:
        raise InputError("somebody has removed the story; bring it back first", "conflict")
    return entry


class Archive:
    """`scorer` groups new stories into events. `aliases` are a watch list's.

    `reteller` loads the models, and gives the function that summarizes what an editor has cut.
    """

    def __init__(
        self,
        place: str,
        must_exist: bool = False,
        scorer: EventScorer | None = None,
        aliases: Aliases = lambda run: (),
        reteller: Callable[[], Callable[[Story], Story]] = _no_reteller,
        is_read_only: bool = False,
    ) -> None:
        self.database = Database(place, schema.SCHEMA, must_exist, rebuild, is_read_only)
        self._aliases, self._reteller = aliases, reteller
        self._tools = Tools(lambda story: reteller()(story), scorer)
        self.lists = SavedLists(self.database)
        self.checkpoint = Checkpoint(self.database, partial(storing.store, tools=self._tools))

    def store(self, messages: Sequence[Message], offsets: Mapping[str, int] | None = None) -> None:
        """Stores a stream's messages, and how far its partitions have been read, all or none."""
        with changing(self.database) as connection:
            storing.store(connection, messages, self._tools)
            set_counts(connection, offsets or {})

    def store_run(
        self, messages: Sequence[Message], deliveries: Deliveries, has_ended: bool
    ) -> Deliveries:
        """Stores a local run's messages, and returns its deliveries as they then stand."""
        # A transaction that fails must leave the caller's as they were.
        touched = deliveries.keys() & {message.channel for message in messages}
        copies = {name: deliveries[name].copy() for name in (deliveries if has_ended else touched)}
        deliveries = deliveries | copies
        with changing(self.database) as connection:
            storing.store(connection, messages, self._tools, deliveries, has_ended)
        return deliveries

    def count(self, name: str = CHANGES) -> int:
        """A counter: by default that of changes, or else a partition's offset."""
        with self.database.reading() as connection:
            return count_of(connection, name)

    def changes(self, cursor: str = "", limit: int = 100) -> ChangePage:
        with self.database.reading() as connection:
            return read_changes(connection, cursor, limit)

    def correct(self, id: str, edits: Sequence[Edit], version: int | None = None) -> Entry | None:
        """Saves corrections, unless another has changed one of their fields since `version`."""
        brings_back = any(field == "removed" for field, _, _ in edits)
        return self._edit(
            id, partial(corrections.correct, edits=edits, version=version), brings_back
        )

    def restore(self, id: str, earlier: int, version: int | None = None) -> Entry | None:
        """Brings back an `earlier` version, as a new one. That may undo a join or a split."""
        if (entry := self.entry(id)) and any(c.field == "extent" for c in entry.corrections):
            self._reteller()
        change = partial(recutting.restore, earlier=earlier, version=version, tools=self._tools)
        return self._edit(id, change, may_be_removed=True)

    def _edit(
        self, id: str, change: Callable[[Connection, Entry], None], may_be_removed: bool
    ) -> Entry | None:
        with changing(self.database) as connection:
            if (entry := _to_edit(connection, id, may_be_removed)) is None:
                return None
            change(connection, entry)
            return load_entries(connection, [entry.key])[0]

    def join(self, id: str, other: str, version: int | None = None) -> Entry | None:
        """Joins a story and the one before or after it, under the earlier one's id."""
        self._reteller()  # the models load while other writers can still have their turn
        with changing(self.database) as connection:
            if not ((own := _to_edit(connection, id)) and (theirs := _to_edit(connection, other))):
                return None
            key = recutting.join(connection, own, theirs, version, self._tools)
            return load_entries(connection, [key])[0]

    def split(self, id: str, sentence: int, version: int | None = None) -> list[Entry]:
        """Begins a new story at a sentence, and gives both. With no such story, it gives none."""
        self._reteller()
        with changing(self.database) as connection:
            if (entry := _to_edit(connection, id)) is None:
                return []
            keys = recutting.split(connection, entry, sentence, version, self._tools)
            return load_entries(connection, keys)

    def loss(self, channels: Sequence[str], until: float | None) -> dropping.Loss:
        """What a drop would delete: on these channels or on all, of what aired before a time."""
        with self.database.reading() as connection:
            return dropping.loss_of(connection, channels, until)

    def drop(self, scope: dropping.Scope) -> int:
        """Drops stories in batches, between which other writers get their turn."""
        dropped = 0
        while True:
            with changing(self.database) as connection:
                if not (count := dropping.drop_some(connection, scope)):
                    return dropped
            dropped += count
            time.sleep(0.1)

    def _spellings(self, connection: Connection) -> Aliases:
        @cache
        def saved() -> dict[str, set[str]]:
            text = saved_list(connection, "watch").text
            return _listed_aliases(text) if text else {}

        return known_aliases(connection, lambda run: (*self._aliases(run), *saved().get(run, ())))

    def _selection(self, connection: Connection, wanted: Filter) -> Selection:
        return selection_of(connection, wanted, self._spellings(connection))

    def find(self, wanted: Filter, limit: int, after: Hit | None = None) -> tuple[list[Hit], Query]:
        """Hits, newest first, and the query that lights their sentences."""
        with self.database.reading() as connection:
            selection = self._selection(connection, wanted)
            return find(connection, selection, limit, after), selection.lighting

    def entries(self, hits: Sequence[Hit]) -> list[Entry]:
        with self.database.reading() as connection:
            return load_entries(connection, [hit.key for hit in hits])

    def entry(self, id: str) -> Entry | None:
        with self.database.reading() as connection:
            key = key_of(connection, id)
            entries = load_entries(connection, [] if key is None else [key])
            return next((entry for entry in entries if not entry.is_hidden), None)

    def neighbours(self, entry: Entry) -> list[Entry | None]:
        """The stories before and after one, to which it can be joined."""
        with self.database.reading() as connection:
            return [recutting.neighbour(connection, entry, is_next) for is_next in (False, True)]

    def removed(self, limit: int, offset: int = 0) -> list[Entry]:
        """The stories that editors have removed, newest first."""
        table = schema.stories
        asked = select(table.c.key).filter_by(is_removed=True).limit(limit).offset(offset)
        with self.database.reading() as connection:
            keys = connection.scalars(asked.order_by((table.c.aired + 0).desc(), table.c.key))
            return load_entries(connection, keys.all())

    def search(self, wanted: Filter, limit: int = sys.maxsize) -> Iterator[tuple[Entry, Query]]:
        """Each entry that passes, read a page at a time. The filter is checked at once."""
        first, query = self.find(wanted, min(limit, COUNTED_STORIES))

        def pages(hits: list[Hit], left: int) -> Iterator[tuple[Entry, Query]]:
            while hits:
                for some in chunks(hits, _LOADED_AT_ONCE):
                    yield from ((entry, query) for entry in self.entries(some))
                left = left - len(hits) if len(hits) == COUNTED_STORIES else 0
                hits = self.find(wanted, min(left, COUNTED_STORIES), hits[-1])[0] if left else []

        return pages(first, limit)

    def alerts(self, wanted: Filter, limit: int, offset: int = 0) -> tuple[list[KeptAlert], int]:
        with self.database.reading() as connection:
            return find_alerts(connection, self._selection(connection, wanted), limit, offset)

    def alert(self, digest: str) -> KeptAlert | None:
        with self.database.reading() as connection:
            return alert_named(connection, current_digest(connection, digest))

    def channels(self) -> list[tuple[str, int]]:
        with self.database.reading() as connection:
            return sorted((name, n) for name, n in connection.execute(select(schema.channels)))

    def airings(self, entries: Sequence[Entry]) -> dict[int, int]:
        """How many stories each of these entries' events has."""
        with self.database.reading() as connection:
            return coverage.airings_of(
                connection, [e.event for e in entries if e.event is not None]
            )

    def events(
        self, wanted: Filter, zone: Zone, limit: int, offset: int = 0, digits: bool = True
    ) -> coverage.EventList:
        """Events in order of coverage.

        With no filter but channels, they are those of the 24 hours up to the newest story.
        """
        with self.database.reading() as connection:
            selection = self._selection(connection, wanted)
            return coverage.list_events(connection, selection, zone, limit, offset, digits)

    def name(self, name: str, wanted: Filter, zone: Zone) -> NameCoverage:
        wanted = replace(wanted, names=[name, *wanted.names])
        hits, _ = self.find(wanted, COUNTED_STORIES + 1)
        counted, is_capped = hits[:COUNTED_STORIES], len(hits) > COUNTED_STORIES
        with self.database.reading() as connection:
            spellings = self._spellings(connection)
            return name_coverage(connection, name, counted, is_capped, zone, spellings)

    def tally(self, wanted: Filter, most: int) -> NameCoverage:
        """The channels and the commonest names of the newest stories that pass."""
        hits, _ = self.find(wanted, most + 1)
        with self.database.reading() as connection:
            spellings = self._spellings(connection)
            return name_coverage(connection, "", hits[:most], len(hits) > most, None, spellings)

    def digest(
        self,
        wanted: Filter,
        zone: Zone,
        limit: int = MOST_EVENTS,
        digits: bool = True,
        plan: Plan | None = None,
    ) -> Digest:
        with self.database.reading() as connection:
            maker = DigestMaker(connection, wanted, self._spellings(connection), zone, digits)
            return maker.make(plan or Plan(), limit)

    def next_digest(
        self, series: str, wanted: Filter, zone: Zone, limit: int, plan: Plan | None = None
    ) -> Digest:
        """A series' digest for a span, with what came too late for the one before."""
        assert wanted.until is not None
        with self.database.writing() as connection:
            late = changes_since_digest(connection, series, wanted.until)
        with self.database.reading() as connection:
            maker = DigestMaker(connection, wanted, self._spellings(connection), zone, True, late)
            return maker.make(plan or Plan(), limit)
