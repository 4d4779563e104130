"""Reads an archive by filters as people type them. The Python API and `jianbao mcp` use it."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Self, TypedDict, Unpack

from jianbao.base.errors import InputError
from jianbao.base.messages import ChangePage, Story
from jianbao.base.options import Options
from jianbao.base.times import span_of, zone_named
from jianbao.config.files import open_config
from jianbao.runtime.briefs import current_lists, topics_for, watching
from jianbao.runtime.sinks import listed_aliases
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.digest import ITEMS_A_TOPIC, MOST_EVENTS, Digest, Plan
from jianbao.sinks.archive.name_coverage import NameCoverage
from jianbao.sinks.archive.search import Filter

FilePath = str | os.PathLike[str]


class SearchFilters(TypedDict, total=False):
    """The flags of `jianbao search`. A time may be a date or a datetime too."""

    since: str | date | None
    until: str | date | None
    channel: str | Sequence[str]
    name: str | Sequence[str]
    topic: str
    speaker: str
    event: int | None
    review: str


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [*filter(None, [given] if isinstance(given, str) else given or ())]


class ReadOnlyArchive:
    """An archive that the database itself will not let change, with a desk's zone and lists."""

    def __init__(self, place: str, time_zone: str | None, lists: Options) -> None:
        self.zone, self._files = zone_named(time_zone), open_config(lists)
        self.archive = Archive(place, aliases=listed_aliases(self._files), is_read_only=True)
        self.archive.database.migrate()

    def wanted(self, query: str, given: SearchFilters) -> Filter:
        if unknown := sorted(given.keys() - SearchFilters.__annotations__):
            known = ", ".join(SearchFilters.__annotations__)
            raise InputError(f"there is no filter {unknown[0]!r}; there are {known}", "parameter")
        ends = (given.get("since"), given.get("until"))
        since, until = (at.isoformat() if isinstance(at, date) else at for at in ends)
        wanted = Filter(
            query,
            _listed(given.get("channel")),
            _listed(given.get("name")),
            given.get("speaker") or "",
            given.get("event"),
            *span_of(since, until, self.zone),
            review=given.get("review") or "",
        )
        if topic := given.get("topic"):
            topics = current_lists(self.archive, self._files).topics
            return replace(wanted, topic=topics.named(topic))
        return wanted

    def topics(self) -> dict[str, str]:
        return {each.name: each.search for each in current_lists(self.archive, self._files).topics}

    def digest(self, wanted: Filter, limit: int, items: int, page: str = "") -> Digest:
        lists = current_lists(self.archive, self._files)
        topics = topics_for(wanted, lists)
        plan = Plan(topics=topics, items=items, watching=watching(lists), page=page)
        return self.archive.digest(wanted, self.zone, limit, plan=plan)


class ArchiveReader:
    """Reads an archive, which is a SQLite file or a PostgreSQL URL. It changes nothing."""

    def __init__(
        self,
        place: FilePath,
        *,
        time_zone: str | None = None,
        watch_list: FilePath | None = None,
        topics: FilePath | None = None,
    ) -> None:
        watched, named = (Path(path) if path else None for path in (watch_list, topics))
        lists = Options(watch_list=watched, topics=named)
        self._opened = ReadOnlyArchive(os.fspath(place), time_zone, lists)
        self._archive = self._opened.archive

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._archive.database.close()

    def search(
        self, query: str = "", *, limit: int | None = None, **filters: Unpack[SearchFilters]
    ) -> Iterator[Story]:
        """The stories that match, newest first, with their corrections. They load as needed."""
        if limit is not None and limit < 0:
            raise InputError(f"limit {limit} is negative; give None for no limit", "parameter")
        wanted = self._opened.wanted(query, filters)
        found = self._archive.search(wanted, sys.maxsize if limit is None else limit)
        return (entry.corrected() for entry, _ in found)

    def story(self, id: str) -> Story | None:
        """The story with an id, or the one that took its place."""
        entry = self._archive.entry(id)
        return entry.corrected() if entry else None

    def coverage(self, who: str, query: str = "", **filters: Unpack[SearchFilters]) -> NameCoverage:
        """A name's stories by day and channel, and the names that it appears with."""
        return self._archive.name(who, self._opened.wanted(query, filters), self._opened.zone)

    def digest(self, query: str = "", **filters: Unpack[SearchFilters]) -> Digest:
        """The brief, as `jianbao digest --json` gives it."""
        return self._opened.digest(self._opened.wanted(query, filters), MOST_EVENTS, ITEMS_A_TOPIC)

    def changes(self, cursor: str = "") -> ChangePage:
        """A page of what was added, changed or removed since the `next` of the page before."""
        return self._archive.changes(cursor)
