"""Queues the archive's changes for a route that asks for `stories`."""

import logging
from collections.abc import Callable
from urllib.parse import quote

from jianbao.base.digests import digest_of
from jianbao.base.errors import InputError
from jianbao.base.messages import Change, ChangeNotification, ChangePage
from jianbao.base.times import local_time
from jianbao.sinks.notify.outbox import Outbox
from jianbao.sinks.notify.routes import Route
from jianbao.sinks.notify.wording import inert
from jianbao.text.display import as_displayed

_log = logging.getLogger(__name__)

# The page of the archive's changes after a cursor.
ReadChanges = Callable[[str], ChangePage]
# The rest stay in the archive's feed, so no outage of the address fills the outbox.
_MOST_WAITING = 100


class ChangeFollower:
    """A new route begins with the changes from now on, and a known one where it left off."""

    def __init__(self, route: Route, outbox: Outbox, read: ReadChanges) -> None:
        self._route, self._outbox, self._read = route, outbox, read
        self.address = route.address
        self._key = digest_of(route.address.key, sorted(route.names), route.channels)

    def catch_up(self, page: str) -> None:
        """Queues changes until there are no more, or the address has enough to do."""
        address, has_more = self.address, True
        while has_more and self._outbox.counts(address)[1] < _MOST_WAITING:
            cursor = self._outbox.cursor(self._key)
            try:
                found = self._read(cursor or "now")
            except InputError as error:
                if error.reason != "conflict":
                    raise
                _log.warning("%s: the archive is another one, so all of it is sent", address.label)
                found = self._read("")
            if found.next == cursor:
                return
            told = [self._told(change, page) for change in found.changes if self._takes(change)]
            is_ours = self._outbox.advance(self._key, cursor, found.next, address, told)
            has_more = found.more or not is_ours

    def _takes(self, change: Change) -> bool:
        """A removal goes to all, since what it was is no longer known."""
        route, story = self._route, change.story
        has_name = not route.names or any(map(route.has_name, change.watched + change.topics))
        return not story or (has_name and (not route.channels or story.channel in route.channels))

    def _told(self, change: Change, page: str) -> ChangeNotification:
        story = change.story
        return ChangeNotification(
            id=digest_of("change", change.id, change.sequence),
            kind="story" if story else "removed",
            time=local_time(change.sequence / 1e6, self._route.zone).isoformat(timespec="seconds"),
            text=f"【简报】{inert(as_displayed(story).headline) if story else '已删除一条新闻'}",
            link=f"{page}?story={quote(change.id)}" if story else page,
            channel=story.channel if story else None,
            review=story.review if story else [],
            change=change,
        )
